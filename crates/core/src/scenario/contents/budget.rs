//! The limits on the size of buffers. They are checked before any memory is allocated.

use crate::base::error::{Error, ErrorKind, Result, bail};
use crate::base::limits::{Limits, MIB};

/// Every buffer is smaller than this, whatever the options say, so that a byte offset fits an `i32`.
pub const BUFFER_SIZE_LIMIT: u64 = 1 << 31;

/// The bytes that a scenario's buffers may still take.
#[derive(Clone, Copy)]
pub struct BufferBudget {
    remaining: u64,
}

impl BufferBudget {
    pub fn new(limits: &Limits) -> Self {
        Self { remaining: limits.buffer_bytes }
    }

    pub fn remaining(&self) -> u64 {
        self.remaining
    }

    pub fn allows(&self, bytes: u64) -> bool {
        bytes <= self.remaining
    }

    /// Fails if a further buffer of this size would be past a limit.
    pub fn check(&self, bytes: u64) -> Result<()> {
        if bytes >= BUFFER_SIZE_LIMIT {
            bail!(Limit, "a buffer of {} MiB is past the limit of 2 GiB for one buffer", bytes / MIB);
        }
        if !self.allows(bytes) {
            let message = format!("a buffer of {} MiB takes the buffers past their limit", bytes.div_ceil(MIB));
            return Err(Error::of_kind(ErrorKind::Limit, message).help("--max-buffer-mib raises it"));
        }
        Ok(())
    }

    pub fn spend(&mut self, bytes: u64) {
        self.remaining = self.remaining.saturating_sub(bytes);
    }
}
