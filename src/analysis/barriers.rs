//! What barriers order, and barriers that not every thread reaches.

use super::checks::{At, Checks, GroupChecks};
use super::claims::SharedClaims;
use super::findings::Draft;
use crate::kernel::{Barrier, Ordering, Reach, SiteId};
use crate::lanes::LaneMask;
use crate::trace::{FindingKind, Severity};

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
        self.class == other.class && (other.lanes & !self.lanes | other.known_to & !self.known_to).is_empty()
    }
}

/// Adds to a wave's meetings, and drops those that a later one says all of.
fn meet(meetings: &mut Vec<Meeting>, new: Meeting) {
    let mut spread = false;
    for old in meetings.iter_mut().filter(|old| old.class == new.class && !(old.known_to & new.lanes).is_empty()) {
        spread |= !(new.lanes & !old.known_to).is_empty();
        old.known_to |= new.lanes;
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

/// The kinds of memory that an ordering covers.
pub fn classes(ordering: Ordering) -> impl Iterator<Item = usize> {
    [(SHARED, ordering.shared), (BUFFERS, ordering.buffers)]
        .into_iter()
        .filter(|(_, covered)| *covered)
        .map(|(class, _)| class)
}

/// A memory barrier before a barrier adds to what that orders.
fn together(barrier: Ordering, earlier: Option<Ordering>) -> Ordering {
    let Some(earlier) = earlier else { return barrier };
    let (shared, buffers) = (barrier.shared || earlier.shared, barrier.buffers || earlier.buffers);
    Ordering { reach: barrier.reach.max(earlier.reach), acquire: true, release: true, shared, buffers, ..barrier }
}

impl Checks<'_> {
    pub fn barrier(&mut self, group: &mut GroupChecks, at: At, site: SiteId, barrier: Barrier) {
        let ordering = barrier.ordering;
        match barrier.waits_for {
            None => group.fenced = Some(together(ordering, group.fenced)),
            Some(Reach::Wave) => {
                let wave = &mut group.waves[at.wave];
                for class in classes(together(ordering, group.fenced)) {
                    meet(
                        &mut wave.meetings,
                        Meeting { lanes: at.active, known_to: at.active, class, steps: at.nth + 1 },
                    );
                }
            }
            Some(_) => return group.waves[at.wave].waiting = Some(Arrival { at, site, ordering }),
        }
        self.handover.fence(group, at, ordering, barrier.waits_for.is_some());
    }

    /// Every wave is at a barrier, or has ended. The waiting ones go on.
    pub fn release(&mut self, group: &mut GroupChecks) {
        let Some(first) = group.waves.iter().find_map(|wave| wave.waiting) else { return };
        self.check_uniform(group, first);
        let ordering = together(first.ordering, group.fenced.take());
        for (position, wave) in group.waves.iter_mut().enumerate() {
            // A wave that has ended is not held against the others a second time.
            let steps = wave.waiting.take().map_or(u32::MAX, |arrival| arrival.at.nth + 1);
            classes(ordering).for_each(|class| group.settled[class][position] = steps);
            wave.meetings.retain(|meeting| group.settled[meeting.class][position] != steps);
        }
        if ordering.shared {
            group.claims.iter_mut().for_each(SharedClaims::drop_all);
        }
        self.handover.workgroup_barrier(group, first.ordering, ordering);
    }

    fn check_uniform(&mut self, group: &GroupChecks, first: Arrival) {
        let arrived = |wave: &super::checks::WaveChecks| {
            wave.waiting.filter(|arrival| arrival.site == first.site).map(|arrival| arrival.at.active)
        };
        let Some(position) = group.waves.iter().position(|wave| arrived(wave) != Some(wave.lanes)) else { return };
        let (absent, place) = (&group.waves[position], self.outline.sites[first.site].at);
        let elsewhere = absent.waiting.filter(|arrival| arrival.site != first.site);
        let key = self.key(
            FindingKind::DivergentBarrier,
            0,
            [place, elsewhere.map_or(place, |other| self.outline.sites[other.site].at)],
        );
        if self.findings.repeat(&key) {
            return;
        }
        let present: u32 = group.waves.iter().filter_map(arrived).map(|lanes| lanes.count()).sum();
        let missing = self
            .moment(group, At { wave: position, nth: 0, active: absent.lanes & !arrived(absent).unwrap_or_default() });
        let mut witnesses = vec![self.witness(place, self.moment(group, first.at), "wait", "here")];
        witnesses.extend(elsewhere.map(|other| {
            self.witness(self.outline.sites[other.site].at, self.moment(group, other.at), "wait", "at another barrier")
        }));
        let (threads, missing) = (self.outline.threads(), self.who(&missing));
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
