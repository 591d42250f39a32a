//! Everything that the user can ask for. Keys, buttons and clicks all queue an [`Action`].

mod edit;
mod file;
mod inspect;
mod learn;
mod moving;
mod record;
mod show;

use lanescope_core::figure::ViewOptions;
use lanescope_core::run::Options;

pub use self::edit::Edit;
pub use self::file::{Baseline, File, Purpose};
pub use self::inspect::{ExplainedRun, Inspect};
pub use self::learn::Learn;
pub use self::moving::Move;
pub use self::record::Record;
pub use self::show::Show;
use crate::export::Picture;

#[derive(Clone, Debug)]
pub enum Action {
    Move(Move),
    Inspect(Inspect),
    Show(Show),
    Edit(Edit),
    File(File),
    Record(Record),
    Learn(Learn),
    /// Runs again with other options, and keeps the place.
    Rerun(Box<Options>),
    /// Cancels the background work whose progress is shown.
    Cancel,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Dialog {
    /// What a first start offers.
    Welcome,
    Gallery,
    /// The text of an exercise's solution.
    Solution(String),
    Export(Box<Picture>),
    Record,
    Shortcuts,
    Palette,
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

into_action!(Move, Inspect, Show, Edit, File, Record, Learn);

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
