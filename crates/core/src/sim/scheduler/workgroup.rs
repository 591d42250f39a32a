//! Gives turns to the waves of one workgroup, and holds them at barriers.

use crate::analysis::{WaveLanes, WaveStep, WorkgroupChecks};
use crate::base::error::Result;
use crate::base::random::Random;
use crate::kernel::Location;
use crate::scenario::unflatten;
use crate::sim::interpreter::{Interpreter, Pause, WorkgroupState};
use crate::sim::loops::{IterationCounts, WaitsFor};
use crate::sim::pass::PassState;
use crate::sim::shared_memory::SharedMemory;
use crate::sim::taint::TaintSources;
use crate::sim::wave::Wave;
use crate::trace::{Moment, Schedule};

/// Under a random schedule, one in this many preempted waves ends the turn of its whole workgroup.
const WORKGROUP_PREEMPTION_ODDS: u128 = 16;

/// Why the turn of a workgroup ended.
#[derive(Clone, Copy)]
pub enum Stop {
    /// All its waves have ended.
    Finished,
    /// A random schedule took its turn away.
    Preempted,
    /// All its waves that could run are in spin waits, and this loop polls a buffer.
    Waiting(StuckLoop),
    /// A thread in this loop has used up its iteration budget.
    OutOfBudget(StuckLoop),
}

/// A loop that a wave has not got out of.
#[derive(Clone, Copy)]
pub struct StuckLoop {
    pub location: Location,
    /// Which lanes of which wave are in it.
    pub moment: Moment,
}

/// The waves of one workgroup, and what they share.
pub struct Workgroup {
    waves: Vec<Wave>,
    state: WorkgroupState,
    /// The indices of the waves that have reached neither a barrier nor the end. The last one has the next turn.
    runnable: Vec<usize>,
    /// The indices of the waves that wait at a barrier.
    at_barrier: Vec<usize>,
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
        };
        Self { waves, state, runnable: Vec::new(), at_barrier: Vec::new() }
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

    /// Runs the waves in turn, until the workgroup ends or has to make way for another.
    pub fn run(&mut self, pass: &mut PassState) -> Result<Stop> {
        // How many turns have ended in a spin wait since a wave last ended or reached a barrier.
        let mut spinning_turns = 0;
        // The latest spin wait that another workgroup could end.
        let mut wait_on_buffer = None;

        while let Some(wave) = self.next_turn(pass) {
            let mut interpreter = Interpreter { pass, workgroup: &mut self.state, wave: &mut self.waves[wave] };
            let pause = interpreter.run();
            let step = interpreter.current_step();

            match pause {
                Pause::Finished => spinning_turns = 0,
                Pause::Barrier => {
                    self.at_barrier.push(wave);
                    spinning_turns = 0;
                }
                Pause::Yield => {
                    pass.plan.progress.check()?;
                    self.runnable.push(wave);
                }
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
                    }
                    if spinning_turns >= self.runnable.len()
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
        StuckLoop { location, moment: pass.checks.moment(&self.state.checks, step) }
    }
}
