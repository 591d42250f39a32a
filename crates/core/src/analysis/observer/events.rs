//! What the engines report. Each event borrows from the engine, so reporting one allocates nothing.

use super::address::Addresses;
use crate::kernel::{Access, Barrier, Location, Shuffle, SiteId, VariableId, WaveOp};
use crate::values::lanes::{Lane, LaneMask};

/// A wave of a workgroup that is about to start.
#[derive(Clone, Copy)]
pub struct WaveLanes {
    /// The wave's number in its workgroup, as the device gives it.
    pub number: u32,
    /// The lanes that hold a thread.
    pub lanes: LaneMask,
}

/// One step of one wave in the running workgroup.
#[derive(Clone, Copy)]
pub struct WaveStep {
    /// The wave's position in its workgroup.
    pub wave: usize,
    /// How many steps the wave took before this one.
    pub nth: u32,
    /// The lanes that the event is about.
    pub active: LaneMask,
}

impl WaveStep {
    /// The same step, for other lanes.
    #[inline]
    pub fn with_lanes(self, active: LaneMask) -> Self {
        Self { active, ..self }
    }

    /// How many steps the wave has taken, this one included.
    #[inline]
    pub fn steps_taken(self) -> u32 {
        self.nth + 1
    }
}

/// A load, a store or an atomic on shared memory or a buffer.
pub struct MemoryAccess<'e> {
    pub step: WaveStep,
    pub site: SiteId,
    pub addresses: Addresses<'e>,
    /// For each lane, the last run-time index of a load or store. It may be empty for an access that has no such index,
    /// and for an atomic. When it picks a component, it tells where the whole vector starts.
    pub last_indices: &'e [u32],
    /// The lanes in which a compare-exchange failed. They read, and wrote nothing.
    pub failed: LaneMask,
}

/// An access to any kind of variable in which some lanes have an index past the end of its array.
pub struct OutOfBounds<'e> {
    /// Its lanes are only those that are out of bounds.
    pub step: WaveStep,
    pub location: Location,
    pub access: &'e Access,
    pub writes: bool,
    /// Gives the n-th run-time index of one of those lanes.
    pub index: &'e dyn Fn(usize, Lane) -> u32,
}

/// A wave at a barrier.
#[derive(Clone, Copy)]
pub struct BarrierArrival {
    pub step: WaveStep,
    pub site: SiteId,
    pub barrier: Barrier,
}

/// A function that gives a mask for each lane.
pub trait LaneMasks: Fn(Lane) -> LaneMask {}

impl<F: Fn(Lane) -> LaneMask> LaneMasks for F {}

/// A shuffle, a scan, a ballot or any other wave operation.
pub struct WaveOperation<M: LaneMasks> {
    pub step: WaveStep,
    pub site: SiteId,
    pub op: WaveOp,
    /// Gives the mask that an active lane passes to a partitioned operation. Do not call it for any other operation.
    pub mask: M,
}

/// Where an undefined value was made: a taint source.
#[derive(Clone, Copy)]
pub struct UndefinedValue {
    pub cause: UndefinedCause,
    pub location: Location,
    /// Its lanes are those that got an undefined value.
    pub step: WaveStep,
}

/// Why a value is undefined.
#[derive(Clone, Copy)]
pub enum UndefinedCause {
    /// A shuffle read from a lane that is inactive or outside the wave.
    InactiveLane(Shuffle),
    /// A variable was read before it was written. It is `None` if the compiler saw that and dropped the variable.
    Unwritten(Option<VariableId>),
    /// A value with this many bits was shifted by as many or more.
    OversizedShift { bits: u8 },
}

/// A use that lets a value change the result of the kernel. An undefined value is harmless until it reaches one.
#[derive(Clone, Copy)]
pub enum TaintSink {
    /// The value is stored to this buffer.
    Stored(VariableId),
    /// The value is an index into this variable.
    Address(VariableId),
    /// The value decides a branch.
    Branch,
}

/// An undefined value that reaches a sink.
pub struct UndefinedUse {
    /// Its lanes are those that use the value.
    pub step: WaveStep,
    pub location: Location,
    pub sink: TaintSink,
    pub value: UndefinedValue,
    /// If a shuffle made the value, the lane that it asked for, unless that lane is outside the wave.
    pub wanted_lane: Option<u32>,
}
