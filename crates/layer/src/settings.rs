//! What the layer is told to record, and the folder in which it works.

use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The environment variable that holds the path of the [`JournalFolder`].
pub const FOLDER_VARIABLE: &str = "LANESCOPE_JOURNAL";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    /// The program and its arguments. The layer has no use for them, but whoever finishes the recording has.
    pub command: Vec<String>,
    pub selection: Selection,
    /// The chosen dispatches are listed, and nothing is read from the device.
    pub only_lists: bool,
    /// The most data that one dispatch may bind, and the most distinct data in the journal.
    pub max_bytes: u64,
    /// The most dispatches that are recorded.
    pub max_dispatches: u64,
    /// The path of the layer's own library.
    pub library: PathBuf,
}

/// Which dispatches to record. A dispatch must match one item of each list that is not empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    /// Dispatches are numbered from 0, in the order in which the program submits them.
    pub numbers: Vec<Range<u64>>,
    /// Pieces of a kernel's names.
    pub kernels: Vec<String>,
    /// Pieces of the debug labels that are open around a dispatch.
    pub labels: Vec<String>,
    /// Recording pauses after this many dispatches.
    pub count: Option<u64>,
    pub starts_paused: bool,
}

impl Selection {
    pub(crate) fn has_number_in(&self, numbers: Range<u64>) -> bool {
        self.numbers.is_empty()
            || self.numbers.iter().any(|range| range.start < numbers.end && numbers.start < range.end)
    }

    /// Whether no dispatch from this number on is wanted.
    pub(crate) fn ends_before(&self, number: u64) -> bool {
        !self.numbers.is_empty() && self.numbers.iter().all(|range| range.end <= number)
    }

    pub(crate) fn has_kernel(&self, names: &[String]) -> bool {
        matches_any(&self.kernels, names)
    }

    pub(crate) fn has_label(&self, labels: &[String]) -> bool {
        matches_any(&self.labels, labels)
    }
}

fn matches_any(pieces: &[String], names: &[String]) -> bool {
    pieces.is_empty() || pieces.iter().any(|piece| names.iter().any(|name| name.contains(piece)))
}

/// The files that the layer shares with the process that started the program, and with the program's other processes.
#[derive(Clone, Debug)]
pub struct JournalFolder(pub PathBuf);

impl JournalFolder {
    /// The [`Settings`], as JSON.
    pub fn settings(&self) -> PathBuf {
        self.0.join("settings.json")
    }

    /// The [`Counters`](crate::counters::Counters).
    pub fn counters(&self) -> PathBuf {
        self.0.join("counters")
    }

    /// A line of JSON for each [`Entry`](crate::journal::Entry).
    pub fn entries(&self) -> PathBuf {
        self.0.join("entries.jsonl")
    }

    /// The data that [`Contents`](crate::journal::Contents) refer to.
    pub fn chunks(&self) -> PathBuf {
        self.0.join("chunks")
    }

    pub fn module(&self, id: &str) -> PathBuf {
        self.0.join(format!("{id}.spv"))
    }
}
