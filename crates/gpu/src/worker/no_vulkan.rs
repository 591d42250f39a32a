//! Stands in for `vulkan.rs` where wgpu has no Vulkan.

use super::device::Extras;

pub fn extras(_: &wgpu::Adapter) -> Option<Extras> {
    None
}

pub fn open(_: &wgpu::Adapter, _: &wgpu::DeviceDescriptor) -> Result<(wgpu::Device, wgpu::Queue), String> {
    Err("wgpu has no Vulkan on this system".into())
}
