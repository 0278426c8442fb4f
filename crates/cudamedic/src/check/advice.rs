//! What to run in place of an installation that would do harm. A command is offered only after it was judged itself.

use cudamedic_core::finding::{Finding, Fix, Step};
use cudamedic_core::kb::{self, Role};
use cudamedic_core::plan::forecast::NUMPY;
use cudamedic_core::plan::{Action, Wanted};
use cudamedic_core::snapshot::{Environment, Package};
use cudamedic_core::text::{Text, list};
use cudamedic_core::{Line, Version, hide_logins, t};
use cudamedic_repair::{Arrival, Entry, Requirements};

use super::afterwards::Rehearsal;
use crate::repair::RepairError;

/// Each try costs a dry run, and loosens or leaves out the lines that the last one stumbled over.
const MAX_TRIES: usize = 5;
/// Each of these may cost a download.
const MAX_JUDGEMENTS: usize = 2;
const OTHER_ENVIRONMENT: &str = "other-env";

pub(super) struct Question<'a> {
    pub requirements: &'a Requirements,
    pub judged: &'a [Entry],
    pub passed_over: &'a [Entry],
}

/// Another way to install.
#[derive(Default)]
struct Way {
    /// Each line of the user's, with what takes its place; `None` when it is left out.
    lines: Vec<(Entry, Option<Entry>)>,
    /// Installed packages that are named beside them: held at their versions, or free to move along.
    beside: Vec<Wanted>,
    /// The releases that run here of packages that only something else requires.
    further: Vec<Wanted>,
    /// The packages that would overwrite another, and are not installed although something requires them.
    twins: Vec<String>,
}

/// `None` where the findings' own fixes are the better advice.
pub(super) fn instead(
    rehearsal: &mut Rehearsal,
    question: &Question,
    arrivals: &[Arrival],
    added: &[Finding],
) -> Result<Option<Fix>, RepairError> {
    let environment = rehearsal.environment();
    let has_error = added.iter().any(Finding::is_error);
    let disturbs = |finding: &Finding| environment.gpu_packages().any(|package| finding.concerns(&package.name));
    if !has_error && !added.iter().any(disturbs) {
        return Ok(None);
    }
    let mut held = Way::holding(rehearsal, question, arrivals, added);
    let harmless = held.settle(rehearsal)?;
    // Whoever asks for nothing but another torch means to have it.
    if held.entries().next().is_none() {
        let along = Way::moving_along(environment, question, arrivals, added);
        if !along.beside.is_empty()
            && let Ok(arrivals) = rehearsal.installer.resolve(&along.all_entries())
            && is_harmless(rehearsal, &arrivals)?
        {
            return Ok(Some(along.fix(rehearsal, question, t!("fix-move-along", packages = along.names()), &arrivals)));
        }
    }
    let leaves_out = held.lines.iter().any(|(_, now)| now.is_none());
    if let Some(arrivals) = harmless.filter(|_| has_error || !leaves_out || held.entries().next().is_some()) {
        let summary = match (held.entries().next(), held.beside.is_empty()) {
            (None, _) => t!("fix-do-not-install"),
            (Some(_), true) => t!("fix-install-otherwise"),
            (Some(_), false) => t!("fix-install-held", packages = held.names()),
        };
        return Ok(Some(held.fix(rehearsal, question, summary, &arrivals)));
    }
    let breaks = added.iter().any(|finding| finding.is_error() && disturbs(finding));
    Ok(breaks.then(|| elsewhere(rehearsal, question)))
}

fn is_harmless(rehearsal: &mut Rehearsal, arrivals: &[Arrival]) -> Result<bool, RepairError> {
    Ok(!rehearsal.judge(arrivals)?.added.iter().any(Finding::is_error))
}

/// The requirement with which a scan would cure an error of this package.
fn cure_of(name: &str, added: &[Finding]) -> Option<Wanted> {
    let fix = added.iter().find(|it| it.is_error() && it.culprit.as_deref() == Some(name))?.fixes.first()?;
    let required = fix.actions.iter().flat_map(Action::required).find(|wanted| wanted.name == name);
    let version = fix.install.iter().find(|it| it.name == name).and_then(|it| it.version.as_deref()?.split('+').next());
    required.cloned().or_else(|| Wanted::parse(&format!("{name}=={}", version?)))
}

fn role(name: &str) -> Option<Role> {
    kb::known_package(name).map(|known| known.role)
}

