//! Where a value came from: back through arithmetic, wave operations, memory and earlier passes.
//!
//! Each scalar has origins of its own. Its *data* is what it was computed or copied from. What *steers* it is every
//! index, lane number and condition that chose that data, and every branch that led to it or past another write.

mod evaluate;
mod follow;
mod inputs;
mod operands;
mod thread;

use std::collections::{HashMap, HashSet, VecDeque};

pub use self::inputs::Tracer;
use self::inputs::scalar_count;
pub use self::inputs::writer_of;
use crate::base::limits;
use crate::kernel::{Role, SiteKind};
use crate::scenario::PassId;
use crate::scenario::ResourceId;
use crate::trace::{FindingKind, Reading, StepIndex, Trace, Witness};
use crate::values::lanes::Lane;

/// One lane's value at one step.
pub type Spot = (StepIndex, Lane);

/// One thing that a value draws on directly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// One scalar of a step's value, in declaration order, or else all of it. It `steers` if it is not data.
    Value { spot: Spot, scalar: Option<u32>, steers: bool },
    /// A buffer held it from the start.
    Given(ResourceId, u32),
    /// It was in a buffer when this pass began, and no recorded step wrote it.
    Unrecorded(ResourceId, u32, PassId),
    /// Shared memory that no step had written.
    Unwritten,
}

#[derive(Debug, Default)]
pub struct Origins {
    /// The data comes first, then indices and other values that steer, then branches.
    pub direct: Vec<Input>,
    /// Every value that flows into it, and itself.
    pub lit: HashSet<Spot>,
    pub given: HashSet<(ResourceId, u32)>,
    /// For each finding whose lines its history passes through, with all that steered it: the nearest such value.
    pub suspects: Vec<(usize, Spot)>,
    /// The search stopped at its limit.
    pub partial: bool,
    /// The trace does not tell which of several values it came from, so all of those are named.
    pub approximate: bool,
    /// Which scalar of its step the value is, unless it is the whole.
    pub scalar: Option<u32>,
    walk: Walk,
}

const MAX_SPOTS: usize = 30_000;
/// The most nodes of the dataflow that one search looks at.
const MAX_WORK: usize = 500_000;

/// Where the value at a place in a buffer came from, as a pass finds it.
pub fn written_before(trace: &Trace, buffer: ResourceId, offset: u32, pass: PassId) -> Input {
    let word =
        |pass: PassId| trace.contents(buffer, pass).get(offset as usize..).map(|rest| &rest[..rest.len().min(4)]);
    let set = || trace.passes.iter().flat_map(|pass| &pass.settings).any(|&(own, at, _)| (own, at) == (buffer, offset));
    match trace.write_before(buffer, offset, pass) {
        Some(spot) => writer_of(trace, spot, offset),
        None if word(PassId(0)) == word(pass) || set() => Input::Given(buffer, offset),
        None => Input::Unrecorded(buffer, offset, pass),
    }
}

/// The origins of a whole value.
pub fn origins(trace: &Trace, start: Spot) -> Origins {
    origins_of_scalar(trace, start, None)
}

/// The origins of one scalar of a value, or with `None` of all of them.
pub fn origins_of_scalar(trace: &Trace, start: Spot, scalar: Option<u32>) -> Origins {
    let mut origins = Origins { scalar, ..Origins::default() };
    let starts = scalars(trace, start, scalar);
    let mut tracer = Tracer::new(trace, MAX_WORK, false);
    let history = History::of(trace, &mut tracer, &starts);
    origins.partial = history.partial;
    origins.approximate = tracer.unsure;
    origins.lit = history.spots.iter().copied().collect();
    origins.given = history.given;

    // The data is found on its own first, so that a long search for what steers cannot crowd it out.
    tracer.budget = MAX_WORK;
    let mut each: Vec<Vec<Input>> = starts.iter().map(|&(spot, scalar)| tracer.inputs(spot, scalar)).collect();
    tracer.with_steering = true;
    for (inputs, &(spot, scalar)) in each.iter_mut().zip(&starts) {
        inputs.extend(tracer.inputs(spot, scalar));
    }
    origins.partial |= tracer.budget == 0;
    origins.walk = Walk::among(trace, &starts, &each);
    origins.direct = listed(trace, each.concat());

    // Values come before what only steered them, and near ones before far ones.
    let mut spots = history.spots;
    if trace.errors().next().is_some() {
        tracer.budget = MAX_WORK;
        spots.extend(History::of(trace, &mut tracer, &starts).spots);
    }
    origins.suspects = suspects(trace, &spots);
    origins
}

