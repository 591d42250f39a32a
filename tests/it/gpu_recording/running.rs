//! A program that a test talks to while it runs.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::workspace::PATIENCE_SECONDS;

/// The program leads a process group of its own, which is killed if the test fails.
pub struct Running {
    child: Child,
    lines: Receiver<String>,
    /// What has been read so far, from standard output and standard error together.
    pub output: String,
}

impl Running {
    pub fn start(mut command: Command) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        command.stdin(Stdio::piped()).stdout(writer.try_clone().unwrap()).stderr(writer).process_group(0);
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            for line in BufReader::new(reader).lines().map_while(Result::ok) {
                if sender.send(line).is_err() {
                    break;
                }
            }
        });
        Self { child: command.spawn().unwrap(), lines, output: String::new() }
    }

    /// Returns `None` once every process has closed its output.
    #[track_caller]
    fn next_line(&mut self) -> Option<String> {
        match self.lines.recv_timeout(Duration::from_secs(PATIENCE_SECONDS)) {
            Ok(line) => {
                self.output += &format!("{line}\n");
                Some(line)
            }
            Err(RecvTimeoutError::Disconnected) => None,
            Err(RecvTimeoutError::Timeout) => panic!("nothing follows:\n{}", self.output),
        }
    }

    /// Reads up to the next line that contains `text`, and returns the rest of that line.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> String {
        while let Some(line) = self.next_line() {
            if let Some((_, rest)) = line.split_once(text) {
                return rest.into();
            }
        }
        panic!("`{text}` does not follow:\n{}", self.output);
    }

    pub fn press_enter(&mut self) {
        writeln!(self.child.stdin.as_ref().unwrap()).unwrap();
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn signal_group(&self, signal: Signal) {
        kill_process_group(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Reads the rest of the output, and waits for the end.
    #[track_caller]
    pub fn finish(&mut self) -> ExitStatus {
        while self.next_line().is_some() {}
        assert!(!self.output.contains("panicked"), "{}", self.output);
        self.child.wait().unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if std::thread::panicking() {
            // The group may be gone already.
            kill_process_group(Pid::from_child(&self.child), Signal::KILL).ok();
        }
    }
}
