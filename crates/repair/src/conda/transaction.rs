//! The packages that a solver links and unlinks: what they are, and their way into the environment.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use cudamedic_collect::python::{Listing, install_root, normalise};
use cudamedic_core::Version;
use cudamedic_core::finding::{Fix, Step};
use cudamedic_core::plan::{Action, Wanted};
use cudamedic_core::snapshot::{Os, Package};
use cudamedic_core::text::t;
use rayon::prelude::*;

use super::cache::{self, Cache};
use super::history::{History, name_in};
use super::link::{Linker, share};
use super::pixi::Project;
use super::{Record, field, stem};
use crate::child::Runner;
use crate::error::At;
use crate::losses::losses;
use crate::rewrite::Rewrite;
use crate::staging::Staging;
use crate::swap::Gathering;
use crate::target::{Target, conda_name};
use crate::watch::{Event, Stage, stop_if_cancelled};
use crate::wheels::{Staged, follows_torch};
use crate::{PackageChange, Plan, Preview, RepairError};

pub(crate) struct Transaction {
    source: Source,
    coming: Vec<Record>,
    /// The records of conda's and of pip's that go.
    going: Vec<PathBuf>,
    /// conda's names of the packages that were asked for.
    ordered: Vec<String>,
    pub(super) losses: Vec<String>,
    /// The user's files that change with it.
    pub rewrites: Vec<Rewrite>,
}

/// Who downloads the packages.
pub(super) enum Source {
    /// conda or mamba, for whose history this is the entry.
    Channels { entry: String },
    /// The same, for a prefix that is made anew in this folder of the environment.
    Apart { folder: String, history: String },
    /// pixi, whose packages may be wheels too.
    Pixi(Project),
}

impl Transaction {
    /// Where a repair puts the environment together as it would be.
    fn staged_prefix(staging: &Staging) -> PathBuf {
        staging.workshop().join("e")
    }

    /// `wanted` has the packages that the user once asked for by name.
    pub(super) fn new(
        target: &Target,
        source: Source,
        coming: Vec<Record>,
        going: &[&Listing],
        ordered: Vec<String>,
        wanted: &[String],
    ) -> Self {
        let is_gone = |name: &&str| coming.iter().all(|record| field(record, "name") != *name);
        let gone = going.iter().filter_map(|listing| conda_name(listing)).filter(is_gone);
        let missed = gone.filter(|name| wanted.iter().any(|it| it == name));
        let losses = missed.map(|package| t!("conda-loss-removed", package).value).collect();

        // A conda package holds the metadata of its Python packages, unless pip has since put its own there.
        let folders: HashSet<&Path> = going.iter().flat_map(|it| &it.files).filter_map(|it| it.path.parent()).collect();
        let is_replaced = |listing: &&Listing| {
            let comes = coming.iter().any(|record| python_name(field(record, "name")) == listing.name);
            let is_own = listing.record.parent() == target.site.as_deref();
            !listing.is_conda && (folders.contains(listing.record.as_path()) || comes && is_own)
        };
        let all = going.iter().copied().chain(target.listings.iter().filter(is_replaced));
        let going = all.map(|listing| listing.record.clone()).collect();
        Self { source, coming, going, ordered, losses, rewrites: Vec::new() }
    }

    /// Whether it changes the environment's own packages.
    pub fn changes_environment(&self) -> bool {
        !matches!(self.source, Source::Apart { .. })
    }

    fn cache_folder(&self, staging: &Staging) -> PathBuf {
        match &self.source {
            Source::Apart { folder, .. } => staging.conda().join(folder),
            _ => staging.conda(),
        }
    }

    pub fn bytes(&self) -> Option<u64> {
        self.coming.iter().map(size).sum()
    }

    fn addresses(&self) -> Vec<String> {
        let address = |record: &Record| match field(record, "md5") {
            md5 if md5.len() == 32 && md5.bytes().all(|it| it.is_ascii_hexdigit()) => {
                format!("{}#{md5}", field(record, "url"))
            }
            _ => field(record, "url").to_owned(),
        };
        self.coming.iter().map(address).collect()
    }

