//! Runs the passes of a scenario on an engine, one after another, and keeps the trace within its size limit.

use std::collections::BTreeSet;

use super::options::Options;
use super::recorded::Recorded;
use super::second_opinion::consult_simulator;
use crate::analysis::{Findings, inputs};
use crate::base::error::{Error, ErrorKind, Result, counted};
use crate::base::limits::{MIB, WORKGROUPS, WORKGROUPS_PER_AXIS};
use crate::base::progress::Progress;
use crate::engine::{Engine, Independence, PassOutcome};
use crate::files::SourceFile;
use crate::scenario::{Dispatch, PassId, ResourceId, Scenario};
use crate::trace::{EngineKind, Trace};

/// Runs a scenario on any engine, and judges its outputs. A fault in a kernel is a finding, and not an error.
pub fn execute(engine: &mut dyn Engine, scenario: &Scenario, options: &Options, progress: &Progress) -> Result<Trace> {
    let mut execution = Execution::run(engine, scenario, options, progress)?;
    if execution.trace.machine.engine == EngineKind::Gpu {
        consult_simulator(&mut execution, scenario, options, progress)?;
    }
    Ok(execution.finish())
}

/// A run that is under way.
pub(super) struct Execution<'a> {
    scenario: &'a Scenario,
    options: &'a Options,
    progress: &'a Progress,
    pub trace: Trace,
    pub findings: Findings,
    /// The buffers, as the passes so far have left them.
    pub contents: Vec<Vec<u8>>,
    /// What all passes so far have in common.
    pub independence: Independence,
    /// The last pass whose transfers and host writes have been made.
    prepared: Option<PassId>,
    /// The buffers that may have changed since their last snapshot.
    changed: BTreeSet<ResourceId>,
    /// The size of the snapshots of buffers that count against the trace's limit.
    snapshot_bytes: u64,
}

impl<'a> Execution<'a> {
    /// Runs the passes, and judges the outputs. [`Self::finish`] must follow for the trace to be whole.
    pub fn run(
        engine: &mut dyn Engine,
        scenario: &'a Scenario,
        options: &'a Options,
        progress: &'a Progress,
    ) -> Result<Self> {
        let mut execution = Self {
            scenario,
            options,
            progress,
            trace: Trace::new(scenario, engine.machine()),
            findings: Findings::default(),
            contents: scenario.contents.clone(),
            independence: Independence::OfWaves,
            prepared: None,
            changed: (0..scenario.resources.len()).map(ResourceId::new).collect(),
            snapshot_bytes: 0,
        };
        inputs::check(scenario, &mut execution.findings);
        for pass in (0..scenario.passes.len()).map(PassId::new) {
            let outcome = execution.run_pass(engine, pass)?;
            execution.independence = execution.independence.min(outcome.independence);
            if outcome.stopped {
                break;
            }
        }
        execution.trace.verdict = scenario.judge(&execution.contents);
        Ok(execution)
    }

    fn run_pass(&mut self, engine: &mut dyn Engine, id: PassId) -> Result<PassOutcome> {
        self.report_start(id);
        self.prepare(id);
        self.read_indirect_counts(id)?;
        let pass = &self.trace.passes[id].clone();

        // Once the trace is cut, the passes still run for their outputs and findings, but nothing more is recorded.
        let mut recorded = 0..0;
        if self.trace.cut.is_none() && self.options.recorded != Recorded::NONE {
            self.snapshot_buffers(id);
            recorded = self.options.recorded.in_pass(pass);
        }
        let mut limits = self.options.limits;
        limits.iterations = limits.iterations.min(self.scenario.iteration_cap.unwrap_or(u32::MAX));
        let capacity = limits.trace_bytes.saturating_sub(self.trace.steps.bytes() + self.snapshot_bytes);
        let is_cut_before_pass = capacity == 0 && !recorded.is_empty();
        if is_cut_before_pass {
            recorded = 0..0;
        }

        let mut dispatch = Dispatch {
            scenario: self.scenario,
            pass_id: id,
            pass,
            contents: &mut self.contents,
            recorded,
            max_step_bytes: capacity,
            limits: &limits,
            progress: self.progress,
        };
        let outcome = engine.run(&mut dispatch, &mut self.trace, &mut self.findings)?;
        self.changed.extend(dispatch.written_resources());
        self.findings.mark_made_up_inputs(self.scenario, pass);
        if outcome.cut || is_cut_before_pass {
            self.trace.cut = Some(self.explain_cut(id, outcome));
            self.snapshot_result_of(id, outcome);
        }
        Ok(outcome)
    }

    /// Makes the transfers and the host's writes of a pass, unless they have been made. A copy must not be repeated.
    fn prepare(&mut self, id: PassId) {
        if self.prepared.replace(id) != Some(id) {
            self.scenario.prepare_pass(id, &mut self.contents);
            self.changed.extend(self.scenario.passes[id].prepared_buffers());
        }
    }

