//! Works out the byte offset that each lane of an access touches, and reports the indices that are no good.

use super::Interpreter;
use crate::analysis::{OUT_OF_BOUNDS, OutOfBounds, TaintSink, Tracking};
use crate::kernel::Location;
use crate::sim::program::{Direction, MemoryAction, Register, Storage};
use crate::values::lanes::{LaneMask, MAX_LANES};

/// For each lane, the byte offset that it accesses in a variable, or [`OUT_OF_BOUNDS`].
pub(super) type Offsets = [u32; MAX_LANES];

impl Interpreter<'_, '_> {
    /// Fills in each lane's offset, and reports indices that are undefined or too large.
    ///
    /// Returns the active lanes that are in bounds.
    #[inline]
    pub(super) fn compute_offsets(
        &mut self,
        action: &MemoryAction,
        direction: Direction,
        location: Location,
        offsets: &mut Offsets,
    ) -> LaneMask {
        let access = &action.access;
        for &index in &action.indices {
            self.check_taint_sink(TaintSink::Address(access.variable), Register::word(index), LaneMask::ALL, location);
        }

        let registers = &self.wave.registers;
        let active = registers.active;
        let offsets = &mut offsets[..registers.width()];
        offsets.fill(access.offset);
        let mut out_of_bounds = LaneMask::NONE;
        for (&slot, bound) in action.indices.iter().zip(&access.bounds) {
            let indices = registers.row(slot);
            let len = bound.len.unwrap_or_else(|| self.pass.checks.tail_len(access.variable));
            let any_clamped = add_clamped_indices(offsets, indices, len, bound.stride);
            if any_clamped {
                out_of_bounds |= active.lanes().filter(|lane| indices[lane.index()] >= len).collect();
            }
        }

        if !out_of_bounds.is_empty() {
            self.report_out_of_bounds(action, direction, out_of_bounds, location);
            if !matches!(action.storage, Storage::Local { .. }) {
                for lane in out_of_bounds.lanes() {
                    offsets[lane.index()] = OUT_OF_BOUNDS;
                }
            }
        }
        active & !out_of_bounds
    }

    #[cold]
    fn report_out_of_bounds(
        &mut self,
        action: &MemoryAction,
        direction: Direction,
        lanes: LaneMask,
        location: Location,
    ) {
        if self.tracking() == Tracking::Wrapped {
            for &index in &action.indices {
                self.check_taint_sink(
                    TaintSink::BadAddress(action.access.variable),
                    Register::word(index),
                    lanes,
                    location,
                );
            }
        }

        // An undefined index has already been reported as that, and its value means nothing.
        let registers = &self.wave.registers;
        let mut defined = lanes;
        for &index in &action.indices {
            defined = defined & !registers.undefined_in_slot(index);
        }
        if defined.is_empty() {
            return;
        }

        let out_of_bounds = OutOfBounds {
            step: self.current_step().with_lanes(defined),
            location,
            access: &action.access,
            writes: direction == Direction::Store,
            index: &|nth, lane| registers.row(action.indices[nth])[lane.index()],
        };
        self.pass.checks.report_out_of_bounds(&mut self.workgroup.checks, &out_of_bounds);
    }
}

/// Adds `index * stride` to each lane's offset, with the index clamped to an array of `len` elements.
///
/// Returns whether any lane was clamped, active or not. The loops have no branch, so that they are vectorized.
#[inline(always)]
fn add_clamped_indices(offsets: &mut [u32], indices: &[u32], len: u32, stride: u32) -> bool {
    // The vector instructions that every x86 has can shift, but can neither multiply nor take a minimum.
    let last = len.wrapping_sub(1);
    if stride.is_power_of_two() && last.cast_signed() >= 0 {
        let shift = stride.ilog2();
        // An index is past the last if it has the top bit, or its distance to the last has.
        let mut top_bits = 0;
        for (offset, &index) in offsets.iter_mut().zip(indices) {
            top_bits |= index | last.wrapping_sub(index);
            *offset = offset.wrapping_add(index << shift);
        }
        if top_bits.cast_signed() >= 0 {
            return false;
        }
        for (offset, &index) in offsets.iter_mut().zip(indices) {
            *offset = offset.wrapping_sub(index.saturating_sub(last) << shift);
        }
        return true;
    }

    let mut any_clamped = false;
    for (offset, &index) in offsets.iter_mut().zip(indices) {
        any_clamped |= index >= len;
        *offset = offset.wrapping_add(index.min(last).wrapping_mul(stride));
    }
    any_clamped
}
