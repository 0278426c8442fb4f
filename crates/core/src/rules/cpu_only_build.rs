//! The installed build has no CUDA, on a machine that has a GPU for it.

use crate::diagnose::{Scope, role};
use crate::finding::{Cause, Finding, Fix, Severity, Step};
use crate::fixes::{packages, torch};
use crate::kb::Role;
use crate::snapshot::{Accelerator, Package};
use crate::text::t;

pub(super) fn check(scope: &Scope) -> Vec<Finding> {
    let frameworks = || scope.packages().filter(|package| role(package) == Role::Framework);
    if scope.machine.snapshot.gpus.is_empty() {
        return Vec::new();
    }
    let without_cuda = |package: &&Package| !matches!(package.accelerator(), Accelerator::Cuda | Accelerator::Unknown);
    let other_has_cuda =
        scope.all_packages().any(|p| role(p) == Role::Framework && p.accelerator() == Accelerator::Cuda);
    let asked_about = scope.environment.chosen || scope.environment.active;
    let finding = |package| {
        let severity = match stops_app(scope, package) {
            true => Severity::Error,
            false => severity(package, other_has_cuda, asked_about, frameworks().count())?,
        };
        Some(finding(scope, package).severity(severity))
    };
    frameworks().filter(without_cuda).filter_map(finding).collect()
}

/// ComfyUI, Forge and their like run on torch, whatever else has CUDA. Pinokio also installs apps that need no GPU.
fn stops_app(scope: &Scope, package: &Package) -> bool {
    let environment = scope.environment;
    let needs_gpu = |app: &str| app != "Pinokio" || environment.chosen || environment.active;
    package.name == "torch" && environment.app.as_deref().is_some_and(needs_gpu)
}

/// Many packages pull in a CPU build of ONNX Runtime or TensorFlow for small jobs, and JAX users keep a CPU torch for
/// its data loaders. Only the environment's main framework is expected to use the GPU.
fn severity(package: &Package, other_has_cuda: bool, asked_about: bool, frameworks: usize) -> Option<Severity> {
    match package.name.as_str() {
        "torch" if asked_about && !other_has_cuda => Some(Severity::Error),
        "torch" => Some(Severity::Warning),
        _ if frameworks > 1 => None,
        "tensorflow" if asked_about => Some(Severity::Error),
        _ => Some(Severity::Warning),
    }
}

fn finding<'a>(scope: &Scope<'a>, package: &'a Package) -> Finding {
    let (name, build, gpu) = (&package.name, package.label(), scope.machine.gpu_label());
    let text = match package.accelerator() {
        Accelerator::Rocm => t!("other-vendor-build", package = name, build, gpu, maker = "AMD"),
        Accelerator::Xpu => t!("other-vendor-build", package = name, build, gpu, maker = "Intel"),
        _ => t!("cpu-only-build", package = name, build, gpu),
    };
    let source = package.gpu.as_ref().and_then(|gpu| gpu.build_source.as_ref());
    let fix = match name.as_str() {
        "torch" => torch::switch_by_any_means(scope),
        "onnxruntime" => packages::add(scope, &[("onnxruntime-gpu".into(), package.version.clone())], &[package]),
        "tensorflow" if scope.environment.windows => {
            Fix::single(Step::new(t!("step-tensorflow-wsl")).link("https://www.tensorflow.org/install/pip"))
        }
        _ => packages::find_build(scope, package),
    };
    Finding::new(Cause::CpuOnlyBuild, text)
        .culprit(package)
        .affects(scope.dependents(package))
        .evidence([source.map_or_else(
            || t!("evidence-version", package = build),
            |source| t!("evidence-build", package = build, source),
        )])
        .dead_ends([t!("dead-toolkit-for-cpu-build"), t!("dead-plain-install")])
        .fixes([fix])
}
