//! Races: two accesses to one place with no order between them.
//!
//! Each piece of memory remembers its last write and two of the reads since. Order comes from the thread's own
//! program, from barriers, and from release and acquire. Lanes running in step are not an order.

use bytemuck::Zeroable;

use super::barriers::{BUFFERS, Meeting, SHARED};
use super::checks::{At, Checks, GroupChecks};
use super::footprint::{Footprint, cell_shift};
use crate::kernel::{SiteId, SiteKind, Variable};
use crate::lanes::Lane;
use crate::trace::FindingKind;

/// Bits for a wave's position in its workgroup.
const WAVE_BITS: u32 = 10;
const LANE_BITS: u32 = 7;

/// One lane's access.
#[derive(Clone, Copy, Zeroable)]
pub struct Stamp {
    /// The workgroup, then the wave's position in it.
    wave: u32,
    /// The wave's steps up to and including this one; zero where there has been no access.
    pub steps: u32,
    /// The site, then the lane.
    place: u32,
}

impl Stamp {
    pub fn workgroup(self) -> u32 {
        self.wave >> WAVE_BITS
    }

    pub fn wave(self) -> usize {
        (self.wave & ((1 << WAVE_BITS) - 1)) as usize
    }

    pub fn lane(self) -> Lane {
        Lane(self.place & ((1 << LANE_BITS) - 1))
    }

    pub fn site(self) -> SiteId {
        SiteId(self.place >> LANE_BITS)
    }
}

/// Two accesses of a kind that does not race with itself.
type Pair = [Stamp; 2];

/// What has happened to each cell of a variable.
#[derive(Default)]
pub struct Shadow {
    plain: Vec<(Stamp, Pair)>,
    /// Writes, then reads.
    atomic: Vec<[Pair; 2]>,
}

impl Shadow {
    /// Several variables may be bound to one buffer.
    pub fn new<'v>(variables: impl IntoIterator<Item = &'v Variable> + Clone, size: usize) -> Self {
        let shift = cell_shift(variables.clone());
        let cells = |needed: fn(&Variable) -> bool| {
            if variables.clone().into_iter().any(needed) { (size >> shift) + 1 } else { 0 }
        };
        let (plain, atomic) = (cells(|variable| variable.usage.written), cells(|variable| variable.usage.atomic));
        Self { plain: bytemuck::zeroed_vec(plain), atomic: bytemuck::zeroed_vec(atomic) }
    }
}

/// The order that barriers give, as one step of one wave sees it.
struct Order<'g> {
    /// The workgroup's first wave, as stamps name it.
    first_wave: u32,
    /// For each of its waves.
    settled: &'g [u32],
    /// Of the wave itself.
    meetings: &'g [Meeting],
    class: usize,
}

impl Order<'_> {
    #[inline(always)]
    fn before(&self, earlier: Stamp, now: Stamp) -> bool {
        let Some(&settled) = self.settled.get(earlier.wave.wrapping_sub(self.first_wave) as usize) else {
            // Another workgroup had a shared memory of its own.
            return self.class == SHARED || earlier.steps == 0;
        };
        earlier.steps <= settled
            || earlier.wave == now.wave
                && (earlier.lane() == now.lane() || !self.meetings.is_empty() && self.have_met(earlier, now.lane()))
    }

    #[inline(never)]
    fn have_met(&self, earlier: Stamp, lane: Lane) -> bool {
        self.meetings.iter().any(|meeting| {
            meeting.class == self.class
                && earlier.steps <= meeting.steps
                && meeting.lanes.has(earlier.lane())
                && meeting.known_to.has(lane)
        })
    }

    /// Keeps the first access that is still open, and beside it one from as far away as can be.
    #[inline(always)]
    fn remember(&self, pair: &mut Pair, now: Stamp) {
        if self.before(pair[0], now) {
            pair[0] = now;
        } else if pair[1].wave == pair[0].wave || self.before(pair[1], now) {
            pair[1] = now;
        }
    }
}

/// An earlier access that no barrier orders before the present one, and the byte offset that they share.
pub struct Suspect {
    pub earlier: Stamp,
    pub now: Stamp,
    pub offset: u32,
}

#[cold]
fn suspect(suspects: &mut Vec<Suspect>, suspect: Suspect) {
    suspects.push(suspect);
}

