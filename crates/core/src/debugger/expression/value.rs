//! The value of an expression in one lane.

use std::cmp::Ordering;
use std::fmt;

use crate::base::error::counted;
use crate::trace::{MAX_SCALARS, Reading};
use crate::values::scalar::{Number, ScalarKind};

/// A scalar with no fixed width. Integers are exact and do not wrap, so `0u - 1u` is -1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Integer(i128),
    Float(f64),
}

/// Why an expression has no value in a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unknown {
    NoThread,
    /// Nothing has assigned the local in this lane.
    Unset,
    /// Nothing has written that place in shared memory.
    Unwritten,
    Undefined,
    OutOfBounds {
        index: i128,
        len: u32,
    },
    FloatIndex,
    /// The scalar lies beyond those of a large local that a trace rebuilds.
    NotRecorded,
    /// A workgroup whose steps were not recorded may have written that place in a buffer.
    OtherWorkgroup,
    /// An operation has no result, as with `1 / 0` or `1.5 & 1`.
    NoResult,
}

pub type LaneValue = Result<Value, Unknown>;
/// A value for each lane of a wave.
pub type LaneValues = Vec<LaneValue>;

impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoThread => f.write_str("no thread"),
            Self::Unset => f.write_str("not set"),
            Self::Unwritten => f.write_str("not written yet"),
            Self::Undefined => f.write_str("undefined"),
            Self::OutOfBounds { index, len } => {
                write!(f, "out of bounds: index {index} of {}", counted(*len, "element"))
            }
            Self::FloatIndex => f.write_str("the index is not an integer"),
            Self::NotRecorded => write!(f, "unknown: only the first {MAX_SCALARS} scalars of a local can be read"),
            Self::OtherWorkgroup => f.write_str("unknown: a workgroup that is not recorded may have written it"),
            Self::NoResult => f.write_str("no result: an operation is not defined for its operands"),
        }
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        match number.scalar.kind {
            ScalarKind::Bool => Self::Bool(number.bits != 0),
            // Going through the decimal text makes a 32-bit float that is shown as 0.1 equal to the literal `0.1`.
            ScalarKind::Float => Self::Float(number.to_string().parse().unwrap_or(f64::NAN)),
            _ => Self::Integer(number.to_integer()),
        }
    }
}

impl Value {
    /// The value that was recorded, unless it is undefined.
    pub(super) fn of_reading(reading: Reading) -> LaneValue {
        if reading.defined { Ok(reading.number.into()) } else { Err(Unknown::Undefined) }
    }

    /// A bool counts as 0 or 1. A float is never an integer.
    pub(super) fn integer(self) -> Option<i128> {
        match self {
            Self::Bool(truth) => Some(truth.into()),
            Self::Integer(integer) => Some(integer),
            Self::Float(_) => None,
        }
    }

    pub fn float(self) -> f64 {
        match self {
            Self::Bool(truth) => truth.into(),
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float,
        }
    }

    /// Anything but zero is true, as in C.
    pub fn is_true(self) -> bool {
        self.float() != 0.0
    }

    /// Compares two integers exactly, and anything else as floats. It is `None` if either is NaN.
    pub(super) fn compare(self, other: Self) -> Option<Ordering> {
        match (self.integer(), other.integer()) {
            (Some(left), Some(right)) => Some(left.cmp(&right)),
            _ => self.float().partial_cmp(&other.float()),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(truth) => truth.fmt(f),
            Self::Integer(integer) => integer.fmt(f),
            // A float that fits in 32 bits is shown with that many digits, so `0.1 + 0.2` reads 0.3.
            Self::Float(float) if (*float as f32).is_normal() => write!(f, "{:?}", *float as f32),
            Self::Float(float) => write!(f, "{float:?}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_past_32_bits_are_not_shown_as_infinite() {
        assert_eq!(Value::Float(1e300).to_string(), "1e300");
        assert_eq!(Value::Float(1e-300).to_string(), "1e-300");
        assert_eq!(Value::Float(0.1 + 0.2).to_string(), "0.3");
    }
}
