//! The actions that edit a shader or the scenario.

use lanescope_core::files::FilePath;
use lanescope_core::scenario::edit;

/// Changes the text of a shader or of the scenario, and runs it again.
#[derive(Clone, Debug)]
pub enum Edit {
    Text(FilePath, String),
    /// Sets one value in the scenario.
    Set {
        path: edit::KeyPath,
        value: serde_json::Value,
        /// The value is an input of the kernel, so the expected output is removed.
        input: bool,
    },
    /// Makes the scenario expect the output of the trace on show.
    ExpectOutput,
    Undo,
    Redo,
    /// Drops the unsaved edits of one file, or of all.
    Discard(Option<FilePath>),
}
