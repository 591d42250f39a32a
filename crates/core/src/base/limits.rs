//! How large a job may be. `docs/commands.md` states these to users.

use std::time::Duration;

pub const MIB: u64 = 1 << 20;

pub const THREADS_PER_WORKGROUP: u32 = 1024;
pub const WORKGROUPS_PER_AXIS: u32 = 65_535;
/// So that the index of a thread in its pass fits 32 bits.
pub const WORKGROUPS: u64 = 1 << 22;
/// Of calls.
pub const NESTING: usize = 64;
/// Of types within types. A trace holds them as JSON, four levels for each, and is read to a depth of 128.
pub const TYPE_NESTING: usize = 24;
/// Of operators in an expression of WGSL, or of `else if`.
pub const CHAIN: usize = 10_000;
/// One value, local variable or shared variable.
pub const VARIABLE_BYTES: u64 = MIB;
/// All of them in one workgroup, each local counted for each thread.
pub const WORKGROUP_BYTES: u64 = 1024 * MIB;
/// All constants of a module.
pub const CONSTANT_BYTES: u64 = 256 * MIB;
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
    /// One shader, scenario or table.
    pub file_bytes: u64,
    /// With every `for` unrolled.
    pub passes: u32,
    /// Of one kernel, with every call given its own copy of the callee.
    pub instructions: u32,
    /// For one answer from a compiler or the device.
    pub timeout: Duration,
}

impl Limits {
    /// The most that a saved trace may unpack to: its steps, the buffers before and after, and the sources.
    pub fn saved_trace_bytes(&self) -> u64 {
        self.trace_bytes + 2 * self.buffer_bytes + self.file_bytes
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            iterations: 1_000_000,
            trace_bytes: 512 * MIB,
            buffer_bytes: 1024 * MIB,
            file_bytes: 64 * MIB,
            passes: 10_000,
            instructions: 2_000_000,
            timeout: Duration::from_secs(120),
        }
    }
}
