//! Reads a radix sort from a trace, and works out what a stable sort would have done instead.
//!
//! A *round* orders some keys by one digit. The passes that have the same shift make a round of all keys (`plan`).
//! Inside it, a workgroup may have a round for its own tile, and several more in shared memory (`splits`).

mod counts;
mod keys;
mod offsets;
mod output;
mod plan;
mod round;
mod snapshots;
mod splits;
mod stable;
mod table;
mod time;

use std::ops::Range;

pub use self::counts::Counts;
pub use self::keys::{Key, KeyArray, same_keys};
pub use self::offsets::Offsets;
pub use self::output::{OutputAt, OutputPlace};
use self::plan::Plan;
pub use self::plan::receives_keys;
pub use self::round::{Level, Round, RoundId};
pub use self::snapshots::Snapshot;
use self::splits::Splits;
pub use self::stable::Stable;
pub use self::time::Time;
use crate::scenario::PassId;
use crate::trace::{Step, Trace};

/// What has been read from one trace so far. None of it changes from step to step, so the window keeps it.
#[derive(Default)]
pub struct Cache {
    whole: Option<WholeSort>,
    visit: Option<Visit>,
}

struct WholeSort {
    plan: Plan,
    snapshots: Vec<Snapshot>,
}

/// One round of the plan, as one workgroup takes part in it.
struct Visit {
    number: usize,
    workgroup: u32,
    splits: Option<Splits>,
    snapshots: Vec<Snapshot>,
    round: Option<Round>,
}

/// The sort around one step.
pub struct Sort<'c> {
    pub round: &'c Round,
    pub round_count: usize,
    pub split_count: usize,
    /// All keys, at the start and after each round.
    pub snapshots: &'c [Snapshot],
    /// The tile of `workgroup`, before and after each of this round's splits in shared memory.
    pub tile_snapshots: &'c [Snapshot],
    pub workgroup: u32,
}

impl Cache {
    /// Reads all that the view needs at a step, in time that is linear in the number of keys.
    pub fn prepare(&mut self, trace: &Trace, step: &Step) {
        self.sort_at(trace, step);
    }

    /// Whether the view can be drawn at a step without reading more.
    pub fn is_prepared(&self, step: &Step) -> bool {
        let (Some(WholeSort { plan, .. }), Some(visit)) = (&self.whole, &self.visit) else { return false };
        let number = plan.round_of(step.wave.pass);
        let id = RoundId { number, level: Level::at(step, &plan.rounds[number], visit.splits.as_ref()) };
        visit.workgroup == step.wave.workgroup && visit.round.as_ref().is_some_and(|round| round.id == id)
    }

    /// Whether the trace has been found to hold a sort.
    pub fn has_sort(&self) -> bool {
        self.whole.is_some()
    }

    /// Returns `None` if the scenario describes no sort. The trace must be the same in every call.
    pub(super) fn sort_at(&mut self, trace: &Trace, step: &Step) -> Option<Sort<'_>> {
        if self.whole.is_none() {
            let plan = Plan::of(trace)?;
            self.whole = Some(WholeSort { snapshots: snapshots::of_rounds(trace, &plan), plan });
        }
        let WholeSort { plan, snapshots } = self.whole.as_ref()?;
        let number = plan.round_of(step.wave.pass);
        let workgroup = step.wave.workgroup;

        self.visit.take_if(|visit| visit.number != number || visit.workgroup != workgroup);
        let visit = self.visit.get_or_insert_with(|| {
            let splits = Splits::find(trace, &plan.rounds[number], workgroup);
            let snapshots = splits.as_ref().map(|splits| snapshots::of_splits(trace, number, splits));
            Visit { number, workgroup, splits, snapshots: snapshots.unwrap_or_default(), round: None }
        });

        let splits = visit.splits.as_ref();
        let id = RoundId { number, level: Level::at(step, &plan.rounds[number], splits) };
        visit.round.take_if(|round| round.id != id);
        let round = visit.round.get_or_insert_with(|| Round::new(trace, id, &plan.rounds[number], splits, workgroup));

        // If the workgroup sorts by every digit in shared memory, the plan's one digit says nothing of the result.
        let is_all_in_splits = plan.rounds.len() == 1 && splits.is_some_and(|splits| splits.exceed_the_digit);
        Some(Sort {
            round,
            round_count: plan.rounds.len(),
            split_count: splits.map_or(0, |splits| splits.list.len()),
            snapshots: if is_all_in_splits { &[] } else { snapshots },
            tile_snapshots: &visit.snapshots,
            workgroup: splits.map_or(workgroup, |splits| splits.workgroup),
        })
    }
}

fn passes_in(range: &Range<PassId>) -> impl Iterator<Item = PassId> + use<> {
    (range.start.0..range.end.0).map(PassId)
}

/// At most `count` evenly spaced indices below `len`.
pub fn spread(len: u32, count: u32) -> impl Iterator<Item = u32> {
    let count = count.min(len);
    (0..count).map(move |nth| (u64::from(nth) * u64::from(len) / u64::from(count)) as u32)
}
