//! Which bytes of the buffers that a scenario marks as uninitialized have not been written yet.

use crate::scenario::{Dispatch, Transfer, TransferSource};
use crate::values::scalar::Scalar;

/// It lasts from one pass to the next.
#[derive(Default)]
pub struct UnwrittenBuffers {
    /// For each resource, a flag for each of its bytes. A resource that is all written has none.
    by_resource: Vec<Vec<bool>>,
}

impl UnwrittenBuffers {
    /// Takes account of what the host has written before a pass. Returns whether the pass can meet unwritten bytes.
    pub fn start_pass(&mut self, dispatch: &Dispatch) -> bool {
        if self.by_resource.is_empty() {
            self.by_resource.resize(dispatch.contents.len(), Vec::new());
            for buffer in &dispatch.scenario.uninitialized {
                self.by_resource[buffer.index()] = vec![true; dispatch.contents[buffer.index()].len()];
            }
        }
        for transfer in dispatch.pass().transfers.iter() {
            self.apply(transfer, dispatch.contents[transfer.to.buffer.index()].len());
        }
        for write in dispatch.pass().host_writes.iter() {
            self.remove(write.resource.index(), write.offset, write.value.scalar);
        }
        dispatch.pass().resources.iter().any(|bound| self.by_resource[bound.resource.index()].contains(&true))
    }

    /// A copy of unwritten bytes is unwritten too. `size` is that of the buffer that the transfer writes.
    fn apply(&mut self, transfer: &Transfer, size: usize) {
        let mut copied = None;
        if let TransferSource::Copy(from) = transfer.source {
            copied = self.by_resource[from.buffer.index()].get(from.span(transfer.bytes)).map(<[bool]>::to_vec);
        }
        let flags = &mut self.by_resource[transfer.to.buffer.index()];
        let span = transfer.to.span(transfer.bytes);
        if let Some(copied) = copied {
            flags.resize(size, false);
            flags[span].copy_from_slice(&copied);
        } else if let Some(flags) = flags.get_mut(span) {
            flags.fill(false);
        }
    }

    /// Whether any byte of a scalar is unwritten.
    pub fn contains(&self, buffer: usize, offset: u32, scalar: Scalar) -> bool {
        let bytes = self.by_resource[buffer].get(offset as usize..(offset + scalar.bytes()) as usize);
        bytes.is_some_and(|bytes| bytes.contains(&true))
    }

    pub fn remove(&mut self, buffer: usize, offset: u32, scalar: Scalar) {
        if let Some(bytes) = self.by_resource[buffer].get_mut(offset as usize..(offset + scalar.bytes()) as usize) {
            bytes.fill(false);
        }
    }
}
