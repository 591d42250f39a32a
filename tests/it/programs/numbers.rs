//! Arithmetic on single numbers, as all three languages define it.

use super::tree::{Number, Operator, Scalar};

/// The program did something whose result a language or a device may choose, or it ran for too long.
#[derive(Debug)]
pub struct Unsuitable;

/// The bounds within which an `f32` sum or product of a few numbers is exact_float.
const MAX_FLOAT: f64 = 65536.0;
const FLOAT_STEP: f64 = 1.0 / 16.0;

impl Number {
    /// A small whole number of any type.
    pub fn of(scalar: Scalar, value: u32) -> Self {
        match scalar {
            Scalar::Bool => Self::Bool(value != 0),
            Scalar::U32 => Self::U32(value),
            Scalar::I32 => Self::I32(value as i32),
            Scalar::F32 => Self::F32(value as f32),
        }
    }

    /// Every number fits an `f64` exactly.
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Bool(value) => u8::from(value).into(),
            Self::U32(value) => value.into(),
            Self::I32(value) => value.into(),
            Self::F32(value) => value.into(),
        }
    }
}

/// Floats stay small multiples of a sixteenth, so that neither rounding nor the order of operations changes them.
fn exact_float(value: f64) -> Result<Number, Unsuitable> {
    if value.abs() < MAX_FLOAT && (value / FLOAT_STEP).fract() == 0.0 {
        return Ok(Number::F32(value as f32));
    }
    Err(Unsuitable)
}

pub fn negate(number: Number) -> Number {
    match number {
        Number::Bool(value) => Number::Bool(!value),
        Number::U32(value) => Number::U32(!value),
        Number::I32(value) => Number::I32(value.wrapping_neg()),
        Number::F32(value) => Number::F32(-value),
    }
}

pub fn convert(number: Number, to: Scalar) -> Result<Number, Unsuitable> {
    let value = number.to_f64();
    match (number, to) {
        (Number::F32(_), Scalar::U32) if value < 0.0 => Err(Unsuitable),
        (_, Scalar::Bool) => Ok(Number::Bool(value != 0.0)),
        (_, Scalar::U32) => Ok(Number::U32(value as i64 as u32)),
        (_, Scalar::I32) => Ok(Number::I32(value as i64 as i32)),
        (_, Scalar::F32) => exact_float(value),
    }
}

pub fn apply(operator: Operator, left: Number, right: Number) -> Result<Number, Unsuitable> {
    let a = left.to_f64();
    let b = right.to_f64();
    Ok(match (operator, left) {
        (Operator::Less, _) => Number::Bool(a < b),
        (Operator::LessOrEqual, _) => Number::Bool(a <= b),
        (Operator::Greater, _) => Number::Bool(a > b),
        (Operator::Equal, _) => Number::Bool(a == b),
        (Operator::NotEqual, _) => Number::Bool(a != b),
        (Operator::LogicalAnd, _) => Number::Bool(a != 0.0 && b != 0.0),
        (Operator::LogicalOr, _) => Number::Bool(a != 0.0 || b != 0.0),
        (Operator::Min, _) if a < b => left,
        (Operator::Max, _) if a > b => left,
        (Operator::Min | Operator::Max, _) => right,
        (Operator::Add, Number::F32(_)) => exact_float(a + b)?,
        (Operator::Subtract, Number::F32(_)) => exact_float(a - b)?,
        (Operator::Multiply, Number::F32(_)) => exact_float(a * b)?,
        (_, Number::U32(_)) => Number::U32(wide_integer(operator, a as i128, b as i128) as u32),
        (_, Number::I32(_)) => Number::I32(wide_integer(operator, a as i128, b as i128) as i32),
        _ => panic!("the generator applied {operator:?} to {left:?}"),
    })
}

/// The result before it wraps. The generator keeps divisors positive, and shifts below 32.
fn wide_integer(operator: Operator, a: i128, b: i128) -> i128 {
    match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide => a / b,
        Operator::Remainder => a % b,
        Operator::And => a & b,
        Operator::Or => a | b,
        Operator::Xor => a ^ b,
        Operator::ShiftLeft => a << b,
        Operator::ShiftRight => a >> b,
        _ => panic!("{operator:?} gives no integer"),
    }
}
