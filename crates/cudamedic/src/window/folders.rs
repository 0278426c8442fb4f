//! The folders that the user adds, in which environments are looked for besides the usual places.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use cudamedic_collect::python::notebook::is_notebook;
use cudamedic_core::snapshot::Environment;
use cudamedic_core::text::{list, t};

use super::view::{Notice, NoticeKind};
use super::{Window, catch_panic};
use crate::repair::RepairState;
use crate::settings::{Settings, SettingsError};
use crate::{LocateError, Scanner};

impl Window {
    /// The first change of the state, and so what starts the first check.
    pub(super) fn load_settings(&self) {
        let loaded = self.0.settings.load().map_err(|error| self.settings_notice(error));
        self.update(|state| match loaded {
            Ok(settings) => {
                (state.folders, state.mirror.saved) = (settings.folders, settings.torch_index);
                state.selected_before = settings.selected;
            }
            Err(notice) => state.notify(notice),
        });
    }

    pub(super) fn select(&self, path: String) {
        self.update(|state| state.select(path));
        // The selection is no worse for settings that cannot be saved.
        self.in_background(|window| {
            _ = window.0.settings.change(|settings| settings.selected = window.state().selected)
        });
    }

    pub(super) fn ask_for_folder(&self) {
        if let Some(folder) = self.0.desktop.choose_folder() {
            self.add_folders(&[folder]);
        }
    }

    pub(super) fn ask_for_notebook(&self) {
        if let Some(notebook) = self.0.desktop.choose_notebook() {
            self.add_folders(&[notebook]);
        }
    }

    pub(super) fn add_folders(&self, paths: &[PathBuf]) {
        self.update(|state| {
            state.adding_folder = true;
            state.dismiss(NoticeKind::FolderHasNoPython);
            state.dismiss(NoticeKind::FolderNotAdded);
        });
        let scanner = self.scanner();
        for path in paths {
            let folder = path.display().to_string();
            match environments_in(&scanner, path, &folder) {
                Ok(environments) => self.add_folder(&scanner, folder, environments),
                Err(notice) => self.notify(notice),
            }
        }
        self.update(|state| state.adding_folder = false);
    }

    /// A project, its `.venv` and its `bin` stand for one environment, so only the widest of them is kept. A notebook
    /// tells more than its environment does, and always is.
    fn add_folder(&self, scanner: &Scanner, folder: String, environments: Vec<String>) {
        let mut is_covered = false;
        let mut narrower = Vec::new();
        let says_more = |path: &String| is_notebook(Path::new(path));
        for known in self.state().folders.into_iter().filter(|known| !says_more(known) && !says_more(&folder)) {
            let Ok(theirs) = environments_in(scanner, Path::new(&known), &known) else { continue };
            if environments.iter().all(|path| theirs.contains(path)) {
                is_covered = true;
            } else if theirs.iter().all(|path| environments.contains(path)) {
                narrower.push(known);
            }
        }
        let add_to = |folders: &mut Vec<String>| {
            folders.retain(|known| !narrower.contains(known));
            if !is_covered && !folders.contains(&folder) {
                folders.push(folder.clone());
            }
        };
        self.change_settings(|settings| add_to(&mut settings.folders));
        self.update(|state| {
            add_to(&mut state.folders);
            state.find_and_select(environments);
        });
    }

    pub(super) fn remove_folder(&self, folder: &str) {
        if !self.state().folders.iter().any(|known| known == folder) {
            return;
        }
        let environments = environments_in(&self.scanner(), Path::new(folder), folder).unwrap_or_default();
        self.change_settings(|settings| settings.folders.retain(|known| known != folder));
        self.update(|state| state.forget_folder(folder, environments));
    }

    /// Names the added folders that have been moved or emptied, whose environments would otherwise just vanish.
    pub(super) fn tell_of_empty_folders(&self, scanner: &Scanner, found: &[Environment]) {
        let mut empty = self.state().folders;
        empty.retain(|folder| !found.iter().any(|environment| Path::new(&environment.path).starts_with(folder)));
        empty.retain(|folder| scanner.locate(Path::new(folder)).is_err());
        // An undo has taken away the environments that a set-up made, and the user knows.
        let repairs = self.state().repairs.unwrap_or_default();
        let is_undone = |folder: &mut String| {
            repairs.iter().any(|it| it.state == RepairState::Undone && it.environment.as_ref() == Some(folder))
        };
        for folder in Vec::from_iter(empty.extract_if(.., is_undone)) {
            self.change_settings(|settings| settings.folders.retain(|known| *known != folder));
            self.update(|state| state.folders.retain(|known| *known != folder));
        }
        if empty.is_empty() {
            self.update(|state| state.dismiss(NoticeKind::FolderGone));
        } else {
            self.notify(Notice { kind: NoticeKind::FolderGone, subject: list(&empty), reason: None });
        }
    }

    pub(super) fn change_settings(&self, change: impl FnOnce(&mut Settings)) {
        if let Some(kept) = self.0.settings.set_aside_if_damaged() {
            self.update(|state| {
                state.dismiss(NoticeKind::SettingsDamaged);
                state.notify(Notice {
                    kind: NoticeKind::SettingsSetAside,
                    subject: kept.display().to_string(),
                    reason: None,
                });
            });
        }
        if let Err(error) = self.0.settings.change(change) {
            self.notify(self.settings_notice(error));
        }
    }

    fn settings_notice(&self, error: SettingsError) -> Notice {
        let kind = match error {
            SettingsError::Damaged(_) | SettingsError::Unreadable(_) => NoticeKind::SettingsDamaged,
            SettingsError::Newer(_) => NoticeKind::SettingsNewer,
            SettingsError::NoHome | SettingsError::Write(_) => NoticeKind::SettingsNotSaved,
        };
        Notice::failure(kind, self.0.settings.path().display().to_string(), error)
    }
}

/// The paths of the environments in a folder, whose path as text is `folder`.
fn environments_in(scanner: &Scanner, path: &Path, folder: &str) -> Result<Vec<String>, Notice> {
    let refusal = |reason: &dyn Display| Notice::failure(NoticeKind::FolderNotAdded, folder, reason);
    if path != Path::new(folder) {
        return Err(refusal(&t!("window-not-unicode")));
    }
    match catch_panic(|| scanner.locate(path)).map_err(|reason| refusal(&reason))? {
        Ok(found) => Ok(found.into_iter().map(|environment| environment.path).collect()),
        Err(LocateError::NoEnvironment(_) | LocateError::NotPython(_)) => {
            Err(Notice { kind: NoticeKind::FolderHasNoPython, subject: folder.into(), reason: None })
        }
        Err(error) => Err(refusal(&error)),
    }
}
