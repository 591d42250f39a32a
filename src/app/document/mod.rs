//! The open file, its unsaved edits, and their history.

mod saving;

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use super::drafts::Draft;
use crate::lessons;
use lanescope_core::files::FilePath;

/// Changes to one file that follow each other this closely are undone together.
const PAUSE: Duration = Duration::from_millis(800);

/// A file on disk that is not as the window took it to be.
#[derive(Clone, Debug, PartialEq)]
pub struct Conflict {
    pub file: FilePath,
    pub kind: ConflictKind,
    /// What a save would replace. A second change on disk is thus another conflict.
    on_disk: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConflictKind {
    /// It changed after its edit began.
    Changed,
    /// Its edit comes from a draft that does not say what it was made from.
    MaybeChanged,
    Gone,
}

impl std::fmt::Display for Conflict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let what = match self.kind {
            ConflictKind::Changed => "changed on disk",
            ConflictKind::MaybeChanged => "may have changed on disk",
            ConflictKind::Gone => "was deleted or moved",
        };
        write!(f, "{} {what}", self.file.short_name())
    }
}

pub struct Document {
    /// What the user opened.
    pub opened: FilePath,
    pub draft: Draft,
    /// The text files that the last run read, and those with edits, as they were last seen on disk.
    on_disk: BTreeMap<FilePath, String>,
    /// The files that are no longer there. Their last text stays in `on_disk`.
    gone: BTreeSet<FilePath>,
    undo: Vec<Draft>,
    redo: Vec<Draft>,
    last_change: Option<(FilePath, Instant)>,
}

fn is_missing(file: &FilePath) -> bool {
    matches!(file, FilePath::Disk(path) if !path.exists())
}

impl Document {
    pub fn new(opened: FilePath, restored: Option<Draft>) -> Self {
        let mut document = Self {
            draft: Draft::unedited(opened.clone()),
            opened,
            on_disk: BTreeMap::new(),
            gone: BTreeSet::new(),
            undo: Vec::new(),
            redo: Vec::new(),
            last_change: None,
        };
        if let Some(restored) = restored {
            document.undo.push(std::mem::replace(&mut document.draft, restored));
            document.look_at_disk();
        }
        document
    }

    pub fn text(&self, origin: &FilePath) -> Option<&str> {
        self.draft.edits.get(origin).or(self.on_disk.get(origin)).map(String::as_str)
    }

    pub fn files(&self) -> impl Iterator<Item = &FilePath> {
        self.on_disk.keys().chain(self.draft.edits.keys().filter(|origin| !self.on_disk.contains_key(origin)))
    }

    pub fn named(&self, name: &str) -> Option<&FilePath> {
        self.files().find(|origin| origin.name() == name)
    }

    pub fn has_edits(&self) -> bool {
        !self.draft.edits.is_empty()
    }

    /// Whether an origin stands for a file on disk. A scenario of our making does not, even if a file has its name.
    fn is_on_disk(&self, origin: &FilePath) -> bool {
        let made = origin.is_scenario() && *origin != self.opened;
        matches!(origin, FilePath::Disk(_)) && !made
    }

    /// Takes in the files that a run asked for, each with its text if it has one.
    pub fn read_again(&mut self, read: BTreeMap<FilePath, Option<String>>) {
        self.on_disk.retain(|file, _| read.contains_key(file) || self.draft.edits.contains_key(file));
        self.gone.clear();
        for (file, text) in read {
            if self.is_on_disk(&file) || matches!(file, FilePath::BuiltIn(_)) {
                self.note_text(file, text);
            }
        }
        self.look_at_disk();
    }

    fn note_text(&mut self, file: FilePath, text: Option<String>) {
        self.gone.remove(&file);
        if let Some(text) = text {
            self.on_disk.insert(file, text);
        } else if self.text(&file).is_some() && is_missing(&file) {
            self.gone.insert(file);
        } else {
            self.on_disk.remove(&file);
        }
    }

