//! The plan that the user accepted, and their place in it. It is kept in `wizard.json`, so that the window and the
//! terminal go on with it after a restart. Its actions are only ever compared with those of a fresh plan.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use cudamedic_core::finding::{FULL_REINSTALL, Finding, Fix};
use cudamedic_core::overview::Link;
use cudamedic_core::plan::{self, Goal};
use cudamedic_core::snapshot::{Environment, Paste, Snapshot};
use cudamedic_system::{Variables, files};
use serde::{Deserialize, Serialize};

use crate::settings::write_json;

const FILE_NAME: &str = "wizard.json";
pub(super) const FORMAT: u64 = 2;
/// Far more than two snapshots of one environment need.
const MAX_BYTES: u64 = 64 << 20;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    pub(super) format: u64,
    pub environment: Option<String>,
    /// The user had allowed its Python to start, and the finding may rest on that test.
    pub tested: bool,
    /// With the chosen fix alone. Format 1 has neither its id nor its actions.
    pub finding: Finding,
    /// How many of that fix's steps are behind the user.
    pub place: usize,
    /// The places of the removals that were seen done. Once the thing is back, nothing shows them any longer.
    #[serde(default)]
    pub removed: BTreeSet<usize>,
    pub(super) by_hand: bool,
    pub(super) tried: Vec<String>,
    pub(super) repair: Option<String>,
    /// The finding rests on this error, and no check shows it.
    pub error: Option<Paste>,
    /// The finding is that of a paste or a saved report, which may be of another computer.
    #[serde(default)]
    pub of_paste: bool,
    /// The chain before the fix, in the words of that time.
    pub(super) before: Vec<Link>,
    /// The chain and the checks before the fix are made from it, in any language.
    #[serde(default, with = "shared")]
    pub(super) checked_before: Option<Arc<Snapshot>>,
    /// The finding and the fix are made from it, in any language.
    #[serde(default, with = "shared")]
    pub(super) planned_from: Option<Arc<Snapshot>>,
}

impl Bookmark {
    /// At the first step of a fix that was planned from a scan in a terminal.
    pub fn new(snapshot: &Snapshot, finding: &Finding, fix: &Fix, error: Option<Paste>) -> Self {
        let environment = finding.environment.clone();
        let planned_from = narrowed(snapshot, environment.as_deref());
        Self {
            format: FORMAT,
            tested: planned_from.environments.iter().any(|it| !it.tests.is_empty()),
            environment,
            finding: Finding { fixes: vec![fix.clone()], ..finding.clone() },
            place: 0,
            removed: BTreeSet::new(),
            by_hand: false,
            tried: Vec::new(),
            repair: None,
            error,
            of_paste: false,
            before: Vec::new(),
            checked_before: Some(Arc::new(Snapshot { paste: None, ..planned_from.clone() })),
            planned_from: Some(Arc::new(planned_from)),
        }
    }

    /// Without a data folder there is none.
    pub fn file(variables: &Variables, windows: bool) -> Option<PathBuf> {
        Some(crate::home::folder(variables, windows)?.join(FILE_NAME))
    }

    /// In the present language. A file that is damaged or of a newer format only costs the user their place.
    pub fn read(path: &Path) -> Option<Self> {
        let mut bookmark: Self = serde_json::from_slice(&files::read(path, MAX_BYTES).ok()?).ok()?;
        if !(1..=FORMAT).contains(&bookmark.format) || bookmark.finding.fixes.is_empty() {
            return None;
        }
        if let Some(then) = &bookmark.planned_from {
            bookmark.finding = plan::retold(then, &bookmark.finding);
        }
        Some(bookmark)
    }

    /// Without a bookmark, it removes the file.
    pub fn save(path: &Path, bookmark: Option<&Self>) -> io::Result<()> {
        match bookmark {
            Some(bookmark) => write_json(path, bookmark),
            None if path.exists() => fs::remove_file(path),
            None => Ok(()),
        }
    }

    /// Whether it still holds back a repair. One that was made is not made again.
    pub fn awaits_repair(&self) -> bool {
        self.repair.is_none()
    }

    /// Whether it is a full reinstall of this computer that has not come to its end.
    pub fn is_begun_reinstall(&self) -> bool {
        self.finding.fixes[0].kind() == FULL_REINSTALL && self.awaits_repair() && !self.of_paste
    }
}

/// The places of the fix's removals that the snapshot shows to be done.
pub fn removals_seen(now: &Snapshot, fix: &Fix) -> Vec<usize> {
    let is_seen = |place: &usize| {
        let step = &fix.steps[*place];
        step.goal.as_ref().is_some_and(Goal::is_removal) && plan::is_done(now, step) == Some(true)
    };
    (0..fix.steps.len()).filter(is_seen).collect()
}

/// The machine with no other environment than this one.
pub(super) fn narrowed(snapshot: &Snapshot, environment: Option<&str>) -> Snapshot {
    let wanted = snapshot.environments.iter().filter(|it| Some(it.path.as_str()) == environment);
    Snapshot { environments: wanted.map(|it| Environment { chosen: true, ..it.clone() }).collect(), ..snapshot.clone() }
}

mod shared {
    use super::{Arc, Deserialize, Serialize, Snapshot};

    pub fn serialize<S: serde::Serializer>(snapshot: &Option<Arc<Snapshot>>, to: S) -> Result<S::Ok, S::Error> {
        snapshot.as_deref().serialize(to)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<Arc<Snapshot>>, D::Error> {
        Ok(Option::deserialize(from)?.map(Arc::new))
    }
}
