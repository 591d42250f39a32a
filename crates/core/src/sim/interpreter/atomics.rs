//! Atomics on shared memory and buffers. The active lanes take their turns in ascending order.

use super::Interpreter;
use super::addresses::Offsets;
use super::tracked_loads::Loaded;
use super::wraps::wrap_of;
use crate::analysis::{Addresses, MemoryAccess, TaintSink, Tracking};
use crate::kernel::{Arithmetic, AtomicOp, Location, SiteId};
use crate::sim::buffers::Memory;
use crate::sim::loops::Poll;
use crate::sim::program::{AtomicAction, Direction, Storage};
use crate::sim::registers::RegisterFile;
use crate::sim::shared_memory::SharedTaints;
use crate::sim::taint::Taint;
use crate::values::lanes::{Lane, LaneMask, MAX_LANES};
use crate::values::scalar::ScalarKind;

/// An atomic whose values have been computed, and whose taints are still to follow.
struct AppliedAtomic<'a> {
    action: &'a AtomicAction,
    offsets: &'a Offsets,
    /// The active lanes whose address is in bounds.
    in_bounds: LaneMask,
    /// The lanes in which a compare-exchange wrote nothing.
    failed: LaneMask,
}

impl Interpreter<'_, '_> {
    pub(super) fn atomic(&mut self, action: &AtomicAction, location: Location, site: Option<SiteId>) {
        let direction = if action.op == AtomicOp::Load { Direction::Load } else { Direction::Store };
        let mut offsets = [0; MAX_LANES];
        let in_bounds = self.compute_offsets(&action.memory, direction, location, &mut offsets);
        let failed = self.apply_atomic(action, &offsets);

        self.wave.spin_detector.add_poll(Poll {
            offsets: &offsets,
            values: self.wave.registers.row(action.old_value().low),
            is_atomic: true,
            is_in_buffer: matches!(action.memory.storage, Storage::Buffer),
        });

        // An atomic is reported after it has run, because a compare-exchange may turn out only to read.
        if let Some(site) = site {
            let region = self.pass.checks.region_of(action.memory.access.variable);
            let addresses = Addresses { region, offsets: &offsets[..self.wave.registers.width()] };
            let access = MemoryAccess {
                step: self.current_step(),
                site,
                addresses,
                last_indices: &[],
                failed,
                stores_same: &|_, _| false,
            };
            self.pass.checks.report_access(&mut self.workgroup.checks, &access);
        }

        let applied = AppliedAtomic { action, offsets: &offsets, in_bounds, failed };
        match action.memory.storage {
            Storage::Shared { base } => self.propagate_shared_atomic_taints(&applied, base, location),
            _ => {
                self.workgroup.buffer_polls += 1;
                self.taint_loaded(&Loaded { action: &action.memory, offsets: &offsets, in_bounds, location, site });
                self.check_buffer_atomic_inputs(&applied, location);
            }
        }
        if self.tracking() == Tracking::Wrapped {
            self.follow_atomic_wraps(&applied, location);
        }
    }

    /// Counts a write to a buffer against those that the workgroup may make before it is held up.
    #[inline]
    pub(super) fn is_stalled_after(&mut self, action: &AtomicAction) -> bool {
        let Some(writes_left) = &mut self.pass.writes_before_stall else { return false };
        if action.op != AtomicOp::Load && matches!(action.memory.storage, Storage::Buffer) {
            *writes_left -= 1;
        }
        *writes_left == 0
    }

    /// Taints the memory in which a sum has wrapped.
    fn follow_atomic_wraps(&mut self, applied: &AppliedAtomic, location: Location) {
        let action = applied.action;
        let old_value = action.old_value();
        let Some(operand) = action.operand else { return };
        let tainted = self.wave.registers.undefined_in(operand) | self.wave.registers.undefined_in(old_value);
        for lane in (applied.in_bounds & !tainted).lanes() {
            let [old, added] = [old_value, operand].map(|register| self.wave.registers.number(register, lane));
            let new = old.scalar.with_bits(action.op.apply(old.scalar, old.bits, added.bits, 0));
            let Some(cause) = wrap_of(Arithmetic::Atomic(action.op), [old, added].into_iter(), new) else { continue };
            let taint = self.add_taint_source(cause, LaneMask::only(lane), location);
            if let Storage::Shared { base } = action.memory.storage {
                applied.set_taint_in_memory(&mut self.workgroup.memory.taints, base, lane, taint);
            } else {
                // A sink takes its taint from a register, so that of the old value stands in for a moment.
                let sink = TaintSink::Stored { buffer: action.memory.access.variable, offset: 0 };
                self.wave.registers.set_scalar_taint(old_value, lane, taint);
                self.check_taint_sink(sink, old_value, LaneMask::only(lane), location);
                self.wave.registers.set_scalar_taint(old_value, lane, Taint::NONE);
            }
        }
    }

