//! Where the iterations of a loop are counted, so that both engines meet `--max-iterations` at the same point.
//!
//! An iteration is one run of a loop's body. SPIR-V does not say where the body starts, so that is told from the first
//! test that can leave the loop:
//!
//! ```text
//! for, while:  header → test → BODY → header       counted after the test, which runs once more than the body
//! do-while:    HEADER → body → test → header       counted at the header, since no work follows the test
//! ```

use super::{Block, BlockId, Construct, Exit, Function, Operation, Value};

/// A branch that leaves a loop on one side.
struct ExitTest {
    block: BlockId,
    /// The side that stays in the loop.
    stays: BlockId,
}

impl Function {
    /// The block that runs once in each iteration of the loop with this header. Every way round the loop passes it.
    pub fn iteration_start(&self, header: BlockId, values: &[Value]) -> BlockId {
        let Some(Construct::Loop { merge, .. }) = self.blocks[header].construct else {
            return header;
        };
        let Some(back_edge) = self.back_edge(header, merge) else {
            return header;
        };
        let Some(test) = self.first_exit_test(header, merge, values) else {
            return header;
        };
        let skips_test = |target: &BlockId| *target == header || test.block < *target && *target < merge;
        let before_test = &self.blocks[header.index()..test.block.index()];
        let can_skip_test = before_test.iter().any(|block| block.exit.targets().iter().any(skips_test));
        if can_skip_test || self.repeats_without_work(test.stays, header) {
            return header;
        }
        // The header of an inner loop runs more than once in an iteration.
        if self.is_loop_header(test.stays) {
            return back_edge;
        }
        test.stays
    }

    fn is_loop_header(&self, block: BlockId) -> bool {
        matches!(self.blocks[block].construct, Some(Construct::Loop { .. }))
    }

    /// The one block that goes back to the header. `None` where a corrupt module has other ways back into the loop.
    fn back_edge(&self, header: BlockId, merge: BlockId) -> Option<BlockId> {
        let mut found = None;
        for (index, block) in self.blocks.iter().enumerate().skip(header.index()) {
            let source = BlockId::new(index);
            for target in block.exit.targets() {
                if source >= merge && (header..merge).contains(&target) {
                    return None;
                }
                if target == header && found.replace(source).is_some() {
                    return None;
                }
            }
        }
        found
    }

    fn first_exit_test(&self, header: BlockId, merge: BlockId, values: &[Value]) -> Option<ExitTest> {
        let mut block = header;
        while block < merge {
            // A test inside an inner loop is that loop's own.
            if let Some(Construct::Loop { merge: inner_merge, .. }) = self.blocks[block].construct
                && block != header
                && inner_merge > block
            {
                block = inner_merge;
                continue;
            }
            if let Exit::Branch { condition, then, otherwise } = self.blocks[block].exit
                && values[condition.index()].constant.is_none()
            {
                if self.leaves_loop(then, merge) {
                    return Some(ExitTest { block, stays: otherwise });
                }
                if self.leaves_loop(otherwise, merge) {
                    return Some(ExitTest { block, stays: then });
                }
            }
            block = BlockId(block.0 + 1);
        }
        None
    }

    /// Whether jumps alone lead from a block out of the loop.
    fn leaves_loop(&self, mut block: BlockId, merge: BlockId) -> bool {
        while block < merge {
            match self.blocks[block].exit {
                _ if self.is_loop_header(block) => return false,
                Exit::Jump(target) if target > block => block = target,
                Exit::Return(_) => return true,
                _ => return false,
            }
        }
        true
    }

    /// Whether jumps alone lead from a block back to the header, with no work on the way.
    fn repeats_without_work(&self, mut block: BlockId, header: BlockId) -> bool {
        while block != header {
            match self.blocks[block].exit {
                Exit::Jump(target) if is_idle(&self.blocks[block]) && (target > block || target == header) => {
                    block = target;
                }
                _ => return false,
            }
        }
        true
    }
}

/// The block does no more than copy a compiler's temporaries, as it does to carry values into the next iteration.
fn is_idle(block: &Block) -> bool {
    block.instructions.iter().all(|instruction| {
        instruction.site.is_none() && matches!(instruction.operation, Operation::Load(_) | Operation::Store(..))
    })
}
