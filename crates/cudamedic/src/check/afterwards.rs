//! An environment as an installation would leave it. Only the packages whose files the verdict needs are downloaded.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use cudamedic_collect::path_text;
use cudamedic_collect::python::{ListedFile, Listing, parse_requirement};
use cudamedic_core::Version;
use cudamedic_core::finding::Finding;
use cudamedic_core::kb::{self, Role};
use cudamedic_core::plan::forecast::{self, Wishes};
use cudamedic_core::snapshot::{
    Accelerator, Environment, FileProblem, FileProblemKind, LibraryCopy, Need, NeedState, Package, Site, Snapshot,
    is_library,
};
use cudamedic_repair::{Arrival, DryRun, Requirements};
use serde_json::Value;

use super::{Announce, change};
use crate::Scanner;
use crate::repair::{RepairError, Watch};

/// A compiled package that no table knows is read if its name or its requirements have one of these.
const GPU_WORDS: [&str; 5] = ["torch", "cuda", "gpu", "cu12", "cu13"];

pub(super) struct Rehearsal<'a> {
    pub installer: DryRun<'a>,
    pub before: &'a Snapshot,
    /// The copy of each package that Python imports now.
    pub listings: Vec<Listing>,
    scanner: &'a Scanner,
    announce: Announce<'a>,
}

pub(super) struct Outcome {
    pub snapshot: Snapshot,
    pub added: Vec<Finding>,
    pub remaining: Vec<Finding>,
    /// Some of the downloads hold GPU code.
    pub has_gpu_code: bool,
}

impl<'a> Rehearsal<'a> {
    pub fn new(
        scanner: &'a Scanner,
        before: &'a Snapshot,
        requirements: &Requirements,
        watch: &'a dyn Watch,
        announce: Announce<'a>,
    ) -> Result<Self, RepairError> {
        let environment = &before.environments[0];
        let installer = DryRun::new(scanner.host(), environment, requirements, watch)?;
        let mut seen = HashSet::new();
        let listings = environment.sites.iter().flat_map(|site| Listing::of_site(site.path.as_ref()));
        let listings = listings.filter(|listing| seen.insert(listing.name.clone())).collect();
        Ok(Self { installer, before, listings, scanner, announce })
    }

    pub fn environment(&self) -> &'a Environment {
        &self.before.environments[0]
    }

    pub fn judge(&mut self, arrivals: &[Arrival]) -> Result<Outcome, RepairError> {
        let old = self.environment();
        let (read, unread): (Vec<&Arrival>, Vec<&Arrival>) = arrivals.iter().partition(|it| is_worth_reading(old, it));
        let new = read.iter().filter(|arrival| !self.installer.is_unpacked(arrival));
        let downloads = Vec::from_iter(new.map(|arrival| change(old, None, arrival)));
        if !downloads.is_empty() {
            (self.announce)(&downloads);
        }
        let sites = self.installer.unpack(&read)?;
        let staged = Vec::from_iter(sites.iter().flat_map(|site| Listing::of_site(site)));
        let is_staying = |listing: &&Listing| arrivals.iter().all(|arrival| arrival.name != listing.name);
        let staying = Vec::from_iter(self.listings.iter().filter(is_staying));

        let mut environment = self.with_sites(&sites, &staged);
        unread.iter().for_each(|arrival| add_unread(&mut environment, old, arrival));
        meet_needs(&mut environment, &staged, &staying, &unread);
        note_overwriting(&mut environment, &staged, &staying);
        let holds_code = |name: &str| environment.package(name).is_some_and(|it| it.accelerator() == Accelerator::Cuda);
        let has_gpu_code = staged.iter().any(|listing| holds_code(&listing.name));

        let snapshot = Snapshot { environments: vec![at_home(environment, old, &sites)], ..self.before.clone() };
        let of_gpu = staying.iter().filter(|listing| old.package(&listing.name).is_some_and(|it| it.gpu.is_some()));
        let wishes: Wishes = of_gpu.map(|it| (it.name.clone(), self.installer.requirements_of(it))).collect();
        let (added, remaining) = forecast::findings(self.before, &snapshot, &wishes);
        Ok(Outcome { snapshot, added, remaining, has_gpu_code })
    }

    /// The environment with the staged packages in front of its own.
    fn with_sites(&self, sites: &[PathBuf], staged: &[Listing]) -> Environment {
        let mut environment = self.environment().clone();
        if sites.is_empty() {
            return environment;
        }
        environment.sites.splice(..0, sites.iter().map(|site| Site { path: path_text(site), user: false }));
        let mut snapshot = self.before.clone();
        self.scanner.read_environments(&mut snapshot, vec![environment], &|_, _| {});
        let mut environment = snapshot.environments.remove(0);
        let is_staged = |package: &Package| staged.iter().any(|listing| listing.name == package.name);
        environment.packages.retain(|package| !(package.hidden && is_staged(package)));
        for package in environment.packages.iter_mut().filter(|package| is_staged(package)) {
            // Some wheels' own lists are wrong, which is no harm done by installing them.
            package.gpu.iter_mut().for_each(|gpu| gpu.files = Default::default());
        }
        environment
    }
}

