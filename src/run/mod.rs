//! From a file to a trace. The window, the commands and the library API all come through here.

pub mod choices;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

pub use crate::lessons::locate;
use lanescope_compile::Compiler;
use lanescope_core::base::error::{Error, Result, bail};
use lanescope_core::base::progress::Progress;
use lanescope_core::files::{FilePath, Files};
pub use lanescope_core::run::{CheckedRun, EngineChoice, Options, Recorded, check, saved_trace};
use lanescope_core::run::{execute, simulate};
use lanescope_core::scenario::Scenario;
use lanescope_core::sim::Programs;
use lanescope_core::trace::Trace;
use lanescope_gpu::{Capture, Gpu, Timing};

/// Keeps compiled kernels and the open device from one run to the next.
pub struct Runner {
    compiler: Compiler,
    pub gpu: Gpu,
    /// Of the passes of the last capture.
    pub timings: Vec<Timing>,
}

impl Runner {
    /// `helper` is the `lanescope` binary, which serves as the child process. Without it there is no GPU.
    pub fn new(helper: Option<PathBuf>) -> Self {
        Self { compiler: Compiler::new(helper.clone()), gpu: Gpu::new(helper), timings: Vec::new() }
    }

    pub fn load(
        &mut self,
        origin: &FilePath,
        files: &Files,
        options: &Options,
        progress: &Progress,
    ) -> Result<Scenario> {
        lanescope_core::run::load(origin, files, options, &mut self.compiler, progress)
    }

    /// Runs a file, or reads it if it is a saved trace.
    pub fn open(&mut self, origin: &FilePath, files: &Files, options: &Options, progress: &Progress) -> Result<Trace> {
        if let Some(path) = saved_trace(origin) {
            progress.report(format!("Reading {}", origin.short_name()));
            return Trace::open(path, options.limits.saved_trace_bytes());
        }
        let scenario = self.load(origin, files, options, progress)?;
        self.run(&scenario, options, progress)
    }

    pub fn run(&mut self, scenario: &Scenario, options: &Options, progress: &Progress) -> Result<Trace> {
        options.check_against(scenario)?;
        let reason = match (options.engine, options.simulator_only()) {
            (EngineChoice::Sim, _) => None,
            (EngineChoice::Gpu, Some(option)) => {
                bail!("{option} is a setting of the simulator, and cannot go with --engine gpu")
            }
            (EngineChoice::Auto, Some(option)) => Some(format!("{option} is a setting of the simulator")),
            (engine, None) => match self.capture(scenario, options, progress)? {
                Ok(trace) => return Ok(trace),
                Err(obstacle) if engine == EngineChoice::Gpu => return Err(obstacle),
                Err(obstacle) => Some(obstacle.message().into()),
            },
        };
        let mut trace = simulate(scenario, &Programs::new(scenario)?, options, progress)?;
        trace.about.remarks.splice(0..0, reason.map(|reason| format!("simulated, since {reason}")));
        let for_gpu = [options.dump_spirv.as_ref().map(|_| "--dump-spirv"), options.timed_repeats.map(|_| "--time")];
        let unused = for_gpu.into_iter().flatten().map(|option| format!("{option} has no effect on the simulator"));
        trace.about.remarks.extend(unused);
        Ok(trace)
    }

    /// The inner error is an obstacle that the simulator does not have; the outer one is a run that failed.
    fn capture(&mut self, scenario: &Scenario, options: &Options, progress: &Progress) -> Result<Result<Trace>> {
        let prepared =
            self.gpu.open(&options.gpu, options.limits.timeout, progress).and_then(|open| Capture::new(open, scenario));
        progress.check()?;
        let mut capture = match prepared {
            Ok(capture) => capture,
            Err(error) if options.gpu.device.is_some() => return Err(error),
            Err(obstacle) => return Ok(Err(obstacle)),
        };
        let (device, about) = (capture.capabilities().clone(), &scenario.about);
        let obstacle = |has: &str, size_fits: &dyn Fn(u32) -> bool| match options.wave_size {
            Some(wanted) if !size_fits(wanted) => Some(format!("{} runs {has}, not wave {wanted}", device.name)),
            None if options.engine == EngineChoice::Auto
                && !about.wave_sizes.is_empty()
                && !about.wave_sizes.iter().any(|size| size_fits(*size)) =>
            {
                let sizes: Vec<String> = about.wave_sizes.iter().map(u32::to_string).collect();
                Some(format!("{} runs {has}, and the file is written for wave {}", device.name, sizes.join(" or ")))
            }
            _ => None,
        };
        let refusal = |cause: String| Ok(Err(Error::new(cause).help("--engine sim has every wave size")));
        if let Some(cause) = obstacle(&device.waves(), &|size| {
            device.wave_sizes.is_some_and(|(least, most)| (least..=most).contains(&size))
        }) {
            return refusal(cause);
        }
        // Where a kernel has `[WaveSize]`, no choice of engine lets it run at another size.
        if let Some((least, most)) = device.wave_sizes
            && (least..=most).all(|size| !size.is_power_of_two() || scenario.check_wave_size(size).is_err())
            && let Err(error) = scenario.check_wave_size(most)
        {
            return Ok(Err(error.help("--engine sim has every wave size")));
        }
        capture.repeats = options.timed_repeats.unwrap_or(1);
        let trace = execute(&mut capture, scenario, options, progress);
        options.dump_spirv.iter().try_for_each(|folder| capture.dump(folder))?;
        self.timings = std::mem::take(&mut capture.timings);
        // A device with several sizes picks one as it compiles.
        let trace = trace?;
        let chosen = trace.machine.wave_size;
        if let Err(error) = scenario.check_wave_size(chosen) {
            return Ok(Err(error.help("--engine sim has every wave size")));
        }
        obstacle(&format!("this kernel at wave {chosen}"), &|size| size == chosen).map_or(Ok(Ok(trace)), refusal)
    }
}
