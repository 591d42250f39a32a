//! The public type for a scalar.

use lanescope_core::trace::Reading;
use lanescope_core::values::scalar::{Number, ScalarKind};

/// One scalar of a buffer, or of a lane at a step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A `bool`.
    Bool(bool),
    /// An integer of any width, signed or not.
    Integer(i128),
    /// A float of any width.
    Float(f64),
    /// A value that the kernel may not rely on, such as the result of a shuffle from an inactive lane.
    Undefined,
}

impl Value {
    pub(super) fn of_number(number: Number) -> Self {
        match number.scalar.kind {
            ScalarKind::Bool => Self::Bool(number.bits != 0),
            ScalarKind::Int | ScalarKind::Uint => Self::Integer(number.to_integer()),
            ScalarKind::Float => Self::Float(number.to_f64()),
        }
    }

    pub(super) fn of_reading(reading: Reading) -> Self {
        if reading.defined { Self::of_number(reading.number) } else { Self::Undefined }
    }
}
