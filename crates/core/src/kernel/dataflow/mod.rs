//! How values move between the sites of a kernel, scalar by scalar. A trace keeps this, so that origins need no code.
//!
//! It is the kernel with its calls inlined, as one list of nodes in program order. A node is an instruction, and also
//! stands for the value that it makes. The scalars of a value or a variable are numbered in declaration order.

mod build;
mod control;

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

pub use self::build::build;
pub use self::control::{Control, Trigger};
use super::{DebugInfo, SiteId};
use crate::base::index::index;
use crate::base::limits;
use crate::values::scalar::Scalar;

index!(NodeId => Node);
index!(
    /// A variable of the outline has its own number. Those after them hold what functions return.
    CellId
);

/// It has no nodes in a trace that was saved without it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Dataflow {
    pub nodes: Vec<Node>,
    #[serde(skip)]
    control: OnceLock<Control>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Node {
    Constant(Vec<u64>),
    /// A value that comes from nowhere, and that the trace does not hold: an undefined one, or a large constant.
    Opaque,
    /// By its number in SPIR-V.
    BuiltIn(u32),
    /// The length of a buffer's open-ended array.
    Length(super::VariableId),
    /// Runs of scalars of other values, one after another. All that builds or takes apart a composite becomes this.
    Gather(Vec<Run>),
    Compute(Computation),
    /// A load of a local.
    Read(Part),
    /// There is no value where a local comes into being, nor for memory, whose contents the trace has.
    Write {
        part: Part,
        value: Option<NodeId>,
    },
    /// A site runs. As a value, it is the one that the step recorded.
    Step {
        site: SiteId,
        /// For each column, what goes into it. The result of a load, an atomic or a wave operation has nothing.
        inputs: Vec<Option<NodeId>>,
        /// What it touches.
        part: Option<Part>,
    },
    Jump(NodeId),
    /// A branch or a switch. If it has a site, that is its condition.
    Fork {
        condition: NodeId,
        cases: Vec<(u64, NodeId)>,
        default: NodeId,
    },
    End,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Run {
    pub node: NodeId,
    pub first: u32,
    pub count: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Computation {
    pub opcode: Opcode,
    pub operands: Vec<Operand>,
    /// The type of the result's first scalar, and how many it has.
    pub scalar: Scalar,
    pub count: u32,
}

/// By its number in SPIR-V, or in `GLSL.std.450`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Opcode {
    Core(u32),
    Glsl(u32),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Operand {
    pub node: NodeId,
    pub scalar: Scalar,
    pub count: u32,
    /// The length of a matrix's columns. For any other value it is `count`.
    pub rows: u32,
}

/// Consecutive scalars of a variable.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Part {
    pub cell: CellId,
    /// Where every run-time index is zero.
    pub first: u32,
    pub count: u32,
    /// Outermost first.
    pub indices: Vec<Index>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Index {
    pub node: NodeId,
    pub len: u32,
    /// The scalars in one element.
    pub stride: u32,
}

impl Part {
    /// The indices with which the part holds a scalar of its variable, and which of its own scalars that then is.
    pub fn indices_for(&self, scalar: u64) -> Option<(Vec<u64>, u32)> {
        let mut rest = scalar.checked_sub(self.first.into())?;
        let mut indices = Vec::new();
        for index in &self.indices {
            let wanted = rest / u64::from(index.stride);
            if wanted >= index.len.into() {
                return None;
            }
            indices.push(wanted);
            rest %= u64::from(index.stride);
        }
        (rest < self.count.into()).then_some((indices, rest as u32))
    }
}

impl Dataflow {
    pub fn control(&self) -> &Control {
        self.control.get_or_init(|| Control::of(&self.nodes))
    }

    /// Whether one that was read from a file can be trusted: each value comes from earlier nodes, and each number is
    /// in its range.
    pub fn is_well_formed(&self, debug_info: &DebugInfo, is_scalar: impl Fn(Scalar) -> bool) -> bool {
        let is_count = |count: u32| (1..=limits::VARIABLE_BYTES).contains(&count.into());
        let is_target = |target: &NodeId| target.index() < self.nodes.len();
        let node_is_well_formed = |(position, node): (usize, &Node)| {
            let earlier = |other: &NodeId| other.index() < position;
            let is_part = |part: &Part| {
                let is_index = |index: &Index| earlier(&index.node) && index.len > 0 && index.stride > 0;
                u64::from(part.count) <= limits::VARIABLE_BYTES && part.indices.iter().all(is_index)
            };
            let is_operand = |operand: &Operand| {
                earlier(&operand.node) && is_scalar(operand.scalar) && is_count(operand.count) && is_count(operand.rows)
            };
            match node {
                Node::Constant(_) | Node::Opaque | Node::BuiltIn(_) | Node::End => true,
                Node::Length(variable) => variable.index() < debug_info.variables.len(),
                Node::Gather(runs) => runs.iter().all(|run| earlier(&run.node)),
                Node::Compute(Computation { operands, scalar, count, .. }) => {
                    is_scalar(*scalar) && is_count(*count) && operands.iter().all(is_operand)
                }
                Node::Read(part) => is_part(part),
                Node::Write { part, value } => is_part(part) && value.iter().all(earlier),
                Node::Step { site, inputs, part } => {
                    site.index() < debug_info.sites.len()
                        && inputs.iter().flatten().all(earlier)
                        && part.iter().all(is_part)
                }
                Node::Jump(target) => is_target(target),
                Node::Fork { condition, cases, default } => {
                    earlier(condition) && is_target(default) && cases.iter().all(|(_, target)| is_target(target))
                }
            }
        };
        self.nodes.last().is_none_or(|last| matches!(last, Node::End))
            && self.nodes.iter().enumerate().all(node_is_well_formed)
    }
}
