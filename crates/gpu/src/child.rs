//! The parent's handle on the child process that talks to the driver.

use std::io::{Read, Seek};
use std::path::Path;
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::protocol::{self, Blob, Reply, Request};
use lanescope_core::base::error::{Error, Result};
use lanescope_core::base::progress::{POLL, Progress};

pub struct Child {
    process: std::process::Child,
    requests: ChildStdin,
    replies: Receiver<(Reply, Vec<Blob>)>,
    log: std::fs::File,
}

/// The end of the child's log that a message quotes.
const LOG_LINES: usize = 6;

impl Child {
    pub fn start(program: &Path) -> Result<Self> {
        let failed =
            |cause: std::io::Error| Error::new(format!("cannot start the GPU process {}: {cause}", program.display()));
        let log = tempfile::tempfile().map_err(failed)?;
        let mut command = Command::new(program);
        command
            .arg(protocol::COMMAND)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(log.try_clone().map_err(failed)?);
        // Old lavapipe would reuse code that it compiled for another width.
        command.envs(std::env::var_os("LP_NATIVE_VECTOR_WIDTH").map(|_| ("MESA_SHADER_CACHE_DISABLE", "true")));
        let mut process = command.spawn().map_err(failed)?;
        let (requests, mut output) = process.stdin.take().zip(process.stdout.take()).expect("both were piped");
        // Buffers and steps come back by the megabyte. If the system refuses the larger pipe, they only come slower.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(&output, lanescope_core::base::limits::MIB as usize);
        let (sender, replies) = mpsc::channel();
        std::thread::spawn(
            move || while protocol::receive(&mut output).is_ok_and(|reply| sender.send(reply).is_ok()) {},
        );
        Ok(Self { process, requests, replies, log })
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.process.try_wait(), Ok(None))
    }

    /// After any failure the child is gone, since its device may be in any state.
    pub fn ask(
        &mut self,
        request: &Request,
        blobs: &[&[u8]],
        timeout: Duration,
        progress: &Progress,
    ) -> Result<(Reply, Vec<Blob>)> {
        let answer = match protocol::send(&mut self.requests, request, blobs) {
            Ok(()) => self.wait(timeout, progress),
            Err(_) => Err(self.last_words()),
        };
        answer.inspect_err(|_| self.stop())
    }

    fn wait(&mut self, timeout: Duration, progress: &Progress) -> Result<(Reply, Vec<Blob>)> {
        let start = Instant::now();
        while start.elapsed() < timeout {
            match self.replies.recv_timeout(POLL) {
                Ok((Reply::Failed(cause), _)) => return Err(Error::new(cause)),
                Ok((Reply::Lost(cause), _)) => {
                    return Err(Error::new(format!("the device was lost ({cause})")).help(
                        "its driver may have stopped a long kernel; the next run opens it again, and --engine sim needs none",
                    ));
                }
                Ok(reply) => return Ok(reply),
                Err(RecvTimeoutError::Timeout) => progress.check()?,
                Err(RecvTimeoutError::Disconnected) => return Err(self.last_words()),
            }
        }
        let error =
            Error::new(format!("the device gave no answer in {} s, so its process was stopped", timeout.as_secs()));
        Err(error.help("--timeout allows more; --engine sim needs no device"))
    }

    fn last_words(&mut self) -> Error {
        let status = wait_timeout::ChildExt::wait_timeout(&mut self.process, Duration::from_secs(2)).ok().flatten();
        let status = status.map_or("it stopped answering".into(), |status| status.to_string());
        let mut log = Vec::new();
        let _ = self.log.rewind().and_then(|()| self.log.read_to_end(&mut log));
        let log = lanescope_core::files::decode(&log);
        let lines: Vec<&str> = log
            .lines()
            .filter(|line| !line.contains("XDG_RUNTIME_DIR") && !line.contains("not a conformant"))
            .collect();
        let tail: String =
            lines[lines.len().saturating_sub(LOG_LINES)..].iter().map(|line| format!("\n  {line}")).collect();
        Error::new(format!("the GPU process ended before it answered ({status}){tail}")).help(
            "the driver crashed or the process was killed; the next run starts a new one, and --engine sim needs none",
        )
    }

    fn stop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.stop();
    }
}
