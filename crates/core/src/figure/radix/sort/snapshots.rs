//! The keys before and after each round, reduced to what a small chart can show.

use super::keys::KeyArray;
use super::plan::Plan;
use super::round::{Level, RoundId};
use super::splits::Splits;
use super::spread;
use super::stable::Stable;
use super::time::{Time, last_step_of};
use crate::figure::digit::Digit;
use crate::trace::{StepIndex, Trace};

const MAX_SAMPLES: u32 = 64;
/// Rounds with more keys than this are checked only when they are shown.
const MAX_CHECKED_KEYS: u32 = 1 << 16;

pub struct Snapshot {
    /// The round that left the keys so, and its digit. The input has neither.
    pub round: Option<RoundId>,
    pub digit: Option<Digit>,
    /// Evenly spaced keys.
    pub samples: Vec<u64>,
    pub is_sorted: bool,
    pub is_wrong: bool,
    /// The step to go to in order to see these keys, if any was recorded.
    pub step: Option<StepIndex>,
}

impl Snapshot {
    fn new(trace: &Trace, array: &KeyArray, time: Time, step: Option<StepIndex>) -> Self {
        let memory = time.memory(trace, array.region);
        let value = |index| array.scalar.with_bits(array.bits(&memory, index)).to_integer();
        Self {
            round: None,
            digit: None,
            samples: spread(array.count(), MAX_SAMPLES).map(|index| array.bits(&memory, index)).collect(),
            is_sorted: (0..array.count()).map(value).is_sorted(),
            is_wrong: false,
            step,
        }
    }
}

pub fn of_rounds(trace: &Trace, plan: &Plan) -> Vec<Snapshot> {
    let mut snapshots = Vec::new();
    for (number, planned) in plan.rounds.iter().enumerate() {
        let Some(last) = planned.scatter.as_ref().or(planned.local_sort.as_ref()) else { continue };
        if snapshots.is_empty() {
            let first = planned.local_sort.as_ref().unwrap_or(last);
            let step = trace.pass_steps(planned.passes.start).next().map(StepIndex::new);
            snapshots.push(Snapshot::new(trace, &first.from, Time::start_of(first.pass), step));
        }

        let end = Time::end_of(last.pass);
        let mut snapshot = Snapshot::new(trace, &last.to, end, last_step_of(trace, last.pass));
        snapshot.round = Some(RoundId { number, level: Level::All });
        snapshot.digit = Some(planned.digit);
        if planned.scatter.is_some() && last.to.count() <= MAX_CHECKED_KEYS {
            let input = last.from.keys(trace, Time::start_of(last.pass));
            let wrong = Stable::sort(&input, planned.digit).wrong_places(&input, &last.to.keys(trace, end));
            snapshot.is_wrong = !wrong.is_empty();
        }
        snapshots.push(snapshot);
    }
    snapshots
}

pub fn of_splits(trace: &Trace, number: usize, splits: &Splits) -> Vec<Snapshot> {
    let Splits { pass, workgroup, tile, .. } = splits;
    let first_step = trace.find_wave(*pass, *workgroup, 0).and_then(|wave| trace.wave_steps(wave).first().copied());
    let mut snapshots = vec![Snapshot::new(trace, tile, Time::start_of(*pass), first_step)];

    let mut input = &tile.keys(trace, Time::start_of(*pass));
    for (nth, split) in splits.list.iter().enumerate() {
        let last = Some(split.sweep.last);
        snapshots.push(Snapshot {
            round: Some(RoundId { number, level: Level::Split { workgroup: *workgroup, nth } }),
            digit: Some(split.digit),
            is_wrong: !Stable::sort(input, split.digit).wrong_places(input, &split.sweep.keys).is_empty(),
            ..Snapshot::new(trace, &split.sweep.array, Time { pass: *pass, step: last }, last)
        });
        input = &split.sweep.keys;
    }
    snapshots
}
