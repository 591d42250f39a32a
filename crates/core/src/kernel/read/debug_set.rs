//! The instruction set `NonSemantic.Shader.DebugInfo.100`, as far as the reader uses it.
//!
//! Each of its instructions is an `OpExtInst`, whose operands 0 and 1 are the set and the instruction's number. All
//! further operands are ids, so even a line number is the id of a constant. The modules below name their positions.

use rspirv::dr::Instruction;
pub(super) use rspirv::spirv::NonsemanticShaderDebuginfo100Op as DebugOp;

use super::module::Module;

const SET_NAME: &str = "NonSemantic.Shader.DebugInfo.100";

/// Which debug instruction this is, if it is one.
pub(super) fn debug_op(module: &Module, instruction: &Instruction) -> Option<DebugOp> {
    let op = module.extended_op(instruction)?;
    if op.set != SET_NAME {
        return None;
    }
    DebugOp::from_u32(op.number)
}

pub(super) mod debug_source {
    pub const FILE: usize = 2;
    pub const TEXT: usize = 3;
}

pub(super) mod debug_source_continued {
    pub const TEXT: usize = 2;
}

pub(super) mod debug_line {
    pub const SOURCE: usize = 2;
    pub const LINE_START: usize = 3;
    pub const COLUMN_START: usize = 5;
}

pub(super) mod debug_function {
    pub const NAME: usize = 2;
    pub const SOURCE: usize = 4;
    pub const LINE: usize = 5;
}

pub(super) mod debug_lexical_block {
    pub const PARENT: usize = 5;
}

pub(super) mod debug_scope {
    pub const SCOPE: usize = 2;
    pub const INLINED_AT: usize = 3;
}

pub(super) mod debug_inlined_at {
    pub const LINE: usize = 2;
    pub const SCOPE: usize = 3;
    /// The `DebugInlinedAt` of the caller, if that was inlined too.
    pub const INLINED: usize = 4;
}

pub(super) mod debug_local_variable {
    pub const NAME: usize = 2;
}

pub(super) mod debug_declare {
    pub const LOCAL_VARIABLE: usize = 2;
    pub const VARIABLE: usize = 3;
}

pub(super) mod debug_value {
    pub const LOCAL_VARIABLE: usize = 2;
    pub const VALUE: usize = 3;
    /// Where the indices start, if the value is only a part of the variable.
    pub const INDEXES: usize = 5;
}
