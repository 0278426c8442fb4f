//! A library that a package needs is absent, off the search path, or too old.

use super::cpu_framework;
use crate::diagnose::{Scope, loaded_libraries, role};
use crate::finding::{Cause, Finding, Severity};
use crate::fixes::libraries::{is_unmet, lacking, spare_copy};
use crate::fixes::{cuda_major, libraries};
use crate::kb::{self, LibraryName, Role};
use crate::snapshot::{Library, Need, NeedState, Package, file_name, parent};
use crate::text::{Text, list, t};

pub(super) fn check(scope: &Scope) -> Vec<Finding> {
    let blocked = scope.packages().filter_map(|package| Some((package, blocking_need(scope, package)?)));
    let mut each: Vec<_> = blocked
        .filter_map(|(package, (library, need))| Some((package, &need.name, finding(scope, package, library, need)?)))
        .collect();
    each.sort_by_key(|(_, _, finding)| finding.severity);

    let mut findings = Vec::new();
    while !each.is_empty() {
        let (first, name, root) = each.remove(0);
        let is_alike = |package: &Package, other: &String| match kb::recipe(&package.name) {
            // A framework's libraries are made findable for that framework alone.
            Some(recipe) if !root.concerns(&package.name) => recipe.includes(&first.name),
            _ => other == name || root.concerns(&package.name),
        };
        let alike: Vec<_> = each.extract_if(.., |(package, other, _)| is_alike(package, other)).collect();
        findings.push(root.affects(alike.into_iter().map(|(package, _, _)| package)));
    }
    findings
}

/// The unmet need that stops a package. Packages also ship plug-ins for things that few have, such as TensorRT or MPI.
fn blocking_need<'a>(scope: &Scope<'a>, package: &'a Package) -> Option<(&'a Library, &'a Need)> {
    let known = kb::known_package(&package.name);
    let libraries = loaded_libraries(scope, package);
    let unmet = |library: &&'a Library| Some((*library, library.needs.iter().find(|need| is_unmet(need))?));

    let error = scope.failed_test(package).and_then(|test| test.outcome.detail.as_deref()).unwrap_or_default();
    let named = libraries.iter().filter_map(unmet).find(|(_, need)| error.contains(&need.name));
    // On Windows, each DLL of torch's `lib` folder whose needs are listed is one that torch loads.
    let loads_all = package.name == "torch" && scope.environment.windows;
    let is_essential = |library: &&&Library| {
        known.is_some_and(|known| known.is_essential(file_name(&library.path)))
            || loads_all && file_name(parent(&library.path)).eq_ignore_ascii_case("lib")
    };
    let essential = || libraries.iter().filter(is_essential).find_map(unmet);
    let every_one = || {
        let with_code: Vec<_> = libraries.iter().filter(|library| !library.code.is_empty()).collect();
        let is_needed = known.is_none_or(|known| !known.optional);
        let all_unmet = with_code.iter().all(|library| unmet(library).is_some());
        with_code.first().filter(|_| is_needed && all_unmet).and_then(|library| unmet(library))
    };
    let bundled = || libraries.iter().filter(|library| is_bundled(package, library)).find_map(unmet);
    let compiler = || libraries.iter().filter_map(unmet).find(|(_, need)| is_compiler(package, need));
    named.or_else(essential).or_else(every_one).or_else(bundled).or_else(compiler)
}

/// The NVRTC or NVVM of a package that compiles as it runs.
fn is_compiler(package: &Package, need: &Need) -> bool {
    matches!(LibraryName::new(&need.name).stem.as_str(), "nvrtc" | "nvvm")
        && kb::known_package(&package.name).is_some_and(|known| known.compiles_at_run_time)
}

/// One of NVIDIA's libraries that a package carries for some of its work, as CTranslate2 carries cuDNN for Whisper.
fn is_bundled(package: &Package, library: &Library) -> bool {
    role(package) != Role::Nvidia && package.name != "torch" && kb::cuda_library(file_name(&library.path)).is_some()
}

fn finding<'a>(scope: &Scope<'a>, package: &'a Package, library: &Library, need: &'a Need) -> Option<Finding> {
    let (name, called) = (&need.name, scope.common_name(package));
    let file = file_name(need.needed_by.as_ref().unwrap_or(&library.path));
    let mut needs = lacking(scope, package);
    let is_without_wheel = |name: &str| kb::cuda_library(name).is_some_and(|library| library.wheel.is_none());
    needs.extend(library.needs.iter().filter(|other| is_unmet(other) && is_without_wheel(&other.name)));
    needs.retain(|other| other.name != need.name);
    needs.insert(0, need);
    let absent: Vec<_> = needs.iter().filter(|it| it.state == NeedState::Missing).map(|it| &it.name).collect();
    let (text, evidence) = match (&need.taken, &need.invalid) {
        (Some(copy), Some(why)) => {
            (t!("library-unusable", package = called, name), t!("evidence-invalid", path = copy.path, why))
        }
        (Some(copy), None) => {
            let symbols = list(need.missing_symbols.iter().take(3));
            (t!("library-unusable", package = called, name), t!("evidence-symbols", file, path = copy.path, symbols))
        }
        (None, _) if absent.len() > 1 => {
            (t!("libraries-missing", package = called, names = list(absent)), t!("evidence-not-found", file, name))
        }
        (None, _) => (t!("library-missing", package = called, name), t!("evidence-not-found", file, name)),
    };
    let finding = Finding::new(Cause::LibraryMissing, text)
        .severity(severity(scope, package, library, &needs)?)
        .likely_unless(scope.failed_test(package).is_some())
        .culprit(package)
        .affects(scope.dependents(package))
        .evidence([evidence])
        .evidence(needs.iter().filter_map(|need| need.others.first()).map(|it| t!("evidence-off-path", path = it.path)))
        .evidence(scope.test_evidence(package))
        .dead_ends(dead_ends(scope))
        .fixes(libraries::fixes(scope, package, &needs));
    Some(finding)
}

/// `None` for a framework that is merely a dependency, and does its small jobs on the CPU instead.
fn severity<'a>(scope: &Scope<'a>, package: &'a Package, library: &Library, needs: &[&Need]) -> Option<Severity> {
    let recipe = kb::recipe(&package.name);
    if let Some(recipe) = recipe.filter(|recipe| recipe.is_incidental(&package.name)) {
        let at_most = cpu_framework::severity(scope, recipe, package)?;
        if at_most == Severity::Note {
            return Some(Severity::Warning);
        }
    }
    let is_partial = recipe.is_none() && is_bundled(package, library) || borrows_from_torch(scope, package, needs);
    if scope.is_idle(package) || is_partial && scope.failed_test(package).is_none() {
        return Some(Severity::Warning);
    }
    Some(scope.error_unless_it_loaded(package, &needs.first()?.name))
}

/// Whether a program that imports torch first has all of these loaded.
fn borrows_from_torch(scope: &Scope, package: &Package, needs: &[&Need]) -> bool {
    let torch = scope.package("torch").filter(|torch| torch.name != package.name).and_then(cuda_major::of);
    torch.is_some() && torch == cuda_major::of(package) && needs.iter().all(|need| spare_copy(need).is_some())
}

fn dead_ends(scope: &Scope) -> Vec<Text> {
    let download = scope.environment.windows.then(|| t!("dead-download-dll"));
    download.into_iter().chain([t!("dead-rename-library")]).collect()
}
