//! Loads files, and chooses the engine that runs them.

use std::path::{Path, PathBuf};

use lanescope_compile::Compiler;
use lanescope_core::base::error::{Result, bail};
use lanescope_core::base::progress::Progress;
use lanescope_core::files::{FilePath, Files};
use lanescope_core::run::{self, EngineChoice, Options, saved_trace};
use lanescope_core::scenario::Scenario;
use lanescope_core::sim::Programs;
use lanescope_core::trace::Trace;
use lanescope_gpu::{Gpu, Timing};

use super::capture::{CaptureOutcome, capture};

/// Runs files. It keeps the compiled kernels and the open device from one run to the next.
pub struct Runner {
    pub compiler: Compiler,
    pub gpu: Gpu,
    /// How long each pass of the last capture took.
    pub timings: Vec<Timing>,
    /// Whether [`Self::open`] simulates a file again to explain a wrong output.
    pub explains_outputs: bool,
}

impl Runner {
    /// `executable` is the `lanescope` binary, which is started again as a child process to drive the GPU and to
    /// supervise compilers. Without it there is no GPU.
    pub fn new(executable: Option<PathBuf>) -> Self {
        Self {
            compiler: Compiler::new(executable.clone()),
            gpu: Gpu::new(executable),
            timings: Vec::new(),
            explains_outputs: false,
        }
    }

    /// Reads a file and compiles its kernels.
    pub fn load(&mut self, file: &FilePath, files: &Files, options: &Options, progress: &Progress) -> Result<Scenario> {
        run::load(file, files, options, &mut self.compiler, progress)
    }

    /// Reads as much of a file that was refused as it takes to edit its inputs. A shader that failed to compile is not
    /// tried again.
    #[cfg(feature = "gui")]
    pub fn load_leniently(
        &self,
        file: &FilePath,
        files: &Files,
        options: &Options,
        progress: &Progress,
    ) -> Result<lanescope_core::scenario::Loaded> {
        run::load_leniently(file, files, options, &mut self.compiler.cached_only(), progress)
    }

    /// Loads and runs a file, or reads it if it is a saved trace.
    pub fn open(&mut self, file: &FilePath, files: &Files, options: &Options, progress: &Progress) -> Result<Trace> {
        if let Some(path) = saved_trace(file) {
            progress.report(format!("Reading {}", file.short_name()));
            return read_trace(path, options);
        }
        let scenario = self.load(file, files, options, progress)?;
        let mut trace = self.run(&scenario, options, progress)?;
        if self.explains_outputs {
            run::explain_outputs(&scenario, options, &mut trace, progress)?;
        }
        Ok(trace)
    }

    /// Runs a scenario on the engine that the options ask for. The automatic choice tries the GPU first.
    pub fn run(&mut self, scenario: &Scenario, options: &Options, progress: &Progress) -> Result<Trace> {
        options.check_against(scenario)?;
        if options.engine == EngineChoice::Sim {
            return simulate(scenario, options, progress);
        }

        let needs_gpu = options.engine == EngineChoice::Gpu;
        if let Some(flag) = options.simulator_only() {
            if needs_gpu {
                bail!("{flag} is a setting of the simulator, and cannot go with --engine gpu");
            }
            return simulate_instead(scenario, options, progress, &format!("{flag} is a setting of the simulator"));
        }

        match capture(&mut self.gpu, scenario, options, progress, &mut self.timings)? {
            CaptureOutcome::Captured(trace) => Ok(*trace),
            CaptureOutcome::Unsuitable(obstacle) if needs_gpu => Err(obstacle),
            CaptureOutcome::Unsuitable(obstacle) => simulate_instead(scenario, options, progress, obstacle.message()),
        }
    }
}

/// Reads a saved trace, and holds its findings to the options' rules.
pub fn read_trace(path: &Path, options: &Options) -> Result<Trace> {
    let mut trace = Trace::open(path, options.limits.saved_trace_bytes())?;
    trace.judge_again(&options.overrides.policy);
    Ok(trace)
}

/// Simulates a scenario, with a remark on each option that is meant for the GPU.
fn simulate(scenario: &Scenario, options: &Options, progress: &Progress) -> Result<Trace> {
    let programs = Programs::new(scenario)?;
    let mut trace = run::simulate(scenario, &programs, options, progress)?;
    if options.dump_spirv.is_some() {
        trace.about.remarks.push("--dump-spirv has no effect on the simulator".into());
    }
    if options.timed_repeats.is_some() {
        trace.about.remarks.push("--time has no effect on the simulator".into());
    }
    Ok(trace)
}

/// Simulates a scenario for which the GPU was the first choice, and says why in the trace's first remark.
fn simulate_instead(scenario: &Scenario, options: &Options, progress: &Progress, reason: &str) -> Result<Trace> {
    log::debug!("using the simulator, since {reason}");
    let mut trace = simulate(scenario, options, progress)?;
    trace.about.remarks.insert(0, format!("simulated, since {reason}"));
    Ok(trace)
}
