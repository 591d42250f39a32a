//! Starts a program under the layer, and keeps its scenario on disk up to date until it ends.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::base::limits::{Limits, MIB};
use lanescope_layer::counters::SharedCounters;
use lanescope_layer::settings::{JournalFolder, Selection, Settings};
#[cfg(unix)]
use rustix::process::{Pid, Signal, kill_process_group};

use crate::convert::Thoroughness;
use crate::environment::UnpackedLayer;
use crate::folder::{io_error, keep_earlier_scenarios};
use crate::open_journal::{OpenJournal, finish_interrupted};
use crate::summary::Summary;

pub const DEFAULT_MAX_BYTES: u64 = 512 * MIB;
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// The scenario is written once the journal has not grown for this long, as when a dispatch hangs.
const QUIET_TIME: Duration = Duration::from_millis(150);
/// It is also written this often while the journal grows, or less often if writing it takes long.
const BUSY_TIME: Duration = Duration::from_secs(3);

#[derive(Clone, Debug)]
pub struct Request {
    pub program: OsString,
    pub arguments: Vec<OsString>,
    pub working_folder: Option<PathBuf>,
    /// Where the scenario goes. Without a folder, the dispatches are only listed.
    pub folder: Option<PathBuf>,
    pub selection: Selection,
    pub max_bytes: u64,
    /// A file for the program's standard output and error. Without one, it shares this process's streams.
    pub output_file: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub seen: u64,
    pub recorded: u64,
    pub bytes: u64,
}

/// Watches and pauses a recording from any thread.
#[derive(Clone)]
pub struct Remote {
    counters: Arc<SharedCounters>,
    /// How many dispatches are chosen each time that recording starts.
    count: u64,
}

impl Remote {
    pub fn counts(&self) -> Counts {
        let counters = &self.counters;
        Counts { seen: counters.seen.get(), recorded: counters.recorded.get(), bytes: counters.bytes.get() }
    }

    pub fn is_paused(&self) -> bool {
        self.counters.wanted.get() == 0
    }

    pub fn toggle(&self) {
        self.counters.wanted.set(if self.is_paused() { self.count } else { 0 });
    }
}

pub struct Recorder {
    child: Child,
    remote: Remote,
    journal: OpenJournal,
    /// The scenarios that were in the folder before, under their new names.
    earlier_scenarios: Vec<PathBuf>,
    /// The size of the journal when it was last looked at, and when it last grew.
    journal_size: u64,
    grown_at: Instant,
    /// When the scenario is to be written at the latest, if it is out of date.
    due_at: Option<Instant>,
    writing_time: Duration,
    _layer: UnpackedLayer,
}

impl Recorder {
    pub fn start(request: Request) -> Result<Self> {
        if let Some(folder) = &request.folder {
            finish_interrupted(folder)?;
        }
        let layer = UnpackedLayer::new()?;
        let settings = Settings {
            command: [&request.program]
                .into_iter()
                .chain(&request.arguments)
                .map(|word| word.display().to_string())
                .collect(),
            selection: request.selection.clone(),
            only_lists: request.folder.is_none(),
            max_bytes: request.max_bytes,
            max_dispatches: if request.folder.is_some() { Limits::default().passes.into() } else { u64::MAX },
            library: layer.library(),
        };
        let journal = OpenJournal::create(request.folder.as_deref(), &layer, settings)?;
        let remote = Remote { counters: journal.counters.clone(), count: request.selection.count.unwrap_or(u64::MAX) };
        if !request.selection.starts_paused {
            remote.toggle();
        }

        let started = spawn(&request, &layer, &journal.folder);
        let child = started.inspect_err(|_| journal.remove())?;
        let earlier_scenarios = request.folder.as_deref().map_or(Ok(Vec::new()), keep_earlier_scenarios)?;
        Ok(Self {
            child,
            remote,
            journal,
            earlier_scenarios,
            journal_size: 0,
            grown_at: Instant::now(),
            due_at: None,
            writing_time: Duration::ZERO,
            _layer: layer,
        })
    }

    pub fn remote(&self) -> Remote {
        self.remote.clone()
    }

    pub fn process_id(&self) -> u32 {
        self.child.id()
    }

    /// Waits a little for the program to end. This process may be killed along with it, so the scenario is kept current.
    pub fn poll(&mut self) -> Result<Option<ExitStatus>> {
        use wait_timeout::ChildExt;
        if let Some(status) = self.child.wait_timeout(POLL_INTERVAL)? {
            return Ok(Some(status));
        }
        if self.remote.counts().recorded == 0 {
            return Ok(None);
        }

        let now = Instant::now();
        let size = fs::metadata(self.journal.folder.entries()).map_or(0, |file| file.len());
        if size != self.journal_size {
            self.journal_size = size;
            self.grown_at = now;
            self.due_at.get_or_insert(now + BUSY_TIME.max(4 * self.writing_time));
        }
        if self.due_at.is_some_and(|due_at| now >= due_at || now >= self.grown_at + QUIET_TIME.max(self.writing_time)) {
            // The program must go on whatever happens here. If the error lasts, `finish` reports it.
            if let Err(error) = self.journal.summarize(Thoroughness::Draft) {
                log::warn!("the scenario is not up to date: {}", error.message());
            }
            self.due_at = None;
            self.writing_time = now.elapsed();
        }
        Ok(None)
    }

    /// A program that has an output file is killed along with the processes that it has started, except on Windows.
    pub fn kill(&mut self) {
        #[cfg(unix)]
        if let Err(cause) = kill_process_group(Pid::from_child(&self.child), Signal::KILL) {
            log::debug!("the program has no process group of its own: {cause}");
        }
        if let Err(cause) = self.child.kill() {
            log::warn!("cannot kill the program: {cause}");
        }
    }

    /// Writes the scenario for the last time.
    pub fn finish(mut self) -> Result<Summary> {
        let mut summary = self.journal.finish()?;
        for path in &self.earlier_scenarios {
            summary.remarks.push(format!("the scenario that was there before is now {}", path.display()));
        }
        Ok(summary)
    }
}

fn spawn(request: &Request, layer: &UnpackedLayer, journal: &JournalFolder) -> Result<Child> {
    let mut command = Command::new(&request.program);
    command.args(&request.arguments);
    layer.turn_on(&mut command, journal)?;
    if let Some(folder) = &request.working_folder {
        command.current_dir(folder);
    }
    if let Some(path) = &request.output_file {
        let file = File::create(path).map_err(|cause| io_error("write", path, &cause))?;
        command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file);
        // One that shares a terminal must stay in this process's group, or it could not read from the terminal.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
    }
    command.spawn().map_err(|cause| {
        let program = Path::new(&request.program);
        let error = Error::of_kind(ErrorKind::Io, format!("cannot run {}: {cause}", program.display()));
        if program.components().count() == 1 && program.is_file() {
            return error.help(format!("for the file in this folder, write ./{}", program.display()));
        }
        error
    })
}
