//! The values of one wave: a row of lanes for each slot of the program.
//!
//! Most instructions compute every lane of a row, active or not, because such a loop is vectorized. They then
//! [`blend`] the result into the row, so that inactive lanes keep their values.

mod taints;

use super::program::{Register, Slot};
use super::taint::Taint;
use crate::values::lanes::{Lane, LaneMask};
use crate::values::scalar::Number;

/// Rows are padded to a multiple of this many lanes, which is what the smallest vector instructions take.
const ROW_ALIGNMENT: usize = 4;
/// The lanes that one word of a lane mask stands for.
const LANES_PER_WORD: usize = 32;

/// Each bit of a word by itself. A loop over this table is vectorized, where a loop that shifts is not.
const SINGLE_BITS: [u32; LANES_PER_WORD] = {
    let mut bits = [0; LANES_PER_WORD];
    let mut index = 0;
    while index < LANES_PER_WORD {
        bits[index] = 1 << index;
        index += 1;
    }
    bits
};

/// All registers of one wave, with the taint of each word.
pub struct RegisterFile {
    /// The lanes that run the current instruction.
    pub active: LaneMask,
    /// The lanes that hold a thread.
    live: LaneMask,
    /// The words in one row.
    width: usize,
    /// The rows of all slots, one after another.
    words: Vec<u32>,

    /// For each slot, the lanes in which any bit is undefined.
    undefined: Vec<LaneMask>,
    /// Whether any word has ever been undefined. Until one is, instructions skip all work on taints.
    ever_undefined: bool,
    /// The taint of each of `words`. An entry counts only if its lane is in `undefined`. This stays empty as long as
    /// every undefined word is [`Taint::UNWRITTEN`].
    taints: Vec<Taint>,

    /// A row with all ones in each inactive lane. It is brought up to date only when it is needed.
    keep: Vec<u32>,
    /// The active lanes that `keep` was made for.
    keep_made_for: LaneMask,
}

impl RegisterFile {
    /// Makes registers that hold defined zeros, with all `live` lanes active.
    pub fn new(slot_count: u32, live: LaneMask) -> Self {
        let lane_count = live.highest().map_or(0, |last| last.index() + 1);
        let width = lane_count.next_multiple_of(ROW_ALIGNMENT);
        Self {
            active: live,
            live,
            width,
            words: vec![0; slot_count as usize * width],
            undefined: vec![LaneMask::NONE; slot_count as usize],
            ever_undefined: false,
            taints: Vec::new(),
            keep: vec![u32::MAX; width],
            keep_made_for: LaneMask::NONE,
        }
    }

    /// Makes all lanes active and all slots defined, for a new workgroup. The words keep their values.
    pub fn restart(&mut self) {
        self.active = self.live;
        self.undefined.fill(LaneMask::NONE);
    }

    /// Sets every lane of the first `slot_count` slots to zero.
    pub fn zero_first_slots(&mut self, slot_count: u32) {
        self.words[..slot_count as usize * self.width].fill(0);
    }

    /// The lanes that hold a thread.
    #[inline]
    pub fn live(&self) -> LaneMask {
        self.live
    }

    /// The words in one row, which may be a few more than the live lanes.
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    /// Where one lane of a slot is, in `words` and in `taints`.
    #[inline]
    fn word_index(&self, slot: Slot, lane: Lane) -> usize {
        slot as usize * self.width + lane.index()
    }

    #[inline]
    pub fn row(&self, slot: Slot) -> &[u32] {
        &self.words[slot as usize * self.width..][..self.width]
    }

    #[inline]
    pub fn row_mut(&mut self, slot: Slot) -> &mut [u32] {
        &mut self.words[slot as usize * self.width..][..self.width]
    }

    /// The bits of a scalar in one lane.
    #[inline]
    pub fn get(&self, register: Register, lane: Lane) -> u64 {
        let word = |slot: Slot| u64::from(self.words[self.word_index(slot, lane)]);
        if register.is_wide() { word(register.low) | (word(register.high) << 32) } else { word(register.low) }
    }

    #[inline]
    pub fn number(&self, register: Register, lane: Lane) -> Number {
        register.scalar.with_bits(self.get(register, lane))
    }

    /// Every bit that is set in any lane of a slot, active or not. It bounds the words without a look at each.
    #[inline]
    pub fn bits_in_row(&self, slot: Slot) -> u32 {
        self.row(slot).iter().fold(0, |all, word| all | word)
    }

