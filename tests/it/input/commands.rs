//! Bare shaders, the commands `new`, `doctor` and `diff`, and the files that `run` writes.

use serde_json::{Value, json};

use super::common::{
    DOUBLE, RUN, assert_contains, assert_refused, double_folder, hide_vulkan_drivers, read, without_environment,
};
use crate::support::{Folder, finish};

const BARE: &str = "struct Params { n: u32, scale: f32 }
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> items: array<u32>;
@group(0) @binding(2) var<storage, read_write> total: atomic<u32>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {
    if t < params.n { atomicAdd(&total, items[t]); }
}";

#[test]
fn a_bare_shader_runs_on_defaults_that_it_states() {
    let report = Folder::with(&[("k.wgsl", BARE)]).run("run k.wgsl --engine sim --json").json();
    assert_eq!(report["buffers"], json!({ "params": [4, 1.0], "items": [1, 2, 3, 4], "total": [10] }));
    let notes = [
        "`items` was not given, so it holds 1, 2, 3, … in 4 elements",
        "`params` was not given",
        "`total` was not given, so it holds zeros",
    ];
    assert_contains(&report["notes"].to_string(), &notes);
}

#[test]
fn what_new_prints_runs_as_the_shader_does() {
    let slang = "//TEST:COMPARE_COMPUTE:-vk -compute-dispatch 2,1,1 -xslang -DADD=5
        //TEST_INPUT:ubuffer(data=[7 8], stride=4):out,name values
        RWStructuredBuffer<int> values;
        [numthreads(1, 1, 1)] void computeMain(uint t : SV_GroupID) { values[t] += ADD; }";
    let folder = Folder::with(&[("k.wgsl", BARE), ("deep/er/k.wgsl", BARE), ("deep/t.slang", slang)]);
    for shader in ["k.wgsl", "deep/er/k.wgsl", "deep/t.slang"] {
        folder.write("s.json", folder.run(&format!("new {shader}")).stdout);
        let from_scenario = folder.run(&format!("{RUN} --json")).json();
        let from_shader = folder.run(&format!("run {shader} --engine sim --json")).json();
        assert_eq!(from_scenario["buffers"], from_shader["buffers"], "{shader}");
        assert_eq!(from_scenario["notes"], json!([]), "{shader}");
    }
    assert_refused(&folder.run("new s.json"), &["a scenario already"]);
}

#[test]
fn new_writes_a_file_whose_paths_start_from_its_own_folder() {
    let folder = Folder::with(&[("shaders/k.wgsl", BARE), ("runs/other.json", "")]);
    for (scenario, shader) in [("shaders/s.json", "k.wgsl"), ("runs/s.json", "../shaders/k.wgsl")] {
        assert_eq!(folder.run(&format!("new shaders/k.wgsl -o {scenario}")).status, 0);
        let written: Value = serde_json::from_slice(&read(&folder, scenario)).unwrap();
        assert_eq!(written["shader"], shader);
        assert_eq!(folder.run(&format!("run {scenario} --engine sim --json")).json()["buffers"]["total"], json!([10]));
    }
    assert_refused(&folder.run("new shaders/k.wgsl -o runs/s.json"), &["runs/s.json exists already"]);
}

#[test]
fn new_gives_each_entry_point_a_pass() {
    let shader = format!("{DOUBLE}@compute @workgroup_size(1) fn more() {{ sums[0] += 1; }}");
    let folder = Folder::with(&[("k.wgsl", &shader)]);
    folder.write("s.json", folder.run("new k.wgsl").stdout);
    assert_eq!(folder.run(&format!("{RUN} --json")).json()["buffers"]["sums"], json!([3, 4, 6, 8]));
}

#[test]
fn doctor_lists_what_is_there_and_how_to_get_the_rest() {
    let folder = double_folder();
    let report = folder.run("doctor --json").json();
    assert!(report["compilers"]["slangc"].is_string());
    assert_contains(&report["devices"].to_string(), &["llvmpipe"]);

    let mut command = without_environment(&folder, "doctor");
    hide_vulkan_drivers(&mut command, &folder);
    let output = finish(&mut command);
    assert_eq!(output.status, 0);
    assert_contains(&output.stdout, &["mesa-vulkan-drivers", "pip install", "glslang-tools", "simulator"]);
}

#[test]
fn dump_writes_every_buffer() {
    let folder = double_folder();
    assert_eq!(folder.run(&format!("{RUN} --dump new/folder")).status, 0);
    for (name, values) in [("items", [3, -10, 2, 0]), ("sums", [6, -20, 4, 0])] {
        let bytes = read(&folder, &format!("new/folder/{name}.bin"));
        assert_eq!(bytes, values.map(i32::to_le_bytes).concat());
    }
    assert_refused(&folder.run("run s.json k.wgsl --dump out"), &["one file at a time"]);
}

#[test]
fn a_saved_trace_opens_without_its_files_or_a_compiler() {
    let shader = "RWStructuredBuffer<uint> output;
        [numthreads(8, 1, 1)] void main(uint t : SV_GroupIndex) { output[t] = WaveReadLaneAt(t, t + 1); }";
    let folder = Folder::with(&[("k.slang", shader)]);
    let report = folder.run("run k.slang --save t.lanes --engine sim");
    assert_contains(&report.stdout, &["undefined-lane-read"]);
    let steps = folder.run("steps k.slang --json --engine sim");
    assert!(steps.json_lines().len() > 1);

    std::fs::remove_file(folder.path("k.slang")).unwrap();
    for (arguments, original) in [("run t.lanes", report), ("steps t.lanes --json", steps)] {
        let reopened = finish(&mut without_environment(&folder, arguments));
        assert_eq!(reopened.status, 1);
        assert_eq!(reopened.stdout, original.stdout);
    }
    assert!(folder.run("run t.lanes --wave-size 4").stderr.contains("have no effect"));
}

#[test]
fn diff_finds_the_first_step_that_an_edit_changed() {
    let folder = double_folder();
    assert_eq!(folder.run(&format!("{RUN} --save t.lanes")).status, 0);
    folder.write("k.wgsl", format!("// Lines may move.\n{DOUBLE}"));
    assert_eq!(folder.run("diff t.lanes s.json").status, 0);
    folder.write("k.wgsl", DOUBLE.replace("2 * items[id.x]", "2 * abs(items[id.x])"));
    let text = folder.run("diff t.lanes s.json").stdout;
    assert_contains(&text, &["  A: -20, at step 2, lane 1 of wave 0 (thread 1), k.wgsl:5\n"]);

    let output = folder.run("diff t.lanes s.json --json");
    assert_eq!(output.status, 1);
    let report = output.json();
    for (side, value) in [("a", "-20"), ("b", "20")] {
        assert_eq!(report[side]["line"], 5);
        assert_eq!(report[side]["lane"], 1);
        assert_eq!(report[side]["value"], value);
    }
}
