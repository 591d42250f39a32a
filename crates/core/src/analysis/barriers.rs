//! What barriers order, and barriers that not every thread reaches.

use super::checks::{At, Checks, GroupChecks, WaveChecks};
use super::claims::SharedClaims;
use super::fences::{DEVICE, WAVE};
use super::findings::Draft;
use super::handover::Release;
use crate::kernel::{Barrier, Ordering, Scope, SiteId};
use crate::trace::{FindingKind, Severity};
use crate::values::lanes::LaneMask;

/// A wave at a workgroup barrier.
#[derive(Clone, Copy)]
pub struct Arrival {
    at: At,
    site: SiteId,
    ordering: Ordering,
}

/// What a wave barrier ordered.
#[derive(Clone, Copy)]
pub struct Meeting {
    pub lanes: LaneMask,
    /// Those lanes, and all that have met one of them since.
    pub known_to: LaneMask,
    pub class: usize,
    /// The steps of the wave up to it.
    pub steps: u32,
}

impl Meeting {
    fn includes(&self, other: &Self) -> bool {
        self.class == other.class
            && self.steps >= other.steps
            && (other.lanes & !self.lanes | other.known_to & !self.known_to).is_empty()
    }
}

/// Adds to a wave's meetings, and drops those that a later one says all of.
fn meet(meetings: &mut Vec<Meeting>, new: Meeting) {
    let mut spread = false;
    for old in meetings.iter_mut().filter(|old| old.class == new.class && !(old.known_to & new.known_to).is_empty()) {
        spread |= !(new.known_to & !old.known_to).is_empty();
        old.known_to |= new.known_to;
    }
    meetings.retain(|old| !new.includes(old));
    meetings.push(new);
    for index in (0..if spread { meetings.len() } else { 0 }).rev() {
        if meetings[index + 1..].iter().any(|later| later.includes(&meetings[index])) {
            meetings.remove(index);
        }
    }
}

pub const SHARED: usize = 0;
pub const BUFFERS: usize = 1;
/// Typed buffers.
pub const IMAGES: usize = 2;
/// How many kinds of memory there are.
pub const CLASSES: usize = 3;

/// For each kind of memory, whether an ordering covers it.
pub fn covered_classes(ordering: Ordering) -> [bool; CLASSES] {
    [ordering.shared, ordering.buffers, ordering.images]
}

/// The kinds of memory that an ordering covers.
pub fn classes(ordering: Ordering) -> impl Iterator<Item = usize> {
    let covered = covered_classes(ordering);
    (0..CLASSES).filter(move |class| covered[*class])
}

/// The kinds of memory that a barrier orders among the threads of a scope, with no help from a fence.
fn ordered_within(ordering: Ordering, scope: Scope) -> [bool; CLASSES] {
    if ordering.release && ordering.scope >= scope { covered_classes(ordering) } else { [false; CLASSES] }
}

impl WaveChecks {
    /// The active lanes pass a wave barrier.
    fn meet(&mut self, at: At, ordering: Ordering) {
        for (class, ordered) in ordered_within(ordering, Scope::Wave).into_iter().enumerate() {
            if ordered {
                meet(&mut self.meetings, Meeting { lanes: at.active, known_to: at.active, class, steps: at.nth + 1 });
                continue;
            }
            for fenced in self.fences.released_groups(WAVE, class) {
                let lanes = fenced.lanes & at.active;
                if !lanes.is_empty() {
                    meet(&mut self.meetings, Meeting { lanes, known_to: at.active, class, steps: fenced.steps });
                }
            }
        }
    }
}

impl GroupChecks {
    /// The waves pass a workgroup barrier, which orders what it covers and what fences have released.
    fn settle(&mut self, ordering: Ordering) {
        let ordered = ordered_within(ordering, Scope::Workgroup);
        for class in (0..CLASSES).filter(|class| ordered[*class]) {
            for (settled, wave) in self.settled[class].iter_mut().zip(&self.waves) {
                // A wave that has ended is not held against the others a second time.
                *settled = wave.waiting.as_ref().map_or(u32::MAX, |arrival| arrival.at.nth + 1);
            }
        }
        for (position, wave) in self.waves.iter_mut().enumerate() {
            wave.waiting = None;
            if !wave.fences.is_empty() {
                wave.fences.hand_over();
                for (class, settled) in self.settled.iter_mut().enumerate() {
                    settled[position] = settled[position].max(wave.fences.handed_over_by_all(wave.lanes, class));
                }
            }
            wave.meetings.retain(|meeting| meeting.steps > self.settled[meeting.class][position]);
        }
        if ordered[SHARED] {
            self.claims.iter_mut().for_each(SharedClaims::drop_all);
        }
    }

