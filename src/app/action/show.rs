//! The actions that change what the window shows.

use lanescope_core::figure::{View, ViewOptions, memory};
use lanescope_core::trace::StepIndex;

use super::{Dialog, Topic};
use crate::app::arrangement::{Arrangement, Tab};

/// Changes what the window shows, but neither the trace nor the place in it.
#[derive(Clone, Debug)]
pub enum Show {
    View(View),
    ViewOptions(Box<ViewOptions>),
    /// Sets the options of the Memory view alone.
    Memory(Box<memory::Options>),
    /// Multiplies the width of the lanes. `None` fits them to the window.
    Zoom(Option<f32>),
    /// Makes the Dataflow chart of a step, of the trace on show or of the one that it is compared with.
    MakeChart {
        is_baseline: bool,
        step: StepIndex,
    },
    /// Scrolls Flow to this many rows from the current step.
    Scroll(i32),
    ToggleTheme,
    /// Brings a tab to the front of its pane.
    Tab(Tab),
    /// Arranges the panes. `None` is the default arrangement.
    Layout(Option<Arrangement>),
    /// Hides or shows the table of variables, for the view on show.
    ToggleVariables,
    /// Opens the source's find bar.
    Find,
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
