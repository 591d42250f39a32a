//! The options that choose dispatches, list them, and limit their size.

use std::io::Write;

use rustix::process::Signal;
use serde_json::{Value, json};

use super::programs::{case, script};
use super::results::{Values, printed};
use super::running::Running;
use super::workspace::{SCENARIO, Workspace, record};
use crate::engines::tool;

/// The numbers of the dispatches in the recording, which are in the labels of its passes.
fn recorded_numbers(workspace: &Workspace) -> Vec<u64> {
    let number = regex::Regex::new(r"\d+").unwrap();
    let label_number = |pass: &Value| number.find(pass["label"].as_str()?)?.as_str().parse().ok();
    workspace.passes(SCENARIO).iter().map(|pass| label_number(pass).expect("a numbered label")).collect()
}

/// Records the case `labels`, whose source has a table of its dispatches. `results` names those of its results that the
/// chosen dispatches complete.
#[track_caller]
fn assert_chooses(options: &str, numbers: &[u64], results: &[&str]) {
    let workspace = Workspace::new();
    let mut completed = printed(&workspace.record(options, &case("labels")).stdout);
    completed.retain(|values| results.contains(&values.name.as_str()));
    assert_eq!(completed.len(), results.len());
    assert_eq!(recorded_numbers(&workspace), numbers, "{options}");
    workspace.assert_replays(SCENARIO, &completed);
}

#[test]
fn dispatches_are_chosen_by_number() {
    assert_chooses("--dispatch 2", &[2], &["advanced"]);
    assert_chooses("--dispatch 4,1..3", &[1, 2, 4], &["advanced", "warmed"]);
    assert_chooses("--dispatch 1 --dispatch 3..900", &[1, 3, 4], &["reversed", "warmed"]);
}

#[test]
fn dispatches_are_chosen_by_kernel() {
    assert_chooses("--kernel warm", &[0, 4], &["warmed"]);
    assert_chooses("--kernel mirror", &[3], &["reversed"]);
    assert_chooses("--kernel reverse.comp", &[3], &["reversed"]);

    let workspace = Workspace::new();
    workspace.record("--kernel specialized", &case("constants"));
    assert_eq!(recorded_numbers(&workspace), [0, 1, 2]);
}

#[test]
fn dispatches_are_chosen_by_label() {
    assert_chooses("--label inner", &[2], &["advanced"]);
    assert_chooses("--label frame", &[1, 2, 3], &["advanced", "reversed"]);
    assert_chooses("--label submission", &[4], &["warmed"]);
}

#[test]
fn choices_combine_and_are_counted() {
    assert_chooses("--label frame --kernel advance", &[1, 2], &["advanced"]);
    assert_chooses("--count 3", &[0, 1, 2], &["advanced"]);
    assert_chooses("--label frame --count 2", &[1, 2], &["advanced"]);
}

#[test]
fn one_run_of_a_reused_or_secondary_command_buffer_can_be_chosen() {
    for (name, last) in [("reused", 5), ("secondary", 4)] {
        let workspace = Workspace::new();
        let recorded = workspace.record(&format!("--dispatch 2,3,{last}"), &case(name));
        assert_eq!(recorded_numbers(&workspace), [2, 3, last], "{name}");
        workspace.assert_replays(SCENARIO, &printed(&recorded.stdout));
    }
}

#[test]
fn a_choice_that_matches_nothing_says_so() {
    for options in ["--dispatch 5", "--kernel absent", "--label marker"] {
        let workspace = Workspace::new();
        workspace.record(options, &case("labels")).assert_says(&["5 dispatches", "--list"]);
        assert!(!workspace.folder.path(SCENARIO).exists(), "{options}");
    }
}

/// Lists the dispatches of a case. Fails unless the list follows the program's own output.
fn list(workspace: &Workspace, options: &str, name: &str) -> String {
    let listed = workspace.run(&record(options, &case(name)));
    assert!(listed.status.success(), "{listed:?}");
    listed.stdout.strip_prefix(&workspace.run(&case(name)).stdout).expect(&listed.stdout).into()
}

