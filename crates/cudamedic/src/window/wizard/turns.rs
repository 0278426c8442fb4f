//! How the user's requests, and the ends of jobs, move the wizard. A request that does not fit the page does nothing.

use cudamedic_core::finding::NEW_ENVIRONMENT;
use cudamedic_core::snapshot::{Environment, file_name};

use super::route::{Page, route, route_from_repair};
use super::view::{Stop, Work};
use super::{Fixing, Order, PageJob, without_actions};
use crate::repair::{RepairError, RepairState, Stage};
use crate::window::facts::Facts;
use crate::window::progress::Progress;
use crate::window::state::{Job, State, Ticket};
use crate::window::view::Basis;

impl State {
    pub fn open_wizard(&mut self, wizard: Fixing) {
        self.found_before_the_fix = self.facts.snapshot.environments.iter().map(|it| it.path.clone()).collect();
        if !self.is_changing() {
            self.wizard = Some(wizard);
            self.verifying = false;
        }
    }

    pub fn close_wizard(&mut self) {
        self.wizard.take_if(|wizard| !wizard.is_repairing());
        if self.wizard.is_none() && self.selected_environment().is_none() {
            self.selected = self.facts.likeliest(&self.facts.snapshot.environments).map(|it| it.path.clone());
        }
    }

    pub fn choose_fix(&mut self, index: usize) {
        if let Some(wizard) = self.wizard_on(Page::Choose).filter(|wizard| index < wizard.finding.fixes.len()) {
            wizard.choose(index);
        }
    }

    /// Past the choice, this leads to the first of the steps that the repair would have taken.
    pub fn set_by_hand(&mut self, by_hand: bool) {
        let Some(wizard) = &mut self.wizard else { return };
        let is_choosing = wizard.page() == Page::Choose;
        if is_choosing || by_hand && matches!(wizard.page(), Page::Preview | Page::Repair) && wizard.can_go_back() {
            (wizard.by_hand, wizard.pages) = (by_hand, route(wizard.fix(), by_hand));
            let first = wizard.fix().steps.iter().position(|step| step.automatic).unwrap_or_default();
            wizard.visit(if is_choosing { 0 } else { wizard.page_at(first) });
        }
    }

    /// Only a neighbouring page can be asked for, or one that puts back what is missing. The repair's never can.
    pub fn turn_to(&mut self, at: usize) {
        let Some(wizard) = self.wizard.as_ref().filter(|wizard| at < wizard.pages.len()) else { return };
        let from = wizard.page();
        let is_next = at == wizard.at + 1 && matches!(from, Page::Choose | Page::Step { .. });
        let is_back = wizard.can_go_back() && at + 1 == wizard.at;
        let puts_back = !wizard.is_repairing() && wizard.pages_to_put_back().contains(&at);
        if !(is_next || is_back || puts_back) {
            return;
        }
        let is_preview = wizard.pages[at] == Page::Preview;
        if is_preview && wizard.repair.is_some() {
            // The user went back to a step that they had skipped, and the repair is made already.
            return self.show_page(at + 2);
        }
        if from == Page::Choose {
            self.note_how_things_stand();
        } else if is_preview && (from != Page::Repair || wizard.is_blocked()) {
            // A step may have changed the driver, and a repair may have stopped because a package has changed.
            self.check_again();
        }
        self.show_page(at);
    }

    fn note_how_things_stand(&mut self) {
        let is_of_this_computer = self.wizard.as_ref().is_some_and(|wizard| wizard.basis != Basis::Paste);
        if is_of_this_computer && self.check.has_read_everything() {
            let before = self.before_the_fix();
            self.wizard.iter_mut().for_each(|wizard| wizard.before = before.clone());
        }
    }

    /// Does the job of a guided step or of the preview again.
    pub fn look_again(&mut self) {
        let Some(wizard) = self.wizard.as_mut().filter(|wizard| wizard.job == PageJob::Over) else { return };
        match wizard.page() {
            Page::Step { .. } if wizard.work == (Work::Looked { done: false }) => wizard.job = PageJob::Due,
            Page::Preview => {
                let may_be_stale = wizard.is_blocked();
                wizard.visit(wizard.at);
                if may_be_stale {
                    self.check_again();
                }
            }
            _ => {}
        }
    }

