//! The parent's handle on the worker: it starts the process, sends it requests, and explains its death.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::base::progress::{POLL, Progress};
use wait_timeout::ChildExt;

use crate::protocol::{self, Failure, Message, Reply, Request, WORKER_COMMAND};

/// How many of the last lines of the worker's log an error quotes.
const QUOTED_LOG_LINES: usize = 6;

/// Mesa prints lines with these words in every run, so they tell nothing about a crash.
const HARMLESS_WARNINGS: [&str; 2] = ["XDG_RUNTIME_DIR", "not a conformant"];

/// How long to wait for the exit status of a worker that has closed its pipe.
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);

/// A running worker. Dropping it ends the process.
pub struct WorkerProcess {
    child: Child,
    requests: ChildStdin,
    replies: Receiver<Message<Reply>>,
    /// A temporary file that collects the worker's standard error.
    log: File,
}

impl WorkerProcess {
    pub fn start(program: &Path) -> Result<Self> {
        Self::spawn(program).map_err(|cause| {
            Error::of_kind(ErrorKind::Device, format!("cannot start the GPU process {}: {cause}", program.display()))
        })
    }

    fn spawn(program: &Path) -> io::Result<Self> {
        let log = tempfile::tempfile()?;
        let mut command = Command::new(program);
        command.arg(WORKER_COMMAND).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log.try_clone()?);
        // This variable sets lavapipe's wave size. Old versions would reuse code that they compiled for another size.
        if std::env::var_os("LP_NATIVE_VECTOR_WIDTH").is_some() {
            command.env("MESA_SHADER_CACHE_DISABLE", "true");
        }

        let mut child = command.spawn()?;
        log::debug!("started the GPU process {} from {}", child.id(), program.display());
        let requests = child.stdin.take().expect("standard input is piped");
        let output = child.stdout.take().expect("standard output is piped");
        Ok(Self { child, requests, replies: read_replies(output), log })
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Sends a request and waits for the reply. Any failure ends the worker, since its device may be in any state.
    pub fn ask(
        &mut self,
        request: &Request,
        blobs: &[&[u8]],
        timeout: Duration,
        progress: &Progress,
    ) -> Result<Message<Reply>> {
        let reply = match protocol::send(&mut self.requests, request, blobs) {
            Ok(()) => self.wait_for_reply(timeout, progress),
            Err(cause) => {
                log::debug!("cannot write to the GPU process: {cause}");
                Err(self.explain_death())
            }
        };
        if let Err(error) = &reply {
            log::warn!("stopping the GPU process {}: {}", self.child.id(), error.message());
            self.stop();
        }
        reply
    }

    fn wait_for_reply(&mut self, timeout: Duration, progress: &Progress) -> Result<Message<Reply>> {
        let start = Instant::now();
        while start.elapsed() < timeout {
            match self.replies.recv_timeout(POLL) {
                Ok(Message { body: Reply::Failed(failure), .. }) => return Err(explain_failure(failure)),
                Ok(reply) => return Ok(reply),
                Err(RecvTimeoutError::Timeout) => progress.check()?,
                Err(RecvTimeoutError::Disconnected) => return Err(self.explain_death()),
            }
        }
        let message = format!("the device gave no answer in {} s, so its process was stopped", timeout.as_secs());
        Err(Error::of_kind(ErrorKind::Limit, message).help("--timeout allows more; --engine sim needs no device"))
    }

    /// The error for a worker that has closed its pipe, with its exit status and the end of its log.
    fn explain_death(&mut self) -> Error {
        let status = match self.child.wait_timeout(EXIT_TIMEOUT) {
            Ok(Some(status)) => status.to_string(),
            Ok(None) | Err(_) => "it stopped answering".into(),
        };
        let mut message = format!("the GPU process ended before it answered ({status})");
        let lines = self.log_lines();
        for line in &lines[lines.len().saturating_sub(QUOTED_LOG_LINES)..] {
            message += &format!("\n  {line}");
        }
        Error::of_kind(ErrorKind::Device, message).help(
            "the driver crashed or the process was killed; the next run starts a new one, and --engine sim needs none",
        )
    }

    /// Reads what the worker and its driver have printed. The file's position is shared with the worker, so this is
    /// only for one that has stopped writing.
    fn log_lines(&mut self) -> Vec<String> {
        let mut bytes = Vec::new();
        if let Err(cause) = self.log.rewind().and_then(|()| self.log.read_to_end(&mut bytes)) {
            log::warn!("cannot read the log of the GPU process: {cause}");
        }
        let text = lanescope_core::files::decode(&bytes);
        let is_harmless = |line: &str| HARMLESS_WARNINGS.iter().any(|warning| line.contains(warning));
        text.lines().filter(|line| !is_harmless(line)).map(String::from).collect()
    }

    fn stop(&mut self) {
        if let Err(cause) = self.child.kill().and_then(|()| self.child.wait()) {
            log::warn!("cannot stop the GPU process {}: {cause}", self.child.id());
        }
    }
}

impl Drop for WorkerProcess {
    fn drop(&mut self) {
        self.stop();
        if log::log_enabled!(log::Level::Debug) {
            let id = self.child.id();
            for line in self.log_lines() {
                log::debug!("the GPU process {id} printed: {line}");
            }
            log::debug!("the GPU process {id} has ended");
        }
    }
}

/// Reads the replies on a thread of their own, so that the wait for one can time out or be cancelled.
fn read_replies(mut output: ChildStdout) -> Receiver<Message<Reply>> {
    // Buffers and steps come back by the megabyte. With the default size of a pipe they come more slowly.
    #[cfg(target_os = "linux")]
    if let Err(cause) = rustix::pipe::fcntl_setpipe_size(&output, lanescope_core::base::limits::MIB as usize) {
        log::debug!("cannot enlarge the pipe from the GPU process: {cause}");
    }

    let (sender, replies) = mpsc::channel();
    std::thread::spawn(move || protocol::forward(&mut output, &sender));
    replies
}

/// The error for a failure that the worker has reported.
fn explain_failure(failure: Failure) -> Error {
    let error = |message: &str| Error::of_kind(ErrorKind::Device, message);
    match failure {
        Failure::DeviceLost(cause) => error(&format!("the device was lost ({cause})")).help(
            "its driver may have stopped a long kernel; the next run opens it again, and --engine sim needs none",
        ),
        Failure::Contradiction { workgroup, cause } => {
            log::warn!("the records of workgroup {workgroup} cannot be decoded: {cause:?}");
            error("the device's records contradict each other, so its driver has compiled the kernel wrongly")
                .help("try a newer driver, or --engine sim")
        }
        Failure::Other(message) => error(&message),
    }
}

/// The error for a reply that does not answer the request.
pub fn unexpected_reply(reply: &Reply) -> Error {
    Error::of_kind(ErrorKind::Device, format!("the GPU process answered out of turn: {reply:?}"))
}