impl Way {
    /// With the GPU packages held, and without the lines that ask for others in their place.
    fn holding(rehearsal: &Rehearsal, question: &Question, arrivals: &[Arrival], added: &[Finding]) -> Self {
        let environment = rehearsal.environment();
        let moves = |name: &str| arrivals.iter().any(|arrival| arrival.name == name);
        let is_blamed = |name: &str| added.iter().any(|finding| finding.concerns(name));
        let is_held = |package: &Package| match role(&package.name) {
            // torch holds NVIDIA's wheels by its own pins.
            Some(Role::Nvidia) => moves(&package.name) && is_blamed(&package.name),
            Some(Role::Framework) => moves(&package.name) || is_blamed(&package.name) || package.name == "torch",
            _ if package.name == NUMPY => moves(NUMPY) && is_blamed(NUMPY),
            _ => moves(&package.name) && is_blamed(&package.name),
        };
        let held = rehearsal.listings.iter().filter(|it| environment.package(&it.name).is_some_and(is_held));
        let pins = held.filter_map(|it| Wanted::parse(&format!("{}=={}", it.name, it.version.as_ref()?)));

        let overwrites = |name: &str, finding: &Finding| {
            let victims = finding.affected.iter().filter(|victim| *victim != name);
            let is_kin = |victim: &String| victim.split('-').next() == name.split('-').next();
            finding.culprit.as_deref() == Some(name) && victims.into_iter().any(is_kin)
        };
        let is_twin = |name: &&String| {
            let is_new = environment.package(name).is_none() && role(name) != Some(Role::Nvidia);
            is_new && added.iter().any(|finding| overwrites(name, finding))
        };
        let twins = arrivals.iter().map(|arrival| &arrival.name).filter(is_twin).cloned().collect();
        let mut way = Self { lines: Vec::new(), beside: pins.collect(), twins, ..Self::default() };
        way.lines = question.judged.iter().map(|it| (it.clone(), way.in_place_of(it, environment, added))).collect();
        way
    }

    fn in_place_of(&self, entry: &Entry, environment: &Environment, added: &[Finding]) -> Option<Entry> {
        let name = entry.name()?;
        let pin = self.beside.iter().find(|pin| pin.name == name).map(|pin| pin.versions.trim_start_matches('='));
        if self.twins.iter().any(|twin| twin == name)
            || pin.is_some_and(|pin| !entry.wanted().is_some_and(|it| it.allows(pin)))
        {
            return None;
        }
        let Some(wanted) = entry.wanted() else { return Some(entry.clone()) };
        // A cure for the torch that would come is none for the one that is held.
        let keeps_torch = !added.iter().any(|finding| finding.culprit.as_deref() == Some("torch"));
        let cure = cure_of(name, added).filter(|_| pin.is_none() && keeps_torch);
        let other = for_own_cuda(wanted, environment).or(cure);
        Some(other.map_or_else(|| entry.clone(), Entry::of))
    }

