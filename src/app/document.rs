//! The open file, its unsaved edits, and their history.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::{Duration, Instant};

use super::store::Draft;
use crate::error::{Result, bail};
use crate::scenario::edit::{self, Controls};
use crate::source::{Files, Origin, write_whole};

/// Changes to one file that follow each other this closely are undone together.
const PAUSE: Duration = Duration::from_millis(800);

pub struct Document {
    /// What the user opened.
    pub opened: Origin,
    pub draft: Draft,
    /// The text files that the last run read, as they were on disk.
    pub on_disk: BTreeMap<Origin, String>,
    /// Files that changed on disk while they had unsaved edits.
    pub conflicts: BTreeSet<Origin>,
    undo: Vec<Draft>,
    redo: Vec<Draft>,
    last_change: Option<(Origin, Instant)>,
}

impl Document {
    pub fn new(opened: Origin, restored: Option<Draft>) -> Self {
        let clean = Draft { origin: opened.clone(), edits: BTreeMap::new() };
        let (undo, draft) = (restored.iter().map(|_| clean.clone()).collect(), restored.unwrap_or(clean));
        Self {
            opened,
            draft,
            on_disk: BTreeMap::new(),
            conflicts: BTreeSet::new(),
            undo,
            redo: Vec::new(),
            last_change: None,
        }
    }

    pub fn text(&self, origin: &Origin) -> Option<&str> {
        self.draft.edits.get(origin).or(self.on_disk.get(origin)).map(String::as_str)
    }

    pub fn files(&self) -> impl Iterator<Item = &Origin> {
        self.on_disk.keys().chain(self.draft.edits.keys().filter(|origin| !self.on_disk.contains_key(origin)))
    }

    pub fn named(&self, name: &str) -> Option<&Origin> {
        self.files().find(|origin| origin.name() == name)
    }

    pub fn read_again(&mut self, on_disk: BTreeMap<Origin, String>) {
        let changed = |origin: &&Origin| {
            self.on_disk.get(*origin).is_some_and(|before| on_disk.get(*origin).is_some_and(|now| now != before))
        };
        self.conflicts.extend(self.draft.edits.keys().filter(changed).cloned());
        self.on_disk = on_disk;
    }

    /// One step of the history.
    pub fn replace(&mut self, mut draft: Draft, continuing: Option<Origin>) {
        draft.edits.retain(|origin, text| self.on_disk.get(origin) != Some(text));
        self.conflicts.retain(|origin| draft.edits.contains_key(origin));
        let goes_on = self
            .last_change
            .as_ref()
            .is_some_and(|(origin, at)| Some(origin) == continuing.as_ref() && at.elapsed() < PAUSE);
        let before = std::mem::replace(&mut self.draft, draft);
        self.undo.extend((!goes_on).then_some(before));
        self.redo.clear();
        self.last_change = continuing.map(|origin| (origin, Instant::now()));
    }

    pub fn travel(&mut self, back: bool) {
        let (from, to) = if back { (&mut self.undo, &mut self.redo) } else { (&mut self.redo, &mut self.undo) };
        to.extend(from.pop().map(|draft| std::mem::replace(&mut self.draft, draft)));
        self.last_change = None;
    }

    /// Whether every edit has a file to go to. A scenario of our making has none yet.
    pub fn can_save_in_place(&self) -> bool {
        self.draft.edits.keys().all(|origin| matches!(origin, Origin::Disk(_)) && self.on_disk.contains_key(origin))
    }

    /// What was on disk becomes an edit of the history, so that a save can be undone like any change.
    pub fn save_in_place(&mut self) -> Result<()> {
        for (origin, text) in self.draft.edits.clone() {
            let Origin::Disk(path) = &origin else { continue };
            write_whole(path, |out| out.write_all(text.as_bytes()))?;
            self.draft.edits.remove(&origin);
            self.conflicts.remove(&origin);
            let old = self.on_disk.insert(origin.clone(), text).unwrap_or_default();
            self.undo
                .iter_mut()
                .chain(&mut self.redo)
                .for_each(|draft| _ = draft.edits.entry(origin.clone()).or_insert_with(|| old.clone()));
        }
        Ok(())
    }

    /// Writes the scenario `text`, which stands at `origin`, to a new place. Edited shaders are saved too, and
    /// built-in ones are copied beside it.
    pub fn save_as(&self, origin: &Origin, mut text: String, path: &Path) -> Result<()> {
        let (files, target) = (Files::with_edits(self.draft.edits.clone()), Origin::Disk(path.into()));
        for (place, name) in Controls::of(&text).files {
            let source = origin.sibling(&name);
            let file = match (&source, target.sibling(&source.short_name())) {
                (Origin::Disk(file), _) => file.canonicalize().unwrap_or_else(|_| file.clone()),
                (_, Origin::Disk(copy)) => {
                    if Files::default()
                        .text(&Origin::Disk(copy.clone()))
                        .is_ok_and(|there| files.text(&source).is_ok_and(|ours| ours.text != there.text))
                    {
                        bail!("{} is there already, with other contents; choose another folder", copy.display());
                    }
                    copy
                }
                _ => continue,
            };
            if matches!(source, Origin::BuiltIn(_)) || self.draft.edits.contains_key(&source) {
                let contents = files.text(&source)?.text;
                write_whole(&file, |out| out.write_all(contents.as_bytes()))?;
            }
            let folder = path.parent().and_then(|folder| folder.canonicalize().ok()).unwrap_or_default();
            let file = file.canonicalize().unwrap_or(file);
            let relative = file.strip_prefix(&folder).unwrap_or(&file).to_string_lossy().replace('\\', "/");
            text = edit::set(&text, &place, &relative.into())?;
        }
        write_whole(path, |out| out.write_all(text.as_bytes()))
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
