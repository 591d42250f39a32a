//! The seam for the checks that take a run of their own.

use super::context::Context;
use super::events::MemoryAccess;
use super::taints::{TaintedUse, Tracking};
use crate::kernel::{Location, SiteId, VariableId};
use crate::values::scalar::Number;

/// A check that follows other values than the undefined ones.
///
/// That would slow every run down, so an ordinary run only notes that there is something to follow. The simulator then
/// runs the scenario again, on one core and step for step the same, and the tracker sees all its passes.
pub trait Tracker {
    fn tracking(&self) -> Tracking;

    /// A tainted value reaches a sink.
    fn tainted_use(&mut self, context: &mut Context, event: &TaintedUse);

    /// A wave accesses shared memory or a buffer.
    fn memory_access(&mut self, _context: &Context, _event: &MemoryAccess) {}

    /// Gives a number to a loaded scalar that is to be followed.
    fn pick_load(&mut self, _context: &Context, _load: &LoadedScalar) -> Option<usize> {
        None
    }

    /// Whether the rest of the run has nothing to tell.
    fn is_done(&self) -> bool {
        false
    }
}

/// A scalar that one lane has read from memory, or from a local by a run-time index.
pub struct LoadedScalar {
    pub location: Location,
    /// A load from a local has none.
    pub site: Option<SiteId>,
    pub variable: VariableId,
    /// Its byte offset in the variable, unless it is out of bounds.
    pub offset: Option<u32>,
    pub value: Number,
}
