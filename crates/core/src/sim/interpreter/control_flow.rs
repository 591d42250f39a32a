//! Jumps, branches and loops. `sim::reconvergence` says which lanes run after each.

use super::{Interpreter, Pause};
use crate::analysis::TaintSink;
use crate::kernel::Location;
use crate::sim::program::{Branch, Position, Register, Switch};
use crate::values::lanes::LaneMask;

/// A wave yields each time it has run this many iterations, so that a long run can be cancelled or found endless.
const ITERATIONS_PER_YIELD: u64 = 4096;

impl Interpreter<'_, '_> {
    /// Sends all active lanes to `target`. They run on from there, unless other lanes are parked at or before it.
    #[inline]
    pub(super) fn jump(&mut self, target: Position) {
        let wave = &mut *self.wave;
        if wave.positions.is_lowest(target) {
            wave.positions.active = target;
        } else {
            wave.positions.park(target, wave.registers.active);
            wave.registers.active = wave.positions.resume_lowest();
        }
    }

    /// Runs a branch, whose condition must be defined.
    #[inline(always)]
    pub(super) fn branch(&mut self, branch: Branch, location: Location) {
        self.check_taint_sink(TaintSink::Branch, Register::word(branch.condition), LaneMask::ALL, location);
        self.follow_branch(branch);
    }

    /// Sends each active lane the way that its condition says, whether that is defined or not.
    #[inline(always)]
    pub(super) fn follow_branch(&mut self, branch: Branch) {
        let wave = &mut *self.wave;
        let active = wave.registers.active;
        let taken = wave.registers.true_lanes(branch.condition);

        let is_uniform = taken.is_empty() || taken == active;
        if is_uniform {
            self.jump(if taken.is_empty() { branch.otherwise } else { branch.then });
        } else {
            wave.positions.park(branch.then, taken);
            wave.positions.park(branch.otherwise, active & !taken);
            wave.registers.active = wave.positions.resume_lowest();
        }
    }

    /// Sends each active lane to the case that its selector names. The selector must be defined.
    pub(super) fn switch(&mut self, switch: &Switch, location: Location) {
        self.check_taint_sink(TaintSink::Branch, switch.selector, LaneMask::ALL, location);

        let wave = &mut *self.wave;
        let mut unmatched = wave.registers.active;
        for case in &switch.cases {
            let matches_case = |&lane: &_| wave.registers.get(switch.selector, lane) == case.value;
            let matched: LaneMask = unmatched.lanes().filter(matches_case).collect();
            wave.positions.park(case.target, matched);
            unmatched = unmatched & !matched;
        }
        wave.positions.park(switch.default, unmatched);
        wave.registers.active = wave.positions.resume_lowest();
    }

    /// Counts an iteration of the loop at `location`. Returns a pause if the wave should not simply go on with it.
    #[inline]
    pub(super) fn start_iteration(&mut self, location: Location) -> Option<Pause> {
        let wave = &mut *self.wave;
        let active = wave.registers.active;
        if wave.iterations.has_reached(self.pass.plan.iteration_budget, active) {
            return Some(Pause::OutOfBudget(location));
        }
        wave.iterations.count(active, wave.registers.live());

        let waits_for = wave.spin_detector.end_iteration();
        if wave.iterations.of_wave().is_multiple_of(ITERATIONS_PER_YIELD) {
            return Some(Pause::Yield(location));
        }
        waits_for.map(|waits_for| Pause::Spinning { location, waits_for })
    }
}
