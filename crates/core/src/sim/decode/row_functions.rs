//! The fast path for the common instructions on 32 bits: each is compiled into a vectorized loop of its own.
//!
//! The loops repeat no arithmetic. Each inlines `integer::apply` or `float::apply` with its opcode as a constant, which
//! leaves just one arm of that function's `match`.

use rspirv::spirv::Op;

use super::float;
use crate::kernel::integer;
use crate::sim::program::RowFunction;
use crate::sim::registers::blend;
use crate::values::scalar::Scalar;

/// The loop for an instruction whose operands and result all have 32 bits, if it has one.
pub fn row_function(op: Op) -> Option<RowFunction> {
    /// Makes a `match` with one arm, and so one loop, for each opcode that is listed after a function on words.
    macro_rules! loops {
        ($($on_words:ident: $($opcode:ident)*;)*) => {
            match op {
                $($(Op::$opcode => Some(|out, a, b, keep| map_row(out, a, b, keep, |a, b| $on_words(Op::$opcode, a, b))),)*)*
                _ => None,
            }
        };
    }

    loops! {
        integer_word:
            IAdd ISub IMul UDiv UMod SDiv SRem SNegate
            Not BitwiseAnd BitwiseOr BitwiseXor BitCount ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic
            LogicalAnd LogicalOr LogicalNot LogicalEqual LogicalNotEqual
            IEqual INotEqual ULessThan ULessThanEqual UGreaterThan UGreaterThanEqual
            SLessThan SLessThanEqual SGreaterThan SGreaterThanEqual;
        float_word:
            FAdd FSub FMul FDiv VectorTimesScalar;
        float_comparison:
            FOrdEqual FOrdLessThan FOrdLessThanEqual FOrdGreaterThan FOrdGreaterThanEqual;
    }
}

/// Sets each lane of `out` to `function` of that lane of `a` and `b`, except for the lanes to `keep`.
#[inline(always)]
fn map_row(out: &mut [u32], a: &[u32], b: &[u32], keep: Option<&[u32]>, function: impl Fn(u32, u32) -> u32) {
    let lanes = out.iter_mut().zip(a.iter().zip(b));
    match keep {
        None => {
            for (out, (&a, &b)) in lanes {
                *out = function(a, b);
            }
        }
        Some(keep) => {
            for ((out, (&a, &b)), &keep) in lanes.zip(keep) {
                *out = blend(*out, function(a, b), keep);
            }
        }
    }
}

#[inline(always)]
fn integer_word(op: Op, a: u32, b: u32) -> u32 {
    integer::apply(op, Scalar::U32, a.into(), b.into()).unwrap_or(0) as u32
}

#[inline(always)]
fn float_word(op: Op, a: u32, b: u32) -> u32 {
    let result = float::apply(op, f32::from_bits(a).into(), f32::from_bits(b).into());
    (result.unwrap_or(0.0) as f32).to_bits()
}

#[inline(always)]
fn float_comparison(op: Op, a: u32, b: u32) -> u32 {
    let result = float::apply(op, f32::from_bits(a).into(), f32::from_bits(b).into());
    u32::from(result == Some(1.0))
}
