//! What the window keeps between runs: settings, and edits that are not saved yet.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::source::{Origin, make_folder, write_whole};

const RECENT_FILES: usize = 10;

/// Fields may be added, each with a default.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub version: u32,
    pub dark: bool,
    /// Steps a second.
    pub speed: f32,
    pub recent: Vec<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { version: 1, dark: true, speed: 2.0, recent: Vec::new() }
    }
}

impl Settings {
    pub fn note_opened(&mut self, path: PathBuf) {
        self.recent.retain(|known| *known != path);
        self.recent.insert(0, path);
        self.recent.truncate(RECENT_FILES);
    }
}

/// The unsaved edits of one document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    /// What runs. It is a scenario of our making once a bare shader's inputs are changed.
    pub origin: Origin,
    #[serde(with = "pairs")]
    pub edits: BTreeMap<Origin, String>,
}

/// JSON's keys are text, and an origin is not.
mod pairs {
    use super::*;

    pub fn serialize<S: serde::Serializer>(map: &BTreeMap<Origin, String>, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(map)
    }

    pub fn deserialize<'d, D: serde::Deserializer<'d>>(deserializer: D) -> Result<BTreeMap<Origin, String>, D::Error> {
        Vec::<(Origin, String)>::deserialize(deserializer).map(BTreeMap::from_iter)
    }
}

/// Without a folder, nothing is kept.
pub struct Store(pub Option<PathBuf>);

impl Store {
    fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&std::fs::read(self.0.as_ref()?.join(name)).ok()?).ok()
    }

    fn write(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let Some(folder) = &self.0 else { return Ok(()) };
        make_folder(folder)?;
        write_whole(&folder.join(name), |out| Ok(serde_json::to_writer_pretty(out, value)?))
    }

    pub fn settings(&self) -> Settings {
        self.read("settings.json").unwrap_or_default()
    }

    pub fn keep_settings(&self, settings: &Settings) -> Result<()> {
        self.write("settings.json", settings)
    }

    /// A file for each document, so that two windows do not overwrite each other's. FNV-1a never changes.
    fn draft_name(opened: &Origin) -> String {
        format!(
            "draft-{:016x}.json",
            opened
                .name()
                .bytes()
                .fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
        )
    }

    pub fn draft(&self, opened: &Origin) -> Option<Draft> {
        self.read(&Self::draft_name(opened))
    }

    pub fn keep_draft(&self, opened: &Origin, draft: &Draft) -> Result<()> {
        if !draft.edits.is_empty() {
            return self.write(&Self::draft_name(opened), draft);
        }
        self.0.iter().for_each(|folder| _ = std::fs::remove_file(folder.join(Self::draft_name(opened))));
        Ok(())
    }
}
