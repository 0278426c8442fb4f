//! The installed build has no CUDA, on a machine that has a GPU for it.

use crate::diagnose::{Scope, role};
use crate::finding::{Cause, Finding, Severity};
use crate::fixes::{packages, torch};
use crate::kb::{self, Role};
use crate::snapshot::{Accelerator, Package};
use crate::text::{Text, t};

/// A framework that has a recipe has a rule of its own.
pub(super) fn check<'a>(scope: &Scope<'a>) -> Vec<Finding> {
    let frameworks = || scope.packages().filter(|package| role(package) == Role::Framework);
    if scope.machine.snapshot.gpus.is_empty() {
        return Vec::new();
    }
    let lacks_cuda = |package: &&Package| !matches!(package.accelerator(), Accelerator::Cuda | Accelerator::Unknown);
    let other_has_cuda =
        scope.all_packages().any(|p| role(p) == Role::Framework && p.accelerator() == Accelerator::Cuda);
    let asked_about = scope.environment.chosen || scope.environment.active;
    let finding = |package: &'a Package| {
        // JAX users keep a CPU torch for its data loaders.
        let is_missed = package.name == "torch" && asked_about && !other_has_cuda;
        let severity = if is_missed || stops_app(scope, package) { Severity::Error } else { Severity::Warning };
        finding(scope, package).severity(severity)
    };
    frameworks().filter(lacks_cuda).filter(|it| kb::recipe(&it.name).is_none()).map(finding).collect()
}

/// ComfyUI, Forge and their like run on torch, whatever else has CUDA. Pinokio also installs apps that need no GPU.
fn stops_app(scope: &Scope, package: &Package) -> bool {
    let environment = scope.environment;
    let needs_gpu = |app: &str| app != "Pinokio" || environment.chosen || environment.active;
    package.name == "torch" && environment.app.as_deref().is_some_and(needs_gpu)
}

fn finding<'a>(scope: &Scope<'a>, package: &'a Package) -> Finding {
    let fix = match package.name.as_str() {
        "torch" => torch::switch_by_any_means(scope),
        _ => packages::find_build(scope, package),
    };
    let evidence = build_evidence(package).unwrap_or_else(|| t!("evidence-version", package = package.label()));
    without_cuda(scope, package, package.accelerator())
        .affects(scope.dependents(package))
        .evidence([evidence])
        .fixes([fix])
}

pub(super) fn without_cuda(scope: &Scope, culprit: &Package, accelerator: Accelerator) -> Finding {
    let (package, build, gpu) = (&culprit.name, culprit.label(), scope.machine.gpu_label());
    let text = match accelerator {
        Accelerator::Rocm => t!("other-vendor-build", package, build, gpu, maker = "AMD"),
        Accelerator::Xpu => t!("other-vendor-build", package, build, gpu, maker = "Intel"),
        _ => t!("cpu-only-build", package, build, gpu),
    };
    Finding::new(Cause::CpuOnlyBuild, text)
        .culprit(culprit)
        .dead_ends([t!("dead-toolkit-for-cpu-build"), t!("dead-plain-install")])
}

pub(super) fn build_evidence(package: &Package) -> Option<Text> {
    let source = package.gpu.as_ref()?.build_source.as_ref()?;
    Some(t!("evidence-build", package = package.label(), source))
}