    /// `accepted` holds the places of the losses that the user ticked.
    pub fn start_repair(&mut self, accepted: &[usize]) {
        let Some(wizard) = self.wizard_on(Page::Preview) else { return };
        let Work::Previewed { preview } = &wizard.work else { return };
        if !preview.obstacles.is_empty() || !(0..preview.losses.len()).all(|place| accepted.contains(&place)) {
            return;
        }
        let stages = match preview.packages.iter().any(|package| package.to.is_some()) {
            true => vec![Stage::Downloading, Stage::Unpacking, Stage::Checking, Stage::Changing],
            false => vec![Stage::Changing],
        };
        wizard.progress = Progress { stages, ..Progress::default() };
        wizard.visit(wizard.at + 1);
        let environment = wizard.fix().environment.clone();
        self.stay_with(environment.filter(|path| self.selected.as_ref() != Some(path)));
        // The test before the repair is what the one after it is compared with.
        if self.selected_environment().is_some_and(|it| it.has_gpu_packages()) && !self.is_tested() {
            self.test_selected();
        }
    }

    pub fn cancel_repair(&mut self) {
        let Some(wizard) = self.wizard_on(Page::Repair) else { return };
        match wizard.job {
            PageJob::Due => wizard.end_job(RepairError::Cancelled.into()),
            PageJob::Running(_) => wizard.progress.cancelling = true,
            PageJob::Over => {}
        }
    }

    /// Opens the wizard on the rest of an interrupted repair.
    pub fn finish_repair(&mut self, id: &str) {
        let repair = self.repair(id).filter(|it| it.state == RepairState::Interrupted && !self.is_changing());
        let Some((finding, environment)) = repair.and_then(|it| Some((it.finding.clone()?, it.environment.clone())))
        else {
            return;
        };
        let Some(mut wizard) = Fixing::new(without_actions(finding), Basis::Check) else { return };
        (wizard.pages, wizard.order) = (route_from_repair(wizard.fix()), Some(Order::Finish(id.to_owned())));
        (wizard.may_have_more, wizard.progress.stages) = (true, vec![Stage::Changing]);
        self.stay_with(environment);
        self.open_wizard(wizard);
    }

    /// Counts the fix as tried, and checks what has come of it.
    pub fn verify_fix(&mut self) {
        let can_verify = |wizard: &&mut Fixing| wizard.pages.contains(&Page::Verify) && !wizard.is_repairing();
        let Some(wizard) = self.wizard.as_mut().filter(can_verify) else { return };
        let fix = wizard.fix();
        // A bookmark of format 1 has no ids.
        let name = if fix.id.is_empty() { &fix.summary } else { &fix.id };
        if wizard.basis != Basis::Paste && !wizard.tried.contains(name) {
            wizard.tried.push(name.clone());
        }
        self.check_the_machine_again();
    }

    /// Goes to the last page, and checks afresh with hashes and tests.
    pub(super) fn check_the_machine_again(&mut self) {
        let Some(wizard) = &mut self.wizard else { return };
        wizard.visit(wizard.pages.len() - 1);
        if wizard.basis != Basis::Paste {
            // The error is from before the fix, and would outlive any.
            self.joined = None;
            let switched = wizard.fix().switches_to().filter(|_| wizard.repair.is_some()).map(str::to_owned);
            self.leave_new_environment();
            self.stay_with(switched);
            self.check_again();
            self.test_selected();
            self.verifying = true;
        }
    }

    /// The environment that the fix under test had the user make, and that is judged in place of the old one. It is
    /// where their terminal was, so it is known only by its name, and by having all that it was made for.
    pub fn new_environment(&self, facts: &Facts) -> Option<String> {
        let wizard = self.wizard.as_ref().filter(|wizard| self.verifying && wizard.fix().new_python.is_some())?;
        let wanted = || wizard.fix().install.iter().map(|install| &install.name).chain(&wizard.finding.culprit);
        let is_new = |environment: &&Environment| {
            file_name(&environment.path) == NEW_ENVIRONMENT
                && wizard.finding.environment.as_ref() != Some(&environment.path)
                && !self.found_before_the_fix.contains(&environment.path)
                && wanted().all(|name| environment.package(name).is_some())
        };
        facts.snapshot.environments.iter().find(is_new).map(|environment| environment.path.clone())
    }

