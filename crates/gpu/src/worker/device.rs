//! Finds and opens a device.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use wgpu::Features;

use super::vulkan;
use crate::protocol::Pipeline;
use crate::{BindingLimits, Capabilities, Feature, GpuPath, SpirVSupport};

pub struct Device {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub capabilities: Capabilities,
    pub pipelines: HashMap<Pipeline, wgpu::ComputePipeline>,
    trouble: Arc<Mutex<Option<String>>>,
}

/// What Vulkan tells of a device, and wgpu does not.
pub struct Extras {
    pub features: Vec<Feature>,
    pub wave_size: u32,
    pub spirv: SpirVSupport,
}

const FEATURES: [(Features, &[Feature]); 6] = [
    (Features::SHADER_I16, &[Feature::Int16, Feature::Storage16]),
    (Features::SHADER_INT64, &[Feature::Int64]),
    (Features::SHADER_F16, &[Feature::Float16, Feature::Storage16]),
    (Features::SHADER_F64, &[Feature::Float64]),
    (Features::SHADER_INT64_ATOMIC_ALL_OPS, &[Feature::Int64Atomics]),
    (Features::SHADER_FLOAT32_ATOMIC, &[Feature::FloatAtomics]),
];

fn capabilities(adapter: &wgpu::Adapter) -> Capabilities {
    let (info, limits, offered) = (adapter.get_info(), adapter.limits(), adapter.features());
    let mut features: Vec<Feature> =
        FEATURES.iter().filter(|(flag, _)| offered.contains(*flag)).flat_map(|(_, ours)| *ours).copied().collect();
    let mut wave_sizes =
        offered.contains(Features::SUBGROUP).then_some((info.subgroup_min_size, info.subgroup_max_size));
    let mut spirv = SpirVSupport::default();
    if offered.contains(Features::PASSTHROUGH_SHADERS)
        && let Some(extras) = vulkan::extras(adapter)
    {
        spirv = extras.spirv;
        features.extend(extras.features.into_iter().chain([Feature::Passthrough]));
        wave_sizes = wave_sizes
            .map(|(least, most)| if least == most { (extras.wave_size, extras.wave_size) } else { (least, most) });
    }
    features.sort_unstable();
    features.dedup();
    Capabilities {
        name: info.name,
        backend: format!("{:?}", info.backend),
        driver: format!("{} {}", info.driver, info.driver_info).trim().into(),
        on_cpu: info.device_type == wgpu::DeviceType::Cpu,
        wave_sizes,
        wave_size_range: wave_sizes.map(|(min, max)| crate::WaveSizeRange { min, max }),
        features,
        buffer_bytes: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31),
        buffers: limits.max_storage_buffers_per_shader_stage,
        shared_bytes: limits.max_compute_workgroup_storage_size,
        threads: limits.max_compute_invocations_per_workgroup,
        workgroup_size: [
            limits.max_compute_workgroup_size_x,
            limits.max_compute_workgroup_size_y,
            limits.max_compute_workgroup_size_z,
        ],
        binding_limits: BindingLimits {
            sets: limits.max_bind_groups,
            per_set: limits.max_bindings_per_bind_group,
            uniforms: limits.max_uniform_buffers_per_shader_stage,
            uniform_bytes: limits.max_uniform_buffer_binding_size,
            push_constant_bytes: if offered.contains(Features::IMMEDIATES) { limits.max_immediate_size } else { 0 },
        },
        spirv,
    }
}

/// The best first: with wave operations, in hardware, and on Vulkan.
pub fn adapters() -> Vec<(wgpu::Adapter, Capabilities)> {
    let backends = wgpu::Backends::PRIMARY;
    let descriptor = wgpu::InstanceDescriptor {
        backends,
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    let adapters = pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(backends));
    let mut found: Vec<_> = adapters.into_iter().map(|adapter| (adapter.clone(), capabilities(&adapter))).collect();
    found.sort_by_key(|(adapter, capabilities)| {
        let kind = adapter.get_info().device_type;
        (
            capabilities.wave_sizes.is_none(),
            kind == wgpu::DeviceType::Cpu,
            kind != wgpu::DeviceType::DiscreteGpu,
            !capabilities.has(Feature::Passthrough),
        )
    });
    found
}

impl Device {
    pub fn open(name: Option<&str>, path: GpuPath) -> Result<Self, String> {
        let adapters = adapters();
        let names: Vec<String> = adapters.iter().map(|(_, capabilities)| capabilities.name.clone()).collect();
        // Mesa's driver is known as lavapipe, and calls its device llvmpipe.
        let wanted = name.unwrap_or_default().to_lowercase().replace("lavapipe", "llvmpipe");
        let Some((adapter, mut capabilities)) =
            adapters.into_iter().find(|(_, capabilities)| capabilities.name.to_lowercase().contains(&wanted))
        else {
            return Err(match name.filter(|_| !names.is_empty()) {
                Some(name) => format!("no device is named `{name}`; there is `{}`", names.join("`, `")),
                None => {
                    "no Vulkan, Metal or DirectX 12 device was found; `lanescope doctor` tells how to get one".into()
                }
            });
        };
        if capabilities.wave_sizes.is_none() {
            return Err(format!("{} has no wave operations", capabilities.name));
        }
        let always =
            Features::SUBGROUP | Features::SUBGROUP_BARRIER | Features::PASSTHROUGH_SHADERS | Features::TIMESTAMP_QUERY;
        let optional = Features::SHADER_INT64_ATOMIC_MIN_MAX
            | Features::MEMORY_DECORATION_COHERENT
            | Features::MEMORY_DECORATION_VOLATILE
            | Features::IMMEDIATES;
        let wanted = FEATURES.iter().fold(always | optional, |all, (flag, _)| all | *flag);
        let descriptor = wgpu::DeviceDescriptor {
            required_features: wanted & adapter.features(),
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let opened = match capabilities.has(Feature::Passthrough) {
            true => vulkan::open(&adapter, &descriptor),
            false => pollster::block_on(adapter.request_device(&descriptor)).map_err(|cause| cause.to_string()),
        };
        let (device, queue) = opened.map_err(|cause| format!("cannot open {}: {cause}", capabilities.name))?;
        capabilities.restrict(path);

        let trouble: Arc<Mutex<Option<String>>> = Arc::default();
        let noted = trouble.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            let mut noted = noted.lock().unwrap_or_else(PoisonError::into_inner);
            noted.get_or_insert(format!("the device refused the kernel: {error}"));
        }));
        Ok(Self { device, queue, capabilities, pipelines: HashMap::new(), trouble })
    }

    /// Fails with the first thing that went wrong on the device.
    pub fn check(&self) -> Result<(), String> {
        self.trouble.lock().unwrap_or_else(PoisonError::into_inner).clone().map_or(Ok(()), Err)
    }
}
