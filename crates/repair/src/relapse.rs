//! Whether what a repair changed is still in place. Only the names of the packages' folders are read.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use cudamedic_collect::python::preload::DISTRIBUTION;
use cudamedic_collect::python::{PLACEHOLDER_LABEL, normalise};
use cudamedic_core::kb;
use cudamedic_core::plan::Action;
use cudamedic_core::snapshot::{Relapse, Replacement};
use cudamedic_system::files;
use pep440_rs::Version;

use crate::{PackageChange, Repair, RepairOutcome, RepairState, Store};

impl Store {
    /// The repairs of this environment that cured a fault, and whose packages have changed since. Newest first.
    pub fn relapses(&self, environment: &str) -> Vec<Relapse> {
        let here = self.history().into_iter().filter(|repair| repair.environment.as_deref() == Some(environment));
        let relapse = |repair: Repair| {
            let finding = repair.finding.filter(|_| !repair.changed_since.is_empty())?;
            let is_reverted = repair.outcome == Some(RepairOutcome::Reverted);
            let (cause, culprit, packages) = (finding.cause, finding.culprit, repair.changed_since);
            Some(Relapse { cause, culprit, repaired: repair.started, is_reverted, packages })
        };
        here.filter_map(relapse).collect()
    }
}

/// Takes its outcome from each repair whose packages have changed since, other than by a later repair.
pub(crate) fn mark(newest_first: &mut [Repair]) {
    let mut repaired_later: HashSet<(String, String)> = HashSet::new();
    for repair in newest_first.iter_mut().filter(|repair| repair.state == RepairState::Done) {
        let Some(environment) = repair.environment.clone().filter(|_| !repair.environment_gone) else { continue };
        let is_last_word = |it: &&PackageChange| repaired_later.insert((environment.clone(), it.name.clone()));
        let changes: Vec<&PackageChange> =
            repair.packages.iter().filter(is_last_word).filter(|it| matters(repair, it)).collect();
        if changes.is_empty() || repair.outcome == Some(RepairOutcome::NotFixed) {
            continue;
        }
        let Some(records) = records(environment.as_ref()) else { continue };
        let (mut changed, mut is_reverted) = (Vec::new(), false);
        for change in changes {
            let record = records.iter().find(|record| record.name == change.name);
            let now = record.map(|record| record.version.as_str());
            if !is_same(now, change.to.as_deref()) {
                // PyPI's torch 2.8.0 is shown as 2.8.0+cu128.
                let public = change.from.as_deref().and_then(|version| version.split('+').next());
                is_reverted |= change.to.is_none() || is_same(now, change.from.as_deref()) || is_same(now, public);
                changed.push(replacement(&change.name, record));
            }
        }
        if !changed.is_empty() {
            repair.outcome = Some(if is_reverted { RepairOutcome::Reverted } else { RepairOutcome::Outdated });
            repair.changed_since = changed;
        }
    }
}

/// Whether a change is part of the cure, and is one of pip's or uv's packages.
fn matters(repair: &Repair, change: &PackageChange) -> bool {
    let mut actions = repair.finding.iter().flat_map(|finding| &finding.fixes).flat_map(|fix| &fix.actions);
    match &change.to {
        _ if change.from == change.to => false,
        None => actions.any(|action| matches!(action, Action::Remove { packages } if packages.contains(&change.name))),
        Some(_) => {
            let installs =
                |it: &Action| matches!(it, Action::Install { .. } | Action::Require { .. } | Action::Preload { .. });
            actions.any(installs) && (change.name == DISTRIBUTION || kb::known_package(&change.name).is_some())
        }
    }
}

fn is_same(one: Option<&str>, other: Option<&str>) -> bool {
    let parsed = |version: Option<&str>| version.map(|text| text.parse::<Version>().map_err(|_| text.to_owned()));
    parsed(one) == parsed(other)
}

struct Record {
    name: String,
    version: String,
    folder: PathBuf,
}

/// `None` for a Python that may also import from the user's personal folder.
fn records(prefix: &Path) -> Option<Vec<Record>> {
    let has_own_packages = ["pyvenv.cfg", "conda-meta"].iter().any(|name| prefix.join(name).exists());
    let is_embedded =
        files::children(prefix).iter().any(|path| path.extension().is_some_and(|ending| ending == "_pth"));
    if !has_own_packages && !is_embedded {
        return None;
    }
    let libraries = files::children(&prefix.join("lib")).into_iter().chain([prefix.join("Lib")]);
    let record = |folder: PathBuf| {
        let (name, version) = folder.file_name()?.to_str()?.strip_suffix(".dist-info")?.rsplit_once('-')?;
        let (name, version) = (normalise(name), version.to_owned());
        (!version.ends_with(PLACEHOLDER_LABEL)).then_some(Record { name, version, folder })
    };
    Some(libraries.flat_map(|library| files::children(&library.join("site-packages"))).filter_map(record).collect())
}

fn replacement(name: &str, record: Option<&Record>) -> Replacement {
    let Some(Record { version, folder, .. }) = record else {
        return Replacement { name: name.into(), ..Replacement::default() };
    };
    let named = files::read_text(&folder.join("INSTALLER"), 1024).unwrap_or_default();
    let time = fs::metadata(folder).and_then(|it| it.modified()).ok().and_then(|it| jiff::Timestamp::try_from(it).ok());
    Replacement {
        name: name.into(),
        version: Some(version.clone()),
        installer: named.split_whitespace().next().map(str::to_owned),
        when: time.map(|time| time.strftime("%FT%TZ").to_string()),
    }
}
