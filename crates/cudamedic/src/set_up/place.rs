//! Where packages are to be set up, and from which Python if there is no environment yet.

use std::path::{Component, Path, PathBuf};

use cudamedic_collect::{path_text, python};
use cudamedic_core::Version;
use cudamedic_core::set_up::{python_rank, usual_python};
use cudamedic_core::snapshot::{Environment, EnvironmentKind};
use cudamedic_core::text::{list, t};
use cudamedic_repair::is_vacant;
use cudamedic_system::files;

use crate::{LocateError, Scanner};

/// The first that every framework's present builds install into.
const OLDEST_PYTHON: u32 = 9;
/// Folders of Pythons that take other wheels than CPython's usual 64-bit ones.
const UNUSUAL: [&str; 5] = ["pypy", "graalpy", "freethreaded", "-32", "-arm64"];

pub enum Place {
    Existing(Box<Environment>),
    /// The real path of an empty folder, or of one that is yet to be made.
    Vacant(PathBuf),
}

/// A Python to make an environment from.
#[derive(Debug, Clone)]
pub(super) struct Base {
    /// `None` for one that is downloaded.
    pub program: Option<String>,
    pub version: Version,
}

impl Place {
    /// The error is a sentence for the user. An environment deep inside a folder is never taken for the one meant.
    pub fn find(scanner: &Scanner, path: &Path) -> Result<Self, String> {
        let path = scanner.host().working_folder.as_ref().map_or_else(|| path.to_owned(), |folder| folder.join(path));
        let path = real(&std::path::absolute(&path).unwrap_or(path));
        if path.to_str().is_none() {
            return Err(LocateError::NotUnicode(path_text(&path)).to_string());
        }
        if is_vacant(&path) {
            return Ok(Self::Vacant(path));
        }
        let mut found = match scanner.locate(&path) {
            Ok(found) => found,
            Err(LocateError::NoEnvironment(_) | LocateError::TooLarge(_)) => Vec::new(),
            Err(error) => return Err(error.to_string()),
        };
        let is_meant = |it: &Environment| {
            let prefix = Path::new(&it.path);
            !path.is_dir() || path.starts_with(prefix) || prefix.parent() == Some(&path) || it.workspace.is_some()
        };
        found.retain(|it| is_meant(it) || it.app.is_some() && Path::new(&it.path).parent() == path.parent());
        if found.len() > 1 {
            return Err(t!("wizard-unclear", paths = list(found.iter().map(|it| &it.path))).value);
        }
        let inside = path.join(cudamedic_core::finding::NEW_ENVIRONMENT);
        let refusal = || t!("setup-no-environment", path = path.display(), inside = inside.display()).value;
        found.pop().map(|environment| Self::Existing(environment.into())).ok_or_else(refusal)
    }

    pub fn path(&self) -> String {
        match self {
            Self::Existing(environment) => environment.path.clone(),
            Self::Vacant(path) => path_text(path),
        }
    }
}

/// With the links resolved in its folders, as far as they exist. A venv's Python is itself a link, and stays.
fn real(path: &Path) -> PathBuf {
    let existing = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(path);
    let mut real = files::canonical(existing).unwrap_or_else(|_| existing.to_owned());
    for component in path.strip_prefix(existing).into_iter().flat_map(Path::components) {
        match component {
            Component::ParentDir => _ = real.pop(),
            part => real.push(part),
        }
    }
    real
}

/// The Pythons to try, best first: one of each release that is installed, then those that could be downloaded.
/// `asked` is a release or a program that the user named.
pub(super) fn bases(scanner: &Scanner, asked: Option<&str>) -> Result<Vec<Base>, String> {
    let base = |it: Environment| {
        let (program, version) = it.python.zip(it.python_version).filter(|_| it.python_fault.is_none())?;
        Some(Base { program: Some(program), version })
    };
    let release = asked.and_then(|asked| asked.parse::<Version>().ok());
    if let Some(program) = asked.filter(|_| release.is_none()) {
        let found = scanner.locate(program.as_ref()).map_err(|error| error.to_string())?;
        let found =
            found.into_iter().find_map(base).ok_or_else(|| LocateError::NotPython(program.into()).to_string())?;
        return Ok(vec![found]);
    }
    if let Some(odd) = release.as_ref().filter(|it| it.precision() != 2 || it.major() != 3) {
        return Err(t!("setup-odd-python", version = odd, usual = usual_python()).value);
    }

    let mut installed = python::installations(scanner.host());
    installed.retain(is_usual);
    // On Windows, a venv from conda's Python misses DLLs unless conda is activated.
    installed.sort_by_key(|it| it.kind == EnvironmentKind::Conda);
    let mut installed: Vec<Base> = installed.into_iter().filter_map(base).collect();
    let newest = usual_python().minor() + 2;
    let fetched = (OLDEST_PYTHON..=newest).map(|minor| Version::new(&[3, minor]));
    let fetched = release.clone().map_or_else(|| Vec::from_iter(fetched), |release| vec![release]);
    installed.retain(|it| match &release {
        Some(release) => it.version.release() == *release,
        None => it.version.major() == 3 && it.version.minor() >= OLDEST_PYTHON,
    });

    let mut bases: Vec<Base> = Vec::new();
    for base in installed.into_iter().chain(fetched.into_iter().map(|version| Base { program: None, version })) {
        if bases.iter().all(|known| known.version.release() != base.version.release()) {
            bases.push(base);
        }
    }
    bases.sort_by_key(|base| (base.program.is_none(), python_rank(&base.version)));
    Ok(bases)
}

fn is_usual(installation: &Environment) -> bool {
    let name = cudamedic_core::snapshot::file_name(&installation.path).to_lowercase();
    let is_free_threaded = name.strip_suffix('t').is_some_and(|rest| rest.ends_with(|c: char| c.is_ascii_digit()));
    !is_free_threaded && !UNUSUAL.iter().any(|word| name.contains(word))
}
