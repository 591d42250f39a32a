//! One wave's rows of lanes, with their marks for undefined values.

use super::program::{Cell, Slot};
use crate::values::lanes::{Lane, LaneMask};

/// Why one lane's word is undefined, and in which bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TaintSource {
    /// An event of its workgroup, and for a shuffle the lane that it asked for.
    cause: u32,
    bits: u32,
}

impl TaintSource {
    pub const DEFINED: Self = Self { cause: 0, bits: 0 };
    /// Memory that nobody wrote. Reading it is the event.
    pub const UNWRITTEN: Self = Self { cause: u32::MAX, bits: u32::MAX };
    /// Later events share the last number, and only their lines can be off.
    pub const MAX_EVENTS: usize = (1 << 24) - 2;
    const NO_LANE: u32 = 0xfe;

    /// All bits are undefined.
    pub fn new(event: usize, wanted: Option<u32>) -> Self {
        Self { cause: (event as u32 + 1) << 8 | wanted.unwrap_or(Self::NO_LANE), bits: u32::MAX }
    }

    /// `None` for memory that was never read.
    pub fn event(self) -> Option<(usize, Option<u32>)> {
        let event = (self.cause >> 8).checked_sub(1).filter(|_| self.cause != Self::UNWRITTEN.cause)?;
        Some((event as usize, Some(self.cause & 0xff).filter(|lane| *lane != Self::NO_LANE)))
    }

    /// The same cause, for other bits.
    pub fn with_bits(self, bits: u32) -> Self {
        if self == Self::DEFINED || bits == 0 { Self::DEFINED } else { Self { bits, ..self } }
    }

    /// For a value that may depend on this word in any way.
    pub fn spread(self) -> Self {
        self.with_bits(u32::MAX)
    }
}

/// Each bit of a word. A loop over these is vectorised, where one that shifts is not.
const BITS: [u32; 32] = {
    let (mut bits, mut bit) = ([0; 32], 0);
    while bit < 32 {
        (bits[bit], bit) = (1 << bit, bit + 1);
    }
    bits
};

pub struct Registers {
    /// The lanes in a row.
    pub width: usize,
    pub words: Vec<u32>,
    /// For each slot.
    pub undefined: Vec<LaneMask>,
    /// Any of those has ever had a lane.
    marked: bool,
    /// Like `words`, and meaningful only where a lane is undefined. Empty until one is.
    origins: Vec<TaintSource>,
    pub active: LaneMask,
    /// The lanes that hold a thread.
    pub live: LaneMask,
    /// All ones in each lane that must keep its values, as of `kept_for`.
    keep: Vec<u32>,
    kept_for: LaneMask,
}

impl Registers {
    pub fn new(slots: u32, live: LaneMask) -> Self {
        let (slots, width) = (slots as usize, live.highest().map_or(0, |last| last.index() + 1).next_multiple_of(4));
        let (words, undefined) = (vec![0; slots * width], vec![LaneMask::NONE; slots]);
        Self {
            width,
            words,
            undefined,
            marked: false,
            origins: Vec::new(),
            active: live,
            live,
            keep: vec![u32::MAX; width],
            kept_for: LaneMask::NONE,
        }
    }

    #[inline]
    pub fn row(&self, slot: Slot) -> &[u32] {
        &self.words[slot as usize * self.width..][..self.width]
    }

    #[inline]
    pub fn row_mut(&mut self, slot: Slot) -> &mut [u32] {
        &mut self.words[slot as usize * self.width..][..self.width]
    }

    /// Brings the row of lanes to keep up to date. Returns false if every lane may be written.
    #[inline]
    fn must_keep(&mut self) -> bool {
        let partial = self.active != self.live;
        if partial && self.kept_for != self.active {
            for (keep, word) in self.keep.chunks_mut(32).zip(self.active.words()) {
                keep.iter_mut().zip(&BITS).for_each(|(keep, bit)| *keep = u32::from(word & bit != 0).wrapping_sub(1));
            }
            self.kept_for = self.active;
        }
        partial
    }