#[test]
fn the_list_names_each_dispatch_and_writes_nothing() {
    let workspace = Workspace::new();
    let lines = list(&workspace, "--list --json", "labels");
    let dispatches: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let column = |key: &str| Value::from_iter(dispatches.iter().map(|dispatch| dispatch[key].clone()));
    assert_eq!(column("dispatch"), json!([0, 1, 2, 3, 4]));
    assert_eq!(column("kernel"), json!(["warm up", "advance", "advance", "mirror", "warm up"]));
    assert_eq!(column("labels"), json!([[], ["frame"], ["frame", "inner loop"], ["frame"], ["last submission"]]));
    assert_eq!(column("workgroups"), json!(vec![[2, 1, 1]; 5]));

    let table = list(&workspace, "--list", "labels");
    assert_eq!(table.lines().count(), 1 + dispatches.len(), "{table}");
    assert!(table.lines().nth(3).unwrap().contains("inner loop"), "{table}");
    assert_eq!(std::fs::read_dir(workspace.folder.path("")).unwrap().count(), 0);

    // The id of a module is the same in the next run.
    assert_chooses(&format!("--kernel {}", dispatches[0]["module"].as_str().unwrap()), &[0, 1, 2, 4], &["warmed"]);
}

#[test]
fn the_size_limit_is_named_and_an_option_raises_it() {
    let workspace = Workspace::new();
    // Each of the eight dispatches has 1 MiB of new input, and a little more.
    let recorded = workspace.record("--max-recording-mib 4", &case("fresh_data"));
    recorded.assert_says(&["4 MiB", "--max-recording-mib"]);
    assert_eq!(recorded_numbers(&workspace), [0, 1, 2]);
    workspace.assert_replays(SCENARIO, &printed(&recorded.stdout)[2..3]);
    workspace.record("--max-recording-mib 10", &case("fresh_data"));
    assert_eq!(workspace.passes(SCENARIO).len(), 8);

    let workspace = Workspace::new();
    workspace.record("--max-recording-mib 1", &case("large_buffer")).assert_says(&["1 MiB", "--max-recording-mib"]);
    assert!(!workspace.folder.path(SCENARIO).exists());
}

/// The case `each_line` under `record`. It makes one dispatch for each line that the test writes to a named pipe.
struct Paced {
    workspace: Workspace,
    running: Running,
    pipe: std::fs::File,
}

impl Paced {
    fn start(options: &str, in_terminal: bool) -> Self {
        let workspace = Workspace::new();
        tool(&workspace.folder, "mkfifo pipe");
        let mut program = record(&format!("-o out {options}"), &script(r#"exec "$@" <pipe"#, &case("each_line")));
        if in_terminal {
            let quoted: Vec<String> = program.iter().map(|word| format!("'{word}'")).collect();
            program = ["script", "--quiet", "--return", "--command", &quoted.join(" "), "log"].map(String::from).into();
        }
        // A pipe that is also opened for reading does not wait for another reader.
        let pipe = std::fs::File::options().read(true).write(true).open(workspace.folder.path("pipe")).unwrap();
        let mut running = Running::start(workspace.command(&program));
        while !(running.output.contains("ready") && running.output.contains("paused")) {
            running.wait_for("");
        }
        Self { workspace, running, pipe }
    }

    fn dispatch(&mut self, count: usize) {
        for _ in 0..count {
            writeln!(self.pipe).unwrap();
            self.running.wait_for("done");
        }
    }

    /// Fails unless the recording has these dispatches, and ends with what the program printed after the last of them.
    #[track_caller]
    fn assert_recorded(mut self, numbers: &[u64]) {
        drop(self.pipe);
        assert!(self.running.finish().success(), "{}", self.running.output);
        assert_eq!(recorded_numbers(&self.workspace), numbers);
        let last: Values = printed(&self.running.output).swap_remove(*numbers.last().unwrap() as usize);
        self.workspace.assert_replays(SCENARIO, &[last]);
    }
}

#[test]
fn a_signal_starts_and_pauses_recording() {
    let mut paced = Paced::start("--on-signal", false);
    for state in ["recording is on", "recording is paused", "recording is on"] {
        paced.dispatch(2);
        paced.running.signal(Signal::USR1);
        paced.running.wait_for(state);
    }
    paced.dispatch(1);
    paced.assert_recorded(&[2, 3, 6]);
}

#[test]
fn each_press_of_enter_records_the_count() {
    let mut paced = Paced::start("--on-key --count 2", true);
    paced.dispatch(1);
    for _ in 0..2 {
        paced.running.press_enter();
        paced.running.wait_for("recording is on");
        paced.dispatch(3);
    }
    paced.assert_recorded(&[1, 2, 4, 5]);
}
