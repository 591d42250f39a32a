//! How version 1 stores the dataflow of a kernel. A node is named by its position in the list.

use serde::{Deserialize, Serialize};

use super::Scalar;

#[derive(Default, Serialize, Deserialize)]
pub struct Dataflow {
    pub nodes: Vec<Node>,
}

#[derive(Serialize, Deserialize)]
pub enum Node {
    Constant(Vec<u64>),
    Opaque,
    /// This holds the number of the built-in in SPIR-V.
    BuiltIn(u32),
    /// This holds the index of a variable.
    Length(u32),
    Gather(Vec<Run>),
    Compute(Computation),
    Read(Part),
    Write {
        part: Part,
        value: Option<u32>,
    },
    Step {
        site: u32,
        inputs: Vec<Option<u32>>,
        part: Option<Part>,
    },
    Jump(u32),
    Fork {
        condition: u32,
        /// Each is a value of the condition and the node that it leads to.
        cases: Vec<(u64, u32)>,
        default: u32,
    },
    End,
}

#[derive(Serialize, Deserialize)]
pub struct Run {
    pub node: u32,
    pub first: u32,
    pub count: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Computation {
    pub opcode: Opcode,
    pub operands: Vec<Operand>,
    pub scalar: Scalar,
    pub count: u32,
}

/// An instruction is stored as its number in SPIR-V, or in `GLSL.std.450`.
#[derive(Serialize, Deserialize)]
pub enum Opcode {
    Core(u32),
    Glsl(u32),
}

#[derive(Serialize, Deserialize)]
pub struct Operand {
    pub node: u32,
    pub scalar: Scalar,
    pub count: u32,
    pub rows: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Part {
    pub cell: u32,
    pub first: u32,
    pub count: u32,
    pub indices: Vec<Index>,
}

#[derive(Serialize, Deserialize)]
pub struct Index {
    pub node: u32,
    pub len: u32,
    pub stride: u32,
}
