//! Vector clocks that cost the same to copy and to join however many threads there are.
//!
//! A vector clock is a set of accesses: for each thread, those up to some step. The usual form is an array with an
//! entry for every thread, but a pass can have millions. So a clock is a node in a graph instead, and holds the accesses
//! of all the releases that can be reached from it:
//!
//! ```text
//! release of A: {A up to step 2} <──┐
//!                                   join <── acquire <── the clock of thread C
//! release of B: {B up to step 5} <──┘
//! ```
//!
//! Copying a clock copies its id, and joining two adds one node. Asking whether a clock holds an access is a search,
//! which is rare: it is needed only for two accesses that no barrier orders.
//!
//! But the last workgroup of a reduction asks about each of the others, down one long chain of joins. So once searches
//! have visited as many nodes as the graph has, all releases below one node of that chain are listed by workgroup. A
//! later search that reaches this *hub* looks its access up.

use std::collections::HashMap;

use super::barrier_order::BarrierOrder;
use super::stamp::{AccessSet, Stamp};
use super::tables::{ClassSet, MemoryClass, PerScope, scopes_within};
use crate::base::index::index;
use crate::kernel::Scope;
use crate::values::lanes::LaneMask;

index!(
    /// A vector clock. The default is the empty one.
    Clock => Node
);

impl Clock {
    /// The clock that holds no access.
    pub const EMPTY: Self = Self(0);
}

/// The accesses that one release makes, of threads in one workgroup.
pub struct Release {
    workgroup: u32,
    /// The classes of memory that are released. For these, it also passes on what its thread had acquired.
    classes: ClassSet,
    parts: Vec<ReleasedPart>,
}

/// The share of a [`Release`] that is about one wave and one class of memory.
struct ReleasedPart {
    wave: usize,
    class: MemoryClass,
    accesses: AccessSet,
}

impl Release {
    /// A release of nothing yet.
    pub fn new(workgroup: u32) -> Self {
        Self { workgroup, classes: ClassSet::default(), parts: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.classes.is_empty()
    }

    /// Adds accesses of the wave at a position.
    pub fn add(&mut self, wave: usize, class: MemoryClass, sets: impl IntoIterator<Item = AccessSet>) {
        self.classes[class] = true;
        self.parts.extend(sets.into_iter().map(|accesses| ReleasedPart { wave, class, accesses }));
    }

    /// Adds the accesses that workgroup barriers have ordered, since those come before whatever any thread does now.
    pub fn add_ordered_by_barriers(&mut self, order: &BarrierOrder, class: MemoryClass) {
        for (position, wave) in order.waves.iter().enumerate() {
            let steps = order.ordered_steps[class][position];
            self.add(position, class, [AccessSet { lanes: LaneMask::ALL, steps }]);
            self.add(position, class, wave.fences.completed_for_workgroup(class));
        }
    }

    fn contains(&self, access: Stamp, class: MemoryClass) -> bool {
        let in_part =
            |part: &ReleasedPart| part.wave == access.wave() && part.class == class && part.accesses.contains(access);
        self.workgroup == access.workgroup() && self.parts.iter().any(in_part)
    }
}

/// A clock, as the accesses that it adds to two earlier clocks.
pub struct Node {
    kind: NodeKind,
    parents: [Clock; 2],
    /// The number of the last search that visited this node, so that no search visits it twice.
    last_search: u32,
}

enum NodeKind {
    /// All the accesses of both parents.
    Join,
    /// The accesses of the parents to these classes of memory.
    Acquire(ClassSet),
    /// The accesses of the release, and those of the parents to the classes that it releases.
    Release(Release),
}

impl NodeKind {
    /// Whether accesses to a class of memory pass through such a node.
    fn passes(&self, class: MemoryClass) -> bool {
        match self {
            Self::Join => true,
            Self::Acquire(classes) => classes[class],
            Self::Release(release) => release.classes[class],
        }
    }
}

/// How hard to look for an access in a clock.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Search {
    Exhaustive,
    /// After [`SHORT_SEARCH`] nodes, assume that the access is there. This is for a race that has already been
    /// reported, where only the count of its repeats is at stake.
    Short,
}

const SHORT_SEARCH: usize = 64;
/// A hub is this far down a search, where the clocks of neighbouring threads have long met.
const HUB_DEPTH: u32 = 64;

/// A clock whose releases of one class of memory are listed.
struct Hub {
    clock: Clock,
    class: MemoryClass,
    releases_by_workgroup: HashMap<u32, Vec<Clock>>,
}

/// A node that a search has yet to visit.
#[derive(Clone, Copy, Default)]
struct Visit {
    clock: Clock,
    depth: u32,
    /// The node at [`HUB_DEPTH`] on the way to it, or else the node itself.
    waypoint: Clock,
}

/// All the clocks of a pass.
pub struct ClockGraph {
    nodes: Vec<Node>,
    /// How many searches there have been.
    searches: u32,
    hub: Option<Hub>,
    /// How many nodes exhaustive searches have visited since the hub was chosen.
    visits: usize,
}

impl ClockGraph {
    pub fn new() -> Self {
        let empty = Node { kind: NodeKind::Join, parents: [Clock::EMPTY; 2], last_search: 0 };
        Self { nodes: vec![empty], searches: 0, hub: None, visits: 0 }
    }

    fn add(&mut self, kind: NodeKind, parents: [Clock; 2]) -> Clock {
        self.nodes.push(Node { kind, parents, last_search: 0 });
        Clock::new(self.nodes.len() - 1)
    }

