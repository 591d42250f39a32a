//! Moves rows of lanes to and from memory, whether one core has that memory to itself or shares it with others.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::program::MovedScalar;
use super::registers::RegisterFile;
use crate::values::lanes::{LaneMask, are_consecutive};
use crate::values::scalar::Number;

const WORD_BYTES: usize = size_of::<u32>();

/// A copy of a buffer that several cores may read and write at once.
pub type ConcurrentBuffer = Vec<AtomicU32>;

/// The buffers of a scenario, as one core sees them.
pub enum Buffers<'a> {
    /// No other core runs this pass.
    Exclusive(&'a mut [Vec<u8>]),
    /// Other cores run the same pass at the same time.
    Concurrent {
        /// The buffers as they were before the pass.
        initial: &'a [Vec<u8>],
        /// For each buffer that the pass writes, the copy that all cores work on.
        written: &'a [Option<ConcurrentBuffer>],
    },
}

impl Buffers<'_> {
    #[inline]
    pub fn for_reading(&self, buffer: usize) -> Memory<'_, &[u8]> {
        match self {
            Self::Exclusive(contents) => Memory::Bytes(&contents[buffer]),
            Self::Concurrent { initial, written } => match &written[buffer] {
                Some(words) => Memory::Words(words),
                None => Memory::Bytes(&initial[buffer]),
            },
        }
    }

    #[inline]
    pub fn for_writing(&mut self, buffer: usize) -> Memory<'_, &mut [u8]> {
        match self {
            Self::Exclusive(contents) => Memory::Bytes(&mut contents[buffer]),
            Self::Concurrent { written, .. } => Memory::Words(written[buffer].as_deref().unwrap_or_default()),
        }
    }
}

/// The contents of one shared variable or buffer. `Bytes` is a slice that is borrowed for reading or for writing.
pub enum Memory<'a, Bytes> {
    Bytes(Bytes),
    /// A [`ConcurrentBuffer`]. A pass gets those only if it writes no scalar that is smaller than a word.
    Words(&'a [AtomicU32]),
}

impl Memory<'_, &[u8]> {
    /// Whether a number is at a byte offset.
    pub fn holds(&self, number: Number, offset: u32) -> bool {
        match self {
            Self::Bytes(bytes) => number.scalar.read(bytes, offset as usize) == number,
            Self::Words(words) => {
                let stored = words.iter().skip(offset as usize / WORD_BYTES);
                stored.zip(number.words()).all(|(stored, word)| stored.load(Relaxed) == word)
            }
        }
    }

    /// Loads a scalar in each active lane, from that lane's byte offset. Past the end of the memory it is zero.
    #[inline]
    pub fn load(&self, registers: &mut RegisterFile, moved: MovedScalar, offsets: &[u32]) {
        let active = registers.active;
        let scalar = moved.register.scalar;
        for word in moved.words() {
            let row = registers.row_mut(word.slot);
            let addresses = RowAddresses { lanes: active, offsets, displacement: word.offset as usize };
            match self {
                Self::Words(words) => {
                    addresses
                        .gather(row, |address| words.get(address / WORD_BYTES).map_or(0, |word| word.load(Relaxed)));
                }
                Self::Bytes(bytes) if scalar.bits < 32 => {
                    addresses.gather(row, |address| scalar.read(bytes, address).bits as u32);
                }
                Self::Bytes(bytes) => addresses.load_words(row, bytes),
            }
        }
    }
}

impl Memory<'_, &mut [u8]> {
    /// Stores a scalar from each of `lanes`, at that lane's byte offset. All of them are in bounds.
    #[inline]
    pub fn store(&mut self, registers: &RegisterFile, moved: MovedScalar, offsets: &[u32], lanes: LaneMask) {
        let scalar = moved.register.scalar;
        for word in moved.words() {
            let row = registers.row(word.slot);
            let addresses = RowAddresses { lanes, offsets, displacement: word.offset as usize };
            match self {
                Self::Words(words) => {
                    addresses.scatter(row, |address, value| words[address / WORD_BYTES].store(value, Relaxed));
                }
                Self::Bytes(bytes) if scalar.bits < 32 => {
                    addresses.scatter(row, |address, value| scalar.with_bits(value.into()).write(bytes, address));
                }
                Self::Bytes(bytes) => addresses.store_words(row, bytes),
            }
        }
    }
}

