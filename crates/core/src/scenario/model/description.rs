//! What a scenario says about itself.

use std::sync::Arc;

use super::guide::Guide;
use super::radix::Radix;
use crate::scenario::policy::Policy;

/// Everything that a trace keeps of its scenario, besides the resources and the passes.
#[derive(Clone, Debug, Default)]
pub struct Description {
    /// The name of the file that was loaded, as messages show it.
    pub file: String,
    /// The text of the scenario or the Slang test. It is empty for a bare shader.
    pub text: Arc<str>,
    pub title: String,
    /// The wave sizes that the kernels are written for. An empty list means any size.
    pub wave_sizes: Vec<u32>,
    pub radix: Option<Radix>,
    pub guide: Guide,
    /// Which findings are allowed, and which are denied.
    pub policy: Policy,
    /// The names of the programs that compiled its HLSL.
    pub compilers: Vec<String>,
    /// What the user should know about how the file was read, such as that a buffer got default contents.
    pub remarks: Vec<String>,
}

impl Description {
    /// Says what compiled the HLSL, if there is any: "dxc", "slangc" or "dxc and slangc".
    pub fn compiler(&self) -> Option<String> {
        if self.compilers.is_empty() { None } else { Some(self.compilers.join(" and ")) }
    }

    /// Whether the kernels are meant to give the right result at this wave size.
    pub fn is_written_for(&self, wave_size: u32) -> bool {
        self.wave_sizes.is_empty() || self.wave_sizes.contains(&wave_size)
    }
}
