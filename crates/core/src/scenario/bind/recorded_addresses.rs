//! Finds the addresses in recorded bytes, by the `device_address` that each buffer had.

use crate::scenario::parse::GivenBuffer;
use crate::values::scalar::Scalar;

pub const ADDRESS_BYTES: usize = size_of::<u64>();

/// The addresses of one buffer. The one just past its end counts too.
struct Extent<'a> {
    given: &'a GivenBuffer,
    start: u64,
    end: u64,
    /// The highest `end` of this extent and of those before it, since extents may overlap.
    highest_end: u64,
}

/// The buffers that have a `device_address`, in order of address.
pub struct RecordedAddresses<'a> {
    extents: Vec<Extent<'a>>,
}

/// A 64-bit value that lies in such a buffer.
pub struct RecordedPointer<'a> {
    /// Where it is in the bytes that were searched.
    pub position: usize,
    pub target: &'a GivenBuffer,
    /// The byte offset in the target.
    pub offset: u64,
}

/// The `device_address` of an entry. A mistake in it is reported when the buffer is built.
pub fn recorded_address(given: &GivenBuffer) -> Option<u64> {
    given.get("bytes")?;
    Some(given.get("device_address")?.number(Scalar::U64).ok()?.bits)
}

impl<'a> RecordedAddresses<'a> {
    pub fn of(buffers: &'a [GivenBuffer]) -> Self {
        let mut extents = Vec::new();
        for given in buffers {
            if let Some(start @ 1..) = recorded_address(given)
                && let Some(Ok(size)) = given.get("bytes").map(|size| size.u32())
            {
                extents.push(Extent { given, start, end: start.saturating_add(size.into()), highest_end: 0 });
            }
        }
        extents.sort_by_key(|extent| (extent.start, extent.end));
        let mut highest_end = 0;
        for extent in &mut extents {
            highest_end = extent.end.max(highest_end);
            extent.highest_end = highest_end;
        }
        Self { extents }
    }

    /// The pointers in bytes that go to the offset `start` of a buffer, where a pointer lies at a multiple of 8.
    pub fn scan(&self, bytes: &[u8], start: u32) -> Vec<RecordedPointer<'a>> {
        let skipped = (start as usize).wrapping_neg() % ADDRESS_BYTES;
        let (values, _) = bytes.get(skipped..).unwrap_or_default().as_chunks::<ADDRESS_BYTES>();
        let mut pointers = Vec::new();
        for (index, &value) in values.iter().enumerate() {
            let address = u64::from_le_bytes(value);
            if let Some(extent) = self.extent_of(address) {
                let position = skipped + index * ADDRESS_BYTES;
                pointers.push(RecordedPointer { position, target: extent.given, offset: address - extent.start });
            }
        }
        pointers
    }

    /// Of several buffers that have the address, the one that starts last wins. So a start wins over an end.
    fn extent_of(&self, address: u64) -> Option<&Extent<'a>> {
        let started = &self.extents[..self.extents.partition_point(|extent| extent.start <= address)];
        started.iter().rev().take_while(|extent| address <= extent.highest_end).find(|extent| address <= extent.end)
    }
}
