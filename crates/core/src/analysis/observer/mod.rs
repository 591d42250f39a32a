//! The seam between the engines and the checks.
//!
//! An engine reports events: the simulator as it runs, and the GPU engine when its capture is replayed. Each check is
//! an [`Observer`] of those events, and does not know which engine they come from. `docs/adding-a-check.md` follows one
//! from start to end.

mod address;
mod computation;
mod context;
mod events;
mod regions;
mod taints;
mod tracker;
mod watcher;

pub use address::{Address, Addresses, OUT_OF_BOUNDS};
pub use computation::{Computation, Wrapping};
pub use context::{Context, PassInfo, UNNAMED, WaveInfo, WorkgroupInfo};
pub use events::{BarrierArrival, LaneMasks, MemoryAccess, OutOfBounds, Wait, WaveLanes, WaveOperation, WaveStep};
pub use regions::{Region, RegionId, Regions};
pub use taints::{Arising, TaintCause, TaintSink, TaintSource, TaintedUse, Tracking};
pub use tracker::{LoadedScalar, Tracker};
pub use watcher::Watcher;

/// A check. It implements the methods for the events that it needs; the rest do nothing, and cost nothing.
///
/// An observer lives for one pass, or for one share of its workgroups if the simulator runs them on several cores.
/// Workgroups may take turns, so what it has to remember about one of them goes in [`Self::State`], not in `self`.
pub trait Observer {
    /// What the check remembers about one running workgroup. A later workgroup reuses it, to save allocations.
    type State: Default;

    /// A workgroup is about to take its first step. The state is either new, or as an earlier workgroup left it.
    #[inline]
    fn workgroup_start(&mut self, _context: &mut Context, _state: &mut Self::State) {}

    /// A workgroup has taken its last step.
    #[inline]
    fn workgroup_end(&mut self, _context: &mut Context, _state: &mut Self::State) {}

    /// A wave loads from shared memory or a buffer, stores to it, or has run an atomic on it.
    #[inline]
    fn memory_access(&mut self, _context: &mut Context, _state: &mut Self::State, _event: &MemoryAccess) {}

    /// Some lanes index past the end of an array. This comes before the access itself is reported.
    #[inline]
    fn out_of_bounds(&mut self, _context: &mut Context, _state: &mut Self::State, _event: &OutOfBounds) {}

    /// A wave reaches a memory barrier, a subgroup barrier or a workgroup barrier.
    #[inline]
    fn barrier(&mut self, _context: &mut Context, _state: &mut Self::State, _event: &BarrierArrival) {}

    /// Every wave is waiting at a workgroup barrier or has ended, and those that wait are about to go on. The event is
    /// the arrival of the first of them in the workgroup; the others are in [`WaveInfo::waiting`].
    #[inline]
    fn barrier_complete(&mut self, _context: &mut Context, _state: &mut Self::State, _event: &BarrierArrival) {}

    /// A wave is about to run a wave operation.
    #[inline]
    fn wave_operation(
        &mut self,
        _context: &mut Context,
        _state: &mut Self::State,
        _event: &WaveOperation<impl LaneMasks>,
    ) {
    }

    /// An undefined value is stored to a buffer, forms an index or decides a branch. Only the simulator can tell.
    #[inline]
    fn tainted_use(&mut self, _context: &mut Context, _state: &mut Self::State, _event: &TaintedUse) {}

    /// A workgroup goes round a loop until another one writes to a buffer. Only the simulator can tell.
    #[inline]
    fn wait(&mut self, _context: &mut Context, _state: &mut Self::State, _event: &Wait) {}
}
