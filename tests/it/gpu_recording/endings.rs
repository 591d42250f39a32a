//! However a program ends, `record` ends in the same way, and what was recorded opens.

use std::os::unix::process::ExitStatusExt;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::programs::{case, script};
use super::results::printed;
use super::running::Running;
use super::workspace::{PATIENCE_SECONDS, SCENARIO, Workspace, record};

#[test]
fn the_exit_status_and_standard_error_are_the_programs() {
    let workspace = Workspace::new();
    let recorded = workspace.record("", &case("exit_status"));
    assert_eq!(recorded.status.code(), Some(42));
    recorded.assert_says(&["giving up"]);
    workspace.assert_replays(SCENARIO, &printed(&recorded.stdout));
}

#[test]
fn standard_input_is_the_programs() {
    let workspace = Workspace::new();
    let recorded = workspace.run(&script(r#"printf 'a\nb\n' | "$@""#, &record("-o out", &case("each_line"))));
    assert_eq!(workspace.passes(SCENARIO).len(), 2);
    workspace.assert_replays(SCENARIO, &printed(&recorded.stdout)[1..]);
}

#[test]
fn the_processes_that_a_script_starts_are_all_recorded() {
    let workspace = Workspace::new();
    let recorded = workspace.record("", &script(r#""$1" indirect && "$1" constants"#, &case("")));
    assert_eq!(workspace.passes(SCENARIO).len(), 2 + 3, "{}", recorded.stderr);
    workspace.assert_replays(SCENARIO, &printed(&recorded.stdout));
}

/// Fails unless the scenario has the harmless dispatch, and the guilty one with the input that the program printed.
#[track_caller]
fn assert_has_guilty_input(workspace: &Workspace, output: &str) {
    assert_eq!(workspace.passes(SCENARIO).len(), 2, "{output}");
    assert!(printed(output)[0].are_in(&workspace.folder.path("out/data")));
}

#[test]
fn a_crash_after_a_submission_keeps_its_dispatches() {
    let workspace = Workspace::new();
    let recorded = workspace.record("", &case("crash_after_submit"));
    assert_eq!(recorded.status.signal(), Some(Signal::ABORT.as_raw()));
    assert_has_guilty_input(&workspace, &recorded.stdout);
    let run = workspace.folder.run(&format!("run {SCENARIO} --engine sim --dump dump"));
    assert_eq!(run.status, 0, "{}{}", run.stdout, run.stderr);
    assert!(printed(&recorded.stdout)[0].are_in(&workspace.folder.path("dump")));
}

#[test]
fn the_dispatch_that_crashed_the_program_shows_its_fault() {
    let workspace = Workspace::new();
    let recorded = workspace.record("", &case("crashing_dispatch"));
    assert_eq!(recorded.status.signal(), Some(Signal::SEGV.as_raw()));
    recorded.assert_says(&["dispatch 1"]);
    assert_has_guilty_input(&workspace, &recorded.stdout);
    let report = workspace.folder.run(&format!("run {SCENARIO} --engine sim --json")).json();
    let finding = &report["findings"][0];
    assert_eq!(finding["kind"], "out-of-bounds", "{finding}");
    assert_eq!(finding["witnesses"][0]["pass"], 1, "{finding}");
}

#[track_caller]
fn assert_shows_the_hang(workspace: &Workspace, output: &str) {
    assert_has_guilty_input(workspace, output);
    let report = workspace.folder.run(&format!("run {SCENARIO} --engine sim --json")).json();
    assert_eq!(report["findings"][0]["witnesses"][0]["pass"], 1, "{}", report["findings"]);
}

/// Records a dispatch that hangs, and lets `end` send `signal`. `end` also gets the id of the program's process.
#[track_caller]
fn end_a_hang(signal: Signal, end: impl FnOnce(&Running, Pid)) -> (Workspace, String) {
    let workspace = Workspace::new();
    let mut running = Running::start(workspace.command(&record("-o out", &case("hanging_dispatch"))));
    let program = Pid::from_raw(running.wait_for("hanging in process ").parse().unwrap()).unwrap();
    end(&running, program);
    assert_eq!(running.finish().signal(), Some(signal.as_raw()), "{}", running.output);
    (workspace, running.output.clone())
}

#[test]
fn the_dispatch_that_hung_a_killed_program_shows_its_fault() {
    let (workspace, output) = end_a_hang(Signal::KILL, |_, program| kill_process(program, Signal::KILL).unwrap());
    assert!(output.contains("dispatch 1"), "{output}");
    assert_shows_the_hang(&workspace, &output);
}

#[test]
fn a_signal_to_record_reaches_the_program() {
    let (workspace, output) = end_a_hang(Signal::TERM, |running, _| running.signal(Signal::TERM));
    assert_has_guilty_input(&workspace, &output);
}

#[test]
fn a_signal_to_the_process_group_leaves_a_scenario() {
    let (workspace, output) = end_a_hang(Signal::TERM, |running, _| running.signal_group(Signal::TERM));
    assert_has_guilty_input(&workspace, &output);
}

#[test]
fn the_scenario_is_written_while_a_dispatch_hangs() {
    let workspace = Workspace::new();
    let mut running = Running::start(workspace.command(&record("-o out", &case("hanging_dispatch"))));
    running.wait_for("hanging in process");
    let start = Instant::now();
    while !workspace.folder.path(SCENARIO).exists() || workspace.passes(SCENARIO).len() < 2 {
        assert!(start.elapsed().as_secs() < PATIENCE_SECONDS, "the scenario never got the guilty dispatch");
        std::thread::sleep(Duration::from_millis(50));
    }
    running.signal_group(Signal::KILL);
    running.finish();
    assert_shows_the_hang(&workspace, &running.output);
}

#[test]
fn a_recording_whose_process_group_was_killed_can_be_finished() {
    let (workspace, output) = end_a_hang(Signal::KILL, |running, _| running.signal_group(Signal::KILL));
    let finished = workspace.run(&record("-o out", &[]));
    assert!(finished.status.success(), "{finished:?}");
    assert_has_guilty_input(&workspace, &output);
}
