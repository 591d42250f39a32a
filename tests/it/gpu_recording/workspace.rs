//! Runs programs on lavapipe, with and without `record`, and judges the recording in the folder `out`.

use std::collections::BTreeSet;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::programs::{Program, case};
use super::results::Values;
use crate::support::Folder;

pub const SCENARIO: &str = "out/scenario.json";
/// A program that takes longer than this has deadlocked.
pub const PATIENCE_SECONDS: u64 = 180;
/// How often a program is run before a validation layer that keeps losing track of it fails the test.
const VALIDATION_ATTEMPTS: usize = 8;

/// Whether lavapipe has Vulkan 1.4, as the one from conda-forge does. The validation layer is then a newer one too.
pub static IS_NEWER_LAVAPIPE: LazyLock<bool> =
    LazyLock::new(|| !Workspace::new().run(&case("transfers")).stdout.contains("Vulkan: 1.3"));

/// What a program printed, and how it ended.
#[derive(Debug, PartialEq)]
pub struct Ended {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Ended {
    /// The same, without the messages of `record`.
    fn of_program(&self) -> Self {
        let lines = self.stderr.split_inclusive('\n').filter(|line| !line.starts_with("lanescope: "));
        Self { status: self.status, stdout: self.stdout.clone(), stderr: lines.collect() }
    }

    /// The ids of the validation layer's messages.
    pub fn complaints(&self) -> BTreeSet<String> {
        let message = Regex::new(r"Validation [A-Za-z ]+: \[ ([^ ]+) \]").unwrap();
        message.captures_iter(&self.stdout).map(|found| found[1].into()).collect()
    }

    /// Whether the validation layer gave up waiting for its own bookkeeping, which it calls a bug of its own.
    ///
    /// Debian's layer does so in a few runs of a hundred, when one thread waits for a semaphore that the host signals on
    /// another. Whatever else it says of that run is then unfounded.
    fn has_confused_the_layer(&self) -> bool {
        self.complaints().iter().any(|id| id.starts_with("UNASSIGNED-") && id.ends_with("-state-timeout"))
    }

    #[track_caller]
    pub fn assert_says(&self, parts: &[&str]) {
        for part in parts {
            assert!(self.stderr.contains(part), "`{part}` is not in: {}", self.stderr);
        }
    }
}

/// The command line of `record`. `options` is split at spaces.
pub fn record(options: &str, program: &[String]) -> Program {
    let mut words = vec![env!("CARGO_BIN_EXE_lanescope").into(), "record".into()];
    words.extend(options.split_whitespace().map(String::from));
    if !program.is_empty() {
        words.push("--".into());
    }
    words.extend_from_slice(program);
    words
}

pub struct Workspace {
    pub folder: Folder,
    /// The wave size that lavapipe is given.
    pub wave_size: u32,
}

impl Workspace {
    pub fn new() -> Self {
        Self { folder: Folder::with(&[]), wave_size: 8 }
    }

    pub fn command(&self, program: &[String]) -> Command {
        let mut command = Command::new(&program[0]);
        command.args(&program[1..]).current_dir(self.folder.path("")).stdin(Stdio::null());
        command.env("VK_LOADER_DRIVERS_SELECT", "*lvp*");
        command.env("LP_NATIVE_VECTOR_WIDTH", (self.wave_size * u32::BITS).to_string());
        command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
        // Mesa complains if there is no such folder.
        command.env("XDG_RUNTIME_DIR", self.folder.path(""));
        command
    }

    pub fn run_with(&self, program: &[String], environment: &[(&str, &str)]) -> Ended {
        let mut limited = vec!["timeout".into(), "--signal=KILL".into(), PATIENCE_SECONDS.to_string()];
        limited.extend_from_slice(program);
        let output = self.command(&limited).envs(environment.iter().copied()).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(!stderr.contains("panicked"), "{stderr}");
        Ended { status: output.status, stdout: String::from_utf8(output.stdout).unwrap(), stderr }
    }

    pub fn run(&self, program: &[String]) -> Ended {
        self.run_with(program, &[])
    }

    /// Runs a program under the validation layer, with its checks of synchronization, until the layer can judge a run.
    fn validate(&self, program: &[String]) -> Ended {
        let mut environment = vec![("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")];
        if *IS_NEWER_LAVAPIPE {
            environment.push(("VK_LAYER_VALIDATE_SYNC", "1"));
            environment.push(("VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC", "1"));
        } else {
            environment.push(("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"));
        }
        for _ in 0..VALIDATION_ATTEMPTS {
            let ended = self.run_with(program, &environment);
            if !ended.has_confused_the_layer() {
                return ended;
            }
            _ = std::fs::remove_dir_all(self.folder.path("validated"));
        }
        panic!("the validation layer timed out in each of {VALIDATION_ATTEMPTS} runs");
    }

    /// Records a program in `out`. Fails unless it prints the same and ends in the same way as it does alone.
    #[track_caller]
    pub fn record(&self, options: &str, program: &[String]) -> Ended {
        let recorded = self.run(&record(&format!("-o out {options}"), program));
        assert_eq!(recorded.of_program(), self.run(program), "{}", recorded.stderr);
        recorded
    }

    /// Fails if recording a program adds to what the validation layer says of it. Returns the ids of what it says.
    #[track_caller]
    pub fn assert_recording_is_valid(&self, program: &[String]) -> BTreeSet<String> {
        let alone = self.validate(program);
        let recorded = self.validate(&record("-o validated", program));
        assert!(recorded.complaints().is_subset(&alone.complaints()), "{}", recorded.stdout);
        assert_eq!(recorded.status, alone.status, "{}", recorded.stderr);
        assert!(self.folder.path("validated/scenario.json").exists(), "{}", recorded.stderr);
        recorded.complaints()
    }

    #[track_caller]
    pub fn passes(&self, scenario: &str) -> Vec<Value> {
        let text = std::fs::read_to_string(self.folder.path(scenario)).expect("a scenario");
        let scenario: Value = serde_json::from_str(&text).unwrap();
        scenario["passes"].as_array().expect("a list of passes").clone()
    }

    /// Fails unless a scenario passes on both engines, and leaves `results` in its buffers.
    #[track_caller]
    pub fn assert_replays(&self, scenario: &str, results: &[Values]) {
        let run = format!("run {scenario} --json --dump dump");
        for on_gpu in [false, true] {
            let output = if on_gpu {
                self.folder.on_lavapipe(self.wave_size, &run)
            } else {
                self.folder.run(&format!("{run} --engine sim"))
            };
            let mut report = output.json();
            report["buffers"] = Value::Null;
            assert!(output.status == 0 && report["expect"] == "pass", "{report:#}");
            for values in results {
                assert!(values.are_in(&self.folder.path("dump")), "{} lacks {values:?}", report["engine"]);
            }
            std::fs::remove_dir_all(self.folder.path("dump")).unwrap();
        }
    }
}
