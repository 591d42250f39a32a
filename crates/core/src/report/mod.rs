//! Traces in words and in JSON, for the commands and the window.

pub mod check;
pub mod json;
pub mod text;

use crate::kernel::{Role, Shuffle, SiteKind, WaveOp};
use crate::trace::{Base, EngineKind, Machine, Step};

/// A word that is the same in every active lane.
fn uniform(step: &Step, word: u32) -> Option<u32> {
    let row = step.row(word);
    row.first().copied().filter(|first| row.iter().all(|other| other == first))
}

/// What a step touches. An index that differs between lanes is left open.
pub fn place(step: &Step) -> String {
    let index = |nth: usize| uniform(step, nth as u32).map_or("…".into(), |index| (index as i32).to_string());
    step.site.kind.access().map(|access| step.debug_info.spell(access, index)).unwrap_or_default()
}

/// What a step does, in a few words: `sum`, `shuffle up 2`, `store tile[…]`.
pub fn label(step: &Step) -> String {
    let name = step.name().replace('_', " ");
    match &step.site.kind {
        SiteKind::Assign(_) => place(step),
        SiteKind::Load(_) | SiteKind::Store(_) => format!("{} {}", step.site.kind.name(), place(step)),
        SiteKind::Atomic(..) => format!("{name} {}", place(step)),
        SiteKind::Call(_) => format!("call {}", step.name()),
        SiteKind::Return => "return".into(),
        SiteKind::Wave(WaveOp::Shuffle(shuffle)) => {
            let argument =
                step.site.column(Role::Argument).and_then(|column| Some((column, uniform(step, column.word)?)));
            match (shuffle, argument.zip(step.active.lowest())) {
                (Shuffle::QuadSwap, Some(((_, direction), _))) => {
                    format!("{name} {}", ["x", "y", "diagonal"].get(direction as usize).unwrap_or(&""))
                }
                (_, Some(((column, _), lane))) => format!(
                    "{name} {}",
                    crate::trace::spell(&column.layout, &step.readings(column, lane), Base::Decimal)
                ),
                _ => name,
            }
        }
        _ => name,
    }
}

/// The options that choose a machine.
pub fn machine_options(machine: &Machine) -> Vec<String> {
    if machine.engine == EngineKind::Gpu {
        return vec!["--engine gpu".into()];
    }
    let settings = [
        Some(format!("--engine sim --wave-size {}", machine.wave_size)),
        machine.live_lanes.filter(|live| *live != machine.wave_size).map(|live| format!("--live-lanes {live}")),
        machine.lane_order.as_ref().filter(|order| *order != "linear").map(|order| format!("--lane-order {order}")),
        machine
            .schedule
            .as_ref()
            .filter(|schedule| *schedule != "forward")
            .map(|schedule| format!("--schedule {schedule}")),
    ];
    settings.into_iter().flatten().collect()
}
