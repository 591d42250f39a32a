//! The modules with which a scenario's kernels are run on one device.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use lanescope_core::analysis::Findings;
use lanescope_core::base::error::Result;
use lanescope_core::run::GpuPath;
use lanescope_core::scenario::{Dispatch, Scenario};

use crate::build::{Rewritten, Variant, build};
use crate::capabilities::Capabilities;
use crate::control::Hazards;
use crate::protocol::{Code, Pipeline};
use crate::untouched::{self, Obstacle, Untouched};

pub struct Modules {
    device: Capabilities,
    /// In the order of the scenario's kernels.
    kernels: Vec<KernelModules>,
}

struct KernelModules {
    untouched: Result<Untouched, Obstacle>,
    /// The variants that have been needed so far.
    rewritten: HashMap<Variant, Arc<Rewritten>>,
}

impl Modules {
    /// Builds the plain variant of every kernel, which fails if the device lacks something that a kernel needs.
    pub fn new(scenario: &Scenario, device: &Capabilities, path: GpuPath) -> Result<Self> {
        let mut kernels = Vec::new();
        for kernel in &scenario.kernels {
            let plain = build(kernel, device, Variant::Plain)?;
            kernels.push(KernelModules {
                untouched: untouched::prepare(kernel, device, path),
                rewritten: HashMap::from([(Variant::Plain, Arc::new(plain))]),
            });
        }
        Ok(Self { device: device.clone(), kernels })
    }

    /// Finds or builds one variant of a kernel.
    pub fn rewritten(&mut self, scenario: &Scenario, kernel: usize, variant: Variant) -> Result<Arc<Rewritten>> {
        let variants = &mut self.kernels[kernel].rewritten;
        if let Some(module) = variants.get(&variant) {
            return Ok(module.clone());
        }
        let module = Arc::new(build(&scenario.kernels[kernel], &self.device, variant)?);
        variants.insert(variant, module.clone());
        Ok(module)
    }

    /// The user's own module, if it can run a pass whose probed run had these hazards and findings.
    pub fn untouched(
        &self,
        dispatch: &Dispatch,
        hazards: &Hazards,
        findings: &Findings,
    ) -> Result<&Untouched, Obstacle> {
        let module = self.kernels[dispatch.pass().kernel].untouched.as_ref().map_err(Obstacle::clone)?;
        untouched::check_pass(module, dispatch, hazards, findings, &self.device)?;
        Ok(module)
    }

    /// The pipeline of the user's own module, if any pass could run it.
    pub fn untouched_pipeline(&self, kernel: usize) -> Option<&Pipeline> {
        Some(&self.kernels[kernel].untouched.as_ref().ok()?.pipeline)
    }

    /// Keeps later passes from trying the user's own module of a kernel.
    pub fn give_up_untouched(&mut self, kernel: usize, reason: Obstacle) {
        self.kernels[kernel].untouched = Err(reason);
    }

    /// Writes each SPIR-V module to a file with a name such as `kernel0_plain.spv`.
    pub fn dump(&self, folder: &Path) -> Result<()> {
        for (index, kernel) in self.kernels.iter().enumerate() {
            let write = |name: &str, words: &[u32]| {
                let path = folder.join(format!("kernel{index}_{name}.spv"));
                lanescope_core::files::write_whole(&path, |file| file.write_all(bytemuck::cast_slice(words)))
            };
            for (variant, module) in &kernel.rewritten {
                write(variant.name(), &module.spirv)?;
            }
            if let Ok(untouched) = &kernel.untouched
                && let Code::SpirV(words) = &untouched.pipeline.code
            {
                write("untouched", words)?;
            }
        }
        Ok(())
    }
}
