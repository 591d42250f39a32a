//! What a running job is doing, and the way to cancel it.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crate::base::error::{Result, bail};

/// How often a job that waits for another process checks whether it was cancelled.
pub const POLL: Duration = Duration::from_millis(25);

/// The link between a job and whoever waits for it. Clones share their state, so each side holds one.
#[derive(Clone, Default)]
pub struct Progress {
    activity: Arc<Mutex<String>>,
    /// How much of the activity is done. It stays zero where that is not known.
    percent: Arc<AtomicU32>,
    cancelled: Arc<AtomicBool>,
}

impl Progress {
    /// A handle for one part of the job. It is cancelled with the whole, but nobody sees what it reports.
    pub fn silenced(&self) -> Self {
        Self { cancelled: self.cancelled.clone(), ..Self::default() }
    }

    /// Starts a new activity, such as "Compiling scan.wgsl".
    pub fn report(&self, activity: String) {
        log::debug!("{activity}");
        *self.activity.lock().unwrap_or_else(PoisonError::into_inner) = activity;
        self.advance(0, 1);
    }

    /// Says how much of the current activity is done.
    pub fn advance(&self, done: usize, total: usize) {
        self.percent.store((done * 100 / total) as u32, Ordering::Relaxed);
    }

    /// The current activity, with its percentage if it has one.
    pub fn activity(&self) -> String {
        let activity = self.activity.lock().unwrap_or_else(PoisonError::into_inner);
        match self.percent.load(Ordering::Relaxed) {
            percent @ 1..100 => format!("{activity}, {percent}%"),
            _ => activity.clone(),
        }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Fails once the job is cancelled. Long loops call this now and then.
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) {
            bail!(Cancelled, "cancelled");
        }
        Ok(())
    }
}
