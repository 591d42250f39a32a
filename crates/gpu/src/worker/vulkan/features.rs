//! Asks Vulkan for a device's features, and translates them into what a SPIR-V module may use.

use std::ffi::CStr;

use ash::{ext, khr, nv, vk};
use lanescope_core::kernel::{FloatMode, FloatRule};
use rspirv::spirv::Capability;
use wgpu::hal::vulkan::Adapter;

use super::extensions::{KHR_COMPUTE_DERIVATIVES, has_extension, has_version};
use crate::capabilities::Feature;

/// The capabilities that every device with Vulkan 1.2 has.
const UNIVERSAL_CAPABILITIES: [Capability; 11] = [
    Capability::Shader,
    Capability::Matrix,
    Capability::SampledBuffer,
    Capability::ImageBuffer,
    Capability::ImageQuery,
    Capability::DerivativeControl,
    Capability::DeviceGroup,
    Capability::Sampled1D,
    Capability::Image1D,
    Capability::StorageImageExtendedFormats,
    Capability::ShaderNonUniform,
];

const DOT_PRODUCT_CAPABILITIES: [Capability; 4] = [
    Capability::DotProduct,
    Capability::DotProductInputAll,
    Capability::DotProductInput4x8Bit,
    Capability::DotProductInput4x8BitPacked,
];

const WAVE_CAPABILITIES: [(vk::SubgroupFeatureFlags, Capability); 9] = [
    (vk::SubgroupFeatureFlags::BASIC, Capability::GroupNonUniform),
    (vk::SubgroupFeatureFlags::VOTE, Capability::GroupNonUniformVote),
    (vk::SubgroupFeatureFlags::ARITHMETIC, Capability::GroupNonUniformArithmetic),
    (vk::SubgroupFeatureFlags::BALLOT, Capability::GroupNonUniformBallot),
    (vk::SubgroupFeatureFlags::SHUFFLE, Capability::GroupNonUniformShuffle),
    (vk::SubgroupFeatureFlags::SHUFFLE_RELATIVE, Capability::GroupNonUniformShuffleRelative),
    (vk::SubgroupFeatureFlags::CLUSTERED, Capability::GroupNonUniformClustered),
    (vk::SubgroupFeatureFlags::QUAD, Capability::GroupNonUniformQuad),
    (vk::SubgroupFeatureFlags::PARTITIONED_NV, Capability::GroupNonUniformPartitionedEXT),
];

/// Vulkan's structures of features for one device. That of an extension which the device lacks stays all false.
#[derive(Default)]
pub struct DeviceFeatures {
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
    matrices: vk::PhysicalDeviceCooperativeMatrixFeaturesKHR<'static>,
    shared_blocks: vk::PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR<'static>,
}

