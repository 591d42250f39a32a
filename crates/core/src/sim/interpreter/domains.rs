//! Makes arithmetic a taint source in the lanes whose operands are outside its domain.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use super::Interpreter;
use crate::analysis::{TaintCause, Tracking};
use crate::kernel::{Arithmetic, DomainFault, Location, Ruling};
use crate::sim::program::{Inspection, Register};
use crate::sim::registers::RegisterFile;
use crate::values::lanes::{Lane, LaneMask};

/// No operation with a domain has more operands than `OpBitFieldInsert`.
const MAX_OPERANDS: usize = 4;

impl Interpreter<'_, '_> {
    pub(super) fn check_domain(&mut self, inspection: &Inspection, location: Location) {
        if inspection.operation == Arithmetic::Glsl(Glsl::PackHalf2x16) {
            return self.note_halves(inspection.out);
        }
        if is_plainly_in_domain(&self.wave.registers, inspection) {
            return;
        }

        // A lane that is tainted already keeps its first cause.
        let registers = &self.wave.registers;
        let defined = registers.active & !registers.undefined_in(inspection.out);
        let mut faulty: LaneMask =
            defined.lanes().filter(|&lane| fault_in(registers, inspection, lane).is_some()).collect();

        while let Some(first) = faulty.lowest() {
            let registers = &self.wave.registers;
            let Some(fault) = fault_in(registers, inspection, first) else { return };
            let alike: LaneMask =
                faulty.lanes().filter(|&lane| fault_in(registers, inspection, lane) == Some(fault)).collect();
            faulty = faulty & !alike;

            match (fault.ruling(self.pass.plan.kernel.debug_info.rules.standard), self.tracking()) {
                (Ruling::Undefined, _) | (Ruling::Questionable, Tracking::OutsideDomain) => {
                    let cause = TaintCause::OutsideDomain(fault, self.computation(inspection, first));
                    self.taint_result(inspection.out, cause, alike, location);
                }
                (Ruling::Questionable, _) => self.pass.checks.findings().leads.questionable = true,
                _ => {}
            }
        }
    }
}

/// Clears the common cases on 32 bits by a vectorized look at whole rows.
#[inline]
fn is_plainly_in_domain(registers: &RegisterFile, inspection: &Inspection) -> bool {
    if inspection.out.scalar.bits != 32 || inspection.inputs.iter().any(|input| input.scalar.bits != 32) {
        return false;
    }
    let bound = |register: Register| registers.bits_in_row(register.low);
    let has_no_zero = |register: Register| registers.true_lanes(register.low) == registers.active;
    match (inspection.operation, inspection.inputs.as_slice()) {
        (operation, &[_, amount]) if operation.is_shift() => bound(amount) < u32::BITS,
        (Arithmetic::Core(Op::UDiv | Op::UMod), &[_, divisor]) => has_no_zero(divisor),
        (Arithmetic::Core(Op::SDiv | Op::SRem | Op::SMod), &[dividend, divisor]) => {
            has_no_zero(divisor) && (bound(dividend) | bound(divisor)).cast_signed() >= 0
        }
        (Arithmetic::Core(Op::BitFieldUExtract | Op::BitFieldSExtract | Op::BitFieldInsert), &[.., offset, count]) => {
            bound(offset).saturating_add(bound(count)) <= u32::BITS
        }
        (Arithmetic::Core(Op::ConvertFToU), &[x]) => all_floats(registers, x, |x| (x > -1.0) & (x < u32::MAX as f32)),
        (Arithmetic::Core(Op::ConvertFToS), &[x]) => all_floats(registers, x, |x| x.abs() < i32::MAX as f32),
        (Arithmetic::Glsl(Glsl::Pow), &[base, _]) => all_floats(registers, base, |base| base > 0.0),
        (Arithmetic::Glsl(Glsl::FClamp | Glsl::NClamp), &[_, low, high])
        | (Arithmetic::Glsl(Glsl::SmoothStep), &[low, high, _]) => {
            all_pairs(registers, low, high, |low, high| f32::from_bits(low) < f32::from_bits(high))
        }
        (Arithmetic::Glsl(Glsl::SClamp), &[_, low, high]) => {
            all_pairs(registers, low, high, |low, high| low.cast_signed() <= high.cast_signed())
        }
        (Arithmetic::Glsl(Glsl::UClamp), &[_, low, high]) => all_pairs(registers, low, high, |low, high| low <= high),
        _ => false,
    }
}

/// Whether something holds in every lane of two rows, active or not. The loop has no branch, so that it is vectorized.
#[inline(always)]
fn all_pairs(registers: &RegisterFile, a: Register, b: Register, holds: impl Fn(u32, u32) -> bool) -> bool {
    registers.row(a.low).iter().zip(registers.row(b.low)).fold(true, |all, (&a, &b)| all & holds(a, b))
}

#[inline(always)]
fn all_floats(registers: &RegisterFile, x: Register, holds: impl Fn(f32) -> bool) -> bool {
    all_pairs(registers, x, x, |x, _| holds(f32::from_bits(x)))
}

#[inline]
fn fault_in(registers: &RegisterFile, inspection: &Inspection, lane: Lane) -> Option<DomainFault> {
    let mut operands = [inspection.out.scalar.with_bits(0); MAX_OPERANDS];
    for (operand, &input) in operands.iter_mut().zip(&inspection.inputs) {
        *operand = registers.number(input, lane);
    }
    inspection.operation.domain_fault(operands.get(..inspection.inputs.len())?, inspection.out.scalar)
}
