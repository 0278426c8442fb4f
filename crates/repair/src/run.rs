//! Carries a plan out: download, check, write the journal, and only then change anything.

use std::fs;
use std::path::{Path, PathBuf};

use cudamedic_collect::python::preload::Preloads;
use cudamedic_core::finding::Finding;
use cudamedic_core::text::t;
use cudamedic_system::access::{self, private};

use crate::child::Runner;
use crate::journal::{Journal, Phase};
use crate::packages::Packages;
use crate::rewrite::Rewrite;
use crate::since::Since;
use crate::swap::{Changes, Gathering, Swap};
use crate::undo::{close, reopen_workshop, restore};
use crate::watch::{Event, Stage, Watch, stop_if_cancelled};
use crate::workshop::Workshop;
use crate::{
    Plan, Repair, RepairError, RepairState, Store, build_settings, conda, linked, obstacles, preload, rewrite, target,
    variables,
};

/// Judges the packages in the staged site folders. An error stops the repair before any change. The answer has the
/// libraries of the packages that the fix makes them findable for.
type Inspect<'a> = &'a dyn Fn(&[PathBuf]) -> Result<Preloads, RepairError>;

impl Store {
    pub fn run(&self, plan: &Plan, inspect: Inspect, watch: &dyn Watch) -> Result<Repair, RepairError> {
        obstacles::first(plan.obstacles(self)?)?;
        let target = plan.packages.as_ref().map(|packages| &packages.target);
        if target.is_some_and(|target| target.is_stale()) {
            return Err(RepairError::blocked(t!("repair-stale")));
        }
        for abandoned in self.history().iter().filter(|repair| repair.state == RepairState::Abandoned) {
            // What cannot be cleared now stays listed.
            _ = self.undo(&abandoned.id, false, &crate::Unwatched);
        }
        let finding = Finding { fixes: vec![plan.fix.clone()], ..plan.finding.clone() };
        let (environment, root) =
            (plan.environment.as_ref().map(|it| it.path.clone()), target.map(|target| target.root.clone()));
        let root = root.or_else(|| Some(plan.making.as_ref()?.prefix().to_owned()));
        let mut journal = self.begin(finding, environment, root, plan.preview.packages.clone())?;
        self.forget_failed_tries(journal.head.environment.as_deref());
        let Some(making) = &plan.making else { return Self::carry_out(plan, journal, inspect, watch) };
        match making.carry_out(plan, self, &mut journal, watch) {
            Ok(filling) => Self::carry_out(&filling, journal, inspect, watch).inspect(|_| making.add_pip(watch)),
            Err(error) => close(&mut journal, None, Phase::RolledBack).and(Err(error)),
        }
    }

    fn carry_out(
        plan: &Plan,
        mut journal: Journal,
        inspect: Inspect,
        watch: &dyn Watch,
    ) -> Result<Repair, RepairError> {
        let target = plan.packages.as_ref().map(|packages| &packages.target);
        let links = plan.packages.as_ref().map(|packages| linked::find(packages, watch)).unwrap_or_default();
        let workshop = match target.map(Workshop::open_for).transpose() {
            Ok(workshop) => workshop,
            Err(error) => return close(&mut journal, None, Phase::RolledBack).and(Err(error)),
        };
        let confirm = || variables::confirm(&plan.setting());
        match make_ready(plan, &mut journal, workshop.as_ref(), inspect, watch) {
            Ok(changes) => {
                make_changes(&mut journal, &changes, workshop, &confirm, watch)?;
                linked::mend(&links, watch);
                Ok(journal.repair())
            }
            Err(error) => close(&mut journal, workshop, Phase::RolledBack).and(Err(error)),
        }
    }

    /// Makes the rest of an interrupted repair's changes. Its downloads were complete before the first.
    pub fn finish(&self, id: &str, watch: &dyn Watch) -> Result<Repair, RepairError> {
        self.work_on(id, |journal| make_rest(journal, watch))
    }
}

fn make_rest(mut journal: Journal, watch: &dyn Watch) -> Result<Repair, RepairError> {
    if journal.phase != Phase::Changing {
        return Err(RepairError::blocked(t!("repair-cannot-finish")));
    }
    let (workshop, changes) = (reopen_workshop(&journal)?, journal.changes()?);
    let is_as_left = Since::find(&journal, &changes)?.names.is_empty();
    if !(is_as_left && Swap { changes: &changes, keep: &journal.keep(&changes) }.can_finish()) {
        return Err(RepairError::blocked(t!("repair-only-undo")));
    }
    make_changes(&mut journal, &changes, workshop, &|| Ok(()), watch).map(|()| journal.repair())
}

/// Swaps the files, and rolls back if that or `confirm` fails.
fn make_changes(
    journal: &mut Journal,
    changes: &Changes,
    workshop: Option<Workshop>,
    confirm: &dyn Fn() -> Result<(), RepairError>,
    watch: &dyn Watch,
) -> Result<(), RepairError> {
    watch.event(Event::Stage(Stage::Changing));
    let swap = Swap { changes, keep: &journal.keep(changes) };
    let Err(error) = swap.forward(watch).and_then(|()| confirm()) else {
        drop(workshop);
        return journal.enter(Phase::Done).map_err(RepairError::stuck);
    };
    watch.event(Event::Log(&error.to_string()));
    watch.event(Event::Stage(Stage::Restoring));
    restore(journal, changes, &Since { in_the_way: swap.strangers(), ..Since::default() })?;
    close(journal, workshop, Phase::RolledBack).and(Err(error))
}

