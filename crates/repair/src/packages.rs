//! The part of a plan that changes an environment's files.

use std::path::{Path, PathBuf};

use cudamedic_collect::Host;
use cudamedic_collect::python::preload::DISTRIBUTION;
use cudamedic_collect::python::{Listing, activated};
use cudamedic_core::finding::{Fix, Step};
use cudamedic_core::plan::{Action, BuildSettings};
use cudamedic_core::snapshot::{Environment, EnvironmentKind, Os, file_name};
use cudamedic_core::text::{list, t};
use cudamedic_system::Variables;
use tempfile::TempDir;

use crate::child::Runner;
use crate::conda::{self, CondaPackage, Transaction, pixi};
use crate::edits::edited;
use crate::error::At;
use crate::losses::{losses, lost_edits};
use crate::project::{self, Project, Shelf};
use crate::rewrite::Rewrite;
use crate::staging::Staging;
use crate::swap::{Gathering, is_under};
use crate::target::{Target, take_packages};
use crate::watch::Watch;
use crate::wheels::{Headers, Wheels, personal_site, uv_cache};
use crate::{PackageChange, Preview, RepairError, build_settings, linked, obstacles, preload};

pub(crate) struct Packages {
    pub target: Target,
    pub variables: Variables,
    pub staging: Staging,
    pub wheels: Option<Wheels>,
    pub conda: Vec<CondaPackage>,
    /// What conda's solver has chosen.
    pub transactions: Vec<Transaction>,
    pub removed: Vec<String>,
    pub moved_away: Vec<PathBuf>,
    /// The packages whose libraries are made findable.
    pub preloaded: Vec<String>,
    pub headers: Option<Headers>,
    pub build_settings: Option<BuildSettings>,
    /// The user's edits that the preview names.
    pub edits: Vec<PathBuf>,
    /// The project's own files, which change with the packages.
    pub rewrites: Vec<Rewrite>,
    /// The wheels that cudamedic makes for a project.
    pub shelf: Option<Shelf>,
    /// What the user should know of those files.
    cautions: Vec<String>,
    /// The wheels go to the user's personal site folder, because the environment's own is read-only.
    is_read_only: bool,
    /// It may hold the pip that is used.
    scratch: TempDir,
}

/// Marks a conda environment whose conda packages must not be changed (CEP 22).
const FROZEN: &str = "conda-meta/frozen";

