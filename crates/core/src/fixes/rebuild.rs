//! Compiles an extension again, for the GPUs that are here.

use super::installer::Installer;
use super::work::Work;
use super::{addons, toolkit};
use crate::Version;
use crate::diagnose::Scope;
use crate::finding::{Fix, Step};
use crate::kb;
use crate::snapshot::{Package, Toolkit};
use crate::text::t;

pub(crate) fn rebuild(scope: &Scope, package: &Package) -> Fix {
    let (machine, installer) = (scope.machine, Installer::new(scope));
    let mut architectures: Vec<_> = machine.cards.iter().map(|card| card.sm()).collect();
    architectures.dedup();
    let dotted: Vec<_> = architectures.iter().rev().map(|sm| sm.dotted()).collect();
    let numbers: Vec<_> = architectures.iter().rev().map(|sm| sm.number().to_string()).collect();

    let mut line = installer.pip("install").args(installer.afresh_flags());
    if !dotted.is_empty() {
        line = line.with("TORCH_CUDA_ARCH_LIST", dotted.join(";")).with("CUDAARCHS", numbers.join(";"));
    }
    // An extension of torch must be compiled against the torch that is installed, not against a fresh one.
    line = line.args(scope.torch().map(|_| "--no-build-isolation"));
    let checkout = package.gpu.as_ref().and_then(|gpu| gpu.checkout.as_deref());
    let source = addons::source(package);
    line = match &source {
        // Each compiler that flash-attn starts takes gigabytes of memory, and it would start one for each core.
        Some(source) => line.with("MAX_JOBS", "4").args([format!("--no-binary={}", package.name), source.clone()]),
        None => line.args(checkout.map(|_| "--editable")).args([checkout.unwrap_or(".")]),
    };

    let installed = machine.snapshot.toolkits.iter().filter(|it| suits(scope, it)).max_by_key(|it| it.in_use);
    if let Some(other) = installed.filter(|toolkit| !toolkit.in_use) {
        line = line.with("CUDA_HOME", &other.path);
    }
    let cuda = installed.and_then(|toolkit| toolkit.version.clone()).or_else(|| wanted_toolkit(scope));
    let mut steps = Vec::from_iter(cuda.iter().filter(|_| installed.is_none()).map(|it| toolkit::install(machine, it)));
    // A paste that names no compiler does not say that there is none.
    let lacks_compiler = machine.snapshot.host_compiler.is_none() && !machine.is_paste();
    match &cuda {
        Some(cuda) if lacks_compiler => steps.extend(toolkit::install_any_compiler(machine, cuda)),
        Some(cuda) if toolkit::refuses_compiler(machine, cuda) == Some(true) => {
            steps.extend(toolkit::install_compiler(machine, cuda));
            let gcc = kb::cuda_release(cuda)
                .and_then(|release| release.max_gcc)
                .filter(|_| !machine.snapshot.os.is_windows());
            if let Some(gcc) = gcc {
                // torch's build hands CC on to nvcc.
                line = line.with("CC", format!("gcc-{gcc}")).with("CXX", format!("g++-{gcc}"));
            }
        }
        _ => {}
    }
    steps.push(match source {
        Some(_) => {
            let tools = installer.pip("install").args(["setuptools", "wheel", "ninja", "packaging", "psutil"]);
            Step::new(t!("step-build-tools")).run(&machine.snapshot.os, &tools)
        }
        None => Step::new(t!("step-open-source", package = package.name)),
    });
    steps.push(Step::new(t!("step-rebuild", package = package.name)).run(&machine.snapshot.os, &line));
    installer.fix(t!("fix-rebuild", package = package.name, gpu = machine.gpu_label()), Work::by_hand(steps))
}

/// Torch's own CUDA, else the driver's, held to the toolkits that know the GPU.
fn wanted_toolkit(scope: &Scope) -> Option<Version> {
    let wanted = scope.torch().and_then(Package::cuda).or(scope.machine.cuda.as_ref())?;
    let architecture = scope.machine.strongest().and_then(|card| kb::architecture(card.sm()));
    Some(architecture.map_or_else(|| wanted.clone(), |architecture| architecture.nearest_toolkit(wanted)))
}

/// Whether a toolkit compiles for the GPU, in torch's CUDA major, what the driver can run.
fn suits(scope: &Scope, toolkit: &Toolkit) -> bool {
    let Some(version) = toolkit.version.as_ref().filter(|_| toolkit.nvcc.is_some()) else { return false };
    let machine = scope.machine;
    let architecture = machine.strongest().and_then(|card| kb::architecture(card.sm()));
    toolkit.environment.as_ref().is_none_or(|path| *path == scope.environment.path)
        && architecture.is_none_or(|architecture| architecture.nearest_toolkit(version) == *version)
        && scope.torch().and_then(Package::cuda).is_none_or(|cuda| cuda.major() == version.major())
        && machine.cuda.as_ref().is_none_or(|cuda| *cuda >= kb::least_cuda_for_build(version))
}
