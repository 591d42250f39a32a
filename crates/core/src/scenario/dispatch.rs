//! One pass of a scenario, as an engine and the checks see it while it runs.

use std::ops::Range;

use super::{Pass, PassId, ResourceId, Scenario};
use crate::base::limits::Limits;
use crate::base::progress::Progress;
use crate::kernel::Kernel;

/// One pass to run.
pub struct Dispatch<'a> {
    pub scenario: &'a Scenario,
    // RENAME pass_id
    pub index: PassId,
    /// The buffers, which the pass changes.
    pub contents: &'a mut [Vec<u8>],
    /// The workgroups whose steps go into the trace.
    pub recorded: Range<u32>,
    /// The bytes that those steps may take.
    // RENAME max_step_bytes
    pub room: u64,
    pub limits: &'a Limits,
    pub progress: &'a Progress,
}

impl<'a> Dispatch<'a> {
    pub fn pass(&self) -> &'a Pass {
        &self.scenario.passes[self.index]
    }

    pub fn kernel(&self) -> &'a Kernel {
        &self.scenario.kernels[self.pass().kernel]
    }

    /// Whether the pass may change a buffer.
    pub fn writes(&self, buffer: ResourceId) -> bool {
        let variables = &self.kernel().debug_info.variables;
        self.pass().resources.iter().any(|bound| bound.resource == buffer && variables[bound.variable].usage.written)
    }
}
