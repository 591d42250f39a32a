//! Where a value came from: back through arithmetic, wave operations, memory and earlier passes.

use std::collections::{HashMap, HashSet, VecDeque};

use crate::kernel::{AtomicOp, Link, Role, SiteKind};
use crate::lanes::Lane;
use crate::scenario::BufferId;
use crate::trace::{FindingKind, Memory, Region, Step, StepIndex, Trace, Witness};

/// One lane's value at one step.
pub type Spot = (StepIndex, Lane);

/// One thing that a value draws on directly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// `steers` if it only picked an address or a lane.
    Value { spot: Spot, steers: bool },
    /// A buffer held it from the start.
    Given(BufferId, u32),
    /// It was in a buffer when this pass began, and no recorded step wrote it.
    Unrecorded(BufferId, u32, u32),
    /// Shared memory that no step had written.
    Unwritten,
}

#[derive(Debug, Default)]
pub struct Origins {
    pub direct: Vec<Input>,
    /// Every value that flows into it, and itself.
    pub lit: HashSet<Spot>,
    pub given: HashSet<(BufferId, u32)>,
    /// For each finding whose lines its history passes through, addresses included: the nearest such value.
    pub suspects: Vec<(usize, Spot)>,
    /// The search stopped at its limit.
    pub partial: bool,
}

const MOST_SPOTS: usize = 30_000;

struct Tracer<'t> {
    trace: &'t Trace,
    /// As each step found it.
    memories: HashMap<StepIndex, Memory<'t>>,
}

impl Tracer<'_> {
    fn feeds(&self, step: &Step, lane: Lane, steering: bool, inputs: &mut Vec<Input>) {
        let feeds = step.site.feeds.iter().filter(|feed| (feed.link == Link::Steers) == steering);
        let found = feeds.filter_map(|feed| self.trace.last_of(step.wave_id, &feed.sites, lane, step.index));
        inputs.extend(found.map(|earlier| Input::Value { spot: (earlier, lane), steers: steering }));
    }

    fn read(&mut self, step: &Step, lane: Lane, inputs: &mut Vec<Input>) -> Option<()> {
        let (trace, pass) = (self.trace, step.wave.pass);
        let (region, start) = (trace.touched(step)?, trace.address(step, lane)?);
        let memory = self.memories.entry(step.index).or_insert_with(|| trace.memory(region, step.wave_id, step.index));
        for offset in step.site.kind.access()?.shape.leaves(0).into_iter().take(4).map(|(offset, _)| start + offset) {
            inputs.push(match (memory.writer(offset), region) {
                (Some(spot), _) => Input::Value { spot, steers: false },
                (None, Region::Shared(_)) => Input::Unwritten,
                (None, Region::Buffer(buffer)) => written_before(trace, buffer, offset, pass),
            });
        }
        Some(())
    }

    fn inputs(&mut self, (index, lane): Spot) -> Vec<Input> {
        let (step, mut inputs) = (self.trace.step(index), Vec::new());
        if !step.active.has(lane) {
            return inputs;
        }
        step.contributors(lane).lanes().for_each(|source| self.feeds(&step, source, false, &mut inputs));
        if matches!(step.site.kind, SiteKind::Load(_))
            || matches!(step.site.kind, SiteKind::Atomic(atomic, _) if atomic.op != AtomicOp::Store)
        {
            self.read(&step, lane, &mut inputs);
        }
        self.feeds(&step, lane, true, &mut inputs);
        inputs.dedup();
        inputs
    }
}

/// Where the value at a place in a buffer came from, as a pass finds it.
pub fn written_before(trace: &Trace, buffer: BufferId, offset: u32, pass: u32) -> Input {
    let word = |pass: u32| trace.contents(buffer, pass).get(offset as usize..).map(|rest| &rest[..rest.len().min(4)]);
    let set = || trace.passes.iter().flat_map(|pass| &pass.settings).any(|&(own, at, _)| (own, at) == (buffer, offset));
    match trace.write_before(buffer, offset, pass) {
        Some(spot) => Input::Value { spot, steers: false },
        None if word(0) == word(pass) || set() => Input::Given(buffer, offset),
        None => Input::Unrecorded(buffer, offset, pass),
    }
}

pub fn origins(trace: &Trace, start: Spot) -> Origins {
    let mut tracer = Tracer { trace, memories: HashMap::new() };
    let mut origins = Origins { direct: tracer.inputs(start), ..Origins::default() };
    // Values come before what only steered them, and near ones before far ones.
    let (mut values, mut steering, mut seen) = (VecDeque::from([start]), VecDeque::new(), HashSet::new());
    let has_errors = trace.errors().next().is_some();
    while let Some((spot, flows)) =
        values.pop_front().map(|spot| (spot, true)).or_else(|| Some((steering.pop_front()?, false)))
    {
        if !seen.insert(spot) {
            continue;
        }
        if seen.len() > MOST_SPOTS {
            origins.partial = flows;
            break;
        }
        origins.lit.extend(flows.then_some(spot));
        let step = trace.step(spot.0);
        for (index, finding) in trace.findings.iter().enumerate() {
            // An undefined value is blamed where it arose, not where it came to matter.
            let is_race = matches!(finding.kind, FindingKind::DataRace | FindingKind::LockstepRace);
            let blamed = &finding.witnesses[..finding.witnesses.len().min(if is_race { 2 } else { 1 })];
            let here = |witness: &Witness| witness.line == step.site.at.line && witness.file == step.file().name;
            let at_fault = finding.kind != FindingKind::UndefinedLaneRead
                || step.shuffle().is_some() && step.source(spot.1).is_none();
            if at_fault && blamed.iter().any(here) && origins.suspects.iter().all(|(known, _)| *known != index) {
                origins.suspects.push((index, spot));
            }
        }
        for input in tracer.inputs(spot) {
            match input {
                Input::Value { spot, steers: false } if flows => values.push_back(spot),
                Input::Value { spot, .. } if has_errors => steering.push_back(spot),
                Input::Given(buffer, offset) if flows => _ = origins.given.insert((buffer, offset)),
                _ => {}
            }
        }
    }
    origins.suspects.sort_unstable();
    origins
}

impl Origins {
    /// The input to walk to: an undefined one if there is any, else the latest.
    pub fn next(&self, trace: &Trace) -> Option<Input> {
        let rank = |input: &Input| match *input {
            Input::Value { spot: (step, lane), steers } => {
                (trace.step(step).values(Role::Value, lane).iter().any(|value| !value.defined), !steers, Some(step))
            }
            _ => (false, true, None),
        };
        self.direct.iter().copied().max_by_key(rank)
    }
}
