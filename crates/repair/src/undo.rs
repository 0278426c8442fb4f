//! Takes a repair back.

use std::fs;

use cudamedic_core::text::{list, t};

use crate::error::At;
use crate::journal::{Journal, Phase};
use crate::since::{Since, check_backup};
use crate::swap::{Changes, Swap, remove_tree};
use crate::watch::{Event, Stage, Watch};
use crate::workshop::Workshop;
use crate::{Repair, RepairError, Store};

impl Store {
    /// Restores every file and variable that a repair changed. What has changed since is an error, unless `overwrite`.
    pub fn undo(&self, id: &str, overwrite: bool, watch: &dyn Watch) -> Result<Repair, RepairError> {
        self.work_on(id, |journal| take_back(journal, overwrite, watch))
    }

    /// Whether an undo is refused because the backup or what it belongs to is gone.
    pub fn is_beyond_undo(&self, id: &str) -> bool {
        self.work_on(id, |journal| Ok(check_backup(&journal, &journal.changes()?, false).is_err())).unwrap_or(false)
    }
}

fn take_back(mut journal: Journal, overwrite: bool, watch: &dyn Watch) -> Result<Repair, RepairError> {
    if matches!(journal.phase, Phase::Undone | Phase::RolledBack) {
        return Ok(journal.repair());
    }
    watch.event(Event::Stage(Stage::Restoring));
    let workshop = reopen_workshop(&journal)?;
    let end = if journal.phase == Phase::Fetching { Phase::RolledBack } else { Phase::Undone };
    if !matches!(journal.phase, Phase::Fetching | Phase::Clearing) {
        let changes = journal.changes()?;
        let since = Since::find(&journal, &changes)?;
        if !since.names.is_empty() && !overwrite {
            return Err(RepairError::Changed(since.names));
        }
        restore(&mut journal, &changes, &since)?;
    }
    close(&mut journal, workshop, end)?;
    Ok(journal.repair())
}

/// An undo must work on a full disk, so it does without a workshop that it cannot make.
pub(crate) fn reopen_workshop(journal: &Journal) -> Result<Option<Workshop>, RepairError> {
    let Some(root) = &journal.head.root else { return Ok(None) };
    match Workshop::open(root) {
        Err(error) if Workshop::is_in_use(root) => Err(error),
        opened => Ok(opened.ok()),
    }
}

pub(crate) fn restore(journal: &mut Journal, changes: &Changes, since: &Since) -> Result<(), RepairError> {
    let keep = journal.keep(changes);
    let mut steps = || {
        journal.enter(Phase::Restoring)?;
        // On a full disk this makes the room that the old folders need.
        _ = remove_tree(&keep.join(Swap::NEW));
        since.save(journal, changes)?;
        let swap = Swap { changes, keep: &keep };
        swap.back(&since.adopted)?;
        journal.head.not_restored = swap.differences(&since.adopted);
        if !journal.head.not_restored.is_empty() {
            journal.save()?;
        }
        journal.enter(Phase::Clearing)
    };
    steps().map_err(RepairError::stuck)
}

/// Deletes the downloads and the empty backup of a repair that has left nothing changed, and the environment
/// if it made that.
pub(crate) fn close(journal: &mut Journal, workshop: Option<Workshop>, end: Phase) -> Result<(), RepairError> {
    for keep in journal.keeps() {
        for folder in [Swap::OLD, Swap::NEW].map(|name| keep.join(name)) {
            remove_tree(&folder).at(&folder).map_err(RepairError::stuck)?;
        }
        _ = fs::remove_dir(keep);
    }
    drop(workshop);
    if let Some(made) = &journal.head.made {
        let others = made.take_away().map_err(RepairError::stuck)?;
        if !others.is_empty() {
            let path = journal.head.environment.clone().unwrap_or_default();
            journal.head.not_restored.push(t!("setup-kept", path, packages = list(others)).value);
            journal.save().map_err(RepairError::stuck)?;
        }
    }
    journal.enter(end).map_err(RepairError::stuck)
}
