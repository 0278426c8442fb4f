//! Packages that an installer has put below a staging prefix, and their way into the environment.

use std::collections::{BTreeMap, HashMap};
use std::ops::ControlFlow;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use cudamedic_collect::python::{Listing, install_root};
use cudamedic_core::text::t;
use cudamedic_system::hash::{self, Digest};
use rayon::prelude::*;
use walkdir::WalkDir;

use super::Wheel;
use crate::RepairError;
use crate::edits::could_be_own_work;
use crate::error::At;
use crate::swap::{Gathering, remove};
use crate::target::{Target, others_files};
use crate::watch::{Event, Watch};

/// Debian's Python installs to `local/lib/python3.11/dist-packages`.
const SITE_DEPTH: usize = 4;

pub(crate) struct Staged {
    /// Fedora's Python has one for pure and one for compiled packages.
    pub sites: Vec<PathBuf>,
    listings: Vec<Listing>,
}

/// A staged file, with its place in the environment.
struct Arrival {
    to: PathBuf,
    size: u64,
    sha256: Digest,
}

impl Staged {
    pub fn read(prefix: &Path, wanted: &[Wheel]) -> Result<Self, RepairError> {
        let folders =
            WalkDir::new(prefix).max_depth(SITE_DEPTH).into_iter().flatten().filter(|it| it.file_type().is_dir());
        let is_site = |folder: &PathBuf| install_root(folder) != folder;
        let mut sites: Vec<PathBuf> = folders.map(|entry| entry.into_path()).filter(is_site).collect();
        sites.retain(|site| !site.ancestors().skip(1).take_while(|it| *it != prefix).any(|it| is_site(&it.to_owned())));
        let listings: Vec<Listing> = sites.iter().flat_map(|site| Listing::of_site(site)).collect();
        match wanted.iter().find(|wheel| !listings.iter().any(|it| it.name == wheel.name && it.is_whole)) {
            Some(absent) => Err(RepairError::failed(t!("repair-not-delivered", package = absent.name))),
            None => Ok(Self { sites, listings }),
        }
    }

    /// Has every staged file put in its place. The packages that are `going` must have been taken already.
    pub fn deliver(
        &self,
        target: &Target,
        going: &[&Listing],
        gathering: &mut Gathering,
        watch: &dyn Watch,
    ) -> Result<(), RepairError> {
        let site = target.site()?;
        let mut arrivals = self.hash(site, &target.root, watch)?;
        for listing in &self.listings {
            rewrite_record(listing, site, &mut arrivals).at(&listing.record)?;
        }

        let shared = others_files(going, &target.listings);
        let mut same = Vec::new();
        for listing in &self.listings {
            let files = listing.files.iter().filter_map(|file| arrivals.get_key_value(&file.path));
            let record = site.join(listing.record.file_name().unwrap_or_default());
            let old: Vec<_> = going.iter().filter(|old| old.name == listing.name).collect();
            if old.iter().any(|old| !old.is_whole && old.record != record) {
                take_unlisted(files.clone().map(|(_, arrival)| &*arrival.to), site, &shared, gathering);
            }
            // Of the same version, only what differs is exchanged.
            if old.iter().all(|old| !old.is_conda) && old.iter().any(|old| old.record == record) {
                // With its list lost, the preview could name no edit. They stay, and the new list will show them.
                let is_unlisted = old.iter().all(|old| !old.is_whole);
                let may_be_edited =
                    |path: &Path| is_unlisted && !path.starts_with(&record) && could_be_own_work(path, None);
                let stays = |arrival: &Arrival| may_be_edited(&arrival.to) || arrival.is_there();
                same.par_extend(Vec::from_iter(files).into_par_iter().filter(|it| stays(it.1)).map(|it| it.0.clone()));
                gathering.changes.needs.push(record);
            }
        }
        for staged in same {
            arrivals.remove(&staged).inspect(|arrival| gathering.spare(&arrival.to));
        }
        gathering.changes.site = Some(site.to_owned());
        arrivals.into_iter().try_for_each(|(staged, it)| gathering.put(&it.to, staged, hash::hex(&it.sha256)))
    }

