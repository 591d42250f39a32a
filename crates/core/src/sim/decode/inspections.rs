//! Decides which computations are inspected. An ordinary run inspects only those that could be outside their domain.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use super::{Decoder, Operand};
use crate::analysis::{Tracking, Wrapping};
use crate::base::error::Result;
use crate::kernel::{Arithmetic, Ruling, Standard, ValueId};
use crate::sim::program::{Action, Inspection, Register};
use crate::values::scalar::{Number, ScalarKind};

/// A product with an odd constant of at least this size is taken to be part of a hash or a random number generator.
const MIN_HASH_FACTOR: u64 = 1 << 16;

impl Decoder<'_> {
    /// Follows a computation with an inspection, if it could make or change a value that the program tracks.
    pub(super) fn inspect(&mut self, operation: Arithmetic, mut inputs: Vec<Register>, out: Register) {
        let is_float = |register: &Register| register.scalar.kind == ScalarKind::Float;
        let is_needed = match self.program.tracking {
            Tracking::Undefined | Tracking::OutsideDomain => {
                self.see_through_shift_mask(operation, &mut inputs, out);
                // Two halves in a word may be infinite, although the floats that they came from are not.
                operation == Arithmetic::Glsl(Glsl::PackHalf2x16) || self.may_leave_domain(operation, &inputs, out)
            }
            // An infinity that is made of constants alone is meant.
            Tracking::NonFinite => {
                (is_float(&out) || out.scalar.kind == ScalarKind::Bool || inputs.iter().any(is_float))
                    && inputs.iter().any(|&input| self.constant_in(input).is_none())
            }
            Tracking::Wrapped => !inputs.iter().any(is_float),
            Tracking::Loaded => false,
        };
        if is_needed {
            let is_hash_factor = |&input: &Register| {
                let factor =
                    self.constant_in(input).map(|factor| factor.scalar.sign_extend(factor.bits).unsigned_abs());
                factor.is_some_and(|factor| factor >= MIN_HASH_FACTOR && factor % 2 == 1)
            };
            let has_hash_factor =
                Wrapping::of(operation) == Some(Wrapping::Product) && inputs.iter().any(is_hash_factor);
            self.emit(Action::Inspect(Box::new(Inspection { operation, inputs, out, has_hash_factor })));
        }
    }

    /// `out` is undefined if an index is past the last component of a vector.
    pub(super) fn inspect_component(&mut self, vector: &Operand, index: Register, out: Register) {
        if self.program.tracking.follows_domains() {
            self.inspect(Arithmetic::Component { count: vector.scalars.len() as u32 }, vec![index], out);
        }
    }

    /// A texture may turn a NaN into a zero, or a large number into an infinity.
    pub(super) fn inspect_quantization(&mut self, given: ValueId, quantized: ValueId) -> Result<()> {
        let given = self.scalar_operand(given)?;
        let quantized = self.scalar_operand(quantized)?;
        self.note_floats(&[given]);
        if self.program.tracking == Tracking::NonFinite {
            self.inspect(Arithmetic::Quantize, vec![given], quantized);
        }
        Ok(())
    }

    pub(super) fn note_floats(&mut self, scalars: &[Register]) {
        for &register in scalars {
            let may_have_arisen = register.scalar.kind == ScalarKind::Float && self.constant_in(register).is_none();
            if may_have_arisen && self.program.tracking == Tracking::Undefined {
                self.emit(Action::NoteFloat(register));
            }
        }
    }

    /// DXC masks the amount of every shift. This gives the shift the amount that the source has.
    fn see_through_shift_mask(&mut self, operation: Arithmetic, inputs: &mut [Register], out: Register) {
        let rules = self.kernel.debug_info.rules;
        // In a module that was optimized, the mask may be the author's own.
        if rules.standard != Standard::Hlsl || rules.shifts_wrap || self.kernel.compiler.is_none() {
            return;
        }
        let [value, amount] = inputs else { return };
        if operation == Arithmetic::Core(Op::BitwiseAnd) && self.constant_in(*amount).is_some() {
            self.unmasked.insert(out.low, *value);
        } else if operation.is_shift()
            && let Some(&unmasked) = self.unmasked.get(&amount.low)
        {
            *amount = unmasked;
        }
    }

    fn may_leave_domain(&self, operation: Arithmetic, inputs: &[Register], out: Register) -> bool {
        let standard = self.kernel.debug_info.rules.standard;
        let Some(deciding) = operation.deciding_operands() else { return false };
        if operation.is_shift() && self.kernel.debug_info.rules.shifts_wrap && standard != Standard::Hlsl {
            return false;
        }

        let mut operands = Vec::new();
        for (index, &input) in inputs.iter().enumerate() {
            operands.push(match self.constant_in(input) {
                Some(constant) => constant,
                None if deciding.contains(&index) => return true,
                None => input.scalar.with_bits(1 << (input.scalar.bits - 1)),
            });
        }
        operation.domain_fault(&operands, out.scalar).is_some_and(|fault| fault.ruling(standard) != Ruling::Allowed)
    }

    fn constant_in(&self, register: Register) -> Option<Number> {
        let low = u64::from(*self.constants.get(&register.low)?);
        let high = u64::from(*self.constants.get(&register.high)?);
        Some(register.scalar.with_bits((low | (high << u32::BITS)) & register.scalar.mask()))
    }
}
