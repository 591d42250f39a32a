//! Finds the branches that only choose a value. `sim::choice` says how they run.

use std::collections::BTreeSet;

use rspirv::spirv::Op;

use crate::kernel::{
    Block, BlockId, Construct, Exit, FrameId, Function, Kernel, Operation, SiteKind, Space, ValueId, VariableId,
};

/// The most instructions and words of temporaries that a choice may have. A larger branch counts as any other.
const MAX_SIZE: usize = 1024;

/// A selection whose sides write only temporaries, and the locals of functions that they call.
pub struct Region {
    pub header: BlockId,
    pub merge: BlockId,
    /// The header and the blocks of both sides.
    pub blocks: BTreeSet<BlockId>,
    pub written: BTreeSet<VariableId>,
    /// The temporaries that hold the condition or its negation when the header branches.
    pub copies_of_condition: Vec<VariableId>,
}

struct Search<'k> {
    kernel: &'k Kernel,
    /// The calls that the sides make.
    frames: Vec<FrameId>,
    written: BTreeSet<VariableId>,
    size: usize,
}

/// The region that starts at a block, if it is the header of one.
pub fn region(kernel: &Kernel, function: &Function, header: BlockId) -> Option<Region> {
    let start = &function.blocks[header];
    let (Some(Construct::Selection { merge }), &Exit::Branch { condition, .. }) = (start.construct, &start.exit) else {
        return None;
    };
    let mut search = Search { kernel, frames: Vec::new(), written: BTreeSet::new(), size: 0 };
    let mut blocks = BTreeSet::from([header]);
    let mut open = start.exit.targets();
    while let Some(id) = open.pop() {
        if id <= header || id > merge {
            return None;
        }
        if id != merge && blocks.insert(id) {
            let block = &function.blocks[id];
            if matches!(block.exit, Exit::Return(_) | Exit::Unreachable) || !search.only_computes(block) {
                return None;
            }
            open.extend(block.exit.targets());
        }
    }
    // A named variable would be shown with the value of the side that was taken, as if that were defined.
    let is_temporary = |id: &VariableId| {
        let variable = &kernel.debug_info.variables[*id];
        variable.name.is_empty() || variable.frame.is_some_and(|frame| search.frames.contains(&frame))
    };
    if !search.written.iter().all(is_temporary) {
        return None;
    }
    let copies_of_condition = copies_of_condition(start, condition);
    Some(Region { header, merge, blocks, written: search.written, copies_of_condition })
}

/// glslang makes `a || b` into `result = a; if (!a) result = b;`, where `result` stands for a phi.
fn copies_of_condition(header: &Block, condition: ValueId) -> Vec<VariableId> {
    let mut related = vec![condition];
    for instruction in &header.instructions {
        if let Operation::Compute { op: Op::LogicalNot, arguments, .. } = &instruction.operation
            && instruction.result == Some(condition)
        {
            related.extend(arguments);
        }
    }
    let mut copies = Vec::new();
    for instruction in &header.instructions {
        match &instruction.operation {
            Operation::Store(place, value) => {
                copies.retain(|variable| *variable != place.access.variable);
                if related.contains(value) && place.access.path.is_empty() {
                    copies.push(place.access.variable);
                }
            }
            Operation::Call(..) | Operation::Declare(_) => copies.clear(),
            _ => {}
        }
    }
    copies
}

impl Search<'_> {
    /// The block has no loop, and no effect but on locals.
    fn only_computes(&mut self, block: &Block) -> bool {
        let kernel = self.kernel;
        self.size += 1 + block.instructions.len();
        if self.size > MAX_SIZE || matches!(block.construct, Some(Construct::Loop { .. })) {
            return false;
        }
        block.instructions.iter().all(|instruction| {
            if let Some(site) = instruction.site
                && let SiteKind::Call(frame) = kernel.debug_info.sites[site].kind
            {
                self.frames.push(frame);
            }
            match &instruction.operation {
                Operation::Store(place, _) => self.note_write(place.access.variable),
                Operation::Declare(variable) => self.note_write(*variable),
                Operation::Call(callee, _) => {
                    kernel.functions[*callee].blocks.iter().all(|block| self.only_computes(block))
                }
                Operation::Atomic { .. } | Operation::Wave { .. } | Operation::Barrier(_) => false,
                Operation::Compute { .. }
                | Operation::Glsl(..)
                | Operation::BuiltIn(_)
                | Operation::Undefined
                | Operation::Load(_)
                | Operation::Length(_)
                | Operation::Mark => true,
            }
        })
    }

    /// Returns whether a choice may write the variable.
    fn note_write(&mut self, id: VariableId) -> bool {
        let variable = &self.kernel.debug_info.variables[id];
        if variable.space != Space::Local {
            return false;
        }
        if self.written.insert(id) {
            self.size += variable.layout.words() as usize;
        }
        self.size <= MAX_SIZE
    }
}
