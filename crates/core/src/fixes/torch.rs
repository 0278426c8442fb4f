//! Moves torch and its companions, together, to a build that runs here.

use super::addons::{Addons, Beside, Change};
use super::installer::Installer;
use super::torch_choice::{Allowing, Choice, choose, choose_among, platform};
use super::wheels::{Wheels, is_from_index, wheel};
use super::work::Work;
use super::{Line, driver, nvidia_wheels, recipes, system};
use crate::Version;
use crate::diagnose::Scope;
use crate::finding::{Fix, Install, NEW_ENVIRONMENT, Step};
use crate::kb::{self, TorchRelease};
use crate::names::TORCH_FAMILY;
use crate::snapshot::Package;
use crate::text::{list, t};

pub(crate) fn is_family(package: &Package) -> bool {
    TORCH_FAMILY.contains(&package.name.as_str())
}

/// Another build that runs with the present driver and Python, if there is one.
pub(crate) fn switch(scope: &Scope) -> Option<Fix> {
    choose(scope, Allowing::default()).map(|choice| install(scope, choice))
}

/// The least that gets a working torch: another build, else that with a newer driver, else with another Python. Where
/// nothing does, the fix says so.
pub(crate) fn switch_by_any_means(scope: &Scope) -> Fix {
    if scope.machine.is_jetson() {
        return system::jetpack();
    }
    let with_driver = || {
        let choice = choose(scope, Allowing { newer_driver: true, other_python: false })?;
        Some(after_driver(scope, choice, install(scope, choice)))
    };
    let with_python = || {
        let choose = |newer_driver| choose(scope, Allowing { newer_driver, other_python: true });
        let choice = choose(false).or_else(|| choose(true))?;
        Some(after_driver(scope, choice, new_environment(scope, choice)))
    };
    switch(scope).or_else(with_driver).or_else(with_python).unwrap_or_else(|| {
        let step = Step::new(t!("step-no-build", gpu = scope.machine.gpu_label()));
        Fix::single(step.link("https://pytorch.org/get-started/locally/"))
    })
}

/// The same for a weaker GPU that the installed build leaves out, where a change is worth it only if it serves all.
pub(crate) fn switch_for_every_gpu(scope: &Scope) -> Fix {
    let with_torchvision = scope.environment.package("torchvision").is_some();
    let serves_all = |it: &Choice| scope.machine.cards.iter().all(|card| it.runs_on(&card.device, with_torchvision));
    match choose_among(scope, Allowing::default(), serves_all) {
        Some(choice) => install(scope, choice),
        None => Fix::single(Step::new(t!("step-no-build-for-all"))),
    }
}

/// The nearest build, the nearest one for another CUDA, and a nearer one that a newer driver would allow.
pub(crate) fn alternatives(scope: &Scope) -> Vec<Fix> {
    let nearest = choose(scope, Allowing::default());
    let other = nearest.and_then(|first| choose_among(scope, Allowing::default(), |it| it.cuda != first.cuda));
    let kept = scope.torch().and_then(Package::release);
    let keeps_version = |choice: &Choice| kept.as_ref() == Some(&choice.release.torch);
    let with_driver = (!nearest.is_some_and(keeps_version))
        .then(|| choose_among(scope, Allowing { newer_driver: true, other_python: false }, keeps_version))
        .flatten();
    [nearest, with_driver, other].into_iter().flatten().map(|it| after_driver(scope, it, install(scope, it))).collect()
}

/// A user's own code seldom needs what torch has gained in so few releases.
const MOST_SERIES_BACK: u32 = 2;

/// The nearest torch that an add-on is made for, else the nearest that its makers publish it for.
pub(super) fn switch_for_addon(scope: &Scope, package: &Package) -> Option<Fix> {
    Beside::installed(scope)?;
    let addons = Addons::new(scope);
    let made_for = |choice: &Choice| addons.is_made_for(package, &choice.beside(scope));
    let published_for = |choice: &Choice| addons.is_published_for(package, &choice.beside(scope));
    let choice = choose_among(scope, Allowing::default(), made_for)
        .or_else(|| choose_among(scope, Allowing::default(), published_for))?;
    let mut fix = install(scope, choice);
    let (old, new) = (scope.torch()?.release()?, Version::leading(&choice.version())?);
    if Version::new(&[new.major(), new.minor() + MOST_SERIES_BACK]) < old.release() {
        fix.losses.push(t!("loss-old-torch", old, new).value);
    }
    let summary = t!("fix-torch-for-addon", version = choice.version(), package = package.name);
    Some(if fix.torch_release().is_some() && fix.new_python.is_none() { fix.named(summary) } else { fix })
}

