//! What the fences of a wave have released.
//!
//! A fence orders nothing alone. It releases the accesses that came before it, to the threads in its scope, and the next
//! barrier hands them over. In this example `barrier()` by itself covers only shared memory:
//!
//! ```text
//! a[t] = 1;  memoryBarrierBuffer();  b[t] = 1;  barrier();     now `a` is ordered, and `b` is not
//! ```

use super::barriers::{CLASSES, Meeting, classes};
use super::checks::At;
use crate::kernel::{Ordering, Scope};
use crate::values::lanes::{Lane, LaneMask};

/// The scopes that hold more than one thread, narrowest first.
pub const SCOPES: [Scope; 3] = [Scope::Wave, Scope::Workgroup, Scope::Device];
pub const WAVE: usize = 0;
pub const WORKGROUP: usize = 1;
pub const DEVICE: usize = 2;

/// The positions in [`SCOPES`] of a scope and of all that it includes.
pub fn scopes_within(scope: Scope) -> std::ops::Range<usize> {
    0..SCOPES.partition_point(|inner| *inner <= scope)
}

/// For each scope and kind of memory, the last step of the wave up to which a lane's accesses are covered.
type Progress = [[u32; CLASSES]; SCOPES.len()];

#[derive(Default)]
pub struct Fences {
    /// For each lane. Empty until the wave runs a fence.
    released: Vec<Progress>,
    /// The same as of the last workgroup barrier, which handed it over.
    handed_over: Vec<Progress>,
}

/// Lanes whose accesses are covered up to the same step.
pub struct Covered {
    pub lanes: LaneMask,
    pub steps: u32,
}

impl Fences {
    /// The active lanes release their own accesses, and those that wave barriers have ordered before this step.
    pub fn release(&mut self, at: At, ordering: Ordering, meetings: &[Meeting]) {
        if !ordering.release {
            return;
        }
        for class in classes(ordering) {
            self.raise(Covered { lanes: at.active, steps: at.nth + 1 }, class, ordering.scope);
            for meeting in meetings {
                if meeting.class == class && !(meeting.known_to & at.active).is_empty() {
                    self.raise(Covered { lanes: meeting.lanes, steps: meeting.steps }, class, ordering.scope);
                }
            }
        }
    }

    fn raise(&mut self, covered: Covered, class: usize, scope: Scope) {
        let lanes = covered.lanes.highest().map_or(0, |last| last.index() + 1);
        if self.released.len() < lanes {
            self.released.resize(lanes, Progress::default());
        }
        for lane in covered.lanes.lanes() {
            for of_scope in &mut self.released[lane.index()][scopes_within(scope)] {
                of_scope[class] = of_scope[class].max(covered.steps);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.released.is_empty()
    }

    /// The wave passes a workgroup barrier.
    pub fn hand_over(&mut self) {
        self.handed_over.clone_from(&self.released);
    }

    /// The last step of a lane that a fence of this scope and a later workgroup barrier have ordered.
    pub fn handed_over(&self, lane: Lane, scope: usize, class: usize) -> u32 {
        self.handed_over.get(lane.index()).map_or(0, |progress| progress[scope][class])
    }

    /// The last step up to which the accesses of all these lanes have been handed over to the whole workgroup.
    pub fn handed_over_by_all(&self, lanes: LaneMask, class: usize) -> u32 {
        lanes.lanes().map(|lane| self.handed_over(lane, WORKGROUP, class)).min().unwrap_or(0)
    }

    /// What has been released to a scope.
    pub fn released_groups(&self, scope: usize, class: usize) -> Vec<Covered> {
        groups(&self.released, scope, class)
    }

    /// What has been handed over to the whole workgroup.
    pub fn handed_over_groups(&self, class: usize) -> Vec<Covered> {
        groups(&self.handed_over, WORKGROUP, class)
    }
}

fn groups(of_lanes: &[Progress], scope: usize, class: usize) -> Vec<Covered> {
    let mut groups: Vec<Covered> = Vec::new();
    for (index, progress) in of_lanes.iter().enumerate() {
        let lanes = LaneMask::only(Lane::new(index));
        let steps = progress[scope][class];
        if let Some(group) = groups.iter_mut().find(|group| group.steps == steps) {
            group.lanes |= lanes;
        } else if steps > 0 {
            groups.push(Covered { lanes, steps });
        }
    }
    groups
}
