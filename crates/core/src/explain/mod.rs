//! Weighs the error that the user met with what the rules found. A message gives candidate causes, and the facts
//! confirm or exclude them.

mod addon_fixes;
mod article;
mod assume;
mod candidate;
mod disagreement;
mod exact_fixes;
mod facts;
mod joined;
mod measured;
mod usual_fixes;

pub(crate) use assume::with_tables;

use crate::catalogue::{self, Candidate, Catalogue, Entry, Rank};
use crate::diagnose::{Machine, Scope};
use crate::finding::{Cause, Certainty, Finding, Severity};
use crate::snapshot::{Environment, Frame, Message, Package, Paste, TestResult};
use crate::text::t;
use facts::Facts;

/// How many causes are offered for the leading message, and how many other messages get a word.
const CAUSES_SHOWN: usize = 4;
const OTHERS_SHOWN: usize = 2;

/// The rules' `findings` together with the explanation of the paste's error, best first.
pub(crate) fn weigh(machine: &Machine, paste: &Paste, findings: Vec<Finding>) -> Vec<Finding> {
    let unnamed = Environment::unnamed(&machine.snapshot.os);
    let mut in_focus = machine.snapshot.environments_in_focus();
    let environment = in_focus.next().filter(|_| in_focus.next().is_none());
    let scope = Scope::new(machine, environment.unwrap_or(&unnamed), false);
    if machine.is_paste() { weigh_alone(&scope, paste, findings) } else { joined::weigh(&scope, paste, findings) }
}

/// Where the text is all that is known, its error comes before what its versions imply.
fn weigh_alone(scope: &Scope, paste: &Paste, mut findings: Vec<Finding>) -> Vec<Finding> {
    let known = known_messages(paste);
    let facts = |message| Facts { scope, paste, message };
    let mut explained =
        known.first().map_or_else(Vec::new, |(entry, message)| lead(&facts(message), entry, &mut findings));
    for (entry, message) in other_messages(&known) {
        let is_new =
            |candidate: &&Candidate| explained.iter().chain(&findings).all(|known| known.cause != candidate.cause);
        let facts = facts(message);
        if let Some(candidate) = facts.candidates(entry).into_iter().next().filter(is_new) {
            let other = candidate::finding(&facts, entry, candidate, false);
            explained.insert(explained.len().min(2), other);
        }
    }
    explained.extend(paste.messages.iter().filter_map(candidate::own));
    place(scope, &mut explained);
    explained.extend(findings);
    explained
}

type Known<'p> = (&'static Entry, &'p Message);

/// The messages of built-in entries, the leading one first.
fn known_messages(paste: &Paste) -> Vec<Known<'_>> {
    let built_in = paste.messages.iter().filter(|message| message.own.is_none());
    let mut known: Vec<_> = built_in.filter_map(|message| Some((catalogue::entry(&message.id)?, message))).collect();
    known.sort_by_key(|(entry, _)| entry.rank);
    known
}

/// Those after the leading one that get a word.
fn other_messages<'p>(known: &[Known<'p>]) -> impl Iterator<Item = Known<'p>> {
    let is_error = |(entry, _): &Known| entry.rank <= Rank::Error || entry.rank == Rank::Fallback;
    known.iter().copied().skip(1).filter(is_error).take(OTHERS_SHOWN)
}

/// What a message says of packages concerns the one environment in focus, if there is one.
fn place(scope: &Scope, findings: &mut [Finding]) {
    let Some(environment) = scope.machine.snapshot.environments_in_focus().find(|it| it.path == scope.environment.path)
    else {
        return;
    };
    for finding in findings.iter_mut().filter(|finding| finding.environment.is_none() && !finding.cause.is_of_machine())
    {
        finding.environment = Some(environment.path.clone());
    }
}

/// What the error of a package's failed test means. The test is known to be sound, so the program is never to blame;
/// and damage is left to the caller, who knows the files.
pub(crate) fn test_error(scope: &Scope, package: &Package, test: &TestResult) -> Option<Finding> {
    let number = test.outcome.code.map(|code| format!("CUDA error {code}"));
    let words = [Some(&package.name), test.outcome.detail.as_ref(), number.as_ref()];
    let text = words.into_iter().flatten().cloned().collect::<Vec<_>>().join("\n");
    let frames = vec![Frame { path: package.name.clone(), package: Some(package.name.clone()) }];
    let paste = Paste { messages: Catalogue::default().messages(&text), frames, ..Paste::default() };

    let known = paste.messages.iter().filter_map(|message| Some((catalogue::entry(&message.id)?, message)));
    let (entry, message) = known
        .filter(|(entry, _)| !matches!(entry.rank, Rank::Vague | Rank::Fallback | Rank::Harmless))
        .min_by_key(|(entry, _)| entry.rank)?;
    let facts = Facts { scope, paste: &paste, message };
    let mut candidates = facts.candidates(entry);
    candidates.retain(|candidate| candidate.cause != Cause::NotEnvironment);
    let first = candidates.first().filter(|first| first.cause != Cause::BrokenInstall)?;
    let finding =
        candidate::finding(&facts, entry, first, first.decides || candidates.len() == 1).severity(Severity::Error);
    Some(if finding.culprit.is_none() && !finding.cause.is_of_machine() { finding.culprit(package) } else { finding })
}

