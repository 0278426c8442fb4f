//! The scan after a repair, and what it proves.

use cudamedic::repair::{Repair, RepairOutcome, variables_after};
use cudamedic::window::{FixResult, FixVerdict, NotChecked, judge};
use cudamedic::{History, Report, ScanRequest};
use cudamedic_core::in_focus;
use cudamedic_core::proof::Addons;
use cudamedic_core::snapshot::Origin;

use super::{Account, Status, Wizard, show};
use crate::cli::Refusal;

impl Wizard<'_> {
    pub(super) fn verify(&mut self, repair: Repair, was_shown: bool, account: Account) -> Result<Account, Refusal> {
        let Some((before, fix)) = repair.finding.as_ref().and_then(|it| Some((it, it.fixes.first()?))) else {
            return Ok(account);
        };
        self.scanner = self.scanner.with_variables(variables_after(self.scanner.host(), &fix.actions));
        let addons = Addons::AfterRepairOf(Box::new(before.clone()));
        // The user's error is from before the repair.
        let report = self.scan(&ScanRequest { error: None, addons, ..self.request.clone() })?;
        let host = self.scanner.host();
        History::locate(&host.variables, host.windows).remember(&report);

        let now = Vec::from_iter(report.findings.iter().filter(|it| in_focus(&report.snapshot, it)).cloned());
        let mut result = judge(before, fix.switches_to().or(repair.environment.as_deref()), &report.snapshot, &now);
        if !was_shown && result.finding.is_none() {
            result.verdict = FixVerdict::NeedsProgram;
        }
        let outcome = RepairOutcome::from(result.verdict);
        self.repairer.record_outcome(&repair.id, outcome);
        self.print(|page| show::result(page, (before, fix), &repair, &result, &report))?;
        let repair = Some(Repair { outcome: Some(outcome), ..repair });
        Ok(Account { status: Status::Done, repair, result: Some(result), report: Some(report), ..account })
    }
}

/// The check that failed passes, no error is left, and every check has run that can: a what-if launches nothing, and
/// a package's test may not suit its version.
pub(super) fn is_cured(result: &FixResult, report: &Report) -> bool {
    let is_what_if = report.snapshot.origin == Origin::WhatIf;
    matches!(result.verdict, FixVerdict::Fixed | FixVerdict::Unproven)
        && result.not_checked.iter().all(|check| match check {
            NotChecked::Python | NotChecked::Test { .. } => true,
            NotChecked::Gpu => is_what_if,
            NotChecked::Environment | NotChecked::Package { .. } | NotChecked::Files => false,
        })
}
