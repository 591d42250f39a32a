//! Everything that the user can ask for. Keys, buttons and clicks all queue one of these.

use std::path::PathBuf;

use super::breakpoints::Breakpoint;
use super::document::Conflict;
use crate::export::Picture;
use crate::run::Options;
use lanescope_core::analysis::{Input, Spot};
use lanescope_core::figure::{Hit, View, ViewOptions};
use lanescope_core::files::FilePath;
use lanescope_core::scenario::edit;
use lanescope_core::trace::StepIndex;

#[derive(Clone, Debug)]
pub enum Action {
    Move(Move),
    Inspect(Inspect),
    Show(Show),
    Edit(Edit),
    File(File),
    /// Runs again with other options, and keeps the place.
    Rerun(Box<Options>),
    Cancel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Back,
}

/// What to go on to.
#[derive(Clone, Debug, PartialEq)]
pub enum Stop {
    Step,
    /// Another line of this function, or its caller.
    Over,
    Out,
    WaveOperation,
    Barrier,
    Finding,
    Pass,
    Difference,
    Breakpoint,
    Line(String, u32),
    End,
}

#[derive(Clone, Debug)]
pub enum Move {
    Next(Direction, Stop),
    To(StepIndex),
    /// To the same place in the wave so many further on.
    Wave(i32),
    TogglePlay,
    FollowWave(bool),
}

#[derive(Clone, Debug)]
pub enum Inspect {
    Click(Hit),
    /// Goes to a value, and lights its origins.
    Visit(Spot),
    Follow(Input),
    WalkToOrigin,
    Clear,
    Finding(usize),
    /// Shows the run that the check made at this wave size.
    Size(u32),
    Output,
    /// On a line, or else on the current one.
    ToggleBreakpoint(Option<(String, u32)>),
    Breakpoints(Vec<Breakpoint>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Dialog {
    Gallery,
    Export(Box<Picture>),
    Shortcuts,
}

/// What the user has to decide before an action goes on. It can always be cancelled.
pub struct Question {
    pub title: String,
    pub text: String,
    pub answers: Vec<Answer>,
}

/// A button of a question or a banner.
pub struct Answer {
    pub label: &'static str,
    pub action: Action,
}

impl Answer {
    pub fn new(label: &'static str, action: impl Into<Action>) -> Self {
        Self { label, action: action.into() }
    }
}

/// What an alert is about. A later one on the same topic takes its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Saving,
    /// Writing a trace or a picture.
    Exporting,
    /// Writing unsaved edits to the store.
    Keeping,
    /// Reading them back.
    Restoring,
    Settings,
    Watching,
    Panic,
}

#[derive(Clone, Debug)]
pub enum Show {
    View(View),
    ViewOptions(Box<ViewOptions>),
    /// Multiplies the width of the lanes; `None` fits them to the window.
    Zoom(Option<f32>),
    Scroll(i32),
    ToggleTheme,
    Speed(f32),
    Source(String),
    Editing(bool),
    Dialog(Option<Dialog>),
    OpenExport,
    Notice(Option<String>),
    DismissAlert(Topic),
    DismissStandIn(String),
    CloseQuestion,
    HideMoreDrafts,
}

#[derive(Clone, Debug)]
pub enum Edit {
    Text(FilePath, String),
    /// Changes the scenario. An input's change takes the expectation with it.
    Set {
        path: edit::Path,
        value: serde_json::Value,
        input: bool,
    },
    ExpectOutput,
    Undo,
    Redo,
    /// Of one file, or of all.
    Discard(Option<FilePath>),
}

/// What a file dialog is for.
#[derive(Clone, Debug)]
pub enum Purpose {
    Open,
    SaveScenario,
    SaveTrace,
    Compare,
    Export(Box<Picture>, &'static str),
}

impl Purpose {
    /// The extension of the file that is written, if one is.
    pub fn written_extension(&self) -> Option<&'static str> {
        match self {
            Self::Open | Self::Compare => None,
            Self::SaveScenario => Some("json"),
            Self::SaveTrace => Some(lanescope_core::trace::EXTENSION),
            Self::Export(_, extension) => Some(extension),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Other {
    /// The present run, against those that follow.
    Pinned,
    Simulation,
    File(FilePath),
}

#[derive(Clone, Debug)]
pub enum File {
    Open(FilePath),
    /// Opens a file although edits are lost by it.
    OpenAnyway(FilePath),
    /// Closes the window, whatever is lost by it.
    Close,
    SwitchDraft,
    Ask(Purpose),
    Chosen(Purpose, PathBuf),
    Save,
    /// Saves in place, or as the scenario at `path`, in spite of the conflicts that the user has `agreed` to.
    Overwrite {
        path: Option<PathBuf>,
        agreed: Vec<Conflict>,
    },
    /// Of a file that is gone.
    WriteAgain(FilePath),
    Compare(Option<Other>),
    CopyImage(Box<Picture>),
    CopyTable,
}

macro_rules! groups {
    ($($group:ident)*) => {$(
        impl From<$group> for Action {
            fn from(action: $group) -> Self {
                Self::$group(action)
            }
        }
    )*};
}

groups!(Move Inspect Show Edit File);

impl From<Options> for Action {
    fn from(options: Options) -> Self {
        Self::Rerun(options.into())
    }
}

impl From<ViewOptions> for Action {
    fn from(look: ViewOptions) -> Self {
        Show::ViewOptions(look.into()).into()
    }
}
