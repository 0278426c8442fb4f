//! Generates `cudamedic-preload`, which is then staged, swapped in and undone as any wheel is.

use std::fs;
use std::path::{Path, PathBuf};

use cudamedic_collect::python::preload::{self, DISTRIBUTION, MAP, Preloads};

use crate::RepairError;
use crate::error::At;
use crate::wheels::{Staged, relative};

pub(crate) const VERSION: &str = "1";
const INFO: &str = "cudamedic_preload-1.dist-info";
const MODULE: &str = include_str!("cudamedic_preload.py");
const SUMMARY: &str = "Loads NVIDIA's libraries for the packages that would not find them. Made by a cudamedic repair.";

/// Stages it below `prefix`, with the entries of `site`'s present one that `new` does not replace. The libraries of
/// `new` may lie in `staged_sites`, from where they move to `site`.
pub(crate) fn stage(
    prefix: &Path,
    site: &Path,
    staged_sites: &[PathBuf],
    new: Preloads,
) -> Result<Staged, RepairError> {
    let mut preloads = preload::read(site);
    preloads.extend(new);
    let mut map = String::new();
    for (module, libraries) in &preloads {
        for library in libraries {
            let from = staged_sites.iter().find(|staged| library.starts_with(staged)).map_or(site, PathBuf::as_path);
            map += &format!("{module}\t{}\n", relative(library, from));
        }
    }

    let metadata = format!("Metadata-Version: 2.1\nName: {DISTRIBUTION}\nVersion: {VERSION}\nSummary: {SUMMARY}\n");
    let wheel = "Wheel-Version: 1.0\nGenerator: cudamedic\nRoot-Is-Purelib: true\nTag: py3-none-any\n";
    let mut files = vec![
        ("cudamedic_preload.pth".to_owned(), "import cudamedic_preload\n".to_owned()),
        ("cudamedic_preload.py".to_owned(), MODULE.to_owned()),
        (MAP.to_owned(), map),
        (format!("{INFO}/METADATA"), metadata),
        (format!("{INFO}/WHEEL"), wheel.to_owned()),
        (format!("{INFO}/INSTALLER"), "cudamedic\n".to_owned()),
    ];
    // The hashes are added as it is delivered.
    let record = format!("{INFO}/RECORD");
    let names = files.iter().map(|(name, _)| name).chain([&record]);
    let listed = names.map(|name| format!("{name},,\n")).collect();
    files.push((record, listed));

    let staged_site = prefix.join("Lib").join("site-packages");
    fs::create_dir_all(staged_site.join(INFO)).at(prefix)?;
    for (name, text) in files {
        fs::write(staged_site.join(name), text).at(prefix)?;
    }
    Staged::read(prefix, &[])
}
