//! The window's state and operations, with no toolkit in them.
//!
//! The page sends a [`Request`] and draws the newest [`View`]. A request only changes the `State`; the state then names
//! the jobs that are due, and each of those runs on a thread of its own and reports back to it.

mod asking;
mod comparing;
pub mod explanation;
mod facts;
mod folders;
mod jobs;
mod joined;
mod known;
mod mirror;
mod past;
mod pasted;
mod preferences;
mod present;
mod progress;
mod repairs;
mod request;
mod setting_up;
mod sharing;
mod state;
mod verify;
pub mod view;
mod wizard;
pub mod words;

use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use cudamedic_core::finding::Finding;
use cudamedic_system::Variables;

use crate::Scanner;
use crate::settings::SettingsFile;
use jobs::Machine;
pub use preferences::speak_users_language;
pub use request::Request;
use state::{Job, State};
pub use verify::judge;
pub use view::{FixResult, FixVerdict, NotChecked, View};
use view::{Notice, NoticeKind, Screen};
pub use wizard::bookmark::{Bookmark, removals_seen};

/// What the window needs of the desktop that it runs on. These may block; none is called on the caller's thread.
pub trait Desktop: Send + Sync + 'static {
    /// `None` when the user cancels.
    fn choose_folder(&self) -> Option<PathBuf>;
    /// `None` when the user cancels.
    fn choose_report_file(&self, suggested_name: &str) -> Option<PathBuf>;
    /// `None` when the user cancels.
    fn choose_log(&self) -> Option<PathBuf>;
    fn choose_set_up_folder(&self) -> Option<PathBuf> {
        self.choose_folder()
    }
    fn choose_notebook(&self) -> Option<PathBuf> {
        self.choose_log()
    }
    fn open_link(&self, url: &str) -> io::Result<()>;
}

/// A handle to one window's state. Only [`Window::next_view`] and [`Window::close`] block.
#[derive(Clone)]
pub struct Window(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    changed: Condvar,
    machine: Machine,
    settings: SettingsFile,
    desktop: Box<dyn Desktop>,
    /// Held while a dialog is open, so that a double click opens one.
    dialog: Mutex<()>,
    /// Held while it is written. Without a data folder there is none.
    bookmark_file: Mutex<Option<PathBuf>>,
    loading_repairs: Mutex<()>,
    recalling: Mutex<()>,
}

impl Window {
    /// Starts checking at once. `program` is the `cudamedic` command line, which makes the calls into the driver.
    pub fn open(program: PathBuf, desktop: impl Desktop) -> Self {
        let bookmark_file = Bookmark::file(&Variables::inherited(), cfg!(windows));
        speak_users_language();
        let mut state = State::default();
        state.language = cudamedic_core::text::language();
        if let Some(bookmark) = bookmark_file.as_deref().and_then(Bookmark::read) {
            state.resume(bookmark);
        }
        let window = Self(Arc::new(Shared {
            state: Mutex::new(state),
            changed: Condvar::new(),
            machine: Machine::new(program),
            settings: SettingsFile::locate(&Variables::inherited(), cfg!(windows)),
            desktop: Box::new(desktop),
            dialog: Mutex::default(),
            bookmark_file: Mutex::new(bookmark_file),
            loading_repairs: Mutex::default(),
            recalling: Mutex::default(),
        }));
        window.load_settings();
        window
    }

    /// Waits for a view with a revision above `after`. Changes that come faster than they are asked for are merged.
    /// The error is the message of a panic.
    pub fn next_view(&self, after: u64) -> Result<View, String> {
        let mut state = lock(&self.0.state);
        if after > 0 && !std::mem::replace(&mut state.is_drawn, true) {
            self.0.changed.notify_all();
        }
        let waited = self.0.changed.wait_while(state, |state| state.revision <= after);
        let state = waited.unwrap_or_else(PoisonError::into_inner).clone();
        catch_panic(|| state.view())
    }

