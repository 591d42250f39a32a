//! Turns the streams of a workgroup's threads into the steps of its waves.
//!
//! Each thread recorded only its own path: for every site, the ballot of the lanes that were there with it, and its
//! own values ([`crate::record`]). A step is *ready* when every lane of a ballot has the same site and the same ballot
//! as its next record. The decoder takes one ready step after another until the streams are empty.
//!
//! # Example
//!
//! ```text
//! if lane == 1 {      // site 0
//!     x = 10;         // site 1
//! } else {
//!     x = 20;         // site 2
//! }
//! y = x + lane;       // site 3
//! ```
//!
//! Three lanes leave these streams. A record is shown as its site, its ballot and its value.
//!
//! ```text
//! lane 0:   0 {0,1,2} false    2 {0,2} 20    3 {0,1,2} 20
//! lane 1:   0 {0,1,2} true     1 {1}   10    3 {0,1,2} 11
//! lane 2:   0 {0,1,2} false    2 {0,2} 20    3 {0,1,2} 22
//! ```
//!
//! 1. All three lanes have site 0 next, so that is the first step.
//! 2. Sites 1 and 2 are both ready. The records do not tell which the device ran first, so the decoder takes them in
//!    program order, as the simulator runs them: site 1.
//! 3. Lane 1 has site 3 next, but that is not ready, because lanes 0 and 2 of its ballot are still at site 2. So
//!    site 2 is taken.
//! 4. Site 3 is ready, and its step gets the values 20, 11 and 22.
//!
//! The records give no order among waves either. They take turns by number, each as far as its next workgroup barrier.
//!
//! # Records that do not fit together
//!
//! If lane 2 had recorded the ballot `{2}` at site 2, lane 0 would wait there for ever. No correct device does that, so
//! the records are refused as a [`Contradiction`].
//!
//! Records are also missing when a stream was full, and that is no fault. When a wave with a full stream cannot go on,
//! the other waves finish their turn, and the steps so far are the result.

mod stream;
#[cfg(test)]
mod tests;

use lanescope_core::kernel::{DebugInfo, SiteId};
use lanescope_core::scenario::PassId;
use lanescope_core::trace::Steps;
use lanescope_core::values::lanes::LaneMask;

pub use self::stream::{Contradiction, Records};
use self::stream::{Stream, WaveStreams};
use crate::control::StreamHeader;
use crate::record::{self, Recording};

/// A guess at the words of values in an average chunk, by which memory is reserved.
const TYPICAL_VALUES_PER_CHUNK: usize = 2;

/// Decodes the workgroups of one dispatch.
pub struct Decoder<'a> {
    debug_info: &'a DebugInfo,
    pass: PassId,
    mask_words: usize,
    /// For each site, the size of its record.
    record_sizes: Vec<RecordSize>,
}

#[derive(Clone, Copy)]
struct RecordSize {
    value_words: usize,
    chunks: usize,
}

/// The start of a record, which all lanes of a step have in common.
#[derive(Clone, Copy)]
struct RecordHead {
    site: SiteId,
    active: LaneMask,
}

/// How far ahead of a wave's last site another site is. Distances compare field by field.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Distance {
    /// How many loops the wave must leave to get there.
    loops_left: usize,
    /// Whether it must start another iteration of a loop.
    goes_back: bool,
    site: SiteId,
}

impl<'a> Decoder<'a> {
    pub fn new(recording: &'a Recording) -> Self {
        let mut record_sizes = Vec::new();
        for site in &recording.debug_info.sites {
            let chunks = record::chunk_count(site, recording.mask_words) as usize;
            record_sizes.push(RecordSize { value_words: site.words() as usize, chunks });
        }
        let mask_words = recording.mask_words as usize;
        Self { debug_info: &recording.debug_info, pass: recording.pass, mask_words, record_sizes }
    }

    /// Decodes one workgroup. `headers` has an entry for each of its threads, and `records` holds their streams.
    pub fn decode(&self, workgroup: u32, headers: &[StreamHeader], records: Records) -> Result<Steps, Contradiction> {
        let mut steps = Steps::default();
        let mut waves = Vec::new();
        for wave in stream::form_waves(self.pass, workgroup, headers)? {
            let id = steps.add_wave(wave);
            waves.push(WaveStreams::open(id, &steps.waves[id], headers, records)?);
        }
        let chunks: usize = waves.iter().map(WaveStreams::unread_chunks).sum();
        steps.reserve(chunks * TYPICAL_VALUES_PER_CHUNK);

        let mut is_truncated = false;
        while !is_truncated && waves.iter().any(|wave| !wave.unfinished.is_empty()) {
            for wave in &mut waves {
                match self.decode_until_barrier(wave, &mut steps) {
                    Ok(()) => {}
                    Err(_) if !wave.overflowed.is_empty() => is_truncated = true,
                    Err(contradiction) => return Err(contradiction),
                }
            }
        }
        Ok(steps)
    }

