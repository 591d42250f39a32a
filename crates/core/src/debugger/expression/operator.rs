//! What each operator and function of an expression computes in one lane.
//!
//! A result is unknown if an operand is unknown, or if the operation has no result, as with `1 / 0` or `1.5 & 1`.

use std::cmp::Ordering;

use super::value::{LaneValue, Unknown, Value};

/// An operator or function with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    Not,
    Abs,
    IsNan,
    PopCount,
}

/// An operator or function with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    BitOr,
    BitXor,
    BitAnd,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Min,
    Max,
}

impl UnaryOp {
    pub(super) fn apply(self, operand: LaneValue) -> LaneValue {
        self.apply_to_known(operand?).ok_or(Unknown::NoResult)
    }

    fn apply_to_known(self, operand: Value) -> Option<Value> {
        match self {
            Self::Negate => BinaryOp::Subtract.apply_to_known(Value::Integer(0), operand),
            Self::Not => Some(Value::Bool(!operand.is_true())),
            Self::IsNan => Some(Value::Bool(operand.float().is_nan())),
            Self::PopCount => Some(Value::Integer(count_ones(operand.integer()?).into())),
            Self::Abs => match operand.integer() {
                Some(integer) => integer.checked_abs().map(Value::Integer),
                None => Some(Value::Float(operand.float().abs())),
            },
        }
    }
}

impl BinaryOp {
    pub(super) fn apply(self, left: LaneValue, right: LaneValue) -> LaneValue {
        // One operand can decide `&&` or `||` while the other is unknown, so `lane > 0 && below > 5` is false in a
        // lane 0 whose `below` is undefined.
        let either_is = |truth: bool| [left, right].iter().flatten().any(|operand| operand.is_true() == truth);
        match self {
            Self::And if either_is(false) => Ok(Value::Bool(false)),
            Self::Or if either_is(true) => Ok(Value::Bool(true)),
            _ => self.apply_to_known(left?, right?).ok_or(Unknown::NoResult),
        }
    }

    fn apply_to_known(self, left: Value, right: Value) -> Option<Value> {
        match self {
            Self::Or => Some(Value::Bool(left.is_true() || right.is_true())),
            Self::And => Some(Value::Bool(left.is_true() && right.is_true())),

            Self::Equal => Some(comparison(left, right, Ordering::is_eq)),
            Self::NotEqual => Some(Value::Bool(left.compare(right) != Some(Ordering::Equal))),
            Self::Less => Some(comparison(left, right, Ordering::is_lt)),
            Self::LessOrEqual => Some(comparison(left, right, Ordering::is_le)),
            Self::Greater => Some(comparison(left, right, Ordering::is_gt)),
            Self::GreaterOrEqual => Some(comparison(left, right, Ordering::is_ge)),

            Self::BitOr => Some(Value::Integer(left.integer()? | right.integer()?)),
            Self::BitXor => Some(Value::Integer(left.integer()? ^ right.integer()?)),
            Self::BitAnd => Some(Value::Integer(left.integer()? & right.integer()?)),
            Self::ShiftLeft => shift_left(left.integer()?, shift_amount(right)?).map(Value::Integer),
            Self::ShiftRight => left.integer()?.checked_shr(shift_amount(right)?).map(Value::Integer),

            Self::Add => arithmetic(left, right, i128::checked_add, |a, b| a + b),
            Self::Subtract => arithmetic(left, right, i128::checked_sub, |a, b| a - b),
            Self::Multiply => arithmetic(left, right, i128::checked_mul, |a, b| a * b),
            Self::Divide => arithmetic(left, right, i128::checked_div, |a, b| a / b),
            Self::Remainder => arithmetic(left, right, i128::checked_rem, |a, b| a % b),
            Self::Min => arithmetic(left, right, |a, b| Some(a.min(b)), f64::min),
            Self::Max => arithmetic(left, right, |a, b| Some(a.max(b)), f64::max),
        }
    }
}

/// An ordered comparison, which is false if either operand is NaN.
fn comparison(left: Value, right: Value, holds: fn(Ordering) -> bool) -> Value {
    Value::Bool(left.compare(right).is_some_and(holds))
}

/// Computes with integers if both operands are integers, and otherwise with floats.
fn arithmetic(
    left: Value,
    right: Value,
    on_integers: fn(i128, i128) -> Option<i128>,
    on_floats: fn(f64, f64) -> f64,
) -> Option<Value> {
    match (left.integer(), right.integer()) {
        (Some(left), Some(right)) => on_integers(left, right).map(Value::Integer),
        _ => Some(Value::Float(on_floats(left.float(), right.float()))),
    }
}

fn shift_amount(amount: Value) -> Option<u32> {
    amount.integer()?.try_into().ok()
}

/// Multiplies by a power of two, so that an overflow gives no result where a shift would lose bits.
fn shift_left(integer: i128, amount: u32) -> Option<i128> {
    integer.checked_mul(2i128.checked_pow(amount)?)
}

/// A negative number is counted as an `i32`, since a value has no width of its own.
fn count_ones(integer: i128) -> u32 {
    if integer < 0 { (integer as i32).count_ones() } else { integer.count_ones() }
}
