//! Loads and stores.
//!
//! Past the end of shared memory or a buffer, a read gives zero and a write is dropped. A local's index is clamped.
//! The GPU engine does the same.

use super::buffers::Memory;
use super::program::{Action, Cell, Home, Instruction, Slot, Transfer};
use super::registers::TaintSource;
use super::runner::Runner;
use crate::analysis::{At, Cause, MISS, Use};
use crate::kernel::{Location, VariableId};
use crate::values::lanes::{Lane, LaneMask, MAX_LANES};

/// For each lane, the byte offset in its variable, or [`MISS`].
type Offsets = [u32; MAX_LANES];

impl Runner<'_, '_> {
    /// Works out each lane's offset, and has a load or store checked. Returns the active lanes that are in bounds.
    #[inline]
    pub fn locate(
        &mut self,
        transfer: &Transfer,
        instruction: &Instruction,
        writes: bool,
        offsets: &mut Offsets,
    ) -> LaneMask {
        let (access, local) = (&transfer.access, matches!(transfer.home, Home::Local(_)));
        for &index in &transfer.indices {
            self.matters(Cell::word(index), Use::Address(access.variable), instruction.at, LaneMask::ALL);
        }
        let (at, registers, checks) = (self.at(), &self.wave.registers, &mut self.world.checks);
        let (offsets, mut missed) = (&mut offsets[..registers.width], LaneMask::NONE);
        offsets.fill(access.offset);
        for (&slot, bound) in transfer.indices.iter().zip(&access.bounds) {
            let (row, len) = (registers.row(slot), bound.len.unwrap_or(checks.tail_lens[access.variable.index()]));
            let mut outside = false;
            for (offset, &index) in offsets.iter_mut().zip(row) {
                outside |= index >= len;
                *offset = offset.wrapping_add(index.min(len.wrapping_sub(1)).wrapping_mul(bound.stride));
            }
            if outside {
                missed |= at.active.lanes().filter(|lane| row[lane.index()] >= len).collect();
            }
        }
        if !missed.is_empty() {
            // An undefined index has been reported as that, and its value means nothing.
            let known =
                transfer.indices.iter().fold(missed, |lanes, &index| lanes & !registers.undefined[index as usize]);
            if let Some(lane) = known.lowest() {
                let (named, index) = ((access, &*self.world.kernel.labels[access.variable.index()]), |nth: usize| {
                    registers.row(transfer.indices[nth])[lane.index()]
                });
                checks.out_of_bounds(
                    &self.shared.checks,
                    At { active: known, ..at },
                    instruction.at,
                    named,
                    writes,
                    index,
                );
            }
            missed.lanes().filter(|_| !local).for_each(|lane| offsets[lane.index()] = MISS);
        }
        // An atomic is checked once it has run, since a compare-exchange may turn out only to read.
        if let Some(site) = instruction.site.filter(|_| !local && !matches!(instruction.action, Action::Atomic(..))) {
            let last_index = |lane: Lane| transfer.indices.last().map_or(0, |&slot| registers.row(slot)[lane.index()]);
            checks.access(&mut self.shared.checks, at, site, offsets, last_index);
        }
        at.active & !missed
    }

    /// Gives an origin to the lanes of `slots` that came from memory which nobody wrote.
    #[inline]
    pub fn read_unwritten(&mut self, slots: impl Iterator<Item = Slot>, variable: Option<VariableId>, place: Location) {
        let mut event = None;
        for slot in slots {
            let registers = &self.wave.registers;
            let lanes: LaneMask = registers
                .undefined_in(Cell::word(slot))
                .lanes()
                .filter(|&lane| registers.origin(slot, lane) == TaintSource::UNWRITTEN)
                .collect();
            if !lanes.is_empty() {
                let origin = *event.get_or_insert_with(|| {
                    TaintSource::new(self.arise(Cause::Unwritten(variable), place, lanes), None)
                });
                lanes.lanes().for_each(|lane| self.wave.registers.set_origin(slot, lane, origin));
            }
        }
    }

