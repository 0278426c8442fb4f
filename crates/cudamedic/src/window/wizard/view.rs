//! What the page draws of the wizard.

use cudamedic_core::finding::Finding;
use cudamedic_core::overview::Link;
use schemars::JsonSchema;
use serde::Serialize;

pub use super::route::Page;
use crate::repair::{Preview, RepairError};
use crate::window::progress::Progress;
use crate::window::view::{Basis, FixResult, Selected, Tests};

/// The fixing of one finding.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Wizard {
    /// As it was when its fixes were planned.
    pub finding: Finding,
    pub basis: Basis,
    /// The one that the fix is for; null when it is for the whole machine.
    pub environment: Option<Subject>,
    /// The chain before the fix.
    pub before: Vec<Link>,
    /// Null where they were not kept.
    pub checks_before: Option<Checks>,
    /// The place of the chosen fix among the finding's.
    pub chosen: usize,
    /// The user takes the automatic steps too.
    pub by_hand: bool,
    /// The ids of the fixes that were carried out.
    pub tried: Vec<String>,
    /// A fix is left to try, or a fresh plan may show one.
    pub has_next_fix: bool,
    pub pages: Vec<Page>,
    /// The place of the page on show among `pages`.
    pub at: usize,
    pub can_go_back: bool,
    /// The places among `pages` of the steps that put back what the user has removed, and is still missing.
    pub to_put_back: Vec<usize>,
    /// Closing forgets steps that the user has taken.
    pub asks_before_closing: bool,
    /// The page on show is where an earlier run of the program stopped. On the choice: the last fix no longer fits.
    pub resumed: bool,
    pub work: Work,
    /// Of the last preview or repair.
    pub progress: Progress,
    /// The id of the repair that the chosen fix made.
    pub repair: Option<String>,
    /// The verdict of the last check that the wizard asked for; null before it, and while it runs.
    pub result: Option<FixResult>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[schemars(rename = "WizardEnvironment")]
pub struct Subject {
    pub name: String,
    pub path: String,
}

/// What the hashes and the kernel tests showed at one time.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Checks {
    pub gpu_tests: Tests,
    pub selected: Option<Selected>,
}

/// What has come of the work behind the page on show.
#[derive(Debug, Clone, Default, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "state", rename_all = "kebab-case")]
pub enum Work {
    /// It waits for the check, or there is nothing to tell.
    #[default]
    Waiting,
    Running,
    /// Whether a fresh look shows that the user has taken the step.
    Looked {
        done: bool,
    },
    Previewed {
        preview: Box<Preview>,
    },
    Stopped {
        why: Stop,
        reason: String,
    },
}

/// Why a preview or a repair stopped. Only `stuck` leaves something changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    Cancelled,
    Blocked,
    ByHand,
    Failed,
    Stuck,
}

impl From<&RepairError> for Stop {
    fn from(error: &RepairError) -> Self {
        match error {
            RepairError::Cancelled => Stop::Cancelled,
            RepairError::Blocked(_) | RepairError::Changed(_) => Stop::Blocked,
            RepairError::ByHand(_) => Stop::ByHand,
            RepairError::Failed(_) | RepairError::NoBuild(_) => Stop::Failed,
            RepairError::Stuck(_) => Stop::Stuck,
        }
    }
}

impl From<RepairError> for Work {
    fn from(error: RepairError) -> Self {
        Self::Stopped { why: Stop::from(&error), reason: error.to_string() }
    }
}
