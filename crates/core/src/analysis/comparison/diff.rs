//! Finds the first difference between two traces: in their steps if there is one, and otherwise in their outputs.

use std::collections::BTreeSet;

use super::equal_waves::equal_waves;
use super::twins::{SiteMatcher, ThreadStep, Twin, Twins, differing_column};
use crate::base::error::counted;
use crate::kernel::Role;
use crate::scenario::ResourceId;
use crate::trace::{Base, Step, StepLane, Trace, WaveId, format_value};

/// The result of comparing two traces.
#[derive(Debug, Default)]
pub struct Comparison {
    /// The first difference, if there is any.
    pub first: Option<Difference>,
    /// How many steps of the first trace were compared.
    pub steps: usize,
    /// Sentences that say what could not be compared.
    pub remarks: Vec<String>,
}

/// One thing in which two traces differ.
#[derive(Clone, Debug)]
pub struct Difference {
    /// What differs, such as "the value of assign `sum`".
    pub what: String,
    pub sides: [Side; 2],
}

/// One trace's side of a difference.
#[derive(Clone, Debug)]
pub struct Side {
    /// This is `None` if the thread has no step left, or the difference is in the output.
    pub step: Option<StepLane>,
    /// What this trace has there.
    pub text: String,
}

impl Difference {
    /// Says where one side is in its trace: "step 14, lane 5 of wave 0 (thread 5), scan.wgsl:9".
    pub fn place(&self, side: usize, trace: &Trace) -> Option<String> {
        let StepLane { step: index, lane } = self.sides[side].step?;
        let step = trace.step(index);
        let wave = step.wave.number;
        let thread = step.wave.thread(lane)?;
        let file = step.file().short_name();
        Some(format!("step {index}, lane {lane} of wave {wave} (thread {thread}), {file}:{}", step.site.at.line))
    }

    fn in_path(sides: [Side; 2]) -> Self {
        Self { what: "the path of the thread".into(), sides }
    }

    fn in_output(what: String, texts: [String; 2]) -> Self {
        Self { what, sides: texts.map(|text| Side { step: None, text }) }
    }
}

impl Side {
    fn at(thread: &ThreadStep, text: String) -> Self {
        Self { step: Some(StepLane { step: thread.step.index, lane: thread.lane }), text }
    }

    fn action(thread: &ThreadStep) -> Self {
        Self::at(thread, describe_action(&thread.step))
    }

    fn ended() -> Self {
        Self { step: None, text: "the thread has ended".into() }
    }

    fn column(thread: &ThreadStep, position: usize) -> Self {
        let column = &thread.step.site.columns[position];
        let readings = thread.step.readings(column, thread.lane);
        Self::at(thread, format_value(&column.layout, &readings, Base::Decimal))
    }

    fn active_lanes(thread: &ThreadStep) -> Self {
        Self::at(thread, thread.step.active.in_words())
    }
}

/// Floats may differ by `tolerance`, as in [`Number::matches`](crate::values::scalar::Number::matches).
pub fn compare(first: &Trace, second: &Trace, tolerance: f64) -> Comparison {
    let is_equal = equal_waves(first, second);
    let mut comparer =
        Comparer { first, second, tolerance, is_equal, twins: Twins::new(first, second), steps_compared: 0 };
    let difference =
        comparer.differing_step().or_else(|| comparer.extra_step()).or_else(|| comparer.differing_output());
    Comparison { first: difference, steps: comparer.steps_compared, remarks: remarks(first, second) }
}

struct Comparer<'t> {
    first: &'t Trace,
    second: &'t Trace,
    tolerance: f64,
    /// For each wave of the first trace, whether it is known to have no difference.
    is_equal: Vec<bool>,
    twins: Twins<'t>,
    steps_compared: usize,
}

