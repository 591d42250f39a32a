//! Checks a dataflow that was read from a file, so that the code which walks it cannot panic or loop for ever.

use super::Dataflow;
use super::nodes::{CellSlice, Computation, DynamicIndex, Node, NodeId, Operand};
use crate::base::limits;
use crate::kernel::DebugInfo;
use crate::values::scalar::Scalar;

impl Dataflow {
    /// Whether each value comes from earlier nodes, and each number is in its range.
    pub fn is_well_formed(&self, debug_info: &DebugInfo, is_valid_scalar: impl Fn(Scalar) -> bool) -> bool {
        if self.nodes.last().is_some_and(|last| !matches!(last, Node::End)) {
            return false;
        }
        self.nodes.iter().enumerate().all(|(position, node)| {
            let validator = NodeValidator {
                id: NodeId::new(position),
                node_count: self.nodes.len(),
                debug_info,
                is_valid_scalar: &is_valid_scalar,
            };
            validator.is_valid(node)
        })
    }
}

/// What one node is checked against.
struct NodeValidator<'a> {
    /// The id of the node that is being checked.
    id: NodeId,
    node_count: usize,
    debug_info: &'a DebugInfo,
    is_valid_scalar: &'a dyn Fn(Scalar) -> bool,
}

impl NodeValidator<'_> {
    fn is_valid(&self, node: &Node) -> bool {
        match node {
            Node::Constant(_) | Node::Opaque | Node::BuiltIn(_) | Node::End => true,
            Node::Length(variable) => variable.index() < self.debug_info.variables.len(),
            Node::Gather(slices) => slices.iter().all(|slice| self.is_earlier(slice.node)),
            Node::Compute(computation) => self.is_valid_computation(computation),
            Node::Read(part) => self.is_valid_part(part),
            Node::Write { part, value } => self.is_valid_part(part) && value.is_none_or(|value| self.is_earlier(value)),
            Node::Step { site, inputs, part } => {
                site.index() < self.debug_info.sites.len()
                    && inputs.iter().flatten().all(|&input| self.is_earlier(input))
                    && part.as_ref().is_none_or(|part| self.is_valid_part(part))
            }
            Node::Jump(target) => self.exists(*target),
            Node::Fork { condition, .. } => {
                self.is_earlier(*condition) && node.successors(self.id).into_iter().all(|target| self.exists(target))
            }
        }
    }

    fn is_earlier(&self, other: NodeId) -> bool {
        other < self.id
    }

    fn exists(&self, other: NodeId) -> bool {
        other.index() < self.node_count
    }

    fn is_valid_computation(&self, computation: &Computation) -> bool {
        (self.is_valid_scalar)(computation.scalar)
            && is_valid_count(computation.count)
            && computation.operands.iter().all(|operand| self.is_valid_operand(operand))
    }

    fn is_valid_operand(&self, operand: &Operand) -> bool {
        self.is_earlier(operand.node)
            && (self.is_valid_scalar)(operand.scalar)
            && is_valid_count(operand.count)
            && is_valid_count(operand.rows)
    }

    fn is_valid_part(&self, part: &CellSlice) -> bool {
        u64::from(part.count) <= limits::VARIABLE_BYTES && part.indices.iter().all(|index| self.is_valid_index(index))
    }

    fn is_valid_index(&self, index: &DynamicIndex) -> bool {
        self.is_earlier(index.node) && index.len > 0 && index.stride > 0
    }
}

/// Whether a value can have this many scalars. Each takes at least a byte.
fn is_valid_count(count: u32) -> bool {
    (1..=limits::VARIABLE_BYTES).contains(&count.into())
}
