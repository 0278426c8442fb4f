//! The snapshot of a machine, the knowledge base and the diagnosis. Nothing here does I/O.

pub mod catalogue;
mod cause;
mod diagnose;
mod explain;
pub mod finding;
mod fixes;
pub mod indexes;
pub mod json;
pub mod kb;
pub mod names;
pub mod overview;
pub mod plan;
pub mod proof;
mod rules;
pub mod set_up;
pub mod snapshot;
pub mod text;
mod torch_index;
mod version;

pub use diagnose::{diagnose, has_error, in_focus};
pub use fixes::shell::{Line, quote};
pub use torch_index::{TorchIndex, hide_logins};
pub use version::{Version, VersionError};
