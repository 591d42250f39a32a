//! How large a job may be. `docs/commands.md` states these to users.

use std::time::Duration;

pub const MIB: u64 = 1 << 20;

pub const THREADS_PER_WORKGROUP: u32 = 1024;
pub const WORKGROUPS_PER_AXIS: u32 = 65_535;
/// The most workgroups in one pass. With this many, the index of a thread in its pass still fits in 32 bits.
pub const WORKGROUPS: u64 = 1 << 22;
/// The deepest nesting of function calls.
pub const CALL_NESTING: usize = 64;
/// The deepest nesting of types. A saved trace takes four levels of JSON for each, and is read to a depth of 128.
pub const TYPE_NESTING: usize = 24;
/// The longest chain of operators in a WGSL expression, or of `else if` branches.
pub const WGSL_CHAIN: usize = 10_000;
/// The deepest nesting of WGSL's includes, of its macros, of the parts of a condition, and of blocks in WESL.
pub const WGSL_NESTING: usize = 128;
/// The most times that one WGSL shader includes or imports a file.
pub const WGSL_INCLUDES: usize = 2_000;
/// The most tokens that the macros of one WGSL shader take as arguments or give.
pub const WGSL_MACRO_TOKENS: usize = 1_000_000;
/// The most text that macros, includes and imports add to one WGSL shader.
pub const WGSL_ADDED_BYTES: u64 = 16 * MIB;
/// The largest size of one value, local variable or shared variable.
pub const VARIABLE_BYTES: u64 = MIB;
/// The largest size of all the variables of a workgroup, where each thread's locals count separately.
pub const WORKGROUP_BYTES: u64 = 1024 * MIB;
/// The largest size of all the constants of a module.
pub const CONSTANT_BYTES: u64 = 256 * MIB;
/// The most elements of an array of descriptors among which a kernel chooses at run time.
pub const DESCRIPTOR_ELEMENTS: u32 = 256;
/// The most rows or columns of a cooperative matrix.
pub const TILE_SIDE: u32 = 64;
/// The largest value that a step records, in 32-bit words. A step with a larger one is recorded without it.
pub const RECORDED_WORDS: u32 = 256;

/// The limits that options can raise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The loop iterations that one thread may run in one pass.
    pub iterations: u32,
    /// The memory that the recorded steps may take.
    pub trace_bytes: u64,
    /// The size of all buffers together.
    pub buffer_bytes: u64,
    /// The size of one shader, scenario or table.
    pub file_bytes: u64,
    /// The number of passes in a scenario, once every `for` in it is unrolled.
    pub passes: u32,
    /// The number of instructions in one kernel, where every call counts as a copy of the function that it calls.
    pub instructions: u32,
    /// The values of a listing that get steps. A driver's time to compile their probes grows faster than their number.
    pub value_steps: u32,
    /// How long to wait for a compiler, or for one reply from the device.
    pub timeout: Duration,
}

impl Limits {
    /// The limits for a job that captures nothing.
    pub fn for_simulator(self) -> Self {
        Self { value_steps: u32::MAX, ..self }
    }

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
            value_steps: 500,
            timeout: Duration::from_secs(120),
        }
    }
}
