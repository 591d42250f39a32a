//! The seam for questions that are asked of only some runs, such as what each line costs.

use super::context::Context;
use super::events::{MemoryAccess, WaveStep};
use crate::kernel::SiteId;

/// Sees every step of a simulated run, in all passes and workgroups, whether they are recorded or not.
///
/// Unlike an [`Observer`](super::Observer), it costs nothing in a run that does without it. A run that has one stays on
/// one core, so the events come in the order in which they happen.
pub trait Watcher {
    /// A wave has taken a step.
    fn step(&mut self, _context: &Context, _site: SiteId, _step: WaveStep) {}

    /// A wave accesses shared memory or a buffer. This comes before the step that it belongs to.
    fn memory_access(&mut self, _context: &Context, _event: &MemoryAccess) {}
}
