//! Names for the variables and functions that the builder adds to a kernel.
//!
//! Each is written the first time that it is needed, and is found again by its name.

use lanescope_core::kernel::{Atomic, AtomicOp, VariableId, WaveOp};
use rspirv::spirv::Word;

/// A variable in the `Private` storage class, of which every thread has its own copy.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Private {
    /// The index in the record buffer of the thread's next record. It keeps counting when the stream is full.
    Cursor,
    /// The index in the record buffer at which the thread's stream is full.
    StreamLimit,
    /// How many more loop iterations the thread may run.
    Budget,
    /// The number, counted from 1, of the loop that found the budget empty. It is zero until one has.
    ExhaustedLoop,
    /// How many iterations the loop that tests for a driver's cap has run.
    TestIterations,
    /// What the thread will write to this word of the control buffer when it ends.
    Hazard { control_word: u32 },
    /// The length of a buffer's runtime array.
    ArrayLength(VariableId),
    /// The counter of a generated loop, which is known by the label of its header block.
    LoopCounter { header: Word },
    /// The result of a bounds-checked load or atomic.
    AccessResult,
    /// One component of the running total of an emulated wave operation.
    Accumulator { component: usize },
}

/// What a thread does to a place in memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum MemoryOp {
    Load,
    Store,
    Atomic(Atomic),
}

impl MemoryOp {
    pub fn has_result(self) -> bool {
        match self {
            Self::Load => true,
            Self::Store => false,
            Self::Atomic(atomic) => atomic.op != AtomicOp::Store,
        }
    }
}

/// The job of a generated function.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Helper {
    /// It writes one record.
    Probe,
    /// It accesses a part of a variable if the indices are in bounds. In the path, `None` is a run-time index.
    CheckedAccess { op: MemoryOp, variable: VariableId, path: Vec<Option<u32>> },
    /// It emulates a wave operation.
    Emulation(WaveOp),
}

/// Identifies a generated function. SPIR-V has no generics, so a helper is written once for each signature.
#[derive(PartialEq, Eq, Hash)]
pub struct HelperInstance {
    pub helper: Helper,
    pub return_type: Word,
    pub parameter_types: Vec<Word>,
}

/// Identifies a generated variable. One name can stand for several variables, each of a different type.
#[derive(PartialEq, Eq, Hash)]
pub struct PrivateInstance {
    pub name: Private,
    pub ty: Word,
}
