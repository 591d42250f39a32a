//! Lays out the blocks of a function as a run of nodes, and joins them with jumps and forks.

use super::builder::{Builder, StraightLine};
use crate::kernel::dataflow::{ForkCase, Node, NodeId};
use crate::kernel::{Block, Function, FunctionId, Operation, SiteKind, Terminator, ValueId};

/// Where the nodes of a block are.
struct PlacedBlock {
    start: NodeId,
    /// A placeholder, until the targets of the terminator are placed too.
    terminator: NodeId,
    /// What a branch or a switch decides by.
    condition: Option<NodeId>,
}

impl Builder<'_> {
    /// Adds the nodes of a function. A return jumps to the node that is added after them.
    pub(super) fn add_function(&mut self, id: FunctionId) {
        let kernel = self.kernel;
        let function = &kernel.functions[id];
        let mut line = StraightLine::default();
        line.unnamed.extend(&function.parameters);

        let mut placed = Vec::new();
        for (block, starts_line) in function.blocks.iter().zip(straight_line_starts(function)) {
            if starts_line {
                line = StraightLine::default();
            }
            placed.push(self.add_block(id, block, &mut line));
        }

        for (block, place) in function.blocks.iter().zip(&placed) {
            self.nodes[place.terminator] = self.terminator_node(&block.terminator, place.condition, &placed);
        }
    }

    fn add_block(&mut self, function: FunctionId, block: &Block, line: &mut StraightLine) -> PlacedBlock {
        let start = self.next_id();
        for instruction in &block.instructions {
            self.add_instruction(instruction, line);
        }

        let mut condition = None;
        match block.terminator {
            Terminator::Return(Some(value)) => {
                let returned = self.terminator_operand(block, value);
                if let Some(result) = self.kernel.functions[function].result {
                    self.push(Node::Write { part: self.result_part(function, result), value: Some(returned) });
                }
            }
            Terminator::Branch { condition: value, .. } | Terminator::Switch { selector: value, .. } => {
                condition = Some(self.terminator_operand(block, value));
            }
            _ => {}
        }
        PlacedBlock { start, terminator: self.push(Node::End), condition }
    }

    /// The node for the value that the block just added branches on or returns. If the terminator has a site, then that
    /// is its step, which is the latest node.
    fn terminator_operand(&mut self, block: &Block, value: ValueId) -> NodeId {
        if let Some(last) = block.instructions.last()
            && let Operation::Mark = last.operation
            && let Some(site) = last.site
            && let SiteKind::Branch | SiteKind::Switch | SiteKind::Return = self.kernel.debug_info.sites[site].kind
        {
            return NodeId::new(self.nodes.len() - 1);
        }
        self.node_of(value)
    }

    /// The node for a terminator, once all `blocks` of its function are placed.
    fn terminator_node(&self, terminator: &Terminator, condition: Option<NodeId>, blocks: &[PlacedBlock]) -> Node {
        match (terminator, condition) {
            (Terminator::Jump(target), _) => Node::Jump(blocks[target.index()].start),
            (Terminator::Branch { then, otherwise, .. }, Some(condition)) => {
                let if_false = ForkCase { literal: 0, target: blocks[otherwise.index()].start };
                self.fork(condition, vec![if_false], blocks[then.index()].start)
            }
            (Terminator::Switch { default, cases, .. }, Some(condition)) => {
                let cases = cases
                    .iter()
                    .map(|case| ForkCase { literal: case.literal, target: blocks[case.target.index()].start });
                self.fork(condition, cases.collect(), blocks[default.index()].start)
            }
            (Terminator::Return(_), _) => Node::Jump(self.next_id()),
            _ => Node::End,
        }
    }

    /// A fork, or a jump if its condition is a constant.
    fn fork(&self, condition: NodeId, cases: Vec<ForkCase>, default: NodeId) -> Node {
        let fork = Node::Fork { condition, cases, default };
        if let Node::Constant(scalars) = &self.nodes[condition]
            && let Some(&bits) = scalars.first()
            && let Some(target) = fork.target_for(bits)
        {
            return Node::Jump(target);
        }
        fork
    }
}

/// For each block, whether it starts a new stretch of straight-line code. It does not if control can only fall into it
/// from the block before it, or from the start of the function.
fn straight_line_starts(function: &Function) -> Vec<bool> {
    let mut starts = vec![false; function.blocks.len()];
    for (position, block) in function.blocks.iter().enumerate() {
        let next = position + 1;
        if matches!(block.terminator, Terminator::Jump(target) if target.index() == next) {
            continue;
        }
        for other in block.terminator.targets().into_iter().map(|target| target.index()).chain([next]) {
            if let Some(start) = starts.get_mut(other) {
                *start = true;
            }
        }
    }
    starts
}
