//! Has the driver compile pipelines, and keeps them for later dispatches.

use std::collections::HashMap;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Instant;

use lanescope_core::kernel::BindingKind;
use wgpu::{BindGroupLayout, BufferBindingType, ComputePipeline, ErrorFilter, ShaderModule, ShaderSource};

use super::device::Device;
use super::textures;
use crate::capabilities::Feature;
use crate::protocol::{Code, Failure, Pipeline};

/// More pipelines than this mean that a source is being edited, and that the old ones are of no use.
const MAX_CACHED_PIPELINES: usize = 64;

#[derive(Default)]
pub struct PipelineCache {
    ready: HashMap<Pipeline, ComputePipeline>,
    /// A thread that compiles a pipeline ahead of its use. It gives nothing if wgpu refuses that.
    ahead: Option<(Pipeline, JoinHandle<Option<Compiled>>)>,
}

pub struct Compiled {
    pub pipeline: ComputePipeline,
    /// How long it took to create, unless it was cached.
    pub seconds: Option<f64>,
}

impl PipelineCache {
    /// Starts to compile a pipeline on another thread. Any error is left for [`Self::get_or_create`] to meet.
    pub fn compile_ahead(&mut self, device: &Arc<Device>, description: &Pipeline) {
        if self.ready.contains_key(description) || self.ahead.as_ref().is_some_and(|(own, _)| own == description) {
            return;
        }
        let device = device.clone();
        let own = description.clone();
        let thread = std::thread::spawn(move || {
            let scopes = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory]
                .map(|filter| device.raw.push_error_scope(filter));
            let compiled = compile(&device, &own);
            let errors = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop()));
            (errors.count() == 0).then_some(compiled)
        });
        self.ahead = Some((description.clone(), thread));
    }

    pub fn get_or_create(&mut self, device: &Device, description: &Pipeline) -> Result<Compiled, Failure> {
        if let Some(pipeline) = self.ready.get(description) {
            return Ok(Compiled { pipeline: pipeline.clone(), seconds: None });
        }
        let ahead = self.ahead.take_if(|(own, _)| own == description).and_then(|(_, thread)| thread.join().ok()?);
        let compiled = ahead.unwrap_or_else(|| compile(device, description));
        device.check_errors()?;

        if self.ready.len() == MAX_CACHED_PIPELINES {
            log::debug!("dropping all {MAX_CACHED_PIPELINES} cached pipelines");
            self.ready.clear();
        }
        self.ready.insert(description.clone(), compiled.pipeline.clone());
        Ok(compiled)
    }
}

fn compile(device: &Device, description: &Pipeline) -> Compiled {
    let start = Instant::now();
    let pipeline = create_pipeline(device, description);
    Compiled { pipeline, seconds: Some(start.elapsed().as_secs_f64()) }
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

#[cfg(test)]
mod tests {
    use lanescope_core::run::GpuPath;

    use super::*;
    use crate::worker::adapters;

    fn wgsl(body: &str) -> Pipeline {
        let text = format!("@compute @workgroup_size(1) fn main() {{ {body} }}");
        Pipeline {
            code: Code::Wgsl { text, overrides: Vec::new() },
            entry: "main".into(),
            workgroup_size: [1; 3],
            slots: Vec::new(),
            push_constant_bytes: 0,
        }
    }

    #[test]
    fn a_pipeline_that_is_compiled_ahead_fails_only_its_own_use() {
        let adapter = adapters::choose(None).ok().unwrap();
        let device = Arc::new(Device::open(adapter, GpuPath::default()).ok().unwrap());
        let mut cache = PipelineCache::default();

        cache.compile_ahead(&device, &wgsl(""));
        assert!(cache.get_or_create(&device, &wgsl("")).ok().unwrap().seconds.is_some());
        assert!(cache.ahead.is_none() && cache.get_or_create(&device, &wgsl("")).ok().unwrap().seconds.is_none());

        cache.compile_ahead(&device, &wgsl("not WGSL"));
        while !cache.ahead.as_ref().unwrap().1.is_finished() {
            std::thread::yield_now();
        }
        assert!(cache.get_or_create(&device, &wgsl("let other = 1;")).is_ok());
        assert!(cache.get_or_create(&device, &wgsl("not WGSL")).is_err());
    }
}
