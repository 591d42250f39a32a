//! The actions of a tour and of an exercise.

use crate::app::course::Page;

#[derive(Clone, Debug)]
pub enum Learn {
    /// Shows a page of the tour, with its view and its step.
    Turn(Page),
    /// Turns to the next page, or after the last opens what follows in the course.
    Next,
    Back,
    /// Shows one more hint.
    Hint,
    /// Repeats the first run that failed, and goes to its first wrong lane.
    ShowFailure,
    ShowSolution,
    /// Replaces the learner's shader with this text.
    UseSolution(String),
    /// Forgets which lessons and exercises are done.
    ResetProgress,
}
