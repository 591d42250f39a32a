//! The simulator as the commands run it: its options, kernels that wait, repeatable runs, and `diff`.

use serde_json::{Value, json};

use crate::engines::Machine::Simulator;
use crate::engines::{kernels, source};
use crate::support::Folder;

const SCHEDULES: [&str; 4] = ["forward", "reverse", "random:1", "random:2"];

/// How a workgroup of `look_back.wgsl` learns which tile of the input is its own.
#[derive(Clone, Copy, PartialEq)]
enum TileChoice {
    WorkgroupId,
    /// It takes a ticket from an atomic counter, so the tiles before its own have all been started.
    Ticket,
}

/// A folder whose `a.json` scans the numbers from 1 on, with workgroups that wait for the sums of those before them.
fn look_back(workgroups: u64, tile_choice: TileChoice) -> Folder {
    let items = workgroups * 8;
    let scenario = json!({
        "version": 1,
        "shader": "look_back.wgsl",
        "allow": ["cross-workgroup-wait"],
        "constants": { "TICKETS": tile_choice == TileChoice::Ticket },
        "buffers": { "states": { "count": workgroups }, "sums": { "count": items }, "tickets": { "data": [0] } },
        "passes": [{ "workgroups": [workgroups] }],
        "expect": { "sums": (1..=items).map(|n| n * (n + 1) / 2).collect::<Value>() },
    });
    let folder = kernels();
    folder.write("a.json", scenario.to_string());
    folder
}

/// Runs a file with waves of four lanes.
fn report(folder: &Folder, file_and_options: &str) -> Value {
    Simulator(4).run(folder, &format!("run {file_and_options} --json")).json()
}

#[test]
fn workgroups_that_wait_on_one_another_make_progress() {
    let folders = [
        look_back(5, TileChoice::WorkgroupId),
        look_back(1500, TileChoice::WorkgroupId),
        look_back(1500, TileChoice::Ticket),
    ];
    for folder in folders {
        for schedule in SCHEDULES {
            Simulator(4).passes(&folder, &format!("a.json --schedule {schedule}"));
        }
    }
}

#[test]
fn waves_that_wait_on_one_another_make_progress() {
    let kernel = "@group(0) @binding(0) var<storage, read_write> turns: array<u32, 4>;
        var<workgroup> turn: atomic<u32>;
        @compute @workgroup_size(16) fn main(@builtin(local_invocation_index) t: u32) {
            while atomicLoad(&turn) != 3 - t / 4 {}
            if t % 4 == 0 { turns[t / 4] = atomicAdd(&turn, 1); }
        }";
    let folder = Folder::with(&[("a.wgsl", kernel)]);
    for schedule in SCHEDULES {
        let report = report(&folder, &format!("a.wgsl --schedule {schedule}"));
        assert_eq!(report["buffers"]["turns"], json!([3, 2, 1, 0]), "{schedule}");
        assert_eq!(report["findings"], json!([]), "{schedule}");
    }
}

#[test]
fn waiting_for_what_never_comes_is_a_step_limit() {
    let folder = look_back(6, TileChoice::WorkgroupId);
    folder.write("look_back.wgsl", source("look_back.wgsl").replace("states[other - 1]", "states[other - 1 + 100]"));
    for schedule in SCHEDULES {
        let report = report(&folder, &format!("a.json --max-iterations 2000 --schedule {schedule}"));
        assert_eq!(report["findings"][0]["kind"], "step-limit", "{schedule}");
    }
}

#[test]
fn each_schedule_runs_waves_and_workgroups_in_its_own_order() {
    let kernel = "@group(0) @binding(0) var<storage, read_write> order: array<u32, 6>;
        @group(0) @binding(1) var<storage, read_write> next: atomic<u32>;
        @compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) {
            if id.x % 4 == 0 { order[atomicAdd(&next, 1)] = id.x / 4; }
        }";
    let scenario = json!({
        "version": 1, "shader": "a.wgsl", "buffers": { "next": { "data": [0] } }, "passes": [{ "workgroups": [3] }],
    });
    let folder = Folder::with(&[("a.wgsl", kernel), ("a.json", &scenario.to_string())]);

    let mut orders = Vec::new();
    for schedule in SCHEDULES {
        let order = report(&folder, &format!("a.json --schedule {schedule}"))["buffers"]["order"].take();
        assert!(!orders.contains(&order), "{schedule} repeats the order {order}");
        orders.push(order);
    }
    assert_eq!(orders[0], json!([0, 1, 2, 3, 4, 5]));
    assert_eq!(orders[1], json!([5, 4, 3, 2, 1, 0]));
}

