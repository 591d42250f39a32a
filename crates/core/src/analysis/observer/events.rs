//! What the engines report. Each event borrows from the engine, so reporting one allocates nothing.

use super::address::Addresses;
use crate::kernel::{Access, Barrier, Location, SiteId, WaveOp};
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

    /// The same step, for the lowest of its lanes alone.
    pub fn in_first_lane(self) -> Self {
        self.with_lanes(self.active.lowest().map_or(LaneMask::NONE, LaneMask::only))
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
    /// For a store, whether a lane stores what another lane of the step does, and to the same place. With no other
    /// lane, it is whether memory has that value already. An engine that cannot tell says no.
    pub stores_same: &'e dyn Fn(Lane, Option<Lane>) -> bool,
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
    pub wave_size: u32,
    /// Gives the words with which an active lane steers the operation: its partition mask, the mask of an inverse
    /// ballot, or in the lowest word the argument of a shuffle.
    pub mask: M,
    /// The engine has seen that the argument is the same in all lanes. If it is false, it still may be.
    pub has_uniform_argument: bool,
}

/// A loop that its workgroup cannot leave by itself.
#[derive(Clone, Copy)]
pub struct Wait {
    pub location: Location,
    pub step: WaveStep,
    /// If the wait showed only in a trial that is not part of the run, the workgroup that was held up for it.
    pub stalled: Option<u32>,
}