/// The build of torchvision or torchaudio that goes with the installed torch, or another torch where it has none.
pub(crate) fn match_companion(scope: &Scope, companion: &Package) -> Option<Fix> {
    let (release, variant) = installed_build(scope).filter(|_| is_family(companion))?;
    if lacks_companions(scope, release, variant) {
        return Some(switch_by_any_means(scope));
    }
    let (version, wheels) = companion_wheel(scope, companion)?;
    Some(Change::exact(&companion.name, &version, wheels).fix(scope))
}

/// The same as a part of a larger fix; `None` where torch would have to change.
pub(super) fn companion_change(scope: &Scope, companion: &Package) -> Option<Change> {
    let (version, wheels) = companion_wheel(scope, companion)?;
    Some(Change::exact(&companion.name, &version, wheels))
}

fn installed_build<'a>(scope: &Scope<'a>) -> Option<(&'static TorchRelease, &'a str)> {
    let torch = scope.torch().filter(|torch| torch.conda.is_none() && is_from_index(scope, torch))?;
    let variant = torch.variant().filter(|variant| Version::from_cuda_variant(variant).is_some())?;
    Some((kb::torch_release(&torch.release()?)?, variant))
}

fn lacks_companions(scope: &Scope, release: &TorchRelease, variant: &str) -> bool {
    let python = scope.environment.python_version.as_ref();
    Choice::find(scope, &release.torch, variant).is_some_and(|choice| !choice.is_published_for(python, true))
}

fn companion_wheel(scope: &Scope, companion: &Package) -> Option<(String, Wheels)> {
    let (release, variant) = installed_build(scope).filter(|(it, variant)| !lacks_companions(scope, it, variant))?;
    let version = pinned_version(scope, release, &companion.name, variant)?;
    let packages = vec![wheel(&companion.name, Some(&version))];
    let wheels = Wheels { packages, torch_variant: Some(variant.into()), afresh: true };
    Some((version, if stays_on_pypi(scope, release, variant) { as_on_pypi(&wheels) } else { wheels }))
}

/// PyPI allows no build in a version, so its torch sits in `torch-2.8.0.dist-info` although it is 2.8.0+cu128.
pub(super) fn is_from_pypi(torch: &Package) -> bool {
    let (Some(gpu), Some(version)) = (&torch.gpu, &torch.version) else { return false };
    let names_no_build =
        gpu.files.manifest.as_ref().is_some_and(|path| !path.contains(&format!("-{version}.dist-info")));
    names_no_build && gpu.cuda.is_some() && torch.conda.is_none() && !gpu.from_file && !gpu.from_source
}

/// Whether the user's own index has that build. For one who has torch from there, PyTorch's may be out of reach.
pub(super) fn stays_on_pypi(scope: &Scope, release: &TorchRelease, variant: &str) -> bool {
    scope.torch().is_some_and(is_from_pypi) && release.pypi_variant == variant && platform(scope) == "linux-x86_64"
}

fn as_on_pypi(wheels: &Wheels) -> Wheels {
    let plain = |it: &Install| wheel(&it.name, it.version.as_deref().and_then(|version| version.split('+').next()));
    Wheels { packages: wheels.packages.iter().map(plain).collect(), torch_variant: None, afresh: wheels.afresh }
}

/// Up to torch 2.9, the companions for ARM have one version for all their builds, and only their index tells them apart.
/// <https://github.com/pytorch/test-infra/pull/7590>
fn companions_name_no_build(scope: &Scope, torch: &Version) -> bool {
    platform(scope) == "linux-aarch64" && *torch < Version::new(&[2, 10])
}

