//! The open file and the files that it names, with their unsaved edits and the history of those edits.
//!
//! An edited file has three texts: the *edit*, the *base* that the edit was made from, and the text *on disk*. If the
//! text on disk is the edit, there is nothing to save. If it is neither the edit nor the base, there is a conflict.

mod conflict;
mod saving;

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use lanescope_core::files::FilePath;

pub use self::conflict::{Conflict, ConflictKind};
pub use self::saving::{Relocation, ScenarioText};
use super::drafts::Draft;
use crate::lessons;

/// Changes to one file that follow each other this closely are undone together.
const UNDO_PAUSE: Duration = Duration::from_millis(800);

pub struct Document {
    /// The file that the user opened.
    pub opened: FilePath,
    pub draft: Draft,
    /// The text files that the last run read, and those with edits, as they were last seen on disk.
    on_disk: BTreeMap<FilePath, String>,
    /// The files that have been deleted or moved. Their last text stays in `on_disk`.
    gone: BTreeSet<FilePath>,
    undo: Vec<Draft>,
    redo: Vec<Draft>,
    last_change: Option<Change>,
}

/// The step of the history that a change of the scenario belongs to, however long after the last change it comes.
#[derive(Clone, Copy, Debug)]
pub enum UndoStep {
    Own,
    /// It goes on with the last change, as the later lanes of one drag do.
    Last,
}

struct Change {
    file: FilePath,
    time: Instant,
}

impl Document {
    pub fn new(opened: FilePath) -> Self {
        Self {
            draft: Draft::unedited(opened.clone()),
            opened,
            on_disk: BTreeMap::new(),
            gone: BTreeSet::new(),
            undo: Vec::new(),
            redo: Vec::new(),
            last_change: None,
        }
    }

    /// A document with the edits of an earlier window. One undo takes them back.
    pub fn restored(opened: FilePath, draft: Draft) -> Self {
        let mut document = Self::new(opened);
        document.undo.push(std::mem::replace(&mut document.draft, draft));
        document.reread_edited_files();
        document
    }

    /// The text of a file, with its unsaved edit if it has one.
    pub fn text(&self, file: &FilePath) -> Option<&str> {
        self.draft.edits.get(file).or(self.on_disk.get(file)).map(String::as_str)
    }

    /// Every file that has a [`text`](Self::text).
    pub fn files(&self) -> impl Iterator<Item = &FilePath> {
        let only_edited = self.draft.edits.keys().filter(|file| !self.on_disk.contains_key(file));
        self.on_disk.keys().chain(only_edited)
    }

    /// The file that has this name in a trace or an error.
    pub fn named(&self, name: &str) -> Option<&FilePath> {
        self.files().find(|file| file.name() == name)
    }

    pub fn has_edits(&self) -> bool {
        !self.draft.edits.is_empty()
    }

    /// Whether a path stands for a file on disk. That of the scenario generated for a bare shader does not, even if a
    /// file has its name.
    fn is_on_disk(&self, file: &FilePath) -> bool {
        let is_generated = file.is_scenario() && *file != self.opened;
        matches!(file, FilePath::Disk(_)) && !is_generated
    }

    fn edited_files_on_disk(&self) -> Vec<FilePath> {
        self.draft.edits.keys().filter(|file| self.is_on_disk(file)).cloned().collect()
    }

    /// Takes in the files that a run asked for, each with its text on disk if it has one.
    pub fn set_files_of_run(&mut self, files: BTreeMap<FilePath, Option<String>>) {
        self.on_disk.retain(|file, _| files.contains_key(file) || self.draft.edits.contains_key(file));
        self.gone.clear();
        for (file, text) in files {
            if self.is_on_disk(&file) || matches!(file, FilePath::BuiltIn(_)) {
                self.set_text_on_disk(file, text);
            }
        }
        self.reread_edited_files();
    }

    /// Takes in the text of the main file from a run that is still under way, so that it can be edited at once.
    pub fn learn_main_file(&mut self, text: &str) {
        if self.text(&self.draft.main_file).is_none() {
            self.on_disk.insert(self.draft.main_file.clone(), text.into());
        }
    }

