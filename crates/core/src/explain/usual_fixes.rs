//! The fixes for a cause that only a message points at, for as much of the hardware as is known.

use crate::Version;
use crate::diagnose::{Machine, Scope};
use crate::finding::{Cause, Fix, Step};
use crate::fixes::ladder::{self, Depth};
use crate::fixes::rebuild::rebuild;
use crate::fixes::{Line, driver, packages, system, toolkit, torch};
use crate::kb::{self, Role};
use crate::snapshot::Package;
use crate::text::t;

/// `has_own`: the entry has a fix for this very message, so advice of a general kind would add nothing.
/// `on_gpu`: the message is an error of CUDA itself.
pub(super) fn usual_fixes(
    scope: &Scope,
    cause: Cause,
    culprit: Option<&Package>,
    has_own: bool,
    on_gpu: bool,
) -> Vec<Fix> {
    let (machine, os) = (scope.machine, &scope.machine.snapshot.os);
    let general = |text| Vec::from_iter((!has_own).then(|| Fix::single(Step::new(text))));
    let blamed = culprit.or(scope.torch());
    match cause {
        Cause::GpuTooNew | Cause::GpuTooOld | Cause::CpuOnlyBuild => another_build(scope, blamed),
        Cause::ArchNotBuilt => match culprit {
            Some(package) if !torch::is_family(package) => {
                vec![rebuild(scope, package), packages::find_build(scope, package)]
            }
            _ => vec![rebuild(scope, &unnamed())],
        },
        Cause::DriverTooOld | Cause::PtxTooNew | Cause::DriverLacksFeature => newer_driver(scope, blamed),
        Cause::DriverMissing => vec![driver::install(machine)],
        Cause::DriverMismatch | Cause::DriverWedged => vec![driver::restart(machine), driver::reinstall(machine)],
        Cause::StubDriver => general(t!("step-drop-stubs")),
        Cause::ForwardCompat => [general(t!("step-remove-compat")), newer_driver(scope, None)].concat(),
        Cause::FabricManager => vec![system::fabric_manager(machine)],
        Cause::GpuHidden if machine.snapshot.os.container.is_some() => vec![system::container_access(machine)],
        Cause::GpuHidden => general(t!("step-check-visible-devices")),
        Cause::GpuBusy => general(t!("step-find-holders")),
        Cause::NoNvidiaGpu => system::without_gpu(),
        Cause::PageFile => vec![system::page_file(machine)],
        Cause::PackageMismatch => match culprit {
            Some(package) if package.name == "torch" => vec![packages::reinstall(scope, package)],
            Some(package) => {
                vec![torch::match_companion(scope, package).unwrap_or_else(|| packages::find_build(scope, package))]
            }
            None if has_own => Vec::new(),
            None => vec![Fix::single(Step::new(t!("step-list-mismatches")).run(os, &packages::check(scope)))],
        },
        Cause::BrokenInstall if on_gpu => ladder::rungs(scope, blamed.unwrap_or(&unnamed()), Depth::Driver),
        Cause::BrokenInstall => vec![packages::reinstall(scope, blamed.unwrap_or(&unnamed()))],
        Cause::LibraryMissing => general(t!("step-name-the-library")),
        Cause::LibraryShadowed => general(t!("step-clear-search-path")),
        Cause::ToolkitMismatch => match blamed.and_then(Package::cuda).or(scope.torch().and_then(Package::cuda)) {
            Some(cuda) => vec![matching_toolkit(machine, cuda)],
            None => general(t!("step-toolkit-first")),
        },
        Cause::HostCompiler => general(t!("step-supported-compiler")),
        Cause::GpuLacksFeature => general(t!("step-switch-feature-off")),
        Cause::BadSetting => general(t!("step-remove-setting")),
        Cause::NotEnvironment => general(t!("step-debug-program")),
        // No entry names these.
        Cause::NotInstalled | Cause::OwnEntry | Cause::OtherPython | Cause::OtherMachine | Cause::Unexplained => {
            Vec::new()
        }
    }
}

pub(super) fn matching_toolkit(machine: &Machine, cuda: &Version) -> Fix {
    Fix::new(t!("fix-matching-toolkit", cuda), [toolkit::install(machine, cuda), Step::new(t!("step-toolkit-first"))])
}

fn unnamed() -> Package {
    Package { name: t!("the-package").value, ..Package::default() }
}

fn another_build(scope: &Scope, package: Option<&Package>) -> Vec<Fix> {
    match package {
        Some(package) if torch::is_family(package) && scope.machine.strongest().is_some() => {
            vec![torch::switch_by_any_means(scope)]
        }
        Some(package) if torch::is_family(package) => {
            vec![Fix::single(Step::new(t!("step-name-the-gpu")).link("https://pytorch.org/get-started/locally/"))]
        }
        Some(package) => vec![packages::find_build(scope, package)],
        None => {
            let list = Line::python(scope.environment).args(["-m", "pip", "list"]);
            vec![Fix::single(Step::new(t!("step-name-the-package")).run(&scope.machine.snapshot.os, &list))]
        }
    }
}

/// A driver for the CUDA that the culprit or the toolkit is of, else the newest kind that supports the GPU.
fn newer_driver(scope: &Scope, culprit: Option<&Package>) -> Vec<Fix> {
    let machine = scope.machine;
    let toolkits = machine.snapshot.toolkits.iter().filter_map(|toolkit| toolkit.version.as_ref());
    let wanted = culprit
        .and_then(Package::cuda)
        .or(toolkits.max())
        .filter(|cuda| machine.cuda.as_ref().is_none_or(|supported| supported < *cuda));
    let update = wanted.and_then(|cuda| driver::update(machine, cuda)).or_else(|| driver::newest(machine));
    let is_addon = |package: &&Package| kb::known_package(&package.name).is_none_or(|known| known.role != Role::Nvidia);
    let older =
        culprit.filter(is_addon).filter(|_| machine.cuda.is_some()).and_then(|package| {
            match torch::is_family(package) {
                true => torch::switch(scope),
                false => Some(packages::find_build(scope, package)),
            }
        });
    let is_known_to_run = older.as_ref().is_some_and(|fix| fix.kind() == "cuda-build");
    if is_known_to_run { [older, update] } else { [update, older] }.into_iter().flatten().collect()
}
