//! What `lanescope check` prints, and which runs decide its exit status.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use super::kinds::exchange;
use super::shader::{THREADS, WGSL_TILE, wgsl};
use crate::support::Folder;

/// A kernel that takes the sum over its wave for that over its workgroup, which is right only from wave 16 up.
/// `more_keys` are added to its scenario.
fn wave_sum(more_keys: Value) -> Folder {
    let folder = wgsl("", "out[t] = subgroupAdd(t);").folder();
    let mut scenario = json!({ "shader": "k.wgsl", "buffers": { "out": { "count": THREADS } } });
    scenario.as_object_mut().unwrap().extend(more_keys.as_object().unwrap().clone());
    folder.write("s.json", scenario.to_string());
    folder
}

/// The `expect` of that kernel.
fn total() -> Value {
    json!({ "out": [(0..THREADS).sum::<u32>()] })
}

#[test]
fn the_table_shows_the_sizes_that_fail() {
    let output = wave_sum(json!({ "expect": total() })).run("check s.json");
    assert_eq!(
        output.stdout,
        "\
s.json

  wave   forward        reverse        random:1       random:2
     4   wrong output   wrong output   wrong output   wrong output
     8   wrong output   wrong output   wrong output   wrong output
    16   ok             ok             ok             ok
    32   ok             ok             ok             ok
    64   ok             ok             ok             ok
   128   ok             ok             ok             ok

with --engine sim --wave-size 4:
expect: FAIL, in 1 of 1 value
  `out[0]` is 6, expected 120

note: `out[0]` is 6, expected 120; line 7 wrote it
 --> k.wgsl:7:1
  |
7 | out[t] = subgroupAdd(t);
  | ^^^^^^ lane 0 of wave 0 writes it

note: the output is right with --engine sim --wave-size 16
note: the two runs part on line 7: other threads take part in the wave's `add`
 --> k.wgsl:7:10
  |
7 | out[t] = subgroupAdd(t);
  |          ^^^^^^^^^^^^^^
  |          |
  |          wrong run: thread 0 gets 6 from threads 0-3
  |          right run: thread 0 gets 120 from threads 0-15

8 of 24 runs failed
"
    );
    assert_eq!(output.status, 1);
}

#[test]
fn sizes_that_are_not_claimed_are_shown_but_do_not_fail() {
    let folder = wave_sum(json!({ "expect": total(), "wave_size": [32, 64] }));
    let output = folder.run("check s.json");
    assert_eq!(output.status, 0);
    assert!(output.stdout.contains("wrong output   (not claimed)\n"), "{}", output.stdout);
    assert!(output.stdout.ends_with("8 of 8 runs passed\n"), "{}", output.stdout);
    let report = folder.run("check s.json --json").json();
    assert_eq!(report["passed"], true);
    for run in report["runs"].as_array().unwrap() {
        let size = run["wave_size"].as_u64().unwrap();
        assert_eq!(run["claimed"], size == 32 || size == 64);
        assert_eq!(run["expect"], if size < 16 { "fail" } else { "pass" });
        assert!(run["schedule"].is_string() && run.get("buffers").is_none());
    }
}

#[test]
fn a_size_that_is_asked_for_counts_whatever_the_file_claims() {
    let folder = wave_sum(json!({ "expect": total(), "wave_size": 32 }));
    let output = folder.run("check s.json --wave-size 8");
    assert_eq!(output.status, 1, "{}", output.stdout);
    assert_eq!(folder.run("check s.json --wave-size 16").status, 0);
    assert!(folder.run("check s.json --live-lanes 64").refusal().contains("none of the wave sizes"));
}

#[test]
fn strict_adds_short_waves_and_interleaved_lanes() {
    let folder = wave_sum(json!({ "expect": total(), "wave_size": 32 }));
    let output = folder.run("check s.json --strict");
    assert_eq!(output.status, 1);
    assert!(output.stdout.contains("with --engine sim --wave-size 32 --live-lanes 8:"), "{}", output.stdout);
    assert!(output.stdout.lines().nth(2).unwrap().split("  ").any(|heading| heading.trim() == "short waves"));

    // Neighbouring threads share a wave only in linear order.
    let folder = exchange(wgsl, WGSL_TILE, "out", 1).replace("/* wait */", "subgroupBarrier();").folder();
    assert_eq!(folder.run("check s.json").status, 0);
    let output = folder.run("check s.json --strict");
    assert!(output.stdout.contains("--wave-size 4 --lane-order interleaved:\nerror[data-race]"), "{}", output.stdout);
    assert_eq!(output.status, 1);
}

#[test]
fn outputs_that_differ_fail_only_on_request() {
    let folder = wave_sum(json!({}));
    let output = folder.run("check s.json");
    assert_eq!(output.status, 0);
    assert!(output.stdout.contains("output B differs from output A: `out[0]` is 28, not 6"), "{}", output.stdout);
    assert_eq!(folder.run("check s.json --same-output").status, 1);
    assert_eq!(folder.run("check s.json --json").json()["outputs_differ"], true);
    assert_eq!(wave_sum(json!({ "wave_size": [16, 128] })).run("check s.json --same-output").status, 0);
}

#[test]
fn a_finding_of_many_runs_is_reported_once() {
    let output = exchange(wgsl, WGSL_TILE, "out", 8).folder().run("check s.json");
    assert_eq!(output.stdout.matches("error[data-race]").count(), 1, "{}", output.stdout);
    assert_eq!(output.stdout.matches("error[lockstep-race]").count(), 1, "{}", output.stdout);
    assert_eq!(output.status, 1);
}

#[test]
fn the_worst_of_many_files_gives_the_status() {
    let folder = wave_sum(json!({ "expect": total() }));
    assert_eq!(folder.run("check k.wgsl k.wgsl").status, 0);
    let output = folder.run("check s.json k.wgsl --json");
    let passed: Vec<Value> =
        output.json_lines().iter().map(|report| json!([report["file"], report["passed"]])).collect();
    assert_eq!(passed, [json!(["s.json", false]), json!(["k.wgsl", true])]);
    assert_eq!(output.status, 1);
    let output = folder.run("check gone.json k.wgsl");
    assert!(output.refusal().contains("gone.json") && output.stdout.contains("24 of 24 runs passed"));
    assert!(folder.run("check s.json --engine gpu").refusal().contains("only the simulator"));
}

#[test]
fn a_row_reaches_a_pipe_before_the_later_runs_end() {
    // Above wave 4, the loop runs for hours.
    let body = "for (var i = 0u; i < select(4000000000u, 1u, size == 4u); i++) { out[t] += i * i; }";
    let folder = wgsl("", body).folder();
    let mut command = folder.command("check s.json --max-iterations 4000000000");
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let first_row = lines.nth(3);
    let is_running = child.try_wait().unwrap().is_none();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(first_row.unwrap().starts_with("     4   ok (A)") && is_running);
}

#[test]
fn the_headings_come_again_where_a_row_needs_wider_columns() {
    let folder = wgsl("", "if size == 16u { out[t] = subgroupShuffleUp(t, 1u); }").folder();
    folder.write("s.json", r#"{ "shader": "k.wgsl", "expect": { "out": [0] } }"#);
    let output = folder.run("check s.json");
    let table: Vec<&str> = output.stdout.lines().skip(2).take(5).collect();
    assert!(table[0].starts_with("  wave") && table[3].starts_with("  wave"), "{}", output.stdout);
    assert!(table[4].starts_with("    16   undefined-lane-read   undefined-lane-read"), "{}", output.stdout);
}
