//! Writes a document's edits, in place or as a new scenario. Its history goes on across either.
//!
//! Saving as a new scenario changes no file but the one that the user chose. Suppose that `old/scan.json` names
//! `scan.wgsl`, which is edited, and `keys.bin`, and is saved as `new/fast.json`:
//!
//! | File | What the new scenario calls it | Why |
//! |---|---|---|
//! | `old/scan.wgsl` | `scan.wgsl` | The edited text is written to a copy in `new` |
//! | `old/keys.bin` | `/…/old/keys.bin` | It has no edit, so it stays where it is |

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use lanescope_core::base::error::{Error, Result, bail};
use lanescope_core::files::{FilePath, write_whole};
use lanescope_core::run::Options;
use lanescope_core::scenario::{Scenario, edit, template, test_request};

use super::{Document, is_missing};
use crate::app::drafts::Draft;
use crate::lessons;

/// A scenario, and the file from whose folder its relative paths start.
pub struct ScenarioText {
    pub file: FilePath,
    pub text: String,
}

impl ScenarioText {
    /// A scenario that does what a shader does without one. `loaded` is that shader, if it could be loaded.
    pub fn generated(shader: &FilePath, loaded: Option<&Scenario>, options: &Options) -> Self {
        let mut overrides = options.overrides.clone();
        // Only a Slang test has a text of its own.
        if let Some(text) = loaded.map(|loaded| &loaded.about.text).filter(|text| !text.is_empty()) {
            let files = lessons::files_with_edits(BTreeMap::from([(shader.clone(), text.to_string())]));
            if let Ok(Some(test)) = test_request(shader, &files, &options.limits) {
                overrides.add_test_options(test);
            }
        }
        // The command line's paths start from the working directory, and the scenario's from the shader's folder.
        for path in overrides.includes.iter_mut().chain(&mut overrides.forced_includes) {
            if let Ok(absolute) = std::path::absolute(&path) {
                *path = absolute;
            }
        }
        let name = shader.short_name();
        let scenario = template::scenario(&name, loaded.map(std::slice::from_ref).unwrap_or_default(), &overrides);
        Self { file: shader.sibling(&format!("{name}.json")), text: template::pretty(&scenario, 0) + "\n" }
    }
}

/// Where the files of a scenario are once it is saved in a new place.
pub struct Relocation {
    new_scenario: FilePath,
    /// The new scenario's folder, with its links followed.
    folder: PathBuf,
    /// The files that the scenario named in its old place.
    named: BTreeSet<FilePath>,
    /// Those of them that were copied, each with its copy.
    pub copies: BTreeMap<FilePath, PathBuf>,
}

impl Relocation {
    /// The name that a file will have in traces, given the name that it had. It is `None` unless the scenario names it.
    pub fn new_name(&self, old_name: &str) -> Option<String> {
        let file = self.named.iter().find(|file| file.name() == old_name)?;
        Some(self.new_path(file).name())
    }

    /// The path by which the new scenario reads a file.
    fn new_path(&self, file: &FilePath) -> FilePath {
        if self.named.contains(file) { self.new_scenario.sibling(&self.written_name(file)) } else { file.clone() }
    }

    /// What the text of the new scenario calls a file. That is a relative path only for a file within its folder.
    fn written_name(&self, file: &FilePath) -> String {
        let path = match (self.copies.get(file), file) {
            (Some(copy), _) => copy,
            (None, FilePath::Disk(path)) => path,
            (None, FilePath::BuiltIn(name)) => return name.clone(),
        };
        let path = path.canonicalize().unwrap_or_else(|_| path.clone());
        path.strip_prefix(&self.folder).unwrap_or(&path).to_string_lossy().replace('\\', "/")
    }

    /// The text of a scenario that stood at `old_scenario`, with its files named as from the new place.
    fn new_text(&self, old_scenario: &FilePath, text: &str) -> Result<String> {
        let mut new_text = text.to_owned();
        for named in edit::named_files(text) {
            let name = self.written_name(&old_scenario.sibling(&named.name));
            new_text = edit::set(&new_text, &named.key_path, &name.into())?;
        }
        Ok(new_text)
    }
}

impl Document {
    /// Writes each edit that has a file to go to, whatever that file holds.
    pub fn save_in_place(&mut self) -> Result<()> {
        for file in self.edited_files_on_disk() {
            self.write(&file)?;
        }
        Ok(())
    }

    /// Writes a file that is gone, unless it has come back.
    pub fn write_again(&mut self, file: &FilePath) -> Result<()> {
        if is_missing(file) { self.write(file) } else { Ok(()) }
    }

    fn write(&mut self, file: &FilePath) -> Result<()> {
        let FilePath::Disk(path) = file else { return Ok(()) };
        let Some(text) = self.text(file).map(String::from) else { return Ok(()) };
        write_text(path, &text)?;
        self.draft.drop_edit(file);
        self.gone.remove(file);
        self.last_change = None;

        // Where the history had no edit of the file, the text that was replaced becomes one. So undo brings it back.
        let replaced = self.on_disk.insert(file.clone(), text.clone());
        for draft in self.undo.iter_mut().chain(&mut self.redo) {
            if let Some(replaced) = &replaced {
                draft.edits.entry(file.clone()).or_insert_with(|| replaced.clone());
            }
            draft.bases.insert(file.clone(), text.clone());
        }
        Ok(())
    }

