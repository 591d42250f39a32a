//! The simulator as an engine: it takes a pass, and runs it on several cores if it can, or else on one.

use std::ops::ControlFlow;

use super::buffers::Buffers;
use super::decode::decode;
use super::pass::{PassState, Plan};
use super::program::Program;
use super::recorder::Recorder;
use super::scheduler::{Outcome, Stop, is_worth_cores, run_in_parallel, run_workgroups, try_stalls};
use super::settings::Settings;
use super::unwritten_buffers::UnwrittenBuffers;
use crate::analysis::{BudgetSource, Checks, Findings, StepLimit, Tracker, Tracking, Watcher};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::random::Random;
use crate::engine::{Engine, Independence, PassOutcome};
use crate::kernel::{FloatRule, Kernel};
use crate::scenario::{Dispatch, Pass, Scenario};
use crate::trace::{Machine, Schedule, Trace};

/// The decoded kernels of a scenario. They serve every wave size, so they are made once for many runs.
pub struct Programs {
    by_kernel: Vec<Program>,
}

impl Programs {
    /// Decodes every kernel. If the simulator cannot run the scenario, this fails before anything runs.
    pub fn new(scenario: &Scenario) -> Result<Self> {
        Self::tracking(scenario, Tracking::Undefined)
    }

    /// The same for a run that follows other values than the undefined ones.
    pub(crate) fn tracking(scenario: &Scenario, tracking: Tracking) -> Result<Self> {
        for kernel in &scenario.kernels {
            check_float_modes(kernel)?;
        }
        let by_kernel = scenario.kernels.iter().map(|kernel| decode(kernel, tracking)).collect::<Result<_>>()?;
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
    tracker: Option<&'a mut (dyn Tracker + 'static)>,
    unwritten: UnwrittenBuffers,
    /// Small passes are tried on several cores too, as long as that proves each [`Independence`].
    is_proving: bool,
}

/// The order in which the workgroups of a pass run.
struct Order {
    starts: Vec<u32>,
    /// The source of a random schedule's later decisions.
    random: Option<Random>,
}

impl Engine for Simulator<'_> {
    fn machine(&self) -> Machine {
        self.settings.machine()
    }

    fn run(&mut self, dispatch: &mut Dispatch, trace: &mut Trace, findings: &mut Findings) -> Result<PassOutcome> {
        let meets_unwritten = self.tracker.is_none() && self.unwritten.start_pass(dispatch);
        if dispatch.pass().workgroup_count() == 0 {
            return Ok(PassOutcome { independence: Independence::OfWaves, ..PassOutcome::default() });
        }
        let program = &self.programs.by_kernel[dispatch.pass().kernel];
        let plan = Plan::new(dispatch, program, self.settings);
        let order = self.order(dispatch);
        log::debug!("simulating pass {}: {} workgroups, {:?}", plan.pass, order.starts.len(), self.settings);

        if self.watcher.is_none() && self.tracker.is_none() {
            try_stalls(dispatch, &plan, findings)?;
            let unrecorded = order.starts.len() - plan.recorded.len();
            // A random schedule interleaves the workgroups, so they share one core.
            if order.random.is_none()
                && (self.is_proving || is_worth_cores(unrecorded, plan.kernel.debug_info.threads()))
                && !meets_unwritten
                && let Some(end) = run_in_parallel(dispatch, &plan, &order.starts, &mut trace.steps, findings)?
            {
                self.is_proving &= end.independence != Independence::Unproved;
                return Ok(end);
            }
        }
        self.is_proving = false;

        let checks = Checks::sequential(dispatch, findings)
            .watched_by(self.watcher.as_deref_mut())
            .tracked_by(self.tracker.as_deref_mut());
        let recorder = Recorder::new(&mut trace.steps, dispatch.max_step_bytes);
        let mut pass = PassState::new(plan, Buffers::Exclusive(dispatch.contents), checks, recorder);
        pass.random = order.random;
        pass.unwritten = meets_unwritten.then_some(&mut self.unwritten);
        run_on_one_core(&mut pass, &order.starts)
    }
}

impl<'a> Simulator<'a> {
    pub fn new(programs: &'a Programs, settings: Settings) -> Self {
        Self {
            programs,
            settings,
            watcher: None,
            tracker: None,
            unwritten: UnwrittenBuffers::default(),
            is_proving: false,
        }
    }

    /// Whether a scenario is large enough for a proof of its [`Independence`] to save time.
    pub fn is_worth_proving(scenario: &Scenario) -> bool {
        let threads = |pass: &Pass| scenario.kernels[pass.kernel].debug_info.threads();
        scenario.passes.iter().any(|pass| is_worth_cores(pass.workgroup_count() as usize, threads(pass)))
    }

    /// Tries to prove the [`Independence`] of every pass, and not only of the large ones.
    pub fn proving(self) -> Self {
        Self { is_proving: true, ..self }
    }

    /// Lets a watcher see every step.
    pub fn watched_by(self, watcher: &'a mut (dyn Watcher + 'static)) -> Self {
        Self { watcher: Some(watcher), ..self }
    }

    /// Runs for a tracker. The programs must have been decoded for what it tracks.
    pub(crate) fn tracked_by(self, tracker: &'a mut (dyn Tracker + 'static)) -> Self {
        Self { tracker: Some(tracker), ..self }
    }

    fn order(&self, dispatch: &Dispatch) -> Order {
        let mut order = Order { starts: (0..dispatch.pass().workgroup_count()).collect(), random: None };
        match self.settings.schedule {
            Schedule::Forward => {}
            Schedule::Reverse => order.starts.reverse(),
            Schedule::Random(seed) => {
                // Each pass draws a sequence of its own.
                let random = order.random.insert(Random(seed ^ ((dispatch.pass_id.index() as u64) << 32)));
                random.shuffle(&mut order.starts);
            }
        }
        order
    }
}

/// Runs the workgroups of a pass directly on its buffers, and starts them in the given `order`.
fn run_on_one_core(pass: &mut PassState, order: &[u32]) -> Result<PassOutcome> {
    let Plan { progress, kernel, iteration_budget, .. } = pass.plan;
    let mut finished = 0;
    let outcome = run_workgroups(pass, order, &mut |stop| {
        if let Stop::Finished = stop {
            finished += 1;
        }
        progress.advance(finished, order.len());
        ControlFlow::Continue(())
    })?;

    let findings = pass.checks.findings();
    match outcome {
        Outcome::OutOfBudget(stuck) => {
            let limit = StepLimit {
                location: stuck.location,
                moment: Some(stuck.moment),
                budget: iteration_budget,
                set_by: BudgetSource::User,
            };
            findings.add_step_limit(&kernel.debug_info, limit);
        }
        Outcome::Endless(stuck) => findings.add_endless_loop(&kernel.debug_info, stuck.location, stuck.moment),
        Outcome::Finished | Outcome::Abandoned => {}
    }
    let stopped = !matches!(outcome, Outcome::Finished);
    Ok(PassOutcome { stopped, cut: pass.recorder.is_cut(), independence: Independence::Unproved })
}
