//! The program that the window runs in order to record or list its dispatches, and what the user is told of it.

mod form;
pub mod numbers;

use std::path::PathBuf;
use std::process::ExitStatus;

use lanescope_core::base::error::{Result, counted};
use lanescope_core::base::limits::MIB;
use lanescope_record::{Remote, Summary};

pub use self::form::{Choice, PathField, RecordForm, command_words};
use super::jobs::RecordJob;

/// A program that is running, or the last one that ran.
pub struct ProgramRun {
    pub name: String,
    /// Where the recording goes. A run that only lists has none.
    pub folder: Option<PathBuf>,
    /// It arrives once the program has started.
    pub remote: Option<Remote>,
    /// The last lines that the program has written.
    pub output: String,
    pub ending: Option<Result<Ending>>,
    pub job: RecordJob,
}

pub struct Ending {
    pub status: ExitStatus,
    /// The user stopped the program.
    pub was_stopped: bool,
    pub summary: Summary,
}

impl ProgramRun {
    pub fn is_running(&self) -> bool {
        self.ending.is_none()
    }

    /// Whether the dispatches that come now are left out. Only a recording that is under way has an answer.
    pub fn is_paused(&self) -> Option<bool> {
        if !self.is_running() || self.folder.is_none() || self.job.is_stopping() {
            return None;
        }
        self.remote.as_ref().map(Remote::is_paused)
    }

    /// What is going on while the program runs, such as "Recording blur".
    pub fn activity(&self) -> String {
        let name = &self.name;
        match self.is_paused() {
            Some(true) => format!("Running {name}, not recording"),
            Some(false) => format!("Recording {name}"),
            None if self.job.is_stopping() => format!("Stopping {name}"),
            None if self.remote.is_none() => format!("Starting {name}"),
            None => format!("Listing the dispatches of {name}"),
        }
    }

    /// For example, "12 dispatches seen, 3 recorded, 1.5 MiB".
    pub fn counts(&self) -> String {
        let counts = self.remote.as_ref().map(Remote::counts).unwrap_or_default();
        let seen = format!("{} seen", counted(counts.seen, "dispatch"));
        if self.folder.is_none() {
            return seen;
        }
        format!("{seen}, {} recorded, {:.1} MiB", counts.recorded, counts.bytes as f64 / MIB as f64)
    }

    /// How the program ended, as a sentence.
    pub fn fate(&self, ending: &Ending) -> String {
        let name = &self.name;
        match ending.status.code() {
            _ if ending.was_stopped => format!("You stopped {name}."),
            Some(0) => format!("{name} ended normally."),
            Some(code) => format!("{name} exited with status {code}."),
            None => format!("{name} was ended by {}.", ending.status.to_string().replace(':', "")),
        }
    }

    /// What came of the run, as a sentence.
    pub fn result(&self, ending: &Ending) -> String {
        let Summary { seen, written, .. } = ending.summary;
        let dispatches = counted(seen, "dispatch");
        if seen == 0 {
            "No Vulkan compute dispatch was seen.".into()
        } else if self.folder.is_none() {
            format!("It made {dispatches}.")
        } else if written == 0 {
            format!("It made {dispatches}, and none was recorded.")
        } else {
            format!("Recorded {written} of {dispatches}.")
        }
    }
}

impl Ending {
    pub fn has_failed(&self) -> bool {
        !self.status.success() && !self.was_stopped
    }

    /// Whether there is more to read than fits in a notice.
    pub fn needs_attention(&self) -> bool {
        self.has_failed() || !self.summary.remarks.is_empty() || self.summary.scenarios.len() != 1
    }
}
