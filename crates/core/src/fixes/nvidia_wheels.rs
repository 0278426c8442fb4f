//! NVIDIA's own wheels: their names, and which of them can stand beside each other.

use cudamedic_fatbin::Sm;

use super::cuda_major::{self, FIRST_IN_WHEELS};
use crate::Version;
use crate::diagnose::{Scope, role};
use crate::kb::{self, Role};
use crate::plan::Wanted;
use crate::snapshot::{Accelerator, Package};

pub(super) const CUDNN: &str = "nvidia-cudnn";
/// These are no part of the toolkit. They keep `-cu13` in their names, and every CUDA's copy goes to the same folder.
const SHARING_A_FOLDER: [&str; 4] = [CUDNN, "nvidia-nccl", "nvidia-cusparselt", "nvidia-nvshmem"];
/// From this major on, the toolkit's wheels have no `-cuNN`.
const WITHOUT_SUFFIX_FROM: u32 = 13;
/// cuDNN 9.11 dropped the GPUs before Turing. <https://github.com/immich-app/immich/pull/23110>
const CUDNN_BEFORE_TURING: &str = "<9.11";
const TURING: Sm = Sm { major: 7, minor: 5 };

/// `nvidia-cublas-cu12` for the `nvidia-cublas` of kb/libraries.json and CUDA 12.
pub(super) fn named(wheel: &str, cuda: u32) -> Wanted {
    let has_suffix = cuda < WITHOUT_SUFFIX_FROM || SHARING_A_FOLDER.contains(&wheel);
    Wanted { name: if has_suffix { format!("{wheel}-cu{cuda}") } else { wheel.to_owned() }, ..Wanted::default() }
}

pub(super) fn with_stem(stem: &str, cuda: u32) -> Option<Wanted> {
    Some(named(kb::cuda_library(stem)?.wheel.as_ref()?, cuda))
}

/// The wheel that holds a library of this very name. `cuda` is the major for a name that does not tell its own.
pub(super) fn holding(scope: &Scope, library: &str, cuda: Option<u32>) -> Option<Wanted> {
    let wheel = kb::cuda_library(library)?.wheel.as_ref()?;
    let cuda = kb::cuda_major_of_library(library).or(cuda).filter(|cuda| *cuda >= FIRST_IN_WHEELS)?;
    match kb::LibraryName::new(library).major {
        Some(major @ 8..) if wheel == CUDNN => Some(cudnn(scope, cuda, major)),
        Some(_) if wheel == CUDNN => None,
        _ => Some(named(wheel, cuda)),
    }
}

pub(super) fn cudnn(scope: &Scope, cuda: u32, major: u32) -> Wanted {
    let wanted = named(CUDNN, cuda).and(&format!("=={major}.*"));
    if needs_old_cudnn(scope, major) { wanted.and(CUDNN_BEFORE_TURING) } else { wanted }
}

pub(super) fn needs_old_cudnn(scope: &Scope, major: u32) -> bool {
    major >= 9 && scope.machine.strongest().is_some_and(|card| card.sm() < TURING)
}

pub(crate) fn is_cudnn_too_new(scope: &Scope, wheel: &Package) -> bool {
    let supported = Wanted::default().and(CUDNN_BEFORE_TURING);
    wheel.name.starts_with(CUDNN)
        && wheel
            .release()
            .is_some_and(|release| needs_old_cudnn(scope, release.major()) && !supported.allows(release.as_str()))
}

fn is_wheel(package: &Package) -> bool {
    package.name.starts_with("nvidia-") && role(package) == Role::Nvidia && package.conda.is_none()
}

/// The compiler's wheels hold no library that would tell.
fn major(wheel: &Package) -> Option<u32> {
    let by_version = || wheel.release().as_ref().map(Version::major).filter(|major| *major == WITHOUT_SUFFIX_FROM);
    cuda_major::of(wheel).or_else(by_version)
}

/// The installed wheels that installing this one would replace or overwrite.
pub(super) fn displaced_by<'a>(scope: &Scope<'a>, wanted: &Wanted) -> Vec<&'a Package> {
    let folder = |name: &str| SHARING_A_FOLDER.into_iter().find(|wheel| name.starts_with(&format!("{wheel}-cu")));
    let is_displaced = |package: &&Package| {
        if package.name == wanted.name {
            package.version.as_deref().is_some_and(|version| !wanted.allows(version))
        } else {
            folder(&package.name).is_some() && folder(&package.name) == folder(&wanted.name)
        }
    };
    scope.environment.gpu_packages().filter(|package| is_wheel(package)).filter(is_displaced).collect()
}

/// A package that requires or loads this wheel, other than those that `is_own` tells.
pub(super) fn other_user<'a>(scope: &Scope<'a>, wheel: &Package, is_own: impl Fn(&str) -> bool) -> Option<&'a Package> {
    let uses = |user: &Package| {
        let needs = user.libraries().iter().flat_map(|library| &library.needs);
        let mut owners = needs.filter_map(|need| need.taken.as_ref()?.owner.as_ref());
        user.requirement(&wheel.name).is_some()
            || wheel.required_by.iter().any(|requirer| requirer.name == user.name)
            || owners.any(|owner| *owner == wheel.name)
    };
    let mut others = scope.environment.packages.iter().filter(|it| !it.hidden && !is_wheel(it) && !is_own(&it.name));
    others.find(|user| uses(user))
}

/// The wheels for other majors than `cuda` that nothing needs once the packages that `is_own` tells have moved to it.
pub(super) fn left_behind<'a>(scope: &Scope<'a>, cuda: u32, is_own: impl Fn(&str) -> bool) -> Vec<&'a Package> {
    let all = || scope.environment.gpu_packages();
    let may_be_loaded = |major: u32| {
        let mut others = all().filter(|it| !is_wheel(it) && !is_own(&it.name) && it.accelerator() == Accelerator::Cuda);
        others.any(|other| cuda_major::of(other).map_or(role(other) == Role::Framework, |its| its == major))
    };
    // NVIDIA's wheels require each other, so those of one major stay or go together.
    let is_in_use = |old: u32| {
        let mut wheels = all().filter(|wheel| is_wheel(wheel) && major(wheel) == Some(old));
        may_be_loaded(old) || wheels.any(|wheel| other_user(scope, wheel, &is_own).is_some())
    };
    all().filter(|wheel| is_wheel(wheel) && major(wheel).is_some_and(|old| old != cuda && !is_in_use(old))).collect()
}

/// Whether the installed torch has the libraries of this major in its own folder.
pub(super) fn are_in_torch(scope: &Scope, cuda: u32) -> bool {
    let carries = |torch: &Package| {
        cuda_major::of(torch) == Some(cuda)
            && torch.conda.is_none()
            && torch.release().is_some_and(|it| torch_carries_them(&it))
    };
    scope.environment.windows && scope.package("torch").is_some_and(carries)
}

/// On Windows, torch has had cuDNN 9 in its own folder since 2.4. From 2.16 it requires NVIDIA's wheels instead.
pub(super) fn torch_carries_them(release: &Version) -> bool {
    (Version::new(&[2, 4])..Version::new(&[2, 16])).contains(release)
}
