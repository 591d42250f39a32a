//! The order in which waves and workgroups run, and how barriers and spin waits change it.

use rspirv::spirv::Op;

use super::{SCHEDULES, Setup, findings, output, set_flag, store_output, wait_for_flag};
use crate::kernel::test_module::{Array, TestModule};
use crate::sim::{LaneOrder, Schedule};
use crate::trace::FindingKind;

/// A buffer, `log`, to which waves append an entry when they pass a point in the kernel.
///
/// An entry has three decimal digits: the number of the point, that of the workgroup, and that of the wave.
struct Log<'m> {
    module: &'m TestModule,
    entries: Array,
    len: Array,
}

impl<'m> Log<'m> {
    fn new(module: &'m TestModule) -> Self {
        Self { module, entries: module.buffer("log"), len: module.buffer("len") }
    }

    fn append(&self, point: u32) {
        let module = self.module;
        let mut entry = module.uint(point);
        for digit in [module.workgroup(), module.wave()] {
            entry = module.compute(Op::IAdd, &[module.compute(Op::IMul, &[entry, module.uint(10)]), digit]);
        }
        module.if_then(module.test(Op::GroupNonUniformElect, &[module.subgroup_scope()]), || {
            let index = module.atomic(Op::AtomicIIncrement, module.element(self.len, module.uint(0)), &[]);
            module.store(module.element(self.entries, index), entry);
        });
    }
}

/// The log of two workgroups of two waves, with point 1 before a barrier and point 2 after it.
fn log_around_barrier(schedule: Schedule) -> Vec<u32> {
    let module = TestModule::new(8);
    let log = Log::new(&module);
    log.append(1);
    module.barrier();
    log.append(2);
    output(&Setup { schedule, workgroups: 2, buffer_len: 8, ..Setup::default() }.run(module), "log")
}

#[test]
fn the_forward_schedule_runs_each_wave_up_to_the_barrier_and_each_workgroup_to_its_end() {
    assert_eq!(log_around_barrier(Schedule::Forward), [100, 101, 200, 201, 110, 111, 210, 211]);
}

#[test]
fn the_reverse_schedule_starts_from_the_last_workgroup_and_the_last_wave() {
    assert_eq!(log_around_barrier(Schedule::Reverse), [111, 110, 211, 210, 101, 100, 201, 200]);
}

#[test]
fn a_random_schedule_depends_only_on_its_seed() {
    let log_of = |seed| log_around_barrier(Schedule::Random(seed));
    assert_eq!(log_of(1), log_of(1));
    assert!((2..10).any(|seed| log_of(seed) != log_of(1)));
}

#[test]
fn no_random_schedule_lets_a_wave_pass_a_barrier_early() {
    for seed in 0..50 {
        let log = log_around_barrier(Schedule::Random(seed));
        for workgroup in 0..2 {
            let entries = log.iter().filter(|&entry| entry / 10 % 10 == workgroup);
            let points: Vec<u32> = entries.map(|entry| entry / 100).collect();
            assert_eq!(points, [1, 1, 2, 2], "seed {seed} gave {log:?}");
        }
    }
}

/// Eight threads reverse their indices through shared memory. `synchronize` adds what comes between write and read.
fn reversal(synchronize: fn(&TestModule)) -> TestModule {
    let module = TestModule::new(8);
    let tile = module.shared("tile", 8);
    module.store(module.element(tile, module.thread()), module.thread());
    synchronize(&module);
    let opposite = module.compute(Op::ISub, &[module.uint(7), module.thread()]);
    store_output(&module, module.load(module.element(tile, opposite)));
    module
}

#[test]
fn after_a_barrier_each_wave_sees_what_the_others_wrote() {
    for schedule in SCHEDULES {
        let trace = Setup { schedule, buffer_len: 8, ..Setup::default() }.run(reversal(TestModule::barrier));
        assert_eq!(output(&trace, "out"), [7, 6, 5, 4, 3, 2, 1, 0], "{schedule:?}");
        assert_eq!(findings(&trace), [], "{schedule:?}");
    }
}

#[test]
fn without_the_barrier_every_schedule_finds_the_race() {
    for schedule in SCHEDULES {
        let trace = Setup { schedule, buffer_len: 8, ..Setup::default() }.run(reversal(|_| {}));
        assert!(findings(&trace).contains(&FindingKind::DataRace), "{schedule:?}");
    }
}

#[test]
fn a_barrier_that_one_wave_skips_is_reported_and_does_not_hang() {
    let module = TestModule::new(8);
    module.if_then(module.equals(module.wave(), 0), || module.barrier());
    store_output(&module, module.uint(1));
    let trace = Setup { buffer_len: 8, ..Setup::default() }.run(module);

    assert_eq!(findings(&trace), [FindingKind::DivergentBarrier]);
    assert_eq!(output(&trace, "out"), [1; 8]);
}

#[test]
fn a_wave_in_a_spin_wait_makes_way_for_the_others_of_its_workgroup() {
    let module = TestModule::new(12);
    let flag = module.shared("flag", 1);
    module.if_then(module.equals(module.thread(), 0), || {
        module.store(module.element(flag, module.uint(0)), module.uint(0));
    });
    module.barrier();
    module.if_then(module.equals(module.wave(), 0), || wait_for_flag(&module, flag));
    module.if_then(module.equals(module.wave(), 2), || set_flag(&module, flag));
    Log::new(&module).append(1);
    let trace = Setup { buffer_len: 3, ..Setup::default() }.run(module);

    assert_eq!(output(&trace, "log"), [101, 102, 100]);
    assert_eq!(findings(&trace), []);
}

/// This is the example in the documentation of `scheduler`. Point 1 is the end of the kernel.
#[test]
fn a_workgroup_in_a_spin_wait_makes_way_for_those_that_have_not_started() {
    let module = TestModule::new(8);
    let flag = module.buffer("flag");
    let is_wave = |workgroup, wave| {
        module.test(Op::LogicalAnd, &[module.equals(module.workgroup(), workgroup), module.equals(module.wave(), wave)])
    };
    module.barrier();
    module.if_then(is_wave(0, 0), || wait_for_flag(&module, flag));
    module.if_then(is_wave(2, 1), || set_flag(&module, flag));
    Log::new(&module).append(1);
    let trace = Setup { workgroups: 3, buffer_len: 6, ..Setup::default() }.run(module);

    assert_eq!(output(&trace, "log"), [101, 110, 111, 120, 121, 100]);
    assert_eq!(findings(&trace), [FindingKind::CrossWorkgroupWait]);
}

#[test]
fn threads_are_dealt_to_waves_in_the_lane_order() {
    let waves_of_threads = |lane_order| {
        let module = TestModule::new(6);
        store_output(&module, module.wave());
        output(&Setup { lane_order, buffer_len: 6, ..Setup::default() }.run(module), "out")
    };
    assert_eq!(waves_of_threads(LaneOrder::Linear), [0, 0, 0, 0, 1, 1]);
    assert_eq!(waves_of_threads(LaneOrder::Interleaved), [0, 1, 0, 1, 0, 1]);
}
