//! Opens a Vulkan device with every shader feature that it has, since a user's module may need any of them.
//!
//! wgpu leaves off what WGSL cannot use, and has no way to add a feature to a structure that it fills in itself. So
//! the device is created here, and then handed to wgpu.
#![allow(unsafe_code, reason = "wgpu reaches these features only through wgpu-hal, whose calls are unsafe")]

use std::ffi::{CStr, c_char};

use ash::{ext, khr, nv, vk};
use rspirv::spirv::Capability;
use wgpu::hal::api::Vulkan;
use wgpu::hal::vulkan::Adapter;

use super::device::Extras;
use crate::{Feature, SpirVSupport};
use lanescope_core::kernel::{FloatMode, FloatRule};

/// SPIR-V extensions that Vulkan 1.2 includes.
const VULKAN_12_EXTENSIONS: [&str; 11] = [
    "SPV_KHR_storage_buffer_storage_class",
    "SPV_KHR_variable_pointers",
    "SPV_KHR_8bit_storage",
    "SPV_KHR_16bit_storage",
    "SPV_KHR_float_controls",
    "SPV_KHR_vulkan_memory_model",
    "SPV_KHR_no_integer_wrap_decoration",
    "SPV_KHR_physical_storage_buffer",
    "SPV_EXT_physical_storage_buffer",
    "SPV_EXT_descriptor_indexing",
    "SPV_KHR_device_group",
];

const VULKAN_13_EXTENSIONS: [&str; 2] = ["SPV_KHR_non_semantic_info", "SPV_KHR_integer_dot_product"];

/// ash is older than this extension, whose structure is that of NVIDIA's.
const KHR_COMPUTE_DERIVATIVES: &CStr = c"VK_KHR_compute_shader_derivatives";

/// Vulkan extensions that are enabled where the device has them, each with the SPIR-V extension that it allows.
const EXTENSIONS: [(&CStr, &str); 17] = [
    (khr::shader_non_semantic_info::NAME, "SPV_KHR_non_semantic_info"),
    (khr::shader_integer_dot_product::NAME, "SPV_KHR_integer_dot_product"),
    (khr::shader_subgroup_rotate::NAME, "SPV_KHR_subgroup_rotate"),
    (khr::shader_maximal_reconvergence::NAME, "SPV_KHR_maximal_reconvergence"),
    (khr::shader_subgroup_uniform_control_flow::NAME, "SPV_KHR_subgroup_uniform_control_flow"),
    (khr::shader_quad_control::NAME, "SPV_KHR_quad_control"),
    (khr::shader_float_controls2::NAME, "SPV_KHR_float_controls2"),
    (KHR_COMPUTE_DERIVATIVES, "SPV_KHR_compute_shader_derivatives"),
    (nv::compute_shader_derivatives::NAME, "SPV_NV_compute_shader_derivatives"),
    (nv::shader_subgroup_partitioned::NAME, "SPV_NV_shader_subgroup_partitioned"),
    (ext::shader_atomic_float::NAME, "SPV_EXT_shader_atomic_float_add"),
    (ash::google::decorate_string::NAME, "SPV_GOOGLE_decorate_string"),
    (ash::google::hlsl_functionality1::NAME, "SPV_GOOGLE_hlsl_functionality1"),
    (ash::google::user_type::NAME, "SPV_GOOGLE_user_type"),
    (khr::zero_initialize_workgroup_memory::NAME, ""),
    (khr::maintenance4::NAME, ""),
    (ext::robustness2::NAME, ""),
];

/// What a device offers. A structure of an extension that it lacks stays all false.
#[derive(Default)]
struct Offered {
    core: vk::PhysicalDeviceFeatures,
    vulkan11: vk::PhysicalDeviceVulkan11Features<'static>,
    vulkan12: vk::PhysicalDeviceVulkan12Features<'static>,
    size_control: vk::PhysicalDeviceSubgroupSizeControlFeatures<'static>,
    image_robustness: vk::PhysicalDeviceImageRobustnessFeatures<'static>,
    dot_product: vk::PhysicalDeviceShaderIntegerDotProductFeatures<'static>,
    zeroed_shared: vk::PhysicalDeviceZeroInitializeWorkgroupMemoryFeatures<'static>,
    maintenance4: vk::PhysicalDeviceMaintenance4Features<'static>,
    robustness2: vk::PhysicalDeviceRobustness2FeaturesEXT<'static>,
    float_atomics: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static>,
    rotate: vk::PhysicalDeviceShaderSubgroupRotateFeaturesKHR<'static>,
    reconvergence: vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR<'static>,
    uniform_flow: vk::PhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR<'static>,
    quad_control: vk::PhysicalDeviceShaderQuadControlFeaturesKHR<'static>,
    float_controls2: vk::PhysicalDeviceShaderFloatControls2FeaturesKHR<'static>,
    derivatives: vk::PhysicalDeviceComputeShaderDerivativesFeaturesNV<'static>,
}