/// The latest value that goes into the operand which a lane brings to a wave operation or an atomic.
pub fn operand_source(trace: &Trace, (step, lane): Spot) -> Option<Spot> {
    let step = trace.step(step);
    let mut inputs = Vec::new();
    if step.active.has(lane) {
        Tracer::new(trace, MAX_WORK, false).operand(&step, lane, 0..u32::MAX, &mut inputs);
    }
    inputs.iter().filter_map(Input::spot).max_by_key(|(step, _)| *step)
}

impl Input {
    pub fn spot(&self) -> Option<Spot> {
        if let Self::Value { spot, .. } = self { Some(*spot) } else { None }
    }

    pub fn steers(&self) -> bool {
        matches!(self, Self::Value { steers: true, .. })
    }

    pub fn is_branch(&self, trace: &Trace) -> bool {
        self.spot().is_some_and(|(step, _)| matches!(trace.step(step).site.kind, SiteKind::Branch | SiteKind::Switch))
    }

    fn is_undefined(&self, trace: &Trace) -> bool {
        self.readings(trace).iter().any(|reading| !reading.defined)
    }

    fn is_nan(&self, trace: &Trace) -> bool {
        self.readings(trace).iter().any(|reading| reading.number.to_f64().is_nan())
    }

    /// What it holds, as far as the trace has that.
    pub fn readings(&self, trace: &Trace) -> Vec<Reading> {
        let (buffer, offset, pass) = match *self {
            Self::Value { spot: (step, lane), scalar, .. } => {
                let all = trace.step(step).values(Role::Value, lane);
                return scalar.and_then(|scalar| all.get(scalar as usize)).map_or(all.clone(), |one| vec![*one]);
            }
            Self::Given(buffer, offset) => (buffer, offset, PassId(0)),
            Self::Unrecorded(buffer, offset, pass) => (buffer, offset, pass),
            Self::Unwritten => return Vec::new(),
        };
        let scalar = trace.buffers[buffer].layout.scalar_at(offset);
        let number = scalar.map(|scalar| scalar.read(trace.contents(buffer, pass), offset as usize));
        number.into_iter().map(|number| Reading { number, defined: true }).collect()
    }
}

fn scalars(trace: &Trace, spot: Spot, scalar: Option<u32>) -> Vec<(Spot, u32)> {
    match scalar {
        Some(scalar) => vec![(spot, scalar)],
        None => (0..scalar_count(&trace.step(spot.0))).map(|scalar| (spot, scalar)).collect(),
    }
}

/// All that some scalars came from.
#[derive(Default)]
struct History {
    /// The nearest come first.
    spots: Vec<Spot>,
    given: HashSet<(ResourceId, u32)>,
    partial: bool,
}

