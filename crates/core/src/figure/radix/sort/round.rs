//! One round: its keys, what a stable sort makes of them, and the tables and the output that the kernel made.

use super::counts::Counts;
use super::keys::{Key, KeyArray};
use super::offsets::{Offsets, Tiles};
use super::output::Output;
use super::plan::{Move, PlannedRound, tile_len, tile_of};
use super::splits::Splits;
use super::stable::Stable;
use super::table::Search;
use super::time::Time;
use crate::figure::digit::Digit;
use crate::trace::{Region, Step, StepIndex, Trace};

/// Tells the rounds of a trace apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RoundId {
    /// The index of the round of all keys that this is, or is a part of.
    pub number: usize,
    pub level: Level,
}

/// Which keys a round sorts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    All,
    /// Those of one workgroup, from buffer to buffer.
    Tile {
        workgroup: u32,
    },
    /// Those of one workgroup, into shared memory.
    Split {
        workgroup: u32,
        nth: usize,
    },
}

impl Level {
    /// The innermost round that a step is in.
    pub(super) fn at(step: &Step, planned: &PlannedRound, splits: Option<&Splits>) -> Self {
        let workgroup = step.wave.workgroup;
        if let Some(splits) = splits.filter(|splits| splits.pass == step.wave.pass) {
            let begun = splits.list.iter().rposition(|split| split.sweep.first <= step.index);
            let nth = begun.map_or(0, |nth| nth + usize::from(step.index >= splits.list[nth].until));
            if nth < splits.list.len() || splits.exceed_the_digit {
                return Self::Split { workgroup, nth: nth.min(splits.list.len() - 1) };
            }
        }
        match &planned.local_sort {
            Some(local) if local.pass == step.wave.pass => Self::Tile { workgroup },
            _ => Self::All,
        }
    }
}

pub struct Round {
    pub id: RoundId,
    pub digit: Digit,
    pub source: KeyArray,
    pub input: Vec<Key>,
    /// The number of bits that are needed for the largest key, and for the digit.
    pub key_bits: u32,
    /// The lowest key and the highest.
    pub extremes: [u64; 2],
    pub stable: Stable,
    /// This is `None` if no pass of the round writes keys.
    pub output: Option<Output>,
    pub counts: Option<Counts>,
    /// The shared array in which a workgroup counts, before it copies the counts out.
    pub tally: Option<Counts>,
    pub offsets: Option<Offsets>,
}

impl Round {
    pub(super) fn new(
        trace: &Trace,
        id: RoundId,
        planned: &PlannedRound,
        splits: Option<&Splits>,
        workgroup: u32,
    ) -> Self {
        let mut search = Search {
            trace,
            passes: planned.passes.clone(),
            steps: StepIndex(0)..StepIndex::new(trace.len()),
            workgroup,
            buckets: planned.digit.buckets(),
            main_pass: planned.passes.start,
            workgroups: 1,
        };
        let mut round = match (id.level, splits, &planned.local_sort) {
            (Level::Split { nth, .. }, Some(splits), _) => {
                let split = &splits.list[nth];
                let (source, start) = splits.input_of(nth);
                search.passes = splits.pass..splits.pass.following();
                search.steps = start.step.map_or(StepIndex(0), |last| StepIndex(last.0 + 1))..split.sweep.last;
                search.buckets = split.digit.buckets();
                let after = |step| Time { pass: splits.pass, step: Some(step) };
                let round = Self::of_keys(trace, id, split.digit, source.clone(), start);
                round.written_to(trace, split.sweep.array.clone(), after(split.sweep.first), after(split.sweep.last))
            }
            (Level::Tile { .. }, _, Some(Move { pass, from, to })) => {
                let tile = tile_of(trace, *pass, workgroup, from.count());
                search.passes = *pass..pass.following();
                let moved = Move { pass: *pass, from: from.slice(tile.clone()), to: to.slice(tile) };
                Self::of_move(trace, id, planned.digit, &moved)
            }
            _ => {
                let main = planned.scatter.as_ref().or(planned.local_sort.as_ref());
                search.main_pass = main.map_or(planned.passes.start, |moved| moved.pass);
                search.workgroups = trace.passes[search.main_pass].workgroup_count() as usize;
                match &planned.scatter {
                    Some(scatter) => Self::of_move(trace, id, planned.digit, scatter),
                    None => Self::of_keys(
                        trace,
                        id,
                        planned.digit,
                        planned.keys.clone(),
                        Time::start_of(planned.passes.start),
                    ),
                }
            }
        };
        round.find_counts(&search);
        round.find_offsets(&search);
        round
    }

