//! What SPIR-V's integer and logical instructions compute. Constant folding, the simulator and origins all use this.

use rspirv::spirv::Op;

use crate::values::scalar::Scalar;

/// The result of `op` on operands of the type `scalar`, or `None` if `op` is not an integer or logical instruction.
///
/// An instruction with one operand ignores `b`. The caller must truncate the result to its width.
///
/// Where SPIR-V leaves the result undefined, a division by zero gives all ones, as on most devices, and a shift takes
/// its amount modulo the width.
#[inline(always)]
pub fn apply(op: Op, scalar: Scalar, a: u64, b: u64) -> Option<u64> {
    let signed_a = scalar.sign_extend(a);
    let signed_b = scalar.sign_extend(b);
    let shift = b & u64::from(scalar.bits - 1);
    let result = match op {
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::SNegate => a.wrapping_neg(),

        Op::UDiv | Op::UMod | Op::SDiv | Op::SRem | Op::SMod if b == 0 => u64::MAX,
        Op::UDiv => a / b,
        Op::UMod => a % b,
        Op::SDiv => signed_a.wrapping_div(signed_b) as u64,
        Op::SRem => signed_a.wrapping_rem(signed_b) as u64,
        Op::SMod => floored_remainder(signed_a, signed_b) as u64,

        Op::Not => !a,
        Op::LogicalNot => a ^ 1,
        Op::BitwiseAnd | Op::LogicalAnd => a & b,
        Op::BitwiseOr | Op::LogicalOr => a | b,
        Op::BitwiseXor => a ^ b,
        Op::ShiftLeftLogical => a << shift,
        Op::ShiftRightLogical => a >> shift,
        Op::ShiftRightArithmetic => (signed_a >> shift) as u64,
        Op::BitCount => a.count_ones().into(),
        Op::BitReverse => a.reverse_bits() >> (64 - scalar.bits),

        Op::UConvert => a,
        Op::SConvert => signed_a as u64,

        Op::IEqual | Op::LogicalEqual => (a == b).into(),
        Op::INotEqual | Op::LogicalNotEqual => (a != b).into(),
        Op::ULessThan => (a < b).into(),
        Op::ULessThanEqual => (a <= b).into(),
        Op::UGreaterThan => (a > b).into(),
        Op::UGreaterThanEqual => (a >= b).into(),
        Op::SLessThan => (signed_a < signed_b).into(),
        Op::SLessThanEqual => (signed_a <= signed_b).into(),
        Op::SGreaterThan => (signed_a > signed_b).into(),
        Op::SGreaterThanEqual => (signed_a >= signed_b).into(),
        _ => return None,
    };
    Some(result)
}

/// The remainder that has the sign of the divisor: -7 mod 3 is 2, where `%` gives -1.
#[inline(always)]
fn floored_remainder(dividend: i64, divisor: i64) -> i64 {
    let remainder = dividend.wrapping_rem(divisor);
    if remainder != 0 && (remainder < 0) != (divisor < 0) { remainder + divisor } else { remainder }
}