    #[inline(always)]
    pub fn recall(&mut self, pairs: &[(Slot, Slot)], variable: VariableId, place: Location) {
        let registers = &mut self.wave.registers;
        pairs.iter().for_each(|&(value, local)| registers.copy(value, local));
        if pairs.iter().any(|&(value, _)| registers.any_undefined([value])) {
            self.read_unwritten(pairs.iter().map(|(value, _)| *value), Some(variable), place);
        }
    }

    /// Copies between the slots of a value and a place in a local that each lane picks.
    fn local(&mut self, transfer: &Transfer, instruction: &Instruction, first: Slot, writes: bool) {
        let mut offsets = [0; MAX_LANES];
        self.locate(transfer, instruction, writes, &mut offsets);
        let registers = &mut self.wave.registers;
        for lane in registers.active.lanes() {
            for (value, local) in transfer.local_slots(first, offsets[lane.index()]) {
                let (target, source) = if writes { (local, value) } else { (value, local) };
                registers.row_mut(target)[lane.index()] = registers.row(source)[lane.index()];
                registers.set_origin(target, lane, registers.origin(source, lane));
            }
        }
    }

    pub fn load(&mut self, transfer: &Transfer, instruction: &Instruction) {
        match transfer.home {
            Home::Local(first) => self.local(transfer, instruction, first, false),
            _ => self.load_memory(transfer, instruction),
        }
        if transfer.cells.iter().any(|(_, cell)| !self.wave.registers.undefined_in(*cell).is_empty()) {
            self.read_unwritten(
                transfer.cells.iter().flat_map(|(_, cell)| cell.slots()),
                Some(transfer.access.variable),
                instruction.at,
            );
        }
    }

    fn load_memory(&mut self, transfer: &Transfer, instruction: &Instruction) {
        let mut offsets = [0; MAX_LANES];
        let inside = self.locate(transfer, instruction, false, &mut offsets);
        let polls = self.polls(instruction);
        let registers = &mut self.wave.registers;
        let (memory, marks) = match transfer.home {
            Home::Shared(base) => (Memory::Bytes(&self.shared.bytes[base as usize..]), self.shared.marks.from(base)),
            _ => (self.world.contents.for_reading(self.world.buffers[transfer.access.variable.index()]), None),
        };
        for &(start, cell) in &transfer.cells {
            let active = registers.active;
            memory.load(registers, (start, cell), &offsets);
            cell.slots().for_each(|slot| registers.define(slot, active));
            if let Some(marks) = &marks {
                for (slot, start) in cell.slots().zip([start, start + 4]) {
                    for lane in inside.lanes() {
                        let origin = marks.get(offsets[lane.index()] + start);
                        if origin != TaintSource::DEFINED {
                            registers.set_origin(slot, lane, origin);
                        }
                    }
                }
            }
            if polls {
                self.wave.spin.note(&offsets, registers.row(cell.low), false, matches!(transfer.home, Home::Buffer));
            }
        }
    }

    pub fn store(&mut self, transfer: &Transfer, instruction: &Instruction) {
        if let Home::Local(first) = transfer.home {
            return self.local(transfer, instruction, first, true);
        }
        let (mut offsets, variable) = ([0; MAX_LANES], transfer.access.variable);
        let inside = self.locate(transfer, instruction, true, &mut offsets);
        if let Home::Buffer = transfer.home {
            transfer
                .cells
                .iter()
                .for_each(|&(_, cell)| self.matters(cell, Use::Stored(variable), instruction.at, inside));
        }
        let registers = &self.wave.registers;
        let mut memory = match transfer.home {
            Home::Shared(base) => Memory::Bytes(&mut self.shared.bytes[base as usize..]),
            _ => self.world.contents.for_writing(self.world.buffers[variable.index()]),
        };
        for &(start, cell) in &transfer.cells {
            memory.store(registers, (start, cell), &offsets, inside);
            if let Home::Shared(base) = transfer.home
                && (self.shared.marks.from(base).is_some() || !registers.undefined_in(cell).is_empty())
            {
                for (slot, start) in cell.slots().zip([start, start + 4]) {
                    for lane in inside.lanes() {
                        self.shared.marks.set(base + offsets[lane.index()] + start, registers.origin(slot, lane));
                    }
                }
            }
        }
    }
}
