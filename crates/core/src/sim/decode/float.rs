//! What SPIR-V's float instructions compute. `kernel::integer` is the same for integers.
//!
//! Every width is computed in double precision and then rounded. For a sum, product or quotient of f16 or f32 values
//! that gives the correctly rounded result, because an f64 has more than twice their digits.

use rspirv::spirv::Op;

use crate::values::rounding::quantize_to_f16;

/// The result of a float instruction, or `None` if `op` is none. `b` is ignored if it takes one operand.
///
/// A comparison or a test gives 1 or 0. An *ordered* comparison is false if either operand is NaN, and an *unordered*
/// one is true.
#[inline(always)]
pub fn apply(op: Op, a: f64, b: f64) -> Option<f64> {
    let unordered = a.is_nan() || b.is_nan();
    Some(match op {
        Op::FAdd => a + b,
        Op::FSub => a - b,
        Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => a * b,
        Op::FDiv => a / b,
        // The remainder has the sign of `a`, and the modulus that of `b`.
        Op::FRem => a % b,
        Op::FMod => a - b * (a / b).floor(),
        Op::FNegate => -a,
        Op::FConvert => a,
        Op::QuantizeToF16 => quantize_to_f16(a),
        Op::IsNan => one_if(a.is_nan()),
        Op::IsInf => one_if(a.is_infinite()),
        Op::FOrdEqual => one_if(a == b),
        Op::FOrdNotEqual => one_if(a != b && !unordered),
        Op::FOrdLessThan => one_if(a < b),
        Op::FOrdLessThanEqual => one_if(a <= b),
        Op::FOrdGreaterThan => one_if(a > b),
        Op::FOrdGreaterThanEqual => one_if(a >= b),
        Op::FUnordEqual => one_if(a == b || unordered),
        Op::FUnordNotEqual => one_if(a != b),
        Op::FUnordLessThan => one_if(a < b || unordered),
        Op::FUnordLessThanEqual => one_if(a <= b || unordered),
        Op::FUnordGreaterThan => one_if(a > b || unordered),
        Op::FUnordGreaterThanEqual => one_if(a >= b || unordered),
        _ => return None,
    })
}

#[inline(always)]
fn one_if(condition: bool) -> f64 {
    f64::from(u8::from(condition))
}
