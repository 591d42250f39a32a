//! The JSON of `lanescope cost`.

use serde_json::{Value, json};

use crate::analysis::cost::{Costs, FilePair, LineCost, Traffic, Unit};
use crate::values::lanes::Lane;

pub fn run(costs: &Costs) -> Value {
    let mut report = summary(costs);
    report["lines"] = costs.lines.iter().map(|cost| line(costs, cost)).collect();
    report
}

/// `files` has the matched lines of the two runs.
pub fn comparison(runs: [&Costs; 2], files: &[FilePair]) -> Value {
    let [first, second] = runs;
    let mut lines = Vec::new();
    for pair in files.iter().flat_map(|file| &file.lines) {
        let [a, b] = pair.lines(runs);
        lines.push(json!({
            "a": a.map(|cost| line(first, cost)),
            "b": b.map(|cost| line(second, cost)),
            "differs": pair.differs(runs),
        }));
    }
    json!({ "a": summary(first), "b": summary(second), "lines": lines })
}

/// Everything about a run except its lines.
fn summary(costs: &Costs) -> Value {
    let totals = &costs.totals;
    let notes: Vec<&String> = costs.about.remarks.iter().chain(&costs.notes).collect();
    json!({
        "file": costs.about.file,
        "title": costs.about.title,
        "engine": costs.machine.engine,
        "wave_size": costs.machine.wave_size,
        "workgroups": costs.workgroups(),
        "counted_workgroups": costs.counted_workgroups,
        "notes": notes,
        "totals": {
            "all_steps": totals.activity.steps,
            "shared": { "transactions": totals.bank_transactions, "needed": totals.bank_transactions_needed },
            "buffers": { "transactions": totals.line_transactions, "needed": totals.line_transactions_needed },
        },
    })
}

fn line(costs: &Costs, cost: &LineCost) -> Value {
    json!({
        "file": cost.file,
        "line": cost.line,
        "steps": cost.steps,
        "active_share": cost.active_share(),
        "bank_ways": cost.most(Unit::BankWays),
        "cache_lines": cost.most(Unit::CacheLines),
        "all_steps": cost.all_steps,
        "text": cost.text,
        "shared": cost.shared.map(|own| traffic(costs, &own)),
        "buffers": cost.buffers.map(|own| traffic(costs, &own)),
    })
}

fn traffic(costs: &Costs, traffic: &Traffic) -> Value {
    let moment = traffic.worst.moment;
    let lanes: Vec<u32> = moment.lanes.lanes().map(|Lane(number)| number).collect();
    json!({
        "transactions": traffic.transactions,
        "needed": traffic.needed,
        "wasteful": traffic.is_wasteful(),
        "worst": {
            "access": costs.name_access(&traffic.worst),
            "pass": moment.pass.index(),
            "workgroup": moment.workgroup,
            "wave": moment.wave,
            "lanes": lanes,
        },
    })
}
