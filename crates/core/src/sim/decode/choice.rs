//! Finds the branches that only choose a value. `interpreter::choice` says why they matter, and how they run.

use std::collections::BTreeSet;

use rspirv::spirv::Op;

use crate::analysis::Tracking;
use crate::kernel::{
    Block, BlockId, Construct, FrameId, Function, Instruction, Kernel, Operation, SiteKind, Space, Terminator, ValueId,
    VariableId,
};

/// The most blocks, instructions and words of temporaries that a choice may have, all counted together. A larger
/// selection is treated like any other branch.
const MAX_CHOICE_SIZE: usize = 1024;

/// A selection whose sides write only temporaries, and the locals of functions that they call. In a run that
/// [looks past branches](Tracking::looks_past_branches), they may write any local.
pub struct ChoiceRegion {
    /// The block that ends in the branch.
    pub header: BlockId,
    /// The block at which the sides meet.
    pub merge: BlockId,
    /// The header and the blocks of both sides.
    pub blocks: BTreeSet<BlockId>,
    /// The variables that either side may write.
    pub written: BTreeSet<VariableId>,
    /// The temporaries that hold the condition or its negation when the header branches.
    pub copies_of_condition: Vec<VariableId>,
}

/// The choice that starts at a block, if that block is the header of one.
pub fn find_choice(kernel: &Kernel, function: &Function, header: BlockId, tracking: Tracking) -> Option<ChoiceRegion> {
    let header_block = &function.blocks[header];
    let Some(Construct::Selection { merge }) = header_block.construct else { return None };
    let Terminator::Branch { condition, .. } = header_block.terminator else { return None };

    let mut effects = Effects { kernel, frames: Vec::new(), written: BTreeSet::new(), size: 0 };
    let mut blocks = BTreeSet::from([header]);
    let mut unvisited = header_block.terminator.targets();
    while let Some(id) = unvisited.pop() {
        let leaves_selection = id <= header || id > merge;
        if leaves_selection {
            return None;
        }
        if id == merge || !blocks.insert(id) {
            continue;
        }
        let block = &function.blocks[id];
        if matches!(block.terminator, Terminator::Return(_) | Terminator::Unreachable) || !effects.admit_block(block) {
            return None;
        }
        unvisited.extend(block.terminator.targets());
    }

    if !tracking.looks_past_branches() && !effects.written.iter().all(|&variable| effects.is_temporary(variable)) {
        return None;
    }
    let copies_of_condition = copies_of_condition(header_block, condition);
    Some(ChoiceRegion { header, merge, blocks, written: effects.written, copies_of_condition })
}

/// The variables that hold a branch's condition, or its negation, at the end of its `header`.
///
/// glslang makes `a || b` into `result = a; if (!a) result = b;`, where `result` stands for a phi. On the side that
/// skips the assignment, `result` is known to be true, even though `a` is undefined.
fn copies_of_condition(header: &Block, condition: ValueId) -> Vec<VariableId> {
    let mut equivalents = vec![condition];
    for instruction in &header.instructions {
        if let Operation::Compute { op: Op::LogicalNot, arguments, .. } = &instruction.operation
            && instruction.result == Some(condition)
        {
            equivalents.extend(arguments);
        }
    }

    let mut copies = Vec::new();
    for instruction in &header.instructions {
        match &instruction.operation {
            Operation::Store(place, value) => {
                copies.retain(|variable| *variable != place.access.variable);
                let is_whole_variable = place.access.path.is_empty();
                if is_whole_variable && equivalents.contains(value) {
                    copies.push(place.access.variable);
                }
            }
            // These may overwrite a copy without a store in this block.
            Operation::Call(..) | Operation::Declare(_) => copies.clear(),
            _ => {}
        }
    }
    copies
}

/// What the sides of a selection do, as far as they have been searched.
///
/// Each `admit_` method adds something to that, and returns whether the selection can still be a choice.
struct Effects<'k> {
    kernel: &'k Kernel,
    /// The calls that the sides make.
    frames: Vec<FrameId>,
    written: BTreeSet<VariableId>,
    /// What counts against [`MAX_CHOICE_SIZE`].
    size: usize,
}

impl Effects<'_> {
    /// A block is admitted if it has no loop, and changes nothing but locals.
    fn admit_block(&mut self, block: &Block) -> bool {
        let is_work = |instruction: &&Instruction| !matches!(instruction.operation, Operation::Show(..));
        self.size += 1 + block.instructions.iter().filter(is_work).count();
        if self.size > MAX_CHOICE_SIZE || matches!(block.construct, Some(Construct::Loop { .. })) {
            return false;
        }
        block.instructions.iter().all(|instruction| self.admit_instruction(instruction))
    }

    fn admit_instruction(&mut self, instruction: &Instruction) -> bool {
        let kernel = self.kernel;
        if let Some(site) = instruction.site
            && let SiteKind::Call(frame) = kernel.debug_info.sites[site].kind
        {
            self.frames.push(frame);
        }

        match &instruction.operation {
            Operation::Store(place, _) => self.admit_write(place.access.variable),
            Operation::Declare(variable) => self.admit_write(*variable),
            Operation::Call(callee, _) => kernel.functions[*callee].blocks.iter().all(|block| self.admit_block(block)),
            Operation::Atomic { .. } | Operation::Wave { .. } | Operation::Barrier(_) => false,
            Operation::Compute { .. }
            | Operation::Glsl(..)
            | Operation::BuiltIn(_)
            | Operation::Undefined
            | Operation::Load(_)
            | Operation::Length(_)
            | Operation::Sample(_)
            | Operation::Show(..)
            | Operation::Mark => true,
        }
    }

    fn admit_write(&mut self, id: VariableId) -> bool {
        let variable = &self.kernel.debug_info.variables[id];
        if variable.space != Space::Local {
            return false;
        }
        if self.written.insert(id) {
            self.size += variable.layout.words() as usize;
        }
        self.size <= MAX_CHOICE_SIZE
    }

    /// Whether the source has no local for it after the choice: the compiler made it up, or it belongs to a call within the choice.
    fn is_temporary(&self, id: VariableId) -> bool {
        let variable = &self.kernel.debug_info.variables[id];
        self.kernel.is_temporary(id) || variable.frame.is_some_and(|frame| self.frames.contains(&frame))
    }
}
