//! The actions on values, findings, breakpoints and watches.

use lanescope_core::analysis::Input;
use lanescope_core::analysis::cost::WorstAccess;
use lanescope_core::debugger::{Breakpoint, Trigger};
use lanescope_core::figure::Hit;
use lanescope_core::scenario::PassId;
use lanescope_core::trace::{Moment, StepLane};

use crate::app::pass_marks::PassMark;

/// Looks into the values and findings of the trace.
#[derive(Clone, Debug)]
pub enum Inspect {
    Click(Hit),
    /// Goes to a value, and lights its origins.
    Visit(StepLane),
    /// Goes to one of the inputs of the selected value.
    Follow(Input),
    /// Goes to the nearest step that uses the variable of this name, and selects its value.
    Variable(String),
    /// Goes to the main input of the selected value.
    WalkToOrigin,
    /// Clears the selection and the notice, and leaves the editor.
    Clear,
    /// Goes to the finding with this index.
    Finding(usize),
    /// Goes to the start of a pass.
    Pass(PassId),
    /// Goes to a finding where it happened in one pass.
    Mark(PassMark),
    /// Draws an access over the banks or the cache lines.
    Access(WorstAccess),
    /// Goes to a step that the explanation of a wrong output names.
    Explained(ExplainedRun, Moment),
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
    RemoveWatch(String),
    /// Replaces all the watches.
    Watches(Vec<String>),
}

/// One of the two runs that the explanation of a wrong output compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExplainedRun {
    Wrong,
    Right,
}
