//! Repeats one operation on known numbers. Where a device might have computed something else, there is no result.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use crate::kernel::dataflow::{Computation, Opcode};
use crate::kernel::integer;
use crate::trace::EngineKind;
use crate::values::scalar::{Number, Scalar, ScalarKind};

/// The bits of one scalar of a result, given the scalars that it is made from and the engine that made the trace.
pub fn compute(computation: &Computation, operands: &[Number], engine: EngineKind) -> Option<u64> {
    let result = computation.scalar;
    let bits = match computation.opcode {
        Opcode::Core(number) => {
            let op = Op::from_u32(number)?;
            match float_result(op, operands) {
                Some(value) => round(value, result, engine)?,
                None => exact_result(op, operands, result)?,
            }
        }
        Opcode::Glsl(number) => glsl_result(Glsl::from_u32(number)?, operands)?,
    };
    Some(result.with_bits(bits).bits)
}

/// The simulator rounds each result once. A device may fuse or reorder, which matters only if there is rounding.
fn round(value: f64, float_type: Scalar, engine: EngineKind) -> Option<u64> {
    if float_type.kind != ScalarKind::Float {
        return None;
    }
    let bits = float_type.encode_float(value);
    // A 64-bit value has been rounded already, so there is no telling whether it is exact.
    let is_exact = float_type.bits < 64 && float_type.decode_float(bits) == value;
    if is_exact || engine == EngineKind::Sim { Some(bits) } else { None }
}

fn signed(number: Number) -> i64 {
    number.scalar.sign_extend(number.bits)
}

/// The result of arithmetic on floats, before it is rounded.
fn float_result(op: Op, operands: &[Number]) -> Option<f64> {
    Some(match (op, operands) {
        (Op::FAdd, [a, b]) => a.to_f64() + b.to_f64(),
        (Op::FSub, [a, b]) => a.to_f64() - b.to_f64(),
        (Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar, [a, b]) => a.to_f64() * b.to_f64(),
        (Op::FDiv, [a, b]) => a.to_f64() / b.to_f64(),
        (Op::FNegate, [a]) => -a.to_f64(),
        (Op::FConvert, [a]) => a.to_f64(),
        (Op::ConvertUToF, [a]) => a.bits as f64,
        (Op::ConvertSToF, [a]) => signed(*a) as f64,
        (Op::Dot, _) => {
            let (left, right) = operands.split_at(operands.len() / 2);
            left.iter().zip(right).map(|(a, b)| a.to_f64() * b.to_f64()).sum()
        }
        _ => return None,
    })
}

fn float_comparison(op: Op, a: f64, b: f64) -> Option<bool> {
    let unordered = a.is_nan() || b.is_nan();
    Some(match op {
        Op::FOrdEqual => a == b,
        Op::FOrdNotEqual => a != b && !unordered,
        Op::FOrdLessThan => a < b,
        Op::FOrdLessThanEqual => a <= b,
        Op::FOrdGreaterThan => a > b,
        Op::FOrdGreaterThanEqual => a >= b,
        Op::FUnordEqual => a == b || unordered,
        Op::FUnordNotEqual => a != b,
        Op::FUnordLessThan => a < b || unordered,
        Op::FUnordLessThanEqual => a <= b || unordered,
        Op::FUnordGreaterThan => a > b || unordered,
        Op::FUnordGreaterThanEqual => a >= b || unordered,
        _ => return None,
    })
}

/// The result of an operation that involves no rounding, unless SPIR-V leaves it open.
fn exact_result(op: Op, operands: &[Number], result: Scalar) -> Option<u64> {
    match (op, operands) {
        // The caller passes only the operand that was chosen.
        (Op::Select | Op::VectorExtractDynamic | Op::VectorInsertDynamic, [chosen]) => Some(chosen.bits),
        (Op::Bitcast, [a]) if a.scalar.bits == result.bits => Some(a.bits),
        (Op::Any, _) => Some(operands.iter().any(|operand| operand.bits != 0).into()),
        (Op::All, _) => Some(operands.iter().all(|operand| operand.bits != 0).into()),
        (Op::IsNan, [a]) => Some(a.to_f64().is_nan().into()),
        (Op::IsInf, [a]) => Some(a.to_f64().is_infinite().into()),
        (Op::ConvertFToU, [a]) => truncate(a.to_f64(), Scalar { kind: ScalarKind::Uint, ..result }),
        (Op::ConvertFToS, [a]) => truncate(a.to_f64(), Scalar { kind: ScalarKind::Int, ..result }),
        (Op::UDiv | Op::UMod | Op::SDiv | Op::SRem | Op::SMod, [_, b]) if b.bits == 0 => None,
        (Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic, [a, b])
            if b.bits >= a.scalar.bits.into() =>
        {
            None
        }
        (_, [a, b]) if a.scalar.kind == ScalarKind::Float => {
            float_comparison(op, a.to_f64(), b.to_f64()).map(u64::from)
        }
        (_, [a, b]) => integer::apply(op, a.scalar, a.bits, b.bits),
        // A unary operation ignores the second operand.
        (_, [a]) => integer::apply(op, a.scalar, a.bits, 0),
        _ => None,
    }
}

/// Converts a float to an integer type, unless it does not fit.
fn truncate(value: f64, integer_type: Scalar) -> Option<u64> {
    let whole = value as i128;
    let range = integer_type.min_value()..=integer_type.max_value();
    if value.is_finite() && range.contains(&whole) { Some(whole as u64) } else { None }
}

/// The result of a function of `GLSL.std.450`, if it is one that involves no rounding.
fn glsl_result(function: Glsl, operands: &[Number]) -> Option<u64> {
    // Which operand these give for a NaN is up to the device.
    if operands.iter().any(|operand| operand.to_f64().is_nan()) {
        return None;
    }
    let less = |a: Number, b: Number| match function {
        Glsl::UMin | Glsl::UMax | Glsl::UClamp => a.bits < b.bits,
        Glsl::SMin | Glsl::SMax | Glsl::SClamp => signed(a) < signed(b),
        _ => a.to_f64() < b.to_f64(),
    };
    let min = |a: Number, b: Number| if less(b, a) { b } else { a };
    let max = |a: Number, b: Number| if less(a, b) { b } else { a };
    Some(match (function, operands) {
        (Glsl::UMin | Glsl::SMin | Glsl::FMin | Glsl::NMin, &[a, b]) => min(a, b).bits,
        (Glsl::UMax | Glsl::SMax | Glsl::FMax | Glsl::NMax, &[a, b]) => max(a, b).bits,
        (Glsl::UClamp | Glsl::SClamp | Glsl::FClamp | Glsl::NClamp, &[a, low, high]) if !less(high, low) => {
            min(max(a, low), high).bits
        }
        (Glsl::SAbs, &[a]) => signed(a).unsigned_abs(),
        (Glsl::FindILsb, &[a]) if a.bits != 0 => a.bits.trailing_zeros().into(),
        (Glsl::FindUMsb, &[a]) if a.bits != 0 => a.bits.ilog2().into(),
        // With no bit set, these give -1.
        (Glsl::FindILsb | Glsl::FindUMsb, [_]) => u64::MAX,
        (Glsl::FAbs, &[a]) => a.scalar.encode_float(a.to_f64().abs()),
        (Glsl::Floor, &[a]) => a.scalar.encode_float(a.to_f64().floor()),
        (Glsl::Ceil, &[a]) => a.scalar.encode_float(a.to_f64().ceil()),
        (Glsl::Trunc, &[a]) => a.scalar.encode_float(a.to_f64().trunc()),
        _ => return None,
    })
}