impl DeviceFeatures {
    /// Links the structures that the device knows into a `pNext` chain. That can be done only once.
    fn chain(&mut self, adapter: &Adapter) -> vk::PhysicalDeviceFeatures2<'_> {
        let has = |name: &CStr| has_extension(adapter, name);
        // Vulkan 1.3 includes some extensions, which a device then need not list.
        let has_in_13 = |name: &CStr| has_version(adapter, vk::API_VERSION_1_3) || has(name);
        let derivatives = has(KHR_COMPUTE_DERIVATIVES) || has(nv::compute_shader_derivatives::NAME);
        let structures: [(bool, &mut dyn vk::ExtendsPhysicalDeviceFeatures2); 17] = [
            (true, &mut self.vulkan11),
            (true, &mut self.vulkan12),
            (has_in_13(ext::subgroup_size_control::NAME), &mut self.size_control),
            (has_in_13(ext::image_robustness::NAME), &mut self.image_robustness),
            (has_in_13(khr::shader_integer_dot_product::NAME), &mut self.dot_product),
            (has_in_13(khr::zero_initialize_workgroup_memory::NAME), &mut self.zeroed_shared),
            (has_in_13(khr::maintenance4::NAME), &mut self.maintenance4),
            (has(ext::robustness2::NAME), &mut self.robustness2),
            (has(ext::shader_atomic_float::NAME), &mut self.float_atomics),
            (has(khr::shader_subgroup_rotate::NAME), &mut self.rotate),
            (has(khr::shader_maximal_reconvergence::NAME), &mut self.reconvergence),
            (has(khr::shader_subgroup_uniform_control_flow::NAME), &mut self.uniform_flow),
            (has(khr::shader_quad_control::NAME), &mut self.quad_control),
            (has(khr::shader_float_controls2::NAME), &mut self.float_controls2),
            (derivatives, &mut self.derivatives),
            (has(khr::cooperative_matrix::NAME), &mut self.matrices),
            (has(khr::workgroup_memory_explicit_layout::NAME), &mut self.shared_blocks),
        ];
        let mut chain = vk::PhysicalDeviceFeatures2::default();
        for (is_known, structure) in structures {
            if is_known {
                chain = chain.push_next(structure);
            }
        }
        chain
    }

    /// Has the driver fill in the structures, and returns their chain.
    pub fn query(&mut self, adapter: &Adapter) -> vk::PhysicalDeviceFeatures2<'_> {
        let instance = adapter.shared_instance().raw_instance();
        // SAFETY: the handles are alive.
        self.core = unsafe { instance.get_physical_device_features(adapter.raw_physical_device()) };
        let mut chain = self.chain(adapter);
        // SAFETY: the handles are alive, and the chain holds only structures that the device knows.
        unsafe { instance.get_physical_device_features2(adapter.raw_physical_device(), &mut chain) };
        chain
    }

    /// The SPIR-V capabilities that these features allow.
    pub fn capabilities(&self) -> Vec<Capability> {
        let Self { core, vulkan11, vulkan12, shared_blocks, .. } = self;
        let table = [
            (core.shader_storage_image_read_without_format, Capability::StorageImageReadWithoutFormat),
            (core.shader_storage_image_write_without_format, Capability::StorageImageWriteWithoutFormat),
            (core.shader_image_gather_extended, Capability::ImageGatherExtended),
            (core.shader_resource_min_lod, Capability::MinLod),
            (core.shader_int16, Capability::Int16),
            (core.shader_int64, Capability::Int64),
            (core.shader_float64, Capability::Float64),
            (vulkan11.storage_buffer16_bit_access, Capability::StorageBuffer16BitAccess),
            (vulkan11.uniform_and_storage_buffer16_bit_access, Capability::UniformAndStorageBuffer16BitAccess),
            (vulkan11.storage_push_constant16, Capability::StoragePushConstant16),
            (vulkan11.variable_pointers_storage_buffer, Capability::VariablePointersStorageBuffer),
            (vulkan11.variable_pointers, Capability::VariablePointers),
            (vulkan12.shader_int8, Capability::Int8),
            (vulkan12.shader_float16, Capability::Float16),
            (vulkan12.storage_buffer8_bit_access, Capability::StorageBuffer8BitAccess),
            (vulkan12.uniform_and_storage_buffer8_bit_access, Capability::UniformAndStorageBuffer8BitAccess),
            (vulkan12.storage_push_constant8, Capability::StoragePushConstant8),
            (vulkan12.shader_buffer_int64_atomics, Capability::Int64Atomics),
            (vulkan12.vulkan_memory_model, Capability::VulkanMemoryModel),
            (vulkan12.vulkan_memory_model_device_scope, Capability::VulkanMemoryModelDeviceScope),
            (vulkan12.buffer_device_address, Capability::PhysicalStorageBufferAddresses),
            (vulkan12.runtime_descriptor_array, Capability::RuntimeDescriptorArray),
            (self.float_atomics.shader_buffer_float32_atomic_add, Capability::AtomicFloat32AddEXT),
            (self.rotate.shader_subgroup_rotate, Capability::GroupNonUniformRotateKHR),
            (self.quad_control.shader_quad_control, Capability::QuadControlKHR),
            (self.float_controls2.shader_float_controls2, Capability::FloatControls2),
            (self.derivatives.compute_derivative_group_quads, Capability::ComputeDerivativeGroupQuadsKHR),
            (self.derivatives.compute_derivative_group_linear, Capability::ComputeDerivativeGroupLinearKHR),
            (self.matrices.cooperative_matrix, Capability::CooperativeMatrixKHR),
            (shared_blocks.workgroup_memory_explicit_layout, Capability::WorkgroupMemoryExplicitLayoutKHR),
            (
                shared_blocks.workgroup_memory_explicit_layout8_bit_access,
                Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR,
            ),
            (
                shared_blocks.workgroup_memory_explicit_layout16_bit_access,
                Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR,
            ),
        ];

        let mut capabilities = UNIVERSAL_CAPABILITIES.to_vec();
        capabilities.extend(offered(table));
        if self.dot_product.shader_integer_dot_product != vk::FALSE {
            capabilities.extend(DOT_PRODUCT_CAPABILITIES);
        }
        capabilities
    }

    /// The features of Lanescope's own list that wgpu does not report.
    pub fn features(&self, waves: vk::SubgroupFeatureFlags) -> Vec<Feature> {
        let table = [
            (self.vulkan12.shader_int8, Feature::Int8),
            (self.vulkan12.storage_buffer8_bit_access, Feature::Storage8),
            (self.dot_product.shader_integer_dot_product, Feature::DotProduct),
            (waves.contains(vk::SubgroupFeatureFlags::CLUSTERED).into(), Feature::Clustered),
            (waves.contains(vk::SubgroupFeatureFlags::PARTITIONED_NV).into(), Feature::Partitioned),
            (self.rotate.shader_subgroup_rotate_clustered, Feature::Rotate),
            (self.reconvergence.shader_maximal_reconvergence, Feature::MaximalReconvergence),
            (self.uniform_flow.shader_subgroup_uniform_control_flow, Feature::UniformControlFlow),
            (self.float_atomics.shader_shared_float32_atomic_add, Feature::SharedFloatAtomics),
            (self.core.robust_buffer_access, Feature::RobustBuffers),
            (self.zeroed_shared.shader_zero_initialize_workgroup_memory, Feature::ZeroedShared),
            (self.maintenance4.maintenance4, Feature::SizeById),
            (self.shared_blocks.workgroup_memory_explicit_layout, Feature::SharedBlocks),
        ];
        offered(table).collect()
    }
}

/// The entries of a table whose flags are true.
fn offered<T>(table: impl IntoIterator<Item = (vk::Bool32, T)>) -> impl Iterator<Item = T> {
    table.into_iter().filter(|(flag, _)| *flag != vk::FALSE).map(|(_, entry)| entry)
}

/// The SPIR-V capabilities that these classes of subgroup operations allow.
pub fn wave_capabilities(waves: vk::SubgroupFeatureFlags) -> impl Iterator<Item = Capability> {
    WAVE_CAPABILITIES.into_iter().filter(move |(flag, _)| waves.contains(*flag)).map(|(_, capability)| capability)
}

/// The float modes that a module may ask for.
pub fn float_modes(floats: &vk::PhysicalDeviceFloatControlsProperties) -> Vec<FloatMode> {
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
        for bits in offered(by_width.into_iter().zip([16, 32, 64])) {
            modes.push(FloatMode { rule, bits });
        }
    }
    modes
}
