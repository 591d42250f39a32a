//! Finds the system's devices, learns what each can do, and chooses one.

use wgpu::{DeviceType, Features};

use super::{textures, vulkan};
use crate::capabilities::{BindingLimits, Capabilities, Feature, WaveSizeRange};
use crate::protocol::Failure;

/// The features of wgpu that add types or atomics to shaders, each with what it means to Lanescope.
pub const SHADER_FEATURES: [(Features, &[Feature]); 6] = [
    (Features::SHADER_I16, &[Feature::Int16, Feature::Storage16]),
    (Features::SHADER_INT64, &[Feature::Int64]),
    (Features::SHADER_F16, &[Feature::Float16, Feature::Storage16]),
    (Features::SHADER_F64, &[Feature::Float64]),
    (Features::SHADER_INT64_ATOMIC_ALL_OPS, &[Feature::Int64Atomics]),
    (Features::SHADER_FLOAT32_ATOMIC, &[Feature::FloatAtomics]),
];

/// No buffer is larger than this on any device, so that its byte offsets fit in 32 bits.
const MAX_BUFFER_BYTES: u64 = 1 << 31;

/// A device that is not open yet.
pub struct Adapter {
    pub raw: wgpu::Adapter,
    pub capabilities: Capabilities,
}

/// What counts against an adapter, the worst first. Drawbacks compare field by field.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Drawbacks {
    has_no_waves: bool,
    is_on_cpu: bool,
    is_not_discrete: bool,
    is_not_vulkan: bool,
}

impl Adapter {
    fn drawbacks(&self) -> Drawbacks {
        Drawbacks {
            has_no_waves: self.capabilities.wave_size_range.is_none(),
            is_on_cpu: self.capabilities.on_cpu,
            is_not_discrete: self.raw.get_info().device_type != DeviceType::DiscreteGpu,
            is_not_vulkan: !self.capabilities.has(Feature::Passthrough),
        }
    }
}

/// All adapters, the best first.
pub fn list() -> Vec<Adapter> {
    let backends = wgpu::Backends::PRIMARY;
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends,
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });

    let mut adapters = Vec::new();
    for raw in pollster::block_on(instance.enumerate_adapters(backends)) {
        let capabilities = capabilities_of(&raw);
        log::debug!("found {}", capabilities.summary());
        adapters.push(Adapter { raw, capabilities });
    }
    adapters.sort_by_key(Adapter::drawbacks);
    adapters
}

/// The best adapter whose name contains `name` in any case, or the best of all if there is no name.
pub fn choose(name: Option<&str>) -> Result<Adapter, Failure> {
    let mut adapters = list();
    if adapters.is_empty() {
        let message = "no Vulkan, Metal or DirectX 12 device was found; `lanescope doctor` tells how to get one";
        return Err(Failure::Other(message.into()));
    }

    let name = name.unwrap_or_default();
    // Mesa's driver is known as lavapipe, but calls its device llvmpipe.
    let wanted = name.to_lowercase().replace("lavapipe", "llvmpipe");
    let names: Vec<&str> = adapters.iter().map(|adapter| adapter.capabilities.name.as_str()).collect();
    let Some(position) = names.iter().position(|name| name.to_lowercase().contains(&wanted)) else {
        return Err(Failure::Other(format!("no device is named `{name}`; there is `{}`", names.join("`, `"))));
    };
    log::debug!("chose {} out of {names:?}, as the first whose name contains {wanted:?}", names[position]);
    Ok(adapters.swap_remove(position))
}

fn capabilities_of(adapter: &wgpu::Adapter) -> Capabilities {
    let mut capabilities = capabilities_known_to_wgpu(adapter);
    if adapter.features().contains(Features::PASSTHROUGH_SHADERS) {
        vulkan::add_capabilities(adapter, &mut capabilities);
    }
    capabilities.features.sort_unstable();
    capabilities.features.dedup();
    capabilities
}

fn capabilities_known_to_wgpu(adapter: &wgpu::Adapter) -> Capabilities {
    let info = adapter.get_info();
    let limits = adapter.limits();
    let offered = adapter.features();

    let mut features = Vec::new();
    for (flag, meaning) in SHADER_FEATURES {
        if offered.contains(flag) {
            features.extend_from_slice(meaning);
        }
    }
    let wave_sizes = WaveSizeRange { min: info.subgroup_min_size, max: info.subgroup_max_size };

    Capabilities {
        name: info.name,
        backend: format!("{:?}", info.backend),
        driver: format!("{} {}", info.driver, info.driver_info).trim().into(),
        on_cpu: info.device_type == DeviceType::Cpu,
        wave_size_range: offered.contains(Features::SUBGROUP).then_some(wave_sizes),
        features,
        max_buffer_bytes: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(MAX_BUFFER_BYTES),
        max_buffers: limits.max_storage_buffers_per_shader_stage,
        max_shared_bytes: limits.max_compute_workgroup_storage_size,
        max_threads: limits.max_compute_invocations_per_workgroup,
        max_workgroup_size: [
            limits.max_compute_workgroup_size_x,
            limits.max_compute_workgroup_size_y,
            limits.max_compute_workgroup_size_z,
        ],
        filtered_formats: textures::filtered_formats(adapter),
        binding_limits: BindingLimits {
            textures_and_samplers: limits
                .max_sampled_textures_per_shader_stage
                .min(limits.max_samplers_per_shader_stage),
            texture_extents: [
                limits.max_texture_dimension_1d,
                limits.max_texture_dimension_2d,
                limits.max_texture_dimension_3d,
            ],
            texture_layers: limits.max_texture_array_layers,
            sets: limits.max_bind_groups,
            bindings_per_set: limits.max_bindings_per_bind_group,
            uniform_buffers: limits.max_uniform_buffers_per_shader_stage,
            uniform_buffer_bytes: limits.max_uniform_buffer_binding_size,
            push_constant_bytes: if offered.contains(Features::IMMEDIATES) { limits.max_immediate_size } else { 0 },
        },
        ..Capabilities::default()
    }
}