impl Checks<'_> {
    /// A load, store or atomic. `offsets` has each lane's byte offset, or [`super::MISS`]; `last_index` its last run-time index.
    pub fn access(
        &mut self,
        group: &mut GroupChecks,
        at: At,
        site: SiteId,
        offsets: &[u32],
        last_index: impl Fn(Lane) -> u32,
    ) {
        let Some(footprint) = &self.footprints[site.index()] else { return };
        let (class, place) = (footprint.class, footprint.shadow);
        match self.claims {
            Some(claims) if class == BUFFERS => {
                let first = claims.first_of_wave(group.workgroup, at.wave);
                return footprint.each_cell(at.active, offsets, last_index, |lane, cell| {
                    claims.stake(place, cell, first + lane, footprint.writes)
                });
            }
            Some(claims) if group.claims[place].are_kept() => {
                let stake = if footprint.writes { Footprint::stake::<true> } else { Footprint::stake::<false> };
                let first = claims.first_of_wave(0, at.wave);
                if stake(footprint, &mut group.claims[place], at.active, offsets, last_index, first) {
                    claims.dispute_shared();
                }
                return;
            }
            _ => {}
        }
        let shadow = if class == SHARED { &mut group.shared[place] } else { &mut self.buffers[place] };
        let (first_wave, meetings) = (group.workgroup << WAVE_BITS, &group.waves[at.wave].meetings);
        let order = Order { first_wave, settled: &group.settled[class], meetings, class };
        let stamp =
            |lane| Stamp { wave: first_wave | at.wave as u32, steps: at.nth + 1, place: site.0 << LANE_BITS | lane };
        let (plain, atomics, mut suspects) = (&mut shadow.plain[..], &mut shadow.atomic[..], Vec::new());
        // Each kind of access gets a loop of its own, with no test of its kind inside.
        macro_rules! check {
            ($writes:expr, $atomic:expr) => {
                footprint.each_cell(
                    at.active,
                    offsets,
                    last_index,
                    #[inline(always)]
                    |lane, cell| {
                        let (now, (write, reads)) = (stamp(lane), &mut plain[cell]);
                        let mut test = |earlier: Stamp| {
                            if !order.before(earlier, now) {
                                suspect(
                                    &mut suspects,
                                    Suspect { earlier, now, offset: (cell as u32) << footprint.shift },
                                );
                            }
                        };
                        test(*write);
                        if $writes {
                            test(reads[0]);
                            test(reads[1]);
                        }
                        match atomics.get_mut(cell) {
                            Some(pairs) if $atomic => return order.remember(&mut pairs[usize::from(!$writes)], now),
                            Some(pairs) => pairs[..=usize::from($writes)].as_flattened().iter().copied().for_each(test),
                            None => {}
                        }
                        if $writes { *write = now } else { order.remember(reads, now) }
                    },
                )
            };
        }
        match (footprint.writes, footprint.atomic) {
            (false, false) => check!(false, false),
            (true, false) => check!(true, false),
            (writes, true) => check!(writes, true),
        }
        if !suspects.is_empty() {
            self.judge(group, at, class, suspects);
        }
        if let SiteKind::Atomic(atomic, _) = self.outline.sites[site].kind {
            self.handover.atomic(group, at, atomic, (class, place), offsets);
        }
    }

    /// Clears the suspects that release and acquire put in order, and reports the rest, each pair of sites once.
    #[cold]
    fn judge(&mut self, group: &GroupChecks, at: At, class: usize, suspects: Vec<Suspect>) {
        let mut reported = Vec::new();
        for suspect in suspects {
            let Suspect { earlier, now, .. } = suspect;
            let kind = if earlier.wave == now.wave { FindingKind::LockstepRace } else { FindingKind::DataRace };
            if reported.contains(&(kind, earlier.site())) {
                continue;
            }
            let sites = [earlier, now].map(|stamp| &self.outline.sites[stamp.site()]);
            let Some(variable) = sites[1].kind.access().map(|access| access.variable) else { continue };
            let key = self.key(kind, variable.0, sites.map(|site| site.at));
            if self.handover.orders(group, at.wave, now.lane(), earlier, class, self.findings.has(&key)) {
                continue;
            }
            reported.push((kind, earlier.site()));
            if !self.findings.repeat(&key) {
                let draft = self.describe_race(group, &suspect, kind, variable, class);
                self.findings.add(key, draft);
            }
        }
    }
}