/// Everything up to the first change.
fn make_ready(
    plan: &Plan,
    journal: &mut Journal,
    workshop: Option<&Workshop>,
    inspect: Inspect,
    watch: &dyn Watch,
) -> Result<Changes, RepairError> {
    let (mut gathering, mut rewrites) = (Gathering::default(), Vec::new());
    if let Some(packages) = &plan.packages {
        rewrites = fetch(packages, &mut gathering, inspect, watch)?;
        // The download may have taken an hour.
        if packages.target.is_stale() {
            return Err(RepairError::blocked(t!("repair-stale")));
        }
        if let Some(path) = packages.edited_now()?.iter().find(|path| !packages.edits.contains(path)) {
            return Err(RepairError::blocked(t!("repair-edited-meanwhile", path = path.display())));
        }
        journal.head.edits = packages.edits.iter().map(|path| path.display().to_string()).collect();
    }
    let setting = plan.setting();
    setting.chores().iter().try_for_each(|chore| (chore.gather)(&setting, &mut gathering))?;
    if let Some(packages) = &plan.packages {
        rewrite::gather(&rewrites, packages.staging.workshop(), &mut gathering)?;
    }
    rewrite::gather(&plan.kernel_files, journal.folder(), &mut gathering)?;
    obstacles::first(obstacles::unchangeable(&gathering).or_else(|| obstacles::held(gathering.taken())))?;
    stop_if_cancelled(watch)?;

    let sizes = gathering.taken().filter_map(|path| fs::symlink_metadata(path).ok());
    journal.head.backup_bytes = sizes.map(|metadata| metadata.len()).sum();
    let far =
        workshop.filter(|workshop| !make_by_renaming(workshop.path(), &journal.own_keep())).and(journal.far_keep());
    let changes = gathering.finish(far.as_ref().unwrap_or(&journal.own_keep()))?;
    let changes = Changes { keep: far, ..changes };
    workshop.inspect(|workshop| workshop.clear());
    journal.save()?;
    journal.save_changes(&changes)?;
    journal.enter(Phase::Changing)?;
    Ok(changes)
}

/// The answer has the user's files as they are to be written.
fn fetch(
    packages: &Packages,
    gathering: &mut Gathering,
    inspect: Inspect,
    watch: &dyn Watch,
) -> Result<Vec<Rewrite>, RepairError> {
    let (target, staging) = (&packages.target, &packages.staging);
    staging.make()?;
    let scratch = staging.scratch();
    let runner = Runner { variables: &packages.variables, scratch: &scratch, watch };
    if packages.wheels.is_some() || !packages.conda.is_empty() || !packages.transactions.is_empty() {
        watch.event(Event::Stage(Stage::Downloading));
    }
    let mut staged = packages.wheels.as_ref().map(|wheels| wheels.fetch(target, staging, runner)).transpose()?;

    let going = packages.going()?;
    target.bounds().for_each(|folder| gathering.allow(folder));
    target::take_packages(gathering, &going, &target.listings);
    gathering.changes.site = going.iter().filter(|it| !it.is_conda).find_map(|it| Some(it.record.parent()?.to_owned()));
    // Whatever a package's list says, the environment's own Python stays.
    let own = [
        target.environment.python.clone().map(PathBuf::from),
        Some(Path::new(&target.environment.path).join("pyvenv.cfg")),
    ];
    own.iter().flatten().for_each(|path| gathering.spare(path));
    packages.moved_away.iter().for_each(|path| gathering.take_tree(path, false));
    let is_solved = packages.transactions.iter().any(conda::Transaction::changes_environment);
    if !is_solved {
        gathering.changes.appends.extend(conda::removal_entry(target.environment.path.as_ref(), &going));
    }
    for transaction in &packages.transactions {
        staged = transaction.stage(target, &going, staging, runner, gathering)?.or(staged);
    }
    conda::restore(target, &packages.conda, staging, runner, gathering)?;
    if let Some(headers) = &packages.headers {
        watch.event(Event::Stage(Stage::Downloading));
        let staged = headers.stage(&target.environment, &staging.workshop().join("h"), runner)?;
        staged.deliver(target, &going, gathering, watch)?;
    }
    if let Some(settings) = &packages.build_settings {
        build_settings::deliver(packages, settings, gathering, watch)?;
    }
    let sites = staged.as_ref().map(|staged| staged.sites.clone()).unwrap_or_default();
    let mut preloads = Preloads::new();
    if staged.is_some() || is_solved || !packages.preloaded.is_empty() {
        watch.event(Event::Stage(Stage::Checking));
        preloads = inspect(&sites)?;
    }

    let (mut deliveries, generated) = (Vec::from_iter(staged), staging.workshop().join("g"));
    let (mut rewrites, mut shelf) = (packages.rewrites.clone(), packages.shelf.clone());
    if !packages.preloaded.is_empty() {
        let preload = preload::generate(packages.preload_version(), target.site()?, &sites, preloads);
        match &mut shelf {
            Some(shelf) => shelf.complete(preload, &mut rewrites)?,
            None => deliveries.push(preload.stage(&generated, None)?),
        }
    }
    if let Some(shelf) = shelf {
        deliveries.extend(shelf.stage(&generated)?);
    }
    deliveries.iter().try_for_each(|staged| staged.deliver(target, &going, gathering, watch))?;
    Ok(rewrites)
}

/// Makes `new_folder` by renaming one from `from`, which fails between volumes and between two mounts of one.
fn make_by_renaming(from: &Path, new_folder: &Path) -> bool {
    let probe = from.join("probe");
    let made = private::create_folder(&probe).and_then(|()| fs::rename(&probe, new_folder));
    made.inspect(|()| access::adopt(new_folder)).is_ok()
}
