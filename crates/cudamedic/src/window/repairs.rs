//! The past repairs: their list, undoing one and deleting one. A request counts only for a repair on that list.

use schemars::JsonSchema;
use serde::Serialize;

use super::state::State;
use super::view::{Notice, NoticeKind, Screen};
use super::{Window, catch_panic, lock};
use crate::repair::{Repair, RepairError, RepairState, Unwatched};

/// How many of the changed files the question names.
const CHANGED_SHOWN: usize = 200;

/// The undo of one repair, from its start until the user has seen its end.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Undoing {
    pub id: String,
    pub step: UndoStep,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "is", rename_all = "kebab-case")]
pub enum UndoStep {
    Running,
    /// It has changed nothing, because it would overwrite `total` later changes, of which these are the first.
    Asking {
        changed: Vec<String>,
        total: usize,
    },
    Done,
    Failed {
        reason: String,
    },
}

impl State {
    pub fn repair(&self, id: &str) -> Option<&Repair> {
        self.repairs.as_ref()?.iter().find(|repair| repair.id == id)
    }

    /// Whether a repair or an undo is under way. No check, hash or test starts meanwhile.
    pub fn is_changing(&self) -> bool {
        self.wizard.as_ref().is_some_and(|wizard| wizard.is_repairing())
            || self.setting_up.is_running()
            || self.undoing.as_ref().is_some_and(|undoing| undoing.step == UndoStep::Running)
    }

    /// Whether it may start. It may overwrite only what the user was just asked about.
    fn start_undo(&mut self, id: &str, overwrite: bool) -> bool {
        let has_asked = matches!(&self.undoing, Some(it) if it.id == id && matches!(it.step, UndoStep::Asking { .. }));
        let can_undo = self.repair(id).is_some_and(|repair| repair.state.can_undo());
        let may_start = can_undo && !self.is_changing() && !self.closing && (has_asked || !overwrite);
        if may_start {
            self.undoing = Some(Undoing { id: id.to_owned(), step: UndoStep::Running });
            self.hashing = None;
        }
        may_start
    }

    fn end_undo(&mut self, id: String, outcome: Result<(), RepairError>) {
        let step = match outcome {
            Ok(()) => UndoStep::Done,
            Err(RepairError::Changed(all)) => {
                UndoStep::Asking { total: all.len(), changed: all.into_iter().take(CHANGED_SHOWN).collect() }
            }
            Err(error) => UndoStep::Failed { reason: error.to_string() },
        };
        if step == UndoStep::Done && self.wizard.is_some() {
            self.close_wizard();
            self.screen = Screen::CheckUp;
        }
        if !matches!(step, UndoStep::Asking { .. }) {
            self.check_again();
            self.verify_fix();
        }
        self.undoing = Some(Undoing { id, step });
    }

    pub fn dismiss_undo(&mut self) {
        self.undoing.take_if(|undoing| undoing.step != UndoStep::Running);
    }
}

impl Window {
    pub(super) fn load_repairs(&self) {
        // One at a time, so that an older list never replaces a newer one.
        let _loading = lock(&self.0.loading_repairs);
        let mut repairs = self.repairer().history();
        repairs.retain(|repair| !repair.left_nothing());
        self.update(|state| {
            state.repairs = Some(repairs.into());
            state.yield_to_interrupted();
        });
    }

    pub(super) fn undo(&self, id: String, overwrite: bool) {
        if !self.update(|state| state.start_undo(&id, overwrite)) {
            return;
        }
        self.in_background(move |window| {
            let _no_tests = lock(&window.0.machine.gpu);
            let outcome = catch_panic(|| {
                let outcome = window.repairer().undo(&id, overwrite, &Unwatched);
                window.load_repairs();
                outcome.map(drop)
            });
            window.update(|state| state.end_undo(id, outcome.unwrap_or_else(|why| Err(RepairError::Stuck(why)))));
        });
    }

    pub(super) fn delete_repair(&self, id: &str) {
        let state = self.state();
        let Some(repair) = state.repair(id).filter(|repair| repair.state != RepairState::Running) else { return };
        if let Err(error) = self.repairer().delete(id) {
            self.notify(Notice::failure(NoticeKind::RepairNotDeleted, &repair.summary, error));
        }
        self.load_repairs();
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn repair(state: RepairState) -> Repair {
        Repair {
            id: "1".into(),
            started: String::new(),
            environment: Some("/env".into()),
            summary: String::new(),
            finding: Some(crate::window::verify::tests::finding()),
            packages: vec![],
            state,
            outcome: None,
            backup_bytes: 0,
            overwritten: None,
            edits: vec![],
            not_restored: vec![],
            environment_gone: false,
            lost_backup: None,
            changed_since: vec![],
        }
    }

    fn with(repair: Repair) -> State {
        let mut state = State::default();
        state.repairs = Some([repair].into());
        state
    }

    #[test]
    fn only_a_listed_repair_that_can_be_undone_is() {
        assert!(!with(repair(RepairState::Done)).start_undo("../1", false));
        assert!(!with(repair(RepairState::Undone)).start_undo("1", false));
        assert!(with(repair(RepairState::Done)).start_undo("1", false));
    }

    #[test]
    fn an_undo_overwrites_only_after_asking_and_no_job_starts_beside_it() {
        let mut state = with(repair(RepairState::Done));
        assert!(!state.start_undo("1", true));
        assert!(state.start_undo("1", false));
        assert_eq!(state.due_jobs(), []);
        state.end_undo("1".into(), Err(RepairError::Changed(vec!["a.py".into()])));
        assert!(state.start_undo("1", true));
        assert!(!state.start_undo("1", false));
    }
}
