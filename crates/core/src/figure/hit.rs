//! The parts of a figure that can be pointed at. The window gives them tooltips and reacts to clicks on them.

use super::fold::Fold;
use super::geometry::Rect;
use super::{dataflow, memory, radix, variables};
use crate::kernel::VariableId;
use crate::trace::{Region, StepIndex, StepLane};
use crate::values::lanes::Lane;

/// What a part of a figure stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hit {
    /// One lane's value at one step.
    Value(StepLane),
    /// One lane's operand of a wave operation.
    Operand(StepLane),
    /// The label of a step's row.
    Step(StepIndex),
    /// The whole column of a lane.
    Lane(Lane),
    /// A loop or a call, which a click folds or unfolds.
    Fold(Fold),
    /// A vector, array or struct, whose scalars a click shows or hides.
    Unfold(VariableId),
    /// A watch, by its index in [`ViewOptions::watches`](super::ViewOptions::watches).
    Watch(usize),
    /// Another part of the table of variables.
    VariablesPart(variables::Part),
    /// The scalar at a byte offset of a buffer or a shared array.
    Memory(Region, u32),
    /// A value in the Dataflow view.
    DataflowPart(dataflow::Part),
    /// A part that only the Memory view has.
    MemoryPart(memory::Part),
    /// A part that only the Radix view has.
    RadixPart(radix::Part),
}

/// An area of a figure that can be pointed at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    pub area: Rect,
    pub hit: Hit,
}
