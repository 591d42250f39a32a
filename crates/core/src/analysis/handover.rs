//! Order by release and acquire.
//!
//! A release notes what its thread has seen, and an atomic write leaves that note at its place. An atomic read picks
//! the note up, and an acquire makes it the reader's own. Notes point to earlier notes, so joining two costs nothing,
//! and they are searched only when two accesses have no other order.
//!
//! A place keeps its notes apart for each wave, for each workgroup and for the device. The release, the two atomics and
//! the acquire each touch only those within their own scope. So scopes are settled link by link, and what a thread has
//! acquired in a narrow scope it can release in a wide one.

use std::collections::HashMap;

use super::barriers::{CLASSES, SHARED, classes, covered_classes};
use super::checks::{At, GroupChecks, MISS};
use super::fences::{Covered, DEVICE, SCOPES, WAVE, WORKGROUP, scopes_within};
use super::footprint::Footprint;
use super::races::Stamp;
use crate::kernel::{Atomic, AtomicOp, DebugInfo, Ordering, Scope, SiteKind};
use crate::values::lanes::{Lane, LaneMask};

/// A position in [`Handover::notes`]. Zero is the note that says nothing.
type NoteId = u32;

/// A note for each of [`SCOPES`].
type ByScope = [NoteId; SCOPES.len()];

/// What one thread holds.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Knowledge {
    acquired: NoteId,
    /// Read by its atomics, and waiting for an acquire.
    pending: ByScope,
    /// As of its last release, for its atomic writes to leave.
    released: ByScope,
}

/// The accesses of some lanes of a wave to one kind of memory, up to a step.
struct Cover {
    wave: usize,
    class: usize,
    covered: Covered,
}

/// What a release hands over.
#[derive(Default)]
pub struct Release {
    /// The kinds of memory for which it passes on what was acquired before.
    classes: [bool; CLASSES],
    covers: Vec<Cover>,
}

impl Release {
    /// Adds what the workgroup's barriers have settled.
    pub fn add_settled(&mut self, group: &GroupChecks, class: usize) {
        for (position, wave) in group.waves.iter().enumerate() {
            self.add(position, class, [Covered { lanes: LaneMask::ALL, steps: group.settled[class][position] }]);
            self.add(position, class, wave.fences.handed_over_groups(class));
        }
    }

    pub fn add(&mut self, wave: usize, class: usize, all: impl IntoIterator<Item = Covered>) {
        self.classes[class] = true;
        self.covers.extend(all.into_iter().map(|covered| Cover { wave, class, covered }));
    }
}

#[derive(Default)]
struct Note {
    earlier: [NoteId; 2],
    /// The kinds of memory that it holds for. `None` where it only joins two notes.
    classes: Option<[bool; CLASSES]>,
    /// The workgroup whose accesses it covers.
    workgroup: u32,
    covers: Vec<Cover>,
    /// The last search that came by.
    searched: u32,
}

#[derive(PartialEq, Eq, Hash)]
struct Place {
    shadow: usize,
    /// Each workgroup has a shared memory of its own. Zero for a buffer.
    workgroup: u32,
    offset: u32,
}

/// The notes that atomic writes have left at one place.
#[derive(Default)]
struct Left {
    for_device: NoteId,
    /// By workgroup, and by wave where they are for that wave alone.
    for_nearer: HashMap<(u32, Option<usize>), NoteId>,
}

impl Left {
    fn get(&self, workgroup: u32, wave: usize) -> ByScope {
        let nearer = |wave| self.for_nearer.get(&(workgroup, wave)).copied().unwrap_or(0);
        [nearer(Some(wave)), nearer(None), self.for_device]
    }

    fn set(&mut self, workgroup: u32, wave: usize, notes: ByScope) {
        self.for_device = notes[DEVICE];
        for (wave, note) in [(Some(wave), notes[WAVE]), (None, notes[WORKGROUP])] {
            if note != 0 {
                self.for_nearer.insert((workgroup, wave), note);
            }
        }
    }
}

pub struct Handover {
    /// The kernel has atomics, and something that could order other memory by them.
    possible: bool,
    /// It could do so between the waves of a workgroup, as against only between workgroups.
    within_workgroup: bool,
    in_order: bool,
    notes: Vec<Note>,
    left: HashMap<Place, Left>,
    searches: u32,
}

