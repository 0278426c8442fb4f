//! The work behind each page of the wizard.

use std::path::Path;
use std::sync::Arc;

use cudamedic_core::plan::{self, Goal};
use cudamedic_core::snapshot::Snapshot;

use super::route::Page;
use super::view::{Stop, Work};
use super::{Fixing, Order};
use crate::Consent;
use crate::repair::RepairError;
use crate::window::progress::Follower;
use crate::window::state::{State, Ticket};
use crate::window::view::{Check, FixVerdict};
use crate::window::{Window, lock};

impl Window {
    pub(in crate::window) fn run_wizard_job(&self, job: Ticket) -> Option<()> {
        let state = self.state();
        let wizard = state.wizard.as_ref().filter(|wizard| wizard.has_job(job))?;
        match (wizard.page(), &state.check) {
            (Page::Planning | Page::Preview, Check::Failed { reason }) => {
                self.end_wizard_job(job, Work::Stopped { why: Stop::Failed, reason: reason.clone() })
            }
            (Page::Planning, _) => {
                let now = state.planned_afresh(wizard);
                self.update(|state| state.end_planning(job, now));
                Some(())
            }
            (Page::Choose, _) => None,
            (Page::Step { index }, _) => self.look_at_step(job, &state, wizard, index),
            (Page::Preview, _) => self.prepare(job, &state, wizard),
            (Page::Repair, _) => self.repair(job, wizard.order.as_ref()?),
            (Page::Verify, _) => self.conclude(job, &state, wizard),
        }
    }

    fn end_wizard_job(&self, job: Ticket, work: Work) -> Option<()> {
        self.update(|state| state.wizard_during(job).map(|wizard| wizard.end_job(work)))
    }

    fn look_at_step(&self, job: Ticket, state: &State, wizard: &Fixing, index: usize) -> Option<()> {
        let steps = &wizard.fix().steps;
        let step = &steps[index];
        let has_removals = steps.iter().any(|step| step.goal.as_ref().is_some_and(Goal::is_removal));
        if step.goal.is_none() && !has_removals {
            return self.end_wizard_job(job, Work::Waiting);
        }
        let mut now = self.look(state.selected.as_deref());
        now.ask_about_compiling(|it| {
            state.facts.environment(&it.path).and_then(|it| it.build.as_ref()).is_some_and(|it| it.asked)
        });
        let done = match step.goal {
            // No check ever showed the finding, so none can show that it is gone.
            Some(Goal::Gone { .. }) if wizard.error.is_some() => None,
            // The window hashes by itself.
            Some(Goal::Hashed { .. }) => plan::is_done(&state.facts.snapshot, step).filter(|done| *done),
            _ => plan::is_step_done(&now, wizard.fix(), index, &wizard.removed),
        };
        self.update(|state| {
            let wizard = state.wizard_during(job)?;
            wizard.take_note_of(&now);
            wizard.end_job(done.map_or(Work::Waiting, |done| Work::Looked { done }));
            Some(())
        })
    }

    /// Reads the machine and one environment afresh. It launches nothing, since a driver may be half installed.
    fn look(&self, environment: Option<&str>) -> Snapshot {
        let scanner = self.0.machine.fresh_scanner();
        let mut snapshot = scanner.machine(None);
        let environments = environment.and_then(|path| scanner.locate(Path::new(path)).ok()).unwrap_or_default();
        scanner.read_environments(&mut snapshot, environments, &|_, _| {});
        snapshot
    }

    fn prepare(&self, job: Ticket, state: &State, wizard: &Fixing) -> Option<()> {
        let facts = state.facts_with(wizard.error.as_ref());
        self.update(|state| state.wizard_during(job).map(|wizard| wizard.take_note_of(&facts.snapshot)))?;
        let Some(fix) = plan::renewed(&facts.snapshot, &wizard.finding, wizard.fix()) else {
            let now = state.planned_afresh(wizard);
            self.update(|state| state.start_over(job, now));
            return Some(());
        };
        // The user has chosen a fix for the environment on show, whose name the wizard's pages carry.
        let consent = state.selected_environment().map(Consent::given);
        let follower = Follower::new(self, job);
        let prepared = self.repairer().prepare(&facts.snapshot, &wizard.finding, &fix, consent.as_ref(), &follower);
        self.update(|state| {
            let wizard = state.wizard_during(job)?;
            match prepared {
                Ok(plan) => {
                    wizard.end_job(Work::Previewed { preview: plan.preview().clone().into() });
                    wizard.order = Some(Order::Run(Arc::new(plan)));
                }
                Err(RepairError::NoBuild(_)) if wizard.chosen + 1 < wizard.finding.fixes.len() => {
                    // The next fix shows its own preview or its first step, so nothing starts unseen.
                    wizard.tried.push(fix.id.clone());
                    wizard.choose(wizard.chosen + 1);
                    state.show_page(1);
                }
                Err(error) => wizard.end_job(error.into()),
            }
            Some(())
        })
    }

    fn repair(&self, job: Ticket, order: &Order) -> Option<()> {
        let _no_tests = lock(&self.0.machine.gpu);
        let (repairer, follower) = (self.repairer(), Follower::new(self, job));
        let outcome = match order {
            Order::Run(plan) => repairer.run(plan, &follower),
            Order::Finish(id) => repairer.finish(id, &follower),
        };
        self.load_repairs();
        self.update(|state| state.end_repair(job, outcome.map(|repair| repair.id)));
        Some(())
    }

    fn conclude(&self, job: Ticket, state: &State, wizard: &Fixing) -> Option<()> {
        let result = state.fix_result(wizard, &state.overview()?)?;
        if let Some(id) = &wizard.repair {
            self.repairer().record_outcome(id, result.verdict.into());
            self.load_repairs();
        }
        let cured = matches!(result.verdict, FixVerdict::Fixed | FixVerdict::Unproven);
        let now = &state.facts.snapshot;
        self.update(|state| {
            let wizard = state.wizard_during(job)?;
            wizard.take_note_of(now);
            wizard.cured = cured;
            wizard.end_job(Work::Waiting);
            Some(())
        })
    }
}
