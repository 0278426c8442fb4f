//! Root in another user's data folder. Whoever owns a journal can write into it what they like, so root carries it out
//! with that user's rights. A journal that needs root's own is kept as root's.

use std::fs;
use std::path::Path;

use cudamedic_core::text::{sentences, t};
use cudamedic_system::access::{self, ActingAs, Owner, Ownership};

use super::Journal;
use crate::RepairError;
use crate::swap::Changes;

const ROOT: Owner = (0, 0);

/// Of a link, its own.
fn owner_of(path: &Path) -> Option<Owner> {
    Some(Ownership::from_metadata(&fs::symlink_metadata(path).ok()?)?.owner)
}

/// The owner of a journal's folder, if this is root and that is somebody else.
fn other_user(folder: &Path) -> Option<Owner> {
    owner_of(folder).filter(|(user, _)| access::is_root() && *user != ROOT.0)
}

/// Does the work on the journal in this folder with no more rights than its owner has.
pub(super) fn with_rights_of_owner<T>(
    folder: &Path,
    work: impl FnOnce() -> Result<T, RepairError>,
) -> Result<T, RepairError> {
    let Some(owner) = other_user(folder) else { return work() };
    let note = t!("repair-journal-of-other-user", path = folder.display()).value;
    let Ok(_acting) = ActingAs::begin(owner) else { return Err(RepairError::Blocked(note)) };
    work().map_err(|error| match error {
        RepairError::Blocked(why) => RepairError::Blocked(sentences([why, note])),
        RepairError::Stuck(why) => RepairError::Stuck(sentences([why, note])),
        other => other,
    })
}

impl Journal {
    pub(super) fn keep_as_roots_if_needed(&self, changes: &Changes) {
        let Some(owner) = other_user(&self.folder) else { return };
        let is_not_theirs = |path: &Path| path.ancestors().find_map(owner_of) != Some(owner);
        let files = changes.files.iter().map(|file| &file.path);
        let folders = changes.old_folders.iter().map(|folder| &folder.path);
        let mut paths = files.chain(folders).chain(changes.appends.iter().map(|append| &append.path));
        if paths.any(|path| is_not_theirs(path) || path.parent().is_some_and(is_not_theirs)) {
            Ownership { owner: ROOT, mode: 0o700 }.apply(&self.folder);
        }
    }
}
