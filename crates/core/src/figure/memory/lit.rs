//! Finds the places in memory that hold an origin of the selected value.
//!
//! A heat map cannot ask each of a million elements whether it is lit. So the places that the origins ever passed
//! through are listed once, in a [`Trail`], and only those are asked whether they hold that value now.

use std::collections::{HashMap, HashSet};

use crate::analysis::Origins;
use crate::figure::scene::Scene;
use crate::scenario::{PassId, ResourceId};
use crate::trace::{Memory, Region, Step, StepIndex, StepLane, Trace};
use crate::values::lanes::Lane;

const WORD_BYTES: usize = 4;

/// A place that held an origin at some time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Visit {
    offset: u32,
    /// A pass at whose start the place held that origin, if there is one.
    held_at: Option<PassId>,
    /// A recorded store put the origin there, so it was not there before `held_at`.
    was_stored: bool,
}

/// The places that the origins of one value passed through.
#[derive(Default)]
pub struct Trail {
    /// Those of each region, in the order of their offsets.
    visits: HashMap<Region, Vec<Visit>>,
}

impl Trail {
    pub fn of(trace: &Trace, origins: &Origins) -> Self {
        let mut builder = Builder { trace, trail: Self::default(), stored: HashSet::new(), after_pass: HashMap::new() };
        for given in &origins.given {
            let visit = Visit { offset: given.offset, held_at: Some(PassId(0)), was_stored: false };
            builder.trail.add(Region::Buffer(given.buffer), visit);
        }
        let mut spots: Vec<StepLane> = origins.lit.iter().copied().collect();
        spots.sort_unstable();
        for spot in spots {
            builder.add_access(&trace.step(spot.step), spot.lane);
        }

        let mut trail = builder.trail;
        for visits in trail.visits.values_mut() {
            visits.sort_unstable();
            visits.dedup();
        }
        trail
    }

    fn add(&mut self, region: Region, visit: Visit) {
        self.visits.entry(region).or_default().push(visit);
    }

    /// The byte offsets, in order, at which a region holds an origin. `memory` is the region as the scene shows it.
    pub fn lit_offsets(&self, scene: &Scene, region: Region, memory: &Memory) -> Vec<u32> {
        let trace = scene.trace;
        let pass = if scene.options.at_end { trace.end() } else { scene.step.wave.pass };
        let is_lit = |visit: &&Visit| match (memory.last_write(visit.offset), visit.held_at, region) {
            (Some(write), ..) => scene.is_lit(write.step, write.lane),
            (None, Some(then), Region::Buffer(buffer)) => {
                (then <= pass || !visit.was_stored) && is_same_at(trace, buffer, visit.offset, [then, pass])
            }
            _ => false,
        };
        let visits = self.visits.get(&region).into_iter().flatten();
        let mut offsets: Vec<u32> = visits.filter(is_lit).map(|visit| visit.offset).collect();
        offsets.dedup();
        offsets
    }
}

struct Builder<'t> {
    trace: &'t Trace,
    trail: Trail,
    /// The places that an origin has been stored to so far, each with the pass of the store.
    stored: HashSet<(Region, PassId, u32)>,
    /// Buffers with all the recorded writes of a pass.
    after_pass: HashMap<(Region, PassId), Memory<'t>>,
}

impl Builder<'_> {
    /// Adds the places that a lane accesses at a step, if any.
    fn add_access(&mut self, step: &Step, lane: Lane) {
        let Some(region) = self.trace.accessed_region(step) else { return };
        let Some(address) = self.trace.address(step, lane) else { return };
        let Some(access) = step.site.kind.access() else { return };
        access.layout.for_each_fixed_scalar(&mut |placed| {
            if step.site.kind.writes().is_some() {
                self.add_store(step, lane, region, address + placed.offset);
            } else {
                self.add_load(step.wave.pass, region, address + placed.offset);
            }
        });
    }

    fn add_store(&mut self, step: &Step, lane: Lane, region: Region, offset: u32) {
        let trace = self.trace;
        let pass = step.wave.pass;
        let mut held_at = None;
        if matches!(region, Region::Buffer(_)) {
            self.stored.insert((region, pass, offset));
            let end = StepIndex::new(trace.pass_steps(pass).end);
            let memory =
                self.after_pass.entry((region, pass)).or_insert_with(|| trace.memory(region, step.wave_id, end));
            if memory.last_write(offset) == Some(StepLane { step: step.index, lane }) {
                held_at = Some(pass.following());
            }
        }
        self.trail.add(region, Visit { offset, held_at, was_stored: true });
    }

    /// Most loads read what was given or what a recorded store wrote, and so add nothing new. The others read what the
    /// host or a workgroup that was not recorded left for this pass.
    fn add_load(&mut self, pass: PassId, region: Region, offset: u32) {
        if let Region::Buffer(buffer) = region
            && !self.stored.contains(&(region, pass, offset))
            && !is_same_at(self.trace, buffer, offset, [PassId(0), pass])
        {
            self.trail.add(region, Visit { offset, held_at: Some(pass), was_stored: false });
        }
    }
}

/// Whether a buffer holds the same word at a byte offset when each of two passes starts.
fn is_same_at(trace: &Trace, buffer: ResourceId, offset: u32, passes: [PassId; 2]) -> bool {
    let [first, second] = passes.map(|pass| trace.contents(buffer, pass).iter().skip(offset as usize).take(WORD_BYTES));
    first.eq(second)
}
