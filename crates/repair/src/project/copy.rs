//! A copy of as much of a project as its tool reads to lock it. The project itself is not touched before the repair.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use cudamedic_system::files;
use toml::Value;
use url::Url;
use walkdir::{DirEntry, WalkDir};

use super::Project;
use super::manifest::FILE_NAME as MANIFEST;
use crate::RepairError;
use crate::error::At;

const SETTINGS: [&str; 4] = [MANIFEST, "uv.toml", "poetry.toml", "PKG-INFO"];
/// Under these keys, manifests and lock files name the packages and indexes that are on this disk. Poetry also
/// stops without the `file` of a licence.
const PATH_KEYS: [&str; 8] = ["file", "path", "editable", "virtual", "directory", "url", "registry", "find-links"];
/// What a build backend reads to tell a version or requirements that the manifest does not state.
const SOURCE_ENDINGS: [&str; 8] = ["", "py", "txt", "md", "rst", "cfg", "toml", "in"];
const SOURCE_DEPTH: usize = 4;
const SOURCE_ENTRIES: usize = 5000;
/// A larger file is a wheel, which is linked and never written to.
const COPIED_BYTES: u64 = 16 << 20;

pub(super) struct Copy {
    /// The lowest folder that holds all that is copied, since a project may depend on `../library`.
    original: PathBuf,
    folder: PathBuf,
}

impl Copy {
    pub fn make(project: &Project, folder: PathBuf) -> Result<Self, RepairError> {
        let mut wanted = BTreeSet::new();
        for path in [project.root.clone()].into_iter().chain(local_paths(project.lock.text(), &project.root)) {
            gather(&path, &mut wanted);
        }
        let holds_all = |folder: &&Path| wanted.iter().all(|path| path.starts_with(folder));
        let original = project.root.ancestors().find(holds_all).unwrap_or(&project.root).to_owned();
        let copy = Self { original, folder };
        for path in wanted.iter().filter(|path| path.starts_with(&copy.original)) {
            let to = copy.make_room(path)?;
            let is_large = fs::metadata(path).at(path)?.len() > COPIED_BYTES;
            if !is_large || fs::hard_link(path, &to).is_err() {
                fs::copy(path, &to).at(path)?;
            }
        }
        Ok(copy)
    }

    pub fn place_of(&self, path: &Path) -> PathBuf {
        self.folder.join(path.strip_prefix(&self.original).unwrap_or(path.file_name().map_or(Path::new(""), Path::new)))
    }

    /// Writes the copy of the file at this path.
    pub fn write(&self, path: &Path, contents: impl AsRef<[u8]>) -> Result<(), RepairError> {
        let to = self.make_room(path)?;
        fs::write(&to, contents).at(&to)
    }

    fn make_room(&self, path: &Path) -> Result<PathBuf, RepairError> {
        let to = self.place_of(path);
        fs::create_dir_all(to.parent().unwrap_or(&self.folder)).at(&self.folder)?;
        crate::swap::remove(&to).at(&to)?;
        Ok(to)
    }

    /// A lock file that was written in the copy, as it must read in the project at `root`. `None` when it leads to a
    /// place by a way that only the copy has.
    pub fn lock_for(&self, root: &Path, text: &str) -> Option<String> {
        let [copy, original] = [&self.folder, &self.original].map(|it| Url::from_directory_path(it).ok());
        let text = text.replace(copy?.as_str(), original?.as_str());
        let mut named = Vec::new();
        find_paths(&Value::Table(text.parse().ok()?), false, &mut named);
        named.iter().filter(|path| path.starts_with("..")).all(|path| root.join(path).exists()).then_some(text)
    }
}

/// Adds a file, the wheels in a folder, or the settings of a package with all that those name.
fn gather(path: &Path, wanted: &mut BTreeSet<PathBuf>) {
    let manifest = path.join(MANIFEST);
    if path.is_file() {
        wanted.insert(path.to_owned());
    } else if !manifest.is_file() && !path.join("setup.py").is_file() {
        let is_archive = |file: &PathBuf| file.extension().is_some_and(|it| it == "whl" || it == "gz" || it == "zip");
        wanted.extend(files::children(path).into_iter().filter(is_archive));
    } else if !manifest.is_file() || wanted.insert(manifest.clone()) {
        let settings: Vec<PathBuf> = SETTINGS.iter().map(|name| path.join(name)).filter(|it| it.is_file()).collect();
        let text = |file: &Path| files::read_text(file, COPIED_BYTES).unwrap_or_default();
        for named in settings.iter().flat_map(|file| local_paths(&text(file), path)) {
            gather(&named, wanted);
        }
        wanted.extend(settings);
        if !states_its_metadata(&text(&manifest)) {
            wanted.extend(sources(path));
        }
    }
}

fn states_its_metadata(manifest: &str) -> bool {
    let Ok(manifest) = manifest.parse::<toml::Table>() else { return false };
    let is_for_tool =
        || ["poetry", "uv"].iter().any(|tool| manifest.get("tool").is_some_and(|it| it.get(tool).is_some()));
    manifest.get("project").map_or_else(is_for_tool, |project| project.get("dynamic").is_none())
}

fn sources(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let is_own = |entry: &DirEntry| {
        let is_hidden = entry.file_name().to_string_lossy().starts_with('.');
        let is_installed = entry.file_name() == "node_modules" || entry.path().join("pyvenv.cfg").exists();
        entry.depth() == 0 || !is_hidden && !is_installed
    };
    let is_source = |entry: &DirEntry| {
        let ending = entry.path().extension().unwrap_or_default();
        let is_small = entry.metadata().is_ok_and(|it| it.is_file() && it.len() < 1 << 20);
        is_small && SOURCE_ENDINGS.iter().any(|known| ending == *known)
    };
    // Files come before folders, so that a folder of data cannot use up the count before the README.
    let walk = WalkDir::new(folder).max_depth(SOURCE_DEPTH).sort_by_key(|entry| entry.file_type().is_dir());
    walk.into_iter().filter_entry(is_own).flatten().filter(is_source).take(SOURCE_ENTRIES).map(DirEntry::into_path)
}

/// What a TOML file in `folder` names by a relative path.
fn local_paths(text: &str, folder: &Path) -> Vec<PathBuf> {
    let mut named = Vec::new();
    find_paths(&Value::Table(text.parse().unwrap_or_default()), false, &mut named);
    let relative = named.iter().filter(|path| path.is_relative());
    relative.map(|path| plainly_joined(folder, path)).filter(|path| path.exists()).collect()
}

fn find_paths(value: &Value, is_path: bool, found: &mut Vec<PathBuf>) {
    match value {
        Value::String(text) if is_path && !text.contains("://") => found.push(text.into()),
        Value::Array(values) => values.iter().for_each(|value| find_paths(value, is_path, found)),
        Value::Table(table) => {
            table.iter().for_each(|(key, value)| find_paths(value, PATH_KEYS.contains(&&**key), found))
        }
        _ => {}
    }
}

fn plainly_joined(folder: &Path, relative: &Path) -> PathBuf {
    let mut path = folder.to_owned();
    for component in relative.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = path.pop(),
            part => path.push(part),
        }
    }
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_of_a_licence_is_copied() {
        let folder = tempfile::tempdir().unwrap();
        let licence = folder.path().join("LICENSE");
        fs::write(folder.path().join(MANIFEST), "[project]\nlicense = { file = 'LICENSE' }\n").unwrap();
        fs::write(&licence, "").unwrap();
        let mut wanted = BTreeSet::new();
        gather(folder.path(), &mut wanted);
        assert!(wanted.contains(&licence));
    }
}
