//! The passes that compute a scenario's expectation.

use std::sync::Arc;

use super::description::Description;
use super::expectation::{Expectation, ExpectedScalars, ExpectedValues};
use super::pass::Pass;
use super::resource::ResourceId;
use super::scenario::Scenario;
use super::tolerance::Tolerance;
use crate::kernel::Kernel;

/// A scenario's `reference`. Its passes are bound to the scenario's own resources.
#[derive(Debug)]
pub struct ReferencePasses {
    pub about: Description,
    pub kernels: Vec<Arc<Kernel>>,
    pub passes: Vec<Pass>,
    pub transfer_files: Vec<Vec<u8>>,
    /// The resources that must end as the reference leaves them.
    pub compared: Vec<ResourceId>,
    pub tolerance: f64,
}

impl Scenario {
    /// A scenario that runs the reference on a copy of this one's first contents, if there is a reference.
    pub(crate) fn of_reference(&self) -> Option<Self> {
        let reference = self.reference.as_ref()?;
        Some(Self {
            about: reference.about.clone(),
            kernels: reference.kernels.clone(),
            resources: self.resources.clone(),
            contents: self.contents.clone(),
            uninitialized: self.uninitialized.clone(),
            passes: reference.passes.clone(),
            transfer_files: reference.transfer_files.clone(),
            ..Self::default()
        })
    }

    /// Adds to the expectation what the reference has left in each resource that it judges.
    pub(crate) fn expect_of_reference<'a>(&mut self, output: impl Fn(ResourceId) -> &'a [u8]) {
        let Some(reference) = &self.reference else { return };
        let mut expected = match std::mem::take(&mut self.expectation) {
            Expectation::Values(given) => given,
            Expectation::Nothing | Expectation::Printout { .. } => Vec::new(),
        };
        for &buffer in &reference.compared {
            if expected.iter().any(|given| given.buffer == buffer) {
                continue;
            }
            let resource = &self.resources[buffer];
            expected.push(ExpectedValues {
                buffer,
                scalars: ExpectedScalars::Bytes { bytes: output(buffer).into(), layout: resource.layout.clone() },
                tolerance: Tolerance { amount: reference.tolerance, hidden_floats: Vec::new() },
                texture: resource.texture(),
            });
        }
        self.expectation = Expectation::Values(expected);
    }
}
