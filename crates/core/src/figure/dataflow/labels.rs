//! The label of a line: where in the source or in the run it is, its array, and the counters of the loops around it.

use crate::analysis::stores::{Across, Row, RowId, RowKind, StoreGraph};
use crate::kernel::{DebugInfo, Loop, SiteId, SiteKind, VariableId};
use crate::scenario::PassId;
use crate::trace::{Base, Step, Trace};
use crate::values::layout::Layout;

/// A label has the counters of this many loops, from the innermost out.
const MAX_COUNTERS: usize = 2;

#[derive(Debug)]
pub struct Label {
    /// The number of its line in the source, or of its pass. It is empty for what no kernel wrote.
    pub number: String,
    pub array: String,
    /// Such as `d = 2`, or the kernel of a pass. It may be empty.
    pub detail: String,
}

impl Label {
    pub fn add_detail(&mut self, text: &str) {
        if !self.detail.is_empty() {
            self.detail.push(' ');
        }
        self.detail += text;
    }
}

pub fn label(trace: &Trace, graph: &StoreGraph, across: Across, id: RowId, is_repeat: bool) -> Label {
    let row = &graph.rows[id];
    let array = graph.arrays[row.array].name.clone();
    let last_step = row.steps.last().map(|&step| trace.step(step));
    let number = match row.kind {
        RowKind::Input | RowKind::HostWrites => String::new(),
        RowKind::Stores { .. } => last_step.map(|step| step.site.at.line.to_string()).unwrap_or_default(),
        RowKind::Pass => row.pass.to_string(),
    };

    if is_repeat {
        let detail = match row.kind {
            RowKind::Input => "input, again".into(),
            RowKind::Stores { .. } => format!("after line {number}"),
            RowKind::HostWrites => format!("before pass {}", row.pass),
            RowKind::Pass => format!("after pass {number}"),
        };
        return Label { number: String::new(), array, detail };
    }
    let detail = match row.kind {
        RowKind::Input => input_detail(across, row),
        RowKind::Stores { .. } => last_step.map(|step| counters(trace, row, &step)).unwrap_or_default(),
        RowKind::HostWrites if row.versions.iter().any(|&id| !graph.versions[id].sources.is_empty()) => {
            format!("copied for pass {}", row.pass)
        }
        RowKind::HostWrites => format!("set for pass {}", row.pass),
        RowKind::Pass => trace.debug_info(row.pass).entry.clone(),
    };
    Label { number, array, detail }
}

fn input_detail(across: Across, row: &Row) -> String {
    if across == Across::Passes && row.pass != PassId(0) {
        return format!("before pass {}", row.pass);
    }
    "input".into()
}

/// The counters of the loops around a row's last step, outermost first: `size = 8, gap = 2`. If the row has several
/// iterations of that store, a counter is given as `i = 0…15`.
fn counters(trace: &Trace, row: &Row, step: &Step) -> String {
    let debug_info = step.debug_info;
    let is_same_store = |other: &Step| other.site_id == step.site_id && other.wave_id == step.wave_id;
    let first_step = row.steps.iter().map(|&index| trace.step(index)).find(is_same_store).unwrap_or(*step);
    let text_of = |variable: VariableId| {
        let name = &debug_info.variables[variable].name;
        let last = uniform_value(trace, step, variable)?;
        Some(match uniform_value(trace, &first_step, variable) {
            Some(first) if first != last => format!("{name} = {first}…{last}"),
            _ => format!("{name} = {last}"),
        })
    };

    let mut texts = Vec::new();
    for id in debug_info.enclosing_loops(step.site_id).take(MAX_COUNTERS) {
        let candidates = possible_counters(debug_info, &debug_info.loops[id]);
        if let Some(text) = candidates.into_iter().find_map(text_of) {
            texts.insert(0, text);
        }
    }
    texts.join(", ")
}

/// The scalars that are set both before a loop and in it. Those that its own line sets come first, and then those that
/// it sets last.
fn possible_counters(debug_info: &DebugInfo, repeated: &Loop) -> Vec<VariableId> {
    let mut on_its_line = Vec::new();
    let mut others = Vec::new();
    for site in (repeated.sites.start.0..repeated.sites.end.0).rev().map(SiteId) {
        let site = &debug_info.sites[site];
        let SiteKind::Assign(access) = &site.kind else { continue };
        let is_scalar = matches!(*debug_info.variables[access.variable].layout, Layout::Scalar(_));
        let first_assignment = debug_info.assignments(access.variable).next();
        if is_scalar && first_assignment.is_some_and(|first| first < repeated.sites.start) {
            let list = if site.at == repeated.at { &mut on_its_line } else { &mut others };
            list.push(access.variable);
        }
    }
    [on_its_line, others].concat()
}

/// The value of a variable, if that is the same in all active lanes.
fn uniform_value(trace: &Trace, step: &Step, variable: VariableId) -> Option<String> {
    let local = trace.local(step.wave_id, variable, step.index);
    let mut readings = step.active.lanes().map(|lane| local.value(lane, 0).map(|value| value.reading));
    let first = readings.next()??;
    if !readings.all(|reading| reading == Some(first)) {
        return None;
    }
    Some(first.text(Base::Decimal))
}
