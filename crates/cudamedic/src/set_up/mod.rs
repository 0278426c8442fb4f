//! Setting packages up, for both front ends: from names and a folder to a repair that is ready to run.

mod place;

use std::path::Path;

use cudamedic_core::finding::{Finding, Fix};
use cudamedic_core::overview::Health;
use cudamedic_core::plan::{self, Wanted};
pub use cudamedic_core::set_up::Wish;
use cudamedic_core::set_up::{Making, is_known, usual_python};
use cudamedic_core::snapshot::{Environment, Snapshot};
use cudamedic_core::text::{Text, list, t};
use cudamedic_repair::planned_environment;

use crate::repair::{Event, Plan, RepairError, RepairState, Repairer, Unwatched, Watch};
use crate::window::FixVerdict;
use crate::{Consent, Report, Scanner};
use place::Base;
pub use place::Place;

pub struct SetUp<'a> {
    pub scanner: &'a Scanner,
    pub repairer: &'a Repairer,
    pub wish: &'a Wish,
    /// For a new environment: a release such as `3.12`, or a program.
    pub python: Option<&'a str>,
    /// Only this one of the ways to install them, counted from 1.
    pub plan: Option<usize>,
}

pub enum Answer {
    /// Every package is there, and no error is known.
    Works,
    /// The report has a fault of the machine or of an installed package, and fixing that is the way.
    Faulty,
    /// Nothing can be installed as things are. The finding's fix is the way that remains.
    Guided(Box<Finding>),
    /// The finding with its fixes, the place of the chosen one, and that one resolved.
    Ready(Box<Finding>, usize, Box<Plan>),
    Failed(Box<Finding>, RepairError),
}