fn has_vulkan13(adapter: &Adapter) -> bool {
    adapter.physical_device_capabilities().properties().api_version >= vk::API_VERSION_1_3
}

impl Offered {
    /// Links the structures that the device knows. That can be done only once.
    fn chain(&mut self, adapter: &Adapter) -> vk::PhysicalDeviceFeatures2<'_> {
        let has = |name: &CStr| adapter.physical_device_capabilities().supports_extension(name);
        let in_core = |name: &CStr| has_vulkan13(adapter) || has(name);
        let derivatives = has(KHR_COMPUTE_DERIVATIVES) || has(nv::compute_shader_derivatives::NAME);
        let structures: [(bool, &mut dyn vk::ExtendsPhysicalDeviceFeatures2); 15] = [
            (true, &mut self.vulkan11),
            (true, &mut self.vulkan12),
            (in_core(ext::subgroup_size_control::NAME), &mut self.size_control),
            (in_core(ext::image_robustness::NAME), &mut self.image_robustness),
            (in_core(khr::shader_integer_dot_product::NAME), &mut self.dot_product),
            (in_core(khr::zero_initialize_workgroup_memory::NAME), &mut self.zeroed_shared),
            (in_core(khr::maintenance4::NAME), &mut self.maintenance4),
            (has(ext::robustness2::NAME), &mut self.robustness2),
            (has(ext::shader_atomic_float::NAME), &mut self.float_atomics),
            (has(khr::shader_subgroup_rotate::NAME), &mut self.rotate),
            (has(khr::shader_maximal_reconvergence::NAME), &mut self.reconvergence),
            (has(khr::shader_subgroup_uniform_control_flow::NAME), &mut self.uniform_flow),
            (has(khr::shader_quad_control::NAME), &mut self.quad_control),
            (has(khr::shader_float_controls2::NAME), &mut self.float_controls2),
            (derivatives, &mut self.derivatives),
        ];
        let mut chain = vk::PhysicalDeviceFeatures2::default();
        for (known, structure) in structures {
            if known {
                chain = chain.push_next(structure);
            }
        }
        chain
    }

    /// Fills in the structures, and returns their chain.
    fn query(&mut self, adapter: &Adapter) -> vk::PhysicalDeviceFeatures2<'_> {
        let instance = adapter.shared_instance().raw_instance();
        // SAFETY: the handles are alive.
        self.core = unsafe { instance.get_physical_device_features(adapter.raw_physical_device()) };
        let mut chain = self.chain(adapter);
        // SAFETY: the handles are alive, and the chain holds only structures that the device knows.
        unsafe { instance.get_physical_device_features2(adapter.raw_physical_device(), &mut chain) };
        chain
    }

    fn capabilities(&self, waves: vk::SubgroupFeatureFlags) -> Vec<Capability> {
        use Capability::*;
        use vk::SubgroupFeatureFlags as Wave;
        let on_waves = |operations: Wave| u32::from(waves.contains(operations));
        let Self { core, vulkan11, vulkan12, .. } = self;
        let table = [
            (vk::TRUE, &[Shader, Matrix, SampledBuffer, ImageBuffer, ImageQuery, DerivativeControl, DeviceGroup][..]),
            (vk::TRUE, &[Sampled1D, Image1D, StorageImageExtendedFormats, ShaderNonUniform][..]),
            (core.shader_storage_image_read_without_format, &[StorageImageReadWithoutFormat]),
            (core.shader_storage_image_write_without_format, &[StorageImageWriteWithoutFormat]),
            (core.shader_int16, &[Int16]),
            (core.shader_int64, &[Int64]),
            (core.shader_float64, &[Float64]),
            (vulkan11.storage_buffer16_bit_access, &[StorageBuffer16BitAccess]),
            (vulkan11.uniform_and_storage_buffer16_bit_access, &[UniformAndStorageBuffer16BitAccess]),
            (vulkan11.storage_push_constant16, &[StoragePushConstant16]),
            (vulkan11.variable_pointers_storage_buffer, &[VariablePointersStorageBuffer]),
            (vulkan11.variable_pointers, &[VariablePointers]),
            (vulkan12.shader_int8, &[Int8]),
            (vulkan12.shader_float16, &[Float16]),
            (vulkan12.storage_buffer8_bit_access, &[StorageBuffer8BitAccess]),
            (vulkan12.uniform_and_storage_buffer8_bit_access, &[UniformAndStorageBuffer8BitAccess]),
            (vulkan12.storage_push_constant8, &[StoragePushConstant8]),
            (vulkan12.shader_buffer_int64_atomics, &[Int64Atomics]),
            (vulkan12.vulkan_memory_model, &[VulkanMemoryModel]),
            (vulkan12.vulkan_memory_model_device_scope, &[VulkanMemoryModelDeviceScope]),
            (vulkan12.buffer_device_address, &[PhysicalStorageBufferAddresses]),
            (vulkan12.runtime_descriptor_array, &[RuntimeDescriptorArray]),
            (
                self.dot_product.shader_integer_dot_product,
                &[DotProduct, DotProductInputAll, DotProductInput4x8Bit, DotProductInput4x8BitPacked],
            ),
            (self.float_atomics.shader_buffer_float32_atomic_add, &[AtomicFloat32AddEXT]),
            (self.rotate.shader_subgroup_rotate, &[GroupNonUniformRotateKHR]),
            (self.quad_control.shader_quad_control, &[QuadControlKHR]),
            (self.float_controls2.shader_float_controls2, &[FloatControls2]),
            (self.derivatives.compute_derivative_group_quads, &[ComputeDerivativeGroupQuadsKHR]),
            (self.derivatives.compute_derivative_group_linear, &[ComputeDerivativeGroupLinearKHR]),
            (on_waves(Wave::BASIC), &[GroupNonUniform]),
            (on_waves(Wave::VOTE), &[GroupNonUniformVote]),
            (on_waves(Wave::ARITHMETIC), &[GroupNonUniformArithmetic]),
            (on_waves(Wave::BALLOT), &[GroupNonUniformBallot]),
            (on_waves(Wave::SHUFFLE), &[GroupNonUniformShuffle]),
            (on_waves(Wave::SHUFFLE_RELATIVE), &[GroupNonUniformShuffleRelative]),
            (on_waves(Wave::CLUSTERED), &[GroupNonUniformClustered]),
            (on_waves(Wave::QUAD), &[GroupNonUniformQuad]),
            (on_waves(Wave::PARTITIONED_NV), &[GroupNonUniformPartitionedEXT]),
        ];
        let offered = table.into_iter().filter(|(offered, _)| *offered != vk::FALSE);
        offered.flat_map(|(_, capabilities)| capabilities.to_vec()).collect()
    }

    fn features(&self, waves: vk::SubgroupFeatureFlags) -> Vec<Feature> {
        let table = [
            (Feature::Int8, self.vulkan12.shader_int8),
            (Feature::Storage8, self.vulkan12.storage_buffer8_bit_access),
            (Feature::DotProduct, self.dot_product.shader_integer_dot_product),
            (Feature::Clustered, waves.contains(vk::SubgroupFeatureFlags::CLUSTERED).into()),
            (Feature::Partitioned, waves.contains(vk::SubgroupFeatureFlags::PARTITIONED_NV).into()),
            (Feature::Rotate, self.rotate.shader_subgroup_rotate_clustered),
            (Feature::MaximalReconvergence, self.reconvergence.shader_maximal_reconvergence),
            (Feature::UniformControlFlow, self.uniform_flow.shader_subgroup_uniform_control_flow),
            (Feature::SharedFloatAtomics, self.float_atomics.shader_shared_float32_atomic_add),
            (Feature::RobustBuffers, self.core.robust_buffer_access),
            (Feature::ZeroedShared, self.zeroed_shared.shader_zero_initialize_workgroup_memory),
            (Feature::SizeById, self.maintenance4.maintenance4),
        ];
        table.into_iter().filter(|(_, offered)| *offered != vk::FALSE).map(|(feature, _)| feature).collect()
    }
}

