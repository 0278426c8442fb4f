//! What has happened to a repair's files and variables since it was made or cut off.

use std::collections::HashSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use cudamedic_collect::python::{Listing, install_root};
use cudamedic_core::text::t;
use cudamedic_system::access::{self, private};
use jiff::Timestamp;

use crate::error::At;
use crate::journal::{Journal, Phase};
use crate::losses::requirements;
use crate::swap::{Changes, Gathering, Swap, transfer};
use crate::{RepairError, conda, obstacles, target};

/// Beside the backup: what was in an undo's way.
pub(crate) const OVERWRITTEN: &str = "overwritten";

#[derive(Default)]
pub(crate) struct Since {
    /// What the user must agree to lose.
    pub names: Vec<String>,
    pub in_the_way: Vec<PathBuf>,
    /// The files that other packages list, as all of NVIDIA's list `nvidia/__init__.py`. An undo leaves those.
    pub adopted: HashSet<PathBuf>,
}

impl Since {
    /// An error when the repair's files can no longer make a whole package, or cannot be moved now.
    pub fn find(journal: &Journal, changes: &Changes) -> Result<Self, RepairError> {
        let swap = Swap { changes, keep: &journal.keep(changes) };
        let listings = changes.site.as_deref().map(Listing::of_site).unwrap_or_default();
        // A conda package may hold Python packages of other names.
        let filled: HashSet<&Path> =
            changes.files.iter().filter(|file| file.new.is_some()).filter_map(|file| file.path.parent()).collect();
        let is_repaired = |listing: &&Listing| {
            filled.contains(listing.record.as_path()) || journal.head.packages.iter().any(|it| it.name == listing.name)
        };
        let (repaired, others): (Vec<&Listing>, Vec<&Listing>) = listings.iter().partition(is_repaired);
        let newcomers = Vec::from_iter(repaired.iter().copied().filter(|listing| is_newcomer(listing, changes)));
        check_backup(journal, changes, !newcomers.is_empty())?;
        obstacles::first(obstacles::held(changes.files.iter().map(|file| file.path.as_path())))?;

        let mut theirs = Gathering::default();
        changes.site.iter().for_each(|site| [site, install_root(site)].iter().for_each(|folder| theirs.allow(folder)));
        target::take_packages(&mut theirs, &newcomers, &listings);
        let listed: HashSet<&PathBuf> = others.iter().flat_map(|listing| &listing.files).map(|it| &it.path).collect();
        let added = changes.files.iter().filter(|file| !file.old).map(|file| &file.path);
        let adopted: HashSet<PathBuf> = added.filter(|path| listed.contains(path)).cloned().collect();
        let strangers = Vec::from_iter(swap.strangers().into_iter().filter(|path| !adopted.contains(path)));
        let mut in_the_way: Vec<PathBuf> = theirs.taken().map(Path::to_owned).chain(strangers.clone()).collect();
        // A newcomer's list goes last, so that a second attempt finds the rest of its files.
        in_the_way.sort_by_cached_key(|path| (path.ends_with("RECORD"), path.clone()));
        in_the_way.dedup();

        let missing = if journal.phase == Phase::Done { swap.missing() } else { Vec::new() };
        let edited = changes.appends.iter().filter(|it| it.was_edited()).map(|it| it.path.clone());
        let paths = newcomers.iter().map(|it| it.record.clone()).chain(strangers).chain(missing).chain(edited);
        let variables = changes.variables.iter().filter(|it| it.has_changed_since()).map(|it| it.name.clone());
        let dependents = others.into_iter().filter_map(|listing| dependent(listing, journal));
        let altered = swap.altered_in_backup().into_iter().map(|it| t!("repair-backup-of", path = it.display()).value);
        let names = paths.map(|path| path.display().to_string()).chain(variables).chain(dependents).chain(altered);
        let names = names.chain(conda::needed_since(journal, changes));
        let names = made_anew(journal, changes, &repaired).into_iter().chain(names).collect();
        Ok(Self { names, in_the_way, adopted })
    }

