//! Which environment, which of its faults, and which plan.

use std::path::Path;

use cudamedic::repair::{Repair, RepairOutcome, same_fault};
use cudamedic::{Hashes, Report, ScanRequest};
use cudamedic_core::finding::{Certainty, FULL_REINSTALL, Finding, Fix, Severity};
use cudamedic_core::snapshot::{Environment, Snapshot};
use cudamedic_core::text::{list, t};
use cudamedic_core::{in_focus, plan};

use super::{Wizard, show};
use crate::cli::{Refusal, ask};

impl Wizard<'_> {
    /// The full scan of the one environment that may be changed, which later scans then keep to.
    pub(super) fn scan_one_environment(&mut self) -> Result<Report, Refusal> {
        let is_named = !self.request.environments.is_empty();
        let hashes = if is_named { Hashes::InFocus } else { Hashes::None };
        let report = self.scan(&ScanRequest { quick: !is_named, hashes, ..self.request.clone() })?;
        let fails =
            |path: Option<&str>| report.findings.iter().any(|it| it.is_error() && it.environment.as_deref() == path);
        let matters = |it: &&Environment| it.chosen || it.active || it.workspace.is_some() || it.has_gpu_packages();
        let mut candidates: Vec<&Environment> = report.snapshot.environments_in_focus().filter(matters).collect();
        if is_named && candidates.len() > 1 {
            candidates.retain(|environment| fails(Some(&environment.path)));
        }
        // Beside the terminal's, the editor's is in focus.
        if let Some(active) = candidates.iter().copied().find(|it| it.active && !is_named) {
            let failing = candidates.iter().copied().find(|it| fails(Some(&it.path)) && !fails(Some(&active.path)));
            candidates = vec![failing.unwrap_or(active)];
        }
        let paths = Vec::from_iter(candidates.iter().map(|environment| environment.path.clone()));
        let chosen = match paths.len() {
            0 | 1 => paths.first(),
            // A fault of the machine comes first, whichever environment is meant.
            _ if fails(None) && !self.arguments.yes => None,
            _ if self.arguments.yes || self.arguments.json => {
                return Err(t!("wizard-unclear", paths = list(&paths)).value.into());
            }
            _ => {
                let label = |it: &&Environment| show::environment_label(&report, it);
                paths.get(ask::choose(
                    t!("wizard-which-environment"),
                    &Vec::from_iter(candidates.iter().map(label)),
                    None,
                )?)
            }
        };
        let chosen = candidates.iter().find(|it| Some(&it.path) == chosen);
        let was_picked = is_named || paths.len() > 1;
        // A project's folder may hold more environments than the one that was agreed to.
        self.request.only = chosen.filter(|it| Path::new(it.way_in()).is_dir()).map(|it| it.path.clone());
        match chosen {
            Some(it) if !was_picked && !self.may_start_python(it) => self.request.found = Some(it.way_in().into()),
            Some(it) => self.request.environments = vec![it.way_in().into()],
            None if !is_named => self.request.active_only = true,
            None => {}
        }
        if is_named && paths.len() <= 1 { Ok(report) } else { self.scan(&self.request) }
    }

    /// Whether the user agrees to start an environment that was only found, or that the error names.
    pub(super) fn may_start_python(&self, environment: &Environment) -> bool {
        if environment.active {
            return true;
        }
        if self.arguments.dry_run {
            return false;
        }
        self.arguments.yes || ask::confirm(t!("consent-question", path = environment.path)).unwrap_or(false)
    }

    /// For each plan, whether it has been tried in vain.
    pub(super) fn tried(&self, report: &Report, finding: &Finding, plans: &[Fix]) -> Vec<bool> {
        let history = self.repairer.history().into_iter();
        let in_vain = history.filter(Repair::was_in_vain);
        let earlier = in_vain
            .filter(|it| finding.certainty != Certainty::Confirmed || it.outcome == Some(RepairOutcome::NotFixed));
        let tried: Vec<Fix> =
            earlier.filter_map(|it| it.finding).filter(|it| same_fault(it, finding)).flat_map(|it| it.fixes).collect();
        let was_tried = |fix: &Fix| match fix.actions.is_empty() {
            true => {
                !fix.steps.is_empty()
                    && fix.steps.iter().all(|step| plan::is_done(&report.snapshot, step) == Some(true))
            }
            false => tried.iter().any(|earlier| earlier.actions == fix.actions),
        };
        plans.iter().map(was_tried).collect()
    }

    /// The recommended plan is the first that has not been tried in vain. `None` when there is no plan.
    pub(super) fn choose_plan(
        &self,
        report: &Report,
        finding: &Finding,
        plans: &[Fix],
    ) -> Result<Option<usize>, Refusal> {
        if self.arguments.full_reinstall {
            let place = plans.iter().position(|fix| fix.kind() == FULL_REINSTALL);
            return place.map(Some).ok_or_else(|| t!("wizard-no-reinstall").value.into());
        }
        let tried = self.tried(report, finding, plans);
        let recommended = tried.iter().position(|was_tried| !was_tried).unwrap_or(0);
        let label = |(number, fix): (usize, &Fix)| match tried[number] {
            true => t!("wizard-tried", fix = fix.summary).value,
            false if number == recommended => t!("wizard-recommended", fix = fix.summary).value,
            false => fix.summary.clone(),
        };
        let labels = Vec::from_iter(plans.iter().enumerate().map(label));
        Ok(match self.arguments.plan {
            Some(number) if (1..=plans.len()).contains(&number) => Some(number - 1),
            Some(number) => return Err(t!("wizard-no-such-plan", number, count = plans.len()).value.into()),
            None if plans.len() <= 1 => plans.first().map(|_| 0),
            None if self.arguments.yes || self.arguments.dry_run => {
                self.print(|page| show::plans(page, &labels))?;
                Some(recommended)
            }
            None => Some(ask::choose(t!("wizard-which-plan"), &labels, Some(recommended))?),
        })
    }
}

/// The first fault, or the first that the wizard can cure itself, with its plans.
pub(super) fn finding(report: &Report, with_warnings: bool) -> Option<(Finding, Vec<Fix>)> {
    let least = if with_warnings && !report.has_error() { Severity::Note } else { Severity::Error };
    let faults = report.findings.iter().filter(|it| it.severity <= least && in_focus(&report.snapshot, it));
    let is_automatic = |plans: &[Fix]| plans.iter().any(|fix| !fix.actions.is_empty());
    let all = faults.map(|finding| (finding.clone(), plan::options(&report.snapshot, finding)));
    let mut all = all.filter(|(finding, plans)| finding.severity != Severity::Note || is_automatic(plans));
    let first = all.next()?;
    match is_automatic(&first.1) {
        true => Some(first),
        false => {
            all.find(|(finding, plans)| finding.certainty != Certainty::Possible && is_automatic(plans)).or(Some(first))
        }
    }
}

/// Whether the wizard can start on a fix: it has actions, and no step of the user's must come before them.
pub(super) fn is_ready(snapshot: &Snapshot, fix: &Fix) -> bool {
    let first = fix.steps.iter().take_while(|step| !step.automatic);
    let mut needed = first.filter(|step| step.goal.is_some() || step.needs_administrator);
    !fix.actions.is_empty() && needed.all(|step| plan::is_done(snapshot, step) == Some(true))
}
