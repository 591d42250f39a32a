//! The GPU as an [`Engine`]. It runs each pass twice.
//!
//! The *probed* run uses a rewritten module, and gives the steps. The *reference* run uses the user's own module,
//! and gives the output that is judged. If the two outputs differ, that is a finding.
//!
//! Where the user's own module cannot run, a rewritten one without probes takes its place, and the trace says why.

mod capacity;
mod job;
mod modules;

use std::collections::HashMap;
use std::path::Path;
use std::time::Instant;

use lanescope_core::analysis::{self, BudgetSource, CaptureEnd, Findings, Outputs, StepLimit};
use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::base::limits::MIB;
use lanescope_core::engine::{Engine, PassOutcome};
use lanescope_core::kernel::Location;
use lanescope_core::scenario::{Dispatch, Scenario};
use lanescope_core::trace::{EngineKind, Machine, Reference, Trace};

use self::capacity::{Capacities, MAX_ATTEMPTS};
use self::job::{Job, JobOutput};
use self::modules::Modules;
use crate::build::Variant;
use crate::capabilities::{Capabilities, SIMULATOR_HELP};
use crate::connection::Connection;
use crate::control::{self, Hazards};
use crate::relocation::{self, Relocation};

const MATRIX_REMARK: &str = "the steps of cooperative matrices were computed with the device's ordinary arithmetic, \
    and its matrix units may round otherwise";

/// Runs the passes of one scenario on an open device.
pub struct Capture<'a> {
    connection: &'a mut Connection,
    modules: Modules,
    /// For each kernel that has run, the capacities that would have been enough for its last pass.
    expected_needs: HashMap<usize, Capacities>,
    /// How often each dispatch runs. More than once is only for timing it.
    pub repeats: u32,
    /// One for each pass that has run.
    pub timings: Vec<Timing>,
    /// How many pipelines the driver has compiled for the current pass.
    new_pipelines: u32,
    /// How long that took.
    compile_seconds: f64,
}

/// What one pass cost. The times on the device are known only if it ran more than once.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Timing {
    /// The time of the reference run on the device.
    pub plain_gpu_seconds: Option<f64>,
    /// The time of the probed run on the device.
    pub probed_gpu_seconds: Option<f64>,
    /// The time from sending the last probed dispatch until its steps are in the trace.
    pub capture_seconds: f64,
    /// The number of 32-bit values in those steps, over all lanes.
    pub lane_values: usize,
    /// How many pipelines the driver had to compile.
    pub new_pipelines: u32,
    /// The sum of the times to create them, which may overlap. A driver may leave some compiling for the first dispatch.
    pub compile_seconds: f64,
    /// The part of that which the pipeline of the reference run took.
    pub plain_compile_seconds: f64,
}

/// The last attempt at running a pass with probes.
struct ProbedRun {
    output: JobOutput,
    sent_at: Instant,
    /// Whether some records did not fit in their streams.
    overflowed: bool,
    /// The loop that ran out of budget, if one did.
    stopped_loop: Option<Location>,
    hazards: Hazards,
}

/// The run whose output is judged.
struct ReferenceRun {
    output: JobOutput,
    module: Reference,
}

impl<'a> Capture<'a> {
    /// Fails, before anything runs, if the device cannot run the scenario.
    pub fn new(connection: &'a mut Connection, scenario: &Scenario) -> Result<Self> {
        check_buffer_sizes(scenario, &connection.capabilities)?;
        let modules = Modules::new(scenario, &connection.capabilities, connection.choice.path)?;
        Ok(Self {
            connection,
            modules,
            expected_needs: HashMap::new(),
            repeats: 1,
            timings: Vec::new(),
            new_pipelines: 0,
            compile_seconds: 0.0,
        })
    }

    pub fn capabilities(&self) -> &Capabilities {
        &self.connection.capabilities
    }

    /// Writes every SPIR-V module of the run into a folder, for those who want to read or validate them.
    pub fn dump_spirv(&self, folder: &Path) -> Result<()> {
        self.modules.dump(folder)
    }

    /// How many loop iterations each thread may run.
    fn budget(&self, dispatch: &Dispatch) -> u32 {
        self.capabilities().iteration_cap().unwrap_or(u32::MAX).min(dispatch.limits.iterations)
    }

    fn run_job(&mut self, dispatch: &Dispatch, job: Job) -> Result<JobOutput> {
        let output = job.run(&mut self.connection.worker, dispatch, self.repeats)?;
        self.new_pipelines += u32::from(output.compile_seconds.is_some());
        self.compile_seconds += output.compile_seconds.unwrap_or(0.0);
        Ok(output)
    }

