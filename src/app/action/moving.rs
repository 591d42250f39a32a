//! The actions that change the current step.

use lanescope_core::debugger::{Direction, Follow, Stop};
use lanescope_core::trace::StepIndex;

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
