//! Runs the instructions that only compute, and follows undefined values through them.

use super::program::{Cell, LaneFunction, MOST_INPUTS, RowFunction, Slot, Special};
use super::registers::Origin;
use super::runner::Runner;
use crate::analysis::Cause;
use crate::kernel::Location;
use crate::lanes::{Lane, LaneMask};

impl Runner<'_, '_> {
    #[inline]
    pub fn row(&mut self, function: RowFunction, out: Slot, [a, b]: [Slot; 2], special: Special, place: Location) {
        let registers = &mut self.wave.registers;
        let (result, rows, keep) = registers.split(out);
        function(result, rows.row(a), rows.row(b), keep);
        let too_far = matches!(special, Special::Shift(bits) if registers.row(b).iter().fold(0, |all, amount| all | amount) >= bits.into());
        if too_far || registers.any_undefined([out, a, b]) {
            self.follow(Cell::word(out), &[Cell::word(a), Cell::word(b)], special, place);
        }
    }

    pub fn lanes(&mut self, function: &LaneFunction, out: Cell, inputs: &[Cell], special: Special, place: Location) {
        let (registers, mut bits) = (&mut self.wave.registers, [0; MOST_INPUTS]);
        for lane in registers.active.lanes() {
            bits.iter_mut().zip(inputs).for_each(|(bits, &input)| *bits = registers.get(input, lane));
            registers.set(out, lane, function(&bits));
        }
        self.follow(out, inputs, special, place);
    }

    fn follow(&mut self, out: Cell, inputs: &[Cell], special: Special, place: Location) {
        let registers = &mut self.wave.registers;
        let active = registers.active;
        out.slots().for_each(|slot| registers.define(slot, active));
        for lane in inputs.iter().fold(LaneMask::NONE, |lanes, &input| lanes | registers.undefined_in(input)).lanes() {
            let undefined = |input: &Cell| registers.undefined_in(*input).has(lane);
            let culprit = match special {
                Special::Absorbs(bits)
                    if inputs.iter().any(|input| !undefined(input) && registers.get(*input, lane) == bits) =>
                {
                    None
                }
                Special::Picks if !undefined(&inputs[0]) => inputs
                    .get((registers.get(inputs[0], lane) as usize).saturating_add(1))
                    .filter(|picked| undefined(picked)),
                _ => inputs.iter().find(|input| undefined(input)),
            };
            if let Some(&culprit) = culprit {
                registers.set_origin_of(out, lane, registers.origin_of(culprit, lane));
            }
        }
        if let (Special::Shift(bits), &[_, amount]) = (special, inputs) {
            let too_far = |lane: &Lane| registers.get(amount, *lane) >= bits.into();
            let lanes: LaneMask = (active & !registers.undefined_in(out)).lanes().filter(too_far).collect();
            if !lanes.is_empty() {
                let origin = Origin::new(self.arise(Cause::Shift(bits), place, lanes), None);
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
            for (source, lanes) in [(yes, truths), (no, active & !truths), (condition, active)] {
                registers.inherit(out, source, lanes);
            }
        }
    }
}
