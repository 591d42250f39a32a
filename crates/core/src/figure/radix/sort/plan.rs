//! Divides the passes of a run into rounds, and finds the pass that scatters the keys in each.

use std::collections::HashSet;
use std::ops::Range;

use super::keys::{KeyArray, common_keys, same_keys};
use super::time::Time;
use super::{passes_in, spread};
use crate::figure::arrays::MainArray;
use crate::figure::digit::Digit;
use crate::kernel::SiteKind;
use crate::scenario::{PassId, Radix, ResourceId};
use crate::trace::{Region, Trace};
use crate::values::layout::PlacedScalar;

/// This many keys are enough to tell what a pass does to an array.
const SAMPLES: u32 = 1024;

pub struct Plan {
    /// There is at least one, and together they cover all passes whose results the trace has.
    pub rounds: Vec<PlannedRound>,
}

pub struct PlannedRound {
    pub digit: Digit,
    pub passes: Range<PassId>,
    /// The keys that a round without a scatter or a local sort works on.
    pub keys: KeyArray,
    /// The pass in which each workgroup sorts its own tile.
    pub local_sort: Option<Move>,
    pub scatter: Option<Move>,
}

/// A pass that reads keys from one buffer, and writes them to the same or another.
#[derive(Clone)]
pub struct Move {
    pub pass: PassId,
    pub from: KeyArray,
    pub to: KeyArray,
}

impl Plan {
    pub fn of(trace: &Trace) -> Option<Self> {
        let radix = trace.about.radix.as_ref()?;
        let arrays = key_arrays(trace, radix);
        let first = arrays.first()?;

        let passes = PassId(0)..trace.known_end();
        let moves: Vec<Move> = passes_in(&passes).filter_map(|pass| Move::find(trace, pass, &arrays)).collect();
        let roles = Roles::of(trace, radix, &moves);

        let mut rounds: Vec<PlannedRound> = Vec::new();
        let mut moves = moves.into_iter().peekable();
        for pass in passes_in(&passes) {
            let digit = digit_in(trace, radix, pass);
            let moved = moves.next_if(|moved| moved.pass == pass);
            let kernel = trace.passes[pass].kernel;
            let reorders = moved.is_some() && roles.reordering.contains(&kernel);
            if rounds.last().is_none_or(|round| round.digit != digit || (reorders && round.scatter.is_some())) {
                let keys = arrays.iter().find(|array| loads(trace, pass, array)).unwrap_or(first).clone();
                rounds.push(PlannedRound { digit, passes: pass..pass, keys, local_sort: None, scatter: None });
            }

            let round = rounds.last_mut()?;
            round.passes.end = pass.following();
            if reorders && roles.local.contains(&kernel) {
                round.local_sort = moved;
            } else if reorders || (roles.reordering.is_empty() && round.scatter.is_none()) {
                // Keys that are in order from the start make a scatter look like a copy.
                round.scatter = moved;
            }
        }
        (!rounds.is_empty()).then_some(Self { rounds })
    }

    /// The index of the round that a pass belongs to.
    pub fn round_of(&self, pass: PassId) -> usize {
        self.rounds.partition_point(|round| round.passes.end <= pass).min(self.rounds.len() - 1)
    }
}

impl Move {
    fn find(trace: &Trace, pass: PassId, arrays: &[KeyArray]) -> Option<Self> {
        let written: Vec<&KeyArray> = arrays.iter().filter(|array| stores(trace, pass, array)).collect();
        let has_changed = |array: &&&KeyArray| match array.region {
            Region::Buffer(buffer) => trace.contents(buffer, pass) != trace.contents(buffer, pass.following()),
            Region::Shared(_) => false,
        };
        let to = *written.iter().find(has_changed).or(written.first())?;

        let read: Vec<&KeyArray> = arrays.iter().filter(|array| loads(trace, pass, array)).collect();
        let from = *read.iter().find(|array| array.region != to.region).or(read.first())?;
        let both = 0..from.count().min(to.count());
        Some(Self { pass, from: from.slice(both.clone()), to: to.slice(both) })
    }

    fn is_copy(&self, trace: &Trace) -> bool {
        let before = Time::start_of(self.pass).memory(trace, self.from.region);
        let after = Time::end_of(self.pass).memory(trace, self.to.region);
        spread(self.to.count(), SAMPLES).all(|index| self.from.key(&before, index) == self.to.key(&after, index))
    }

    fn sorts_all(&self, trace: &Trace, digit: Digit) -> bool {
        let after = Time::end_of(self.pass).memory(trace, self.to.region);
        spread(self.to.count(), SAMPLES).map(|index| digit.of(self.to.bits(&after, index))).is_sorted()
    }

    fn keeps_first_tile(&self, trace: &Trace) -> bool {
        let tile = tile_of(trace, self.pass, 0, self.to.count());
        let before = self.from.slice(tile.clone()).keys(trace, Time::start_of(self.pass));
        same_keys(&before, &self.to.slice(tile).keys(trace, Time::end_of(self.pass)))
    }
}

