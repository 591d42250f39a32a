//! Watches the loops of one wave, for those that never end and those that wait for another wave.

use crate::values::lanes::{LaneMask, MAX_LANES};

/// How many loop iterations each thread of a wave has run, over all its loops.
///
/// A thread's count is `converged + diverged[lane]`. So an iteration that the whole wave runs costs one addition.
pub struct IterationCounts {
    /// The iterations that any lane ran. No thread has run more.
    of_wave: u64,
    /// The iterations that all threads ran together.
    converged: u32,
    /// For each lane, the iterations that it ran while some other lane was inactive.
    diverged: [u32; MAX_LANES],
}

impl Default for IterationCounts {
    fn default() -> Self {
        Self { of_wave: 0, converged: 0, diverged: [0; MAX_LANES] }
    }
}

impl IterationCounts {
    /// The iterations that any lane ran.
    #[inline]
    pub fn of_wave(&self) -> u64 {
        self.of_wave
    }

    /// Whether any of the `active` lanes has run `budget` iterations.
    #[inline]
    pub fn has_reached(&self, budget: u32, active: LaneMask) -> bool {
        self.of_wave >= budget.into()
            && active.lanes().any(|lane| self.converged + self.diverged[lane.index()] >= budget)
    }

    /// Counts one iteration for the `active` lanes, among the `live` lanes of the wave.
    #[inline]
    pub fn count(&mut self, active: LaneMask, live: LaneMask) {
        self.of_wave += 1;
        if active == live {
            self.converged += 1;
            return;
        }
        for lanes in active.ranges() {
            for count in &mut self.diverged[lanes] {
                *count += 1;
            }
        }
    }
}

/// A loop with atomics is taken to be waiting after this many repeated iterations.
const REPEATS_OF_ATOMIC_SPIN: u32 = 2;
/// A loop that rereads plain memory is most likely at work, so it is given longer.
const REPEATS_OF_PLAIN_SPIN: u32 = 256;
/// After this many repeated iterations in a row, a random schedule leaves a wave alone.
const REPEATS_OF_LONG_WAIT: u32 = 64;
/// How many different iterations are remembered. One is too few, because a waiting loop may have loops inside it.
const REMEMBERED_ITERATIONS: usize = 4;

/// An odd multiplier that mixes the bits of a hash: 2³² divided by the golden ratio.
const HASH_MULTIPLIER: u32 = 0x9e37_79b1;
/// The hash of an iteration that polled nothing.
const NO_POLLS: u32 = 0;
/// Every other hash has this bit, so it cannot be taken for [`NO_POLLS`].
const HAS_POLLS: u32 = 1 << 31;

/// A read, by all lanes of a wave, of memory that another thread may write.
pub struct Poll<'a> {
    /// For each lane, the byte offset that it read.
    pub offsets: &'a [u32],
    /// For each lane, the word that it found.
    pub values: &'a [u32],
    pub is_atomic: bool,
    pub is_in_buffer: bool,
}

/// Who could end a spin wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitsFor {
    /// The loop polls only shared memory, so it waits for another wave of its workgroup.
    OwnWorkgroup,
    /// The loop polls a buffer, which any workgroup may write.
    AnyWorkgroup,
}

/// Tells a loop that waits from one that works. A waiting loop reads the same values from the same places, again and
/// again.
///
/// A wrong guess does no harm to the result. It only ends the wave's turn early.
#[derive(Default)]
pub struct SpinDetector {
    /// A hash of the polls of the current iteration.
    hash: u32,
    /// How many there have been. With more than any repeated iteration had, the wave has left its loop.
    polls: u32,
    max_polls: u32,
    /// The hashes of the last few different iterations, the newest first.
    recent_hashes: [u32; REMEMBERED_ITERATIONS],
    /// How many iterations in a row have had one of those hashes.
    repeats: u32,
    /// How many of those there had been when the wave last gave way.
    repeats_at_pause: u32,
    /// Whether any poll of those iterations was atomic.
    polled_atomically: bool,
    /// Whether any poll of those iterations was in a buffer.
    polled_buffer: bool,
}

impl SpinDetector {
    /// Adds a poll to the current iteration.
    #[inline]
    pub fn add_poll(&mut self, poll: Poll) {
        let mut offsets = 1u32;
        let mut values = 0u32;
        for (&offset, &value) in poll.offsets.iter().zip(poll.values) {
            offsets = offsets.wrapping_add(offset);
            values = values.wrapping_add(value);
        }
        let sum = offsets.wrapping_mul(HASH_MULTIPLIER) ^ values;
        self.hash = self.hash.wrapping_mul(HASH_MULTIPLIER).wrapping_add(sum) | HAS_POLLS;
        self.polls = self.polls.saturating_add(1);
        self.polled_atomically |= poll.is_atomic;
        self.polled_buffer |= poll.is_in_buffer;
    }

    /// Whether the wave has read the same again and again, and so far does in this iteration too.
    #[inline]
    pub fn is_long_wait(&self) -> bool {
        self.repeats >= REPEATS_OF_LONG_WAIT && self.polls <= self.max_polls
    }

    /// Ends the current iteration. If the loop now looks like a spin wait, returns who it is waiting for.
    pub fn end_iteration(&mut self) -> Option<WaitsFor> {
        let hash = std::mem::replace(&mut self.hash, NO_POLLS);
        self.max_polls = self.max_polls.max(std::mem::take(&mut self.polls));
        if hash == NO_POLLS {
            return None;
        }

        if !self.recent_hashes.contains(&hash) {
            self.recent_hashes.rotate_right(1);
            self.recent_hashes[0] = hash;
            self.repeats = 0;
            self.repeats_at_pause = 0;
            self.max_polls = 0;
            self.polled_atomically = false;
            self.polled_buffer = false;
            return None;
        }

        self.repeats = self.repeats.saturating_add(1);
        let repeats_of_spin = if self.polled_atomically { REPEATS_OF_ATOMIC_SPIN } else { REPEATS_OF_PLAIN_SPIN };
        if self.repeats - self.repeats_at_pause < repeats_of_spin {
            return None;
        }
        self.repeats_at_pause = self.repeats;
        Some(if self.polled_buffer { WaitsFor::AnyWorkgroup } else { WaitsFor::OwnWorkgroup })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_thread_has_a_budget_of_its_own() {
        let live = LaneMask(0b11);
        let mut counts = IterationCounts::default();
        for active in [0b11, 0b01, 0b01, 0b10] {
            counts.count(LaneMask(active), live);
        }
        assert!(counts.has_reached(3, LaneMask(0b01)));
        assert!(!counts.has_reached(3, LaneMask(0b10)));
        assert!(!counts.has_reached(4, live));
    }

    /// Runs one iteration for each value that is polled, and returns the first that is taken for a wait.
    fn first_wait(values: impl Iterator<Item = u32>, is_atomic: bool) -> Option<usize> {
        let mut detector = SpinDetector::default();
        for (iteration, value) in values.enumerate() {
            detector.add_poll(Poll { offsets: &[0], values: &[value], is_atomic, is_in_buffer: true });
            if detector.end_iteration().is_some() {
                return Some(iteration);
            }
        }
        None
    }

    #[test]
    fn a_loop_waits_only_if_what_it_reads_repeats() {
        assert_eq!(first_wait((0..1000).map(|_| 7), true), Some(2));
        assert_eq!(first_wait((0..1000).map(|_| 7), false), Some(256));
        assert_eq!(first_wait((0..1000).map(|iteration| iteration % 3), true), Some(4));
        assert_eq!(first_wait(0..1000, true), None);
    }
}
