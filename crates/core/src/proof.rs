//! Which packages are tested, and whose test proves what.

use wildmatch::WildMatch;

use crate::diagnose::{diagnose, role};
use crate::finding::{Cause, Finding, Severity};
use crate::kb::{self, Role};
use crate::plan::Action;
use crate::snapshot::{Accelerator, Environment, NeedState, Package, Snapshot, TestResult};

/// The tests of `crates/collect/src/stack`, in the order of running, each with the distributions that it exercises. Its
/// results bear the name of the first of them that is installed.
const OWN_TESTS: [(&str, &[&str]); 22] = [
    ("torch", &["torch"]),
    ("torchvision", &["torchvision"]),
    ("cupy", &["cupy", "cupy-cuda*"]),
    ("jax", &["jax-cuda*-plugin", "jax-cuda*-pjrt", "jaxlib"]),
    ("tensorflow", &["tensorflow", "tensorflow-gpu", "tf-nightly", "tensorflow-cpu"]),
    ("numba", &["numba-cuda"]),
    ("onnxruntime", &["onnxruntime-gpu", "onnxruntime"]),
    ("ctranslate2", &["ctranslate2"]),
    ("llama-cpp-python", &["llama-cpp-python"]),
    ("paddle", &["paddlepaddle-gpu", "paddlepaddle"]),
    ("tensorrt", &["tensorrt-cu1?-bindings", "tensorrt-bindings", "tensorrt-cu1?", "tensorrt"]),
    ("torchaudio", &["torchaudio"]),
    ("torchao", &["torchao"]),
    ("bitsandbytes", &["bitsandbytes"]),
    ("triton", &["triton-windows", "triton", "pytorch-triton"]),
    ("xformers", &["xformers"]),
    ("flash-attn", &["flash-attn"]),
    ("sageattention", &["sageattention"]),
    ("vllm", &["vllm"]),
    ("mmcv", &["mmcv", "mmcv-full"]),
    ("torch-scatter", &["torch-scatter"]),
    ("pyg-lib", &["pyg-lib"]),
];

/// Each costs an import of torch.
const MOST_SUSPECTS: usize = 3;

/// The add-ons that are tested beside the frameworks and torchvision.
#[derive(Debug, Clone, Default)]
pub enum Addons {
    /// Those that the files or the user's error cast doubt on.
    #[default]
    Suspects,
    /// Also those that would prove this finding cured.
    AfterRepairOf(Box<Finding>),
    All,
}

/// The name of a distribution's own test.
pub fn own_test(package: &str) -> Option<&'static str> {
    place(package).map(|(test, _)| OWN_TESTS[test].0)
}

/// The place of its test, and its own among that test's distributions.
fn place(package: &str) -> Option<(usize, usize)> {
    let is_it = |name: &&str| *name == package || name.contains(['*', '?']) && WildMatch::new(name).matches(package);
    OWN_TESTS.iter().enumerate().find_map(|(test, (_, names))| Some((test, names.iter().position(is_it)?)))
}

fn share_a_test(one: &str, other: &str) -> bool {
    one == other || own_test(one).is_some_and(|test| own_test(other) == Some(test))
}

/// The packages to test, in order, and one for each test.
pub fn to_test<'a>(snapshot: &Snapshot, environment: &'a Environment, addons: &Addons) -> Vec<&'a Package> {
    let is_routine = |package: &&Package| role(package) == Role::Framework || package.name == "torchvision";
    let (mut packages, others): (Vec<_>, Vec<_>) = testable(environment).partition(is_routine);
    packages.extend(suspects(snapshot, environment, &others));
    match addons {
        Addons::Suspects => {}
        Addons::AfterRepairOf(finding) => packages.extend(witnesses(finding, environment)),
        Addons::All => packages.extend(others.iter().filter(|package| !merely_came_along(environment, package))),
    }
    packages.sort_by_cached_key(|package| (place(&package.name).unwrap_or((OWN_TESTS.len(), 0)), package.name.clone()));
    packages.dedup_by(|one, other| share_a_test(&one.name, &other.name));
    packages
}

fn testable(environment: &Environment) -> impl Iterator<Item = &Package> {
    environment.gpu_packages().filter(|package| role(package) != Role::Nvidia && may_have_cuda(package))
}

fn may_have_cuda(package: &Package) -> bool {
    match package.accelerator() {
        Accelerator::Cuda => true,
        // That one has a plug-in for another kind of device.
        Accelerator::Unknown => package.name != "jaxlib",
        Accelerator::Cpu | Accelerator::Rocm | Accelerator::Xpu => false,
    }
}

