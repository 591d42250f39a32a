//! The wave operations that combine many lanes: reductions, scans, votes and ballots.
//!
//! Each function sets the result in all active lanes. The caller has marked it as defined, so a function sets only the
//! taints that its operand passes on.

use crate::kernel::{Operator, Scan, WaveOp};
use crate::sim::program::{Register, WaveAction};
use crate::sim::registers::RegisterFile;
use crate::sim::taint::Taint;
use crate::values::lanes::{BALLOT_WORD_STARTS, Lane, LaneMask};
use crate::values::scalar::{Scalar, ScalarKind};

/// What a search of a ballot gives if no bit is set.
const NO_BIT_FOUND: u32 = u32::MAX;

/// The mask that a lane passes to a partitioned operation. For any other reduction or scan it is empty.
#[inline]
pub fn partition_mask(registers: &RegisterFile, action: &WaveAction, lane: Lane) -> LaneMask {
    LaneMask::from_words(action.argument.iter().map(|&slot| registers.row(slot)[lane.index()]))
}

/// Reduces or scans each group of lanes: the whole wave, or each cluster, quad or part of a partition.
pub fn scan_groups(registers: &mut RegisterFile, action: &WaveAction, operator: Operator, scan: Scan) {
    let mut remaining = registers.active;
    while let Some(first) = remaining.lowest() {
        let members = group_of(registers, action, first);
        let is_partitioned = !action.argument.is_empty();
        let receivers = if is_partitioned {
            remaining.lanes().filter(|&lane| group_of(registers, action, lane) == members).collect()
        } else {
            members
        };

        let group = GroupScan { operator, scan, members, receivers };
        for (&operand, &result) in action.operand.iter().zip(&action.result) {
            group.compute(registers, operand, result);
            if !registers.is_defined(operand) {
                group.propagate_taints(registers, operand, result);
            }
        }
        remaining = remaining & !receivers;
    }
}

/// The active lanes whose operands `lane` combines.
#[inline]
fn group_of(registers: &RegisterFile, action: &WaveAction, lane: Lane) -> LaneMask {
    let active = registers.active;
    action.op.group(lane, partition_mask(registers, action, lane), active).unwrap_or(active)
}

/// A reduction or scan over one group of lanes.
struct GroupScan {
    operator: Operator,
    scan: Scan,
    /// The lanes whose operands are combined.
    members: LaneMask,
    /// The lanes that name this group, and get its results. They differ from the members only in a faulty partition.
    receivers: LaneMask,
}

impl GroupScan {
    /// Combines one component of the operands, in ascending order of lane.
    #[inline]
    fn compute(&self, registers: &mut RegisterFile, operand: Register, result: Register) {
        let Self { operator, scan, members, receivers } = *self;
        let mut total = operator.identity(operand.scalar);
        for lane in (members | receivers).lanes() {
            let total_before = total;
            if members.has(lane) {
                total = operator.apply(operand.scalar, total, registers.get(operand, lane));
            }
            if scan != Scan::Reduce && receivers.has(lane) {
                registers.set(result, lane, if scan == Scan::Inclusive { total } else { total_before });
            }
        }

        if scan == Scan::Reduce {
            for lane in receivers.lanes() {
                registers.set(result, lane, total);
            }
        }
    }

    /// Taints the result of each lane to which an undefined operand contributes.
    fn propagate_taints(&self, registers: &mut RegisterFile, operand: Register, result: Register) {
        let deciding_votes = self.deciding_votes(registers, operand);
        for lane in self.receivers.lanes() {
            let contributors = self.members & self.scan.lanes(lane);
            if (contributors & deciding_votes).is_empty() {
                registers.set_scalar_taint(result, lane, first_taint(registers, &[operand], contributors));
            }
        }
    }

    /// The members that decide the result whatever the others hold: a defined `false` in an AND, or `true` in an OR.
    fn deciding_votes(&self, registers: &RegisterFile, operand: Register) -> LaneMask {
        if operand.scalar != Scalar::BOOL || self.operator == Operator::Xor {
            return LaneMask::NONE;
        }
        let identity = self.operator.identity(Scalar::BOOL);
        let defined = self.members & !registers.undefined_in(operand);
        defined.lanes().filter(|&lane| registers.get(operand, lane) != identity).collect()
    }
}

/// Gives `true` to the lowest active lane, and `false` to the others.
pub fn elect(registers: &mut RegisterFile, action: &WaveAction) {
    let active = registers.active;
    for lane in active.lanes() {
        registers.set(action.result[0], lane, (active.lowest() == Some(lane)).into());
    }
}

/// Tells every lane whether all active lanes hold the same operand.
pub fn all_equal(registers: &mut RegisterFile, action: &WaveAction) {
    let active = registers.active;
    let Some(first) = active.lowest() else { return };
    let are_all_equal = lanes_equal_to(registers, &action.operand, first) == active;
    let taint = first_taint(registers, &action.operand, active);
    set_result(registers, action, active, &[are_all_equal.into()], taint);
}

