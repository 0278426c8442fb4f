//! Guides the steps that concern the rest of the system.

use super::{Line, driver};
use crate::Version;
use crate::diagnose::Machine;
use crate::finding::{Fix, Step};
use crate::plan::Goal;
use crate::snapshot::Package;
use crate::text::t;

const CONTAINER_GUIDE: &str =
    "https://docs.nvidia.com/datacenter/cloud-native/container-toolkit/latest/install-guide.html";
const FABRIC_MANAGER_GUIDE: &str = "https://docs.nvidia.com/datacenter/tesla/fabric-manager-user-guide/";
const PAGE_FILE_GUIDE: &str =
    "https://learn.microsoft.com/en-us/troubleshoot/windows-client/performance/introduction-to-the-page-file";
const VC_RUNTIME: &str = "https://learn.microsoft.com/en-us/cpp/windows/latest-supported-vc-redist";
const LONG_PATHS_GUIDE: &str = "https://learn.microsoft.com/en-us/windows/win32/fileio/maximum-file-path-limitation";

/// Windows' limit on a path, which counts a closing zero.
const MAX_PATH: usize = 260;

/// The commands are for the host, which runs Linux whatever is inside. Docker Desktop needs only the last step.
pub(crate) fn container_access(machine: &Machine) -> Fix {
    let os = &machine.snapshot.os;
    let install = Step::new(t!("step-container-toolkit")).link(CONTAINER_GUIDE).by_administrator();
    let for_docker = (os.container.as_deref() == Some("docker") && !machine.has_windows_driver()).then(|| {
        let configure = Line::new(["sudo", "nvidia-ctk", "runtime", "configure", "--runtime=docker"]);
        let restart = Line::new(["sudo", "systemctl", "restart", "docker"]);
        [
            Step::new(t!("step-configure-docker")).run(os, &configure),
            Step::new(t!("step-restart-docker")).run(os, &restart),
        ]
    });
    Fix::new(t!("fix-container"), [install])
        .then(for_docker.into_iter().flatten())
        .then([Step::new(t!("step-container-gpus"))])
}

/// The first runtime that knows the layout of `std::mutex` in what Visual Studio 17.10 and later compile.
/// <https://github.com/pytorch/pytorch/pull/196987>
pub(crate) fn least_vc_runtime() -> Version {
    Version::new(&[14, 40])
}

pub(crate) fn vc_runtime(machine: &Machine) -> Fix {
    let at_least = least_vc_runtime();
    let step = Step::new(t!("step-vc-runtime", version = at_least)).link(VC_RUNTIME).by_administrator();
    Fix::single(step.reaches(machine.unmet(Goal::VcRuntime { at_least })))
}

pub(crate) fn fabric_manager(machine: &Machine) -> Fix {
    let install = Step::new(t!("step-install-fabric-manager", driver = machine.driver_label()));
    let start = Line::new(["sudo", "systemctl", "enable", "--now", "nvidia-fabricmanager"]);
    let start = Step::new(t!("step-start-fabric-manager")).run(&machine.snapshot.os, &start);
    Fix::new(t!("fix-fabric-manager"), [install.link(FABRIC_MANAGER_GUIDE).by_administrator(), start])
}

pub(crate) fn page_file(machine: &Machine) -> Fix {
    let open = Line::new(["SystemPropertiesPerformance.exe"]);
    let switch =
        Step::new(t!("step-page-file")).run(&machine.snapshot.os, &open).link(PAGE_FILE_GUIDE).by_administrator();
    Fix::new(t!("fix-page-file"), [switch.reaches(machine.unmet(Goal::PageFile)), driver::restart_step(machine)])
}

/// Where a file of the package has a longer path than Windows allows, so that a reinstall would fail at it again.
pub(super) fn long_paths_for(machine: &Machine, package: &Package) -> Option<Step> {
    let os = &machine.snapshot.os;
    os.windows.as_ref().filter(|windows| windows.long_paths == Some(false))?;
    package.file_problems().iter().find(|problem| problem.path.encode_utf16().count() >= MAX_PATH)?;
    let key = r"HKLM\SYSTEM\CurrentControlSet\Control\FileSystem";
    let line = Line::new(["reg", "add", key, "/v", "LongPathsEnabled", "/t", "REG_DWORD", "/d", "1", "/f"]);
    let step = Step::new(t!("step-long-paths", package = package.name)).run(os, &line).link(LONG_PATHS_GUIDE);
    Some(step.by_administrator().reaches(Goal::LongPaths))
}

pub(crate) fn without_gpu() -> Vec<Fix> {
    [t!("step-without-gpu"), t!("step-find-gpu")].map(|text| Fix::single(Step::new(text))).into()
}

/// A job gets no GPU unless it asks for one. <https://slurm.schedmd.com/gres.html>
pub(crate) fn on_compute_node(machine: &Machine) -> Fix {
    let shell = Line::new(["srun", "--gres=gpu:1", "--pty", "bash"]);
    Fix::single(Step::new(t!("step-compute-node")).run(&machine.snapshot.os, &shell))
}

pub(crate) fn jetpack() -> Fix {
    Fix::single(Step::new(t!("step-jetpack")).link("https://developer.nvidia.com/embedded/jetpack"))
}
