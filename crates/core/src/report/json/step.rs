//! The JSON of `lanescope steps`: an object for each step, in which most fields are lists with an entry for each lane.

use serde_json::{Value, json};

use crate::kernel::{Column, Role};
use crate::trace::{Reading, Step, Trace};
use crate::values::lanes::Lane;
use crate::values::layout::Layout;

/// Describes one step. Fields that do not apply to its kind of site are left out.
pub fn step(trace: &Trace, step: &Step) -> Value {
    let site = step.site;
    let wave = step.wave;
    let mut report = json!({
        "step": step.index,
        "pass": wave.pass,
        "workgroup": trace.passes[wave.pass].workgroup_at(wave.workgroup),
        "wave": wave.number,
        "file": step.file().name,
        "line": site.at.line,
        "kind": site.kind.name(),
        "name": step.name(),
        "stack": call_stack(step),
        "type": site.column(Role::Value).map(|column| column.layout.to_string()),
    });
    report["active"] = per_lane(step, |lane| json!(step.active.has(lane)));
    report["threads"] = per_lane(step, |lane| json!(wave.thread(lane)));
    report["values"] = match site.column(Role::Value) {
        Some(column) => column_values(step, column),
        None => per_lane(step, |_| Value::Null),
    };

    if let Some(column) = site.column(Role::Operand) {
        report["operands"] = column_values(step, column);
    }
    if let Some(column) = site.column(Role::Argument) {
        report["arguments"] = column_values(step, column);
    }
    if step.shuffle().is_some() {
        report["source_lanes"] = per_lane(step, |lane| json!(step.source_lane(lane)));
    }

    let accesses_memory = trace.accessed_region(step).is_some();
    let has_runtime_index = site.kind.access().is_some_and(|access| !access.bounds.is_empty());
    if accesses_memory || has_runtime_index {
        report["places"] = per_lane(step, |lane| json!(step.place(lane)));
    }
    if accesses_memory {
        report["addresses"] = per_lane(step, |lane| json!(trace.address(step, lane)));
    }
    report
}

/// The names of the functions that the step is in, outermost first.
fn call_stack<'t>(step: &Step<'t>) -> Vec<&'t str> {
    let debug_info = step.debug_info;
    let mut names: Vec<&str> =
        debug_info.stack(step.site.frame).map(|frame| debug_info.frames[frame].function.as_str()).collect();
    names.reverse();
    names
}

/// A list with an entry for every lane of the wave, active or not.
fn per_lane(step: &Step, entry: impl Fn(Lane) -> Value) -> Value {
    (0..step.wave_size).map(Lane).map(entry).collect()
}

fn column_values(step: &Step, column: &Column) -> Value {
    per_lane(step, |lane| value(&column.layout, &step.readings(column, lane)))
}

/// Nests scalars as their type does. `null` stands for an undefined scalar, and for a value with no defined one.
fn value(layout: &Layout, readings: &[Reading]) -> Value {
    if !readings.iter().any(|reading| reading.defined) {
        return Value::Null;
    }
    let mut scalars =
        readings.iter().map(|reading| if reading.defined { reading.number.to_json() } else { Value::Null });
    layout.nest(&mut |_| scalars.next().unwrap_or_default(), &Layout::json_group)
}
