//! Branches that only choose a value, such as those that compilers make of `a || b`, `a && b` and `a ? b : c`.
//!
//! Where such a branch has an undefined condition, it is treated like a select. The lanes first try the side that they
//! will not take, with no steps and no checks. Once the sides have merged, the bits on which both agree are defined, and
//! the rest are undefined. So `undefined || true` is true, and `undefined || false` is reported where it comes to matter.

use super::program::{Action, Cell, Instruction, Position, Slot, Transfer};
use super::runner::Runner;
use crate::analysis::Use;
use crate::kernel::Location;
use crate::values::lanes::LaneMask;

/// A branch whose sides change nothing but temporaries.
#[derive(Clone, Copy)]
pub struct Choice {
    pub condition: Slot,
    pub then: Position,
    pub otherwise: Position,
    /// Of the [`Action::Merge`] that both sides lead to.
    pub merge: Position,
}

/// A word that a side of a choice may write.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub slot: Slot,
    /// What the side that was not taken would have left in it.
    pub alternative: Slot,
    /// At the branch it holds the condition or its negation, so each side knows its value.
    pub follows_condition: bool,
}

impl Runner<'_, '_> {
    #[inline]
    pub fn choose(&mut self, choice: Choice, place: Location) {
        if self.wave.registers.any_undefined([choice.condition]) && !self.try_other_sides(choice) {
            self.matters(Cell::word(choice.condition), Use::Branch, place, LaneMask::ALL);
        }
        self.split(choice.condition, choice.then, choice.otherwise);
    }

    #[inline]
    pub fn merge(&mut self, condition: Slot, outcomes: &[Outcome]) {
        let registers = &mut self.wave.registers;
        if registers.any_undefined([condition]) {
            for outcome in outcomes {
                registers.mark_disagreement(outcome.slot, [outcome.slot, outcome.alternative], condition);
            }
        }
        // Lanes that went round the branch may be waiting at the next instruction.
        self.jump(self.wave.paths.position);
    }

    /// Fills in the alternatives for the lanes whose condition is undefined. Returns false if a side could not be tried.
    #[cold]
    #[inline(never)]
    fn try_other_sides(&mut self, choice: Choice) -> bool {
        let Action::Merge { outcomes, .. } = &self.world.program.instructions[choice.merge as usize].action else {
            return false;
        };
        let active = self.wave.registers.active;
        let undefined = self.wave.registers.undefined_in(Cell::word(choice.condition));
        let taken = self.wave.registers.truths(choice.condition);
        let paths = std::mem::take(&mut self.wave.paths);
        let mut tried_all = true;
        for (lanes, start) in [(undefined & taken, choice.otherwise), (undefined & !taken, choice.then)] {
            if lanes.is_empty() {
                continue;
            }
            self.wave.registers.active = lanes;
            for outcome in outcomes {
                let registers = &mut self.wave.registers;
                if outcome.follows_condition {
                    registers.define(outcome.slot, lanes);
                }
                // The alternative keeps the present value until the side has been tried.
                registers.copy(outcome.alternative, outcome.slot);
                if outcome.follows_condition {
                    lanes.lanes().for_each(|lane| registers.row_mut(outcome.slot)[lane.index()] ^= 1);
                }
            }
            let tried = self.try_side(start, choice.merge);
            let registers = &mut self.wave.registers;
            for outcome in outcomes {
                registers.swap(outcome.slot, outcome.alternative, lanes);
                if !tried {
                    registers.taint(outcome.alternative, choice.condition, lanes);
                }
            }
            tried_all &= tried;
        }
        self.wave.paths = paths;
        self.wave.registers.active = active;
        tried_all
    }

    /// Runs the active lanes from `start` to `merge`. Gives up where running on would make a finding.
    fn try_side(&mut self, start: Position, merge: Position) -> bool {
        let program = self.world.program;
        self.wave.paths.restart();
        self.wave.paths.position = start;
        while self.wave.paths.position != merge {
            let instruction = &program.instructions[self.wave.paths.position as usize];
            self.wave.paths.position += 1;
            // With no site, an access is not checked for races.
            let unseen = Instruction { action: Action::Nothing, at: instruction.at, site: None };
            match &instruction.action {
                Action::Load(transfer) | Action::Store(transfer) if !self.is_in_bounds(transfer) => return false,
                Action::Load(transfer) => self.load(transfer, &unseen),
                Action::Store(transfer) => self.store(transfer, &unseen),
                Action::Branch { condition, .. } if self.is_undefined(Cell::word(*condition)) => return false,
                Action::Switch { selector, .. } if self.is_undefined(*selector) => return false,
                &Action::Choose(inner) => {
                    if !self.try_other_sides(inner) {
                        return false;
                    }
                    self.split(inner.condition, inner.then, inner.otherwise);
                }
                _ => {
                    if self.execute(instruction).is_some() {
                        return false;
                    }
                }
            }
        }
        true
    }

    fn is_undefined(&self, cell: Cell) -> bool {
        !self.wave.registers.undefined_in(cell).is_empty()
    }

    /// Whether every index of an access is defined and within its array, in all active lanes.
    fn is_in_bounds(&self, transfer: &Transfer) -> bool {
        let registers = &self.wave.registers;
        let tail_len = self.world.checks.tail_lens[transfer.access.variable.index()];
        transfer.indices.iter().zip(&transfer.access.bounds).all(|(&slot, bound)| {
            let len = bound.len.unwrap_or(tail_len);
            !self.is_undefined(Cell::word(slot))
                && registers.active.lanes().all(|lane| registers.row(slot)[lane.index()] < len)
        })
    }
}
