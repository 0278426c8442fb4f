//! The work behind each job: the steps of a scan, reported to the state as they are taken.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use cudamedic_collect::Host;
use cudamedic_core::proof::Addons;
use cudamedic_core::snapshot::Snapshot;
use cudamedic_system::{terminal_variables, threads};

use super::facts::Facts;
use super::state::{Job, State, Ticket};
use super::view::{Check, Task};
use super::{Window, lock};
use crate::{Consent, Scanner};

/// How long hashing waits for the page to be drawn.
const LONGEST_START: Duration = Duration::from_secs(2);

/// The way to this machine.
pub(super) struct Machine {
    program: PathBuf,
    /// Held while tests run: two at once could find each other on the GPU, and call it busy.
    /// A repair and an undo hold it too, so that no Python has their files open.
    pub gpu: Mutex<()>,
}

impl Machine {
    pub fn new(program: PathBuf) -> Self {
        Self { program, gpu: Mutex::default() }
    }

    /// Reads the variables anew, since the user may have just changed them.
    pub fn fresh_scanner(&self) -> Scanner {
        Scanner::new(Host::new(terminal_variables(), None), self.program.clone())
    }
}

impl Window {
    pub(super) fn run(&self, job: &Job) {
        match job {
            Job::Check(ticket) => self.check(*ticket),
            Job::Hash(ticket, path) => self.hash(*ticket, path),
            Job::Test(ticket, path) => self.test(*ticket, path),
            Job::Wizard(ticket) => self.run_wizard_job(*ticket),
            Job::Draft(ticket) => self.write_draft(*ticket),
        };
    }

    /// Changes the state unless a later check has begun. Each job here stops at its first `None`.
    fn report(&self, check: Ticket, change: impl FnOnce(&mut State)) -> Option<()> {
        self.update(|state| state.during(check).map(change))
    }

    fn check(&self, ticket: Ticket) -> Option<()> {
        let scanner = Arc::new(self.0.machine.fresh_scanner());
        self.report(ticket, |state| state.scanner = Some(scanner.clone()))?;
        self.load_repairs();
        let torch_index = self.state().torch_index();
        let facts = Facts::new(Snapshot { torch_index, ..self.read(ticket, &scanner)? });
        let snapshot = facts.snapshot.clone();
        // Choosing an environment needs the diagnosis, which is better made before the state is locked.
        facts.findings();
        self.report(ticket, |state| state.finish_reading(facts))?;
        self.recall();

        let _gpu = lock(&self.0.machine.gpu);
        self.state().during(ticket)?;
        let tests = scanner.test_gpus(&snapshot, &mut |result| {
            self.report(ticket, |state| state.edit(|snapshot| snapshot.tests.push(result.clone())));
        });
        self.report(ticket, |state| {
            state.edit(|snapshot| snapshot.tests = tests);
            state.check = Check::Done;
        })?;
        self.recall();
        self.remember(None);
        Some(())
    }

    fn read(&self, ticket: Ticket, scanner: &Scanner) -> Option<Snapshot> {
        let folders = Vec::from_iter(self.state().folders.into_iter().map(PathBuf::from));
        let ask_machine = || {
            let machine = Facts::new(scanner.machine(None));
            let chain = machine.overview(None).chain;
            self.report(ticket, |state| {
                state.machine_chain = chain;
                state.check = Check::Environments { read: 0, found: 0 };
            })?;
            Some(machine.snapshot)
        };
        let (machine, discovery) = threads::side_by_side(ask_machine, || scanner.discover(&folders));
        let mut snapshot = Snapshot { unsearched: discovery.unsearched, ..machine? };
        let mut environments = discovery.environments;
        self.tell_of_empty_folders(scanner, &environments);
        for named in self.state().named_by_errors.iter().filter_map(|path| scanner.locate(path.as_ref()).ok()).flatten()
        {
            if environments.iter().all(|known| known.path != named.path) {
                environments.push(named);
            }
        }
        scanner.read_environments(&mut snapshot, environments, &|read, found| {
            self.report(ticket, |state| state.check = Check::Environments { read, found });
        });
        Some(snapshot)
    }

    fn hash(&self, ticket: Ticket, path: &str) -> Option<()> {
        // Hashing takes every core, which would keep the window blank for twice as long.
        drop(self.0.changed.wait_timeout_while(lock(&self.0.state), LONGEST_START, |state| !state.is_drawn));
        let State { facts, scanner, .. } = self.state();
        let mut environment = facts.environment(path)?.clone();
        let shown = AtomicU8::new(0);
        scanner?.hash_files(&mut environment, &|done, total| {
            let percent = (done.saturating_mul(100) / total.max(1)).min(100) as u8;
            if shown.fetch_max(percent, Ordering::Relaxed) < percent {
                let task = Task::Running { percent: Some(percent) };
                self.update(|state| state.hashing(ticket).map(|hashing| hashing.task = task));
            }
            match lock(&self.0.state).hashing(ticket) {
                Some(_) => ControlFlow::Continue(()),
                None => ControlFlow::Break(()),
            }
        });
        self.update(|state| state.finish_hashing(ticket, environment));
        self.recall();
        self.recall_last_pass(path);
        self.remember(Some(path));
        Some(())
    }

    fn test(&self, ticket: Ticket, path: &str) -> Option<()> {
        let _gpu = lock(&self.0.machine.gpu);
        let State { facts, scanner, wizard, .. } = self.state().during(ticket)?.clone();
        let environment = facts.environment(path)?;
        let addons = wizard.map_or(Addons::Suspects, |wizard| Addons::AfterRepairOf(Box::new(wizard.finding)));
        // The state hands this job out only after a click.
        let consent = Consent::given(environment);
        let tests = scanner?.test_environment(&facts.snapshot, environment, &consent, &addons, &mut |result| {
            self.report(ticket, |state| state.edit_environment(path, |it| it.tests.push(result.clone())));
        });
        self.report(ticket, |state| state.finish_test(path, tests))?;
        self.recall();
        self.remember(Some(path));
        Some(())
    }
}
