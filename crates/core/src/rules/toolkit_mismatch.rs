//! The toolkit in use does not fit the GPU or the driver. Wheels bring their own CUDA, so only compiling suffers.

use crate::Version;
use crate::diagnose::Machine;
use crate::finding::{Cause, Finding, Fix, Severity};
use crate::fixes::variables::Change;
use crate::fixes::{driver, toolkit, variables};
use crate::kb;
use crate::plan::compiling;
use crate::snapshot::{Toolkit, ToolkitKind, parent};
use crate::text::t;

pub(super) fn check(machine: &Machine) -> Option<Finding> {
    if compiling::is_left_to_environments(machine.snapshot) {
        return None;
    }
    let toolkit = machine.snapshot.toolkits.iter().find(|toolkit| toolkit.in_use && toolkit.nvcc.is_some())?;
    let version = toolkit.version.as_ref()?;
    let architecture = kb::architecture(machine.strongest()?.sm())?;
    let runs = |version: &Version| machine.cuda.as_ref().is_none_or(|cuda| *cuda >= kb::least_cuda_for_build(version));
    let fits = |version: &Version| architecture.nearest_toolkit(version) == *version && runs(version);
    if fits(version) {
        return None;
    }

    let (gpu, nearest) = (machine.gpu_label(), architecture.nearest_toolkit(version));
    let (text, update) = match nearest.cmp(version) {
        std::cmp::Ordering::Greater => (t!("toolkit-predates-gpu", version, gpu, nearest), None),
        std::cmp::Ordering::Less => (t!("toolkit-dropped-gpu", version, gpu, nearest), None),
        std::cmp::Ordering::Equal => {
            (t!("toolkit-beyond-driver", version, driver = machine.driver_label()), driver::update(machine, version))
        }
    };
    let usable = |other: &&Toolkit| other.kind == ToolkitKind::System && other.nvcc.is_some();
    let others =
        machine.snapshot.toolkits.iter().filter(usable).filter(|other| other.version.as_ref().is_some_and(fits));
    let wanted = architecture.nearest_toolkit(machine.cuda.as_ref().unwrap_or(version));
    let fix = match others.max_by_key(|other| &other.version) {
        _ if toolkit.kind == ToolkitKind::Conda && wanted.major() >= 12 => {
            toolkit::exchange_by_conda(machine, toolkit.environment.as_ref().unwrap_or(&toolkit.path), &wanted)
        }
        Some(other) => put_first(machine, other),
        None => Fix::single(toolkit::install(machine, &wanted)),
    };
    let finding = Finding::new(Cause::ToolkitMismatch, text)
        .severity(Severity::Warning)
        .likely_unless(false)
        .evidence([t!("evidence-toolkit", version, path = toolkit.path)])
        .fixes([fix])
        .fixes(update);
    Some(finding)
}

/// Makes a toolkit the one that compilers and the loader find first.
pub(super) fn put_first(machine: &Machine, toolkit: &Toolkit) -> Fix {
    let version = toolkit.version.as_ref().map_or("", Version::as_str);
    let summary = t!("fix-use-toolkit", version, path = toolkit.path);
    let windows = machine.snapshot.os.is_windows();
    let mut changes = vec![("CUDA_PATH", Change::Set(toolkit.path.clone()))];
    if !windows || machine.variable("CUDA_HOME").is_some() {
        changes.push(("CUDA_HOME", Change::Set(toolkit.path.clone())));
    }
    let libraries = if windows { "PATH" } else { "LD_LIBRARY_PATH" };
    let mut folders: Vec<_> = [("PATH", &toolkit.nvcc), (libraries, &toolkit.nvrtc)]
        .into_iter()
        .filter_map(|(name, file)| Some((name, parent(file.as_ref()?))))
        .collect();
    folders.dedup();
    changes.extend(folders.into_iter().map(|(name, folder)| (name, Change::Prepend(folder.into()))));
    variables::change(machine, summary, &changes)
}
