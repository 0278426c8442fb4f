//! A change to an environment, told twice: as steps for the user, and as actions for the wizard.

use crate::finding::Step;
use crate::plan::Action;

#[derive(Default)]
pub(super) struct Work {
    pub steps: Vec<Step>,
    actions: Vec<Action>,
    /// Some step has no action. Half a change is worse than none, so the wizard then only guides.
    needs_hands: bool,
}

impl Work {
    pub fn new(steps: impl IntoIterator<Item = Step>, action: Option<Action>) -> Self {
        Self { steps: steps.into_iter().collect(), needs_hands: action.is_none(), actions: Vec::from_iter(action) }
    }

    pub fn by_hand(steps: impl IntoIterator<Item = Step>) -> Self {
        Self::new(steps, None)
    }

    pub fn and(mut self, next: Self) -> Self {
        self.steps.extend(next.steps);
        self.actions.extend(next.actions);
        Self { needs_hands: self.needs_hands || next.needs_hands, ..self }
    }

    pub fn is_for_conda(&self) -> bool {
        matches!(self.actions[..], [Action::CondaReinstall { .. } | Action::CondaInstall { .. }])
    }

    pub fn actions(&self) -> Vec<Action> {
        if self.needs_hands { Vec::new() } else { self.actions.clone() }
    }
}
