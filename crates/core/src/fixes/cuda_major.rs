//! Which CUDA major a package's build should be for.

use cudamedic_fatbin::Sm;

use crate::Version;
use crate::diagnose::{Machine, Scope, role};
use crate::kb::{self, Role};
use crate::snapshot::{Accelerator, Package};

/// Where the driver is unknown, this one runs on the most machines.
const LIKELIEST: u32 = 12;
/// The first that NVIDIA publishes as wheels.
pub(super) const FIRST_IN_WHEELS: u32 = 11;

pub(crate) fn of(package: &Package) -> Option<u32> {
    package.cuda().map(Version::major)
}

/// Whether the GPU has this major at all. One that is unknown is taken to.
pub(crate) fn suits_gpu(machine: &Machine, major: u32) -> bool {
    machine.strongest().is_none_or(|card| has_toolkit(card.sm(), major))
}

fn has_toolkit(sm: Sm, major: u32) -> bool {
    kb::architecture(sm).is_none_or(|architecture| {
        architecture.first_toolkit.major() <= major
            && architecture.last_toolkit.as_ref().is_none_or(|last| major <= last.major())
    })
}

pub(crate) fn suits_driver(machine: &Machine, major: u32) -> bool {
    machine.cuda.as_ref().is_none_or(|cuda| major <= cuda.major())
}

pub(crate) fn runs(machine: &Machine, major: u32) -> bool {
    suits_gpu(machine, major) && suits_driver(machine, major)
}

/// The majors that the GPU and the driver allow, best first: that of a framework which works here, then that of the
/// installed build, then the highest. `is_own` tells the packages that the new build replaces.
pub(crate) fn preferred(scope: &Scope, is_own: impl Fn(&str) -> bool) -> Vec<u32> {
    let machine = scope.machine;
    let working = working_frameworks(scope).filter(|package| !is_own(&package.name));
    let installed = scope.environment.gpu_packages().filter(|package| is_own(&package.name));
    let newest = kb::cuda_releases().last().map_or(LIKELIEST, |release| release.cuda.major());
    let likeliest = machine.cuda.is_none().then_some(LIKELIEST);

    let mut majors = Vec::new();
    for major in working.chain(installed).filter_map(of).chain(likeliest).chain((FIRST_IN_WHEELS..=newest).rev()) {
        if major >= FIRST_IN_WHEELS && runs(machine, major) && !majors.contains(&major) {
            majors.push(major);
        }
    }
    majors
}

/// Those with CUDA against which nothing is known, torch first.
pub(crate) fn working_frameworks<'a>(scope: &Scope<'a>) -> impl Iterator<Item = &'a Package> {
    scope.packages().filter(|package| {
        role(package) == Role::Framework
            && package.accelerator() == Accelerator::Cuda
            && of(package).is_none_or(|major| runs(scope.machine, major))
            && scope.failed_test(package).is_none()
    })
}
