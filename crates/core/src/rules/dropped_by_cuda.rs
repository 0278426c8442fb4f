//! A framework's CUDA, or the cuDNN that it loads, has dropped GPUs as old as this one. Its own files need not show
//! that, since it may compile its kernels as it runs.

use super::no_code_for_gpu::other_builds;
use crate::diagnose::{Assessment, Card, Scope};
use crate::finding::{Cause, Finding};
use crate::fixes::{cuda_major, libraries, recipes};
use crate::kb::{self, Recipe};
use crate::snapshot::Package;
use crate::text::t;

pub(super) fn check(scope: &Scope) -> Vec<Finding> {
    let Some(card) = scope.machine.strongest() else { return Vec::new() };
    // The others follow torch's CUDA, so that comes first.
    if scope.package("torch").and_then(cuda_major::of).is_some_and(|cuda| !cuda_major::suits_gpu(scope.machine, cuda)) {
        return Vec::new();
    }
    let finding = |recipe: &'static Recipe| {
        let mut parts = scope.packages().filter(|package| recipe.includes(&package.name));
        let package = parts.find(|package| package.cuda().is_some())?;
        by_its_cuda(scope, card, package).or_else(|| by_its_cudnn(scope, card, recipe, package))
    };
    kb::recipes().iter().filter_map(finding).collect()
}

fn by_its_cuda<'a>(scope: &Scope<'a>, card: &Card, package: &'a Package) -> Option<Finding> {
    let (cuda, last) = (cuda_major::of(package)?, kb::architecture(card.sm())?.last_toolkit.as_ref()?);
    if cuda <= last.major() {
        return None;
    }
    let code = Assessment::new(scope, package, &card.device).map(|assessment| assessment.evidence());
    let finding = finding(scope, card, package)
        .evidence([t!("evidence-last-cuda", package = package.label(), cuda, last)])
        .evidence(code.unwrap_or_default())
        .fixes(other_builds(scope, package));
    Some(finding)
}

/// Where torch has chosen that cuDNN, it is torch's build that is at fault.
fn by_its_cudnn<'a>(scope: &Scope<'a>, card: &Card, recipe: &'static Recipe, package: &'a Package) -> Option<Finding> {
    let parts = scope.packages().filter(|part| recipe.includes(&part.name));
    let needs = parts.flat_map(Package::libraries).flat_map(|library| &library.needs);
    let mut owners = needs.filter_map(|need| scope.environment.package(need.taken.as_ref()?.owner.as_ref()?));
    let cudnn = owners.find(|owner| libraries::is_cudnn_too_new(scope, owner))?;
    if scope.torch().is_some_and(|torch| torch.requirement(&cudnn.name).is_some()) {
        return None;
    }
    let mut finding = finding(scope, card, package).affects([cudnn]).fixes(recipes::fixes(scope, recipe));
    finding.summary =
        t!("cudnn-dropped-gpu", package = package.name, cudnn = cudnn.label(), gpu = card.gpu.label()).value;
    Some(finding.likely_unless(scope.failed_test(package).is_some()))
}

fn finding<'a>(scope: &Scope<'a>, card: &Card, culprit: &'a Package) -> Finding {
    let (package, build, gpu, sm) = (scope.common_name(culprit), culprit.label(), card.gpu.label(), card.sm());
    let family = kb::architecture(sm).map_or("", |architecture| &architecture.family);
    Finding::new(Cause::GpuTooOld, t!("gpu-too-old", package, build, gpu))
        .severity(scope.error_unless_it_works(culprit))
        .culprit(culprit)
        .affects(scope.dependents(culprit))
        .evidence([t!("evidence-gpu", gpu, sm = format!("{sm} {family}").trim_end())])
        .evidence(scope.test_evidence(culprit))
        .dead_ends([t!("dead-same-build"), t!("dead-driver-for-code"), t!("dead-newest", package)])
}
