//! Gives turns to the workgroups on one core, and starts new ones when those all wait.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use super::workgroup::{Stop, StuckLoop, Workgroup};
use crate::base::error::Result;
use crate::sim::pass::PassState;

/// How many workgroups a random schedule keeps resident, so that they interleave even if none waits.
const MIN_RANDOM_RESIDENTS: usize = 4;
/// When all residents wait, more workgroups are started: one for each group of this many residents, and at least one.
/// Starting only one each time would take a quadratic number of turns where the first workgroup waits for the last.
const RESIDENTS_PER_EXTRA_START: usize = 4;
/// Before waiting residents count as deadlocked, they get as many turns as the iteration budget, plus this many each.
const GRACE_TURNS_PER_RESIDENT: u64 = 8;

/// How the run of some workgroups ended.
#[derive(Clone, Copy)]
pub enum Outcome {
    /// All of them ran to their end.
    Finished,
    /// A loop used up the iteration budget, or waits for something that never comes.
    Stuck(StuckLoop),
    /// The caller asked to stop.
    Abandoned,
}

/// Runs workgroups on this core, and starts them in the given `order`.
///
/// `after_turn` is told how each turn of a workgroup ended, and may abandon the run.
pub fn run_workgroups(
    pass: &mut PassState,
    order: &[u32],
    after_turn: &mut dyn FnMut(Stop) -> ControlFlow<()>,
) -> Result<Outcome> {
    let mut residents = Residents { unstarted: order, ..Residents::default() };
    loop {
        residents.start_more(pass);
        let Some(mut resident) = residents.queue.pop_front() else { return Ok(Outcome::Finished) };

        pass.plan.progress.check()?;
        let stop = resident.workgroup.run(pass)?;
        if after_turn(stop).is_break() {
            return Ok(Outcome::Abandoned);
        }

        match stop {
            Stop::Finished => residents.retire(resident),
            Stop::Preempted => residents.queue.push_back(resident),
            Stop::Waiting(stuck) if residents.are_deadlocked(pass.plan.iteration_budget) => {
                return Ok(Outcome::Stuck(stuck));
            }
            Stop::Waiting(_) => residents.requeue_waiting(resident),
            Stop::OutOfBudget(stuck) => return Ok(Outcome::Stuck(stuck)),
        }
    }
}

/// A workgroup that has started and not yet ended.
struct Resident {
    workgroup: Workgroup,
    /// How many workgroups had finished when this one started, or when it last stopped to wait.
    finished_before: usize,
}

/// The resident workgroups, and those that are still to start.
#[derive(Default)]
struct Residents<'a> {
    /// The residents in the order of their turns, without the one that is running.
    queue: VecDeque<Resident>,
    /// The indices of the workgroups that have not started.
    unstarted: &'a [u32],
    /// Workgroups that have ended. Their memory is used again for those that start later.
    spare: Vec<Workgroup>,
    finished: usize,
    /// How many turns have ended in a wait since a workgroup last started or finished.
    waiting_turns: u64,
}

impl Residents<'_> {
    /// Starts as many workgroups as are needed for one to be able to run. They go to the front of the queue.
    fn start_more(&mut self, pass: &mut PassState) {
        let all_wait = self.waiting_turns >= self.queue.len() as u64;
        let min_residents = if pass.random.is_some() { MIN_RANDOM_RESIDENTS } else { 1 };
        let wanted = if all_wait {
            self.queue.len() / RESIDENTS_PER_EXTRA_START + 1
        } else {
            min_residents.saturating_sub(self.queue.len())
        };

        let (starting, unstarted) = self.unstarted.split_at(wanted.min(self.unstarted.len()));
        self.unstarted = unstarted;
        for &index in starting {
            let mut workgroup = self.spare.pop().unwrap_or_else(|| Workgroup::new(pass));
            workgroup.restart(pass, index);
            self.queue.push_front(Resident { workgroup, finished_before: self.finished });
            self.waiting_turns = 0;
        }
    }

    /// Takes back a workgroup that has ended.
    fn retire(&mut self, resident: Resident) {
        self.spare.push(resident.workgroup);
        self.finished += 1;
        self.waiting_turns = 0;
    }

    /// Puts a waiting workgroup at the back of the queue. Its budget resets if another has finished meanwhile.
    fn requeue_waiting(&mut self, mut resident: Resident) {
        if resident.finished_before != self.finished {
            resident.workgroup.reset_iteration_budget();
            resident.finished_before = self.finished;
        }
        self.queue.push_back(resident);
        self.waiting_turns += 1;
    }

    /// Whether the residents have done nothing but wait for too long.
    ///
    /// Each would run out of its own budget in the end, but with thousands of residents that takes far longer.
    fn are_deadlocked(&self, iteration_budget: u32) -> bool {
        self.waiting_turns > u64::from(iteration_budget) + GRACE_TURNS_PER_RESIDENT * self.queue.len() as u64
    }
}
