//! How values move between the sites of a kernel, scalar by scalar. A trace keeps this, so that origins need no code.
//!
//! The dataflow is the kernel with its calls inlined, as one list of [`Node`]s in program order. A node is an
//! instruction, and also stands for the value that it makes. Types are gone: a value or a variable is a row of scalars,
//! numbered in declaration order. For example, `let y = v.z + 1u;` becomes:
//!
//! ```text
//! 0  Read      the scalars 0..4 of `v`
//! 1  Gather    scalar 2 of node 0
//! 2  Constant  1
//! 3  Compute   OpIAdd of nodes 1 and 2
//! 4  Step      the assignment to `y`, with node 3 as its input
//! 5  Write     node 4 to `y`
//! ```

mod build;
mod control;
mod dominators;
mod masks;
mod nodes;
mod validate;

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

pub(super) use self::build::build;
pub use self::control::{ControlAnalysis, Edge, Trigger};
pub use self::masks::Masks;
pub use self::nodes::{
    CellId, CellSlice, Computation, DynamicIndex, ForkCase, Node, NodeId, Opcode, Operand, ScalarPosition, ValueSlice,
};
use super::Site;

/// The dataflow of one kernel.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Dataflow {
    /// The last node is a [`Node::End`]. There are no nodes in a trace that was saved without its dataflow.
    pub nodes: Vec<Node>,
    #[serde(skip)]
    control: OnceLock<ControlAnalysis>,
    #[serde(skip)]
    masks: OnceLock<Masks>,
}

impl Dataflow {
    /// The analysis of its control flow, which is done on first use.
    pub fn control(&self) -> &ControlAnalysis {
        self.control.get_or_init(|| ControlAnalysis::of(&self.nodes))
    }

    /// Which values of the kernel's `sites` are lane masks. This too is worked out on first use.
    pub fn masks(&self, sites: &[Site]) -> &Masks {
        self.masks.get_or_init(|| Masks::of(&self.nodes, sites))
    }
}
