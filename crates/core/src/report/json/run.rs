//! The JSON of `lanescope run` and `lanescope check`.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use super::allowances;
use super::buffers::Buffers;
use super::explanation::explanation;
use crate::analysis::list_by_cause;
use crate::report::text;
use crate::run::{CheckResults, CheckedCase};
use crate::scenario::Mismatch;
use crate::trace::{Finding, Trace, Witness, unused_allowances};
use crate::values::lanes::Lane;

/// The number of wrong values that a report lists.
const LISTED_MISMATCHES: usize = 20;

/// The report of a run, with the fields that only `lanescope run` prints.
#[derive(Serialize)]
struct FullReport<'t> {
    #[serde(flatten)]
    summary: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    timings: Option<Value>,
    buffers: Buffers<'t>,
}

/// Writes the report of a run and its output buffers, on one line.
pub fn write_run(out: &mut dyn Write, trace: &Trace, timings: Option<Value>) -> io::Result<()> {
    let mut summary = summary(trace);
    let unused = unused_allowances(&[trace]);
    summary["unused_allowances"] = unused.iter().map(allowances::unused_allowance).collect();
    if let Value::Array(notes) = &mut summary["notes"] {
        notes.extend(unused.iter().map(|unused| json!(text::unused_allowance(unused))));
    }
    let report = FullReport { summary, timings, buffers: Buffers { trace } };
    serde_json::to_writer(&mut *out, &report)?;
    writeln!(out)
}

/// The report of a check. The caller says whether it `passed`, since options can ask for more than passing runs.
pub fn check(results: &CheckResults, passed: bool) -> Value {
    let mut cases = Vec::new();
    for CheckedCase { number, title, results } in &results.cases {
        cases.push(json!({ "case": number, "title": title, "passed": results.passed(), "runs": runs(results) }));
    }
    let unused: Value = results.unused_allowances().iter().map(allowances::unused_allowance).collect();
    json!({
        "file": results.runs[0].trace.about.file,
        "passed": passed,
        "outputs_differ": results.outputs_differ(),
        "unused_allowances": unused,
        "runs": runs(results),
        "cases": cases,
    })
}

fn runs(results: &CheckResults) -> Vec<Value> {
    let mut runs = Vec::new();
    for run in &results.runs {
        let mut report = summary(&run.trace);
        report["claimed"] = json!(run.claimed);
        report["output"] = json!(run.output_group);
        report["left_out"] = json!(run.is_left_out);
        runs.push(report);
    }
    runs
}

/// Everything about a run except its buffers.
fn summary(trace: &Trace) -> Value {
    let machine = &trace.machine;
    let listed = trace.verdict.mismatches.iter().take(LISTED_MISMATCHES);
    let mismatches: Value = listed.map(|wrong| mismatch(trace, wrong)).collect();
    let notes: Vec<&String> = trace.about.remarks.iter().chain(&trace.cut).collect();
    let allowed: Value = trace.allowed.iter().map(|found| finding(trace, found)).collect();
    json!({
        "file": trace.about.file,
        "title": trace.about.title,
        "compiler": trace.about.compiler(),
        "engine": machine.engine,
        "device": machine.device,
        "reference": trace.reference(),
        "wave_size": machine.wave_size,
        "live_lanes": machine.live_lanes,
        "lane_order": machine.lane_order.map(|order| order.to_string()),
        "schedule": machine.schedule.map(|schedule| schedule.to_string()),
        "expect": trace.verdict.outcome,
        "mismatch_count": trace.verdict.wrong,
        "mismatches": mismatches,
        "step_count": trace.len(),
        "cut": trace.cut.is_some(),
        "notes": notes,
        "findings": findings(trace),
        "explanation": trace.explanation.as_ref().map(|found| explanation(trace, found)),
        "allowed": allowed,
    })
}

pub(super) fn mismatch(trace: &Trace, mismatch: &Mismatch) -> Value {
    let resource = &trace.resources[mismatch.resource];
    json!({
        "place": resource.layout.scalar_name(&resource.name, mismatch.offset),
        "expected": mismatch.expected,
        "actual": mismatch.actual,
    })
}

/// The findings, each after its cause.
fn findings(trace: &Trace) -> Vec<Value> {
    let list = list_by_cause(trace);
    let position_of = |cause: &Finding| list.iter().position(|listed| std::ptr::eq(listed.finding, cause));
    let mut reports = Vec::new();
    for listed in &list {
        let mut report = finding(trace, listed.finding);
        report["cause"] = json!(listed.cause.and_then(position_of));
        reports.push(report);
    }
    reports
}

fn finding(trace: &Trace, finding: &Finding) -> Value {
    let file = if finding.file().is_empty() { &trace.main_file().name } else { finding.file() };
    let mut lines: Vec<u32> = finding.line_numbers().collect();
    lines.sort_unstable();
    lines.dedup();
    let witnesses: Value = finding.witnesses.iter().map(|event| witness(trace, event)).collect();
    let mut report = json!({
        "kind": finding.kind,
        "severity": finding.severity,
        "file": file,
        "lines": lines,
        "headline": finding.headline,
        "message": finding.message,
        "why": finding.why,
        // The fix was released under this name.
        "mend": finding.fix,
        "count": finding.count,
        "simulated": finding.simulated,
        "made_up_inputs": finding.made_up_inputs,
        "witnesses": witnesses,
    });
    if let Some(rule) = &finding.rule {
        let key = if finding.denied_by().is_some() { "denied_by" } else { "allowed_by" };
        report[key] = allowances::rule(rule);
    }
    report
}

pub(super) fn witness(trace: &Trace, witness: &Witness) -> Value {
    let mut report = json!({ "file": witness.file, "line": witness.line, "label": witness.label });
    if let Some(moment) = witness.moment {
        report["pass"] = json!(moment.pass);
        if let Some(label) = trace.passes[moment.pass].label.as_deref() {
            report["pass_label"] = json!(label);
        }
        report["workgroup"] = json!(trace.passes[moment.pass].workgroup_at(moment.workgroup));
        report["wave"] = json!(moment.wave);
        report["lanes"] = moment.lanes.lanes().map(Lane::index).collect();
    }
    report
}
