//! Arithmetic, comparisons, conversions and bit operations. Each component of a vector is computed by itself.

use rspirv::spirv::Op;

use super::row_functions::row_function;
use super::{Decoder, Operand, components_at, float, wrong_types};
use crate::base::error::{Result, bail};
use crate::kernel::{Arithmetic, integer};
use crate::sim::definedness::TaintRule;
use crate::sim::program::{Action, Register, RowAction};
use crate::values::layout::Layout;
use crate::values::scalar::{Scalar, ScalarKind};

/// No arithmetic instruction has more operands than `OpBitFieldInsert`.
const MAX_OPERANDS: usize = 4;

impl Decoder<'_> {
    /// Decodes an instruction on scalars, vectors or matrices, and returns the scalars of its result.
    pub(super) fn decode_arithmetic(&mut self, op: Op, operands: &[Operand], result: &Layout) -> Result<Vec<Register>> {
        let are_numeric = operands.iter().all(|operand| operand.layout.as_components().is_some());
        if !are_numeric || !(1..=MAX_OPERANDS).contains(&operands.len()) {
            return Err(wrong_types());
        }
        if let Some(product) = self.decode_product(op, operands, result)? {
            return Ok(product);
        }
        if matches!(op, Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended) {
            return Ok(self.decode_extended(op, operands));
        }

        let result = result.as_components().ok_or_else(wrong_types)?;
        match op {
            Op::Any => Ok(vec![self.reduce_components(Op::LogicalOr, &operands[0], result.scalar)?]),
            Op::All => Ok(vec![self.reduce_components(Op::LogicalAnd, &operands[0], result.scalar)?]),
            _ => (0..result.count as usize)
                .map(|index| self.decode_scalar(op, components_at(operands, index), result.scalar))
                .collect(),
        }
    }

    /// Combines the components of one vector by `op`, from left to right.
    fn reduce_components(&mut self, op: Op, vector: &Operand, result: Scalar) -> Result<Register> {
        let mut total = vector.scalars[0];
        for &component in &vector.scalars[1..] {
            total = self.decode_scalar(op, vec![total, component], result)?;
        }
        Ok(total)
    }

    /// Decodes an instruction whose result is twice as wide as its operands. It is a struct of the low halves of all
    /// components, and then the high halves.
    fn decode_extended(&mut self, op: Op, operands: &[Operand]) -> Vec<Register> {
        let components = &operands[0].scalars;
        let scalar = components[0].scalar;
        let mut halves = Vec::new();
        for shift in [0, scalar.bits] {
            for index in 0..components.len() {
                let half = move |bits: &[u64]| (apply_extended(op, scalar, bits[0], bits[1]) >> shift) as u64;
                halves.push(self.emit_per_lane(scalar, components_at(operands, index), TaintRule::Whole, half));
            }
        }
        halves
    }

    /// Decodes an instruction on scalars, in the fastest form that it has.
    fn decode_scalar(&mut self, op: Op, inputs: Vec<Register>, result: Scalar) -> Result<Register> {
        let input = inputs[0].scalar;
        let rule = self.taint_rule(op, input);

        let has_only_words = result.bits == 32 && inputs.iter().all(|input| input.scalar.bits == 32);
        if has_only_words && let Some(function) = row_function(op) {
            let out = self.new_slot();
            let a = inputs[0].low;
            let b = inputs[inputs.len() - 1].low;
            self.emit(Action::Row(RowAction { function, out, a, b, rule }));
            let out = Register { low: out, high: out, scalar: result };
            self.inspect(Arithmetic::Core(op), inputs, out);
            return Ok(out);
        }

        // Each `apply` knows its own opcodes, and answers `None` to all others.
        if integer::apply(op, input, 0, 0).is_some() {
            let function = move |bits: &[u64]| integer::apply(op, input, bits[0], bits[1]).unwrap_or(0);
            return Ok(self.emit_per_lane(result, inputs, rule, function));
        }
        if float::apply(op, 0.0, 0.0).is_some() {
            let function = move |values: &[f64]| float::apply(op, values[0], values[1]).unwrap_or(0.0);
            return Ok(self.emit_float_function(result, inputs, function));
        }

        Ok(match op {
            Op::ConvertFToU => self.emit_float_to_integer(inputs, result, ScalarKind::Uint),
            Op::ConvertFToS => self.emit_float_to_integer(inputs, result, ScalarKind::Int),
            Op::ConvertUToF => {
                self.emit_per_lane(result, inputs, rule, move |bits| nearest_float(result, bits[0].into()))
            }
            Op::ConvertSToF => self.emit_per_lane(result, inputs, rule, move |bits| {
                nearest_float(result, input.sign_extend(bits[0]).into())
            }),
            Op::BitFieldInsert => {
                self.emit_per_lane(result, inputs, rule, |bits| BitField::of(&bits[2..]).insert(bits[0], bits[1]))
            }
            Op::BitFieldUExtract => {
                self.emit_per_lane(result, inputs, rule, |bits| BitField::of(&bits[1..]).extract(bits[0]))
            }
            Op::BitFieldSExtract => {
                self.emit_per_lane(result, inputs, rule, |bits| BitField::of(&bits[1..]).extract_signed(bits[0]))
            }
            _ => bail!(Unsupported, "the simulator does not support Op{op:?}"),
        })
    }

    /// Appends a conversion that rounds toward zero and saturates. The opcode gives the `signedness`, not the type.
    fn emit_float_to_integer(&mut self, inputs: Vec<Register>, result: Scalar, signedness: ScalarKind) -> Register {
        let input = inputs[0].scalar;
        let target = Scalar { kind: signedness, ..result };
        let min = target.min_value();
        let max = target.max_value();
        self.emit_per_lane(result, inputs, TaintRule::Whole, move |bits| {
            (input.decode_float(bits[0]) as i128).clamp(min, max) as u64
        })
    }

    /// How undefined bits pass through `op`, whose first operand has the type `input`.
    fn taint_rule(&self, op: Op, input: Scalar) -> TaintRule {
        match op {
            Op::BitwiseAnd | Op::LogicalAnd => TaintRule::And,
            Op::LogicalOr => TaintRule::Or { used_bits: 1 },
            Op::BitwiseOr => TaintRule::Or { used_bits: input.mask() },
            Op::BitwiseXor | Op::Not => TaintRule::Bitwise,
            Op::IAdd | Op::ISub | Op::SNegate => TaintRule::Carry,
            Op::IMul => TaintRule::Product,
            Op::IEqual | Op::INotEqual => TaintRule::Equality,
            Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic => {
                if self.kernel.debug_info.rules.shifts_wrap {
                    TaintRule::Move { data_inputs: 1 }
                } else {
                    TaintRule::Shift { width: input.bits }
                }
            }
            Op::UConvert | Op::SConvert | Op::BitReverse | Op::BitFieldUExtract | Op::BitFieldSExtract => {
                TaintRule::Move { data_inputs: 1 }
            }
            Op::BitFieldInsert => TaintRule::Move { data_inputs: 2 },
            _ => TaintRule::Whole,
        }
    }
}