    /// Updates memory, and gives each lane the value that it found. Returns the lanes whose compare-exchange failed.
    #[inline]
    fn apply_atomic(&mut self, action: &AtomicAction, offsets: &Offsets) -> LaneMask {
        let bytes = if let Storage::Shared { base } = action.memory.storage {
            &mut self.workgroup.memory.bytes[base as usize..]
        } else {
            match self.pass.buffers.for_writing(self.pass.plan.buffer_index(action.memory.access.variable)) {
                Memory::Bytes(bytes) => bytes,
                Memory::Words(_) => unreachable!("a pass with atomics on a buffer runs on one core"),
            }
        };

        let registers = &mut self.wave.registers;
        let AtomicAction { op, operand, comparator, .. } = *action;
        let old_value = action.old_value();
        let scalar = old_value.scalar;
        let mut failed = LaneMask::NONE;
        let mut has_changed = false;
        for lane in registers.active.lanes() {
            let offset = offsets[lane.index()] as usize;
            let operand = operand.map_or(0, |operand| registers.get(operand, lane));
            let comparator = comparator.map_or(0, |comparator| registers.get(comparator, lane));

            let old = scalar.read(bytes, offset).bits;
            let new = op.apply(scalar, old, operand, comparator);
            scalar.with_bits(new).write(bytes, offset);
            has_changed |= new != old;
            registers.set(old_value, lane, old);
            if op == AtomicOp::CompareExchange && old != comparator {
                failed |= LaneMask::only(lane);
            }
        }
        registers.mark_scalar_defined(old_value);
        self.workgroup.buffer_changes += u64::from(has_changed && matches!(action.memory.storage, Storage::Buffer));
        failed
    }

    /// A buffer keeps no taints, so an undefined input that decides what it holds is a finding at once.
    #[inline]
    fn check_buffer_atomic_inputs(&mut self, applied: &AppliedAtomic, location: Location) {
        let action = applied.action;
        let buffer = action.memory.access.variable;
        let sink = TaintSink::Stored { buffer, offset: 0 };
        if self.pass.unwritten.is_some() {
            self.taint_unwritten_reads(action.old_value().slots(), Some(buffer), location);
            if !matches!(action.op, AtomicOp::Load | AtomicOp::Store | AtomicOp::Exchange) {
                self.check_taint_sink(sink, action.old_value(), applied.in_bounds, location);
            }
            if action.op != AtomicOp::Load {
                self.note_stored(&action.memory, applied.offsets, applied.in_bounds);
            }
        }
        if let Some(operand) = action.operand {
            if operand.scalar.kind == ScalarKind::Float {
                self.note_float(operand);
            }
            self.check_taint_sink(sink, operand, applied.in_bounds & !applied.failed, location);
        }
        if let Some(comparator) = action.comparator {
            self.check_taint_sink(sink, comparator, applied.in_bounds, location);
        }
    }

    /// Passes taints through an atomic on the shared variable that starts at `base`.
    fn propagate_shared_atomic_taints(&mut self, applied: &AppliedAtomic, base: u32, location: Location) {
        let action = applied.action;
        let old_value = action.old_value();
        let registers = &mut self.wave.registers;
        let taints = &mut self.workgroup.memory.taints;
        let inputs_are_defined = action.operand.is_none_or(|operand| registers.is_defined(operand))
            && action.comparator.is_none_or(|comparator| registers.is_defined(comparator));
        if inputs_are_defined && taints.is_all_defined() {
            return;
        }

        // These lanes compute a new value from one that nobody wrote.
        let mut updated_unwritten = LaneMask::NONE;
        for lane in applied.in_bounds.lanes() {
            let found = applied.taint_in_memory(taints, base, lane);
            if action.op != AtomicOp::Store {
                registers.set_scalar_taint(old_value, lane, found);
            }
            if action.op == AtomicOp::Load {
                continue;
            }

            let overwrites = matches!(action.op, AtomicOp::Store | AtomicOp::Exchange);
            let kept = if overwrites { Taint::NONE } else { found };
            if kept == Taint::UNWRITTEN {
                updated_unwritten |= LaneMask::only(lane);
            }
            applied.set_taint_in_memory(taints, base, lane, kept.combine(applied.taint_of_inputs(registers, lane)));
        }

        // What the atomic made of an unwritten value is undefined from this step on, and not from its next read.
        self.taint_unwritten_reads(old_value.slots(), Some(action.memory.access.variable), location);
        for lane in updated_unwritten.lanes() {
            let taint = self.wave.registers.scalar_taint(old_value, lane);
            applied.set_taint_in_memory(&mut self.workgroup.memory.taints, base, lane, taint);
        }
    }
}

impl AppliedAtomic<'_> {
    /// The address in shared memory of each word that a lane accesses.
    fn addresses(&self, base: u32, lane: Lane) -> impl Iterator<Item = u32> {
        let address = base + self.offsets[lane.index()];
        self.action.memory.scalars[0].words().map(move |word| address + word.offset)
    }

    fn taint_in_memory(&self, taints: &SharedTaints, base: u32, lane: Lane) -> Taint {
        self.addresses(base, lane)
            .map(|address| taints.get_word(address, self.action.old_value().scalar))
            .fold(Taint::NONE, Taint::combine)
    }

    fn set_taint_in_memory(&self, taints: &mut SharedTaints, base: u32, lane: Lane, taint: Taint) {
        for address in self.addresses(base, lane) {
            taints.set_word(address, self.action.old_value().scalar, taint);
        }
    }

    /// The taint that a lane's operand and comparator bring to memory. A failed compare-exchange ignores its operand.
    fn taint_of_inputs(&self, registers: &RegisterFile, lane: Lane) -> Taint {
        let mut taint = Taint::NONE;
        if let Some(operand) = self.action.operand
            && !self.failed.has(lane)
        {
            taint = registers.scalar_taint(operand, lane);
        }
        if let Some(comparator) = self.action.comparator {
            taint = taint.combine(registers.scalar_taint(comparator, lane));
        }
        taint
    }
}
