//! Two runs side by side: which of their values correspond, and whether those differ in a way that matters.

use std::cell::OnceCell;
use std::collections::HashSet;

use crate::analysis::comparison::{Alignment, align};
use crate::analysis::origins::{Follow, Input, SpotScalar, Tracer};
use crate::kernel::{Role, SiteKind, WaveOp};
use crate::trace::{Reading, Step, StepLane, Trace};
use crate::values::lanes::LaneMask;
use crate::values::scalar::ScalarKind;

/// The positions of the two runs in every array of two.
pub const WRONG: usize = 0;
pub const RIGHT: usize = 1;

/// The most nodes of the dataflow that are looked at in one run.
const MAX_WORK: usize = 2_000_000;
/// A value that comes from more steps than this is not taken for one that only follows from a thread's position.
const MAX_POSITIONAL_STEPS: usize = 256;
/// Floats that are this close, as a share of the larger, may differ only by rounding.
const ROUNDING: f64 = 1e-5;

/// What is asked about two steps.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Question {
    /// Why their values differ.
    Value,
    /// Why they access different places.
    Address,
    /// Why two atomics have different operands.
    Operand,
}

/// A value of the wrong run, and the one of the right run that stands in its place.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Pair {
    pub values: [SpotScalar; 2],
    pub question: Question,
}

