//! Where the iterations of a loop are counted, so that both engines meet `--max-iterations` at the same point.
//!
//! An iteration is one run of a loop's body. SPIR-V does not say where the body starts, so that is inferred from the
//! first test that can leave the loop:
//!
//! ```text
//! for, while:  header → test → BODY → header       counted after the test, which runs once more than the body
//! do-while:    HEADER → body → test → header       counted at the header, since no work follows the test
//! ```

use super::Kernel;
use super::code::{Block, BlockId, Construct, Function, Operation, Terminator, Value};

/// A branch that leaves a loop on one side.
struct ExitTest {
    block: BlockId,
    /// The side that stays in the loop.
    stays: BlockId,
}

impl Function {
    /// The block that runs once in each iteration of the loop with this header. Every way round the loop passes it.
    ///
    /// The header itself always qualifies, so it is the answer for any loop of an unusual form.
    pub fn iteration_start(&self, header: BlockId, kernel: &Kernel) -> BlockId {
        let Some(Construct::Loop { merge, .. }) = self.blocks[header].construct else {
            return header;
        };
        let Some(back_edge) = self.back_edge(header, merge) else {
            return header;
        };
        let Some(test) = self.first_exit_test(header, merge, &kernel.values) else {
            return header;
        };
        if self.can_skip(test.block, header, merge) || self.repeats_without_work(test.stays, header, kernel) {
            return header;
        }
        // The header of an inner loop runs more than once in an iteration.
        if self.blocks[test.stays].is_loop_header() {
            return back_edge;
        }
        test.stays
    }

    /// Whether some way round a loop jumps past the block of its exit test.
    fn can_skip(&self, test: BlockId, header: BlockId, merge: BlockId) -> bool {
        let before_test = &self.blocks[header.index()..test.index()];
        let mut targets = before_test.iter().flat_map(|block| block.terminator.targets());
        targets.any(|target| target == header || (test < target && target < merge))
    }

    /// The one block that goes back to the header, or `None` if a corrupt module has other ways back into the loop.
    fn back_edge(&self, header: BlockId, merge: BlockId) -> Option<BlockId> {
        let mut found = None;
        for (index, block) in self.blocks.iter().enumerate().skip(header.index()) {
            let source = BlockId::new(index);
            for target in block.terminator.targets() {
                let reenters_loop = source >= merge && (header..merge).contains(&target);
                let is_second_back_edge = target == header && found.is_some();
                if reenters_loop || is_second_back_edge {
                    return None;
                }
                if target == header {
                    found = Some(source);
                }
            }
        }
        found
    }

    /// The first branch that can leave the loop. One whose condition is a constant tests nothing.
    fn first_exit_test(&self, header: BlockId, merge: BlockId, values: &[Value]) -> Option<ExitTest> {
        let mut block = header;
        while block < merge {
            // A test inside an inner loop belongs to that loop.
            if let Some(Construct::Loop { merge: inner_merge, .. }) = self.blocks[block].construct
                && block != header
                && inner_merge > block
            {
                block = inner_merge;
                continue;
            }
            if let Terminator::Branch { condition, then, otherwise } = self.blocks[block].terminator
                && values[condition.index()].constant.is_none()
            {
                if self.leaves_loop(then, merge) {
                    return Some(ExitTest { block, stays: otherwise });
                }
                if self.leaves_loop(otherwise, merge) {
                    return Some(ExitTest { block, stays: then });
                }
            }
            block = BlockId::new(block.index() + 1);
        }
        None
    }

    /// Whether jumps alone lead from a block out of the loop.
    fn leaves_loop(&self, mut block: BlockId, merge: BlockId) -> bool {
        while block < merge {
            if self.blocks[block].is_loop_header() {
                return false;
            }
            match self.blocks[block].terminator {
                Terminator::Jump(target) if target > block => block = target,
                Terminator::Return(_) => return true,
                _ => return false,
            }
        }
        true
    }

    /// Whether jumps alone lead from a block back to the header, with no work on the way.
    fn repeats_without_work(&self, mut block: BlockId, header: BlockId, kernel: &Kernel) -> bool {
        while block != header {
            match self.blocks[block].terminator {
                Terminator::Jump(target)
                    if is_idle(&self.blocks[block], kernel) && (target > block || target == header) =>
                {
                    block = target;
                }
                _ => return false,
            }
        }
        true
    }
}

/// Whether a block only copies a compiler's temporaries, as it does to carry values into the next iteration.
fn is_idle(block: &Block, kernel: &Kernel) -> bool {
    block.instructions.iter().all(|instruction| match &instruction.operation {
        Operation::Load(_) => instruction.site.is_none(),
        Operation::Store(place, _) => kernel.is_temporary(place.access.variable),
        Operation::Show(..) => true,
        _ => false,
    })
}
