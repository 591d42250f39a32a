//! Builds pipelines, and keeps them for later dispatches.

use wgpu::{BindGroupLayout, BufferBindingType, ComputePipeline, ShaderSource};

use super::device::Device;
use crate::Feature;
use crate::protocol::{Code, Pipeline};
use lanescope_core::kernel::BindingKind;

/// More pipelines than this mean that a source is being edited, and the old ones are of no use.
const KEPT_PIPELINES: usize = 64;

impl Device {
    #[allow(unsafe_code, reason = "wgpu calls a module unsafe when it adds no checks of its own")]
    fn module(&self, pipeline: &Pipeline) -> wgpu::ShaderModule {
        let checked = |source| self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let words = match &pipeline.code {
            Code::Wgsl { text, .. } => return checked(ShaderSource::Wgsl(text.into())),
            Code::SpirV(words) => words.as_slice(),
        };
        if !self.capabilities.has(Feature::Passthrough) {
            return checked(ShaderSource::SpirV(words.into()));
        }
        let name = pipeline.entry.as_str().into();
        let entry = wgpu::PassthroughShaderEntryPoint { name, workgroup_size: pipeline.workgroup_size.into() };
        let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
            spirv: Some(words.into()),
            entry_points: vec![entry].into(),
            ..Default::default()
        };
        // SAFETY: either `gpu::build` wrote the module and keeps every index in bounds, or `Untouched::obstacle` has
        // judged it by a run with probes. Should the driver crash on it all the same, only
        // this child process is lost.
        unsafe { self.device.create_shader_module_passthrough(descriptor) }
    }

    fn set_layout(&self, pipeline: &Pipeline, set: u32) -> BindGroupLayout {
        let mut entries = Vec::new();
        for slot in pipeline.slots.iter().filter(|slot| slot.descriptor.set == set) {
            let ty = match slot.kind {
                BindingKind::Uniform => BufferBindingType::Uniform,
                kind => BufferBindingType::Storage { read_only: kind == BindingKind::ReadOnlyStorage },
            };
            entries.push(wgpu::BindGroupLayoutEntry {
                binding: slot.descriptor.binding,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
                count: None,
            });
        }
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
    }

    pub fn pipeline(&mut self, wanted: &Pipeline) -> Result<ComputePipeline, String> {
        if let Some(pipeline) = self.pipelines.get(wanted) {
            return Ok(pipeline.clone());
        }
        let set_layouts: Vec<BindGroupLayout> =
            (0..wanted.set_count()).map(|set| self.set_layout(wanted, set)).collect();
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &set_layouts.iter().map(Some).collect::<Vec<_>>(),
            immediate_size: wanted.push_constant_bytes,
        });
        let mut constants = Vec::new();
        if let Code::Wgsl { overrides, .. } = &wanted.code {
            constants.extend(overrides.iter().map(|(name, bits)| (name.as_str(), f64::from_bits(*bits))));
        }
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&layout),
            module: &self.module(wanted),
            entry_point: Some(&wanted.entry),
            compilation_options: wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() },
            cache: None,
        });
        self.check()?;
        if self.pipelines.len() == KEPT_PIPELINES {
            self.pipelines.clear();
        }
        self.pipelines.insert(wanted.clone(), pipeline.clone());
        Ok(pipeline)
    }
}