    /// Runs a pass with probes, and again with larger streams while the records do not fit.
    fn run_probed(&mut self, dispatch: &Dispatch) -> Result<ProbedRun> {
        let kernel = dispatch.pass().kernel;
        let debug_info = &dispatch.kernel().debug_info;
        let variant = Variant::recording(dispatch, self.capabilities());
        let module = self.modules.rewritten(dispatch.scenario, kernel, variant)?;
        let max_total = capacity::max_total(dispatch, self.capabilities())?;

        // A CPU driver does most of its compiling in the first dispatch, so it has nothing to gain.
        let compiles_ahead = !self.capabilities().on_cpu && !self.expected_needs.contains_key(&kernel);
        let mut upcoming = if compiles_ahead { self.modules.untouched_pipeline(kernel).cloned() } else { None };
        let mut needs = Capacities::first_guess(dispatch, self.expected_needs.remove(&kernel));
        let mut attempt = 1;
        loop {
            let is_at_limit = needs.total() > max_total;
            let capacities = needs.scaled_to_fit(max_total);
            let sent_at = Instant::now();
            let job = Job::rewritten(dispatch, &module, self.budget(dispatch), &capacities);
            let has_upcoming = upcoming.is_some();
            let output = match self.run_job(dispatch, job.followed_by(upcoming.take())) {
                // The driver may have crashed on the user's own module, which must not cost the steps.
                Err(error) if has_upcoming && error.kind() == ErrorKind::Device => {
                    log::warn!("trying again with one pipeline at a time, since {}", error.message());
                    self.connection.reopen(dispatch.limits.timeout, dispatch.progress)?;
                    continue;
                }
                result => result?,
            };

            let used = Capacities::used(control::stream_headers(&output.control, debug_info, dispatch.recorded.len()));
            let overflowed = used.exceed(&capacities);
            let stopped_loop = control::stopped_loop(&output.control);
            needs = used.with_margin(attempt);
            if overflowed {
                let pass = dispatch.pass_id;
                log::debug!("pass {pass} overflowed in attempt {attempt}: it had {capacities}, and needed {used}");
            }

            if !overflowed || is_at_limit || attempt == MAX_ATTEMPTS || stopped_loop.is_some() {
                self.expected_needs.insert(kernel, needs);
                let stopped_loop = stopped_loop.and_then(|index| module.loops.get(index).copied());
                let hazards = Hazards::read(&output.control, debug_info);
                return Ok(ProbedRun { output, sent_at, overflowed, stopped_loop, hazards });
            }
            attempt += 1;
        }
    }

    /// Runs a pass without probes. If that cannot be the user's own module, the trace is told why.
    fn run_reference(
        &mut self,
        dispatch: &Dispatch,
        hazards: &Hazards,
        trace: &mut Trace,
        findings: &Findings,
    ) -> Result<ReferenceRun> {
        let kernel = dispatch.pass().kernel;
        let reason = match self.modules.untouched(dispatch, hazards, findings) {
            Ok(untouched) => match self.run_job(dispatch, Job::untouched(dispatch, untouched)) {
                Ok(output) => return Ok(ReferenceRun { output, module: Reference::Untouched }),
                Err(error) => self.recover(dispatch, &error)?,
            },
            Err(reason) => reason,
        };
        log::debug!("the output of pass {} comes from a rewritten module, since {reason}", dispatch.pass_id);

        let module = self.modules.rewritten(dispatch.scenario, kernel, Variant::Plain)?;
        let job = Job::rewritten(dispatch, &module, self.budget(dispatch), &Capacities::default());
        let output = self.run_job(dispatch, job)?;
        trace.note_fallback(&dispatch.kernel().debug_info.entry, &reason);
        Ok(ReferenceRun { output, module: Reference::Rewritten })
    }

    /// Opens the device again after the user's own module has failed on it. Returns the reason for the trace.
    fn recover(&mut self, dispatch: &Dispatch, error: &Error) -> Result<String> {
        dispatch.progress.check()?;
        self.connection.reopen(dispatch.limits.timeout, dispatch.progress)?;

        let on_one_line = error.message().split_whitespace().collect::<Vec<_>>().join(" ");
        let reason = format!("the untouched one failed: {on_one_line}");
        self.modules.give_up_untouched(dispatch.pass().kernel, reason.clone());
        Ok(reason)
    }

    fn report_stopped_loop(&self, dispatch: &Dispatch, location: Location, findings: &mut Findings) {
        let budget = self.budget(dispatch);
        let set_by = if budget < dispatch.limits.iterations { BudgetSource::Driver } else { BudgetSource::User };
        findings.add_step_limit(&dispatch.kernel().debug_info, StepLimit { location, moment: None, budget, set_by });
    }
}

