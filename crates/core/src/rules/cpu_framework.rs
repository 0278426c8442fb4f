//! A framework beside torch is installed in a build without CUDA, on a machine that has a GPU for it.

use super::cpu_only_build;
use crate::diagnose::Scope;
use crate::finding::{Finding, Severity};
use crate::fixes::{cuda_major, recipes};
use crate::kb::{self, Recipe};
use crate::snapshot::{Accelerator, Package};
use crate::text::{list, t};

pub(super) fn check(scope: &Scope) -> Vec<Finding> {
    if scope.machine.snapshot.gpus.is_empty() {
        return Vec::new();
    }
    kb::recipes().iter().filter_map(|recipe| finding(scope, recipe)).collect()
}

fn finding(scope: &Scope, recipe: &'static Recipe) -> Option<Finding> {
    let is_part = |package: &&Package| !package.hidden && recipe.includes(&package.name);
    let parts: Vec<_> = scope.environment.packages.iter().filter(is_part).collect();
    if parts.iter().any(|part| part.accelerator() == Accelerator::Cuda || scope.is_explained(&part.name)) {
        return None;
    }
    // Some apps keep a CUDA build under a name of its own beside the plain one, and choose between them.
    let own_build = format!("{}-cuda", recipe.name());
    if scope.all_packages().any(|other| other.name.starts_with(&own_build) && other.accelerator() == Accelerator::Cuda)
    {
        return None;
    }
    let without_cuda = parts.iter().find(|part| lacks_cuda(scope, recipe, part))?;
    let culprit = parts.iter().find(|part| part.name == recipe.name()).unwrap_or(without_cuda);
    let severity = severity(scope, recipe, culprit)?;

    let evidence = cpu_only_build::build_evidence(without_cuda);
    let users = list(requirers(recipe, culprit));
    let finding = cpu_only_build::without_cuda(scope, culprit, without_cuda.accelerator())
        .severity(severity)
        .affects(parts.iter().copied().filter(|part| part.gpu.is_some()).chain(scope.dependents(without_cuda)))
        .evidence([evidence.unwrap_or_else(|| t!("evidence-no-cuda-part", package = culprit.label()))])
        .evidence((!users.is_empty()).then(|| t!("evidence-required-by", package = culprit.name, users)))
        .fixes(recipes::fixes(scope, recipe));
    Some(finding)
}

/// JAX itself is plain Python. A paste may just not mention its plug-in.
fn lacks_cuda(scope: &Scope, recipe: &Recipe, part: &Package) -> bool {
    match part.accelerator() {
        Accelerator::Cuda => false,
        Accelerator::Unknown => part.gpu.is_none() && recipe.is_incidental(&part.name) && !scope.machine.is_paste(),
        Accelerator::Cpu | Accelerator::Rocm | Accelerator::Xpu => true,
    }
}

/// How much it matters that this framework runs on the CPU; `None` where it is merely a dependency. Many packages bring
/// ONNX Runtime, JAX or TensorFlow along for small jobs.
pub(super) fn severity(scope: &Scope, recipe: &Recipe, package: &Package) -> Option<Severity> {
    let is_asked_about = scope.environment.chosen || scope.environment.active;
    let is_for_itself = requirers(recipe, package).next().is_none();
    let has_other = cuda_major::working_frameworks(scope).any(|other| !recipe.includes(&other.name))
        || scope.torch().is_some_and(|torch| torch.accelerator() == Accelerator::Cuda || scope.is_explained("torch"));
    let grave = if is_asked_about { Severity::Error } else { Severity::Warning };
    if !recipe.is_incidental(&package.name) {
        Some(grave)
    } else if has_other {
        (is_for_itself && is_asked_about).then_some(Severity::Note)
    } else {
        (is_for_itself || requirers(recipe, package).any(|user| recipe.is_used_by(user))).then_some(grave)
    }
}

fn requirers<'a>(recipe: &'a Recipe, package: &'a Package) -> impl Iterator<Item = &'a str> {
    package.required_by.iter().map(|requirer| requirer.name.as_str()).filter(|name| !recipe.includes(name))
}