    /// Takes a wave's steps up to and including its next workgroup barrier, or up to its end.
    fn decode_until_barrier(&self, wave: &mut WaveStreams, steps: &mut Steps) -> Result<(), Contradiction> {
        while !wave.unfinished.is_empty() {
            let head = self.next_step(wave)?;
            self.take_step(head, wave, steps);
            if self.debug_info.sites[head.site].kind.is_workgroup_barrier() {
                break;
            }
        }
        Ok(())
    }

    /// Moves one record of each active lane into a new step. This is the inner loop of decoding.
    fn take_step(&self, head: RecordHead, wave: &mut WaveStreams, steps: &mut Steps) {
        let size = self.record_sizes[head.site.index()];
        let first_value = self.head_words();
        let active_lanes = head.active.count() as usize;

        // A record has all the words of one lane, but a step has a row for each word with an entry for each lane.
        let words = steps.push(head.site, wave.id, head.active);
        let start = words.len();
        words.resize(start + size.value_words * active_lanes, 0);
        let rows = &mut words[start..];
        for (rank, lane) in head.active.lanes().enumerate() {
            let stream = wave.streams[lane.index()];
            for word in 0..size.value_words {
                rows[word * active_lanes + rank] = stream.word(first_value + word);
            }
            wave.advance(lane, size.chunks);
        }
        wave.last_site = Some(head.site);
    }

    /// Finds the ready step that comes first in program order.
    fn next_step(&self, wave: &WaveStreams) -> Result<RecordHead, Contradiction> {
        let mut nearest: Option<RecordHead> = None;
        let mut unvisited = wave.unfinished;
        while let Some(lane) = unvisited.lowest() {
            let stream = wave.streams[lane.index()];
            let head = self.read_head(stream)?;
            let arrived = self.arrived_lanes(wave, stream, head);
            let is_ready = arrived == head.active && head.active.has(lane);
            if is_ready && nearest.is_none_or(|other| self.distance(wave, head) < self.distance(wave, other)) {
                nearest = Some(head);
            }
            unvisited = unvisited & !arrived & !LaneMask::only(lane);
        }
        nearest.ok_or(Contradiction::NoStepIsReady)
    }

    /// The length of the site's number and the ballot, with which every record starts.
    fn head_words(&self) -> usize {
        1 + self.mask_words
    }

    /// Reads the head of a stream's next record, which must be complete.
    fn read_head(&self, stream: Stream) -> Result<RecordHead, Contradiction> {
        if stream.is_empty() {
            return Err(Contradiction::IncompleteRecord);
        }
        let site = SiteId(stream.word(0));
        let Some(size) = self.record_sizes.get(site.index()) else {
            return Err(Contradiction::UnknownSite(site));
        };
        if stream.chunks() < size.chunks {
            return Err(Contradiction::IncompleteRecord);
        }
        let active = LaneMask::from_words((1..self.head_words()).map(|index| stream.word(index)));
        Ok(RecordHead { site, active })
    }

    /// The lanes of a ballot whose next record is complete and has the same head. `stream` starts with that head.
    fn arrived_lanes(&self, wave: &WaveStreams, stream: Stream, head: RecordHead) -> LaneMask {
        let chunks = self.record_sizes[head.site.index()].chunks;
        let mut arrived = head.active;
        for lane in head.active.lanes() {
            let other = wave.streams[lane.index()];
            if other.chunks() < chunks || (0..self.head_words()).any(|index| other.word(index) != stream.word(index)) {
                arrived = arrived & !LaneMask::only(lane);
            }
        }
        arrived
    }

    /// Measures how soon a step would follow the wave's last one. The rest of the current iteration is nearest, then
    /// comes the next iteration, and then whatever follows the loop.
    fn distance(&self, wave: &WaveStreams, head: RecordHead) -> Distance {
        let site = head.site;
        let Some(last_site) = wave.last_site else {
            return Distance { loops_left: 0, goes_back: false, site };
        };
        let loops = self.debug_info.enclosing_loops(last_site);
        let loops_left = loops.take_while(|&id| !self.debug_info.loops[id].sites.contains(&site)).count();
        Distance { loops_left, goes_back: site <= last_site, site }
    }
}
