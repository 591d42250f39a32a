//! Lays the blocks of a function out in a row, and turns their exits into jumps.

use std::collections::HashMap;

use super::choice::{Region, region};
use super::{Decoder, mislayoutn};
use crate::base::error::Result;
use crate::kernel::{BlockId, Construct, Exit, Function, FunctionId, Location};
use crate::sim::choice::{Choice, Outcome};
use crate::sim::program::{Action, Cell, Home, Position, Slot};

/// Where the parts of one block went.
struct Placed {
    start: Position,
    exit: Position,
    /// The value that its exit goes by.
    decided: Option<Cell>,
    /// The choice that merges here, and the position of its [`Action::Merge`], which comes just before the block.
    merges: Option<(Region, Position)>,
}

impl Decoder<'_> {
    pub(super) fn function(&mut self, id: FunctionId) -> Result<()> {
        let function = &self.kernel.functions[id];
        let result = function.result.map(|value| self.slots(value)).transpose()?.unwrap_or_default();
        let iteration_starts = self.iteration_starts(function);
        // By merge block, each with its condition.
        let mut open_choices: HashMap<BlockId, (Region, Slot)> = HashMap::new();
        let mut placed = Vec::new();
        for (id, block) in (0..).map(BlockId).zip(&function.blocks) {
            let mut merges = None;
            if let Some((region, condition)) = open_choices.remove(&id) {
                let position = self.position();
                self.merge(&region, condition)?;
                merges = Some((region, position));
            }
            let start = self.position();
            if let Some(&at) = iteration_starts.get(&id) {
                self.at = at;
                self.emit(Action::Iterate);
            }
            block.instructions.iter().try_for_each(|instruction| self.instruction(instruction))?;
            self.at = block.at;
            if let Exit::Return(Some(value)) = block.exit {
                let returned = self.slots(value)?;
                self.emit(Action::Copy(result.iter().copied().zip(returned).collect()));
            }
            let decided = match block.exit {
                Exit::Branch { condition: value, .. } | Exit::Switch { selector: value, .. } => Some(self.cell(value)?),
                _ => None,
            };
            if let Some(condition) = decided
                && let Some(region) = region(self.kernel, function, id)
            {
                open_choices.entry(region.merge).or_insert((region, condition.low));
            }
            placed.push(Placed { start, exit: self.position(), decided, merges });
            self.emit(Action::End);
        }
        let end = self.position();
        for (index, own) in placed.iter().enumerate() {
            self.program.instructions[own.exit as usize].action = exit(function, BlockId::new(index), &placed, end);
        }
        Ok(())
    }

    /// The blocks at which an iteration is counted, each with the place of its loop.
    fn iteration_starts(&self, function: &Function) -> HashMap<BlockId, Location> {
        let mut starts = HashMap::new();
        for (id, block) in (0..).map(BlockId).zip(&function.blocks) {
            if let Some(Construct::Loop { .. }) = block.construct {
                starts.insert(function.iteration_start(id, &self.kernel.values), block.at);
            }
        }
        starts
    }

    fn merge(&mut self, region: &Region, condition: Slot) -> Result<()> {
        let mut outcomes = Vec::new();
        for &variable in &region.written {
            let Home::Local(first) = self.homes[variable.index()] else { return Err(mislayoutn()) };
            let alternatives = self.fresh(self.kernel.debug_info.variables[variable].layout.words());
            let follows_condition = region.copies_of_condition.contains(&variable);
            for (slot, alternative) in (first..).zip(alternatives) {
                outcomes.push(Outcome { slot, alternative, follows_condition });
            }
        }
        self.emit(Action::Merge { condition, outcomes });
        Ok(())
    }
}

/// The action for the exit of a block. A return jumps to `end`.
fn exit(function: &Function, id: BlockId, placed: &[Placed], end: Position) -> Action {
    let start = |target: &BlockId| match &placed[target.index()].merges {
        Some((region, merge)) if region.blocks.contains(&id) => *merge,
        _ => placed[target.index()].start,
    };
    let block = &function.blocks[id];
    match (&block.exit, placed[id.index()].decided) {
        (Exit::Branch { then, otherwise, .. }, Some(Cell { low: condition, .. })) => {
            let [then, otherwise] = [then, otherwise].map(start);
            if let Some(Construct::Selection { merge }) = block.construct
                && let Some(Placed { merges: Some((region, merge)), .. }) = placed.get(merge.index())
                && region.header == id
            {
                return Action::Choose(Choice { condition, then, otherwise, merge: *merge });
            }
            Action::Branch { condition, then, otherwise }
        }
        (Exit::Switch { default, cases, .. }, Some(selector)) => Action::Switch {
            selector,
            default: start(default),
            cases: cases.iter().map(|(value, target)| (*value, start(target))).collect(),
        },
        (Exit::Jump(target), _) => Action::Jump(start(target)),
        _ => Action::Jump(end),
    }
}
