//! The threads of the background jobs, and the way by which their messages reach the window.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::Sender;

use lanescope_core::base::error::{Error, Result};
use lanescope_core::base::progress::Progress;

/// A message, with the handle of the job that sent it.
pub struct Envelope<M> {
    pub job: Progress,
    pub message: M,
}

/// Sends the messages of one job.
pub struct Outbox<M> {
    pub job: Progress,
    sender: Sender<Envelope<M>>,
    ctx: egui::Context,
}

impl<M> Outbox<M> {
    pub fn send(&self, message: M) {
        if self.sender.send(Envelope { job: self.job.clone(), message }).is_err() {
            log::debug!("a background job outlived the window");
        }
        self.wake_window();
    }

    pub fn wake_window(&self) {
        self.ctx.request_repaint();
    }
}

/// Starts threads that send messages of type `M`.
pub struct Threads<M> {
    sender: Sender<Envelope<M>>,
    ctx: egui::Context,
    /// Makes the message that is sent for a thread that panics.
    panic_message: fn(Error) -> M,
    count: Arc<AtomicUsize>,
}

impl<M: Send + 'static> Threads<M> {
    pub fn new(ctx: &egui::Context, sender: Sender<Envelope<M>>, panic_message: fn(Error) -> M) -> Self {
        Self { sender, ctx: ctx.clone(), panic_message, count: Arc::default() }
    }

    pub fn outbox(&self, job: Progress) -> Outbox<M> {
        Outbox { job, sender: self.sender.clone(), ctx: self.ctx.clone() }
    }

    pub fn spawn(&self, job: Progress, work: impl FnOnce(&Outbox<M>) + Send + 'static) {
        let outbox = self.outbox(job);
        let panic_message = self.panic_message;
        let count = self.count.clone();
        count.fetch_add(1, Ordering::SeqCst);
        std::thread::spawn(move || {
            let result = catch_panic(|| {
                work(&outbox);
                Ok(())
            });
            if let Err(error) = result {
                outbox.send(panic_message(error));
            }
            count.fetch_sub(1, Ordering::SeqCst);
        });
    }

    /// How many threads are at work.
    #[cfg(test)]
    pub fn count(&self) -> usize {
        self.count.load(Ordering::SeqCst)
    }
}

/// Turns a panic into an error. The panic hook has already printed the panic's message.
pub fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => result,
        Err(_) => Err(Error::new("Lanescope itself failed; the terminal has the details")),
    }
}
