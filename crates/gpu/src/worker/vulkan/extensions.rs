//! The Vulkan extensions that Lanescope enables, and the SPIR-V extensions that a module may then declare.

use std::ffi::CStr;

use ash::{ext, google, khr, nv, vk};
use wgpu::hal::vulkan::Adapter;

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

/// SPIR-V extensions that Vulkan 1.3 adds to those.
const VULKAN_13_EXTENSIONS: [&str; 2] = ["SPV_KHR_non_semantic_info", "SPV_KHR_integer_dot_product"];

/// ash does not know this extension yet. Its structure of features is the same as that of NVIDIA's extension.
pub const KHR_COMPUTE_DERIVATIVES: &CStr = c"VK_KHR_compute_shader_derivatives";

/// Vulkan extensions that are enabled where the device has them, each with the SPIR-V extension that it allows.
const SHADER_EXTENSIONS: [(&CStr, &str); 16] = [
    (khr::shader_non_semantic_info::NAME, "SPV_KHR_non_semantic_info"),
    (khr::shader_integer_dot_product::NAME, "SPV_KHR_integer_dot_product"),
    (khr::shader_subgroup_rotate::NAME, "SPV_KHR_subgroup_rotate"),
    (khr::shader_maximal_reconvergence::NAME, "SPV_KHR_maximal_reconvergence"),
    (khr::shader_subgroup_uniform_control_flow::NAME, "SPV_KHR_subgroup_uniform_control_flow"),
    (khr::shader_quad_control::NAME, "SPV_KHR_quad_control"),
    (khr::shader_float_controls2::NAME, "SPV_KHR_float_controls2"),
    (khr::cooperative_matrix::NAME, "SPV_KHR_cooperative_matrix"),
    (khr::workgroup_memory_explicit_layout::NAME, "SPV_KHR_workgroup_memory_explicit_layout"),
    (KHR_COMPUTE_DERIVATIVES, "SPV_KHR_compute_shader_derivatives"),
    (nv::compute_shader_derivatives::NAME, "SPV_NV_compute_shader_derivatives"),
    (nv::shader_subgroup_partitioned::NAME, "SPV_NV_shader_subgroup_partitioned"),
    (ext::shader_atomic_float::NAME, "SPV_EXT_shader_atomic_float_add"),
    (google::decorate_string::NAME, "SPV_GOOGLE_decorate_string"),
    (google::hlsl_functionality1::NAME, "SPV_GOOGLE_hlsl_functionality1"),
    (google::user_type::NAME, "SPV_GOOGLE_user_type"),
];

/// Vulkan extensions that are enabled where the device has them, and that have no counterpart in SPIR-V.
const OTHER_EXTENSIONS: [&CStr; 3] =
    [khr::zero_initialize_workgroup_memory::NAME, khr::maintenance4::NAME, ext::robustness2::NAME];

/// Whether the adapter has a version of Vulkan, such as [`vk::API_VERSION_1_3`], or a later one.
pub fn has_version(adapter: &Adapter, version: u32) -> bool {
    adapter.physical_device_capabilities().properties().api_version >= version
}

pub fn has_extension(adapter: &Adapter, name: &CStr) -> bool {
    adapter.physical_device_capabilities().supports_extension(name)
}

/// The Vulkan extensions to enable on an adapter, beside those that wgpu asks for.
pub fn to_enable(adapter: &Adapter) -> impl Iterator<Item = &'static CStr> {
    let wanted = SHADER_EXTENSIONS.into_iter().map(|(name, _)| name).chain(OTHER_EXTENSIONS);
    wanted.filter(|name| has_extension(adapter, name))
}

/// The SPIR-V extensions that a module may declare on an adapter with Vulkan 1.2 or later.
pub fn spirv_extensions(adapter: &Adapter) -> Vec<String> {
    let mut names = Vec::new();
    for (vulkan_name, spirv_name) in SHADER_EXTENSIONS {
        if has_extension(adapter, vulkan_name) {
            names.push(spirv_name);
        }
    }
    names.extend(VULKAN_12_EXTENSIONS);
    if has_version(adapter, vk::API_VERSION_1_3) {
        names.extend(VULKAN_13_EXTENSIONS);
    }
    names.into_iter().map(String::from).collect()
}
