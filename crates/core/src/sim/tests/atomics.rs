//! What atomics return and leave in memory. The lanes of a wave take their turns in ascending order.

use rspirv::spirv::{MemorySemantics, Op, Word};

use super::{SCHEDULES, Setup, findings, output, store_output};
use crate::kernel::test_module::{Array, TestModule};
use crate::trace::FindingKind;

/// The values that one word goes through as four lanes apply an atomic to it: the one that each lane finds, and then
/// the one that is left. The word starts as 12. It must make no difference whether it is in a buffer or shared memory.
#[track_caller]
fn history(op: Op, inputs: impl Fn(&TestModule) -> Vec<Word>) -> Vec<u32> {
    let run = |declare: fn(&TestModule) -> Array| {
        let module = TestModule::new(4);
        let out = module.buffer("out");
        let word = module.element(declare(&module), module.uint(0));
        module.atomic(Op::AtomicExchange, word, &[module.uint(12)]);
        module.barrier();
        module.store(module.element(out, module.thread()), module.atomic(op, word, &inputs(&module)));
        module.barrier();
        module.if_then(module.equals(module.thread(), 0), || {
            module.store(module.element(out, module.uint(4)), module.atomic(Op::AtomicLoad, word, &[]));
        });

        let trace = Setup { buffer_len: 5, ..Setup::default() }.run(module);
        assert_eq!(findings(&trace), []);
        output(&trace, "out")
    };
    let in_buffer = run(|module| module.buffer("word"));
    assert_eq!(run(|module| module.shared("word", 1)), in_buffer);
    in_buffer
}

/// A value that is `values[lane]` in each lane.
fn per_lane(module: &TestModule, values: [u32; 4]) -> Word {
    let vector_type = module.builder().type_vector(module.uint_type, 4);
    let components = values.map(|value| module.uint(value));
    let vector = module.builder().constant_composite(vector_type, components);
    module.compute(Op::VectorExtractDynamic, &[vector, module.thread()])
}

#[track_caller]
fn history_with_operands(op: Op, operands: [u32; 4]) -> Vec<u32> {
    history(op, |module| vec![per_lane(module, operands)])
}

#[test]
fn each_lane_finds_what_the_lane_before_it_left() {
    assert_eq!(history_with_operands(Op::AtomicIAdd, [1, 2, 3, 4]), [12, 13, 15, 18, 22]);
    assert_eq!(history_with_operands(Op::AtomicExchange, [1, 2, 3, 4]), [12, 1, 2, 3, 4]);
    assert_eq!(history_with_operands(Op::AtomicAnd, [15, 9, 8, 7]), [12, 12, 8, 8, 0]);
    assert_eq!(history_with_operands(Op::AtomicOr, [1, 4, 2, 16]), [12, 13, 13, 15, 31]);
    assert_eq!(history_with_operands(Op::AtomicXor, [1, 4, 1, 8]), [12, 13, 9, 8, 0]);
    assert_eq!(history(Op::AtomicIIncrement, |_| Vec::new()), [12, 13, 14, 15, 16]);
    assert_eq!(history(Op::AtomicIDecrement, |_| Vec::new()), [12, 11, 10, 9, 8]);
}

#[test]
fn sums_and_differences_wrap_around() {
    assert_eq!(history_with_operands(Op::AtomicISub, [10, 2, 1, u32::MAX]), [12, 2, 0, u32::MAX, 0]);
    assert_eq!(history_with_operands(Op::AtomicIAdd, [u32::MAX; 4]), [12, 11, 10, 9, 8]);
}

#[test]
fn the_opcode_decides_whether_a_minimum_or_maximum_is_signed() {
    let minus_one = u32::MAX;
    let operands = [20, minus_one, 5, 30];
    assert_eq!(history_with_operands(Op::AtomicUMin, operands), [12, 12, 12, 5, 5]);
    assert_eq!(history_with_operands(Op::AtomicSMin, operands), [12, 12, minus_one, minus_one, minus_one]);
    assert_eq!(history_with_operands(Op::AtomicUMax, operands), [12, 20, minus_one, minus_one, minus_one]);
    assert_eq!(history_with_operands(Op::AtomicSMax, operands), [12, 20, 20, 20, 30]);
}

/// Lane 0 expects the wrong value. Lane 1 succeeds, which makes lane 2 fail. Lane 3 expects what lane 1 wrote.
#[test]
fn a_compare_exchange_writes_only_if_it_finds_its_comparator() {
    let values = history(Op::AtomicCompareExchange, |module| {
        let semantics_on_failure = module.uint(MemorySemantics::empty().bits());
        vec![semantics_on_failure, per_lane(module, [100, 101, 102, 103]), per_lane(module, [0, 12, 12, 101])]
    });
    assert_eq!(values, [12, 12, 101, 101, 103]);
}

#[test]
fn inactive_lanes_take_no_part() {
    let module = TestModule::new(4);
    let count = module.element(module.buffer("count"), module.uint(0));
    module.if_then(module.equals(per_lane(&module, [0, 1, 0, 1]), 1), || {
        store_output(&module, module.atomic(Op::AtomicIAdd, count, &[module.uint(5)]));
    });
    let trace = Setup::default().run(module);
    assert_eq!(output(&trace, "out"), [0, 0, 0, 5]);
    assert_eq!(output(&trace, "count"), [10, 0, 0, 0]);
}

#[test]
fn no_schedule_loses_an_update_or_reports_a_race() {
    for schedule in SCHEDULES {
        let module = TestModule::new(10);
        let bin = module.compute(Op::UMod, &[module.thread(), module.uint(4)]);
        module.atomic(Op::AtomicIIncrement, module.element(module.buffer("bins"), bin), &[]);
        let trace = Setup { schedule, workgroups: 7, ..Setup::default() }.run(module);

        // Of the ten threads of a workgroup, the bins get 3, 3, 2 and 2.
        assert_eq!(output(&trace, "bins"), [21, 21, 14, 14], "{schedule:?}");
        assert_eq!(findings(&trace), [], "{schedule:?}");
    }
}

#[test]
fn an_atomic_past_the_end_is_reported_and_changes_nothing() {
    let module = TestModule::new(4);
    let index = per_lane(&module, [0, 3, 4, 1000]);
    module.atomic(Op::AtomicIIncrement, module.element(module.buffer("bins"), index), &[]);
    let trace = Setup::default().run(module);
    assert_eq!(output(&trace, "bins"), [1, 0, 0, 1]);
    assert_eq!(findings(&trace), [FindingKind::OutOfBounds]);
}

#[test]
fn a_counter_in_shared_memory_that_nobody_cleared_is_undefined() {
    let module = TestModule::new(4);
    let counter = module.element(module.shared("counter", 1), module.uint(0));
    store_output(&module, module.atomic(Op::AtomicIIncrement, counter, &[]));
    assert_eq!(findings(&Setup::default().run(module)), [FindingKind::UninitializedRead]);
}
