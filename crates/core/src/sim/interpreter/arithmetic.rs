//! Runs the instructions that only compute, and passes taints on from their inputs to their results.

use super::Interpreter;
use crate::sim::definedness::{LaneInputs, MAX_INPUTS, TaintRule};
use crate::sim::program::{PerLaneAction, Register, RowAction, Select};
use crate::sim::registers::{BorrowedRows, RegisterFile, blend};
use crate::values::lanes::{Lane, LaneMask};

/// An instruction that has just run, as the tracking of taints sees it.
struct Propagation<'a> {
    out: Register,
    inputs: &'a [Register],
    rule: TaintRule,
    /// What the instruction computes in one lane.
    operation: &'a dyn Fn(&[u64]) -> u64,
}

impl Interpreter<'_, '_> {
    /// Computes a whole row at once. This is the simulator's hottest path.
    #[inline(always)]
    pub(super) fn compute_row(&mut self, action: &RowAction) {
        let registers = &mut self.wave.registers;
        let BorrowedRows { out, inputs, keep } = registers.borrow_rows(action.out);
        (action.function)(out, inputs.row(action.a), inputs.row(action.b), keep);

        if registers.any_undefined([action.out, action.a, action.b]) {
            self.propagate_row_taints(action);
        }
    }

    /// The slow path of [`Self::compute_row`], which is kept out of the main loop.
    #[inline(never)]
    fn propagate_row_taints(&mut self, action: &RowAction) {
        let in_one_lane = |bits: &[u64]| {
            let mut result = [0];
            (action.function)(&mut result, &[bits[0] as u32], &[bits[1] as u32], None);
            u64::from(result[0])
        };
        let propagation = Propagation {
            out: Register::word(action.out),
            inputs: &[Register::word(action.a), Register::word(action.b)],
            rule: action.rule,
            operation: &in_one_lane,
        };
        self.propagate_taints(&propagation);
    }

    /// Computes one scalar in each active lane in turn.
    pub(super) fn compute_per_lane(&mut self, action: &PerLaneAction) {
        let out = action.out;
        let inputs = action.inputs.as_slice();
        let operation = &*action.function;

        let registers = &mut self.wave.registers;
        let mut values = [0; MAX_INPUTS];
        for lane in registers.active.lanes() {
            for (value, &input) in values.iter_mut().zip(inputs) {
                *value = registers.get(input, lane);
            }
            registers.set(out, lane, operation(&values));
        }

        self.propagate_taints(&Propagation { out, inputs, rule: action.rule, operation });
    }

    /// Sets the taints of a result in all active lanes.
    fn propagate_taints(&mut self, propagation: &Propagation) {
        let registers = &mut self.wave.registers;
        registers.mark_scalar_defined(propagation.out);

        let mut tainted = LaneMask::NONE;
        for &input in propagation.inputs {
            tainted |= registers.undefined_in(input);
        }
        for lane in tainted.lanes() {
            propagation.propagate_in_lane(registers, lane);
        }
    }

    /// Runs a select. Each lane takes the taint of the word that it picks, and not that of the other.
    #[inline]
    pub(super) fn select(&mut self, select: Select) {
        let Select { out, condition, if_true, if_false } = select;
        let registers = &mut self.wave.registers;
        select_rows(registers.borrow_rows(out), select);

        if registers.any_undefined([out, condition, if_true, if_false]) {
            let active = registers.active;
            let true_lanes = registers.true_lanes(condition);
            registers.mark_defined(out, active);
            registers.copy_taints(out, if_true, true_lanes);
            registers.copy_taints(out, if_false, active & !true_lanes);
            if registers.any_undefined([condition]) {
                registers.taint_disagreement(out, condition, if_true, if_false);
            }
        }
    }
}

impl Propagation<'_> {
    /// Sets the taint of the result in one lane, in which some input is undefined.
    #[inline]
    fn propagate_in_lane(&self, registers: &mut RegisterFile, lane: Lane) {
        let mut values = [0; MAX_INPUTS];
        let mut undefined = [0; MAX_INPUTS];
        for (index, &input) in self.inputs.iter().enumerate() {
            values[index] = registers.get(input, lane);
            undefined[index] = registers.undefined_bits(input, lane);
        }
        let count = self.inputs.len();
        let inputs = LaneInputs { values: &values[..count], undefined: &undefined[..count] };

        if let Some(index) = self.rule.blamed_input(inputs)
            && let Some(&blamed) = self.inputs.get(index)
        {
            let bits = self.rule.undefined_bits(inputs, self.operation);
            registers.set_undefined_bits(self.out, lane, bits, registers.scalar_taint(blamed, lane));
        }
    }
}

/// Computes the values of a select.
#[inline(always)]
fn select_rows(rows: BorrowedRows, select: Select) {
    let conditions = rows.inputs.row(select.condition);
    let sides = rows.inputs.row(select.if_true).iter().zip(rows.inputs.row(select.if_false));
    let picked = conditions.iter().zip(sides).map(|(&condition, (&a, &b))| if condition != 0 { a } else { b });
    match rows.keep {
        None => {
            for (out, picked) in rows.out.iter_mut().zip(picked) {
                *out = picked;
            }
        }
        Some(keep) => {
            for ((out, picked), &keep) in rows.out.iter_mut().zip(picked).zip(keep) {
                *out = blend(*out, picked, keep);
            }
        }
    }
}