/// The part of PyTorch's index that such a companion came from. PyPI serves its CPU build as that version.
pub(super) fn companion_variant(scope: &Scope, package: &Package) -> Option<String> {
    if !is_family(package) || package.name == "torch" || !companions_name_no_build(scope, &scope.torch()?.release()?) {
        return None;
    }
    package.cuda().map(|cuda| format!("cu{}{}", cuda.major(), cuda.minor()))
}

/// The version of torch or a companion, as PyTorch's index spells it.
fn pinned_version(scope: &Scope, release: &TorchRelease, name: &str, variant: &str) -> Option<String> {
    let version = match name {
        "torch" => release.torch.as_str(),
        "torchvision" => release.torchvision.last()?,
        // torchaudio stopped at 2.11, and its first release has only the builds of torch 2.11.
        "torchaudio" => {
            let first = release.torchaudio.first()?;
            let beside = Version::leading(first)?;
            let published = kb::torch_builds().iter().any(|b| b.variant == variant && b.releases.contains(&beside));
            if published { first } else { release.torchaudio.last()? }
        }
        _ => return None,
    };
    if name != "torch" && companions_name_no_build(scope, &release.torch) {
        return Some(version.into());
    }
    Some(format!("{version}+{variant}"))
}

/// Torch and those of its companions that the environment has.
fn wheels(scope: &Scope, choice: &Choice) -> Wheels {
    let variant = &choice.build.variant;
    let wanted = TORCH_FAMILY.into_iter().filter(|name| *name == "torch" || scope.environment.package(name).is_some());
    let packages =
        wanted.filter_map(|name| Some(wheel(name, Some(&pinned_version(scope, choice.release, name, variant)?))));
    Wheels { packages: packages.collect(), torch_variant: Some(variant.clone()), afresh: false }
}

pub(super) fn install(scope: &Scope, choice: &Choice) -> Fix {
    let (installer, wheels) = (Installer::new(scope), wheels(scope, choice));
    let (version, variant, cuda) = (&choice.release.torch, &choice.build.variant, &choice.cuda);
    if installer.bars_pip() {
        let title = t!("step-install-large", packages = names(&wheels.packages));
        let fix =
            Fix::new(t!("fix-own-torch", version = choice.version()), installer.install_elsewhere(title, &wheels));
        return Fix { install: wheels.packages, new_python: scope.environment.python_version.clone(), ..fix };
    }
    let installed = wheels.packages.iter().filter_map(|wheel| scope.environment.package(&wheel.name));
    let by_conda: Vec<_> = installed
        .filter(|package| package.conda.is_some())
        .flat_map(|package| installer.with_conda_parts(package))
        .collect();
    let mut fates = Addons::new(scope).fates(&choice.beside(scope));
    let following = recipes::following_torch(scope, version, cuda.major(), &fates.lost);
    let followers: Vec<_> = following.iter().map(|cure| &cure.wanted[0].name).collect();
    fates.lost.retain(|lost| !recipes::is_part_of_any(&lost.name, &followers));
    let builds = wheels.packages.clone();
    let wheels = if stays_on_pypi(scope, choice.release, variant) { as_on_pypi(&wheels) } else { wheels };
    let moves = |name: &str| {
        TORCH_FAMILY.contains(&name)
            || fates.moved.iter().any(|change| change.install.name == name)
            || recipes::is_part_of_any(name, &followers)
    };
    let going = [by_conda.clone(), wheels_of_old_cuda(scope, cuda, moves)].concat();
    let work = installer.remove(&going).and(installing(scope, choice, &wheels));
    let work = fates.moved.iter().fold(work, |work, change| work.and(change.work(scope, Some(version))));
    let work = following.iter().fold(work, |work, cure| work.and(cure.work_beside(scope, Some(version))));
    let summary = match scope.torch().and_then(Package::release).as_ref() == Some(version) {
        true => t!("fix-switch-build", version, cuda),
        false => t!("fix-switch-version", version, cuda),
    };

    let fix = installer.fix(summary, work);
    let mut fix = fates.moved.into_iter().fold(Fix { install: builds, ..fix }, Change::add_to);
    fix.install.extend(followers.iter().map(|name| wheel(name, None)));
    let own_builds = fix.install.iter().filter_map(|new| scope.environment.package(&new.name));
    let own_builds = own_builds.filter(|old| super::addons::is_own_work(old));
    fix.losses.extend(own_builds.map(|old| t!("loss-own-build", package = old.label()).value));
    let left_out = scope.machine.cards.iter().skip(1).filter(|card| !choice.runs_on(&card.device, false));
    fix.losses.extend(left_out.map(|card| t!("caution-gpu-left-out", gpu = card.gpu.label()).value));
    let fix = fates.lost.iter().fold(fix, |fix, lost| fix.loses(&lost.name, t!("loss-addon", package = lost.label())));
    let still_broken = fates.still_broken.iter().map(|package| t!("caution-addon-left", package = package.label()));
    fix.cautions(still_broken).cautions((!by_conda.is_empty()).then(|| t!("caution-conda-to-pip")))
}