    /// Sets a scalar in one lane. Bits beyond its width are dropped, and its taint stays as it is.
    #[inline]
    pub fn set(&mut self, register: Register, lane: Lane, bits: u64) {
        // A narrow register has one slot for both halves. Writing the low half last saves a branch.
        let high = self.word_index(register.high, lane);
        self.words[high] = (bits >> 32) as u32;
        let low = self.word_index(register.low, lane);
        self.words[low] = (bits & register.scalar.mask()) as u32;
    }

    /// The active lanes in which a slot is true, which is to say not zero.
    #[inline]
    pub fn true_lanes(&self, slot: Slot) -> LaneMask {
        LaneMask::from_words(self.row(slot).chunks(LANES_PER_WORD).map(nonzero_bits)) & self.active
    }

    /// Borrows the row of `out` for writing, and the rows of all lower slots for reading.
    ///
    /// The decoder gives every result a higher slot than its inputs, so those are all that an instruction needs.
    #[inline(always)]
    pub fn borrow_rows(&mut self, out: Slot) -> BorrowedRows<'_> {
        let has_inactive_lanes = self.update_keep();
        let (lower, rest) = self.words.split_at_mut(out as usize * self.width);
        BorrowedRows {
            out: &mut rest[..self.width],
            inputs: InputRows { words: lower, width: self.width },
            keep: if has_inactive_lanes { Some(&self.keep) } else { None },
        }
    }

    /// Copies the active lanes of a slot, with their taints.
    #[inline(always)]
    pub fn copy(&mut self, target: Slot, source: Slot) {
        let width = self.width;
        let to = target as usize * width;
        let from = source as usize * width;
        if !self.update_keep() {
            self.words.copy_within(from..from + width, to);
        } else if let Ok([to, from]) = self.words.get_disjoint_mut([to..to + width, from..from + width]) {
            for ((to, &from), &keep) in to.iter_mut().zip(from.iter()).zip(&self.keep) {
                *to = blend(*to, from, keep);
            }
        }

        if self.any_undefined([target, source]) {
            self.mark_defined(target, self.active);
            self.copy_taints(target, source, self.active);
        }
    }

    /// Exchanges some lanes of two slots, with their taints.
    pub fn swap(&mut self, a: Slot, b: Slot, lanes: LaneMask) {
        for lane in lanes.lanes() {
            let taint_of_a = self.taint(a, lane);
            let taint_of_b = self.taint(b, lane);
            self.set_taint(a, lane, taint_of_b);
            self.set_taint(b, lane, taint_of_a);

            let word_of_a = self.word_index(a, lane);
            let word_of_b = self.word_index(b, lane);
            self.words.swap(word_of_a, word_of_b);
        }
    }

    /// Returns whether any live lane is inactive, and if so brings `keep` up to date.
    #[inline]
    fn update_keep(&mut self) -> bool {
        let has_inactive_lanes = self.active != self.live;
        if has_inactive_lanes && self.keep_made_for != self.active {
            for (keep, active_bits) in self.keep.chunks_mut(LANES_PER_WORD).zip(self.active.words()) {
                for (keep, bit) in keep.iter_mut().zip(&SINGLE_BITS) {
                    *keep = all_ones_unless(active_bits & bit != 0);
                }
            }
            self.keep_made_for = self.active;
        }
        has_inactive_lanes
    }
}

/// The rows that one instruction works on.
pub struct BorrowedRows<'a> {
    pub out: &'a mut [u32],
    pub inputs: InputRows<'a>,
    /// If any lane is inactive, this has all ones in each lane of `out` that must stay as it is.
    pub keep: Option<&'a [u32]>,
}

/// The rows of all slots below an instruction's result.
pub struct InputRows<'a> {
    words: &'a [u32],
    width: usize,
}

impl<'a> InputRows<'a> {
    #[inline]
    pub fn row(&self, slot: Slot) -> &'a [u32] {
        &self.words[slot as usize * self.width..][..self.width]
    }
}

/// Gives `old` if `keep` is all ones, and `new` if it is zero, without a branch.
#[inline(always)]
pub fn blend(old: u32, new: u32, keep: u32) -> u32 {
    (old & keep) | (new & !keep)
}

/// Gives zero if the condition holds, and all ones if not, without a branch.
#[inline(always)]
fn all_ones_unless(condition: bool) -> u32 {
    u32::from(condition).wrapping_sub(1)
}

/// A bit for each of up to 32 lanes, which is set if the lane's word is not zero.
#[inline]
fn nonzero_bits(words: &[u32]) -> u32 {
    let mut bits = 0;
    for (&word, bit) in words.iter().zip(&SINGLE_BITS) {
        bits |= bit & all_ones_unless(word == 0);
    }
    bits
}
