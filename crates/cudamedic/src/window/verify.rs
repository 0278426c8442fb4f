//! Whether a fix worked. "Fixed" needs more than a finding that is gone: the checks that could show it must have run.

use cudamedic_core::finding::{Finding, Severity};
use cudamedic_core::proof;
use cudamedic_core::snapshot::{Environment, Snapshot, TestResult};

use super::view::{FixResult, FixVerdict, NotChecked};
use crate::repair::{RepairOutcome, same_fault};

/// Judges a fresh scan. `now` holds the findings of the machine and of `environment`, best first.
pub fn judge(before: &Finding, environment: Option<&str>, snapshot: &Snapshot, now: &[Finding]) -> FixResult {
    let not_checked = not_checked(before, environment, snapshot);
    let same = now.iter().find(|finding| same_fault(before, finding));
    let other = now.iter().find(|finding| finding.severity == Severity::Error);
    let verdict = match (same, other) {
        (Some(_), _) => FixVerdict::Remains,
        (None, Some(_)) => FixVerdict::OtherProblem,
        (None, None) if not_checked.is_empty() => FixVerdict::Fixed,
        (None, None) => FixVerdict::Unproven,
    };
    FixResult { verdict, finding: same.or(other).cloned(), not_checked }
}

impl From<FixVerdict> for RepairOutcome {
    fn from(verdict: FixVerdict) -> Self {
        match verdict {
            FixVerdict::Fixed => Self::Fixed,
            FixVerdict::Unproven | FixVerdict::NeedsProgram => Self::Unverified,
            FixVerdict::Remains | FixVerdict::OtherProblem => Self::NotFixed,
        }
    }
}

fn not_checked(before: &Finding, environment: Option<&str>, snapshot: &Snapshot) -> Vec<NotChecked> {
    let mut gaps = Vec::new();
    if !launched(&snapshot.tests) {
        gaps.push(NotChecked::Gpu);
    }
    let Some(path) = environment else { return gaps };
    match snapshot.environments.iter().find(|environment| environment.path == path) {
        None => gaps.push(NotChecked::Environment),
        Some(environment) if environment.has_gpu_packages() || before.environment.is_some() => {
            gaps.extend(lost_package(before, environment).map(|name| NotChecked::Package { name }));
            gaps.extend((!environment.hashed && environment.has_gpu_packages()).then_some(NotChecked::Files));
            gaps.extend(missing_tests(before, environment));
        }
        Some(_) => {}
    }
    gaps
}

/// Another package's launch says nothing of the one that was at fault.
fn missing_tests(before: &Finding, environment: &Environment) -> Vec<NotChecked> {
    let witnesses = proof::witnesses(before, environment);
    if witnesses.is_empty() || environment.tests.is_empty() {
        return Vec::from_iter((!launched(&environment.tests)).then_some(NotChecked::Python));
    }
    let unproven = witnesses.into_iter().filter(|package| !proof::has_passed(environment, package));
    unproven.map(|package| NotChecked::Test { name: package.name.clone() }).collect()
}

/// A reinstall that stopped halfway takes the finding away together with the package.
fn lost_package(before: &Finding, environment: &Environment) -> Option<String> {
    let culprit = before.culprit.as_ref()?;
    let reinstalled = before.fixes.iter().flat_map(|fix| &fix.install).any(|install| install.name == *culprit);
    (reinstalled && environment.package(culprit).is_none()).then(|| culprit.clone())
}

pub(super) fn launched(tests: &[TestResult]) -> bool {
    tests.iter().any(TestResult::proves_a_launch)
}

#[cfg(test)]
pub(super) mod tests {
    use cudamedic_core::finding::{Cause, Certainty, Fix, Install};
    use cudamedic_core::snapshot::{Outcome, Rung, Status};

    use super::*;
    use crate::window::facts::tests::with_gpu_package;

    pub fn finding() -> Finding {
        let install = vec![Install { name: "kernels".into(), version: None }];
        Finding {
            id: "broken-install:kernels@/env".into(),
            cause: Cause::BrokenInstall,
            severity: Severity::Error,
            certainty: Certainty::Confirmed,
            culprit: Some("kernels".into()),
            affected: vec![],
            environment: Some("/env".into()),
            headline: String::new(),
            summary: String::new(),
            evidence: vec![],
            ruled_out: vec![],
            to_settle: None,
            dead_ends: vec![],
            unverified: false,
            fixes: vec![Fix { install, ..Fix::default() }],
        }
    }

    pub fn passed(rung: Rung) -> TestResult {
        let package = (rung == Rung::Package).then(|| "kernels".to_owned());
        TestResult { rung, package, outcome: Outcome::new(Status::Passed, ""), ..TestResult::default() }
    }

    fn fully_checked() -> Snapshot {
        let environment = Environment { hashed: true, tests: vec![passed(Rung::Package)], ..with_gpu_package("/env") };
        Snapshot { tests: vec![passed(Rung::Sass)], environments: vec![environment], ..Snapshot::default() }
    }

    fn verdict(now: &[Finding]) -> FixVerdict {
        judge(&finding(), Some("/env"), &fully_checked(), now).verdict
    }

    fn gaps_after(change: impl FnOnce(&mut Snapshot)) -> Vec<NotChecked> {
        let mut snapshot = fully_checked();
        change(&mut snapshot);
        let result = judge(&finding(), Some("/env"), &snapshot, &[]);
        assert_eq!(result.verdict, FixVerdict::Unproven);
        result.not_checked
    }

    #[test]
    fn the_verdict_follows_what_is_found_now() {
        assert_eq!(verdict(&[]), FixVerdict::Fixed);
        assert_eq!(verdict(&[finding()]), FixVerdict::Remains);
        assert_eq!(verdict(&[Finding { severity: Severity::Warning, ..finding() }]), FixVerdict::Remains);
        assert_eq!(verdict(&[Finding { severity: Severity::Note, ..finding() }]), FixVerdict::Fixed);
        assert_eq!(verdict(&[Finding { cause: Cause::CpuOnlyBuild, ..finding() }]), FixVerdict::OtherProblem);
        assert_eq!(verdict(&[Finding { culprit: None, ..finding() }]), FixVerdict::OtherProblem);
    }

    #[test]
    fn each_check_that_did_not_run_is_named_and_forbids_fixed() {
        assert_eq!(gaps_after(|snapshot| snapshot.tests = vec![passed(Rung::Context)]), [NotChecked::Gpu]);
        assert_eq!(gaps_after(|snapshot| snapshot.environments.clear()), [NotChecked::Environment]);
        assert_eq!(gaps_after(|snapshot| snapshot.environments[0].hashed = false), [NotChecked::Files]);
        assert_eq!(gaps_after(|snapshot| snapshot.environments[0].tests.clear()), [NotChecked::Python]);
    }

    #[test]
    fn another_package_s_launch_proves_nothing() {
        let gaps = gaps_after(|snapshot| snapshot.environments[0].tests[0].package = Some("torch".into()));
        assert_eq!(gaps, [NotChecked::Test { name: "kernels".into() }]);
    }

    #[test]
    fn a_package_that_was_only_uninstalled_is_not_fixed() {
        let gaps = gaps_after(|snapshot| snapshot.environments[0].packages.clear());
        assert_eq!(gaps, [NotChecked::Package { name: "kernels".into() }]);
    }
}