/// What each kernel does with keys, judged by all of its passes, since the keys of one round may happen to be in order.
struct Roles {
    /// The kernels that do more than copy.
    reordering: HashSet<usize>,
    /// Those of them in which each workgroup sorts a tile of its own.
    local: HashSet<usize>,
}

impl Roles {
    fn of(trace: &Trace, radix: &Radix, moves: &[Move]) -> Self {
        let reordering: Vec<&Move> = moves.iter().filter(|moved| !moved.is_copy(trace)).collect();
        let kernel = |moved: &Move| trace.passes[moved.pass].kernel;

        let mut local = HashSet::new();
        for (nth, moved) in reordering.iter().enumerate() {
            let digit = digit_in(trace, radix, moved.pass);
            let next = reordering.get(nth + 1);
            let prepares_a_scatter =
                next.is_some_and(|next| kernel(next) != kernel(moved) && digit_in(trace, radix, next.pass) == digit);
            if trace.passes[moved.pass].workgroup_count() > 1
                && !moved.sorts_all(trace, digit)
                && (prepares_a_scatter || (nth == 0 && moved.keeps_first_tile(trace)))
            {
                local.insert(kernel(moved));
            }
        }
        Self { reordering: reordering.into_iter().map(kernel).collect(), local }
    }
}

/// The number of keys that each workgroup of a pass has. If they do not divide evenly, the last has fewer.
pub fn tile_len(trace: &Trace, pass: PassId, keys: u32) -> u32 {
    let workgroups = trace.passes[pass].workgroup_count().max(1);
    let even = keys.div_ceil(workgroups).max(1);
    let whole_threads = even.next_multiple_of(trace.debug_info(pass).threads().max(1));
    if keys.div_ceil(whole_threads) == workgroups { whole_threads } else { even }
}

/// The indices of the keys that a workgroup has.
pub fn tile_of(trace: &Trace, pass: PassId, workgroup: u32, keys: u32) -> Range<u32> {
    let len = tile_len(trace, pass, keys);
    let start = workgroup.saturating_mul(len).min(keys);
    start..start.saturating_add(len).min(keys)
}

fn digit_in(trace: &Trace, radix: &Radix, pass: PassId) -> Digit {
    Digit { shift: trace.digit_shift(radix, pass), bits: radix.bits }
}

fn loads(trace: &Trace, pass: PassId, array: &KeyArray) -> bool {
    trace.debug_info(pass).sites.iter().any(|site| {
        matches!(&site.kind, SiteKind::Load(access) if trace.region(pass, access.variable) == Some(array.region))
    })
}

fn stores(trace: &Trace, pass: PassId, array: &KeyArray) -> bool {
    let mut writes = trace.debug_info(pass).sites.iter().filter_map(|site| site.kind.writes());
    writes.any(|access| trace.region(pass, access.variable) == Some(array.region))
}

/// Whether an array starts out blank, and the first pass that stores to it leaves most of the keys there.
pub fn receives_keys(trace: &Trace, array: &KeyArray, keys: &KeyArray) -> bool {
    let Some(pass) = passes_in(&(PassId(0)..trace.known_end())).find(|&pass| stores(trace, pass, array)) else {
        return false;
    };
    let before = array.keys(trace, Time::start_of(pass));
    if before.windows(2).any(|pair| pair[0].bits != pair[1].bits) {
        return false;
    }
    let after = array.keys(trace, Time::end_of(pass));
    common_keys(&keys.keys(trace, Time::start_of(pass)), &after) > after.len() / 2
}

/// The buffers that the scenario names as keys, and then the others that the keys are moved to.
fn key_arrays(trace: &Trace, radix: &Radix) -> Vec<KeyArray> {
    let key = PlacedScalar { offset: radix.key_offset, scalar: radix.key };
    let start = PassId(0);
    let array = |buffer: ResourceId| {
        let whole = KeyArray::new(trace, start, Region::Buffer(buffer), key)?;
        Some(whole.slice(0..radix.length.unwrap_or(u32::MAX)))
    };
    let element = |region: Region| MainArray::of(&trace.region_info(start, region)).map(|array| array.element);

    let mut arrays: Vec<KeyArray> = radix.keys.iter().copied().filter_map(array).collect();
    let Some(first) = arrays.first().cloned() else { return arrays };
    let has_fields = element(first.region).is_some_and(|element| element.as_components().is_none());
    for other in trace.resource_ids().filter(|buffer| !radix.keys.contains(buffer)).filter_map(array) {
        // An array of plain numbers could hold anything, so it must be seen to receive the keys.
        let is_alike = element(other.region) == element(first.region) && other.count() == first.count();
        if is_alike && (has_fields || (radix.keys.len() == 1 && receives_keys(trace, &other, &first))) {
            arrays.push(other);
        }
    }

    if arrays.iter().any(|array| element(array.region) != element(first.region)) {
        return arrays.into_iter().map(KeyArray::without_payload).collect();
    }
    arrays
}
