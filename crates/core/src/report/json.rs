//! Reports for scripts. Fields may be added here, and never changed or taken away.

use std::io::{self, Write};

use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};
use serde_json::{Map, Value, json};

use crate::kernel::{Column, Role};
use crate::trace::{Finding, Step, Trace};
use crate::values::lanes::Lane;
use crate::values::layout::Layout;

/// The wrong values that a report lists.
const MISMATCHES: usize = 20;

fn finding(trace: &Trace, finding: &Finding) -> Value {
    let witness = |witness: &crate::trace::Witness| {
        let mut report = json!({ "file": witness.file, "line": witness.line, "label": witness.label });
        if let Some(moment) = witness.moment {
            report["pass"] = moment.pass.0.into();
            report["workgroup"] = json!(trace.passes[moment.pass].workgroup_at(moment.workgroup));
            report["wave"] = moment.wave.into();
            report["lanes"] = moment.lanes.lanes().map(|lane| lane.0).collect();
        }
        report
    };
    let mut lines: Vec<u32> = finding.lines.iter().map(|(_, line)| *line).collect();
    lines.sort_unstable();
    lines.dedup();
    json!({
        "kind": finding.kind,
        "severity": finding.severity,
        "file": Some(finding.file()).filter(|file| !file.is_empty()).unwrap_or(&trace.kernels[0].files[0].name),
        "lines": lines,
        "headline": finding.headline,
        "message": finding.message,
        "why": finding.why,
        "mend": finding.mend,
        "count": finding.count,
        "witnesses": finding.witnesses.iter().map(witness).collect::<Value>(),
    })
}

/// The report of a run, without its buffers.
pub fn run(trace: &Trace) -> Map<String, Value> {
    let mismatch = |mismatch: &crate::scenario::Mismatch| {
        let buffer = &trace.buffers[mismatch.buffer];
        json!({ "place": buffer.layout.spell(&buffer.name, mismatch.offset), "expected": mismatch.expected, "actual": mismatch.actual })
    };
    let machine = &trace.machine;
    let fields = [
        ("file", json!(trace.about.file)),
        ("title", json!(trace.about.title)),
        ("engine", json!(machine.engine)),
        ("device", json!(machine.device)),
        ("reference", json!(trace.reference())),
        ("wave_size", json!(machine.wave_size)),
        ("live_lanes", json!(machine.live_lanes)),
        ("lane_order", json!(machine.lane_order)),
        ("schedule", json!(machine.schedule)),
        ("expect", json!(trace.verdict.outcome)),
        ("mismatch_count", json!(trace.verdict.wrong)),
        ("mismatches", trace.verdict.mismatches.iter().take(MISMATCHES).map(mismatch).collect()),
        ("step_count", json!(trace.len())),
        ("cut", json!(trace.cut.is_some())),
        ("notes", trace.about.remarks.iter().chain(&trace.cut).cloned().collect()),
        ("findings", trace.findings.iter().map(|found| finding(trace, found)).collect()),
    ];
    fields.into_iter().map(|(key, value)| (key.into(), value)).collect()
}

/// Buffers can be large, so they are written as they are read.
struct Flat<'t>(&'t Layout, &'t [u8]);

impl Serialize for Flat<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut list, mut result) = (serializer.serialize_seq(None)?, Ok(()));
        self.0.for_each_leaf(0, self.0.tail_len(self.1.len()), &mut |(offset, scalar)| {
            if result.is_ok() {
                result = list.serialize_element(&scalar.read(self.1, offset as usize).to_json());
            }
        });
        result.and_then(|()| list.end())
    }
}

struct Buffers<'t>(&'t Trace);

impl Serialize for Buffers<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let trace = self.0;
        serializer.collect_map(
            trace.views().into_iter().map(|view| (view.name, Flat(view.layout, trace.output(view.buffer)))),
        )
    }
}

pub fn write_run(out: &mut dyn Write, trace: &Trace, timings: Option<Value>) -> io::Result<()> {
    let mut serializer = serde_json::Serializer::new(&mut *out);
    let mut object = serializer.serialize_map(None)?;
    run(trace)
        .into_iter()
        .chain(timings.map(|timings| ("timings".into(), timings)))
        .try_for_each(|(key, value)| object.serialize_entry(&key, &value))?;
    object.serialize_entry("buffers", &Buffers(trace))?;
    SerializeMap::end(object)?;
    writeln!(out)
}

/// `null` stands for what is undefined, and for a value all of whose parts are.
fn value(step: &Step, column: &Column, lane: Lane) -> Value {
    let readings = step.readings(column, lane);
    if readings.iter().all(|reading| !reading.defined) {
        return Value::Null;
    }
    let mut scalars =
        readings.iter().map(|reading| if reading.defined { reading.number.to_json() } else { Value::Null });
    column.layout.nest(&mut |_| scalars.next().unwrap_or_default(), &Layout::json_group)
}

pub fn step(trace: &Trace, step: &Step) -> Value {
    let (site, wave, lanes) = (step.site, step.wave, || (0..trace.machine.wave_size).map(Lane));
    let each = |entry: &dyn Fn(Lane) -> Value| {
        lanes().map(|lane| if step.active.has(lane) { entry(lane) } else { Value::Null }).collect::<Value>()
    };
    let column = |column: Option<&Column>| each(&|lane| column.map_or(Value::Null, |column| value(step, column, lane)));
    let mut stack: Vec<&str> =
        step.debug_info.stack(site.frame).map(|frame| step.debug_info.frames[frame].function.as_str()).collect();
    stack.reverse();
    let mut report = json!({
        "step": step.index,
        "pass": wave.pass,
        "workgroup": trace.passes[wave.pass].workgroup_at(wave.workgroup),
        "wave": wave.number,
        "file": step.file().name,
        "line": site.at.line,
        "kind": site.kind.name(),
        "name": step.name(),
        "stack": stack,
        "type": site.column(Role::Value).map(|column| column.layout.to_string()),
        "active": lanes().map(|lane| step.active.has(lane)).collect::<Value>(),
        "threads": lanes().map(|lane| wave.thread(lane)).collect::<Value>(),
        "values": column(site.column(Role::Value)),
    });
    for (role, key) in [(Role::Operand, "operands"), (Role::Argument, "arguments")]
        .into_iter()
        .filter(|(role, _)| site.column(*role).is_some())
    {
        report[key] = column(site.column(role));
    }
    if step.shuffle().is_some() {
        report["source_lanes"] = each(&|lane| json!(step.source(lane)));
    }
    if site.kind.access().is_some_and(|access| !access.bounds.is_empty()) || trace.touched(step).is_some() {
        report["places"] = each(&|lane| json!(step.place(lane)));
    }
    if trace.touched(step).is_some() {
        report["addresses"] = each(&|lane| json!(trace.address(step, lane)));
    }
    report
}
