//! Explains what the user pastes, opens or drops. None of it waits for the check.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cudamedic_collect::python::notebook::Notebook;
use cudamedic_collect::{Host, python};
use cudamedic_core::t;
use cudamedic_intake::DecodeError;
use cudamedic_system::{Variables, files};

use super::explanation::{Answer, Attachment, Explaining, Explanation};
use super::view::{Notice, NoticeKind, Screen};
use super::{Window, catch_panic};
use crate::{ExplainError, Explainer, MAX_PASTE_BYTES, Report};

const SKIPPED_SHOWN: usize = 5;

#[derive(Debug, Clone, Default)]
pub(super) struct Pasted {
    round: u64,
    /// Counts the explanations that were asked for. Only the last one's answer is taken.
    asked: u64,
    /// What the box holds.
    typed: Arc<str>,
    parts: Vec<Part>,
    answer: Option<Answer>,
    /// What was read, while `answer` is its explanation.
    source: Option<Arc<Source>>,
}

/// A paste, a log or a saved report, as it was read.
#[derive(Debug, Clone)]
pub(super) struct Source {
    /// That of its file, where it is one file.
    name: Option<String>,
    pub report: Report,
    /// Null for a saved report alone, which holds no more of the text than it needs.
    pub text: Option<Arc<str>>,
}

impl Source {
    pub fn name(&self) -> String {
        self.name.clone().unwrap_or_else(|| t!("window-pasted-report").value)
    }
}

#[cfg(test)]
impl From<Report> for Source {
    fn from(report: Report) -> Self {
        Self { name: None, report, text: None }
    }
}

/// An attachment with its text.
#[derive(Debug, Clone)]
struct Part {
    attachment: Attachment,
    /// Null for a paste.
    file: Option<PathBuf>,
    text: Arc<str>,
    is_report: bool,
}

impl Part {
    /// The error is a refusal.
    fn new(file: Option<&Path>, text: Arc<str>) -> Result<Self, Answer> {
        let name = file.map(file_name);
        let refusal = |reason| Answer::Refused { name: name.clone(), reason };
        if text.trim().is_empty() {
            return Err(refusal(ExplainError::Empty.to_string()));
        }
        let is_report = Report::open(&text).map_err(|why| refusal(why.to_string()))?.is_some();
        let attachment = Attachment { name, lines: text.lines().count() };
        Ok(Self { attachment, file: file.map(Path::to_owned), text, is_report })
    }

    fn read(path: &Path) -> Result<Self, Answer> {
        let text = read_text(path).map_err(|reason| Answer::Refused { name: Some(file_name(path)), reason })?;
        Self::new(Some(path), text.into())
    }

    /// A file is there once, and so is a saved report.
    fn replaces(&self, earlier: &Part) -> bool {
        self.file.is_some() && self.file == earlier.file || self.is_report && earlier.is_report
    }
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// The error says why the file is refused.
pub(super) fn read_text(path: &Path) -> Result<String, String> {
    // One byte more than the limit is enough to know that there is too much.
    let bytes = files::read_start(path, MAX_PASTE_BYTES as u64 + 1).map_err(|why| why.to_string())?;
    cudamedic_intake::decode(&bytes).map_err(|why| why.to_string())
}

impl Pasted {
    pub fn view(&self) -> Explaining {
        Explaining {
            round: self.round,
            max_bytes: MAX_PASTE_BYTES,
            attachments: self.parts.iter().map(|part| part.attachment.clone()).collect(),
            answer: self.answer.clone(),
        }
    }

    pub fn explanation(&self) -> Option<&Explanation> {
        match &self.answer {
            Some(Answer::Explained { explanation }) => Some(explanation),
            _ => None,
        }
    }

    /// What was read, if it holds an error that may have happened on this computer.
    pub fn joinable(&self) -> Option<Arc<Source>> {
        self.source.clone().filter(|_| self.explanation().is_some_and(|explanation| explanation.joinable))
    }

