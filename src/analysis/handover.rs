//! Order by release and acquire.
//!
//! A release notes what its thread has seen, and an atomic write leaves that note at its place. An atomic read picks
//! the note up, and an acquire makes it the reader's own. Notes point to earlier notes, so joining two costs nothing,
//! and they are searched only when two accesses have no other order.

use std::collections::HashMap;

use super::barriers::{SHARED, classes};
use super::checks::{At, GroupChecks, MISS};
use super::races::Stamp;
use crate::kernel::{Atomic, AtomicOp, Ordering, Outline, Reach, SiteKind};
use crate::lanes::{Lane, LaneMask};

/// A position in [`Handover::notes`]. Zero is the note that says nothing.
type NoteId = u32;

/// What one thread holds.
#[derive(Clone, Copy, Default)]
pub struct Knowledge {
    acquired: NoteId,
    /// Read by its atomics, and waiting for an acquire.
    pending: NoteId,
    /// As of its last release, for its atomic writes to leave.
    released: NoteId,
}

#[derive(Default)]
struct Note {
    earlier: [NoteId; 2],
    /// It holds only for this memory, and only in this workgroup unless it reaches the device.
    scope: Option<(Ordering, u32)>,
    /// Of that workgroup: a wave, some of its lanes, a kind of memory, and how many of their steps are covered.
    covers: Vec<(usize, LaneMask, usize, u32)>,
    searched: u32,
}

pub struct Handover {
    /// The kernel has atomics, and something that could order other memory by them.
    possible: bool,
    /// It could do so between the waves of a workgroup, as against only between workgroups.
    within_workgroup: bool,
    in_order: bool,
    notes: Vec<Note>,
    /// By kind of memory, shadow, workgroup for shared memory, and byte offset.
    left: HashMap<(usize, usize, u32, u32), NoteId>,
    searches: u32,
}

impl Handover {
    pub fn new(outline: &Outline, in_order: bool) -> Self {
        let orders =
            |ordering: &Ordering| (ordering.acquire || ordering.release) && classes(*ordering).next().is_some();
        let (mut atomics, mut within_workgroup, mut across) = (false, false, false);
        for site in &outline.sites {
            match &site.kind {
                SiteKind::Atomic(atomic, _) => {
                    (atomics, within_workgroup) = (true, within_workgroup || orders(&atomic.ordering))
                }
                SiteKind::Barrier(barrier) if site.kind.is_workgroup_barrier() => {
                    across |= barrier.ordering.reach == Reach::Device
                }
                SiteKind::Barrier(barrier) => {
                    within_workgroup |= barrier.waits_for.is_none() && orders(&barrier.ordering)
                }
                _ => {}
            }
        }
        let (possible, notes) = (atomics && (within_workgroup || across), vec![Note::default()]);
        Self { possible, within_workgroup, in_order, notes, left: HashMap::new(), searches: 0 }
    }

    pub fn is_possible(&self) -> bool {
        self.possible && self.in_order
    }

    fn add(&mut self, note: Note) -> NoteId {
        self.notes.push(note);
        self.notes.len() as NoteId - 1
    }

    fn join(&mut self, known: NoteId, new: NoteId) -> NoteId {
        let repeats = |notes: &[Note]| notes[known as usize].scope.is_none() && notes[known as usize].earlier[1] == new;
        match (known, new) {
            (only, 0) | (0, only) => only,
            _ if known == new || repeats(&self.notes) => known,
            _ => self.add(Note { earlier: [known, new], ..Note::default() }),
        }
    }

    /// `acquired` with what `pending` adds to it.
    fn acquire(&mut self, acquired: NoteId, pending: NoteId, scope: (Ordering, u32)) -> NoteId {
        if pending == 0 {
            return acquired;
        }
        let gained = self.add(Note { earlier: [pending, 0], scope: Some(scope), ..Note::default() });
        self.join(acquired, gained)
    }

    /// What the workgroup's barriers have settled.
    fn settled(group: &GroupChecks, ordering: Ordering) -> Vec<(usize, LaneMask, usize, u32)> {
        let of_wave =
            |wave| classes(ordering).map(move |class| (wave, LaneMask::ALL, class, group.settled[class][wave]));
        (0..group.waves.len()).flat_map(of_wave).collect()
    }

    /// The note of each active lane's release.
    fn releases(&mut self, group: &GroupChecks, at: At, ordering: Ordering) -> Vec<NoteId> {
        let (wave, scope) = (&group.waves[at.wave], Some((ordering, group.workgroup)));
        let settled = self.add(Note { scope, covers: Self::settled(group, ordering), ..Note::default() });
        let release = |lane: Lane| {
            let synced = wave
                .meetings
                .iter()
                .filter(|meeting| meeting.known_to.has(lane))
                .map(|meeting| (at.wave, meeting.lanes, meeting.class, meeting.steps));
            let covers = classes(ordering)
                .map(|class| (at.wave, LaneMask::only(lane), class, at.nth + 1))
                .chain(synced)
                .collect();
            self.add(Note { earlier: [settled, wave.knowledge[lane.index()].acquired], scope, covers, searched: 0 })
        };
        at.active.lanes().map(release).collect()
    }

