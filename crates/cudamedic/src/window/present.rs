//! From the state to the view.

use cudamedic_core::overview::{Overview, TestLine};
use cudamedic_core::snapshot::{Environment, TestResult};

use super::state::State;
use super::verify::{judge, launched};
use super::view::{Basis, Check, EnvironmentEntry, FixResult, FixVerdict, Selected, Task, Tests, View};
use super::wizard::Fixing;
use super::wizard::view::Checks;

impl State {
    pub fn view(&self) -> View {
        let overview = self.overview();
        let Checks { gpu_tests, selected } = self.checks();
        let result = |wizard| overview.as_ref().and_then(|overview| self.fix_result(wizard, overview));
        let wizard = self.wizard.as_ref().map(|wizard| wizard.view(result(wizard)));
        let overview = if self.is_settled() { overview } else { overview.map(Overview::while_checking) };
        View {
            revision: self.revision,
            language: self.language,
            screen: self.screen,
            check: self.check.clone(),
            environments: self.entries(overview.as_ref()),
            selected,
            changes: overview.as_ref().and_then(|overview| self.changes_of(overview)),
            overview,
            machine_chain: self.machine_chain.clone(),
            gpu_tests,
            explaining: self.pasted.view(),
            joined: self.joined_error(),
            found: self.found.as_ref().clone(),
            comparing: self.comparing(),
            asking: self.asking(),
            sharing: self.sharing.as_deref().cloned(),
            wizard,
            set_up: self.set_up_view(),
            repairs: self.repairs.as_deref().map(<[_]>::to_vec),
            undoing: self.undoing.clone(),
            mirror: self.mirror(),
            closing: self.closing && self.is_changing(),
            notices: self.notices_on_show(),
            folders: self.folders.clone(),
            adding_folder: self.adding_folder,
            dragging: self.dragging,
        }
    }

    pub fn overview(&self) -> Option<Overview> {
        let path = self.selected_environment().map(|environment| environment.path.as_str());
        self.check
            .has_read_everything()
            .then(|| self.overview_with_error().unwrap_or_else(|| self.facts.overview(path)))
    }

    pub fn checks(&self) -> Checks {
        let selected = self.selected_environment().map(|environment| self.describe(environment));
        Checks { gpu_tests: self.tests(self.gpu_task(), &self.facts.snapshot.tests), selected }
    }

    fn entries(&self, on_show: Option<&Overview>) -> Vec<EnvironmentEntry> {
        let diagnosed = self.check.has_read_everything();
        let (findings, healths) = match diagnosed {
            true => (self.facts.findings(), self.facts.healths()),
            false => Default::default(),
        };
        let entry = |(index, environment): (usize, &Environment)| EnvironmentEntry {
            path: environment.path.clone(),
            name: environment.name.clone(),
            kind: environment.kind,
            python_version: environment.python_version.as_ref().map(ToString::to_string),
            health: match on_show.filter(|overview| overview.environment.as_ref() == Some(&environment.path)) {
                Some(overview) if overview.pending => None,
                _ => healths.get(index).copied(),
            },
            unrelated: !environment.has_gpu_packages()
                && !findings.iter().any(|finding| finding.environment.as_ref() == Some(&environment.path)),
        };
        let mut entries = Vec::from_iter(self.facts.snapshot.environments.iter().enumerate().map(entry));
        entries.sort_by_cached_key(|entry| (entry.name.to_lowercase(), entry.path.clone()));
        entries
    }

    fn describe(&self, environment: &Environment) -> Selected {
        let files = || environment.gpu_packages().filter_map(|package| Some(&package.gpu.as_ref()?.files));
        let hashing = self.selected_hashing().cloned();
        let testing = self.testing.get(&environment.path).cloned();
        Selected {
            path: environment.path.clone(),
            name: environment.name.clone(),
            has_gpu_packages: environment.has_gpu_packages(),
            files: if environment.hashed { Task::Done } else { hashing.unwrap_or_default() },
            last_passed: self.last_passed.get(&environment.path).cloned(),
            files_checked: files().map(|files| files.checked).sum(),
            files_changed: files().map(|files| files.problem_count).sum(),
            tests: self.tests(testing.unwrap_or_default(), &environment.tests),
        }
    }

    fn gpu_task(&self) -> Task {
        match &self.check {
            Check::Driver | Check::Environments { .. } => Task::NotStarted,
            Check::Kernels => Task::RUNNING,
            Check::Done => Task::Done,
            Check::Failed { reason } => Task::Failed { reason: reason.clone() },
        }
    }

    fn tests(&self, task: Task, results: &[TestResult]) -> Tests {
        let lines = results.iter().map(|result| TestLine::new(&self.facts.snapshot, result)).collect();
        Tests { task, lines, launched: launched(results) }
    }

    pub fn fix_result(&self, wizard: &Fixing, overview: &Overview) -> Option<FixResult> {
        let selected = self.selected_environment().map(|environment| self.describe(environment));
        let busy = selected.is_some_and(|selected| selected.files.is_running() || selected.tests.task.is_running());
        let mut result = (self.verifying && self.check == Check::Done && !busy)
            .then(|| judge(&wizard.finding, self.selected.as_deref(), &self.facts.snapshot, &overview.findings))?;
        if wizard.basis == Basis::JoinedError && result.finding.is_none() {
            result.verdict = FixVerdict::NeedsProgram;
        }
        Some(result)
    }
}
