//! Bare shaders, `new`, `doctor`, `schema`, and what `run` writes.

use serde_json::{Value, json};

use super::{DOUBLE, RUN, double, says};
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
    let notes = report["notes"].to_string();
    assert!(notes.contains("`items` was not given, so it holds 1, 2, 3, … in 4 elements"), "{notes}");
    assert!(notes.contains("`params` was not given") && notes.contains("`total` was not given, so it holds zeros"));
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
        let [new, bare] = ["s.json", shader].map(|file| folder.run(&format!("run {file} --engine sim --json")).json());
        assert_eq!((&new["buffers"], &new["notes"]), (&bare["buffers"], &json!([])), "{shader}");
    }
    says(&folder.run("new s.json"), &["a scenario already"]);
}

#[test]
fn new_writes_a_file_whose_paths_start_from_its_own_folder() {
    let folder = Folder::with(&[("shaders/k.wgsl", BARE), ("runs/other.json", "")]);
    for (scenario, shader) in [("shaders/s.json", "k.wgsl"), ("runs/s.json", "../shaders/k.wgsl")] {
        assert_eq!(folder.run(&format!("new shaders/k.wgsl -o {scenario}")).status, 0);
        let written: Value = serde_json::from_slice(&std::fs::read(folder.path(scenario)).unwrap()).unwrap();
        assert_eq!(written["shader"], shader);
        assert_eq!(folder.run(&format!("run {scenario} --engine sim --json")).json()["buffers"]["total"], json!([10]));
    }
    says(&folder.run("new shaders/k.wgsl -o runs/s.json"), &["runs/s.json exists already"]);
}

#[test]
fn new_gives_each_entry_point_a_pass() {
    let folder =
        Folder::with(&[("k.wgsl", &format!("{DOUBLE}@compute @workgroup_size(1) fn more() {{ sums[0] += 1; }}"))]);
    folder.write("s.json", folder.run("new k.wgsl").stdout);
    assert_eq!(folder.run(&format!("{RUN} --json")).json()["buffers"]["sums"], json!([3, 4, 6, 8]));
}

#[test]
fn doctor_lists_what_is_there_and_how_to_get_the_rest() {
    let folder = double();
    let report = folder.run("doctor --json").json();
    assert!(report["compilers"]["slangc"].is_string() && report["devices"].to_string().contains("llvmpipe"));
    let mut bare = folder.command("doctor");
    bare.env_clear().env("HOME", folder.path("")).env("VK_DRIVER_FILES", folder.path("none.json"));
    let output = finish(bare.env("VK_ICD_FILENAMES", folder.path("none.json")));
    let advice = ["mesa-vulkan-drivers", "pip install", "glslang-tools", "simulator"];
    assert!(output.status == 0 && advice.iter().all(|part| output.stdout.contains(part)), "{}", output.stdout);
}

#[test]
fn the_schema_has_the_keys_that_the_reader_takes() {
    let folder = double();
    let schema: Value = serde_json::from_str(&folder.run("schema").stdout).unwrap();
    let described =
        |object: &Value, keys: &str| keys.split(' ').all(|key| object["properties"][key]["description"].is_string());
    assert!(described(&schema, "version title shader wave_size buffers passes expect tolerance radix defines include"));
    assert!(described(&schema["definitions"]["pass"], "shader entry workgroups defines constants bind set for passes"));
    assert!(described(&schema["definitions"]["buffer"], "count data fill iota random file mask partition"));
    assert_eq!(schema["additionalProperties"], false);
    folder.write("s.json", r#"{ "$schema": "lanescope.schema.json", "shader": "k.wgsl" }"#);
    assert_eq!(folder.run(RUN).status, 0);
}

#[test]
fn dump_writes_every_buffer() {
    let folder = double();
    assert_eq!(folder.run(&format!("{RUN} --dump new/folder")).status, 0);
    for (name, values) in [("items", [3, -10, 2, 0]), ("sums", [6, -20, 4, 0])] {
        let bytes = std::fs::read(folder.path(&format!("new/folder/{name}.bin"))).unwrap();
        assert_eq!(bytes, values.map(i32::to_le_bytes).concat());
    }
    says(&folder.run("run s.json k.wgsl --dump out"), &["one file at a time"]);
}

#[test]
fn a_saved_trace_opens_without_its_files_or_a_compiler() {
    let shader = "RWStructuredBuffer<uint> output;
        [numthreads(8, 1, 1)] void main(uint t : SV_GroupIndex) { output[t] = WaveReadLaneAt(t, t + 1); }";
    let folder = Folder::with(&[("k.slang", shader)]);
    let before = ["run k.slang --save t.lanes", "steps k.slang --json"]
        .map(|command| folder.run(&format!("{command} --engine sim")));
    assert!(before[0].stdout.contains("undefined-lane-read") && before[1].json_lines().len() > 1);
    std::fs::remove_file(folder.path("k.slang")).unwrap();
    for (command, before) in ["run t.lanes", "steps t.lanes --json"].into_iter().zip(before) {
        let after = finish(folder.command(command).env_clear().env("HOME", folder.path("")));
        assert_eq!((after.status, after.stdout), (1, before.stdout));
    }
    assert!(folder.run("run t.lanes --wave-size 4").stderr.contains("have no effect"));
}

#[test]
fn diff_finds_the_first_step_that_an_edit_changed() {
    let folder = double();
    assert_eq!(folder.run(&format!("{RUN} --save t.lanes")).status, 0);
    folder.write("k.wgsl", format!("// Lines may move.\n{DOUBLE}"));
    assert_eq!(folder.run("diff t.lanes s.json").status, 0);
    folder.write("k.wgsl", DOUBLE.replace("2 * items[id.x]", "2 * abs(items[id.x])"));
    let output = folder.run("diff t.lanes s.json --json");
    let text = folder.run("diff t.lanes s.json").stdout;
    assert!(text.contains("  A: -20, at step 2, lane 1 of wave 0 (thread 1), k.wgsl:5\n"), "{text}");
    let sides = ["a", "b"].map(|side| ["line", "lane", "value"].map(|key| output.json()[side][key].take()));
    assert_eq!((output.status, json!(sides)), (1, json!([[5, 1, "-20"], [5, 1, "20"]])));
}
