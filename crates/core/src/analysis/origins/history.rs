//! Gathers all the origins of a value: its direct inputs, its whole history, and the findings that lie in that history.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet, VecDeque};

use super::input::{BufferOffset, Input};
use super::scalars::{SpotScalar, scalar_count};
use super::search::Follow;
use super::tracer::{ALL_SCALARS, Tracer};
use crate::base::limits;
use crate::trace::{Finding, FindingKind, StepLane, Trace};

/// The most values that the history of one value may hold.
const MAX_SPOTS: usize = 30_000;
/// The most nodes of the dataflow that one search looks at.
const MAX_WORK: usize = 500_000;

/// Where a value came from.
#[derive(Debug, Default)]
pub struct Origins {
    /// Its direct inputs. The data comes first, then indices and other values that steer, then branches.
    pub direct: Vec<Input>,
    /// The value itself, and every value that flows into it as data. The views highlight these.
    pub lit: HashSet<StepLane>,
    /// The scalars of the scenario's buffers that flow into it as data.
    pub given: HashSet<BufferOffset>,
    /// The findings that may explain it, because they blame a value in its history or in all that steered that.
    pub suspects: Vec<Blame>,
    /// The search stopped at its limit.
    pub partial: bool,
    /// The trace does not tell which of several values it came from, so all of those are named.
    pub approximate: bool,
    /// Which scalar of its step the value is, unless it is the whole.
    pub scalar: Option<u32>,
    walk: Walk,
}

/// A finding that blames a value in the history of another.
#[derive(Clone, Copy, Debug)]
pub struct Blame {
    /// Its index among the findings of the trace.
    pub finding: usize,
    /// The nearest value that it blames.
    pub spot: StepLane,
}

impl Origins {
    /// The input to go on to, for a user who walks back from the value one input at a time.
    ///
    /// Data comes before an index, and an index before a branch. Among equals it is one that is undefined, else for a
    /// NaN one that is NaN, else the latest.
    pub fn next(&self, trace: &Trace) -> Option<Input> {
        self.walk.candidates.iter().copied().max_by_key(|input| {
            let explains_nan = self.walk.from_nan && input.is_nan(trace);
            (!input.steers(), !input.is_branch(trace), input.is_undefined(trace), explains_nan, input.step())
        })
    }
}

/// The origins of a whole value.
pub fn origins(trace: &Trace, start: StepLane) -> Origins {
    origins_of_scalar(trace, start, None)
}

/// The origins of one scalar of a value, or with `None` of all of them.
pub fn origins_of_scalar(trace: &Trace, start: StepLane, scalar: Option<u32>) -> Origins {
    let starts = scalars_of(trace, start, scalar);
    let mut tracer = Tracer::new(trace, MAX_WORK, Follow::Data);
    let history = History::of(trace, &mut tracer, &starts);
    let approximate = tracer.approximate;

    // The direct data is found on its own first, so that a long search for what steers cannot use up the budget.
    tracer.budget = MAX_WORK;
    let mut inputs_by_scalar = vec![Vec::new(); starts.len()];
    for follow in [Follow::Data, Follow::DataAndSteering] {
        tracer.follow = follow;
        for (inputs, start) in inputs_by_scalar.iter_mut().zip(&starts) {
            inputs.extend(tracer.inputs(start.spot, start.scalar));
        }
    }
    let partial = history.partial || tracer.budget == 0;

    // A finding is looked for in the data first, and only then in what steered it.
    let lit = history.spots.iter().copied().collect();
    let mut spots = history.spots;
    if trace.errors().next().is_some() {
        tracer.budget = MAX_WORK;
        spots.extend(History::of(trace, &mut tracer, &starts).spots);
    }

    Origins {
        direct: list_for_reader(trace, &inputs_by_scalar.concat()),
        lit,
        given: history.given,
        suspects: find_suspects(trace, &spots),
        partial,
        approximate,
        scalar,
        walk: Walk::new(trace, &starts, &inputs_by_scalar),
    }
}

/// The latest value that goes into the operand which a lane brings to a wave operation or an atomic.
pub fn operand_source(trace: &Trace, StepLane { step, lane }: StepLane) -> Option<StepLane> {
    let step = trace.step(step);
    if !step.active.has(lane) {
        return None;
    }
    let mut inputs = Vec::new();
    Tracer::new(trace, MAX_WORK, Follow::Data).add_operand(&step, lane, ALL_SCALARS, &mut inputs);
    inputs.iter().max_by_key(|input| input.step())?.spot()
}

/// One scalar of a value, or with `None` all of them.
fn scalars_of(trace: &Trace, spot: StepLane, scalar: Option<u32>) -> Vec<SpotScalar> {
    match scalar {
        Some(scalar) => vec![SpotScalar { spot, scalar }],
        None => (0..scalar_count(&trace.step(spot.step))).map(|scalar| SpotScalar { spot, scalar }).collect(),
    }
}

/// All that some scalars came from.
#[derive(Default)]
struct History {
    /// The nearest come first.
    spots: Vec<StepLane>,
    given: HashSet<BufferOffset>,
    partial: bool,
}

