//! Divides a run into named phases, from the trace alone.
//!
//! A *phase* is a part of a kernel: a loop, a call, or the statements between those and the barriers. `outline` finds
//! them, and `names` names them from the source. A *span* is a stretch of steps that a wave or a workgroup spends in
//! one phase. If one loop is most of the kernel, its spans are divided further by the value of its counter.

mod names;
mod outline;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::ops::Range;

use self::outline::Outline;
use super::profile::Profile;
use crate::kernel::{Role, SiteKind, VariableId};
use crate::trace::{Base, Reading, Step, StepIndex, Trace, WaveId};

/// A span with more iterations than this is not divided.
const MAX_ITERATIONS: usize = 256;

/// The phases of every kernel of a trace, and the spans of every wave and workgroup.
pub struct Phases {
    /// There is one for each kernel.
    outlines: Vec<Outline>,
    /// The spans of each wave, in order.
    waves: Vec<Vec<Span>>,
    /// The spans of each workgroup that has several waves, by its first wave.
    workgroups: HashMap<WaveId, Vec<Span>>,
}

/// Steps of a wave or a workgroup that follow each other in one phase. Steps of other waves may lie between them.
#[derive(Debug)]
pub struct Span {
    pub steps: Range<StepIndex>,
    kernel: usize,
    phase: usize,
    /// They are in order, and there are none unless the span is divided.
    pub iterations: Vec<Iteration>,
}

/// The steps of a span during which the loop's counter has one value.
#[derive(Debug)]
pub struct Iteration {
    pub steps: Range<StepIndex>,
    value: Reading,
}

impl Phases {
    /// Reads every step once for its wave, and once for its workgroup.
    pub fn of(trace: &Trace, profile: &Profile) -> Self {
        let outlines = (0..trace.kernels.len()).map(|kernel| Outline::of_kernel(trace, profile, kernel)).collect();
        let mut phases = Self { outlines, waves: Vec::new(), workgroups: HashMap::new() };
        for workgroup in trace.steps.waves.chunk_by(|a, b| a.shares_workgroup_with(b)) {
            let first = phases.waves.len();
            let waves: Vec<WaveId> = (first..first + workgroup.len()).map(WaveId::new).collect();
            for &wave in &waves {
                phases.waves.push(phases.spans(trace, &[wave]));
            }
            if waves.len() > 1 {
                phases.workgroups.insert(waves[0], phases.spans(trace, &waves));
            }
        }
        phases
    }

    /// The span of a step's wave that has the step.
    pub fn in_wave(&self, step: &Step) -> &Span {
        span_at(&self.waves[step.wave_id.index()], step.index)
    }

    /// The span of a step's workgroup that has the step.
    pub fn in_workgroup(&self, trace: &Trace, step: &Step) -> &Span {
        match trace.workgroup_waves(step.wave_id).next().and_then(|first| self.workgroups.get(&first)) {
            Some(spans) => span_at(spans, step.index),
            None => self.in_wave(step),
        }
    }

    /// The name of a span's phase, such as `Up-sweep`, `scan()` or `write sums`.
    pub fn name(&self, span: &Span) -> &str {
        &self.outlines[span.kernel].phases[span.phase].name
    }

    /// The name of one of a span's iterations, such as `d = 4`.
    pub fn iteration_name(&self, span: &Span, iteration: &Iteration) -> String {
        let counter = self.outlines[span.kernel].main_loop.as_ref().map_or("", |main| &main.counter_name);
        format!("{counter} = {}", iteration.value_text())
    }

    /// The spans of some waves of one workgroup, which have consecutive ids.
    fn spans(&self, trace: &Trace, waves: &[WaveId]) -> Vec<Span> {
        let kernel = trace.passes[trace.steps.waves[waves[0]].pass].kernel;
        let outline = &self.outlines[kernel];
        let mut counters = vec![None; waves.len()];
        let mut spans: Vec<Span> = Vec::new();
        for &index in trace.steps_of(waves).iter() {
            let step = trace.step(index);
            let phase = outline.phase_of_site[step.site_id.index()];
            if spans.last().is_none_or(|span| span.phase != phase) {
                spans.push(Span { steps: index..index, kernel, phase, iterations: Vec::new() });
            }
            let Some(span) = spans.last_mut() else { continue };
            span.steps.end = StepIndex(index.0 + 1);

            let Some(main_loop) = &outline.main_loop else { continue };
            let counter = &mut counters[step.wave_id.index() - waves[0].index()];
            if assigns(&step, main_loop.counter) {
                *counter = uniform_value(&step);
            }
            if phase == main_loop.phase
                && let Some(value) = *counter
            {
                span.count(index, value);
            }
        }
        for span in &mut spans {
            if !(2..=MAX_ITERATIONS).contains(&span.iterations.len()) {
                span.iterations = Vec::new();
            }
        }
        spans
    }
}

impl Iteration {
    pub fn value_text(&self) -> String {
        self.value.text(Base::Decimal)
    }
}

impl Span {
    /// Adds a step at which the counter has a value. Once there are too many iterations, no more are kept.
    fn count(&mut self, step: StepIndex, value: Reading) {
        if self.iterations.len() > MAX_ITERATIONS {
            return;
        }
        let end = StepIndex(step.0 + 1);
        match self.iterations.last_mut() {
            Some(last) if last.value == value => last.steps.end = end,
            _ => self.iterations.push(Iteration { steps: step..end, value }),
        }
    }
}

fn span_at(spans: &[Span], step: StepIndex) -> &Span {
    &spans[spans.partition_point(|span| span.steps.end <= step)]
}

fn assigns(step: &Step, variable: VariableId) -> bool {
    matches!(&step.site.kind, SiteKind::Assign(access) if access.variable == variable)
}

/// The scalar that a step assigns, if it is the same in every active lane.
fn uniform_value(step: &Step) -> Option<Reading> {
    let column = step.site.column(Role::Value)?;
    let (first, others) = step.row(column.word).split_first()?;
    if others.iter().any(|other| other != first) {
        return None;
    }
    step.readings(column, step.active.lowest()?).first().copied()
}
