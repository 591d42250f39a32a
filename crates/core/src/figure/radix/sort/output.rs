//! The array that a round writes its keys to, and which of its places end up wrong.

use super::keys::{Key, KeyArray};
use super::stable::Stable;
use super::time::{Time, last_step_of};
use crate::trace::{Memory, StepLane, Trace};

pub struct Output {
    pub array: KeyArray,
    /// The first time at which a write belongs to the round.
    pub from: Time,
    /// The time at which the round has written all that it will.
    pub end: Time,
    /// What the array holds then.
    pub keys: Vec<Key>,
    /// The places at which that differs from a stable sort, in order.
    pub wrong: Vec<u32>,
}

/// One place of the output, at some time.
#[derive(Clone, Copy, Default)]
pub struct OutputPlace {
    /// The key that the round has written here, if any.
    pub key: Option<u64>,
    /// The recorded write that put it here.
    pub write: Option<StepLane>,
    /// Whether the key is not the one that belongs here, or the round has ended without writing one.
    pub is_wrong: bool,
}

/// The output as it is at one time.
pub struct OutputAt<'a> {
    output: &'a Output,
    /// The array with the recorded writes so far. It is `None` before the round writes.
    recorded: Option<Memory<'a>>,
    /// The array before the round, once the round has ended.
    before: Option<Memory<'a>>,
}

impl Output {
    pub fn new(trace: &Trace, array: KeyArray, from: Time, end: Time, input: &[Key], stable: &Stable) -> Self {
        let keys = array.keys(trace, end);
        Self { wrong: stable.wrong_places(input, &keys), array, from, end, keys }
    }

    pub fn at<'a>(&'a self, trace: &'a Trace, now: Time) -> OutputAt<'a> {
        let region = self.array.region;
        let pass = self.from.pass;
        let mut time = now.min(self.end);
        if time.pass > pass {
            time = Time { pass, step: last_step_of(trace, pass) };
        }
        OutputAt {
            output: self,
            recorded: (now >= self.from).then(|| time.memory(trace, region)),
            before: (now >= self.end).then(|| trace.memory_at_start(region, pass)),
        }
    }
}

impl OutputAt<'_> {
    /// A place, given the key that belongs there.
    pub fn slot(&self, place: u32, expected: u64) -> OutputPlace {
        let Output { array, from, keys, wrong, .. } = self.output;
        let (Some(recorded), Some(last)) = (&self.recorded, keys.get(place as usize)) else {
            return OutputPlace::default();
        };
        let write = recorded.last_write(array.offset_of(place)).filter(|write| Some(write.step) >= from.step);
        let ends_wrong = wrong.binary_search(&place).is_ok();

        if let Some(before) = &self.before {
            // A workgroup that was not recorded leaves no write, but only a changed value.
            let is_left_over = from.step.is_some() || array.key(before, place) == *last;
            let is_unwritten = ends_wrong && write.is_none() && is_left_over;
            return OutputPlace { key: (!is_unwritten).then_some(last.bits), write, is_wrong: ends_wrong };
        }
        if write.is_none() {
            return OutputPlace::default();
        }
        // The rest of an element may be stored later than its key, so that is judged by how it ends up.
        let key = array.bits(recorded, place);
        OutputPlace { key: Some(key), write, is_wrong: key != expected || (ends_wrong && key == last.bits) }
    }
}