    /// The row of `out`, all rows below it, and the lanes to keep.
    #[inline]
    pub fn split(&mut self, out: Slot) -> (&mut [u32], Rows<'_>, Option<&[u32]>) {
        let partial = self.must_keep();
        let (below, rest) = self.words.split_at_mut(out as usize * self.width);
        (&mut rest[..self.width], Rows { words: below, width: self.width }, partial.then_some(&self.keep))
    }

    /// Copies the active lanes, with their marks.
    #[inline(always)]
    pub fn copy(&mut self, target: Slot, source: Slot) {
        let (to, from, width) = (target as usize * self.width, source as usize * self.width, self.width);
        if !self.must_keep() {
            self.words.copy_within(from..from + width, to);
        } else if let Ok([to, from]) = self.words.get_disjoint_mut([to..to + width, from..from + width]) {
            to.iter_mut()
                .zip(from.iter().zip(&self.keep))
                .for_each(|(to, (from, keep))| *to = *to & keep | from & !keep);
        }
        if self.any_undefined([target, source]) {
            self.define(target, self.active);
            self.inherit(target, source, self.active);
        }
    }

    #[inline]
    pub fn get(&self, cell: Cell, lane: Lane) -> u64 {
        let word = |slot: Slot| u64::from(self.words[slot as usize * self.width + lane.index()]);
        if cell.is_wide() { word(cell.low) | word(cell.high) << 32 } else { word(cell.low) }
    }

    #[inline]
    pub fn set(&mut self, cell: Cell, lane: Lane, bits: u64) {
        // For a narrow cell, the second write is the one that stays.
        self.words[cell.high as usize * self.width + lane.index()] = (bits >> 32) as u32;
        self.words[cell.low as usize * self.width + lane.index()] = (bits & cell.scalar.mask()) as u32;
    }

    /// The active lanes in which a row is not zero.
    #[inline]
    pub fn truths(&self, slot: Slot) -> LaneMask {
        let word = |lanes: &[u32]| {
            lanes.iter().zip(&BITS).fold(0u32, |word, (value, bit)| word | bit & u32::from(*value == 0).wrapping_sub(1))
        };
        LaneMask::from_words(self.row(slot).chunks(32).map(word)) & self.active
    }

    #[inline]
    pub fn any_undefined<const N: usize>(&self, slots: [Slot; N]) -> bool {
        self.marked && !slots.iter().fold(LaneMask::NONE, |all, slot| all | self.undefined[*slot as usize]).is_empty()
    }

    /// The active lanes in which a cell is undefined.
    #[inline]
    pub fn undefined_in(&self, cell: Cell) -> LaneMask {
        if !self.marked {
            return LaneMask::NONE;
        }
        (self.undefined[cell.low as usize] | self.undefined[cell.high as usize]) & self.active
    }

    pub fn origin(&self, slot: Slot, lane: Lane) -> TaintSource {
        match self.undefined[slot as usize].has(lane) {
            true => {
                self.origins.get(slot as usize * self.width + lane.index()).copied().unwrap_or(TaintSource::UNWRITTEN)
            }
            false => TaintSource::DEFINED,
        }
    }

    /// The origin of whatever is computed from a scalar: all undefined if any of its bits is.
    pub fn origin_of(&self, cell: Cell, lane: Lane) -> TaintSource {
        self.origin(if self.undefined[cell.low as usize].has(lane) { cell.low } else { cell.high }, lane).spread()
    }

    pub fn undefined_bits(&self, cell: Cell, lane: Lane) -> u64 {
        let word = |slot| u64::from(self.origin(slot, lane).bits);
        (word(cell.low) | word(cell.high) << 32) & cell.scalar.mask()
    }