impl SetUp<'_> {
    /// `report` is that of the machine, with the environment if it exists. Nothing is changed. The error is a sentence
    /// that refuses the request.
    pub fn prepare(&self, place: &Place, report: &Report, watch: &dyn Watch) -> Result<Answer, String> {
        if report.findings.iter().any(|finding| finding.is_error() && finding.environment.is_none()) {
            return Ok(Answer::Faulty);
        }
        if report.snapshot.gpus.iter().all(|gpu| gpu.sm.is_none()) {
            return Err(t!("setup-no-gpu").value);
        }
        let answer = match place {
            Place::Existing(named) => self.in_existing(&named.path, report, watch)?,
            Place::Vacant(prefix) => self.in_new(prefix, &report.snapshot, watch)?,
        };
        match &answer {
            Answer::Failed(_, RepairError::Failed(reason)) => match self.unknown_in(reason) {
                Some(package) => Err(t!("setup-unknown", package, reason).value),
                None => Ok(answer),
            },
            _ => Ok(answer),
        }
    }

    fn in_existing(&self, path: &str, report: &Report, watch: &dyn Watch) -> Result<Answer, String> {
        let environment = report.snapshot.environments.iter().find(|it| it.path == path);
        let environment = environment.ok_or_else(|| t!("repair-not-here").value)?;
        if self.python.is_some() {
            return Err(t!("setup-has-python", path).value);
        }
        let lacking = self.wish.lacking(environment, &report.findings);
        let errors = || report.findings.iter().filter(|it| it.is_error() && it.environment.as_deref() == Some(path));
        let has_repair =
            |error: &Finding| plan::options(&report.snapshot, error).iter().any(|it| !it.actions.is_empty());
        if environment.python_fault.is_some() && errors().next().is_some() {
            return Ok(Answer::Faulty);
        }
        if lacking.wanted().is_empty() {
            return Ok(Answer::Works);
        }
        if lacking.is_installed_in(environment) && errors().any(has_repair) {
            return Ok(Answer::Faulty);
        }
        Ok(self.attempt(lacking, &report.snapshot, environment, Making::Exists, watch))
    }

    /// Tries one Python after another, for as long as the Python may be what is wrong.
    fn in_new(&self, prefix: &Path, machine: &Snapshot, watch: &dyn Watch) -> Result<Answer, String> {
        let host = self.scanner.host();
        let uv = cudamedic_collect::python::user_uv(host);
        let mut first: Option<Answer> = None;
        let mut is_usual_tried = false;
        for Base { program, version } in place::bases(self.scanner, self.python)? {
            // No download of a Python would help a name that is misspelt, or one that the usual Python cannot have.
            if let (None, Some(Answer::Failed(_, RepairError::Failed(reason)))) = (&program, &first)
                && (is_usual_tried || self.unknown_in(reason).is_some() || version != usual_python())
            {
                break;
            }
            let environment = planned_environment(prefix, &version, host.windows, uv.clone());
            let snapshot = Snapshot { environments: vec![environment.clone()], ..machine.clone() };
            let making = program.as_deref().map_or(Making::Fetched, Making::From);
            let answer = self.attempt(self.wish.clone(), &snapshot, &environment, making, watch);
            is_usual_tried |= version.release() == usual_python();
            if !self.may_be_the_python(&answer, program.as_deref()) {
                return Ok(answer);
            }
            if !matches!(first, Some(Answer::Failed(..))) && matches!(answer, Answer::Failed(..)) || first.is_none() {
                first = Some(answer);
            }
        }
        first.ok_or_else(|| t!("repair-no-python").value)
    }

    /// The tables say for which Pythons torch is published. Of other packages, the installer names the one that it lacks.
    fn may_be_the_python(&self, answer: &Answer, program: Option<&str>) -> bool {
        match answer {
            Answer::Guided(finding) => finding
                .fixes
                .iter()
                .all(|fix| fix.new_python.is_some() || ["no-such-build", "no-wheel"].contains(&fix.kind())),
            Answer::Failed(finding, RepairError::Failed(reason)) => {
                let required = finding.fixes.iter().flat_map(|fix| &fix.actions).flat_map(|action| action.required());
                required.map(|wanted| wanted.name.as_str()).chain(program).any(|name| reason.contains(name))
            }
            _ => false,
        }
    }

    fn unknown_in(&self, reason: &str) -> Option<&Wanted> {
        let words = || reason.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
        self.wish.wanted().iter().find(|wanted| !is_known(&wanted.name) && words().any(|word| word == wanted.name))
    }

    /// Asks the installer what the packages bring along, and then tries each way to install it all.
    fn attempt(
        &self,
        mut wish: Wish,
        snapshot: &Snapshot,
        environment: &Environment,
        making: Making,
        watch: &dyn Watch,
    ) -> Answer {
        let consent = Consent::given(environment);
        let resolve =
            |finding: &Finding, fix: &Fix| self.repairer.prepare(snapshot, finding, fix, Some(&consent), watch);
        if let Some(probe) = wish.probe().filter(|_| making != Making::Fetched) {
            let finding = probe.finding(snapshot, environment, making);
            // What stops this is met again below, unless it is only that the user's index has no torch.
            if let Some(Ok(plan)) = finding.fixes.first().map(|fix| resolve(&finding, fix)) {
                let coming = plan.preview().packages.iter().filter(|change| change.from.is_none());
                wish.brings(&Vec::from_iter(coming.filter_map(|it| Some((it.name.as_str(), it.to.as_deref()?)))));
            }
        }
        let mut finding = wish.finding(snapshot, environment, making);
        if !wish.is_for_gpu() && !self.wish.is_for_gpu() && !environment.has_gpu_packages() {
            let loss = t!("loss-no-gpu-package", packages = list(wish.wanted())).value;
            finding.fixes.iter_mut().for_each(|fix| fix.losses.push(loss.clone()));
        }
        if let Some(lock_file) = project_lock_file(environment.path.as_ref()).filter(|_| making != Making::Exists) {
            let caution = t!("caution-new-in-project", file = lock_file).value;
            finding.fixes.iter_mut().for_each(|fix| fix.cautions.push(caution.clone()));
        }
        if finding.fixes.iter().all(|fix| fix.actions.is_empty()) {
            return Answer::Guided(finding.into());
        }

        // Of the ways that fail, the first says why. That conda has no build is no news where pip's come next.
        let is_conda_s = |fix: &Fix| fix.actions.iter().any(|action| action.conda_order().is_some());
        let mut first_error = None;
        for (place, fix) in
            finding.fixes.iter().enumerate().filter(|(place, _)| self.plan.is_none_or(|it| it == place + 1))
        {
            match resolve(&finding, fix) {
                Ok(plan) => return Answer::Ready(finding.clone().into(), place, plan.into()),
                Err(RepairError::NoBuild(why)) if self.plan.is_none() && is_conda_s(fix) && finding.fixes.len() > 1 => {
                    watch.event(Event::Log(&why))
                }
                Err(RepairError::Failed(why) | RepairError::NoBuild(why)) => {
                    first_error.get_or_insert(RepairError::Failed(why));
                }
                Err(error) => return Answer::Failed(finding.clone().into(), error),
            }
        }
        let no_such = t!("wizard-no-such-plan", number = self.plan.unwrap_or_default(), count = finding.fixes.len());
        Answer::Failed(finding.into(), first_error.unwrap_or(RepairError::Blocked(no_such.value)))
    }
}

/// That of the project whose tool would take a new environment here for its own.
fn project_lock_file(prefix: &Path) -> Option<&'static str> {
    ["uv.lock", "poetry.lock"]
        .into_iter()
        .find(|name| prefix.ends_with(".venv") && prefix.with_file_name(name).exists())
}

/// Clears away what a set-up at this path left when it was cut off in its download: a half-made environment.
pub fn clear_abandoned(scanner: &Scanner, repairer: &Repairer, path: &Path) {
    let path = scanner.host().working_folder.as_ref().map_or_else(|| path.to_owned(), |folder| folder.join(path));
    let Ok(path) = cudamedic_system::files::canonical(&path) else { return };
    for repair in repairer.history() {
        if repair.state == RepairState::Abandoned && repair.environment.as_deref().map(Path::new) == Some(&path) {
            // What cannot be cleared now stays listed.
            _ = repairer.undo(&repair.id, false, &Unwatched);
        }
    }
}

/// What the check after a set-up has shown. `by_files`: it was for a GPU that the user named, and all else passed.
pub fn verdict(verdict: FixVerdict, by_files: bool) -> (Health, Text) {
    match verdict {
        _ if by_files => (Health::Good, t!("setup-ready-by-files")),
        FixVerdict::Fixed => (Health::Good, t!("setup-ready")),
        FixVerdict::Unproven | FixVerdict::NeedsProgram => (Health::Warning, t!("setup-unproven")),
        FixVerdict::Remains | FixVerdict::OtherProblem => (Health::Error, t!("setup-not-working")),
    }
}
