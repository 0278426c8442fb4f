//! Which toolkit and compiler go with an environment's torch, the GPU and each other.

use cudamedic_fatbin::Sm;

use crate::Version;
use crate::diagnose::{Machine, Scope};
use crate::finding::{Cause, Finding};
use crate::kb;
use crate::snapshot::{BuildTools, CompilerKind, Environment, HostCompiler, Package, Paste, Snapshot, Toolkit};

pub(crate) const ARCHITECTURES: &str = "TORCH_CUDA_ARCH_LIST";
pub(crate) const NVCC_FLAGS: [&str; 2] = ["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"];
const COMPILER_FLAGS: [&str; 2] = ["-ccbin", "--compiler-bindir"];
/// `c10/util/C++17.h` in PyPI's torch 2.8.0 stops an older one.
const LEAST_GCC_FOR_TORCH: u32 = 9;

/// Why a compiler will not do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Objection {
    TooNew,
    TooOld,
    /// It uses the system's headers, which declare functions otherwise than the toolkit's do.
    SystemHeaders,
}

/// Whether a finding is about building an extension, or about the torch or Python that a build starts from.
pub fn concerns_build(finding: &Finding) -> bool {
    use Cause::*;
    let is_its = match finding.culprit.as_deref() {
        None => matches!(finding.cause, ToolkitMismatch | HostCompiler | ArchNotBuilt | LibraryMissing | BrokenInstall),
        Some(name) => ["python", "ninja", "setuptools"].contains(&name),
    };
    finding.environment.is_some() && (is_its || finding.is_error() && finding.concerns("torch"))
}

/// An environment's tools, if the user asks about them: outright, or with the error of a build.
pub(crate) fn asked<'a>(snapshot: &Snapshot, environment: &'a Environment) -> Option<&'a BuildTools> {
    let is_meant = || snapshot.environments_in_focus().map(|it| &it.path).eq([&environment.path]);
    let has_error = snapshot.paste.as_ref().is_some_and(Paste::is_of_build);
    environment.build.as_ref().filter(|build| build.asked || has_error && is_meant())
}

/// Whether the machine's own choice of tools does not matter, since each environment's is judged or has been made.
pub(crate) fn is_left_to_environments(snapshot: &Snapshot) -> bool {
    let is_set_up = |environment: &Environment| environment.build.as_ref().is_some_and(|build| build.is_set_up);
    snapshot.environments.iter().any(|environment| asked(snapshot, environment).is_some())
        || !snapshot.environments.is_empty() && snapshot.environments_in_focus().all(is_set_up)
}

pub(crate) fn knows(cuda: &Version, sm: Sm) -> bool {
    kb::architecture(sm).is_none_or(|architecture| architecture.nearest_toolkit(cuda) == *cuda)
}

pub(crate) fn driver_runs(machine: &Machine, cuda: &Version) -> bool {
    machine.cuda.as_ref().is_none_or(|supported| *supported >= kb::least_cuda_for_build(cuda))
}

/// Whether a toolkit compiles for the GPU, in torch's CUDA major, what the driver can run.
pub(crate) fn suits(scope: &Scope, toolkit: &Toolkit) -> bool {
    let Some(version) = toolkit.version.as_ref().filter(|_| toolkit.nvcc.is_some()) else { return false };
    toolkit.environment.as_ref().is_none_or(|path| *path == scope.environment.path)
        && scope.machine.strongest().is_none_or(|card| knows(version, card.sm()))
        && match scope.torch().and_then(Package::cuda) {
            Some(cuda) => cuda.major() == version.major(),
            None => driver_runs(scope.machine, version),
        }
}

/// The release to install: torch's own CUDA, else the driver's, held to those that know the GPU.
pub(crate) fn wanted_toolkit(scope: &Scope) -> Option<Version> {
    // Some drivers report a CUDA that had no toolkit.
    let released = || kb::cuda_releases().iter().filter(|row| row.max_gcc.is_some()).map(|row| &row.cuda);
    let wanted = match (scope.torch().and_then(Package::cuda), &scope.machine.cuda) {
        (Some(cuda), _) if cuda.precision() > 1 => cuda,
        (Some(cuda), _) => released().rfind(|it| it.major() == cuda.major())?,
        (None, limit) => released().rfind(|it| limit.as_ref().is_none_or(|limit| *it <= limit))?,
    };
    let architecture = scope.machine.strongest().and_then(|card| kb::architecture(card.sm()));
    Some(architecture.map_or_else(|| wanted.release(), |architecture| architecture.nearest_toolkit(wanted).release()))
}

