//! Lays the blocks of a function out one after another, and turns their exits into jumps.
//!
//! Most jumps go forward, to a block that has no position yet. So each exit first gets a placeholder, which is
//! replaced once all blocks of the function have been placed.

use std::collections::HashMap;

use super::Decoder;
use super::choice::{ChoiceRegion, find_choice};
use crate::base::error::Result;
use crate::kernel::{Block, BlockId, Construct, Function, FunctionId, Location, Terminator};
use crate::sim::program::{
    Action, Branch, Case, Choice, ChosenWord, Merge, Position, Register, Slot, SlotCopy, Switch,
};

/// Where the parts of one block went.
struct PlacedBlock {
    start: Position,
    /// The position of the placeholder for its exit.
    exit: Position,
    /// The condition of its branch, or the selector of its switch.
    selector: Option<Register>,
    /// The choice whose sides meet at this block, if there is one.
    merged_choice: Option<MergedChoice>,
}

/// A choice whose header has been decoded, and whose merge block is still to come.
struct OpenChoice {
    region: ChoiceRegion,
    condition: Slot,
}

/// A choice that has been decoded to its end.
struct MergedChoice {
    region: ChoiceRegion,
    /// The position of its [`Action::Merge`], which comes just before the merge block.
    position: Position,
}

impl Decoder<'_> {
    pub(super) fn decode_function(&mut self, id: FunctionId) -> Result<()> {
        let function = &self.kernel.functions[id];
        let result_slots = match function.result {
            Some(result) => self.slots_of(result)?,
            None => Vec::new(),
        };
        let iteration_starts = self.iteration_starts(function);

        let mut open_choices_by_merge: HashMap<BlockId, OpenChoice> = HashMap::new();
        let mut placed = Vec::new();
        for (index, block) in function.blocks.iter().enumerate() {
            let id = BlockId::new(index);
            let merged_choice = match open_choices_by_merge.remove(&id) {
                Some(choice) => Some(self.emit_merge(choice)?),
                None => None,
            };

            let start = self.next_position();
            if let Some(&loop_location) = iteration_starts.get(&id) {
                self.location = loop_location;
                self.emit(Action::Iterate);
            }
            let selector = self.decode_block(block, &result_slots)?;
            placed.push(PlacedBlock { start, exit: self.next_position(), selector, merged_choice });
            // This is the placeholder for the exit.
            self.emit(Action::End);

            if let Some(condition) = selector
                && let Some(region) = find_choice(self.kernel, function, id, self.program.tracking)
            {
                open_choices_by_merge.entry(region.merge).or_insert(OpenChoice { region, condition: condition.low });
            }
        }

        let placed = PlacedFunction { function, blocks: placed, end: self.next_position() };
        for (index, block) in placed.blocks.iter().enumerate() {
            self.program.instructions[block.exit as usize].action = placed.exit_action(BlockId::new(index));
        }
        Ok(())
    }

    /// The blocks at which an iteration is counted, each with the location of its loop.
    fn iteration_starts(&self, function: &Function) -> HashMap<BlockId, Location> {
        let mut starts = HashMap::new();
        for (index, block) in function.blocks.iter().enumerate() {
            if let Some(Construct::Loop { .. }) = block.construct {
                starts.insert(function.iteration_start(BlockId::new(index), self.kernel), block.at);
            }
        }
        starts
    }

    /// Decodes all of a block but the jump at its end. Returns the value that decides that jump, if there is one.
    ///
    /// A returned value is copied to `result_slots`.
    fn decode_block(&mut self, block: &Block, result_slots: &[Slot]) -> Result<Option<Register>> {
        for instruction in &block.instructions {
            self.decode_instruction(instruction)?;
        }

        self.location = block.at;
        match block.terminator {
            Terminator::Branch { condition: value, .. } | Terminator::Switch { selector: value, .. } => {
                Ok(Some(self.scalar_operand(value)?))
            }
            Terminator::Return(Some(value)) => {
                let returned = self.slots_of(value)?;
                let copies = result_slots.iter().zip(returned).map(|(&target, source)| SlotCopy { target, source });
                self.emit(Action::Copy(copies.collect()));
                Ok(None)
            }
            Terminator::Jump(_) | Terminator::Return(None) | Terminator::Unreachable => Ok(None),
        }
    }

    /// Appends the end of a choice, with a slot for the alternative of each word that its sides may write.
    fn emit_merge(&mut self, choice: OpenChoice) -> Result<MergedChoice> {
        let OpenChoice { region, condition } = choice;
        let mut words = Vec::new();
        for &variable in &region.written {
            let follows_condition = region.copies_of_condition.contains(&variable);
            for slot in self.slots_of_local(variable)? {
                words.push(ChosenWord { slot, alternative: self.new_slot(), follows_condition });
            }
        }

        let position = self.next_position();
        self.emit(Action::Merge(Merge { condition, words }));
        Ok(MergedChoice { region, position })
    }
}

/// A function whose blocks all have their positions.
struct PlacedFunction<'a> {
    function: &'a Function,
    blocks: Vec<PlacedBlock>,
    /// The position after the last block. A return jumps there.
    end: Position,
}

impl PlacedFunction<'_> {
    /// The action for the exit of a block.
    fn exit_action(&self, id: BlockId) -> Action {
        let exit = &self.function.blocks[id].terminator;
        match (exit, self.blocks[id.index()].selector) {
            (&Terminator::Branch { then, otherwise, .. }, Some(condition)) => {
                let branch = Branch {
                    condition: condition.low,
                    then: self.jump_target(id, then),
                    otherwise: self.jump_target(id, otherwise),
                };
                match self.choice_headed_by(id) {
                    Some(choice) => Action::Choose(Choice { branch, merge: choice.position }),
                    None => Action::Branch(branch),
                }
            }
            (&Terminator::Switch { default, .. }, Some(selector)) => {
                let cases =
                    exit.cases().map(|case| Case { value: case.literal, target: self.jump_target(id, case.target) });
                let switch = Switch { selector, cases: cases.collect(), default: self.jump_target(id, default) };
                Action::Switch(Box::new(switch))
            }
            (&Terminator::Jump(target), _) => Action::Jump(self.jump_target(id, target)),
            _ => Action::Jump(self.end),
        }
    }

    /// Where a jump between two blocks lands. A jump that leaves a choice goes through its [`Action::Merge`].
    fn jump_target(&self, from: BlockId, to: BlockId) -> Position {
        let target = &self.blocks[to.index()];
        match &target.merged_choice {
            Some(choice) if choice.region.blocks.contains(&from) => choice.position,
            _ => target.start,
        }
    }

    /// The choice that starts with the branch of this block, if it is one.
    fn choice_headed_by(&self, id: BlockId) -> Option<&MergedChoice> {
        let Some(Construct::Selection { merge }) = self.function.blocks[id].construct else { return None };
        let choice = self.blocks.get(merge.index())?.merged_choice.as_ref()?;
        if choice.region.header == id { Some(choice) } else { None }
    }
}