impl Comparer<'_> {
    /// Goes through the steps of the first trace, until a thread differs from its twin.
    fn differing_step(&mut self) -> Option<Difference> {
        for step in self.first.all_steps() {
            if self.is_equal[step.wave_id.index()] {
                self.steps_compared += 1;
                continue;
            }
            let mut site = SiteMatcher::new(&step);
            let mut has_twin = false;
            for lane in step.active.lanes() {
                let own = ThreadStep { step, lane };
                let twin = match self.twins.advance(step.wave_id, lane) {
                    Twin::At(twin) => twin,
                    Twin::Ended if self.second.cut.is_none() => {
                        return Some(Difference::in_path([Side::action(&own), Side::ended()]));
                    }
                    Twin::Ended | Twin::Missing => continue,
                };
                if !site.matches(&twin.step) {
                    return Some(Difference::in_path([Side::action(&own), Side::action(&twin)]));
                }
                if let Some(difference) = self.difference_at_same_site(&own, &twin) {
                    return Some(difference);
                }
                has_twin = true;
            }
            self.steps_compared += usize::from(has_twin);
        }
        None
    }

    fn difference_at_same_site(&self, own: &ThreadStep, twin: &ThreadStep) -> Option<Difference> {
        let step = &own.step;
        if let Some(position) = differing_column(own, twin, self.tolerance) {
            let role = role_name(step.site.columns[position].role);
            return Some(Difference {
                what: format!("the {role} of {} `{}`", step.site.kind.name(), step.name()),
                sides: [Side::column(own, position), Side::column(twin, position)],
            });
        }

        // The active lanes can be compared only if the two waves hold the same threads.
        if step.active != twin.step.active
            && self.first.machine.wave_size == self.second.machine.wave_size
            && step.wave.threads == twin.step.wave.threads
        {
            return Some(Difference {
                what: format!("the active lanes of {}", describe_action(step)),
                sides: [Side::active_lanes(own), Side::active_lanes(twin)],
            });
        }
        None
    }

    /// After all the steps of the first trace, finds the earliest step that a twin has left.
    fn extra_step(&mut self) -> Option<Difference> {
        if self.first.cut.is_some() {
            return None;
        }
        let mut extra = Vec::new();
        for (position, wave) in self.first.steps.waves.iter().enumerate() {
            if self.is_equal[position] {
                continue;
            }
            for lane in wave.lanes.lanes() {
                if let Twin::At(twin) = self.twins.advance(WaveId::new(position), lane) {
                    extra.push(twin);
                }
            }
        }
        let earliest = extra.iter().min_by_key(|twin| twin.step.index)?;
        Some(Difference::in_path([Side::ended(), Side::action(earliest)]))
    }

    /// Compares the buffers that both traces have. They also show the work of workgroups that were not recorded.
    fn differing_output(&self) -> Option<Difference> {
        for buffer in self.first.resource_ids() {
            let name = &self.first.resources[buffer].name;
            if let Some(twin) = self.second.resource_ids().find(|&other| self.second.resources[other].name == *name)
                && let Some(difference) = self.difference_in_buffer(buffer, twin)
            {
                return Some(difference);
            }
        }
        None
    }

    fn difference_in_buffer(&self, buffer: ResourceId, twin: ResourceId) -> Option<Difference> {
        let name = &self.first.resources[buffer].name;
        let layout = &self.first.resources[buffer].layout;
        let output = self.first.output(buffer);
        if output == self.second.output(twin) && *layout == self.second.resources[twin].layout {
            return None;
        }
        let numbers = layout.numbers(output);
        let twin_numbers = self.second.resources[twin].layout.numbers(self.second.output(twin));
        if numbers.len() != twin_numbers.len() {
            let counts = [numbers.len().to_string(), twin_numbers.len().to_string()];
            return Some(Difference::in_output(format!("the number of values in `{name}`"), counts));
        }

        let scalars = layout.scalars(layout.runtime_array_len(output.len()));
        for ((scalar, number), twin_number) in scalars.iter().zip(numbers).zip(twin_numbers) {
            if !number.matches(twin_number, self.tolerance)
                && !ends_undefined(self.first, buffer, scalar.offset)
                && !ends_undefined(self.second, twin, scalar.offset)
            {
                let what = format!("`{}` at the end", layout.scalar_name(name, scalar.offset));
                return Some(Difference::in_output(what, [number.to_string(), twin_number.to_string()]));
            }
        }
        None
    }
}

/// Whether the last recorded write to a byte offset of a buffer stored an undefined value.
fn ends_undefined(trace: &Trace, buffer: ResourceId, offset: u32) -> bool {
    let Some(write) = trace.last_write(buffer, offset) else {
        return false;
    };
    trace.step(write.step).values(Role::Value, write.lane).iter().any(|reading| !reading.defined)
}

/// Says what a step does: "assign `sum` on line 9".
fn describe_action(step: &Step) -> String {
    format!("{} `{}` on line {}", step.site.kind.name(), step.name(), step.site.at.line)
}

fn role_name(role: Role) -> &'static str {
    match role {
        Role::Index => "index",
        Role::Operand => "operand",
        Role::Argument => "argument",
        Role::Value => "value",
    }
}

/// Says which steps could not be compared, because one of the traces lacks them.
fn remarks(first: &Trace, second: &Trace) -> Vec<String> {
    let workgroups =
        |trace: &Trace| -> BTreeSet<_> { trace.steps.waves.iter().map(|wave| (wave.pass, wave.workgroup)).collect() };
    let unmatched = workgroups(first).symmetric_difference(&workgroups(second)).count();

    let mut remarks = Vec::new();
    if unmatched > 0 {
        let workgroups = counted(unmatched, "workgroup");
        remarks.push(format!("only one trace has the steps of {workgroups}, which were not compared"));
    }
    remarks.extend(first.cut.clone());
    remarks.extend(second.cut.clone());
    remarks
}