    pub fn request(&self, request: Request) {
        match request {
            Request::Show { screen } => self.show(screen),
            Request::CheckAgain => self.update(State::check_again),
            Request::Select { path } => self.select(path),
            Request::TestEnvironment => self.update(State::test_selected),
            Request::AddFolder => self.with_dialog(Self::ask_for_folder),
            Request::AddNotebook => self.with_dialog(Self::ask_for_notebook),
            Request::RemoveFolder { path } => self.in_background(move |window| window.remove_folder(&path)),
            Request::Share { format, keep_private } => self.update(|state| state.share(format, keep_private)),
            Request::SaveReport => self.with_dialog(Self::save_report),
            Request::CloseSharing => self.update(|state| state.sharing = None),
            Request::OpenToCompare { slot } => self.with_dialog(move |window| window.ask_for_report(slot)),
            Request::CompareWithThisComputer => self.update(|state| state.slots.use_this_computer()),
            Request::CompareExplained => self.update(State::compare_explained),
            Request::SetLanguage { language } => self.in_background(move |window| window.set_language(language)),
            Request::OpenWizard { id } => self.in_background(move |window| window.open_wizard(&id)),
            Request::ChooseFix { index } => self.update(|state| state.choose_fix(index)),
            Request::SetByHand { by_hand } => self.update(|state| state.set_by_hand(by_hand)),
            Request::TurnTo { at } => self.update(|state| state.turn_to(at)),
            Request::LookAgain => self.update(State::look_again),
            Request::StartRepair { accepted } => self.update(|state| state.start_repair(&accepted)),
            Request::CancelRepair => self.update(State::cancel_repair),
            Request::TryAnotherFix => self.update(State::try_another_fix),
            Request::FinishRepair { id } => self.update(|state| state.finish_repair(&id)),
            Request::Undo { id, overwrite } => self.undo(id, overwrite),
            Request::DismissUndo => self.update(State::dismiss_undo),
            Request::DeleteRepair { id } => self.in_background(move |window| window.delete_repair(&id)),
            Request::TickForSetUp { offer, ticked } => self.tick_for_set_up(offer, ticked),
            Request::ChooseSetUpFolder => self.with_dialog(Self::ask_where_to_set_up),
            Request::SetUpSelected => self.set_up_selected(),
            Request::PreviewSetUp => self.preview_set_up_again(),
            Request::StartSetUp { accepted } => self.start_set_up(&accepted),
            Request::CancelSetUp => self.update(State::cancel_set_up),
            Request::SetUpAnother => self.set_up_another(),
            Request::SetMirror { url } => self.set_mirror(&url),
            Request::VerifyFix => self.update(State::verify_fix),
            Request::CloseWizard => self.update(State::close_wizard),
            Request::OpenLink { url } => self.in_background(move |window| window.open_link(&url)),
            Request::Explain { text, long_paste, replaces_all } => self.explain_text(text, long_paste, replaces_all),
            Request::EditText { text } => self.update(|state| state.pasted.edit(text)),
            Request::RemoveAttachment { index } => self.remove_attachment(index),
            Request::OpenLog => self.with_dialog(Self::ask_for_log),
            Request::ClearExplanation => self.update(|state| state.pasted.clear()),
            Request::JoinError => self.in_background(Self::join_error),
            Request::ForgetError => self.update(|state| state.joined = None),
            Request::Search { query } => self.search(query),
            Request::CheckInstallation { text } => self.in_background(move |window| window.check_typed(&text)),
            Request::ChooseToCheck => self.with_dialog(Self::ask_for_node),
            Request::ForgetInstallation => self.update(|state| state.questions.forget_installation()),
            Request::CheckCompiling => self.update(State::ask_about_compiling),
            Request::Dismiss { kind } => self.update(|state| state.dismiss(kind)),
        }
    }

    /// Cancels a repair, waits until it is rolled back or an undo has ended, and saves the wizard's place. After this
    /// no job starts, and the program can end.
    pub fn close(&self) {
        self.update(|state| state.closing = true);
        let waited =
            self.0.changed.wait_while(lock(&self.0.state), |state| state.is_changing() || state.questions.is_running());
        let has_place = waited.unwrap_or_else(PoisonError::into_inner).has_bookmarked;
        if has_place {
            self.save_bookmark();
        }
    }

    /// Something is dragged over the window, or no longer.
    pub fn set_dragging(&self, dragging: bool) {
        self.update(|state| state.dragging = dragging);
    }

    /// Adds or explains what the user dropped on the window, unless the wizard, an undo or a report is on show.
    pub fn drop_paths(&self, paths: Vec<PathBuf>) {
        self.set_dragging(false);
        let State { wizard, undoing, sharing, screen, .. } = self.state();
        if wizard.is_none() && undoing.is_none() && sharing.is_none() {
            self.in_background(move |window| match &paths[..] {
                [folder] if screen == Screen::SetUp && folder.is_dir() => window.set_up_in(folder),
                _ => window.take_dropped(paths),
            });
        }
    }

    fn show(&self, screen: Screen) {
        self.update(|state| state.screen = screen);
        if screen == Screen::Repairs {
            self.in_background(Self::load_repairs);
        }
    }

    fn open_wizard(&self, id: &str) {
        if let Some(wizard) = self.state().wizard_for(id) {
            self.update(|state| state.open_wizard(wizard));
        }
    }

