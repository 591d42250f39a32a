//! The copies and fills that a scenario makes between its passes.

use std::ops::Range;

use super::resource::ResourceId;

/// A place in a buffer of the scenario.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferOffset {
    pub buffer: ResourceId,
    /// The offset in bytes.
    pub offset: u32,
}

impl BufferOffset {
    /// The byte offsets of a span of `len` bytes that starts here.
    pub fn span(self, len: u32) -> Range<usize> {
        self.offset as usize..self.offset as usize + len as usize
    }
}

/// A write to a range of a buffer before a pass. The range lies within the buffer, and so does that of a copy's source.
#[derive(Clone, Copy, Debug)]
pub struct Transfer {
    pub to: BufferOffset,
    pub bytes: u32,
    pub source: TransferSource,
}

#[derive(Clone, Copy, Debug)]
pub enum TransferSource {
    /// A buffer, as it is when the transfer is made.
    Copy(BufferOffset),
    /// A word that is repeated from the start of the range.
    Fill(u32),
    /// An index into [`Scenario::transfer_files`](super::Scenario::transfer_files). A trace has no need of the file,
    /// since its snapshots have the bytes.
    File(usize),
}

impl Transfer {
    pub fn covers(&self, place: BufferOffset) -> bool {
        place.buffer == self.to.buffer && self.to.span(self.bytes).contains(&(place.offset as usize))
    }

    /// `contents` has the bytes of each resource.
    pub(super) fn apply(&self, contents: &mut [Vec<u8>], files: &[Vec<u8>]) {
        let buffer = self.to.buffer.index();
        let span = self.to.span(self.bytes);
        match self.source {
            TransferSource::Copy(from) => match contents.get_disjoint_mut([buffer, from.buffer.index()]) {
                Ok([target, source]) => target[span].copy_from_slice(&source[from.span(self.bytes)]),
                Err(_) => contents[buffer].copy_within(from.span(self.bytes), span.start),
            },
            TransferSource::Fill(word) => {
                let pattern = word.to_le_bytes();
                let (words, rest) = contents[buffer][span].as_chunks_mut();
                words.fill(pattern);
                rest.copy_from_slice(&pattern[..rest.len()]);
            }
            TransferSource::File(index) => contents[buffer][span].copy_from_slice(&files[index]),
        }
    }
}
