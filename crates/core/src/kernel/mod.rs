//! A compute kernel in the form that both engines run, and the reader that makes it from SPIR-V.
//!
//! [`read()`] goes through a module once and returns a [`Kernel`], which has three main parts:
//!
//! - The code: [`Function`]s of [`Block`]s of [`Instruction`]s, a much simplified SPIR-V.
//! - The [`DebugInfo`]: source files, variables, the [`Site`]s at which steps are recorded, and the [`dataflow`]
//!   between them. A trace keeps this part and drops the code.
//! - The [`Original`] module, which a device runs as a check on the other two.
//!
//! What no engine could run is refused here, by name and line. This module does not depend on any compiler or on wgpu.

mod atomics;
mod code;
pub mod dataflow;
mod debug_info;
mod dependencies;
mod domains;
mod influence;
pub mod integer;
mod iterations;
mod matrices;
mod memory_model;
mod operator;
mod original;
mod pointer_sources;
mod read;
mod requirements;
mod resources;
#[cfg(test)]
pub(crate) mod test_module;
mod waits;
mod wave;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

pub use self::atomics::{Atomic, AtomicOp};
pub use self::code::{
    Block, BlockId, Case, Construct, Function, FunctionId, Instruction, Operation, Place, Sample, SampleKind,
    Terminator, Value, ValueId, built_in_components,
};
pub use self::debug_info::{
    Access, Bound, CallSite, Column, DebugInfo, Dependency, DependencyKind, FileId, Frame, FrameId, LanguageRules,
    Location, Loop, LoopId, NamedConstant, Role, Site, SiteId, SiteKind, Space, Standard, Usage, Variable, VariableId,
    VariableKind,
};
pub use self::domains::{Arithmetic, DomainFault, Ruling};
pub use self::influence::{Influence, InfluenceGraph, Operands};
pub use self::matrices::{MatrixProduct, MatrixType, MatrixUse};
pub use self::memory_model::{Barrier, Coherence, MemoryOrder, Scope};
pub use self::operator::Operator;
pub use self::original::{Binding, BindingKind, Descriptor, Original, SpirVModule, WgslBinding, WgslModule};
pub use self::pointer_sources::{PointerHolder, PointerSource, Position};
pub use self::read::{ConstantValue, ReadRequest, TexelWidth, adopt_legalized, entry_points, read};
pub use self::requirements::{FloatMode, FloatRule, QuadLayout, Requirements, SharedSize, WaveSizes};
pub use self::resources::{
    ByteRange, DeclaredSampler, PointerAccess, PointerTarget, ResourceTypes, TextureAccess, TextureBinding,
    device_address, is_device_address,
};
pub use self::waits::{LoopState, WaitingLoop};
pub use self::wave::{Group, QUAD_LANES, Scan, Shuffle, WaveOp};
use crate::files::SourceFile;
use crate::files::syntax::Dialect;
use crate::values::scalar::{Number, Scalar};

/// The number of words that come before the first instruction of a SPIR-V module.
pub const HEADER_WORDS: usize = 5;

/// One compute entry point, with everything that an engine needs to run it.
#[derive(Debug)]
pub struct Kernel {
    pub debug_info: Arc<DebugInfo>,
    /// The constants, parameters and results of all functions.
    pub values: Vec<Value>,
    /// The entry point comes first, and callers come before their callees.
    pub functions: Vec<Function>,
    /// For each site, the value that each of its columns records.
    pub site_values: Vec<Vec<ValueId>>,
    pub requirements: Requirements,
    /// The resources, in the order in which the kernel first uses them.
    pub bindings: Vec<Binding>,
    pub samplers: Vec<DeclaredSampler>,
    /// The accesses through device addresses, in program order.
    pub pointer_accesses: Vec<PointerAccess>,
    pub original: Original,
    /// For each variable, its `OpName`. A compiler's hidden copy of a local has one, although its name is empty.
    pub op_names: Vec<String>,
    /// The module has no source, so its only file is a listing.
    pub is_listed: bool,
    /// The locals that stand for the values of a listing. Only [`Operation::Show`] names them, so they need no memory.
    pub shown_values: HashSet<VariableId>,
    /// The locals that a compiler made up, and that have a name only because a listing gives one to everything.
    pub named_temporaries: HashSet<VariableId>,
    /// The specialization constants and WGSL overrides that can be given a value.
    pub declared_constants: Vec<DeclaredConstant>,
    /// The keys under which specialization constants were given a value. A key is a name or a `SpecId`.
    pub specialized_keys: Vec<String>,
    /// The specialization constants that were given a value, in the order of their ids.
    pub spec_constants: Vec<SpecConstant>,
    /// The name of the program that compiled it, if its language has more than one.
    pub compiler: Option<&'static str>,
    /// The values that a host would likely give to constants that were given none, such as the workgroup's size.
    pub suggested_constants: Vec<ConstantValue>,
    /// What the user should know about how the module was read.
    pub remarks: Vec<String>,
    /// For each float that was rounded to the format of a texture, the value that the kernel gave.
    pub unquantized: HashMap<ValueId, ValueId>,
    waiting_loops: OnceLock<Vec<WaitingLoop>>,
    /// The included files that have no code in the kernel, and so are not among those of its debug information.
    pub headers: Vec<SourceFile>,
}

impl Kernel {
    /// The files that have code in the kernel, and then the other files that it includes.
    pub fn source_files(&self) -> impl Iterator<Item = &SourceFile> {
        self.debug_info.files.iter().chain(&self.headers)
    }

    /// The rules for comments in its source files.
    pub fn dialect(&self) -> Dialect {
        if self.debug_info.rules.standard == Standard::Wgsl { Dialect::Wgsl } else { Dialect::C }
    }

    /// Whether a local is one that the compiler made up.
    pub fn is_temporary(&self, variable: VariableId) -> bool {
        self.debug_info.variables[variable].name.is_empty() || self.named_temporaries.contains(&variable)
    }

    /// How a buffer variable is bound.
    pub fn binding_kind(&self, variable: VariableId) -> Option<BindingKind> {
        self.bindings.iter().find(|binding| binding.variables.contains(&variable)).map(|binding| binding.kind)
    }

    /// Whether a buffer variable is reached through a device address.
    pub fn is_addressed(&self, variable: VariableId) -> bool {
        matches!(self.binding_kind(variable), Some(BindingKind::Addressed(_)))
    }
}

/// A specialization constant or a WGSL override, as its shader declares it.
#[derive(Clone, Debug)]
pub struct DeclaredConstant {
    /// Its name, or else its id.
    pub name: String,
    pub id: Option<u32>,
    pub scalar: Scalar,
    /// The value that it has unless it is given one, if that is a plain number.
    pub default: Option<Number>,
}

/// The value that the specialization constants with one `SpecId` were given.
#[derive(Clone, Copy, Debug)]
pub struct SpecConstant {
    pub id: u32,
    pub value: Number,
}
