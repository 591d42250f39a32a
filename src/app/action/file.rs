//! The actions on files.

use std::path::PathBuf;

use lanescope_core::files::FilePath;
use lanescope_core::scenario::edit::Section;
use lanescope_core::trace;

use crate::app::document::Conflict;
use crate::app::recording::PathField;
use crate::export::Picture;

/// The actions of the File menu.
#[derive(Clone, Debug)]
pub enum File {
    Open(FilePath),
    /// Opens a file although edits are lost by it.
    OpenAnyway(FilePath),
    /// Closes the window, whatever is lost by it.
    Close,
    /// Takes over the unsaved edits that another window left.
    SwitchDraft,
    /// Opens the system's file dialog, which answers with `Chosen`.
    Ask(Purpose),
    Chosen(Purpose, PathBuf),
    Save,
    /// Saves in place, or as the scenario at `path`, in spite of the conflicts that the user has `agreed` to.
    Overwrite {
        path: Option<PathBuf>,
        agreed: Vec<Conflict>,
    },
    /// Writes a file that was deleted, from the text that the window has of it.
    WriteAgain(FilePath),
    /// Starts a comparison. `None` ends it.
    Compare(Option<Baseline>),
    CopyImage(Box<Picture>),
    /// Copies the variables as a Markdown table.
    CopyTable,
}

/// What a file dialog is for.
#[derive(Clone, Debug)]
pub enum Purpose {
    Open,
    SaveScenario,
    SaveTrace,
    Compare,
    /// The file is to give the contents, or the expected contents, of the buffer that has this name.
    DataFile(Section, String),
    /// The picture is saved in the format that has this extension.
    Export(Box<Picture>, &'static str),
    /// The path goes in a field of the Record dialog.
    Record(PathField),
}

impl Purpose {
    /// The extension of the file that is written, if one is.
    pub fn written_extension(&self) -> Option<&'static str> {
        match self {
            Self::Open | Self::Compare | Self::DataFile(..) | Self::Record(_) => None,
            Self::SaveScenario => Some("json"),
            Self::SaveTrace => Some(trace::EXTENSION),
            Self::Export(_, extension) => Some(extension),
        }
    }
}

/// What the trace on show is compared with.
#[derive(Clone, Debug)]
pub enum Baseline {
    /// The present trace stays, and later runs are compared with it.
    Pinned,
    /// The same file, run by the simulator.
    Simulation,
    File(FilePath),
}
