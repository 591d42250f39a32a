//! Turns a kernel's code into its dataflow, in one pass that inlines each call where it meets it.

mod builder;
mod control_flow;
mod expressions;
mod instructions;
mod scalars;
mod stores;

use self::builder::Builder;
use super::{Dataflow, Node};
use crate::kernel::{FunctionId, Kernel};

/// The dataflow of a kernel whose code and sites are complete.
pub(in crate::kernel) fn build(kernel: &Kernel) -> Dataflow {
    let mut builder = Builder::new(kernel);
    builder.add_function(FunctionId::ENTRY_POINT);
    builder.push(Node::End);
    Dataflow { nodes: builder.nodes, ..Dataflow::default() }
}
