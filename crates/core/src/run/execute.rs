//! Runs the passes of a scenario, one after another, on an engine.

use super::{Options, Recorded};
use crate::analysis::Findings;
use crate::base::error::Result;
use crate::base::limits::MIB;
use crate::base::progress::Progress;
use crate::engine::Engine;
use crate::scenario::PassId;
use crate::scenario::{Dispatch, Scenario};
use crate::sim::{Programs, Simulator};
use crate::trace::{EngineKind, Trace};

pub fn simulate(scenario: &Scenario, programs: &Programs, options: &Options, progress: &Progress) -> Result<Trace> {
    let settings = options.simulated(&scenario.about)?;
    scenario.check_wave_size(settings.wave_size)?;
    execute(&mut Simulator { programs, settings }, scenario, options, progress)
}

pub fn execute(engine: &mut dyn Engine, scenario: &Scenario, options: &Options, progress: &Progress) -> Result<Trace> {
    let (mut trace, mut findings, mut contents) =
        (Trace::new(scenario, engine.machine()), Findings::default(), scenario.contents.clone());
    let (limits, mut remembered) = (&options.limits, 0);
    for (index, pass) in scenario.passes.iter().enumerate() {
        let entry = &scenario.kernels[pass.kernel].debug_info.entry;
        progress.report(match scenario.passes.len() {
            1 => format!("Running {entry}"),
            passes => format!("Running {entry}, pass {} of {passes}", index + 1),
        });
        pass.prepare(&mut contents);
        let mut recorded = if trace.cut.is_some() { 0..0 } else { options.recorded.of(pass) };
        if trace.cut.is_none() && options.recorded != Recorded::NONE {
            // The first contents are within the limit on buffers.
            remembered += trace.snapshot_buffers(PassId::new(index), &contents) * u64::from(index > 0);
        }
        let room = limits.trace_bytes.saturating_sub(trace.steps.bytes() + remembered);
        let full = room == 0 && !std::mem::take(&mut recorded).is_empty();
        let mut dispatch =
            Dispatch { scenario, index: PassId::new(index), contents: &mut contents, recorded, room, limits, progress };
        let end = engine.run(&mut dispatch, &mut trace, &mut findings)?;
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
