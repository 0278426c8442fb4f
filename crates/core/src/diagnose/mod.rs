//! Runs the rules over a snapshot, and ranks what they find.

mod alternatives;
mod assessment;
mod build;
mod ids;
mod machine;
mod relapse;
mod ruled_out;
mod scope;

pub(crate) use alternatives::Alternatives;
pub(crate) use assessment::{Assessment, Obstacle, loaded_libraries, verdict};
pub(crate) use build::describe;
pub(crate) use ids::identify_fixes;
pub(crate) use machine::{Card, Machine};
pub(crate) use scope::{Scope, role};

use crate::finding::{Cause, Finding, Severity};
use crate::fixes::conda;
use crate::snapshot::Snapshot;
use crate::{explain, rules};

/// Every fault that the snapshot shows, best first.
pub fn diagnose(snapshot: &Snapshot) -> Vec<Finding> {
    let snapshot = explain::with_tables(snapshot);
    let machine = Machine::new(&snapshot);
    let findings = run_rules(&machine);
    let mut findings = match &snapshot.paste {
        Some(paste) if machine.is_paste() => explain::weigh(&machine, paste, explain::as_hearsay(paste, findings)),
        Some(paste) => explain::weigh(&machine, paste, findings),
        None => findings,
    };
    for finding in &mut findings {
        conda::put_first(&machine, finding);
        finding.fixes.iter_mut().for_each(|fix| fix.environment.clone_from(&finding.environment));
    }
    ids::identify_findings(&mut findings);
    findings
}

fn run_rules(machine: &Machine) -> Vec<Finding> {
    let snapshot = machine.snapshot;
    let mut findings: Vec<Finding> = rules::DRIVER.iter().find_map(|rule| rule(machine)).into_iter().collect();
    findings.extend(rules::MACHINE.iter().flat_map(|rule| rule(machine)));
    let blocked = findings.iter().any(Finding::is_error);
    for finding in &mut findings {
        finding.ruled_out = ruled_out::for_machine(machine, finding);
    }

    for environment in &snapshot.environments {
        let mut scope = Scope::new(machine, environment, blocked);
        for rule in rules::ENVIRONMENT {
            for mut finding in rule(&scope) {
                finding.environment = Some(environment.path.clone());
                finding.ruled_out = ruled_out::for_environment(&scope, &finding);
                scope.record(&finding);
                findings.push(relapse::tell(environment, finding));
            }
        }
    }
    rules::other_interpreter::weigh(machine, &mut findings);

    // Where a package suffers from the driver's age, the finding about the driver alone says nothing more.
    for cause in [Cause::DriverTooOld, Cause::PtxTooNew, Cause::DriverLacksFeature] {
        let names_package = |finding: &Finding| finding.cause == cause && finding.culprit.is_some();
        if findings.iter().any(|finding| names_package(finding) && finding.is_error() && in_focus(snapshot, finding)) {
            findings.retain(|finding| finding.cause != cause || finding.culprit.is_some());
        }
    }
    // The sort is stable, so equals stay in the rules' order, which is root first.
    findings.sort_by_key(|finding| (!in_focus(snapshot, finding), finding.severity));
    findings
}

/// Whether a finding concerns the machine or an environment that the user is asking about: see
/// [`Snapshot::environments_in_focus`].
pub fn in_focus(snapshot: &Snapshot, finding: &Finding) -> bool {
    let Some(path) = &finding.environment else { return true };
    snapshot.environments_in_focus().any(|environment| environment.path == *path)
}

/// Whether GPU work fails on the machine or in an environment in focus.
pub fn has_error(snapshot: &Snapshot, findings: &[Finding]) -> bool {
    findings.iter().any(|finding| finding.severity == Severity::Error && in_focus(snapshot, finding))
}
