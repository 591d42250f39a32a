//! Follows what each descriptor set holds.

mod layouts;
mod sets;
mod updates;
mod writes;

use std::sync::Arc;

use ash::vk;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::layouts::SetLayout;
pub use self::sets::DescriptorSet;
pub use self::writes::{Descriptor, Source, Template, Write};
use super::hooks::Hook;

#[derive(Default)]
pub struct Descriptors {
    set_layouts: FxHashMap<vk::DescriptorSetLayout, Arc<SetLayout>>,
    /// The layout of each set of a pipeline layout. A pipeline library may leave some out.
    pub pipeline_layouts: FxHashMap<vk::PipelineLayout, Vec<Option<Arc<SetLayout>>>>,
    pub templates: FxHashMap<vk::DescriptorUpdateTemplate, Template>,
    pub sets: FxHashMap<vk::DescriptorSet, DescriptorSet>,
    pools: FxHashMap<vk::DescriptorPool, FxHashSet<vk::DescriptorSet>>,
    retired: Vec<layouts::Retired>,
}

pub fn hooks() -> Vec<Hook> {
    [layouts::hooks(), sets::hooks(), updates::hooks()].into_iter().flatten().collect()
}
