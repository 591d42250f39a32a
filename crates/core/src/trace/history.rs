//! The contents of a buffer between passes.
//!
//! Steps record the writes of only some workgroups, so they cannot give a whole buffer. These snapshots can.

use std::borrow::Cow;
use std::sync::Arc;

use crate::scenario::PassId;

/// What a buffer holds at the start of a pass, and of every later pass up to the next snapshot.
#[derive(Clone, Debug)]
pub(super) struct Snapshot {
    pub pass: PassId,
    pub bytes: Arc<Vec<u8>>,
}

/// The snapshots of one buffer, in order of pass. The end of the run counts as one more pass.
#[derive(Clone, Debug, Default)]
pub(super) struct BufferHistory {
    pub snapshots: Vec<Snapshot>,
}

impl BufferHistory {
    /// Takes a snapshot unless the buffer is unchanged, and returns the number of bytes that were stored.
    pub fn record(&mut self, pass: PassId, bytes: Cow<[u8]>) -> u64 {
        if self.snapshots.last().is_some_and(|last| **last.bytes == *bytes) {
            return 0;
        }
        let size = bytes.len() as u64;
        self.snapshots.push(Snapshot { pass, bytes: bytes.into_owned().into() });
        size
    }

    /// Drops the bytes of the last snapshot in favour of another history's, if they are the same.
    pub fn share_output_with(&mut self, other: &Self) {
        if let (Some(own), Some(other)) = (self.snapshots.last_mut(), other.snapshots.last())
            && own.bytes == other.bytes
        {
            own.bytes = other.bytes.clone();
        }
    }

    /// The contents at the start of a pass. A run that records no steps has only its last snapshot, which then
    /// answers for every pass.
    pub fn at_start_of(&self, pass: PassId) -> &[u8] {
        let taken = self.snapshots.partition_point(|snapshot| snapshot.pass <= pass);
        match self.snapshots.get(taken.saturating_sub(1)) {
            Some(snapshot) => &snapshot.bytes,
            None => &[],
        }
    }
}
