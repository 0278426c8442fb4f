//! The map of `cudamedic-preload`: the small package with which a repair makes libraries findable in one environment.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use cudamedic_system::files;

use crate::paths::join;

pub const DISTRIBUTION: &str = "cudamedic-preload";
/// Each line has a module, a tab, and a library's path from the site folder.
pub const MAP: &str = "cudamedic_preload.txt";
const MAP_LIMIT: u64 = 1 << 20;

/// For each module, the libraries that are loaded by their paths when it is first imported.
pub type Preloads = BTreeMap<String, Vec<PathBuf>>;

/// Empty for a site folder without that package.
pub fn read(site: &Path) -> Preloads {
    let mut preloads = Preloads::new();
    let text = files::read_text(&site.join(MAP), MAP_LIMIT).unwrap_or_default();
    for (module, path) in text.lines().filter_map(|line| line.split_once('\t')) {
        preloads.entry(module.to_owned()).or_default().push(join(site, path));
    }
    preloads
}
