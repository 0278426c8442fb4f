//! The work behind the screen “Set up”: the preview, the repair, and the check after it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cudamedic_core::finding::{Finding, NEW_ENVIRONMENT};
use cudamedic_core::proof::Addons;

use super::view::{Offer, SetUpPhase};
use super::{Ending, Ready, SettingUp};
use crate::repair::RepairError;
use crate::set_up::{Answer, Place, SetUp, clear_abandoned};
use crate::window::progress::Follower;
use crate::window::state::Ticket;
use crate::window::view::{Screen, Task};
use crate::window::wizard::view::Stop;
use crate::window::{Window, catch_panic, judge, lock};
use crate::{Report, ScanRequest, Scanner};

impl Window {
    pub(in crate::window) fn tick_for_set_up(&self, offer: Offer, ticked: bool) {
        self.choose_for_set_up(|it| _ = if ticked { it.ticked.insert(offer) } else { it.ticked.remove(&offer) });
    }

    pub(in crate::window) fn ask_where_to_set_up(&self) {
        if let Some(folder) = self.0.desktop.choose_set_up_folder() {
            self.set_up_in(&folder);
        }
    }

    /// People choose a folder such as Documents, and then the environment gets a folder of its own inside.
    pub(in crate::window) fn set_up_in(&self, folder: &Path) {
        let scanner = self.scanner();
        let inside = (2..100).map(|number| format!("{NEW_ENVIRONMENT}-{number}"));
        let inside = [NEW_ENVIRONMENT.to_owned()].into_iter().chain(inside).map(|name| folder.join(name));
        let mut folders = [folder.to_owned()].into_iter().chain(inside.filter(|_| folder.is_dir()));
        let place = folders.find_map(|folder| Place::find(&scanner, &folder).ok());
        let path = place.map_or_else(|| folder.display().to_string(), |place| place.path());
        self.choose_for_set_up(|it| it.folder = Some(path));
    }

    /// Opens the screen for the environment on show.
    pub(in crate::window) fn set_up_selected(&self) {
        let selected = self.update(|state| {
            state.screen = Screen::SetUp;
            state.selected.clone()
        });
        self.choose_for_set_up(|it| it.folder = selected);
    }

    pub(in crate::window) fn preview_set_up_again(&self) {
        self.choose_for_set_up(|_| {});
    }

    pub(in crate::window) fn set_up_another(&self) {
        self.choose_for_set_up(|it| it.folder = None);
    }

    fn choose_for_set_up(&self, change: impl FnOnce(&mut SettingUp)) {
        if let Some(job) = self.update(|state| state.choose_for_set_up(change)) {
            self.do_set_up_job(job, Stop::Failed, move |window| window.preview_set_up(job));
        }
    }

    pub(in crate::window) fn start_set_up(&self, accepted: &[usize]) {
        if let Some((job, ready)) = self.update(|state| state.start_set_up(accepted)) {
            self.do_set_up_job(job, Stop::Stuck, move |window| window.run_set_up(job, &ready));
        }
    }

    /// `on_panic` is how the screen says that the work has stopped, if it panics.
    fn do_set_up_job(
        &self,
        job: Ticket,
        on_panic: Stop,
        work: impl FnOnce(&Self) -> Result<(), RepairError> + Send + 'static,
    ) {
        self.in_background(move |window| {
            let (why, reason) = match catch_panic(|| work(window)) {
                Ok(Ok(())) => return,
                Ok(Err(error)) => (Stop::from(&error), error.to_string()),
                Err(reason) => (on_panic, reason),
            };
            window.change_set_up(job, |it| it.enter(SetUpPhase::Stopped { why, reason }));
        });
    }

    fn change_set_up(&self, job: Ticket, change: impl FnOnce(&mut SettingUp)) {
        self.update(|state| state.setting_up_during(job).map(change));
    }

    fn preview_set_up(&self, job: Ticket) -> Result<(), RepairError> {
        let (chosen, scanner, repairer) = (self.state().setting_up, self.scanner(), self.repairer());
        let (Some(wish), Some(folder)) = (chosen.wish(), chosen.folder.map(PathBuf::from)) else { return Ok(()) };
        clear_abandoned(&scanner, &repairer, &folder);
        let place = Place::find(&scanner, &folder).map_err(RepairError::Blocked)?;
        let mut report = match &place {
            // The hint beside the folder's button says that its Python is started.
            Place::Existing(environment) => self.scan_for_set_up(&scanner, &environment.path, Addons::Suspects)?,
            Place::Vacant(_) => Report::new(scanner.machine(None)),
        };
        report.snapshot.torch_index = self.state().torch_index();

        let set_up = SetUp { scanner: &scanner, repairer: &repairer, wish: &wish, python: None, plan: None };
        match set_up.prepare(&place, &report, &Follower::new(self, job)).map_err(RepairError::Blocked)? {
            Answer::Works => self.end_set_up(job, Ending { report, repair: None }),
            Answer::Faulty => {
                let overview = report.overviews().swap_remove(0);
                let phase = SetUpPhase::Faulty { headline: overview.headline, summary: overview.summary };
                self.change_set_up(job, |it| it.enter(phase));
                if matches!(place, Place::Existing(_)) {
                    self.add_folders(&[folder]);
                }
            }
            Answer::Guided(mut finding) => {
                self.change_set_up(job, |it| it.enter(SetUpPhase::Guided { fix: finding.fixes.swap_remove(0).into() }));
            }
            Answer::Failed(_, error) => return Err(error),
            Answer::Ready(finding, place, plan) => self.change_set_up(job, |it| {
                it.enter(SetUpPhase::Previewed { preview: plan.preview().clone().into() });
                let finding = Finding { fixes: vec![finding.fixes[place].clone()], ..*finding };
                it.ready = Some(Arc::new(Ready { finding, plan: *plan }));
            }),
        }
        Ok(())
    }

    fn run_set_up(&self, job: Ticket, ready: &Ready) -> Result<(), RepairError> {
        let repairer = self.repairer();
        let outcome = {
            let _no_tests = lock(&self.0.machine.gpu);
            repairer.run(&ready.plan, &Follower::new(self, job))
        };
        self.load_repairs();
        let repair = outcome?;
        self.change_set_up(job, |it| it.phase = SetUpPhase::Testing);

        let path = repair.environment.unwrap_or_default();
        let addons = Addons::AfterRepairOf(Box::new(ready.finding.clone()));
        let report = self.scan_for_set_up(&self.scanner(), &path, addons)?;
        let result = judge(&ready.finding, Some(&path), &report.snapshot, &report.findings);
        repairer.record_outcome(&repair.id, result.verdict.into());
        self.end_set_up(job, Ending { report, repair: Some((repair.id, result)) });
        self.add_folders(&[PathBuf::from(&path)]);
        // The check-up tests it too, so that it shows the same verdict.
        self.update(|state| state.testing.insert(path, Task::NotStarted));
        Ok(())
    }

    fn scan_for_set_up(&self, scanner: &Scanner, path: &str, addons: Addons) -> Result<Report, RepairError> {
        let _gpu = lock(&self.0.machine.gpu);
        let request = ScanRequest { environments: vec![path.into()], addons, ..ScanRequest::default() };
        scanner.scan(&request, &|_| {}).map_err(|error| RepairError::Blocked(error.to_string()))
    }

    fn end_set_up(&self, job: Ticket, ending: Ending) {
        self.change_set_up(job, |it| {
            it.enter(SetUpPhase::Choosing);
            it.ending = Some(Arc::new(ending));
        });
    }
}
