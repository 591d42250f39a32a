//! Where the reader is in a tour or an exercise, and how far they have come in the course.

use std::collections::BTreeSet;

use lanescope_core::base::error::Result;
use lanescope_core::run::Options;
use lanescope_core::scenario::{Exercise, Guide};
use lanescope_core::trace::StepIndex;

/// What the settings remember of the course.
#[derive(Clone, Debug, Default)]
pub struct CourseProgress {
    /// The lesson or the exercise that was open last.
    pub last: Option<String>,
    /// The lessons whose tours were followed to their ends, and the exercises that were solved.
    pub done: BTreeSet<String>,
}

/// A page of a scenario's tour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Page {
    /// What the scenario is about.
    Overview,
    /// The note with this index.
    Note(usize),
    /// Something to try.
    Suggestion,
}

impl Page {
    /// The pages of a guide, in reading order.
    pub fn all(guide: &Guide) -> Vec<Self> {
        let mut pages = Vec::new();
        if !guide.summary.is_empty() {
            pages.push(Self::Overview);
        }
        pages.extend((0..guide.notes.len()).map(Self::Note));
        if !guide.suggestion.is_empty() {
            pages.push(Self::Suggestion);
        }
        pages
    }
}

/// The page that the reader has turned to, and the step at which they did.
#[derive(Clone, Copy)]
pub struct TurnedPage {
    pub page: Page,
    pub step: Option<StepIndex>,
}

/// The exercise that the open file sets.
pub struct OpenExercise {
    pub exercise: Exercise,
    pub hints_shown: usize,
    /// What the check on all inputs says of the last run's text, once it is done.
    pub verdict: Option<Result<Attempt>>,
}

/// How a learner's kernel did.
pub enum Attempt {
    Solved { runs: usize, inputs: usize },
    Failed(Box<Failure>),
}

/// The first run of a check that failed.
pub struct Failure {
    /// The options that repeat it.
    pub options: Options,
    /// What went wrong, and where, in a sentence.
    pub summary: String,
}
