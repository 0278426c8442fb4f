//! Turns a fix's actions into exact changes, and says what they are. Nothing is changed here.

use std::path::PathBuf;

use cudamedic_collect::Host;
use cudamedic_core::finding::{Finding, Fix};
use cudamedic_core::snapshot::{Environment, Os};
use cudamedic_core::text::t;

use crate::chores::{self, Setting};
use crate::making::Making;
use crate::packages::Packages;
use crate::rewrite::Rewrite;
use crate::watch::{Event, Stage, Watch};
use crate::wheels::unpacked;
use crate::workshop::Workshop;
use crate::{Preview, RepairError, RepairState, Store, kernel, obstacles, script};

/// A fix to be made on this machine.
pub struct Request<'a> {
    pub host: &'a Host,
    pub os: &'a Os,
    pub finding: &'a Finding,
    pub fix: &'a Fix,
    /// The finding's environment, as it is on this disk now.
    pub environment: Option<Environment>,
    /// In place of `https://download.pytorch.org/whl`.
    pub mirror: Option<&'a str>,
}

pub struct Plan {
    pub preview: Preview,
    host: Host,
    os: Os,
    pub(crate) finding: Finding,
    pub(crate) fix: Fix,
    pub(crate) environment: Option<Environment>,
    /// `None` when no file of an environment changes.
    pub(crate) packages: Option<Packages>,
    /// A notebook and its kernel.
    pub(crate) kernel_files: Vec<Rewrite>,
    /// In place of `packages`, where the environment is yet to be made.
    pub(crate) making: Option<Making>,
}

impl Plan {
    pub fn new(request: Request, store: &Store, watch: &dyn Watch) -> Result<Self, RepairError> {
        let Request { host, os, finding, fix, ref environment, mirror } = request;
        let environment = environment.clone();
        if fix.actions.is_empty() {
            return Err(RepairError::by_hand(t!("repair-guided-only")));
        }
        watch.event(Event::Stage(Stage::Resolving));
        let is_of_packages = fix.switches_to().is_none()
            && fix.making().is_none()
            && fix.actions.iter().any(|it| chores::of(it).is_none());
        let packages = match (is_of_packages, environment.clone()) {
            (false, _) => None,
            (true, None) => return Err(RepairError::by_hand(t!("repair-not-here"))),
            (true, Some(environment)) => Some(Packages::new(host, os, environment, fix, mirror, watch)?),
        };

        let mut preview = Preview { losses: fix.losses.clone(), cautions: fix.cautions.clone(), ..Preview::default() };
        preview.download_bytes = packages.as_ref().map_or(Some(0), Packages::download_bytes);
        preview.disk_bytes = preview.download_bytes.map(|bytes| bytes.saturating_add(unpacked(bytes)));
        if let Some(packages) = &packages {
            packages.describe(os, fix, &mut preview)?;
        }
        let setting = Setting { host, os, environment: environment.as_ref(), actions: &fix.actions };
        setting.chores().iter().try_for_each(|chore| (chore.describe)(&setting, &mut preview))?;
        let making = Making::plan(&request, store, watch, &mut preview)?;
        let kernel_files = kernel::plan(host, &fix.actions, &mut preview)?;
        preview.steps.iter_mut().for_each(|step| step.automatic = true);
        preview.scripts = script::scripts(os, fix, packages.as_ref());

        let (host, finding, fix) = (host.clone(), finding.clone(), fix.clone());
        let mut plan =
            Self { preview, host, os: os.clone(), finding, fix, environment, packages, kernel_files, making };
        plan.preview.obstacles = plan.obstacles(store)?;
        Ok(plan)
    }

    pub(crate) fn setting(&self) -> Setting<'_> {
        Setting { host: &self.host, os: &self.os, environment: self.environment.as_ref(), actions: &self.fix.actions }
    }

    pub(crate) fn obstacles(&self, store: &Store) -> Result<Vec<String>, RepairError> {
        let mut found = Vec::from_iter(obstacles::unwritable(store.folder()));
        found.extend(obstacles::unchangeable(&self.setting().gathered()?));
        found.extend(self.kernel_files.iter().filter_map(Rewrite::obstacle));
        found.extend(self.making.iter().flat_map(|making| making.obstacles(self.preview.download_bytes)));
        let Some(packages) = &self.packages else { return Ok(found) };
        let target = &packages.target;
        let mut here =
            store.history().into_iter().filter(|it| it.environment.as_ref() == Some(&target.environment.path));
        if Workshop::is_in_use(&target.root) {
            found.push(t!("repair-busy").into());
        } else if here.any(|repair| matches!(repair.state, RepairState::Interrupted | RepairState::HalfUndone)) {
            found.push(t!("repair-earlier-unfinished").into());
        }
        let whole = target.site.iter().chain([&target.root]).find_map(|folder| obstacles::unwritable(folder));
        let closed = if whole.is_some() { whole } else { packages.closed_folder()? };
        found.extend(closed.map(|why| obstacles::with_way_in(why, &self.os, &target.environment)));
        found.extend(packages.rewrites.iter().filter_map(Rewrite::obstacle));
        // The estimate may be too high, so only a disk that is surely too small stops the repair.
        found.extend(packages.download_bytes().and_then(|bytes| obstacles::too_full(&target.root, unpacked(bytes))));
        let going = packages.going()?;
        let listings = going.into_iter().chain(packages.conda.iter().map(|package| &package.listing));
        let files = listings.flat_map(|listing| &listing.files).map(|file| &file.path);
        found.extend(obstacles::held(files.chain(&packages.moved_away).map(PathBuf::as_path)));
        Ok(found)
    }
}
