//! Which lanes of a wave are active after branches, and where they meet again.

use rspirv::dr::Operand;
use rspirv::spirv::{Op, SelectionControl};

use super::Setup;
use crate::kernel::test_module::TestModule;

/// Adds a wave operation on this line, for [`visits`] to find.
fn mark(module: &TestModule, line: u32) {
    module.line(line);
    module.test(Op::GroupNonUniformElect, &[module.subgroup_scope()]);
}

/// Runs one wave of four lanes, and returns the line and the active lanes of each mark that it passes, in order.
fn visits(module: TestModule) -> Vec<String> {
    let trace = Setup::default().run(module);
    let marks = trace.all_steps().filter(|step| step.wave_op().is_some());
    marks.map(|step| format!("line {}: {}", step.site.at.line, step.active)).collect()
}

#[test]
fn lanes_meet_after_an_if() {
    let module = TestModule::new(4);
    module.if_else(module.is_below(module.thread(), 2), || mark(&module, 1), || mark(&module, 2));
    mark(&module, 3);
    assert_eq!(visits(module), ["line 1: 0-1", "line 2: 2-3", "line 3: 0-3"]);
}

#[test]
fn a_side_that_no_lane_takes_is_skipped() {
    let module = TestModule::new(3);
    module.if_else(module.equals(module.thread(), 3), || mark(&module, 1), || mark(&module, 2));
    assert_eq!(visits(module), ["line 2: 0-2"]);
}

#[test]
fn the_lanes_of_an_inner_if_meet_before_those_of_the_outer_one() {
    let module = TestModule::new(4);
    module.if_then(module.is_below(module.thread(), 3), || {
        module.if_else(module.equals(module.thread(), 1), || mark(&module, 1), || mark(&module, 2));
        mark(&module, 3);
    });
    mark(&module, 4);
    assert_eq!(visits(module), ["line 1: 1", "line 2: 0,2", "line 3: 0-2", "line 4: 0-3"]);
}

#[test]
fn lanes_that_leave_a_loop_wait_after_it_for_the_others() {
    let module = TestModule::new(4);
    module.for_loop(module.thread(), |_, _| mark(&module, 1));
    mark(&module, 2);
    assert_eq!(visits(module), ["line 1: 1-3", "line 1: 2-3", "line 1: 3", "line 2: 0-3"]);
}

#[test]
fn a_lane_that_continues_is_back_in_the_next_iteration() {
    let module = TestModule::new(4);
    module.for_loop(module.uint(2), |iteration, labels| {
        mark(&module, 1);
        module.if_then(module.test(Op::IEqual, &[module.thread(), iteration]), || module.jump(labels.continue_target));
        mark(&module, 2);
    });
    assert_eq!(visits(module), ["line 1: 0-3", "line 2: 1-3", "line 1: 0-3", "line 2: 0,2-3"]);
}

/// The code before a `break` is inside the loop, so lanes that break in different iterations do not share it.
#[test]
fn lanes_that_break_meet_only_after_the_loop() {
    let module = TestModule::new(4);
    let pair = module.compute(Op::UDiv, &[module.thread(), module.uint(2)]);
    module.for_loop(module.uint(10), |iteration, labels| {
        module.if_then(module.test(Op::IEqual, &[pair, iteration]), || {
            mark(&module, 1);
            module.jump(labels.merge);
        });
        mark(&module, 2);
    });
    mark(&module, 3);
    assert_eq!(visits(module), ["line 1: 0-1", "line 2: 2-3", "line 1: 2-3", "line 3: 0-3"]);
}

#[test]
fn a_lane_that_returns_from_the_entry_point_stays_inactive() {
    let module = TestModule::new(4);
    module.if_then(module.equals(module.thread(), 2), || module.return_now());
    mark(&module, 1);
    assert_eq!(visits(module), ["line 1: 0-1,3"]);
}

#[test]
fn a_lane_that_returns_early_from_a_function_is_back_after_the_call() {
    let module = TestModule::new(4);
    let helper = module.new_id();
    module.call(helper);
    mark(&module, 2);
    module.next_function(helper, "helper");
    module.if_then(module.equals(module.thread(), 0), || module.return_now());
    mark(&module, 9);
    assert_eq!(visits(module), ["line 9: 1-3", "line 2: 0-3"]);
}

/// The kernel is `switch (thread) { case 0: A; case 2: B; break; default: C; } D;`, with A to D on the lines 1 to 4.
#[test]
fn a_lane_that_falls_through_a_case_joins_the_lanes_of_the_next() {
    let module = TestModule::new(4);
    let case_0 = module.new_id();
    let case_2 = module.new_id();
    let default = module.new_id();
    let merge = module.new_id();
    let thread = module.thread();
    let cases = [(Operand::LiteralBit32(0), case_0), (Operand::LiteralBit32(2), case_2)];
    module.builder().selection_merge(merge, SelectionControl::NONE).unwrap();
    module.builder().switch(thread, default, cases).unwrap();

    module.begin_block(case_0);
    mark(&module, 1);
    module.jump(case_2);
    module.begin_block(case_2);
    mark(&module, 2);
    module.jump(merge);
    module.begin_block(default);
    mark(&module, 3);
    module.jump(merge);
    module.begin_block(merge);
    mark(&module, 4);
    assert_eq!(visits(module), ["line 1: 0", "line 2: 0,2", "line 3: 1,3", "line 4: 0-3"]);
}
