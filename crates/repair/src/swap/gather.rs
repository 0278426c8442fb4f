//! Collects the files that a repair takes away and puts down, and keeps it within its bounds.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use cudamedic_core::text::t;
use cudamedic_system::access::private;
use cudamedic_system::files;
use rayon::prelude::*;
use walkdir::WalkDir;

use super::moves::{bytecode, fingerprint, is_present, transfer};
use super::ownership::match_place;
use super::{Changes, FileChange, Folder, Swap};
use crate::RepairError;
use crate::error::At;

#[derive(Default)]
pub(crate) struct Gathering {
    /// The real paths of the folders within which it may act. They themselves always stay.
    bounds: Vec<PathBuf>,
    /// By [`key`], each with the staged file that goes there.
    files: BTreeMap<PathBuf, (FileChange, Option<PathBuf>)>,
    old_folders: BTreeSet<PathBuf>,
    real_folders: HashMap<PathBuf, Option<PathBuf>>,
    pub changes: Changes,
}

/// The same for all spellings of one path.
fn key(path: &Path) -> PathBuf {
    if cfg!(windows) { path.to_string_lossy().to_lowercase().into() } else { path.to_owned() }
}

/// Whether a path is inside a folder, once the links above it are resolved.
pub(crate) fn is_under(path: &Path, folder: &Path) -> bool {
    let real = |path: &Path| files::canonical(path).ok();
    let is_inside = || Some(path.file_name().and(real(path.parent()?))?.starts_with(real(folder)?));
    is_inside().unwrap_or(false)
}

impl Gathering {
    pub fn allow(&mut self, folder: &Path) {
        self.bounds.extend(files::canonical(folder));
        self.real_folders.retain(|_, real| real.is_some());
    }

    /// The path with the links above it resolved; `None` when its folder is missing or out of bounds.
    fn resolve(&mut self, path: &Path) -> Option<PathBuf> {
        let (folder, name) = (path.parent()?, path.file_name()?);
        let bounds = &self.bounds;
        let real = || files::canonical(folder).ok().filter(|real| bounds.iter().any(|bound| real.starts_with(bound)));
        Some(self.real_folders.entry(folder.to_owned()).or_insert_with(real).as_ref()?.join(name))
    }

    /// Takes a file away, with its bytecode. One that is absent or out of bounds is passed over.
    pub fn take(&mut self, path: &Path) {
        self.take_as(path, path.extension().is_some_and(|extension| extension == "pyc"));
        bytecode(path).iter().for_each(|compiled| self.take_as(compiled, true));
    }

    fn take_as(&mut self, path: &Path, cache: bool) {
        let Some(path) = self.resolve(path).filter(|path| is_present(path)) else { return };
        self.may_empty(path.parent().unwrap_or(&path));
        self.files.entry(key(&path)).or_insert((FileChange { path, old: true, was: None, new: None, cache }, None));
    }

    /// Takes a file or a whole folder away.
    pub fn take_tree(&mut self, top: &Path, cache: bool) {
        for entry in WalkDir::new(top).follow_root_links(false).into_iter().flatten() {
            match entry.file_type().is_dir() {
                true => self.resolve(entry.path()).into_iter().for_each(|folder| self.may_empty(&folder)),
                false => self.take_as(entry.path(), cache),
            }
        }
    }

    fn may_empty(&mut self, folder: &Path) {
        for folder in folder.ancestors().take_while(|folder| !self.bounds.iter().any(|bound| bound.starts_with(folder)))
        {
            if !self.old_folders.insert(folder.to_owned()) {
                break;
            }
        }
    }

    /// Leaves a file where it is after all.
    pub fn spare(&mut self, path: &Path) {
        for path in bytecode(path).iter().map(PathBuf::as_path).chain([path]) {
            self.resolve(path).and_then(|path| self.files.remove(&key(&path)));
        }
    }

    /// Puts a staged file in place of whatever is there. Everything that goes must have been taken by now.
    pub fn put(&mut self, path: &Path, staged: PathBuf, fingerprint: String) -> Result<(), RepairError> {
        // A link that is taken away leads nowhere afterwards.
        let is_taken = |folder: &Path| self.files.contains_key(&key(folder));
        let gone = path.ancestors().skip(1).filter(|folder| is_taken(folder) || !folder.exists()).last();
        let top = gone.unwrap_or(path);
        let outside = || RepairError::by_hand(t!("repair-outside", path = path.display()));
        let below = path.strip_prefix(top).map_err(|_| outside())?;
        let real_top = self.resolve(top).ok_or_else(outside)?;
        let path = PathBuf::from_iter(real_top.components().chain(below.components()));

        if gone.is_some() {
            let folders = path.ancestors().skip(1).take_while(|folder| folder.starts_with(&real_top));
            self.changes.new_folders.extend(folders.map(Path::to_owned));
        } else {
            self.take(&path);
        }
        let old = self.files.get(&key(&path)).is_some_and(|(file, _)| file.old);
        self.files.insert(
            key(&path),
            (FileChange { path, old, was: None, new: Some(fingerprint), cache: false }, Some(staged)),
        );
        Ok(())
    }

    pub fn taken(&self) -> impl Iterator<Item = &Path> {
        self.files.values().filter(|(file, _)| file.old).map(|(file, _)| file.path.as_path())
    }

    /// Moves the staged files into `keep`, under their numbers.
    pub fn finish(self, keep: &Path) -> Result<Changes, RepairError> {
        let Self { files, mut old_folders, mut changes, .. } = self;
        let [old, new] = [Swap::OLD, Swap::NEW].map(|name| keep.join(name));
        private::create_folders(&old).and_then(|()| private::create_folders(&new)).at(keep)?;
        for (number, (file, staged)) in files.into_values().enumerate() {
            if let Some(staged) = staged {
                match_place(&staged, &file.path);
                transfer(&staged, &new.join(number.to_string())).at(&staged)?;
                file.path.ancestors().skip(1).for_each(|folder| _ = old_folders.remove(folder));
            }
            changes.files.push(file);
        }
        let kept = changes.files.par_iter_mut().filter(|file| file.old && !file.cache);
        kept.for_each(|file| file.was = fingerprint(&file.path).ok());
        changes.new_folders.sort();
        changes.new_folders.dedup();
        changes.old_folders = old_folders.iter().map(|path| Folder::of(path)).collect();
        Ok(changes)
    }
}
