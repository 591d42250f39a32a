//! The nodes that a dataflow is made of.

use serde::{Deserialize, Serialize};

use crate::base::index::index;
use crate::kernel::{SiteId, VariableId};
use crate::values::scalar::Scalar;

index!(NodeId => Node);
index!(
    /// A cell is storage that nodes read and write. Each variable is the cell with the number of its [`VariableId`].
    /// After those comes one cell for each function, to hold what it returns.
    CellId
);

impl NodeId {
    /// The node that follows in program order.
    pub(super) fn next(self) -> Self {
        Self::new(self.index() + 1)
    }
}

/// An instruction of the dataflow, and the value that it makes. Control falls through to the next node, except from
/// `Jump`, `Fork` and `End`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Node {
    /// A constant, as the bits of each of its scalars.
    Constant(Vec<u64>),
    /// A value that has no inputs and that the trace does not hold: an undefined value, or a large constant.
    Opaque,
    /// A built-in input, by its number in SPIR-V.
    BuiltIn(u32),
    /// The length of the runtime array at the end of a buffer.
    Length(VariableId),
    /// Slices of other values, one after another. Whatever builds or takes apart a composite becomes this.
    Gather(Vec<ValueSlice>),
    Compute(Computation),
    /// A load from a local.
    Read(CellSlice),
    /// A store.
    Write {
        part: CellSlice,
        /// There is none at the start of a local's lifetime. Nor is there one for shared memory and buffers, whose
        /// contents the trace has.
        value: Option<NodeId>,
    },
    /// A site runs. The value of the node is the one that the step recorded.
    Step {
        site: SiteId,
        /// For each column, the value that goes into it. The result of a load, an atomic or a wave operation has none.
        inputs: Vec<Option<NodeId>>,
        /// The part of a variable that the site accesses.
        part: Option<CellSlice>,
    },
    Jump(NodeId),
    /// A conditional branch or a switch. A branch has its false side as case 0, and its true side as the default.
    Fork {
        /// If the fork has a site, this is the step of that site.
        condition: NodeId,
        cases: Vec<ForkCase>,
        default: NodeId,
    },
    /// The thread ends.
    End,
}

impl Node {
    /// Where a fork goes when its condition has these bits, or `None` if the node is not a fork.
    pub fn target_for(&self, condition_bits: u64) -> Option<NodeId> {
        let Self::Fork { cases, default, .. } = self else { return None };
        let taken = cases.iter().find(|case| case.literal == condition_bits);
        Some(taken.map_or(*default, |case| case.target))
    }

    /// The nodes that may run after this one, in program order. `id` is the node's own id.
    pub(super) fn successors(&self, id: NodeId) -> Vec<NodeId> {
        match self {
            Self::Jump(target) => vec![*target],
            Self::Fork { cases, default, .. } => {
                let mut targets: Vec<NodeId> = cases.iter().map(|case| case.target).chain([*default]).collect();
                targets.sort_unstable();
                targets.dedup();
                targets
            }
            Self::End => Vec::new(),
            _ => vec![id.next()],
        }
    }
}

/// One way out of a [`Node::Fork`].
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ForkCase {
    /// The bits that the condition must have.
    pub literal: u64,
    pub target: NodeId,
}

/// Consecutive scalars of the value of a node.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ValueSlice {
    pub node: NodeId,
    pub first: u32,
    pub count: u32,
}

/// An operation that computes new scalars from its operands, and has no side effects.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Computation {
    pub opcode: Opcode,
    pub operands: Vec<Operand>,
    /// The type of the result's first scalar.
    pub scalar: Scalar,
    /// The number of scalars in the result.
    pub count: u32,
}

/// The number of an instruction, in core SPIR-V or in `GLSL.std.450`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Opcode {
    Core(u32),
    Glsl(u32),
}

/// An input of a [`Computation`], with as much of its type as is needed to repeat the computation.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Operand {
    pub node: NodeId,
    /// The type of its first scalar.
    pub scalar: Scalar,
    /// The number of its scalars.
    pub count: u32,
    /// The length of a matrix's columns. For any other value it equals `count`.
    pub rows: u32,
}

/// Consecutive scalars of a cell. Where they start may depend on dynamic indices.
///
/// If `pairs` is an array of structs with two scalars each, then `pairs[i].value` has `first` 1, `count` 1, and one
/// index with the stride 2.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CellSlice {
    pub cell: CellId,
    /// The number of the first scalar when every dynamic index is zero.
    pub first: u32,
    pub count: u32,
    /// The dynamic indices, outermost first.
    pub indices: Vec<DynamicIndex>,
}

/// An array index that is known only at run time.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct DynamicIndex {
    /// The node whose value is the index.
    pub node: NodeId,
    /// The number of elements in the array, or [`Self::UNBOUNDED`].
    pub len: u32,
    /// The number of scalars in one element.
    pub stride: u32,
}

impl DynamicIndex {
    /// The length that a runtime array is taken to have.
    pub const UNBOUNDED: u32 = u32::MAX;
}

/// How a slice of a cell can cover one scalar of that cell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScalarPosition {
    /// The values that the slice's dynamic indices must have.
    pub indices: Vec<u64>,
    /// The number that the scalar then has within the slice.
    pub scalar: u32,
}

impl CellSlice {
    /// The first `count` scalars of a cell.
    pub(super) fn whole(cell: CellId, count: u32) -> Self {
        Self { cell, first: 0, count, indices: Vec::new() }
    }

    /// Solves for the indices with which the slice covers a scalar of its cell. Returns `None` if there are none.
    pub fn position_of(&self, cell_scalar: u64) -> Option<ScalarPosition> {
        let mut remainder = cell_scalar.checked_sub(self.first.into())?;
        let mut indices = Vec::new();
        for index in &self.indices {
            let element = remainder / u64::from(index.stride);
            if element >= index.len.into() {
                return None;
            }
            indices.push(element);
            remainder %= u64::from(index.stride);
        }
        if remainder >= self.count.into() {
            return None;
        }
        Some(ScalarPosition { indices, scalar: remainder as u32 })
    }
}
