//! The simulator: runs the same kernel on the CPU, at any wave size. This module knows nothing of egui or wgpu.

mod arithmetic;
mod atomics;
mod buffers;
mod choice;
mod control;
mod decode;
mod definedness;
mod memory;
mod parallel;
mod program;
mod registers;
mod runner;
mod settings;
mod wave;
mod workgroup;

use std::collections::VecDeque;

use self::buffers::Buffers;
use self::program::Program;
use self::runner::World;
pub use self::settings::{LaneOrder, Schedule, Settings};
use self::workgroup::{Plan, Stop, Workgroup};
use crate::analysis::{Checks, Findings, Stream};
use crate::base::error::{Error, Result};
use crate::base::random::Random;
use crate::engine::{End, Engine};
use crate::kernel::{FloatMode, FloatRule, Kernel};
use crate::scenario::Dispatch;
use crate::scenario::Scenario;
use crate::trace::{EngineKind, Machine, Steps, Trace};

/// A scenario's kernels, decoded. They serve every wave size.
pub struct Programs(Vec<Program>);

impl Programs {
    /// Fails if the simulator cannot run the scenario, before anything runs.
    pub fn new(scenario: &Scenario) -> Result<Self> {
        for kernel in &scenario.kernels {
            check_float_modes(kernel)?;
        }
        scenario.kernels.iter().map(|kernel| decode::decode(kernel)).collect::<Result<_>>().map(Self)
    }
}

/// The simulator always rounds to even, and keeps subnormals.
fn check_float_modes(kernel: &Kernel) -> Result<()> {
    let differs = |mode: &&FloatMode| matches!(mode.rule, FloatRule::DenormFlushToZero | FloatRule::RoundToZero);
    let Some(mode) = kernel.requirements.float_modes.iter().find(differs) else { return Ok(()) };
    let error = Error::new(format!("the simulator does not support {mode}")).help("a GPU that has it runs the kernel");
    Err(kernel.debug_info.place_error(error, kernel.requirements.entry_at))
}

pub struct Simulator<'a> {
    pub programs: &'a Programs,
    pub settings: Settings,
}

/// How many workgroups a random schedule keeps under way, short of any that wait.
const RANDOM_RESIDENTS: usize = 4;

impl Engine for Simulator<'_> {
    fn machine(&self) -> Machine {
        let Settings { wave_size, live_lanes, lane_order, schedule } = self.settings;
        let (lane_order, schedule) = (Some(lane_order.to_string()), Some(schedule.to_string()));
        Machine {
            engine: EngineKind::Sim,
            device: "simulator".into(),
            wave_size,
            live_lanes: Some(live_lanes),
            lane_order,
            schedule,
        }
    }

    fn run(&mut self, dispatch: &mut Dispatch, trace: &mut Trace, findings: &mut Findings) -> Result<End> {
        let (pass, plan) = (dispatch.pass(), Plan::new(dispatch, self.settings.schedule == Schedule::Reverse));
        let mut order: Vec<u32> = (0..pass.workgroup_count()).collect();
        let mut random = if let Schedule::Random(seed) = self.settings.schedule {
            Some(Random(seed ^ (dispatch.index.0 as u64) << 32))
        } else {
            None
        };
        match &mut random {
            Some(random) => random.shuffle(&mut order),
            None if plan.reverse => order.reverse(),
            None => {}
        }
        if random.is_none()
            && let Some(end) = self.run_in_parallel(dispatch, &plan, &order, &mut trace.steps, findings)?
        {
            return Ok(end);
        }
        let checks = Checks::new(dispatch, findings, Stream::Whole);
        let mut world = World { random, ..self.world(dispatch, checks, &mut trace.steps) };
        world.contents = Buffers::Own(dispatch.contents);
        let mut ended = 0;
        let halt = self.dispatch(&mut world, &plan, &order, &mut |stop| {
            ended += usize::from(matches!(stop, Stop::Ended));
            plan.progress.advance(ended, order.len());
            true
        })?;
        if let Some(Stop::Spinning(place, moment) | Stop::OutOfBudget(place, moment)) = halt {
            world.checks.findings().step_limit(&world.kernel.debug_info, place, Some(moment), world.budget, false);
        }
        Ok(End { stopped: halt.is_some(), cut: world.cut })
    }
}

impl<'s> Simulator<'s> {
    /// With no buffers yet.
    fn world<'a>(&self, dispatch: &Dispatch<'a>, checks: Checks<'a>, steps: &'a mut Steps) -> World<'a>
    where
        's: 'a,
    {
        let (pass, kernel) = (dispatch.pass(), dispatch.kernel());
        World {
            kernel,
            program: &self.programs.0[pass.kernel],
            wave_size: self.settings.wave_size,
            contents: Buffers::Own(&mut []),
            buffers: kernel
                .debug_info
                .variables()
                .map(|(id, _)| pass.buffer(id).map_or(0, |buffer| buffer.index()))
                .collect(),
            checks,
            room: steps.bytes().saturating_add(dispatch.room),
            steps,
            cut: false,
            budget: dispatch.limits.iterations,
            random: None,
        }
    }

    /// Runs workgroups one at a time. While all that are under way wait on others, more are started, so that those
    /// which wait on one another get on under every schedule. It halts, and returns the stop, when the budget runs out or
    /// `goes_on` says no.
    fn dispatch(
        &self,
        world: &mut World,
        plan: &Plan,
        order: &[u32],
        goes_on: &mut dyn FnMut(Stop) -> bool,
    ) -> Result<Option<Stop>> {
        let (mut unstarted, mut spare): (_, Vec<Workgroup>) = (order.iter(), Vec::new());
        // Each with the number of workgroups that had ended when it last ran.
        let mut resident: VecDeque<(Workgroup, usize)> = VecDeque::new();
        let (mut ended, mut stalled, mut idle) = (0, 0, 0u64);
        let least = if world.random.is_some() { RANDOM_RESIDENTS } else { 1 };
        loop {
            let all_wait = stalled >= resident.len();
            let wanted = if all_wait { resident.len() / 4 + 1 } else { least.saturating_sub(resident.len()) };
            for &index in unstarted.by_ref().take(wanted) {
                let mut workgroup =
                    spare.pop().unwrap_or_else(|| Workgroup::new(world, &self.settings, plan.workgroups));
                workgroup.start(world, plan, index);
                resident.push_front((workgroup, ended));
                (stalled, idle) = (0, 0);
            }
            let Some((mut workgroup, seen)) = resident.pop_front() else { return Ok(None) };
            plan.progress.check()?;
            match workgroup.run(world, plan)? {
                stop if !goes_on(stop) => return Ok(Some(stop)),
                Stop::Ended => {
                    (ended, stalled, idle) = (ended + 1, 0, 0);
                    spare.push(workgroup);
                }
                Stop::Preempted => resident.push_back((workgroup, seen)),
                Stop::Spinning(..) if idle <= u64::from(world.budget) + 8 * resident.len() as u64 => {
                    if seen != ended {
                        workgroup.forgive();
                    }
                    (stalled, idle) = (stalled + 1, idle + 1);
                    resident.push_back((workgroup, ended));
                }
                stop => return Ok(Some(stop)),
            }
        }
    }
}
