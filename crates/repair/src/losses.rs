//! What only the resolver and the disk can tell: the packages that must move along, those whose requirements then fail,
//! and the user's own changes.

use std::path::PathBuf;

use cudamedic_collect::python::{Listing, markers, parse_requirement};
use cudamedic_core::finding::Fix;
use cudamedic_core::plan::{Action, Wanted};
use cudamedic_core::text::{list, t};
use pep440_rs::{Version, VersionSpecifiers};
use pep508_rs::{MarkerEnvironment, Requirement, VersionOrUrl};

use crate::PackageChange;
use crate::target::Target;
use crate::wheels::{follows_torch, own_parts};

/// How many edited files are each a loss of their own.
const EDITS_NAMED: usize = 5;

pub(crate) fn lost_edits(edited: &[PathBuf]) -> Vec<String> {
    if edited.len() <= EDITS_NAMED {
        return edited.iter().map(|path| t!("repair-loss-edit", path = path.display()).value).collect();
    }
    let first = list(edited.iter().take(EDITS_NAMED).map(|path| path.display()));
    vec![t!("repair-loss-edits", count = edited.len(), first).value]
}

/// `going` has the records of all that the `changes` remove or replace.
pub(crate) fn losses(target: &Target, fix: &Fix, changes: &[PackageChange], going: &[&Listing]) -> Vec<String> {
    let wanted: Vec<Wanted> = fix.actions.iter().flat_map(Action::required).cloned().collect();
    let is_ordered = |name: &str| {
        let orders = |action: &Action| matches!(action, Action::Install { packages, .. } if packages.iter().any(|it| it.name == name));
        fix.actions.iter().any(orders) || wanted.iter().any(|it| it.name == name)
    };
    let parts = own_parts(target, &wanted);
    // NVIDIA's wheels that an earlier torch brought along are not missed.
    let stays = |it: &&Listing| !follows_torch(&it.name) && changes.iter().all(|change| change.name != it.name);
    let staying = target.listings.iter().filter(stays);
    let markers = markers(&target.environment, "");
    let wishes = Vec::from_iter(
        staying.flat_map(|it| requirements(it, markers.as_ref()).map(move |(name, versions)| (it, name, versions))),
    );
    let is_gpu_package = |name: &str| target.environment.package(name).is_some_and(|package| package.gpu.is_some());

    let mut losses: Vec<String> = Vec::new();
    for PackageChange { name, from, to, .. } in changes.iter().filter(|change| change.from != change.to) {
        let Some(to) = to else { continue };
        for (other, twin, _) in wishes.iter().filter(|(_, wanted, _)| are_twins(name, wanted)) {
            let is_installed = target.environment.package(twin).is_some();
            losses.extend(is_installed.then(|| t!("repair-loss-twin", package = other.name, twin, new = name).value));
        }
        let Some(from) = from else { continue };
        if !is_ordered(name) && !follows_torch(name) && !parts.contains(name) {
            losses.push(t!("repair-loss-moves", package = name, from, to).into());
        }
        for (other, _, versions) in wishes.iter().filter(|(_, wanted, _)| wanted == name) {
            let suits = |version: &str| version.parse::<Version>().is_ok_and(|version| versions.contains(&version));
            // The fix has already weighed the GPU packages against what it orders.
            let is_weighed =
                wanted.iter().all(|it| it.name != *name) && is_ordered(name) && is_gpu_package(&other.name);
            if suits(from) && !suits(to) && !is_weighed {
                let requirement = format!("{name}{versions}");
                losses.push(t!("repair-loss-requirement", package = other.name, requirement, to).into());
            }
        }
    }
    for listing in going {
        let change = changes.iter().find(|change| change.name == listing.name && change.to.is_some());
        let is_other_build = change.is_some_and(|change| change.from != change.to);
        let (package, path) = (&listing.name, listing.record.parent().unwrap_or(&listing.record).display());
        let is_personal = target.is_personal(&listing.record);
        if is_personal && (change.is_none() || target.site.as_deref() != listing.record.parent()) {
            losses.push(t!("repair-loss-user-site", package, path).into());
        } else if is_personal && is_other_build && !follows_torch(package) {
            losses.push(t!("repair-loss-shared", package, path).into());
        }
        if is_other_build && !listing.is_whole {
            losses.push(t!("repair-loss-unlisted", package).into());
        }
    }
    losses.dedup();
    losses
}

/// What a package asks of others without extras: on the system with these markers, or else on any.
pub(crate) fn requirements(
    listing: &Listing,
    markers: Option<&MarkerEnvironment>,
) -> impl Iterator<Item = (String, VersionSpecifiers)> {
    let parsed = listing.requires.iter().filter_map(|line| parse_requirement(line));
    let applies = move |it: &Requirement| {
        markers.map_or_else(|| it.marker.evaluate_extras(&[]), |markers| it.evaluate_markers(markers, &[]))
    };
    parsed.filter(applies).map(|it| match it.version_or_url {
        Some(VersionOrUrl::VersionSpecifier(versions)) => (it.name.to_string(), versions),
        _ => (it.name.to_string(), VersionSpecifiers::empty()),
    })
}

/// NVIDIA's wheels that put the same files down for two versions of CUDA: `nvidia-nccl-cu12` and `nvidia-nccl-cu13`.
pub(crate) fn are_twins(one: &str, other: &str) -> bool {
    let (Some((stem, own)), Some((other_stem, theirs))) = (one.rsplit_once("-cu1"), other.rsplit_once("-cu1")) else {
        return false;
    };
    stem.starts_with("nvidia-") && stem == other_stem && own != theirs
}
