//! Finds an input that goes into the right value and not into the wrong one, and the step that it fails to reach.
//!
//! ```text
//! let votes = subgroupBallot(items[t] > 0u);                  // At wave 64, items[32] gets as far as votes.y.
//! if lane == 0u { atomicAdd(&count, countOneBits(votes.x)); } // At wave 32, it goes on to here.
//! ```

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use crate::analysis::origins::{BufferOffset, Follow, Input, SpotScalar, Tracer, scalar_count};
use crate::kernel::{SiteId, SiteKind};
use crate::scenario::PassId;
use crate::trace::{Region, Step, StepLane, Trace};
use crate::values::lanes::Lane;

/// The most nodes of the dataflow that one search looks at.
const MAX_WORK: usize = 2_000_000;
/// The first lost input is followed for this many buffers.
const MAX_BUFFERS: usize = 3;

/// An input that goes into the right value, and not into the wrong one.
pub struct LostInput {
    /// Such as `items[16]`.
    pub name: String,
    /// Its way in the right run, from its load to the right value.
    pub path: Vec<SpotScalar>,
    pub gap: Option<Gap>,
}

/// Where the wrong run leaves the way that an input takes in the right one. The positions are in that way.
#[derive(Clone, Copy)]
pub enum Gap {
    /// The wrong run never reads the input.
    NotRead,
    /// The input reaches the site before this position, as `reached`, but not the site at it.
    NotReached { position: usize, reached: SpotScalar },
    /// The input reaches every site, but the wrong value gets `next` without the site at this position.
    Bypassed { position: usize, next: SpotScalar },
}

/// Compares what goes into the wrong value and into the right one. An input that has a gap is preferred.
pub fn find_lost_input([wrong, right]: [&Trace; 2], [wrong_value, right_value]: [SpotScalar; 2]) -> Option<LostInput> {
    let wrong_history = History::of(wrong, wrong_value)?;
    let right_history = History::of(right, right_value)?;

    let mut first_lost = BTreeMap::new();
    for input in right_history.inputs.keys().filter(|input| !wrong_history.inputs.contains_key(input)) {
        let offset = first_lost.entry(input.buffer).or_insert(input.offset);
        *offset = input.offset.min(*offset);
    }

    let mut without_gap = None;
    for (buffer, offset) in first_lost.into_iter().take(MAX_BUFFERS) {
        let input = BufferOffset { buffer, offset };
        let path = right_history.path_from(input);
        let sites: Vec<PassSite> = path.iter().map(|value| PassSite::of(&right.step(value.spot.step))).collect();
        let gap = gap_in_spread(&sites, &spread_of(wrong, input)?)
            .or_else(|| gap_in_history(&sites, &wrong_history.by_site(wrong, wrong_value)));

        let resource = &wrong.resources[buffer];
        let lost = LostInput { name: resource.layout.scalar_name(&resource.name, offset), path, gap };
        if gap.is_some() {
            return Some(lost);
        }
        without_gap.get_or_insert(lost);
    }
    without_gap
}

fn gap_in_spread(sites: &[PassSite], reached: &HashMap<PassSite, SpotScalar>) -> Option<Gap> {
    let is_reached = |site: &PassSite| reached.contains_key(site);
    let Some(furthest) = sites.iter().rposition(is_reached) else { return Some(Gap::NotRead) };
    // In a scan, an input that is lost to later waves still gets to the last site in its own.
    let position =
        if furthest + 1 < sites.len() { furthest + 1 } else { sites.iter().position(|site| !is_reached(site))? };
    Some(Gap::NotReached { position, reached: reached[&sites[position.checked_sub(1)?]] })
}

fn gap_in_history(sites: &[PassSite], history: &HashMap<PassSite, SpotScalar>) -> Option<Gap> {
    let position = sites.iter().rposition(|site| !history.contains_key(site))?;
    Some(Gap::Bypassed { position, next: history[sites.get(position + 1)?] })
}

/// All the data that a value was computed from.
struct History {
    /// For each value in it but the last, the next one on a shortest way to the last.
    next: HashMap<SpotScalar, SpotScalar>,
    /// The places in buffers that no recorded step wrote, each with a load of it.
    inputs: HashMap<BufferOffset, SpotScalar>,
}

