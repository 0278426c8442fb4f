//! The driver is below the minimum for a build's CUDA version.

use crate::Version;
use crate::diagnose::{Scope, role};
use crate::finding::{Cause, Finding, Fix};
use crate::fixes::{cuda_major, driver, packages, recipes, torch};
use crate::kb::{self, Role};
use crate::snapshot::{Accelerator, Package};
use crate::text::t;

pub(super) fn check(scope: &Scope) -> Vec<Finding> {
    finding(scope).into_iter().collect()
}

fn finding<'a>(scope: &Scope<'a>) -> Option<Finding> {
    let machine = scope.machine;
    let supported = machine.cuda.as_ref().filter(|_| !machine.snapshot.gpus.is_empty())?;
    let is_too_new = |package: &&'a Package| {
        let known = kb::known_package(&package.name);
        package.accelerator() == Accelerator::Cuda
            && !known.is_some_and(|known| known.optional || known.loads_one)
            && !(scope.has_framework() && scope.is_idle(package))
            && package.cuda().is_some_and(|cuda| *supported < kb::least_cuda_for_build(cuda))
    };
    let too_new: Vec<_> = scope.packages().filter(is_too_new).collect();
    let culprit = *too_new.first()?;
    // Beside a torch that runs, an add-on for another CUDA major is at fault, not the driver.
    if role(culprit) == Role::Addon
        && scope.package("torch").is_some_and(|torch| torch.cuda().is_some())
        && torch::is_family(culprit)
    {
        return None;
    }
    let built_for = culprit.cuda()?;
    let needed = kb::least_cuda_for_build(built_for);
    let minimum = kb::cuda_release(&needed).map(|release| release.driver(machine.has_windows_driver()));
    let (package, driver) = (scope.common_name(culprit), machine.driver_label());

    let update = driver::update_for_build(machine, built_for);
    let advised = update.as_ref().and_then(|fix| fix.driver.as_ref()?.parse::<Version>().ok());
    let reason = advised.zip(minimum.as_ref()).filter(|(advised, minimum)| advised > minimum);
    let reason = reason.map(|(advised, minimum)| t!("evidence-advised-driver", advised, minimum, built_for));
    let fixes = ranked(scope, culprit, update.map(|fix| fix.cautions(reason.clone())));

    let finding = Finding::new(
        Cause::DriverTooOld,
        t!("driver-too-old", package, build = culprit.label(), built_for, driver, supported),
    )
    .severity(scope.error_unless_it_works(culprit))
    .likely_unless(scope.failed_test(culprit).is_some())
    .culprit(culprit)
    .affects(too_new.iter().copied().chain(scope.dependents(culprit)))
    .evidence(minimum.map(|minimum| t!("evidence-minimum-driver", built_for, minimum)))
    .evidence(reason)
    .evidence([t!("evidence-driver-cuda", driver, supported)])
    .evidence(scope.test_evidence(culprit))
    .dead_ends([t!("dead-toolkit-for-driver"), t!("dead-same-build")]);
    Some(finding.fixes(fixes))
}

/// Another build of the package is a smaller change than a new driver, provided that it is known to run and that nothing
/// is lost by it or left broken.
pub(super) fn ranked(scope: &Scope, culprit: &Package, update: Option<Fix>) -> Vec<Fix> {
    let is_torch = torch::is_family(culprit) && !culprit.is_from_source();
    let other_build = if is_torch { torch::switch(scope) } else { Some(packages::find_build(scope, culprit)) };
    let Some(other_build) = other_build else {
        return vec![update.unwrap_or_else(|| torch::switch_by_any_means(scope))];
    };
    if other_build.driver.is_some() || other_build.leaves_the_finding() {
        return vec![update.unwrap_or(other_build)];
    }
    let is_known_to_run = is_torch || matches!(other_build.kind(), "cuda-build" | "replace" | "match-companion");
    let is_enough =
        is_known_to_run && other_build.losses.is_empty() && !leaves_a_framework(scope, culprit, &other_build);
    if is_enough { [Some(other_build), update] } else { [update, Some(other_build)] }.into_iter().flatten().collect()
}

/// Whether the driver is too old for a framework that the fix does not move.
fn leaves_a_framework(scope: &Scope, culprit: &Package, fix: &Fix) -> bool {
    let moved: Vec<_> = fix.install.iter().map(|package| &package.name).collect();
    let is_own = |name: &str| name == culprit.name || recipes::is_part_of_any(name, &moved);
    let mut others = scope.packages().filter(|package| role(package) == Role::Framework && !is_own(&package.name));
    others.any(|other| cuda_major::of(other).is_some_and(|major| !cuda_major::suits_driver(scope.machine, major)))
}