/// NVIDIA's wheels are large, and their names and versions tell all that is needed.
fn is_worth_reading(environment: &Environment, arrival: &Arrival) -> bool {
    if arrival.is_source {
        return false;
    }
    if let Some(known) = kb::known_package(&arrival.name) {
        return known.role != Role::Nvidia;
    }
    let family = |name: &str| name.split('-').next().filter(|first| *first != "nvidia").map(String::from);
    let is_kin = |package: &Package| {
        package.name == arrival.name
            || family(&package.name).is_some() && family(&package.name) == family(&arrival.name)
    };
    let required = arrival.requires.iter().filter_map(|line| parse_requirement(line));
    let required = required.filter(|it| it.marker.evaluate_extras(&[])).map(|it| it.name.to_string());
    let mut names = required.chain([arrival.name.clone()]);
    environment.gpu_packages().any(is_kin)
        || arrival.direct.is_some()
        || arrival.is_compiled && names.any(|name| GPU_WORDS.iter().any(|word| name.contains(word)))
}

fn home_site(environment: &Environment) -> &str {
    let own = environment.sites.iter().find(|site| !site.user).or(environment.sites.first());
    own.map_or(&environment.path, |site| &site.path)
}

fn add_unread(environment: &mut Environment, old: &Environment, arrival: &Arrival) {
    let (name, version) = (arrival.name.clone(), Some(arrival.version.clone()));
    environment.packages.retain(|package| package.name != name);
    let place = environment.packages.partition_point(|package| package.name < name);
    environment
        .packages
        .insert(place, Package { name, version, location: home_site(old).into(), ..Package::default() });
}

fn libraries(listing: &Listing) -> impl Iterator<Item = (&Path, &ListedFile)> {
    let site = listing.record.parent().unwrap_or(&listing.record);
    let libraries = listing.files.iter().filter(|file| is_library(&file.path.to_string_lossy()));
    libraries.filter_map(move |file| Some((file.path.strip_prefix(site).ok()?, file)))
}

/// The loader's search cannot be followed from a temporary folder, so there a need is met by any package that holds a
/// file of its name. That goes for a package that stays too, if it borrows from a new torch of the same CUDA.
fn meet_needs(environment: &mut Environment, staged: &[Listing], staying: &[&Listing], unread: &[&Arrival]) {
    let mut held = HashMap::new();
    for listing in staying.iter().copied().chain(staged) {
        for (_, file) in libraries(listing) {
            let name = file.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            held.insert(name, (listing.name.clone(), path_text(&file.path)));
        }
    }
    let holder = |need: &Need| {
        let coming = || unread.iter().find(|it| brings(it, &need.name)).map(|it| (it.name.clone(), need.name.clone()));
        held.get(&need.name.to_lowercase()).cloned().or_else(coming)
    };
    let is_staged = |name: &str| staged.iter().any(|listing| listing.name == name);
    let lent = environment.package("torch").filter(|_| is_staged("torch")).and_then(Package::cuda).map(Version::major);

    for package in &mut environment.packages {
        let is_new = is_staged(&package.name);
        let libraries = package.gpu.iter_mut().flat_map(|gpu| &mut gpu.libraries);
        for need in libraries.flat_map(|library| &mut library.needs) {
            let is_lent =
                lent.is_some() && kb::cuda_major_of_library(&need.name).is_none_or(|major| Some(major) == lent);
            let is_from_package = need.taken.as_ref().is_some_and(|copy| copy.owner.is_some());
            let is_superseded =
                need.taken.iter().flat_map(|copy| &copy.owner).any(|it| unread.iter().any(|new| new.name == *it));
            let is_open =
                is_superseded || if is_new { !is_from_package } else { is_lent && need.state == NeedState::Missing };
            if let Some((owner, path)) = holder(need).filter(|_| is_open) {
                let taken = Some(LibraryCopy { path, owner: Some(owner), ..LibraryCopy::default() });
                *need = Need { name: need.name.clone(), state: NeedState::Found, taken, ..Need::default() };
            }
        }
    }
}

