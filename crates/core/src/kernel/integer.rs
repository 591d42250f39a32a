//! What SPIR-V's integer and logical instructions compute, for specialization constants and the simulator.

use rspirv::spirv::Op;

use crate::values::scalar::Scalar;

/// The result of `op` on scalars of the type `scalar`; `b` is ignored if it takes one operand.
///
/// Bits above the result's width are left for the caller to cut. A division by zero gives all ones, as most devices
/// do, and a shift takes its amount modulo the width.
#[inline(always)]
pub fn apply(op: Op, scalar: Scalar, a: u64, b: u64) -> Option<u64> {
    let (signed_a, signed_b) = (scalar.sign_extend(a), scalar.sign_extend(b));
    let amount = b & u64::from(scalar.bits - 1);
    Some(match op {
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::UDiv | Op::UMod | Op::SDiv | Op::SRem | Op::SMod if b == 0 => u64::MAX,
        Op::UDiv => a / b,
        Op::UMod => a % b,
        Op::SDiv => signed_a.wrapping_div(signed_b) as u64,
        Op::SRem => signed_a.wrapping_rem(signed_b) as u64,
        Op::SMod => match signed_a.wrapping_rem(signed_b) {
            rest if rest != 0 && (rest < 0) != (signed_b < 0) => (rest + signed_b) as u64,
            rest => rest as u64,
        },
        Op::SNegate => a.wrapping_neg(),
        Op::Not => !a,
        Op::LogicalNot => a ^ 1,
        Op::BitwiseAnd | Op::LogicalAnd => a & b,
        Op::BitwiseOr | Op::LogicalOr => a | b,
        Op::BitwiseXor => a ^ b,
        Op::ShiftLeftLogical => a << amount,
        Op::ShiftRightLogical => a >> amount,
        Op::ShiftRightArithmetic => (signed_a >> amount) as u64,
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
    })
}