    /// Reads each edited file as it is on disk. One that is there but cannot be read counts as changed.
    pub fn reread_edited_files(&mut self) {
        for file in self.edited_files_on_disk() {
            let text = text_on_disk(&file);
            self.set_text_on_disk(file, text);
        }
        self.drop_empty_edits();
    }

    fn set_text_on_disk(&mut self, file: FilePath, text: Option<String>) {
        self.gone.remove(&file);
        if let Some(text) = text {
            self.on_disk.insert(file, text);
        } else if self.text(&file).is_some() && is_missing(&file) {
            self.gone.insert(file);
        } else {
            self.on_disk.remove(&file);
        }
    }

    /// Text that is the same as the file on disk does not count as an edit.
    fn drop_empty_edits(&mut self) {
        let Draft { edits, bases, .. } = &mut self.draft;
        edits.retain(|file, text| self.on_disk.get(file) != Some(text));
        bases.retain(|file, _| edits.contains_key(file));
    }

    pub fn conflicts(&self) -> Vec<Conflict> {
        let mut conflicts = Vec::new();
        for file in self.files() {
            if let Some(kind) = self.conflict_kind(file) {
                conflicts.push(Conflict { file: file.clone(), kind, on_disk: self.on_disk.get(file).cloned() });
            }
        }
        conflicts
    }

    fn conflict_kind(&self, file: &FilePath) -> Option<ConflictKind> {
        if self.gone.contains(file) {
            return Some(ConflictKind::Gone);
        }
        if !self.draft.edits.contains_key(file) || !self.is_on_disk(file) {
            return None;
        }
        let Some(base) = self.draft.bases.get(file) else { return Some(ConflictKind::MaybeChanged) };
        if self.on_disk.get(file) == Some(base) { None } else { Some(ConflictKind::Changed) }
    }

    pub fn set_text(&mut self, file: FilePath, text: String) {
        let continues_last_change =
            self.last_change.as_ref().is_some_and(|change| change.file == file && change.time.elapsed() < UNDO_PAUSE);
        if !continues_last_change {
            self.undo.push(self.draft.clone());
        }
        self.redo.clear();

        let is_first_edit = self.draft.edits.insert(file.clone(), text).is_none();
        if is_first_edit && let Some(base) = self.on_disk.get(&file) {
            self.draft.bases.insert(file.clone(), base.clone());
        }
        self.last_change = Some(Change { file, time: Instant::now() });
        self.drop_empty_edits();
    }

    /// Sets the text of a scenario, and makes it the file that runs. It may have just been generated for a bare shader.
    pub fn set_scenario(&mut self, scenario: FilePath, text: String, step: UndoStep) {
        self.last_change = match step {
            UndoStep::Own => None,
            UndoStep::Last => Some(Change { file: scenario.clone(), time: Instant::now() }),
        };
        self.set_text(scenario.clone(), text);
        self.draft.main_file = scenario;
    }

    /// Drops the edits of one file, or of all.
    pub fn discard(&mut self, file: Option<&FilePath>) {
        self.undo.push(self.draft.clone());
        self.redo.clear();
        self.last_change = None;
        match file {
            Some(file) => self.draft.drop_edit(file),
            None => self.draft = Draft::unedited(self.opened.clone()),
        }
        self.drop_empty_edits();
    }

    pub fn undo(&mut self) {
        if let Some(earlier) = self.undo.pop() {
            self.redo.push(std::mem::replace(&mut self.draft, earlier));
        }
        self.last_change = None;
        self.reread_edited_files();
    }

    pub fn redo(&mut self) {
        if let Some(later) = self.redo.pop() {
            self.undo.push(std::mem::replace(&mut self.draft, later));
        }
        self.last_change = None;
        self.reread_edited_files();
    }
}

/// The text of a shader or a scenario with no edit. If it cannot be read, the run's error or a conflict shows that.
pub fn text_on_disk(file: &FilePath) -> Option<String> {
    match lessons::files().text(file) {
        Ok(source) => Some(source.text),
        Err(error) => {
            log::debug!("{}", error.message());
            None
        }
    }
}

fn is_missing(file: &FilePath) -> bool {
    matches!(file, FilePath::Disk(path) if !path.exists())
}