    /// Puts what an undo would overwrite beside the backup.
    pub fn save(&self, journal: &Journal, changes: &Changes) -> Result<(), RepairError> {
        let (folder, root) = (journal.keep(changes).join(OVERWRITTEN), journal.head.root.as_deref());
        let place = |path: &Path| {
            let relative = root.and_then(|root| path.strip_prefix(root).ok()).unwrap_or(path).components();
            let saved = folder.join(PathBuf::from_iter(relative.filter(|it| matches!(it, Component::Normal(_)))));
            private::create_folders(saved.parent().unwrap_or(&folder)).map(|()| saved)
        };
        for path in &self.in_the_way {
            place(path).and_then(|saved| transfer(path, &saved)).at(path)?;
            let is_package = |folder: &&Path| install_root(folder) == *folder && Some(*folder) != root;
            _ = path.ancestors().skip(1).take_while(is_package).try_for_each(fs::remove_dir);
        }
        for append in changes.appends.iter().filter(|append| append.was_edited()) {
            let saved = place(&append.path).at(&folder)?;
            fs::copy(&append.path, &saved).at(&append.path)?;
            access::adopt(&saved);
        }
        for variable in changes.variables.iter().filter(|variable| variable.has_changed_since()) {
            let saved = place(format!("{}.txt", variable.name).as_ref());
            saved.and_then(|saved| fs::write(saved, variable.now().unwrap_or_default())).at(&folder)?;
        }
        Ok(())
    }
}

/// Whether it is another version of a repaired package than the old one and the new one.
fn is_newcomer(listing: &Listing, changes: &Changes) -> bool {
    let mut known = changes.files.iter().map(|file| &file.path).chain(&changes.needs);
    !known.any(|path| path.starts_with(&listing.record))
        && fs::read_dir(&listing.record).is_ok_and(|mut entries| entries.next().is_some())
}

/// Names the environment or the packages that were installed again since. Their files may equal the repair's, but the
/// fault that an undo brings back was never theirs.
fn made_anew(journal: &Journal, changes: &Changes, repaired: &[&Listing]) -> Vec<String> {
    let (Some(root), Some(repaired_at)) = (&journal.head.root, journal.changed_at()) else { return Vec::new() };
    let is_newer = |path: &Path| fs::metadata(path).and_then(|it| it.modified()).is_ok_and(|time| time > repaired_at);
    if is_newer(&root.join("pyvenv.cfg")) {
        return vec![t!("repair-made-anew", path = root.display()).value];
    }
    let of_pip = repaired.iter().filter(|listing| is_newer(&listing.record.join("RECORD"))).map(|it| &it.record);
    let of_conda = changes.needs.iter().filter(|record| record.is_file() && is_newer(record));
    let name = |record: &PathBuf| record.file_stem().unwrap_or_default().display().to_string();
    of_pip.chain(of_conda).map(|record| t!("repair-installed-anew", package = name(record)).value).collect()
}

pub(crate) fn check_backup(journal: &Journal, changes: &Changes, has_newcomers: bool) -> Result<(), RepairError> {
    let swap = Swap { changes, keep: &journal.keep(changes) };
    let backup = swap.keep.join(Swap::OLD);
    // Files that were never backed up have gone with the package that they belonged to.
    let lacks_others = || swap.changes.needs.iter().any(|path| !path.exists());
    let why = match (journal.gone().or(changes.site.as_deref().filter(|site| !site.exists())), journal.phase) {
        (Some(gone), _) => t!("repair-gone", path = gone.display()),
        (_, phase) if !backup.exists() || phase == Phase::Done && !swap.is_backed_up() => {
            t!("repair-backup-lost", path = backup.display())
        }
        (_, Phase::Done) if lacks_others() => t!("repair-replaced-since"),
        (_, Phase::Changing) if has_newcomers && (lacks_others() || !swap.is_backed_up()) => {
            t!("repair-replaced-since")
        }
        _ => return Ok(()),
    };
    Err(RepairError::blocked(why))
}

/// A sentence, if this package was installed after the repair and requires one that the repair added.
fn dependent(listing: &Listing, journal: &Journal) -> Option<String> {
    let was_added = |name: &String| journal.head.packages.iter().any(|it| it.name == *name && it.from.is_none());
    let required = requirements(listing, None).map(|(name, _)| name).find(was_added)?;
    let installed = Timestamp::try_from(fs::metadata(&listing.record).ok()?.modified().ok()?).ok()?;
    (installed >= journal.head.started.parse().ok()?)
        .then(|| t!("repair-needed-since", package = listing.name, required).value)
}
