//! Puts a function's blocks in structured order.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use rspirv::spirv::{Op, Word};

use super::module::{Module, Operands, RawFunction, malformed};
use crate::base::error::Result;

pub struct RawBlock {
    pub label: Word,
    /// Ends with the terminator.
    pub range: Range<usize>,
    pub merge: Option<Word>,
    pub continuing: Option<Word>,
    pub successors: Vec<Word>,
    /// Otherwise only a merge instruction names it.
    pub reachable: bool,
}

fn raw_block(module: &Module, label: Word, range: Range<usize>) -> Result<RawBlock> {
    let instructions = &module.instructions[range.clone()];
    let exit = instructions.last().ok_or_else(|| malformed("a block has no end"))?;
    let header = instructions.iter().rfind(|i| matches!(i.op(), Op::SelectionMerge | Op::LoopMerge));
    let mut successors: Vec<Word> = exit.operands.iter().filter_map(|operand| operand.id_ref_any()).collect();
    match exit.op() {
        Op::Branch => {}
        Op::BranchConditional => drop(successors.remove(0)),
        Op::Switch => {
            successors.remove(0);
            successors.rotate_left(1);
        }
        _ => successors.clear(),
    }
    let (merge, continuing) = (header.and_then(|i| i.id(0).ok()), header.and_then(|i| i.id(1).ok()));
    Ok(RawBlock { label, range, merge, continuing, successors, reachable: false })
}

/// Labels in the order in which a depth-first walk leaves them.
fn postorder(
    blocks: &HashMap<Word, RawBlock>,
    entry: Word,
    next: impl Fn(&RawBlock) -> Vec<Word>,
) -> Result<Vec<Word>> {
    let (mut order, mut seen) = (Vec::new(), HashSet::new());
    let mut stack = vec![(entry, false)];
    while let Some((label, done)) = stack.pop() {
        if done {
            order.push(label);
        } else if seen.insert(label) {
            let block = blocks.get(&label).ok_or_else(|| malformed("a branch leaves its function"))?;
            stack.push((label, true));
            stack.extend(next(block).into_iter().map(|label| (label, false)));
        }
    }
    Ok(order)
}

pub fn structured(module: &Module, function: &RawFunction) -> Result<Vec<RawBlock>> {
    let entry = function.blocks.first().ok_or_else(|| malformed("a function has no body"))?.0;
    let read = |(label, range): &(Word, Range<usize>)| Ok((*label, raw_block(module, *label, range.clone())?));
    let mut blocks: HashMap<Word, RawBlock> = function.blocks.iter().map(read).collect::<Result<_>>()?;
    let reachable: HashSet<Word> = postorder(&blocks, entry, |block| block.successors.clone())?.into_iter().collect();
    blocks.values_mut().for_each(|block| block.reachable = reachable.contains(&block.label));
    // What the walk enters first comes last.
    let next = |block: &RawBlock| {
        let all = block.successors.iter().chain(&block.continuing).chain(&block.merge);
        all.copied().filter(|_| block.reachable).collect()
    };
    Ok(postorder(&blocks, entry, next)?.iter().rev().filter_map(|label| blocks.remove(label)).collect())
}