    pub fn describe(
        &self,
        target: &Target,
        os: &Os,
        staging: &Staging,
        preview: &mut Preview,
    ) -> Result<(), RepairError> {
        let folder = self.cache_folder(staging);
        let (title, line) = match &self.source {
            Source::Pixi(project) => (t!("pixi-step-install"), project.install_line(&folder)),
            _ => (t!("conda-step-download"), cache::line(&target.environment, &self.addresses(), &folder)?),
        };
        preview.steps.push(Step::new(title).run(os, &line));
        if self.changes_environment() {
            preview.steps.push(Step::new(t!("repair-step-check")));
            preview.losses.extend(self.losses.iter().cloned().chain(self.python_losses(target)));
        }

        // The metadata inside a conda package is no package of its own.
        let all = Vec::from_iter(self.going(target));
        let is_inside = |it: &Listing| all.iter().any(|other| other.is_conda && holds(other, it));
        let old = Vec::from_iter(all.iter().copied().filter(|listing| !is_inside(listing)));
        let mut changes = Vec::new();
        for record in &self.coming {
            let (name, version) = (field(record, "name"), field(record, "version"));
            let before = old.iter().find(|listing| listing.name == python_name(name));
            let is_same_version = before.is_some_and(|listing| listing.version.as_deref() == Some(version));
            let from = before.map(|listing| label_of(listing, is_same_version));
            let to = Some(label(version, field(record, "build"), is_same_version));
            changes.push(PackageChange { name: shown_name(name), from, to, download_bytes: size(record) });
        }
        for listing in old {
            let name = shown_name(conda_name(listing).unwrap_or(&listing.name));
            if changes.iter().all(|change| normalise(&change.name) != normalise(&name)) {
                changes.push(PackageChange { name, from: Some(label_of(listing, false)), ..PackageChange::default() });
            }
        }
        let is_ordered = |change: &PackageChange| self.ordered.first().is_some_and(|it| shown_name(it) == change.name);
        changes.sort_by_cached_key(|change| (!is_ordered(change), change.name.clone()));
        preview.packages.extend(changes);
        Ok(())
    }

    pub fn going<'a>(&self, target: &'a Target) -> impl Iterator<Item = &'a Listing> {
        target.listings.iter().filter(|listing| self.going.contains(&listing.record))
    }

    /// What Python programs may notice. A library that moves with the packages that use it is no loss.
    fn python_losses(&self, target: &Target) -> Vec<String> {
        let environment = &target.environment;
        let of_conda = |name: &str| {
            let is_it = |it: &&Package| it.conda.as_ref().map_or(it.name == python_name(name), |own| own.name == name);
            environment.packages.iter().find(is_it).filter(|package| package.location != environment.path)
        };
        // What an ordered package depends on at its own version is a part of it, as `tensorflow-base` is.
        let ordered = self.coming.iter().filter(|record| self.ordered.iter().any(|it| it == field(record, "name")));
        let parts = Vec::from_iter(ordered.flat_map(|record| parts_of(record, &self.coming)));
        let (mut changes, mut requirements) = (Vec::new(), Vec::new());
        for record in &self.coming {
            let name = field(record, "name");
            let Some(package) = of_conda(name) else { continue };
            let public = |version: &str| version.split('+').next().map(String::from);
            let (from, to) = (package.version.as_deref().and_then(public), public(field(record, "version")));
            changes.push(PackageChange { name: package.name.clone(), from, to, download_bytes: None });
            if self.ordered.iter().any(|it| it == name) || parts.contains(&name) || follows_torch(&package.name) {
                requirements.push(Wanted { name: package.name.clone(), ..Wanted::default() });
            }
        }
        let fix = Fix { actions: vec![Action::Require { requirements, index: None }], ..Fix::default() };
        let mut found = losses(target, &fix, &changes, &[]);
        if changes.iter().any(|change| change.name == "torch" && change.from != change.to) {
            let by_pip =
                environment.gpu_packages().filter(|it| it.conda.is_none() && it.requirement("torch").is_some());
            let stays = |package: &&Package| changes.iter().all(|change| change.name != package.name);
            let compiled = by_pip.filter(stays).filter(|package| !package.libraries().is_empty());
            found.extend(compiled.map(|package| t!("loss-addon", package = package.label()).value));
        }
        found
    }

    /// Downloads the packages, and links them into a copy of the environment that holds none of the `going` ones.
    /// Their files are then put in their places; those that go must have been taken already. Returns pixi's wheels.
    pub fn stage(
        &self,
        target: &Target,
        going: &[&Listing],
        staging: &Staging,
        runner: Runner,
        gathering: &mut Gathering,
    ) -> Result<Option<Staged>, RepairError> {
        let (apart, staged) = match &self.source {
            Source::Apart { folder, .. } => (Some(target.empty_prefix(folder)), staging.workshop().join(folder)),
            _ => (None, Self::staged_prefix(staging)),
        };
        let target = apart.as_ref().unwrap_or(target);
        let (environment, prefix) = (&target.environment, Path::new(&target.environment.path));
        fs::create_dir(&staged).at(&staged)?;
        let linker = Linker { environment, staged: &staged, site: self.site(target) };
        let folder = self.cache_folder(staging);
        // As with conda, the last package to bring a file wins.
        let mut linked = BTreeMap::new();
        if let Source::Pixi(project) = &self.source {
            linked.extend(project.stage(&self.coming, self.bytes(), [&folder, &staging.prefix()], &linker, runner)?);
        } else {
            let cache = Cache::fill(environment, &self.addresses(), self.bytes(), &folder, runner)?;
            runner.watch.event(Event::Stage(Stage::Unpacking));
            for record in &self.coming {
                stop_if_cancelled(runner.watch)?;
                linked.extend(linker.link(cache.unpacked(&stem(record))?, record)?);
            }
        }
        match &self.source {
            Source::Channels { entry } => gathering.changes.appends.push(History::read(prefix).append(entry)),
            Source::Apart { history, .. } => {
                gathering.take_tree(prefix, false);
                linked.extend([linker.add("conda-meta/history", history.as_bytes())?]);
            }
            Source::Pixi(_) => {}
        }
        copy_the_rest(target, going, &staged);
        for (path, fingerprint) in linked {
            gathering.put(&prefix.join(&path), staged.join(path), fingerprint)?;
        }
        // Once conda has exchanged one of these again, the backup no longer makes a whole environment.
        let (wheels, of_conda): (Vec<_>, Vec<_>) = self.coming.iter().partition(|it| field(it, "kind") == "pypi");
        let records = of_conda.iter().map(|record| prefix.join("conda-meta").join(format!("{}.json", stem(record))));
        gathering.changes.needs.extend(records);
        if wheels.is_empty() { Ok(None) } else { Staged::read(&staging.bring_in(runner.watch)?, &[]).map(Some) }
    }

    /// The site folder below the prefix, which a Python that only now comes has yet to make.
    fn site(&self, target: &Target) -> Option<String> {
        if let Some(site) = &target.site {
            return Some(site.strip_prefix(install_root(site)).ok()?.to_string_lossy().replace('\\', "/"));
        }
        let python = self.coming.iter().find(|record| field(record, "name") == "python")?;
        let version = Version::leading(field(python, "version"))?.release();
        let library = if target.environment.windows { "Lib".to_owned() } else { format!("lib/python{version}") };
        Some(format!("{library}/site-packages"))
    }
}

