//! Another build of a package that no recipe knows.

use super::installer::Installer;
use super::rebuild::rebuild;
use super::require::Cure;
use super::wheels::is_from_index;
use super::{cuda_major, libraries, nvidia_wheels};
use crate::diagnose::{Scope, role};
use crate::finding::{Fix, Step};
use crate::kb::{self, Role};
use crate::plan::Wanted;
use crate::snapshot::Package;
use crate::text::{list, t};

/// The package under its name for another CUDA, else in another version that the installer chooses. The downloaded
/// files are the judge. No index is asked for what was built here or taken from a file.
pub(super) fn fix(scope: &Scope, package: &Package) -> Fix {
    if package.gpu.as_ref().is_some_and(|gpu| gpu.from_file) {
        return from_its_origin(scope, package);
    }
    // A paste does not say where a package came from.
    let is_public = !scope.machine.is_paste() || kb::known_package(&package.name).is_some();
    let has_other_origin = package.conda.is_some() && kb::known_package(&package.name).is_none();
    if !is_from_index(scope, package) || !is_public || has_other_origin {
        return rebuild(scope, package);
    }
    renamed(scope, package).unwrap_or_else(|| other_version(scope, package))
}

/// The specifier that rules out the installed version: older ones where its CUDA or its code is too new for this
/// machine, newer ones where its code is too old for the GPU.
pub(super) fn other_versions(scope: &Scope, package: &Package) -> Option<String> {
    let version = package.version.as_deref()?.split('+').next()?;
    let is_kin = |part: &&Package| {
        part.name == package.name || kb::recipe(&package.name).is_some_and(|recipe| recipe.includes(&part.name))
    };
    let libraries = scope.environment.gpu_packages().filter(is_kin).flat_map(Package::libraries);
    let targets: Vec<_> = libraries.flat_map(|library| library.code.sass()).map(|arch| arch.sm).collect();
    let gpu = scope.machine.strongest().map(|card| card.sm()).filter(|_| !targets.is_empty());
    let cuda = cuda_major::of(package);
    let newest = scope.machine.cuda.as_ref().map(crate::Version::major);

    let is_too_new = gpu.is_some_and(|gpu| targets.iter().all(|sm| *sm > gpu))
        || cuda.zip(newest).is_some_and(|(cuda, newest)| cuda > newest);

    let operator = if is_too_new {
        "<"
    } else if gpu.is_some_and(|gpu| targets.iter().all(|sm| sm.major < gpu.major)) {
        ">"
    } else {
        "!="
    };
    Some(format!("{operator}{version}"))
}

fn other_version(scope: &Scope, package: &Package) -> Fix {
    let name = Wanted { name: package.name.clone(), ..Wanted::default() };
    let specifier = other_versions(scope, package).filter(|specifier| name.clone().and(specifier).is_valid());
    // Without a version to rule out, only a removal makes the installer choose afresh.
    let remove = Vec::from_iter((package.conda.is_some() || specifier.is_none()).then_some(package));
    let wanted = specifier.iter().fold(name, |wanted, specifier| wanted.and(specifier));
    Cure { remove, wanted: vec![wanted], ..Cure::default() }.fix(scope, t!("fix-other-version", package = package.name))
}

/// Where the name has the CUDA major, and this machine cannot have that: `cutensor-cu12` for `cutensor-cu13`. All
/// packages that are named so move together, since those of one maker do not mix.
fn renamed(scope: &Scope, package: &Package) -> Option<Fix> {
    let old = cuda_major::of(package).filter(|cuda| !cuda_major::runs(scope.machine, *cuda))?;
    let ending = format!("-cu{old}");
    let is_kin = |it: &&Package| {
        let is_free = !it.hidden && it.conda.is_none() && kb::recipe(&it.name).is_none();
        is_free && it.name.ends_with(&ending) && kb::known_package(&it.name).is_none()
    };
    let mut family = Vec::from_iter(scope.environment.packages.iter().filter(is_kin));
    if family.iter().all(|it| it.name != package.name) {
        family = vec![package];
    }
    let is_own = |name: &str| family.iter().any(|it| it.name == name);
    let new = *cuda_major::preferred(scope, is_own).first()?;
    let mut wanted: Vec<Wanted> = family.iter().map(|it| sibling(it, old, new)).collect::<Option<_>>()?;
    let (names, old_names) = (list(wanted.iter().map(|it| &it.name)), list(family.iter().map(|it| &it.name)));
    let is_guess = wanted.iter().any(|it| kb::known_package(&it.name).is_none() && !kb::is_of_family(&it.name));

    // What the old build could not find, the new one would not either.
    let lacking = libraries::lacking(scope, package);
    let stems = lacking.iter().map(|need| kb::LibraryName::new(&need.name).stem);
    wanted.extend(stems.filter_map(|stem| nvidia_wheels::with_stem(&stem, new)));
    let needs_help = !lacking.is_empty() && role(package) != Role::Nvidia;
    let preload = sibling(package, old, new).filter(|_| needs_help).map(|it| it.name);
    let mut remove = family.clone();
    remove.extend(nvidia_wheels::left_behind(scope, new, is_own).into_iter().filter(|wheel| !is_own(&wheel.name)));

    let cure = Cure { remove, wanted, preload, index: None };
    let mut fix = cure.fix(scope, t!("fix-replace", old = old_names, packages = names));
    fix.losses.extend(is_guess.then(|| t!("loss-guessed-name", name = names, old = old_names).value));
    Some(fix)
}

/// A package's name for another CUDA major. What is published for a CUDA is also for the one before, so it keeps its
/// version on the way down.
fn sibling(package: &Package, old: u32, new: u32) -> Option<Wanted> {
    let is_wheel = |wheel: &&String| package.name == nvidia_wheels::named(wheel, old).name;
    if let Some(wheel) = kb::cuda_libraries().iter().filter_map(|library| library.wheel.as_ref()).find(is_wheel) {
        return package.conda.is_none().then(|| nvidia_wheels::named(wheel, new));
    }
    let name = package.name.replace(&format!("-cu{old}"), &format!("-cu{new}"));
    let versions = package.version.as_ref().filter(|_| new + 1 == old).map(|version| format!("=={version}"));
    Wanted::parse(&format!("{name}{}", versions.unwrap_or_default()))
        .filter(|_| name != package.name && package.conda.is_none())
}

/// Makers name such files after what they are for.
fn from_its_origin(scope: &Scope, package: &Package) -> Fix {
    let environment = scope.environment;
    let cuda = cuda_major::preferred(scope, |name| name == package.name).first().map(|cuda| format!("cu{cuda}"));
    let torch = scope.torch().and_then(Package::release).map(|torch| format!("torch{}", torch.release()));
    let python = environment.python_version.as_ref().map(|python| format!("cp{}{}", python.major(), python.minor()));
    let system = Some(if environment.windows { "win_amd64" } else { "linux" }.to_owned());
    let marks = list([cuda, torch, python, system].into_iter().flatten());
    let origin = Installer::new(scope).pip("freeze");
    Fix::single(
        Step::new(t!("step-file-from-origin", package = package.name, marks)).run(&scope.machine.snapshot.os, &origin),
    )
}
