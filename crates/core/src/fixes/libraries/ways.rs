//! The ways to give a package the libraries that it cannot load, the smallest change first.

use super::{of_system, spare_copy};
use crate::diagnose::{Scope, role};
use crate::finding::Fix;
use crate::fixes::rebuild::rebuild;
use crate::fixes::variables::{self, Change};
use crate::fixes::{cuda_major, libraries, packages, recipes, system};
use crate::kb::{self, LibraryName, Recipe, Role};
use crate::snapshot::{Need, Package, parent};
use crate::text::t;

/// `needs` starts with the one that stops the package.
pub(crate) fn fixes<'a>(scope: &Scope<'a>, package: &'a Package, needs: &[&Need]) -> Vec<Fix> {
    let Some(need) = needs.first() else { return Vec::new() };
    let stem = LibraryName::new(&need.name).stem;
    if ["vcruntime", "msvcp", "vcomp", "concrt"].iter().any(|prefix| stem.starts_with(prefix)) {
        return vec![system::vc_runtime(scope.machine)];
    }
    let is_installed = package.name != "torch" && spare_copy(need).is_some();
    let required = || required_wheels(scope, package, need).filter(|_| !is_installed);
    if let Some(fix) = complete_windows_torch(scope, package, need).or_else(required) {
        return vec![fix];
    }
    let on_path = add_folder(scope, package, need);
    if package.name == "torch" {
        return on_path.into_iter().chain([for_torch(scope, package, need)]).collect();
    }
    if kb::cuda_library(&need.name).is_none() {
        let other_way = match of_system::install(scope.machine, &need.name) {
            _ if package.is_from_source() => rebuild(scope, package),
            Some(fix) => fix,
            None => packages::reinstall(scope, package),
        };
        return on_path.into_iter().chain([other_way]).collect();
    }
    let ways = match kb::recipe(&package.name).or_else(|| recipe_of_user(scope, package)) {
        Some(recipe) => by_recipe(scope, recipe, package, needs),
        None => without_recipe(scope, package, needs),
    };
    // A variable reaches every program, and none that a launcher starts, so it comes after any repair.
    let (automatic, guided): (Vec<_>, Vec<_>) = ways.into_iter().partition(|fix| !fix.actions.is_empty());
    automatic.into_iter().chain(on_path).chain(guided).collect()
}

/// The framework that loads one of NVIDIA's wheels, unless torch has chosen that.
fn recipe_of_user<'a>(scope: &Scope<'a>, package: &'a Package) -> Option<&'static Recipe> {
    let users = scope.dependents(package);
    let is_free = role(package) == Role::Nvidia && users.iter().all(|user| user.name != "torch");
    users.iter().find_map(|user| kb::recipe(&user.name)).filter(|_| is_free)
}

fn by_recipe(scope: &Scope, recipe: &'static Recipe, package: &Package, needs: &[&Need]) -> Vec<Fix> {
    let supply = libraries::supply(scope, package, needs);
    let supplying = supply.as_ref().map(|cure| libraries::fix(scope, &package.name, cure));
    let build = match recipes::builds(scope, recipe) {
        Ok(builds) => builds[0],
        Err(way) if way.kind() == "apart" => return vec![*way],
        Err(way) => return supplying.into_iter().chain([*way]).collect(),
    };
    let has_them_all = supply.is_some_and(|cure| cure.wanted.is_empty());
    let is_pinned = package.required_by.iter().any(|it| !recipe.includes(&it.name) && it.versions.starts_with("=="));
    let keeps_build = build.staying(scope).is_some();
    let ordered = if has_them_all || is_pinned && !keeps_build {
        [supplying, Some(build.fix(scope))]
    } else {
        [Some(build.fix(scope)), supplying]
    };
    ordered.into_iter().flatten().collect()
}

