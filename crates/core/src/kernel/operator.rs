//! The binary operators that reductions, scans and atomics apply.
//!
//! A scalar is passed as its bits in the low end of a `u64`, with a [`Scalar`] that gives its type.

use serde::{Deserialize, Serialize};

use crate::values::scalar::{Scalar, ScalarKind};

/// A way to combine two scalars into one.
///
/// `Min` and `Max` say whether they compare integers as signed, because SPIR-V takes that from the instruction and not
/// from the type. Floats ignore the flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operator {
    Add,
    Mul,
    Min { signed: bool },
    Max { signed: bool },
    And,
    Or,
    Xor,
}

impl Operator {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Add => "add",
            Self::Mul => "mul",
            Self::Min { .. } => "min",
            Self::Max { .. } => "max",
            Self::And => "and",
            Self::Or => "or",
            Self::Xor => "xor",
        }
    }

    /// The value that leaves any other unchanged. An exclusive scan gives it to its first lane.
    pub fn identity(self, scalar: Scalar) -> u64 {
        let all_ones = scalar.mask();
        let max_signed = all_ones >> 1;
        let min_signed = all_ones ^ max_signed;
        match (scalar.kind, self) {
            (ScalarKind::Float, Self::Mul) => scalar.encode_float(1.0),
            (ScalarKind::Float, Self::Min { .. }) => scalar.encode_float(f64::INFINITY),
            (ScalarKind::Float, Self::Max { .. }) => scalar.encode_float(f64::NEG_INFINITY),
            (ScalarKind::Bool, Self::And) | (_, Self::Mul) => 1,
            (_, Self::Min { signed: true }) => max_signed,
            (_, Self::Max { signed: true }) => min_signed,
            (_, Self::Min { signed: false } | Self::And) => all_ones,
            (_, Self::Add | Self::Max { signed: false } | Self::Or | Self::Xor) => 0,
        }
    }

    /// Combines two scalars. Integers wrap around.
    pub fn apply(self, scalar: Scalar, a: u64, b: u64) -> u64 {
        if scalar.kind == ScalarKind::Float {
            return scalar.encode_float(self.apply_to_floats(scalar.decode_float(a), scalar.decode_float(b)));
        }
        let a_is_less = |signed: bool| if signed { scalar.sign_extend(a) < scalar.sign_extend(b) } else { a < b };
        let result = match self {
            Self::Add => a.wrapping_add(b),
            Self::Mul => a.wrapping_mul(b),
            Self::Min { signed } if a_is_less(signed) => a,
            Self::Max { signed } if !a_is_less(signed) => a,
            Self::Min { .. } | Self::Max { .. } => b,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
        };
        result & scalar.mask()
    }

    fn apply_to_floats(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Mul => a * b,
            Self::Min { .. } => a.min(b),
            Self::Max { .. } => a.max(b),
            // No valid module applies a bitwise operator to floats.
            Self::Add | Self::And | Self::Or | Self::Xor => a + b,
        }
    }
}
