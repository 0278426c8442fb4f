//! The full reinstall in a terminal. Its steps remove what a fresh plan would be made from, so it is stored.

use std::path::PathBuf;

use cudamedic::Report;
use cudamedic::window::{Bookmark, removals_seen};
use cudamedic_core::finding::{Finding, Fix, Step};
use cudamedic_core::plan::{self, Goal};
use cudamedic_core::snapshot::Snapshot;
use cudamedic_core::t;

use super::{Account, Status, Wizard, is_shown_by_scan, show};
use crate::cli::output::print_warning;
use crate::cli::{Refusal, ask};

impl Wizard<'_> {
    /// Stores the plan, and prints the steps that come before its repair.
    pub(super) fn begin_reinstall(&self, snapshot: &Snapshot, finding: &Finding, fix: &Fix) -> Result<(), Refusal> {
        if let Some(path) = &self.request.found {
            // The window takes a stored plan for the user's choice of its environment.
            return Err(t!("consent-not-given", path = path.display()).value.into());
        }
        let error = snapshot.paste.clone().filter(|_| !is_shown_by_scan(snapshot, finding));
        self.store(Some(&Bookmark::new(snapshot, finding, fix, error)));
        let steps = fix.steps.iter().take_while(|step| !step.automatic).cloned().collect();
        self.print(|page| {
            show::steps_to_take(page, t!("wizard-plan", fix = fix.summary), &Fix { steps, ..fix.clone() })
        })?;
        self.print(show::place_is_kept)
    }

    /// Goes on with a full reinstall that was begun here or in the window. `None` when there is none left to do.
    pub(super) fn go_on_with_reinstall(&mut self) -> Result<Option<Account>, Refusal> {
        let Some(mut bookmark) = self.stored_reinstall()? else { return Ok(None) };
        let (finding, fix) = (bookmark.finding.clone(), bookmark.finding.fixes[0].clone());
        if self.arguments.start_over {
            return self.give_up(&fix).map(|()| None);
        }
        self.stay_with(&bookmark);
        let report = self.scan(&self.request)?;
        let left = steps_left(&report.snapshot, &fix, &mut bookmark);
        self.store(Some(&bookmark));
        self.print(|page| show::going_on(page, &finding, &fix))?;
        let (plans, snapshot) = (vec![fix.clone()], report.snapshot.clone());
        let account = Account { status: Status::Guided, plans, plan: Some(1), ..Account::default() };
        let account = Account { finding: Some(finding.clone()), report: Some(report.clone()), ..account };
        if !left.is_empty() && !self.has_taken(&report, left)? {
            return self.print(show::place_is_kept).map(|()| Some(account));
        }

        let Some(renewed) = plan::renewed(&snapshot, &finding, &fix) else {
            self.store(None);
            return Ok(None);
        };
        let account = self.carry_out(&snapshot, &finding, &renewed, bookmark.error.is_none(), account)?;
        if matches!(account.status, Status::Done | Status::Guided) {
            self.store(None);
        }
        Ok(Some(account))
    }

    /// Unless the user asks about another GPU or another environment.
    fn stored_reinstall(&self) -> Result<Option<Bookmark>, Refusal> {
        let Some(bookmark) = self.bookmark_file().as_deref().and_then(Bookmark::read) else { return Ok(None) };
        let mut named = Vec::new();
        for path in &self.request.environments {
            named.extend(self.scanner.locate(path)?.into_iter().map(|environment| environment.path));
        }
        let is_meant = match &bookmark.finding.environment {
            Some(path) => named.is_empty() || named.contains(path),
            None => true,
        };
        Ok((bookmark.is_begun_reinstall() && is_meant && self.request.what_if.is_none()).then_some(bookmark))
    }

    fn stay_with(&mut self, bookmark: &Bookmark) {
        let is_named = !self.request.environments.is_empty();
        let path = bookmark.finding.environment.as_deref();
        let found =
            path.and_then(|path| self.scanner.locate(path.as_ref()).ok()?.into_iter().find(|it| it.path == path));
        match found {
            Some(it) if is_named || bookmark.tested && !self.arguments.dry_run || self.may_start_python(&it) => {
                self.request.environments = vec![it.path.into()];
            }
            Some(it) => self.request.found = Some(it.path.into()),
            None => self.request.active_only = !is_named,
        }
    }

    /// Prints the steps, and asks. `--yes` answers for those that the computer cannot show.
    fn has_taken(&self, report: &Report, steps: Vec<Step>) -> Result<bool, Refusal> {
        // A removal no longer shows once the thing is back.
        let can_show = |step: &&Step| !step.goal.as_ref().is_some_and(Goal::is_removal);
        let undone = steps.iter().filter(can_show).find(|step| plan::is_done(&report.snapshot, step) == Some(false));
        let undone = undone.map(|step| t!("wizard-step-not-seen", step = step.title));
        self.print(|page| {
            show::steps_to_take(page, t!("wizard-steps-left"), &Fix { steps, ..Fix::default() });
            undone.iter().for_each(|text| page.paragraph(0, "", &text.value));
        })?;
        if self.arguments.dry_run {
            return Ok(false);
        }
        if self.arguments.yes {
            return Ok(undone.is_none());
        }
        Ok(ask::confirm(t!("wizard-steps-taken")).unwrap_or(false))
    }

    fn give_up(&self, fix: &Fix) -> Result<(), Refusal> {
        let mut now = self.scanner.machine(None);
        self.scanner.read_environments(&mut now, Vec::new(), &|_, _| {});
        for place in plan::to_put_back(&now, fix) {
            print_warning(&t!("wizard-not-put-back", step = fix.steps[place].title).value);
        }
        self.store(None);
        Ok(())
    }

    fn bookmark_file(&self) -> Option<PathBuf> {
        let host = self.scanner.host();
        Bookmark::file(&host.variables, host.windows)
    }

    fn store(&self, bookmark: Option<&Bookmark>) {
        let Some(path) = self.bookmark_file().filter(|_| !self.arguments.dry_run) else { return };
        if let Err(why) = Bookmark::save(&path, bookmark) {
            print_warning(&t!("wizard-place-not-saved", path = path.display(), why).value);
        }
    }
}

/// The user's steps before the repair that are not behind them. It moves the bookmark past the last that is seen done.
fn steps_left(now: &Snapshot, fix: &Fix, bookmark: &mut Bookmark) -> Vec<Step> {
    bookmark.removed.extend(removals_seen(now, fix));
    let guided = 0..fix.steps.iter().take_while(|step| !step.automatic).count();
    let is_done = |place: &usize| plan::is_step_done(now, fix, *place, &bookmark.removed) == Some(true);
    if let Some(last) = guided.clone().rfind(is_done) {
        bookmark.place = bookmark.place.max(last + 1);
    }
    let missing = plan::to_put_back(now, fix);
    let left = guided.filter(|place| *place >= bookmark.place || missing.contains(place));
    left.map(|place| fix.steps[place].clone()).collect()
}
