//! Fixes with conda's own packages, which the next conda or pixi command keeps.

mod builds;
mod commands;
pub(super) mod pixi;

use super::installer::Installer;
use super::torch::is_family;
use crate::diagnose::{Machine, Scope};
use crate::finding::{Cause, Finding, Fix};
use crate::plan::CondaOrder;
use crate::snapshot::{Environment, EnvironmentKind};
use crate::text::{Text, list, t};
use builds::Builds;
pub(super) use commands::{remove_line, work};

/// Has conda install these specs.
pub(crate) fn install(scope: &Scope, summary: Text, order: CondaOrder) -> Fix {
    Installer::new(scope).fix(summary, work(scope, order))
}

/// conda's CUDA builds of these packages, installed or not. `None` where it is known to have none that runs here.
pub(crate) fn gpu_builds(scope: &Scope, names: &[&str]) -> Option<Fix> {
    let order = Builds::new(scope, names.first()?)?.of(names)?;
    Some(switching(scope, names, order))
}

/// Where a finding's culprit came from conda, conda's cure goes before any other: its next command would undo pip's.
pub(crate) fn put_first(machine: &Machine, finding: &mut Finding) {
    let is_its = |environment: &&Environment| finding.environment.as_ref() == Some(&environment.path);
    let environment = machine.snapshot.environments.iter().find(is_its);
    let Some(environment) = environment.filter(|it| matches!(it.kind, EnvironmentKind::Conda | EnvironmentKind::Pixi))
    else {
        return;
    };
    if let Some(fix) = cure(&Scope::new(machine, environment, false), finding) {
        // Where no conda was found, a fix that works at a press stays in front.
        let is_automatic = |fix: &&Fix| !fix.actions.is_empty();
        let place = if fix.actions.is_empty() { finding.fixes.iter().take_while(is_automatic).count() } else { 0 };
        finding.fixes.insert(place, fix);
    }
}

fn cure(scope: &Scope, finding: &Finding) -> Option<Fix> {
    let culprit = scope.environment.package(finding.culprit.as_deref()?)?;
    if culprit.conda.is_none() || scope.machine.is_jetson() {
        return None;
    }
    let culprit = if is_family(culprit) { scope.torch().filter(|torch| torch.conda.is_some())? } else { culprit };
    let (builds, names) = (Builds::new(scope, &culprit.name)?, [culprit.name.as_str()]);
    let order = match finding.cause {
        Cause::CpuOnlyBuild | Cause::DriverTooOld => return gpu_builds(scope, &names),
        Cause::GpuTooOld => builds.before_cuda_of(culprit)?.of(&names)?,
        Cause::PtxTooNew | Cause::DriverLacksFeature => builds.within_driver()?.of(&names)?,
        // One build cannot be told to serve a second, weaker GPU too.
        Cause::GpuTooNew | Cause::ArchNotBuilt if finding.is_error() => builds.newer(&culprit.name)?,
        Cause::LibraryMissing => {
            let order = builds.libraries_for(culprit)?;
            let packages = list(order.specs.iter().map(|spec| &spec.name));
            let summary = t!("fix-conda-libraries", packages, package = culprit.name);
            return Some(install(scope, summary, order).installs(&culprit.name, culprit.version.as_deref()));
        }
        _ => return None,
    };
    Some(switching(scope, &names, order))
}

fn switching(scope: &Scope, names: &[&str], order: CondaOrder) -> Fix {
    let fix = install(scope, t!("fix-conda-build", packages = list(names)), order);
    names.iter().fold(fix, |fix, name| fix.installs(name, None))
}
