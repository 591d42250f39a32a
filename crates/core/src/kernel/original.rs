//! The kernel as its own compiler made it, and the bindings that it is run with.
//!
//! A device runs this for the output that is judged. It shares nothing with the code that the engines run, so it
//! shows when Lanescope has misread a kernel.

use rspirv::spirv::Word;
use serde::{Deserialize, Serialize};

use super::{Variable, VariableId};

#[derive(Debug)]
pub enum Original {
    SpirV(SpirVModule),
    Wgsl(WgslModule),
    /// No device can run it as the author meant it, for this reason.
    Unusable(String),
}

#[derive(Debug)]
pub struct SpirVModule {
    pub words: Vec<u32>,
    /// The name in its `OpEntryPoint`.
    pub entry: String,
    pub extensions: Vec<String>,
    /// It holds an `OpCopyLogical`.
    pub copies_logically: bool,
    /// It gives its workgroup size by `LocalSizeId`.
    pub size_by_id: bool,
}

#[derive(Debug)]
pub struct WgslModule {
    pub text: String,
    pub entry: String,
    pub overrides: Vec<(String, f64)>,
    pub bindings: Vec<WgslBinding>,
}

#[derive(Debug)]
pub struct WgslBinding {
    /// Push constants have none.
    pub descriptor: Option<Descriptor>,
    pub kind: BindingKind,
    /// wgpu binds nothing smaller.
    pub least_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Descriptor {
    pub set: u32,
    pub binding: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BindingKind {
    Storage,
    ReadOnlyStorage,
    Uniform,
    PushConstants,
    /// A typed buffer, such as `RWBuffer<T>`.
    Texels,
    ReadOnlyTexels,
}

/// One buffer of the entry point, with every declaration that stands for it.
#[derive(Debug)]
pub struct Binding {
    /// Push constants have none. Two bindings have the same where a compiler put HLSL's `t0` and `u0` on one number.
    pub descriptor: Option<Descriptor>,
    pub kind: BindingKind,
    /// The declarations that the kernel uses, in the order of the source. Empty if only unreachable code uses it.
    pub variables: Vec<VariableId>,
    /// The declarations that it does not use.
    pub unused: Vec<Variable>,
    /// The `OpVariable` of each declaration that the entry point refers to.
    pub ids: Vec<Word>,
}
