//! Compiles an extension again, for the GPUs that are here.

use super::installer::Installer;
use super::work::Work;
use super::{addons, toolkit};
use crate::Version;
use crate::diagnose::{Machine, Scope};
use crate::finding::{Fix, Step};
use crate::plan::compiling::{self, suits, wanted_toolkit};
use crate::snapshot::Package;
use crate::text::t;

pub(crate) fn rebuild(scope: &Scope, package: &Package) -> Fix {
    rebuild_from(scope, package, addons::source(package))
}

/// `source` is a requirement or a repository. Without one, it is the user's own folder.
pub(super) fn rebuild_from(scope: &Scope, package: &Package, source: Option<String>) -> Fix {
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
    line = match &source {
        // Each compiler that flash-attn starts takes gigabytes of memory, and it would start one for each core.
        Some(source) => line.with("MAX_JOBS", "4").args([format!("--no-binary={}", package.name), source.clone()]),
        None => line.args(checkout.map(|_| "--editable")).args([checkout.unwrap_or(".")]),
    };

    let installed = machine.snapshot.toolkits.iter().filter(|it| suits(scope, it)).max_by_key(|it| it.in_use);
    let build = scope.environment.build.as_ref().filter(|build| build.is_set_up && build.compiler.is_some());
    let is_set_up = build.and_then(|build| build.toolkit.as_ref()).is_some_and(|toolkit| suits(scope, toolkit));
    if let Some(other) = installed.filter(|toolkit| !toolkit.in_use && !is_set_up) {
        line = line.with("CUDA_HOME", &other.path);
    }
    let cuda = installed.and_then(|toolkit| toolkit.version.clone()).or_else(|| wanted_toolkit(scope));
    let mut steps = Vec::from_iter(cuda.iter().filter(|_| installed.is_none()).map(|it| toolkit::install(machine, it)));
    // A paste that names no compiler does not say that there is none.
    let lacks_compiler = machine.snapshot.host_compiler.is_none() && !machine.is_paste();
    let is_refused = |cuda: &Version| {
        let compiler = machine.snapshot.host_compiler.as_ref();
        compiler.is_some_and(|compiler| compiling::is_too_new(compiler, cuda) == Some(true))
    };
    match &cuda {
        _ if is_set_up => {}
        Some(cuda) if lacks_compiler => steps.extend(toolkit::install_any_compiler(machine, cuda)),
        Some(cuda) if is_refused(cuda) => {
            let (first, cxx) = older_compiler(machine, cuda);
            steps.extend(first);
            if let Some(cxx) = cxx {
                // torch's build hands CC on to nvcc.
                line = line.with("CC", compiling::c_compiler(&cxx)).with("CXX", cxx);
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

/// The steps that get a compiler which the toolkit for `cuda` accepts, and its name if the build must be told it.
fn older_compiler(machine: &Machine, cuda: &Version) -> (Vec<Step>, Option<String>) {
    if machine.snapshot.os.is_windows() {
        return (Vec::from_iter(toolkit::install_msvc(machine, cuda)), None);
    }
    if let Some(compiler) = toolkit::accepted_compiler(machine, cuda) {
        return (Vec::new(), Some(compiler.path.clone()));
    }
    match toolkit::install_gcc(machine, cuda) {
        Some((step, gcc)) => (vec![step], Some(format!("g++-{gcc}"))),
        None => (toolkit::gcc_by_conda(machine, cuda).map(|fix| fix.steps).unwrap_or_default(), None),
    }
}
