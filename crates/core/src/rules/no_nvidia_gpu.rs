//! There is no NVIDIA GPU.

use crate::diagnose::Machine;
use crate::finding::{Cause, Finding, Severity};
use crate::fixes::system;
use crate::kb::code;
use crate::snapshot::Status;
use crate::text::{list, t};

pub(super) fn check(machine: &Machine) -> Option<Finding> {
    let snapshot = machine.snapshot;
    if !snapshot.gpus.is_empty() || snapshot.os.is_wsl() {
        return None;
    }
    if is_switched_off(machine) {
        let evidence = [t!("evidence-empty-bus"), t!("evidence-absent-gpus", gpus = list(&snapshot.bus.absent_gpus))];
        let finding = Finding::new(Cause::NoNvidiaGpu, t!("no-nvidia-gpu-now")).evidence(evidence);
        return Some(finding.fixes(system::without_gpu().into_iter().rev()));
    }
    // Any other answer comes from a driver that has a GPU to complain about.
    let init = snapshot.driver.init.as_ref()?;
    let finds_nothing = match (init.status, init.code) {
        (Status::NotFound | Status::Passed, _) | (Status::Failed, None | Some(code::NO_DEVICE)) => true,
        (_, Some(code::STUB_LIBRARY)) => snapshot.bus.readable,
        _ => false,
    };
    let nvml_has_gpu = [code::NVML_VERSION_MISMATCH, code::NVML_GPU_IS_LOST].map(Some).contains(&machine.nvml_code());
    if !finds_nothing || nvml_has_gpu {
        return None;
    }

    if snapshot.os.submits_jobs {
        let finding = Finding::new(Cause::NoNvidiaGpu, t!("no-gpu-on-login-node")).severity(Severity::Note);
        return Some(finding.evidence([t!("evidence-srun")]).fixes([system::on_compute_node(machine)]));
    }
    if !snapshot.bus.readable {
        let finding = Finding::new(Cause::NoNvidiaGpu, t!("no-nvidia-gpu-unsure")).possible(t!("settle-no-gpu"));
        let container = snapshot.os.container.as_ref().map(|_| system::container_access(machine));
        return Some(finding.evidence(machine.driver_evidence()).fixes(container).fixes(system::without_gpu()));
    }
    let others = &snapshot.bus.other_gpus;
    let finding = Finding::new(Cause::NoNvidiaGpu, t!("no-nvidia-gpu"))
        .evidence([t!("evidence-empty-bus")])
        .evidence((!others.is_empty()).then(|| t!("evidence-other-gpus", makers = list(others))))
        .dead_ends([t!("dead-software-without-gpu")])
        .fixes(system::without_gpu());
    Some(finding)
}

/// Windows remembers a GPU that is not on the bus now. What its leftover driver answers then says nothing more.
pub(super) fn is_switched_off(machine: &Machine) -> bool {
    let snapshot = machine.snapshot;
    snapshot.gpus.is_empty()
        && snapshot.bus.readable
        && !snapshot.bus.absent_gpus.is_empty()
        && snapshot.driver.init.is_some()
}
