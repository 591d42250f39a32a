//! The layout of the *record buffer*, which the probes write and the decoder reads.
//!
//! Each thread has a *stream*, to which it appends a *record* at every site that it runs. A record is the number of
//! the site, the ballot of the active lanes, and the words of the site's values. It is padded to whole *chunks* of
//! four words, so most records take one store. The padding may have any value:
//!
//! ```text
//! [site, mask, x, _]                       a u32, in a wave of up to 32 lanes
//! [site, mask 0, mask 1, x] [y, z, _, _]   a vec3u, in a wave of 64 lanes
//! ```
//!
//! The streams of 32 neighbouring threads form a *band*. They all have the same capacity, and are interleaved chunk
//! by chunk, so that one store by a wave fills whole cache lines:
//!
//! ```text
//! position   0   1   …  31   32  33  …  63   64  …
//! thread     0   1   …  31   0   1   …  31   0   …
//! its chunk  0   0   …  0    1   1   …  1    2   …
//! ```
//!
//! The [`crate::control::StreamHeader`] of a thread says where its stream starts and ends.

use std::ops::Range;
use std::sync::Arc;

use lanescope_core::kernel::{DebugInfo, Site};
use lanescope_core::scenario::PassId;
use serde::{Deserialize, Serialize};

pub const CHUNK_WORDS: u32 = 4;
pub type Chunk = [u32; CHUNK_WORDS as usize];
pub const CHUNK_BYTES: u64 = size_of::<Chunk>() as u64;

/// The number of streams in a band, which is also the distance from one chunk of a stream to its next.
pub const BAND_THREADS: u32 = 32;

/// The most chunks that a thread writes after one check that its stream is not full, unless one record is longer.
pub const MAX_BURST_CHUNKS: u32 = 16;

/// What a dispatch records. It is all that the worker needs to know to decode the records.
#[derive(Serialize, Deserialize)]
pub struct Recording {
    pub debug_info: Arc<DebugInfo>,
    pub pass: PassId,
    pub workgroups: Range<u32>,
    /// How many words the active mask takes in each record.
    pub mask_words: u32,
}

/// The length of a site's record.
pub fn chunk_count(site: &Site, mask_words: u32) -> u32 {
    (1 + mask_words + site.words()).div_ceil(CHUNK_WORDS)
}

/// The chunks that each stream needs after its limit. A thread whose stream is full goes on writing there.
pub fn spare_chunks(debug_info: &DebugInfo, mask_words: u32) -> u32 {
    debug_info.sites.iter().map(|site| chunk_count(site, mask_words)).fold(MAX_BURST_CHUNKS, u32::max)
}
