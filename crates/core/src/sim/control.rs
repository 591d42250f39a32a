//! Divergence, reconvergence and waiting.
//!
//! The lanes with the lowest position run. In structured order, that makes lanes meet again at the first place where
//! they can, which is maximal reconvergence.

use super::program::{Cell, Position, Slot};
use super::runner::{Pause, Runner};
use crate::analysis::Use;
use crate::kernel::Location;
use crate::values::lanes::{LaneMask, MAX_LANES};

/// Where the lanes of a wave are.
#[derive(Default)]
pub struct Paths {
    /// Of the active lanes.
    pub position: Position,
    /// The others, the lowest position last.
    waiting: Vec<(Position, LaneMask)>,
}

impl Paths {
    fn wait(&mut self, position: Position, lanes: LaneMask) {
        if lanes.is_empty() {
            return;
        }
        match self.waiting.iter().rposition(|(other, _)| *other >= position) {
            Some(index) if self.waiting[index].0 == position => self.waiting[index].1 |= lanes,
            index => self.waiting.insert(index.map_or(0, |index| index + 1), (position, lanes)),
        }
    }

    /// Returns the lanes that run next.
    fn resume(&mut self) -> LaneMask {
        let (position, lanes) = self.waiting.pop().expect("the active lanes have just been put to wait");
        self.position = position;
        lanes
    }

    pub fn restart(&mut self) {
        self.position = 0;
        self.waiting.clear();
    }
}

/// Counts the loop iterations of each thread of a wave.
pub struct Iterations {
    /// Those that any lane ran. No thread has run more.
    of_wave: u64,
    /// Those that all its threads ran.
    together: u32,
    /// For each lane, its others.
    apart: [u32; MAX_LANES],
}

impl Default for Iterations {
    fn default() -> Self {
        Self { of_wave: 0, together: 0, apart: [0; MAX_LANES] }
    }
}

impl Iterations {
    /// Counts one more for the active lanes, unless one of them has used up the budget.
    #[inline]
    fn spend(&mut self, active: LaneMask, live: LaneMask, budget: u32) -> bool {
        if self.of_wave >= budget.into()
            && active.lanes().any(|lane| self.together + self.apart[lane.index()] >= budget)
        {
            return false;
        }
        self.of_wave += 1;
        if active == live {
            self.together += 1;
        } else {
            for (first, last) in active.runs() {
                self.apart[first.index()..=last.index()].iter_mut().for_each(|count| *count += 1);
            }
        }
        true
    }
}

/// Tells a loop that waits from one that works: it reads the same values from the same places, round after round.
#[derive(Default)]
pub struct Spin {
    /// A digest of what this round has read that others may write.
    seen: u32,
    atomic: bool,
    buffer: bool,
    /// The digests of the last few rounds, since a waiting loop may have loops inside it.
    recent: [u32; 4],
    repeats: u32,
}

/// A loop that rereads plain memory is most likely at work, so it is given longer.
const PLAIN_REPEATS: u32 = 256;
const ATOMIC_REPEATS: u32 = 2;
const BREATH: u64 = 4096;

impl Spin {
    #[inline]
    pub fn note(&mut self, offsets: &[u32], values: &[u32], atomic: bool, buffer: bool) {
        let digest = offsets
            .iter()
            .zip(values)
            .fold(1u32, |sum, (offset, value)| sum.wrapping_add(offset.rotate_left(16) ^ value));
        self.seen = self.seen.wrapping_mul(0x9e37_79b1).wrapping_add(digest) | 1 << 31;
        self.atomic |= atomic;
        self.buffer |= buffer;
    }

    /// Ends a round. If the loop is waiting, tells whether it may be for a buffer.
    fn waits(&mut self) -> Option<bool> {
        let seen = Some(std::mem::take(&mut self.seen)).filter(|seen| *seen != 0)?;
        if !self.recent.contains(&seen) {
            self.recent.rotate_right(1);
            (self.recent[0], self.repeats, self.atomic, self.buffer) = (seen, 0, false, false);
            return None;
        }
        self.repeats += 1;
        (self.repeats >= if self.atomic { ATOMIC_REPEATS } else { PLAIN_REPEATS }).then(|| {
            self.repeats = 0;
            self.buffer
        })
    }
}

impl Runner<'_, '_> {
    #[inline]
    pub fn jump(&mut self, target: Position) {
        let (paths, registers) = (&mut self.wave.paths, &mut self.wave.registers);
        if paths.waiting.last().is_none_or(|(lowest, _)| target < *lowest) {
            paths.position = target;
        } else {
            paths.wait(target, registers.active);
            registers.active = paths.resume();
        }
    }

    #[inline(always)]
    pub fn branch(&mut self, condition: Slot, then: Position, otherwise: Position, place: Location) {
        self.matters(Cell::word(condition), Use::Branch, place, LaneMask::ALL);
        self.split(condition, then, otherwise);
    }

    /// Sends each active lane the way that its condition says.
    #[inline(always)]
    pub fn split(&mut self, condition: Slot, then: Position, otherwise: Position) {
        let (paths, registers) = (&mut self.wave.paths, &mut self.wave.registers);
        let taken = registers.truths(condition);
        if taken.is_empty() || taken == registers.active {
            return self.jump(if taken.is_empty() { otherwise } else { then });
        }
        paths.wait(then, taken);
        paths.wait(otherwise, registers.active & !taken);
        registers.active = paths.resume();
    }

    pub fn switch(&mut self, selector: Cell, default: Position, cases: &[(u64, Position)], place: Location) {
        self.matters(selector, Use::Branch, place, LaneMask::ALL);
        let (paths, registers) = (&mut self.wave.paths, &mut self.wave.registers);
        let mut rest = registers.active;
        for &(value, target) in cases {
            let lanes = rest.lanes().filter(|&lane| registers.get(selector, lane) == value).collect();
            paths.wait(target, lanes);
            rest = rest & !lanes;
        }
        paths.wait(default, rest);
        registers.active = paths.resume();
    }

    #[inline]
    pub fn iterate(&mut self, place: Location) -> Option<Pause> {
        let wave = &mut *self.wave;
        if !wave.iterations.spend(wave.registers.active, wave.registers.live, self.world.budget) {
            return Some(Pause::OutOfBudget(place));
        }
        let spinning = wave.spin.waits().map(|on_buffer| Pause::Spinning { at: place, on_buffer });
        spinning.or(wave.iterations.of_wave.is_multiple_of(BREATH).then_some(Pause::Breath))
    }
}
