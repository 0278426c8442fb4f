//! What the window knows, and how each event changes it. Nothing here waits, reads or starts anything.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cudamedic_core::overview::Link;
use cudamedic_core::snapshot::{Environment, Snapshot, TestResult};

use super::asking::Questions;
use super::comparing::Slots;
use super::explanation::Found;
use super::facts::{Facts, is_activated};
use super::joined::Joined;
use super::mirror::MirrorSetting;
use super::pasted::Pasted;
use super::repairs::Undoing;
use super::setting_up::SettingUp;
use super::sharing::{Draft, Sharing};
use super::view::{Check, Notice, NoticeKind, Screen, Task};
use super::wizard::Fixing;
use super::wizard::bookmark::Bookmark;
use crate::language::Language;
use crate::repair::Repair;
use crate::{Scanner, Since};

/// Names one job. A result counts only while the state still holds its job's ticket.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Ticket(u64);

/// Work that the state wants done in the background.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Job {
    Check(Ticket),
    Hash(Ticket, String),
    /// The ticket is that of the check whose snapshot it tests.
    Test(Ticket, String),
    /// The work behind the wizard's page.
    Wizard(Ticket),
    /// The text of the report's preview.
    Draft(Ticket),
}

#[derive(Debug, Clone)]
pub(super) struct Hashing {
    ticket: Ticket,
    pub path: String,
    pub task: Task,
}

#[derive(Debug, Clone, Default)]
pub(super) struct State {
    pub revision: u64,
    pub language: Language,
    pub screen: Screen,
    pub check: Check,
    /// While a check is reading, these are the last check's, so that the list of environments stays in place.
    pub facts: Arc<Facts>,
    /// That of the newest check, with the variables of that moment.
    pub scanner: Option<Arc<Scanner>>,
    pub machine_chain: Vec<Link>,
    /// What has changed since the tests last passed, for all that the check finds failing.
    pub changes: Arc<[Since]>,
    pub selected: Option<String>,
    /// What was selected when the window was last open.
    pub selected_before: Option<String>,
    pub hashing: Option<Hashing>,
    /// The environments in which an earlier check found changed files. They are hashed again, selected or not.
    once_damaged: BTreeSet<String>,
    /// When an environment's tests passed in an earlier run, if nothing has changed in it since.
    pub last_passed: BTreeMap<String, String>,
    /// The environments of a folder that was just forgotten.
    forgotten: Vec<String>,
    /// The environments whose Python the user has allowed to start. `NotStarted` waits for the check to finish.
    pub testing: BTreeMap<String, Task>,
    pub wizard: Option<Fixing>,
    pub setting_up: SettingUp,
    /// The environments that were there when the wizard opened, and so were not made by its fix.
    pub found_before_the_fix: Vec<String>,
    /// What the wizard's file holds, or soon will.
    pub bookmarked: Option<Arc<Bookmark>>,
    /// This window has changed that file. Otherwise it may be another window's.
    pub has_bookmarked: bool,
    /// Null until they have been read.
    pub repairs: Option<Arc<[Repair]>>,
    pub undoing: Option<Undoing>,
    pub mirror: MirrorSetting,
    /// The page has drawn a view, and asked for the next.
    pub is_drawn: bool,
    pub closing: bool,
    /// The current check is the one that the wizard asked for.
    pub verifying: bool,
    pub notices: Vec<Notice>,
    /// The screen from which a report was last saved.
    pub saved_from: Option<Screen>,
    pub folders: Vec<String>,
    pub adding_folder: bool,
    pub dragging: bool,
    pub pasted: Pasted,
    pub joined: Option<Joined>,
    pub questions: Questions,
    pub sharing: Option<Arc<Sharing>>,
    /// The reports that are compared.
    pub slots: Slots,
    /// The environments that only a joined error or a repair led to. They stay listed until the window closes.
    pub named_by_errors: Vec<String>,
    /// The last search that was asked for, which `found` may not answer yet.
    pub query: String,
    pub found: Arc<Found>,
    /// The environments of a folder that was just added: the selection goes to one of them.
    preferred: Vec<String>,
    /// Null from the moment that a check is asked for until it starts.
    current_check: Option<Ticket>,
    tickets: u64,
}

impl State {
    pub fn selected_environment(&self) -> Option<&Environment> {
        self.facts.environment(self.selected.as_deref()?)
    }

