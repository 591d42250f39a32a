//! Asks Vulkan which products of cooperative matrices a device has.

use ash::{khr, vk};
use lanescope_core::kernel::MatrixProduct;
use lanescope_core::values::layout::Tile;
use lanescope_core::values::scalar::{Scalar, ScalarKind};
use wgpu::hal::vulkan::Adapter;

use super::extensions::has_extension;

pub fn products(adapter: &Adapter) -> Vec<MatrixProduct> {
    if !has_extension(adapter, khr::cooperative_matrix::NAME) {
        return Vec::new();
    }
    let instance = adapter.shared_instance();
    let extension = khr::cooperative_matrix::Instance::new(instance.entry(), instance.raw_instance());
    // SAFETY: the handles are alive, and the device has the extension.
    let listed = unsafe { extension.get_physical_device_cooperative_matrix_properties(adapter.raw_physical_device()) };
    listed.unwrap_or_default().iter().filter_map(product).collect()
}

/// Products that saturate, that span a workgroup or that have unusual numbers are left out.
fn product(listed: &vk::CooperativeMatrixPropertiesKHR) -> Option<MatrixProduct> {
    if listed.scope != vk::ScopeKHR::SUBGROUP || listed.saturating_accumulation != vk::FALSE {
        return None;
    }
    let tile = |component, rows, columns| Some(Tile { scalar: scalar(component)?, rows, columns });
    Some(MatrixProduct {
        a: tile(listed.a_type, listed.m_size, listed.k_size)?,
        b: tile(listed.b_type, listed.k_size, listed.n_size)?,
        c: tile(listed.c_type, listed.m_size, listed.n_size)?,
        result: tile(listed.result_type, listed.m_size, listed.n_size)?,
    })
}

fn scalar(component: vk::ComponentTypeKHR) -> Option<Scalar> {
    let (kind, bits) = match component {
        vk::ComponentTypeKHR::FLOAT16 => (ScalarKind::Float, 16),
        vk::ComponentTypeKHR::FLOAT32 => (ScalarKind::Float, 32),
        vk::ComponentTypeKHR::FLOAT64 => (ScalarKind::Float, 64),
        vk::ComponentTypeKHR::SINT8 => (ScalarKind::Int, 8),
        vk::ComponentTypeKHR::SINT16 => (ScalarKind::Int, 16),
        vk::ComponentTypeKHR::SINT32 => (ScalarKind::Int, 32),
        vk::ComponentTypeKHR::UINT8 => (ScalarKind::Uint, 8),
        vk::ComponentTypeKHR::UINT16 => (ScalarKind::Uint, 16),
        vk::ComponentTypeKHR::UINT32 => (ScalarKind::Uint, 32),
        _ => return None,
    };
    Some(Scalar { kind, bits })
}
