//! The kernel as its own compiler made it, and the bindings that it is run with.
//!
//! A device runs this to get the output that is judged. It shares nothing with the code that the engines run, so a
//! difference between the two shows that Lanescope has misread the kernel.

use std::collections::BTreeMap;

use rspirv::spirv::Word;
use serde::{Deserialize, Serialize};

use super::debug_info::{Variable, VariableId};
use super::resources::TextureBinding;
use crate::texture::Sampler;

/// The user's module, untouched.
#[derive(Debug)]
pub enum Original {
    SpirV(SpirVModule),
    Wgsl(WgslModule),
    /// No device can run it as the author meant it, for this reason.
    Unusable(String),
}

/// A SPIR-V binary, with the facts that decide whether a device can take it.
#[derive(Debug)]
pub struct SpirVModule {
    pub words: Vec<u32>,
    /// The name in its `OpEntryPoint`, which may differ from the name in the source.
    pub entry: String,
    /// The names in its `OpExtension` instructions.
    pub extensions: Vec<String>,
    /// It contains an `OpCopyLogical`.
    pub copies_logically: bool,
    /// It gives its workgroup size with the execution mode `LocalSizeId`.
    pub size_by_id: bool,
}

/// WGSL text, which wgpu compiles by itself.
#[derive(Debug)]
pub struct WgslModule {
    pub text: String,
    pub entry: String,
    /// The values of its `override` declarations, by name or id.
    pub overrides: BTreeMap<String, f64>,
    pub bindings: Vec<WgslBinding>,
}

/// A buffer that the entry point of a [`WgslModule`] uses.
#[derive(Debug)]
pub struct WgslBinding {
    /// Push constants have no descriptor.
    pub descriptor: Option<Descriptor>,
    pub kind: BindingKind,
    /// The size of the smallest buffer that wgpu accepts for it.
    pub min_bytes: u64,
}

/// The numbers under which a buffer is bound. WGSL calls the set a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Descriptor {
    pub set: u32,
    pub binding: u32,
}

/// What a resource is bound as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BindingKind {
    Storage,
    ReadOnlyStorage,
    Uniform,
    PushConstants,
    /// A storage texel buffer, such as HLSL's `RWBuffer<T>`.
    Texels,
    /// A uniform texel buffer, such as HLSL's `Buffer<T>`.
    ReadOnlyTexels,
    Texture(TextureBinding),
    Sampler(Sampler),
    /// Only device addresses lead to it. It is the scenario's resource with this index.
    Addressed(usize),
}

/// One resource of the entry point. A shader may declare a buffer several times, to see it as different types.
#[derive(Debug)]
pub struct Binding {
    /// Push constants have no descriptor. Two bindings have the same one where a compiler gave HLSL's registers `t0`
    /// and `u0` the same number.
    pub descriptor: Option<Descriptor>,
    /// Its place in an array of descriptors.
    pub element: Option<u32>,
    pub kind: BindingKind,
    /// The declarations that the kernel uses, in source order. A sampler has none, nor has a buffer that only
    /// unreachable code uses.
    pub variables: Vec<VariableId>,
    /// The declarations that the kernel does not use.
    pub unused: Vec<Variable>,
    /// The `OpVariable` of each declaration that the entry point refers to.
    pub ids: Vec<Word>,
}