    /// With the add-ons that a new torch would leave behind named too, so that the installer takes their releases for it.
    fn moving_along(environment: &Environment, question: &Question, arrivals: &[Arrival], added: &[Finding]) -> Self {
        let is_left = |package: &&Package| {
            role(&package.name) == Some(Role::Addon)
                && arrivals.iter().all(|arrival| arrival.name != package.name)
                && added.iter().any(|finding| finding.culprit.as_ref() == Some(&package.name))
        };
        let beside = environment.gpu_packages().filter(is_left).filter_map(|it| Wanted::parse(&it.name)).collect();
        Self {
            lines: question.judged.iter().map(|it| (it.clone(), Some(it.clone()))).collect(),
            beside,
            ..Self::default()
        }
    }

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.lines.iter().filter_map(|(_, now)| now.as_ref())
    }

    fn all_entries(&self) -> Vec<Entry> {
        self.entries().cloned().chain(self.named_beside().cloned().map(Entry::of)).collect()
    }

    fn named_beside(&self) -> impl Iterator<Item = &Wanted> {
        self.beside.iter().chain(&self.further)
    }

    /// What it would install, once that adds no error. The newest release of an add-on may not say which torch it needs,
    /// and only its files show that.
    fn settle(&mut self, rehearsal: &mut Rehearsal) -> Result<Option<Vec<Arrival>>, RepairError> {
        for _ in 0..MAX_JUDGEMENTS {
            let Some(mut arrivals) = self.resolve(rehearsal)? else { break };
            let twins = Vec::from_iter(arrivals.extract_if(.., |arrival| self.twins.contains(&arrival.name)));
            let added = rehearsal.judge(&arrivals)?.added;
            if !added.iter().any(Finding::is_error) {
                self.twins = twins.into_iter().map(|twin| twin.name).collect();
                return Ok(Some(arrivals));
            }
            let cures = Vec::from_iter(arrivals.iter().filter_map(|arrival| cure_of(&arrival.name, &added)));
            if cures.is_empty() {
                break;
            }
            cures.into_iter().for_each(|cure| self.take(cure));
        }
        Ok(None)
    }

    fn take(&mut self, cure: Wanted) {
        let mut entries = self.lines.iter_mut().filter_map(|(_, now)| now.as_mut());
        match entries.find(|entry| entry.name() == Some(&cure.name)) {
            Some(entry) => *entry = Entry::of(cure),
            None => self.further.push(cure),
        }
    }

    fn names(&self) -> String {
        list(self.beside.iter().map(|wanted| &wanted.name))
    }

    /// `None` when no versions go together, whichever lines give way.
    fn resolve(&mut self, rehearsal: &mut Rehearsal) -> Result<Option<Vec<Arrival>>, RepairError> {
        for _ in 0..MAX_TRIES {
            if self.entries().next().is_none() {
                return Ok(Some(Vec::new()));
            }
            match rehearsal.installer.resolve(&self.all_entries()) {
                Ok(arrivals) => return Ok(Some(arrivals)),
                Err(unresolved) if unresolved.error == RepairError::Cancelled => return Err(unresolved.error),
                Err(unresolved) if self.loosen(&unresolved.involved) => {}
                Err(_) => break,
            }
        }
        Ok(None)
    }

    /// Frees the version of each line in a conflict. Where that has been done, they go, unless nothing else is left.
    fn loosen(&mut self, involved: &[String]) -> bool {
        let is_involved = |entry: &Entry| {
            entry.name().is_some_and(|name| {
                involved.iter().any(|it| it == name) && self.beside.iter().all(|it| it.name != name)
            })
        };
        let places =
            Vec::from_iter((0..self.lines.len()).filter(|&at| self.lines[at].1.as_ref().is_some_and(is_involved)));
        let pinned = |at: usize| self.lines[at].1.as_ref()?.wanted().filter(|it| !it.versions.is_empty()).cloned();
        let pinned = Vec::from_iter(places.iter().filter_map(|&at| Some((at, pinned(at)?))));
        if !pinned.is_empty() {
            for (at, wanted) in pinned {
                self.lines[at].1 = Some(Entry::of(Wanted { versions: String::new(), ..wanted }));
            }
            return true;
        }
        let leaves_some = !places.is_empty() && places.len() < self.entries().count();
        places.into_iter().filter(|_| leaves_some).for_each(|at| self.lines[at].1 = None);
        leaves_some
    }

    fn fix(&self, rehearsal: &Rehearsal, question: &Question, summary: Text, arrivals: &[Arrival]) -> Fix {
        let environment = rehearsal.environment();
        let edits = self.lines.iter().filter(|(then, now)| now.as_ref() != Some(then));
        let mut steps = Vec::from_iter(edits.map(|(then, now)| edit(environment, then, now.as_ref(), arrivals)));
        let (command, os) = (rehearsal.installer.command(), &rehearsal.before.os);
        let beside = self.named_beside().map(Wanted::to_string);
        if !self.twins.is_empty() {
            let exact =
                arrivals.iter().map(|it| it.direct.clone().unwrap_or_else(|| format!("{}=={}", it.name, it.version)));
            let line = command
                .clone()
                .args(["--no-deps"])
                .args(exact.map(|it| hide_logins(&it)))
                .args(sources(question, &question.requirements.sources));
            steps.push(Step::new(t!("step-install-without", twins = list(&self.twins))).run(os, &line));
            if !question.passed_over.is_empty() {
                let line = command.args(words(question.passed_over.iter())).args(beside);
                steps.push(Step::new(t!("step-install-the-rest")).run(os, &line));
            }
        } else if self.entries().next().is_some() {
            let line = match steps.is_empty() {
                true => command.args(as_given(question)),
                false => command.args(spelled_out(question, self.entries())),
            };
            steps.push(Step::new(t!("step-install-instead")).run(os, &line.args(beside)));
        }
        named(summary, steps, environment)
    }
}

/// The same requirement for the CUDA of the installed torch: `jax[cuda12]` for `jax[cuda13]`.
fn for_own_cuda(wanted: &Wanted, environment: &Environment) -> Option<Wanted> {
    let own = environment.package("torch")?.cuda().map(Version::major)?;
    let swap = |word: &String| {
        let others = kb::cuda_releases().iter().map(|release| release.cuda.major()).filter(|major| *major > 10);
        others.fold(word.clone(), |word, major| {
            word.replace(&format!("cuda{major}"), &format!("cuda{own}"))
                .replace(&format!("cu{major}"), &format!("cu{own}"))
        })
    };
    let other = Wanted { name: swap(&wanted.name), extras: wanted.extras.iter().map(swap).collect(), ..wanted.clone() };
    (other != *wanted).then_some(other)
}

