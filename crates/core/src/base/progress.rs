//! What a running job is doing, and the way to cancel it.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crate::base::error::{Result, bail};

/// How often a wait for another process looks for a cancellation.
pub const POLL: Duration = Duration::from_millis(25);

#[derive(Clone, Default)]
pub struct Progress {
    activity: Arc<Mutex<String>>,
    /// Of the activity; zero where that cannot be told.
    percent: Arc<AtomicU32>,
    cancelled: Arc<AtomicBool>,
}

impl Progress {
    /// For a part of the job: it is cancelled with the whole, and its reports go nowhere.
    pub fn silenced(&self) -> Self {
        Self { cancelled: self.cancelled.clone(), ..Self::default() }
    }

    pub fn report(&self, activity: String) {
        *self.activity.lock().unwrap_or_else(PoisonError::into_inner) = activity;
        self.advance(0, 1);
    }

    pub fn advance(&self, done: usize, total: usize) {
        self.percent.store((done * 100 / total) as u32, Ordering::Relaxed);
    }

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

    /// Fails once the job is cancelled.
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) {
            bail!(Cancelled, "cancelled");
        }
        Ok(())
    }
}
