//! The JSON of `lanescope diff`.

use lanescope_core::analysis::Comparison;
use lanescope_core::trace::{StepLane, Trace};
use serde_json::{Value, json};

pub fn report(comparison: &Comparison, a: &Trace, b: &Trace) -> Value {
    json!({
        "same": comparison.first.is_none(),
        "what": comparison.first.as_ref().map(|difference| &difference.what),
        "steps_compared": comparison.steps,
        "a": side_report(comparison, 0, a),
        "b": side_report(comparison, 1, b),
        "notes": comparison.remarks,
    })
}

/// Describes the first or the second trace, and what it has at the difference.
fn side_report(comparison: &Comparison, side_index: usize, trace: &Trace) -> Value {
    let mut report = json!({
        "file": trace.about.file,
        "engine": trace.machine.engine,
        "wave_size": trace.machine.wave_size,
        "value": null,
    });
    let Some(difference) = &comparison.first else { return report };
    let side = &difference.sides[side_index];
    report["value"] = json!(side.text);

    if let Some(StepLane { step: index, lane }) = side.step {
        let step = trace.step(index);
        report["step"] = json!(index);
        report["pass"] = json!(step.wave.pass);
        report["wave"] = json!(step.wave.number);
        report["lane"] = json!(lane);
        report["line"] = json!(step.site.at.line);
        report["workgroup"] = json!(trace.passes[step.wave.pass].workgroup_at(step.wave.workgroup));
        report["thread"] = json!(step.wave.thread(lane));
    }
    report
}
