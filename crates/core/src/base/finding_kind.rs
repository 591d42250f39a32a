//! The kinds of finding. Checks report them, and options, scenarios and comments name them.

use std::fmt;

use serde::Serialize;

use super::named::Named;

/// The kinds of fault. `docs/findings.md` explains each to users, and reports write them in kebab case: `data-race`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    /// A loop used up its budget of iterations.
    StepLimit,
    /// Only some of the threads that must reach a barrier did.
    DivergentBarrier,
    /// Two waves access one address in no set order, and at least one of them writes it.
    DataRace,
    /// The same between lanes of one wave, which works only on a device that runs them in lockstep.
    LockstepRace,
    /// The kernel used a value that it read from an inactive or missing lane.
    UndefinedLaneRead,
    /// The kernel used a value from memory that nothing had written.
    UninitializedRead,
    /// The kernel used the result of a shift by at least the width of its type.
    OversizedShift,
    /// An index is past the end of its array.
    OutOfBounds,
    /// The masks of a partitioned operation do not divide the active lanes into groups.
    BadPartition,
    /// The kernel gave another output with probes than without them.
    CaptureChangedResult,
    /// A NaN or an infinity that the kernel made is stored.
    NonFinite,
    /// The kernel used a result that its language leaves open, such as that of a division by zero.
    UndefinedArithmetic,
    /// A wave operation got an operand that its language does not allow.
    UndefinedWaveOperation,
    /// A sum or product that wrapped led to an index out of bounds, or to a wrong output.
    IntegerOverflow,
    /// In shared memory, an atomic load or store and another thread's update have no barrier between them.
    UnorderedAtomics,
    /// Plain data passes between workgroups through a buffer that is not coherent.
    MissingCoherent,
    /// A loop can end only when another workgroup writes.
    CrossWorkgroupWait,
    /// A workgroup has more threads or shared memory than the language's platforms promise.
    DeviceLimit,
    /// A raw file has data where the shader's layout has padding.
    DataInPadding,
    /// Elements that fail their expectation were never written.
    UnwrittenOutput,
}

impl FindingKind {
    /// Whether it is about two accesses to memory that are not properly ordered.
    pub fn is_race(self) -> bool {
        matches!(self, Self::DataRace | Self::LockstepRace | Self::UnorderedAtomics | Self::MissingCoherent)
    }
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Named for FindingKind {
    const NAMES: &[(Self, &str)] = &[
        (Self::StepLimit, "step-limit"),
        (Self::DivergentBarrier, "divergent-barrier"),
        (Self::DataRace, "data-race"),
        (Self::LockstepRace, "lockstep-race"),
        (Self::UndefinedLaneRead, "undefined-lane-read"),
        (Self::UninitializedRead, "uninitialized-read"),
        (Self::OversizedShift, "oversized-shift"),
        (Self::OutOfBounds, "out-of-bounds"),
        (Self::BadPartition, "bad-partition"),
        (Self::CaptureChangedResult, "capture-changed-result"),
        (Self::NonFinite, "non-finite"),
        (Self::UndefinedArithmetic, "undefined-arithmetic"),
        (Self::UndefinedWaveOperation, "undefined-wave-operation"),
        (Self::IntegerOverflow, "integer-overflow"),
        (Self::UnorderedAtomics, "unordered-atomics"),
        (Self::MissingCoherent, "missing-coherent"),
        (Self::CrossWorkgroupWait, "cross-workgroup-wait"),
        (Self::DeviceLimit, "device-limit"),
        (Self::DataInPadding, "data-in-padding"),
        (Self::UnwrittenOutput, "unwritten-output"),
    ];
}
