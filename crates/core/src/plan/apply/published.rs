//! A package that is not installed yet, as the tables describe it.

use cudamedic_fatbin::GpuCode;

use crate::Version;
use crate::diagnose::Scope;
use crate::finding::Install;
use crate::fixes::torch_choice::Choice;
use crate::kb;
use crate::names::TORCH_FAMILY;
use crate::snapshot::{Accelerator, GpuPackage, Library, Package};

pub(super) fn published(scope: &Scope, wanted: &Install, variant: Option<&str>) -> Package {
    let (environment, name) = (scope.environment, &wanted.name);
    let site = environment.sites.iter().find(|site| !site.user).map(|site| &site.path);
    let location = environment.package(name).map(|old| &old.location).or(site).unwrap_or(&environment.path).clone();
    let package = Package { name: name.clone(), version: wanted.version.clone(), location, ..Package::default() };

    let is_addon = kb::builds_of_addon(name).any(|build| build.index.is_some());
    let torch_s = scope.torch().and_then(Package::variant).filter(|_| is_addon);
    let package = with_build_from_pypi(scope, package, variant);
    let variant = package.variant().or(variant).or(torch_s);
    let cuda = variant.and_then(Version::from_cuda_variant).or_else(|| cuda_in_name(name));
    let code = variant.and_then(|variant| code(scope, &package, variant));
    let libraries = Vec::from_iter(code.map(|code| Library::of_list(name, code)));
    let accelerator = if variant == Some("cpu") { Accelerator::Cpu } else { Accelerator::Cuda };
    Package { gpu: Some(GpuPackage { accelerator, cuda, libraries, ..GpuPackage::default() }), ..package }
}

/// PyPI spells the versions of torch and its companions without their build, which a scan reads from their files.
fn with_build_from_pypi(scope: &Scope, package: Package, variant: Option<&str>) -> Package {
    let is_plain = variant.is_none() && package.variant().is_none() && TORCH_FAMILY.contains(&package.name.as_str());
    let torch = if package.name == "torch" { Some(&package) } else { scope.torch() };
    let release = torch.and_then(|torch| kb::torch_release(&torch.release()?));
    match (release, &package.version) {
        (Some(release), Some(version)) if is_plain && !scope.environment.windows => {
            Package { version: Some(format!("{version}+{}", release.pypi_variant)), ..package }
        }
        _ => package,
    }
}

/// 12 for `nvidia-cublas-cu12` and for `cupy-cuda12x`.
fn cuda_in_name(name: &str) -> Option<Version> {
    name.rsplit_once("-cu")?.1.trim_start_matches("da").trim_end_matches('x').parse().ok()
}

fn code(scope: &Scope, package: &Package, variant: &str) -> Option<GpuCode> {
    if TORCH_FAMILY.contains(&package.name.as_str()) {
        let torch = if package.name == "torch" { package } else { scope.torch()? };
        let choice = Choice::find(scope, &torch.release()?, variant)?;
        return match package.name.as_str() {
            "torch" => Some(choice.code.clone()),
            "torchvision" => choice.torchvision_code.clone(),
            _ => None,
        };
    }
    let version = package.version.as_deref()?;
    let architectures = kb::builds_of_addon(&package.name).find(|build| build.has(version))?.architectures.as_ref()?;
    Some(kb::code_of_list(architectures, &Version::from_cuda_variant(variant)?))
}
