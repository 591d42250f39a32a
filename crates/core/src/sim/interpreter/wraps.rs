//! Follows the integers that have wrapped, in the run that tracks them.
//!
//! Most wrapping is meant, or is undone before it matters. So a taint ends where the wrap can no longer show:
//!
//! ```text
//! (head + 1) & 255             only low bits are kept, and those are right
//! (t - 1) + 1                  it wraps back
//! int(t - 1), t - 1 < n        an unsigned result that is just below zero is read as signed, or is tested
//! x * 2654435761, x ^ y        it is a hash, in which nothing counts as wrapping
//! ```

use rspirv::spirv::Op;

use super::Interpreter;
use super::collectives::partition_mask;
use crate::analysis::{Computation, TaintCause, Wrapping};
use crate::kernel::{Arithmetic, Location};
use crate::sim::program::{Inspection, Register, Slot, WaveAction};
use crate::sim::registers::RegisterFile;
use crate::sim::taint::Taint;
use crate::values::lanes::{Lane, LaneMask};
use crate::values::scalar::{Number, ScalarKind};

impl Interpreter<'_, '_> {
    pub(super) fn follow_wraps(&mut self, inspection: &Inspection, location: Location) {
        let registers = &self.wave.registers;
        let out = inspection.out;
        let tainted = registers.undefined_in(out);
        if inspection.has_hash_factor || inspection.operation == Arithmetic::Core(Op::BitwiseXor) {
            let hashed = if inspection.has_hash_factor { registers.active } else { tainted };
            if !hashed.is_empty() {
                self.taint_result(out, TaintCause::Hash, hashed, location);
            }
            return;
        }

        let wrapped = wrapped_lanes(registers, inspection);
        for lane in tainted.lanes() {
            if self.hides_wrap(inspection, lane, wrapped.has(lane)) {
                self.wave.registers.set_scalar_taint(out, lane, Taint::NONE);
            }
        }
        for lane in (wrapped & !tainted).lanes() {
            let cause = TaintCause::Wrapped(self.computation(inspection, lane));
            self.taint_result(out, cause, LaneMask::only(lane), location);
        }
    }

    /// The same for a reduction or a scan.
    pub(super) fn follow_wraps_in_wave(&mut self, action: &WaveAction, location: Location) {
        let operation = Arithmetic::Wave(action.op);
        let active = self.wave.registers.active;
        for (&operand, &out) in action.operand.iter().zip(&action.result) {
            for lane in (active & !self.wave.registers.undefined_in(out)).lanes() {
                let registers = &self.wave.registers;
                let lanes = action.op.contributors(lane, partition_mask(registers, action, lane), active);
                let operands = lanes.unwrap_or_default().lanes().map(|lane| registers.number(operand, lane));
                if let Some(cause) = wrap_of(operation, operands, registers.number(out, lane)) {
                    self.taint_result(out, cause, LaneMask::only(lane), location);
                }
            }
        }
    }

    pub(super) fn is_hash(&self, slot: Slot, lane: Lane) -> bool {
        self.taint_source_of(Register::word(slot), lane).is_some_and(|source| matches!(source.cause, TaintCause::Hash))
    }

    /// Whether a result is right although one of its operands has wrapped.
    fn hides_wrap(&self, inspection: &Inspection, lane: Lane, wraps_again: bool) -> bool {
        let Inspection { operation, ref inputs, out, .. } = *inspection;
        let is_right_as_signed = match self.taint_source_of(out, lane).map(|source| &source.cause) {
            Some(TaintCause::Wrapped(computation)) => computation.is_right_as_signed(),
            Some(TaintCause::Loaded(_)) => false,
            _ => return false,
        };
        let keeps_only_low_bits = match operation {
            Arithmetic::Core(Op::BitwiseAnd) => true,
            Arithmetic::Core(Op::UMod) => self.wave.registers.get(inputs[1], lane).is_power_of_two(),
            Arithmetic::Core(Op::UConvert | Op::SConvert) => out.scalar.bits < inputs[0].scalar.bits,
            _ => false,
        };
        let is_read_as_signed = inputs.iter().any(|input| input.scalar.kind == ScalarKind::Int);
        let wraps_back = wraps_again && Wrapping::of(operation) != Some(Wrapping::Product);
        keeps_only_low_bits
            || is_right_as_signed && (is_read_as_signed || wraps_back || out.scalar.kind == ScalarKind::Bool)
    }
}

/// The cause of a taint, if an operation on integers has wrapped.
pub(super) fn wrap_of(
    operation: Arithmetic,
    operands: impl Iterator<Item = Number> + Clone,
    result: Number,
) -> Option<TaintCause> {
    let is_integer = matches!(result.scalar.kind, ScalarKind::Int | ScalarKind::Uint);
    if !is_integer || !Wrapping::of(operation)?.wraps(result.scalar, operands.clone().map(|operand| operand.bits)) {
        return None;
    }
    Some(TaintCause::Wrapped(Box::new(Computation { operation, operands: operands.collect(), result })))
}

fn wrapped_lanes(registers: &RegisterFile, inspection: &Inspection) -> LaneMask {
    let (Some(wrapping), &[a, b]) = (Wrapping::of(inspection.operation), inspection.inputs.as_slice()) else {
        return LaneMask::NONE;
    };
    // Nearly all operands are so small that a bound on their rows clears them.
    if a.scalar.bits == 32 && wrapping != Wrapping::Difference {
        let [max_a, max_b] = [a, b].map(|input| u64::from(registers.bits_in_row(input.low)));
        if (max_a + max_b).max(if wrapping == Wrapping::Product { max_a * max_b } else { 0 }) <= i32::MAX as u64 {
            return LaneMask::NONE;
        }
    }
    let wraps = |&lane: &Lane| {
        wrapping.wraps(inspection.out.scalar, [a, b].into_iter().map(|input| registers.get(input, lane)))
    };
    registers.active.lanes().filter(wraps).collect()
}
