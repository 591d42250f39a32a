//! Phrases about costs.

use crate::analysis::cost::{Costs, LineCost, Totals, Unit, WorstAccess};
use crate::base::error::counted;

pub const DISCLAIMER: &str =
    "These are counts from a model, not times: 32 banks of 4 bytes, and cache lines of 128 bytes.";

/// What was counted: "Simulated · wave 32 · all 64 workgroups of 3 passes".
pub fn basis(costs: &Costs) -> String {
    let all = costs.workgroups();
    let mut workgroups = if costs.counted_workgroups < all {
        format!("only {} of {} workgroups", grouped(costs.counted_workgroups), grouped(all))
    } else if all > 1 {
        format!("all {} workgroups", grouped(all))
    } else {
        counted(all, "workgroup")
    };
    if costs.passes.len() > 1 {
        workgroups += &format!(" in {} passes", costs.passes.len());
    }
    format!("{} · {workgroups}", costs.machine)
}

/// A number with commas between its thousands.
pub fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

/// A count in two runs: `32 → 1`, or just `32` if it is the same.
pub fn change(before: &str, after: &str) -> String {
    if before == after { after.into() } else { format!("{before} → {after}") }
}

/// The counts of a line: "32 steps, 100% active, 2-way bank conflict, 1 cache line".
pub fn counts_of(line: &LineCost) -> String {
    let noun = if line.steps == 1 { "step" } else { "steps" };
    let mut text = format!("{} {noun}, {}% active", grouped(line.steps), line.active_percent());
    for traffic in Unit::ALL.into_iter().filter_map(|unit| line.traffic(unit)) {
        text += &format!(", {}", traffic.worst.cost);
    }
    text
}

/// Where an access happened: "wave 1 of workgroup 3 in pass 2". An only pass goes without saying.
pub fn place_of_access(costs: &Costs, access: &WorstAccess) -> String {
    let moment = access.moment;
    let workgroup = costs.passes[moment.pass].workgroup_name(moment.workgroup);
    let pass = if costs.passes.len() > 1 { format!(" in pass {}", moment.pass) } else { String::new() };
    format!("wave {} of workgroup {workgroup}{pass}", moment.wave)
}

/// One of the sums over a run.
pub struct TotalRow {
    pub name: &'static str,
    pub count: u64,
    /// The least that it could be, if the model says.
    pub needed: Option<u64>,
}

pub fn totals(totals: &Totals) -> [TotalRow; 3] {
    [
        TotalRow { name: "Steps of all sites", count: totals.activity.steps, needed: None },
        TotalRow {
            name: "Bank transactions",
            count: totals.bank_transactions,
            needed: Some(totals.bank_transactions_needed),
        },
        TotalRow {
            name: "Cache lines",
            count: totals.line_transactions,
            needed: Some(totals.line_transactions_needed),
        },
    ]
}
