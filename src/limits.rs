//! How large a job may be. `docs/commands.md` states these to users.

use std::time::Duration;

pub const MIB: u64 = 1 << 20;

/// Shaders and scenarios.
pub const SOURCE_BYTES: u64 = 64 * MIB;
pub const THREADS_PER_WORKGROUP: u32 = 1024;
pub const WORKGROUPS_PER_AXIS: u32 = 65_535;
pub const WORKGROUPS: u64 = 1 << 22;
pub const PASSES: usize = 10_000;
/// Of calls, and of types within types.
pub const NESTING: usize = 64;
/// With every call given its own copy of the callee.
pub const INSTRUCTIONS: usize = 2_000_000;
/// One value, local variable or shared variable.
pub const VARIABLE_BYTES: u64 = MIB;
/// A step on a wider value is recorded without the value.
pub const RECORDED_WORDS: u32 = 256;

/// The limits that options can raise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Loop iterations of one thread in one pass.
    pub iterations: u32,
    pub trace_bytes: u64,
    /// All buffers together.
    pub buffer_bytes: u64,
    /// For one answer from a compiler or the device.
    pub timeout: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            iterations: 1_000_000,
            trace_bytes: 512 * MIB,
            buffer_bytes: 1024 * MIB,
            timeout: Duration::from_secs(120),
        }
    }
}
