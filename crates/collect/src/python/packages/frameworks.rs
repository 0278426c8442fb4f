//! Where particular packages say what they were built for.

use std::collections::BTreeSet;

use cudamedic_core::Version;
use cudamedic_core::snapshot::{Accelerator, GpuPackage};

use super::build::{Sourced, own_file};
use super::build_text::{Build, by_cuda_version_line, by_tensorflow_info, by_xformers_info, read_tag};
use super::installed::Installed;
use super::inventory::Inventory;
use crate::path_text;
use crate::paths::name_of;

const TENSORFLOWS: [&str; 4] = ["tensorflow", "tensorflow-gpu", "tensorflow-cpu", "tf-nightly"];

/// A twin's files may lie over a package's own. Those of a CPU twin name no CUDA, and so say nothing here.
pub(super) fn by_own_files(installed: &Installed, gpu: &GpuPackage) -> Sourced {
    let (relative, parse): (_, fn(&str) -> Option<Build>) = match installed.name.as_str() {
        "xformers" => ("xformers/cpp_lib.json", by_xformers_info),
        name if TENSORFLOWS.contains(&name) => ("tensorflow/python/platform/build_info.py", by_tensorflow_info),
        "onnxruntime-gpu" => ("onnxruntime/capi/build_and_package_info.py", by_cuda_version_line),
        "paddlepaddle-gpu" => ("paddle/version/__init__.py", by_cuda_version_line),
        "llama-cpp-python" => return by_ggml_backends(installed, gpu),
        _ => return None,
    };
    let (path, text) = own_file(installed, relative)?;
    Some(parse(&text)?.by(path_text(&path)))
}

/// llama.cpp has a library for each backend. Its older releases have them all in one.
fn by_ggml_backends(installed: &Installed, gpu: &GpuPackage) -> Sourced {
    let has = |part: &str| installed.libraries.iter().any(|path| name_of(path).contains(part));
    let accelerator = if has("ggml-cuda") || gpu.libraries.iter().any(|library| !library.code.is_empty()) {
        Accelerator::Cuda
    } else if has("ggml-hip") {
        Accelerator::Rocm
    } else if has("llama") && !["ggml-vulkan", "ggml-sycl", "ggml-opencl"].into_iter().any(has) {
        Accelerator::Cpu
    } else {
        return None;
    };
    Some(Build(accelerator, None).by("its name and its libraries"))
}

/// For the packages whose own files do not tell, or do not tell all.
pub(super) fn by_other_packages(inventory: &Inventory, installed: &Installed) -> Sourced {
    match installed.name.as_str() {
        name if TENSORFLOWS.contains(&name) => by_required_wheels(installed),
        "jaxlib" => by_jax_plugins(inventory),
        // It works with either major, through the bindings that are installed.
        "numba-cuda" if installed.requires.iter().any(|line| line.starts_with("cuda-bindings")) => {
            let major = Version::leading(inventory.package("cuda-bindings")?.version.as_deref()?)?.major();
            Some(Build::cuda(Some(Version::new(&[major]))).by(installed_package("cuda-bindings")))
        }
        _ => None,
    }
}

/// The CUDA major of the wheels of NVIDIA's that it asks for, also in an extra, if they agree.
fn by_required_wheels(installed: &Installed) -> Sourced {
    let names = installed.requires.iter().filter_map(|line| line.split([' ', '<', '>', '=', '~', ';', '(']).next());
    let tagged = names.filter(|name| name.starts_with("nvidia-")).filter_map(|name| Some((read_tag(name)?.1?, name)));
    let majors: BTreeSet<(Version, &str)> = tagged.collect();
    let ((major, name), last) = (majors.first()?, majors.last()?);
    (*major == last.0).then(|| Build::cuda(Some(major.clone())).by(format!("its need of {name}")))
}

/// jaxlib itself computes on the CPU, and each other kind of device has a plug-in.
fn by_jax_plugins(inventory: &Inventory) -> Sourced {
    let names = || inventory.packages.iter().map(|package| package.name.as_str());
    let plugin = names().rfind(|name| name.starts_with("jax-") && name.ends_with("-pjrt"));
    match plugin {
        Some(name) => Some(read_tag(name)?.by(installed_package(name))),
        None if names().any(|name| name.starts_with("libtpu")) => None,
        None => Some(Build(Accelerator::Cpu, None).by("the absence of a CUDA plug-in")),
    }
}

fn installed_package(name: &str) -> String {
    format!("the installed {name}")
}
