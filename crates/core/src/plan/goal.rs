//! What a guided step is to bring about, and whether a snapshot shows it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::VariableChange;
use crate::finding::{Cause, Finding, Severity};
use crate::snapshot::{Environment, Origin, Outcome, Snapshot, Toolkit, ToolkitKind};
use crate::{Version, kb};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "is", rename_all = "kebab-case")]
pub enum Goal {
    /// The files of such a driver are in place, although it may run only after a restart.
    DriverInstalled { at_least: Version, last_branch: Option<u32> },
    /// Such a driver runs.
    DriverRunning { at_least: Version, last_branch: Option<u32> },
    /// No driver's library is left.
    DriverGone,
    /// The driver's module is built for the running kernel.
    ModuleBuilt,
    /// A toolkit of this version is installed; of any minor one where only the major is given.
    Toolkit { version: Version },
    /// The system has no toolkit of this version.
    ToolkitGone { version: Version },
    /// nvcc has a C++ compiler.
    Compiler,
    /// The Visual C++ runtime is whole, and no older than this.
    VcRuntime { at_least: Version },
    /// Windows manages the page file.
    PageFile,
    /// Windows allows long paths.
    LongPaths,
    /// A new terminal gets the variable as this change leaves it.
    Variable { name: String, change: VariableChange },
    /// The environment's files have been hashed.
    Hashed { environment: String },
    /// A finding is gone from a scan that is as thorough as the one that made it.
    Gone { cause: Cause, culprit: Option<String>, environment: Option<String>, hashed: bool, tested: bool },
}

impl Goal {
    /// Whether a later step puts back what this goal has removed, so that it is met only for a while.
    pub fn is_removal(&self) -> bool {
        matches!(self, Self::DriverGone | Self::ToolkitGone { .. })
    }

    pub(super) fn undoes(&self, removal: &Self) -> bool {
        match (self, removal) {
            (Self::DriverInstalled { .. }, Self::DriverGone) => true,
            (Self::Toolkit { version }, Self::ToolkitGone { version: removed }) => version == removed,
            _ => false,
        }
    }

    /// `None` when the snapshot cannot tell.
    pub fn is_met(&self, snapshot: &Snapshot) -> Option<bool> {
        if snapshot.origin == Origin::Paste {
            return None;
        }
        // A what-if's driver is made up.
        let driver = Some(&snapshot.driver).filter(|_| snapshot.origin == Origin::Machine);
        let windows = snapshot.os.windows.as_ref();
        match self {
            Self::DriverInstalled { at_least, last_branch } => {
                // A module that is still loaded tells the version of a driver that has been removed.
                let Some(library) = &driver?.library else { return Some(false) };
                let on_disk = library.file.version.as_ref();
                // A file's version says which driver it is only where it is part of the name, as on Linux.
                let on_disk = on_disk.filter(|version| version.major() > 100);
                Some(on_disk.or(driver?.version.as_ref()).is_some_and(|it| is_between(it, at_least, *last_branch)))
            }
            Self::DriverRunning { at_least, last_branch } => {
                let starts = driver?.init.as_ref().map(Outcome::passed)?;
                Some(starts && driver?.version.as_ref().is_some_and(|it| is_between(it, at_least, *last_branch)))
            }
            Self::DriverGone => Some(driver?.library.is_none()),
            Self::ModuleBuilt => driver?.kernel_module.as_ref()?.built_for_this_kernel,
            Self::Toolkit { version } => Some(snapshot.toolkits.iter().any(|toolkit| is_of(toolkit, version))),
            Self::ToolkitGone { version } => {
                let mut of_system = snapshot.toolkits.iter().filter(|toolkit| toolkit.kind == ToolkitKind::System);
                Some(!of_system.any(|toolkit| is_of(toolkit, version)))
            }
            Self::Compiler => Some(snapshot.host_compiler.is_some()),
            Self::VcRuntime { at_least } => match windows?.vc_runtime_missing.is_empty() {
                true => windows?.vc_runtime.as_ref().map(|version| version >= at_least),
                false => Some(false),
            },
            Self::PageFile => Some(windows?.page_file.as_ref()?.system_managed),
            Self::LongPaths => windows?.long_paths,
            Self::Variable { name, change } => {
                change.holds(snapshot.variables.get(name).map(String::as_str), snapshot.os.is_windows())
            }
            Self::Hashed { environment } => Some(environment_at(snapshot, environment)?.needs_no_hashing()),
            Self::Gone { cause, culprit, environment, hashed, tested } => {
                let same =
                    |now: &Finding| (now.cause, &now.culprit, &now.environment) == (*cause, culprit, environment);
                if crate::diagnose(snapshot).iter().any(|now| same(now) && now.severity != Severity::Note) {
                    return Some(false);
                }
                let (has_hashes, has_tests) = thoroughness(snapshot, environment.as_deref())?;
                (has_hashes >= *hashed && has_tests >= *tested).then_some(true)
            }
        }
    }
}

/// Whether the files of an environment, or of none, were hashed, and whether its tests were run.
pub(super) fn thoroughness(snapshot: &Snapshot, environment: Option<&str>) -> Option<(bool, bool)> {
    match environment {
        Some(path) => environment_at(snapshot, path).map(|it| (it.needs_no_hashing(), !it.tests.is_empty())),
        None => Some((false, !snapshot.tests.is_empty())),
    }
}

pub(super) fn environment_at<'a>(snapshot: &'a Snapshot, path: &str) -> Option<&'a Environment> {
    snapshot.environments.iter().find(|environment| environment.path == path)
}

pub(super) fn is_between(driver: &Version, at_least: &Version, last_branch: Option<u32>) -> bool {
    let branch = kb::cuda_of_driver(driver).map_or(driver.major(), |release| release.driver_branch);
    driver >= at_least && last_branch.is_none_or(|last| branch <= last)
}

fn is_of(toolkit: &Toolkit, wanted: &Version) -> bool {
    let fits = |version: &Version| match wanted.precision() {
        1 => version.major() == wanted.major(),
        _ => version.release() == wanted.release(),
    };
    toolkit.nvcc.is_some() && toolkit.version.as_ref().is_some_and(fits)
}
