//! The operands for which arithmetic has no defined result, and what each language makes of them.

use std::ops::Range;

use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use super::atomics::AtomicOp;
use super::debug_info::Standard;
use super::wave::WaveOp;
use crate::values::scalar::{Number, Scalar, ScalarKind};

/// Anything that computes a scalar from others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Core(Op),
    Glsl(Glsl),
    Wave(WaveOp),
    Atomic(AtomicOp),
    /// Picks one of this many components of a vector. Its one operand is the index.
    Component {
        count: u32,
    },
    /// Rounds a value to the format of the texture that it is stored to.
    Quantize,
}

/// A way in which operands lie outside the domain of their operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DomainFault {
    DivisionByZero {
        is_signed: bool,
    },
    /// The lowest signed integer is divided by -1.
    QuotientOverflow,
    NegativeRemainder,
    /// The base is negative, or it is zero and the exponent is not positive.
    Power,
    FloatOutOfRange,
    OversizedShift,
    BitsPastEnd,
    ComponentPastEnd,
    ReversedClamp,
    ReversedSmoothstep,
    EmptySmoothstep,
}

/// What a language says of a [`DomainFault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ruling {
    /// It gives a result that people rely on.
    Allowed,
    /// It gives a result, but hardly the one that was meant.
    Questionable,
    Undefined,
}

impl DomainFault {
    /// WGSL defines shifts, division, conversions and bit fields too, but those never get here.
    pub fn ruling(self, standard: Standard) -> Ruling {
        match (self, standard) {
            (Self::NegativeRemainder, Standard::Glsl) => Ruling::Undefined,
            (Self::NegativeRemainder, _)
            | (Self::ReversedSmoothstep, Standard::Wgsl)
            | (Self::ReversedClamp | Self::ReversedSmoothstep | Self::EmptySmoothstep, Standard::Hlsl) => {
                Ruling::Allowed
            }
            (Self::ReversedClamp, Standard::Wgsl)
            | (
                Self::DivisionByZero { is_signed: false } | Self::Power | Self::FloatOutOfRange | Self::OversizedShift,
                Standard::Hlsl,
            ) => Ruling::Questionable,
            _ => Ruling::Undefined,
        }
    }
}

impl Arithmetic {
    /// The operands that can put the operation outside its domain, if any can. The dividend of a signed division can
    /// too, but the lowest integer stands for its worst case.
    pub fn deciding_operands(self) -> Option<Range<usize>> {
        Some(match self {
            Self::Core(Op::UDiv | Op::UMod | Op::SDiv | Op::SRem | Op::SMod) => 1..2,
            _ if self.is_shift() => 1..2,
            Self::Core(Op::ConvertFToU | Op::ConvertFToS) | Self::Component { .. } => 0..1,
            Self::Core(Op::BitFieldUExtract | Op::BitFieldSExtract) => 1..3,
            Self::Core(Op::BitFieldInsert) => 2..4,
            Self::Glsl(Glsl::Pow | Glsl::SmoothStep) => 0..2,
            Self::Glsl(Glsl::FClamp | Glsl::NClamp | Glsl::SClamp | Glsl::UClamp) => 1..3,
            _ => return None,
        })
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::Core(Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic))
    }

    /// What is wrong with these operands, if anything is. The opcode says whether integers are signed, not their type.
    #[inline]
    pub fn domain_fault(self, operands: &[Number], result: Scalar) -> Option<DomainFault> {
        let (fault, is_present) = match (self, operands) {
            (Self::Core(Op::UDiv | Op::UMod), [_, b]) => {
                (DomainFault::DivisionByZero { is_signed: false }, b.bits == 0)
            }
            (Self::Core(op @ (Op::SDiv | Op::SRem | Op::SMod)), &[a, b]) => return signed_division_fault(op, a, b),
            (_, [value, amount]) if self.is_shift() => {
                (DomainFault::OversizedShift, amount.bits >= value.scalar.bits.into())
            }
            (Self::Core(Op::ConvertFToU), &[x]) => (DomainFault::FloatOutOfRange, !fits(x, ScalarKind::Uint, result)),
            (Self::Core(Op::ConvertFToS), &[x]) => (DomainFault::FloatOutOfRange, !fits(x, ScalarKind::Int, result)),
            (Self::Core(Op::BitFieldUExtract | Op::BitFieldSExtract | Op::BitFieldInsert), [.., offset, count]) => {
                (DomainFault::BitsPastEnd, offset.bits.saturating_add(count.bits) > result.bits.into())
            }
            (Self::Component { count }, [index]) => (DomainFault::ComponentPastEnd, index.bits >= count.into()),
            (Self::Glsl(Glsl::Pow), [x, y]) => {
                (DomainFault::Power, x.to_f64() < 0.0 || x.to_f64() == 0.0 && y.to_f64() <= 0.0)
            }
            (Self::Glsl(Glsl::FClamp | Glsl::NClamp), [_, low, high]) => {
                (DomainFault::ReversedClamp, low.to_f64() > high.to_f64())
            }
            (Self::Glsl(Glsl::SClamp), &[_, low, high]) => (DomainFault::ReversedClamp, signed(low) > signed(high)),
            (Self::Glsl(Glsl::UClamp), [_, low, high]) => (DomainFault::ReversedClamp, low.bits > high.bits),
            (Self::Glsl(Glsl::SmoothStep), [low, high, _]) if low.to_f64() == high.to_f64() => {
                (DomainFault::EmptySmoothstep, true)
            }
            (Self::Glsl(Glsl::SmoothStep), [low, high, _]) => {
                (DomainFault::ReversedSmoothstep, low.to_f64() > high.to_f64())
            }
            _ => return None,
        };
        is_present.then_some(fault)
    }
}

fn signed(number: Number) -> i64 {
    number.scalar.sign_extend(number.bits)
}

fn signed_division_fault(op: Op, dividend: Number, divisor: Number) -> Option<DomainFault> {
    let lowest = Scalar { kind: ScalarKind::Int, ..dividend.scalar }.min_value();
    if divisor.bits == 0 {
        Some(DomainFault::DivisionByZero { is_signed: true })
    } else if i128::from(signed(dividend)) == lowest && signed(divisor) == -1 {
        Some(DomainFault::QuotientOverflow)
    } else if op != Op::SDiv && (signed(dividend) < 0 || signed(divisor) < 0) {
        Some(DomainFault::NegativeRemainder)
    } else {
        None
    }
}

/// Whether an integer of the width of `result` holds a float that is rounded toward zero.
fn fits(float: Number, signedness: ScalarKind, result: Scalar) -> bool {
    let integer = Scalar { kind: signedness, ..result };
    let value = float.to_f64();
    !value.is_nan() && (integer.min_value()..=integer.max_value()).contains(&(value as i128))
}
