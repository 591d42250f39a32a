//! Has the driver compile pipelines, and keeps them for later dispatches.

use std::collections::HashMap;

use lanescope_core::kernel::BindingKind;
use wgpu::{BindGroupLayout, BufferBindingType, ComputePipeline, ShaderModule, ShaderSource};

use super::device::Device;
use super::textures;
use crate::capabilities::Feature;
use crate::protocol::{Code, Failure, Pipeline};

/// More pipelines than this mean that a source is being edited, and that the old ones are of no use.
const MAX_CACHED_PIPELINES: usize = 64;

#[derive(Default)]
pub struct PipelineCache(HashMap<Pipeline, ComputePipeline>);

impl PipelineCache {
    pub fn contains(&self, description: &Pipeline) -> bool {
        self.0.contains_key(description)
    }

    pub fn get_or_create(&mut self, device: &Device, description: &Pipeline) -> Result<ComputePipeline, Failure> {
        if let Some(pipeline) = self.0.get(description) {
            return Ok(pipeline.clone());
        }
        let pipeline = create_pipeline(device, description);
        device.check_errors()?;

        if self.0.len() == MAX_CACHED_PIPELINES {
            log::debug!("dropping all {MAX_CACHED_PIPELINES} cached pipelines");
            self.0.clear();
        }
        self.0.insert(description.clone(), pipeline.clone());
        Ok(pipeline)
    }
}

fn create_pipeline(device: &Device, description: &Pipeline) -> ComputePipeline {
    let sets = 0..description.set_count();
    let set_layouts: Vec<BindGroupLayout> = sets.map(|set| create_set_layout(device, description, set)).collect();
    let layout = device.raw.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &set_layouts.iter().map(Some).collect::<Vec<_>>(),
        immediate_size: description.push_constant_bytes,
    });

    let mut constants = Vec::new();
    if let Code::Wgsl { overrides, .. } = &description.code {
        constants.extend(overrides.iter().map(|given| (given.key.as_str(), f64::from_bits(given.value_bits))));
    }
    device.raw.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&layout),
        module: &create_module(device, description),
        entry_point: Some(&description.entry),
        compilation_options: wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() },
        cache: None,
    })
}

fn create_set_layout(device: &Device, description: &Pipeline, set: u32) -> BindGroupLayout {
    let mut entries = Vec::new();
    for slot in description.slots.iter().filter(|slot| slot.descriptor.set == set) {
        let buffer = |ty| wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let ty = match &slot.kind {
            BindingKind::Texture(binding) => textures::texture_type(device, binding),
            BindingKind::Sampler(sampler) => textures::sampler_type(sampler),
            BindingKind::Uniform => buffer(BufferBindingType::Uniform),
            &kind => buffer(BufferBindingType::Storage { read_only: kind == BindingKind::ReadOnlyStorage }),
        };
        entries.push(wgpu::BindGroupLayoutEntry {
            binding: slot.descriptor.binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty,
            count: None,
        });
    }
    device.raw.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

fn create_module(device: &Device, description: &Pipeline) -> ShaderModule {
    let source = match &description.code {
        Code::SpirV(words) if device.capabilities.has(Feature::Passthrough) => {
            return create_passthrough_module(device, description, words);
        }
        Code::SpirV(words) => ShaderSource::SpirV(words.into()),
        Code::Wgsl { text, .. } => ShaderSource::Wgsl(text.into()),
    };
    device.raw.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
}

/// Hands SPIR-V to the driver as it is.
#[expect(unsafe_code, reason = "wgpu calls a module unsafe when it adds no checks of its own")]
fn create_passthrough_module(device: &Device, description: &Pipeline, words: &[u32]) -> ShaderModule {
    let entry_point = wgpu::PassthroughShaderEntryPoint {
        name: description.entry.as_str().into(),
        workgroup_size: description.workgroup_size.into(),
    };
    let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
        spirv: Some(words.into()),
        entry_points: vec![entry_point].into(),
        ..Default::default()
    };
    // SAFETY: either `crate::build` wrote the module and keeps every index in bounds, or `untouched::check_pass` has
    // judged it by a run with probes. If the driver crashes on it all the same, only the worker is lost.
    unsafe { device.raw.create_shader_module_passthrough(descriptor) }
}
