//! The values that the simulator follows from where they arise, their *source*, to where they are used, a *sink*.

use super::computation::Computation;
use super::events::WaveStep;
use crate::kernel::{DomainFault, Location, Shuffle, VariableId};
use crate::values::scalar::Number;

/// The values that one run follows. A word has room for one taint, so each sort takes a run of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tracking {
    /// Those that are undefined. An ordinary run follows these, and notes whether any other sort is worth a run.
    #[default]
    Undefined,
    /// The results of operations outside their domain, even where the language defines them.
    OutsideDomain,
    NonFinite,
    Wrapped,
    /// Only what a [`Tracker`](super::Tracker) picks among the loads.
    Loaded,
}

impl Tracking {
    /// Whether a branch that only assigns locals passes a taint on to them, and is no sink. An ordinary run cannot do
    /// that for named locals: its steps would show them with the value of the side that was taken, as if it were defined.
    pub fn looks_past_branches(self) -> bool {
        matches!(self, Self::OutsideDomain | Self::Loaded)
    }

    pub fn follows_domains(self) -> bool {
        matches!(self, Self::Undefined | Self::OutsideDomain)
    }
}

/// Where a tainted value was made.
pub struct TaintSource {
    pub cause: TaintCause,
    pub location: Location,
    /// Its lanes are those that got a tainted value.
    pub step: WaveStep,
}

/// Why a value is tainted.
pub enum TaintCause {
    /// A shuffle read from a lane that is inactive or outside the wave.
    InactiveLane(Shuffle),
    /// A variable was read before it was written. It is `None` if the compiler saw that and dropped the variable.
    Unwritten(Option<VariableId>),
    /// A ballot with no bit set was searched for one.
    EmptyBallot,
    OutsideDomain(DomainFault, Box<Computation>),
    /// A NaN or an infinity arose. A NaN may have come of an infinity that the kernel made earlier.
    NonFinite {
        computation: Box<Computation>,
        infinity: Option<Box<Arising>>,
    },
    /// The exact result does not fit its type.
    Wrapped(Box<Computation>),
    /// The value is part of a hash, so it is meant to wrap.
    Hash,
    /// The tracker picked a load, and gave it this number.
    Loaded(usize),
}

/// Where an infinity arose.
pub struct Arising {
    pub computation: Computation,
    pub location: Location,
    pub step: WaveStep,
}

/// A use that lets a value change the result of the kernel. A tainted value is harmless until it reaches one.
#[derive(Clone, Copy)]
pub enum TaintSink {
    /// The value is stored to a buffer, this many bytes past the address of the access that was last reported.
    Stored { buffer: VariableId, offset: u32 },
    /// The value is an index into this variable.
    Address(VariableId),
    /// The value is an index past the end of this variable. Only [`Tracking::Wrapped`] has this sink.
    BadAddress(VariableId),
    /// The value decides a branch.
    Branch,
}

/// A tainted value that reaches a sink.
pub struct TaintedUse<'e> {
    /// Its lanes are those that use the value.
    pub step: WaveStep,
    pub location: Location,
    pub sink: TaintSink,
    /// The value in the first of those lanes.
    pub value: Number,
    pub source: &'e TaintSource,
    /// If a shuffle made the value, the lane that it asked for, unless that lane is outside the wave.
    pub wanted_lane: Option<u32>,
}
