//! How an undefined value gets from its taint source to a sink, and what stops it on the way.

use rspirv::spirv::{Op, Word};

use super::{Setup, findings, output, store_output};
use crate::kernel::LanguageRules;
use crate::kernel::test_module::TestModule;
use crate::trace::FindingKind;

/// Runs one wave of four lanes. Returns each finding as its kind, the line of its source, and the line and lanes of its
/// sink.
fn undefined_uses(module: TestModule) -> Vec<String> {
    let mut uses = Vec::new();
    for finding in Setup::default().run(module).findings {
        let [source, sink] = &finding.witnesses[..] else { panic!("no source and sink in {finding:?}") };
        let lanes = sink.moment.unwrap().lanes;
        uses.push(format!("{} from line {} to line {} in {}", finding.kind, source.line, sink.line, lanes.in_words()));
    }
    uses
}

/// On line 1, gives each lane the index of the lane below, which lane 0 does not have. The code goes on at line 2.
fn undefined_in_lane_0(module: &TestModule) -> Word {
    module.line(1);
    let below =
        module.compute(Op::GroupNonUniformShuffleUp, &[module.subgroup_scope(), module.thread(), module.uint(1)]);
    module.line(2);
    below
}

const FROM_SHUFFLE_IN_LANE_0: [&str; 1] = ["undefined-lane-read from line 1 to line 2 in lane 0"];

#[test]
fn a_store_to_a_buffer_is_a_sink_even_after_arithmetic() {
    let module = TestModule::new(4);
    let below = undefined_in_lane_0(&module);
    store_output(&module, module.compute(Op::IAdd, &[below, module.uint(1)]));
    assert_eq!(undefined_uses(module), FROM_SHUFFLE_IN_LANE_0);
}

#[test]
fn an_index_is_a_sink() {
    let module = TestModule::new(4);
    let below = undefined_in_lane_0(&module);
    module.load(module.element(module.buffer("items"), below));
    assert_eq!(undefined_uses(module), FROM_SHUFFLE_IN_LANE_0);
}

#[test]
fn a_branch_is_a_sink() {
    let module = TestModule::new(4);
    let below = undefined_in_lane_0(&module);
    module.if_then(module.equals(below, 1), || store_output(&module, module.uint(1)));
    assert_eq!(undefined_uses(module), FROM_SHUFFLE_IN_LANE_0);
}

#[test]
fn a_value_is_harmless_in_a_lane_that_does_not_reach_the_sink() {
    let module = TestModule::new(4);
    let below = undefined_in_lane_0(&module);
    module.if_else(module.equals(module.thread(), 0), || {}, || store_output(&module, below));
    let trace = Setup::default().run(module);
    assert_eq!(findings(&trace), []);
    assert_eq!(output(&trace, "out"), [0, 0, 1, 2]);
}

#[test]
fn a_select_passes_on_only_the_taint_of_the_side_that_it_picks() {
    let replace_in_lane = |lane| {
        let module = TestModule::new(4);
        let below = undefined_in_lane_0(&module);
        store_output(
            &module,
            module.compute(Op::Select, &[module.equals(module.thread(), lane), module.uint(9), below]),
        );
        undefined_uses(module)
    };
    assert!(replace_in_lane(0).is_empty());
    assert_eq!(replace_in_lane(1), FROM_SHUFFLE_IN_LANE_0);
}

/// After a shift to the left by 8, the low 8 bits are zeros whatever the value was.
#[test]
fn a_mask_that_keeps_only_defined_bits_gives_a_defined_value() {
    let keep_bits = |mask| {
        let module = TestModule::new(4);
        let shifted = module.compute(Op::ShiftLeftLogical, &[undefined_in_lane_0(&module), module.uint(8)]);
        store_output(&module, module.compute(Op::BitwiseAnd, &[shifted, module.uint(mask)]));
        undefined_uses(module)
    };
    assert!(keep_bits(0xff).is_empty());
    assert_eq!(keep_bits(0x1ff), FROM_SHUFFLE_IN_LANE_0);
}