/// Triton comes with every torch for Linux, and needs a C compiler, which most of torch's users do without.
fn merely_came_along(environment: &Environment, package: &Package) -> bool {
    environment.package("torch").is_some_and(|torch| torch.requirement(&package.name).is_some())
}

fn suspects<'a>(snapshot: &Snapshot, environment: &Environment, addons: &[&'a Package]) -> Vec<&'a Package> {
    if addons.is_empty() {
        return Vec::new();
    }
    let frames = snapshot.paste.iter().flat_map(|paste| paste.frames.iter().rev());
    let findings = diagnose(snapshot);
    let is_here = |finding: &&Finding| finding.environment.as_ref() == Some(&environment.path);
    let blamed = findings.iter().filter(is_here).filter(|finding| finding.severity != Severity::Note);
    let names = frames.filter_map(|frame| frame.package.as_ref()).chain(blamed.filter_map(|it| it.culprit.as_ref()));
    let named = names.filter_map(|name| addons.iter().find(|addon| addon.name == *name));

    let mut suspects: Vec<&Package> = Vec::new();
    for addon in named.chain(addons.iter().filter(|addon| may_miss_a_library(addon))) {
        if suspects.len() < MOST_SUSPECTS && suspects.iter().all(|suspect| suspect.name != addon.name) {
            suspects.push(addon);
        }
    }
    suspects
}

/// Its GPU code needs a library of which only an import can tell whether it finds it.
fn may_miss_a_library(package: &Package) -> bool {
    let with_code = package.libraries().iter().filter(|library| !library.code.is_empty());
    with_code.flat_map(|library| &library.needs).any(|need| need.state == NeedState::Unknown && !need.others.is_empty())
}

/// The packages whose tests must pass for a finding to count as cured: its culprit, or what has taken its place. For one
/// of NVIDIA's libraries, and for a package that was only removed, they are the packages that suffered. Of packages
/// that were not installed, each counts.
pub fn witnesses<'a>(finding: &Finding, environment: &'a Environment) -> Vec<&'a Package> {
    let Some(culprit) = &finding.culprit else { return Vec::new() };
    let is_set_up = finding.cause == Cause::NotInstalled;
    if let Some(heir) = heir(environment, culprit).filter(|_| !is_set_up) {
        return vec![heir];
    }
    let actions = finding.fixes.iter().flat_map(|fix| &fix.actions);
    let required = actions.flat_map(Action::required).map(|wanted| &wanted.name);
    let names = [culprit].into_iter().chain(&finding.affected).chain(required);
    let mut involved: Vec<&Package> = names.filter_map(|name| heir(environment, name)).collect();
    involved.sort_by_key(|package| &package.name);
    involved.dedup_by_key(|package| &package.name);
    if !is_set_up && involved.iter().any(|package| role(package) == Role::Framework) {
        involved.retain(|package| role(package) == Role::Framework);
    }
    involved
}

/// The package that is tested for one of this name: itself, its twin, its plug-in or its build for another CUDA.
fn heir<'a>(environment: &'a Environment, name: &str) -> Option<&'a Package> {
    let recipe = kb::recipe(name);
    let is_heir = |it: &&Package| share_a_test(&it.name, name) || recipe.is_some_and(|row| row.includes(&it.name));
    testable(environment).filter(is_heir).min_by_key(|package| place(&package.name))
}

/// The results of the test that exercises a package. A build without CUDA has none, whatever its twin does.
pub fn results<'a>(environment: &'a Environment, package: &Package) -> Vec<&'a TestResult> {
    let is_its = |name: &str| name == package.name || may_have_cuda(package) && share_a_test(name, &package.name);
    environment.tests.iter().filter(|test| test.package.as_deref().is_some_and(is_its)).collect()
}

/// Whether each operation of its test has passed on some GPU. One that was skipped leaves it unproven.
pub fn has_passed(environment: &Environment, package: &Package) -> bool {
    let results = results(environment, package);
    let has_passed =
        |operation: &Option<String>| results.iter().any(|it| it.operation == *operation && it.outcome.passed());
    !results.is_empty() && results.iter().all(|result| has_passed(&result.operation))
}

/// Whether it has passed a test that launches kernels.
pub fn has_run(environment: &Environment, package: &Package) -> bool {
    has_passed(environment, package) && results(environment, package).iter().any(|result| result.proves_a_launch())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_full_tensorrt_is_imported_as_tensorrt() {
        for name in ["tensorrt-bindings", "tensorrt-cu12-bindings", "tensorrt-cu13"] {
            assert_eq!(own_test(name), Some("tensorrt"), "{name}");
        }
        for name in ["tensorrt-lean-cu12-bindings", "tensorrt-dispatch-cu13-bindings", "tensorrt-rtx-cu12-bindings"] {
            assert_eq!(own_test(name), None, "{name}");
        }
    }
}