/// Gives each lane the mask of the active lanes that hold the same operand as it does.
pub fn match_values(registers: &mut RegisterFile, action: &WaveAction) {
    let taint = first_taint(registers, &action.operand, registers.active);
    let mut remaining = registers.active;
    while let Some(first) = remaining.lowest() {
        let equal = lanes_equal_to(registers, &action.operand, first);
        // A NaN does not even equal itself, but its lane needs a result too.
        let receivers = equal | LaneMask::only(first);
        set_result(registers, action, receivers, &equal.words(), taint);
        remaining = remaining & !receivers;
    }
}

/// The active lanes in which every component of a value equals that in the lane `model`.
fn lanes_equal_to(registers: &RegisterFile, components: &[Register], model: Lane) -> LaneMask {
    let is_equal = |&lane: &Lane| components.iter().all(|&component| are_equal(registers, component, model, lane));
    registers.active.lanes().filter(is_equal).collect()
}

/// Compares a scalar in two lanes. Floats are compared by value, so 0.0 equals -0.0.
#[inline]
fn are_equal(registers: &RegisterFile, register: Register, a: Lane, b: Lane) -> bool {
    let a = register.scalar.with_bits(registers.get(register, a));
    let b = register.scalar.with_bits(registers.get(register, b));
    if register.scalar.kind == ScalarKind::Float { a.to_f64() == b.to_f64() } else { a.bits == b.bits }
}

/// Gives all of `lanes` the same result, with one word for each component.
fn set_result(registers: &mut RegisterFile, action: &WaveAction, lanes: LaneMask, words: &[u32], taint: Taint) {
    for (&result, &word) in action.result.iter().zip(words) {
        set_component(registers, result, lanes, word, taint);
    }
}

#[inline]
fn set_component(registers: &mut RegisterFile, result: Register, lanes: LaneMask, word: u32, taint: Taint) {
    for lane in lanes.lanes() {
        registers.set(result, lane, word.into());
        if taint != Taint::NONE {
            registers.set_scalar_taint(result, lane, taint);
        }
    }
}

/// Gives every lane the mask of the active lanes that vote `true`. An undefined vote taints only its own bit.
pub fn ballot(registers: &mut RegisterFile, action: &WaveAction) {
    let vote = action.operand[0];
    let words = registers.true_lanes(vote.low).words();
    let undefined_bits = registers.undefined_in(vote).words();

    for (nth, (&result, first_lane)) in action.result.iter().zip(BALLOT_WORD_STARTS).enumerate() {
        let voters = LaneMask::range(first_lane..first_lane + u32::BITS);
        let taint = first_taint(registers, &[vote], voters).in_bits(undefined_bits[nth]);
        set_component(registers, result, registers.active, words[nth], taint);
    }
}

/// The bits of a lane's ballot that stand for lanes of the wave.
#[inline]
pub fn ballot_of(registers: &RegisterFile, action: &WaveAction, lane: Lane, wave_size: u32) -> LaneMask {
    let words = action.operand.iter().take(wave_size.div_ceil(u32::BITS) as usize);
    LaneMask::from_words(words.map(|word| registers.row(word.low)[lane.index()])) & LaneMask::first(wave_size)
}

/// Runs an operation in which each lane tests, counts or finds the bits of its own ballot.
///
/// Only the bits of lanes that the wave has are considered.
pub fn query_ballot(registers: &mut RegisterFile, action: &WaveAction, wave_size: u32) {
    let result = action.result[0];
    let used_word_count = action.operand.len().min(wave_size.div_ceil(u32::BITS) as usize);
    let used_words = &action.operand[..used_word_count];
    let ballot_is_defined = used_words.iter().all(|&word| registers.is_defined(word));

    for lane in registers.active.lanes() {
        let ballot = ballot_of(registers, action, lane, wave_size);
        let answer = match action.op {
            WaveOp::InverseBallot => ballot.has(lane).into(),
            WaveOp::BallotBitExtract => ballot.has(Lane(registers.row(action.argument[0])[lane.index()])).into(),
            WaveOp::BallotBitCount(scan) => (ballot & scan.lanes(lane)).count(),
            WaveOp::BallotFindLsb => ballot.lowest().map_or(NO_BIT_FOUND, |Lane(bit)| bit),
            WaveOp::BallotFindMsb => ballot.highest().map_or(NO_BIT_FOUND, |Lane(bit)| bit),
            other => unreachable!("{other:?} does not read a ballot"),
        };
        registers.set(result, lane, answer.into());
        if !ballot_is_defined {
            registers.set_scalar_taint(result, lane, first_taint(registers, used_words, LaneMask::only(lane)));
        }
    }
}

/// The taint of a value that depends on these scalars in all of `lanes`. It is that of the first one that is undefined.
fn first_taint(registers: &RegisterFile, scalars: &[Register], lanes: LaneMask) -> Taint {
    for &scalar in scalars {
        if let Some(lane) = (registers.undefined_in(scalar) & lanes).lowest() {
            return registers.scalar_taint(scalar, lane);
        }
    }
    Taint::NONE
}
