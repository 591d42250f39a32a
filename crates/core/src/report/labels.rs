//! Short descriptions of a step or a machine, which reports and figures share.

use crate::kernel::{Role, Shuffle, SiteKind, WaveOp};
use crate::trace::{Base, EngineKind, Machine, Step, format_value};

/// The directions of a quad swap, in the order in which SPIR-V numbers them.
const QUAD_DIRECTIONS: [&str; 3] = ["x", "y", "diagonal"];

/// What a step does, in a few words: `sum`, `shuffle up 2`, `store tile[…]`.
pub fn label(step: &Step) -> String {
    let name = step.name().replace('_', " ");
    match &step.site.kind {
        SiteKind::Assign(_) => place(step),
        SiteKind::Load(_) => format!("load {}", place(step)),
        SiteKind::Store(_) => format!("store {}", place(step)),
        SiteKind::Atomic(..) => format!("{name} {}", place(step)),
        SiteKind::Call(_) => format!("call {}", step.name()),
        SiteKind::Return => "return".into(),
        SiteKind::Wave(WaveOp::Shuffle(shuffle)) => match shuffle_argument(step, *shuffle) {
            Some(argument) => format!("{name} {argument}"),
            None => name,
        },
        _ => name,
    }
}

/// What a step accesses, as source code. An index that differs between lanes is written as `…`.
pub fn place(step: &Step) -> String {
    let Some(access) = step.site.kind.access() else { return String::new() };
    step.debug_info.access_text(access, |nth| match uniform_word(step, nth as u32) {
        Some(index) => index.cast_signed().to_string(),
        None => "…".into(),
    })
}

/// The lane, distance or direction of a shuffle, if it is the same in every active lane.
fn shuffle_argument(step: &Step, shuffle: Shuffle) -> Option<String> {
    let column = step.site.column(Role::Argument)?;
    let argument = uniform_word(step, column.word)?;
    if shuffle == Shuffle::QuadSwap {
        return QUAD_DIRECTIONS.get(argument as usize).map(|direction| direction.to_string());
    }
    let readings = step.readings(column, step.active.lowest()?);
    Some(format_value(&column.layout, &readings, Base::Decimal))
}

/// One of a step's words, if it is the same in every active lane.
fn uniform_word(step: &Step, word: u32) -> Option<u32> {
    let (first, others) = step.row(word).split_first()?;
    others.iter().all(|other| other == first).then_some(*first)
}

/// The command-line options that choose a machine, such as `--engine sim --wave-size 8` and `--schedule reverse`.
pub fn machine_options(machine: &Machine) -> Vec<String> {
    if machine.engine == EngineKind::Gpu {
        return vec!["--engine gpu".into()];
    }
    let mut options = vec![format!("--engine sim --wave-size {}", machine.wave_size)];
    if let Some(live_lanes) = machine.unusual_live_lanes() {
        options.push(format!("--live-lanes {live_lanes}"));
    }
    if let Some(order) = machine.unusual_lane_order() {
        options.push(format!("--lane-order {order}"));
    }
    if let Some(schedule) = machine.unusual_schedule() {
        options.push(format!("--schedule {schedule}"));
    }
    options
}
