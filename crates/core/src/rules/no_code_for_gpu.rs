//! A package holds no code that this GPU can run, under any driver: `gpu-too-new`, `gpu-too-old`, `arch-not-built`.

use cudamedic_fatbin::{Sm, TargetKind};

use crate::diagnose::{Assessment, Card, Obstacle, Scope, role};
use crate::finding::{Cause, Finding, Fix, Severity};
use crate::fixes::rebuild::rebuild;
use crate::fixes::{addons, packages, recipes, torch};
use crate::kb::{self, Role};
use crate::snapshot::Package;
use crate::text::{list, t};

pub(super) fn check(scope: &Scope) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    let mut judged: Vec<Sm> = Vec::new();
    for card in &scope.machine.cards {
        if judged.contains(&card.sm()) {
            continue;
        }
        let is_strongest = judged.is_empty();
        judged.push(card.sm());
        let assessments = scope.packages().filter_map(|package| Assessment::new(scope, package, &card.device));
        let mut failing: Vec<_> = assessments.filter(|assessment| assessment.obstacle == Obstacle::NoCode).collect();
        failing.retain(|assessment| !findings.iter().any(|finding| finding.concerns(&assessment.package.name)));
        failing.sort_by_key(|assessment| assessment.severity);
        while !failing.is_empty() {
            let root = failing.remove(0);
            let same_fault: Vec<_> = failing.extract_if(.., |other| follows(scope, &root, other, card.sm())).collect();
            let finding =
                finding(scope, card, &root, is_strongest).affects(same_fault.iter().map(|other| other.package));
            findings.push(finding);
        }
    }
    findings
}

/// Whether one change of build would have to cure both.
fn follows<'a>(scope: &Scope<'a>, root: &Assessment<'a>, other: &Assessment<'a>, gpu: Sm) -> bool {
    let cause = cause(root, gpu);
    let same_generation = cause != Cause::ArchNotBuilt && cause == self::cause(other, gpu);
    let depends = || scope.dependents(root.package).iter().any(|package| package.name == other.package.name);
    let is_part = kb::recipe(&root.package.name).is_some_and(|recipe| recipe.includes(&other.package.name));
    is_part
        || same_generation && role(other.package) != Role::Framework
        || root.severity == Severity::Error && depends()
}

/// Whether the package's makers publish it for every GPU of its time.
pub(super) fn is_published(package: &Package) -> bool {
    !package.is_from_source() && (role(package) != Role::Addon || torch::is_family(package))
}

fn cause(assessment: &Assessment, gpu: Sm) -> Cause {
    let ptx = assessment.library.common_targets(TargetKind::Ptx);
    let targets: Vec<_> = assessment.built_for().into_iter().chain(ptx).map(|arch| arch.sm).collect();
    match is_published(assessment.package) {
        true if targets.iter().all(|sm| *sm > gpu) => Cause::GpuTooOld,
        true if targets.iter().all(|sm| *sm < gpu) => Cause::GpuTooNew,
        _ => Cause::ArchNotBuilt,
    }
}

fn finding<'a>(scope: &Scope<'a>, card: &Card, assessment: &Assessment<'a>, is_strongest: bool) -> Finding {
    let (culprit, cause) = (assessment.package, cause(assessment, card.sm()));
    let (package, build, gpu, sm) = (&culprit.name, culprit.label(), card.gpu.label(), card.sm());
    let severity = match assessment.severity {
        Severity::Error if is_strongest => scope.error_unless_it_works(culprit),
        severity => severity.max(Severity::Warning),
    };
    let text = match cause {
        _ if assessment.severity != Severity::Error => t!("no-code-in-part", package, build, gpu),
        _ if !is_strongest => t!("no-code-for-second-gpu", package, build, gpu, first = scope.machine.gpu_label()),
        Cause::GpuTooOld => t!("gpu-too-old", package, build, gpu),
        Cause::GpuTooNew => t!("gpu-too-new", package, build, gpu),
        _ => t!("arch-not-built", package, build, gpu, built_for = list(assessment.built_for())),
    };
    let family = kb::architecture(sm).map_or("", |architecture| &architecture.family);
    Finding::new(cause, text)
        .severity(severity)
        .likely_unless(!assessment.is_by_list())
        .culprit(culprit)
        .affects(scope.dependents(culprit).into_iter().filter(|_| severity == Severity::Error))
        .evidence([t!("evidence-gpu", gpu, sm = format!("{sm} {family}").trim_end())])
        .evidence(assessment.evidence())
        .evidence(scope.test_evidence(culprit))
        .dead_ends([t!("dead-same-build"), t!("dead-driver-for-code")])
        .dead_ends((cause == Cause::GpuTooOld).then(|| t!("dead-newest", package)))
        .dead_ends(is_published(culprit).then(|| [t!("dead-toolkit"), t!("dead-arch-list")]).into_iter().flatten())
        .fixes(match torch::is_family(culprit) && !is_strongest && !culprit.is_from_source() {
            true => vec![torch::switch_for_every_gpu(scope)],
            false => other_builds(scope, culprit),
        })
}

/// The ways to get a build of `package` that runs here.
pub(super) fn other_builds<'a>(scope: &Scope<'a>, package: &'a Package) -> Vec<Fix> {
    let is_torch_s = scope.dependents(package).iter().any(|user| user.name == "torch");
    if let Some(recipe) = kb::recipe(&package.name) {
        let own_source = package.is_from_source().then(|| rebuild(scope, package));
        let compiling = recipes::compiling(scope, recipe).or(own_source);
        return [packages::find_build(scope, package)].into_iter().chain(compiling).collect();
    }
    // The framework chooses its libraries.
    let recipe = scope.dependents(package).iter().find_map(|user| kb::recipe(&user.name));
    if let Some(recipe) = recipe.filter(|_| role(package) == Role::Nvidia && !is_torch_s) {
        return [recipes::fixes(scope, recipe), vec![packages::find_build(scope, package)]].concat();
    }
    match (torch::is_family(package) || is_torch_s, package.is_from_source()) {
        (true, false) => vec![torch::switch_by_any_means(scope)],
        (true, true) => vec![rebuild(scope, package), torch::switch_by_any_means(scope)],
        (false, _) if addons::is_known(scope, package) => addons::fixes(scope, package),
        (false, true) => vec![rebuild(scope, package), packages::find_build(scope, package)],
        (false, false) if role(package) == Role::Nvidia => vec![packages::find_build(scope, package)],
        (false, false) => vec![packages::find_build(scope, package), rebuild(scope, package)],
    }
}
