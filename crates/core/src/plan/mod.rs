//! The plans that the wizard offers for a finding.

mod action;
mod apply;
mod build_settings;
mod caches;
pub mod compiling;
mod conda;
pub mod forecast;
mod goal;
mod last_resort;
mod options;
mod progress;
mod recommended;
mod releases;
mod wanted;

pub use action::{Action, VariableChange, changes_packages};
pub use apply::apply;
pub use build_settings::{BuildSettings, OWN_COMPILER, OWN_TOOLKIT};
pub use caches::{CACHES, Cache, UserFolder, has_a_cache_s_name};
pub use conda::{CondaOrder, CondaSpec};
pub use goal::Goal;
pub use last_resort::last_resort;
pub use options::options;
pub use progress::{is_step_done, renewed, retold, to_put_back};
pub use recommended::with_recommendations;
pub use releases::{MOST_FURTHER_RELEASES, ReleaseSearch};
pub use wanted::Wanted;

use crate::finding::Step;
use crate::snapshot::Snapshot;

/// Whether a fresh snapshot shows that the user has done a guided step; `None` when it cannot tell.
pub fn is_done(snapshot: &Snapshot, step: &Step) -> Option<bool> {
    step.goal.as_ref()?.is_met(snapshot).filter(|met| *met || !step.preparatory)
}