impl Packages {
    pub fn new(
        host: &Host,
        os: &Os,
        environment: Environment,
        fix: &Fix,
        mirror: Option<&str>,
        watch: &dyn Watch,
    ) -> Result<Self, RepairError> {
        let installs = |action: &Action| {
            matches!(
                action,
                Action::Install { .. } | Action::Require { .. } | Action::Preload { .. } | Action::BuildWith { .. }
            )
        };
        let installs_wheels = fix.actions.iter().any(installs);
        if environment.belongs_to_system() || environment.tools.externally_managed && installs_wheels {
            return Err(RepairError::by_hand(t!("repair-os-managed")));
        } else if environment.windows != host.windows {
            return Err(RepairError::by_hand(t!("repair-other-system")));
        }
        let (mut installed, mut restored, mut removed, mut moved_away) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let (mut preloaded, mut python_archive) = (Vec::new(), None);
        let (for_pixi, others): (Vec<&Action>, Vec<&Action>) =
            fix.actions.iter().partition(|action| pixi::takes(&environment, action));
        for action in &others {
            match action {
                Action::Install { packages, .. } => installed.extend(packages.iter().map(|package| &*package.name)),
                Action::Require { requirements, .. } => installed.extend(requirements.iter().map(|it| &*it.name)),
                Action::Preload { package } => preloaded.push(package.clone()),
                Action::AddPythonHeaders { archive } => python_archive = Some(archive),
                Action::CondaReinstall { packages } => restored.extend(packages.iter().map(String::as_str)),
                Action::Remove { packages } => removed.extend(packages.iter().cloned()),
                Action::MoveAway { paths } => moved_away.extend(paths.iter().map(PathBuf::from)),
                // The rest are chores.
                _ => {}
            }
        }
        let mut variables = activated(host, &environment);
        let project = Project::open(&environment, fix)?;
        project.iter().for_each(|project| project.lend_index(&mut variables));
        let in_place = if would_swap_shared(&environment, fix) { &[][..] } else { &installed };
        let scratch = TempDir::with_prefix("cudamedic-").at(&std::env::temp_dir())?;
        let runner = Runner { variables: &variables, scratch: scratch.path(), watch };
        let mut target = Target::new(environment, in_place);
        let mut is_read_only = false;
        if installs_wheels
            && target.needs_personal_site()
            && let Some(site) = personal_site(&target.environment, runner)?
        {
            target.use_personal_site(site);
            is_read_only = true;
        }
        if let Some(path) = moved_away.iter().find(|path| !target.bounds().any(|bound| is_under(path, bound))) {
            return Err(RepairError::by_hand(t!("repair-outside", path = path.display())));
        }
        for name in removed.iter().filter(|name| !installed.contains(&name.as_str())) {
            let listings = target.removable(name)?;
            if !listings.is_empty() && listings.iter().all(|listing| !listing.is_whole) {
                return Err(RepairError::by_hand(t!("repair-no-list", package = name)));
            }
        }
        let conda = CondaPackage::find(&target, &restored)?;
        let orders = others.iter().filter_map(|action| action.conda_order());
        let mut transactions =
            orders.map(|order| conda::solve(&target, order, runner)).collect::<Result<Vec<_>, _>>()?;
        let mut wheels = None;
        if for_pixi.is_empty() {
            wheels = Wheels::resolve(&target, fix, mirror, runner)?;
        } else {
            transactions.push(pixi::lock(&target, os, fix, mirror, runner)?);
        }
        let is_only_requiring = fix.actions.iter().all(|action| !action.required().is_empty());
        if wheels.is_none() && transactions.is_empty() && is_only_requiring {
            let packages = list(fix.actions.iter().flat_map(Action::required));
            return Err(RepairError::failed(t!("repair-nothing-to-get", packages)));
        }
        let headers = python_archive.map(|archive| Headers::find(&target.environment, archive, runner)).transpose()?;
        let mut lasting = project::make_last(project.as_ref(), &target, (fix, mirror), &mut wheels, runner)?;
        removed.extend(lasting.orphans);
        let (staging, edits) = (Staging::new(&target.root, os, &variables), Vec::new());
        lasting.rewrites.extend(transactions.iter_mut().flat_map(|it| std::mem::take(&mut it.rewrites)));
        let mut packages = Self {
            target,
            variables,
            staging,
            wheels,
            conda,
            transactions,
            removed,
            moved_away,
            preloaded,
            headers,
            build_settings: fix.actions.iter().find_map(Action::build_settings).cloned(),
            edits,
            rewrites: lasting.rewrites,
            shelf: lasting.shelf,
            cautions: lasting.cautions,
            is_read_only,
            scratch,
        };
        let changes_conda = packages.transactions.iter().any(Transaction::changes_environment)
            || !packages.conda.is_empty()
            || packages.going()?.iter().any(|listing| listing.is_conda);
        let marker = Path::new(&packages.target.environment.path).join(FROZEN);
        if changes_conda && marker.exists() {
            return Err(RepairError::by_hand(t!("repair-frozen", path = marker.display())));
        }
        packages.edits = packages.edited_now()?;
        Ok(packages)
    }

    /// Has the same wheels go into another environment, which is as empty as the one that they were resolved for.
    pub fn move_to(
        &mut self,
        host: &Host,
        os: &Os,
        environment: Environment,
        watch: &dyn Watch,
    ) -> Result<(), RepairError> {
        self.variables = activated(host, &environment);
        if let Some(wheels) = &mut self.wheels {
            wheels.move_to(&environment, Runner { variables: &self.variables, scratch: self.scratch.path(), watch })?;
        }
        self.target = Target::new(environment, &[]);
        self.staging = Staging::new(&self.target.root, os, &self.variables);
        Ok(())
    }

    /// The files that it would replace or remove, and that the user has edited.
    pub fn edited_now(&self) -> Result<Vec<PathBuf>, RepairError> {
        let mut replaced = self.going()?;
        replaced.extend(self.conda.iter().map(|package| &package.listing));
        Ok(edited(&replaced, &self.target.listings))
    }

