//! The repair that a scan would offer, where a message names the framework or the library that it needs.

use super::addon_fixes::addon_fix;
use super::facts::Facts;
use crate::catalogue::Candidate;
use crate::diagnose::Scope;
use crate::finding::{Cause, Fix};
use crate::fixes::{cuda_major, libraries, recipes, torch};
use crate::kb::{self, LibraryName, Recipe};
use crate::snapshot::{Accelerator, GpuPackage, Need, NeedState, Package, file_name, is_library};
use crate::text::t;

const ANY_LINUX_LIBRARY: &str = "linux-no-library";

/// They come before the entry's own fix, which is for when less is known.
pub(super) fn exact_fixes(facts: &Facts, candidate: &Candidate, culprit: Option<&Package>) -> Vec<Fix> {
    if let Some(fix) = addon_fix(facts, candidate) {
        return vec![fix];
    }
    let needs = named_libraries(&facts.message.text);
    let recipe = culprit.map_or_else(|| implied_recipe(facts), |package| recipes::recipe_for(&package.name));
    let is_general = candidate.fix.is_none();
    match (candidate.cause, recipe) {
        (Cause::LibraryMissing, Some(recipe)) if is_general || !needs.is_empty() => {
            with_libraries(facts.scope, recipe, culprit, &needs)
        }
        (Cause::LibraryMissing, _) if needs.is_empty() => Vec::from_iter(of_system(facts)),
        (Cause::LibraryMissing, _) => Vec::from_iter(supply(facts.scope, culprit, &needs)),
        (Cause::CpuOnlyBuild, Some(recipe)) => afresh(facts.scope, recipe, culprit),
        (Cause::PackageMismatch, Some(recipe)) if is_general => afresh(facts.scope, recipe, culprit),
        _ => Vec::new(),
    }
}

/// The framework of the failing code, else the only one that the text has a clue of.
fn implied_recipe(facts: &Facts) -> Option<&'static Recipe> {
    if let Some(name) = facts.failing_package() {
        return recipes::recipe_for(name);
    }
    let mut mentioned = kb::recipes().iter().filter(|recipe| recipe.names.iter().any(|name| facts.has_clue(name)));
    mentioned.next().filter(|_| mentioned.next().is_none() && !facts.has_clue("torch"))
}

/// For a library that is neither NVIDIA's nor torch's, and that the message names as the missing one.
fn of_system(facts: &Facts) -> Option<Fix> {
    let name = facts.message.values.get("library").filter(|_| facts.message.id == ANY_LINUX_LIBRARY)?;
    libraries::of_system::install(facts.scope.machine, file_name(name)).filter(|_| kb::cuda_library(name).is_none())
}

/// NVIDIA's libraries among the words of a message.
fn named_libraries(text: &str) -> Vec<Need> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c));
    let names = words.map(|word| word.trim_end_matches('.')).filter(|word| is_library(word));
    let has_wheel = |name: &&str| {
        kb::cuda_library(name).is_some_and(|library| library.wheel.is_some()) && LibraryName::new(name).major.is_some()
    };
    names
        .filter(has_wheel)
        .map(|name| Need { name: name.into(), state: NeedState::Missing, ..Need::default() })
        .collect()
}

/// With no other framework to go by, the build for the CUDA of the library is the smallest change.
fn with_libraries(scope: &Scope, recipe: &'static Recipe, culprit: Option<&Package>, needs: &[Need]) -> Vec<Fix> {
    let builds = match recipes::builds(scope, recipe) {
        Ok(builds) => builds,
        Err(way) => return supply(scope, culprit, needs).into_iter().chain([*way]).collect(),
    };
    let is_alone = cuda_major::working_frameworks(scope).all(|other| recipe.includes(&other.name));
    let named = needs.iter().find_map(|need| kb::cuda_major_of_library(&need.name)).filter(|_| is_alone);
    vec![builds.iter().find(|build| Some(build.cuda()) == named).unwrap_or(&builds[0]).fix(scope)]
}

/// torch brings its own libraries.
fn supply(scope: &Scope, culprit: Option<&Package>, needs: &[Need]) -> Option<Fix> {
    let unnamed = Package { name: t!("the-program").value, ..Package::default() };
    let package = culprit.unwrap_or(&unnamed);
    let is_installed = scope.machine.is_paste() || scope.environment.package(&package.name).is_some();
    if torch::is_family(package) || !is_installed || scope.machine.is_jetson() {
        return None;
    }
    let cure = libraries::supply(scope, package, &Vec::from_iter(needs))?;
    Some(libraries::fix(scope, &package.name, &cure))
}

/// The message shows that a build without CUDA is there, and perhaps its twin beneath it, although a paste lists neither.
fn afresh(scope: &Scope, recipe: &'static Recipe, culprit: Option<&Package>) -> Vec<Fix> {
    if !scope.machine.is_paste() {
        return recipes::fixes(scope, recipe);
    }
    let mut environment = scope.environment.clone();
    let blamed = culprit.map(|package| package.name.as_str()).filter(|name| recipe.includes(name));
    let blamed = blamed.unwrap_or(recipe.name());
    let twin = format!("{blamed}-gpu");
    let has_twin = recipe.builds.iter().any(|build| build.require.starts_with(&twin));
    for name in [blamed].into_iter().chain(has_twin.then_some(twin.as_str())) {
        if environment.package(name).is_none() {
            let gpu =
                kb::known_package(name).map(|_| GpuPackage { accelerator: Accelerator::Cpu, ..GpuPackage::default() });
            environment.packages.push(Package { name: name.into(), gpu, ..Package::default() });
        }
    }
    recipes::fixes(&Scope::new(scope.machine, &environment, false), recipe)
}
