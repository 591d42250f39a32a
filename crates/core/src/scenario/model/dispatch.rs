//! One pass of a scenario, as an engine and the checks see it while it runs.

use std::ops::Range;

use super::pass::{Pass, PassId};
use super::resource::ResourceId;
use super::scenario::Scenario;
use crate::base::limits::Limits;
use crate::base::progress::Progress;
use crate::kernel::Kernel;

/// A pass to run, with the memory that it works on and the part of it to record.
pub struct Dispatch<'a> {
    pub scenario: &'a Scenario,
    pub pass_id: PassId,
    /// The scenario's pass of that id. If it is indirect, it has the counts of workgroups that were read for it.
    pub pass: &'a Pass,
    /// The bytes of each resource, which the pass changes in place.
    pub contents: &'a mut [Vec<u8>],
    /// The workgroups whose steps go into the trace, by flat index.
    pub recorded: Range<u32>,
    /// How many bytes the recorded steps may take.
    pub max_step_bytes: u64,
    pub limits: &'a Limits,
    pub progress: &'a Progress,
}

impl<'a> Dispatch<'a> {
    pub fn pass(&self) -> &'a Pass {
        self.pass
    }

    pub fn kernel(&self) -> &'a Kernel {
        &self.scenario.kernels[self.pass().kernel]
    }

    /// Whether the pass may change a resource, through any of the variables that it is bound to.
    pub fn writes(&self, resource: ResourceId) -> bool {
        self.written_resources().any(|written| written == resource)
    }

    /// The resources that the pass may change. One comes once for each variable that writes it.
    pub fn written_resources(&self) -> impl Iterator<Item = ResourceId> + use<'a> {
        let variables = &self.kernel().debug_info.variables;
        self.pass().resources.iter().filter(|bound| variables[bound.variable].usage.written).map(|bound| bound.resource)
    }
}
