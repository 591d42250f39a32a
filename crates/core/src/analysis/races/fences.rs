//! What the fences (memory barriers) of one wave have released.
//!
//! A fence orders nothing by itself. It releases the accesses that came before it to the threads in its scope, and the
//! next barrier at which those threads wait completes the order. Here `barrier()` alone covers only shared memory:
//!
//! ```text
//! a[t] = 1;  memoryBarrierBuffer();  b[t] = 1;  barrier();     now `a` is ordered, and `b` is not
//! ```

use super::stamp::{AccessSet, Stamp};
use super::subgroup_barriers::SubgroupBarriers;
use super::tables::{ClassSet, MemoryClass, PerClass, PerScope, scopes_within};
use crate::analysis::observer::WaveStep;
use crate::kernel::{MemoryOrder, Scope};
use crate::values::lanes::{Lane, LaneMask};

/// For each scope and class of memory, the step of the wave up to which one lane's accesses have been released.
type ReleasedSteps = PerScope<PerClass<u32>>;

/// The fences of one wave.
#[derive(Default)]
pub struct Fences {
    /// For each lane, what has been released. This stays empty until the wave runs a fence.
    released: Vec<ReleasedSteps>,
    /// The same as it was at the last workgroup barrier, which completed the order for it.
    completed: Vec<ReleasedSteps>,
}

impl Fences {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.released.is_empty()
    }

    /// The lanes of a step run a fence. They release their own accesses, and also those of other lanes that subgroup
    /// barriers have put before this step.
    pub fn release(&mut self, step: WaveStep, ordering: MemoryOrder, subgroup_barriers: &SubgroupBarriers) {
        if !ordering.release {
            return;
        }
        for class in ClassSet::named_by(ordering).iter() {
            self.release_set(AccessSet::through(step), class, ordering.scope);
            for accesses in subgroup_barriers.ordered_before(class, step.active) {
                self.release_set(accesses, class, ordering.scope);
            }
        }
    }

    fn release_set(&mut self, accesses: AccessSet, class: MemoryClass, widest: Scope) {
        if let Some(highest) = accesses.lanes.highest()
            && highest.index() >= self.released.len()
        {
            self.released.resize(highest.index() + 1, ReleasedSteps::default());
        }
        for lane in accesses.lanes.lanes() {
            for scope in scopes_within(widest) {
                let steps = &mut self.released[lane.index()][scope][class];
                *steps = accesses.steps.max(*steps);
            }
        }
    }

    /// The accesses that have been released to a scope.
    pub fn released_to(&self, scope: Scope, class: MemoryClass) -> Vec<AccessSet> {
        group_by_steps(&self.released, scope, class)
    }

    /// The wave passes a workgroup barrier, which completes the order for all that it has released.
    pub fn complete(&mut self) {
        self.completed.clone_from(&self.released);
    }

    /// Whether a fence released an access of this wave to a scope, and a workgroup barrier followed.
    pub fn has_completed(&self, access: Stamp, scope: Scope, class: MemoryClass) -> bool {
        access.steps <= self.completed_steps(access.lane(), scope, class)
    }

    /// The accesses that fences and workgroup barriers have ordered for the whole workgroup.
    pub fn completed_for_workgroup(&self, class: MemoryClass) -> Vec<AccessSet> {
        group_by_steps(&self.completed, Scope::Workgroup, class)
    }

    /// The step up to which that is so for every one of these lanes.
    pub fn steps_completed_by_all(&self, lanes: LaneMask, class: MemoryClass) -> u32 {
        lanes.lanes().map(|lane| self.completed_steps(lane, Scope::Workgroup, class)).min().unwrap_or(0)
    }

    fn completed_steps(&self, lane: Lane, scope: Scope, class: MemoryClass) -> u32 {
        self.completed.get(lane.index()).map_or(0, |steps| steps[scope][class])
    }
}

/// Gathers the lanes that have released up to the same step. Lanes that have released nothing are left out.
fn group_by_steps(by_lane: &[ReleasedSteps], scope: Scope, class: MemoryClass) -> Vec<AccessSet> {
    let mut sets: Vec<AccessSet> = Vec::new();
    for (index, released) in by_lane.iter().enumerate() {
        let lanes = LaneMask::only(Lane::new(index));
        let steps = released[scope][class];
        if let Some(set) = sets.iter_mut().find(|set| set.steps == steps) {
            set.lanes |= lanes;
        } else if steps > 0 {
            sets.push(AccessSet { lanes, steps });
        }
    }
    sets
}
