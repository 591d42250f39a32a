//! Numbers the blocks that a function will have in the kernel, before any of them is read.
//!
//! Most blocks of the module become one block. The header of a loop is split, so that the engines can count on a loop
//! having an empty header, and a continue block that is separate from it:
//!
//! ```text
//! header     empty; declares the loop, and jumps to the next block
//! code       the instructions and the terminator of the module's block
//! continue   only if the header was its own continue target; jumps back to the header
//! merge      only if the terminator branches two ways into the body; the unreachable merge block of that selection
//! ```

use std::collections::HashMap;

use rspirv::spirv::Word;

use super::errors::malformed;
use super::order::RawBlock;
use crate::base::error::Result;
use crate::kernel::BlockId;

/// The blocks of the kernel that each block of one function becomes.
pub(super) struct BlockPlan {
    by_label: HashMap<Word, PlannedBlock>,
}

/// The blocks that one block of the module becomes.
#[derive(Clone, Copy)]
pub(super) struct PlannedBlock {
    /// Where a branch to it goes.
    pub first: BlockId,
    /// The block that gets its instructions. It differs from `first` only for the header of a loop.
    pub code: BlockId,
    pub added_continue: Option<BlockId>,
    pub added_merge: Option<BlockId>,
}

impl BlockPlan {
    /// Plans the blocks of a function, which must be in structured order.
    pub fn new(order: &[RawBlock]) -> Self {
        let mut count = 0;
        let mut next_id = || {
            count += 1;
            BlockId::new(count - 1)
        };

        let mut by_label = HashMap::new();
        for block in order {
            let first = next_id();
            let mut planned = PlannedBlock { first, code: first, added_continue: None, added_merge: None };
            if block.is_loop_header() {
                planned.code = next_id();
                if block.continue_target == Some(block.label) {
                    planned.added_continue = Some(next_id());
                }
                if branches_two_ways_into_body(block) {
                    planned.added_merge = Some(next_id());
                }
            }
            by_label.insert(block.label, planned);
        }
        Self { by_label }
    }

    pub fn block(&self, label: Word) -> Result<PlannedBlock> {
        self.by_label.get(&label).copied().ok_or_else(|| malformed("a branch leaves its function"))
    }

    /// Where a branch from one block to a label goes. A loop of one block goes round through its added continue block.
    pub fn branch_target(&self, from: &RawBlock, label: Word) -> Result<BlockId> {
        let target = self.block(label)?;
        match target.added_continue {
            Some(added_continue) if label == from.label => Ok(added_continue),
            _ => Ok(target.first),
        }
    }
}

fn branches_two_ways_into_body(header: &RawBlock) -> bool {
    let is_in_body = |label: Word| Some(label) != header.merge && Some(label) != header.continue_target;
    header.successors.iter().filter(|&&label| is_in_body(label)).count() > 1
}
