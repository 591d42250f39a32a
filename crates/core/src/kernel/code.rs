//! The kernel's code, in the small form that both engines run.
//!
//! It is SPIR-V with the hard parts taken out. Every function has one caller, so each site has one call stack.
//! There are no pointers, phis, images or specialization constants. Blocks stand in structured order: all of a
//! construct comes before its merge block, and a loop's body before its continue block.

use std::sync::Arc;

use rspirv::spirv::{BuiltIn, GlslStd450Op, Op};

use super::{Access, Atomic, Barrier, Location, SiteId, VariableId, WaveOp};
use crate::base::index::index;
use crate::values::layout::Layout;

index!(ValueId => Value);
index!(FunctionId => Function);
index!(
    /// A block's position in its function.
    BlockId => Block
);

#[derive(Debug)]
pub struct Value {
    /// Laid out as in registers: each scalar in one word, or two.
    pub layout: Arc<Layout>,
    pub constant: Option<Vec<u32>>,
    /// The source forbids fusing the operation that makes it.
    pub precise: bool,
}

#[derive(Debug, Default)]
pub struct Function {
    pub parameters: Vec<ValueId>,
    /// The caller's name for what it returns.
    pub result: Option<ValueId>,
    pub blocks: Vec<Block>,
}

#[derive(Debug)]
pub struct Block {
    /// Empty in a loop's header.
    pub instructions: Vec<Instruction>,
    pub construct: Option<Construct>,
    pub exit: Exit,
    /// Of the exit.
    pub at: Location,
}

/// What a block is the header of.
#[derive(Clone, Copy, Debug)]
pub enum Construct {
    Selection { merge: BlockId },
    Loop { merge: BlockId, continuing: BlockId },
}

#[derive(Debug)]
pub enum Exit {
    Jump(BlockId),
    Branch { condition: ValueId, then: BlockId, otherwise: BlockId },
    Switch { selector: ValueId, default: BlockId, cases: Vec<(u64, BlockId)> },
    Return(Option<ValueId>),
    Unreachable,
}

impl Exit {
    pub fn targets(&self) -> Vec<BlockId> {
        match self {
            Self::Jump(target) => vec![*target],
            Self::Branch { then, otherwise, .. } => vec![*then, *otherwise],
            Self::Switch { default, cases, .. } => cases.iter().map(|(_, target)| *target).chain([*default]).collect(),
            Self::Return(_) | Self::Unreachable => Vec::new(),
        }
    }
}

#[derive(Debug)]
pub struct Instruction {
    pub operation: Operation,
    pub result: Option<ValueId>,
    pub at: Location,
    /// Recorded once the operation is done; for a barrier, on arrival.
    pub site: Option<SiteId>,
}

#[derive(Debug)]
pub enum Operation {
    /// An instruction without side effects. Its literal operands follow its arguments.
    Compute {
        op: Op,
        arguments: Vec<ValueId>,
        literals: Vec<u32>,
    },
    Glsl(GlslStd450Op, Vec<ValueId>),
    BuiltIn(BuiltIn),
    /// Any value at all.
    Undefined,
    /// A local comes into being, and holds nothing yet.
    Declare(VariableId),
    Load(Place),
    Store(Place, ValueId),
    Atomic {
        atomic: Atomic,
        place: Place,
        operand: Option<ValueId>,
        comparator: Option<ValueId>,
    },
    /// The length of a buffer's open-ended array.
    Length(VariableId),
    Wave {
        op: WaveOp,
        operand: Option<ValueId>,
        argument: Option<ValueId>,
    },
    Barrier(Barrier),
    Call(FunctionId, Vec<ValueId>),
    /// Does nothing but carry a site.
    Mark,
}

/// An access with the 32-bit values of its run-time indices.
#[derive(Clone, Debug)]
pub struct Place {
    pub access: Access,
    pub indices: Vec<ValueId>,
}

/// How many components a built-in input has.
pub fn built_in_width(built_in: BuiltIn) -> u32 {
    use BuiltIn::*;
    match built_in {
        NumWorkgroups | WorkgroupId | LocalInvocationId | GlobalInvocationId => 3,
        SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => 4,
        _ => 1,
    }
}
