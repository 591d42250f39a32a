//! Gives turns to the waves of one workgroup, and holds them at barriers.

use super::cycles::{SeenStates, wave_state, workgroup_state};
use crate::analysis::{Wait, WaveLanes, WaveStep, WorkgroupChecks};
use crate::base::error::Result;
use crate::base::random::Random;
use crate::kernel::Location;
use crate::scenario::unflatten;
use crate::sim::interpreter::{Interpreter, Pause, WorkgroupState};
use crate::sim::loops::{IterationCounts, WaitsFor};
use crate::sim::pass::{PassState, Plan};
use crate::sim::shared_memory::SharedMemory;
use crate::sim::taint::TaintSources;
use crate::sim::wave::Wave;
use crate::trace::{Moment, Schedule};

/// Under a random schedule, one in this many preempted waves ends the turn of its whole workgroup.
const WORKGROUP_PREEMPTION_ODDS: u128 = 16;
/// A workgroup gives way once this many turns for each wave have ended in a wait for a buffer, even if other waves keep
/// busy. They do if the waiting loop has a barrier.
const MAX_WAITS_PER_TURN: usize = 8;

/// Why the turn of a workgroup ended.
#[derive(Clone, Copy)]
pub enum Stop {
    /// All its waves have ended.
    Finished,
    /// A random schedule or a trial took its turn away.
    Preempted,
    /// All its waves that could run are in spin waits, and this loop polls a buffer.
    Waiting(StuckLoop),
    /// A thread in this loop has used up its iteration budget.
    OutOfBudget(StuckLoop),
    /// It can never leave this loop, whatever other workgroups do.
    Endless(StuckLoop),
}

/// A loop that a wave has not got out of.
#[derive(Clone, Copy)]
pub struct StuckLoop {
    pub location: Location,
    /// Which lanes of which wave are in it.
    pub moment: Moment,
    step: WaveStep,
}

/// The waves of one workgroup, and what they share.
pub struct Workgroup {
    waves: Vec<Wave>,
    state: WorkgroupState,
    /// The indices of the waves that have reached neither a barrier nor the end. The last one has the next turn.
    runnable: Vec<usize>,
    /// The indices of the waves that wait at a barrier.
    at_barrier: Vec<usize>,
    /// The states in which single waves have yielded. Only if one repeats is the whole workgroup looked at.
    seen_waves: SeenStates,
    seen: SeenStates,
    /// A loop in which a wave has repeated itself. The next barrier is a place at which all waves can be compared.
    suspect: Option<StuckLoop>,
}

impl Workgroup {
    /// Sets up all that is the same for every workgroup of the pass. [`Self::restart`] must follow.
    pub fn new(pass: &PassState) -> Self {
        let threads_of_waves = pass.plan.settings.threads_of_waves(pass.plan.kernel);
        let wave_count = threads_of_waves.len() as u32;
        let mut waves = Vec::new();
        for (number, threads) in (0..).zip(threads_of_waves) {
            waves.push(Wave::new(pass, number, wave_count, threads));
        }

        let state = WorkgroupState {
            memory: SharedMemory::new(pass.plan.program),
            taint_sources: TaintSources::default(),
            checks: WorkgroupChecks::default(),
            buffer_changes: 0,
            buffer_polls: 0,
        };
        Self {
            waves,
            state,
            runnable: Vec::new(),
            at_barrier: Vec::new(),
            seen_waves: SeenStates::default(),
            seen: SeenStates::default(),
            suspect: None,
        }
    }

    /// Becomes the workgroup with this index, before its first step.
    pub fn restart(&mut self, pass: &mut PassState, index: u32) {
        let workgroup_id = unflatten(index, pass.plan.workgroups);
        for wave in &mut self.waves {
            wave.restart(pass, index, workgroup_id);
        }

        self.state.memory.restart(pass.plan.program, &pass.plan.kernel.debug_info);
        self.state.taint_sources.clear();
        let lanes = self.waves.iter().map(|wave| WaveLanes { number: wave.number, lanes: wave.registers.live() });
        pass.checks.start_workgroup(&mut self.state.checks, index, lanes);

        self.seen_waves.clear();
        self.seen.clear();
        self.suspect = None;
        self.at_barrier.clear();
        self.runnable.clear();
        self.runnable.extend(0..self.waves.len());
        self.order_turns(pass);
    }

    /// Gives every thread its whole iteration budget again.
    pub fn reset_iteration_budget(&mut self) {
        for wave in &mut self.waves {
            wave.iterations = IterationCounts::default();
        }
    }

    /// A hash of all that decides what the workgroup does next, apart from the buffers.
    pub fn state(&self, plan: &Plan) -> u64 {
        workgroup_state(plan, &self.waves, &self.state)
    }