/// Whether one of NVIDIA's wheels holds a library of this name. Those for CUDA 13 have no ending.
fn brings(arrival: &Arrival, library: &str) -> bool {
    let wheel = kb::cuda_library(library).and_then(|known| known.wheel.as_deref());
    let (stem, major) =
        match arrival.name.rsplit_once("-cu").and_then(|(stem, major)| Some((stem, major.parse().ok()?))) {
            Some((stem, major)) => (stem, Some(major)),
            None => (&*arrival.name, None),
        };
    let is_of_major = |wanted: u32| major.map_or(wanted >= 13, |major: u32| major == wanted);
    let is_tensorrt = library.contains("nvinfer") || library.contains("nvonnxparser");
    wheel == Some(stem) && kb::cuda_major_of_library(library).is_none_or(is_of_major)
        || is_tensorrt && arrival.name.starts_with("tensorrt")
}

/// Marks the libraries that another package would overwrite. Of two that arrive together, the worse one may come last.
fn note_overwriting(environment: &mut Environment, staged: &[Listing], staying: &[&Listing]) {
    let has_cuda =
        |listing: &Listing| environment.package(&listing.name).is_some_and(|it| it.accelerator() == Accelerator::Cuda);
    let mut problems = Vec::new();
    for winner in staged {
        let arriving: HashMap<&Path, &ListedFile> = libraries(winner).collect();
        let beside = staged.iter().filter(|other| has_cuda(other) && !has_cuda(winner));
        for loser in staying.iter().copied().chain(beside) {
            let differs =
                |(path, file): &(&Path, &ListedFile)| arriving.get(path).is_some_and(|it| it.sha256 != file.sha256);
            problems.extend(libraries(loser).filter(differs).map(|(_, file)| {
                let (path, other_owner) = (path_text(&file.path), Some(winner.name.clone()));
                (
                    &loser.name,
                    FileProblem { path, kind: FileProblemKind::WrongHash, other_owner, ..FileProblem::default() },
                )
            }));
        }
    }
    for package in &mut environment.packages {
        let Some(gpu) = &mut package.gpu else { continue };
        // What another package had overwritten there is forgotten once that package comes anew.
        gpu.files.problems.retain(|problem| staged.iter().all(|new| problem.other_owner.as_ref() != Some(&new.name)));
        let own = problems.iter().filter(|(name, _)| **name == package.name).map(|(_, problem)| problem.clone());
        gpu.files.problems.extend(own);
        gpu.files.problem_count = gpu.files.problem_count.max(gpu.files.problems.len() as u64);
    }
}

/// With the paths that the staged files would have in the environment.
fn at_home(environment: Environment, old: &Environment, sites: &[PathBuf]) -> Environment {
    fn rewrite(value: &mut Value, staged: &[String], home: &str) {
        match value {
            Value::String(text) => staged.iter().for_each(|site| *text = text.replace(site, home)),
            Value::Array(items) => items.iter_mut().for_each(|item| rewrite(item, staged, home)),
            Value::Object(fields) => fields.values_mut().for_each(|field| rewrite(field, staged, home)),
            _ => {}
        }
    }
    let staged = Vec::from_iter(sites.iter().map(|site| path_text(site)));
    let packages = serde_json::to_value(&environment.packages).ok().and_then(|mut value| {
        rewrite(&mut value, &staged, home_site(old));
        serde_json::from_value(value).ok()
    });
    Environment { packages: packages.unwrap_or(environment.packages), ..old.clone() }
}