fn float_modes(floats: &vk::PhysicalDeviceFloatControlsProperties) -> Vec<FloatMode> {
    let mut modes = Vec::new();
    for rule in FloatRule::ALL {
        let by_width = match rule {
            FloatRule::DenormPreserve => [
                floats.shader_denorm_preserve_float16,
                floats.shader_denorm_preserve_float32,
                floats.shader_denorm_preserve_float64,
            ],
            FloatRule::DenormFlushToZero => [
                floats.shader_denorm_flush_to_zero_float16,
                floats.shader_denorm_flush_to_zero_float32,
                floats.shader_denorm_flush_to_zero_float64,
            ],
            FloatRule::SignedZeroInfNanPreserve => [
                floats.shader_signed_zero_inf_nan_preserve_float16,
                floats.shader_signed_zero_inf_nan_preserve_float32,
                floats.shader_signed_zero_inf_nan_preserve_float64,
            ],
            FloatRule::RoundToEven => [
                floats.shader_rounding_mode_rte_float16,
                floats.shader_rounding_mode_rte_float32,
                floats.shader_rounding_mode_rte_float64,
            ],
            FloatRule::RoundToZero => [
                floats.shader_rounding_mode_rtz_float16,
                floats.shader_rounding_mode_rtz_float32,
                floats.shader_rounding_mode_rtz_float64,
            ],
        };
        for (bits, offered) in [16, 32, 64].into_iter().zip(by_width) {
            if offered != vk::FALSE {
                modes.push(FloatMode { rule, bits });
            }
        }
    }
    modes
}

