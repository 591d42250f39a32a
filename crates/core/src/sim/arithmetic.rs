//! Runs the instructions that only compute, and follows undefined values through them.

use super::definedness::undefined_bits;
use super::program::{Cell, LaneFunction, MAX_INPUTS, RowFunction, Slot, Special};
use super::registers::TaintSource;
use super::runner::Runner;
use crate::analysis::Cause;
use crate::kernel::Location;
use crate::values::lanes::{Lane, LaneMask};

impl Runner<'_, '_> {
    #[inline(always)]
    pub fn row(&mut self, function: RowFunction, out: Slot, [a, b]: [Slot; 2], special: Special, place: Location) {
        let registers = &mut self.wave.registers;
        let (result, rows, keep) = registers.split(out);
        function(result, rows.row(a), rows.row(b), keep);
        let too_far = matches!(special, Special::Shift(bits) if registers.row(b).iter().fold(0, |all, amount| all | amount) >= bits.into());
        if too_far || registers.any_undefined([out, a, b]) {
            self.follow_row(function, out, [a, b], special, place);
        }
    }

    #[inline(never)]
    fn follow_row(&mut self, function: RowFunction, out: Slot, inputs: [Slot; 2], special: Special, place: Location) {
        let in_one_lane = |bits: &[u64]| {
            let mut result = [0];
            function(&mut result, &[bits[0] as u32], &[bits[1] as u32], None);
            u64::from(result[0])
        };
        self.follow(Cell::word(out), &inputs.map(Cell::word), special, &in_one_lane, place);
    }

    pub fn lanes(&mut self, function: &LaneFunction, out: Cell, inputs: &[Cell], special: Special, place: Location) {
        let (registers, mut bits) = (&mut self.wave.registers, [0; MAX_INPUTS]);
        for lane in registers.active.lanes() {
            bits.iter_mut().zip(inputs).for_each(|(bits, &input)| *bits = registers.get(input, lane));
            registers.set(out, lane, function(&bits));
        }
        self.follow(out, inputs, special, function, place);
    }

    /// Marks what is undefined in the result of `compute`.
    fn follow(
        &mut self,
        out: Cell,
        inputs: &[Cell],
        special: Special,
        compute: &dyn Fn(&[u64]) -> u64,
        place: Location,
    ) {
        let registers = &mut self.wave.registers;
        let active = registers.active;
        out.slots().for_each(|slot| registers.define(slot, active));
        for lane in inputs.iter().fold(LaneMask::NONE, |lanes, &input| lanes | registers.undefined_in(input)).lanes() {
            let mut values = [0; MAX_INPUTS];
            let mut undefined = [0; MAX_INPUTS];
            for (index, &input) in inputs.iter().enumerate() {
                values[index] = registers.get(input, lane);
                undefined[index] = registers.undefined_bits(input, lane);
            }
            let culprit = match special {
                Special::Picks if undefined[0] == 0 => Some((values[0] as usize).saturating_add(1)),
                _ => undefined.iter().position(|bits| *bits != 0),
            };
            if let Some(&culprit) = culprit.and_then(|index| inputs.get(index)) {
                let bits = undefined_bits(special, &values[..inputs.len()], &undefined[..inputs.len()], compute);
                registers.set_undefined_bits(out, lane, bits, registers.origin_of(culprit, lane));
            }
        }
        if let (Special::Shift(bits), &[_, amount]) = (special, inputs) {
            let too_far = |lane: &Lane| registers.get(amount, *lane) >= bits.into();
            let lanes: LaneMask = (active & !registers.undefined_in(out)).lanes().filter(too_far).collect();
            if !lanes.is_empty() {
                let origin = TaintSource::new(self.arise(Cause::Shift(bits), place, lanes), None);
                lanes.lanes().for_each(|lane| self.wave.registers.set_origin_of(out, lane, origin));
            }
        }
    }

    #[inline]
    pub fn select(&mut self, out: Slot, condition: Slot, yes: Slot, no: Slot) {
        let registers = &mut self.wave.registers;
        let (result, rows, keep) = registers.split(out);
        let chosen = rows
            .row(condition)
            .iter()
            .zip(rows.row(yes).iter().zip(rows.row(no)))
            .map(|(&condition, (&yes, &no))| if condition != 0 { yes } else { no });
        match keep {
            None => result.iter_mut().zip(chosen).for_each(|(out, chosen)| *out = chosen),
            Some(keep) => result
                .iter_mut()
                .zip(chosen)
                .zip(keep)
                .for_each(|((out, chosen), keep)| *out = *out & keep | chosen & !keep),
        }
        if registers.any_undefined([out, condition, yes, no]) {
            let (active, truths) = (registers.active, registers.truths(condition));
            registers.define(out, active);
            registers.inherit(out, yes, truths);
            registers.inherit(out, no, active & !truths);
            if registers.any_undefined([condition]) {
                registers.mark_disagreement(out, [yes, no], condition);
            }
        }
    }
}
