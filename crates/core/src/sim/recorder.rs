//! Writes the steps of waves into the trace, until the trace is full.

use super::program::Slot;
use super::registers::RegisterFile;
use crate::kernel::SiteId;
use crate::trace::{self, StepIndex, Steps, UndefinedMark, WaveId};

/// Appends the steps of one pass to a trace.
pub struct Recorder<'a> {
    steps: &'a mut Steps,
    /// The size that `steps` may grow to.
    max_bytes: u64,
    is_cut: bool,
}

impl<'a> Recorder<'a> {
    /// Makes a recorder that may add `capacity` bytes to the steps that are already there.
    pub fn new(steps: &'a mut Steps, capacity: u64) -> Self {
        Self { max_bytes: steps.bytes().saturating_add(capacity), steps, is_cut: false }
    }

    /// Whether a step did not fit. The kernel then runs on, but nothing more is recorded.
    #[inline]
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    pub fn add_wave(&mut self, wave: trace::Wave) -> WaveId {
        self.steps.add_wave(wave)
    }

    /// Records one step: the active lanes of each of `slots`, and which of those are undefined.
    pub fn record(&mut self, site: SiteId, wave: WaveId, slots: &[Slot], registers: &RegisterFile) {
        if self.steps.bytes() > self.max_bytes {
            self.is_cut = true;
            return;
        }

        let step = StepIndex::new(self.steps.len());
        let active = registers.active;
        let words = self.steps.push(site, wave, active);
        for &slot in slots {
            for lanes in active.ranges() {
                words.extend_from_slice(&registers.row(slot)[lanes]);
            }
        }

        for (word, &slot) in slots.iter().enumerate() {
            let lanes = registers.undefined_in_slot(slot);
            if !lanes.is_empty() {
                self.steps.mark_undefined(UndefinedMark { step, word: word as u32, lanes });
            }
        }
    }
}
