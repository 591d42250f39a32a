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

/// What a job that prints as it goes needs, to keep its lines clear of the spinner.
pub struct Spinner {
    pub progress: Progress,
    bar: ProgressBar,
}

impl Spinner {
    /// Takes the spinner off the terminal while `print` runs.
    pub fn hidden_during<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }

    fn spin(&self, job_running: &Receiver<()>) {
        while job_running.recv_timeout(FRAME) == Err(RecvTimeoutError::Timeout) {
            self.bar.set_message(printable(&self.progress.activity()).into_owned());
            self.bar.tick();
        }
        self.bar.finish_and_clear();
    }
}

/// Runs a job. If stderr is a terminal, a spinner there shows the progress that the job reports.
pub fn with_spinner<T>(job: impl FnOnce(&Progress) -> T) -> T {
    beside_spinner(|spinner| job(&spinner.progress))
}

/// The same for a job that prints before it ends.
pub fn beside_spinner<T>(job: impl FnOnce(&Spinner) -> T) -> T {
    if !io::stderr().is_terminal() {
        return job(&Spinner { progress: Progress::default(), bar: ProgressBar::hidden() });
    }
    let spinner = &Spinner { progress: Progress::default(), bar: ProgressBar::new_spinner() };
    thread::scope(|scope| {
        // Nothing is ever sent. The sender is dropped when the job returns or panics, and that stops the spinner.
        let (_sender, job_running) = mpsc::channel();
        scope.spawn(move || spinner.spin(&job_running));
        job(spinner)
    })
}