/// The architectures in a list of torch's. `None` where it has names such as `Ampere`, which torch expands itself.
pub(crate) fn listed(architectures: &str) -> Option<Vec<Sm>> {
    let words = architectures.split([';', ' ']).filter(|word| !word.is_empty());
    words.map(|word| word.trim_end_matches("+PTX").trim_end_matches(['a', 'f']).parse().ok()).collect()
}

/// Whether code that is built for this list runs on a GPU.
pub(crate) fn serves(architectures: &str, gpu: Sm) -> bool {
    let runs = |word: &str| {
        let Some(&[sm]) = listed(word).as_deref() else { return !word.is_empty() };
        sm <= gpu && (word.ends_with("+PTX") || sm.number() / 10 == gpu.number() / 10)
    };
    architectures.split([';', ' ']).any(runs)
}

pub(crate) fn is_too_new(compiler: &HostCompiler, cuda: &Version) -> Option<bool> {
    let (version, release) = (compiler.version.as_ref()?, kb::cuda_release(cuda)?);
    Some(match compiler.kind {
        CompilerKind::Gcc => version.major() > release.max_gcc?,
        CompilerKind::Msvc => {
            version.major().saturating_mul(100).saturating_add(version.minor()) > release.max_msc_ver?
        }
        CompilerKind::Clang => false,
    })
}

/// `max_glibc` is that of the toolkit for `cuda`.
pub(crate) fn objection(
    scope: &Scope,
    compiler: &HostCompiler,
    cuda: &Version,
    max_glibc: Option<&Version>,
) -> Option<Objection> {
    let is_old = |version: &Version| compiler.kind == CompilerKind::Gcc && version.major() < LEAST_GCC_FOR_TORCH;
    let has_new_torch = scope.torch().and_then(Package::release).is_some_and(|it| it >= Version::new(&[2, 8]));
    let mut flags = NVCC_FLAGS.iter().filter_map(|name| scope.variable(name));
    if clashes_with_glibc(scope.machine, max_glibc) && !compiler.has_own_headers {
        Some(Objection::SystemHeaders)
    } else if is_too_new(compiler, cuda) == Some(true) && !flags.any(|it| it.contains("-allow-unsupported")) {
        Some(Objection::TooNew)
    } else {
        (has_new_torch && compiler.version.as_ref().is_some_and(is_old)).then_some(Objection::TooOld)
    }
}

pub(crate) fn clashes_with_glibc(machine: &Machine, max_glibc: Option<&Version>) -> bool {
    machine.snapshot.os.glibc.as_ref().zip(max_glibc).is_some_and(|(glibc, most)| glibc.release() > *most)
}

/// The compiler that nvcc's flags name.
pub fn compiler_in(flags: &str) -> Option<&str> {
    let words = flags.split([' ', '=']).filter(|word| !word.is_empty());
    words.skip_while(|word| !COMPILER_FLAGS.contains(word)).nth(1)
}

/// nvcc's flags without those that name a compiler.
pub(crate) fn without_compiler(flags: &str) -> String {
    let (mut words, mut kept) = (flags.split_whitespace(), Vec::new());
    while let Some(word) = words.next() {
        if COMPILER_FLAGS.contains(&word) {
            words.next();
        } else if !word.split_once('=').is_some_and(|(flag, _)| COMPILER_FLAGS.contains(&flag)) {
            kept.push(word);
        }
    }
    kept.join(" ")
}

/// `/usr/bin/gcc-12` for `/usr/bin/g++-12`.
pub fn c_compiler(cxx: &str) -> String {
    cxx.rsplit_once("g++").map_or_else(|| cxx.to_owned(), |(start, end)| format!("{start}gcc{end}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_serves_a_gpu_of_the_same_generation_or_by_ptx() {
        let serves_4090 = |list| serves(list, Sm::from_number(89));
        assert!(serves_4090("7.5;8.6") && serves_4090("7.5+PTX") && serves_4090("Ada"));
        assert!(!serves_4090("7.5 9.0a;") && !serves_4090("12.0+PTX"));
    }

    #[test]
    fn only_the_compiler_leaves_nvccs_flags() {
        assert_eq!(without_compiler(" -ccbin g++-14 -t 4 --compiler-bindir=/a"), "-t 4");
        assert_eq!(compiler_in("-t 4 -ccbin=/a/g++"), Some("/a/g++"));
    }
}
