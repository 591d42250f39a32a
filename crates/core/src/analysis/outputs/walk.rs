//! Follows a wrong value and the right one back together, to the first step of their histories at which they differ.
//!
//! At each pair of steps the walk asks which of their inputs differ too, and goes on to those. It ends where none does,
//! or where two wave operations gather different threads. It never ends at a value that must differ, such as the
//! lane's index, but at the step that uses it.

use std::collections::HashSet;

use super::pairs::{Pair, Question, RIGHT, Runs, WRONG, value_of};
use super::wording::contributing_threads;
use crate::analysis::origins::{ATOMIC_RESULT, ATOMIC_WRITE, BufferOffset, Input, SpotScalar};
use crate::kernel::{AtomicOp, Role, SiteKind, WaveOp};
use crate::trace::{Region, Step, StepLane};

/// The most pairs that one walk goes through.
const MAX_PAIRS: usize = 20_000;

/// Why a walk ends at a pair.
pub enum End {
    /// Nothing that goes into the pair differs.
    First,
    /// The pair reads this place, which a workgroup that is not recorded may have written.
    Written(BufferOffset),
    /// The pair is the last of many atomics, and the recorded ones have the same operands in both runs.
    SameAtomics,
    /// The search is at its limit.
    Limit,
}

enum Next {
    Follow(Pair),
    /// The walk ends at this input of the current pair.
    EndAt(Pair),
    End(End),
}

/// Returns the pair at which the walk from `start` ends.
pub fn walk(runs: &mut Runs, start: Pair) -> (Pair, End) {
    let mut pair = start;
    let mut seen = HashSet::from([start]);
    loop {
        let next = next(runs, pair);
        if runs.is_exhausted() || seen.len() > MAX_PAIRS {
            return (pair, End::Limit);
        }
        match next {
            Next::Follow(earlier) if seen.insert(earlier) => pair = earlier,
            Next::Follow(_) => return (pair, End::First),
            Next::EndAt(earlier) => return (earlier, End::First),
            Next::End(end) => return (pair, end),
        }
    }
}

fn next(runs: &mut Runs, pair: Pair) -> Next {
    let [wrong, right] = runs.steps(pair);
    let next = match (pair.question, &wrong.site.kind) {
        _ if wrong.site_id != right.site_id || wrong.wave.pass != right.wave.pass => from_other_sites(runs, pair),
        (Question::Address, _) => {
            let indices = runs.indices_of(pair);
            differing_input(runs, pair, indices)
        }
        (Question::Operand, _) => from_operand(runs, pair),
        (Question::Value, SiteKind::Load(_)) => from_load(runs, pair),
        (Question::Value, SiteKind::Atomic(atomic, _)) => match atomic.op {
            AtomicOp::Load => from_load(runs, pair),
            _ => from_atomic(runs, pair),
        },
        (Question::Value, SiteKind::Store(_)) => from_store(runs, pair),
        (Question::Value, SiteKind::Wave(op)) if gathers_other_threads(runs, pair, *op) => {
            let selectors = runs.selectors_of(pair);
            differing_input(runs, pair, selectors).filter(|next| matches!(next, Next::Follow(_)))
        }
        (Question::Value, _) => from_data(runs, pair),
    };
    next.unwrap_or(Next::End(End::First))
}

/// Two values were made on different lines. One of those is skipped, or does something else, in the other run.
fn from_other_sites(runs: &Runs, pair: Pair) -> Option<Next> {
    let reasons = [WRONG, RIGHT].map(|side| runs.why_not_in_other(side, pair.values[side]));
    // The later line would have replaced the value of the earlier one.
    let [wrong, right] = runs.steps(pair);
    let later = if (wrong.wave.pass, wrong.site_id) > (right.wave.pass, right.site_id) { WRONG } else { RIGHT };
    reasons[later].or(reasons[1 - later]).map(Next::Follow)
}

fn from_data(runs: &mut Runs, pair: Pair) -> Option<Next> {
    let data = runs.data_of(pair);
    differing_input(runs, pair, data).or_else(|| {
        let selectors = runs.selectors_of(pair);
        differing_input(runs, pair, selectors)
    })
}

