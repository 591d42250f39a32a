//! The counters that all processes of a recording share, in a file that each maps into its memory.
//!
//! So a program of several processes has one numbering and one limit on size, and pausing needs no system call.

use std::fs::OpenOptions;
use std::io;
use std::ops::Deref;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use memmap2::MmapRaw;

/// Each counter starts at zero.
#[repr(C)]
pub struct Counters {
    /// The dispatches that the program has submitted.
    pub seen: Counter,
    /// How many more dispatches are to be chosen. It is zero while recording is paused.
    pub wanted: Counter,
    pub chosen: Counter,
    /// The dispatches whose inputs are in the journal.
    pub recorded: Counter,
    /// The size of the file of chunks.
    pub bytes: Counter,
    /// It is not zero once a limit has ended the recording.
    pub is_full: Counter,
    /// The numbers that have been given to devices, buffers and images.
    pub objects: Counter,
}

#[repr(transparent)]
pub struct Counter(AtomicU64);

impl Counter {
    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }

    pub fn set(&self, value: u64) {
        self.0.store(value, Ordering::Relaxed);
    }

    /// Returns the value before.
    pub(crate) fn add(&self, amount: u64) -> u64 {
        self.0.fetch_add(amount, Ordering::Relaxed)
    }

    /// Subtracts one, unless the counter is zero. Returns whether it did.
    pub(crate) fn take_one(&self) -> bool {
        self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |value| value.checked_sub(1)).is_ok()
    }
}

pub struct SharedCounters(MmapRaw);

impl SharedCounters {
    /// Creates the file if there is none.
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = OpenOptions::new().read(true).write(true).create(true).truncate(false).open(path)?;
        let size = size_of::<Counters>() as u64;
        if file.metadata()?.len() < size {
            file.set_len(size)?;
        }
        Ok(Self(MmapRaw::map_raw(&file)?))
    }
}

impl Deref for SharedCounters {
    type Target = Counters;

    #[expect(unsafe_code, reason = "memory that other processes change can only be reached through a pointer")]
    fn deref(&self) -> &Counters {
        // SAFETY: The mapping is aligned to a page and large enough. Any bits are valid, and every access is atomic.
        unsafe { &*self.0.as_ptr().cast() }
    }
}
