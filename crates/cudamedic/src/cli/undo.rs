//! `cudamedic undo` and `cudamedic repairs`.

use std::path::Path;
use std::process::ExitCode;

use clap::Args;
use cudamedic::repair::{Repair, RepairError, RepairOutcome, RepairState, Repairer};
use cudamedic_core::overview::Health;
use cudamedic_core::text::{sentences, t};
use indicatif::DecimalBytes;
use serde_json::json;

use super::findings::list;
use super::follow::Follower;
use super::output::{BOLD, DIM, Page, mark, print_error, print_json, print_warning, styled};
use super::{Refusal, ask, exit_status, scanner};

/// How many changed files are listed before the question.
const LISTED: usize = 20;

#[derive(Args)]
pub struct UndoArgs {
    /// The repair, as `cudamedic repairs` lists it; the last one by default
    id: Option<String>,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// Also overwrite what has changed since the repair. A copy of it is kept
    #[arg(long)]
    overwrite: bool,
    /// Print one JSON document
    #[arg(long, requires = "yes")]
    json: bool,
}

#[derive(Args)]
pub struct RepairsArgs {
    /// Delete this repair's backup, after which it cannot be undone
    #[arg(long, value_name = "ID")]
    delete: Option<String>,
    /// Delete it although it is half-done, its backup holds your edits, or its backup cannot be found
    #[arg(long, requires = "delete")]
    force: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

fn find(history: Vec<Repair>, id: &str) -> Result<Repair, Refusal> {
    let is_it = |repair: &Repair| repair.id.trim_start_matches('0') == id.trim_start_matches('0');
    Ok(history.into_iter().find(is_it).ok_or_else(|| t!("repair-unknown", id).value)?)
}

/// A half-done repair comes first. After a repair that rolled back, an earlier one is not what the user means.
fn last(history: &[Repair]) -> Option<&Repair> {
    let is_half_done = |repair: &&Repair| {
        matches!(repair.state, RepairState::Interrupted | RepairState::HalfUndone)
            && repair.environment.as_ref().is_none_or(|path| Path::new(path).exists())
    };
    let newest = history.first().filter(|repair| repair.state != RepairState::Undone);
    history.iter().find(is_half_done).or(newest).or_else(|| history.iter().find(|repair| repair.state.can_undo()))
}

pub fn undo(UndoArgs { id, yes, overwrite, json }: UndoArgs) -> Result<ExitCode, Refusal> {
    let repairer = Repairer::new(&scanner()?);
    let history = repairer.history();
    let repair = match &id {
        Some(id) => Some(find(history.clone(), id)?),
        None => last(&history).cloned(),
    };
    let (mut page, mut differs) = (Page::default(), false);
    let repair = match repair {
        None => {
            page.paragraph(0, "", &t!("undo-nothing").value);
            None
        }
        Some(repair) if matches!(repair.state, RepairState::RolledBack | RepairState::Undone) => {
            page.paragraph(0, "", &if id.is_some() { t!("undo-already") } else { t!("undo-left-nothing") }.value);
            let earlier = history.iter().find(|it| id.is_none() && it.state == RepairState::Done);
            earlier.inspect(|it| page.paragraph(0, "", &t!("undo-earlier", id = it.id, summary = it.summary).value));
            Some(repair)
        }
        Some(repair) if repair.state == RepairState::Unreadable => return Err(repair.summary.into()),
        Some(repair) => {
            describe(&mut page, &repair);
            if !yes {
                std::mem::take(&mut page).print()?;
                if !ask::confirm(t!("undo-question"))? {
                    return Err(t!("wizard-not-started").value.into());
                }
            }
            let undone = match take_back(&repairer, &repair.id, yes, overwrite) {
                Err(error) if matches!(error.downcast_ref(), Some(RepairError::Stuck(_))) => {
                    print_error(&error.to_string());
                    return Ok(exit_status(true));
                }
                undone => undone?,
            };
            say_undone(&mut page, &undone);
            differs = !undone.not_restored.is_empty();
            Some(undone)
        }
    };
    if json { print_json(&json!({"format": 1, "repair": repair})) } else { page.print() }?;
    Ok(exit_status(differs))
}

/// Asks before it overwrites what has changed since, which `yes` alone does not allow.
pub fn take_back(repairer: &Repairer, id: &str, yes: bool, overwrite: bool) -> Result<Repair, Refusal> {
    let undone = repairer.undo(id, overwrite, &Follower::start(false));
    if let Err(RepairError::Blocked(why)) = &undone
        && repairer.is_beyond_undo(id)
    {
        return Err(sentences([why, &t!("undo-how-to-delete", id).value]).into());
    }
    let Err(error @ RepairError::Changed(changed)) = &undone else { return Ok(undone?) };
    if yes {
        return Err(t!("undo-needs-overwrite", changed = error).value.into());
    }
    let mut page = Page::default();
    list(&mut page, t!("undo-changed"), first_of(changed));
    page.print()?;
    match ask::confirm(t!("undo-overwrite"))? {
        true => Ok(repairer.undo(id, true, &Follower::start(false))?),
        false => Err(t!("wizard-not-started").value.into()),
    }
}

fn first_of(names: &[String]) -> Vec<String> {
    let more = (names.len() > LISTED).then(|| t!("undo-and-more", count = names.len() - LISTED).value);
    names.iter().take(LISTED).cloned().chain(more).collect()
}

pub fn say_undone(page: &mut Page, repair: &Repair) {
    page.gap();
    if repair.not_restored.is_empty() {
        page.line(0, &format!("{} {}", mark(Health::Good), styled(BOLD, &t!("undo-done").value)));
    } else {
        page.line(0, &format!("{} {}", mark(Health::Warning), styled(BOLD, &t!("undo-partly").value)));
        list(page, t!("undo-differing"), first_of(&repair.not_restored));
    }
    repair.overwritten.iter().for_each(|path| page.paragraph(2, "", &t!("undo-kept", path).value));
}

pub fn repairs(RepairsArgs { delete, force, json }: RepairsArgs) -> Result<ExitCode, Refusal> {
    let (repairer, mut page) = (Repairer::new(&scanner()?), Page::default());
    if let Some(id) = &delete {
        let repair = find(repairer.history(), id)?;
        if let Some(reason) = reason_to_keep(&repair).filter(|_| !force) {
            return Err(reason.into());
        }
        repairer.delete(&repair.id)?;
        let deleted = match &repair.lost_backup {
            Some(path) => t!("repairs-deleted-without-backup", id = repair.id, path),
            None => t!("repairs-deleted", id = repair.id),
        };
        page.paragraph(0, "", &deleted.value);
    }
    let history = repairer.history();
    let listed = Vec::from_iter(history.iter().filter(|repair| !repair.left_nothing()));
    match delete {
        None if listed.is_empty() => page.paragraph(0, "", &t!("repairs-none").value),
        None => listed.iter().for_each(|repair| describe(&mut page, repair)),
        Some(_) => {}
    }
    if json { print_json(&json!({"format": 1, "repairs": history})) } else { page.print() }?;
    Ok(exit_status(false))
}

fn reason_to_keep(Repair { id, state, edits, lost_backup, .. }: &Repair) -> Option<String> {
    let reason = if let Some(path) = lost_backup {
        t!("repairs-backup-went-along", id, path)
    } else if matches!(state, RepairState::Interrupted | RepairState::HalfUndone) {
        t!("repairs-unfinished", id)
    } else if !edits.is_empty() {
        t!("repairs-holds-edits", id, files = cudamedic_core::text::list(first_of(edits)))
    } else {
        return None;
    };
    Some(reason.value)
}

fn describe(page: &mut Page, repair: &Repair) {
    let state = match (repair.state, repair.outcome) {
        (RepairState::Done, Some(RepairOutcome::Fixed)) => t!("repairs-fixed"),
        (RepairState::Done, Some(RepairOutcome::NotFixed)) => t!("repairs-not-fixed"),
        (RepairState::Done, Some(RepairOutcome::Reverted)) => t!("repairs-reverted"),
        (RepairState::Done, Some(RepairOutcome::Outdated)) => t!("repairs-outdated"),
        (RepairState::Done, _) => t!("repairs-done"),
        (RepairState::Running, _) => t!("repairs-running"),
        (RepairState::Abandoned, _) => t!("repairs-abandoned"),
        (RepairState::Interrupted, _) => t!("repairs-interrupted"),
        (RepairState::HalfUndone, _) => t!("repairs-half-undone"),
        (RepairState::RolledBack, _) => t!("repairs-rolled-back"),
        (RepairState::Undone, _) => t!("repairs-undone"),
        (RepairState::Unreadable, _) => t!("repairs-unreadable"),
    };
    let backup =
        (repair.backup_bytes > 0).then(|| t!("repairs-backup", size = DecimalBytes(repair.backup_bytes)).value);
    let facts = [repair.started.replace('T', " ").replace('Z', " UTC"), state.value].into_iter().chain(backup);
    page.gap();
    page.line(0, &format!("{}  {}", repair.id, styled(BOLD, &repair.summary)));
    let lines = repair.environment.clone().into_iter().chain([cudamedic_core::text::list(facts)]);
    lines.for_each(|line| page.line(repair.id.len() + 2, &styled(DIM, &line)));
    let changed = cudamedic_core::text::list(repair.changed_since.iter().map(|package| &package.name));
    let notes = [
        (!changed.is_empty()).then(|| t!("repairs-changed-since", packages = changed)),
        repair.environment_gone.then(|| t!("repairs-environment-gone", id = repair.id)),
        (!repair.edits.is_empty()).then(|| t!("repairs-has-edits", count = repair.edits.len())),
        (!repair.not_restored.is_empty()).then(|| t!("undo-partly")),
    ];
    notes.into_iter().flatten().for_each(|note| page.paragraph(repair.id.len() + 2, "", &note.value));
}

pub fn cut_off_notice(Repair { state, summary, .. }: &Repair) -> String {
    String::from(match state {
        RepairState::Abandoned => t!("wizard-cut-off-early", summary),
        RepairState::HalfUndone => t!("wizard-cut-off-undo", summary),
        _ => t!("wizard-cut-off", summary),
    })
}

/// What a scan finds in a half-changed environment means little.
pub fn warn_of_cut_off_repairs() -> Result<(), Refusal> {
    let history = Repairer::new(&scanner()?).history();
    history.iter().filter(|repair| repair.state.is_cut_off()).for_each(|repair| print_warning(&cut_off_notice(repair)));
    Ok(())
}
