//! The cures for an add-on of torch: its build for this torch, else the torch that it has a build for, else compiling.

mod builds;
mod change;
mod claims;
mod fates;

use super::rebuild::{rebuild, rebuild_from};
use super::require::Cure;
use super::wheels::requirement;
use super::{other_build, packages, torch};
use crate::diagnose::{Scope, role};
use crate::finding::Fix;
use crate::kb::{self, Role};
use crate::plan::Wanted;
use crate::snapshot::Package;
use crate::text::{list, t};
pub(super) use builds::{Beside, is_own_work};
pub(super) use change::Change;
pub(crate) use claims::Claim;
pub(super) use fates::Addons;

/// The add-ons that can be compiled without a checkout, and their source where PyPI does not have it.
const SOURCES: [(&str, Option<&str>); 15] = [
    ("causal-conv1d", None),
    ("flash-attn", None),
    ("gsplat", None),
    ("mamba-ssm", None),
    ("mmcv", None),
    ("torch-cluster", None),
    ("torch-scatter", None),
    ("torch-sparse", None),
    ("torch-spline-conv", None),
    ("xformers", None),
    ("detectron2", Some("git+https://github.com/facebookresearch/detectron2")),
    ("nunchaku", Some("git+https://github.com/nunchaku-ai/nunchaku")),
    ("pyg-lib", Some("git+https://github.com/pyg-team/pyg-lib")),
    ("pytorch3d", Some("git+https://github.com/facebookresearch/pytorch3d")),
    ("sageattention", Some("git+https://github.com/thu-ml/SageAttention")),
];

/// The ways to a build of an add-on that works, the smallest change first. There is always one.
pub(crate) fn fixes(scope: &Scope, package: &Package) -> Vec<Fix> {
    if let Some(fix) = torch::match_companion(scope, package) {
        return vec![fix];
    }
    if builds::lacks_gpu(scope, package) {
        let summary = t!("fix-remove-unsupported", package = package.name, gpu = scope.machine.gpu_label());
        return vec![packages::remove(scope, package).named(summary)];
    }
    if builds::is_own_work(package) {
        return [rebuild(scope, package)].into_iter().chain(torch::switch_for_addon(scope, package)).collect();
    }
    let published = published(scope, package).map(|change| change.fix(scope));
    let is_listed = kb::builds_of_addon(&package.name).next().is_some() && Beside::installed(scope).is_some();
    let by_installer = by_installer(scope, package, is_listed).filter(|_| published.is_none());
    let other_torch = torch::switch_for_addon(scope, package);
    // The tables know that nothing was published for this torch, unless it is newer than they are.
    let knows_torch = scope.torch().and_then(Package::release).is_some_and(|it| kb::torch_release(&it).is_some());
    let (first, second) =
        if is_listed && knows_torch { (other_torch, by_installer) } else { (by_installer, other_torch) };

    let mut fixes: Vec<Fix> = [published, first, second].into_iter().flatten().collect();
    if fixes.is_empty() || kb::known_package(&package.name).is_none() || source(package).is_some() {
        fixes.push(rebuild(scope, package));
    }
    fixes
}

/// Whether the table lists it, or it names its torch, so that [`fixes`] knows better than a default.
pub(crate) fn is_known(scope: &Scope, package: &Package) -> bool {
    let is_listed = kb::builds_of_addon(&package.name).next().is_some();
    role(package) == Role::Addon && (is_listed || refusing_claim(scope, package).is_some())
}

/// The first of its fixes, for such an add-on.
pub(super) fn match_torch(scope: &Scope, package: &Package) -> Option<Fix> {
    is_known(scope, package).then(|| fixes(scope, package).into_iter().next())?
}

/// The published build of an add-on that goes with the installed torch, unless that is the one installed.
fn published(scope: &Scope, package: &Package) -> Option<Change> {
    Change::to_build(scope, package, &Beside::installed(scope)?)
}

pub(crate) fn has_build_for_torch(scope: &Scope, package: &Package) -> bool {
    published(scope, package).is_some()
}

/// The fix that installs the published build of a package, whether or not a package of that name is installed.
pub(crate) fn install(scope: &Scope, name: &str) -> Option<Fix> {
    let change = published(scope, &named(name))?;
    // SageAttention imports Triton without requiring it, and torch brings none to Windows.
    let lacks_triton = name == "sageattention" && scope.environment.package("triton-windows").is_none();
    let triton = published(scope, &named("triton-windows")).filter(|_| lacks_triton && scope.environment.windows);
    Some(Change::fix_of_all(scope, change.summary(scope), [change].into_iter().chain(triton).collect()))
}

/// The same, of the releases that these specifiers allow.
pub(crate) fn install_within(scope: &Scope, name: &str, versions: &str) -> Option<Fix> {
    Some(published(scope, &named(name))?.within(versions)?.fix(scope))
}

/// Its compilation, where torch is known and has no such build.
pub(crate) fn compile_within(scope: &Scope, name: &str, versions: &str) -> Option<Fix> {
    scope.torch()?.cuda()?;
    Some(rebuild_from(scope, &named(name), Some(Wanted::parse(&format!("{name}{versions}"))?.to_string())))
}

