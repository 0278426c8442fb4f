//! What the installer must leave as it is while it chooses versions for a fix's requirements.

use std::collections::HashSet;

use cudamedic_collect::python::{Listing, markers};
use cudamedic_core::kb::{self, Role};
use cudamedic_core::plan::Wanted;
use pep440_rs::{Version, VersionSpecifiers};

use super::follows_torch;
use crate::losses::requirements;
use crate::target::Target;

/// Its binary interface is compiled into much else.
const NUMPY: &str = "numpy";

/// An installed package that the fix does not name.
struct Staying<'a> {
    name: &'a str,
    version: &'a str,
    /// Those of its requirements that the installed packages meet.
    wishes: Vec<(String, VersionSpecifiers)>,
    is_gpu_package: bool,
    is_framework: bool,
}

/// Constraint files, the strictest first. Each lets more move, and none lets a framework that works beside the wanted
/// packages move, or the wheels of NVIDIA's that it pins. `changing` has the packages that the fix removes or replaces.
pub(super) fn ladder(target: &Target, wanted: &[Wanted], changing: &HashSet<String>) -> Vec<String> {
    let is_wanted = |name: &str| wanted.iter().any(|it| it.name == name);
    let parts = own_parts(target, wanted);
    let staying = staying(target, |name| is_wanted(name) || changing.contains(name));
    let is_free = |package: &Staying| follows_torch(package.name) || parts.contains(package.name);

    let rungs: [&dyn Fn(&Staying) -> bool; 4] = [
        &|_| true,
        &|package| package.is_gpu_package || package.name == NUMPY,
        &|package| package.is_framework || package.name == NUMPY,
        &|package| package.is_framework,
    ];
    let mut files = Vec::new();
    for (number, holds) in rungs.iter().enumerate() {
        let held = with_nvidia_s_pins(&staying, staying.iter().filter(|it| holds(it) && !is_free(it)).collect());
        let mut lines: Vec<String> = held.iter().map(|it| format!("{}=={}", it.name, it.version)).collect();
        let is_last = number + 1 == rungs.len();
        for package in &staying {
            let is_held = held.iter().any(|it| it.name == package.name);
            let counts = |name: &str| is_held || is_wanted(name) && !is_last && !is_free(package);
            let wishes = package.wishes.iter().filter(|(name, versions)| !versions.is_empty() && counts(name));
            let wishes = wishes.filter(|(name, _)| !changing.contains(name));
            lines.extend(wishes.map(|(name, versions)| format!("{name}{versions}")));
        }
        files.push(lines.join("\n"));
    }
    files.dedup();
    files
}

fn staying<'a>(target: &'a Target, is_named: impl Fn(&str) -> bool) -> Vec<Staying<'a>> {
    let installed = visible(target);
    let markers = markers(&target.environment, "");
    let version_of = |name: &str| installed.iter().find(|it| it.name == name)?.version.as_deref()?.parse().ok();
    let is_met = |(name, versions): &(String, VersionSpecifiers)| {
        version_of(name).is_some_and(|version: Version| versions.contains(&version))
    };
    let describe = |listing: &'a Listing| {
        let package = target.environment.package(&listing.name).filter(|package| package.gpu.is_some());
        let role = package.and_then(|package| kb::known_package(&package.name)).map(|known| known.role);
        Some(Staying {
            name: &listing.name,
            version: listing.version.as_deref().filter(|version| version.parse::<Version>().is_ok())?,
            wishes: requirements(listing, markers.as_ref()).filter(is_met).collect(),
            is_gpu_package: package.is_some(),
            is_framework: role == Some(Role::Framework),
        })
    };
    let unnamed =
        installed.iter().copied().filter(|it| !is_named(&it.name) && cudamedic_core::names::is_name(&it.name));
    unnamed.filter_map(describe).collect()
}

/// The copy of each package that Python imports.
fn visible(target: &Target) -> Vec<&Listing> {
    let mut seen = HashSet::new();
    target.listings.iter().filter(|listing| !listing.is_conda && seen.insert(&listing.name)).collect()
}

/// Adds the wheels of NVIDIA's that a held package asks for through `cuda-toolkit`, whose extras pin them.
fn with_nvidia_s_pins<'s, 'a>(staying: &'s [Staying<'a>], mut held: Vec<&'s Staying<'a>>) -> Vec<&'s Staying<'a>> {
    let pins_toolkit = |package: &&Staying| {
        let mut wishes = package.wishes.iter();
        wishes.any(|(name, versions)| name == "cuda-toolkit" && versions.to_string().starts_with("=="))
    };
    if held.iter().any(pins_toolkit) {
        held.extend(
            staying.iter().filter(|package| package.name.starts_with("nvidia-") && follows_torch(package.name)),
        );
    }
    held
}

/// The installed packages that belong to a wanted one, and move with it at no loss: those that it alone requires, with
/// or without an extra, as jax does jaxlib. A framework of another name, and numpy, belong to nobody.
pub(crate) fn own_parts(target: &Target, wanted: &[Wanted]) -> HashSet<String> {
    let installed = visible(target);
    let is_wanted = |name: &str| wanted.iter().any(|it| it.name == name);
    let required_by = |listing: &Listing| {
        let parsed = listing.requires.iter().filter_map(|line| cudamedic_collect::python::parse_requirement(line));
        parsed.map(|requirement| requirement.name.to_string()).collect::<Vec<_>>()
    };
    let stands_alone = |name: &str| {
        let is_framework = kb::known_package(name).is_some_and(|known| known.role == Role::Framework);
        name == NUMPY || is_framework
    };
    let is_kin = |name: &str| wanted.iter().any(|it| name.starts_with(&it.name));
    let others = installed.iter().filter(|listing| !is_wanted(&listing.name));
    let shared: HashSet<String> =
        others.flat_map(|listing| requirements(listing, None)).map(|(name, _)| name).collect();

    let of_wanted =
        installed.iter().filter(|listing| is_wanted(&listing.name)).flat_map(|listing| required_by(listing));
    let mut parts: HashSet<String> =
        of_wanted.filter(|name| is_kin(name) || !shared.contains(name) && !stands_alone(name)).collect();
    // jax's plug-in requires its run time.
    let kin = installed.iter().filter(|listing| parts.contains(&listing.name) && is_kin(&listing.name));
    let of_kin: Vec<String> = kin.flat_map(|listing| required_by(listing)).filter(|name| is_kin(name)).collect();
    parts.extend(of_kin);
    parts
}