/// Where the lanes of one row are in memory: each of `lanes` is at the byte `offsets[lane] + displacement`.
#[derive(Clone, Copy)]
struct RowAddresses<'a> {
    lanes: LaneMask,
    offsets: &'a [u32],
    displacement: usize,
}

/// An access in which neighbouring lanes touch neighbouring words. It is done as one copy.
struct Coalesced {
    lanes: Range<usize>,
    bytes: Range<usize>,
}

impl RowAddresses<'_> {
    #[inline(always)]
    fn load_words(self, row: &mut [u32], memory: &[u8]) {
        if let Some(coalesced) = self.coalesced()
            && let Some(bytes) = memory.get(coalesced.bytes)
        {
            bytemuck::cast_slice_mut(&mut row[coalesced.lanes]).copy_from_slice(bytes);
        } else if let Ok(words) = bytemuck::try_cast_slice::<u8, u32>(memory)
            && self.are_aligned()
        {
            let words = words.get(self.displacement / WORD_BYTES..).unwrap_or_default();
            for lanes in self.lanes.ranges() {
                gather_words(&mut row[lanes.clone()], &self.offsets[lanes], words);
            }
        } else {
            self.gather(row, |address| read_word(memory, address).unwrap_or(0));
        }
    }

    #[inline(always)]
    fn store_words(self, row: &[u32], memory: &mut [u8]) {
        if let Some(coalesced) = self.coalesced() {
            memory[coalesced.bytes].copy_from_slice(bytemuck::cast_slice(&row[coalesced.lanes]));
        } else {
            self.scatter(row, |address, value| {
                memory[address..address + WORD_BYTES].copy_from_slice(&value.to_le_bytes());
            });
        }
    }

    /// Whether every lane is at the start of a word, active or not.
    #[inline(always)]
    fn are_aligned(self) -> bool {
        let all_bits = self.offsets.iter().fold(self.displacement as u32, |bits, offset| bits | offset);
        all_bits.is_multiple_of(WORD_BYTES as u32)
    }

    /// The access as one copy, if its lanes are one unbroken run and touch consecutive words.
    #[inline(always)]
    fn coalesced(self) -> Option<Coalesced> {
        let lanes = self.lanes.ranges().next()?;
        let is_only_run = self.lanes.highest()?.index() + 1 == lanes.end;
        if !is_only_run || !are_consecutive(&self.offsets[lanes.clone()], WORD_BYTES as u32) {
            return None;
        }
        let start = self.offsets[lanes.start] as usize + self.displacement;
        Some(Coalesced { bytes: start..start + WORD_BYTES * lanes.len(), lanes })
    }

    /// Sets each lane of a row to what `read` gives for its address.
    #[inline(always)]
    fn gather(self, row: &mut [u32], read: impl Fn(usize) -> u32) {
        for lanes in self.lanes.ranges() {
            let offsets = &self.offsets[lanes.start..];
            for (value, &offset) in row[lanes].iter_mut().zip(offsets) {
                *value = read(offset as usize + self.displacement);
            }
        }
    }

    /// Calls `write` with the address and the value of each lane of a row, in order of lane.
    #[inline(always)]
    fn scatter(self, row: &[u32], mut write: impl FnMut(usize, u32)) {
        for lanes in self.lanes.ranges() {
            let offsets = &self.offsets[lanes.start..];
            for (&value, &offset) in row[lanes].iter().zip(offsets) {
                write(offset as usize + self.displacement, value);
            }
        }
    }
}

/// Sets each value to the word at its offset, which is in bytes, or to zero if there is none.
// Inlined, its loop would share registers with the rest of the interpreter, and run slower.
#[inline(never)]
fn gather_words(values: &mut [u32], offsets: &[u32], words: &[u32]) {
    let read = |offset: u32| words.get(offset as usize / WORD_BYTES).map_or(0, |&word| u32::from_le(word));
    let (quads, last_values) = values.as_chunks_mut::<4>();
    let (offset_quads, last_offsets) = offsets.as_chunks::<4>();
    for (quad, offsets) in quads.iter_mut().zip(offset_quads) {
        *quad = offsets.map(read);
    }
    for (value, &offset) in last_values.iter_mut().zip(last_offsets) {
        *value = read(offset);
    }
}

#[inline(always)]
fn read_word(memory: &[u8], address: usize) -> Option<u32> {
    let bytes = memory.get(address..address + WORD_BYTES)?;
    Some(u32::from_le_bytes(bytes.try_into().ok()?))
}
