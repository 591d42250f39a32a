//! Wave operations of which only some lanes take part.
//!
//! Most tests run one wave of eight lanes, with four of them active. Each lane's value is ten times its number:
//!
//! ```text
//! active lane    1   2   4   7
//! value         10  20  40  70
//! ```

use rspirv::dr::Operand;
use rspirv::spirv::{GroupOperation, Op, Word};

use super::{Setup, findings, output, store_output};
use crate::kernel::test_module::{TestModule, id_operands};
use crate::trace::{FindingKind, Trace};

const ACTIVE_LANES: [usize; 4] = [1, 2, 4, 7];

/// Has the active lanes store what `operation` makes of their values.
fn run_in_active_lanes(operation: impl FnOnce(&TestModule, Word) -> Word) -> Trace {
    let module = TestModule::new(8);
    let value = module.compute(Op::IMul, &[module.thread(), module.uint(10)]);
    let mask = module.uint(ACTIVE_LANES.iter().map(|lane| 1 << lane).sum());
    let own_bit = module.compute(Op::BitFieldUExtract, &[mask, module.thread(), module.uint(1)]);
    module.if_then(module.equals(own_bit, 1), || store_output(&module, operation(&module, value)));
    Setup { wave_size: 8, buffer_len: 8, ..Setup::default() }.run(module)
}

/// The result in each active lane. None of them may be undefined.
#[track_caller]
fn results(operation: impl FnOnce(&TestModule, Word) -> Word) -> [u32; 4] {
    let trace = run_in_active_lanes(operation);
    assert_eq!(findings(&trace), []);
    let out = output(&trace, "out");
    ACTIVE_LANES.map(|lane| out[lane])
}

/// The same for an operation that gives a bool.
#[track_caller]
fn truths(operation: impl FnOnce(&TestModule, Word) -> Word) -> [bool; 4] {
    let numbers = results(|module, value| {
        module.compute(Op::Select, &[operation(module, value), module.uint(1), module.uint(0)])
    });
    numbers.map(|number| number == 1)
}

/// Adds an instruction that has a group operation between its scope and its `inputs`.
fn grouped(module: &TestModule, op: Op, group_operation: GroupOperation, inputs: &[Word]) -> Word {
    let mut operands = vec![Operand::IdRef(module.subgroup_scope()), Operand::GroupOperation(group_operation)];
    operands.extend(id_operands(inputs));
    module.emit(op, module.uint_type, operands)
}

#[track_caller]
fn arithmetic(op: Op, group_operation: GroupOperation) -> [u32; 4] {
    results(|module, value| grouped(module, op, group_operation, &[value]))
}

/// Adds a shuffle that every lane steers with the same constant.
fn shuffle(module: &TestModule, op: Op, value: Word, argument: u32) -> Word {
    module.compute(op, &[module.subgroup_scope(), value, module.uint(argument)])
}

#[test]
fn a_reduction_leaves_out_inactive_lanes() {
    assert_eq!(arithmetic(Op::GroupNonUniformIAdd, GroupOperation::Reduce), [140; 4]);
    assert_eq!(arithmetic(Op::GroupNonUniformIMul, GroupOperation::Reduce), [560_000; 4]);
    assert_eq!(arithmetic(Op::GroupNonUniformUMin, GroupOperation::Reduce), [10; 4]);
    assert_eq!(arithmetic(Op::GroupNonUniformBitwiseXor, GroupOperation::Reduce), [10 ^ 20 ^ 40 ^ 70; 4]);
}

#[test]
fn a_scan_skips_inactive_lanes() {
    assert_eq!(arithmetic(Op::GroupNonUniformIAdd, GroupOperation::InclusiveScan), [10, 30, 70, 140]);
    assert_eq!(arithmetic(Op::GroupNonUniformIAdd, GroupOperation::ExclusiveScan), [0, 10, 30, 70]);
}

#[test]
fn an_exclusive_scan_gives_the_identity_to_the_lowest_active_lane() {
    let exclusive = |op| arithmetic(op, GroupOperation::ExclusiveScan);
    assert_eq!(exclusive(Op::GroupNonUniformIMul), [1, 10, 200, 8000]);
    assert_eq!(exclusive(Op::GroupNonUniformUMin), [u32::MAX, 10, 10, 10]);
    assert_eq!(exclusive(Op::GroupNonUniformSMax), [i32::MIN.cast_unsigned(), 10, 20, 40]);
    assert_eq!(exclusive(Op::GroupNonUniformBitwiseAnd), [u32::MAX, 10, 0, 0]);
}

