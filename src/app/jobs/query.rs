//! A search in the trace on show, which usually takes microseconds but can take seconds.
//!
//! Unlike other jobs, a query has a channel of its own. The window can thus wait a moment for the reply, and show it in
//! the same frame as the key or click that asked for it.

use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lanescope_core::analysis::Input;
use lanescope_core::base::error::Result;
use lanescope_core::base::progress::Progress;
use lanescope_core::debugger::{Direction, Stop};
use lanescope_core::trace::StepIndex;

use super::threads::{Threads, catch_panic};
use crate::app::shown::Selection;

/// What a query found.
pub enum Reply {
    /// The step to move to.
    Step(StepIndex),
    /// There is no such stop in that direction.
    NoStop(Direction, Stop),
    /// The traces of the comparison do not differ in that direction.
    NoDifference(Direction),
    /// Playing goes on to this step.
    PlayOn(StepIndex),
    /// Playing pauses at this step, which has a breakpoint or is the last.
    PauseAt(StepIndex),
    Selection(Box<Selection>),
    /// Where the cell of memory that was clicked got its value.
    Writer(Input),
}

/// A query that is under way. Dropping it cancels it.
pub struct Query {
    progress: Progress,
    reply: Receiver<Result<Reply>>,
}

impl Query {
    pub fn start<M: Send + 'static>(
        threads: &Threads<M>,
        activity: &str,
        work: impl FnOnce(&Progress) -> Result<Reply> + Send + 'static,
    ) -> Self {
        let progress = Progress::default();
        progress.report(activity.into());
        let (sender, reply) = mpsc::channel();
        threads.spawn(progress.clone(), move |outbox| {
            // Sending fails only if the query was cancelled, and then nobody wants its result.
            if sender.send(catch_panic(|| work(&outbox.job))).is_ok() {
                outbox.wake_window();
            }
        });
        Self { progress, reply }
    }

    pub fn activity(&self) -> String {
        self.progress.activity()
    }

    /// The result, if the query ends within `wait`.
    pub fn reply(&self, wait: Duration) -> Option<Result<Reply>> {
        self.reply.recv_timeout(wait).ok()
    }
}

impl Drop for Query {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}
