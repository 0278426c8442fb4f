//! Fixes for this GPU, driver, system and Python, as steps with exact commands.

pub(crate) mod addons;
pub(crate) mod build_tools;
pub(crate) mod caches;
pub(crate) mod conda;
mod conda_cache;
pub(crate) mod cuda_major;
mod distribution;
mod diversions;
pub(crate) mod driver;
mod driver_removal;
mod elsewhere;
pub(crate) mod files;
pub(crate) mod full_reinstall;
mod installer;
pub(crate) mod interpreter;
pub(crate) mod ladder;
pub(crate) mod libraries;
pub(crate) mod linux_driver;
mod nvidia_wheels;
mod other_build;
mod ownership;
pub(crate) mod packages;
mod project;
pub(crate) mod python_headers;
pub(crate) mod rebuild;
pub(crate) mod recipes;
pub(crate) mod require;
pub(crate) mod set_up;
pub(crate) mod shell;
pub(crate) mod system;
pub(crate) mod toolkit;
mod toolkit_again;
pub(crate) mod torch;
pub(crate) mod torch_choice;
pub(crate) mod variables;
mod wheels;
mod work;

pub(crate) use shell::Line;

use crate::Version;
use crate::finding::{Fix, Install, Step};
use crate::plan::{Action, Goal};
use crate::snapshot::Os;
use crate::text::Text;

impl Fix {
    pub(crate) fn new(summary: Text, steps: impl IntoIterator<Item = Step>) -> Self {
        Self { steps: steps.into_iter().collect(), ..Self::default() }.named(summary)
    }

    /// The message also gives the start of the id, which the diagnosis completes.
    pub(crate) fn named(self, summary: Text) -> Self {
        Self { id: kind_of(&summary), summary: summary.value, ..self }
    }

    /// A fix of one step, which the message both names and describes.
    pub(crate) fn single(step: Step) -> Self {
        Self { id: step.id.clone(), summary: step.title.clone(), steps: vec![step], ..Self::default() }
    }

    /// Whether it is a way to live with the finding, so that no check could call it fixed.
    pub fn leaves_the_finding(&self) -> bool {
        ["without-gpu", "tensorflow-wsl", "in-wsl", "apart", "no-build", "no-build-of", "no-build-for-all", "no-cure"]
            .contains(&self.kind())
    }

    pub(crate) fn installs(mut self, name: &str, version: Option<&str>) -> Self {
        self.install.push(Install { name: name.into(), version: version.map(Into::into) });
        self
    }

    /// The version of torch that it installs.
    pub(crate) fn torch_release(&self) -> Option<Version> {
        Version::leading(self.install.iter().find(|package| package.name == "torch")?.version.as_deref()?)
    }

    pub(crate) fn cautions(mut self, cautions: impl IntoIterator<Item = Text>) -> Self {
        self.cautions.extend(cautions.into_iter().map(String::from));
        self
    }

    pub(crate) fn loses(mut self, package: &str, loss: Text) -> Self {
        self.lost_packages.push(package.into());
        self.losses.push(loss.value);
        self
    }

    /// Has the wizard run `actions`, if there are any, in place of the steps so far.
    pub(crate) fn automated(mut self, actions: impl IntoIterator<Item = Action>) -> Self {
        self.actions.extend(actions);
        self.steps.iter_mut().for_each(|step| step.automatic = !self.actions.is_empty());
        self
    }

    /// Puts guided steps in front.
    pub(crate) fn after(mut self, steps: impl IntoIterator<Item = Step>) -> Self {
        self.steps.splice(0..0, steps);
        self
    }

    /// Appends guided steps.
    pub(crate) fn then(mut self, steps: impl IntoIterator<Item = Step>) -> Self {
        self.steps.extend(steps);
        self
    }

    /// Puts a change of driver in front.
    pub(crate) fn after_driver(self, first: Self) -> Self {
        Self {
            driver: first.driver,
            cautions: [first.cautions, self.cautions].concat(),
            losses: [first.losses, self.losses].concat(),
            ..self
        }
        .after(first.steps)
    }
}

/// `restart` for the message `step-restart`.
fn kind_of(text: &Text) -> String {
    text.id.trim_start_matches("fix-").trim_start_matches("step-").to_owned()
}

impl Step {
    pub fn new(text: Text) -> Self {
        Self { id: kind_of(&text), title: text.value, detail: text.detail, ..Self::default() }
    }

    pub fn run(self, os: &Os, line: &Line) -> Self {
        Self { commands: line.commands(os), needs_administrator: line.uses_sudo(), ..self }
    }

    pub(crate) fn link(self, url: &str) -> Self {
        Self { link: Some(url.into()), ..self }
    }

    pub(crate) fn reaches(self, goal: impl Into<Option<Goal>>) -> Self {
        Self { goal: goal.into(), ..self }
    }

    pub(crate) fn leads_to(self, goal: impl Into<Option<Goal>>) -> Self {
        Self { preparatory: true, ..self.reaches(goal) }
    }

    pub(crate) fn by_administrator(self) -> Self {
        Self { needs_administrator: true, ..self }
    }
}
