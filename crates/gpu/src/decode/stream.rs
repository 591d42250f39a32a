//! Finds each thread's stream in the record buffer, and groups the threads into waves.

use std::collections::BTreeMap;

use lanescope_core::kernel::SiteId;
use lanescope_core::scenario::PassId;
use lanescope_core::trace::{Wave, WaveId};
use lanescope_core::values::lanes::{Lane, LaneMask, MAX_LANES};
use serde::{Deserialize, Serialize};

use crate::control::StreamHeader;
use crate::record::{BAND_THREADS, CHUNK_WORDS, Chunk};

/// Why records cannot have come from a correct run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Contradiction {
    /// A thread's lane is outside its wave. A thread that never ran looks so too, since its wave size is still zero.
    LaneOutsideWave {
        thread: u16,
    },
    /// A thread claims the same lane of the same wave as an earlier one.
    LaneIsTaken {
        thread: u16,
    },
    /// A thread's stream ends before it starts, or lies outside the records.
    MisplacedStream {
        thread: u16,
    },
    UnknownSite(SiteId),
    /// A stream ends in the middle of a record.
    IncompleteRecord,
    /// Records are left, but the lanes of no ballot all have the same one next.
    NoStepIsReady,
}

/// The part of the record buffer that has been read back.
#[derive(Clone, Copy)]
pub struct Records<'a> {
    pub chunks: &'a [Chunk],
    /// The position of the first of them in the record buffer.
    pub start: u32,
}

impl<'a> Records<'a> {
    /// What a thread wrote before its stream was full, unless that lies outside these records.
    fn stream(self, header: &StreamHeader) -> Option<Stream<'a>> {
        let start = header.start.checked_sub(self.start)? as usize;
        let end = header.end.min(header.limit).checked_sub(self.start)? as usize;
        self.chunks.get(start..end).map(Stream)
    }
}

/// The unread records of one thread. The slice also spans the chunks of the other threads of its band.
#[derive(Clone, Copy, Default)]
pub struct Stream<'a>(&'a [Chunk]);

impl Stream<'_> {
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// How many of the thread's own chunks are left.
    #[inline]
    pub fn chunks(self) -> usize {
        self.0.len().div_ceil(BAND_THREADS as usize)
    }

    /// One word of the next record.
    #[inline]
    pub fn word(self, index: usize) -> u32 {
        let chunk = index / CHUNK_WORDS as usize;
        self.0[chunk * BAND_THREADS as usize][index % CHUNK_WORDS as usize]
    }
}

/// Groups the threads of a workgroup into the waves that they say they were in, in the order of the waves' numbers.
pub fn form_waves(pass: PassId, workgroup: u32, headers: &[StreamHeader]) -> Result<Vec<Wave>, Contradiction> {
    let mut threads_by_wave: BTreeMap<u32, BTreeMap<Lane, u16>> = BTreeMap::new();
    for (thread, header) in (0..).zip(headers) {
        if header.lane >= header.wave_size.min(MAX_LANES as u32) {
            return Err(Contradiction::LaneOutsideWave { thread });
        }
        let threads_by_lane = threads_by_wave.entry(header.wave).or_default();
        if threads_by_lane.insert(Lane(header.lane), thread).is_some() {
            return Err(Contradiction::LaneIsTaken { thread });
        }
    }

    let mut waves = Vec::new();
    for (number, threads_by_lane) in threads_by_wave {
        let lanes = threads_by_lane.keys().copied().collect();
        waves.push(Wave { pass, workgroup, number, lanes, threads: threads_by_lane.into_values().collect() });
    }
    Ok(waves)
}

/// The unread records of one wave.
pub struct WaveStreams<'a> {
    pub id: WaveId,
    /// For each lane, its stream. That of a lane without a thread is empty.
    pub streams: [Stream<'a>; MAX_LANES],
    /// The lanes that have steps left. A lane that overflowed stays here, since its last steps were never written.
    pub unfinished: LaneMask,
    /// The lanes that had more records than their streams could hold.
    pub overflowed: LaneMask,
    /// The site of the last step that was taken.
    pub last_site: Option<SiteId>,
}

impl<'a> WaveStreams<'a> {
    /// `headers` has an entry for each thread of the workgroup.
    pub fn open(
        id: WaveId,
        wave: &Wave,
        headers: &[StreamHeader],
        records: Records<'a>,
    ) -> Result<Self, Contradiction> {
        let mut streams = [Stream::default(); MAX_LANES];
        let mut unfinished = LaneMask::NONE;
        let mut overflowed = LaneMask::NONE;
        for (lane, &thread) in wave.lanes.lanes().zip(&wave.threads) {
            let header = &headers[usize::from(thread)];
            streams[lane.index()] = records.stream(header).ok_or(Contradiction::MisplacedStream { thread })?;
            if header.end > header.start {
                unfinished |= LaneMask::only(lane);
            }
            if header.end > header.limit {
                overflowed |= LaneMask::only(lane);
            }
        }
        Ok(Self { id, streams, unfinished, overflowed, last_site: None })
    }

    pub fn unread_chunks(&self) -> usize {
        self.streams.iter().map(|stream| stream.chunks()).sum()
    }

    /// Moves a lane's stream past a record that is `chunks` long.
    #[inline]
    pub fn advance(&mut self, lane: Lane, chunks: usize) {
        let stream = &mut self.streams[lane.index()];
        stream.0 = stream.0.get(chunks * BAND_THREADS as usize..).unwrap_or_default();
        if stream.is_empty() && !self.overflowed.has(lane) {
            self.unfinished = self.unfinished & !LaneMask::only(lane);
        }
    }
}