impl History {
    /// Returns `None` if the history is too long to be known in full.
    fn of(trace: &Trace, last: SpotScalar) -> Option<Self> {
        let mut history = Self { next: HashMap::new(), inputs: HashMap::new() };
        let mut tracer = Tracer::new(trace, MAX_WORK, Follow::Data);
        let mut pending = VecDeque::from([last]);
        while let Some(value) = pending.pop_front() {
            for input in tracer.inputs(value.spot, value.scalar) {
                match input {
                    Input::Value { spot, scalar, .. } => {
                        let earlier = SpotScalar { spot, scalar: scalar.unwrap_or(0) };
                        if let Entry::Vacant(entry) = history.next.entry(earlier) {
                            entry.insert(value);
                            pending.push_back(earlier);
                        }
                    }
                    Input::Given(at) | Input::Set { at, .. } | Input::Unrecorded { at, .. } => {
                        history.inputs.entry(at).or_insert(value);
                    }
                    Input::Unwritten => {}
                }
            }
        }
        if tracer.is_exhausted() { None } else { Some(history) }
    }

    /// The latest value at each site.
    fn by_site(&self, trace: &Trace, last: SpotScalar) -> HashMap<PassSite, SpotScalar> {
        let mut values: Vec<SpotScalar> = self.next.keys().copied().chain([last]).collect();
        values.sort_by_key(|value| (value.spot, value.scalar));
        values.into_iter().map(|value| (PassSite::of(&trace.step(value.spot.step)), value)).collect()
    }

    /// The values from the load of an input to the last one.
    fn path_from(&self, input: BufferOffset) -> Vec<SpotScalar> {
        let path = std::iter::successors(self.inputs.get(&input), |value| self.next.get(value));
        path.take(self.next.len() + 1).copied().collect()
    }
}

#[derive(PartialEq, Eq, Hash)]
struct PassSite {
    pass: PassId,
    site: SiteId,
}

impl PassSite {
    fn of(step: &Step) -> Self {
        Self { pass: step.wave.pass, site: step.site_id }
    }
}

/// The sites that an input reaches as data, each with the first value there that has it. Returns `None` if the trace
/// is too long to tell.
fn spread_of(trace: &Trace, source: BufferOffset) -> Option<HashMap<PassSite, SpotScalar>> {
    let mut tracer = Tracer::new(trace, MAX_WORK, Follow::Data);
    let mut reached = HashMap::new();
    let mut values = HashSet::new();
    let mut waves = HashSet::new();
    let mut is_in_memory = false;

    for step in trace.all_steps() {
        let reads_memory = matches!(step.site.kind, SiteKind::Load(_) | SiteKind::Atomic(..));
        for lane in step.active.lanes() {
            // Most steps cannot have the input, and are spared the search.
            let may_read_it = reads_memory && (is_in_memory || covers(trace, &step, lane, source));
            if !may_read_it && !waves.contains(&step.wave_id) {
                continue;
            }
            for scalar in 0..scalar_count(&step) {
                let value = SpotScalar { spot: StepLane { step: step.index, lane }, scalar };
                let has_source = tracer.inputs(value.spot, scalar).into_iter().any(|input| match input {
                    Input::Value { spot, scalar, .. } => {
                        values.contains(&SpotScalar { spot, scalar: scalar.unwrap_or(0) })
                    }
                    Input::Given(at) | Input::Set { at, .. } | Input::Unrecorded { at, .. } => at == source,
                    Input::Unwritten => false,
                });
                if has_source {
                    values.insert(value);
                    waves.insert(step.wave_id);
                    is_in_memory |= step.site.kind.writes().is_some();
                    reached.entry(PassSite::of(&step)).or_insert(value);
                }
            }
        }
        if tracer.is_exhausted() {
            return None;
        }
    }
    Some(reached)
}

/// Whether a place lies within what a lane accesses.
fn covers(trace: &Trace, step: &Step, lane: Lane, place: BufferOffset) -> bool {
    let (Some(access), Some(start)) = (step.site.kind.access(), trace.address(step, lane)) else { return false };
    trace.accessed_region(step) == Some(Region::Buffer(place.buffer))
        && place.offset.checked_sub(start).is_some_and(|within| u64::from(within) < access.layout.size())
}