impl History {
    fn of(trace: &Trace, tracer: &mut Tracer, starts: &[(Spot, u32)]) -> Self {
        let mut history = Self::default();
        let mut pending: VecDeque<(Spot, u32)> = starts.iter().copied().collect();
        let mut seen: HashSet<(Spot, u32)> = starts.iter().copied().collect();
        let mut seen_spots = HashSet::new();
        while let Some((spot, scalar)) = pending.pop_front() {
            if seen_spots.insert(spot) {
                history.spots.push(spot);
            }
            for input in tracer.inputs(spot, scalar) {
                match input {
                    Input::Value { spot, scalar, .. } => {
                        pending.extend(scalars(trace, spot, scalar).into_iter().filter(|&next| seen.insert(next)));
                    }
                    Input::Given(buffer, offset) => _ = history.given.insert((buffer, offset)),
                    Input::Unrecorded(..) | Input::Unwritten => {}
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

/// Orders inputs for a reader, and names each once. A value is named whole if all its scalars are among them.
fn listed(trace: &Trace, inputs: Vec<Input>) -> Vec<Input> {
    let all: HashSet<Input> = inputs.iter().copied().collect();
    let mut found: HashMap<(Spot, bool), u32> = HashMap::new();
    for input in &all {
        if let Input::Value { spot, steers, .. } = *input {
            *found.entry((spot, steers)).or_default() += 1;
        }
    }
    let mut listed = Vec::new();
    let mut seen = HashSet::new();
    for mut input in inputs {
        if let Input::Value { spot, scalar, steers } = &mut input {
            if *steers && all.contains(&Input::Value { spot: *spot, scalar: *scalar, steers: false }) {
                continue;
            }
            if found[&(*spot, *steers)] >= scalar_count(&trace.step(spot.0)) {
                *scalar = None;
            }
        }
        if seen.insert(input) {
            listed.push(input);
        }
    }
    listed.sort_by_cached_key(|input| {
        let latest_first = input.spot().filter(|_| input.steers()).map(|(step, _)| std::cmp::Reverse(step));
        (input.steers(), input.is_branch(trace), latest_first, input.spot())
    });
    listed
}

/// The inputs to which a walk may go on.
#[derive(Debug, Default)]
struct Walk {
    candidates: Vec<Input>,
    /// The value is NaN.
    from_nan: bool,
}

impl Walk {
    /// `inputs` has those of each of `starts`. If one of these scalars is undefined or NaN, the walk is about that one.
    fn among(trace: &Trace, starts: &[(Spot, u32)], inputs: &[Vec<Input>]) -> Self {
        let own = |&(spot, scalar): &(Spot, u32)| Input::Value { spot, scalar: Some(scalar), steers: false };
        let values: Vec<Input> = starts.iter().take(limits::RECORDED_WORDS as usize).map(own).collect();
        let undefined = values.iter().position(|value| value.is_undefined(trace));
        match undefined.or_else(|| values.iter().position(|value| value.is_nan(trace))) {
            Some(faulty) => Self { candidates: listed(trace, inputs[faulty].clone()), from_nan: undefined.is_none() },
            None => Self { candidates: listed(trace, inputs.concat()), from_nan: false },
        }
    }
}

/// For each finding, the first of `spots` that is on a line which it blames.
fn suspects(trace: &Trace, spots: &[Spot]) -> Vec<(usize, Spot)> {
    let mut suspects = Vec::new();
    for (index, finding) in trace.findings.iter().enumerate() {
        // An undefined value is blamed where it arose, not where it came to matter.
        let is_race = matches!(finding.kind, FindingKind::DataRace | FindingKind::LockstepRace);
        let blamed = &finding.witnesses[..finding.witnesses.len().min(if is_race { 2 } else { 1 })];
        let is_blamed = |&(step, lane): &Spot| {
            let step = trace.step(step);
            let here = |witness: &Witness| witness.line == step.site.at.line && witness.file == step.file().name;
            let at_fault = finding.kind != FindingKind::UndefinedLaneRead
                || step.shuffle().is_some() && step.source(lane).is_none();
            at_fault && blamed.iter().any(here)
        };
        suspects.extend(spots.iter().copied().find(is_blamed).map(|spot| (index, spot)));
    }
    suspects
}

impl Origins {
    /// The input to walk to. Data comes before an index, and an index before a branch. Among equals it is one that is
    /// undefined, else for a NaN one that is NaN, else the latest.
    pub fn next(&self, trace: &Trace) -> Option<Input> {
        let rank = |input: &Input| {
            let is_nan = self.walk.from_nan && input.is_nan(trace);
            let step = input.spot().map(|(step, _)| step);
            (!input.steers(), !input.is_branch(trace), input.is_undefined(trace), is_nan, step)
        };
        self.walk.candidates.iter().copied().max_by_key(rank)
    }
}
