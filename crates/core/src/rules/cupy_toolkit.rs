//! CuPy compiles its kernels as it runs, with the first toolkit that it finds.

use super::toolkit_mismatch::put_first;
use crate::Version;
use crate::diagnose::Scope;
use crate::finding::{Cause, Finding, Fix, Severity};
use crate::fixes::{recipes, toolkit};
use crate::kb;
use crate::snapshot::{Accelerator, NeedState, Package, SearchStep, Toolkit, ToolkitKind, ToolkitRoute};
use crate::text::t;

/// From this version on, CuPy asks cuda-pathfinder for libraries of its own major, in the environment first.
const SEARCHES_WELL_FROM: u32 = 14;

pub(super) fn check(scope: &Scope) -> Vec<Finding> {
    let sees_toolkits =
        scope.environment.windows == scope.machine.snapshot.os.is_windows() && !scope.machine.is_paste();
    let is_cupy = |package: &&Package| package.name.starts_with("cupy") && package.accelerator() == Accelerator::Cuda;
    scope.packages().filter(is_cupy).filter(|_| sees_toolkits).filter_map(|cupy| finding(scope, cupy)).collect()
}

fn finding<'a>(scope: &Scope<'a>, cupy: &'a Package) -> Option<Finding> {
    let wanted = cupy.cuda().filter(|_| !scope.tests_pass(cupy) && cupy.conda.is_none())?;
    let toolkits = &scope.machine.snapshot.toolkits;
    let is_own = |toolkit: &Toolkit| toolkit.environment.as_ref() == Some(&scope.environment.path);
    let fitting = || toolkits.iter().filter(|toolkit| fits(cupy, wanted, toolkit));
    let own = fitting().find(|toolkit| is_own(toolkit) && toolkit.nvrtc.is_some());
    let elsewhere =
        fitting().filter(|toolkit| toolkit.kind == ToolkitKind::System).max_by_key(|toolkit| &toolkit.version);
    let searches_well = cupy.release().is_some_and(|release| release.major() >= SEARCHES_WELL_FROM);
    let test_fails = scope.failed_test(cupy).is_some();

    let mut needs = cupy.libraries().iter().flat_map(|library| &library.needs);
    let nvrtc = needs.find(|need| need.name.contains("nvrtc") && need.state == NeedState::Found);
    if nvrtc.and_then(|need| need.taken.as_ref()).is_some_and(|copy| copy.found_by == SearchStep::Preloaded) {
        return None;
    }

    let Some(taken) = taken(toolkits) else {
        let finds_nvrtc = nvrtc.is_some();
        return (own.is_none() && !finds_nvrtc && !(searches_well && elsewhere.is_some())).then(|| {
            Finding::new(Cause::LibraryMissing, t!("cupy-no-toolkit", package = cupy.name, wanted = wanted.major()))
                .likely_unless(test_fails)
                .culprit(cupy)
                .evidence([t!("evidence-cupy-order")])
                .evidence(scope.test_evidence(cupy))
                .dead_ends([t!("dead-same-build")])
                .fixes(fixes(scope, cupy, wanted, elsewhere))
        });
    };
    let version = taken.version.as_ref().filter(|_| !fits(cupy, wanted, taken))?;
    let severity = match (own, elsewhere) {
        (Some(_), _) if searches_well => return None,
        _ if test_fails => Severity::Error,
        (Some(_), _) => Severity::Warning,
        (None, Some(_)) if searches_well => Severity::Warning,
        (None, _) => Severity::Error,
    };
    let text = t!("cupy-wrong-toolkit", package = cupy.name, wanted, version, path = taken.path);
    let finding = Finding::new(Cause::ToolkitMismatch, text)
        .severity(severity)
        .likely_unless(test_fails)
        .culprit(cupy)
        .evidence([t!("evidence-cupy-order"), t!("evidence-toolkit", version, path = taken.path)])
        .evidence(elsewhere.or(own).map(|toolkit| t!("evidence-fitting-toolkit", path = toolkit.path)))
        .evidence(scope.test_evidence(cupy))
        .dead_ends([t!("dead-same-build"), t!("dead-driver-for-toolkit")])
        .fixes(fixes(scope, cupy, wanted, elsewhere));
    Some(finding)
}

/// <https://docs.cupy.dev/en/stable/install.html#working-with-custom-cuda-installation>
fn taken(toolkits: &[Toolkit]) -> Option<&Toolkit> {
    let order = [ToolkitRoute::CudaPath, ToolkitRoute::FirstOnPath, ToolkitRoute::DefaultFolder];
    order.iter().find_map(|route| toolkits.iter().find(|toolkit| toolkit.found_by.contains(route)))
}

/// `cupy-cuda12x` takes any toolkit of its major, and `cupy-cuda102` exactly one.
fn fits(cupy: &Package, wanted: &Version, toolkit: &Toolkit) -> bool {
    let exact = cupy.name.ends_with(|c: char| c.is_ascii_digit());
    toolkit
        .version
        .as_ref()
        .is_some_and(|version| version.major() == wanted.major() && (!exact || version.minor() == wanted.minor()))
}

fn fixes(scope: &Scope, cupy: &Package, wanted: &Version, installed: Option<&Toolkit>) -> Vec<Fix> {
    let from_wheels = kb::recipe(&cupy.name).map(|recipe| recipes::fixes(scope, recipe));
    let toolkit = installed.map_or_else(
        || Fix::single(toolkit::install(scope.machine, wanted)),
        |toolkit| put_first(scope.machine, toolkit),
    );
    from_wheels.into_iter().flatten().chain([toolkit]).collect()
}