    /// A memory barrier, or a wave barrier, at which the lanes also `meet`.
    pub fn fence(&mut self, group: &mut GroupChecks, at: At, ordering: Ordering, meet: bool) {
        if !self.is_possible() {
            return;
        }
        let (scope, mut common) = ((ordering, group.workgroup), (0, 0));
        for lane in at.active.lanes() {
            let own = &mut group.waves[at.wave].knowledge[lane.index()];
            own.acquired = self.acquire(own.acquired, if ordering.acquire { own.pending } else { 0 }, scope);
            if meet {
                common = (self.join(common.0, own.acquired), self.join(common.1, own.pending));
            }
        }
        for lane in at.active.lanes().filter(|_| meet) {
            let own = &mut group.waves[at.wave].knowledge[lane.index()];
            (own.acquired, own.pending) = common;
        }
        if ordering.release {
            for (lane, note) in at.active.lanes().zip(self.releases(group, at, ordering)) {
                let own = &mut group.waves[at.wave].knowledge[lane.index()];
                own.released = self.join(own.released, note);
            }
        }
    }

    /// All threads acquire, share what they know, and release. Fences before the barrier widen what it releases, to
    /// `ordering`, but not what it acquires: they came before the atomics that followed them.
    pub fn workgroup_barrier(&mut self, group: &mut GroupChecks, barrier: Ordering, ordering: Ordering) {
        if !self.is_possible() {
            return;
        }
        let (scope, mut acquired, mut pending) = ((ordering, group.workgroup), 0, 0);
        for own in group.waves.iter().flat_map(|wave| &wave.knowledge) {
            (acquired, pending) = (self.join(acquired, own.acquired), self.join(pending, own.pending));
        }
        let acquired = self.acquire(acquired, pending, (barrier, group.workgroup));
        let note = self.add(Note {
            earlier: [acquired, 0],
            scope: Some(scope),
            covers: Self::settled(group, ordering),
            searched: 0,
        });
        let mut last = (0, note);
        for own in group.waves.iter_mut().flat_map(|wave| &mut wave.knowledge) {
            if own.released != last.0 {
                last = (own.released, self.join(own.released, note));
            }
            *own = Knowledge { acquired, pending, released: last.1 };
        }
    }

    pub fn atomic(
        &mut self,
        group: &mut GroupChecks,
        at: At,
        atomic: Atomic,
        (class, shadow): (usize, usize),
        offsets: &[u32],
    ) {
        if !self.is_possible() {
            return;
        }
        let Atomic { op, ordering, .. } = atomic;
        let releases =
            if ordering.release && op != AtomicOp::Load { self.releases(group, at, ordering) } else { Vec::new() };
        for (rank, lane) in at.active.lanes().enumerate().filter(|(_, lane)| offsets[lane.index()] != MISS) {
            let place = (class, shadow, if class == SHARED { group.workgroup } else { 0 }, offsets[lane.index()]);
            let found = if op == AtomicOp::Store { 0 } else { self.left.get(&place).copied().unwrap_or(0) };
            let own = &mut group.waves[at.wave].knowledge[lane.index()];
            own.pending = self.join(own.pending, found);
            own.acquired =
                self.acquire(own.acquired, if ordering.acquire { found } else { 0 }, (ordering, group.workgroup));
            if op != AtomicOp::Load {
                let released = self.join(own.released, releases.get(rank).copied().unwrap_or(0));
                let note = self.join(found, released);
                self.left.insert(place, note);
            }
        }
    }

    /// Whether a lane has acquired an earlier access. Once a race is `known`, long searches for it are given up.
    pub fn orders(
        &mut self,
        group: &GroupChecks,
        wave: usize,
        lane: Lane,
        earlier: Stamp,
        class: usize,
        known: bool,
    ) -> bool {
        if !self.possible {
            return false;
        }
        if !self.in_order {
            // A capture does not show which atomic read saw which write, so what may be a handover is left to the simulator.
            return earlier.workgroup() != group.workgroup || self.within_workgroup && earlier.wave() != wave;
        }
        const SHORT_SEARCH: usize = 64;
        self.searches += 1;
        let mut open = vec![group.waves[wave].knowledge[lane.index()].acquired];
        for visited in 0.. {
            let Some(id) = open.pop() else { break };
            let note = &mut self.notes[id as usize];
            let applies = |&(ordering, home): &(Ordering, u32)| {
                classes(ordering).any(|own| own == class)
                    && (ordering.reach == Reach::Device || home == group.workgroup)
            };
            if id == 0
                || std::mem::replace(&mut note.searched, self.searches) == self.searches
                || !note.scope.iter().all(applies)
            {
                continue;
            }
            let covers = |&(wave, lanes, own, steps): &(usize, LaneMask, usize, u32)| {
                (wave, own) == (earlier.wave(), class) && lanes.has(earlier.lane()) && earlier.steps <= steps
            };
            if note.scope.is_some_and(|(_, home)| home == earlier.workgroup()) && note.covers.iter().any(covers)
                || known && visited > SHORT_SEARCH
            {
                return true;
            }
            open.extend(note.earlier);
        }
        false
    }
}