#[test]
fn a_shuffle_moves_a_taint_with_its_value() {
    let module = TestModule::new(4);
    let below = undefined_in_lane_0(&module);
    store_output(
        &module,
        module.compute(Op::GroupNonUniformShuffleXor, &[module.subgroup_scope(), below, module.uint(3)]),
    );
    assert_eq!(undefined_uses(module), ["undefined-lane-read from line 1 to line 2 in lane 3"]);
}

#[test]
fn shared_memory_is_no_sink_and_keeps_the_taint_for_whoever_loads_it() {
    let module = TestModule::new(4);
    let tile = module.shared("tile", 4);
    let below = undefined_in_lane_0(&module);
    module.store(module.element(tile, module.thread()), below);
    module.barrier();
    module.line(3);
    let neighbour = module.compute(Op::BitwiseXor, &[module.thread(), module.uint(1)]);
    store_output(&module, module.load(module.element(tile, neighbour)));
    assert_eq!(undefined_uses(module), ["undefined-lane-read from line 1 to line 3 in lane 1"]);
}

/// Only lanes 0 and 2 write `x`. Every lane reads it on line 2, and stores it on line 3.
fn partly_written_local() -> TestModule {
    let module = TestModule::new(4);
    let x = module.local("x");
    let low_bit = module.compute(Op::BitwiseAnd, &[module.thread(), module.uint(1)]);
    module.if_then(module.equals(low_bit, 0), || module.store(x, module.uint(7)));
    module.line(2);
    let value = module.load(x);
    module.line(3);
    store_output(&module, value);
    module
}

#[test]
fn a_local_is_undefined_in_the_lanes_that_did_not_write_it() {
    assert_eq!(undefined_uses(partly_written_local()), ["uninitialized-read from line 2 to line 3 in lanes 1,3"]);
}

#[test]
fn a_local_starts_as_zero_in_a_language_that_says_so() {
    let rules = LanguageRules { zeroed_memory: true, ..LanguageRules::default() };
    let trace = Setup { rules, ..Setup::default() }.run(partly_written_local());
    assert_eq!(findings(&trace), []);
    assert_eq!(output(&trace, "out"), [7, 0, 7, 0]);
}

#[test]
fn a_workgroup_does_not_inherit_the_shared_memory_of_the_one_before() {
    let module = TestModule::new(4);
    let own = module.element(module.shared("tile", 4), module.thread());
    module.if_else(
        module.equals(module.workgroup(), 0),
        || module.store(own, module.uint(7)),
        || store_output(&module, module.load(own)),
    );
    let trace = Setup { workgroups: 2, ..Setup::default() }.run(module);
    assert_eq!(findings(&trace), [FindingKind::UninitializedRead]);
}

/// On line 1, the lanes shift a one to the left by 30, 31, 32 and 33 bits. They store that on line 2.
fn shifts_around_the_width() -> TestModule {
    let module = TestModule::new(4);
    let amount = module.compute(Op::IAdd, &[module.thread(), module.uint(30)]);
    let shifted = module.compute(Op::ShiftLeftLogical, &[module.uint(1), amount]);
    module.line(2);
    store_output(&module, shifted);
    module
}

#[test]
fn a_shift_by_the_width_or_more_is_undefined() {
    assert_eq!(undefined_uses(shifts_around_the_width()), ["oversized-shift from line 1 to line 2 in lanes 2-3"]);
}

#[test]
fn a_shift_wraps_around_in_a_language_that_says_so() {
    let rules = LanguageRules { shifts_wrap: true, ..LanguageRules::default() };
    let trace = Setup { rules, ..Setup::default() }.run(shifts_around_the_width());
    assert_eq!(findings(&trace), []);
    assert_eq!(output(&trace, "out"), [0x4000_0000, 0x8000_0000, 1, 2]);
}
