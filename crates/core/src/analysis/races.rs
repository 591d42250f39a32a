//! Races: two accesses to one place with no order between them.
//!
//! Each piece of memory remembers its last write and two of the reads since. Order comes from the thread's own
//! program, from barriers, and from release and acquire. Lanes running in step are not an order.
//!
//! This is the quick test, which knows only of barriers. The pairs that it cannot clear go to `conflicts`.

use bytemuck::Zeroable;

use super::barriers::{Meeting, SHARED};
use super::checks::{At, Checks, GroupChecks};
use super::conflicts::{atomic_scope, distance};
use super::footprint::{Footprint, cell_shift};
use crate::kernel::{DebugInfo, Scope, SiteId, SiteKind, Variable};
use crate::values::lanes::{Lane, LaneMask};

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
pub struct Order<'g> {
    /// The workgroup's first wave, as stamps name it.
    first_wave: u32,
    /// For each of its waves.
    settled: &'g [u32],
    /// Of the wave itself.
    meetings: &'g [Meeting],
    class: usize,
}

impl<'g> Order<'g> {
    #[inline(always)]
    pub fn new(group: &'g GroupChecks, wave: usize, class: usize) -> Self {
        let first_wave = group.workgroup << WAVE_BITS;
        Self { first_wave, settled: &group.settled[class], meetings: &group.waves[wave].meetings, class }
    }

    #[inline(always)]
    pub fn before(&self, earlier: Stamp, now: Stamp) -> bool {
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

    /// The same for atomics of mixed scopes. The narrowest is always kept, since it races with the most.
    fn remember_narrowest(&self, pair: &mut Pair, now: Stamp, debug_info: &DebugInfo) {
        let scope =
            |stamp: Stamp| atomic_scope(debug_info, stamp).filter(|_| stamp.steps != 0).unwrap_or(Scope::Device);
        let candidates = [now, pair[1], pair[0]];
        self.remember(pair, now);
        for candidate in candidates {
            if scope(candidate) < scope(pair[0]).min(scope(pair[1])) {
                pair[1] = candidate;
            }
        }
    }

    /// Whether another thread made an earlier access to this very memory.
    fn is_foreign(&self, earlier: Stamp, now: Stamp) -> bool {
        match distance(earlier, now) {
            Scope::Thread => false,
            Scope::Device if self.class == SHARED => false,
            _ => earlier.steps != 0,
        }
    }
}

/// An earlier access that may race with the present one.
pub struct Suspect {
    pub earlier: Stamp,
    pub earlier_writes: bool,
    pub now: Stamp,
    pub now_writes: bool,
    /// Of the bytes that they share.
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
        if footprint.atomic {
            return self.atomic(group, at, site, offsets, LaneMask::NONE);
        }
        let place = footprint.shadow;
        match self.claims {
            Some(claims) if footprint.class != SHARED => {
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
        let suspects = self.find_suspects(group, at, site, footprint.writes, offsets, last_index);
        if !suspects.is_empty() {
            self.judge(group, suspects);
        }
    }

    /// An atomic. The lanes in which a compare-exchange `failed` only read.
    pub fn atomic(&mut self, group: &mut GroupChecks, at: At, site: SiteId, offsets: &[u32], failed: LaneMask) {
        let SiteKind::Atomic(atomic, _) = self.debug_info.sites[site].kind else { return };
        let succeeded = At { active: at.active & !failed, ..at };
        self.visibility.note(group.workgroup, succeeded, atomic.ordering);
        if let Some(ordering) = atomic.on_failure {
            self.visibility.note(group.workgroup, At { active: failed, ..at }, ordering);
        }
        let Some(footprint) = &self.footprints[site.index()] else { return };
        let writes = footprint.writes;
        // An acquire is ordered after all that it acquires, so it acquires before it is checked.
        self.handover.atomic(group, at, atomic, footprint, offsets, failed);
        // No atomic is widened to a whole vector, so its last index is never asked for.
        let no_index = |_| 0;
        let mut suspects = self.find_suspects(group, succeeded, site, writes, offsets, no_index);
        if !failed.is_empty() {
            suspects.extend(self.find_suspects(group, At { active: failed, ..at }, site, false, offsets, no_index));
        }
        if !suspects.is_empty() {
            self.judge(group, suspects);
        }
    }

    /// Enters an access in the shadow of its memory, and returns the earlier ones that it may race with.
    #[inline(always)]
    fn find_suspects(
        &mut self,
        group: &mut GroupChecks,
        at: At,
        site: SiteId,
        writes: bool,
        offsets: &[u32],
        last_index: impl Fn(Lane) -> u32,
    ) -> Vec<Suspect> {
        let mut suspects = Vec::new();
        let Some(footprint) = &self.footprints[site.index()] else { return suspects };
        let (class, place) = (footprint.class, footprint.shadow);
        let shadow = if class == SHARED { &mut group.shared[place] } else { &mut self.buffers[place] };
        let (first_wave, meetings) = (group.workgroup << WAVE_BITS, &group.waves[at.wave].meetings);
        let order = Order { first_wave, settled: &group.settled[class], meetings, class };
        let stamp =
            |lane| Stamp { wave: first_wave | at.wave as u32, steps: at.nth + 1, place: site.0 << LANE_BITS | lane };
        let (plain, atomics) = (&mut shadow.plain[..], &mut shadow.atomic[..]);
        // Each common kind of access gets a loop of its own, with no test of its kind inside.
        macro_rules! check {
            (writes: $writes:expr, atomic: $atomic:expr, strict: $strict:expr) => {
                footprint.each_cell(
                    at.active,
                    offsets,
                    last_index,
                    #[inline(always)]
                    |lane, cell| {
                        let (now, (write, reads)) = (stamp(lane), &mut plain[cell]);
                        let mut test = |earlier: Stamp, earlier_writes: bool| {
                            let open =
                                if $strict { order.is_foreign(earlier, now) } else { !order.before(earlier, now) };
                            if open {
                                let offset = (cell as u32) << footprint.shift;
                                suspect(
                                    &mut suspects,
                                    Suspect { earlier, earlier_writes, now, now_writes: $writes, offset },
                                );
                            }
                        };
                        test(*write, true);
                        if $writes {
                            test(reads[0], false);
                            test(reads[1], false);
                        }
                        if let Some([atomic_writes, atomic_reads]) = atomics.get_mut(cell) {
                            if !$atomic || $strict {
                                test(atomic_writes[0], true);
                                test(atomic_writes[1], true);
                                if $writes {
                                    test(atomic_reads[0], false);
                                    test(atomic_reads[1], false);
                                }
                            }
                            let pair = if $writes { atomic_writes } else { atomic_reads };
                            if $atomic && $strict {
                                return order.remember_narrowest(pair, now, self.debug_info);
                            }
                            if $atomic {
                                return order.remember(pair, now);
                            }
                        }
                        if $writes { *write = now } else { order.remember(reads, now) }
                    },
                )
            };
        }
        if footprint.strict {
            check!(writes: writes, atomic: footprint.atomic, strict: true);
        } else if footprint.atomic {
            check!(writes: writes, atomic: true, strict: false);
        } else if writes {
            check!(writes: true, atomic: false, strict: false);
        } else {
            check!(writes: false, atomic: false, strict: false);
        }
        suspects
    }
}
