//! The actions that edit a shader or the scenario.

use std::path::PathBuf;

use lanescope_core::files::FilePath;
use lanescope_core::scenario::edit::{Change, ContentsKind, Section};

use crate::export::Picture;

/// Changes the text of a shader or of the scenario, and runs it again.
#[derive(Clone, Debug)]
pub enum Edit {
    Text(FilePath, String),
    /// Changes inputs of the kernels, and so removes any expected output that was given as numbers.
    Inputs(Vec<Change>),
    /// The same, for the later lanes of a drag. They are undone together with its first.
    MoreInputs(Vec<Change>),
    /// Changes the scenario in a way that leaves the expected output valid.
    Scenario(Vec<Change>),
    /// Fills every plain input buffer with a range or with random numbers.
    FillInputs(ContentsKind),
    /// Lengthens the buffers that the kernels accessed past their ends.
    GrowBuffers,
    /// Takes a buffer's contents, or its expected contents, from a file.
    DataFile {
        section: Section,
        buffer: String,
        path: PathBuf,
    },
    /// Makes the scenario expect the output of the trace on show.
    ExpectOutput,
    /// Adds a picture to the scenario's `figures`, under a file name.
    SaveFigure(String, Box<Picture>),
    Undo,
    Redo,
    /// Drops the unsaved edits of one file, or of all.
    Discard(Option<FilePath>),
}
