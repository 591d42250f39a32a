//! Finds the step at which two recorded runs part, on their ways to one place in a buffer.

use super::loss::{cause_in_data, is_telling, parting_at_gap};
use super::lost_input::find_lost_input;
use super::pairs::{Pair, Question, RIGHT, Runs, WRONG, value_of};
use super::walk::{End, walk};
use super::wording::{describe, summarize};
use crate::analysis::origins::{BufferOffset, SpotScalar, writer_of};
use crate::scenario::PassId;
use crate::trace::{Moment, Parting, Region, StepIndex, StepLane, Trace};

/// Where to look for a difference that is earlier than the one found.
pub enum Earlier {
    /// There is none.
    None,
    /// In the workgroup that wrote a place before the wrong run read it, at a moment.
    Writer { place: BufferOffset, before: Moment },
    /// In the other workgroups that have atomics on the same place.
    OtherWorkgroups,
    /// The search is at its limit, so there may be one anywhere.
    Unknown,
}

/// Compares what two traces write to a place in a pass. They must record the same workgroups.
///
/// `write` is the wrong run's write, if it is to be another than the last that is recorded.
pub fn find_parting(
    traces: [&Trace; 2],
    place: BufferOffset,
    pass: PassId,
    write: Option<Moment>,
) -> Option<(Parting, Earlier)> {
    let [wrong, right] = traces;
    let mut values = traces.map(|trace| last_write(trace, place, pass));
    if let Some(moment) = write {
        values[WRONG] = Some(write_at(wrong, place, moment)?);
    }

    // If only the schedule differs, an input that seems lost has gone to another workgroup.
    let has_other_waves =
        wrong.machine.schedule == right.machine.schedule || wrong.machine.wave_size != right.machine.wave_size;
    let mut runs = Runs::new(traces);
    let start = match values {
        [Some(wrong), Some(right)] => Pair { values: [wrong, right], question: Question::Value },
        _ => [WRONG, RIGHT].into_iter().find_map(|side| runs.why_not_in_other(side, values[side]?))?,
    };
    let has_both_values = values.iter().all(Option::is_some);
    let lost = if has_both_values && has_other_waves { find_lost_input(traces, start.values) } else { None };
    let (pair, end) = if let Some(lost) = &lost
        && let Some(gap) = lost.gap.filter(|&gap| is_telling(&runs, lost, gap))
    {
        match cause_in_data(&mut runs, lost, gap) {
            Some(cause) => cause,
            None => return Some((parting_at_gap(&mut runs, lost, gap), Earlier::None)),
        }
    } else {
        runs.way_of_lost_input.extend(lost.into_iter().flat_map(|lost| lost.path));
        walk(&mut runs, start)
    };

    let parting = Parting {
        summary: summarize(runs.steps(pair), pair.values.map(|value| value.spot.lane)),
        wrong: Some(describe(wrong, pair.values[WRONG])),
        right: Some(describe(right, pair.values[RIGHT])),
    };
    let earlier = match end {
        End::First => Earlier::None,
        End::Written(place) => Earlier::Writer { place, before: parting.wrong.as_ref()?.moment? },
        End::SameAtomics if pair == start => Earlier::OtherWorkgroups,
        End::SameAtomics if wrong.records_every_workgroup() => Earlier::None,
        End::SameAtomics | End::Limit => Earlier::Unknown,
    };
    Some((parting, earlier))
}

/// The last recorded write of a pass to a place.
fn last_write(trace: &Trace, place: BufferOffset, pass: PassId) -> Option<SpotScalar> {
    let last = trace.step(StepIndex::new(trace.pass_steps(pass).last()?));
    let memory = trace.memory(Region::Buffer(place.buffer), last.wave_id, StepIndex(last.index.0 + 1));
    value_of(writer_of(trace, memory.last_write(place.offset)?, place.offset))
}

fn write_at(trace: &Trace, place: BufferOffset, moment: Moment) -> Option<SpotScalar> {
    let step = trace.step(trace.find_step(&moment)?);
    // A trace that is cut may end before the moment.
    if trace.moment(&step, moment.lanes) != moment {
        return None;
    }
    value_of(writer_of(trace, StepLane { step: step.index, lane: moment.lanes.lowest()? }, place.offset))
}
