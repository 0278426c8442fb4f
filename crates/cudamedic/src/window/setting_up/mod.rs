//! The screen “Set up”. As soon as packages and a folder are chosen it previews them, so that one button is left.

mod jobs;
pub mod view;

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use cudamedic_core::finding::Finding;
use cudamedic_core::overview::{Health, TestLine};
use cudamedic_core::set_up::usage;
use cudamedic_core::text::{sentences, t};

use super::progress::Progress;
use super::state::{State, Ticket};
use super::view::FixResult;
use crate::Report;
use crate::repair::{Plan, RepairState, Stage};
use crate::set_up::{Wish, verdict};
use view::{Offer, SetUpPhase, SetUpView};

#[derive(Debug, Clone)]
pub(super) struct SettingUp {
    ticked: BTreeSet<Offer>,
    folder: Option<String>,
    phase: SetUpPhase,
    /// It takes the place of `phase`, and is put into words only when it is shown.
    ending: Option<Arc<Ending>>,
    /// The plan whose preview is on show.
    ready: Option<Arc<Ready>>,
    job: Option<Ticket>,
    progress: Progress,
}

struct Ready {
    /// With the one fix that the plan is for.
    finding: Finding,
    plan: Plan,
}

#[derive(Debug)]
struct Ending {
    report: Report,
    /// The repair's id, and what its check showed. `None` when the packages worked already.
    repair: Option<(String, FixResult)>,
}

impl fmt::Debug for Ready {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.plan.preview().fmt(f)
    }
}

impl Default for SettingUp {
    fn default() -> Self {
        Self {
            ticked: [Offer::Torch].into(),
            folder: None,
            phase: SetUpPhase::Choosing,
            ending: None,
            ready: None,
            job: None,
            progress: Progress::default(),
        }
    }
}

impl SettingUp {
    /// Whether the executor is at work, and may be changing files.
    pub fn is_running(&self) -> bool {
        self.phase == SetUpPhase::Running
    }

    pub fn progress_during(&mut self, job: Ticket) -> Option<&mut Progress> {
        (self.job == Some(job)).then_some(&mut self.progress)
    }

    fn is_busy(&self) -> bool {
        matches!(self.phase, SetUpPhase::Running | SetUpPhase::Testing)
    }

    fn wish(&self) -> Option<Wish> {
        let names = Vec::from_iter(self.ticked.iter().flat_map(|offer| offer.packages()).map(|name| name.to_string()));
        Wish::parse(&names).ok().filter(|_| !names.is_empty())
    }

    /// Disowns the job of the last phase.
    fn enter(&mut self, phase: SetUpPhase) {
        (self.phase, self.ending, self.ready, self.job) = (phase, None, None, None);
    }
}

impl State {
    pub fn set_up_view(&self) -> SetUpView {
        let SettingUp { ticked, folder, phase, ending, progress, .. } = &self.setting_up;
        let is_undone = |ending: &Ending| {
            let repair = ending.repair.as_ref().and_then(|(id, _)| self.repair(id));
            repair.is_some_and(|repair| repair.state == RepairState::Undone)
        };
        let (folder, phase) = match ending.as_deref() {
            Some(ending) if is_undone(ending) => (None, SetUpPhase::Choosing),
            Some(ending) => (folder.clone(), ending.phase()),
            None => (folder.clone(), phase.clone()),
        };
        SetUpView { ticked: ticked.iter().copied().collect(), folder, phase, progress: progress.clone() }
    }

    /// Changes the choice. Returns the job that previews it, if it is complete.
    fn choose_for_set_up(&mut self, change: impl FnOnce(&mut SettingUp)) -> Option<Ticket> {
        if self.setting_up.is_busy() {
            return None;
        }
        self.setting_up.folder = self.set_up_view().folder;
        let (ticket, setting_up) = (self.next_ticket(), &mut self.setting_up);
        change(setting_up);
        let is_complete = setting_up.folder.is_some() && !setting_up.ticked.is_empty();
        setting_up.enter(if is_complete { SetUpPhase::Planning } else { SetUpPhase::Choosing });
        (setting_up.job, setting_up.progress) = (is_complete.then_some(ticket), Progress::default());
        setting_up.job
    }

    /// `accepted` holds the places of the losses that the user ticked.
    fn start_set_up(&mut self, accepted: &[usize]) -> Option<(Ticket, Arc<Ready>)> {
        let ready = self.setting_up.ready.clone().filter(|_| !self.is_changing() && !self.closing)?;
        let preview = ready.plan.preview();
        if !preview.obstacles.is_empty() || !(0..preview.losses.len()).all(|place| accepted.contains(&place)) {
            return None;
        }
        let (ticket, stages) =
            (self.next_ticket(), [Stage::Downloading, Stage::Unpacking, Stage::Checking, Stage::Changing]);
        self.hashing = None;
        self.setting_up.enter(SetUpPhase::Running);
        self.setting_up.job = Some(ticket);
        self.setting_up.progress = Progress { stages: stages.into(), ..Progress::default() };
        Some((ticket, ready))
    }

    pub fn cancel_set_up(&mut self) {
        self.setting_up.progress.cancelling = self.setting_up.is_running();
    }

    /// The screen, unless it has gone on from the phase that this job is for.
    fn setting_up_during(&mut self, job: Ticket) -> Option<&mut SettingUp> {
        Some(&mut self.setting_up).filter(|setting_up| setting_up.job == Some(job))
    }
}

impl Ending {
    fn phase(&self) -> SetUpPhase {
        let (snapshot, overview) = (&self.report.snapshot, self.report.overviews().swap_remove(0));
        let (health, headline, summary) = match &self.repair {
            Some((_, result)) => {
                let (health, text) = verdict(result.verdict, false);
                let fault = result.finding.as_ref().map(|finding| finding.summary.clone());
                (health, text.value, sentences(text.detail.into_iter().chain(fault)))
            }
            None => (overview.health, t!("setup-already").value, overview.summary),
        };
        let environment = snapshot.environments.first();
        let tests = environment.iter().flat_map(|it| &it.tests).map(|test| TestLine::new(snapshot, test)).collect();
        let usage = environment.filter(|_| health != Health::Error).map(|it| usage(snapshot, it)).unwrap_or_default();
        SetUpPhase::Done { health, headline, summary, usage, tests, repair: self.repair.clone().map(|(id, _)| id) }
    }
}
