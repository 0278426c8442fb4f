//! nvcc has no C++ compiler, or one that it rejects. Only compiling suffers.

use crate::Version;
use crate::diagnose::Machine;
use crate::finding::{Cause, Finding, Fix, Severity};
use crate::fixes::variables::Change;
use crate::fixes::{toolkit, variables};
use crate::plan::compiling::{self, NVCC_FLAGS, compiler_in, without_compiler};
use crate::text::t;

pub(super) fn check(machine: &Machine) -> Option<Finding> {
    let snapshot = machine.snapshot;
    snapshot.gpus.first().filter(|_| !compiling::is_left_to_environments(snapshot))?;
    let toolkit = snapshot.toolkits.iter().find(|toolkit| toolkit.in_use && toolkit.nvcc.is_some())?;
    let cuda = toolkit.version.as_ref()?;
    let of_toolkit = t!("evidence-toolkit", version = cuda, path = toolkit.path);
    let mut flags = NVCC_FLAGS.into_iter().rev().filter_map(|name| machine.variable(name));
    let named = flags.clone().find_map(compiler_in);
    // After a trial of the fix, only the variable has changed.
    let listed = snapshot.compilers.iter().find(|compiler| Some(&*compiler.path) == named);

    let Some(compiler) = listed.or(snapshot.host_compiler.as_ref()) else {
        let finding = match named {
            _ if machine.is_paste() => return None,
            Some(name) => Finding::new(Cause::HostCompiler, t!("host-compiler-absent", name))
                .severity(Severity::Warning)
                .fixes(accepted(machine, cuda)),
            None => Finding::new(Cause::HostCompiler, t!("host-compiler-missing", cuda))
                .severity(Severity::Note)
                .fixes(toolkit::install_any_compiler(machine, cuda).map(Fix::single)),
        };
        return Some(finding.evidence([of_toolkit]));
    };
    let version = compiler.version.as_ref()?;
    // Debian's and Ubuntu's own nvcc, in /usr/bin, is a script that picks a compiler which it accepts.
    let picks_its_own = toolkit.path == "/usr" && named.is_none();
    let is_another = named.is_some_and(|name| !compiler.path.contains(name));
    let is_waived = flags.any(|flags| flags.contains("-allow-unsupported"));
    if !compiling::is_too_new(compiler, cuda)? || picks_its_own || is_another || is_waived {
        return None;
    }
    let finding = Finding::new(Cause::HostCompiler, t!("host-compiler-too-new", cuda, version))
        .severity(Severity::Warning)
        .likely_unless(false)
        .evidence([of_toolkit, t!("evidence-compiler", version, path = compiler.path)])
        .dead_ends([t!("dead-allow-unsupported")])
        .fixes(accepted(machine, cuda));
    Some(finding)
}

/// A compiler that is on the disk, else the distribution's, else conda's.
fn accepted(machine: &Machine, cuda: &Version) -> Option<Fix> {
    if machine.snapshot.os.is_windows() {
        return toolkit::install_msvc(machine, cuda).map(Fix::single);
    }
    let naming = |path: &str| {
        let names_one = |name: &&str| machine.variable(name).and_then(compiler_in).is_some();
        let name = NVCC_FLAGS.into_iter().rfind(names_one).unwrap_or(NVCC_FLAGS[0]);
        let flags = format!("-ccbin {path} {}", without_compiler(machine.variable(name).unwrap_or_default()));
        [(name, Change::Set(flags.trim_end().into()))]
    };
    if let Some(compiler) = toolkit::accepted_compiler(machine, cuda) {
        let gcc = compiler.version.as_ref()?.major();
        return Some(variables::change(machine, t!("fix-gcc", gcc), &naming(&compiler.path)));
    }
    match toolkit::install_gcc(machine, cuda) {
        // Only the user can tell that it has been installed.
        Some((install, gcc)) => {
            Some(variables::suggest(machine, t!("fix-gcc", gcc), &naming(&format!("g++-{gcc}"))).after([install]))
        }
        None => toolkit::gcc_by_conda(machine, cuda),
    }
}
