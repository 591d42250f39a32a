//! Runs the branches that only choose a value, such as those that compilers make of `a || b`, `a && b` and `a ? b : c`.
//!
//! An undefined condition is a finding at any other branch. But in `shuffled > 0 || lane == 0`, lane 0 gets `true`
//! whatever `shuffled` holds, and it should not matter whether the compiler made a select or a branch of that.
//!
//! So such a branch is treated like a select. Lanes with an undefined condition first try the side that they will not
//! take, with no steps and no checks, and keep what it would have written. Then they take their real side. Once the
//! sides have merged, the bits on which both agree are defined, and the rest are undefined. So `undefined || true` is
//! true, while `undefined || false` is undefined, and is reported if it reaches a taint sink.

use super::Interpreter;
use crate::analysis::TaintSink;
use crate::kernel::Location;
use crate::sim::program::{Action, Choice, ChosenWord, Instruction, MemoryAction, Merge, Position, Register};
use crate::values::lanes::LaneMask;

/// Whether a side that is not taken could be run all the same.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Trial {
    Completed,
    /// Running on would have made a finding, about something that the kernel never does.
    Abandoned,
}

impl Interpreter<'_, '_> {
    /// Runs the branch of a choice. An undefined condition is a finding only if the other side cannot be tried.
    #[inline]
    pub(super) fn choose(&mut self, choice: Choice, location: Location) {
        let condition = choice.branch.condition;
        if self.wave.registers.any_undefined([condition]) && self.try_untaken_sides(choice) == Trial::Abandoned {
            self.check_taint_sink(TaintSink::Branch, Register::word(condition), LaneMask::ALL, location);
        }
        self.follow_branch(choice.branch);
    }

    /// Ends a choice. Where its condition was undefined, so is every bit that the other side would have set differently.
    #[inline]
    pub(super) fn merge_choice(&mut self, merge: &Merge) {
        let registers = &mut self.wave.registers;
        if registers.any_undefined([merge.condition]) {
            for word in &merge.words {
                registers.taint_disagreement(word.slot, merge.condition, word.slot, word.alternative);
            }
        }
        // Lanes that went round the whole choice may be parked at the next instruction. The jump picks them up.
        self.jump(self.wave.positions.active);
    }

    /// Fills in the alternative of each chosen word, in the lanes whose condition is undefined.
    #[cold]
    #[inline(never)]
    fn try_untaken_sides(&mut self, choice: Choice) -> Trial {
        let Action::Merge(merge) = &self.pass.plan.program.instructions[choice.merge as usize].action else {
            return Trial::Abandoned;
        };
        let branch = choice.branch;
        let undefined = self.wave.registers.undefined_in_slot(branch.condition);
        let taken = self.wave.registers.true_lanes(branch.condition);

        let real_active = self.wave.registers.active;
        let real_positions = std::mem::take(&mut self.wave.positions);
        let else_trial = self.try_side(undefined & taken, branch.otherwise, choice.merge, merge);
        let then_trial = self.try_side(undefined & !taken, branch.then, choice.merge, merge);
        self.wave.registers.active = real_active;
        self.wave.positions = real_positions;

        if else_trial == Trial::Completed { then_trial } else { Trial::Abandoned }
    }

    /// Runs `lanes` from `start` to `end`, and leaves what they wrote in the alternatives of the chosen words.
    fn try_side(&mut self, lanes: LaneMask, start: Position, end: Position, merge: &Merge) -> Trial {
        if lanes.is_empty() {
            return Trial::Completed;
        }
        self.wave.registers.active = lanes;
        for word in &merge.words {
            self.prepare_for_trial(word);
        }

        let trial = self.run_unobserved(start, end);

        let registers = &mut self.wave.registers;
        for word in &merge.words {
            // This restores the real value, and keeps the tried one as the alternative.
            registers.swap(word.slot, word.alternative, lanes);
            if trial == Trial::Abandoned {
                registers.spread_taints(word.alternative, merge.condition, lanes);
            }
        }
        trial
    }

    /// Saves the real value of a word in its alternative, and gives it the value that it has on the other side.
    fn prepare_for_trial(&mut self, word: &ChosenWord) {
        let registers = &mut self.wave.registers;
        let lanes = registers.active;
        if word.follows_condition {
            // Within either side the condition is known, and so is a copy of it.
            registers.mark_defined(word.slot, lanes);
        }
        registers.copy(word.alternative, word.slot);
        if word.follows_condition {
            for lane in lanes.lanes() {
                registers.row_mut(word.slot)[lane.index()] ^= 1;
            }
        }
    }

    /// Runs the active lanes from `start` to `end`, and makes no steps.
    fn run_unobserved(&mut self, start: Position, end: Position) -> Trial {
        let program = self.pass.plan.program;
        self.wave.positions.restart_at(start);
        while self.wave.positions.active != end {
            let instruction = &program.instructions[self.wave.positions.active as usize];
            self.wave.positions.active += 1;
            if self.execute_unobserved(instruction) == Trial::Abandoned {
                return Trial::Abandoned;
            }
        }
        Trial::Completed
    }

    /// Runs one instruction, unless that would make a finding or end the wave's turn.
    fn execute_unobserved(&mut self, instruction: &Instruction) -> Trial {
        let registers = &self.wave.registers;
        match &instruction.action {
            Action::Load(action) | Action::Store(action) if !self.has_valid_indices(action) => return Trial::Abandoned,
            Action::Branch(branch) if !registers.is_defined(Register::word(branch.condition)) => {
                return Trial::Abandoned;
            }
            Action::Switch(switch) if !registers.is_defined(switch.selector) => return Trial::Abandoned,
            // With no site, an access is not checked for races.
            Action::Load(action) => self.load(action, instruction.location, None),
            Action::Store(action) => self.store(action, instruction.location, None),
            Action::Choose(inner) => {
                if self.try_untaken_sides(*inner) == Trial::Abandoned {
                    return Trial::Abandoned;
                }
                self.follow_branch(inner.branch);
            }
            _ => {
                if self.execute(instruction).is_some() {
                    return Trial::Abandoned;
                }
            }
        }
        Trial::Completed
    }

    /// Whether every index of an access is defined and within its array, in all active lanes.
    fn has_valid_indices(&self, action: &MemoryAction) -> bool {
        let registers = &self.wave.registers;
        for (&slot, bound) in action.indices.iter().zip(&action.access.bounds) {
            let len = bound.len.unwrap_or_else(|| self.pass.checks.tail_len(action.access.variable));
            let indices = registers.row(slot);
            let in_bounds = registers.active.lanes().all(|lane| indices[lane.index()] < len);
            if !in_bounds || !registers.is_defined(Register::word(slot)) {
                return false;
            }
        }
        true
    }
}
