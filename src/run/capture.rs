//! Tries to run a scenario on the GPU.

use lanescope_core::base::error::{Error, Result};
use lanescope_core::base::progress::Progress;
use lanescope_core::run::{Options, execute};
use lanescope_core::scenario::Scenario;
use lanescope_core::trace::Trace;
use lanescope_gpu::{Capture, Gpu, Timing};

use super::wave_sizes::{check_chosen_size, check_device_sizes};

/// What came of an attempt to capture a scenario.
pub enum CaptureOutcome {
    Captured(Box<Trace>),
    /// There is no device, or it lacks a feature or a wave size. The simulator has no such obstacle.
    Unsuitable(Error),
}

/// Captures a scenario, and sets `timings` to those of its passes.
///
/// An error is a run that failed, such as one that lost its device. The simulator should not hide that.
pub fn capture(
    gpu: &mut Gpu,
    scenario: &Scenario,
    options: &Options,
    progress: &Progress,
    timings: &mut Vec<Timing>,
) -> Result<CaptureOutcome> {
    let opened = gpu.open(&options.gpu, options.limits.timeout, progress);
    let prepared = opened.and_then(|device| Capture::new(device, scenario));
    progress.check()?;
    let mut engine = match prepared {
        Ok(engine) => engine,
        // A user who names a device wants that device.
        Err(error) if options.gpu.device.is_some() => return Err(error),
        Err(obstacle) => return Ok(CaptureOutcome::Unsuitable(obstacle)),
    };
    if let Err(obstacle) = check_device_sizes(engine.capabilities(), scenario, options) {
        return Ok(CaptureOutcome::Unsuitable(obstacle));
    }

    engine.repeats = options.timed_repeats.unwrap_or(1);
    let result = execute(&mut engine, scenario, options, progress);
    // The modules are written even after a failure, which is when they are most wanted.
    if let Some(folder) = &options.dump_spirv {
        engine.dump_spirv(folder)?;
    }
    *timings = std::mem::take(&mut engine.timings);
    let trace = result?;

    match check_chosen_size(engine.capabilities(), trace.machine.wave_size, scenario, options) {
        Ok(()) => Ok(CaptureOutcome::Captured(Box::new(trace))),
        Err(obstacle) => Ok(CaptureOutcome::Unsuitable(obstacle)),
    }
}