impl Handover {
    pub fn new(debug_info: &DebugInfo, in_order: bool) -> Self {
        let orders =
            |ordering: &Ordering| (ordering.acquire || ordering.release) && classes(*ordering).next().is_some();
        let (mut atomics, mut within_workgroup, mut across) = (false, false, false);
        for site in &debug_info.sites {
            match &site.kind {
                SiteKind::Atomic(atomic, _) => {
                    (atomics, within_workgroup) = (true, within_workgroup || orders(&atomic.ordering))
                }
                SiteKind::Barrier(barrier) if site.kind.is_workgroup_barrier() => {
                    across |= barrier.ordering.scope == Scope::Device
                }
                SiteKind::Barrier(barrier) => {
                    let is_fence = barrier.waits_for.is_none() || barrier.ordering.scope > Scope::Wave;
                    within_workgroup |= is_fence && orders(&barrier.ordering)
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

    /// Data may be handed over, but the steps do not show in which order.
    pub fn is_hidden(&self) -> bool {
        self.possible && !self.in_order
    }

    fn add(&mut self, note: Note) -> NoteId {
        self.notes.push(note);
        self.notes.len() as NoteId - 1
    }

    fn add_release(&mut self, workgroup: u32, release: Release, earlier: [NoteId; 2]) -> NoteId {
        self.add(Note { earlier, classes: Some(release.classes), workgroup, covers: release.covers, searched: 0 })
    }

    fn join(&mut self, known: NoteId, new: NoteId) -> NoteId {
        let repeats =
            |notes: &[Note]| notes[known as usize].classes.is_none() && notes[known as usize].earlier[1] == new;
        match (known, new) {
            (only, 0) | (0, only) => only,
            _ if known == new || repeats(&self.notes) => known,
            _ => self.add(Note { earlier: [known, new], ..Note::default() }),
        }
    }

    /// Adds `new` to `known` in the scopes within `scope`.
    fn join_within(&mut self, known: &mut ByScope, new: ByScope, scope: Scope) {
        for scope in scopes_within(scope) {
            known[scope] = self.join(known[scope], new[scope]);
        }
    }

    /// `acquired` with what an ordering takes of `pending`.
    fn acquire(&mut self, acquired: NoteId, pending: ByScope, ordering: Ordering) -> NoteId {
        if !ordering.acquire {
            return acquired;
        }
        let mut in_scope = 0;
        for scope in scopes_within(ordering.scope) {
            in_scope = self.join(in_scope, pending[scope]);
        }
        if in_scope == 0 {
            return acquired;
        }
        let gained =
            self.add(Note { earlier: [in_scope, 0], classes: Some(covered_classes(ordering)), ..Note::default() });
        self.join(acquired, gained)
    }

    /// The note of what barriers have settled, which all lanes that release at one step have in common.
    fn settled(&mut self, group: &GroupChecks, ordering: Ordering) -> NoteId {
        let mut release = Release::default();
        for class in classes(ordering) {
            release.add_settled(group, class);
        }
        self.add_release(group.workgroup, release, [0, 0])
    }

    /// The note of one lane's release.
    fn release(&mut self, group: &GroupChecks, at: At, lane: Lane, ordering: Ordering, settled: NoteId) -> NoteId {
        let wave = &group.waves[at.wave];
        let mut release = Release::default();
        for class in classes(ordering) {
            release.add(at.wave, class, [Covered { lanes: LaneMask::only(lane), steps: at.nth + 1 }]);
            for meeting in &wave.meetings {
                if meeting.class == class && meeting.known_to.has(lane) {
                    release.add(at.wave, class, [Covered { lanes: meeting.lanes, steps: meeting.steps }]);
                }
            }
        }
        self.add_release(group.workgroup, release, [wave.knowledge[lane.index()].acquired, settled])
    }

    /// What threads that meet at a barrier have acquired and have pending between them.
    fn pool<'k>(&mut self, all: impl Iterator<Item = &'k Knowledge>) -> Knowledge {
        let mut pooled = Knowledge::default();
        let mut previous = Knowledge::default();
        for own in all {
            if *own != previous {
                pooled.acquired = self.join(pooled.acquired, own.acquired);
                self.join_within(&mut pooled.pending, own.pending, Scope::Device);
                previous = *own;
            }
        }
        pooled
    }

    /// A memory barrier, or a wave barrier, at which the lanes also `meet`.
    pub fn fence(&mut self, group: &mut GroupChecks, at: At, ordering: Ordering, meet: bool) {
        if !self.is_possible() {
            return;
        }
        let knowledge = &mut group.waves[at.wave].knowledge;
        for lane in at.active.lanes() {
            let own = &mut knowledge[lane.index()];
            own.acquired = self.acquire(own.acquired, own.pending, ordering);
        }
        if meet {
            let pooled = self.pool(at.active.lanes().map(|lane| &knowledge[lane.index()]));
            for lane in at.active.lanes() {
                let own = &mut knowledge[lane.index()];
                *own = Knowledge { released: own.released, ..pooled };
            }
        }
        if ordering.release {
            let settled = self.settled(group, ordering);
            for lane in at.active.lanes() {
                let note = self.release(group, at, lane, ordering, settled);
                let own = &mut group.waves[at.wave].knowledge[lane.index()];
                self.join_within(&mut own.released, [note; SCOPES.len()], ordering.scope);
            }
        }
    }

    /// All threads acquire, and share what they know. Any of them can then signal `to_device`, which is what the
    /// barrier and the fences before it have released beyond the workgroup.
    pub fn workgroup_barrier(&mut self, group: &mut GroupChecks, ordering: Ordering, to_device: Release) {
        let mut pooled = self.pool(group.waves.iter().flat_map(|wave| &wave.knowledge));
        pooled.acquired = self.acquire(pooled.acquired, pooled.pending, ordering);
        let mut note = 0;
        if to_device.classes.contains(&true) {
            note = self.add_release(group.workgroup, to_device, [pooled.acquired, 0]);
        }
        // Neighbours have mostly released the same, and then share one join.
        let mut before = 0;
        let mut after = note;
        for own in group.waves.iter_mut().flat_map(|wave| &mut wave.knowledge) {
            if own.released[DEVICE] != before {
                before = own.released[DEVICE];
                after = self.join(before, note);
            }
            own.released[DEVICE] = after;
            *own = Knowledge { released: own.released, ..pooled };
        }
    }

    /// Lanes take their turns in order. Those whose comparison `failed` only read.
    pub fn atomic(
        &mut self,
        group: &mut GroupChecks,
        at: At,
        atomic: Atomic,
        footprint: &Footprint,
        offsets: &[u32],
        failed: LaneMask,
    ) {
        if !self.is_possible() {
            return;
        }
        let scope = atomic.ordering.scope;
        let releases = atomic.ordering.release && atomic.op != AtomicOp::Load;
        let settled = if releases { self.settled(group, atomic.ordering) } else { 0 };
        let workgroup = if footprint.class == SHARED { group.workgroup } else { 0 };
        for lane in at.active.lanes().filter(|lane| offsets[lane.index()] != MISS) {
            let place = Place { shadow: footprint.shadow, workgroup, offset: offsets[lane.index()] };
            let ordering = match atomic.on_failure {
                Some(on_failure) if failed.has(lane) => on_failure,
                _ => atomic.ordering,
            };
            if atomic.op == AtomicOp::Store {
                // A store reads nothing, and so ends the sequence of releases.
                self.left.remove(&place);
            }
            let mut found = self.left.get(&place).map_or([0; SCOPES.len()], |left| left.get(group.workgroup, at.wave));
            let own = &mut group.waves[at.wave].knowledge[lane.index()];
            self.join_within(&mut own.pending, found, scope);
            own.acquired = self.acquire(own.acquired, found, ordering);
            if atomic.op == AtomicOp::Load || failed.has(lane) {
                continue;
            }
            self.join_within(&mut found, own.released, scope);
            if releases {
                let note = self.release(group, at, lane, ordering, settled);
                self.join_within(&mut found, [note; SCOPES.len()], scope);
            }
            if found != [0; SCOPES.len()] {
                self.left.entry(place).or_default().set(group.workgroup, at.wave, found);
            }
        }
    }

    /// Whether a thread has acquired an earlier access. Once a race is `known`, long searches for it are given up.
    pub fn orders(&mut self, group: &GroupChecks, earlier: Stamp, now: Stamp, class: usize, known: bool) -> bool {
        if !self.possible {
            return false;
        }
        if !self.in_order {
            // A capture does not show which atomic read saw which write, so what may be a handover is left to the simulator.
            return earlier.workgroup() != group.workgroup || self.within_workgroup && earlier.wave() != now.wave();
        }
        const SHORT_SEARCH: usize = 64;
        self.searches += 1;
        let covers = |cover: &Cover| {
            let Covered { lanes, steps } = cover.covered;
            cover.wave == earlier.wave() && cover.class == class && lanes.has(earlier.lane()) && earlier.steps <= steps
        };
        let mut open = vec![group.waves[now.wave()].knowledge[now.lane().index()].acquired];
        for visited in 0.. {
            let Some(id) = open.pop() else { break };
            let note = &mut self.notes[id as usize];
            if id == 0 || note.searched == self.searches || note.classes.is_some_and(|classes| !classes[class]) {
                continue;
            }
            note.searched = self.searches;
            if note.workgroup == earlier.workgroup() && note.covers.iter().any(covers)
                || known && visited > SHORT_SEARCH
            {
                return true;
            }
            open.extend(note.earlier);
        }
        false
    }
}