    fn of_keys(trace: &Trace, id: RoundId, digit: Digit, source: KeyArray, time: Time) -> Self {
        let input = source.keys(trace, time);
        let all_bits = input.iter().fold(0, |bits, key| bits | key.bits);
        let key_bits = (u64::BITS - all_bits.leading_zeros()).max(digit.end());
        let stable = Stable::sort(&input, digit);
        let value = |key: &&Key| source.scalar.with_bits(key.bits).to_integer();
        let extremes = [input.iter().min_by_key(value), input.iter().max_by_key(value)];
        let extremes = extremes.map(|key| key.map_or(0, |key| key.bits));
        Self {
            id,
            digit,
            source,
            input,
            key_bits,
            extremes,
            stable,
            output: None,
            counts: None,
            tally: None,
            offsets: None,
        }
    }

    fn of_move(trace: &Trace, id: RoundId, digit: Digit, moved: &Move) -> Self {
        let start = Time::start_of(moved.pass);
        let round = Self::of_keys(trace, id, digit, moved.from.clone(), start);
        round.written_to(trace, moved.to.clone(), start, Time::end_of(moved.pass))
    }

    fn written_to(self, trace: &Trace, array: KeyArray, from: Time, end: Time) -> Self {
        Self { output: Some(Output::new(trace, array, from, end, &self.input, &self.stable)), ..self }
    }

    pub fn key_count(&self) -> u32 {
        self.input.len() as u32
    }

    /// The key that a stable sort puts at a place.
    pub fn expected(&self, place: u32) -> Key {
        self.input[self.stable.sources[place as usize] as usize]
    }

    pub fn wrong_places(&self) -> &[u32] {
        self.output.as_ref().map_or(&[], |output| &output.wrong)
    }

    /// The array that the scenario names is the histogram of all keys, right or wrong. Any other array, and any array
    /// in a workgroup's own round, might have another purpose, so it must have the true counts.
    fn find_counts(&mut self, search: &Search) {
        let named = search.trace.about.radix.as_ref().and_then(|radix| radix.counts.as_deref());
        let find = |name: &str| Counts::find(search, name, &self.input, self.digit);
        let counts = named.and_then(find).filter(|counts| self.id.level == Level::All || counts.error() == 0);

        let others = search.tallies().into_iter().filter(|name| Some(name.as_str()) != named);
        let tallies = others.filter_map(|name| find(&name)).filter(|tally| tally.error() == 0);
        let tally = tallies.min_by_key(|tally| tally.table.settled);
        match counts {
            Some(counts) => {
                self.tally = tally.filter(|tally| tally.table.settled < counts.table.settled);
                self.counts = Some(counts);
            }
            None => self.counts = tally,
        }
    }

    /// The offsets are in the array that the scenario names, or else they are the counts, scanned in place.
    fn find_offsets(&mut self, search: &Search) {
        let trace = search.trace;
        let named = trace.about.radix.as_ref().and_then(|radix| radix.offsets.as_deref());
        let counts = self.counts.as_ref().map(|counts| &counts.table);
        let Some(name) = named.or(counts.map(|table| table.name.as_str())) else { return };
        let counted = counts.filter(|table| table.name == name).map(|table| table.settled);
        // The end of the pass that counts only adds the other workgroups to what its last write left.
        let is_later = |time: Time, counted: Time| {
            time > counted && (counted.step.is_none() || time != Time::end_of(counted.pass))
        };
        let tables = search.tables(name).filter(|table| counted.is_none_or(|counted| is_later(table.settled, counted)));

        let tile_len = tile_len(trace, search.main_pass, self.key_count());
        let tiles = Tiles {
            keys: &self.input,
            digit: self.digit,
            stable: &self.stable,
            workgroups: search.workgroups,
            tile_len,
        };
        let is_right = self.wrong_places().is_empty();
        let Some(mut offsets) = Offsets::nearest(tables, &tiles, is_right) else { return };
        offsets.table.from = offsets.table.from.max(counted.unwrap_or(offsets.table.from));

        // Offsets in the shared memory of one workgroup among many may well be its own, and not those of all keys.
        let may_be_local = search.workgroups > 1 && matches!(offsets.table.region, Region::Shared(_));
        let is_mostly_right = offsets.wrong.len() * 2 < offsets.judged * self.digit.buckets();
        let is_likely = named.is_some() || !is_right || is_mostly_right;
        let is_trusted = self.id.level == Level::All && !may_be_local && is_likely;
        if is_trusted || offsets.wrong.is_empty() {
            self.offsets = Some(offsets);
        }
    }
}