    fn open_link(&self, url: &str) {
        let opened = match self.state().wizard.is_some_and(|wizard| offers_link(&wizard.finding, url)) {
            true => self.0.desktop.open_link(url),
            false => Err(io::Error::other("it is not one of this fix's https links")),
        };
        if let Err(error) = opened {
            self.notify(Notice::failure(NoticeKind::LinkNotOpened, url, error));
        }
    }

    /// A copy, which is cheap: the snapshot in it is shared.
    fn state(&self) -> State {
        lock(&self.0.state).clone()
    }

    /// That of the last check, with its variables.
    fn scanner(&self) -> Arc<Scanner> {
        let scanner = lock(&self.0.state).scanner.clone();
        scanner.unwrap_or_else(|| self.0.machine.fresh_scanner().into())
    }

    /// Changes the state, wakes whoever waits for a view, and starts the jobs that have become due.
    fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = lock(&self.0.state);
        let answer = change(&mut state);
        state.follow_questions();
        let (jobs, has_moved) = (state.due_jobs(), state.bookmark_has_moved());
        state.revision += 1;
        drop(state);
        self.0.changed.notify_all();
        for job in jobs {
            self.start(job);
        }
        if has_moved {
            self.in_background(Self::save_bookmark);
        }
        answer
    }

    fn start(&self, job: Job) {
        self.in_background(move |window| window.supervise(&job, || window.run(&job)));
    }

    fn supervise(&self, job: &Job, work: impl FnOnce()) {
        if let Err(reason) = catch_panic(work) {
            self.update(|state| state.fail(job, reason));
        }
    }

    fn notify(&self, notice: Notice) {
        self.update(|state| state.notify(notice));
    }

    fn with_dialog(&self, work: impl FnOnce(&Self) + Send + 'static) {
        self.in_background(move |window| {
            if let Ok(_open) = window.0.dialog.try_lock() {
                work(window);
            }
        });
    }

    fn in_background(&self, work: impl FnOnce(&Self) + Send + 'static) {
        let window = self.clone();
        thread::spawn(move || work(&window));
    }
}

fn offers_link(finding: &Finding, url: &str) -> bool {
    let mut steps = finding.fixes.iter().flat_map(|fix| &fix.steps);
    url.starts_with("https://") && steps.any(|step| step.link.as_deref() == Some(url))
}

/// A job's panic is reported as its failure, and must not take the lock with it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str);
        message.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or("an unknown fault").to_owned()
    })
}

#[cfg(test)]
mod tests {
    use cudamedic_core::finding::Step;

    use super::*;
    use view::Check;

    struct NoDesktop;

    impl Desktop for NoDesktop {
        fn choose_folder(&self) -> Option<PathBuf> {
            None
        }

        fn choose_report_file(&self, _: &str) -> Option<PathBuf> {
            None
        }

        fn choose_log(&self) -> Option<PathBuf> {
            None
        }

        fn open_link(&self, url: &str) -> io::Result<()> {
            panic!("{url} was opened")
        }
    }

    /// A window whose first check has been handed out, and is not run.
    fn idle_window() -> (Window, Job) {
        let mut state = State::default();
        let job = state.due_jobs().remove(0);
        let shared = Shared {
            state: Mutex::new(state),
            changed: Condvar::new(),
            machine: Machine::new(PathBuf::new()),
            settings: SettingsFile::locate(&Variables::empty(false), false),
            desktop: Box::new(NoDesktop),
            dialog: Mutex::default(),
            bookmark_file: Mutex::default(),
            loading_repairs: Mutex::default(),
            recalling: Mutex::default(),
        };
        (Window(Arc::new(shared)), job)
    }

    #[test]
    fn a_panic_in_a_job_becomes_its_failure_also_with_the_state_locked() {
        let (window, job) = idle_window();
        window.supervise(&job, || window.update(|_| panic!("out of {}", String::from("range"))));
        assert_eq!(window.next_view(0).unwrap().check, Check::Failed { reason: "out of range".into() });
    }

    #[test]
    fn only_the_https_links_of_the_fix_are_opened() {
        let mut finding = verify::tests::finding();
        let step = |link: &str| Step { link: Some(link.into()), ..Step::default() };
        finding.fixes[0].steps = vec![step("https://example.org/a"), step("file:///tmp/a")];
        assert!(offers_link(&finding, "https://example.org/a"));
        assert!(!offers_link(&finding, "https://example.org/b"));
        assert!(!offers_link(&finding, "file:///tmp/a"));

        let (window, _) = idle_window();
        window.open_link("https://example.org/a");
        assert_eq!(window.next_view(0).unwrap().notices[0].kind, NoticeKind::LinkNotOpened);
    }
}
