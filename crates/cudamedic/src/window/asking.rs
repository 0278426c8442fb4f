//! “Before you install”: what an installation would do to the environment on show, and whether it can compile.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cudamedic_core::finding::{Cause, Finding, Fix};
use cudamedic_core::hide_logins;
use cudamedic_core::plan::compiling::concerns_build;
use cudamedic_core::snapshot::{Environment, Snapshot};
use cudamedic_core::text::{list, t};
use schemars::JsonSchema;
use serde::Serialize;

use super::pasted::file_name;
use super::state::{State, Ticket};
use super::view::Screen;
use super::{Window, catch_panic, lock};
use crate::Consent;
use crate::check::compile::Compiling;
use crate::check::{Forecast, Requirements, Unjudged, Verdict};
use crate::language::Language;
use crate::repair::{Event, PackageChange, RepairError, Stage, Watch};

/// The page is told of a download in this many steps.
const STEPS: u64 = 200;

/// The screen.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Asking {
    /// An environment is on show, and has been read.
    pub is_ready: bool,
    pub installation: Option<Installation>,
    /// Null until the user asks.
    pub compiling: Option<Compiling>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Installation {
    /// What was typed, or the names of what was dropped.
    pub subject: String,
    pub answer: InstallAnswer,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(tag = "state", rename_all = "kebab-case")]
pub enum InstallAnswer {
    Working {
        stage: Stage,
        /// The packages that are being downloaded.
        packages: Vec<String>,
        done_bytes: u64,
        total_bytes: Option<u64>,
    },
    Refused {
        reason: String,
    },
    Judged {
        verdict: Verdict,
        /// Those that it would add.
        findings: Vec<Finding>,
        /// What to do instead.
        advice: Vec<Fix>,
        unjudged: Vec<Unjudged>,
        packages: Vec<PackageChange>,
    },
}

#[derive(Debug, Clone, Default)]
pub(super) struct Questions {
    installation: Option<Arc<Asked>>,
    /// The checks whose threads have yet to clear their temporary folders.
    running: usize,
    /// The environment whose build is asked about.
    compiling: Option<String>,
}

#[derive(Debug, Clone)]
struct Asked {
    ticket: Ticket,
    environment: String,
    language: Language,
    shown: Installation,
}

impl Questions {
    pub fn is_running(&self) -> bool {
        self.running > 0
    }

    /// That also stops its work.
    pub fn forget_installation(&mut self) {
        self.installation = None;
    }

    fn answer(&mut self, ticket: Ticket) -> Option<&mut InstallAnswer> {
        let asked = self.installation.as_mut().filter(|asked| asked.ticket == ticket)?;
        Some(&mut Arc::make_mut(asked).shown.answer)
    }
}

impl State {
    pub fn asking(&self) -> Asking {
        let environment = self.selected_environment().filter(|_| self.check.has_read_everything());
        let compiling = environment.filter(|environment| self.questions.compiling.as_ref() == Some(&environment.path));
        Asking {
            is_ready: environment.is_some(),
            installation: self.questions.installation.as_ref().map(|asked| asked.shown.clone()),
            compiling: compiling.map(|it| Compiling::new(&self.facts.snapshot, self.facts.findings(), it)),
        }
    }

    pub fn ask_about_compiling(&mut self) {
        self.questions.compiling.clone_from(&self.selected);
    }

    /// Forgets the answers that no longer fit what is on show, and has the facts say whose build is asked about.
    pub fn follow_questions(&mut self) {
        // A repair, an undo and “Check again” all read the environments anew.
        let is_rereading = !self.check.has_read_everything();
        let is_stale = |asked: &mut Arc<Asked>| {
            is_rereading || Some(&asked.environment) != self.selected.as_ref() || asked.language != self.language
        };
        self.questions.installation.take_if(is_stale);
        if self.screen != Screen::BeforeInstall || self.questions.compiling != self.selected {
            self.questions.compiling = None;
        }
        let fixed = self.wizard.as_ref().map(|wizard| &wizard.finding).filter(|finding| is_about_tools(finding));
        let asked = fixed.and_then(|finding| finding.environment.clone()).or_else(|| self.questions.compiling.clone());
        let is_asked = |environment: &Environment| asked.as_ref() == Some(&environment.path);
        let is_behind = |it: &Environment| it.build.as_ref().is_some_and(|build| build.asked != is_asked(it));
        if self.facts.snapshot.environments.iter().any(is_behind) {
            self.edit(|snapshot| snapshot.ask_about_compiling(is_asked));
        }
    }

    fn begin_installation(&mut self, subject: String) -> Option<(Ticket, String)> {
        let environment = self.selected.clone().filter(|_| self.check.has_read_everything() && !self.closing)?;
        let answer =
            InstallAnswer::Working { stage: Stage::Resolving, packages: Vec::new(), done_bytes: 0, total_bytes: None };
        let (ticket, language, shown) = (self.next_ticket(), self.language, Installation { subject, answer });
        self.questions.installation =
            Some(Arc::new(Asked { ticket, environment: environment.clone(), language, shown }));
        self.questions.running += 1;
        Some((ticket, environment))
    }
}

