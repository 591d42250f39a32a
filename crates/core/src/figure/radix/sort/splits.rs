//! Finds the rounds that a workgroup makes in shared memory, such as four 1-bit splits for a digit of four bits.
//!
//! A *sweep* is all that a workgroup stores to one shared array between two barriers. A line of source moves keys if
//! one of its sweeps leaves the workgroup's keys there, newly divided by some bit. Every sweep of such a line is then a
//! split, so the faulty ones are found too.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::keys::{Key, KeyArray, same_keys};
use super::plan::{Move, PlannedRound, tile_of};
use super::stable::Stable;
use super::table::recorded_wave;
use super::time::Time;
use crate::figure::digit::Digit;
use crate::kernel::{SiteId, SiteKind, VariableId};
use crate::scenario::PassId;
use crate::trace::{Region, StepIndex, Trace, WaveId};
use crate::values::layout::PlacedScalar;

/// A workgroup that runs longer than this is searched only so far, since the window waits for the search.
const MAX_SEARCHED_STEPS: usize = 50_000;
const MAX_SWEEPS: usize = 256;

pub struct Splits {
    pub pass: PassId,
    pub workgroup: u32,
    /// The workgroup's keys in their buffer.
    pub tile: KeyArray,
    /// There is at least one.
    pub list: Vec<Split>,
    /// Whether they sort by more bits than the scenario's digit has.
    pub exceed_the_digit: bool,
}

pub struct Split {
    pub digit: Digit,
    pub sweep: Sweep,
    /// The first step at which the workgroup has gone on to something else.
    pub until: StepIndex,
}

pub struct Sweep {
    pub array: KeyArray,
    pub first: StepIndex,
    pub last: StepIndex,
    /// What the array holds afterwards.
    pub keys: Vec<Key>,
    site: SiteId,
    line: u32,
}

/// The stores of a sweep, while they are being collected.
struct Stores {
    first: StepIndex,
    last: StepIndex,
    lanes: u32,
}

impl Splits {
    pub fn find(trace: &Trace, round: &PlannedRound, workgroup: u32) -> Option<Self> {
        let mut moves = round.local_sort.iter().chain(&round.scatter);
        moves.find_map(|moved| Self::in_pass(trace, moved, round.digit, workgroup))
    }

    fn in_pass(trace: &Trace, moved: &Move, digit: Digit, workgroup: u32) -> Option<Self> {
        let pass = moved.pass;
        let wave = recorded_wave(trace, pass, workgroup)?;
        let workgroup = trace.steps.waves[wave].workgroup;
        let range = tile_of(trace, pass, workgroup, moved.from.count());
        let tile = moved.from.slice(range.clone()).without_payload();
        let input = tile.keys(trace, Time::start_of(pass));

        let mut sweeps = sweeps(trace, wave, &tile);
        let mut lines = lines_that_split(&sweeps, &input, digit.shift);
        let output = moved.to.slice(range).keys(trace, Time::end_of(pass));
        if lines.is_empty() && !output.iter().map(|key| digit.of(key.bits)).is_sorted() {
            // The pass fails, and perhaps so does every split. The first sweep that reorders most keys is one of them.
            // Equal keys count once, since an earlier fault may have left many zeros, which any array has.
            let different = |keys: &[Key]| -> BTreeSet<u64> { keys.iter().map(|key| key.bits).collect() };
            let wanted = different(&input);
            let has_most = |keys: &[Key]| different(keys).intersection(&wanted).count() > wanted.len() / 2;
            let reorders = |sweep: &&Sweep| sweep.keys != input && has_most(&sweep.keys);
            lines.extend(sweeps.iter().find(reorders).map(|sweep| sweep.line));
        }
        sweeps.retain(|sweep| lines.contains(&sweep.line));

        let bits = best_width(&sweeps, &input, digit)?;
        let mut list = Vec::new();
        for (nth, sweep) in sweeps.into_iter().enumerate() {
            let digit = Digit { shift: digit.shift + nth as u32 * bits, bits };
            list.push(Split { digit, until: end_of_split(trace, wave, &sweep), sweep });
        }
        let exceed_the_digit = list.last()?.digit.end() > digit.end();
        Some(Self { pass, workgroup, tile, list, exceed_the_digit })
    }

    /// The array that a split takes its keys from, and the time at which they are there.
    pub fn input_of(&self, nth: usize) -> (&KeyArray, Time) {
        match nth.checked_sub(1).map(|previous| &self.list[previous].sweep) {
            Some(sweep) => (&sweep.array, Time { pass: self.pass, step: Some(sweep.last) }),
            None => (&self.tile, Time::start_of(self.pass)),
        }
    }
}

