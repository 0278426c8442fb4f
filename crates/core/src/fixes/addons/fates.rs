//! What becomes of the packages that hang on torch when torch changes.

use cudamedic_fatbin::Verdict;

use super::builds::{self, Beside};
use super::{Change, Claim};
use crate::Version;
use crate::diagnose::{Alternatives, Assessment, Scope, role, verdict};
use crate::finding::Severity;
use crate::fixes::torch::is_family;
use crate::kb::{self, Role};
use crate::snapshot::Package;

/// The packages that a change of torch may concern. Its companions, NVIDIA's wheels and Linux's Triton follow it anyway.
pub(in crate::fixes) struct Addons<'s, 'a> {
    scope: &'s Scope<'a>,
    packages: Vec<(&'a Package, Option<Claim>)>,
}

#[derive(Default)]
pub(in crate::fixes) struct Fates<'a> {
    /// The builds that take the place of installed add-ons.
    pub moved: Vec<Change>,
    pub lost: Vec<&'a Package>,
    /// Those that are for neither the old torch nor the new.
    pub still_broken: Vec<&'a Package>,
}

impl<'s, 'a> Addons<'s, 'a> {
    pub fn new(scope: &'s Scope<'a>) -> Self {
        let follows = |package: &Package| is_family(package) || role(package) == Role::Nvidia;
        let packages = scope.all_packages().filter(|package| !follows(package));
        Self { scope, packages: packages.map(|package| (package, Claim::of(scope, package))).collect() }
    }

    pub fn fates(&self, new: &Beside) -> Fates<'a> {
        let old = self.scope.torch().and_then(Package::release);
        let mut fates = Fates::default();
        for (package, claim) in &self.packages {
            if survives(self.scope, package, claim.as_ref(), new) {
                // The GPU that the old torch has no code for is often too new for its add-ons as well.
                if lacks_code(self.scope, package, new) {
                    fates.moved.extend(Change::to_build(self.scope, package, new));
                }
                continue;
            }
            let was_broken = claim.as_ref().zip(old.as_ref()).is_some_and(|(claim, old)| !claim.allows_series_of(old));
            match Change::to_build(self.scope, package, new) {
                Some(change) => fates.moved.push(change),
                None if was_broken => fates.still_broken.push(package),
                None => fates.lost.push(package),
            }
        }
        Change::leave_pinned_to_installer(&mut fates.moved);
        fates
    }

    /// Whether the installed build of this add-on is known to be for that torch, and not for the installed one.
    pub fn is_made_for(&self, package: &Package, new: &Beside) -> bool {
        let Some(claim) = super::refusing_claim(self.scope, package) else { return false };
        claim.is_promise(package) && !claim.refuses(&new.torch) && survives(self.scope, package, Some(&claim), new)
    }

    /// Whether a change to that torch replaces this add-on with a build of its makers'.
    pub fn is_published_for(&self, package: &Package, new: &Beside) -> bool {
        let is_replaced = !survives(self.scope, package, Claim::of(self.scope, package).as_ref(), new);
        is_replaced && Change::to_build(self.scope, package, new).is_some_and(|change| change.loss.is_none())
    }
}

impl Fates<'_> {
    /// How many would not work, and how many only in a third party's build.
    pub fn harm(&self) -> (usize, usize) {
        (self.lost.len() + self.still_broken.len(), self.moved.iter().filter(|change| change.loss.is_some()).count())
    }
}

/// Whether the installed build of a package goes with that wheel of torch, or is at least as good beside it as now.
fn survives(scope: &Scope, package: &Package, claim: Option<&Claim>, new: &Beside) -> bool {
    let Beside { torch, cuda, .. } = new;
    let old = scope.torch();
    let old_release = old.and_then(Package::release);
    let same_series = old_release.as_ref().is_none_or(|old| old.release() == torch.release());
    let same_runtime = |other: &Version| kb::least_cuda_for_build(other) == kb::least_cuda_for_build(cuda);

    let is_same_release = old_release.as_ref() == Some(torch);
    if claim.is_some_and(|claim| if is_same_release { !claim.allows_series_of(torch) } else { claim.refuses(torch) }) {
        return false;
    }
    if package.name == "triton-windows" {
        return same_series || is_listed(package, torch);
    }
    if let Some(alternatives) = Alternatives::of(package) {
        return alternatives.for_cuda(cuda).is_some();
    }
    // On Windows, ONNX Runtime and others live off the CUDA libraries in torch's folder.
    if borrows(package, |name| kb::cuda_major_of_library(name).is_some_and(|major| major != cuda.major())) {
        return false;
    }
    if !is_compiled_against_torch(package) {
        return true;
    }
    let is_for_it = claim.is_some_and(|claim| claim.is_promise(package)) || is_listed(package, torch);
    let leaves_conda = package.conda.is_some() && old.is_some_and(|old| old.conda.is_some());
    (same_series || is_for_it)
        && package.cuda().or(old.and_then(Package::cuda)).is_none_or(same_runtime)
        && !leaves_conda
}

/// Whether the library that it would load beside that torch has no code for the GPU.
fn lacks_code<'a>(scope: &Scope<'a>, package: &'a Package, new: &Beside) -> bool {
    let Some(card) = scope.machine.strongest() else { return false };
    match Alternatives::of(package).and_then(|alternatives| alternatives.for_cuda(&new.cuda)) {
        Some(library) => !library.code.is_empty() && verdict(package, library, &card.device) == Verdict::Fails,
        None => Assessment::new(scope, package, &card.device).is_some_and(|it| it.severity == Severity::Error),
    }
}

fn is_compiled_against_torch(package: &Package) -> bool {
    let known = kb::known_package(&package.name);
    let uses_torch = known.is_some() || package.requirement("torch").is_some() || borrows(package, |_| true);
    role(package) == Role::Addon
        && uses_torch
        && !package.libraries().is_empty()
        && !known.is_some_and(|known| known.loads_one || known.optional)
}

/// Whether it loads such a library out of torch's own files.
fn borrows(package: &Package, is_such: impl Fn(&str) -> bool) -> bool {
    let mut needs = package.libraries().iter().flat_map(|library| &library.needs);
    needs.any(|need| {
        need.taken.as_ref().is_some_and(|copy| copy.owner.as_deref() == Some("torch")) && is_such(&need.name)
    })
}

/// Whether the table has the installed version for this torch.
fn is_listed(package: &Package, torch: &Version) -> bool {
    let Some(version) = package.version.as_deref().filter(|_| !builds::is_own_work(package)) else { return false };
    let mut rows = kb::builds_of_addon(&package.name).filter(|row| !row.is_built_for_each_torch());
    rows.any(|row| row.has(version) && row.is_for_torch(torch))
}
