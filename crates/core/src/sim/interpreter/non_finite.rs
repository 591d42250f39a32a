//! Follows NaNs and infinities from where they arise.
//!
//! An ordinary run only notes that one may have been stored. In the run that tracks them, the taint of each float result
//! is set by its class:
//!
//! ```text
//! 1e30 * 1e30 = inf       no operand is infinite, so it arises here
//! inf + 1 = inf           it has the taint of the infinite operand, which has none if that is an input
//! inf - inf = nan         no operand is a NaN, so it arises here
//! exp(-inf) = 0           it is finite, and has no taint
//! ```

use half::f16;
use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use super::Interpreter;
use super::collectives::partition_mask;
use crate::analysis::{Arising, Computation, TaintCause, Tracking};
use crate::kernel::{Arithmetic, Location, Operator, WaveOp};
use crate::sim::program::{Inspection, Register, WaveAction};
use crate::sim::taint::Taint;
use crate::values::lanes::{Lane, LaneMask};
use crate::values::scalar::{Number, ScalarKind};

/// The bits of the exponent, which are all set if a float is not finite. Those of an f64 are in its high word.
const F16_EXPONENT: u32 = 0x7c00;
const F32_EXPONENT: u32 = 0x7f80_0000;
const F64_EXPONENT: u32 = 0x7ff0_0000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Finite,
    Infinite,
    Nan,
}

impl Class {
    fn of_float(value: f64) -> Self {
        if value.is_nan() {
            Self::Nan
        } else if value.is_infinite() {
            Self::Infinite
        } else {
            Self::Finite
        }
    }

    fn of(number: Number) -> Self {
        if number.scalar.kind == ScalarKind::Float { Self::of_float(number.to_f64()) } else { Self::Finite }
    }

    /// The worse of the two 16-bit floats in a word.
    fn of_halves(word: u64) -> Self {
        let [low, high] = [word as u16, (word >> 16) as u16].map(|half| Self::of_float(f16::from_bits(half).into()));
        low.max(high)
    }
}

/// One lane's result, and the scalars that it was computed from.
struct Derivation<Inputs> {
    operation: Arithmetic,
    out: Register,
    lane: Lane,
    inputs: Inputs,
}

impl Interpreter<'_, '_> {
    /// Notes whether any lane of a float is not finite. An inactive lane may count, which costs only a needless run.
    #[inline]
    pub(super) fn note_float(&mut self, register: Register) {
        let exponent = match register.scalar.bits {
            16 => F16_EXPONENT,
            32 => F32_EXPONENT,
            _ => F64_EXPONENT,
        };
        let row = self.wave.registers.row(register.high);
        if row.iter().fold(false, |any, word| any | (word & exponent == exponent)) {
            self.pass.checks.findings().leads.non_finite = true;
        }
    }

    /// The same for a word that holds two 16-bit floats.
    pub(super) fn note_halves(&mut self, word: Register) {
        let row = self.wave.registers.row(word.low);
        if row.iter().any(|&word| Class::of_halves(word.into()) != Class::Finite) {
            self.pass.checks.findings().leads.non_finite = true;
        }
    }

    pub(super) fn follow_non_finite(&mut self, inspection: &Inspection, location: Location) {
        let Inspection { operation, out, .. } = *inspection;
        let mut arisen = Vec::new();
        for lane in self.wave.registers.active.lanes() {
            let inputs = inspection.inputs.iter().map(move |&input| (input, lane));
            self.classify(&Derivation { operation, out, lane, inputs }, &mut arisen, location);
        }
    }

    /// The same for a wave operation. A shuffle has moved the taints already.
    pub(super) fn follow_non_finite_in_wave(&mut self, action: &WaveAction, location: Location) {
        debug_assert_eq!(self.tracking(), Tracking::NonFinite);
        let operation = Arithmetic::Wave(action.op);
        let active = self.wave.registers.active;
        let mut arisen = Vec::new();
        for (nth, &out) in action.result.iter().enumerate() {
            let operands = match action.op {
                WaveOp::Shuffle(_) => return,
                WaveOp::Arithmetic(..) => &action.operand[nth..=nth],
                WaveOp::MatrixMultiplyAdd => &action.operand,
                _ => &[],
            };
            for lane in active.lanes() {
                let mask = partition_mask(&self.wave.registers, action, lane);
                let lanes = action.op.contributors(lane, mask, active).unwrap_or(active);
                let inputs = operands.iter().flat_map(move |&input| lanes.lanes().map(move |lane| (input, lane)));
                self.classify(&Derivation { operation, out, lane, inputs }, &mut arisen, location);
            }
        }
    }

    /// Sets the taint of one result. `arisen` has the sources that the instruction has made so far, one for each class.
    fn classify(
        &mut self,
        derivation: &Derivation<impl Iterator<Item = (Register, Lane)> + Clone>,
        arisen: &mut Vec<(Class, Taint)>,
        location: Location,
    ) {
        let Derivation { operation, out, lane, .. } = *derivation;
        let registers = &self.wave.registers;
        let result = registers.number(out, lane);
        let input_of = |class| {
            derivation.inputs.clone().filter(move |&(input, lane)| Class::of(registers.number(input, lane)) == class)
        };
        let class = match operation {
            Arithmetic::Glsl(Glsl::PackHalf2x16) => Class::of_halves(result.bits),
            // A NaN counts as stored to a texture whose format makes a number of it.
            Arithmetic::Quantize if input_of(Class::Nan).next().is_some() => Class::Nan,
            _ => Class::of(result),
        };

        let taint = if class == Class::Finite {
            Taint::NONE
        } else if only_moves_bits(operation) {
            return;
        } else if input_of(class).next().is_some() || picks_an_operand(operation) {
            input_of(class).map(|(input, lane)| registers.scalar_taint(input, lane)).fold(Taint::NONE, Taint::combine)
        } else if let Some(&(_, taint)) = arisen.iter().find(|(known, _)| *known == class) {
            taint
        } else {
            let infinity = input_of(Class::Infinite).find_map(|(input, lane)| self.arising_of(input, lane));
            let operands = derivation.inputs.clone().map(|(input, lane)| registers.number(input, lane)).collect();
            let cause =
                TaintCause::NonFinite { computation: Box::new(Computation { operation, operands, result }), infinity };
            let taint = self.add_taint_source(cause, LaneMask::only(lane), location);
            arisen.push((class, taint));
            taint
        };
        self.wave.registers.set_scalar_taint(out, lane, taint);
    }

    fn arising_of(&self, register: Register, lane: Lane) -> Option<Box<Arising>> {
        let source = self.taint_source_of(register, lane)?;
        let TaintCause::NonFinite { computation, .. } = &source.cause else { return None };
        Some(Box::new(Arising { computation: (**computation).clone(), location: source.location, step: source.step }))
    }
}

/// Whether the result keeps the taint that the bits of its operands have brought.
fn only_moves_bits(operation: Arithmetic) -> bool {
    matches!(
        operation,
        Arithmetic::Glsl(Glsl::UnpackHalf2x16) | Arithmetic::Core(Op::Bitcast | Op::VectorExtractDynamic)
    )
}

/// A scan of minima or maxima gives an infinity to its first lane, but that is its identity and no overflow.
fn picks_an_operand(operation: Arithmetic) -> bool {
    matches!(operation, Arithmetic::Wave(WaveOp::Arithmetic(Operator::Min { .. } | Operator::Max { .. }, ..)))
}