    /// Just these bits of a scalar are undefined.
    pub fn set_undefined_bits(&mut self, cell: Cell, lane: Lane, bits: u64, origin: TaintSource) {
        let bits = bits & cell.scalar.mask();
        for (slot, word) in cell.slots().zip([bits as u32, (bits >> 32) as u32]) {
            self.set_origin(slot, lane, origin.with_bits(word));
        }
    }

    #[inline]
    pub fn define(&mut self, slot: Slot, lanes: LaneMask) {
        self.undefined[slot as usize] = self.undefined[slot as usize] & !lanes;
    }

    pub fn set_origin(&mut self, slot: Slot, lane: Lane, origin: TaintSource) {
        if origin == TaintSource::DEFINED {
            return self.define(slot, LaneMask::only(lane));
        }
        self.marked = true;
        self.origins.resize(self.words.len(), TaintSource::UNWRITTEN);
        self.origins[slot as usize * self.width + lane.index()] = origin;
        self.undefined[slot as usize] |= LaneMask::only(lane);
    }

    pub fn set_origin_of(&mut self, cell: Cell, lane: Lane, origin: TaintSource) {
        cell.slots().for_each(|slot| self.set_origin(slot, lane, origin));
    }

    /// Among `lanes`, those that are undefined in `source` become so in `target`, in the same bits.
    pub fn inherit(&mut self, target: Slot, source: Slot, lanes: LaneMask) {
        for lane in (self.undefined[source as usize] & lanes).lanes() {
            self.set_origin(target, lane, self.origin(source, lane));
        }
    }

    /// Among `lanes`, those that are undefined in `source` become so in all bits of `target`.
    pub fn taint(&mut self, target: Slot, source: Slot, lanes: LaneMask) {
        for lane in (self.undefined[source as usize] & lanes).lanes() {
            self.set_origin(target, lane, self.origin(source, lane).spread());
        }
    }

    /// Where `condition` is undefined, `out` could be either of two words. Only the bits on which they agree are defined.
    #[cold]
    pub fn mark_disagreement(&mut self, out: Slot, either: [Slot; 2], condition: Slot) {
        for lane in self.undefined_in(Cell::word(condition)).lanes() {
            let [first, second] = either.map(|slot| self.origin(slot, lane));
            let differing = self.row(either[0])[lane.index()] ^ self.row(either[1])[lane.index()];
            let origin = if first == second && differing == 0 {
                first
            } else {
                self.origin(condition, lane).with_bits(first.bits | second.bits | differing)
            };
            self.set_origin(out, lane, origin);
        }
    }

    /// Exchanges some lanes of two slots, with their marks.
    pub fn swap(&mut self, a: Slot, b: Slot, lanes: LaneMask) {
        for lane in lanes.lanes() {
            let [first, second] = [a, b].map(|slot| self.origin(slot, lane));
            self.set_origin(a, lane, second);
            self.set_origin(b, lane, first);
            self.words.swap(a as usize * self.width + lane.index(), b as usize * self.width + lane.index());
        }
    }

    /// The active lanes of these slots hold zero, and count as never written.
    pub fn forget(&mut self, slots: std::ops::Range<Slot>) {
        let (active, width) = (self.active, self.width);
        for slot in slots.map(|slot| slot as usize) {
            for (first, last) in active.runs() {
                let lanes = slot * width + first.index()..=slot * width + last.index();
                self.words[lanes.clone()].fill(0);
                self.origins.get_mut(lanes).unwrap_or_default().fill(TaintSource::UNWRITTEN);
            }
            self.undefined[slot] |= active;
            self.marked = true;
        }
    }
}

pub struct Rows<'r> {
    words: &'r [u32],
    width: usize,
}

impl<'r> Rows<'r> {
    #[inline]
    pub fn row(&self, slot: Slot) -> &'r [u32] {
        &self.words[slot as usize * self.width..][..self.width]
    }
}
