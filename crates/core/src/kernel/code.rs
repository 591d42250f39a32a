//! The kernel's code, in the small form that both engines run.
//!
//! It is SPIR-V with the hard parts taken out:
//!
//! - Each call has its own copy of the callee. So a function has one caller, and a site has one call stack.
//! - There are no pointers, phis, images or specialization constants. A texture is a buffer of texels.
//! - Blocks are in structured order: all of a construct comes before its merge block, and the body of a loop comes
//!   before its continue block.

use std::sync::Arc;

use rspirv::spirv::{BuiltIn, GlslStd450Op, Op};

use super::atomics::Atomic;
use super::debug_info::{Access, Location, SiteId, VariableId};
use super::memory_model::Barrier;
use super::wave::WaveOp;
use crate::base::index::index;
use crate::texture::{Sampler, TextureView};
use crate::values::layout::Layout;

index!(ValueId => Value);
index!(FunctionId => Function);
index!(
    /// A block's position in its function.
    BlockId => Block
);

impl FunctionId {
    pub const ENTRY_POINT: Self = Self(0);
}

/// An SSA value: a constant, a parameter, or the result of one instruction.
#[derive(Debug)]
pub struct Value {
    /// Its type, laid out as in registers, where each scalar takes one word, or two if it has 64 bits.
    pub layout: Arc<Layout>,
    /// Its words, if it is a constant.
    pub constant: Option<Vec<u32>>,
    /// The operation that makes it must not be fused with another, as into a multiply-add.
    pub precise: bool,
}

/// The entry point, or the copy of a function that belongs to one call.
#[derive(Debug, Default)]
pub struct Function {
    pub parameters: Vec<ValueId>,
    /// The value in which the caller receives what the function returns.
    pub result: Option<ValueId>,
    pub blocks: Vec<Block>,
    /// It is a piece of its caller, and uses the caller's values. It returns only from its last block.
    pub is_inline: bool,
}

/// A basic block.
#[derive(Debug)]
pub struct Block {
    /// The header of a loop never has any instructions.
    pub instructions: Vec<Instruction>,
    /// The construct that the block is the header of.
    pub construct: Option<Construct>,
    pub terminator: Terminator,
    /// The source line of the terminator.
    pub at: Location,
}

impl Block {
    pub(super) fn is_loop_header(&self) -> bool {
        matches!(self.construct, Some(Construct::Loop { .. }))
    }
}

/// A construct of structured control flow. Lanes that diverge inside it reconverge at its `merge` block.
#[derive(Clone, Copy, Debug)]
pub enum Construct {
    /// An `if` or a `switch`.
    Selection { merge: BlockId },
    /// A loop. `continuing` is its continue target, to which a `continue` statement jumps.
    Loop { merge: BlockId, continuing: BlockId },
}

/// How a block ends.
#[derive(Debug)]
pub enum Terminator {
    Jump(BlockId),
    Branch { condition: ValueId, then: BlockId, otherwise: BlockId },
    Switch { selector: ValueId, default: BlockId, cases: Vec<Case> },
    Return(Option<ValueId>),
    Unreachable,
}

/// One case of a switch.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// The bits that the selector must have, without sign extension.
    pub literal: u64,
    pub target: BlockId,
}

impl Terminator {
    /// The blocks that may run next. The default of a switch comes last.
    pub fn targets(&self) -> Vec<BlockId> {
        match self {
            Self::Jump(target) => vec![*target],
            Self::Branch { then, otherwise, .. } => vec![*then, *otherwise],
            Self::Switch { default, .. } => self.cases().map(|case| case.target).chain([*default]).collect(),
            Self::Return(_) | Self::Unreachable => Vec::new(),
        }
    }

    /// The cases of a switch, without its default. Other terminators have none.
    pub fn cases(&self) -> impl Iterator<Item = Case> {
        let cases = match self {
            Self::Switch { cases, .. } => cases.as_slice(),
            _ => &[],
        };
        cases.iter().copied()
    }
}

/// An operation at its place in the code.
#[derive(Debug)]
pub struct Instruction {
    pub operation: Operation,
    pub result: Option<ValueId>,
    pub at: Location,
    /// The site whose step is recorded once the operation is done. A barrier records its step on arrival.
    pub site: Option<SiteId>,
}

/// What an instruction does.
#[derive(Debug)]
pub enum Operation {
    /// A core instruction without side effects. In SPIR-V, its `literals` follow its `arguments`.
    Compute {
        op: Op,
        arguments: Vec<ValueId>,
        literals: Vec<u32>,
    },
    /// A function of the `GLSL.std.450` instruction set, with its arguments.
    Glsl(GlslStd450Op, Vec<ValueId>),
    /// Reads a built-in input, as [`built_in_components`] unsigned 32-bit components.
    BuiltIn(BuiltIn),
    /// Gives an undefined value, as `OpUndef` does.
    Undefined,
    /// Starts the lifetime of a local, which is uninitialized until it is stored to.
    Declare(VariableId),
    Load(Place),
    Store(Place, ValueId),
    /// An atomic load has no `operand`, and only a compare-exchange has a `comparator`.
    Atomic {
        atomic: Atomic,
        place: Place,
        operand: Option<ValueId>,
        comparator: Option<ValueId>,
    },
    /// Gives the length of the runtime array at the end of a buffer.
    Length(VariableId),
    /// The `operand` is the data. The `argument` is a lane number, a distance or a partition mask.
    Wave {
        op: WaveOp,
        operand: Option<ValueId>,
        argument: Option<ValueId>,
    },
    Barrier(Barrier),
    Sample(Box<Sample>),
    /// Calls a function with these arguments.
    Call(FunctionId, Vec<ValueId>),
    /// Does nothing. It carries the site that shows a value as assigned to a local, which no code reads.
    Show(Place, ValueId),
    /// Does nothing. It carries the site of a branch, a call or a return.
    Mark,
}

/// A sample or a gather whose result the code before it has computed. A device uses its own sampler instead, if it can.
#[derive(Debug)]
pub struct Sample {
    pub texture: VariableId,
    pub view: TextureView,
    pub sampler: Sampler,
    /// An `f32` for each axis.
    pub coordinate: ValueId,
    pub kind: SampleKind,
    /// A constant number of texels that is added to the coordinate.
    pub offset: Option<ValueId>,
    /// The four `f32`s that the specification's formulas give.
    pub computed: ValueId,
}

#[derive(Clone, Copy, Debug)]
pub enum SampleKind {
    /// Filters at this level of detail, which is an `f32`.
    Filter {
        level: ValueId,
    },
    Gather {
        channel: u32,
    },
}

/// The part of a variable that a load, a store or an atomic touches. It stands in for a pointer.
#[derive(Clone, Debug)]
pub struct Place {
    pub access: Access,
    /// A 32-bit integer for each dynamic index of the access.
    pub indices: Vec<ValueId>,
}

/// The number of components that a built-in input has.
pub fn built_in_components(built_in: BuiltIn) -> u32 {
    match built_in {
        BuiltIn::NumWorkgroups | BuiltIn::WorkgroupId | BuiltIn::LocalInvocationId | BuiltIn::GlobalInvocationId => 3,
        BuiltIn::SubgroupEqMask
        | BuiltIn::SubgroupGeMask
        | BuiltIn::SubgroupGtMask
        | BuiltIn::SubgroupLeMask
        | BuiltIn::SubgroupLtMask => 4,
        _ => 1,
    }
}
