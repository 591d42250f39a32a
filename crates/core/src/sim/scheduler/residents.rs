//! Gives turns to the workgroups on one core, and starts new ones when those all wait.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use super::cycles::SeenStates;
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
/// So many waits of a pass are looked at to see whether they have a bound. A look takes longer than a turn.
const MAX_WAITS_EXAMINED: u32 = 256;

/// How the run of some workgroups ended.
#[derive(Clone, Copy)]
pub enum Outcome {
    /// All of them ran to their end.
    Finished,
    /// A loop used up the iteration budget.
    OutOfBudget(StuckLoop),
    /// A loop can never end.
    Endless(StuckLoop),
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
        let buffer_changes = resident.workgroup.buffer_changes();
        let stop = resident.workgroup.run(pass)?;
        if after_turn(stop).is_break() || pass.checks.is_done() {
            return Ok(Outcome::Abandoned);
        }

        if resident.workgroup.buffer_changes() != buffer_changes || !matches!(stop, Stop::Waiting(_)) {
            residents.quiet.end();
        }
        if let Stop::Waiting(stuck) = stop {
            residents.examine_wait(pass, &mut resident, stuck);
            if residents.all_go_in_circles(pass, &mut resident) {
                return Ok(Outcome::Endless(stuck));
            }
        }

        match stop {
            Stop::Finished => residents.retire(resident),
            Stop::Preempted => residents.queue.push_back(resident),
            Stop::Waiting(stuck) if residents.are_deadlocked(pass.plan.iteration_budget) => {
                return Ok(Outcome::OutOfBudget(stuck));
            }
            Stop::Waiting(_) => residents.requeue_waiting(resident),
            Stop::Endless(stuck) => return Ok(Outcome::Endless(stuck)),
            Stop::OutOfBudget(stuck) => return Ok(Outcome::OutOfBudget(stuck)),
        }
    }
}

/// A workgroup that has started and not yet ended.
struct Resident {
    workgroup: Workgroup,
    /// How many workgroups had finished when this one started, or when it last stopped to wait.
    finished_before: usize,
    /// The states in which it has stopped to wait.
    seen: SeenStates,
}

/// A run of turns that all end in a wait, and change no buffer.
#[derive(Default)]
struct QuietSpell {
    /// How many spells there have been before it.
    number: u64,
    turns: usize,
    /// How many of its last turns have ended in a state that their workgroup had been in during the spell.
    repeated_turns: usize,
}

impl QuietSpell {
    fn end(&mut self) {
        *self = Self { number: self.number + 1, ..Self::default() };
    }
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
    quiet: QuietSpell,
    waits_examined: u32,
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
            self.queue.push_front(Resident { workgroup, finished_before: self.finished, seen: SeenStates::default() });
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

    /// Reports a wait that has no bound, if there is any other workgroup that could end it.
    fn examine_wait(&mut self, pass: &mut PassState, resident: &mut Resident, stuck: StuckLoop) {
        if self.waits_examined < MAX_WAITS_EXAMINED && pass.plan.workgroups != [1; 3] {
            self.waits_examined += 1;
            if resident.seen.repeats(resident.workgroup.state(&pass.plan)) {
                resident.workgroup.report_wait(pass, stuck, None);
            }
        }
    }

    /// Counts a turn that has ended in a wait. Returns whether no workgroup is left that could end any of the waits.
    fn all_go_in_circles(&mut self, pass: &PassState, resident: &mut Resident) -> bool {
        let quiet = &mut self.quiet;
        quiet.turns += 1;
        if !self.unstarted.is_empty() || quiet.turns <= self.queue.len() {
            return false;
        }
        let repeats = resident.seen.repeats((resident.workgroup.state(&pass.plan), quiet.number));
        quiet.repeated_turns = if repeats { quiet.repeated_turns + 1 } else { 0 };
        quiet.repeated_turns > self.queue.len()
    }

    /// Whether the residents have done nothing but wait for too long.
    ///
    /// Each would run out of its own budget in the end, but with thousands of residents that takes far longer.
    fn are_deadlocked(&self, iteration_budget: u32) -> bool {
        self.waiting_turns > u64::from(iteration_budget) + GRACE_TURNS_PER_RESIDENT * self.queue.len() as u64
    }
}