    /// A folder within the packages that this user may not change, as `sudo pip` or `sudo python` leaves them.
    pub fn closed_folder(&self) -> Result<Option<String>, RepairError> {
        let (mut mended, leaving): (Vec<_>, Vec<_>) = self.going()?.into_iter().partition(|it| self.comes_again(it));
        mended.extend(self.conda.iter().map(|package| &package.listing));

        let mut gathering = Gathering::default();
        self.target.bounds().for_each(|folder| gathering.allow(folder));
        take_packages(&mut gathering, &leaving, &self.target.listings);
        self.edits.iter().for_each(|path| gathering.take(path));
        self.moved_away.iter().for_each(|path| gathering.take_tree(path, false));
        Ok(obstacles::unchangeable(&gathering).or_else(|| mended.into_iter().find_map(obstacles::unmendable)))
    }

    /// The records of all that is removed or replaced.
    pub fn going(&self) -> Result<Vec<&Listing>, RepairError> {
        let wheels = self.wheels.iter().flat_map(|wheels| &wheels.all).map(|wheel| &*wheel.name);
        let coming = wheels.chain((!self.preloaded.is_empty()).then_some(DISTRIBUTION));
        let coming = coming.chain(self.headers.is_some().then_some(Headers::DISTRIBUTION));
        let coming = coming.chain(self.build_settings.as_ref().map(|_| build_settings::DISTRIBUTION));
        let replaced = coming.map(|name| self.target.replaced_by(name));
        let all = self.removed.iter().map(|name| self.target.removable(name)).chain(replaced);
        let mut going = all.collect::<Result<Vec<_>, _>>()?.concat();
        going.extend(self.transactions.iter().flat_map(|transaction| transaction.going(&self.target)));
        going.sort_by_key(|listing| &listing.record);
        going.dedup_by_key(|listing| &listing.record);
        Ok(going)
    }

    /// The records of the packages that get a fresh copy of the same version.
    pub fn copied_afresh(&self) -> impl Iterator<Item = &Listing> {
        self.going().unwrap_or_default().into_iter().filter(|listing| self.comes_again(listing))
    }

    fn comes_again(&self, listing: &Listing) -> bool {
        let mut wheels = self.wheels.iter().flat_map(|wheels| &wheels.all);
        wheels.any(|wheel| wheel.name == listing.name && listing.version.as_ref() == Some(&wheel.version))
    }

    pub fn uv_cache(&self, watch: &dyn Watch) -> Option<PathBuf> {
        uv_cache(&self.target.environment, Runner { variables: &self.variables, scratch: self.scratch.path(), watch })
    }

    pub fn preload_version(&self) -> &str {
        self.shelf.as_ref().and_then(Shelf::preload_version).unwrap_or(preload::VERSION)
    }

    pub fn download_bytes(&self) -> Option<u64> {
        let of_conda =
            self.conda.iter().map(|package| package.bytes).chain(self.transactions.iter().map(Transaction::bytes));
        let of_headers = self.headers.iter().map(|headers| headers.bytes);
        self.wheels.iter().map(Wheels::bytes).chain(of_conda).chain(of_headers).sum()
    }

