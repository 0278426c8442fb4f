//! An environment's packages: which are there, what they were built for, and whether their files are whole.

mod build;
mod build_text;
mod check;
mod cloud;
mod code;
mod conda;
mod distribution;
mod frameworks;
mod installed;
mod inventory;
mod listing;
mod manifest;
mod requires;

use std::collections::HashSet;

use cudamedic_core::kb;
use cudamedic_core::snapshot::{Environment, Gap, GpuPackage, Package};
use cudamedic_fatbin::Sm;
use rayon::prelude::*;

use crate::loader::{self, OwnedLibrary};
use crate::{Host, path_text};
pub use check::hash_files;
use installed::Installed;
pub use installed::normalise;
use inventory::Inventory;
pub use listing::{ListedFile, Listing};
pub use manifest::install_root;
pub use requires::{markers, parse_requirement};

/// Fills in an environment's packages. For the GPU packages that means their builds, their GPU code, the libraries
/// that they need, and their files' sizes. The size of kernel parameters is read only for `param_sizes_for`.
pub fn read_packages(host: &Host, environment: &mut Environment, param_sizes_for: &[Sm]) {
    if let Some(gap) = cloud::reason_to_leave(environment, cloud::is_online_only) {
        environment.packages.clear();
        return add_gaps(environment, [gap].into_iter());
    }
    let inventory = Inventory::read(environment);
    let read = |installed| read_one(environment, &inventory, installed, param_sizes_for);
    let (mut packages, gaps): (Vec<Package>, Vec<Vec<Gap>>) = inventory.packages.par_iter().map(read).unzip();

    let gpu_names: HashSet<String> = packages.iter().filter(|p| p.gpu.is_some()).map(|p| p.name.clone()).collect();
    for (package, installed) in packages.iter_mut().zip(&inventory.packages) {
        if let Some(gpu) = &mut package.gpu {
            gpu.requires = requires::of(environment, &inventory, installed, &gpu_names);
        }
    }
    requires::note_requirers(environment, &inventory, &mut packages);
    environment.packages = packages;
    environment.hashed = false;
    environment.leftovers = inventory.leftovers.iter().map(|path| path_text(path)).collect();
    add_gaps(environment, inventory.gaps.into_iter().chain(gaps.into_iter().flatten()));

    let owned = inventory.packages.into_iter().flat_map(|Installed { name, libraries, links, .. }| {
        libraries.into_iter().chain(links).map(move |path| OwnedLibrary { path, package: name.clone() })
    });
    loader::resolve(host, environment, &owned.collect::<Vec<_>>());
    environment.packages.iter_mut().for_each(build::complete_from_needs);
}

fn read_one(
    environment: &Environment,
    inventory: &Inventory,
    installed: &Installed,
    param_sizes_for: &[Sm],
) -> (Package, Vec<Gap>) {
    let known = kb::known_package(&installed.name);
    let (libraries, mut gaps) = code::read(installed, known, param_sizes_for);
    let mut package = Package {
        name: installed.name.clone(),
        version: installed.version.clone(),
        location: path_text(&installed.location),
        conda: installed.conda.as_ref().map(|record| record.origin.clone()),
        hidden: installed.hidden,
        ..Package::default()
    };
    if known.is_some() || !libraries.is_empty() {
        let files = check::sizes(environment, inventory, installed, &mut gaps);
        package.gpu = Some(GpuPackage { libraries, files, ..GpuPackage::default() });
        build::read(inventory, installed, &mut package);
    }
    (package, gaps)
}

fn add_gaps(environment: &mut Environment, gaps: impl Iterator<Item = Gap>) {
    let mut known: HashSet<_> = environment.gaps.iter().map(|gap| (gap.what.clone(), gap.why.clone())).collect();
    environment.gaps.extend(gaps.filter(|gap| known.insert((gap.what.clone(), gap.why.clone()))));
}
