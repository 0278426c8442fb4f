//! Where the wizard's fixes come from: the newest check of this computer. One that the user has begun stays as it is.

use std::sync::Arc;

use cudamedic_core::finding::{Finding, Fix};
use cudamedic_core::plan;
use cudamedic_core::snapshot::{Paste, Snapshot};

use super::before::Before;
use super::bookmark::narrowed;
use super::route::{Page, route, route_from_repair};
use super::{Fixing, for_the_window, without_actions};
use crate::repair::same_fault;
use crate::window::facts::Facts;
use crate::window::state::{State, Ticket};
use crate::window::view::{Basis, Screen};

/// A finding with its options.
pub(super) struct Planned {
    pub finding: Finding,
    /// Offered once one of the options has failed.
    pub last_resort: Option<Fix>,
    pub snapshot: Arc<Snapshot>,
}

impl State {
    /// The wizard for the finding on show that has this id.
    pub fn wizard_for(&self, id: &str) -> Option<Fixing> {
        let of_paste = self.screen == Screen::Explain && self.wizard.is_none();
        let overview = if of_paste { self.pasted.explanation()?.overview.clone() } else { self.overview()? };
        let finding = overview.findings.into_iter().find(|finding| finding.id == id)?;
        if of_paste {
            let snapshot = narrowed(&self.pasted.source()?.report.snapshot, finding.environment.as_deref());
            let wizard = Fixing::new(without_actions(finding), Basis::Paste)?;
            return Some(Fixing { planned_from: Some(snapshot.into()), ..wizard });
        }
        let joined = self.joined_paste();
        let planned = self.planned(&self.facts_with(joined), &finding);
        let is_found_by_check = || self.facts.findings().iter().any(|own| same_fault(&finding, own));
        let error = joined.filter(|_| !is_found_by_check()).cloned();
        let basis = if error.is_some() { Basis::JoinedError } else { Basis::Check };
        let (tried, before) = (self.tried_before(&planned), self.before_the_fix());
        let mut wizard = Fixing { error, tried, before, ..Fixing::new(planned.finding.clone(), basis)? };
        wizard.offer(planned);
        Some(wizard)
    }

    fn planned(&self, facts: &Facts, finding: &Finding) -> Planned {
        let fixes = plan::options(&facts.snapshot, finding);
        let environment = finding.environment.as_deref().or(self.selected.as_deref());
        Planned {
            last_resort: plan::last_resort(&facts.snapshot, finding, &fixes),
            finding: Finding { fixes, ..finding.clone() },
            snapshot: narrowed(&facts.snapshot, environment).into(),
        }
    }

    /// The ids of the fixes of this fault that are still in effect, and were never shown to cure it.
    fn tried_before(&self, Planned { finding, last_resort, .. }: &Planned) -> Vec<String> {
        let repairs = self.repairs.iter().flat_map(|all| all.iter());
        let in_vain = repairs.filter(|it| it.was_in_vain());
        let of_fault = in_vain.filter_map(|repair| repair.finding.as_ref()).filter(|it| same_fault(it, finding));
        // An older journal has no ids.
        let id_now = |past: &Fix| {
            let same = finding.fixes.iter().chain(last_resort).find(|now| now.actions == past.actions);
            same.unwrap_or(past).id.clone()
        };
        of_fault.flat_map(|it| &it.fixes).map(id_now).collect()
    }

    /// The wizard's fault as the check shows it now, with fresh fixes.
    pub(super) fn planned_afresh(&self, wizard: &Fixing) -> Option<Planned> {
        let facts = self.facts_with(wizard.error.as_ref());
        let finding = facts.findings().iter().find(|now| same_fault(&wizard.finding, now))?;
        Some(self.planned(&facts, finding)).filter(|planned| !planned.finding.fixes.is_empty())
    }

    pub(super) fn facts_with(&self, error: Option<&Paste>) -> Arc<Facts> {
        error.map_or_else(|| self.facts.clone(), |error| self.facts_with_error(error).into())
    }

    /// `now` is `None` when the fault no longer shows.
    pub(super) fn end_planning(&mut self, job: Ticket, now: Option<Planned>) {
        let facts = self.facts.clone();
        let Some(wizard) = self.wizard_during(job) else { return };
        let Some(place) = wizard.resume_at.take() else { return self.start_over(job, now) };
        if let Some(now) = now.filter(|_| wizard.fix().id.is_empty() && wizard.repair.is_none()) {
            wizard.recognise(now);
        }
        wizard.pages = match wizard.repair {
            Some(_) if wizard.fix().actions.is_empty() => route_from_repair(wizard.fix()),
            _ => route(wizard.fix(), wizard.by_hand),
        };
        wizard.take_note_of(&facts.snapshot);
        let at = wizard.page_at(place);
        self.show_page(at);
        self.wizard.iter_mut().for_each(|wizard| wizard.resumed = true);
    }

    /// Leads to the choice among fresh fixes, or to the last check where the fault no longer shows.
    pub(super) fn start_over(&mut self, job: Ticket, now: Option<Planned>) {
        let before = self.before_the_fix();
        let Some(wizard) = self.wizard_during(job) else { return };
        let Some(now) = now else {
            wizard.pages = route(wizard.fix(), wizard.by_hand);
            return self.check_the_machine_again();
        };
        let is_unasked = wizard.page() == Page::Preview;
        wizard.before = before;
        wizard.offer(now);
        self.show_page(0);
        self.wizard.iter_mut().for_each(|wizard| wizard.resumed = is_unasked);
    }

    /// Puts the wizard's words into the present language, and keeps its place.
    pub fn retell_wizard(&mut self) {
        let Some(wizard) = &mut self.wizard else { return };
        if let Some(then) = &wizard.planned_from {
            wizard.finding = for_the_window(plan::retold(then, &wizard.finding));
        }
        if let Some(snapshot) = wizard.before.snapshot.clone() {
            wizard.before = Before::of(snapshot);
        }
        if wizard.page() == Page::Preview {
            wizard.visit(wizard.at);
        }
    }
}

impl Fixing {
    pub(super) fn start_planning(&mut self, resume_at: Option<usize>) {
        (self.pages, self.resume_at) = (vec![Page::Planning], resume_at);
        self.visit(0);
        self.resumed = resume_at.is_some();
    }

    /// Takes these fixes, and chooses the next one to try.
    fn offer(&mut self, Planned { mut finding, mut last_resort, snapshot }: Planned) {
        if !self.tried.is_empty() {
            finding.fixes.extend(last_resort.take());
        }
        // A bookmark of format 1 names them by their summaries.
        for fix in &finding.fixes {
            if let Some(tried) = self.tried.iter_mut().find(|tried| **tried == fix.summary) {
                tried.clone_from(&fix.id);
            }
        }
        (self.finding, self.planned_from) = (for_the_window(finding), Some(snapshot));
        self.may_have_more = last_resort.is_some();
        self.choose(self.first_untried().unwrap_or_default());
    }

    /// A bookmark of format 1 lacks its fix's actions. A fresh fix that reads the same brings them back.
    fn recognise(&mut self, Planned { finding, snapshot, .. }: Planned) {
        let titles = |fix: &Fix| Vec::from_iter(fix.steps.iter().map(|step| step.title.clone()));
        let is_same = |fix: &&Fix| fix.summary == self.fix().summary && titles(fix) == titles(self.fix());
        if let Some(fix) = finding.fixes.iter().find(is_same).cloned() {
            self.finding = for_the_window(Finding { fixes: vec![fix], ..finding });
            self.planned_from = Some(snapshot);
        }
    }
}
