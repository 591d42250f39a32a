//! Moves a row of lanes to and from memory, whether one core has that to itself or shares it.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::program::Cell;
use super::registers::Registers;
use crate::values::lanes::{LaneMask, are_consecutive};

pub enum Buffers<'a> {
    Own(&'a mut [Vec<u8>]),
    /// Each buffer that the pass writes has a copy in `written`, which all cores work on.
    Common {
        found: &'a [Vec<u8>],
        written: &'a [Option<Vec<AtomicU32>>],
    },
}

/// A shared variable or a buffer.
pub enum Memory<'m, Bytes> {
    Bytes(Bytes),
    /// It holds no scalar of less than a word.
    Words(&'m [AtomicU32]),
}

impl Buffers<'_> {
    #[inline]
    pub fn for_reading(&self, buffer: usize) -> Memory<'_, &[u8]> {
        match self {
            Self::Own(contents) => Memory::Bytes(&contents[buffer]),
            Self::Common { found, written } => {
                written[buffer].as_deref().map_or(Memory::Bytes(&found[buffer]), Memory::Words)
            }
        }
    }

    #[inline]
    pub fn for_writing(&mut self, buffer: usize) -> Memory<'_, &mut [u8]> {
        match self {
            Self::Own(contents) => Memory::Bytes(&mut contents[buffer]),
            Self::Common { written, .. } => Memory::Words(written[buffer].as_deref().unwrap_or_default()),
        }
    }
}

/// The lanes and the bytes, where neighbouring lanes touch neighbouring words.
#[inline(always)]
fn block(offsets: &[u32], lanes: LaneMask, start: usize) -> Option<(Range<usize>, Range<usize>)> {
    let (first, last) = lanes.runs().next().filter(|(_, last)| Some(*last) == lanes.highest())?;
    let (lanes, start) = (first.index()..last.index() + 1, start + offsets[first.index()] as usize);
    are_consecutive(&offsets[lanes.clone()], 4).then(|| (lanes.clone(), start..start + 4 * lanes.len()))
}

/// Sets the given lanes of a row, each by its offset.
#[inline(always)]
fn gather(row: &mut [u32], offsets: &[u32], lanes: LaneMask, word: impl Fn(usize) -> Option<u32>) {
    for (first, last) in lanes.runs() {
        let pairs = row[first.index()..=last.index()].iter_mut().zip(&offsets[first.index()..]);
        pairs.for_each(|(held, &offset)| *held = word(offset as usize).unwrap_or(0));
    }
}

#[inline(always)]
fn scatter(row: &[u32], offsets: &[u32], lanes: LaneMask, mut write: impl FnMut(usize, u32)) {
    for (first, last) in lanes.runs() {
        let pairs = row[first.index()..=last.index()].iter().zip(&offsets[first.index()..]);
        pairs.for_each(|(&held, &offset)| write(offset as usize, held));
    }
}

impl Memory<'_, &[u8]> {
    /// Loads a scalar in each active lane, from `start` bytes past its offset. Past the end, it is zero.
    #[inline]
    pub fn load(&self, registers: &mut Registers, (start, cell): (u32, Cell), offsets: &[u32]) {
        let active = registers.active;
        for (slot, start) in cell.slots().zip((start as usize..).step_by(4)) {
            let row = registers.row_mut(slot);
            match self {
                Self::Words(words) => {
                    gather(row, offsets, active, |offset| Some(words.get((offset + start) / 4)?.load(Relaxed)))
                }
                Self::Bytes(bytes) if cell.scalar.bits < 32 => {
                    gather(row, offsets, active, |offset| Some(cell.scalar.read(bytes, offset + start).bits as u32))
                }
                Self::Bytes(bytes) => {
                    match block(offsets, active, start).and_then(|(lanes, at)| Some((lanes, bytes.get(at)?))) {
                        Some((lanes, bytes)) => bytemuck::cast_slice_mut(&mut row[lanes]).copy_from_slice(bytes),
                        None => gather(row, offsets, active, |offset| {
                            Some(u32::from_le_bytes(bytes.get(offset + start..offset + start + 4)?.try_into().ok()?))
                        }),
                    }
                }
            }
        }
    }
}

impl Memory<'_, &mut [u8]> {
    /// Stores a scalar from each of `lanes`, which are in bounds.
    #[inline]
    pub fn store(&mut self, registers: &Registers, (start, cell): (u32, Cell), offsets: &[u32], lanes: LaneMask) {
        for (slot, start) in cell.slots().zip((start as usize..).step_by(4)) {
            let row = registers.row(slot);
            match self {
                Self::Words(words) => {
                    scatter(row, offsets, lanes, |offset, word| words[(offset + start) / 4].store(word, Relaxed))
                }
                Self::Bytes(bytes) if cell.scalar.bits < 32 => scatter(row, offsets, lanes, |offset, word| {
                    cell.scalar.with(word.into()).write(bytes, offset + start)
                }),
                Self::Bytes(bytes) => match block(offsets, lanes, start) {
                    Some((lanes, at)) => bytes[at].copy_from_slice(bytemuck::cast_slice(&row[lanes])),
                    None => scatter(row, offsets, lanes, |offset, word| {
                        bytes[offset + start..offset + start + 4].copy_from_slice(&word.to_le_bytes())
                    }),
                },
            }
        }
    }
}
