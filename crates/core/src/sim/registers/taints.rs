//! Reads and sets the taints of a wave's registers.
//!
//! Nearly every word of nearly every kernel is defined. So the questions that each instruction asks are answered from
//! one flag or one lane mask, and the taints of single lanes are looked at only after that.

use std::ops::Range;

use super::RegisterFile;
use crate::sim::program::{Register, Slot};
use crate::sim::taint::Taint;
use crate::values::lanes::{Lane, LaneMask};

impl RegisterFile {
    /// Whether any of these slots is undefined in any lane, active or not.
    #[inline]
    pub fn any_undefined<const N: usize>(&self, slots: [Slot; N]) -> bool {
        if !self.ever_undefined {
            return false;
        }
        let mut lanes = LaneMask::NONE;
        for slot in slots {
            lanes |= self.undefined[slot as usize];
        }
        !lanes.is_empty()
    }

    /// The active lanes in which any bit of a scalar is undefined.
    #[inline]
    pub fn undefined_in(&self, register: Register) -> LaneMask {
        if !self.ever_undefined {
            return LaneMask::NONE;
        }
        (self.undefined[register.low as usize] | self.undefined[register.high as usize]) & self.active
    }

    /// The active lanes in which any bit of a slot is undefined.
    #[inline]
    pub fn undefined_in_slot(&self, slot: Slot) -> LaneMask {
        self.undefined_in(Register::word(slot))
    }

    /// Whether a scalar is fully defined in all active lanes.
    #[inline]
    pub fn is_defined(&self, register: Register) -> bool {
        self.undefined_in(register).is_empty()
    }

    /// The taint of one word.
    pub fn taint(&self, slot: Slot, lane: Lane) -> Taint {
        if !self.undefined[slot as usize].has(lane) {
            return Taint::NONE;
        }
        self.taints.get(self.word_index(slot, lane)).copied().unwrap_or(Taint::UNWRITTEN)
    }

    /// The taint of a value that is computed from a scalar. It is wholly undefined if any bit of the scalar is.
    pub fn scalar_taint(&self, register: Register, lane: Lane) -> Taint {
        let slot = if self.undefined[register.low as usize].has(lane) { register.low } else { register.high };
        self.taint(slot, lane).spread()
    }

    /// A mask of the undefined bits of a scalar.
    pub fn undefined_bits(&self, register: Register, lane: Lane) -> u64 {
        let low = u64::from(self.taint(register.low, lane).bits());
        let high = u64::from(self.taint(register.high, lane).bits());
        (low | (high << 32)) & register.scalar.mask()
    }

    /// Makes some lanes of a slot defined.
    #[inline]
    pub fn mark_defined(&mut self, slot: Slot, lanes: LaneMask) {
        self.undefined[slot as usize] = self.undefined[slot as usize] & !lanes;
    }

    /// Makes a scalar defined in all active lanes.
    #[inline]
    pub fn mark_scalar_defined(&mut self, register: Register) {
        self.mark_defined(register.low, self.active);
        if register.is_wide() {
            self.mark_defined(register.high, self.active);
        }
    }

    /// Sets the taint of one word.
    pub fn set_taint(&mut self, slot: Slot, lane: Lane, taint: Taint) {
        if taint == Taint::NONE {
            self.mark_defined(slot, LaneMask::only(lane));
            return;
        }
        self.ever_undefined = true;
        self.taints.resize(self.words.len(), Taint::UNWRITTEN);
        let index = self.word_index(slot, lane);
        self.taints[index] = taint;
        self.undefined[slot as usize] |= LaneMask::only(lane);
    }

    /// Gives each word of a scalar the same taint.
    pub fn set_scalar_taint(&mut self, register: Register, lane: Lane, taint: Taint) {
        for slot in register.slots() {
            self.set_taint(slot, lane, taint);
        }
    }

    /// Makes just these `bits` of a scalar undefined, for the cause that `taint` has.
    pub fn set_undefined_bits(&mut self, register: Register, lane: Lane, bits: u64, taint: Taint) {
        let words = register.scalar.with_bits(bits).words();
        for (slot, bits) in register.slots().zip(words) {
            self.set_taint(slot, lane, taint.in_bits(bits));
        }
    }

    /// Those of `lanes` that are undefined in `source` become so in the same bits of `target`.
    pub fn copy_taints(&mut self, target: Slot, source: Slot, lanes: LaneMask) {
        for lane in (self.undefined[source as usize] & lanes).lanes() {
            self.set_taint(target, lane, self.taint(source, lane));
        }
    }

    /// Those of `lanes` that are undefined in `source` become so in all bits of `target`.
    pub fn spread_taints(&mut self, target: Slot, source: Slot, lanes: LaneMask) {
        for lane in (self.undefined[source as usize] & lanes).lanes() {
            self.set_taint(target, lane, self.taint(source, lane).spread());
        }
    }

    /// Sets the taint of `out`, which `condition` chose from `a` and `b`, in the lanes where the condition is undefined.
    ///
    /// There it could be either word, so only the bits on which both agree are defined.
    #[cold]
    pub fn taint_disagreement(&mut self, out: Slot, condition: Slot, a: Slot, b: Slot) {
        for lane in self.undefined_in_slot(condition).lanes() {
            let taint_of_a = self.taint(a, lane);
            let taint_of_b = self.taint(b, lane);
            let differing_bits = self.row(a)[lane.index()] ^ self.row(b)[lane.index()];
            let taint = if taint_of_a == taint_of_b && differing_bits == 0 {
                // The condition makes no difference, so it is not to blame.
                taint_of_a
            } else {
                self.taint(condition, lane).in_bits(taint_of_a.bits() | taint_of_b.bits() | differing_bits)
            };
            self.set_taint(out, lane, taint);
        }
    }

    /// Sets the active lanes of these slots to zero, and counts them as never written.
    pub fn mark_unwritten(&mut self, slots: Range<Slot>) {
        let active = self.active;
        for slot in slots {
            let row_start = slot as usize * self.width;
            for lanes in active.ranges() {
                let words = row_start + lanes.start..row_start + lanes.end;
                self.words[words.clone()].fill(0);
                if let Some(taints) = self.taints.get_mut(words) {
                    taints.fill(Taint::UNWRITTEN);
                }
            }
            self.undefined[slot as usize] |= active;
            self.ever_undefined = true;
        }
    }
}
