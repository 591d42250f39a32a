//! Converts the dataflow of a kernel.

use super::{load_all, store_all, stored};
use crate::kernel::dataflow::{
    CellId, CellSlice, Computation, Dataflow, DynamicIndex, ForkCase, Node, NodeId, Opcode, Operand, ValueSlice,
};
use crate::kernel::{SiteId, VariableId};

impl From<&Dataflow> for stored::Dataflow {
    fn from(dataflow: &Dataflow) -> Self {
        Self { nodes: store_all(&dataflow.nodes) }
    }
}

impl From<stored::Dataflow> for Dataflow {
    fn from(dataflow: stored::Dataflow) -> Self {
        let mut loaded = Self::default();
        loaded.nodes = load_all(dataflow.nodes);
        loaded
    }
}

impl From<&Node> for stored::Node {
    fn from(node: &Node) -> Self {
        match node {
            Node::Constant(scalars) => Self::Constant(scalars.clone()),
            Node::Opaque => Self::Opaque,
            Node::BuiltIn(number) => Self::BuiltIn(*number),
            Node::Length(variable) => Self::Length(variable.0),
            Node::Gather(runs) => Self::Gather(store_all(runs)),
            Node::Compute(computation) => Self::Compute(computation.into()),
            Node::Read(part) => Self::Read(part.into()),
            Node::Write { part, value } => Self::Write { part: part.into(), value: value.map(|node| node.0) },
            Node::Step { site, inputs, part } => Self::Step {
                site: site.0,
                inputs: inputs.iter().map(|input| input.map(|node| node.0)).collect(),
                part: part.as_ref().map(stored::Part::from),
            },
            Node::Jump(target) => Self::Jump(target.0),
            Node::Fork { condition, cases, default } => Self::Fork {
                condition: condition.0,
                cases: cases.iter().map(|case| (case.literal, case.target.0)).collect(),
                default: default.0,
            },
            Node::End => Self::End,
        }
    }
}

impl From<stored::Node> for Node {
    fn from(node: stored::Node) -> Self {
        match node {
            stored::Node::Constant(scalars) => Self::Constant(scalars),
            stored::Node::Opaque => Self::Opaque,
            stored::Node::BuiltIn(number) => Self::BuiltIn(number),
            stored::Node::Length(variable) => Self::Length(VariableId(variable)),
            stored::Node::Gather(runs) => Self::Gather(load_all(runs)),
            stored::Node::Compute(computation) => Self::Compute(computation.into()),
            stored::Node::Read(part) => Self::Read(part.into()),
            stored::Node::Write { part, value } => Self::Write { part: part.into(), value: value.map(NodeId) },
            stored::Node::Step { site, inputs, part } => Self::Step {
                site: SiteId(site),
                inputs: inputs.into_iter().map(|input| input.map(NodeId)).collect(),
                part: part.map(CellSlice::from),
            },
            stored::Node::Jump(target) => Self::Jump(NodeId(target)),
            stored::Node::Fork { condition, cases, default } => Self::Fork {
                condition: NodeId(condition),
                cases: cases
                    .into_iter()
                    .map(|(literal, target)| ForkCase { literal, target: NodeId(target) })
                    .collect(),
                default: NodeId(default),
            },
            stored::Node::End => Self::End,
        }
    }
}

impl From<&ValueSlice> for stored::Run {
    fn from(run: &ValueSlice) -> Self {
        Self { node: run.node.0, first: run.first, count: run.count }
    }
}

impl From<stored::Run> for ValueSlice {
    fn from(run: stored::Run) -> Self {
        Self { node: NodeId(run.node), first: run.first, count: run.count }
    }
}

impl From<&Computation> for stored::Computation {
    fn from(computation: &Computation) -> Self {
        Self {
            opcode: computation.opcode.into(),
            operands: store_all(&computation.operands),
            scalar: computation.scalar.into(),
            count: computation.count,
        }
    }
}

impl From<stored::Computation> for Computation {
    fn from(computation: stored::Computation) -> Self {
        Self {
            opcode: computation.opcode.into(),
            operands: load_all(computation.operands),
            scalar: computation.scalar.into(),
            count: computation.count,
        }
    }
}

impl From<Opcode> for stored::Opcode {
    fn from(opcode: Opcode) -> Self {
        match opcode {
            Opcode::Core(number) => Self::Core(number),
            Opcode::Glsl(number) => Self::Glsl(number),
        }
    }
}

impl From<stored::Opcode> for Opcode {
    fn from(opcode: stored::Opcode) -> Self {
        match opcode {
            stored::Opcode::Core(number) => Self::Core(number),
            stored::Opcode::Glsl(number) => Self::Glsl(number),
        }
    }
}

impl From<&Operand> for stored::Operand {
    fn from(operand: &Operand) -> Self {
        Self { node: operand.node.0, scalar: operand.scalar.into(), count: operand.count, rows: operand.rows }
    }
}

impl From<stored::Operand> for Operand {
    fn from(operand: stored::Operand) -> Self {
        Self { node: NodeId(operand.node), scalar: operand.scalar.into(), count: operand.count, rows: operand.rows }
    }
}

impl From<&CellSlice> for stored::Part {
    fn from(part: &CellSlice) -> Self {
        Self { cell: part.cell.0, first: part.first, count: part.count, indices: store_all(&part.indices) }
    }
}

impl From<stored::Part> for CellSlice {
    fn from(part: stored::Part) -> Self {
        Self { cell: CellId(part.cell), first: part.first, count: part.count, indices: load_all(part.indices) }
    }
}

impl From<&DynamicIndex> for stored::Index {
    fn from(index: &DynamicIndex) -> Self {
        Self { node: index.node.0, len: index.len, stride: index.stride }
    }
}

impl From<stored::Index> for DynamicIndex {
    fn from(index: stored::Index) -> Self {
        Self { node: NodeId(index.node), len: index.len, stride: index.stride }
    }
}
