//! The user's settings for pip and uv, as far as they would keep a printed command from doing its job.

use std::path::{Path, PathBuf};

use cudamedic_core::snapshot::Diversion;
use cudamedic_system::{Variables, files};
use toml::Table;

use crate::Host;
use crate::paths::settings_text;

const MAX_BYTES: u64 = 4 << 20;
const OF_PIP: [(&str, Diversion); 5] = [
    ("root", Diversion::Root),
    ("target", Diversion::Target),
    ("prefix", Diversion::Prefix),
    ("dry-run", Diversion::DryRun),
    ("no-deps", Diversion::NoDeps),
];

/// Those that are set anywhere. To overrule one that does not apply does no harm.
pub(crate) fn diverting_pip(host: &Host, prefix: &Path) -> Vec<Diversion> {
    let texts = Vec::from_iter(pip_files(host, prefix).iter().filter_map(|file| settings_text(file)));
    let mut names = Vec::new();
    for line in texts.iter().flat_map(|text| text.lines()) {
        let Some((name, _)) = line.split_once(['=', ':']) else { continue };
        names.push(name.trim().trim_start_matches("--").to_lowercase().replace('_', "-"));
    }
    let is_set = |name: &str| {
        let variable = format!("PIP_{}", name.to_uppercase().replace('-', "_"));
        names.iter().any(|it| it == name) || host.variables.get(&variable).is_some_and(|value| !value.is_empty())
    };
    OF_PIP.into_iter().filter(|(name, _)| is_set(name)).map(|(_, diversion)| diversion).collect()
}

/// The system's, the user's, the environment's, and the one that is named.
fn pip_files(host: &Host, prefix: &Path) -> Vec<PathBuf> {
    let name = if host.windows { "pip.ini" } else { "pip.conf" };
    let (user, system) = settings_folders(&host.variables, host.windows, &host.root);
    let mut folders = Vec::from_iter(user.iter().chain(&system).map(|folder| folder.join("pip")));
    folders.extend(host.home().map(|home| home.join(if host.windows { "pip" } else { ".pip" })));
    folders.extend([host.at("/etc"), prefix.to_owned()]);
    folders.iter().map(|folder| folder.join(name)).chain(host.variables.path("PIP_CONFIG_FILE")).collect()
}

/// For a command that is run here, or in the environment's project.
pub(crate) fn diverting_uv(host: &Host, prefix: &Path) -> Vec<Diversion> {
    let folders = host.working_folder.as_deref().into_iter().chain(prefix.parent());
    let mut found = folders.flat_map(|folder| uv_files(&host.variables, folder));
    let has_backend = found.any(|(_, settings)| {
        settings.contains_key("torch-backend") || settings.get("pip").and_then(|pip| pip.get("torch-backend")).is_some()
    });
    Vec::from_iter(has_backend.then_some(Diversion::TorchBackend))
}

/// The settings of a uv that starts in `folder`: the project's, the user's and the system's. Of two values, the earlier
/// counts.
pub fn uv_files(variables: &Variables, folder: &Path) -> Vec<(PathBuf, Table)> {
    let is_on = |name| variables.get(name).is_some_and(|value| !["", "0", "false"].contains(&value));
    if let Some(named) = variables.path("UV_CONFIG_FILE") {
        return Vec::from_iter(load_uv(folder.join(named)));
    }
    if is_on("UV_NO_CONFIG") {
        return Vec::new();
    }
    let project =
        folder.ancestors().find_map(|it| load_uv(it.join("uv.toml")).or_else(|| load_uv(it.join("pyproject.toml"))));
    let (user, mut system) = settings_folders(variables, cfg!(windows), Path::new("/"));
    if is_on("UV_NO_SYSTEM_CONFIG") {
        system.clear();
    }
    let below = |top: PathBuf| load_uv(top.join("uv").join("uv.toml"));
    [project, user.and_then(below), system.into_iter().find_map(below)].into_iter().flatten().collect()
}

fn load_uv(path: PathBuf) -> Option<(PathBuf, Table)> {
    let mut settings: Table = files::read_text(&path, MAX_BYTES).ok()?.parse().ok()?;
    if path.ends_with("pyproject.toml") {
        settings = settings.get("tool")?.get("uv")?.as_table()?.clone();
    }
    Some((path, settings))
}

/// The user's and the system's, in which each program has a folder of its own.
fn settings_folders(variables: &Variables, windows: bool, root: &Path) -> (Option<PathBuf>, Vec<PathBuf>) {
    if windows {
        return (variables.path("APPDATA"), Vec::from_iter(variables.path("PROGRAMDATA")));
    }
    let user = variables.path("XDG_CONFIG_HOME").or_else(|| Some(variables.path("HOME")?.join(".config")));
    (user, [variables.paths("XDG_CONFIG_DIRS"), vec![root.join("etc/xdg"), root.join("etc")]].concat())
}
