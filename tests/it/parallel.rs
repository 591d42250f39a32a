//! The simulator gives the same result on any number of cores.

use serde_json::{Value, json};

use crate::support::{Folder, finish};

const WORKGROUP_SIZE: u64 = 64;
const WORKGROUPS: u64 = 200;
const THREADS: u64 = WORKGROUP_SIZE * WORKGROUPS;

/// All that a run leaves behind.
#[derive(PartialEq)]
struct Results {
    report: Value,
    saved_trace: Vec<u8>,
}

fn run_on_cores(folder: &Folder, cores: u32, options: &str) -> Results {
    let mut command = folder.command(&format!("run s.json --engine sim --json --save t.lanes {options}"));
    let report = finish(command.env("RAYON_NUM_THREADS", cores.to_string())).json();
    Results { report, saved_trace: std::fs::read(folder.path("t.lanes")).unwrap() }
}

/// In the kernel's body, `i` is the index of the thread in the pass, and `t` is its index in the workgroup.
fn folder_with(body: &str) -> Folder {
    let kernel = format!(
        "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @group(0) @binding(1) var<storage, read_write> count: atomic<u32>;
        var<workgroup> tile: array<u32, {WORKGROUP_SIZE}>;
        @compute @workgroup_size({WORKGROUP_SIZE})
        fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) t: u32) {{
            let i = id.x; let kept = &count; {body}
        }}"
    );
    let scenario =
        json!({ "shader": "k.wgsl", "workgroups": [WORKGROUPS], "buffers": { "out": { "count": THREADS } } });
    Folder::with(&[("k.wgsl", &kernel), ("s.json", &scenario.to_string())])
}

/// Runs a kernel with this body on one core and on several, which must make no difference, and returns the report.
fn report_on_any_cores(body: &str, options: &str) -> Value {
    let folder = folder_with(body);
    let on_one_core = run_on_cores(&folder, 1, options);
    for cores in [2, 5] {
        assert!(run_on_cores(&folder, cores, options) == on_one_core, "{cores} cores differ on: {body} {options}");
    }
    on_one_core.report
}

#[track_caller]
fn assert_only_finding(report: &Value, kind: &str, count: u64) {
    let findings = report["findings"].as_array().unwrap();
    assert_eq!(findings.len(), 1, "{findings:?}");
    assert_eq!(findings[0]["kind"], kind);
    assert_eq!(findings[0]["count"], count);
}

#[test]
fn workgroups_that_share_nothing_may_run_on_any_core() {
    let mirrored: Value = (0..THREADS).map(|i| i / 64 * 64 + 63 - i % 64).collect();
    for options in ["", "--schedule reverse --wave-size 8", "--workgroup 70..73", "--workgroup all --max-trace-mib 1"] {
        let report = report_on_any_cores("tile[t] = i; workgroupBarrier(); out[i] = tile[63 - t];", options);
        assert_eq!(report["buffers"]["out"], mirrored);
        assert_eq!(report["findings"], json!([]));
    }
}

#[test]
fn atomics_keep_the_order_of_the_schedule() {
    let report = report_on_any_cores("out[i] = atomicAdd(&count, 1);", "");
    assert_eq!(report["buffers"]["out"], (0..THREADS).collect::<Value>());
}

#[test]
fn a_race_between_an_early_workgroup_and_the_last_is_found() {
    let two_writes = "if i == 5 || i == 12799 { out[0] = i; }";
    let read_and_write = "if i == 12799 { out[0] = 1; } if i == 64 { out[1] = out[0]; }";
    for body in [two_writes, read_and_write] {
        assert_only_finding(&report_on_any_cores(body, ""), "data-race", 1);
    }
}

#[test]
fn findings_are_counted_over_all_workgroups() {
    let report = report_on_any_cores("if t == 0 && i >= 6400 { out[i + 20000] = 1; }", "");
    assert_only_finding(&report, "out-of-bounds", WORKGROUPS / 2);
}

#[test]
fn a_race_inside_the_last_workgroup_is_found() {
    let report = report_on_any_cores("tile[t] = i; if i >= 12736 { out[i] = tile[63 - t]; }", "");
    assert_eq!(report["findings"][0]["kind"], "data-race");
}

#[test]
fn a_late_workgroup_that_never_ends_stops_the_pass() {
    let report = report_on_any_cores("out[i] = 1; var n = 0u; while i == 9000 { n++; }", "--max-iterations 1000");
    assert_eq!(report["findings"][0]["kind"], "step-limit");
}

#[test]
fn a_shared_store_after_the_loads_of_other_threads_is_a_race() {
    let body = "tile[t] = i; workgroupBarrier(); out[i] = tile[63 - t]; if i == 12799 { tile[t] = 0; }";
    assert_only_finding(&report_on_any_cores(body, ""), "data-race", 1);
}

#[test]
fn a_finding_names_the_waves_that_were_asked_for() {
    let report = report_on_any_cores("if i == 6400 + 43 { out[i + 20000] = 1; }", "--wave-size 8");
    assert_only_finding(&report, "out-of-bounds", 1);
    let place = &report["findings"][0]["witnesses"][0];
    assert_eq!([&place["workgroup"], &place["wave"], &place["lanes"]], [&json!([100, 0, 0]), &json!(5), &json!([3])]);
}

/// Checks a kernel on one core, where every run is simulated, and on two, which must give the same verdicts.
///
/// Returns how many runs were left out on two, and whether the check passed.
fn check_on_any_cores(body: &str) -> (usize, bool) {
    let folder = folder_with(body);
    let [mut on_one, mut on_two] =
        ["1", "2"].map(|cores| finish(folder.command("check s.json --json").env("RAYON_NUM_THREADS", cores)).json());
    let count_left_out = |report: &mut Value| {
        let runs = report["runs"].as_array_mut().unwrap();
        assert_eq!(runs.len(), 24);
        runs.iter_mut().map(|run| run["left_out"].take()).filter(|is_left_out| *is_left_out == true).count()
    };
    assert_eq!(count_left_out(&mut on_one), 0);
    let left_out = count_left_out(&mut on_two);
    assert_eq!(on_one, on_two, "{body}");
    (left_out, on_two["passed"] == true)
}

#[test]
fn a_check_leaves_out_only_the_runs_that_cannot_differ() {
    // There are six wave sizes, with four schedules each.
    assert_eq!(check_on_any_cores("tile[t] = i; workgroupBarrier(); out[i] = tile[63 - t];"), (23, true));
    assert_eq!(check_on_any_cores("out[i] = subgroupMax(i / 64);"), (18, true));
    assert_eq!(check_on_any_cores("out[i] = i; atomicAdd(&count, 1);"), (0, true));
    assert_eq!(check_on_any_cores("tile[t] = i; out[i] = tile[t ^ 1];"), (0, false));
}

#[test]
fn a_check_finds_a_fault_that_only_the_widest_waves_have() {
    let (_, passed) = check_on_any_cores("if subgroupAdd(1u) == 64 && i >= 12798 { out[0] = i; }");
    assert!(!passed);
}
