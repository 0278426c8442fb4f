//! An environment after an action.

use super::published::published;
use super::{needs, pass_over, take};
use crate::diagnose::{Machine, Scope, role};
use crate::finding::Install;
use crate::fixes::addons::Claim;
use crate::kb::{self, Role};
use crate::plan::{Action, Wanted};
use crate::snapshot::{
    Accelerator, Environment, FileProblemKind, LibraryCopy, Need, NeedState, Package, Snapshot, file_name,
};

pub(super) fn change(snapshot: &Snapshot, environment: &mut Environment, action: &Action) {
    match action {
        Action::Install { packages, torch_variant, with_dependencies } => {
            for wanted in packages {
                install(snapshot, environment, wanted, torch_variant.as_deref(), *with_dependencies);
            }
        }
        Action::Require { requirements, .. } => requirements.iter().for_each(|wanted| require(environment, wanted)),
        Action::Preload { package } => meet_needs(environment, package),
        Action::AddPythonHeaders { .. } => environment.tools.lacks_headers = false,
        Action::CondaReinstall { packages } => packages.iter().for_each(|name| restore(environment, name)),
        Action::Remove { packages } => packages.iter().for_each(|name| remove(environment, name)),
        // What a build then finds is read from the disk.
        Action::BuildWith { .. } => environment.build = None,
        Action::MoveAway { paths } => move_away(environment, paths),
        // No table says which builds the solver chooses. Their files are judged later.
        Action::CondaInstall { .. } => {}
        Action::ClearCaches | Action::Variable { .. } => {}
        Action::SwitchKernel { .. } | Action::MakeEnvironment { .. } => {}
    }
}

fn install(
    snapshot: &Snapshot,
    environment: &mut Environment,
    wanted: &Install,
    variant: Option<&str>,
    with_dependencies: bool,
) {
    let old = environment.package(&wanted.name);
    if old.is_some_and(|old| is_same_build(old, wanted, variant)) {
        restore(environment, &wanted.name);
        if with_dependencies {
            meet_needs(environment, &wanted.name);
        }
        return;
    }
    let machine = Machine::new(snapshot);
    let scope = Scope::new(&machine, environment, false);
    let new = published(&scope, wanted, variant);
    let is_torch_s = |package: &&Package| {
        role(package) == Role::Nvidia
            && package.conda.is_none()
            && scope.dependents(package).iter().any(|user| user.name == "torch")
    };
    // The wheels that come in their place are torch's own choice, and taken to fit it.
    let followers =
        scope.all_packages().filter(|package| new.name == "torch" && with_dependencies && is_torch_s(package));
    let followers: Vec<_> = followers.map(|package| package.name.clone()).collect();
    for addon in made_for(&scope, &new) {
        meet_needs(environment, &addon);
        meet_needs_of_torch(environment, &addon);
    }

    environment
        .packages
        .retain(|package| package.hidden || package.name != new.name && !followers.contains(&package.name));
    let holds = |need: &Need| {
        let wheel = kb::cuda_library(&need.name).and_then(|library| library.wheel.as_ref());
        let rest = wheel.and_then(|wheel| new.name.strip_prefix(wheel));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with("-cu"))
    };
    for need in needs(environment) {
        let is_from_it = is_owned_by(need.taken.as_ref(), &new.name);
        let is_other_cuda =
            kb::cuda_major_of_library(&need.name).zip(new.cuda()).is_some_and(|(major, cuda)| major != cuda.major());
        if is_from_it && is_other_cuda {
            pass_over(need, |copy| is_owned_by(Some(copy), &new.name));
        } else if is_unmet(need) && holds(need) && !is_other_cuda {
            take(need, Some(LibraryCopy { owner: Some(new.name.clone()), ..LibraryCopy::default() }));
        }
    }
    let place = environment.packages.partition_point(|package| package.name < new.name);
    environment.packages.insert(place, new);
}

/// The add-ons that say they are for this torch, and not for the installed one.
fn made_for(scope: &Scope, new: &Package) -> Vec<String> {
    let releases = scope.torch().and_then(Package::release).zip(new.release());
    let Some((old, new)) = releases.filter(|_| new.name == "torch") else { return Vec::new() };
    let is_for_new = |claim: Claim| claim.refuses(&old) && !claim.refuses(&new);
    let addons = scope.all_packages().filter(|package| Claim::of(scope, package).is_some_and(is_for_new));
    addons.map(|package| package.name.clone()).collect()
}

/// A package now finds each function that it calls in torch.
fn meet_needs_of_torch(environment: &mut Environment, name: &str) {
    let own = environment.packages.iter_mut().filter(|package| package.name == name);
    let libraries = own.filter_map(|package| package.gpu.as_mut()).flat_map(|gpu| &mut gpu.libraries);
    let needs = libraries.flat_map(|library| &mut library.needs);
    needs.filter(|need| is_owned_by(need.taken.as_ref(), "torch")).for_each(|need| need.missing_symbols.clear());
}

