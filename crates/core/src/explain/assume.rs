//! Fills in, from the tables, the GPU code of builds that a paste only names, or whose files show none.

use std::borrow::Cow;

use cudamedic_fatbin::{GpuCode, Sm, Verdict};

use crate::Version;
use crate::kb::{self, TorchBuild};
use crate::snapshot::{Accelerator, EnvironmentKind, Library, Origin, Os, OsFamily, Package, Snapshot};

pub(crate) fn with_tables(snapshot: &Snapshot) -> Cow<'_, Snapshot> {
    let is_unread =
        |package: &Package| matches!(package.name.as_str(), "torch" | "torchvision") && is_published(package);
    if snapshot.origin != Origin::Paste && !snapshot.environments.iter().flat_map(|it| &it.packages).any(is_unread) {
        return Cow::Borrowed(snapshot);
    }
    let mut completed = snapshot.clone();
    // A GPU that is newer than the tables is unknown, not broken.
    let gpu = snapshot.gpus.iter().filter_map(|gpu| gpu.sm).max().filter(|sm| kb::architecture(*sm).is_some());
    for environment in &mut completed.environments {
        environment.tools.has_pip |= snapshot.origin == Origin::Paste && environment.kind != EnvironmentKind::Uv;
        let family = if environment.windows { Some(OsFamily::Windows) } else { snapshot.os.family };
        let os = Os { family, ..snapshot.os.clone() };
        let torch = environment.package("torch").cloned();
        for package in environment.packages.iter_mut().filter(|package| is_published(package)) {
            let code = match package.name.as_str() {
                "torch" => gpu.and_then(|gpu| of_torch(package, &os, gpu)),
                "torchvision" => gpu.and_then(|_| of_torchvision(package, torch.as_ref()?, &os)),
                _ => None,
            };
            if let Some((code, details)) = code.zip(package.gpu.as_mut()) {
                details.libraries.push(Library::of_list(&package.name, code));
            }
        }
    }
    Cow::Owned(completed)
}

/// A release that may have CUDA and whose code the paste does not state. Nightlies and vendors' builds have other lists.
fn is_published(package: &Package) -> bool {
    let public = package.version.as_deref().map(|version| version.split('+').next().unwrap_or(version));
    package.libraries().iter().all(|library| library.code.is_empty())
        && !package.is_from_source()
        && matches!(package.accelerator(), Accelerator::Cuda | Accelerator::Unknown)
        && public.is_none_or(|public| public.parse::<Version>().is_ok())
}

/// The code of one of the builds that the paste may mean, provided that they all agree about this GPU.
fn of_torch(torch: &Package, os: &Os, gpu: Sm) -> Option<GpuCode> {
    let (release, cuda) = (torch.release(), torch.cuda());
    release.as_ref().or(cuda)?;
    let agrees = |known: &Version, named: &Version| {
        if named.precision() > 2 { known == named } else { known.release() == named.release() }
    };
    let channel =
        torch.conda.as_ref().map(|origin| format!("conda:{}", origin.channel.as_deref().unwrap_or("pytorch")));
    let system = os.family.map(|_| if os.is_windows() { "windows" } else { "linux" });
    let is_meant = |build: &&TorchBuild| {
        let built_for = Version::from_cuda_variant(&build.variant);
        release.as_ref().is_none_or(|release| build.releases.iter().any(|known| agrees(known, release)))
            && cuda.zip(built_for).is_none_or(|(cuda, built_for)| {
                if cuda.precision() > 1 { cuda.release() == built_for } else { cuda.major() == built_for.major() }
            })
            && system.is_none_or(|system| build.platform.starts_with(system))
            && build.platform.ends_with(os.processor.as_deref().unwrap_or("x86_64"))
            && build.channel == channel.as_deref().unwrap_or("wheel")
    };
    let builds = kb::torch_builds().iter().filter(is_meant);
    let codes: Vec<_> = builds
        .filter_map(|build| Some(kb::code_of_list(&build.architectures, &Version::from_cuda_variant(&build.variant)?)))
        .collect();
    let fails = |code: &GpuCode| kb::device(gpu, None).fit(code).verdict(false) == Verdict::Fails;
    let newest = codes.last()?;
    codes.iter().all(|code| fails(code) == fails(newest)).then(|| newest.clone())
}

/// Only the wheels for Linux on x86-64 have been measured.
fn of_torchvision(torchvision: &Package, torch: &Package, os: &Os) -> Option<GpuCode> {
    let is_covered =
        os.family.is_some() && !os.is_windows() && os.processor.as_deref().is_none_or(|name| name == "x86_64");
    let variant = torchvision.variant().filter(|_| is_covered && torchvision.conda.is_none())?;
    let build = kb::torchvision_build(&torch.release()?, variant, "linux-x86_64")?;
    Some(kb::code_of_list(&build.architectures, &Version::from_cuda_variant(variant)?))
}
