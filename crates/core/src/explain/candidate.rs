//! Turns a message's candidate cause into a finding.

use super::exact_fixes::exact_fixes;
use super::facts::Facts;
use super::reports_failure;
use super::usual_fixes::{matching_toolkit, usual_fixes};
use crate::catalogue::{Candidate, Entry, EntryFix, Rank};
use crate::finding::{Cause, Certainty, Finding, Fix, Seat, Severity, Step};
use crate::fixes::{Line, build_tools};
use crate::kb;
use crate::snapshot::{Message, Package};
use crate::text::{Text, t};

pub(super) fn finding(facts: &Facts, entry: &Entry, candidate: &Candidate, decided: bool) -> Finding {
    let culprit = facts.culprit(candidate);
    let named = culprit.as_ref().map(|name| {
        facts
            .scope
            .environment
            .package(name)
            .cloned()
            .unwrap_or_else(|| Package { name: name.clone(), ..Package::default() })
    });
    let text = Text {
        value: candidate.cause.title(),
        detail: Some(fill(facts, &candidate.summary, culprit.as_deref())),
        ..Text::default()
    };
    let own_fix = candidate.fix.as_ref().and_then(|fix| entry_fix(facts, fix, culprit.as_deref()));
    let exact = exact_fixes(facts, candidate, named.as_ref());
    let usual = if exact.is_empty() {
        let blamed = named.clone().or_else(|| known_failing(facts).filter(|_| candidate.cause.seat() == Seat::Build));
        usual_fixes(facts.scope, candidate.cause, blamed.as_ref(), own_fix.is_some(), !entry.codes.is_empty())
    } else {
        Vec::new()
    };
    let mut finding = Finding::new(candidate.cause, text)
        .severity(severity(facts, entry))
        .likely_unless(false)
        .evidence(quoted(facts, entry))
        .evidence(facts.failing_package().map(|package| t!("evidence-frame", package)))
        .evidence(known_facts(facts))
        .fixes(exact)
        .fixes(build_tools::for_paste(facts.scope, facts.message, candidate.cause))
        .fixes(own_fix)
        .fixes(usual);
    if !decided {
        finding.certainty = Certainty::Possible;
        finding.to_settle = Some(settle(facts, entry, candidate.cause));
    }
    Finding { culprit, dead_ends: entry.dead_ends.clone(), ..finding }
}

/// The GPU package whose code failed, else a torch that is only mentioned, where the text lists no torch to blame.
fn known_failing(facts: &Facts) -> Option<Package> {
    let known = facts.failing_package().filter(|name| kb::known_package(name).is_some() || kb::recipe(name).is_some());
    let name = known.or_else(|| (facts.has_clue("torch") && !facts.failed_in_extension()).then_some("torch"))?;
    let unlisted = || Package { name: name.into(), ..Package::default() };
    facts.scope.torch().is_none().then(|| facts.scope.environment.package(name).cloned().unwrap_or_else(unlisted))
}

/// A finding about the message as a whole, with the message as its first evidence.
pub(super) fn quoting(facts: &Facts, entry: &Entry, mut finding: Finding) -> Finding {
    finding.evidence.splice(0..0, quoted(facts, entry).map(String::from));
    finding.severity(severity(facts, entry))
}

fn severity(facts: &Facts, entry: &Entry) -> Severity {
    match entry.rank {
        Rank::Harmless => Severity::Note,
        Rank::Warning | Rank::Fallback if !reports_failure(facts.paste) => Severity::Warning,
        _ => Severity::Error,
    }
}

/// A finding of the rules, now known to explain the message.
pub(super) fn confirmed(facts: &Facts, entry: &Entry, mut finding: Finding) -> Finding {
    if entry.rank != Rank::Harmless && reports_failure(facts.paste) {
        finding.severity = Severity::Error;
    }
    finding.evidence.splice(0..0, quoted(facts, entry).map(String::from));
    let same_cause = facts.candidates(entry).into_iter().find(|candidate| candidate.cause == finding.cause);
    let own_fix = same_cause
        .and_then(|candidate| candidate.fix.as_ref())
        .and_then(|fix| entry_fix(facts, fix, finding.culprit.as_deref()));
    finding.fixes(own_fix)
}

/// A message that has no cause to offer.
pub(super) fn harmless(facts: &Facts, entry: &Entry) -> Finding {
    let is_harmless = entry.rank == Rank::Harmless;
    let headline = if is_harmless { t!("message-harmless") } else { t!("message-undecided") };
    let finding = Finding::new(Cause::NotEnvironment, Text { detail: Some(entry.meaning.clone()), ..headline })
        .severity(Severity::Note)
        .likely_unless(false)
        .evidence(quoted(facts, entry).take(1));
    if is_harmless { finding } else { finding.possible(t!("settle-by-scan")) }
}

/// What one of the user's own entries says. Its commands stay words, and it never outranks a verified answer.
pub(super) fn own(message: &Message) -> Option<Finding> {
    let advice = message.own.as_ref()?;
    let text = Text { detail: Some(advice.summary.clone()), ..t!("own-entry", title = advice.title) };
    let fixes = advice.fixes.iter().map(|fix| {
        let step = Step { title: fix.action.clone(), detail: fix.how.clone(), ..Step::default() };
        Fix::single(step).cautions([t!("caution-own-entry")])
    });
    let finding = Finding::new(advice.cause.unwrap_or(Cause::OwnEntry), text)
        .possible(t!("settle-by-scan"))
        .evidence([t!("evidence-message", text = message.text), t!("evidence-own-entry", id = message.id)])
        .fixes(fixes);
    Some(Finding { dead_ends: advice.dead_ends.clone(), unverified: true, ..finding })
}