fn offered_extensions(adapter: &Adapter) -> impl Iterator<Item = (&'static CStr, &'static str)> {
    EXTENSIONS.into_iter().filter(|(name, _)| adapter.physical_device_capabilities().supports_extension(name))
}

/// `None` unless the adapter has Vulkan 1.2.
pub fn extras(adapter: &wgpu::Adapter) -> Option<Extras> {
    // SAFETY: the adapter is only queried, and not destroyed.
    let hal = unsafe { adapter.as_hal::<Vulkan>() }?;
    if hal.physical_device_capabilities().properties().api_version < vk::API_VERSION_1_2 {
        return None;
    }
    let mut waves = vk::PhysicalDeviceSubgroupProperties::default();
    let mut floats = vk::PhysicalDeviceFloatControlsProperties::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut waves).push_next(&mut floats);
    let instance = hal.shared_instance().raw_instance();
    // SAFETY: the handles are alive, and both structures are part of Vulkan 1.2.
    unsafe { instance.get_physical_device_properties2(hal.raw_physical_device(), &mut properties) };
    let mut offered = Offered::default();
    let _ = offered.query(&hal);

    let float_modes = float_modes(&floats);
    let mut capabilities = offered.capabilities(waves.supported_operations);
    capabilities.extend(float_modes.iter().map(|mode| mode.rule.in_spirv().1));
    let mut extensions: Vec<&str> = offered_extensions(&hal).map(|(_, in_spirv)| in_spirv).collect();
    extensions.extend(VULKAN_12_EXTENSIONS);
    if has_vulkan13(&hal) {
        extensions.extend(VULKAN_13_EXTENSIONS);
    }
    let spirv = SpirVSupport {
        minor_version: if has_vulkan13(&hal) { 6 } else { 5 },
        capabilities: capabilities.into_iter().map(|capability| capability as u32).collect(),
        extensions: extensions.into_iter().filter(|name| !name.is_empty()).map(String::from).collect(),
        float_modes,
    };
    Some(Extras { features: offered.features(waves.supported_operations), wave_size: waves.subgroup_size, spirv })
}

pub fn open(
    adapter: &wgpu::Adapter,
    descriptor: &wgpu::DeviceDescriptor,
) -> Result<(wgpu::Device, wgpu::Queue), String> {
    /// wgpu uses the first queue of the first family.
    const QUEUE_FAMILY: u32 = 0;
    // SAFETY: the adapter is not destroyed.
    let hal = unsafe { adapter.as_hal::<Vulkan>() }.ok_or("it is not a Vulkan device")?;
    let mut extensions = hal.required_device_extensions(descriptor.required_features);
    for (name, _) in offered_extensions(&hal) {
        if !extensions.contains(&name) {
            extensions.push(name);
        }
    }
    let names: Vec<*const c_char> = extensions.iter().map(|name| name.as_ptr()).collect();
    let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(QUEUE_FAMILY).queue_priorities(&[1.0])];
    let mut offered = Offered::default();
    let mut features = offered.query(&hal);
    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&names)
        .push_next(&mut features);
    // SAFETY: the device is made from this very adapter, with the extensions that wgpu asks for, and with every
    // feature that the adapter offers in the structures which wgpu would fill in for `descriptor`.
    unsafe {
        let instance = hal.shared_instance().raw_instance();
        let raw = instance.create_device(hal.raw_physical_device(), &info, None).map_err(|cause| cause.to_string())?;
        let wgpu::DeviceDescriptor { required_features, required_limits, memory_hints, .. } = descriptor;
        let opened = hal.device_from_raw(
            raw,
            None,
            &extensions,
            *required_features,
            required_limits,
            memory_hints,
            QUEUE_FAMILY,
            0,
        );
        let opened = opened.map_err(|cause| cause.to_string())?;
        adapter.create_device_from_hal(opened, descriptor).map_err(|cause| cause.to_string())
    }
}
