//! Restores the damaged files of conda's packages.
//!
//! conda links files from its cache, so damage is in the cache too. The packages are downloaded to a new one.

use std::fs;
use std::path::{Path, PathBuf};

use cudamedic_collect::python::{ListedFile, Listing};
use cudamedic_core::Line;
use cudamedic_core::snapshot::{Environment, is_library};
use cudamedic_core::text::t;
use cudamedic_system::hash;
use rayon::prelude::*;
use serde::Deserialize;

use super::cache::{self, Cache};
use super::link::{self, PathEntry};
use super::{is_address_of, read_json};
use crate::RepairError;
use crate::child::Runner;
use crate::error::At;
use crate::staging::Staging;
use crate::swap::{Gathering, fingerprint};
use crate::target::Target;

/// An installed package, and where it came from.
pub(crate) struct CondaPackage {
    pub listing: Listing,
    url: String,
    pub bytes: Option<u64>,
    /// The folder in the shared cache from which its files were linked.
    pub unpacked: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Origin {
    url: Option<String>,
    size: Option<u64>,
    link: Option<Link>,
}

#[derive(Deserialize)]
struct Link {
    source: Option<PathBuf>,
}

impl CondaPackage {
    /// conda's records of the packages that have these names in the snapshot.
    pub fn find(target: &Target, names: &[&str]) -> Result<Vec<Self>, RepairError> {
        let mut found = Vec::new();
        for name in names {
            let unknown = || RepairError::by_hand(t!("repair-conda-no-origin", package = name));
            let package = target.environment.package(name).ok_or_else(unknown)?;
            let before = found.len();
            for listing in target.by_conda(package) {
                let Origin { url, size, link } = read_json(&listing.record).map_err(|_| unknown())?;
                let url = url.filter(|url| is_address_of(url, &stem_of(listing))).ok_or_else(unknown)?;
                let unpacked = link.and_then(|link| link.source);
                found.push(Self { listing: listing.clone(), url, bytes: size, unpacked });
            }
            if found.len() == before {
                return Err(unknown());
            }
        }
        Ok(found)
    }

    fn damaged(&self) -> Vec<&ListedFile> {
        let is_damaged = |file: &&ListedFile| match file.sha256 {
            _ if file.path.extension().is_some_and(|extension| extension == "pyc") => false,
            Some(wanted) => !file.path.is_symlink() && hash::sha256(&file.path).ok() != Some(wanted),
            None => fs::symlink_metadata(&file.path)
                .map_or(true, |it| it.is_file() && file.size.is_some_and(|size| size != it.len())),
        };
        self.listing.files.par_iter().filter(is_damaged).collect()
    }
}

fn stem_of(listing: &Listing) -> String {
    listing.record.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

pub(crate) fn download_line(
    environment: &Environment,
    packages: &[CondaPackage],
    folder: &Path,
) -> Result<Line, RepairError> {
    cache::line(environment, &Vec::from_iter(packages.iter().map(|package| package.url.clone())), folder)
}

/// Stages a fresh copy of each file that differs from conda's record.
pub(crate) fn restore(
    target: &Target,
    packages: &[CondaPackage],
    staging: &Staging,
    runner: Runner,
    gathering: &mut Gathering,
) -> Result<(), RepairError> {
    let damaged: Vec<_> =
        packages.iter().map(|package| (package, package.damaged())).filter(|it| !it.1.is_empty()).collect();
    if damaged.is_empty() {
        return Ok(());
    }
    let addresses = Vec::from_iter(damaged.iter().map(|(package, _)| package.url.clone()));
    let total: Option<u64> = damaged.iter().map(|(package, _)| package.bytes).sum();
    let cache = Cache::fill(&target.environment, &addresses, total, &staging.conda(), runner)?;

    let (prefix, mut number) = (Path::new(&target.environment.path), 0);
    for (package, files) in damaged {
        let unpacked = cache.unpacked(&stem_of(&package.listing))?;
        let entries = link::entries(unpacked)?;
        for file in files {
            // A package for any Python has `site-packages` at its top.
            let is_its = |entry: &&PathEntry| {
                prefix.join(&entry.path) == file.path
                    || entry.path.starts_with("site-packages/") && file.path.ends_with(&entry.path)
            };
            // conda writes some files itself, such as a package's programs.
            let Some(entry) = entries.iter().find(is_its) else { continue };
            number += 1;
            let staged = staging.workshop().join(number.to_string());
            entry.stage(unpacked, &target.environment, &staged, |from, to| fs::copy(from, to).map(drop)).at(&staged)?;
            let found = fingerprint(&staged).at(&staged)?;
            if file.sha256.is_none_or(|wanted| hash::hex(&wanted) == found) {
                gathering.put(&file.path, staged, found)?;
            } else if is_library(&entry.path) {
                return Err(RepairError::by_hand(t!("repair-conda-differs", path = file.path.display())));
            }
        }
        gathering.changes.needs.push(package.listing.record.clone());
    }
    Ok(())
}