fn quoted(facts: &Facts, entry: &Entry) -> impl Iterator<Item = Text> + use<> {
    [t!("evidence-message", text = facts.message.text), Text { value: entry.meaning.clone(), ..Text::default() }]
        .into_iter()
}

fn known_facts(facts: &Facts) -> Option<Text> {
    let machine = facts.scope.machine;
    let known = [
        machine.strongest().map(|card| format!("{} ({})", card.gpu.label(), card.sm())),
        machine.snapshot.driver.version.as_ref().or(machine.cuda.as_ref()).map(|_| machine.driver_label().value),
        facts.scope.torch().filter(|torch| torch.version.is_some()).map(Package::label),
    ];
    let facts = crate::text::list(known.into_iter().flatten());
    (!facts.is_empty()).then(|| t!("evidence-facts", facts))
}

/// The next thing to ask for, which is never what the user has given already.
fn settle(facts: &Facts, entry: &Entry, cause: Cause) -> String {
    let machine = facts.scope.machine;
    let is_torch = facts.failing_package().is_none_or(|name| name.starts_with("torch"));
    let usual = match cause {
        Cause::GpuTooNew | Cause::GpuTooOld | Cause::ArchNotBuilt if is_torch => t!("settle-architectures"),
        _ if cause.is_of_machine() => t!("settle-by-smi"),
        _ => t!("settle-by-scan"),
    };
    let question = entry.settle.clone().unwrap_or(usual.value);
    let has_versions = machine.strongest().is_some()
        && machine.cuda.is_some()
        && facts.scope.torch().and_then(Package::cuda).is_some();
    let asks_for_versions = question.contains("collect_env");
    match machine.is_paste() {
        false if asks_for_versions || entry.settle.is_none() => t!("settle-by-ladder").value,
        true if asks_for_versions && has_versions => t!("settle-by-files").value,
        _ => question,
    }
}

/// The fix that an entry has for when little is known. One that would ask for what is known gives way to the answer.
fn entry_fix(facts: &Facts, fix: &EntryFix, culprit: Option<&str>) -> Option<Fix> {
    let (machine, environment) = (facts.scope.machine, facts.scope.environment);
    let os = &machine.snapshot.os;
    let asks =
        |word: &str| fix.steps.first().is_some_and(|step| step.command.last().is_some_and(|last| last.contains(word)));
    match (facts.scope.torch().and_then(Package::cuda), &environment.python_version) {
        (Some(cuda), _) if asks("torch.version.cuda") => return Some(matching_toolkit(machine, cuda)),
        (Some(_), _) if asks("collect_env") => return None,
        (_, Some(python)) if asks("-VV") => {
            let tag = format!("cp{}{}", python.major(), python.minor());
            return Some(Fix::single(Step::new(t!("step-wheel-for-python", tag, python))));
        }
        _ => {}
    }
    let steps = fix.steps.iter().map(|step| {
        let detail = step.detail.as_ref().map(|detail| fill(facts, detail, culprit));
        let plain =
            Step { title: fill(facts, &step.title, culprit), detail, link: step.link.clone(), ..Step::default() };
        // Nothing from the paste is put into a command.
        match step.command.split_first() {
            Some((program, arguments)) if program == "python" => {
                plain.run(os, &Line::python(environment).args(arguments))
            }
            Some(_) => plain.run(os, &Line::new(&step.command)),
            None => plain,
        }
    });
    Some(Fix { summary: fill(facts, &fix.summary, culprit), steps: steps.collect(), ..Fix::default() })
}

/// Replaces `{gpu}`, `{package}` and the pattern's groups, in one pass so that no value is itself expanded.
fn fill(facts: &Facts, template: &str, culprit: Option<&str>) -> String {
    let machine = facts.scope.machine;
    let value = |name: &str| match (facts.message.values.get(name), name) {
        (_, "package") if culprit.is_some() => culprit.map(Into::into),
        (Some(value), _) => Some(value.clone()),
        (None, "gpu") if machine.snapshot.gpus.is_empty() => Some(t!("your-unnamed-gpu").value),
        (None, "gpu") => Some(t!("your-gpu", gpu = machine.gpu_label()).value),
        (None, "package") => Some(t!("the-program").value),
        _ => None,
    };
    let mut pieces = template.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once('}').and_then(|(name, rest)| Some((name, value(name)?, rest))) {
            Some((name, mut value, rest)) => {
                let is_ours = !facts.message.values.contains_key(name) && (name == "gpu" || culprit.is_none());
                if let Some(first) =
                    value.get_mut(..1).filter(|_| is_ours && (filled.is_empty() || filled.ends_with(". ")))
                {
                    first.make_ascii_uppercase();
                }
                filled.extend([value.as_str(), rest]);
            }
            None => filled.extend(["{", piece]),
        }
    }
    filled
}
