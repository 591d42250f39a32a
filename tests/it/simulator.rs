//! The simulator's machine settings, waiting, repeatability, and `diff`.

use serde_json::{Value, json};

use crate::engines::Machine::Simulator;
use crate::engines::kernels;
use crate::support::Folder;

const SCHEDULES: [&str; 4] = ["forward", "reverse", "random:1", "random:2"];

fn look_back(workgroups: u64, tickets: bool) -> Folder {
    let (folder, items) = (kernels(), workgroups * 8);
    let scenario = json!({
        "version": 1,
        "shader": "look_back.wgsl",
        "constants": { "TICKETS": tickets },
        "buffers": { "states": { "count": workgroups }, "sums": { "count": items }, "tickets": { "data": [0] } },
        "passes": [{ "workgroups": [workgroups] }],
        "expect": { "sums": (1..=items).map(|n| n * (n + 1) / 2).collect::<Value>() },
    });
    folder.write("a.json", scenario.to_string());
    folder
}

#[test]
fn workgroups_that_wait_on_one_another_make_progress() {
    for (workgroups, tickets) in [(5, false), (1500, false), (1500, true)] {
        let folder = look_back(workgroups, tickets);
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
        let report = Simulator(4).run(&folder, &format!("run a.wgsl --json --schedule {schedule}")).json();
        assert_eq!((&report["buffers"]["turns"], &report["findings"]), (&json!([3, 2, 1, 0]), &json!([])));
    }
}

#[test]
fn waiting_for_what_never_comes_is_a_step_limit() {
    let folder = look_back(6, false);
    let text = std::fs::read_to_string(folder.path("look_back.wgsl")).unwrap();
    folder.write("look_back.wgsl", text.replace("states[other - 1]", "states[other - 1 + 100]"));
    for schedule in SCHEDULES {
        let arguments = format!("run a.json --json --max-iterations 2000 --schedule {schedule}");
        assert_eq!(Simulator(4).run(&folder, &arguments).json()["findings"][0]["kind"], "step-limit");
    }
}

#[test]
fn schedules_order_waves_and_workgroups() {
    let kernel = "@group(0) @binding(0) var<storage, read_write> order: array<u32, 6>;
        @group(0) @binding(1) var<storage, read_write> next: atomic<u32>;
        @compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) {
            if id.x % 4 == 0 { order[atomicAdd(&next, 1)] = id.x / 4; }
        }";
    let scenario = json!({
        "version": 1, "shader": "a.wgsl", "buffers": { "next": { "data": [0] } }, "passes": [{ "workgroups": [3] }],
    });
    let folder = Folder::with(&[("a.wgsl", kernel), ("a.json", &scenario.to_string())]);
    let orders = SCHEDULES.map(|schedule| {
        Simulator(4).run(&folder, &format!("run a.json --json --schedule {schedule}")).json()["buffers"]["order"].take()
    });
    assert_eq!(orders[..2], [json!([0, 1, 2, 3, 4, 5]), json!([5, 4, 3, 2, 1, 0])]);
    assert!(!orders[..2].contains(&orders[2]) && !orders[..3].contains(&orders[3]), "{orders:?}");
}

#[test]
fn threads_are_dealt_to_waves_as_the_options_say() {
    let kernel = "@group(0) @binding(0) var<storage, read_write> seen: array<array<u32, 5>, 11>;
        @compute @workgroup_size(11) fn main(
            @builtin(local_invocation_index) t: u32, @builtin(subgroup_id) wave: u32, @builtin(num_subgroups) waves: u32,
            @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) size: u32,
        ) { seen[t] = array(wave, lane, waves, size, subgroupAdd(1u << t)); }";
    let folder = Folder::with(&[("a.wgsl", kernel)]);
    let cases: [(&str, &[&[u32]]); 4] = [
        ("", &[&[0, 1, 2, 3, 4, 5, 6, 7], &[8, 9, 10]]),
        ("--live-lanes 3", &[&[0, 1, 2], &[3, 4, 5], &[6, 7, 8], &[9, 10]]),
        ("--lane-order interleaved", &[&[0, 2, 4, 6, 8, 10], &[1, 3, 5, 7, 9]]),
        ("--lane-order interleaved --live-lanes 4", &[&[0, 3, 6, 9], &[1, 4, 7, 10], &[2, 5, 8]]),
    ];
    for (options, waves) in cases {
        let mut expected = [[0; 5]; 11];
        for (threads, wave) in waves.iter().zip(0..) {
            for (&thread, lane) in threads.iter().zip(0..) {
                expected[thread as usize] = [wave, lane, waves.len() as u32, 8, threads.iter().map(|t| 1 << t).sum()];
            }
        }
        let report = Simulator(8).run(&folder, &format!("run a.wgsl --json {options}")).json();
        assert_eq!(report["buffers"]["seen"], json!(expected.concat()), "{options}");
    }
}

#[test]
fn the_same_options_give_the_same_file() {
    let folder = look_back(12, true);
    for arguments in ["a.json --workgroup all --schedule random:7", "resources_hlsl.json", "operations.comp"] {
        let [first, second] = [(); 2].map(|()| {
            assert_eq!(Simulator(4).run(&folder, &format!("run {arguments} --save a.lanes")).status, 0);
            std::fs::read(folder.path("a.lanes")).unwrap()
        });
        assert!(first == second, "{arguments}");
    }
}

const SUMS: &str = "@group(0) @binding(0) var<storage, read_write> sums: array<u32, 8>;
@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) t: u32) {
    let own = min(t, 7);
    let sum = subgroupInclusiveAdd(own);
    sums[t] = sum;
}";

/// Step, wave, lane, line and value of each side.
fn parting(folder: &Folder, files: &str) -> Value {
    let output = folder.run(&format!("diff {files} --json"));
    let report = output.json();
    assert_eq!((output.status, &report["same"]), (1, &json!(false)));
    json!(["a", "b"].map(|side| ["step", "wave", "lane", "line", "value"].map(|key| &report[side][key])))
}

#[test]
fn diff_names_where_an_edit_first_shows() {
    let folder = Folder::with(&[("a.wgsl", SUMS)]);
    Simulator(4).run(&folder, "run a.wgsl --save before.lanes");
    folder.write("a.wgsl", format!("// Only a comment.\n{SUMS}"));
    assert_eq!(folder.run("diff before.lanes a.wgsl").status, 0);
    folder.write("a.wgsl", format!("\n\n{}", SUMS.replace("min(t, 7)", "min(t, 5)")));
    // A wave makes five steps: `t`, `own`, the scan, `sum` and the store.
    assert_eq!(parting(&folder, "before.lanes a.wgsl"), json!([[6, 1, 2, 3, "6"], [6, 1, 2, 5, "5"]]));
}

#[test]
fn diff_compares_wave_sizes_thread_by_thread() {
    let folder = Folder::with(&[("a.wgsl", SUMS)]);
    for size in [4, 8, 128] {
        Simulator(size).run(&folder, &format!("run a.wgsl --save {size}.lanes"));
    }
    assert_eq!(parting(&folder, "4.lanes 8.lanes"), json!([[7, 1, 0, 4, "4"], [2, 0, 4, 4, "10"]]));
    assert_eq!(folder.run("diff 8.lanes 128.lanes").status, 0);
}