/// The two stores may be by different threads. The wrong run's thread may then have stored its data in the wrong place.
fn from_store(runs: &mut Runs, pair: Pair) -> Option<Next> {
    let Some(twins) = runs.with_twin(WRONG, pair.values[WRONG]).filter(|&twins| twins != pair) else {
        return from_data(runs, pair);
    };
    if !runs.differs(twins) {
        // If the address is the same as well, then both runs make both stores, and only their order differs.
        return runs.addresses_differ(twins).then_some(Next::Follow(Pair { question: Question::Address, ..twins }));
    }
    // Where data decides the index, as in a sort, a thread is meant to have the same item in both runs.
    let indices = runs.indices_of(twins);
    if matches!(differing_input(runs, twins, indices), Some(Next::Follow(_))) {
        return Some(Next::Follow(twins));
    }
    from_data(runs, pair)
}

fn from_load(runs: &mut Runs, pair: Pair) -> Option<Next> {
    let addresses_differ = runs.addresses_differ(pair);
    let mut index = None;
    if addresses_differ {
        let indices = runs.indices_of(pair);
        index = differing_input(runs, pair, indices);
    }
    // An index that follows from the thread's position, such as the wave's number, is meant to differ.
    if matches!(index, Some(Next::Follow(_))) {
        return index;
    }

    let writers = [WRONG, RIGHT].map(|side| {
        let value = pair.values[side];
        let scalar = if runs.step(side, value).is_atomic() { ATOMIC_RESULT } else { value.scalar };
        runs.inputs(side, SpotScalar { scalar, ..value }).first().copied()
    });
    match writers.map(|writer| writer.and_then(value_of)) {
        [Some(wrong), Some(right)] => Some(Next::Follow(Pair { values: [wrong, right], question: Question::Value })),
        _ if addresses_differ => index,
        values => {
            let place = writers.into_iter().flatten().find_map(|writer| match writer {
                Input::Given(at) | Input::Set { at, .. } | Input::Unrecorded { at, .. } => Some(at),
                Input::Value { .. } | Input::Unwritten => None,
            });
            if let Some(place) = place
                && !runs.traces[WRONG].records_every_workgroup()
            {
                return Some(Next::End(End::Written(place)));
            }
            [WRONG, RIGHT].into_iter().find_map(|side| runs.why_not_in_other(side, values[side]?)).map(Next::Follow)
        }
    }
}

/// What an atomic finds or leaves comes from all the earlier writes to its address, in any order. The first of those
/// that the other run does not make in the same way is the cause.
fn from_atomic(runs: &mut Runs, pair: Pair) -> Option<Next> {
    for side in [WRONG, RIGHT] {
        let trace = runs.traces[side];
        let last = runs.step(side, pair.values[side]);
        let region = trace.accessed_region(&last);
        let address = runs.address(side, pair.values[side]);
        let is_on_same_memory = |step: &Step| {
            step.site.kind.writes().is_some()
                && trace.accessed_region(step) == region
                && (matches!(region, Some(Region::Buffer(_))) || step.wave.shares_workgroup_with(last.wave))
        };
        for step in trace.all_steps().take(last.index.index() + 1).filter(is_on_same_memory) {
            let scalar = if step.is_atomic() { ATOMIC_WRITE } else { 0 };
            for lane in step.active.lanes().filter(|&lane| trace.address(&step, lane) == address) {
                let write = SpotScalar { spot: StepLane { step: step.index, lane }, scalar };
                if let Some(reason) = runs.why_not_in_other(side, write) {
                    return Some(Next::Follow(reason));
                }
            }
        }
    }
    let is_result = pair.values[WRONG].scalar == ATOMIC_RESULT;
    Some(Next::End(if is_result { End::First } else { End::SameAtomics }))
}

/// The inputs of what an atomic writes are its operand and the write before it. This follows only the operand.
fn from_operand(runs: &mut Runs, pair: Pair) -> Option<Next> {
    let writes = Pair { values: pair.values.map(|value| SpotScalar { scalar: ATOMIC_WRITE, ..value }), ..pair };
    let mut data = runs.data_of(writes);
    for side in [WRONG, RIGHT] {
        data[side].retain(|&value| {
            let step = runs.step(side, value);
            step.site.kind.writes().is_none() || (step.is_atomic() && value.scalar == ATOMIC_RESULT)
        });
    }
    differing_input(runs, pair, data)
}