/// The whole result of an extended instruction. The high half of a sum is its carry, and of a difference its borrow.
#[inline]
fn apply_extended(op: Op, scalar: Scalar, a: u64, b: u64) -> u128 {
    match op {
        Op::IAddCarry => u128::from(a) + u128::from(b),
        Op::ISubBorrow => u128::from(a.wrapping_sub(b) & scalar.mask()) | (u128::from(a < b) << scalar.bits),
        Op::UMulExtended => u128::from(a) * u128::from(b),
        _ => (i128::from(scalar.sign_extend(a)) * i128::from(scalar.sign_extend(b))) as u128,
    }
}

/// The bits of the float of the type `result` that is nearest to an integer.
#[inline]
fn nearest_float(result: Scalar, integer: i128) -> u64 {
    // By way of an f64, a long integer would be rounded twice. One that fits an f16 is exact in an f64.
    if result.bits == 32 { (integer as f32).to_bits().into() } else { result.encode_float(integer as f64) }
}

/// `count` bits from the bit `offset` on. Any that lie beyond the width of the type are ignored.
#[derive(Clone, Copy)]
struct BitField {
    offset: u64,
    count: u64,
}

impl BitField {
    /// Takes the last two operands of a bit field instruction.
    #[inline]
    fn of(operands: &[u64]) -> Self {
        Self { offset: operands[0], count: operands[1] }
    }

    #[inline]
    fn mask(self) -> u64 {
        let ones = if self.count < 64 { (1 << self.count) - 1 } else { u64::MAX };
        if self.offset < 64 { ones << self.offset } else { 0 }
    }

    /// `base`, with the low bits of `field` in this place.
    #[inline]
    fn insert(self, base: u64, field: u64) -> u64 {
        (base & !self.mask()) | (field.wrapping_shl(self.offset as u32) & self.mask())
    }

    #[inline]
    fn extract(self, base: u64) -> u64 {
        (base & self.mask()).wrapping_shr(self.offset as u32)
    }

    /// Extracts the field, and copies its top bit into all higher ones.
    #[inline]
    fn extract_signed(self, base: u64) -> u64 {
        let field = self.extract(base);
        let sign_bit = Self { offset: self.count.wrapping_sub(1), count: 1 }.mask();
        let higher_bits = !Self { offset: 0, count: self.count }.mask();
        if field & sign_bit != 0 { field | higher_bits } else { field }
    }
}
