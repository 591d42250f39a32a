//! How far an output may be from what is expected of it.

use crate::base::named::Named;
use crate::values::scalar::{Number, Scalar, ScalarKind};

/// A type of float that a buffer may hold although its shader declares another type, as a `ByteAddressBuffer` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HiddenFloat {
    F16,
    F32,
    F64,
}

impl Named for HiddenFloat {
    const NAMES: &[(Self, &str)] = &[(Self::F16, "f16"), (Self::F32, "f32"), (Self::F64, "f64")];
}

impl HiddenFloat {
    fn scalar(self) -> Scalar {
        match self {
            Self::F16 => Scalar { kind: ScalarKind::Float, bits: 16 },
            Self::F32 => Scalar::F32,
            Self::F64 => Scalar::F64,
        }
    }

    /// Whether a value is zero or normal. Small integers read as subnormals, which any tolerance would let pass.
    fn is_ordinary(self, value: f64) -> bool {
        let min_normal = match self {
            Self::F16 => half::f16::MIN_POSITIVE.to_f64(),
            Self::F32 => f32::MIN_POSITIVE.into(),
            Self::F64 => f64::MIN_POSITIVE,
        };
        value == 0.0 || (value.is_finite() && value.abs() >= min_normal)
    }
}

/// How the values of one entry of `expect` are compared.
#[derive(Clone, Debug)]
pub struct Tolerance {
    /// How far a float may be off, as [`Number::matches`] takes it.
    pub amount: f64,
    pub hidden_floats: Vec<HiddenFloat>,
}

impl Tolerance {
    /// Whether the scalar at a byte offset of two buffers is the same, if read as one of the hidden types of float.
    pub(super) fn matches_as_floats(&self, scalar: Scalar, offset: u32, actual: &[u8], expected: &[u8]) -> bool {
        self.hidden_floats.iter().any(|&float| {
            let size = float.scalar().bytes() as usize;
            let start = offset as usize;
            (start - start % size..start + scalar.bytes() as usize).step_by(size).all(|unit| {
                let read = |bytes: &[u8]| float.scalar().read(bytes, unit);
                let is_whole = unit + size <= actual.len().min(expected.len());
                is_whole && self.units_match(float, read(actual), read(expected))
            })
        })
    }

    fn units_match(&self, float: HiddenFloat, actual: Number, expected: Number) -> bool {
        let values = [actual.to_f64(), expected.to_f64()];
        actual == expected
            || values.iter().all(|value| value.is_nan())
            || (values.iter().all(|&value| float.is_ordinary(value)) && actual.matches(expected, self.amount))
    }
}
