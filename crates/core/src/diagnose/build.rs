//! Puts findings together from messages.

use crate::finding::{Cause, Certainty, DeadEnd, Finding, Fix, Severity};
use crate::kb::{self, Api};
use crate::snapshot::{Outcome, Package, Status};
use crate::text::{Text, t};

impl Finding {
    /// A confirmed error. The message's value is the headline, and its detail the summary.
    pub(crate) fn new(cause: Cause, text: Text) -> Self {
        Self {
            id: String::new(),
            cause,
            severity: Severity::Error,
            certainty: Certainty::Confirmed,
            culprit: None,
            affected: Vec::new(),
            environment: None,
            summary: text.detail.unwrap_or_else(|| text.value.clone()),
            headline: text.value,
            evidence: Vec::new(),
            ruled_out: Vec::new(),
            to_settle: None,
            dead_ends: Vec::new(),
            fixes: Vec::new(),
            unverified: false,
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Whether each of its fixes is for when those before it have not helped. Otherwise they are a choice.
    pub fn is_ladder(&self) -> bool {
        matches!(self.cause, Cause::BrokenInstall | Cause::DriverMismatch | Cause::DriverWedged)
    }

    /// Whether it names this package, as the culprit or as affected.
    pub fn concerns(&self, package: &str) -> bool {
        self.culprit.iter().chain(&self.affected).any(|name| name == package)
    }

    pub(crate) fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub(crate) fn likely_unless(self, confirmed: bool) -> Self {
        Self { certainty: if confirmed { Certainty::Confirmed } else { Certainty::Likely }, ..self }
    }

    pub(crate) fn possible(self, to_settle: Text) -> Self {
        Self { certainty: Certainty::Possible, to_settle: Some(to_settle.value), ..self }
    }

    pub(crate) fn culprit(self, package: &Package) -> Self {
        Self { culprit: Some(package.name.clone()), ..self }
    }

    pub(crate) fn affects<'a>(mut self, packages: impl IntoIterator<Item = &'a Package>) -> Self {
        for package in packages {
            if !self.concerns(&package.name) {
                self.affected.push(package.name.clone());
            }
        }
        self
    }

    pub(crate) fn evidence(mut self, lines: impl IntoIterator<Item = Text>) -> Self {
        for line in lines {
            if !self.evidence.contains(&line.value) {
                self.evidence.push(line.value);
            }
        }
        self
    }

    pub(crate) fn dead_ends(mut self, dead_ends: impl IntoIterator<Item = Text>) -> Self {
        let dead_end = |text: Text| DeadEnd { action: text.value, why: text.detail.unwrap_or_default() };
        self.dead_ends.extend(dead_ends.into_iter().map(dead_end));
        self
    }

    pub(crate) fn fixes(mut self, fixes: impl IntoIterator<Item = Fix>) -> Self {
        for fix in fixes {
            if !self.fixes.contains(&fix) {
                self.fixes.push(fix);
            }
        }
        self
    }
}

/// How a call or a test ended, as a sentence.
pub(crate) fn describe(outcome: &Outcome, api: Api) -> Text {
    let step = outcome.step.clone().unwrap_or_else(|| t!("outcome-unnamed-step").value);
    let known = outcome.code.and_then(|code| kb::error_code(api, code)).map(|row| row.message.as_str());
    let words = outcome.detail.as_deref().or(known).unwrap_or("?").trim().trim_end_matches('.');
    match (outcome.status, outcome.code) {
        (Status::Failed, Some(code)) => t!("outcome-error-code", step, code, words),
        (Status::Failed, None) => t!("outcome-error", step, words),
        (Status::WrongResult, _) => t!("outcome-wrong-result", step, words),
        (Status::Crashed, _) => t!("outcome-crashed", step, words),
        (Status::TimedOut, _) => t!("outcome-timed-out", step, words),
        (Status::NotFound, _) => t!("outcome-not-found", words),
        (Status::Passed | Status::Skipped, _) => t!("outcome-plain", words),
    }
}