fn edit(environment: &Environment, then: &Entry, now: Option<&Entry>, arrivals: &[Arrival]) -> Step {
    let text = then.shown();
    let line = then.place.as_ref().map_or_else(|| text.clone(), |place| t!("check-line-at", text, place).value);
    let name = then.name().unwrap_or_default();
    let is_its_twin = |package: &&Package| package.name.split('-').next() == name.split('-').next();
    Step::new(match (now, environment.package(name).or_else(|| environment.gpu_packages().find(is_its_twin))) {
        (Some(now), _) => {
            let chosen = arrivals.iter().find(|arrival| Some(&*arrival.name) == now.name());
            let exact = chosen
                .zip(now.wanted())
                .map(|(it, wanted)| Wanted { versions: format!("=={}", it.version), ..wanted.clone() });
            t!("step-change-line", line, other = exact.map_or_else(|| now.text.clone(), |it| it.to_string()))
        }
        (None, Some(installed)) => t!("step-leave-out-for", line, installed = installed.label()),
        (None, None) => t!("step-leave-out", line),
    })
}

/// An option such as `-e PATH` is two words.
fn words<'e>(entries: impl Iterator<Item = &'e Entry>) -> Vec<String> {
    let parts =
        |text: String| Vec::from_iter(text.splitn(if text.starts_with('-') { 2 } else { 1 }, ' ').map(String::from));
    entries.map(Entry::shown).flat_map(parts).collect()
}

fn sources(question: &Question, named: &[(&str, String)]) -> Vec<String> {
    let sources = named.iter().flat_map(|(option, value)| [(*option).to_owned(), hide_logins(value)]);
    sources.chain(question.requirements.has_switch("--no-index").then(|| "--no-index".into())).collect()
}

fn options(question: &Question, named: &[(&str, String)]) -> Vec<String> {
    let switches = question.requirements.switches.iter().filter(|switch| **switch != "--no-index");
    switches.map(|switch| (*switch).to_owned()).chain(sources(question, named)).collect()
}

fn spelled_out<'e>(question: &Question<'e>, entries: impl Iterator<Item = &'e Entry>) -> Vec<String> {
    let files = question.requirements.constraints.iter().filter_map(|entry| Some(&entry.place.as_ref()?.file));
    let files = std::collections::BTreeSet::from_iter(files);
    let constraints = files.into_iter().flat_map(|file| ["-c".to_owned(), file.display().to_string()]);
    words(entries.chain(question.passed_over))
        .into_iter()
        .chain(constraints)
        .chain(options(question, &question.requirements.sources))
        .collect()
}

/// The user's own arguments, with their files named as such. Those name their own indexes, with the logins.
fn as_given(question: &Question) -> Vec<String> {
    if question.requirements.must_be_spelled_out {
        return spelled_out(question, question.judged.iter());
    }
    let files = question.requirements.files.iter().flat_map(|file| ["-r".to_owned(), file.display().to_string()]);
    let typed = question.judged.iter().chain(question.passed_over).filter(|entry| entry.place.is_none());
    files.chain(words(typed)).chain(options(question, &question.requirements.typed_sources)).collect()
}

/// For what cannot share an environment with the GPU packages that are there.
fn elsewhere(rehearsal: &Rehearsal, question: &Question) -> Fix {
    let (environment, os) = (rehearsal.environment(), &rehearsal.before.os);
    let python =
        format!("{OTHER_ENVIRONMENT}{}", if environment.windows { r"\Scripts\python.exe" } else { "/bin/python" });
    let make = Line::python(environment).args(["-m", "venv", OTHER_ENVIRONMENT]);
    let install = Line::new([&*python, "-m", "pip", "install"]).args(as_given(question));
    let steps =
        [Step::new(t!("step-make-other")).run(os, &make), Step::new(t!("step-install-there")).run(os, &install)];
    named(t!("fix-install-elsewhere"), steps.into(), environment)
}

fn named(summary: Text, steps: Vec<Step>, environment: &Environment) -> Fix {
    let id = summary.id.trim_start_matches("fix-").to_owned();
    Fix { id, summary: summary.value, steps, environment: Some(environment.path.clone()), ..Fix::default() }
}
