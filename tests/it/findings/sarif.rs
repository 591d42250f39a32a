//! The SARIF log of `run` and `check`.

use serde_json::{Value, json};

use super::shader::{WGSL_TILE, wgsl};
use crate::support::{Folder, finish};

/// The line on which the body of a [`wgsl`] shader starts.
const BODY: u32 = 7;

/// The only run of a log.
fn run_of(log: &str) -> Value {
    let log: Value = serde_json::from_str(log).unwrap();
    assert_eq!(log["version"], "2.1.0");
    let [run] = log["runs"].as_array().unwrap().clone().try_into().unwrap();
    for result in run["results"].as_array().unwrap() {
        let index = result["ruleIndex"].as_u64().unwrap() as usize;
        assert_eq!(run["tool"]["driver"]["rules"][index]["id"], result["ruleId"]);
    }
    run
}

/// The rule, the level, the file and the line of each result.
fn results(run: &Value) -> Value {
    let brief = |result: &Value| {
        let place = &result["locations"][0]["physicalLocation"];
        json!([result["ruleId"], result["level"], place["artifactLocation"]["uri"], place["region"]["startLine"]])
    };
    run["results"].as_array().unwrap().iter().map(brief).collect()
}

#[test]
fn a_race_has_the_columns_of_both_accesses() {
    let folder = wgsl(WGSL_TILE, "tile[t] = t;\n/* 😀é */ out[t] = tile[t ^ 8u];").folder();
    let output = folder.run("run s.json --engine sim --wave-size 8 --sarif");
    assert_eq!(output.status, 1);
    let run = run_of(&output.stdout);
    let [result] = run["results"].as_array().unwrap().as_slice() else { panic!("{run}") };
    assert_eq!([&result["ruleId"], &result["level"]], ["data-race", "error"]);

    let mut regions = Vec::new();
    for related in result["relatedLocations"].as_array().unwrap() {
        assert!(result["message"]["text"].as_str().unwrap().contains(&format!("]({})", related["id"])));
        let region = &related["physicalLocation"]["region"];
        regions.push(["startLine", "startColumn", "endColumn"].map(|key| region[key].as_u64().unwrap() as u32));
    }
    regions.sort_unstable();
    // The emoji takes two columns, as it does two units of UTF-16.
    assert_eq!(regions, [[BODY, 1, 8], [BODY + 1, 20, 32]]);
}

#[test]
fn a_check_gives_each_fault_once_and_prints_its_report_too() {
    let folder = wgsl("", "out[t + 1u] = t;").folder();
    let scenario = "{ \"shader\": \"k.wgsl\",\n\"buffers\": { \"out\": { \"count\": 16 } },\n\"expect\": {\n\"out\": [0, 0, 9] } }";
    folder.write("s.json", scenario);
    let output = folder.run("check s.json s.json --sarif log.sarif");
    assert!(output.stdout.contains("24 of 24 runs failed") && output.status == 1);

    let run = run_of(&std::fs::read_to_string(folder.path("log.sarif")).unwrap());
    assert_eq!(
        results(&run),
        json!([["out-of-bounds", "warning", "k.wgsl", BODY], ["wrong-output", "error", "s.json", 4]])
    );
    assert!(run["results"][1]["message"]["text"].as_str().unwrap().contains("`out[2]` is 1, expected 9"));
}

#[test]
fn outputs_that_differ_are_a_result_if_they_fail_the_check() {
    let folder = wgsl("", "out[t] = size;").folder();
    assert_eq!(results(&run_of(&folder.run("check s.json --sarif -").stdout)), json!([]));
    let run = run_of(&folder.run("check s.json --same-output --sarif -").stdout);
    assert_eq!(results(&run), json!([["outputs-differ", "error", "s.json", 1]]));
}

#[test]
fn paths_start_at_the_top_of_the_repository() {
    let shader = wgsl(WGSL_TILE, "tile[t + 1u] = t;").text;
    let scenario = r#"{ "shader": "../my shaders/größe#1.wgsl" }"#;
    let folder = Folder::with(&[(".git/HEAD", ""), ("my shaders/größe#1.wgsl", &shader), ("tests/s.json", scenario)]);
    let output = finish(folder.command("check s.json --sarif").current_dir(folder.path("tests")));
    let expected = json!([["out-of-bounds", "error", "my%20shaders/gr%C3%B6%C3%9Fe%231.wgsl", BODY]]);
    assert_eq!(results(&run_of(&output.stdout)), expected);
}

#[test]
fn allowed_findings_are_suppressed_and_unused_allowances_are_notes() {
    let body = "tile[t + 1u] = t; // lanescope: allow(out-of-bounds, bad-partition) A guard.\nout[0] = t;";
    let folder = wgsl(WGSL_TILE, body).folder();
    folder.write("clean.wgsl", wgsl("", "out[t] = t;").text);
    let output = folder.run("check s.json clean.wgsl --wave-size 16 --allow lockstep-race,step-limit --sarif");
    assert_eq!(output.status, 0);

    let run = run_of(&output.stdout);
    let expected = json!([
        ["out-of-bounds", "error", "k.wgsl", BODY],
        ["lockstep-race", "error", "k.wgsl", BODY + 1],
        ["unused-allowance", "note", "k.wgsl", BODY],
    ]);
    assert_eq!(results(&run), expected);
    let suppression = &run["results"][0]["suppressions"][0];
    assert_eq!([&suppression["kind"], &suppression["justification"]], ["inSource", "A guard."]);
    assert_eq!(run["results"][1]["suppressions"][0]["kind"], "external");

    // One of the two files needs `lockstep-race`, and neither needs `step-limit`.
    let [note] = run["invocations"][0]["toolConfigurationNotifications"].as_array().unwrap().as_slice() else {
        panic!()
    };
    assert!(note["message"]["text"].as_str().unwrap().starts_with("`--allow step-limit` matches no finding"));
}

#[test]
fn a_file_that_cannot_run_is_in_the_log() {
    let folder = wgsl("", "out[t] = missing;").folder();
    let output = folder.run("check k.wgsl --sarif");
    assert!(output.refusal().contains("missing"));
    let invocation = &run_of(&output.stdout)["invocations"][0];
    assert_eq!(invocation["executionSuccessful"], false);
    assert_eq!(
        invocation["toolExecutionNotifications"][0]["locations"][0]["physicalLocation"]["region"]["startLine"],
        BODY
    );
}

#[test]
fn the_log_overwrites_no_scenario_and_shares_no_stream() {
    let folder = wgsl("", "out[t] = t;").folder();
    assert!(folder.run("check --sarif s.json k.wgsl").refusal().contains("ends in .sarif"));
    assert!(folder.run("check s.json --json --sarif").refusal().contains("cannot both print"));
    assert_eq!(folder.run("check s.json --json --sarif log.sarif").json()["passed"], true);
}
