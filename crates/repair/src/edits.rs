//! The user's own changes to the packages that a repair replaces.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use cudamedic_collect::changed_file::{is_garbled, is_whole_library};
use cudamedic_collect::python::{ListedFile, Listing};
use cudamedic_core::snapshot::is_library;
use cudamedic_system::hash;
use rayon::prelude::*;

/// Nobody edits a larger file.
const MAX_BYTES: u64 = 16 << 20;

/// The files of `replaced` that are now another text or whole library than any package of `all` lists, or a link to
/// something else.
pub(crate) fn edited(replaced: &[&Listing], all: &[Listing]) -> Vec<PathBuf> {
    // conda changes files as it links them, and only its own record says so.
    let is_stale = |listing: &Listing| !listing.is_conda && all.iter().any(|it| it.is_conda && is_in(listing, it));
    let listings = replaced.iter().filter(|listing| !is_stale(listing));
    let listed =
        Vec::from_iter(listings.flat_map(|it| it.files.iter().filter(|file| !file.path.starts_with(&it.record))));
    let mut found: HashMap<&Path, hash::Digest> =
        listed.into_par_iter().filter_map(|file| Some((file.path.as_path(), hash_if_changed(file)?))).collect();
    for file in all.iter().flat_map(|listing| &listing.files) {
        let Some(digest) = found.get(file.path.as_path()) else { continue };
        let is_damaged = || !file.path.is_symlink() && file.size.is_some() && !could_be_own_work(&file.path, file.size);
        if file.sha256.as_ref() == Some(digest) || is_damaged() {
            found.remove(file.path.as_path());
        }
    }
    let mut paths = Vec::from_iter(found.into_keys().map(Path::to_owned));
    paths.sort();
    paths
}

/// Whether conda put this metadata folder down, and pip has not written it anew since.
fn is_in(listing: &Listing, of_conda: &Listing) -> bool {
    of_conda.name == listing.name && of_conda.files.iter().any(|file| file.path.starts_with(&listing.record))
}

fn hash_if_changed(file: &ListedFile) -> Option<hash::Digest> {
    let listed = file.sha256?;
    if !file.path.is_symlink() && !could_be_own_work(&file.path, file.size) {
        return None;
    }
    hash::sha256(&file.path).ok().filter(|found| *found != listed)
}

/// Whether a file with this size on record could be a person's work now, and is not surely damaged. A library that is
/// changed in place cannot be told from one that is damaged there.
pub(crate) fn could_be_own_work(path: &Path, listed_size: Option<u64>) -> bool {
    let Some(size) = fs::metadata(path).ok().filter(Metadata::is_file).map(|it| it.len()) else { return false };
    if is_library(&path.to_string_lossy()) {
        listed_size.is_some_and(|listed| listed != size) && is_whole_library(path)
    } else {
        size <= MAX_BYTES && !is_garbled(path)
    }
}
