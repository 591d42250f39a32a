//! SPIR-V, read once: types, layouts, bindings, source map and sites.
//!
//! What no engine could run is refused here, by name and line. This module knows nothing of source languages or wgpu.

mod code;
pub mod dataflow;
mod debug_info;
mod feeds;
pub mod integer;
mod iterations;
mod operations;
mod original;
mod read;
mod requirements;

use std::sync::Arc;

pub use code::*;
pub use debug_info::*;
pub use operations::*;
pub use original::*;
pub use read::{Input, entry_points, read};
pub use requirements::*;

/// The words of a SPIR-V module that come before its first instruction.
pub const HEADER_WORDS: usize = 5;

#[derive(Debug)]
pub struct Kernel {
    pub debug_info: Arc<DebugInfo>,
    pub values: Vec<Value>,
    /// The entry point comes first, and callers before their callees.
    pub functions: Vec<Function>,
    /// For each site, the values of its columns.
    pub recorded: Vec<Vec<ValueId>>,
    pub requirements: Requirements,
    /// In the order in which the kernel first uses them.
    pub bindings: Vec<Binding>,
    pub original: Original,
    /// For each variable, its `OpName`, which even a compiler's hidden copy of a local has.
    pub labels: Vec<String>,
    /// The names and numbers of the specialization constants that were given a value.
    pub specialized: Vec<String>,
    /// Each `SpecId` that was given a value, with that value.
    pub specialization: Vec<(u32, crate::values::scalar::Number)>,
    /// What the user should know of how the module was read.
    pub remarks: Vec<String>,
}
