//! Weaves the streams of a workgroup's threads back into steps.
//!
//! A step is ready when every lane of its recorded ballot has it next. The device gives no order among the sides of
//! a branch, or among waves between barriers, so both come in program order, as in the simulator.

use std::collections::BTreeMap;

use super::control::{self, BAND, Quad, Row, row};
use super::protocol::Recording;
use lanescope_core::kernel::{DebugInfo, SiteId};
use lanescope_core::scenario::PassId;
use lanescope_core::trace::{Steps, Wave, WaveId};
use lanescope_core::values::lanes::{Lane, LaneMask, MAX_LANES};

pub struct Decoder<'a> {
    debug_info: &'a DebugInfo,
    records: &'a [Quad],
    /// Where those start in the record buffer.
    first: usize,
    mask_words: usize,
    /// For each site, the words that it records and the quads of its record.
    sizes: Vec<(usize, usize)>,
}

/// One thread's unread records, with those of its band between their quads.
#[derive(Clone, Copy)]
struct Stream<'a>(&'a [Quad]);

impl Stream<'_> {
    fn quads(self) -> usize {
        self.0.len().div_ceil(BAND as usize)
    }

    fn word(self, nth: usize) -> u32 {
        self.0[nth / 4 * BAND as usize][nth % 4]
    }

    fn skip(&mut self, quads: usize) {
        self.0 = self.0.get(quads * BAND as usize..).unwrap_or_default();
    }
}

/// A wave's unread records.
struct Streams<'a> {
    id: WaveId,
    lanes: [Stream<'a>; MAX_LANES],
    /// Those with records left.
    unfinished: LaneMask,
    /// Those whose streams ran out of room.
    cut: LaneMask,
    last: Option<SiteId>,
}

impl<'a> Decoder<'a> {
    pub fn new(recording: &'a Recording, records: &'a [Quad], first: usize) -> Self {
        let Recording { debug_info, mask_words, .. } = recording;
        let sizes =
            debug_info.sites.iter().map(|site| (site.words() as usize, control::quads(site, *mask_words) as usize));
        Self { debug_info, records, first, mask_words: *mask_words as usize, sizes: sizes.collect() }
    }

    /// `rows` are those of the workgroup's threads. `None`, here and below, where the records contradict each other.
    pub fn workgroup(&self, pass: PassId, workgroup: u32, rows: &[Row]) -> Option<Steps> {
        let mut members: BTreeMap<u32, BTreeMap<u32, u16>> = BTreeMap::new();
        for (thread, fields) in rows.iter().enumerate() {
            let (wave, lane) = (fields[row::WAVE as usize], fields[row::LANE as usize]);
            if lane >= fields[row::WAVE_SIZE as usize].min(MAX_LANES as u32)
                || members.entry(wave).or_default().insert(lane, thread as u16).is_some()
            {
                return None;
            }
        }
        let (mut steps, mut waves) = (Steps::default(), Vec::new());
        for (number, threads) in members {
            let lanes: LaneMask = threads.keys().copied().map(Lane).collect();
            let id =
                steps.add_wave(Wave { pass, workgroup, number, lanes, threads: threads.values().copied().collect() });
            let mut streams = Streams {
                id,
                lanes: [Stream(&[]); MAX_LANES],
                unfinished: LaneMask::NONE,
                cut: LaneMask::NONE,
                last: None,
            };
            for (lane, thread) in threads {
                let [start, limit, end] =
                    [row::START, row::LIMIT, row::END].map(|field| rows[usize::from(thread)][field as usize] as usize);
                streams.lanes[lane as usize] = self
                    .records
                    .get(start.checked_sub(self.first)?..end.min(limit).checked_sub(self.first)?)
                    .map(Stream)?;
                streams.unfinished |= Some(Lane(lane)).filter(|_| end > start).into_iter().collect();
                streams.cut |= Some(Lane(lane)).filter(|_| end > limit).into_iter().collect();
            }
            waves.push(streams);
        }
        steps.reserve(waves.iter().flat_map(|streams| streams.lanes).map(Stream::quads).sum::<usize>() * 2);
        let mut whole = true;
        while whole && waves.iter().any(|streams| !streams.unfinished.is_empty()) {
            for streams in &mut waves {
                whole &= self.until_barrier(streams, &mut steps)?;
            }
        }
        Some(steps)
    }

    /// The site and ballot of a lane's next record, if that is whole.
    fn head(&self, stream: Stream) -> Option<(SiteId, LaneMask)> {
        let site = *stream.0.first()?.first()?;
        let whole = stream.quads() >= self.sizes.get(site as usize)?.1;
        whole.then(|| (SiteId(site), LaneMask::from_words((1..=self.mask_words).map(|nth| stream.word(nth)))))
    }

    /// Returns false if the streams were cut before the barrier or the end.
    fn until_barrier(&self, streams: &mut Streams<'a>, steps: &mut Steps) -> Option<bool> {
        while !streams.unfinished.is_empty() {
            let Some((site, active)) = self.next(streams) else {
                return (!streams.cut.is_empty()).then_some(false);
            };
            let (header, (width, quads), count) =
                (1 + self.mask_words, self.sizes[site.index()], active.count() as usize);
            let words = steps.push(site, streams.id, active);
            let start = words.len();
            words.resize(start + width * count, 0);
            for (rank, lane) in active.lanes().enumerate() {
                let stream = &mut streams.lanes[lane.index()];
                (0..width).for_each(|word| words[start + word * count + rank] = stream.word(header + word));
                stream.skip(quads);
                if stream.0.is_empty() && !streams.cut.has(lane) {
                    streams.unfinished = streams.unfinished & !LaneMask::only(lane);
                }
            }
            streams.last = Some(site);
            if self.debug_info.sites[site].kind.is_workgroup_barrier() {
                break;
            }
        }
        Some(true)
    }

    fn next(&self, streams: &Streams) -> Option<(SiteId, LaneMask)> {
        let (mut unseen, mut best): (LaneMask, Option<(SiteId, LaneMask)>) = (streams.unfinished, None);
        while let Some(lane) = unseen.lowest() {
            let stream = streams.lanes[lane.index()];
            let (site, active) = self.head(stream)?;
            let agrees = |other: &Lane| {
                let theirs = streams.lanes[other.index()];
                theirs.quads() >= self.sizes[site.index()].1
                    && (0..=self.mask_words).all(|nth| stream.word(nth) == theirs.word(nth))
            };
            let waiting = if active.lanes().all(|other| agrees(&other)) {
                active
            } else {
                active.lanes().filter(agrees).collect()
            };
            if waiting == active
                && active.has(lane)
                && best.is_none_or(|(other, _)| self.distance(streams.last, site) < self.distance(streams.last, other))
            {
                best = Some((site, active));
            }
            unseen = unseen & !waiting & !LaneMask::only(lane);
        }
        best
    }

    /// Orders sites by how soon they follow `last`: on through its loop, round that loop, then on through the next.
    fn distance(&self, last: Option<SiteId>, site: SiteId) -> (usize, bool, SiteId) {
        let Some(last) = last else { return (0, false, site) };
        (
            self.debug_info.loops_around(last).take_while(|(_, around)| !around.sites.contains(&site)).count(),
            site <= last,
            site,
        )
    }
}
