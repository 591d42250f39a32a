//! Loads and stores.
//!
//! An access first works out a byte offset for each lane, and reports those to the checks. Then it moves the values,
//! and last their taints. Buffers have no taints: storing an undefined value to one is a finding at once.
//!
//! Past the end of shared memory or a buffer, a read gives zero and a write is dropped. An index into a local variable
//! is clamped. The GPU engine does the same.

use super::Interpreter;
use super::addresses::Offsets;
use super::tracked_loads::Loaded;
use crate::analysis::{Addresses, MemoryAccess, TaintSink, Tracking};
use crate::kernel::{Location, SiteId, VariableId};
use crate::sim::buffers::Memory;
use crate::sim::loops::Poll;
use crate::sim::program::{Direction, MemoryAction, Register, Slot, SlotCopy, Storage};
use crate::values::lanes::{Lane, LaneMask, MAX_LANES};
use crate::values::scalar::ScalarKind;

impl Interpreter<'_, '_> {
    #[inline(always)]
    pub(super) fn copy_slots(&mut self, copies: &[SlotCopy]) {
        let registers = &mut self.wave.registers;
        for copy in copies {
            registers.copy(copy.target, copy.source);
        }
    }

    /// Loads from a fixed place in a local variable.
    #[inline(always)]
    pub(super) fn load_local(&mut self, copies: &[SlotCopy], variable: VariableId, location: Location) {
        self.copy_slots(copies);
        if copies.iter().any(|copy| self.wave.registers.any_undefined([copy.target])) {
            self.taint_unwritten_reads(copies.iter().map(|copy| copy.target), Some(variable), location);
        }
    }

    /// Loads from memory, or from a local variable by a run-time index. With no site, it is not checked for races.
    pub(super) fn load(&mut self, action: &MemoryAction, location: Location, site: Option<SiteId>) {
        match action.storage {
            Storage::Local { first_slot } => self.access_indexed_local(action, Direction::Load, first_slot, location),
            Storage::Shared { .. } | Storage::Buffer => self.load_from_memory(action, location, site),
        }

        if !action.scalars.iter().all(|scalar| self.wave.registers.is_defined(scalar.register)) {
            let slots = action.scalars.iter().flat_map(|scalar| scalar.register.slots());
            self.taint_unwritten_reads(slots, Some(action.access.variable), location);
        }
    }

    fn load_from_memory(&mut self, action: &MemoryAction, location: Location, site: Option<SiteId>) {
        let mut offsets = [0; MAX_LANES];
        let in_bounds = self.compute_offsets(action, Direction::Load, location, &mut offsets);
        let mut is_poll = false;
        if let Some(site) = site {
            self.report_plain_access(action, site, &offsets);
            // If the kernel writes this memory, a loop that reads it may be waiting for that write.
            is_poll = self.pass.checks.is_written(site);
        }

        let registers = &mut self.wave.registers;
        let width = registers.width();
        let shared = &self.workgroup.memory;
        let memory = match action.storage {
            Storage::Shared { base } => Memory::Bytes(&shared.bytes[base as usize..]),
            _ => self.pass.buffers.for_reading(self.pass.plan.buffer_index(action.access.variable)),
        };
        for &scalar in &action.scalars {
            memory.load(registers, scalar, &offsets[..width]);
            registers.mark_scalar_defined(scalar.register);
            if let Storage::Shared { base } = action.storage {
                shared.taints.load(registers, scalar, base, &offsets, in_bounds);
            }
            if is_poll {
                self.wave.spin_detector.add_poll(Poll {
                    offsets: &offsets,
                    values: registers.row(scalar.register.low),
                    is_atomic: false,
                    is_in_buffer: matches!(action.storage, Storage::Buffer),
                });
            }
        }
        self.workgroup.buffer_polls += u64::from(is_poll && matches!(action.storage, Storage::Buffer));
        self.taint_loaded(&Loaded { action, offsets: &offsets, in_bounds, location, site });
    }

    /// Stores to memory, or to a local variable by a run-time index. With no site, it is not checked for races.
    pub(super) fn store(&mut self, action: &MemoryAction, location: Location, site: Option<SiteId>) {
        match action.storage {
            Storage::Local { first_slot } => self.access_indexed_local(action, Direction::Store, first_slot, location),
            Storage::Shared { .. } | Storage::Buffer => self.store_to_memory(action, location, site),
        }
    }