/// Gives the staged prefix the packages that stay, by hard links, so that the loader's search can be followed in it. A
/// file that cannot be had is missing there as it is here.
fn copy_the_rest(target: &Target, going: &[&Listing], staged: &Path) {
    let prefix = Path::new(&target.environment.path);
    let staying = target.listings.iter().filter(|listing| going.iter().all(|gone| gone.record != listing.record));
    let mut paths: Vec<&Path> = Vec::new();
    for listing in staying {
        paths.extend(listing.files.iter().map(|file| file.path.as_path()));
        paths.extend(listing.is_conda.then_some(listing.record.as_path()));
    }
    paths.retain(|path| path.extension().is_none_or(|extension| extension != "pyc"));
    let (links, plain): (Vec<&Path>, Vec<&Path>) = paths.into_par_iter().partition(|path| path.is_symlink());
    let copy = |path: &&Path| {
        let Ok(to) = path.strip_prefix(prefix).map(|below| staged.join(below)) else { return };
        _ = fs::create_dir_all(to.parent().unwrap_or(staged)).and_then(|()| share(path, &to));
    };
    plain.par_iter().for_each(copy);
    links.iter().for_each(copy);
}

fn holds(of_conda: &Listing, listing: &Listing) -> bool {
    !listing.is_conda && of_conda.files.iter().any(|file| file.path.parent() == Some(&listing.record))
}

fn size(record: &Record) -> Option<u64> {
    record.get("size")?.as_u64()
}

fn parts_of<'a>(whole: &'a Record, all: &'a [Record]) -> impl Iterator<Item = &'a str> {
    let depends = whole.get("depends").and_then(|it| it.as_array()).into_iter().flatten().filter_map(|it| it.as_str());
    let has_its_version =
        move |name: &&str| all.iter().any(|it| field(it, "name") == *name && it.get("version") == whole.get("version"));
    depends.map(name_in).filter(has_its_version)
}

fn python_name(conda_name: &str) -> String {
    normalise(&shown_name(conda_name))
}

fn shown_name(conda_name: &str) -> String {
    if conda_name == "pytorch" { "torch".into() } else { conda_name.into() }
}

/// A version, with what tells its build from another: `2.5.1 cuda126`.
fn label(version: &str, build: &str, is_same_version: bool) -> String {
    let kind = build.split('_').find(|part| part.starts_with("cuda") || part.starts_with("cpu"));
    match kind.map(|kind| kind.split("py").next().unwrap_or(kind)) {
        Some(kind) => format!("{version} {kind}"),
        None if is_same_version && !build.is_empty() => format!("{version} {build}"),
        None => version.to_owned(),
    }
}

fn label_of(listing: &Listing, is_same_version: bool) -> String {
    let stem = listing.record.file_stem().unwrap_or_default().to_string_lossy();
    let build = stem.rsplit('-').next().filter(|_| listing.is_conda).unwrap_or_default();
    label(listing.version.as_deref().unwrap_or_default(), build, is_same_version)
}

impl Plan {
    /// While the downloads are judged: the environment as conda's packages would leave it.
    pub fn staged_prefix(&self) -> Option<PathBuf> {
        let packages = self.packages.as_ref()?;
        let is_changed = packages.transactions.iter().any(Transaction::changes_environment);
        is_changed.then(|| Transaction::staged_prefix(&packages.staging))
    }
}
