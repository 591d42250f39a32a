//! From a file to a trace. The window, the commands and the library API all come through here.

mod check;
mod options;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub use self::check::{Checked, CheckedRun, check, output_difference};
pub use self::options::{EngineChoice, Options, Recorded};
use crate::analysis::Findings;
use crate::compile::{self, Compiler};
use crate::engine::{Engine, Work};
use crate::error::{Error, Result, bail};
use crate::gpu::{Capture, Gpu, Timing};
use crate::lessons;
use crate::limits::MIB;
use crate::progress::Progress;
use crate::scenario::{self, Scenario};
use crate::sim::{Programs, Simulator};
use crate::source::{Files, Origin};
use crate::trace::{self, EngineKind, Trace};

/// A path, or else the name of a lesson.
pub fn locate(file: &Path) -> Result<Origin> {
    if file.is_dir() && lessons::origin(&file.to_string_lossy()).is_none() {
        bail!("{} is a folder; name a scenario, a shader or a trace in it", file.display());
    }
    match lessons::origin(&file.to_string_lossy()).filter(|_| !file.is_file()) {
        Some(lesson) => Ok(lesson),
        None if file.exists() => Ok(Origin::Disk(file.into())),
        None if file.extension().is_some() || file.components().count() > 1 => {
            bail!("cannot read {}: there is no such file", file.display())
        }
        None => Err(Error::new(format!("`{}` is neither a file nor a lesson", file.display()))
            .suggest(&file.to_string_lossy(), lessons::names())),
    }
}

/// The file, if it is a saved trace.
pub fn saved_trace(origin: &Origin) -> Option<&Path> {
    if let Origin::Disk(path) = origin {
        Some(path.as_path()).filter(|_| origin.extension() == trace::EXTENSION)
    } else {
        None
    }
}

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

    pub fn load(&mut self, origin: &Origin, files: &Files, options: &Options, progress: &Progress) -> Result<Scenario> {
        if saved_trace(origin).is_some() {
            return Err(Error::new(format!("{} is a saved trace, which cannot be run again", origin.name()))
                .help("name its scenario or shader"));
        }
        files.keep_to(options.limits);
        let context = compile::Context { files, limits: &options.limits, progress };
        scenario::load(origin, &options.overrides, &mut self.compiler, &context)
    }

    /// Runs a file, or reads it if it is a saved trace.
    pub fn open(&mut self, origin: &Origin, files: &Files, options: &Options, progress: &Progress) -> Result<Trace> {
        if let Some(path) = saved_trace(origin) {
            progress.report(format!("Reading {}", origin.short_name()));
            return Trace::open(path, options.limits.saved_trace_bytes());
        }
        let scenario = self.load(origin, files, options, progress)?;
        self.run(&scenario, options, progress)
    }

    pub fn run(&mut self, scenario: &Scenario, options: &Options, progress: &Progress) -> Result<Trace> {
        if options.recorded != Recorded::NONE && scenario.passes.iter().all(|pass| options.recorded.of(pass).is_empty())
        {
            let [x, y, z] =
                scenario.passes.iter().max_by_key(|pass| pass.workgroup_count()).map_or([0; 3], |pass| pass.workgroups);
            return Err(
                Error::new("no pass has that workgroup").help(format!("the largest has {x}×{y}×{z}, counted from 0"))
            );
        }
        if let Some(size) = options.wave_size {
            scenario.check_wave_size(size)?;
        }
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
        let (device, about) = (capture.abilities().clone(), &scenario.about);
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

pub fn simulate(scenario: &Scenario, programs: &Programs, options: &Options, progress: &Progress) -> Result<Trace> {
    let settings = options.simulated(&scenario.about)?;
    scenario.check_wave_size(settings.wave_size)?;
    execute(&mut Simulator { programs, settings }, scenario, options, progress)
}

fn execute(engine: &mut dyn Engine, scenario: &Scenario, options: &Options, progress: &Progress) -> Result<Trace> {
    let (mut trace, mut findings, mut contents) =
        (Trace::new(scenario, engine.machine()), Findings::default(), scenario.contents.clone());
    let (limits, mut remembered) = (&options.limits, 0);
    for (index, pass) in scenario.passes.iter().enumerate() {
        let entry = &scenario.kernels[pass.kernel].outline.entry;
        progress.report(match scenario.passes.len() {
            1 => format!("Running {entry}"),
            passes => format!("Running {entry}, pass {} of {passes}", index + 1),
        });
        pass.prepare(&mut contents);
        let mut recorded = if trace.cut.is_some() { 0..0 } else { options.recorded.of(pass) };
        if trace.cut.is_none() && options.recorded != Recorded::NONE {
            // The first contents are within the limit on buffers.
            remembered += trace.remember(index, &contents) * u64::from(index > 0);
        }
        let room = limits.trace_bytes.saturating_sub(trace.steps.bytes() + remembered);
        let full = room == 0 && !std::mem::take(&mut recorded).is_empty();
        let mut work = Work { scenario, index, contents: &mut contents, recorded, room, limits, progress };
        let end = engine.run(&mut work, &mut trace, &mut findings)?;
        if end.cut || full {
            let cause = match end.stopped {
                true => "the kernel did not end".into(),
                false => {
                    let device =
                        if trace.machine.engine == EngineKind::Gpu { "what the device can bind, or " } else { "" };
                    format!("it reached {device}its limit of {} MiB (--max-trace-mib)", limits.trace_bytes / MIB)
                }
            };
            trace.cut = Some(format!("the trace is cut after {} steps, in pass {index}: {cause}", trace.len()));
        }
        if end.stopped {
            break;
        }
    }
    trace.finish(&contents);
    (trace.verdict, trace.findings) = (scenario.judge(&contents), findings.finish());
    if !scenario.about.claims(trace.machine.wave_size) {
        trace.about.remarks.push(format!("the file is not written for wave {}", trace.machine.wave_size));
    }
    Ok(trace)
}
