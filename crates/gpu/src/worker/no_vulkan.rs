//! Takes the place of the `vulkan` module on systems where wgpu has no Vulkan.

use std::error::Error;

use crate::capabilities::Capabilities;

pub fn add_capabilities(_: &wgpu::Adapter, _: &mut Capabilities) {}

pub fn open(_: &wgpu::Adapter, _: &wgpu::DeviceDescriptor) -> Result<(wgpu::Device, wgpu::Queue), Box<dyn Error>> {
    Err("wgpu has no Vulkan on this system".into())
}

pub fn create_addressed_buffer(
    _: &wgpu::Device,
    _: u64,
    _: wgpu::BufferUsages,
) -> Result<(wgpu::Buffer, u64), Box<dyn Error>> {
    Err("wgpu has no Vulkan on this system".into())
}