pub struct Runs<'t> {
    pub traces: [&'t Trace; 2],
    /// The values of the right run that carry an input which the wrong value lacks.
    pub way_of_lost_input: HashSet<SpotScalar>,
    data: [Tracer<'t>; 2],
    steering: [Tracer<'t>; 2],
    /// For each run, how its steps correspond to those of the other. Many searches end without them.
    alignments: [OnceCell<Alignment>; 2],
}

impl<'t> Runs<'t> {
    pub fn new(traces: [&'t Trace; 2]) -> Self {
        Self {
            traces,
            way_of_lost_input: HashSet::new(),
            data: traces.map(|trace| Tracer::new(trace, MAX_WORK, Follow::Data)),
            steering: traces.map(|trace| Tracer::new(trace, MAX_WORK, Follow::DataAndSteering)),
            alignments: Default::default(),
        }
    }

    pub fn step(&self, side: usize, value: SpotScalar) -> Step<'t> {
        self.traces[side].step(value.spot.step)
    }

    pub fn steps(&self, pair: Pair) -> [Step<'t>; 2] {
        [WRONG, RIGHT].map(|side| self.step(side, pair.values[side]))
    }

    pub fn thread(&self, side: usize, value: SpotScalar) -> Option<u32> {
        self.step(side, value).wave.thread(value.spot.lane)
    }

    pub fn address(&self, side: usize, value: SpotScalar) -> Option<u32> {
        self.traces[side].address(&self.step(side, value), value.spot.lane)
    }

    /// Whether a search has run out of work, so that a value may seem to have no inputs.
    pub fn is_exhausted(&self) -> bool {
        self.data.iter().chain(&self.steering).any(Tracer::is_exhausted)
    }

    pub fn inputs(&mut self, side: usize, value: SpotScalar) -> Vec<Input> {
        self.data[side].inputs(value.spot, value.scalar)
    }

    /// The values that each of a pair was computed from.
    pub fn data_of(&mut self, pair: Pair) -> [Vec<SpotScalar>; 2] {
        [WRONG, RIGHT].map(|side| values_among(self.inputs(side, pair.values[side])))
    }

    /// The values that the indices of each of a pair were computed from.
    pub fn indices_of(&mut self, pair: Pair) -> [Vec<SpotScalar>; 2] {
        [WRONG, RIGHT].map(|side| values_among(self.data[side].index_inputs(pair.values[side].spot)))
    }

    /// The indices, lane numbers and conditions of selects that chose the data of each of a pair.
    pub fn selectors_of(&mut self, pair: Pair) -> [Vec<SpotScalar>; 2] {
        [WRONG, RIGHT].map(|side| {
            let SpotScalar { spot, scalar } = pair.values[side];
            let mut inputs = self.steering[side].inputs(spot, scalar);
            inputs.retain(|input| input.steers() && !input.is_branch(self.traces[side]));
            values_among(inputs)
        })
    }

    /// The same thread's step at the same place in the other run, paired with a value.
    pub fn with_twin(&self, side: usize, value: SpotScalar) -> Option<Pair> {
        let other = self.traces[1 - side];
        let alignment = self.alignments[side].get_or_init(|| align(self.traces[side], other, 0.0));
        let twin = alignment.twin(&self.step(side, value), value.spot.lane, other)?;
        let mut values = [SpotScalar { spot: twin, ..value }; 2];
        values[side] = value;
        Some(Pair { values, question: Question::Value })
    }

    /// Why the other run does not do what one does at a step. If the thread is there too, that is its address or its
    /// value. If not, it is the branch at which the thread went another way. Returns `None` if both do the same.
    pub fn why_not_in_other(&self, side: usize, value: SpotScalar) -> Option<Pair> {
        let step = self.step(side, value);
        if let Some(pair) = self.with_twin(side, value) {
            let question = if self.addresses_differ(pair) {
                Question::Address
            } else if step.is_atomic() {
                Question::Operand
            } else {
                Question::Value
            };
            let pair = Pair { question, ..pair };
            return self.differs(pair).then_some(pair);
        }

        let trace = self.traces[side];
        let lane = value.spot.lane;
        let earlier = &trace.wave_steps(step.wave_id)[..trace.count_steps_until(step.wave_id, step.index)];
        let mut own = earlier.iter().rev().filter(|&&index| trace.step(index).active.has(lane));
        own.find_map(|&step| self.with_twin(side, SpotScalar { spot: StepLane { step, lane }, scalar: 0 }))
    }

    pub fn addresses_differ(&self, pair: Pair) -> bool {
        self.address(WRONG, pair.values[WRONG]) != self.address(RIGHT, pair.values[RIGHT])
    }

    fn readings(&self, pair: Pair) -> [Option<Reading>; 2] {
        [WRONG, RIGHT].map(|side| {
            let value = pair.values[side];
            let step = self.step(side, value);
            let role = if pair.question == Question::Operand { Role::Operand } else { Role::Value };
            let scalar = if step.is_atomic() { 0 } else { value.scalar as usize };
            step.values(role, value.spot.lane).get(scalar).copied()
        })
    }

    /// Whether the answer to a pair's question can be "yes, they differ".
    pub fn differs(&self, pair: Pair) -> bool {
        match (pair.question, self.readings(pair)) {
            (Question::Address, _) => self.addresses_differ(pair),
            (_, [Some(wrong), Some(right)]) => {
                (wrong.defined || right.defined) && !wrong.number.matches(right.number, 0.0)
            }
            // A value that is too large to record may differ.
            (question, _) => question == Question::Value,
        }
    }

    /// Whether two floats differ so little that rounding may be the cause.
    pub fn differs_by_rounding(&self, pair: Pair) -> bool {
        let [Some(wrong), Some(right)] = self.readings(pair) else { return false };
        let [a, b] = [wrong.number.to_f64(), right.number.to_f64()];
        wrong.number.scalar.kind == ScalarKind::Float && (a - b).abs() < ROUNDING * a.abs().max(b.abs())
    }

    /// Whether both values come from built-ins and constants alone, and so follow from the positions of their threads.
    pub fn is_positional(&mut self, pair: Pair) -> bool {
        [WRONG, RIGHT].into_iter().all(|side| {
            let mut pending = vec![pair.values[side]];
            let mut seen = HashSet::new();
            while let Some(value) = pending.pop() {
                let is_local = matches!(
                    self.step(side, value).site.kind,
                    SiteKind::Assign(_) | SiteKind::Call(_) | SiteKind::Return | SiteKind::Wave(WaveOp::Elect)
                );
                if !is_local || seen.len() > MAX_POSITIONAL_STEPS {
                    return false;
                }
                if seen.insert(value) {
                    pending.extend(values_among(self.inputs(side, value)));
                }
            }
            true
        })
    }

    /// Whether both values are the same fact about their threads, such as the lane's index or the size of the wave.
    pub fn is_fact_of_wave(&self, pair: Pair) -> bool {
        let [Some(wrong), Some(right)] = self.readings(pair) else { return false };
        let [wrong_facts, right_facts] = [WRONG, RIGHT].map(|side| self.facts_of_wave(side, pair.values[side]));
        let mut facts = wrong_facts.into_iter().zip(right_facts);
        facts.any(|(one, other)| wrong.number.bits == u64::from(one) && right.number.bits == u64::from(other))
    }

    fn facts_of_wave(&self, side: usize, value: SpotScalar) -> Vec<u32> {
        let step = self.step(side, value);
        let lane = value.spot.lane;
        let size = step.wave_size;
        let waves = self.traces[side].workgroup_waves(step.wave_id).count() as u32;
        let thread = step.wave.thread(lane).unwrap_or_default();
        let mut facts = vec![lane.0, u32::from(lane.0 == 0), size, size - 1, step.wave.number, waves, thread];
        for mask in [LaneMask::only(lane), LaneMask::first(lane.0), LaneMask::first(lane.0 + 1)] {
            facts.extend(mask.words().get(value.scalar as usize));
        }
        facts
    }
}

/// The inputs that are values of steps, each once.
fn values_among(inputs: Vec<Input>) -> Vec<SpotScalar> {
    let mut seen = HashSet::new();
    inputs.into_iter().filter_map(value_of).filter(|&value| seen.insert(value)).collect()
}

pub fn value_of(input: Input) -> Option<SpotScalar> {
    let Input::Value { spot, scalar, .. } = input else { return None };
    Some(SpotScalar { spot, scalar: scalar.unwrap_or(0) })
}