/// No table says which version the installer chooses, so nothing is known against it. Its files are judged later.
fn require(environment: &mut Environment, wanted: &Wanted) {
    // A framework's extra may bring another CUDA, although its own version stays.
    let is_part = |package: &&mut Package| kb::recipe(&wanted.name).is_some_and(|it| it.includes(&package.name));
    for gpu in environment.packages.iter_mut().filter(is_part).filter_map(|package| package.gpu.as_mut()) {
        (gpu.accelerator, gpu.cuda, gpu.libraries) = (Accelerator::Cuda, None, Vec::new());
    }
    let installed = environment.package(&wanted.name).and_then(|package| package.version.as_deref());
    if installed.is_some_and(|version| wanted.allows(version)) {
        return meet_needs(environment, &wanted.name);
    }
    remove(environment, &wanted.name);
    let place = environment.packages.partition_point(|package| package.name < wanted.name);
    environment.packages.insert(place, Package { name: wanted.name.clone(), ..Package::default() });
}

/// A package now finds each library that one of NVIDIA's wheels holds.
fn meet_needs(environment: &mut Environment, name: &str) {
    let is_nvidia_s = |need: &Need| kb::cuda_library(&need.name).is_some_and(|library| library.wheel.is_some());
    let own = environment.packages.iter_mut().filter(|package| package.name == name);
    let libraries = own.filter_map(|package| package.gpu.as_mut()).flat_map(|gpu| &mut gpu.libraries);
    let unmet = libraries.flat_map(|library| &mut library.needs).filter(|need| is_unmet(need) && is_nvidia_s(need));
    unmet.for_each(|need| take(need, Some(LibraryCopy::default())));
}

/// PyPI spells torch's version without its build, and xformers has one version for all of its builds.
fn is_same_build(installed: &Package, wanted: &Install, variant: Option<&str>) -> bool {
    let (Some(version), Some(wanted)) = (installed.version.as_deref(), wanted.version.as_deref()) else { return false };
    let cuda = variant.and_then(crate::Version::from_cuda_variant);
    if cuda.is_some() && installed.accelerator() == Accelerator::Cpu {
        return false;
    }
    let same_cuda = cuda.zip(installed.cuda()).is_none_or(|(wanted, built_for)| wanted == *built_for);
    installed.conda.is_none() && (version == wanted || version.split('+').next() == Some(wanted)) && same_cuda
}

fn is_unmet(need: &Need) -> bool {
    need.state == NeedState::Missing || need.invalid.is_some() || !need.missing_symbols.is_empty()
}

fn is_owned_by(copy: Option<&LibraryCopy>, package: &str) -> bool {
    copy.is_some_and(|copy| copy.owner.as_deref() == Some(package))
}

/// The package's files are whole again. What was read from the damaged ones no longer holds.
fn restore(environment: &mut Environment, name: &str) {
    let package = environment.packages.iter_mut().find(|package| package.name == name && !package.hidden);
    let Some(gpu) = package.and_then(|package| package.gpu.as_mut()) else { return };
    let mended = gpu.files.problems.extract_if(.., |problem| problem.kind != FileProblemKind::Stray);
    let mut mended: Vec<_> = mended.map(|problem| problem.path).collect();
    gpu.files.problem_count = gpu.files.problems.len() as u64;
    mended.extend(gpu.libraries.iter().filter(|library| library.invalid.is_some()).map(|library| library.path.clone()));
    gpu.libraries.retain(|library| !mended.contains(&library.path));
    for need in needs(environment).filter(|need| is_unmet(need)) {
        let is_it = |path: &&String| match &need.taken {
            Some(copy) => copy.path == **path || copy.real_path.as_ref() == Some(path),
            None => file_name(path).to_lowercase().starts_with(&need.name.to_lowercase()),
        };
        if let Some(path) = mended.iter().find(is_it) {
            take(need, Some(LibraryCopy { path: path.clone(), owner: Some(name.into()), ..LibraryCopy::default() }));
        }
    }
}

fn remove(environment: &mut Environment, name: &str) {
    environment.packages.retain(|package| package.name != name || package.hidden);
}

fn move_away(environment: &mut Environment, paths: &[String]) {
    environment.leftovers.retain(|path| !paths.contains(path));
    for gpu in environment.packages.iter_mut().filter_map(|package| package.gpu.as_mut()) {
        let gone = gpu.files.problems.extract_if(.., |problem| paths.contains(&problem.path)).count();
        gpu.files.problem_count = gpu.files.problem_count.saturating_sub(gone as u64);
        gpu.libraries.retain(|library| !paths.contains(&library.path));
    }
    needs(environment).for_each(|need| pass_over(need, |copy| paths.contains(&copy.path)));
}
