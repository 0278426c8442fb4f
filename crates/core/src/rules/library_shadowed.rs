//! The loader takes another copy of a library than the one that belongs to the package.

use cudamedic_fatbin::Verdict;

use super::bad_setting;
use crate::diagnose::{Scope, loaded_libraries};
use crate::finding::{Cause, Finding, Fix, Severity, Step};
use crate::fixes::{files, variables};
use crate::kb;
use crate::snapshot::{Library, LibraryCopy, Need, Package, SearchStep, file_name, parent};
use crate::text::{Text, list, t};

struct Shadow<'a> {
    package: &'a Package,
    library: &'a Library,
    need: &'a Need,
    taken: &'a LibraryCopy,
    own: &'a LibraryCopy,
    /// What shows that the copy taken cannot work.
    harm: Option<Text>,
}

/// One finding for each folder that wrong copies come from.
pub(super) fn check(scope: &Scope) -> Vec<Finding> {
    let mut shadows = Vec::new();
    for package in scope.packages() {
        for library in loaded_libraries(scope, package) {
            shadows.extend(library.needs.iter().filter_map(|need| shadow(scope, package, library, need)));
        }
    }
    shadows.sort_by_key(|shadow| shadow.harm.is_none());
    let mut findings = Vec::new();
    while !shadows.is_empty() {
        let first = shadows.remove(0);
        let alike: Vec<_> =
            shadows.extract_if(.., |other| parent(&other.taken.path) == parent(&first.taken.path)).collect();
        findings.push(finding(scope, &first, &alike));
    }
    findings
}

fn shadow<'a>(scope: &Scope, package: &'a Package, library: &'a Library, need: &'a Need) -> Option<Shadow<'a>> {
    let taken = need.taken.as_ref().filter(|_| need.differs != Some(false))?;
    let harm = harm(scope, library, need, taken);
    let own = need.others.iter().find(|copy| copy.owner.is_some() && copy.owner != taken.owner);
    // A copy that only lies in the environment, and is not meant for this library, is not compared.
    let is_replaced = taken.owner.is_none() && need.differs == Some(true);
    // Among copies that packages own, or where none does, only harm tells which is the wrong one.
    let own = own.filter(|_| is_replaced || harm.is_some()).or(need.others.first().filter(|_| harm.is_some()))?;
    Some(Shadow { package, library, need, taken, own, harm })
}

fn harm(scope: &Scope, library: &Library, need: &Need, taken: &LibraryCopy) -> Option<Text> {
    let path = &taken.path;
    if let Some(why) = &need.invalid {
        return Some(t!("evidence-invalid", path, why));
    }
    if !need.missing_symbols.is_empty() {
        let file = file_name(need.needed_by.as_ref().unwrap_or(&library.path));
        return Some(t!("evidence-symbols", file, path, symbols = list(need.missing_symbols.iter().take(3))));
    }
    let (card, code) = (scope.machine.strongest()?, need.code.as_ref()?);
    let fails = card.device.fit(code).verdict(kb::cuda_library(&need.name).is_some()) == Verdict::Fails;
    fails.then(|| t!("evidence-copy-fails", path, gpu = card.gpu.label()))
}

fn finding<'a>(scope: &Scope<'a>, shadow: &Shadow<'a>, alike: &[Shadow<'a>]) -> Finding {
    let users = scope.dependents(shadow.package);
    let culprit = users.iter().copied().find(|user| user.name == "torch").unwrap_or(shadow.package);
    let test_fails = scope.failed_test(culprit).is_some();
    let severity = match (&shadow.harm, scope.tests_pass(culprit)) {
        (Some(_), _) => scope.error_unless_it_loaded(culprit, &shadow.need.name),
        (None, true) => Severity::Note,
        (None, false) if test_fails => Severity::Error,
        (None, false) => Severity::Warning,
    };
    let (package, name, folder) = (&culprit.name, &shadow.need.name, parent(&shadow.taken.path));
    let text = match severity {
        Severity::Error => t!("library-shadowed", package, name, folder),
        _ => t!("library-shadowed-maybe", package, name, folder),
    };
    let copies = [shadow].into_iter().chain(alike).take(5).map(|shadow| {
        t!(
            "evidence-shadow",
            file = file_name(&shadow.library.path),
            taken = labelled(shadow.taken),
            own = labelled(shadow.own)
        )
    });
    let finding = Finding::new(Cause::LibraryShadowed, text)
        .severity(severity)
        .likely_unless(shadow.harm.is_some())
        .culprit(culprit)
        .affects([shadow.package].into_iter().chain(users).chain(alike.iter().map(|other| other.package)))
        .evidence(copies)
        .evidence(shadow.harm.clone())
        .evidence(scope.test_evidence(culprit))
        .dead_ends([t!("dead-reinstall-shadowed"), t!("dead-rename-library")])
        .fixes([fix(scope, shadow.taken)]);
    if severity == Severity::Warning && shadow.harm.is_none() {
        finding.possible(t!("settle-by-test"))
    } else {
        finding
    }
}

fn labelled(copy: &LibraryCopy) -> String {
    let version = copy.version.as_ref().filter(|version| version.precision() > 1);
    version.map_or_else(|| copy.path.clone(), |version| format!("{} ({version})", copy.path))
}

fn fix(scope: &Scope, taken: &LibraryCopy) -> Fix {
    let name = match taken.found_by {
        SearchStep::LdPreload => "LD_PRELOAD",
        SearchStep::LibraryPath => "LD_LIBRARY_PATH",
        SearchStep::Path => "PATH",
        // Only a loose copy of one of NVIDIA's libraries is known to be nobody's.
        _ if taken.owner.is_none() && kb::cuda_library(file_name(&taken.path)).is_some() => {
            return files::move_away(scope, t!("step-move-copy", path = taken.path), &[&taken.path]);
        }
        _ => return Fix::single(Step::new(t!("step-move-copy", path = taken.path))),
    };
    if scope.environment.variables.contains_key(name) {
        return bad_setting::unset(scope, name);
    }
    match taken.found_by {
        SearchStep::LdPreload => variables::drop_preload(scope.machine, &taken.path),
        _ => variables::drop_folder(scope.machine, name, parent(&taken.path)),
    }
}
