//! `lanescope diff`

use std::path::Path;

use serde_json::json;

use super::arguments::Diff;
use super::{Session, Status, with_progress};
use crate::run::{EngineChoice, Options, locate, saved_trace};
use lanescope_core::analysis::{Comparison, compare};
use lanescope_core::base::error::{Error, Result, counted};
use lanescope_core::report::text::quote;
use lanescope_core::trace::{EngineKind, Trace};

fn to_json(comparison: &Comparison, traces: [&Trace; 2]) -> serde_json::Value {
    let side = |side: usize| {
        let (trace, found) = (traces[side], comparison.first.as_ref().map(|difference| &difference.sides[side]));
        let mut report = json!({ "file": trace.about.file, "engine": trace.machine.engine, "wave_size": trace.machine.wave_size, "value": found.map(|found| &found.text) });
        if let Some((step, lane)) = found.and_then(|found| found.step).map(|(index, lane)| (trace.step(index), lane)) {
            let place = [
                ("step", step.index.0),
                ("pass", step.wave.pass.0),
                ("wave", step.wave.number),
                ("lane", lane.0),
                ("line", step.site.at.line),
            ];
            place.into_iter().for_each(|(key, value)| report[key] = value.into());
            (report["workgroup"], report["thread"]) =
                (json!(trace.passes[step.wave.pass].workgroup_at(step.wave.workgroup)), json!(step.wave.thread(lane)));
        }
        report
    };
    let what = comparison.first.as_ref().map(|difference| &difference.what);
    json!({ "same": what.is_none(), "what": what, "steps_compared": comparison.steps, "a": side(0), "b": side(1), "notes": comparison.remarks })
}

impl Session<'_> {
    /// A saved trace comes first, so that the other file can be run as it was.
    fn both(&mut self, a: &Path, b: Option<&Path>, options: Options) -> Result<[Trace; 2]> {
        let is_saved = |file: &Path| locate(file).map(|origin| saved_trace(&origin).is_some());
        let Some(b) = b else {
            if is_saved(a)? {
                return Err(Error::new("a saved trace needs a second file to be compared with"));
            }
            let captured = self.open(a, &Options { engine: EngineChoice::Gpu, ..options.clone() })?;
            let simulated = self.open(
                a,
                &Options { engine: EngineChoice::Sim, wave_size: Some(captured.machine.wave_size), ..options },
            )?;
            return Ok([captured, simulated]);
        };
        let swapped = is_saved(b)?;
        let first = self.read_or_run(if swapped { b } else { a }, &options)?;
        let second = self.read_or_run(if swapped { a } else { b }, &options.like(&first))?;
        Ok(if swapped { [second, first] } else { [first, second] })
    }

    pub(super) fn diff(&mut self, arguments: Diff) -> Result<Status> {
        let [a, b] = self.both(&arguments.a, arguments.b.as_deref(), arguments.running.into())?;
        let comparison = with_progress(|progress| {
            progress.report("Comparing".into());
            compare(&a, &b, arguments.tolerance)
        });
        let traces = [&a, &b];
        if arguments.json {
            writeln!(self.out, "{}", to_json(&comparison, traces))?;
            return Ok(Status::of(comparison.first.is_none()));
        }
        let names = match (a.machine.engine, b.machine.engine) {
            (EngineKind::Gpu, EngineKind::Sim) => ["GPU", "simulator"],
            (EngineKind::Sim, EngineKind::Gpu) => ["simulator", "GPU"],
            _ => ["A", "B"],
        };
        let files = [&arguments.a, arguments.b.as_ref().unwrap_or(&arguments.a)];
        for ((name, file), trace) in names.iter().zip(files).zip(traces) {
            writeln!(self.out, "{name}: {} · {}", file.display(), trace.machine)?;
        }
        comparison.remarks.iter().try_for_each(|remark| writeln!(self.out, "note: {remark}"))?;
        let Some(difference) = comparison.first else {
            writeln!(self.out, "The traces agree in all {}, and in their outputs.", counted(comparison.steps, "step"))?;
            return Ok(Status::Well);
        };
        writeln!(self.out, "\nThey part in {}.", difference.what)?;
        for (side, trace) in traces.into_iter().enumerate() {
            write!(self.out, "  {}: {}", names[side], difference.sides[side].text)?;
            if let Some((place, (index, _))) = difference.place(side, trace).zip(difference.sides[side].step) {
                let (file, line) = (trace.step(index).file(), trace.step(index).site.at.line);
                write!(self.out, ", at {place}\n{}", quote(line, file.line(line), None))?;
            }
            writeln!(self.out)?;
        }
        Ok(Status::Faulty)
    }
}