    /// Reads each edited file as it is now. One that cannot be read counts as changed.
    pub fn look_at_disk(&mut self) {
        let edited: Vec<FilePath> = self.draft.edits.keys().filter(|file| self.is_on_disk(file)).cloned().collect();
        for file in edited {
            let text = lessons::files().text(&file).ok().map(|source| source.text);
            self.note_text(file, text);
        }
        self.drop_empty_edits();
    }

    /// An edit that leaves its file as it is on disk is no edit.
    fn drop_empty_edits(&mut self) {
        let Draft { edits, bases, .. } = &mut self.draft;
        edits.retain(|file, text| self.on_disk.get(file) != Some(text));
        bases.retain(|file, _| edits.contains_key(file));
    }

    fn conflict(&self, file: &FilePath) -> Option<Conflict> {
        let on_disk = self.on_disk.get(file);
        let kind = if self.gone.contains(file) {
            ConflictKind::Gone
        } else if !self.draft.edits.contains_key(file) || !self.is_on_disk(file) {
            return None;
        } else {
            match self.draft.bases.get(file) {
                None => ConflictKind::MaybeChanged,
                Some(base) if Some(base) != on_disk => ConflictKind::Changed,
                Some(_) => return None,
            }
        };
        Some(Conflict { file: file.clone(), kind, on_disk: on_disk.cloned() })
    }

    pub fn conflicts(&self) -> Vec<Conflict> {
        self.files().filter_map(|file| self.conflict(file)).collect()
    }

    pub fn set_text(&mut self, file: FilePath, text: String) {
        let mut draft = self.draft.clone();
        let is_first_edit = draft.edits.insert(file.clone(), text).is_none();
        if is_first_edit && let Some(base) = self.on_disk.get(&file) {
            draft.bases.insert(file.clone(), base.clone());
        }
        self.replace(draft, Some(file));
    }

    /// The scenario is what runs from now on, even if it was just made for a bare shader.
    pub fn set_scenario(&mut self, scenario: FilePath, text: String) {
        self.set_text(scenario.clone(), text);
        self.draft.origin = scenario;
    }

    /// Drops the edits of one file, or of all.
    pub fn discard(&mut self, file: Option<&FilePath>) {
        let mut draft = self.draft.clone();
        match file {
            Some(file) => draft.forget(file),
            None => draft = Draft::unedited(self.opened.clone()),
        }
        self.replace(draft, None);
    }

    /// One step of the history.
    fn replace(&mut self, draft: Draft, continuing: Option<FilePath>) {
        let goes_on = self
            .last_change
            .as_ref()
            .is_some_and(|(origin, at)| Some(origin) == continuing.as_ref() && at.elapsed() < PAUSE);
        let before = std::mem::replace(&mut self.draft, draft);
        if !goes_on {
            self.undo.push(before);
        }
        self.redo.clear();
        self.last_change = continuing.map(|origin| (origin, Instant::now()));
        self.drop_empty_edits();
    }

    pub fn travel(&mut self, back: bool) {
        let (from, to) = if back { (&mut self.undo, &mut self.redo) } else { (&mut self.redo, &mut self.undo) };
        to.extend(from.pop().map(|draft| std::mem::replace(&mut self.draft, draft)));
        self.last_change = None;
        self.look_at_disk();
    }
}

/// Where a line went when a text was edited.
pub fn map_line(before: &str, after: &str, line: u32) -> u32 {
    if before == after {
        return line;
    }
    let (old, new): (Vec<&str>, Vec<&str>) = (before.lines().collect(), after.lines().collect());
    let (line, head) = (line as usize, old.iter().zip(&new).take_while(|(a, b)| a == b).count());
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let same_text = (head..new.len() - tail)
        .filter(|&at| old.get(line.wrapping_sub(1)).is_some_and(|text| text.trim() == new[at].trim()))
        .min_by_key(|at| (at + 1).abs_diff(line));
    match line {
        _ if line <= head => line as u32,
        _ if line > old.len() - tail => (line + new.len() - old.len()) as u32,
        _ => same_text.map_or(line.min(new.len() - tail).max(1), |at| at + 1) as u32,
    }
}
