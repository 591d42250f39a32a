//! Runs a scenario again to explain a wrong output. A run whose output is not wrong costs nothing here.
//!
//! | Question | The runs that answer it |
//! |---|---|
//! | Which line wrote the value, if any did? | The same run, with a watcher |
//! | Is the dispatch too small? | One with another workgroup along an axis |
//! | Does another wave size or schedule give the right output? | One for each that can make a difference |
//! | Where do the two part? | Both, recording the workgroup that wrote the value, and then those that it read from |

mod parting;
mod reruns;
mod right_run;
mod unwritten;

use self::reruns::Reruns;
use super::check::CheckResults;
use super::options::Options;
use super::second_opinion::is_too_large_to_simulate;
use crate::analysis::BufferOffset;
use crate::analysis::outputs::{WriteWatcher, Writes, captured_writer};
use crate::base::error::{ErrorKind, Result};
use crate::base::progress::Progress;
use crate::scenario::{Mismatch, Outcome, PassId, Provenance, Scenario, WrongValues};
use crate::sim::Programs;
use crate::trace::{EngineKind, Explanation, Finding, FindingKind, Trace};
use crate::values::scalar::Scalar;

/// A capture is simulated for at most this many steps, since a GPU may have run far more than the simulator can.
const MAX_STEPS_FOR_CAPTURE: u64 = 30_000_000;
const TOO_LONG: &str = "this run would take long; `--engine sim` runs it all the same";
/// A float of a simulation is the same as that of a capture if they are this close.
const TOLERANCE: f64 = 1e-4;

/// Gives a trace with a wrong output its `unwritten-output` findings and, unless it has an error, its explanation.
pub fn explain_outputs(scenario: &Scenario, options: &Options, trace: &mut Trace, progress: &Progress) -> Result<()> {
    let wants_explanation = needs_explanation(trace);
    if !wants_explanation && !unwritten::is_possible(scenario, trace) {
        return Ok(());
    }
    let (findings, explanation) = investigate(scenario, options, trace, progress, |inquiry| {
        let findings = match inquiry {
            Ok(inquiry) => unwritten::findings(inquiry)?,
            Err(_) => Vec::new(),
        };
        let explanation = if wants_explanation { Some(explain(trace, inquiry, &[])?) } else { None };
        Ok((findings, explanation))
    })?;
    trace.add_findings(findings);
    trace.explanation = explanation;
    Ok(())
}

/// Does the first half of [`explain_outputs`].
pub fn find_unwritten_outputs(
    scenario: &Scenario,
    options: &Options,
    trace: &mut Trace,
    progress: &Progress,
) -> Result<()> {
    if unwritten::is_possible(scenario, trace) {
        let findings = investigate(scenario, options, trace, progress, |inquiry| {
            inquiry.map_or(Ok(Vec::new()), unwritten::findings)
        })?;
        trace.add_findings(findings);
    }
    Ok(())
}

/// Does the second half of [`explain_outputs`]. The `known` runs of the same scenario are not made again.
pub fn explanation_of(
    scenario: &Scenario,
    options: &Options,
    trace: &Trace,
    known: &[&Trace],
    progress: &Progress,
) -> Result<Option<Explanation>> {
    if !needs_explanation(trace) {
        return Ok(None);
    }
    investigate(scenario, options, trace, progress, |inquiry| explain(trace, inquiry, known).map(Some))
}

/// Explains the first claimed run of a check that needs it.
pub fn explain_check(scenario: &Scenario, results: &mut CheckResults, progress: &Progress) -> Result<()> {
    let Some(first) = results.runs.iter().position(|run| run.claimed && needs_explanation(&run.trace)) else {
        return Ok(());
    };
    let known: Vec<&Trace> = results.runs.iter().map(|run| &run.trace).collect();
    let run = &results.runs[first];
    results.runs[first].trace.explanation = explanation_of(scenario, &run.options, &run.trace, &known, progress)?;
    Ok(())
}

/// Whether the output is wrong, and no error may be the cause.
pub fn needs_explanation(trace: &Trace) -> bool {
    !trace.verdict.mismatches.is_empty() && errors(trace).next().is_none() && !trace.was_stopped()
}

/// A warning that is denied says no more about the output than any other warning.
fn errors(trace: &Trace) -> impl Iterator<Item = &Finding> {
    trace.errors().filter(|error| error.denied_by().is_none())
}

/// A run with a wrong output, and a simulation of it that was watched for writes to the wrong values.
struct Inquiry<'a> {
    trace: &'a Trace,
    wrong: WrongValues,
    reruns: Reruns<'a>,
    /// The options that repeat the simulation.
    options: Options,
    simulation: Trace,
    watcher: WriteWatcher,
}

/// Makes the inquiry, and gives it to `ask`. In its place a capture may get the reason why it cannot be simulated.
fn investigate<T>(
    scenario: &Scenario,
    options: &Options,
    trace: &Trace,
    progress: &Progress,
    ask: impl FnOnce(Result<&Inquiry, &str>) -> Result<T>,
) -> Result<T> {
    progress.report("Explaining the wrong output".into());
    let is_capture = trace.machine.engine == EngineKind::Gpu;
    if is_capture && is_too_large_to_simulate(trace) {
        return ask(Err(TOO_LONG));
    }
    let programs = match Programs::new(scenario) {
        Ok(programs) => programs,
        Err(error) => return ask(Err(error.message())),
    };
    let reruns = Reruns { scenario, programs: &programs, progress: progress.silenced() };
    let options = reruns::options_for(&trace.machine, options);

    let wrong = scenario.wrong_values(&trace.verdict, |buffer| trace.output(buffer));
    let mut watcher = WriteWatcher::new(trace, &wrong, progress);
    if is_capture {
        watcher.max_steps = MAX_STEPS_FOR_CAPTURE;
    }
    let simulation = reruns.watch(&options, &mut watcher);
    progress.check()?;
    match simulation {
        Ok(simulation) if simulation.was_stopped() => ask(Err("a loop does not end there")),
        Ok(simulation) => ask(Ok(&Inquiry { trace, wrong, reruns, options, simulation, watcher })),
        Err(error) if error.kind() == ErrorKind::Cancelled => ask(Err(TOO_LONG)),
        Err(error) => ask(Err(error.message())),
    }
}

