//! The values that stand beside the lines that have just run.

use std::collections::BTreeMap;

use lanescope_core::figure::brief;
use lanescope_core::figure::flow::MaskColumn;
use lanescope_core::figure::tooltip::mask_as_lanes;
use lanescope_core::kernel::{Role, SiteKind};
use lanescope_core::report;
use lanescope_core::trace::{Base, Step, Trace, format_value};
use lanescope_core::values::lanes::{Lane, LaneMask};

/// The search for the lines that have just run goes back this many steps of the wave, and finds this many lines.
const MAX_STEPS_BACK: usize = 200;
const MAX_LINES: usize = 12;

/// For each line of a file that the current wave has just run, its latest step that has a value.
///
/// What an earlier iteration of a loop left further down does not count, nor does an earlier call.
pub fn recent_steps<'t>(trace: &'t Trace, current: &Step, file: &str) -> BTreeMap<u32, Step<'t>> {
    let done = &trace.wave_steps(current.wave_id)[..trace.count_steps_until(current.wave_id, current.index)];
    let mut steps = BTreeMap::new();
    for &index in done.iter().rev().take(MAX_STEPS_BACK) {
        let step = trace.step(index);
        // Beside a loop, the bound that its test loads would be taken for its counter.
        let is_bound = matches!(step.site.kind, SiteKind::Load(_)) && is_loop_head(&step) && index != current.index;
        let is_test = is_bound || matches!(step.site.kind, SiteKind::Branch | SiteKind::Switch);
        if is_test || step.site.column(Role::Value).is_none() || step.file().name != file {
            continue;
        }
        let is_running = current.debug_info.stack(current.site.frame).any(|frame| frame == step.site.frame);
        let is_further_down = step.site.frame == current.site.frame && step.site.at > current.site.at;
        // A loop advances its counter at its end, but on its first line.
        let is_later_site = step.site_id > current.site_id && !is_loop_head(&step);
        if is_running && !is_further_down && !is_later_site {
            steps.entry(step.site.at.line).or_insert(step);
        }
        if steps.len() == MAX_LINES {
            break;
        }
    }
    steps
}

fn is_loop_head(step: &Step) -> bool {
    step.debug_info.loops.iter().any(|repeated| repeated.at == step.site.at)
}

/// What a step gave, in pieces that may each be left out from the end: `4`, `14`, `8`, `13`.
///
/// A value that all lanes share is given once. With a `lane`, there is only that lane's value, if it was active.
pub fn pieces(step: &Step, lane: Option<Lane>, base: Base) -> impl Iterator<Item = String> {
    let only = lane.or_else(|| step.active.lowest().filter(|_| is_uniform(step)));
    let lanes = only.map_or(step.active, |lane| step.active & LaneMask::only(lane));
    let is_mask = MaskColumn::of(step, Role::Value).is_some();
    lanes.lanes().map(move |lane| {
        if is_mask {
            mask_as_lanes(step, Role::Value, lane).unwrap_or("?".into())
        } else {
            number_text(step, lane, base)
        }
    })
}

/// What goes before the values where there is room: their lane, or the name of a loop's counter.
pub fn prefix(step: &Step, lane: Option<Lane>) -> String {
    match lane {
        Some(lane) => format!("lane {lane}: "),
        None if is_loop_head(step) && matches!(step.site.kind, SiteKind::Assign(_)) => {
            format!("{} = ", report::place(step))
        }
        None => String::new(),
    }
}

fn is_uniform(step: &Step) -> bool {
    let Some(column) = step.site.column(Role::Value) else { return false };
    let mut words = column.word..column.word + column.layout.words();
    let is_defined = |lane| step.readings(column, lane).iter().all(|reading| reading.defined);
    words.all(|word| step.row(word).is_sorted_by(|a, b| a == b)) && step.active.lanes().all(is_defined)
}

fn number_text(step: &Step, lane: Lane, base: Base) -> String {
    let Some(column) = step.site.column(Role::Value) else { return String::new() };
    let is_mask =
        step.site.kind.access().is_some_and(|access| step.debug_info.variables[access.variable].is_named_as_mask());
    match &step.readings(column, lane)[..] {
        readings if is_mask => format_value(&column.layout, readings, Base::Hexadecimal),
        [scalar] => brief(*scalar, base),
        readings => format_value(&column.layout, readings, base),
    }
}
