//! When a loop is stopped, and when it is not.

use super::{SCHEDULES, Setup, findings, output, set_flag, store_output, wait_for_flag};
use crate::kernel::test_module::TestModule;
use crate::trace::{FindingKind, Trace};

const BUDGET: u32 = 100;

fn run(module: TestModule) -> Trace {
    Setup { iteration_budget: BUDGET, ..Setup::default() }.run(module)
}

/// Adds an empty loop of `count` iterations.
fn idle(module: &TestModule, count: u32) {
    module.for_loop(module.uint(count), |_, _| {});
}

/// An iteration is one run of the body. The last test of the condition, which ends the loop, does not count.
#[test]
fn a_thread_may_use_all_of_its_budget_and_no_more() {
    let run_loop = |count| {
        let module = TestModule::new(4);
        idle(&module, count);
        findings(&run(module))
    };
    assert_eq!(run_loop(BUDGET), []);
    assert_eq!(run_loop(BUDGET + 1), [FindingKind::StepLimit]);
}

#[test]
fn all_loops_share_one_budget_and_the_run_stops_in_the_loop_that_uses_it_up() {
    let module = TestModule::new(4);
    module.line(2);
    idle(&module, 60);
    module.line(3);
    idle(&module, 60);
    module.line(4);
    store_output(&module, module.uint(1));
    let trace = run(module);

    assert_eq!(findings(&trace), [FindingKind::StepLimit]);
    assert_eq!(trace.findings[0].witnesses[0].line, 3);
    assert_eq!(output(&trace, "out"), [0; 4]);
}

#[test]
fn a_thread_is_not_charged_for_the_iterations_of_other_lanes() {
    let module = TestModule::new(4);
    module.if_else(module.is_below(module.thread(), 2), || idle(&module, 60), || idle(&module, 60));
    assert_eq!(findings(&run(module)), []);
}

#[test]
fn each_wave_of_each_workgroup_starts_with_the_whole_budget() {
    let module = TestModule::new(8);
    idle(&module, 60);
    let trace = Setup { iteration_budget: BUDGET, workgroups: 100, ..Setup::default() }.run(module);
    assert_eq!(findings(&trace), []);
}

/// Workgroup 0 has a turn after each of the others, so it polls far more often than its budget allows.
#[test]
fn the_budget_of_a_waiting_workgroup_resets_when_another_finishes() {
    let workgroups = 10 * BUDGET;
    let module = TestModule::new(4);
    let flag = module.buffer("flag");
    module.if_then(module.equals(module.workgroup(), 0), || {
        wait_for_flag(&module, flag);
        store_output(&module, module.uint(1));
    });
    module.if_then(module.equals(module.workgroup(), workgroups - 1), || set_flag(&module, flag));
    let trace = Setup { iteration_budget: BUDGET, workgroups, ..Setup::default() }.run(module);

    assert_eq!(findings(&trace), [FindingKind::CrossWorkgroupWait]);
    assert_eq!(output(&trace, "out"), [1; 4]);
}

#[test]
fn waiting_for_a_flag_that_nobody_sets_ends_under_every_schedule() {
    for schedule in SCHEDULES {
        let module = TestModule::new(8);
        module.line(5);
        wait_for_flag(&module, module.buffer("flag"));
        let trace = Setup { schedule, iteration_budget: BUDGET, workgroups: 20, ..Setup::default() }.run(module);

        assert_eq!(findings(&trace), [FindingKind::StepLimit], "{schedule:?}");
        assert_eq!(trace.findings[0].witnesses[0].line, 5);
    }
}