    /// The jobs that can start now. Each is handed out once.
    pub fn due_jobs(&mut self) -> Vec<Job> {
        if self.is_changing() || self.closing {
            return Vec::new();
        }
        let Some(check) = self.current_check else {
            let ticket = self.next_ticket();
            self.current_check = Some(ticket);
            return vec![Job::Check(ticket)];
        };
        let mut jobs = Vec::from_iter(self.due_hashing());
        if self.check == Check::Done {
            for (path, task) in self.testing.iter_mut().filter(|(_, task)| **task == Task::NotStarted) {
                *task = Task::RUNNING;
                jobs.push(Job::Test(check, path.clone()));
            }
        }
        jobs.extend(self.due_wizard_job());
        jobs.extend(self.due_draft());
        jobs
    }

    /// Whether the check, the hashes and the tests have all ended.
    pub fn is_settled(&self) -> bool {
        let mut tasks = self.testing.values().chain(self.selected_hashing());
        matches!(self.check, Check::Done | Check::Failed { .. }) && !tasks.any(|task| task.is_running())
    }

    pub fn selected_hashing(&self) -> Option<&Task> {
        let hashing = self.hashing.as_ref().filter(|hashing| self.selected.as_ref() == Some(&hashing.path))?;
        Some(&hashing.task)
    }

    fn due_hashing(&mut self) -> Option<Job> {
        if !self.check.has_read_everything() || self.hashing.as_ref().is_some_and(|it| it.task.is_running()) {
            return None;
        }
        let selected = self.selected.iter().filter(|_| self.selected_hashing().is_none());
        let is_unhashed =
            |path: &&String| self.facts.environment(path).is_some_and(|it| it.has_gpu_packages() && !it.hashed);
        let path = selected.chain(&self.once_damaged).find(is_unhashed)?.clone();
        let ticket = self.next_ticket();
        self.hashing = Some(Hashing { ticket, path: path.clone(), task: Task::RUNNING });
        Some(Job::Hash(ticket, path))
    }

    /// Forgets every result, and disowns every running job. An environment on show that was tested is tested again.
    pub fn check_again(&mut self) {
        self.current_check = None;
        self.check = Check::Driver;
        self.machine_chain.clear();
        self.changes = Arc::default();
        self.hashing = None;
        self.verifying = false;
        self.last_passed.clear();
        let damaged = self.facts.snapshot.environments.iter().filter(|it| it.hashed && has_changed_files(it));
        self.once_damaged.extend(damaged.map(|environment| environment.path.clone()));
        self.testing.retain(|path, task| {
            *task = Task::NotStarted;
            self.selected.as_ref() == Some(path)
        });
        self.edit(|snapshot| {
            snapshot.tests.clear();
            for environment in &mut snapshot.environments {
                environment.tests.clear();
                environment.hashed = false;
            }
        });
    }

    pub fn select(&mut self, path: String) {
        if self.facts.environment(&path).is_some() && self.wizard.is_none() {
            self.hashing.take_if(|hashing| hashing.path != path);
            self.selected = Some(path);
            self.show_this_computer();
        }
    }

    pub fn test_selected(&mut self) {
        let Some(path) = self.selected.clone() else { return };
        if !self.testing.get(&path).is_some_and(Task::is_running) {
            self.edit_environment(&path, |environment| environment.tests.clear());
            self.testing.insert(path, Task::NotStarted);
        }
    }

    pub fn forget_folder(&mut self, folder: &str, environments: Vec<String>) {
        self.folders.retain(|known| known != folder);
        self.named_by_errors.retain(|path| !environments.contains(path));
        self.forgotten = environments;
        self.dismiss(NoticeKind::FolderGone);
        self.check_again();
    }

    /// Checks again, and then selects the likeliest of these environments.
    pub fn find_and_select(&mut self, environments: Vec<String>) {
        self.preferred = environments;
        self.show_this_computer();
        self.close_wizard();
        self.testing.clear();
        self.check_again();
    }

    pub fn notify(&mut self, notice: Notice) {
        self.dismiss(notice.kind);
        self.notices.push(notice);
    }

    pub fn dismiss(&mut self, kind: NoticeKind) {
        self.notices.retain(|notice| notice.kind != kind);
    }

    /// The state, unless a later check has replaced this one.
    pub fn during(&mut self, check: Ticket) -> Option<&mut Self> {
        (self.current_check == Some(check)).then_some(self)
    }

