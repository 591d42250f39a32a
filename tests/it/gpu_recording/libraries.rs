//! Programs that reach Vulkan through wgpu and Taichi.

use serde_json::Value;

use super::programs::{python, wgpu};
use super::results::{Values, printed};
use super::workspace::{SCENARIO, Workspace, record};

const WGSL: &str = include_str!("../../recorded/wgpu/highlights.wgsl");

#[test]
fn a_wgpu_program_in_rust_passes() {
    let workspace = Workspace::new();
    let recorded = workspace.record("", &wgpu());
    assert!(recorded.status.success(), "{recorded:?}");
    // wgpu checks the counts of the indirect dispatch with a kernel of its own.
    assert_eq!(workspace.passes(SCENARIO).len(), 4, "{}", recorded.stderr);
    workspace.assert_replays(SCENARIO, &printed(&recorded.stdout));
    let checked = workspace.folder.run(&format!("check {SCENARIO}"));
    assert_eq!(checked.status, 0, "{}", checked.stdout);
    workspace.assert_recording_is_valid(&wgpu());
}

#[test]
fn wgpu_passes_and_pipelines_are_chosen_by_their_labels() {
    for (options, passes) in [("--label find", 2), ("--kernel sum_rows", 1)] {
        let workspace = Workspace::new();
        let recorded = workspace.record(options, &wgpu());
        assert_eq!(workspace.passes(SCENARIO).len(), passes, "{options}");
        workspace.assert_replays(SCENARIO, &printed(&recorded.stdout)[..1]);
    }
}

#[test]
fn a_planted_race_is_named_at_its_wgsl_line() {
    let workspace = Workspace::new();
    let mut program = wgpu();
    program.push("--race".into());
    workspace.run(&record("-o out", &program));
    let checked = workspace.folder.run(&format!("check {SCENARIO}"));
    assert_eq!(checked.status, 1, "{}{}", checked.stdout, checked.stderr);

    let racing = "partial[x] += partial[x + stride];";
    let line = 1 + WGSL.lines().position(|line| line.contains(racing)).unwrap();
    assert!(checked.stdout.contains(racing) && checked.stdout.contains("highlights.wgsl"), "{}", checked.stdout);
    let report = workspace.folder.run(&format!("check {SCENARIO} --json")).json();
    let mut findings = report["runs"].as_array().unwrap().iter().flat_map(|run| run["findings"].as_array().unwrap());
    let is_the_race =
        |finding: &Value| finding["kind"] == "data-race" && finding["lines"].as_array().unwrap().contains(&line.into());
    assert!(findings.any(is_the_race), "{}", checked.stdout);
}

#[test]
fn a_wgpu_program_in_python_passes() {
    let workspace = Workspace::new();
    let program = python("wgpu_reverse.py");
    assert_eq!(workspace.record("", &program).stdout, "[63 62 61 60]\n");
    assert_eq!(workspace.passes(SCENARIO).len(), 1);
    let reversed = (0..256).map(|index| index / 64 * 64 + 63 - index % 64);
    workspace.assert_replays(SCENARIO, &[Values::words("sums", reversed)]);
    workspace.assert_recording_is_valid(&program);
}

#[test]
fn a_taichi_program_passes() {
    let workspace = Workspace::new();
    let program = python("taichi_sum.py");
    let sum: u32 = (0..1024).sum();
    assert!(workspace.record("", &program).stdout.ends_with(&format!("\n{sum}\n")));
    workspace.assert_replays(SCENARIO, &[Values::words("x", 0..1024), Values::words("s", [sum])]);
    workspace.assert_recording_is_valid(&program);
}

#[test]
fn an_edit_of_the_given_source_changes_the_result_of_a_recording() {
    let workspace = Workspace::new();
    let program = python("wgpu_reverse.py");
    let script = std::fs::read_to_string(&program[1]).unwrap();
    let wgsl = script.split(r#"""""#).find(|part| part.contains("@compute")).unwrap();
    workspace.folder.write("reverse.wgsl", wgsl);
    workspace.record("--source reverse.wgsl", &program).assert_says(&["`main` of reverse.wgsl replaces"]);
    assert!(!workspace.folder.path("out/scenario.1.json").exists());
    workspace.assert_replays(SCENARIO, &[]);

    workspace.folder.write("reverse.wgsl", wgsl.replace("63u - t", "t"));
    let report = workspace.folder.run(&format!("run {SCENARIO} --engine sim --json")).json();
    assert_eq!([&report["mismatches"][0]["actual"], &report["mismatches"][0]["expected"]], ["0", "63"]);
}
