//! The job that runs a program, and records or lists its dispatches.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use lanescope_core::base::error::{Error, Result, bail};
use lanescope_record::{Recorder, Remote, Request};

use super::Message;
use super::threads::{Outbox, catch_panic};
use crate::app::recording::Ending;

/// How often the window gets the program's output, and draws the counts.
const REPORT_INTERVAL: Duration = Duration::from_millis(200);
/// How much of the end of the program's output is shown.
const TAIL_BYTES: u64 = 8 << 10;

pub enum RecordEvent {
    Started(Remote),
    Output(String),
    Ended(Result<Ending>),
}

/// Dropping this stops the program, and waits until its recording is written.
pub struct RecordJob {
    must_stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl RecordJob {
    pub(super) fn start(request: Request, outbox: Outbox<Message>) -> Self {
        let must_stop = Arc::new(AtomicBool::new(false));
        let thread = std::thread::spawn({
            let must_stop = must_stop.clone();
            move || {
                let send = |event| outbox.send(Message::Program(Box::new(event)));
                send(RecordEvent::Ended(catch_panic(|| run(request, &must_stop, &send))));
            }
        });
        Self { must_stop, thread: Some(thread) }
    }

    pub fn stop(&self) {
        self.must_stop.store(true, Ordering::Relaxed);
    }

    pub fn is_stopping(&self) -> bool {
        self.must_stop.load(Ordering::Relaxed)
    }
}

impl Drop for RecordJob {
    fn drop(&mut self) {
        self.stop();
        if self.thread.take().is_some_and(|thread| thread.join().is_err()) {
            log::warn!("the thread that ran the program has panicked");
        }
    }
}

fn run(mut request: Request, must_stop: &AtomicBool, send: &dyn Fn(RecordEvent)) -> Result<Ending> {
    // The system reports this as it does a missing program.
    if let Some(folder) = &request.working_folder
        && !folder.is_dir()
    {
        bail!(Io, "the working folder {} does not exist", folder.display());
    }
    let mut output = tempfile::NamedTempFile::new()
        .map_err(|cause| Error::new(format!("cannot make a file for the program's output: {cause}")))?;
    request.output_file = Some(output.path().into());
    let mut send_output = || match tail(output.as_file_mut()) {
        Ok(text) => send(RecordEvent::Output(text)),
        Err(cause) => send(RecordEvent::Output(format!("The output cannot be read: {cause}."))),
    };

    let mut recorder = Recorder::start(request)?;
    send(RecordEvent::Started(recorder.remote()));
    let mut reported = Instant::now();
    let mut was_stopped = false;
    let status = loop {
        match recorder.poll() {
            Ok(Some(status)) => break status,
            Ok(None) => {}
            Err(error) => {
                recorder.kill();
                return Err(error);
            }
        }
        if must_stop.load(Ordering::Relaxed) && !was_stopped {
            was_stopped = true;
            recorder.kill();
        }
        if reported.elapsed() >= REPORT_INTERVAL {
            reported = Instant::now();
            send_output();
        }
    };
    send_output();
    Ok(Ending { status, was_stopped, summary: recorder.finish()? })
}

/// The last lines of a file, as a terminal would leave them, but without colours.
fn tail(file: &mut File) -> io::Result<String> {
    let start = file.metadata()?.len().saturating_sub(TAIL_BYTES);
    file.seek(SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    file.take(TAIL_BYTES).read_to_end(&mut bytes)?;

    let text = anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string();
    // A progress bar goes back to the start of its line, and writes over it.
    let lines: Vec<&str> =
        text.lines().map(|line| line.rsplit('\r').find(|part| !part.is_empty()).unwrap_or("")).collect();
    Ok(format!("{}{}", if start > 0 { "…" } else { "" }, lines.join("\n")))
}