impl Engine for Capture<'_> {
    fn machine(&self) -> Machine {
        let device = self.capabilities();
        Machine {
            engine: EngineKind::Gpu,
            device: device.name.clone(),
            wave_size: device.wave_size_range.map_or(0, |sizes| sizes.max),
            live_lanes: None,
            lane_order: None,
            schedule: None,
        }
    }

    fn run(&mut self, dispatch: &mut Dispatch, trace: &mut Trace, findings: &mut Findings) -> Result<PassOutcome> {
        if dispatch.pass().workgroup_count() == 0 {
            self.timings.push(Timing::default());
            return Ok(PassOutcome::default());
        }
        let mut probed = self.run_probed(dispatch)?;
        let end =
            PassOutcome { stopped: probed.stopped_loop.is_some(), cut: probed.overflowed, ..PassOutcome::default() };

        if !dispatch.kernel().requirements.matrix_products.is_empty()
            && !trace.about.remarks.contains(&MATRIX_REMARK.into())
        {
            trace.about.remarks.push(MATRIX_REMARK.into());
        }
        let first_step = trace.len();
        let lane_values = probed.output.steps.word_count();
        update_wave_size(dispatch, &probed.output.control, trace);
        trace.steps.append(std::mem::take(&mut probed.output.steps));
        let capture_seconds = probed.sent_at.elapsed().as_secs_f64();

        let capture_end = if end.stopped || end.cut { CaptureEnd::Truncated } else { CaptureEnd::Complete };
        analysis::replay_capture(dispatch, trace, first_step, capture_end, findings);

        // A module without probes has no budget, so it would hang in a loop that did not end.
        let mut reference = if let Some(location) = probed.stopped_loop {
            self.report_stopped_loop(dispatch, location, findings);
            trace.note_fallback(&dispatch.kernel().debug_info.entry, "a loop did not end");
            None
        } else {
            Some(self.run_reference(dispatch, &probed.hazards, trace, findings)?)
        };

        self.timings.push(Timing {
            plain_gpu_seconds: reference.as_ref().and_then(|run| run.output.gpu_seconds),
            probed_gpu_seconds: probed.output.gpu_seconds,
            capture_seconds,
            lane_values,
            new_pipelines: std::mem::take(&mut self.new_pipelines),
            compile_seconds: std::mem::take(&mut self.compile_seconds),
            plain_compile_seconds: reference.as_ref().and_then(|run| run.output.compile_seconds).unwrap_or(0.0),
        });
        if let Some(reference) = &mut reference {
            restore_addresses(&mut reference.output, &probed.output);
        }
        compare_and_keep_outputs(dispatch, &probed, reference.as_ref(), findings);
        Ok(end)
    }
}

fn check_buffer_sizes(scenario: &Scenario, device: &Capabilities) -> Result<()> {
    for (buffer, contents) in scenario.resources.iter().zip(&scenario.contents) {
        let bytes = contents.len() as u64;
        if bytes > device.max_buffer_bytes {
            let max_mib = device.max_buffer_bytes / MIB;
            let message =
                format!("`{}` has {} MiB, and {} binds at most {max_mib}", buffer.name, bytes / MIB, device.name);
            return Err(Error::of_kind(ErrorKind::Limit, message).help(SIMULATOR_HELP));
        }
    }
    Ok(())
}

/// Gives the trace the largest wave size that a recorded thread has had. A driver may choose one for each kernel.
fn update_wave_size(dispatch: &Dispatch, control: &[u32], trace: &mut Trace) {
    let headers = control::stream_headers(control, &dispatch.kernel().debug_info, dispatch.recorded.len());
    let Some(size) = headers.iter().map(|header| header.wave_size).max() else { return };
    // Until there are steps, the trace has the largest size that the device could choose.
    trace.machine.wave_size = if trace.steps.is_empty() { size } else { size.max(trace.machine.wave_size) };
}

/// Turns the device's addresses in an output back into the scenario's. Data can look like one of the former, so only
/// those buffers are searched in which the probed run left one of the latter.
fn restore_addresses(output: &mut JobOutput, probed: &JobOutput) {
    let reversed: Vec<Relocation> = output.relocations.iter().map(|relocation| relocation.reversed()).collect();
    for (written, with_probes) in output.written.iter_mut().zip(&probed.written) {
        if relocation::has_address(&with_probes.contents, &output.relocations) {
            relocation::relocate(&mut written.contents, &reversed);
        }
    }
}

/// Compares what the two runs wrote, and keeps the output of the reference run for the next pass. Without a reference
/// run, the output of the probed one is kept.
fn compare_and_keep_outputs(
    dispatch: &mut Dispatch,
    probed: &ProbedRun,
    reference: Option<&ReferenceRun>,
    findings: &mut Findings,
) {
    let judged_output = reference.map_or(&probed.output, |run| &run.output);
    for (judged, with_probes) in judged_output.written.iter().zip(&probed.output.written) {
        // A buffer on the device may have padding at its end.
        let size = dispatch.contents[judged.resource.index()].len();
        let outputs = Outputs {
            buffer: judged.resource,
            unprobed: &judged.bytes()[..size],
            probed: &with_probes.bytes()[..size],
            reference: reference.map_or(Reference::Rewritten, |run| run.module),
            overrun: probed.hazards.any_overrun(),
        };
        analysis::compare_builds(dispatch, &outputs, findings);
        dispatch.contents[judged.resource.index()].copy_from_slice(&judged.bytes()[..size]);
    }
}
