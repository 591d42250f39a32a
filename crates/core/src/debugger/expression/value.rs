//! The value of an expression in one lane.

use std::cmp::Ordering;
use std::fmt;

use crate::trace::Reading;
use crate::values::scalar::{Number, ScalarKind};

/// A scalar with no fixed width. Integers are exact and do not wrap, so `0u - 1u` is -1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Integer(i128),
    Float(f64),
}

/// A value for each lane of a wave. It is `None` where the value is undefined or not set yet, or the lane is empty.
pub type LaneValues = Vec<Option<Value>>;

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
    pub(super) fn of_reading(reading: Reading) -> Option<Self> {
        if reading.defined { Some(reading.number.into()) } else { None }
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