    /// Gives an indirect pass of the trace the counts of workgroups that its buffer now holds.
    fn read_indirect_counts(&mut self, id: PassId) -> Result<()> {
        let Some(indirect) = self.scenario.passes[id].indirect else { return Ok(()) };
        let counts = indirect.read(&self.contents);
        let fits_axes = counts.iter().all(|&count| count <= WORKGROUPS_PER_AXIS);
        if !fits_axes || counts.into_iter().map(u64::from).product::<u64>() > WORKGROUPS {
            let [x, y, z] = counts;
            let pass = self.trace.pass_in_words(id);
            let buffer = &self.scenario.resources[indirect.resource].name;
            let message = format!(
                "{pass} reads {x}×{y}×{z} workgroups from `{buffer}`, which is past the limit of \
                 {WORKGROUPS_PER_AXIS} along an axis and {WORKGROUPS} in all"
            );
            let error = Error::of_kind(ErrorKind::Limit, message).about(&self.scenario.about.file);
            return Err(error.help("to debug the passes that write the counts, give this one fixed `workgroups`"));
        }
        self.trace.passes[id].workgroups = counts;
        Ok(())
    }

    fn report_start(&self, pass: PassId) {
        let entry = &self.trace.debug_info(pass).entry;
        log::debug!("running pass {pass} (`{entry}`) on {}", self.trace.machine);
        self.progress.report(match self.scenario.passes.len() {
            1 => format!("Running {entry}"),
            passes => format!("Running {entry}, pass {pass} of {}", passes - 1),
        });
    }

    fn snapshot_buffers(&mut self, pass: PassId) {
        let added = self.trace.snapshot_buffers(pass, &self.contents, std::mem::take(&mut self.changed));
        // The first contents count against the limit on buffers instead.
        if pass.index() > 0 {
            self.snapshot_bytes += added;
        }
    }

    /// Keeps what the last recorded pass leaves. Like any snapshot, it has the next pass's host writes, if that runs.
    fn snapshot_result_of(&mut self, pass: PassId, outcome: PassOutcome) {
        let next = pass.following();
        if next == self.trace.end() {
            return;
        }
        if !outcome.stopped {
            self.prepare(next);
        }
        self.snapshot_buffers(next);
    }

    /// Tells the user why the trace has no more steps.
    fn explain_cut(&self, pass: PassId, outcome: PassOutcome) -> String {
        let limit = format!("its limit of {} MiB (--max-trace-mib)", self.options.limits.trace_bytes / MIB);
        let cause = if outcome.stopped {
            "the kernel did not end".to_owned()
        } else if self.trace.machine.engine == EngineKind::Gpu {
            format!("it reached what the device can bind, or {limit}")
        } else {
            format!("it reached {limit}")
        };
        format!("the trace is cut after {} steps, in pass {pass}: {cause}", self.trace.len())
    }

    /// Completes the trace with the outputs and the findings.
    pub fn finish(mut self) -> Trace {
        let mut trace = self.trace;
        trace.finish(self.contents);
        trace.needed_sizes = std::mem::take(&mut self.findings.needed_sizes);
        self.findings.mark_rules(&trace.about.policy);
        trace.add_findings(self.findings.finish());
        trace.headers = named_headers(self.scenario, &trace);
        add_remarks(&mut trace);
        log::debug!("the run ended with {} steps and {} findings", trace.len(), trace.findings.len());
        trace
    }
}

/// Adds the remarks that follow from a finished trace.
pub(super) fn add_remarks(trace: &mut Trace) {
    if let Some(remark) = remark_on_empty_passes(trace) {
        trace.about.remarks.push(remark);
    }
    let wave_size = trace.machine.wave_size;
    if !trace.about.is_written_for(wave_size) {
        trace.about.remarks.push(format!("the file is not written for wave {wave_size}"));
    }
}

/// The files without code that the findings of a trace name.
fn named_headers(scenario: &Scenario, trace: &Trace) -> Vec<SourceFile> {
    let mut headers = Vec::new();
    for header in scenario.kernels.iter().flat_map(|kernel| &kernel.headers) {
        let is_named = trace.all_findings().any(|finding| finding.lines_in(&header.name).next().is_some());
        if is_named && !headers.contains(header) {
            headers.push(header.clone());
        }
    }
    headers
}

/// An indirect dispatch of no workgroups is allowed, but is often a count along y or z that nothing has set.
fn remark_on_empty_passes(trace: &Trace) -> Option<String> {
    let mut empty = trace.passes.iter().enumerate().filter(|(_, pass)| pass.workgroup_count() == 0);
    let (number, first) = empty.next()?;
    let [x, y, z] = first.workgroups;
    let mut remark = format!("pass {number} ran nothing, since its buffer asked for {x}×{y}×{z} workgroups");
    let later = empty.count();
    if later > 0 {
        remark += &format!("; {} ran nothing either", counted(later, "later pass"));
    }
    Some(remark)
}
