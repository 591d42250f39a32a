//! The contents of a buffer or a texture at one time.

use std::borrow::Cow;
use std::ops::Range;

use lanescope_layer::journal::{CHUNK_BYTES, Contents};

/// Contents are compared in units of this many bytes, so that a difference never covers only a part of a number.
const UNIT: usize = 8;

static ZEROS: [u8; CHUNK_BYTES] = [0; CHUNK_BYTES];

/// It borrows its chunks from the journal. Two states of a large buffer share most, and are then quick to compare.
#[derive(Clone, Default)]
pub struct Data<'j> {
    chunks: Vec<Cow<'j, [u8]>>,
}

impl<'j> Data<'j> {
    /// `stored` is the journal's file of chunks.
    pub fn new(contents: &Contents, stored: &'j [u8]) -> Self {
        let mut remaining = contents.bytes as usize;
        let mut chunks = Vec::new();
        for start in &contents.chunks {
            let len = remaining.min(CHUNK_BYTES);
            let chunk = start.and_then(|start| stored.get(start as usize..start as usize + len));
            chunks.push(Cow::Borrowed(chunk.unwrap_or(&ZEROS[..len])));
            remaining -= len;
        }
        Self { chunks }
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self { chunks: bytes.chunks(CHUNK_BYTES).map(|chunk| Cow::Owned(chunk.to_vec())).collect() }
    }

    pub fn zeros(len: usize) -> Self {
        Self::new(&Contents { bytes: len as u64, chunks: vec![None; len.div_ceil(CHUNK_BYTES)] }, &[])
    }

    pub fn len(&self) -> usize {
        self.chunks.last().map_or(0, |last| (self.chunks.len() - 1) * CHUNK_BYTES + last.len())
    }

    pub fn is_zeroed(&self) -> bool {
        *self == Self::zeros(self.len())
    }

    pub fn to_vec(&self) -> Vec<u8> {
        self.chunks.concat()
    }

    pub fn read(&self, range: Range<usize>) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(range.len());
        while bytes.len() < range.len() {
            let at = range.start + bytes.len();
            let rest = &self.chunks[at / CHUNK_BYTES][at % CHUNK_BYTES..];
            bytes.extend_from_slice(&rest[..rest.len().min(range.len() - bytes.len())]);
        }
        bytes
    }

    /// Takes a range from other contents of the same length.
    pub fn take_from(&mut self, other: &Self, range: Range<usize>) {
        for index in range.start / CHUNK_BYTES..range.end.div_ceil(CHUNK_BYTES) {
            let start = index * CHUNK_BYTES;
            let source = &other.chunks[index];
            let part = range.start.saturating_sub(start)..source.len().min(range.end - start);
            if part.len() == source.len() {
                self.chunks[index] = source.clone();
            } else {
                self.chunks[index].to_mut()[part.clone()].copy_from_slice(&source[part]);
            }
        }
    }

    /// The 64-bit values at multiples of 8 bytes.
    pub fn wide_values(&self) -> impl Iterator<Item = u64> {
        self.chunks.iter().flat_map(|chunk| chunk.as_chunks().0).copied().map(u64::from_le_bytes)
    }

    /// Where other contents of the same length differ, in rising order. Ranges less than `gap` apart are joined.
    pub fn differences(&self, other: &Self, gap: usize) -> Vec<Range<usize>> {
        let mut ranges: Vec<Range<usize>> = Vec::new();
        for (index, (own, other)) in self.chunks.iter().zip(&other.chunks).enumerate() {
            if is_same(own, other) {
                continue;
            }
            for (unit, (own, other)) in own.chunks(UNIT).zip(other.chunks(UNIT)).enumerate() {
                if own == other {
                    continue;
                }
                let start = index * CHUNK_BYTES + unit * UNIT;
                match ranges.last_mut() {
                    Some(last) if start <= last.end + gap => last.end = start + own.len(),
                    _ => ranges.push(start..start + own.len()),
                }
            }
        }
        ranges
    }
}

fn is_same(first: &[u8], second: &[u8]) -> bool {
    std::ptr::eq(first, second) || first == second
}

impl PartialEq for Data<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.chunks.len() == other.chunks.len() && self.chunks.iter().zip(&other.chunks).all(|(a, b)| is_same(a, b))
    }
}

/// The parts of a range that none of the others covers.
pub fn without(range: Range<usize>, others: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut parts = vec![range];
    for other in others {
        let around = |part: Range<usize>| [part.start..part.end.min(other.start), part.start.max(other.end)..part.end];
        parts = parts.into_iter().flat_map(around).filter(|part| !part.is_empty()).collect();
    }
    parts
}

/// Whether two lists of ranges in rising order share a byte.
pub fn intersect(first: &[Range<usize>], second: &[Range<usize>]) -> bool {
    first.iter().any(|range| {
        let next = second.partition_point(|other| other.end <= range.start);
        second.get(next).is_some_and(|other| other.start < range.end)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn differences_and_partial_copies_cross_the_ends_of_chunks() {
        let old = vec![7; 2 * CHUNK_BYTES + 5];
        let mut new = old.clone();
        for changed in [3, CHUNK_BYTES - 1, CHUNK_BYTES + 17, 2 * CHUNK_BYTES + 4] {
            new[changed] = 9;
        }
        let mut data = Data::of_bytes(&old);
        let target = Data::of_bytes(&new);
        let expected = [0..8, CHUNK_BYTES - 8..CHUNK_BYTES + 24, 2 * CHUNK_BYTES..2 * CHUNK_BYTES + 5];
        assert_eq!(data.differences(&target, 16), expected);

        data.take_from(&target, 4..2 * CHUNK_BYTES + 1);
        assert_eq!(data.to_vec(), [&old[..4], &new[4..2 * CHUNK_BYTES + 1], &old[2 * CHUNK_BYTES + 1..]].concat());
        assert_eq!(data.read(CHUNK_BYTES - 2..CHUNK_BYTES + 1), [7, 9, 7]);
    }

    #[test]
    fn ranges_are_subtracted_and_intersected() {
        assert_eq!(without(0..20, &[15..30, 4..8, 40..50]), [0..4, 8..15]);
        assert!(intersect(&[0..4, 10..12], &[4..6, 11..20]));
        assert!(!intersect(&[0..4, 10..12], &[4..10, 12..20]));
    }
}
