//! Writes a document's edits, in place or as a new scenario. Its history goes on across either.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::{Document, is_missing};
use crate::app::drafts::Draft;
use crate::lessons;
use lanescope_core::base::error::{Error, Result, bail};
use lanescope_core::files::{FilePath, write_whole};
use lanescope_core::scenario::edit::{self, Controls};

/// Where the files of a scenario are once it is saved in a new place.
pub struct Relocation {
    scenario: FilePath,
    /// The new scenario's folder, with its links followed.
    folder: PathBuf,
    /// The files that the scenario names.
    named: BTreeSet<FilePath>,
    /// Those of them that were copied, each with its copy.
    pub copies: BTreeMap<FilePath, PathBuf>,
}

impl Relocation {
    /// What the new scenario calls a file.
    fn name_of(&self, file: &FilePath) -> String {
        let path = match (self.copies.get(file), file) {
            (Some(path), _) | (None, FilePath::Disk(path)) => path.canonicalize().unwrap_or_else(|_| path.clone()),
            (None, FilePath::BuiltIn(name)) => return name.clone(),
        };
        path.strip_prefix(&self.folder).unwrap_or(&path).to_string_lossy().replace('\\', "/")
    }

    /// The origin under which the new scenario reads a file.
    fn origin_of(&self, file: &FilePath) -> FilePath {
        if self.named.contains(file) { self.scenario.sibling(&self.name_of(file)) } else { file.clone() }
    }

    /// The new origin of the file that had this name, if the scenario names it.
    pub fn renamed(&self, name: &str) -> Option<FilePath> {
        self.named.iter().find(|file| file.name() == name).map(|file| self.origin_of(file))
    }

    /// A scenario that stood at `origin`, with its files named as from the new place.
    fn text_of(&self, origin: &FilePath, text: &str) -> Result<String> {
        let mut moved = text.to_owned();
        for (place, name) in Controls::of(text).files {
            moved = edit::set(&moved, &place, &self.name_of(&origin.sibling(&name)).into())?;
        }
        Ok(moved)
    }
}

/// A path in `folder` that no file has, for a copy that goes with a scenario. For `scan.wgsl` and `fast.json` it tries
/// `scan.wgsl`, `scan.fast.wgsl`, `scan.fast-2.wgsl` and so on.
fn path_for_copy(original: &FilePath, folder: &Path, scenario: &Path) -> PathBuf {
    let plain = folder.join(original.short_name());
    let label = scenario.file_stem().unwrap_or_default().to_string_lossy();
    let extension = plain.extension().unwrap_or_default().to_string_lossy();
    let mut path = plain.clone();
    let mut tries = 0;
    while path.symlink_metadata().is_ok() || FilePath::Disk(path.clone()) == *original {
        tries += 1;
        let number = if tries == 1 { String::new() } else { format!("-{tries}") };
        path = plain.with_extension(format!("{label}{number}.{extension}"));
    }
    path
}

impl Document {
    /// Writes each edit that has a file to go to, whatever that file holds now.
    pub fn save_in_place(&mut self) -> Result<()> {
        let edited: Vec<FilePath> = self.draft.edits.keys().filter(|file| self.is_on_disk(file)).cloned().collect();
        for file in edited {
            self.write(&file)?;
        }
        Ok(())
    }

    /// Writes a file that is gone, unless it has come back.
    pub fn write_again(&mut self, file: &FilePath) -> Result<()> {
        if is_missing(file) { self.write(file) } else { Ok(()) }
    }

    /// What was on disk becomes an edit of the history, so that a save can be undone like any change.
    fn write(&mut self, file: &FilePath) -> Result<()> {
        let FilePath::Disk(path) = file else { return Ok(()) };
        let Some(text) = self.text(file).map(String::from) else { return Ok(()) };
        write_whole(path, |out| out.write_all(text.as_bytes()))?;
        self.draft.forget(file);
        self.gone.remove(file);
        self.last_change = None;
        let replaced = self.on_disk.insert(file.clone(), text.clone());
        for draft in self.undo.iter_mut().chain(&mut self.redo) {
            if let Some(replaced) = &replaced {
                draft.edits.entry(file.clone()).or_insert_with(|| replaced.clone());
            }
            draft.bases.insert(file.clone(), text.clone());
        }
        Ok(())
    }

