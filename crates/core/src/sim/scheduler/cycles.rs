//! Proves that a workgroup goes round in circles, which is much quicker than to wait for its budget to run out.
//!
//! The simulator is deterministic. If a workgroup comes back to a state that it was in before, and no buffer has
//! changed, it will come back to it for ever. A state has only what can steer a loop, so a wait that merely counts its
//! tries is caught, and one that gives up after some number of them is not.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::sim::interpreter::WorkgroupState;
use crate::sim::pass::Plan;
use crate::sim::wave::Wave;

/// A cycle through more states than this is left to the iteration budget.
const MAX_SEEN_STATES: usize = 4096;

/// The hashes of some states.
#[derive(Default)]
pub struct SeenStates {
    hashes: HashSet<u64>,
}

impl SeenStates {
    /// Remembers a state, and says whether it has been seen before.
    pub fn repeats(&mut self, state: impl Hash) -> bool {
        if self.hashes.len() >= MAX_SEEN_STATES {
            self.clear();
        }
        !self.hashes.insert(hash_of(state))
    }

    pub fn clear(&mut self) {
        self.hashes.clear();
    }
}

/// A hash of where the lanes of a wave are, and of all in their registers that can steer a loop.
pub fn wave_state(plan: &Plan, wave: &Wave) -> u64 {
    let rows: Vec<&[u32]> = plan.program.loop_slots(plan.kernel).iter().map(|&slot| wave.registers.row(slot)).collect();
    hash_of((wave.number, &wave.positions, wave.registers.active, rows))
}

/// The same for all waves of a workgroup, with its shared memory and how often it has changed a buffer.
pub fn workgroup_state(plan: &Plan, waves: &[Wave], shared: &WorkgroupState) -> u64 {
    let waves: Vec<u64> = waves.iter().map(|wave| wave_state(plan, wave)).collect();
    hash_of((waves, &shared.memory.bytes, shared.buffer_changes))
}

fn hash_of(state: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    state.hash(&mut hasher);
    hasher.finish()
}
