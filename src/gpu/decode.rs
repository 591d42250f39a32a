//! Weaves the streams of a workgroup's threads back into steps.
//!
//! A step is ready when every lane of its recorded ballot has it next. The device gives no order among the sides of
//! a branch, or among waves between barriers, so both come in program order, as in the simulator.

use std::collections::BTreeMap;

use super::control::row;
use crate::error::{Error, Result};
use crate::kernel::{Outline, SiteId};
use crate::lanes::{Lane, LaneMask, MAX_LANES};
use crate::trace::{Steps, Wave, WaveId};

pub struct Decoder<'a> {
    pub outline: &'a Outline,
    pub records: &'a [u32],
    pub mask_words: usize,
    /// For each site, the words that it records.
    pub widths: Vec<usize>,
}

/// A wave's unread records.
struct Streams<'a> {
    id: WaveId,
    lanes: [&'a [u32]; MAX_LANES],
    /// Those with records left.
    unfinished: LaneMask,
    /// Those whose streams ran out of room.
    cut: LaneMask,
    last: Option<SiteId>,
}

fn contradiction() -> Error {
    Error::new("the device's records contradict each other, so its driver has compiled the kernel wrongly")
        .help("try a newer driver, or --engine sim")
}

impl<'a> Decoder<'a> {
    /// `rows` are those of the workgroup's threads.
    pub fn workgroup(&self, pass: u32, workgroup: u32, rows: &[[u32; row::WORDS as usize]]) -> Result<Steps> {
        let mut members: BTreeMap<u32, BTreeMap<u32, u16>> = BTreeMap::new();
        for (thread, fields) in rows.iter().enumerate() {
            let (wave, lane) = (fields[row::WAVE as usize], fields[row::LANE as usize]);
            if lane >= fields[row::WAVE_SIZE as usize].min(MAX_LANES as u32)
                || members.entry(wave).or_default().insert(lane, thread as u16).is_some()
            {
                return Err(contradiction());
            }
        }
        let (mut steps, mut waves) = (Steps::default(), Vec::new());
        for (number, threads) in members {
            let lanes: LaneMask = threads.keys().copied().map(Lane).collect();
            let id =
                steps.add_wave(Wave { pass, workgroup, number, lanes, threads: threads.values().copied().collect() });
            let mut streams =
                Streams { id, lanes: [&[]; MAX_LANES], unfinished: LaneMask::NONE, cut: LaneMask::NONE, last: None };
            for (lane, thread) in threads {
                let [start, limit, end] =
                    [row::START, row::LIMIT, row::END].map(|field| rows[usize::from(thread)][field as usize] as usize);
                streams.lanes[lane as usize] = self.records.get(start..end.min(limit)).ok_or_else(contradiction)?;
                streams.unfinished |= Some(Lane(lane)).filter(|_| end > start).into_iter().collect();
                streams.cut |= Some(Lane(lane)).filter(|_| end > limit).into_iter().collect();
            }
            waves.push(streams);
        }
        steps.reserve(waves.iter().flat_map(|streams| streams.lanes).map(<[u32]>::len).sum::<usize>() / 2);
        let mut whole = true;
        while whole && waves.iter().any(|streams| !streams.unfinished.is_empty()) {
            for streams in &mut waves {
                whole &= self.until_barrier(streams, &mut steps)?;
            }
        }
        Ok(steps)
    }

    /// The site and ballot of a lane's next record, if that is whole.
    fn head(&self, stream: &[u32]) -> Option<(SiteId, LaneMask)> {
        let site = *stream.first()?;
        let whole = stream.len() > self.mask_words + self.widths.get(site as usize)?;
        whole.then(|| (SiteId(site), LaneMask::from_words(stream[1..=self.mask_words].iter().copied())))
    }

    /// Returns false if the streams were cut before the barrier or the end.
    fn until_barrier(&self, streams: &mut Streams<'a>, steps: &mut Steps) -> Result<bool> {
        while !streams.unfinished.is_empty() {
            let Some((site, active)) = self.next(streams) else {
                return if streams.cut.is_empty() { Err(contradiction()) } else { Ok(false) };
            };
            let (header, width, count) = (1 + self.mask_words, self.widths[site.index()], active.count() as usize);
            let words = steps.push(site, streams.id, active);
            let start = words.len();
            words.resize(start + width * count, 0);
            for (rank, lane) in active.lanes().enumerate() {
                let (record, rest) = streams.lanes[lane.index()].split_at(header + width);
                record[header..]
                    .iter()
                    .enumerate()
                    .for_each(|(word, value)| words[start + word * count + rank] = *value);
                streams.lanes[lane.index()] = rest;
                if rest.is_empty() && !streams.cut.has(lane) {
                    streams.unfinished = streams.unfinished & !LaneMask::only(lane);
                }
            }
            streams.last = Some(site);
            if self.outline.sites[site].kind.is_workgroup_barrier() {
                break;
            }
        }
        Ok(true)
    }

    fn next(&self, streams: &Streams) -> Option<(SiteId, LaneMask)> {
        let (mut unseen, mut best): (LaneMask, Option<(SiteId, LaneMask)>) = (streams.unfinished, None);
        while let Some(lane) = unseen.lowest() {
            let stream = streams.lanes[lane.index()];
            let (site, active) = self.head(stream)?;
            let header = &stream[..=self.mask_words];
            let agrees = |other: &Lane| {
                let theirs = streams.lanes[other.index()];
                theirs.len() > self.mask_words + self.widths[site.index()]
                    && header.iter().zip(theirs).all(|(a, b)| a == b)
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
            self.outline.loops_around(last).take_while(|(_, around)| !around.sites.contains(&site)).count(),
            site <= last,
            site,
        )
    }
}
