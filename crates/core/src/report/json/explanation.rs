//! The JSON of the explanation of a wrong output.

use serde_json::{Value, json};

use super::run::{mismatch, witness};
use crate::report::machine_options;
use crate::trace::{Explanation, Machine, Parting, Trace};

pub fn explanation(trace: &Trace, explanation: &Explanation) -> Value {
    let mut report = mismatch(trace, &trace.verdict.mismatches[explanation.mismatch]);
    report["simulated"] = json!(explanation.simulated);
    report["writer"] = json!(explanation.writer.as_ref().map(|writer| witness(trace, writer)));
    report["right_run"] = json!(explanation.right_run.as_ref().map(right_run));
    report["parting"] = json!(explanation.parting.as_ref().map(|found| parting(trace, found)));
    report["notes"] = json!(explanation.notes);
    report
}

fn right_run(machine: &Machine) -> Value {
    json!({
        "wave_size": machine.wave_size,
        "schedule": machine.schedule.map(|schedule| schedule.to_string()),
        "options": machine_options(machine).join(" "),
    })
}

fn parting(trace: &Trace, parting: &Parting) -> Value {
    json!({
        "file": parting.main_witness().map(|main| &main.file),
        "line": parting.main_witness().map(|main| main.line),
        "summary": parting.summary,
        "wrong": parting.wrong.as_ref().map(|step| witness(trace, step)),
        "right": parting.right.as_ref().map(|step| witness(trace, step)),
    })
}