    pub fn describe(&self, os: &Os, fix: &Fix, preview: &mut Preview) -> Result<(), RepairError> {
        let environment = &self.target.environment;
        let shown = |name: &str| environment.package(name).and_then(|package| package.version.clone());
        let change =
            |name: &str, to, download_bytes| PackageChange { name: name.into(), from: shown(name), to, download_bytes };
        if let Some(wheels) = &self.wheels {
            for batch in wheels.batches(&self.staging.prefix())? {
                let is_further = batch.is_from_makers && !preview.steps.is_empty();
                let title = if is_further { t!("download-step-builds") } else { t!("repair-step-download") };
                preview.steps.push(Step::new(title).run(os, &batch.line));
            }
            preview.steps.push(Step::new(t!("repair-step-check")));
            for wheel in &wheels.all {
                // PyPI's torch 2.8.0 is shown as 2.8.0+cu128.
                let is_same = |it: &Listing| it.name == wheel.name && it.version.as_ref() == Some(&wheel.version);
                let is_fresh_copy = self.target.replaced_by(&wheel.name)?.into_iter().all(is_same)
                    && is_asked_as(fix, &wheel.name, shown(&wheel.name));
                let to = shown(&wheel.name).filter(|_| is_fresh_copy).unwrap_or_else(|| wheel.version.clone());
                preview.packages.push(change(&wheel.name, Some(to), wheel.bytes));
            }
        }
        if !self.conda.is_empty() {
            let line = conda::download_line(environment, &self.conda, &self.staging.conda())?;
            preview.steps.push(Step::new(t!("repair-step-conda")).run(os, &line));
            preview
                .packages
                .extend(self.conda.iter().map(|it| change(&it.listing.name, shown(&it.listing.name), it.bytes)));
        }
        if !self.preloaded.is_empty() {
            preview.steps.push(Step::new(t!("step-make-findable", package = list(&self.preloaded))));
            preview.packages.push(change(DISTRIBUTION, Some(self.preload_version().into()), Some(0)));
        }
        if let Some(settings) = &self.build_settings {
            preview.steps.push(build_settings::step(settings));
            preview.packages.push(change(build_settings::DISTRIBUTION, Some(build_settings::VERSION.into()), Some(0)));
        }
        if let Some(headers) = &self.headers {
            preview.steps.push(Step::new(t!("step-fetch-headers")));
            preview.packages.push(change(Headers::DISTRIBUTION, Some(Headers::VERSION.into()), headers.bytes));
        }
        let gone = self.removed.iter().filter(|name| preview.packages.iter().all(|stays| stays.name != **name));
        let gone: Vec<_> =
            gone.filter(|name| environment.package(name).is_some()).map(|name| change(name, None, None)).collect();
        preview.packages.extend(gone);
        let of_pip = preview.packages.len();
        for transaction in &self.transactions {
            transaction.describe(&self.target, os, &self.staging, preview)?;
        }
        if !preview.packages.is_empty() {
            preview.steps.push(Step::new(t!("repair-step-swap")));
        }
        preview.cautions.extend(self.cautions.iter().cloned());
        if !self.rewrites.is_empty() {
            preview.files = self.rewrites.iter().map(Rewrite::diff).collect();
            let names = preview.files.iter().map(|file| file_name(&file.path));
            preview.steps.push(Step::new(t!("rewrite-step", files = list(names))));
        }
        if !self.conda.is_empty() || self.copied_afresh().any(linked::is_from_uv) {
            preview.steps.push(Step::new(t!("download-step-caches")));
        }
        if !self.moved_away.is_empty() {
            preview.steps.push(Step::new(t!(
                "repair-step-move-away",
                paths = list(self.moved_away.iter().map(|it| it.display()))
            )));
        }
        if self.is_read_only && environment.kind == EnvironmentKind::Conda {
            preview.losses.push(t!("download-loss-personal", path = self.target.site()?.display()).into());
        } else if self.wheels.is_some() && self.target.is_personal(self.target.site()?) {
            preview.cautions.push(t!("repair-caution-user-site").into());
        }
        preview.losses.extend(losses(&self.target, fix, &preview.packages[..of_pip], &self.going()?));
        preview.losses.extend(lost_edits(&self.edits));
        Ok(())
    }
}

/// Whether a venv is to get other builds. They go into its own folder, which Python searches before the user's
/// personal one, so that the other environments that share that one keep theirs.
fn would_swap_shared(environment: &Environment, fix: &Fix) -> bool {
    let is_own_first = environment.sites.first().is_some_and(|site| !site.user)
        && Path::new(&environment.path).join("pyvenv.cfg").exists();
    let is_as_installed =
        |name: &str| is_asked_as(fix, name, environment.package(name).and_then(|it| it.version.clone()));
    is_own_first && !fix.install.iter().all(|install| is_as_installed(&install.name))
}

/// Whether the fix names this very build of a package, or does not name the package.
fn is_asked_as(fix: &Fix, name: &str, version: Option<String>) -> bool {
    fix.install.iter().filter(|install| install.name == name).all(|install| install.version == version)
}
