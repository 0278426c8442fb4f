//! Finding every environment on the machine.

mod apps;
mod conda;
mod folders;
pub mod jupyter;
mod managers;
mod system;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use cudamedic_core::snapshot::{Environment, EnvironmentKind};
use cudamedic_system::{files, threads};

pub(super) use self::managers::poetry_folders;
use super::describe::{Context, describe};
use super::layout::{Layout, prefix_of_python};
use super::sites;
use crate::paths::real;
use crate::{Host, file_deadline, path_text};

/// A source that takes this much longer than one stalled call may is on a very slow disk, and is left behind.
const GRACE: Duration = Duration::from_secs(10);

type Source = fn(&Host, &mut Finder);

/// Their order is that of the environments, and of each one's `found_by`.
const SOURCES: &[Source] = &[
    system::activated,
    folders::working_folder,
    system::on_path,
    apps::configured,
    conda::environments,
    managers::environments,
    system::installed,
    jupyter::kernels,
    folders::home,
    folders::elsewhere,
];

/// Those that go by a list, and search no folder.
const LISTS: &[Source] = &[system::on_path, system::installed, managers::environments, conda::environments];

#[derive(Debug, Default)]
pub struct Discovery {
    /// Without their packages.
    pub environments: Vec<Environment>,
    /// The folders whose search was cut short.
    pub unsearched: Vec<String>,
}

enum Sighting {
    Environment(Box<(Layout, Context)>),
    CutShort(PathBuf),
}

/// Every environment that can be found from files. Those in `added_folders` count as chosen.
pub fn discover(host: &Host, added_folders: &[PathBuf]) -> Discovery {
    discover_by(host, added_folders, SOURCES)
}

/// The Pythons that the user or the system has installed, from which an environment can be made.
pub fn installations(host: &Host) -> Vec<Environment> {
    let is_installation = |environment: &Environment| match environment.kind {
        EnvironmentKind::System | EnvironmentKind::Pyenv => true,
        EnvironmentKind::Conda => environment.name == "base",
        _ => false,
    };
    discover_by(host, &[], LISTS).environments.into_iter().filter(is_installation).collect()
}

/// The environments that PATH, the system or a tool lists.
pub(super) fn listed(host: &Host) -> Vec<Layout> {
    let layout = |sighting| match sighting {
        Sighting::Environment(found) => Some(found.0),
        Sighting::CutShort(_) => None,
    };
    run_sources(host, &[], LISTS).into_iter().filter_map(layout).collect()
}

fn discover_by(host: &Host, added_folders: &[PathBuf], sources: &[Source]) -> Discovery {
    let mut merged: Vec<(Layout, Context)> = Vec::new();
    let mut places: HashMap<PathBuf, usize> = HashMap::new();
    let mut unsearched = BTreeSet::new();
    for sighting in run_sources(host, added_folders, sources) {
        let (layout, context) = match sighting {
            Sighting::Environment(found) => *found,
            Sighting::CutShort(folder) => {
                unsearched.insert(path_text(&folder));
                continue;
            }
        };
        match places.get(&layout.prefix) {
            Some(&place) => merge(&mut merged[place].1, context),
            None => {
                places.insert(layout.prefix.clone(), merged.len());
                merged.push((layout, context));
            }
        }
    }
    let environments = merged.into_iter().map(|(layout, context)| describe(host, &layout, context)).collect();
    Discovery { environments, unsearched: unsearched.into_iter().collect() }
}

/// Runs each source on a thread of its own, and returns what they have found by the deadline.
fn run_sources(host: &Host, added_folders: &[PathBuf], sources: &[Source]) -> Vec<Sighting> {
    type Job = Box<dyn FnOnce(&Host, &mut Finder) + Send>;
    let added = added_folders
        .iter()
        .cloned()
        .map(|folder| -> Job { Box::new(move |host, out| folders::added(host, &folder, out)) });
    let jobs = added.chain(sources.iter().map(|&source| -> Job { Box::new(source) }));

    let (sender, receiver) = mpsc::channel();
    let host = Arc::new(host.clone());
    for (rank, job) in jobs.enumerate() {
        let (host, mut finder) = (host.clone(), Finder { rank, windows: host.windows, sender: sender.clone() });
        threads::detach(move || job(&host, &mut finder));
    }
    drop(sender);

    let deadline = Instant::now() + file_deadline(&host.variables) + GRACE;
    let mut found = Vec::new();
    let ending = loop {
        match receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(sighting) => found.push(sighting),
            Err(ending) => break ending,
        }
    };
    if ending == RecvTimeoutError::Timeout {
        found.push((0, Sighting::CutShort(host.root.clone())));
    }
    found.sort_by_key(|&(rank, _)| rank);
    found.into_iter().map(|(_, sighting)| sighting).collect()
}

fn merge(known: &mut Context, new: Context) {
    for way in new.found_by {
        if !known.found_by.contains(&way) {
            known.found_by.push(way);
        }
    }
    known.chosen |= new.chosen;
    known.workspace = new.workspace.or(known.workspace.take());
    known.app = known.app.or(new.app);
    known.kernel_variables = known.kernel_variables.take().into_iter().chain(new.kernel_variables).reduce(agreed);
}

fn agreed(mut first: BTreeMap<String, String>, second: BTreeMap<String, String>) -> BTreeMap<String, String> {
    first.retain(|name, value| second.get(name) == Some(value));
    first
}

/// Takes a source's guesses, and passes on those that are environments.
struct Finder {
    rank: usize,
    windows: bool,
    sender: mpsc::Sender<(usize, Sighting)>,
}

impl Finder {
    fn prefix(&mut self, prefix: &Path, found_by: &str) {
        self.offer(Layout::read(prefix, None), found(found_by));
    }

    fn children(&mut self, folder: &Path, found_by: &str) {
        files::children(folder).iter().for_each(|child| self.prefix(child, found_by));
    }

    fn python(&mut self, python: &Path, context: Context) {
        // `/bin/python3` is to be known as `/usr/bin/python3`.
        let known_as = python.parent().zip(python.file_name()).map(|(folder, name)| real(folder).join(name));
        self.offer(prefix_of_python(python).and_then(|prefix| Layout::read(&prefix, known_as.as_deref())), context);
    }

    fn offer(&mut self, layout: Option<Layout>, context: Context) {
        // Without a Python, only the packages of a former environment are of interest: `/usr/local` is none.
        let has_packages = |layout: &Layout| !sites::of_prefix(layout, &layout.prefix).is_empty();
        let was_environment = |layout: &Layout| (layout.venv.is_some() || layout.conda) && has_packages(layout);
        let is_usable =
            |layout: &Layout| layout.windows == self.windows && (layout.python.is_some() || was_environment(layout));
        if let Some(layout) = layout.filter(|layout| context.chosen || is_usable(layout)) {
            // After the deadline nobody listens.
            _ = self.sender.send((self.rank, Sighting::Environment(Box::new((layout, context)))));
        }
    }

    fn cut_short(&mut self, folder: &Path) {
        _ = self.sender.send((self.rank, Sighting::CutShort(folder.to_owned())));
    }
}

fn found(way: &str) -> Context {
    Context { found_by: vec![way.to_owned()], ..Context::default() }
}