#[test]
fn clusters_go_by_lane_number_and_not_by_rank_among_the_active_lanes() {
    let clustered_sums = |size| {
        results(|module, value| {
            grouped(module, Op::GroupNonUniformIAdd, GroupOperation::ClusteredReduce, &[value, module.uint(size)])
        })
    };
    assert_eq!(clustered_sums(2), [10, 20, 40, 70]);
    assert_eq!(clustered_sums(4), [30, 30, 110, 110]);
}

#[test]
fn the_lowest_active_lane_is_the_one_that_is_elected_and_broadcast() {
    let elected = truths(|module, _| module.test(Op::GroupNonUniformElect, &[module.subgroup_scope()]));
    assert_eq!(elected, [true, false, false, false]);
    let first =
        results(|module, value| module.compute(Op::GroupNonUniformBroadcastFirst, &[module.subgroup_scope(), value]));
    assert_eq!(first, [10; 4]);
}

/// Only the inactive lane 0 has the value 0.
#[test]
fn inactive_lanes_have_no_vote() {
    let vote_on_equality = |op, constant| {
        truths(|module, value| module.test(op, &[module.subgroup_scope(), module.equals(value, constant)]))
    };
    assert_eq!(vote_on_equality(Op::GroupNonUniformAny, 0), [false; 4]);
    assert_eq!(vote_on_equality(Op::GroupNonUniformAny, 40), [true; 4]);
    assert_eq!(vote_on_equality(Op::GroupNonUniformAll, 40), [false; 4]);
    assert_eq!(vote_on_equality(Op::GroupNonUniformAllEqual, 0), [true; 4]);
    assert_eq!(vote_on_equality(Op::GroupNonUniformAllEqual, 40), [false; 4]);
}

#[test]
fn a_ballot_has_no_bits_for_inactive_lanes() {
    let ballot = |module: &TestModule, value| module.ballot(module.is_below(value, 50));
    assert_eq!(results(|module, value| module.component(ballot(module, value), 0)), [0b1_0110; 4]);

    let ranks = results(|module, value| {
        grouped(module, Op::GroupNonUniformBallotBitCount, GroupOperation::ExclusiveScan, &[ballot(module, value)])
    });
    assert_eq!(ranks, [0, 1, 2, 3]);
}

#[test]
fn a_shuffle_between_active_lanes_is_defined() {
    assert_eq!(results(|module, value| shuffle(module, Op::GroupNonUniformShuffle, value, 7)), [70; 4]);
    // The lanes 1 and 2 change places, and so do the lanes 4 and 7.
    assert_eq!(results(|module, value| shuffle(module, Op::GroupNonUniformShuffleXor, value, 3)), [20, 10, 70, 40]);
}

/// Lane 1 reads lane 2. The lanes 2 and 4 ask for inactive lanes, and lane 7 for one beyond the wave.
#[test]
fn a_shuffle_gives_zero_from_an_inactive_lane_and_the_own_value_from_outside_the_wave() {
    let trace = run_in_active_lanes(|module, value| shuffle(module, Op::GroupNonUniformShuffleDown, value, 1));
    assert_eq!(output(&trace, "out"), [0, 20, 0, 0, 0, 0, 0, 70]);
    assert_eq!(findings(&trace), [FindingKind::UndefinedLaneRead]);
    assert_eq!(trace.findings[0].witnesses[0].moment.unwrap().lanes.to_string(), "2,4,7");
}

#[test]
fn the_last_wave_of_a_workgroup_has_only_the_threads_that_are_left() {
    let module = TestModule::new(11);
    store_output(&module, grouped(&module, Op::GroupNonUniformIAdd, GroupOperation::Reduce, &[module.uint(1)]));
    let trace = Setup { wave_size: 8, buffer_len: 11, ..Setup::default() }.run(module);
    assert_eq!(output(&trace, "out"), [8, 8, 8, 8, 8, 8, 8, 8, 3, 3, 3]);
}

/// Of 100 threads, those from 30 on vote. Thread `n` stores word `n` of the ballot.
#[test]
fn a_ballot_of_the_largest_wave_fills_four_words() {
    let module = TestModule::new(100);
    let ballot = module.ballot(module.test(Op::UGreaterThanEqual, &[module.thread(), module.uint(30)]));
    module.if_then(module.is_below(module.thread(), 4), || {
        store_output(&module, module.compute(Op::VectorExtractDynamic, &[ballot, module.thread()]));
    });
    let trace = Setup { wave_size: 128, ..Setup::default() }.run(module);
    assert_eq!(output(&trace, "out"), [0xc000_0000, u32::MAX, u32::MAX, 0xf]);
}
