//! A scenario that is ready to run.

use std::sync::Arc;

use super::description::Description;
use super::expectation::Expectation;
use super::made_up::MadeUpBuffer;
use super::pass::{Pass, PassId};
use super::reference::ReferencePasses;
use super::resource::{RawFile, Resource, ResourceId};
use super::transfer::BufferOffset;
use super::verdict::{Verdict, WrongValues};
use super::wave_sizes;
use crate::base::error::Result;
use crate::kernel::{ConstantValue, Kernel};

/// Compiled kernels, the resources that they work on, the passes to run, and what the output should be.
#[derive(Debug, Default)]
pub struct Scenario {
    pub about: Description,
    /// Passes that compile a shader in the same way share one kernel.
    pub kernels: Vec<Arc<Kernel>>,
    pub resources: Vec<Resource>,
    /// The bytes that each resource holds before the first pass.
    pub contents: Vec<Vec<u8>>,
    /// The buffers whose first contents nobody has set.
    pub uninitialized: Vec<ResourceId>,
    pub raw_files: Vec<RawFile>,
    pub passes: Vec<Pass>,
    /// The bytes of each file that the passes transfer.
    pub transfer_files: Vec<Vec<u8>>,
    pub made_up: Vec<MadeUpBuffer>,
    /// The constants that a bare shader was given because nobody else gave them.
    pub made_up_constants: Vec<ConstantValue>,
    /// A lower limit on the iterations of a thread, for a bare shader that no made-up inputs bring to an end.
    pub iteration_cap: Option<u32>,
    /// The titles of its cases, which are other inputs for the same kernels.
    pub cases: Vec<String>,
    pub is_exercise: bool,
    pub(in crate::scenario) expectation: Expectation,
    pub(in crate::scenario) reference: Option<ReferencePasses>,
}

impl Scenario {
    /// Makes the transfers and the host's writes that come before a pass. `contents` has the bytes of each resource.
    pub fn prepare_pass(&self, id: PassId, contents: &mut [Vec<u8>]) {
        let pass = &self.passes[id];
        for transfer in pass.transfers.iter() {
            transfer.apply(contents, &self.transfer_files);
        }
        for write in pass.host_writes.iter() {
            write.value.write(&mut contents[write.resource.index()], write.offset as usize);
        }
    }

    /// Compares the bytes that each resource holds after the last pass with what the file expects.
    pub fn judge(&self, contents: &[Vec<u8>]) -> Verdict {
        self.expectation.judge(&self.resources, contents)
    }

    /// Calls `visit` with the place of each value that `expect` gives.
    pub fn for_each_expected_place(&self, visit: impl FnMut(BufferOffset)) {
        self.expectation.for_each_place(visit);
    }

    /// The places of all the wrong values, of which a `verdict` keeps only the first. `output` gives a buffer's bytes.
    pub fn wrong_values<'a>(&self, verdict: &Verdict, output: impl Fn(ResourceId) -> &'a [u8]) -> WrongValues {
        self.expectation.wrong_values(verdict, output)
    }

    /// Whether the file is a shader that says nothing about its inputs.
    pub fn is_bare_shader(&self) -> bool {
        self.about.text.is_empty()
    }

    pub fn made_up_buffer(&self, resource: ResourceId) -> Option<&MadeUpBuffer> {
        self.made_up.iter().find(|buffer| buffer.resource == resource)
    }

    /// Fails if a kernel cannot run at this wave size at all. A size that the file is merely not written for is allowed.
    pub fn check_wave_size(&self, size: u32) -> Result<()> {
        wave_sizes::check(&self.kernels, size)
    }
}