/// An add-on for another CUDA major than torch's needs another build, not a second set of libraries.
fn without_recipe(scope: &Scope, package: &Package, needs: &[&Need]) -> Vec<Fix> {
    let supplying = libraries::supply(scope, package, needs).map(|cure| libraries::fix(scope, &package.name, &cure));
    let other_build = packages::find_build(scope, package);
    let is_addon = package.requirement("torch").is_some() || kb::known_package(&package.name).is_some();
    let torch_s = scope.torch().and_then(cuda_major::of).filter(|_| is_addon);
    let own = cuda_major::of(package).or_else(|| needs.iter().find_map(|need| kb::cuda_major_of_library(&need.name)));
    match supplying {
        Some(_) if torch_s.zip(own).is_some_and(|(torch_s, own)| torch_s != own) => vec![other_build],
        Some(supplying) => vec![supplying, other_build],
        None => vec![other_build],
    }
}

/// Any other torch for Windows holds NVIDIA's libraries; those for Linux require them.
fn for_torch(scope: &Scope, torch: &Package, need: &Need) -> Fix {
    if torch.is_from_source() {
        return rebuild(scope, torch);
    }
    let is_a_wheel_s = !scope.environment.windows && kb::cuda_library(&need.name).is_some();
    packages::complete(scope, torch).filter(|_| is_a_wheel_s).unwrap_or_else(|| packages::reinstall(scope, torch))
}

/// For a copy outside the environment, as a toolkit has.
fn add_folder(scope: &Scope, package: &Package, need: &Need) -> Option<Fix> {
    let copy = need.others.iter().find(|copy| copy.owner.is_none())?;
    // Python does not search PATH for a DLL, but a library that opens one by its name does.
    let known = kb::known_package(&package.name).map(|known| &known.loading);
    let mut opened = known.iter().flat_map(|loading| &loading.opens).flat_map(|opens| &opens.names);
    let searches_path =
        opened.any(|name| name.eq_ignore_ascii_case(&need.name)) || known.is_some_and(|loading| loading.searches_path);
    let name = if scope.environment.windows { searches_path.then_some("PATH")? } else { "LD_LIBRARY_PATH" };
    let folder = parent(&copy.path);
    let change = [(name, Change::Prepend(folder.into()))];
    let fix = variables::change(scope.machine, t!("fix-add-folder", name, folder), &change);
    Some(fix.cautions([t!("caution-every-program", name)]))
}

/// From 2.16, torch for Windows requires NVIDIA's wheels and cuda-pathfinder, which finds them. Either may be absent.
fn complete_windows_torch(scope: &Scope, package: &Package, need: &Need) -> Option<Fix> {
    if !scope.environment.windows || package.name != "torch" || kb::cuda_library(&need.name).is_none() {
        return None;
    }
    let requires_wheels = package.gpu.as_ref()?.requires.iter().any(|wanted| wanted.name.starts_with("nvidia-"));
    if requires_wheels { packages::complete(scope, package) } else { None }
}

/// Where the package asks for the one of NVIDIA's wheels that holds the library: installs that, and every other one
/// that it asks for and lacks.
fn required_wheels<'a>(scope: &Scope<'a>, package: &'a Package, need: &Need) -> Option<Fix> {
    let wheel = kb::cuda_library(&need.name)?.wheel.as_ref()?;
    let is_wheel = |name: &str| name.strip_prefix(wheel).is_some_and(|rest| rest.is_empty() || rest.starts_with("-cu"));
    let users = [package].into_iter().chain(scope.dependents(package)).filter(|user| user.conda.is_none());
    let requires = users
        .flat_map(|user| &user.gpu)
        .map(|gpu| &gpu.requires)
        .find(|all| all.iter().any(|wanted| is_wheel(&wanted.name)))?;
    let is_absent = |name: &str| name.starts_with("nvidia-") && scope.environment.package(name).is_none();
    let lacking = requires.iter().filter(|wanted| is_wheel(&wanted.name) || is_absent(&wanted.name));
    let pinned = lacking.map(|wanted| (wanted.name.clone(), wanted.versions.strip_prefix("==").map(str::to_owned)));
    Some(packages::add(scope, &pinned.collect::<Vec<_>>()))
}
