//! A variable, such as `BNB_CUDA_VERSION`, has a package load a library that is absent or cannot work here.

use super::bad_setting::unset;
use crate::diagnose::{Alternatives, Scope, verdict};
use crate::finding::{Cause, Finding, Fix};
use crate::fixes::addons;
use crate::kb;
use crate::snapshot::{Library, NeedState, Package, file_name};
use crate::text::{Text, list, t};

pub(super) fn check(scope: &Scope) -> Vec<Finding> {
    scope.packages().filter_map(|package| finding(scope, package)).collect()
}

fn finding<'a>(scope: &Scope<'a>, package: &'a Package) -> Option<Finding> {
    let alternatives = Alternatives::of(package)?;
    let (name, value) = alternatives.forcing(scope)?;
    let own_choice = alternatives.for_cuda(scope.torch()?.cuda()?);
    let forced = alternatives.chosen(scope);
    if forced.is_some() && forced == own_choice {
        return None;
    }
    let evidence = match forced {
        Some(library) => fault_of(scope, package, library)?,
        None => t!("evidence-alternatives", package = package.label(), versions = list(alternatives.cuda_versions())),
    };
    let mut fix = unset(scope, name);
    if own_choice.is_none_or(|library| fault_of(scope, package, library).is_some()) {
        fix = addons::fixes(scope, package).into_iter().take(1).fold(fix, both);
    }
    let finding = Finding::new(Cause::BadSetting, t!("forced-library", name, package = package.name))
        .culprit(package)
        .affects(scope.dependents(package))
        .evidence([t!("evidence-variable", name, value), evidence])
        .evidence(scope.test_evidence(package))
        .dead_ends([t!("dead-toolkit"), t!("dead-same-build")])
        .fixes([fix]);
    Some(finding)
}

fn fault_of(scope: &Scope, package: &Package, library: &Library) -> Option<Text> {
    let file = file_name(&library.path);
    let mut missing = library.needs.iter().filter(|need| need.state == NeedState::Missing);
    if let Some(need) = missing.find(|need| kb::cuda_library(&need.name).is_some()) {
        return Some(t!("evidence-not-found", file, name = need.name));
    }
    let card = scope.machine.strongest().filter(|_| !library.code.is_empty())?;
    let fails = verdict(package, library, &card.device) == cudamedic_fatbin::Verdict::Fails;
    fails.then(|| t!("evidence-forced-no-code", file, gpu = card.gpu.label()))
}

/// The variable was most likely set because the package had no library for this torch, so one is useless without the other.
fn both(variable: Fix, upgrade: Fix) -> Fix {
    let is_automatic = !variable.actions.is_empty() && !upgrade.actions.is_empty();
    let summary = t!("fix-both", first = variable.summary, second = upgrade.summary);
    let actions = if is_automatic { [variable.actions, upgrade.actions.clone()].concat() } else { Vec::new() };
    let mut fix = Fix { actions, ..upgrade }.then(variable.steps).named(summary);
    fix.cautions.extend(variable.cautions);
    fix.steps.iter_mut().for_each(|step| step.automatic &= is_automatic);
    fix
}
