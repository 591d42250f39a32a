//! The folder that a recording is written to.
//!
//! Modules and data are named after their contents. So equal data is stored once, and a later recording in the same
//! folder leaves the files of an earlier one as they are.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::files::{make_folder, write_whole};
use lanescope_layer::journal::content_id;

pub const SCENARIO_FILE: &str = "scenario.json";
/// How the name of a further scenario starts. The wave size that its dispatches need follows.
const WAVE_PREFIX: &str = "scenario_wave";

pub fn scenario_for_wave_size(size: u32) -> String {
    format!("{WAVE_PREFIX}{size}.json")
}

/// The scenarios of the latest recording in a folder.
pub fn scenarios_in(folder: &Path) -> Vec<PathBuf> {
    let further = lanescope_core::values::lanes::WAVE_SIZES.into_iter().map(scenario_for_wave_size);
    let names = [SCENARIO_FILE.to_owned()].into_iter().chain(further);
    names.map(|name| folder.join(name)).filter(|path| path.exists()).collect()
}

/// Renames each scenario that is there already, as from `scenario.json` to `scenario.1.json`. Returns the new paths.
pub fn keep_earlier_scenarios(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut kept = Vec::new();
    for path in scenarios_in(folder) {
        let mut numbered = (1..).map(|number: u64| path.with_extension(format!("{number}.json")));
        let new_path = numbered.find(|candidate| !candidate.exists()).unwrap_or_default();
        fs::rename(&path, &new_path).map_err(|cause| io_error("rename", &path, &cause))?;
        kept.push(new_path);
    }
    Ok(kept)
}

pub fn io_error(verb: &str, path: &Path, cause: &std::io::Error) -> Error {
    Error::of_kind(ErrorKind::Io, format!("cannot {verb} {}: {cause}", path.display()))
}

pub struct OutputFolder {
    pub path: PathBuf,
    /// The path within the folder of each contents that has been stored, by its id.
    stored: HashMap<String, String>,
    /// The files that this recording has created.
    created: BTreeSet<String>,
    /// Those that have been asked for since [`Self::start_again`].
    in_use: BTreeSet<String>,
}

impl OutputFolder {
    pub fn new(path: PathBuf) -> Self {
        Self { path, stored: HashMap::new(), created: BTreeSet::new(), in_use: BTreeSet::new() }
    }

    /// Returns the file's path within the folder, such as `data/sums-0f3a9c21d4e7.bin`.
    pub fn store(&mut self, subfolder: &str, stem: &str, extension: &str, contents: &[u8]) -> Result<String> {
        let name = self
            .stored
            .entry(content_id(contents))
            .or_insert_with_key(|id| format!("{subfolder}/{stem}-{id}.{extension}"));
        let path = self.path.join(&*name);
        let is_new = !path.exists();
        // A file that the user has edited is kept, but one of data that was cut short is written again.
        if is_new || (subfolder != SOURCES && path.metadata().is_ok_and(|file| file.len() < contents.len() as u64)) {
            make_folder(&self.path.join(subfolder))?;
            fs::write(&path, contents).map_err(|cause| io_error("write", &path, &cause))?;
        }
        if is_new {
            self.created.insert(name.clone());
        }
        self.in_use.insert(name.clone());
        Ok(name.clone())
    }

    pub fn write_scenario(&mut self, name: &str, text: &str) -> Result<PathBuf> {
        let path = self.path.join(name);
        write_whole(&path, |file| writeln!(file, "{text}"))?;
        self.created.insert(name.into());
        self.in_use.insert(name.into());
        Ok(path)
    }

    /// The scenarios are written anew as the program goes on. This comes before each time.
    pub fn start_again(&mut self) {
        self.in_use.clear();
    }

    /// Removes the files that only an earlier state of this recording needed.
    pub fn remove_unused(&mut self) -> Result<()> {
        for name in self.created.extract_if(.., |name| !self.in_use.contains(name)) {
            let path = self.path.join(name);
            fs::remove_file(&path).map_err(|cause| io_error("remove", &path, &cause))?;
        }
        Ok(())
    }
}

pub const KERNELS: &str = "kernels";
pub const DATA: &str = "data";
/// The sources that modules carry inside them.
pub const SOURCES: &str = "sources";