/// Its published build, else its compilation.
pub(crate) fn provide(scope: &Scope, name: &str) -> Option<Fix> {
    let package = named(name);
    let can_compile = source(&package).is_some() && !builds::lacks_gpu(scope, &package);
    install(scope, name).or_else(|| can_compile.then(|| rebuild(scope, &package)))
}

/// For one without a row: the release that the installer finds for this torch. A name that is only a module's is not
/// asked of any index.
pub(crate) fn provide_unlisted(scope: &Scope, name: &str) -> Option<Fix> {
    let torch = scope.torch().filter(|torch| torch.version.is_some())?;
    if kb::known_package(name).is_none() {
        return Some(rebuild(scope, &named(name)));
    }
    let cure = Cure { wanted: vec![Wanted::parse(name)?], ..Cure::default() };
    Some(cure.fix(scope, t!("fix-match-torch", package = name, torch = torch.label())))
}

/// The Triton that goes with torch, which on Linux requires it.
pub(crate) fn triton(scope: &Scope) -> Option<Fix> {
    let installed = |name| scope.environment.package(name).cloned().unwrap_or_else(|| named(name));
    if scope.environment.windows {
        return Some(published(scope, &installed("triton-windows"))?.fix(scope));
    }
    let (torch, release) = (scope.torch()?, Beside::installed(scope)?.torch);
    let wanted = match torch.requirement("triton") {
        Some(pin) => Wanted::parse(&format!("triton{}", pin.versions)),
        None => Wanted::parse(&format!("torch=={release}")).filter(|_| scope.machine.is_paste()),
    };
    let wanted = wanted.filter(|wanted| installed("triton").version.is_none_or(|version| !wanted.allows(&version)))?;
    let summary = t!("fix-match-torch", package = "triton", torch = torch.label());
    Some(Cure { wanted: vec![wanted], ..Cure::default() }.fix(scope, summary))
}

fn named(name: &str) -> Package {
    Package { name: name.into(), ..Package::default() }
}

/// Another release, as the installer chooses it. No release on the user's index is of use where each is compiled anew.
fn by_installer(scope: &Scope, package: &Package, is_listed: bool) -> Option<Fix> {
    if kb::builds_of_addon(&package.name).any(kb::AddonBuild::is_built_for_each_torch) {
        return None;
    }
    match Change::to_release_for_torch(scope, package) {
        Some(change) => Some(change.fix(scope)),
        None if is_listed => None,
        None => Some(other_build::fix(scope, package)),
    }
}

/// What a package says of its torch, where that is not the installed one.
fn refusing_claim(scope: &Scope, package: &Package) -> Option<Claim> {
    let torch = scope.torch()?.release()?;
    Claim::of(scope, package).filter(|claim| claim.refuses(&torch))
}

/// One repair for all the add-ons that a change of torch has left behind; `None` unless it cures `culprit` and another.
/// Only builds that are sure to exist and need nobody's consent are taken along.
pub(crate) fn match_all(scope: &Scope, culprit: &Package, broken: &[&Package]) -> Option<Fix> {
    let change_of = |package: &Package| {
        let sure = torch::companion_change(scope, package).or_else(|| published(scope, package));
        sure.filter(|change| package.name == culprit.name || change.loss.is_none())
    };
    let mut changes: Vec<Change> = broken.iter().filter_map(|package| change_of(package)).collect();
    if changes.len() < 2 || changes.iter().all(|change| change.install.name != culprit.name) {
        return None;
    }
    let summary =
        t!("fix-match-all", packages = list(changes.iter().map(|it| &it.install.name)), torch = scope.torch()?.label());
    Change::leave_pinned_to_installer(&mut changes);
    Some(Change::fix_of_all(scope, summary, changes))
}

/// What pip compiles an add-on from, where the user has no checkout of it.
pub(super) fn source(package: &Package) -> Option<String> {
    let (name, address) = SOURCES.iter().find(|(name, _)| *name == package.name && !builds::is_own_work(package))?;
    // mmcv's users, such as mmdet, accept only some of its releases.
    let same_release = package.version.as_deref().and_then(|version| version.split('+').next());
    let pinned = || requirement(name, same_release.filter(|_| *name == "mmcv"));
    address.map(String::from).or_else(pinned)
}

/// The part of PyTorch's index that an installed add-on came from, where PyPI serves another build as that version.
pub(super) fn variant_off_pypi(scope: &Scope, package: &Package) -> Option<String> {
    let version = package.version.as_deref()?;
    let row = kb::builds_of_addon(&package.name).find(|row| row.pypi.is_some() && row.has(version))?;
    let cuda = package.cuda().filter(|cuda| cuda.precision() > 1)?;
    let variant = format!("cu{}{}", cuda.major(), cuda.minor());
    let on_pypi = !scope.environment.windows && row.pypi.as_ref() == Some(&variant);
    (!on_pypi && row.variants.get(&super::torch_choice::platform(scope))?.contains(&variant)).then_some(variant)
}
