//! Puts a step at which two runs part into words.
//!
//! The words name threads and not lanes, because a thread keeps its number at every wave size.

use crate::analysis::findings::witness;
use crate::analysis::origins::{SpotScalar, writer_of};
use crate::analysis::spans::step_span;
use crate::base::error::counted;
use crate::kernel::{Role, SiteKind, WaveOp};
use crate::scenario::Mismatch;
use crate::trace::{Base, Step, StepLane, Trace, Witness, format_value};
use crate::values::lanes::{Lane, LaneMask};

/// Of a value with more scalars than this, only the one in question is shown.
const MAX_SHOWN_SCALARS: usize = 4;

/// A witness that says what a thread does at a step: "thread 5 reads 7 from `items[32]`".
pub fn describe(trace: &Trace, value: SpotScalar) -> Witness {
    let step = trace.step(value.spot.step);
    let lane = value.spot.lane;
    let mut thread = format!("thread {}", step.wave.thread(lane).unwrap_or_default());
    if step.wave.workgroup > 0 {
        thread += &format!(" of workgroup {}", trace.passes[step.wave.pass].workgroup_name(step.wave.workgroup));
    }
    let place = step.place(lane).unwrap_or_default();
    let number = column_text(&step, Role::Value, value);
    let label = match &step.site.kind {
        SiteKind::Assign(_) => format!("{thread} sets `{place}` to {number}"),
        SiteKind::Load(_) => format!("{thread} reads {number} from `{place}`"),
        SiteKind::Store(_) => format!("{thread} writes {number} to `{place}`"),
        SiteKind::Atomic(..) => match (step.site.column(Role::Operand), step.site.column(Role::Value)) {
            (None, _) => format!("{thread} reads {number} from `{place}`"),
            (Some(_), None) => format!("{thread} writes {} to `{place}`", column_text(&step, Role::Operand, value)),
            (Some(_), Some(_)) => {
                format!(
                    "{thread} finds {number} in `{place}`, and has the operand {}",
                    column_text(&step, Role::Operand, value)
                )
            }
        },
        SiteKind::Wave(_) => format!("{thread} gets {number} from {}", contributors_text(&step, lane)),
        SiteKind::Branch | SiteKind::Switch => format!("{thread} branches on {number}"),
        SiteKind::Return => format!("{thread} returns {number}"),
        SiteKind::Call(_) | SiteKind::Barrier(_) => format!("{thread} comes here"),
    };
    step_witness(trace, value.spot, label)
}

/// Says what differs between the two runs at a step.
pub fn summarize([wrong, right]: [Step; 2], [wrong_lane, right_lane]: [Lane; 2]) -> String {
    let name = right.name();
    let has_other_threads = contributing_threads(&wrong, wrong_lane) != contributing_threads(&right, right_lane);
    match &right.site.kind {
        SiteKind::Wave(WaveOp::Shuffle(_)) if has_other_threads => format!("`{name}` reads from another thread"),
        SiteKind::Wave(_) if has_other_threads => format!("other threads take part in the wave's `{name}`"),
        SiteKind::Atomic(..) if wrong.place(wrong_lane) != right.place(right_lane) => {
            format!("`{name}` is on another element")
        }
        SiteKind::Load(_) => format!("the read of `{name}` differs"),
        SiteKind::Store(_) => format!("the write to `{name}` differs"),
        SiteKind::Atomic(..) | SiteKind::Wave(_) => format!("`{name}` gives another result"),
        SiteKind::Branch | SiteKind::Switch => "the branch goes another way".to_owned(),
        SiteKind::Assign(_) | SiteKind::Call(_) | SiteKind::Return | SiteKind::Barrier(_) => {
            format!("`{name}` differs")
        }
    }
}

/// The recorded store of a capture that wrote a wrong value, if it stored the very number that the output has.
pub fn captured_writer(trace: &Trace, wrong: &Mismatch) -> Option<Witness> {
    let spot = trace.last_write(wrong.resource, wrong.offset)?;
    let step = trace.step(spot.step);
    let [stored] = writer_of(trace, spot, wrong.offset).readings(trace)[..] else { return None };
    let output = stored.number.scalar.read(trace.output(wrong.resource), wrong.offset as usize);
    if step.is_atomic() || output.bits != stored.number.bits {
        return None;
    }
    Some(step_witness(trace, spot, format!("lane {} of wave {} writes it", spot.lane, step.wave.number)))
}

fn step_witness(trace: &Trace, spot: StepLane, label: String) -> Witness {
    let step = trace.step(spot.step);
    let moment = trace.moment(&step, LaneMask::only(spot.lane));
    Witness { span: step_span(trace, &step), ..witness(step.debug_info, step.site.at, label, Some(moment)) }
}

fn column_text(step: &Step, role: Role, value: SpotScalar) -> String {
    let Some(nth) = step.site.columns.iter().position(|column| column.role == role) else {
        return "a value".to_owned();
    };
    let column = &step.site.columns[nth];
    let is_mask = step.debug_info.dataflow.masks(&step.debug_info.sites).first_word(step.site_id, nth).is_some();
    let base = if is_mask { Base::Hexadecimal } else { Base::Decimal };
    let readings = step.readings(column, value.spot.lane);
    match readings.get(value.scalar as usize) {
        Some(reading) if readings.len() > MAX_SHOWN_SCALARS => {
            format!("{} (scalar {})", reading.text(base), value.scalar)
        }
        _ => format_value(&column.layout, &readings, base),
    }
}

/// The threads whose operands make up a lane's result, in rising order.
pub fn contributing_threads(step: &Step, lane: Lane) -> Vec<u32> {
    let mut threads: Vec<u32> = step.contributors(lane).lanes().filter_map(|other| step.wave.thread(other)).collect();
    threads.sort_unstable();
    threads
}

/// "thread 4", "threads 0-15" or "12 threads".
fn contributors_text(step: &Step, lane: Lane) -> String {
    let threads = contributing_threads(step, lane);
    match threads[..] {
        [] => "no thread".to_owned(),
        [only] => format!("thread {only}"),
        [first, .., last] if (last - first) as usize + 1 == threads.len() => format!("threads {first}-{last}"),
        _ => counted(threads.len(), "thread"),
    }
}