    pub fn source(&self) -> Option<&Source> {
        self.source.as_deref()
    }

    /// In the present language. A refusal cannot be worded again, and goes.
    pub fn diagnose_again(&mut self) {
        self.answer.take_if(|answer| matches!(answer, Answer::Refused { .. }));
        if let Some(Source { report, .. }) = self.source.as_mut().map(Arc::make_mut) {
            report.diagnose_again();
            self.answer = Some(Answer::Explained { explanation: Explanation::new(report).into() });
        }
    }

    pub fn clear(&mut self) {
        *self = Self { round: self.round + 1, asked: self.asked + 1, ..Self::default() };
    }

    /// An answer must not outlive the text that it is about.
    pub fn edit(&mut self, text: String) {
        if *self.typed != text {
            self.typed = text.into();
            self.asked += 1;
            (self.answer, self.source) = (None, None);
        }
    }

    fn attach(&mut self, part: Part) {
        self.parts.retain(|earlier| !part.replaces(earlier));
        self.parts.push(part);
    }

    /// `None` when there is nothing to explain.
    fn ask(&mut self) -> Option<Question> {
        let is_empty = self.parts.is_empty() && self.typed.trim().is_empty();
        (self.answer, self.source) = ((!is_empty).then_some(Answer::Reading), None);
        self.asked += 1;
        (!is_empty).then(|| Question { number: self.asked, typed: self.typed.clone(), parts: self.parts.clone() })
    }

    /// The box and the attachments stay, and can be explained again.
    fn replace_answer(&mut self, answer: Answer) {
        self.asked += 1;
        (self.answer, self.source) = (Some(answer), None);
    }

    fn finish(&mut self, question: &Question, outcome: Result<(Source, Explanation), Answer>) {
        match outcome {
            _ if question.number != self.asked => {}
            Ok((source, explanation)) => {
                self.source = Some(source.into());
                self.answer = Some(Answer::Explained { explanation: explanation.into() });
            }
            Err(refusal) => self.replace_answer(refusal),
        }
    }
}

/// The box and the attachments, as they were when an explanation was asked for.
struct Question {
    number: u64,
    typed: Arc<str>,
    parts: Vec<Part>,
}

impl Window {
    /// `replaces_all`: the user selected everything before they pasted, so earlier long pastes go.
    pub(super) fn explain_text(&self, text: String, long_paste: Option<String>, replaces_all: bool) {
        // A saved report leaves the box, where what is typed next would pass for the words around it.
        let report = Part::new(None, text.as_str().into()).ok().filter(|part| part.is_report);
        let long_paste = long_paste.map(|text| Part::new(None, text.into()));
        self.update(|state| {
            let pasted = &mut state.pasted;
            pasted.edit(text);
            pasted.parts.retain(|part| !replaces_all || part.file.is_some());
            if let Some(report) = report {
                (pasted.typed, pasted.round) = (Arc::default(), pasted.round + 1);
                pasted.attach(report);
            }
        });
        self.attach_and_explain(Vec::from_iter(long_paste));
    }

    pub(super) fn remove_attachment(&self, index: usize) {
        self.update(|state| {
            if index < state.pasted.parts.len() {
                state.pasted.parts.remove(index);
            }
        });
        self.attach_and_explain(Vec::new());
    }

    pub(super) fn ask_for_log(&self) {
        if let Some(path) = self.0.desktop.choose_log() {
            self.explain_files(&[path]);
        }
    }