    fn hash(&self, site: &Path, root: &Path, watch: &dyn Watch) -> Result<BTreeMap<PathBuf, Arrival>, RepairError> {
        let mut places = HashMap::new();
        for listing in &self.listings {
            let staged_site = listing.record.parent().unwrap_or(&listing.record);
            for file in &listing.files {
                let in_root = || Some(root.join(file.path.strip_prefix(install_root(staged_site)).ok()?));
                let to = file.path.strip_prefix(staged_site).ok().map(|relative| site.join(relative)).or_else(in_root);
                let size = fs::metadata(&file.path).ok().filter(fs::Metadata::is_file).map(|metadata| metadata.len());
                places.extend(to.zip(size).map(|place| (file.path.as_path(), place)));
            }
        }
        let files: Vec<(&Path, u64)> = places.iter().map(|(path, (_, size))| (*path, *size)).collect();
        let progress = |done, total| {
            watch.event(Event::Bytes { done, total: Some(total) });
            if watch.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let digests = hash::sha256_all(&files, &progress).ok_or(RepairError::Cancelled)?;
        let arrival = |(&(path, size), digest): (&(&Path, u64), Result<Digest, _>)| match digest {
            Ok(sha256) => Ok((path.to_owned(), Arrival { to: places[path].0.clone(), size, sha256 })),
            Err::<_, std::sync::Arc<io::Error>>(error) => Err(RepairError::at(path, &error)),
        };
        files.iter().zip(digests).map(arrival).collect()
    }
}

impl Arrival {
    fn is_there(&self) -> bool {
        fs::metadata(&self.to).is_ok_and(|metadata| metadata.len() == self.size)
            && hash::sha256(&self.to).is_ok_and(|found| found == self.sha256)
    }
}

/// Lists the files at their final places and with their true hashes: some wheels' own lists are wrong, and a file that
/// equals the fresh download is whole.
fn rewrite_record(listing: &Listing, site: &Path, arrivals: &mut BTreeMap<PathBuf, Arrival>) -> io::Result<()> {
    let record = listing.record.join("RECORD");
    let mut writer = csv::Writer::from_writer(Vec::new());
    for (staged, Arrival { to, size, sha256 }) in
        listing.files.iter().filter_map(|file| arrivals.get_key_value(&file.path))
    {
        match *staged == record {
            true => writer.write_record([&relative(to, site), "", ""]),
            false => writer.write_record([
                relative(to, site),
                format!("sha256={}", URL_SAFE_NO_PAD.encode(sha256)),
                size.to_string(),
            ]),
        }?;
    }
    let bytes = writer.into_inner().map_err(|error| error.into_error())?;
    // The file may be a hard link.
    remove(&record).and_then(|()| fs::write(&record, &bytes))?;
    let arrival = arrivals.get_mut(&record).ok_or_else(|| io::Error::other("RECORD does not list itself"))?;
    (arrival.size, arrival.sha256) = (bytes.len() as u64, hash::sha256_of(&bytes));
    Ok(())
}

/// `../../../bin/torchrun`.
pub(crate) fn relative(path: &Path, site: &Path) -> String {
    let common = path.components().zip(site.components()).take_while(|(a, b)| a == b).count();
    if common == 0 {
        // It is on another of Windows' drives.
        return path.display().to_string();
    }
    let up = site.components().skip(common).map(|_| Component::ParentDir);
    Vec::from_iter(up.chain(path.components().skip(common)).map(|part| part.as_os_str().to_string_lossy())).join("/")
}

/// For another version of a package whose own list is lost: all in the new package's folders goes, unless another package lists it.
fn take_unlisted<'a>(
    new_files: impl Iterator<Item = &'a Path>,
    site: &Path,
    shared: &std::collections::HashSet<&Path>,
    gathering: &mut Gathering,
) {
    let tops = new_files.filter_map(|path| Some(site.join(path.strip_prefix(site).ok()?.components().next()?)));
    // A folder that several packages fill, such as `nvidia`, may hold files of another whose list is lost too.
    for top in std::collections::BTreeSet::from_iter(tops)
        .into_iter()
        .filter(|top| !shared.iter().any(|path| path.starts_with(top)))
    {
        if top.is_dir() && !top.ends_with("nvidia") {
            gathering.take_tree(&top, false);
        }
    }
}