    /// What the fences since the last workgroup barrier have released beyond the workgroup.
    fn take_device_fences(&mut self) -> Release {
        let mut release = Release::default();
        let fenced = std::mem::take(&mut self.fenced_for_device);
        for class in (0..CLASSES).filter(|class| fenced[*class]) {
            release.add_settled(self, class);
            for (position, wave) in self.waves.iter().enumerate() {
                release.add(position, class, wave.fences.released_groups(DEVICE, class));
            }
        }
        release
    }
}

impl Checks<'_> {
    pub fn barrier(&mut self, group: &mut GroupChecks, at: At, site: SiteId, barrier: Barrier) {
        let Barrier { waits_for, ordering } = barrier;
        self.visibility.note(group.workgroup, at, ordering);
        let wave = &mut group.waves[at.wave];
        // A barrier is also a fence, for the order that it cannot finish among the threads that wait at it.
        let is_fence = match waits_for {
            None => true,
            Some(Scope::Wave) => ordering.scope > Scope::Wave,
            Some(_) => ordering.scope < Scope::Workgroup,
        };
        if is_fence {
            wave.fences.release(at, ordering, &wave.meetings);
            for (fenced, now) in group.fenced_for_device.iter_mut().zip(ordered_within(ordering, Scope::Device)) {
                *fenced |= now;
            }
        }
        match waits_for {
            None => self.handover.fence(group, at, ordering, false),
            Some(Scope::Wave) => {
                wave.meet(at, ordering);
                self.handover.fence(group, at, ordering, true);
            }
            Some(_) => wave.waiting = Some(Arrival { at, site, ordering }),
        }
    }

    /// Every wave is at a barrier, or has ended. The waiting ones go on.
    pub fn release(&mut self, group: &mut GroupChecks) {
        let Some(first) = group.waves.iter().find_map(|wave| wave.waiting) else { return };
        self.check_uniform(group, first);
        if !self.handover.is_possible() {
            return group.settle(first.ordering);
        }
        let mut to_device = group.take_device_fences();
        group.settle(first.ordering);
        for (class, ordered) in ordered_within(first.ordering, Scope::Device).into_iter().enumerate() {
            if ordered {
                to_device.add_settled(group, class);
            }
        }
        self.handover.workgroup_barrier(group, first.ordering, to_device);
    }

    fn check_uniform(&mut self, group: &GroupChecks, first: Arrival) {
        let arrived = |wave: &WaveChecks| {
            wave.waiting.filter(|arrival| arrival.site == first.site).map(|arrival| arrival.at.active)
        };
        let Some(position) = group.waves.iter().position(|wave| arrived(wave) != Some(wave.lanes)) else { return };
        let (absent, place) = (&group.waves[position], self.debug_info.sites[first.site].at);
        let elsewhere = absent.waiting.filter(|arrival| arrival.site != first.site);
        let key = self.key(
            FindingKind::DivergentBarrier,
            0,
            [place, elsewhere.map_or(place, |other| self.debug_info.sites[other.site].at)],
        );
        if self.findings.repeat(&key) {
            return;
        }
        let present: u32 = group.waves.iter().filter_map(arrived).map(|lanes| lanes.count()).sum();
        let missing = self
            .moment(group, At { wave: position, nth: 0, active: absent.lanes & !arrived(absent).unwrap_or_default() });
        let mut witnesses = vec![self.witness(place, self.moment(group, first.at), "wait", "here")];
        witnesses.extend(elsewhere.map(|other| {
            self.witness(
                self.debug_info.sites[other.site].at,
                self.moment(group, other.at),
                "wait",
                "at another barrier",
            )
        }));
        let (threads, missing) = (self.debug_info.threads(), self.who(&missing));
        let draft = Draft {
            severity: Severity::Error,
            subject: String::new(),
            headline: format!("only {present} of {threads} threads reach this barrier; it is missed by {missing}"),
            message: None,
            why: "A barrier waits for the whole workgroup, so a device may hang here or run on without the order."
                .into(),
            mend: "Move the barrier out of the branch, and let idle threads run on to it in place of returning.".into(),
            witnesses,
        };
        self.findings.add(key, draft);
    }
}
