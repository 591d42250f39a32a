//! Atomics on shared memory and buffers.

use super::buffers::Memory;
use super::program::{Cell, Home, Instruction, Transfer};
use super::registers::TaintSource;
use super::runner::Runner;
use crate::analysis::Use;
use crate::kernel::{AtomicOp, Location, VariableId};
use crate::values::lanes::{Lane, LaneMask, MAX_LANES};

impl Runner<'_, '_> {
    /// Lanes take their turns in order. `inputs` are the operand and the value to compare with.
    pub fn atomic(&mut self, transfer: &Transfer, op: AtomicOp, inputs: [Option<Cell>; 2], instruction: &Instruction) {
        let mut offsets = [0; MAX_LANES];
        let variable = transfer.access.variable;
        let (_, old) = transfer.cells[0];
        let inside = self.locate(transfer, instruction, op != AtomicOp::Load, &mut offsets);
        let bytes = match transfer.home {
            Home::Shared(base) => &mut self.shared.bytes[base as usize..],
            _ => {
                let Memory::Bytes(bytes) = self.world.contents.for_writing(self.world.buffers[variable.index()]) else {
                    unreachable!("a pass with atomics on a buffer runs on one core")
                };
                bytes
            }
        };
        let registers = &mut self.wave.registers;
        let mut failed = LaneMask::NONE;
        for lane in registers.active.lanes() {
            let offset = offsets[lane.index()] as usize;
            let [operand, comparator] = inputs.map(|cell| cell.map_or(0, |cell| registers.get(cell, lane)));
            let before = old.scalar.read(bytes, offset).bits;
            old.scalar.with(op.apply(old.scalar, before, operand, comparator)).write(bytes, offset);
            registers.set(old, lane, before);
            if op == AtomicOp::CompareExchange && before != comparator {
                failed |= LaneMask::only(lane);
            }
        }
        old.slots().for_each(|slot| registers.define(slot, registers.active));
        self.wave.spin.note(&offsets, registers.row(old.low), true, matches!(transfer.home, Home::Buffer));
        if let Some(site) = instruction.site {
            let at = self.at();
            self.world.checks.atomic(&mut self.shared.checks, at, site, &offsets, failed);
        }
        let Home::Shared(base) = transfer.home else {
            for (input, lanes) in inputs.into_iter().zip([inside & !failed, inside]) {
                if let Some(input) = input {
                    self.matters(input, Use::Stored(variable), instruction.at, lanes);
                }
            }
            return;
        };
        let all_defined = self.shared.marks.from(0).is_none()
            && inputs.iter().flatten().all(|input| self.wave.registers.undefined_in(*input).is_empty());
        if !all_defined {
            let turns = Turns { op, inputs, old, variable, inside, failed };
            self.follow_atomic(&turns, |lane| base + offsets[lane.index()], instruction.at);
        }
    }

    /// Follows undefined values through an atomic on shared memory. `offset` gives each lane's place in that memory.
    fn follow_atomic(&mut self, turns: &Turns, offset: impl Fn(Lane) -> u32, place: Location) {
        let Turns { op, inputs: [operand, comparator], old, variable, inside, failed } = *turns;
        let words = |lane| (offset(lane)..).step_by(4).take(old.scalar.words() as usize);
        let mut unwritten = LaneMask::NONE;
        for lane in inside.lanes() {
            let registers = &mut self.wave.registers;
            let marks = &mut self.shared.marks;
            let found = marks
                .from(0)
                .map_or(TaintSource::DEFINED, |marks| first_undefined(words(lane).map(|word| marks.get(word))));
            if op != AtomicOp::Store {
                registers.set_origin_of(old, lane, found);
            }
            if op == AtomicOp::Load {
                continue;
            }
            let kept = if matches!(op, AtomicOp::Store | AtomicOp::Exchange) { TaintSource::DEFINED } else { found };
            if kept == TaintSource::UNWRITTEN {
                unwritten |= LaneMask::only(lane);
            }
            let given = [operand.filter(|_| !failed.has(lane)), comparator];
            let given = given.into_iter().flatten().map(|input| registers.origin_of(input, lane));
            let left = first_undefined([kept].into_iter().chain(given));
            words(lane).for_each(|word| marks.set(word, left));
        }
        self.read_unwritten(old.slots(), Some(variable), place);
        // What the atomic made of an unwritten value is undefined from here, not from its next read.
        for lane in unwritten.lanes() {
            let origin = self.wave.registers.origin_of(old, lane);
            words(lane).for_each(|word| self.shared.marks.set(word, origin));
        }
    }
}

/// An atomic that the lanes have run.
struct Turns {
    op: AtomicOp,
    inputs: [Option<Cell>; 2],
    /// What each lane found.
    old: Cell,
    variable: VariableId,
    /// The lanes that are in bounds.
    inside: LaneMask,
    /// The lanes in which a compare-exchange wrote nothing.
    failed: LaneMask,
}

/// The origin of a value that is computed from all of these.
fn first_undefined(mut origins: impl Iterator<Item = TaintSource>) -> TaintSource {
    origins.find(|origin| *origin != TaintSource::DEFINED).map_or(TaintSource::DEFINED, TaintSource::spread)
}
