//! Makes arithmetic a taint source in the lanes whose operands are outside its domain.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use super::Interpreter;
use crate::analysis::{TaintCause, Tracking};
use crate::kernel::{Arithmetic, DomainFault, Location, Ruling};
use crate::sim::program::Inspection;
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

/// Clears the common shifts and divisions by a vectorized look at their rows.
#[inline]
fn is_plainly_in_domain(registers: &RegisterFile, inspection: &Inspection) -> bool {
    let &[a, b] = inspection.inputs.as_slice() else { return false };
    if b.scalar.bits != 32 {
        return false;
    }
    let has_no_zero = || registers.true_lanes(b.low) == registers.active;
    match inspection.operation {
        // The width is a power of two, so an OR of the amounts tells.
        operation if operation.is_shift() => registers.bits_in_row(b.low) < a.scalar.bits.into(),
        Arithmetic::Core(Op::UDiv | Op::UMod) => has_no_zero(),
        Arithmetic::Core(Op::SDiv | Op::SRem | Op::SMod) => {
            has_no_zero() && (registers.bits_in_row(a.low) | registers.bits_in_row(b.low)).cast_signed() >= 0
        }
        _ => false,
    }
}

#[inline]
fn fault_in(registers: &RegisterFile, inspection: &Inspection, lane: Lane) -> Option<DomainFault> {
    let mut operands = [inspection.out.scalar.with_bits(0); MAX_OPERANDS];
    for (operand, &input) in operands.iter_mut().zip(&inspection.inputs) {
        *operand = registers.number(input, lane);
    }
    inspection.operation.domain_fault(operands.get(..inspection.inputs.len())?, inspection.out.scalar)
}