/// Whether only the question of compiling shows it.
fn is_about_tools(finding: &Finding) -> bool {
    concerns_build(finding) && !finding.concerns("torch") && finding.cause != Cause::BrokenInstall
}

impl Window {
    pub(super) fn check_typed(&self, text: &str) {
        let home = self.scanner().host().home().unwrap_or_default();
        self.check_installation(hide_logins(text.trim()), || Requirements::from_text(text, &home));
    }

    pub(super) fn ask_for_node(&self) {
        if let Some(folder) = self.0.desktop.choose_folder() {
            // The dialog is over, however long the check takes.
            self.in_background(move |window| window.check_paths(&[folder]));
        }
    }

    pub(super) fn check_paths(&self, paths: &[PathBuf]) {
        let word = |path: &PathBuf| match path.extension().is_some_and(|extension| extension == "whl") {
            true => path.display().to_string(),
            false => format!("--requirement={}", path.display()),
        };
        let words = Vec::from_iter(paths.iter().map(word));
        let subject = list(paths.iter().map(|path| file_name(path)));
        self.check_installation(subject, || Requirements::from_words(&words, Path::new("")));
    }

    fn check_installation(&self, subject: String, read: impl FnOnce() -> Result<Requirements, RepairError>) {
        let Some((ticket, environment)) = self.update(|state| state.begin_installation(subject)) else { return };
        let answer = match catch_panic(|| self.forecast(ticket, &environment, &read()?)) {
            Ok(Ok(forecast)) => judged(forecast),
            Ok(Err(error)) => InstallAnswer::Refused { reason: error.to_string() },
            Err(reason) => InstallAnswer::Refused { reason },
        };
        self.update(|state| {
            state.questions.running -= 1;
            state.questions.answer(ticket).map(|shown| *shown = answer)
        });
    }

    /// The environment is read afresh, since its user may have installed something since the check.
    fn forecast(&self, ticket: Ticket, path: &str, requirements: &Requirements) -> Result<Forecast, RepairError> {
        let scanner = self.scanner();
        let found = scanner.locate(path.as_ref()).unwrap_or_default().into_iter().find(|it| it.path == path);
        let environment = found.ok_or_else(|| RepairError::Blocked(t!("check-no-python", path).into()))?;
        // The user has pressed a button on a page that says what it starts.
        let consent = Consent::given(&environment);
        let mut snapshot = Snapshot { environments: Vec::new(), ..self.state().facts.snapshot.clone() };
        scanner.read_environments(&mut snapshot, vec![environment], &|_, _| {});
        let follower = Follower { window: self, ticket };
        Forecast::new(&scanner, &snapshot, &consent, requirements, (&follower, &|packages| follower.announce(packages)))
    }
}

fn judged(forecast: Forecast) -> InstallAnswer {
    let findings = forecast.added().to_vec();
    let mut advice: Vec<Fix> = Vec::new();
    for mut fix in findings.iter().filter_map(|finding| finding.fixes.first()).cloned() {
        fix.steps.iter_mut().for_each(|step| step.commands.retain(|command| !command.text.starts_with("cudamedic ")));
        if advice.iter().all(|told| told.summary != fix.summary) {
            advice.push(fix);
        }
    }
    let Forecast { verdict, unjudged, packages, .. } = forecast;
    InstallAnswer::Judged { verdict, findings, advice, unjudged, packages }
}

struct Follower<'a> {
    window: &'a Window,
    ticket: Ticket,
}

impl Follower<'_> {
    fn announce(&self, downloads: &[PackageChange]) {
        let answer = InstallAnswer::Working {
            stage: Stage::Downloading,
            packages: downloads.iter().map(|package| package.name.clone()).collect(),
            done_bytes: 0,
            total_bytes: downloads.iter().map(|package| package.download_bytes).sum(),
        };
        self.window.update(|state| state.questions.answer(self.ticket).map(|shown| *shown = answer));
    }
}

impl Watch for Follower<'_> {
    fn event(&self, event: Event) {
        let shown = lock(&self.window.0.state).questions.answer(self.ticket).cloned();
        let Some(InstallAnswer::Working { stage, packages, done_bytes, total_bytes }) = shown else { return };
        let step = total_bytes.map_or(1 << 20, |total| total / STEPS);
        let (stage, done_bytes) = match event {
            Event::Stage(next) => (next, done_bytes),
            Event::Bytes { done, .. } if stage == Stage::Downloading && done > done_bytes + step => (stage, done),
            _ => return,
        };
        let answer = InstallAnswer::Working { stage, packages, done_bytes, total_bytes };
        self.window.update(|state| state.questions.answer(self.ticket).map(|shown| *shown = answer));
    }

    fn is_cancelled(&self) -> bool {
        let state = lock(&self.window.0.state);
        state.closing || state.questions.installation.as_ref().is_none_or(|asked| asked.ticket != self.ticket)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::window::view::Check;

    #[test]
    fn an_answer_does_not_outlive_the_facts_that_it_rests_on() {
        let mut state = State::default();
        (state.selected, state.check) = (Some("/a".into()), Check::Done);
        state.begin_installation("xformers".into()).unwrap();
        state.follow_questions();
        assert!(state.questions.installation.is_some());

        state.check_again();
        state.follow_questions();
        assert!(state.questions.installation.is_none());
    }
}
