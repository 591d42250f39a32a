//! One operation in one lane, with its operands, and the words in which a finding shows it.

use std::fmt;

use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use crate::kernel::{Arithmetic, AtomicOp, Operator, WaveOp};
use crate::values::scalar::{Number, Scalar, ScalarKind};

/// A computation with more operands than this is shown without them.
const MAX_SHOWN_OPERANDS: usize = 4;

#[derive(Clone)]
pub struct Computation {
    pub operation: Arithmetic,
    pub operands: Vec<Number>,
    pub result: Number,
}

/// The operations on integers that can wrap.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wrapping {
    Sum,
    Difference,
    Product,
}

impl Wrapping {
    pub fn of(operation: Arithmetic) -> Option<Self> {
        let operator = match operation {
            Arithmetic::Core(Op::IAdd) => Operator::Add,
            Arithmetic::Core(Op::IMul) => Operator::Mul,
            Arithmetic::Core(Op::ISub) | Arithmetic::Atomic(AtomicOp::Sub) => return Some(Self::Difference),
            Arithmetic::Wave(WaveOp::Arithmetic(operator, ..)) | Arithmetic::Atomic(AtomicOp::Apply(operator)) => {
                operator
            }
            _ => return None,
        };
        match operator {
            Operator::Add => Some(Self::Sum),
            Operator::Mul => Some(Self::Product),
            _ => None,
        }
    }

    /// Whether the exact result lies outside the type as which the bits of the operands are read.
    pub fn wraps(self, scalar: Scalar, operands: impl Iterator<Item = u64>) -> bool {
        let exact = operands.map(|bits| scalar.with_bits(bits).to_integer()).reduce(|a, b| match self {
            Self::Sum => a.saturating_add(b),
            Self::Difference => a.saturating_sub(b),
            Self::Product => a.saturating_mul(b),
        });
        exact.is_some_and(|exact| !(scalar.min_value()..=scalar.max_value()).contains(&exact))
    }
}

impl Computation {
    /// Whether an unsigned result that wrapped is right if all is read as signed, as that of `0u - 1u` is.
    pub fn is_right_as_signed(&self) -> bool {
        let signed = Scalar { kind: ScalarKind::Int, ..self.result.scalar };
        let operands = self.operands.iter().map(|operand| operand.bits);
        Wrapping::of(self.operation).is_some_and(|wrapping| !wrapping.wraps(signed, operands))
    }
}

/// Reads as a noun: "`7 / 0`", "the conversion of -1.5 to u32".
impl fmt::Display for Computation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let result = self.result.scalar;
        let name = match (self.operation, self.operands.as_slice()) {
            (Arithmetic::Core(op), [a, b]) if let Some(symbol) = symbol(op) => return write!(f, "`{a} {symbol} {b}`"),
            (Arithmetic::Core(op), [value]) if is_conversion(op) => {
                return write!(f, "the conversion of {value} to {result}");
            }
            (Arithmetic::Component { count }, [index]) => return write!(f, "component {index} of a vector of {count}"),
            (Arithmetic::Quantize, [value]) => return write!(f, "the rounding of {value} to the texture's format"),
            (Arithmetic::Atomic(op), [old, operand]) => {
                return write!(f, "atomic_{} of {operand} to {old}", op.name());
            }
            (Arithmetic::Wave(op), _) => return f.write_str(&op.name()),
            (Arithmetic::Core(Op::Dot), _) => return f.write_str("a dot product"),
            (Arithmetic::Core(Op::BitFieldInsert), _) => "bitfieldInsert".into(),
            (Arithmetic::Core(Op::BitFieldUExtract | Op::BitFieldSExtract), _) => "bitfieldExtract".into(),
            (Arithmetic::Glsl(Glsl::FClamp | Glsl::NClamp | Glsl::SClamp | Glsl::UClamp), _) => "clamp".into(),
            (Arithmetic::Glsl(Glsl::FMix), _) => "mix".into(),
            (Arithmetic::Glsl(function), _) => format!("{function:?}").to_lowercase(),
            _ => return f.write_str("a product with a matrix"),
        };
        if self.operands.len() > MAX_SHOWN_OPERANDS {
            return write!(f, "`{name}`");
        }
        let operands: Vec<String> = self.operands.iter().map(Number::to_string).collect();
        write!(f, "`{name}({})`", operands.join(", "))
    }
}

fn symbol(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::IAdd | Op::FAdd => "+",
        Op::ISub | Op::FSub => "-",
        Op::IMul | Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => "*",
        Op::UDiv | Op::SDiv | Op::FDiv => "/",
        Op::UMod | Op::SRem | Op::SMod | Op::FRem | Op::FMod => "%",
        Op::ShiftLeftLogical => "<<",
        Op::ShiftRightLogical | Op::ShiftRightArithmetic => ">>",
        _ => return None,
    })
}

fn is_conversion(op: Op) -> bool {
    matches!(
        op,
        Op::ConvertFToU | Op::ConvertFToS | Op::ConvertUToF | Op::ConvertSToF | Op::FConvert | Op::QuantizeToF16
    )
}
