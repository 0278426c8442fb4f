//! Gives a package all of NVIDIA's libraries that it lacks, from NVIDIA's wheels and for its environment alone.

pub(crate) mod of_system;
mod ways;

pub(crate) use super::nvidia_wheels::is_cudnn_too_new;
pub(crate) use ways::fixes;

use super::require::Cure;
use super::{cuda_major, nvidia_wheels};
use crate::diagnose::{Scope, loaded_libraries, role};
use crate::finding::Fix;
use crate::kb::{self, LibraryName, Role};
use crate::plan::Wanted;
use crate::snapshot::{LibraryCopy, Need, NeedState, Package};
use crate::text::{list, t};

/// Whether a library is absent, off the search path, or found only in a copy that cannot serve.
pub(crate) fn is_unmet(need: &Need) -> bool {
    let name = LibraryName::new(&need.name);
    // Where torch's own libraries are absent, it is torch or its build that the other rules name.
    let is_torch_s = name.stem.starts_with("torch") || name.stem.starts_with("c10");
    // An unusable copy that hides another one is reported as shadowing.
    let unusable = (need.invalid.is_some() || !need.missing_symbols.is_empty()) && need.others.is_empty();
    (need.state == NeedState::Missing || unusable) && !name.belongs_to_driver() && !is_torch_s
}

/// Each of NVIDIA's libraries that a package lacks, once, other than those of features that few use.
pub(crate) fn lacking<'a>(scope: &Scope<'a>, package: &'a Package) -> Vec<&'a Need> {
    let known = kb::known_package(&package.name);
    let mut lacking: Vec<&Need> = Vec::new();
    for need in loaded_libraries(scope, package).into_iter().flat_map(|library| &library.needs) {
        let is_optional = known.is_some_and(|known| known.loading.is_optional(&need.name));
        let has_wheel = kb::cuda_library(&need.name).is_some_and(|library| library.wheel.is_some());
        if is_unmet(need) && has_wheel && !is_optional && lacking.iter().all(|known| known.name != need.name) {
            lacking.push(need);
        }
    }
    lacking
}

/// The copy that lies in the environment for any package to load. One that another keeps for itself is not for lending.
pub(crate) fn spare_copy(need: &Need) -> Option<&LibraryCopy> {
    let lends = |owner: &String| owner.starts_with("nvidia-") || owner == "torch";
    need.others.iter().find(|copy| copy.owner.as_ref().is_some_and(lends))
}

/// The repair that leaves a package's build as it is. `None` where no wheel has one of the libraries, where the machine
/// cannot run them, or where one would take the place of a library that another package needs.
pub(crate) fn supply<'a>(scope: &Scope<'a>, package: &Package, needs: &[&Need]) -> Option<Cure<'a>> {
    let by_names = || needs.iter().find_map(|need| kb::cuda_major_of_library(&need.name));
    let of_others = || cuda_major::preferred(scope, |_| false).first().copied();
    let cuda = cuda_major::of(package).or_else(by_names).or_else(of_others);
    if needs.is_empty() || cuda.is_some_and(|cuda| !cuda_major::runs(scope.machine, cuda)) {
        return None;
    }
    // Nobody imports NVIDIA's own wheels, and they find each other.
    let preload = (role(package) != Role::Nvidia).then(|| package.name.clone());
    let mut cure = Cure { preload, ..Cure::default() };
    for need in needs.iter().filter(|need| spare_copy(need).is_none()) {
        let wanted = wheel_for(scope, need, cuda)?;
        if cure.wanted.iter().any(|known| known.name == wanted.name) {
            continue;
        }
        for old in nvidia_wheels::displaced_by(scope, &wanted) {
            if nvidia_wheels::other_user(scope, old, |name| name == package.name).is_some() {
                return None;
            }
            cure.remove.extend((old.name != wanted.name).then_some(old));
        }
        cure.wanted.push(wanted);
    }
    (cure.preload.is_some() || !cure.wanted.is_empty()).then_some(cure)
}

/// A wheel that is installed and does not serve is too old.
fn wheel_for(scope: &Scope, need: &Need, cuda: Option<u32>) -> Option<Wanted> {
    let wanted = nvidia_wheels::holding(scope, &need.name, cuda)?;
    let installed = scope.environment.package(&wanted.name).and_then(|wheel| wheel.version.as_deref());
    let is_too_old = |version: &&str| !need.missing_symbols.is_empty() && wanted.allows(version);
    Some(match installed.filter(is_too_old) {
        Some(version) => wanted.clone().and(&format!(">{version}")),
        None => wanted,
    })
}

pub(crate) fn fix(scope: &Scope, package: &str, cure: &Cure) -> Fix {
    let summary = if cure.wanted.is_empty() {
        t!("fix-make-findable", package)
    } else {
        t!("fix-supply-libraries", package, packages = list(cure.wanted.iter().map(|wanted| &wanted.name)))
    };
    // A paste may leave out a torch that is there.
    let has_cudnn = cure.wanted.iter().any(|wanted| wanted.name.starts_with(nvidia_wheels::CUDNN));
    let may_displace = has_cudnn && scope.machine.is_paste() && scope.torch().is_none();
    cure.fix(scope, summary).cautions(may_displace.then(|| t!("caution-cudnn-of-torch", package)))
}