    /// The clock of a release, which also passes on the accesses of `parents`.
    pub fn release(&mut self, release: Release, parents: [Clock; 2]) -> Clock {
        self.add(NodeKind::Release(release), parents)
    }

    /// The accesses of a clock that are to these classes of memory.
    pub fn restrict(&mut self, clock: Clock, classes: ClassSet) -> Clock {
        if clock == Clock::EMPTY {
            return Clock::EMPTY;
        }
        self.add(NodeKind::Acquire(classes), [clock, Clock::EMPTY])
    }

    /// The union of two clocks.
    pub fn join(&mut self, old: Clock, new: Clock) -> Clock {
        if old == Clock::EMPTY {
            return new;
        }
        if new == Clock::EMPTY || new == old || self.was_last_joined(old, new) {
            return old;
        }
        self.add(NodeKind::Join, [old, new])
    }

    /// Whether `old` came from a join with `new`. A thread that polls a flag joins the same clock again and again.
    fn was_last_joined(&self, old: Clock, new: Clock) -> bool {
        matches!(self.nodes[old], Node { kind: NodeKind::Join, parents: [_, last], .. } if last == new)
    }

    /// Joins `new` into `clocks`, in each scope up to `widest`.
    pub fn join_within(&mut self, clocks: &mut PerScope<Clock>, new: PerScope<Clock>, widest: Scope) {
        for scope in scopes_within(widest) {
            clocks[scope] = self.join(clocks[scope], new[scope]);
        }
    }

    /// Whether a clock holds an access to a class of memory.
    pub fn contains(&mut self, clock: Clock, access: Stamp, class: MemoryClass, search: Search) -> bool {
        self.searches += 1;
        let mut unvisited = vec![Visit { clock, depth: 0, waypoint: clock }];
        let mut deepest = Visit::default();
        let mut visited = 0;
        let mut is_found = false;
        while !is_found && let Some(visit) = unvisited.pop() {
            let gives_up = search == Search::Short && visited > SHORT_SEARCH;
            visited += 1;
            if !self.enter(visit.clock, class) {
                continue;
            }
            if search == Search::Exhaustive
                && let Some(hub) = self.hub.as_ref().filter(|hub| hub.clock == visit.clock && hub.class == class)
            {
                let mut releases = hub.releases_by_workgroup.get(&access.workgroup()).into_iter().flatten();
                is_found = releases.any(|&release| self.releases(release, access, class));
                continue;
            }

            is_found = gives_up || self.releases(visit.clock, access, class);
            if visit.depth > deepest.depth {
                deepest = visit;
            }
            for parent in self.nodes[visit.clock].parents {
                let waypoint = if visit.depth < HUB_DEPTH { parent } else { visit.waypoint };
                unvisited.push(Visit { clock: parent, depth: visit.depth + 1, waypoint });
            }
        }

        if search == Search::Exhaustive && deepest.depth > HUB_DEPTH {
            self.visits += visited;
            if self.visits > self.nodes.len() {
                self.make_hub(deepest.waypoint, class);
            }
        }
        is_found
    }

    /// Marks a node as visited. Returns false if the current search has no need to go into it.
    fn enter(&mut self, clock: Clock, class: MemoryClass) -> bool {
        let node = &mut self.nodes[clock];
        let is_new = clock != Clock::EMPTY && node.last_search != self.searches && node.kind.passes(class);
        node.last_search = self.searches;
        is_new
    }

    /// Whether a node is itself the release of an access.
    fn releases(&self, clock: Clock, access: Stamp, class: MemoryClass) -> bool {
        matches!(&self.nodes[clock].kind, NodeKind::Release(release) if release.contains(access, class))
    }

    fn make_hub(&mut self, clock: Clock, class: MemoryClass) {
        self.searches += 1;
        let mut releases_by_workgroup: HashMap<u32, Vec<Clock>> = HashMap::new();
        let mut unvisited = vec![clock];
        while let Some(below) = unvisited.pop() {
            if !self.enter(below, class) {
                continue;
            }
            let node = &self.nodes[below];
            if let NodeKind::Release(release) = &node.kind {
                releases_by_workgroup.entry(release.workgroup).or_default().push(below);
            }
            unvisited.extend(node.parents);
        }
        self.hub = Some(Hub { clock, class, releases_by_workgroup });
        self.visits = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::observer::WaveStep;
    use crate::kernel::SiteId;
    use crate::values::lanes::Lane;

    #[test]
    fn a_hub_gives_the_answers_of_a_search() {
        const CLASS: MemoryClass = MemoryClass::Buffer;
        let step = |nth| WaveStep { wave: 0, nth, active: LaneMask::ALL };
        let mut graph = ClockGraph::new();
        // Clock n holds the first step of each even workgroup below n.
        let mut clocks = vec![Clock::EMPTY];
        for workgroup in 0..600 {
            let mut release = Release::new(workgroup);
            release.add(0, CLASS, [AccessSet::through(step(0))]);
            let released = graph.release(release, [Clock::EMPTY; 2]);
            let last = clocks[workgroup as usize];
            clocks.push(if workgroup % 2 == 0 { graph.join(last, released) } else { last });
        }

        for holder in [600, 590, 300, 600] {
            for workgroup in 0..600 {
                let mut holds = |nth, class| {
                    let access = Stamp::new(workgroup, step(nth), SiteId(0), Lane(0));
                    graph.contains(clocks[holder as usize], access, class, Search::Exhaustive)
                };
                assert_eq!(holds(0, CLASS), workgroup % 2 == 0 && workgroup < holder);
                assert!(!holds(1, CLASS) && !holds(0, MemoryClass::Shared));
            }
        }
        assert!(graph.hub.is_some());
    }
}
