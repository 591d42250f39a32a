//! Keys, and the arrays in buffers and shared memory that hold them.

use std::ops::Range;

use super::time::Time;
use crate::figure::arrays::MainArray;
use crate::scenario::PassId;
use crate::trace::{Memory, Region, Step, Trace};
use crate::values::lanes::Lane;
use crate::values::layout::{Layout, PlacedScalar};
use crate::values::scalar::Scalar;

/// An element with more scalars than this is told from others by its key alone.
const MAX_PAYLOAD_SCALARS: u64 = 16;
/// The multiplier of the 64-bit FNV hash.
const HASH_PRIME: u64 = 0x100_0000_01b3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Key {
    pub bits: u64,
    /// A hash of the whole element, which tells equal keys apart. It is 0 if only the key is read.
    pub payload: u64,
}

/// Consecutive elements of an array, each of which is a key or has one as a field.
#[derive(Clone, Debug)]
pub struct KeyArray {
    pub name: String,
    pub region: Region,
    pub scalar: Scalar,
    /// The indices of the elements in the whole array. All other indices here count from the first of them.
    pub range: Range<u32>,
    /// The byte offset of the whole array.
    start: u32,
    stride: u32,
    key_offset: u32,
    payload: Vec<PlacedScalar>,
}

impl KeyArray {
    /// Returns `None` unless the region is an array whose elements can hold `key`, or are just a key.
    pub fn new(trace: &Trace, pass: PassId, region: Region, key: PlacedScalar) -> Option<Self> {
        let info = trace.region_info(pass, region);
        let array = MainArray::of(&info)?;
        let is_scalar = matches!(array.element.unwrapped(), Layout::Scalar(_));
        let key_offset = if is_scalar { 0 } else { key.offset };
        if array.element.scalar_at(key_offset)?.bits != key.scalar.bits {
            return None;
        }
        let has_payload = !is_scalar && array.element.fixed_scalar_count() <= MAX_PAYLOAD_SCALARS;
        Some(Self {
            name: info.name.into(),
            region,
            scalar: key.scalar,
            range: 0..array.len,
            start: array.offset_of(0),
            stride: (array.offset_of(1) - array.offset_of(0)).max(1),
            key_offset,
            payload: if has_payload { array.element.fixed_scalars() } else { Vec::new() },
        })
    }

    pub fn count(&self) -> u32 {
        self.range.len() as u32
    }

    /// Some of the elements. Those that lie past the end are left out.
    pub fn slice(&self, part: Range<u32>) -> Self {
        let place = |index: u32| self.range.start + index.min(self.count());
        Self { range: place(part.start)..place(part.end), ..self.clone() }
    }

    pub fn without_payload(self) -> Self {
        Self { payload: Vec::new(), ..self }
    }

    /// The byte offset of a key.
    pub fn offset_of(&self, index: u32) -> u32 {
        self.start + (self.range.start + index) * self.stride + self.key_offset
    }

    /// The element that a lane accesses at a step, if it is one of these.
    pub fn accessed(&self, trace: &Trace, step: &Step, lane: Lane) -> Option<u32> {
        let index = trace.address(step, lane)?.checked_sub(self.start)? / self.stride;
        self.range.contains(&index).then(|| index - self.range.start)
    }

    /// The key alone. Shared memory that was never written reads as 0.
    pub fn bits(&self, memory: &Memory, index: u32) -> u64 {
        memory.read(self.offset_of(index), self.scalar).map_or(0, |reading| reading.number.bits)
    }

    pub fn key(&self, memory: &Memory, index: u32) -> Key {
        let element = self.offset_of(index) - self.key_offset;
        let mut payload = 0u64;
        for part in &self.payload {
            let bits = memory.read(element + part.offset, part.scalar).map_or(0, |reading| reading.number.bits);
            payload = (payload ^ bits).wrapping_mul(HASH_PRIME);
        }
        Key { bits: self.bits(memory, index), payload }
    }

    pub fn keys(&self, trace: &Trace, time: Time) -> Vec<Key> {
        let memory = time.memory(trace, self.region);
        (0..self.count()).map(|index| self.key(&memory, index)).collect()
    }
}

/// How many keys two lists have in common, in whatever order. A key that both have twice counts twice.
pub fn common_keys(left: &[Key], right: &[Key]) -> usize {
    let sorted = |keys: &[Key]| {
        let mut bits: Vec<u64> = keys.iter().map(|key| key.bits).collect();
        bits.sort_unstable();
        bits
    };
    let mut others = sorted(right).into_iter().peekable();
    let mut common = 0;
    for key in sorted(left) {
        while others.next_if(|&other| other < key).is_some() {}
        common += usize::from(others.next_if_eq(&key).is_some());
    }
    common
}

/// Whether one list is the other in some order, going by a hash that ignores the order.
pub fn same_keys(left: &[Key], right: &[Key]) -> bool {
    let hash = |keys: &[Key]| {
        let mixed = keys.iter().map(|key| key.bits.wrapping_add(1).wrapping_mul(HASH_PRIME).wrapping_pow(3));
        mixed.fold(0, u64::wrapping_add)
    };
    left.len() == right.len() && hash(left) == hash(right)
}