/// NVIDIA's wheels that nothing needs once torch has left their major. Some have the same files as the new ones.
fn wheels_of_old_cuda<'a>(scope: &Scope<'a>, cuda: &Version, moves: impl Fn(&str) -> bool) -> Vec<&'a Package> {
    let leaves = scope.torch().and_then(Package::cuda).is_some_and(|old| old.major() != cuda.major());
    if leaves { nvidia_wheels::left_behind(scope, cuda.major(), moves) } else { Vec::new() }
}

/// A companion whose version names no build is installed afresh, or an installed one of another build would stay.
fn installing(scope: &Scope, choice: &Choice, wheels: &Wheels) -> Work {
    let installer = Installer::new(scope);
    let names_build =
        |wheel: &Install| wheel.name == "torch" || !companions_name_no_build(scope, &choice.release.torch);
    let (exact, ambiguous): (Vec<_>, Vec<_>) = wheels.packages.iter().cloned().partition(names_build);
    let from_index = |packages, afresh| Wheels { packages, torch_variant: wheels.torch_variant.clone(), afresh };

    let work = installer.install(t!("step-install-large", packages = names(&exact)), &from_index(exact, false));
    if ambiguous.is_empty() {
        return work;
    }
    work.and(installer.install(t!("step-install", packages = names(&ambiguous)), &from_index(ambiguous, true)))
}

fn names(wheels: &[Install]) -> String {
    list(wheels.iter().map(|wheel| &wheel.name))
}

/// The newest that the companions have wheels for, but never the newest of all, which many packages still lack.
fn python_for(choice: &Choice) -> Version {
    let python = choice.newest_python(true);
    let is_newest = kb::torch_releases().iter().all(|release| release.python_max <= *python);
    if is_newest { Version::new(&[python.major(), python.minor() - 1]) } else { python.clone() }
}

fn new_environment(scope: &Scope, choice: &Choice) -> Fix {
    let (os, python) = (&scope.machine.snapshot.os, &python_for(choice));
    let wheels = wheels(scope, choice);
    let create = Line::new(["uv", "venv", "--python", python.as_str(), NEW_ENVIRONMENT]);
    let install =
        Installer::new(scope).with_uv(Line::new(["uv", "pip", "install", "--python", NEW_ENVIRONMENT]), &wheels);
    let steps = [
        Step::new(t!("step-new-python", python)).run(os, &create).link("https://docs.astral.sh/uv/"),
        wheels.noting_login(scope, Step::new(t!("step-install-large", packages = "torch")).run(os, &install)),
    ];
    let fix = Fix::new(t!("fix-new-python", python, version = choice.version()), steps);
    Fix { install: wheels.packages, new_python: Some(python.clone()), ..fix }
}

/// Puts a driver update in front of a fix whose build needs one.
fn after_driver(scope: &Scope, choice: &Choice, fix: Fix) -> Fix {
    let machine = scope.machine;
    let with_torchvision = scope.environment.package("torchvision").is_some();
    let too_old = machine.cuda.as_ref().is_some_and(|cuda| *cuda < choice.cuda_needed)
        || machine.strongest().is_some_and(|card| !choice.runs_on(&card.device, with_torchvision));
    let Some(update) = too_old.then(|| driver::update_for_build(machine, &choice.cuda)).flatten() else { return fix };
    Fix { summary: t!("fix-both", first = update.summary, second = fix.summary).value, ..fix }.after_driver(update)
}
