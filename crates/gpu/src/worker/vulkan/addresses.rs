//! Creates buffers that have a device address, which wgpu's own buffers lack.

use std::error::Error;

use ash::vk;
use wgpu::hal::api::Vulkan;

/// A buffer that wgpu owns from here on, and its address.
pub fn create_addressed_buffer(
    device: &wgpu::Device,
    size: u64,
    usage: wgpu::BufferUsages,
) -> Result<(wgpu::Buffer, u64), Box<dyn Error>> {
    use vk::BufferUsageFlags as Usage;
    let uses = Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
    let info = vk::BufferCreateInfo::default().size(size).usage(uses | Usage::SHADER_DEVICE_ADDRESS);

    // SAFETY: the device is alive, and was opened with `bufferDeviceAddress` if a module that needs it gets this far.
    // The buffer has every usage that wgpu is told of, and memory of its own, which wgpu frees with it.
    unsafe {
        let hal = device.as_hal::<Vulkan>().ok_or("it is not a Vulkan device")?;
        let raw = hal.raw_device();
        let buffer = raw.create_buffer(&info, None)?;
        let needs = raw.get_buffer_memory_requirements(buffer);
        let offered =
            hal.shared_instance().raw_instance().get_physical_device_memory_properties(hal.raw_physical_device());
        let suits = |index: &u32| {
            let flags = offered.memory_types[*index as usize].property_flags;
            needs.memory_type_bits & (1 << index) != 0 && flags.contains(vk::MemoryPropertyFlags::DEVICE_LOCAL)
        };
        let memory_type = (0..offered.memory_type_count).find(suits).ok_or("the device has no memory for it")?;

        let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let allocation = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(memory_type);
        let memory = raw.allocate_memory(&allocation.push_next(&mut flags), None)?;
        raw.bind_buffer_memory(buffer, memory, 0)?;
        let address = raw.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(buffer));

        let owned = wgpu::hal::vulkan::Buffer::from_raw_managed(buffer, memory, 0, needs.size);
        let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        Ok((device.create_buffer_from_hal::<Vulkan>(owned, &descriptor), address))
    }
}
