//! A scenario that is ready to run.

use std::sync::Arc;

use super::description::Description;
use super::expectation::Expectation;
use super::made_up::MadeUpBuffer;
use super::pass::Pass;
use super::resource::{RawFile, Resource, ResourceId};
use super::verdict::{Verdict, WrongValues};
use super::wave_sizes;
use crate::base::error::Result;
use crate::kernel::{ConstantValue, Kernel};

/// Compiled kernels, the resources that they work on, the passes to run, and what the output should be.
#[derive(Debug)]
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
    pub made_up: Vec<MadeUpBuffer>,
    /// The constants that a bare shader was given because nobody else gave them.
    pub made_up_constants: Vec<ConstantValue>,
    /// A lower limit on the iterations of a thread, for a bare shader that no made-up inputs bring to an end.
    pub iteration_cap: Option<u32>,
    pub(in crate::scenario) expectation: Expectation,
}

impl Scenario {
    /// Compares the bytes that each resource holds after the last pass with what the file expects.
    pub fn judge(&self, contents: &[Vec<u8>]) -> Verdict {
        self.expectation.judge(&self.resources, contents)
    }

    /// The buffer and the byte offset of each value that `expect` gives.
    pub fn expected_places(&self) -> impl Iterator<Item = (ResourceId, u32)> {
        self.expectation.places()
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