    /// How many of its steps may have changed a buffer. The count goes on from one workgroup to the next.
    pub fn buffer_changes(&self) -> u64 {
        self.state.buffer_changes
    }

    /// Tells the checks that the workgroup cannot leave a loop by itself.
    pub fn report_wait(&mut self, pass: &mut PassState, stuck: StuckLoop, stalled: Option<u32>) {
        pass.checks.report_wait(&mut self.state.checks, &Wait { location: stuck.location, step: stuck.step, stalled });
    }

    /// Runs the waves in turn, until the workgroup ends or has to make way for another.
    pub fn run(&mut self, pass: &mut PassState) -> Result<Stop> {
        // How many turns have ended in a spin wait since a wave last ended or reached a barrier.
        let mut spinning_turns = 0;
        // The latest spin wait that another workgroup could end.
        let mut wait_on_buffer = None;
        let mut waits_on_buffer = 0;

        while let Some(wave) = self.next_turn(pass) {
            let mut interpreter = Interpreter { pass, workgroup: &mut self.state, wave: &mut self.waves[wave] };
            let pause = interpreter.run();
            let step = interpreter.current_step();

            match pause {
                Pause::Finished => spinning_turns = 0,
                Pause::Barrier => {
                    self.at_barrier.push(wave);
                    spinning_turns = 0;
                    if self.runnable.is_empty()
                        && let Some(stuck) = self.suspect.take()
                        && self.repeats_itself(&pass.plan)
                    {
                        return Ok(Stop::Endless(stuck));
                    }
                }
                Pause::Yield(location) => {
                    pass.plan.progress.check()?;
                    self.runnable.push(wave);
                    if self.seen_waves.repeats(wave_state(&pass.plan, &self.waves[wave])) {
                        let stuck = *self.suspect.insert(self.stuck_loop(pass, location, step));
                        if self.repeats_itself(&pass.plan) {
                            return Ok(Stop::Endless(stuck));
                        }
                    }
                }
                Pause::Stalled => return Ok(Stop::Preempted),
                Pause::Preempted => {
                    let random = pass.random.as_mut().expect("only a random schedule preempts");
                    self.requeue_anywhere(wave, random);
                    if random.below(WORKGROUP_PREEMPTION_ODDS) == 0 {
                        return Ok(Stop::Preempted);
                    }
                }
                Pause::Spinning { location, waits_for } => {
                    self.runnable.insert(0, wave);
                    spinning_turns += 1;
                    if waits_for == WaitsFor::AnyWorkgroup {
                        wait_on_buffer = Some(self.stuck_loop(pass, location, step));
                        waits_on_buffer += 1;
                    }
                    if (spinning_turns >= self.runnable.len()
                        || waits_on_buffer >= MAX_WAITS_PER_TURN * self.waves.len())
                        && let Some(stuck) = wait_on_buffer
                    {
                        return Ok(Stop::Waiting(stuck));
                    }
                }
                Pause::OutOfBudget(location) => return Ok(Stop::OutOfBudget(self.stuck_loop(pass, location, step))),
            }
        }

        pass.checks.end_workgroup(&mut self.state.checks);
        Ok(Stop::Finished)
    }

    /// Whether the workgroup has been in this state before, and has not polled a buffer since.
    fn repeats_itself(&mut self, plan: &Plan) -> bool {
        self.seen.repeats((self.state(plan), self.state.buffer_polls))
    }

    /// Takes the next wave off the queue. If all that have not ended are at a barrier, that barrier completes.
    #[inline]
    fn next_turn(&mut self, pass: &mut PassState) -> Option<usize> {
        if self.runnable.is_empty() && !self.at_barrier.is_empty() {
            pass.checks.complete_barrier(&mut self.state.checks);
            std::mem::swap(&mut self.runnable, &mut self.at_barrier);
            self.order_turns(pass);
        }
        self.runnable.pop()
    }

    /// Puts the runnable waves in the order of the schedule. Turns are taken from the end.
    fn order_turns(&mut self, pass: &mut PassState) {
        self.runnable.sort_unstable();
        if let Some(random) = &mut pass.random {
            random.shuffle(&mut self.runnable);
        } else if pass.plan.settings.schedule == Schedule::Forward {
            self.runnable.reverse();
        }
    }

    /// Puts a preempted wave back at a random place in the queue.
    fn requeue_anywhere(&mut self, wave: usize, random: &mut Random) {
        let places = self.runnable.len() as u128 + 1;
        self.runnable.insert(random.below(places) as usize, wave);
    }

    fn stuck_loop(&self, pass: &PassState, location: Location, step: WaveStep) -> StuckLoop {
        StuckLoop { location, step, moment: pass.checks.moment(&self.state.checks, step) }
    }
}