/// The sweeps of a wave's workgroup that are large enough to hold its tile, in order.
fn sweeps(trace: &Trace, wave: WaveId, tile: &KeyArray) -> Vec<Sweep> {
    let viewer = &trace.steps.waves[wave];
    let mut barriers: HashMap<WaveId, u32> = HashMap::new();
    let mut all_stores: BTreeMap<(u32, VariableId), Stores> = BTreeMap::new();
    for index in trace.workgroup_steps(wave).take(MAX_SEARCHED_STEPS) {
        let step = trace.step(StepIndex::new(index));
        if !step.wave.shares_workgroup_with(viewer) {
            continue;
        }
        if step.site.kind.is_workgroup_barrier() {
            *barriers.entry(step.wave_id).or_default() += 1;
        } else if matches!(step.site.kind, SiteKind::Store(_))
            && let Some(Region::Shared(variable)) = trace.accessed_region(&step)
        {
            let passed = barriers.get(&step.wave_id).copied().unwrap_or(0);
            let new = Stores { first: step.index, last: step.index, lanes: 0 };
            let stores = all_stores.entry((passed, variable)).or_insert(new);
            stores.last = step.index;
            stores.lanes += step.active.count();
        }
    }

    let large = all_stores.values().filter(|stores| stores.lanes > tile.count() / 2);
    let mut sweeps: Vec<Sweep> = large.filter_map(|stores| Sweep::new(trace, stores, tile)).take(MAX_SWEEPS).collect();
    sweeps.sort_by_key(|sweep| sweep.first);
    sweeps
}

impl Sweep {
    fn new(trace: &Trace, stores: &Stores, tile: &KeyArray) -> Option<Self> {
        let step = trace.step(stores.first);
        let key = PlacedScalar { offset: trace.about.radix.as_ref()?.key_offset, scalar: tile.scalar };
        let whole = KeyArray::new(trace, step.wave.pass, trace.accessed_region(&step)?, key)?.without_payload();

        // An array may have room for several tiles, which take turns.
        let len = tile.count();
        let start = whole.accessed(trace, &step, step.active.lowest()?)?.checked_div(len)? * len;
        let array = whole.slice(start..start.saturating_add(len));
        if array.count() < len {
            return None;
        }
        let keys = array.keys(trace, Time::after(&trace.step(stores.last)));
        Some(Self { array, first: stores.first, last: stores.last, keys, site: step.site_id, line: step.site.at.line })
    }
}

fn lines_that_split(sweeps: &[Sweep], input: &[Key], lowest_bit: u32) -> BTreeSet<u32> {
    let is_divided = |keys: &[Key], bit: u32| keys.iter().map(|key| (key.bits >> bit) & 1).is_sorted();
    let mut lines = BTreeSet::new();
    let mut previous = input;
    for sweep in sweeps {
        let is_newly_divided = |bit| is_divided(&sweep.keys, bit) && !is_divided(previous, bit);
        if same_keys(&sweep.keys, input) && (lowest_bit..u64::BITS).any(is_newly_divided) {
            lines.insert(sweep.line);
            previous = &sweep.keys;
        }
    }
    lines
}

/// The number of bits in each split that puts the fewest keys in the wrong.
fn best_width(sweeps: &[Sweep], input: &[Key], digit: Digit) -> Option<u32> {
    let wrong_keys = |bits: u32| {
        let mut wrong = 0;
        let mut previous = input;
        for (nth, sweep) in sweeps.iter().enumerate() {
            let stable = Stable::sort(previous, Digit { shift: digit.shift + nth as u32 * bits, bits });
            wrong += stable.wrong_places(previous, &sweep.keys).len();
            previous = &sweep.keys;
        }
        wrong
    };
    // The splits most likely share the digit among them. Another width must be right for most keys to be believed.
    let likely = digit.bits.checked_div(sweeps.len() as u32)?.max(1);
    let best = (1..=Digit::MAX_BITS).min_by_key(|&bits| (wrong_keys(bits), bits != likely))?;
    Some(if wrong_keys(best) * 4 < sweeps.len() * input.len() { best } else { likely })
}

/// A split lasts until its loop starts over, or until the workgroup counts keys or writes a buffer.
fn end_of_split(trace: &Trace, wave: WaveId, sweep: &Sweep) -> StepIndex {
    let viewer = &trace.steps.waves[wave];
    let end = trace.workgroup_steps(wave).end;
    let mut has_passed_a_barrier = false;
    for index in (sweep.last.index() + 1..end).take(MAX_SEARCHED_STEPS) {
        let step = trace.step(StepIndex::new(index));
        if !step.wave.shares_workgroup_with(viewer) {
            continue;
        }
        has_passed_a_barrier |= step.site.kind.is_workgroup_barrier();
        let writes_a_buffer =
            step.site.kind.writes().is_some() && matches!(trace.accessed_region(&step), Some(Region::Buffer(_)));
        let starts_over = has_passed_a_barrier && step.site_id <= sweep.site;
        if starts_over || writes_a_buffer || matches!(step.site.kind, SiteKind::Atomic(..)) {
            return step.index;
        }
    }
    StepIndex::new(end)
}