    /// The hashing, unless it has been cancelled.
    pub fn hashing(&mut self, ticket: Ticket) -> Option<&mut Hashing> {
        self.hashing.as_mut().filter(|hashing| hashing.ticket == ticket)
    }

    /// Takes the snapshot of a check that has read everything and launched nothing yet.
    pub fn finish_reading(&mut self, facts: Facts) {
        let all = &facts.snapshot.environments;
        let preferred = std::mem::take(&mut self.preferred);
        let preferred = Vec::from_iter(all.iter().filter(|environment| preferred.contains(&environment.path)));
        let choice = facts.likeliest(preferred.iter().copied()).or(preferred.first().copied());
        let choice = choice.or_else(|| facts.environment(self.selected.as_deref()?));
        let activated = facts.likeliest(all.iter().filter(|environment| is_activated(environment)));
        let before = self.selected_before.as_deref().and_then(|path| facts.environment(path));
        let choice = choice.or(activated).or(before).or_else(|| facts.likeliest(all));
        // The wizard stays with its environment, also when that is gone.
        if self.wizard.is_none() {
            self.selected = choice.map(|environment| environment.path.clone());
        }
        if let Some(new) = self.new_environment(&facts) {
            self.testing = [(new.clone(), Task::NotStarted)].into();
            self.selected = Some(new);
        }
        self.testing.retain(|path, _| facts.environment(path).is_some_and(Environment::has_gpu_packages));
        if let Some(staying) = std::mem::take(&mut self.forgotten).iter().find_map(|path| facts.environment(path)) {
            self.notify(Notice { kind: NoticeKind::StillListed, subject: staying.name.clone(), reason: None });
        }
        self.facts = Arc::new(facts);
        self.check = Check::Kernels;
    }

    /// Takes what hashing found, and leaves the tests that ran meanwhile.
    pub fn finish_hashing(&mut self, ticket: Ticket, hashed: Environment) {
        if let Some(Hashing { path, .. }) = self.hashing.take_if(|hashing| hashing.ticket == ticket) {
            self.edit_environment(&path, |old| old.take_hashes(hashed));
            // A job that ends without hashing must not be handed out for ever.
            self.once_damaged.remove(&path);
            self.hashing = Some(Hashing { ticket, path, task: Task::Done });
        }
    }

    pub fn finish_test(&mut self, path: &str, tests: Vec<TestResult>) {
        self.edit_environment(path, |environment| environment.tests = tests);
        self.testing.insert(path.to_owned(), Task::Done);
    }

    pub fn fail(&mut self, job: &Job, reason: String) {
        match job {
            Job::Check(ticket) => self.during(*ticket).map(|state| state.check = Check::Failed { reason }),
            Job::Hash(ticket, path) => {
                self.once_damaged.remove(path);
                self.hashing(*ticket).map(|hashing| hashing.task = Task::Failed { reason })
            }
            Job::Wizard(ticket) => self.fail_wizard_job(*ticket, reason),
            Job::Draft(ticket) => self.finish_draft(*ticket, Draft::Failed { reason }),
            Job::Test(ticket, path) => {
                self.during(*ticket).map(|state| state.testing.extend([(path.clone(), Task::Failed { reason })]))
            }
        };
    }

    pub fn edit(&mut self, change: impl FnOnce(&mut Snapshot)) {
        let mut snapshot = self.facts.snapshot.clone();
        change(&mut snapshot);
        self.facts = Arc::new(Facts::new(snapshot));
    }

    pub fn edit_environment(&mut self, path: &str, change: impl FnOnce(&mut Environment)) {
        self.edit(|snapshot| {
            if let Some(environment) = snapshot.environments.iter_mut().find(|environment| environment.path == path) {
                change(environment);
            }
        });
    }

    fn show_this_computer(&mut self) {
        if matches!(self.screen, Screen::Explain | Screen::KnownErrors | Screen::Repairs) {
            self.screen = Screen::CheckUp;
        }
    }

    pub fn next_ticket(&mut self) -> Ticket {
        self.tickets += 1;
        Ticket(self.tickets)
    }
}

fn has_changed_files(environment: &Environment) -> bool {
    environment.gpu_packages().any(|package| !package.file_problems().is_empty())
}

#[cfg(test)]
mod tests;
