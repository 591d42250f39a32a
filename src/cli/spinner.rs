//! Shows on a terminal what a slow job is doing.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::ProgressBar;
use lanescope_core::base::printable::printable;
use lanescope_core::base::progress::Progress;

/// The time between two frames of the spinner. A job that ends sooner shows none.
const FRAME: Duration = Duration::from_millis(150);

/// Runs a job. If stderr is a terminal, a spinner there shows the progress that the job reports.
pub fn with_spinner<T>(job: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress::default();
    if !io::stderr().is_terminal() {
        return job(progress);
    }
    thread::scope(|scope| {
        // Nothing is ever sent. The sender is dropped when the job returns or panics, and that stops the spinner.
        let (_sender, job_running) = mpsc::channel();
        scope.spawn(move || spin(progress, &job_running));
        job(progress)
    })
}

fn spin(progress: &Progress, job_running: &Receiver<()>) {
    let spinner = ProgressBar::new_spinner();
    while job_running.recv_timeout(FRAME) == Err(RecvTimeoutError::Timeout) {
        spinner.set_message(printable(&progress.activity()).into_owned());
        spinner.tick();
    }
    spinner.finish_and_clear();
}
