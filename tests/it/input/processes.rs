//! No process that Lanescope starts is left behind, however a run ends. The tests look for processes in `/proc`.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::common::{assert_refused, double_folder, names_in, write_executable};
use crate::support::{Folder, finish};

/// How long a test waits before it takes something for hung.
const PATIENCE: Duration = Duration::from_secs(30);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

#[track_caller]
fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "what the test waits for did not happen");
        std::thread::sleep(POLL_INTERVAL);
    }
}

struct ProcessStatus {
    is_zombie: bool,
    parent: u32,
}

/// Reads a line such as `17 (sleep) S 16 ...`. Returns `None` if there is no such process.
fn status_of(process: u32) -> Option<ProcessStatus> {
    let line = std::fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    let (_, after_name) = line.rsplit_once(") ")?;
    let mut fields = after_name.split(' ');
    let is_zombie = fields.next()? == "Z";
    let parent = fields.next()?.parse().ok()?;
    Some(ProcessStatus { is_zombie, parent })
}

fn child_of(parent: u32) -> Option<u32> {
    let entries = std::fs::read_dir("/proc").unwrap().flatten();
    let mut processes = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    processes.find(|&process| status_of(process).is_some_and(|status| status.parent == parent))
}

#[track_caller]
fn wait_for_end(process: u32) {
    wait_until(|| status_of(process).is_none_or(|status| status.is_zombie));
}

/// A script that stands in for slangc, and starts a child that hangs.
struct FakeCompiler {
    folder: Folder,
}

impl FakeCompiler {
    /// `last_command` is what the script does once it has started its child.
    fn ending_with(last_command: &str) -> Self {
        let folder = Folder::with(&[("k.slang", ""), ("tmp/other", "")]);
        let script = format!("#!/bin/sh\nsleep 100 &\necho $PPID $$ $! > ids.txt\n{last_command}\n");
        write_executable(&folder, "slangc", &script);
        Self { folder }
    }

    fn lanescope(&self, arguments: &str) -> Command {
        let mut command = self.folder.command(arguments);
        command.env("LANESCOPE_SLANGC", self.folder.path("slangc")).env("TMPDIR", self.folder.path("tmp"));
        command
    }

    /// Returns the ids of the script's parent, the script and its child.
    fn wait_for_start(&self) -> Vec<u32> {
        let read_ids = || std::fs::read_to_string(self.folder.path("ids.txt")).unwrap_or_default();
        wait_until(|| read_ids().ends_with('\n'));
        read_ids().split_whitespace().map(|id| id.parse().unwrap()).collect()
    }

    #[track_caller]
    fn assert_nothing_is_left(&self) {
        for process in self.wait_for_start() {
            wait_for_end(process);
        }
        assert_eq!(names_in(&self.folder, "tmp"), ["other"]);
    }
}

#[test]
fn a_compiler_that_hangs_is_stopped() {
    let compiler = FakeCompiler::ending_with("wait");
    let output = finish(&mut compiler.lanescope("run k.slang --timeout 2"));
    assert_refused(&output, &["slangc did not finish k.slang in 2 s", "--timeout"]);
    compiler.assert_nothing_is_left();
}

#[test]
fn a_compiler_that_crashes_leaves_no_child() {
    let compiler = FakeCompiler::ending_with("kill -KILL $$");
    assert_refused(&finish(&mut compiler.lanescope("run k.slang")), &["slangc failed on k.slang"]);
    compiler.assert_nothing_is_left();
}

#[test]
fn a_compiler_does_not_outlive_lanescope() {
    // A minus before the id sends the signal to the whole process group, as a terminal does with Ctrl-C.
    for kill in ["kill -INT -", "kill -TERM ", "kill -KILL ", "kill -KILL -"] {
        let compiler = FakeCompiler::ending_with("wait");
        let mut lanescope = compiler.lanescope("run k.slang").process_group(0).spawn().unwrap();
        compiler.wait_for_start();
        assert_eq!(finish(Command::new("sh").args(["-c", &format!("{kill}{}", lanescope.id())])).status, 0);
        lanescope.wait().unwrap();
        compiler.assert_nothing_is_left();
    }
}

#[test]
fn the_process_that_holds_the_device_does_not_outlive_lanescope() {
    let folder = double_folder();
    // The report is more than a pipe holds, so Lanescope waits with the device open.
    folder.write("s.json", r#"{ "shader": "k.wgsl", "buffers": { "items": { "count": 200000 } } }"#);
    let mut command = folder.command("run s.json --json --engine gpu --device lavapipe");
    let mut lanescope = command.stdout(Stdio::piped()).spawn().unwrap();

    let mut worker = None;
    wait_until(|| {
        worker = child_of(lanescope.id());
        worker.is_some()
    });
    lanescope.kill().unwrap();
    lanescope.wait().unwrap();
    wait_for_end(worker.unwrap());
}
