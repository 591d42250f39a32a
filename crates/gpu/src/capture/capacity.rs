//! Chooses how many chunks each stream of the record buffer can hold.
//!
//! Nobody knows how much a kernel records until it has run. So the first attempt is a guess, and a thread whose stream
//! is full goes on counting. The next attempt gets what was counted, with a margin.

use std::fmt;

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::scenario::Dispatch;

use crate::capabilities::Capabilities;
use crate::control::StreamHeader;
use crate::record::{self, BAND_THREADS, CHUNK_BYTES, CHUNK_WORDS};

/// A kernel whose path depends on timing may need more in every attempt. After this many, its steps are cut short.
pub const MAX_ATTEMPTS: u32 = 4;

/// The first guess shares this many chunks among all threads.
const FIRST_GUESS_CHUNKS: u32 = 1 << 18;

/// The first margin of a stream is its length over this divisor, plus [`MIN_MARGIN_CHUNKS`].
const MARGIN_DIVISOR: u32 = 64;
const MIN_MARGIN_CHUNKS: u32 = 16;
/// Each further attempt multiplies the margin by this.
const MARGIN_GROWTH: u32 = 8;

/// How many times larger than the steps their records may be. Every lane records the site and the ballot, which a
/// step has only once, and pads its record.
const RECORD_BYTES_PER_STEP_BYTE: u64 = 4;

/// For each band of recording threads, the length in chunks of each of its streams.
#[derive(Default)]
pub struct Capacities(pub Vec<u32>);

impl Capacities {
    /// What an earlier pass of the same kernel needed, if that had as many bands, and otherwise equal shares.
    pub fn first_guess(dispatch: &Dispatch, earlier_needs: Option<Self>) -> Self {
        let bands = band_count(dispatch);
        match earlier_needs {
            Some(needs) if needs.0.len() == bands => needs,
            _ => Self(vec![FIRST_GUESS_CHUNKS / BAND_THREADS / bands.max(1) as u32; bands]),
        }
    }

    /// What the longest stream of each band took in a run, or would have taken if it had not been full.
    pub fn used(headers: &[StreamHeader]) -> Self {
        let length = |header: &StreamHeader| header.end.saturating_sub(header.start).div_ceil(BAND_THREADS);
        let bands = headers.chunks(BAND_THREADS as usize);
        Self(bands.map(|band| band.iter().map(length).max().unwrap_or(0)).collect())
    }

    /// The sum over the bands.
    pub fn total(&self) -> u64 {
        self.0.iter().map(|&chunks| u64::from(chunks)).sum()
    }

    /// Whether any band has more than it has in `other`.
    pub fn exceed(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).any(|(chunks, other_chunks)| chunks > other_chunks)
    }

    /// Shrinks all bands by the same factor, if their total is more than `max_total`.
    pub fn scaled_to_fit(&self, max_total: u64) -> Self {
        if self.total() <= max_total {
            return Self(self.0.clone());
        }
        let factor = max_total as f64 / self.total() as f64;
        Self(self.0.iter().map(|&chunks| (f64::from(chunks) * factor) as u32).collect())
    }

    /// Adds the margin for the run that follows an attempt. Attempts count from 1.
    pub fn with_margin(&self, attempt: u32) -> Self {
        let growth = MARGIN_GROWTH.pow(attempt - 1);
        let margin = |chunks: u32| (chunks / MARGIN_DIVISOR + MIN_MARGIN_CHUNKS).saturating_mul(growth);
        Self(self.0.iter().map(|&chunks| chunks.saturating_add(margin(chunks))).collect())
    }
}

/// Capacities print as the memory that all their streams take.
impl fmt::Display for Capacities {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes", self.total() * u64::from(BAND_THREADS) * CHUNK_BYTES)
    }
}

fn band_count(dispatch: &Dispatch) -> usize {
    let threads = dispatch.recorded.len() * dispatch.kernel().debug_info.threads() as usize;
    threads.div_ceil(BAND_THREADS as usize)
}

/// The largest [`Capacities::total`] that both the device and the limit on the size of a trace allow. Fails if there
/// are so many threads that they leave no space for any record.
pub fn max_total(dispatch: &Dispatch, device: &Capabilities) -> Result<u64> {
    let bands = band_count(dispatch) as u64;
    let spare_chunks = record::spare_chunks(&dispatch.kernel().debug_info, device.mask_words());
    let header_chunks = StreamHeader::WORDS.div_ceil(CHUNK_WORDS);
    let overhead = bands * u64::from(spare_chunks + header_chunks);

    let max_bytes = device.max_buffer_bytes.min(dispatch.max_step_bytes.saturating_mul(RECORD_BYTES_PER_STEP_BYTE));
    let max_total = (max_bytes / CHUNK_BYTES / u64::from(BAND_THREADS)).saturating_sub(overhead);
    if bands > 0 && max_total == 0 {
        let message =
            format!("recording {} workgroups is past the limit on the size of a trace", dispatch.recorded.len());
        let error = Error::of_kind(ErrorKind::Limit, message);
        return Err(error.help("record fewer with --workgroup, or raise --max-trace-mib"));
    }
    Ok(max_total)
}