impl History {
    /// Searches breadth first.
    fn of(trace: &Trace, tracer: &mut Tracer, starts: &[SpotScalar]) -> Self {
        let mut history = Self::default();
        let mut pending: VecDeque<SpotScalar> = starts.iter().copied().collect();
        let mut seen: HashSet<SpotScalar> = starts.iter().copied().collect();
        let mut seen_spots = HashSet::new();

        while let Some(SpotScalar { spot, scalar }) = pending.pop_front() {
            if seen_spots.insert(spot) {
                history.spots.push(spot);
            }
            for input in tracer.inputs(spot, scalar) {
                match input {
                    Input::Value { spot, scalar, .. } => {
                        pending.extend(scalars_of(trace, spot, scalar).into_iter().filter(|&next| seen.insert(next)));
                    }
                    Input::Given(at) | Input::Set { at, .. } => {
                        history.given.insert(at);
                    }
                    Input::Unrecorded { .. } | Input::Unwritten => {}
                }
            }
            if history.spots.len() >= MAX_SPOTS || tracer.budget == 0 {
                history.partial = true;
                break;
            }
        }
        history
    }
}

/// Names each input once, in the order of [`Origins::direct`].
///
/// A scalar that is both data and steering is listed as data. A value is named whole if all its scalars are inputs.
fn list_for_reader(trace: &Trace, inputs: &[Input]) -> Vec<Input> {
    let distinct: HashSet<Input> = inputs.iter().copied().collect();
    let mut scalars_used: HashMap<Input, u32> = HashMap::new();
    for input in &distinct {
        if let Input::Value { spot, steers, .. } = *input {
            *scalars_used.entry(Input::Value { spot, scalar: None, steers }).or_default() += 1;
        }
    }

    let mut list = Vec::new();
    let mut listed = HashSet::new();
    for mut input in inputs.iter().copied() {
        if let Input::Value { spot, scalar, steers } = input {
            if steers && distinct.contains(&Input::Value { spot, scalar, steers: false }) {
                continue;
            }
            let whole = Input::Value { spot, scalar: None, steers };
            if scalars_used[&whole] >= scalar_count(&trace.step(spot.step)) {
                input = whole;
            }
        }
        if listed.insert(input) {
            list.push(input);
        }
    }

    // Data is listed from the earliest step on, and what steers from the latest back.
    list.sort_by_cached_key(|input| {
        let latest_first = if input.steers() { input.step().map(Reverse) } else { None };
        (input.steers(), input.is_branch(trace), latest_first, input.spot())
    });
    list
}

/// The inputs among which [`Origins::next`] chooses.
#[derive(Debug, Default)]
struct Walk {
    candidates: Vec<Input>,
    /// The value is NaN.
    from_nan: bool,
}

impl Walk {
    /// If one of the scalars in `starts` is undefined or NaN, the walk follows just that one.
    fn new(trace: &Trace, starts: &[SpotScalar], inputs_by_scalar: &[Vec<Input>]) -> Self {
        let recorded = starts.iter().take(limits::RECORDED_WORDS as usize);
        let values: Vec<Input> = recorded.map(|start| Input::data(start.spot, start.scalar)).collect();

        if let Some(undefined) = values.iter().position(|value| value.is_undefined(trace)) {
            Self { candidates: list_for_reader(trace, &inputs_by_scalar[undefined]), from_nan: false }
        } else if let Some(nan) = values.iter().position(|value| value.is_nan(trace)) {
            Self { candidates: list_for_reader(trace, &inputs_by_scalar[nan]), from_nan: true }
        } else {
            Self { candidates: list_for_reader(trace, &inputs_by_scalar.concat()), from_nan: false }
        }
    }
}

/// For each finding, the first of `spots` that it blames.
fn find_suspects(trace: &Trace, spots: &[StepLane]) -> Vec<Blame> {
    let mut suspects = Vec::new();
    for (index, finding) in trace.findings.iter().enumerate() {
        if let Some(&spot) = spots.iter().find(|&&spot| blames(trace, finding, spot)) {
            suspects.push(Blame { finding: index, spot });
        }
    }
    suspects
}

/// A race blames the lines of both accesses. Any other finding blames that of its first witness, which for an undefined
/// value is where it was made.
fn blames(trace: &Trace, finding: &Finding, StepLane { step, lane }: StepLane) -> bool {
    let step = trace.step(step);
    let blamed_witnesses = match finding.kind {
        FindingKind::DataRace | FindingKind::LockstepRace => 2,
        // The other lanes on the same line are not at fault.
        FindingKind::UndefinedLaneRead if step.shuffle().is_none() || step.source_lane(lane).is_some() => return false,
        FindingKind::OutOfBounds if !trace.is_out_of_bounds(&step, lane) => return false,
        FindingKind::BadPartition if !step.is_in_bad_part(lane) => return false,
        _ => 1,
    };
    let mut witnesses = finding.witnesses.iter().take(blamed_witnesses);
    witnesses.any(|witness| witness.line == step.site.at.line && witness.file == step.file().name)
}