    /// Adds the folders, Pythons and notebooks among `paths`, and explains the other files together, or compares them.
    pub(super) fn take_dropped(&self, paths: Vec<PathBuf>) {
        if self.state().screen == Screen::BeforeInstall {
            return self.check_paths(&paths);
        }
        let host = Host::new(Variables::inherited(), None);
        let is_environment = |path: &PathBuf| path.is_dir() || python::locate(&host, path).is_ok();
        let (environments, mut logs): (Vec<_>, Vec<_>) = paths.into_iter().partition(is_environment);
        let notebooks = environments.iter().filter(|path| python::notebook::is_notebook(path));
        logs.extend(notebooks.filter(|path| Notebook::read(path).is_ok_and(|it| it.shows_an_error())).cloned());
        if !environments.is_empty() {
            self.add_folders(&environments);
        }
        if self.state().screen == Screen::Compare {
            self.compare_files(&logs);
        } else if !logs.is_empty() {
            self.explain_files(&logs);
        }
    }

    /// Files are added to what is there.
    fn explain_files(&self, paths: &[PathBuf]) {
        self.update(|state| {
            state.screen = Screen::Explain;
            state.pasted.replace_answer(Answer::Reading);
        });
        self.attach_and_explain(paths.iter().map(|path| Part::read(path)).collect());
    }

    fn attach_and_explain(&self, parts: Vec<Result<Part, Answer>>) {
        let question = self.update(|state| {
            let mut refusal = None;
            for part in parts {
                match part {
                    Ok(part) => state.pasted.attach(part),
                    Err(refused) => refusal = refusal.or(Some(refused)),
                }
            }
            if let Some(refusal) = refusal {
                state.pasted.replace_answer(refusal);
                return None;
            }
            state.pasted.ask()
        });
        let Some(question) = question else { return };
        self.in_background(move |window| {
            let outcome = catch_panic(|| window.explain(&question));
            let outcome = outcome.unwrap_or_else(|reason| Err(Answer::Refused { name: None, reason }));
            window.update(|state| state.pasted.finish(&question, outcome));
        });
    }

    fn explain(&self, Question { typed, parts, .. }: &Question) -> Result<(Source, Explanation), Answer> {
        let name = parts.first().filter(|_| parts.len() == 1).and_then(|part| part.attachment.name.clone());
        let refusal = |why: ExplainError| Answer::Refused { name: name.clone(), reason: why.to_string() };
        let texts = Vec::from_iter(parts.iter().map(|part| &*part.text).chain([&**typed]));
        if texts.iter().map(|text| text.len()).sum::<usize>() > MAX_PASTE_BYTES {
            return Err(refusal(DecodeError::TooLarge.into()));
        }
        let report = self.load_explainer().explain_together(&texts).map_err(refusal)?;
        let pasted = parts.iter().filter(|part| !part.is_report).map(|part| &*part.text).chain([&**typed]);
        let pasted = Vec::from_iter(pasted).join("\n");
        let (explanation, text) = (Explanation::new(&report), (!pasted.trim().is_empty()).then(|| pasted.into()));
        Ok((Source { name, report, text }, explanation))
    }

    /// Reads the user's entries afresh, since they may be at work on one, and tells which were skipped.
    pub(super) fn load_explainer(&self) -> Explainer {
        let explainer = Explainer::load(&Variables::inherited());
        let skipped = explainer.skipped();
        let lines = Vec::from_iter(skipped.iter().take(SKIPPED_SHOWN).map(|gap| format!("{}: {}", gap.what, gap.why)));
        let notice = Notice::failure(NoticeKind::EntriesSkipped, skipped.len().to_string(), lines.join("\n"));
        self.update(|state| if skipped.is_empty() { state.dismiss(notice.kind) } else { state.notify(notice) });
        explainer
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_that_comes_after_a_later_question_or_a_clearing_is_dropped() {
        let refusal = || Err(Answer::Refused { name: None, reason: String::new() });
        let mut pasted = Pasted::default();
        pasted.edit("error".into());
        let (first, second) = (pasted.ask().unwrap(), pasted.ask().unwrap());
        pasted.finish(&first, refusal());
        assert!(matches!(pasted.answer, Some(Answer::Reading)));
        pasted.clear();
        pasted.finish(&second, refusal());
        assert!(pasted.answer.is_none());
    }
}