    /// Writes a scenario to `path`, and makes that the open file. Shaders that are edited or built in are copied.
    pub fn save_as(&mut self, scenario: &ScenarioText, path: &Path) -> Result<Relocation> {
        let named_files = edit::named_files(&scenario.text);
        let named: BTreeSet<FilePath> = named_files.iter().map(|named| scenario.file.sibling(&named.name)).collect();
        if named.is_empty() {
            bail!("a scenario must be valid JSON, and name a shader, before it can be saved in a new place");
        }
        let folder = path.parent().unwrap_or(path).canonicalize();
        let folder = folder.map_err(|cause| Error::new(format!("cannot write {}: {cause}", path.display())))?;
        let new_scenario = FilePath::Disk(path.into());
        let mut relocation = Relocation { new_scenario: new_scenario.clone(), folder, named, copies: BTreeMap::new() };

        let mut written = self.write_copies(&scenario.file, path, &mut relocation)?;
        let new_text = relocation.new_text(&scenario.file, &scenario.text)?;
        write_text(path, &new_text)?;
        written.insert(new_scenario.clone(), new_text);

        let mut draft = self.draft.clone();
        draft.main_file = scenario.file.clone();
        draft.edits.insert(scenario.file.clone(), scenario.text.clone());
        let relocate = |draft: &Draft| self.relocated(draft, &relocation, &written);
        let draft = relocate(&draft)?;
        let undo = self.undo.iter().map(relocate).collect::<Result<_>>()?;
        let redo = self.redo.iter().map(relocate).collect::<Result<_>>()?;
        *self = Self { draft, on_disk: written, undo, redo, ..Self::new(new_scenario) };
        self.reread_edited_files();
        Ok(relocation)
    }

    /// Copies the named files that are edited or built in, adds them to `relocation`, and returns each copy's text.
    fn write_copies(
        &self,
        old_scenario: &FilePath,
        new_scenario: &Path,
        relocation: &mut Relocation,
    ) -> Result<BTreeMap<FilePath, String>> {
        let files = lessons::files_with_edits(self.draft.edits.clone());
        let has_includes = self.on_disk.keys().any(|file| file != old_scenario && !relocation.named.contains(file));
        let mut written = BTreeMap::new();
        for file in &relocation.named {
            let folder = match file {
                FilePath::Disk(_) if !self.draft.edits.contains_key(file) => continue,
                // Compilers look for included files beside the shader.
                FilePath::Disk(original) if has_includes => original.parent(),
                _ => new_scenario.parent(),
            };
            let copy = path_for_copy(file, folder.unwrap_or(&relocation.folder), new_scenario);
            let text = files.text(file)?.text;
            write_text(&copy, &text)?;
            relocation.copies.insert(file.clone(), copy);
            written.insert(relocation.new_path(file), text);
        }
        Ok(written)
    }

    /// Expresses a state of the history as edits of the files that were just `written`.
    fn relocated(&self, old: &Draft, relocation: &Relocation, written: &BTreeMap<FilePath, String>) -> Result<Draft> {
        let mut new = Draft::unedited(relocation.new_path(&old.main_file));
        for (file, text) in &old.edits {
            new.edits.insert(relocation.new_path(file), text.clone());
        }
        for (file, base) in &old.bases {
            new.bases.insert(relocation.new_path(file), base.clone());
        }
        // Where the state had no edit of a copied file, it had the original's text, which is an edit of the copy.
        for file in relocation.copies.keys() {
            if let Some(original) = self.on_disk.get(file) {
                new.edits.entry(relocation.new_path(file)).or_insert_with(|| original.clone());
            }
        }
        // A state from before a bare shader had a scenario goes on running the bare shader.
        if old.main_file.is_scenario()
            && let Some(text) = old.edits.get(&old.main_file).or(self.on_disk.get(&old.main_file))
        {
            new.drop_edit(&old.main_file);
            new.main_file = relocation.new_scenario.clone();
            new.edits.insert(relocation.new_scenario.clone(), relocation.new_text(&old.main_file, text)?);
        }
        new.bases.extend(written.clone());
        Ok(new)
    }
}

fn write_text(path: &Path, text: &str) -> Result<()> {
    write_whole(path, |out| out.write_all(text.as_bytes()))
}

/// A path in `folder` that no file has, for a copy that goes with a scenario. For `scan.wgsl` and `fast.json` it tries
/// `scan.wgsl`, `scan.fast.wgsl`, `scan.fast-2.wgsl` and so on.
fn path_for_copy(original: &FilePath, folder: &Path, scenario: &Path) -> PathBuf {
    // The original's own path is taken even while its file is gone.
    let is_taken = |path: &Path| path.symlink_metadata().is_ok() || FilePath::Disk(path.into()) == *original;
    let plain = folder.join(original.short_name());
    if !is_taken(&plain) {
        return plain;
    }

    let label = scenario.file_stem().unwrap_or_default().to_string_lossy();
    let extension = plain.extension().unwrap_or_default().to_string_lossy();
    let mut path = plain.with_extension(format!("{label}.{extension}"));
    let mut number = 1;
    while is_taken(&path) {
        number += 1;
        path = plain.with_extension(format!("{label}-{number}.{extension}"));
    }
    path
}
