//! The rules, one file for each. Each list is in order of depth: a fault comes before its consequences.

mod bad_setting;
mod broken_install;
mod cannot_compile;
mod cpu_framework;
mod cpu_only_build;
mod cupy_toolkit;
mod driver_compiler;
mod driver_mismatch;
mod driver_missing;
mod driver_too_old;
mod driver_wedged;
mod dropped_by_cuda;
mod fabric_manager;
mod failed_test;
mod forced_library;
mod forward_compat;
mod gpu_busy;
mod gpu_hidden;
mod hidden_package;
mod host_compiler;
mod library_missing;
mod library_shadowed;
mod lost_python;
mod namesake;
mod needs_newer_driver;
mod no_code_for_gpu;
mod no_nvidia_gpu;
mod old_vc_runtime;
pub(crate) mod other_interpreter;
mod package_mismatch;
mod page_file;
mod python_headers;
mod stub_driver;
mod toolkit_mismatch;
mod twin_packages;
mod wsl;

use crate::diagnose::{Machine, Scope};
use crate::finding::Finding;

/// Why the driver does not start. Only the first that applies is reported.
pub(crate) const DRIVER: &[fn(&Machine) -> Option<Finding>] = &[
    stub_driver::check,
    forward_compat::check,
    driver_mismatch::check,
    fabric_manager::check,
    wsl::check,
    driver_wedged::at_start,
    gpu_hidden::check,
    driver_missing::check,
];

pub(crate) const MACHINE: &[fn(&Machine) -> Option<Finding>] = &[
    no_nvidia_gpu::check,
    gpu_busy::check,
    driver_wedged::in_use,
    driver_compiler::missing,
    driver_compiler::limited,
    page_file::too_small,
    toolkit_mismatch::check,
    host_compiler::check,
    bad_setting::cuda_home,
];

/// A package that an error names is not shown to the rules after it.
pub(crate) const ENVIRONMENT: &[fn(&Scope) -> Vec<Finding>] = &[
    lost_python::check,
    hidden_package::check,
    twin_packages::check,
    broken_install::check,
    cpu_only_build::check,
    cpu_framework::check,
    forced_library::check,
    dropped_by_cuda::check,
    no_code_for_gpu::check,
    driver_too_old::check,
    needs_newer_driver::check,
    namesake::check,
    package_mismatch::check,
    cupy_toolkit::check,
    library_shadowed::check,
    library_missing::check,
    python_headers::check,
    old_vc_runtime::check,
    bad_setting::check,
    driver_compiler::needed,
    failed_test::check,
    cannot_compile::check,
    broken_install::leftovers,
];
