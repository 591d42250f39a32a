//! Walks an expression's tree, to check its names or to work out its value in every lane.

use super::names::per_lane;
use super::tree::Expression;
use super::value::LaneValues;
use crate::kernel::{DebugInfo, FrameId, Site};
use crate::trace::{Step, Trace};

impl Expression {
    /// Fails unless each name stands for a scalar at a site.
    pub fn check(&self, debug_info: &DebugInfo, site: &Site) -> Result<(), String> {
        match self {
            Self::Constant(_) => Ok(()),
            Self::Name(name) => name.check(debug_info, site),
            Self::Unary(_, operand) => operand.check(debug_info, site),
            Self::Binary(_, left, right) => {
                left.check(debug_info, site)?;
                right.check(debug_info, site)
            }
        }
    }

    /// The value in each lane once `step` is done.
    ///
    /// The names in scope are the variables of the call `frame` and of its callers, and the built-ins `lane`, `wave`,
    /// `thread`, `workgroup` and `value`.
    pub fn evaluate(&self, trace: &Trace, step: &Step, frame: FrameId) -> Result<LaneValues, String> {
        match self {
            Self::Constant(value) => Ok(per_lane(step, |_| Some(*value))),
            Self::Name(name) => name.read(trace, step, frame),
            Self::Unary(op, operand) => {
                let operand = operand.evaluate(trace, step, frame)?;
                Ok(per_lane(step, |lane| op.apply(operand[lane.index()])))
            }
            Self::Binary(op, left, right) => {
                let left = left.evaluate(trace, step, frame)?;
                let right = right.evaluate(trace, step, frame)?;
                Ok(per_lane(step, |lane| op.apply(left[lane.index()], right[lane.index()])))
            }
        }
    }
}
