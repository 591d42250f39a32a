//! Everything that the user can ask for. Keys, buttons and clicks all queue an [`Action`].

use std::path::PathBuf;

use lanescope_core::analysis::Input;
use lanescope_core::debugger::{Breakpoint, Direction, Follow, Stop, Trigger};
use lanescope_core::figure::{Hit, View, ViewOptions};
use lanescope_core::files::FilePath;
use lanescope_core::run::Options;
use lanescope_core::scenario::edit;
use lanescope_core::trace::{self, StepIndex, StepLane};

use super::document::Conflict;
use crate::export::Picture;

#[derive(Clone, Debug)]
pub enum Action {
    Move(Move),
    Inspect(Inspect),
    Show(Show),
    Edit(Edit),
    File(File),
    /// Runs again with other options, and keeps the place.
    Rerun(Box<Options>),
    /// Cancels the background work whose progress is shown.
    Cancel,
}

/// Changes the current step.
#[derive(Clone, Debug)]
pub enum Move {
    Next(Direction, Stop),
    To(StepIndex),
    /// Goes to the next or previous finding. The first follows the last.
    Finding(Direction),
    /// Goes to the nearest step that differs in the trace of the comparison.
    Difference(Direction),
    /// Goes to the same place in the next or previous wave of the workgroup.
    Wave(Direction),
    TogglePlay,
    Follow(Follow),
}

/// Looks into the values and findings of the trace.
#[derive(Clone, Debug)]
pub enum Inspect {
    Click(Hit),
    /// Goes to a value, and lights its origins.
    Visit(StepLane),
    /// Goes to one of the inputs of the selected value.
    Follow(Input),
    /// Goes to the main input of the selected value.
    WalkToOrigin,
    /// Clears the selection and the notice, and leaves the editor.
    Clear,
    /// Goes to the finding with this index.
    Finding(usize),
    /// Shows the run that the check made at this wave size.
    Size(u32),
    /// Shows the buffers as the last pass left them.
    Output,
    ToggleBreakpoint(Trigger),
    /// Toggles the breakpoint on the line of the current step.
    ToggleBreakpointHere,
    /// Replaces all the breakpoints.
    Breakpoints(Vec<Breakpoint>),
    AddWatch(String),
}

/// Changes what the window shows, but neither the trace nor the place in it.
#[derive(Clone, Debug)]
pub enum Show {
    View(View),
    ViewOptions(Box<ViewOptions>),
    /// Multiplies the width of the lanes. `None` fits them to the window.
    Zoom(Option<f32>),
    /// Scrolls Flow to this many rows from the current step.
    Scroll(i32),
    ToggleTheme,
    /// Sets how many steps are played in a second.
    Speed(f32),
    /// Shows the file of this name in the source panel.
    Source(String),
    Editing(bool),
    Dialog(Option<Dialog>),
    /// Opens the Export dialog with a picture of what is on show.
    OpenExport,
    Notice(Option<String>),
    DismissAlert(Topic),
    DismissFallback(String),
    CloseQuestion,
    HideMoreDrafts,
}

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
    /// The picture is saved in the format that has this extension.
    Export(Box<Picture>, &'static str),
}

impl Purpose {
    /// The extension of the file that is written, if one is.
    pub fn written_extension(&self) -> Option<&'static str> {
        match self {
            Self::Open | Self::Compare => None,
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

/// What an alert is about. A later alert on the same topic takes its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Saving,
    /// Writing a trace or a picture.
    Exporting,
    /// Writing unsaved edits to the store.
    StoringDraft,
    /// Reading them back.
    RestoringDraft,
    Settings,
    /// Watching files for changes.
    Watching,
    Panic,
}

/// Lets each group of actions be passed where an `impl Into<Action>` is wanted.
macro_rules! into_action {
    ($($group:ident),*) => {$(
        impl From<$group> for Action {
            fn from(action: $group) -> Self {
                Self::$group(action)
            }
        }
    )*};
}

into_action!(Move, Inspect, Show, Edit, File);

impl From<Options> for Action {
    fn from(options: Options) -> Self {
        Self::Rerun(Box::new(options))
    }
}

impl From<ViewOptions> for Action {
    fn from(options: ViewOptions) -> Self {
        Show::ViewOptions(Box::new(options)).into()
    }
}
