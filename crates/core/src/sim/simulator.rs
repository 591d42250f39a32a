//! The simulator as an engine: it takes a pass, and runs it on several cores if it can, or else on one.

use std::ops::ControlFlow;

use super::buffers::Buffers;
use super::decode::decode;
use super::pass::{PassState, Plan};
use super::program::Program;
use super::recorder::Recorder;
use super::scheduler::{Outcome, Stop, run_in_parallel, run_workgroups};
use super::settings::Settings;
use crate::analysis::{BudgetSource, Checks, Findings, StepLimit, Watcher};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::random::Random;
use crate::engine::{Engine, PassOutcome};
use crate::kernel::{FloatRule, Kernel};
use crate::scenario::{Dispatch, Scenario};
use crate::trace::{Machine, Schedule, Steps, Trace};

/// The decoded kernels of a scenario. They serve every wave size, so they are made once for many runs.
pub struct Programs {
    by_kernel: Vec<Program>,
}

impl Programs {
    /// Decodes every kernel. If the simulator cannot run the scenario, this fails before anything runs.
    pub fn new(scenario: &Scenario) -> Result<Self> {
        for kernel in &scenario.kernels {
            check_float_modes(kernel)?;
        }
        let by_kernel = scenario.kernels.iter().map(|kernel| decode(kernel)).collect::<Result<_>>()?;
        Ok(Self { by_kernel })
    }
}

/// Refuses a kernel that asks for other arithmetic than the simulator's, which rounds to even and keeps subnormals.
fn check_float_modes(kernel: &Kernel) -> Result<()> {
    for mode in &kernel.requirements.float_modes {
        if matches!(mode.rule, FloatRule::DenormFlushToZero | FloatRule::RoundToZero) {
            let error = Error::of_kind(ErrorKind::Unsupported, format!("the simulator does not support {mode}"))
                .help("a GPU that has it runs the kernel");
            return Err(kernel.debug_info.place_error(error, kernel.requirements.entry_at));
        }
    }
    Ok(())
}

/// The engine that runs a scenario's programs on a simulated machine.
pub struct Simulator<'a> {
    programs: &'a Programs,
    settings: Settings,
    watcher: Option<&'a mut (dyn Watcher + 'static)>,
}

impl<'a> Simulator<'a> {
    pub fn new(programs: &'a Programs, settings: Settings) -> Self {
        Self { programs, settings, watcher: None }
    }

    /// Lets a watcher see every step.
    pub fn watched_by(self, watcher: &'a mut (dyn Watcher + 'static)) -> Self {
        Self { watcher: Some(watcher), ..self }
    }
}

impl Engine for Simulator<'_> {
    fn machine(&self) -> Machine {
        let Settings { wave_size, live_lanes, lane_order, schedule } = self.settings;
        Machine::simulated(wave_size, live_lanes, lane_order, schedule)
    }

    fn run(&mut self, dispatch: &mut Dispatch, trace: &mut Trace, findings: &mut Findings) -> Result<PassOutcome> {
        if dispatch.pass().workgroup_count() == 0 {
            return Ok(PassOutcome::default());
        }
        let program = &self.programs.by_kernel[dispatch.pass().kernel];
        let plan = Plan::new(dispatch, program, self.settings);

        let mut order: Vec<u32> = (0..dispatch.pass().workgroup_count()).collect();
        log::debug!("simulating pass {}: {} workgroups, {:?}", plan.pass, order.len(), self.settings);
        let mut random = None;
        match self.settings.schedule {
            Schedule::Forward => {}
            Schedule::Reverse => order.reverse(),
            Schedule::Random(seed) => {
                // Each pass draws a sequence of its own. It interleaves the workgroups, so they share one core.
                random.insert(Random(seed ^ ((plan.pass.index() as u64) << 32))).shuffle(&mut order);
            }
        }

        if random.is_none()
            && self.watcher.is_none()
            && let Some(end) = run_in_parallel(dispatch, &plan, &order, &mut trace.steps, findings)?
        {
            return Ok(end);
        }
        run_on_one_core(dispatch, &plan, &order, random, self.watcher.as_deref_mut(), &mut trace.steps, findings)
    }
}

/// Runs the workgroups of a pass directly on its buffers, and starts them in the given `order`.
fn run_on_one_core(
    dispatch: &mut Dispatch,
    plan: &Plan,
    order: &[u32],
    random: Option<Random>,
    watcher: Option<&mut (dyn Watcher + 'static)>,
    steps: &mut Steps,
    findings: &mut Findings,
) -> Result<PassOutcome> {
    let mut pass = PassState {
        plan: plan.clone(),
        checks: Checks::sequential(dispatch, findings).watched_by(watcher),
        recorder: Recorder::new(steps, dispatch.max_step_bytes),
        buffers: Buffers::Exclusive(dispatch.contents),
        random,
    };

    let mut finished = 0;
    let outcome = run_workgroups(&mut pass, order, &mut |stop| {
        if let Stop::Finished = stop {
            finished += 1;
        }
        plan.progress.advance(finished, order.len());
        ControlFlow::Continue(())
    })?;

    if let Outcome::Stuck(stuck) = outcome {
        let limit = StepLimit {
            location: stuck.location,
            moment: Some(stuck.moment),
            budget: plan.iteration_budget,
            set_by: BudgetSource::User,
        };
        pass.checks.findings().add_step_limit(&plan.kernel.debug_info, limit);
    }
    Ok(PassOutcome { stopped: !matches!(outcome, Outcome::Finished), cut: pass.recorder.is_cut() })
}
