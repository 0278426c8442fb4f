//! What the page draws. Its TypeScript types are generated from these: run `npm run ui:types` after a change.

use cudamedic_core::finding::Finding;
use cudamedic_core::overview::{Health, Link, Overview, TestLine};
use cudamedic_core::snapshot::EnvironmentKind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use super::asking::Asking;
pub use super::comparing::Comparing;
use super::explanation::{Explaining, Found, JoinedError};
pub use super::mirror::Mirror;
pub use super::past::Changes;
pub use super::progress::Progress;
pub use super::repairs::{UndoStep, Undoing};
pub use super::setting_up::view::{Offer, SetUpView};
pub use super::sharing::Sharing;
pub use super::wizard::view::{Checks, Page, Stop, Wizard, Work};
use crate::language::Language;
use crate::repair::Repair;

/// Everything that is on show.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct View {
    /// Grows with every change.
    pub revision: u64,
    pub language: Language,
    /// What is on show while the wizard is closed.
    pub screen: Screen,
    pub check: Check,
    pub environments: Vec<EnvironmentEntry>,
    /// Null when the machine is shown alone.
    pub selected: Option<Selected>,
    /// The machine with the selected environment. Null until enough is known for a diagnosis.
    pub overview: Option<Overview>,
    /// For an overview with an error, where its tests once passed.
    pub changes: Option<Changes>,
    /// The GPU and its driver, for the time before there is an overview.
    pub machine_chain: Vec<Link>,
    /// The kernel tests that need no Python.
    pub gpu_tests: Tests,
    pub explaining: Explaining,
    /// The pasted error that `overview` takes into account.
    pub joined: Option<JoinedError>,
    pub found: Found,
    pub comparing: Comparing,
    pub asking: Asking,
    /// The preview of a report.
    pub sharing: Option<Sharing>,
    pub wizard: Option<Wizard>,
    pub set_up: SetUpView,
    /// Newest first. Null until they have been read.
    pub repairs: Option<Vec<Repair>>,
    pub undoing: Option<Undoing>,
    pub mirror: Mirror,
    /// The window closes as soon as a repair is rolled back, or an undo has ended.
    pub closing: bool,
    pub notices: Vec<Notice>,
    /// The folders that the user added.
    pub folders: Vec<String>,
    /// A folder is being searched for environments.
    pub adding_folder: bool,
    /// Something is being dragged over the window.
    pub dragging: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Screen {
    #[default]
    CheckUp,
    Explain,
    SetUp,
    BeforeInstall,
    KernelTests,
    KnownErrors,
    Repairs,
    Compare,
}

/// How far the check of the whole machine has come.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "stage", rename_all = "kebab-case")]
pub enum Check {
    #[default]
    Driver,
    Environments {
        read: usize,
        found: usize,
    },
    Kernels,
    Done,
    Failed {
        reason: String,
    },
}

/// A piece of work that runs in the background.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "state", rename_all = "kebab-case")]
pub enum Task {
    #[default]
    NotStarted,
    Running {
        /// Null when it cannot be told.
        percent: Option<u8>,
    },
    Done,
    Failed {
        reason: String,
    },
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct EnvironmentEntry {
    pub path: String,
    pub name: String,
    pub kind: EnvironmentKind,
    pub python_version: Option<String>,
    /// Null while it is being checked.
    pub health: Option<Health>,
    /// It has neither a GPU package nor a finding of its own.
    pub unrelated: bool,
}

/// The environment on show.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Selected {
    pub path: String,
    pub name: String,
    pub has_gpu_packages: bool,
    /// The hashing of its GPU packages' files.
    pub files: Task,
    /// When its tests passed in an earlier run, as RFC 3339, if nothing has changed in it since.
    pub last_passed: Option<String>,
    pub files_checked: u64,
    /// The files that are missing or differ from their package's record.
    pub files_changed: u64,
    /// The tests in its own Python.
    pub tests: Tests,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Tests {
    pub task: Task,
    pub lines: Vec<TestLine>,
    /// At least one of them launched a kernel and found its numbers right.
    pub launched: bool,
}

/// What a wizard's finding rests on, and so what can show that it is gone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// The check of this computer finds it.
    Check,
    /// Only the joined error points at it, so only the user's program can tell.
    JoinedError,
    /// A paste or a saved report, which may be of another computer. Nothing is checked afterwards.
    Paste,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct FixResult {
    pub verdict: FixVerdict,
    /// What is wrong now, for `remains` and `other-problem`.
    pub finding: Option<Finding>,
    pub not_checked: Vec<NotChecked>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FixVerdict {
    /// The finding is gone, and every check ran.
    Fixed,
    /// The finding is gone, but a check that could have shown it did not run.
    Unproven,
    /// The check finds no error, but it never showed this one.
    NeedsProgram,
    Remains,
    /// The finding is gone, and there is another error.
    OtherProblem,
}

/// A check that could not be made.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "what", rename_all = "kebab-case")]
pub enum NotChecked {
    /// No kernel was launched through the driver.
    Gpu,
    /// The environment is no longer there.
    Environment,
    /// The package at fault is no longer installed, although no fix removes it.
    Package {
        name: String,
    },
    Files,
    /// No kernel was launched from the environment's Python.
    Python,
    /// The own test of the package at fault, or of the one that took its place, did not run to its end.
    Test {
        name: String,
    },
}

/// News that stays on show until it is dismissed. There is at most one of each kind.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Notice {
    pub kind: NoticeKind,
    /// The path or address that it is about.
    pub subject: String,
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum NoticeKind {
    ReportSaved,
    ReportNotSaved,
    FolderHasNoPython,
    FolderNotAdded,
    /// An added folder holds no environment any more.
    FolderGone,
    /// Its subject is the name of an environment whose folder was forgotten.
    StillListed,
    SettingsDamaged,
    SettingsSetAside,
    SettingsNewer,
    SettingsNotSaved,
    LinkNotOpened,
    /// The wizard will not resume after a restart.
    PlaceNotSaved,
    /// Its subject is the repair's summary.
    RepairNotDeleted,
    /// Its subject is how many of the user's own entries could not be used.
    EntriesSkipped,
}

impl Check {
    /// Whether every environment has been read, so that a diagnosis would not mistake the unread for the missing.
    pub(super) fn has_read_everything(&self) -> bool {
        matches!(self, Self::Kernels | Self::Done)
    }
}

impl Task {
    pub(super) const RUNNING: Self = Self::Running { percent: None };

    pub(super) fn is_running(&self) -> bool {
        matches!(self, Self::Running { .. })
    }
}

impl Notice {
    pub(super) fn failure(kind: NoticeKind, subject: impl Into<String>, reason: impl ToString) -> Self {
        Self { kind, subject: subject.into(), reason: Some(reason.to_string()) }
    }
}
