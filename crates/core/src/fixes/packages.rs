//! Reinstalls, adds and removes single packages.

use super::installer::Installer;
use super::torch::{companion_variant, is_family};
use super::wheels::{Wheels, is_from_index, requirement, wheel};
use super::work::Work;
use super::{Line, files, other_build, recipes, system};
use crate::Version;
use crate::diagnose::Scope;
use crate::finding::{Fix, Step};
use crate::kb;
use crate::snapshot::{FileProblemKind, Package};
use crate::text::{list, t};

/// Replaces a package's files with those of the very same build, and takes away the foreign ones among them.
pub(crate) fn reinstall(scope: &Scope, package: &Package) -> Fix {
    let strays = strays(package);
    let tidying =
        (!strays.is_empty()).then(|| files::moving_away(scope, t!("step-move-strays", paths = list(&strays)), &strays));
    let work = tidying.unwrap_or_default().and(reinstalling(scope, package));
    let fix = Installer::new(scope).fix(t!("fix-reinstall", package = package.label()), work);
    let fix = fix.after(system::long_paths_for(scope.machine, package));
    if package.gpu.is_some() { fix.installs(&package.name, package.version.as_deref()) } else { fix }
}

/// The files among a package's libraries that no package lists.
pub(crate) fn strays(package: &Package) -> Vec<&str> {
    let problems = package.file_problems().iter();
    problems.filter(|problem| problem.kind == FileProblemKind::Stray).map(|problem| problem.path.as_str()).collect()
}

/// Installs what a package requires and the environment lacks, by asking for the same build with its dependencies.
pub(crate) fn complete(scope: &Scope, package: &Package) -> Option<Fix> {
    let installer = Installer::new(scope);
    let wheels = Wheels { afresh: false, ..same_wheel(scope, package).filter(|_| package.conda.is_none())? };
    let work = installer.install(t!("step-complete", package = package.name), &wheels);
    let fix = installer.fix(t!("fix-complete", package = package.label()), work);
    Some(fix.installs(&package.name, package.version.as_deref()))
}

fn reinstalling(scope: &Scope, package: &Package) -> Work {
    let installer = Installer::new(scope);
    let title = t!("step-reinstall", package = package.name);
    let work = match package.conda {
        Some(_) => installer.conda_reinstall(&installer.with_conda_parts(package)),
        None => same_wheel(scope, package).map(|wheels| installer.install(title, &wheels)),
    };
    work.unwrap_or_else(|| Work::by_hand([Step::new(t!("step-reinstall-from-origin", package = package.label()))]))
}

/// The wheel that a package came from, if an index has it.
fn same_wheel(scope: &Scope, package: &Package) -> Option<Wheels> {
    let version = package.version.as_deref().filter(|_| is_from_index(scope, package))?;
    let manifest = package.gpu.as_ref().and_then(|gpu| gpu.files.manifest.as_deref());
    // PyPI allows no build in a version, so its torch sits in `torch-2.8.0.dist-info` although it is 2.8.0+cu128.
    let from_pypi = manifest.is_some_and(|path| !path.contains(&format!("-{version}.dist-info")));
    let (version, torch_variant) = match version.split_once('+') {
        // xformers has one version for all its builds, and PyPI serves only that for the usual CUDA.
        None => (version, super::addons::variant_off_pypi(scope, package).or(companion_variant(scope, package))),
        Some((public, _)) if from_pypi => (public, None),
        Some((_, variant))
            if is_family(package) && (variant == "cpu" || Version::from_cuda_variant(variant).is_some()) =>
        {
            (version, Some(variant.to_owned()))
        }
        Some(_) => return None,
    };
    requirement(&package.name, Some(version))?;
    Some(Wheels { packages: vec![wheel(&package.name, Some(version))], torch_variant, afresh: true })
}

/// Removes a twin. That deletes the files that the two share, so the one to keep is installed again.
pub(crate) fn remove_twin(scope: &Scope, twin: &Package, keep: &Package) -> Fix {
    let installer = Installer::new(scope);
    let work = installer.remove(&[twin]).and(reinstalling(scope, keep));
    let summary = t!("fix-remove-twin", twin = twin.name, package = keep.name);
    installer.fix(summary, work).installs(&keep.name, keep.version.as_deref())
}

pub(crate) fn remove(scope: &Scope, package: &Package) -> Fix {
    let installer = Installer::new(scope);
    let loss = t!("caution-removed", package = package.name);
    installer.fix(t!("fix-remove", package = package.name), installer.remove(&[package])).loses(&package.name, loss)
}

/// Installs packages from the user's index, each at a version or at any.
pub(crate) fn add(scope: &Scope, wanted: &[(String, Option<String>)]) -> Fix {
    let installer = Installer::new(scope);
    let wheels = wanted.iter().map(|(name, version)| wheel(name, version.as_deref())).collect();
    let packages = list(wanted.iter().map(|(name, _)| name));
    let install = installer.install(t!("step-install", packages), &Wheels { packages: wheels, ..Wheels::default() });
    let fix = installer.fix(t!("fix-add", packages), install);
    wanted.iter().fold(fix, |fix, (name, version)| fix.installs(name, version.as_deref()))
}

/// Another build of a package whose own cannot run here: by its recipe, else as the installer chooses.
pub(crate) fn find_build(scope: &Scope, package: &Package) -> Fix {
    if let Some(fix) = super::addons::match_torch(scope, package) {
        return fix;
    }
    match kb::recipe(&package.name) {
        Some(recipe) => recipes::other_build(scope, recipe, |staying| other_build::other_versions(scope, staying)),
        None => other_build::fix(scope, package),
    }
}

/// Lists the requirements that the installed packages do not meet.
pub(crate) fn check(scope: &Scope) -> Line {
    Installer::new(scope).pip("check")
}
