//! What a picture is of: one of the views, or the whole window.

use clap::ValueEnum;
use lanescope_core::figure::View;
use lanescope_core::trace::Trace;

/// The values of `--view`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Subject {
    Flow,
    Dataflow,
    Lanes,
    Memory,
    Radix,
    Window,
}

impl Subject {
    /// Every subject, in the order of the Export dialog's buttons.
    #[cfg(feature = "gui")]
    pub const ALL: [Self; 6] = [Self::Flow, Self::Dataflow, Self::Lanes, Self::Memory, Self::Radix, Self::Window];

    /// The view that the trace's scenario asks for, or else Flow.
    pub fn preferred(trace: &Trace) -> Self {
        trace.about.guide.picture.view.map(View::from).unwrap_or_default().into()
    }

    /// Returns `None` for the whole window.
    pub fn view(self) -> Option<View> {
        match self {
            Self::Flow => Some(View::Flow),
            Self::Dataflow => Some(View::Dataflow),
            Self::Lanes => Some(View::Lanes),
            Self::Memory => Some(View::Memory),
            Self::Radix => Some(View::Radix),
            Self::Window => None,
        }
    }

    /// The text of its button.
    #[cfg(feature = "gui")]
    pub fn title(self) -> &'static str {
        self.view().map_or("Window", View::title)
    }
}

impl From<View> for Subject {
    fn from(view: View) -> Self {
        match view {
            View::Flow => Self::Flow,
            View::Dataflow => Self::Dataflow,
            View::Lanes => Self::Lanes,
            View::Memory => Self::Memory,
            View::Radix => Self::Radix,
        }
    }
}