/// The findings that explain the leading message. Those of the rules that do are moved out of `findings`.
fn lead(facts: &Facts, entry: &Entry, findings: &mut Vec<Finding>) -> Vec<Finding> {
    let candidates = facts.candidates(entry);
    let Some(first) = candidates.first() else { return vec![candidate::harmless(facts, entry)] };
    if let Some(index) = findings.iter().position(|finding| confirms(facts, entry, finding)) {
        return vec![candidate::confirmed(facts, entry, findings.remove(index))];
    }

    let decided = facts.decides(first) || candidates.len() == 1 && entry.rank <= Rank::Error;
    let shown = candidates.iter().take(CAUSES_SHOWN).enumerate();
    let mut explained: Vec<_> =
        shown.map(|(index, candidate)| candidate::finding(facts, entry, candidate, decided && index == 0)).collect();
    if decided {
        // The answer stands alone as the error; the others are kept in mind.
        explained.iter_mut().skip(1).for_each(|finding| finding.severity = Severity::Note);
    }
    explained
}

/// Whether a finding of the rules explains the message.
fn confirms(facts: &Facts, entry: &Entry, finding: &Finding) -> bool {
    let Some(&first) = facts.candidates(entry).first() else { return false };
    if finding.environment.as_ref().is_some_and(|path| *path != facts.scope.environment.path) {
        return false;
    }
    match finding.severity {
        Severity::Error => {
            entry.causes.iter().any(|candidate| candidate.cause == finding.cause) || outranks(finding, entry, first)
        }
        Severity::Warning => {
            let names_failing = facts.failing_package().is_some_and(|name| finding.culprit.as_deref() == Some(name));
            finding.cause == first.cause
                || names_failing && finding.cause == Cause::PackageMismatch && entry.rank != Rank::Specific
        }
        Severity::Note => false,
    }
}

/// Whether a fault that the facts show is a better answer than anything that the message itself suggests.
fn outranks(finding: &Finding, entry: &Entry, first: &Candidate) -> bool {
    let stops_all_gpu_work = finding.environment.is_none()
        || finding.culprit.as_deref() == Some("torch")
            && matches!(finding.cause, Cause::GpuTooNew | Cause::GpuTooOld | Cause::DriverTooOld);
    let is_before_gpu_work = matches!(
        first.cause,
        Cause::LibraryMissing
            | Cause::LibraryShadowed
            | Cause::BrokenInstall
            | Cause::PageFile
            | Cause::HostCompiler
            | Cause::PackageMismatch
    );
    match entry.rank {
        Rank::Specific => false,
        Rank::Error => stops_all_gpu_work && !is_before_gpu_work,
        Rank::Vague | Rank::Warning | Rank::Fallback | Rank::Harmless => true,
    }
}

/// Whether the text says that something failed. Unknown words that a program logs in passing do not.
fn reports_failure(paste: &Paste) -> bool {
    const IN_PASSING: [&str; 7] = ["WARN", "Warn", "warning", "INFO", "DEBUG", "Debug", "[W"];
    paste.messages.iter().any(|message| match catalogue::entry(&message.id).map(|entry| entry.rank) {
        Some(Rank::Specific | Rank::Error | Rank::Vague) => true,
        Some(Rank::Fallback) => !IN_PASSING.iter().any(|level| message.text.contains(level)),
        Some(Rank::Warning | Rank::Harmless) | None => false,
    })
}

/// Whether the text holds a traceback or an error's line that is none of its known messages.
pub(crate) fn has_unknown_error(paste: &Paste) -> bool {
    let is_error = |clues: &[String]| clues.iter().any(|clue| clue == "error");
    is_error(&paste.clues) && !paste.messages.iter().any(|message| is_error(&Catalogue::default().clues(&message.text)))
}

/// Holds the rules' findings to what hearsay can show.
pub(crate) fn as_hearsay(paste: &Paste, mut findings: Vec<Finding>) -> Vec<Finding> {
    let has_error = reports_failure(paste);
    if paste.cuda_available == Some(true) {
        // A forward-compatibility library makes an old driver's number misleading.
        findings.retain(|finding| !matches!(finding.cause, Cause::DriverTooOld | Cause::CpuOnlyBuild));
    }
    for finding in &mut findings {
        finding.certainty = finding.certainty.max(Certainty::Likely);
        let is_fundamental = finding.culprit.as_deref() == Some("torch") && finding.cause != Cause::CpuOnlyBuild;
        let is_missed = finding.cause == Cause::CpuOnlyBuild && paste.cuda_available == Some(false);
        if finding.is_error() && !has_error && !is_fundamental && !is_missed {
            finding.severity = Severity::Warning;
            finding.evidence.push(t!("evidence-no-error-pasted").value);
        }
    }
    findings
}