    /// Any other fix than the one that made a new environment is for the old one.
    fn leave_new_environment(&mut self) {
        if self.selected.as_deref().is_some_and(|path| file_name(path) == NEW_ENVIRONMENT) {
            let wizard = self.wizard.as_ref().filter(|wizard| wizard.basis != Basis::Paste);
            let old = wizard.and_then(|wizard| wizard.finding.environment.clone());
            self.stay_with(old.filter(|old| self.selected.as_ref() != Some(old)));
        }
    }

    /// Leads to the choice again, with the fixes that fit the computer as it is now.
    pub fn try_another_fix(&mut self) {
        if let Some(wizard) = self.wizard_on(Page::Verify).filter(|wizard| wizard.basis != Basis::Paste) {
            wizard.start_planning(None);
            self.verifying = false;
            self.leave_new_environment();
        }
    }

    /// The job of the page on show, once it can start.
    pub fn due_wizard_job(&mut self) -> Option<Job> {
        let wizard =
            self.wizard.as_ref().filter(|wizard| wizard.job == PageJob::Due && wizard.basis != Basis::Paste)?;
        let page = wizard.page();
        let is_finishing = matches!(wizard.order, Some(Order::Finish(_)));
        let can_start = match page {
            Page::Choose => false,
            Page::Step { .. } => true,
            _ => is_finishing || self.is_settled(),
        };
        if !can_start {
            return None;
        }
        // After steps of the user's, things no longer stand as they did before the fix.
        if page == Page::Repair && !is_finishing && wizard.pages.get(1) == Some(&Page::Preview) {
            self.note_how_things_stand();
        }
        let ticket = self.next_ticket();
        if is_finishing {
            self.hashing = None;
        }
        let wizard = self.wizard.as_mut()?;
        wizard.job = PageJob::Running(ticket);
        if matches!(page, Page::Preview | Page::Repair) {
            wizard.work = Work::Running;
        }
        Some(Job::Wizard(ticket))
    }

    /// The wizard, unless it has left the page that this job is for.
    pub fn wizard_during(&mut self, job: Ticket) -> Option<&mut Fixing> {
        self.wizard.as_mut().filter(|wizard| wizard.has_job(job))
    }

    /// Takes the id of the repair that was made, or why there is none.
    pub(super) fn end_repair(&mut self, job: Ticket, outcome: Result<String, RepairError>) {
        let Some(wizard) = self.wizard_during(job) else { return };
        // An interrupted repair that fails to finish is rolled back, which is a change too.
        let is_finishing = matches!(wizard.order.take(), Some(Order::Finish(_)));
        match outcome {
            Ok(id) => {
                let next = wizard.at + 1;
                (wizard.repair, wizard.work) = (Some(id), Work::Waiting);
                self.check_again();
                self.show_page(next);
            }
            Err(error) => {
                let has_changed = is_finishing || matches!(error, RepairError::Stuck(_));
                wizard.end_job(error.into());
                if has_changed {
                    self.check_again();
                }
            }
        }
    }

    /// After a panic, which in a repair may have come at any point.
    pub fn fail_wizard_job(&mut self, job: Ticket, reason: String) -> Option<()> {
        let wizard = self.wizard_during(job)?;
        match wizard.page() {
            Page::Repair => self.end_repair(job, Err(RepairError::Stuck(reason))),
            Page::Planning | Page::Preview => wizard.end_job(Work::Stopped { why: Stop::Failed, reason }),
            _ => wizard.end_job(Work::Waiting),
        }
        Some(())
    }

    pub(super) fn show_page(&mut self, at: usize) {
        let Some(wizard) = &mut self.wizard else { return };
        wizard.visit(at);
        self.verifying = false;
        match wizard.page() {
            Page::Verify => self.verify_fix(),
            _ => self.leave_new_environment(),
        }
    }

    /// Selects an environment that the check may not have found yet, or may not find by itself.
    pub(super) fn stay_with(&mut self, environment: Option<String>) {
        if let Some(path) = environment {
            self.hashing.take_if(|hashing| hashing.path != path);
            self.named_by_errors.push(path.clone());
            self.selected = Some(path);
        }
    }

    pub(super) fn is_tested(&self) -> bool {
        self.selected.as_ref().is_some_and(|path| self.testing.contains_key(path))
    }

    fn wizard_on(&mut self, page: Page) -> Option<&mut Fixing> {
        self.wizard.as_mut().filter(|wizard| wizard.page() == page)
    }
}
