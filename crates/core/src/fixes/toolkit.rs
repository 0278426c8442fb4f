//! Guides the installation of a CUDA toolkit and of its C++ compiler.

use super::Line;
use super::distribution::Distribution;
use crate::Version;
use crate::diagnose::Machine;
use crate::finding::{Fix, Step};
use crate::kb;
use crate::plan::Goal;
use crate::plan::compiling;
use crate::snapshot::{HostCompiler, Os};
use crate::text::{Text, t};

pub(super) const ARCHIVE: &str = "https://developer.nvidia.com/cuda-toolkit-archive";
const BUILD_TOOLS: &str = "https://visualstudio.microsoft.com/visual-cpp-build-tools/";

/// Where only the major of `wanted` is given, any toolkit of it will do, and the step names one that the driver suits.
pub(crate) fn install(machine: &Machine, wanted: &Version) -> Step {
    let os = &machine.snapshot.os;
    let suits =
        |cuda: &&Version| cuda.major() == wanted.major() && machine.cuda.as_ref().is_none_or(|limit| *cuda <= limit);
    // Some drivers report a CUDA that had no toolkit.
    let released = kb::cuda_releases().iter().rev().filter(|release| release.max_gcc.is_some());
    let cuda = released.map(|release| &release.cuda).find(suits).filter(|_| wanted.precision() == 1).unwrap_or(wanted);
    let line =
        Distribution::of(os).and_then(|distribution| distribution.toolkit(cuda)).filter(|_| cuda.precision() > 1);
    let step = match line {
        Some(line) => Step::new(t!("step-install-toolkit-package", cuda)).run(os, &line),
        None => Step::new(t!("step-install-toolkit", cuda)),
    };
    step.link(ARCHIVE).by_administrator().reaches(machine.unmet(Goal::Toolkit { version: wanted.clone() }))
}

/// Where NVIDIA's installer puts it.
pub(super) fn usual_folder(os: &Os, cuda: &Version) -> String {
    match os.is_windows() {
        true => format!(r"C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v{}", cuda.release()),
        false => format!("/usr/local/cuda-{}", cuda.release()),
    }
}

/// What [`Toolkit::max_glibc`](crate::snapshot::Toolkit) will be for one that is yet to be installed.
/// <https://github.com/NVIDIA/cuda-samples/issues/378>, <https://github.com/ggml-org/llama.cpp/issues/17615>
pub(super) fn max_glibc(cuda: &Version) -> Option<Version> {
    match (cuda.major(), cuda.minor()) {
        (..13, _) => Some(Version::new(&[2, 40])),
        (13, 0 | 1) => Some(Version::new(&[2, 41])),
        _ => None,
    }
}

/// Installs Microsoft's compiler, in an edition that the toolkit for `cuda` accepts.
pub(crate) fn install_msvc(machine: &Machine, cuda: &Version) -> Option<Step> {
    let edition = kb::cuda_release(cuda)?.max_visual_studio.as_ref()?;
    let step = Step::new(t!("step-install-msvc", edition)).link(BUILD_TOOLS);
    Some(step.by_administrator().reaches(machine.unmet(Goal::Compiler)))
}

/// Installs the newest g++ that the toolkit for `cuda` accepts and the distribution has, and gives its version.
pub(crate) fn install_gcc(machine: &Machine, cuda: &Version) -> Option<(Step, u32)> {
    let (os, most) = (&machine.snapshot.os, kb::cuda_release(cuda)?.max_gcc?);
    let distribution = Distribution::of(os)?;
    let release = os.name.iter().flat_map(|name| name.split(' ')).find_map(Version::leading)?;
    let packaged = match (os.distribution.first()?.as_str(), release.major(), release.minor()) {
        ("debian", 11, _) => 9..=10,
        ("debian", 12, _) => 11..=12,
        ("debian", 13, _) => 12..=14,
        ("ubuntu", 20, 4) => 7..=10,
        ("ubuntu", 22, 4) => 9..=12,
        ("ubuntu", 24, 4) => 9..=14,
        _ => return None,
    };
    let gcc = packaged.rev().find(|gcc| *gcc <= most)?;
    Some((Step::new(t!("step-install-gcc", gcc)).run(os, &distribution.compiler(Some(gcc))?), gcc))
}

/// The newest of the machine's g++ that the toolkit for `cuda` accepts.
pub(crate) fn accepted_compiler<'a>(machine: &Machine<'a>, cuda: &Version) -> Option<&'a HostCompiler> {
    let accepted = machine.snapshot.compilers.iter().filter(|it| compiling::is_too_new(it, cuda) == Some(false));
    accepted.max_by_key(|compiler| &compiler.version)
}

/// conda's gcc, in front of the system's in one terminal.
pub(crate) fn gcc_by_conda(machine: &Machine, cuda: &Version) -> Option<Fix> {
    let gcc = kb::cuda_release(cuda)?.max_gcc?;
    let steps = stacked(machine, t!("step-conda-gcc", gcc), &format!("gcc-{gcc}"), [format!("gxx={gcc}")]);
    Some(Fix::new(t!("fix-conda-gcc", gcc), steps))
}

/// conda's toolkit, in front of any other in one terminal. conda-forge has none before CUDA 12.
pub(crate) fn toolkit_by_conda(machine: &Machine, cuda: &Version) -> Option<Fix> {
    let specs = ["cuda-nvcc".into(), "cuda-libraries-dev".into(), format!("cuda-version={cuda}")];
    let steps = stacked(machine, t!("step-conda-nvcc", cuda), &format!("cuda-{cuda}"), specs);
    (cuda.major() >= 12 && !machine.snapshot.os.is_windows()).then(|| Fix::new(t!("fix-conda-nvcc", cuda), steps))
}

fn stacked(machine: &Machine, title: Text, name: &str, specs: impl IntoIterator<Item = String>) -> [Step; 2] {
    let create = Line::new(["conda", "create", "--name", name, "--override-channels", "--channel", "conda-forge"]);
    let (os, stack) = (&machine.snapshot.os, Line::new(["conda", "activate", "--stack", name]));
    [Step::new(title).run(os, &create.args(specs)), Step::new(t!("step-conda-stack")).run(os, &stack)]
}

/// Has conda exchange the toolkit in one of its own prefixes.
pub(crate) fn exchange_by_conda(machine: &Machine, prefix: &str, cuda: &Version) -> Fix {
    let own = machine.snapshot.environments.iter().find(|environment| environment.path == prefix);
    let program = own.and_then(|environment| environment.tools.conda.as_deref()).unwrap_or("conda");
    let line = Line::new([program, "install", "--prefix", prefix, "--channel", "conda-forge", "cuda-nvcc"]);
    let step =
        Step::new(t!("step-conda-nvcc", cuda)).run(&machine.snapshot.os, &line.args([format!("cuda-version={cuda}")]));
    Fix::new(t!("fix-conda-nvcc", cuda), [step])
}

/// Installs the system's usual compiler, where there is none at all.
pub(crate) fn install_any_compiler(machine: &Machine, cuda: &Version) -> Option<Step> {
    let os = &machine.snapshot.os;
    if os.is_windows() {
        return install_msvc(machine, cuda);
    }
    let line = Distribution::of(os).and_then(|distribution| distribution.compiler(None));
    let step = line.iter().fold(Step::new(t!("step-install-compiler")), |step, line| step.run(os, line));
    Some(step.by_administrator().reaches(Goal::Compiler))
}
