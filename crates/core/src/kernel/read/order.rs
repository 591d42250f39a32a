//! Puts a function's blocks in structured order.
//!
//! That is a reverse postorder in which a header counts its merge block and its continue target as successors, and the
//! walk enters those first. So all of a construct comes before its merge block, and the body of a loop before its
//! continue block, in whatever order the compiler wrote them.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Op, Word};

use super::errors::malformed;
use super::module::{BlockSpan, Module, RawFunction};
use super::operands::Operands;
use crate::base::error::Result;

/// A block of the module, with its edges in the control-flow graph. Other blocks are named by their labels.
pub(super) struct RawBlock {
    pub label: Word,
    /// The positions of its instructions, the last of which is its terminator.
    pub positions: Range<usize>,
    /// Its merge block, if it is the header of a selection or a loop.
    pub merge: Option<Word>,
    /// Its continue target, if it is the header of a loop.
    pub continue_target: Option<Word>,
    pub successors: Vec<Word>,
    /// An unreachable block is kept only if a merge instruction names it.
    pub is_reachable: bool,
}

impl RawBlock {
    fn read(module: &Module, span: &BlockSpan) -> Result<Self> {
        let instructions = &module.instructions[span.positions.clone()];
        let terminator = instructions.last().ok_or_else(|| malformed("a block has no end"))?;
        let merge = instructions.iter().rfind(|found| matches!(found.op(), Op::SelectionMerge | Op::LoopMerge));
        Ok(Self {
            label: span.label,
            positions: span.positions.clone(),
            merge: merge.and_then(|instruction| instruction.optional_id(0)),
            continue_target: merge.and_then(|instruction| instruction.optional_id(1)),
            successors: successors(terminator),
            is_reachable: false,
        })
    }

    pub fn is_loop_header(&self) -> bool {
        self.is_reachable && self.continue_target.is_some()
    }

    /// The blocks that must come after this one, in the order in which they should come.
    fn structured_successors(&self) -> Vec<Word> {
        if !self.is_reachable {
            return Vec::new();
        }
        self.successors.iter().chain(&self.continue_target).chain(&self.merge).copied().collect()
    }
}

/// The labels that a terminator may go to. The default of a switch comes after its cases.
fn successors(terminator: &Instruction) -> Vec<Word> {
    let ids: Vec<Word> = terminator.operands.iter().filter_map(Operand::id_ref_any).collect();
    match (terminator.op(), ids.as_slice()) {
        (Op::Branch, targets) => targets.to_vec(),
        (Op::BranchConditional, [_condition, targets @ ..]) => targets.to_vec(),
        (Op::Switch, [_selector, default, cases @ ..]) => cases.iter().chain([default]).copied().collect(),
        _ => Vec::new(),
    }
}

/// The blocks of a function in structured order, starting with its entry block.
pub(super) fn structured_order(module: &Module, function: &RawFunction) -> Result<Vec<RawBlock>> {
    let entry = function.blocks.first().ok_or_else(|| malformed("a function has no body"))?.label;
    let mut blocks = HashMap::new();
    for span in &function.blocks {
        blocks.insert(span.label, RawBlock::read(module, span)?);
    }

    let reachable: HashSet<Word> = postorder(&blocks, entry, |block| block.successors.clone())?.into_iter().collect();
    for block in blocks.values_mut() {
        block.is_reachable = reachable.contains(&block.label);
    }

    let labels = postorder(&blocks, entry, RawBlock::structured_successors)?;
    Ok(labels.iter().rev().filter_map(|label| blocks.remove(label)).collect())
}

/// The labels in the order in which a depth-first walk leaves them. The walk enters the last successor first.
fn postorder(
    blocks: &HashMap<Word, RawBlock>,
    entry: Word,
    successors_of: impl Fn(&RawBlock) -> Vec<Word>,
) -> Result<Vec<Word>> {
    enum Visit {
        Enter(Word),
        Leave(Word),
    }

    let mut order = Vec::new();
    let mut seen = HashSet::new();
    let mut stack = vec![Visit::Enter(entry)];
    while let Some(visit) = stack.pop() {
        match visit {
            Visit::Leave(label) => order.push(label),
            Visit::Enter(label) => {
                if !seen.insert(label) {
                    continue;
                }
                let block = blocks.get(&label).ok_or_else(|| malformed("a branch leaves its function"))?;
                stack.push(Visit::Leave(label));
                stack.extend(successors_of(block).into_iter().map(Visit::Enter));
            }
        }
    }
    Ok(order)
}