/// Runs a workgroup of 11 threads with waves of 8. `waves` lists the threads that each must get, in order of lane.
#[track_caller]
fn assert_threads_dealt(options: &str, waves: &[&[u32]]) {
    let kernel = "@group(0) @binding(0) var<storage, read_write> seen: array<array<u32, 5>, 11>;
        @compute @workgroup_size(11) fn main(
            @builtin(local_invocation_index) t: u32, @builtin(subgroup_id) wave: u32, @builtin(num_subgroups) waves: u32,
            @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) size: u32,
        ) { seen[t] = array(wave, lane, waves, size, subgroupAdd(1u << t)); }";
    let wave_size = 8;

    let mut expected = [[0; 5]; 11];
    for (wave, threads) in (0..).zip(waves) {
        let thread_bits = threads.iter().map(|thread| 1 << thread).sum();
        for (lane, &thread) in (0..).zip(*threads) {
            expected[thread as usize] = [wave, lane, waves.len() as u32, wave_size, thread_bits];
        }
    }

    let folder = Folder::with(&[("a.wgsl", kernel)]);
    let report = Simulator(wave_size).run(&folder, &format!("run a.wgsl --json {options}")).json();
    assert_eq!(report["buffers"]["seen"], json!(expected.concat()));
}

#[test]
fn threads_are_dealt_to_waves_as_the_options_say() {
    assert_threads_dealt("", &[&[0, 1, 2, 3, 4, 5, 6, 7], &[8, 9, 10]]);
    assert_threads_dealt("--live-lanes 3", &[&[0, 1, 2], &[3, 4, 5], &[6, 7, 8], &[9, 10]]);
    assert_threads_dealt("--lane-order interleaved", &[&[0, 2, 4, 6, 8, 10], &[1, 3, 5, 7, 9]]);
    assert_threads_dealt("--lane-order interleaved --live-lanes 4", &[&[0, 3, 6, 9], &[1, 4, 7, 10], &[2, 5, 8]]);
}

#[test]
fn the_same_options_give_the_same_file() {
    let folder = look_back(12, TileChoice::Ticket);
    let saved_trace = |arguments| {
        assert_eq!(Simulator(4).run(&folder, &format!("run {arguments} --save a.lanes")).status, 0);
        std::fs::read(folder.path("a.lanes")).unwrap()
    };
    for arguments in ["a.json --workgroup all --schedule random:7", "resources_hlsl.json", "operations.comp"] {
        let first = saved_trace(arguments);
        assert!(saved_trace(arguments) == first, "{arguments}");
    }
}

/// Each wave makes five steps: `t`, `own`, the scan, `sum` and the store.
const SUMS: &str = "@group(0) @binding(0) var<storage, read_write> sums: array<u32, 8>;
@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) t: u32) {
    let own = min(t, 7);
    let sum = subgroupInclusiveAdd(own);
    sums[t] = sum;
}";

/// Compares two files that must differ. `expected` has some keys of the sides `a` and `b` of the first difference.
#[track_caller]
fn assert_first_difference(folder: &Folder, files: &str, expected: Value) {
    let output = folder.run(&format!("diff {files} --json"));
    let report = output.json();
    assert_eq!(output.status, 1);
    assert_eq!(report["same"], false);
    for side in ["a", "b"] {
        for (key, value) in expected[side].as_object().unwrap() {
            assert_eq!(&report[side][key], value, "`{key}` of `{side}` in {report}");
        }
    }
}

#[test]
fn diff_names_where_an_edit_first_shows() {
    let folder = Folder::with(&[("a.wgsl", SUMS)]);
    Simulator(4).run(&folder, "run a.wgsl --save before.lanes");
    folder.write("a.wgsl", format!("// Only a comment.\n{SUMS}"));
    assert_eq!(folder.run("diff before.lanes a.wgsl").status, 0);

    folder.write("a.wgsl", format!("\n\n{}", SUMS.replace("min(t, 7)", "min(t, 5)")));
    let own_of_thread_6 = json!({
        "a": { "step": 6, "wave": 1, "lane": 2, "line": 3, "value": "6" },
        "b": { "step": 6, "wave": 1, "lane": 2, "line": 5, "value": "5" },
    });
    assert_first_difference(&folder, "before.lanes a.wgsl", own_of_thread_6);
}

#[test]
fn diff_compares_wave_sizes_thread_by_thread() {
    let folder = Folder::with(&[("a.wgsl", SUMS)]);
    for size in [4, 8, 128] {
        Simulator(size).run(&folder, &format!("run a.wgsl --save {size}.lanes"));
    }
    let scan_of_thread_4 = json!({
        "a": { "step": 7, "wave": 1, "lane": 0, "line": 4, "value": "4" },
        "b": { "step": 2, "wave": 0, "lane": 4, "line": 4, "value": "10" },
    });
    assert_first_difference(&folder, "4.lanes 8.lanes", scan_of_thread_4);
    assert_eq!(folder.run("diff 8.lanes 128.lanes").status, 0);
}
