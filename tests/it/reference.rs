//! Scenarios that compute their expectation with a `reference`, and that are checked on several `cases`.

use serde_json::{Value, json};

use crate::support::Folder;

const BUFFERS: &str = "
    @group(0) @binding(0) var<storage> items: array<i32>;
    @group(0) @binding(1) var<storage, read_write> sums: array<i32>;
    override START: i32 = 0;";

fn plain(body: &str) -> String {
    format!("{BUFFERS}\n@compute @workgroup_size(1) fn plain() {{\n{body}\n}}")
}

const PLAIN_SCAN: &str = "var sum = START; for (var i = 0; i < 4; i++) { sum += items[i]; sums[i] = sum; }";

fn kernel(value: &str) -> String {
    format!(
        "{BUFFERS}\n@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {{ sums[t] = {value}; }}"
    )
}

const SCAN: &str = "START + subgroupInclusiveAdd(items[t])";

/// A folder whose `s.json` has these keys besides the usual ones.
fn folder(value: &str, keys: Value) -> Folder {
    let mut scenario =
        json!({ "buffers": { "items": [3, 1, 4, 1], "sums": { "count": 4 } }, "reference": "plain.wgsl" });
    scenario.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    let folder = Folder::with_scenario("k.wgsl", &kernel(value), scenario);
    folder.write("plain.wgsl", plain(PLAIN_SCAN));
    folder
}

fn run(folder: &Folder, options: &str) -> Value {
    folder.run(&format!("run s.json --engine sim --json {options}")).json()
}

fn expected(report: &Value) -> Vec<&str> {
    report["mismatches"].as_array().unwrap().iter().map(|wrong| wrong["expected"].as_str().unwrap()).collect()
}

#[test]
fn what_the_reference_writes_is_expected() {
    assert_eq!(run(&folder(SCAN, json!({})), "")["expect"], "pass");
    assert_eq!(expected(&run(&folder("-1", json!({})), "")), ["3", "4", "8", "9"]);
}

#[test]
fn constants_reach_the_reference_from_the_file_and_from_the_command() {
    let folder = folder("-1", json!({ "constants": { "START": 10 } }));
    assert_eq!(expected(&run(&folder, "")), ["13", "14", "18", "19"]);
    assert_eq!(expected(&run(&folder, "--constant START=100")), ["103", "104", "108", "109"]);
}

#[test]
fn a_reference_can_be_another_entry_point_or_in_another_language() {
    let same_file = folder("-1", json!({ "entry": "main", "reference": { "entry": "plain" } }));
    same_file.write("k.wgsl", kernel("-1") + &plain(PLAIN_SCAN).replace(BUFFERS, ""));
    assert_eq!(expected(&run(&same_file, "")), ["3", "4", "8", "9"]);

    let glsl = folder("-1", json!({ "reference": { "shader": "plain.comp", "workgroups": 4 } }));
    glsl.write(
        "plain.comp",
        "#version 450
        layout(binding = 5) buffer In { int items[]; };
        layout(binding = 2) buffer Out { int sums[]; };
        void main() { sums[gl_WorkGroupID.x] = 2 * items[gl_WorkGroupID.x]; }",
    );
    assert_eq!(expected(&run(&glsl, "--language wgsl")), ["6", "2", "8", "2"]);
}

#[test]
fn given_numbers_take_the_place_of_the_reference_and_compare_narrows_it() {
    assert_eq!(expected(&run(&folder(SCAN, json!({ "expect": { "sums": [7] } })), "")), ["7"]);

    let scratch = |keys| {
        let folder = folder(SCAN, keys);
        let source = plain(&format!("{PLAIN_SCAN} items[0] = 0;"));
        folder.write("plain.wgsl", source.replace("var<storage> items", "var<storage, read_write> items"));
        run(&folder, "")
    };
    assert_eq!(expected(&scratch(json!({}))), ["0"]);
    assert_eq!(scratch(json!({ "reference": { "shader": "plain.wgsl", "compare": "sums" } }))["expect"], "pass");
}

#[test]
fn a_kernel_that_uses_no_buffer_is_judged() {
    let folder = folder(SCAN, json!({}));
    folder.write("k.wgsl", format!("{BUFFERS} @compute @workgroup_size(4) fn main() {{}}"));
    assert_eq!(expected(&run(&folder, "")), ["3", "4", "8", "9"]);
}

#[test]
fn a_reference_that_cannot_judge_is_refused() {
    for (source, parts) in [
        (plain("sums[4] = items[0];"), ["has an error itself", "plain.wgsl:6"]),
        (plain("loop { sums[0]++; }"), ["has an error itself", "plain.wgsl:6"]),
        (plain("_ = items[0];"), ["writes to no buffer", "s.json"]),
        (plain(PLAIN_SCAN).replace("sums", "summs"), ["uses a buffer `summs`", "did you mean `sums`"]),
    ] {
        let folder = folder(SCAN, json!({}));
        folder.write("plain.wgsl", source);
        let output = folder.run("check s.json --max-iterations 1000");
        assert!(parts.iter().all(|part| output.refusal().contains(part)), "{}", output.stderr);
    }
}

fn with_cases(value: &str) -> Folder {
    let cases =
        json!([{ "constants": { "START": 5 } }, { "title": "negative", "buffers": { "items": [-2, 5, -1, 0] } }]);
    folder(value, json!({ "cases": cases }))
}

#[test]
fn check_tries_every_case_and_says_how_to_repeat_the_first_that_fails() {
    assert!(with_cases(SCAN).run("check s.json").stdout.contains("72 of 72 runs passed"));

    let folder = with_cases("START + subgroupInclusiveAdd(abs(items[t]))");
    let output = folder.run("check s.json");
    assert_eq!(output.status, 1);
    for part in
        ["case 1: ok", "case 2 (negative): fails", "--wave-size 4 --case 2:", "`sums[0]` is 2, expected -2", "24 of 72"]
    {
        assert!(output.stdout.contains(part), "{part}: {}", output.stdout);
    }
    let report = folder.run("check s.json --json").json();
    assert_eq!([&report["passed"], &report["cases"][0]["passed"], &report["cases"][1]["passed"]], [false, true, false]);
    let sarif = folder.run("check s.json --sarif");
    assert!(
        sarif.stdout.contains("expected -2") && sarif.stdout.contains("--case 2"),
        "{}{}",
        sarif.stdout,
        sarif.stderr
    );
    assert!(!lanescope::Scenario::load(folder.path("s.json")).unwrap().check().unwrap().passes());

    assert_eq!(expected(&run(&folder, "--case 2")), ["-2", "3", "2", "2"]);
    assert_eq!(folder.run("check s.json --case 1").status, 0);
    for arguments in ["s.json --case 3", "s.json --case 0", "k.wgsl --case 1"] {
        assert!(folder.run(&format!("run {arguments}")).refusal().contains("there is no case"));
    }
}

#[test]
fn a_case_is_not_held_to_the_numbers_of_other_inputs() {
    let folder = folder(
        SCAN,
        json!({ "expect": { "sums": [3, 4, 8, 9] }, "cases": [{ "buffers": { "items": [1, 1, 1, 1] } }] }),
    );
    assert_eq!(folder.run("check s.json").status, 0);
}