/// Whether a thread takes part in only one of two wave operations, with an operand that changes the result.
fn gathers_other_threads(runs: &Runs, pair: Pair, op: WaveOp) -> bool {
    let steps = runs.steps(pair);
    [WRONG, RIGHT].into_iter().any(|side| {
        let step = &steps[side];
        let value = pair.values[side];
        let others = contributing_threads(&steps[1 - side], pair.values[1 - side].spot.lane);
        let is_extra = |lane: &_| step.wave.thread(*lane).is_some_and(|thread| !others.contains(&thread));
        step.contributors(value.spot.lane).lanes().filter(is_extra).any(|lane| {
            let operand = step.values(Role::Operand, lane);
            match (op, operand.get(value.scalar as usize)) {
                (WaveOp::Arithmetic(operator, ..), Some(reading)) => {
                    reading.number.bits != operator.identity(reading.number.scalar)
                }
                _ => true,
            }
        })
    })
}

/// Chooses the input of a pair to go on to.
///
/// A value that was computed from data comes before one that follows from the thread's position, a large difference
/// before a rounding error, one that lacks a lost input before another, and a later step before an earlier one.
fn differing_input(runs: &mut Runs, pair: Pair, inputs: [Vec<SpotScalar>; 2]) -> Option<Next> {
    let mut candidates = pair_up(runs, pair, inputs);
    candidates.sort_by_key(|&input| {
        let lacks_input = runs.way_of_lost_input.contains(&input.values[RIGHT]);
        (!runs.differs_by_rounding(input), lacks_input, input.values[WRONG].spot.step)
    });

    let mut positional = None;
    for input in candidates.into_iter().rev() {
        let [wrong, right] = runs.steps(input);
        if !runs.is_positional(input) {
            return Some(Next::Follow(input));
        }
        // If one run skips the line that gave the other its constant, a branch is the cause.
        let is_skipped = |side: usize| runs.with_twin(side, input.values[side]).is_none();
        if wrong.site_id != right.site_id && (is_skipped(WRONG) || is_skipped(RIGHT)) {
            return Some(Next::Follow(input));
        }
        if positional.is_none() && !runs.is_fact_of_wave(input) {
            positional = Some(input);
        }
    }
    // A branch on a position says more than the position does.
    let is_branch = matches!(runs.steps(pair)[WRONG].site.kind, SiteKind::Branch | SiteKind::Switch);
    if is_branch { None } else { positional.map(Next::EndAt) }
}

/// Matches the inputs of a pair with each other, and returns those that differ.
fn pair_up(runs: &Runs, pair: Pair, [wrong_inputs, mut right_inputs]: [Vec<SpotScalar>; 2]) -> Vec<Pair> {
    // The inputs of a wave operation are in many threads. Those of any other step are in its own.
    let is_wave_op = runs.steps(pair)[WRONG].wave_op().is_some();
    let thread = |side, value| if is_wave_op { runs.thread(side, value) } else { None };
    let key = |side, value: SpotScalar| (runs.step(side, value).site_id, value.scalar, thread(side, value));
    let mut take_right = |is_match: &dyn Fn(SpotScalar) -> bool| {
        let position = right_inputs.iter().position(|&right| is_match(right))?;
        Some(right_inputs.remove(position))
    };

    let mut pairs = Vec::new();
    let mut unmatched = Vec::new();
    for wrong in wrong_inputs {
        match take_right(&|right| key(WRONG, wrong) == key(RIGHT, right)) {
            Some(right) => pairs.push(Pair { values: [wrong, right], question: Question::Value }),
            None => unmatched.push(wrong),
        }
    }
    // A variable that was last set on another line in each run leaves one input on each side.
    for wrong in unmatched {
        if let Some(right) = take_right(&|right| thread(WRONG, wrong) == thread(RIGHT, right)) {
            pairs.push(Pair { values: [wrong, right], question: Question::Value });
        }
    }
    pairs.retain(|&input| runs.differs(input));
    pairs
}