impl Inquiry<'_> {
    fn is_of_capture(&self) -> bool {
        self.trace.machine.engine == EngineKind::Gpu
    }

    /// Whether the simulation ends with the same number in a place as the run that is explained.
    fn agrees_on(&self, place: BufferOffset) -> bool {
        let layout = &self.trace.resources[place.buffer].layout;
        let scalar = layout.scalar_at(place.offset).unwrap_or(Scalar::U32);
        let read = |trace: &Trace| scalar.read(trace.output(place.buffer), place.offset as usize);
        read(self.trace).matches(read(&self.simulation), TOLERANCE)
    }

    /// The first wrong value that a kernel wrote, as an index into the mismatches, with its writes.
    fn first_written(&self) -> Option<(usize, &Writes)> {
        let (&buffer, writes) = self.watcher.buffers.iter().find_map(|(id, seen)| Some((id, seen.lowest.as_ref()?)))?;
        let offsets = &self.wrong[&buffer];
        let offset = offsets[offsets.partition_point(|&offset| offset <= writes.last.offset).checked_sub(1)?];
        let is_it = |wrong: &Mismatch| wrong.resource == buffer && wrong.offset == offset;
        Some((self.trace.verdict.mismatches.iter().position(is_it)?, writes))
    }
}

fn explain(trace: &Trace, inquiry: Result<&Inquiry, &str>, known: &[&Trace]) -> Result<Explanation> {
    let inquiry = match inquiry {
        Ok(inquiry) => inquiry,
        Err(obstacle) => {
            return Ok(from_steps_alone(trace, 0, format!("the simulator cannot tell more, since {obstacle}")));
        }
    };
    let (mismatch, writes) = inquiry.first_written().unzip();
    let mismatch = mismatch.unwrap_or(0);
    let wrong = &trace.verdict.mismatches[mismatch];
    let place = BufferOffset { buffer: wrong.resource, offset: wrong.offset };
    if inquiry.simulation.verdict.outcome != Outcome::Fail || !inquiry.agrees_on(place) {
        let note = format!(
            "the simulator has another value there at wave {}; `lanescope diff` finds where the two engines part",
            trace.machine.wave_size
        );
        return Ok(from_steps_alone(trace, mismatch, note));
    }

    let mut explanation = Explanation { mismatch, simulated: inquiry.is_of_capture(), ..Explanation::default() };
    let name_of = |BufferOffset { buffer, offset }| {
        let resource = &trace.resources[buffer];
        resource.layout.scalar_name(&resource.name, offset)
    };
    if let Some(pass) = last_preparation(trace, place)
        && writes.is_none_or(|writes| writes.last.moment.pass < pass)
    {
        let name = name_of(place);
        if let Provenance::Copied(source) = trace.passes[pass].provenance(place) {
            explanation.notes.push(format!("`{name}` is copied from `{}` before pass {pass}", name_of(source)));
            explanation.right_run = right_run::find(inquiry, known, &mut explanation.notes)?;
            return Ok(explanation);
        }
        if writes.is_some() {
            explanation.notes.push(format!("the scenario itself sets `{name}` last, before pass {pass}"));
            return Ok(explanation);
        }
    }
    if let Some(Writes { last, count, .. }) = writes {
        let action =
            if *count == 1 { "writes it".to_owned() } else { format!("makes the last of {count} writes to it") };
        explanation.writer = Some(last.witness(&inquiry.simulation, &action));
    }
    // A capture has its own races and bad indices, and a single simulation takes the harmless ones for errors too.
    let is_news = |error: &&Finding| !error.kind.is_race() && error.kind != FindingKind::OutOfBounds;
    if let Some(error) = errors(&inquiry.simulation).find(is_news) {
        explanation.notes.push(format!("the simulation finds a fault, {}, which `--engine sim` shows", error.kind));
        return Ok(explanation);
    }

    if let Some(right) = right_run::find(inquiry, known, &mut explanation.notes)? {
        let options = reruns::options_for(&right, &inquiry.options);
        explanation.parting = parting::find(inquiry, &options, place, writes, &mut explanation.notes)?;
        explanation.right_run = Some(right);
    }
    Ok(explanation)
}

/// What a capture's own steps say about a wrong value.
fn from_steps_alone(trace: &Trace, mismatch: usize, note: String) -> Explanation {
    let writer = captured_writer(trace, &trace.verdict.mismatches[mismatch]);
    Explanation { mismatch, writer, notes: vec![note], ..Explanation::default() }
}

/// The last pass before which the scenario sets a place, or copies to it.
fn last_preparation(trace: &Trace, place: BufferOffset) -> Option<PassId> {
    trace.passes.iter().rposition(|pass| pass.provenance(place) != Provenance::Kept).map(PassId::new)
}
