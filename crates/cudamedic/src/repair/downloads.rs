//! Judges a repair's downloads before anything is changed: are they the builds that were meant, and would they run?

use std::path::{Path, PathBuf};

use cudamedic_collect::path_text;
use cudamedic_collect::python::preload::Preloads;
use cudamedic_core::finding::{Cause, Finding, Seat};
use cudamedic_core::plan::Action;
use cudamedic_core::snapshot::{Environment, Package, Site, Snapshot};
use cudamedic_core::{Version, diagnose, t};

use super::libraries::Holdings;
use super::{PackageChange, Plan, RepairError, same_fault};
use crate::Scanner;

/// Reads the environment as if the packages in the staged `sites` were in it. Returns what must be preloaded there.
pub(super) fn judge(scanner: &Scanner, plan: &Plan, sites: &[PathBuf]) -> Result<Preloads, RepairError> {
    let Some(old) = plan.snapshot.environments.first() else { return Ok(Preloads::new()) };
    let changes = &plan.preview().packages;
    let prefix = plan.changes.staged_prefix();
    let snapshot = prefix.as_ref().map_or_else(|| plan.snapshot.clone(), |prefix| moved(&plan.snapshot, prefix));
    let mut after = as_it_would_be(scanner, &snapshot, changes, sites);
    let Some(new) = after.environments.first_mut() else { return Ok(Preloads::new()) };
    let is_copy = |change: &PackageChange| change.from == change.to && plan.finding.cause.seat() != Seat::Build;

    for change in changes {
        let Some(package) = new.package(&change.name) else { continue };
        let named = plan.fix.install.iter().find(|it| it.name == change.name).and_then(|it| it.version.as_deref());
        let copied = old.package(&change.name).filter(|_| is_copy(change));
        if is_another_build(package, named, copied) {
            return Err(RepairError::Failed(t!("repair-other-build", package = package.label()).into()));
        }
    }

    // Where the installer has chosen the version, no table has said what it needs.
    let mut chosen = Vec::from_iter(plan.fix.actions.iter().flat_map(Action::required).map(|wanted| &*wanted.name));
    // Its code may be in a conda package of another name.
    let of_conda = Vec::from_iter(plan.fix.install.iter().filter(|_| prefix.is_some()).map(|it| &*it.name));
    chosen.extend(&of_conda);
    let preloaded: Vec<&str> = plan.fix.actions.iter().filter_map(Action::preloaded).collect();
    let mut preloads = Preloads::new();
    if !chosen.is_empty() || !preloaded.is_empty() {
        let holdings = Holdings::read(new);
        for package in preloaded.iter().filter_map(|name| new.package(name)) {
            preloads.extend(holdings.preloads(new, package));
        }
        let libraries = new.packages.iter_mut().flat_map(|it| &mut it.gpu).flat_map(|gpu| &mut gpu.libraries);
        libraries.flat_map(|library| &mut library.needs).for_each(|need| holdings.meet(need));
    }

    // A fresh copy of a damaged package does no harm by a fault that the old one has too.
    let before = faults_of_builds(plan.snapshot.clone(), &[]);
    let is_new = |fault: &Finding| {
        let is_old = before.iter().any(|old| same_fault(old, fault));
        let mut its =
            changes.iter().filter(|it| fault.culprit.iter().chain(&fault.affected).any(|name| *name == it.name));
        its.any(|change| !(is_old && is_copy(change)))
            || of_conda.iter().any(|name| fault.culprit.as_deref() == Some(name))
    };
    match faults_of_builds(after, &chosen).into_iter().find(is_new) {
        Some(fault) => Err(RepairError::NoBuild(t!("repair-would-not-run", why = fault.summary).into())),
        None => Ok(preloads),
    }
}

/// `snapshot` with its one environment at another prefix.
fn moved(snapshot: &Snapshot, prefix: &Path) -> Snapshot {
    let mut snapshot = snapshot.clone();
    for environment in &mut snapshot.environments {
        let old = std::mem::replace(&mut environment.path, path_text(prefix));
        for path in environment.sites.iter_mut().map(|site| &mut site.path).chain(&mut environment.python) {
            if let Ok(below) = Path::new(path).strip_prefix(&old) {
                *path = path_text(&prefix.join(below));
            }
        }
    }
    snapshot
}

/// `snapshot` with its one environment as the changes would leave it.
fn as_it_would_be(scanner: &Scanner, snapshot: &Snapshot, changes: &[PackageChange], sites: &[PathBuf]) -> Snapshot {
    let mut after = snapshot.clone();
    let mut environments: Vec<Environment> = after.environments.clone();
    for environment in &mut environments {
        environment.sites.splice(..0, sites.iter().map(|site| Site { path: path_text(site), user: false }));
    }
    scanner.read_environments(&mut after, environments, &|_, _| {});
    let is_removed = |name: &str| changes.iter().any(|change| change.name == name && change.to.is_none());
    after.environments.iter_mut().for_each(|it| it.packages.retain(|it| !it.hidden && !is_removed(&it.name)));
    after
}

/// Indexes serve different builds under one version: `torch==2.8.0` matches them all, and xformers' do not differ.
fn is_another_build(new: &Package, named: Option<&str>, copied: Option<&Package>) -> bool {
    let variant = named.and_then(|version| Some(version.split_once('+')?.1));
    let cuda = |package: &Package| package.cuda().filter(|cuda| cuda.precision() > 1).map(Version::release);
    variant.zip(new.variant()).is_some_and(|(wanted, found)| wanted != found)
        || copied.and_then(cuda).zip(cuda(new)).is_some_and(|(wanted, found)| wanted != found)
}

/// Damage is left out, since it would hide these. So is what the packages need, but for the `chosen` ones.
fn faults_of_builds(mut snapshot: Snapshot, chosen: &[&str]) -> Vec<Finding> {
    for package in snapshot.environments.iter_mut().flat_map(|it| &mut it.packages) {
        let Some(gpu) = &mut package.gpu else { continue };
        gpu.files = Default::default();
        if !chosen.contains(&&*package.name) {
            gpu.libraries.iter_mut().for_each(|library| library.needs.clear());
        }
    }
    let is_of_needs = |fault: &Finding| {
        matches!(fault.cause, Cause::LibraryMissing | Cause::PackageMismatch)
            && fault.culprit.as_deref().is_some_and(|name| chosen.contains(&name))
    };
    let faults = diagnose(&snapshot).into_iter().filter(Finding::is_error);
    faults.filter(|fault| fault.cause.seat() == Seat::Build || is_of_needs(fault)).collect()
}