    /// Writes the scenario `text`, which stands at `origin`, to `path`, and makes that the open file. Shaders that are
    /// edited or built in are copied, so no file is changed but the one at `path`.
    pub fn save_as(&mut self, origin: &FilePath, text: &str, path: &Path) -> Result<Relocation> {
        let named: BTreeSet<FilePath> = Controls::of(text).files.iter().map(|(_, name)| origin.sibling(name)).collect();
        if named.is_empty() {
            bail!("a scenario must be valid JSON, and name a shader, before it can be saved in a new place");
        }
        let folder = path.parent().unwrap_or(path).canonicalize();
        let folder = folder.map_err(|cause| Error::new(format!("cannot write {}: {cause}", path.display())))?;
        let mut relocation =
            Relocation { scenario: FilePath::Disk(path.into()), folder, named, copies: BTreeMap::new() };

        let mut written = self.write_copies(origin, path, &mut relocation)?;
        let moved = relocation.text_of(origin, text)?;
        write_whole(path, |out| out.write_all(moved.as_bytes()))?;
        written.insert(relocation.scenario.clone(), moved);

        let mut current = self.draft.clone();
        current.origin = origin.clone();
        current.edits.insert(origin.clone(), text.into());
        let relocate = |draft: &Draft| self.relocated(draft, &relocation, &written);
        let current = relocate(&current)?;
        let undo = self.undo.iter().map(relocate).collect::<Result<_>>()?;
        let redo = self.redo.iter().map(relocate).collect::<Result<_>>()?;
        *self = Self { draft: current, on_disk: written, undo, redo, ..Self::new(relocation.scenario.clone(), None) };
        self.look_at_disk();
        Ok(relocation)
    }

    /// Gives the text of each copy.
    fn write_copies(&self, origin: &FilePath, path: &Path, to: &mut Relocation) -> Result<BTreeMap<FilePath, String>> {
        let files = lessons::files_with_edits(self.draft.edits.clone());
        let has_includes = self.on_disk.keys().any(|file| file != origin && !to.named.contains(file));
        let mut written = BTreeMap::new();
        for file in &to.named {
            let folder = match file {
                FilePath::Disk(_) if !self.draft.edits.contains_key(file) => continue,
                // Compilers look for included files beside the shader.
                FilePath::Disk(original) if has_includes => original.parent(),
                _ => path.parent(),
            };
            let copy = path_for_copy(file, folder.unwrap_or(&to.folder), path);
            let text = files.text(file)?.text;
            write_whole(&copy, |out| out.write_all(text.as_bytes()))?;
            to.copies.insert(file.clone(), copy);
            written.insert(to.origin_of(file), text);
        }
        Ok(written)
    }

    /// A state of the history, as edits of the files that were just `written`.
    fn relocated(&self, draft: &Draft, to: &Relocation, written: &BTreeMap<FilePath, String>) -> Result<Draft> {
        let mut moved = Draft::unedited(to.origin_of(&draft.origin));
        for (file, text) in &draft.edits {
            moved.edits.insert(to.origin_of(file), text.clone());
        }
        for (file, base) in &draft.bases {
            moved.bases.insert(to.origin_of(file), base.clone());
        }
        for file in to.copies.keys() {
            if let Some(original) = self.on_disk.get(file) {
                moved.edits.entry(to.origin_of(file)).or_insert_with(|| original.clone());
            }
        }
        // A state from before a bare shader had a scenario goes on running the bare shader.
        if draft.origin.is_scenario()
            && let Some(text) = draft.edits.get(&draft.origin).or(self.on_disk.get(&draft.origin))
        {
            moved.forget(&draft.origin);
            moved.origin = to.scenario.clone();
            moved.edits.insert(to.scenario.clone(), to.text_of(&draft.origin, text)?);
        }
        moved.bases.extend(written.clone());
        Ok(moved)
    }
}