    #[inline]
    fn store_to_memory(&mut self, action: &MemoryAction, location: Location, site: Option<SiteId>) {
        let variable = action.access.variable;
        let mut offsets = [0; MAX_LANES];
        let in_bounds = self.compute_offsets(action, Direction::Store, location, &mut offsets);
        if let Some(site) = site {
            self.report_plain_access(action, site, &offsets);
        }
        if let Storage::Buffer = action.storage {
            self.check_stored_values(action, in_bounds, location);
            self.note_stored(action, &offsets, in_bounds);
            self.workgroup.buffer_changes += 1;
        }

        let registers = &self.wave.registers;
        let shared = &mut self.workgroup.memory;
        let mut memory = match action.storage {
            Storage::Shared { base } => Memory::Bytes(&mut shared.bytes[base as usize..]),
            _ => self.pass.buffers.for_writing(self.pass.plan.buffer_index(variable)),
        };
        for &scalar in &action.scalars {
            memory.store(registers, scalar, &offsets, in_bounds);
            if let Storage::Shared { base } = action.storage {
                shared.taints.store(registers, scalar, base, &offsets, in_bounds);
            }
        }
    }

    /// A buffer keeps no taints, so this is their sink.
    #[inline]
    fn check_stored_values(&mut self, action: &MemoryAction, lanes: LaneMask, location: Location) {
        for scalar in &action.scalars {
            let sink = TaintSink::Stored { buffer: action.access.variable, offset: scalar.offset };
            self.check_taint_sink(sink, scalar.register, lanes, location);
            if scalar.register.scalar.kind == ScalarKind::Float {
                self.note_float(scalar.register);
            }
            // An index that has wrapped to some other element leaves a wrong value there.
            if self.tracking() == Tracking::Wrapped {
                for &index in &action.indices {
                    self.check_taint_sink(sink, Register::word(index), lanes, location);
                }
            }
        }
    }

    /// Loads from or stores to a local variable, at a place that may differ from lane to lane.
    fn access_indexed_local(
        &mut self,
        action: &MemoryAction,
        direction: Direction,
        first_slot: Slot,
        location: Location,
    ) {
        let mut offsets = [0; MAX_LANES];
        let in_bounds = self.compute_offsets(action, direction, location, &mut offsets);

        let registers = &mut self.wave.registers;
        for lane in registers.active.lanes() {
            for scalar in &action.scalars {
                for SlotCopy { target, source } in scalar.local_copies(direction, first_slot, offsets[lane.index()]) {
                    registers.row_mut(target)[lane.index()] = registers.row(source)[lane.index()];
                    registers.set_taint(target, lane, registers.taint(source, lane));
                }
            }
        }
        if direction == Direction::Load {
            self.taint_loaded(&Loaded { action, offsets: &offsets, in_bounds, location, site: None });
        }
    }

    /// Reports a load or a store, of shared memory or a buffer, to the checks.
    #[inline(always)]
    fn report_plain_access(&mut self, action: &MemoryAction, site: SiteId, offsets: &Offsets) {
        let registers = &self.wave.registers;
        let region = self.pass.checks.region_of(action.access.variable);
        let stores_same = |lane: Lane, other: Option<Lane>| {
            let memory = match action.storage {
                Storage::Shared { base } => Memory::Bytes(&self.workgroup.memory.bytes[base as usize..]),
                _ => self.pass.buffers.for_reading(self.pass.plan.buffer_index(action.access.variable)),
            };
            action.scalars.iter().all(|scalar| {
                let value = registers.number(scalar.register, lane);
                match other {
                    Some(other) => {
                        offsets[lane.index()] == offsets[other.index()]
                            && value == registers.number(scalar.register, other)
                    }
                    None => memory.holds(value, offsets[lane.index()] + scalar.offset),
                }
            })
        };
        let access = MemoryAccess {
            step: self.current_step(),
            site,
            addresses: Addresses { region, offsets: &offsets[..registers.width()] },
            last_indices: action.indices.last().map_or(&[], |&slot| registers.row(slot)),
            failed: LaneMask::NONE,
            stores_same: &stores_same,
        };
        self.pass.checks.report_access(&mut self.workgroup.checks, &access);
    }
}
