//! Brings the swap and the new lock to agree, so that the project's next sync has nothing to do. The lock has the last
//! word on every version.

use cudamedic_core::finding::Install;
use cudamedic_core::text::{list, t};
use pep440_rs::Version;

use super::aim::Aim;
use super::locking::Relocked;
use super::{Lasting, Project};
use crate::RepairError;
use crate::child::Runner;
use crate::losses::requirements;
use crate::rewrite::Rewrite;
use crate::target::Target;
use crate::wheels::{Wheel, Wheels};

pub(super) fn agree(
    project: &Project,
    relocked: Relocked,
    target: &Target,
    aim: &Aim,
    wheels: &mut Option<Wheels>,
    runner: Runner,
) -> Result<Lasting, RepairError> {
    let Relocked { manifests, lock_text, shelf, before, after, mut cautions } = relocked;
    let coming: Vec<Wheel> = wheels.as_ref().map(|wheels| wheels.all.clone()).unwrap_or_default();
    let is_locked = |wheel: &Wheel, version: &Version| wheel.version.parse::<Version>().is_ok_and(|it| it == *version);

    let (mut added, mut strays) = (Vec::new(), Vec::new());
    for (name, version) in &after {
        let Some(version) = version.as_ref().filter(|_| shelf.wheels.iter().all(|own| own.name != *name)) else {
            continue;
        };
        let (installed, wheel) = (aim.installed.get(name), coming.iter().find(|wheel| wheel.name == *name));
        let is_removed = aim.is_unwanted(name);
        if installed == Some(version) && !is_removed || wheel.is_some_and(|wheel| is_locked(wheel, version)) {
            continue;
        }
        // What differed from the lock before, and is no part of the fix, is the user's own doing.
        let was_left_out = installed.is_none() && before.contains_key(name);
        let has_moved = before.get(name).and_then(Option::as_ref) != Some(version);
        if wheel.is_some() || is_removed || has_moved && !was_left_out {
            added.push(Install { name: name.clone(), version: Some(version.to_string()) });
        } else if installed.is_some() {
            strays.push(name);
        }
    }
    if !strays.is_empty() {
        cautions.push(t!("project-differs", file = project.tool.lock_file(), packages = list(strays)).value);
    }
    let stays = |wheel: &Wheel| match after.get(&wheel.name) {
        Some(Some(version)) => is_locked(wheel, version),
        Some(None) => aim.need_of(&wheel.name).is_some(),
        None => {
            aim.installed.contains_key(&wheel.name)
                && !aim.is_unwanted(&wheel.name)
                && !before.contains_key(&wheel.name)
        }
    };
    *wheels = Wheels::exchanged(wheels.take(), stays, &added, &target.environment, runner)?;

    // A sync that removed these later would take away the files that they share with their successors.
    let by_hand = target.listings.iter().filter(|it| !before.contains_key(&it.name) && !after.contains_key(&it.name));
    let by_hand =
        by_hand.filter(|it| !aim.is_unwanted(&it.name) && !project.manifests.iter().any(|own| own.is_of(&it.name)));
    let missed: Vec<String> = by_hand.flat_map(|it| requirements(it, Some(&aim.here))).map(|(name, _)| name).collect();
    let is_orphan = |name: &&String| !after.contains_key(*name) && !aim.is_unwanted(name) && !missed.contains(name);
    let orphans = before.keys().filter(|name| aim.installed.contains_key(*name)).filter(is_orphan).cloned().collect();

    let mut rewrites = Vec::new();
    for manifest in &manifests {
        rewrites.extend(manifest.file.rewritten(&manifest.document.to_string())?);
    }
    rewrites.extend(project.lock.rewritten(&lock_text)?.map(Rewrite::generated));
    rewrites.extend(shelf.rewrites()?);
    if !shelf.wheels.is_empty() {
        cautions.push(t!("project-shelf", folder = super::shelf::FOLDER).value);
    }
    Ok(Lasting { rewrites, cautions, orphans, shelf: Some(shelf) })
}
