//! Follows buffers: their memory, their device addresses and their views.

use std::collections::BTreeMap;

use ash::vk::{self, Handle};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::device::Device;
use super::hooks::{Hook, hooks};
use super::raw;
use crate::journal::Span;
use crate::session;

#[derive(Default)]
pub struct Buffers {
    pub by_handle: FxHashMap<vk::Buffer, Buffer>,
    pub views: FxHashMap<vk::BufferView, TexelView>,
    by_address: BTreeMap<u64, vk::Buffer>,
}

pub struct Buffer {
    pub id: u64,
    pub size: u64,
    /// Where it lies in device memory, once it is bound.
    pub span: Option<Span>,
    pub address: Option<u64>,
    pub name: Option<String>,
    pub can_be_copied: bool,
}

#[derive(Clone, Copy)]
pub struct TexelView {
    pub range: vk::DescriptorBufferInfo,
    pub format: vk::Format,
}

impl Buffers {
    /// Where a range of a buffer lies in memory. It is cut at the buffer's end, as `VK_WHOLE_SIZE` needs.
    pub fn span(&self, range: vk::DescriptorBufferInfo) -> Option<Span> {
        let whole = self.by_handle.get(&range.buffer)?.span?;
        let bytes = whole.bytes.checked_sub(range.offset)?.min(range.range);
        Some(Span { memory: whole.memory, start: whole.start + range.offset, bytes })
    }

    /// The buffer that a device address points into.
    pub fn at_address(&self, address: u64) -> Option<vk::Buffer> {
        let (start, handle) = self.by_address.range(..=address).next_back()?;
        if address - start < self.by_handle.get(handle)?.size { Some(*handle) } else { None }
    }

    fn bind(&mut self, device: &Device, buffer: vk::Buffer, memory: vk::DeviceMemory, start: u64) {
        if let Some(buffer) = self.by_handle.get_mut(&buffer) {
            // Two devices or processes may have the same handle.
            let memory = xxh3_64_with_seed(&memory.as_raw().to_le_bytes(), device.id);
            buffer.span = Some(Span { memory, start, bytes: buffer.size });
        }
    }
}

pub fn hooks() -> Vec<Hook> {
    hooks![
        create_buffer,
        get_device_buffer_memory_requirements,
        destroy_buffer,
        bind_buffer_memory,
        bind_buffer_memory2,
        get_buffer_device_address,
        create_buffer_view,
        destroy_buffer_view,
    ]
}

/// Calls `call` with the usage `TRANSFER_SRC` added, which the layer needs to read a buffer. Also says if that worked.
unsafe fn with_copyable<R>(info: &vk::BufferCreateInfo, call: impl FnOnce(&vk::BufferCreateInfo, bool) -> R) -> R {
    let mut info = *info;
    let Some(wide_usage) = (unsafe { raw::find::<vk::BufferUsageFlags2CreateInfoKHR>(info.p_next) }) else {
        info.usage |= vk::BufferUsageFlags::TRANSFER_SRC;
        return call(&info, true);
    };
    // The program's chain may not be changed, so only its first structure can be replaced.
    if !std::ptr::addr_eq(info.p_next, wide_usage) {
        return call(&info, wide_usage.usage.contains(vk::BufferUsageFlags2KHR::TRANSFER_SRC));
    }
    let wide_usage = wide_usage.usage(wide_usage.usage | vk::BufferUsageFlags2KHR::TRANSFER_SRC);
    info.p_next = std::ptr::from_ref(&wide_usage).cast();
    call(&info, true)
}

unsafe extern "system" fn create_buffer(
    handle: vk::Device,
    info: *const vk::BufferCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    created: *mut vk::Buffer,
) -> vk::Result {
    unsafe {
        let device = Device::of(handle);
        with_copyable(&*info, |info, can_be_copied| {
            let result = (device.next.v1_0.create_buffer)(handle, info, allocator, created);
            if result == vk::Result::SUCCESS {
                let id = session::new_object_id();
                let mut buffer = Buffer { id, size: info.size, span: None, address: None, name: None, can_be_copied };
                // A sparse buffer counts as memory of its own.
                if info.flags.contains(vk::BufferCreateFlags::SPARSE_BINDING) {
                    buffer.span = Some(Span { memory: id, start: 0, bytes: info.size });
                }
                device.buffers.lock().by_handle.insert(*created, buffer);
            }
            result
        })
    }
}

unsafe extern "system" fn get_device_buffer_memory_requirements(
    handle: vk::Device,
    query: *const vk::DeviceBufferMemoryRequirements,
    requirements: *mut vk::MemoryRequirements2,
) {
    unsafe {
        with_copyable(&*(*query).p_create_info, |info, _| {
            let query = (*query).create_info(info);
            (Device::of(handle).next.v1_3.get_device_buffer_memory_requirements)(handle, &query, requirements);
        });
    }
}

unsafe extern "system" fn destroy_buffer(
    handle: vk::Device,
    buffer: vk::Buffer,
    allocator: *const vk::AllocationCallbacks,
) {
    let device = unsafe { Device::of(handle) };
    let mut buffers = device.buffers.lock();
    if let Some(Buffer { address: Some(address), .. }) = buffers.by_handle.remove(&buffer)
        && buffers.by_address.get(&address) == Some(&buffer)
    {
        buffers.by_address.remove(&address);
    }
    drop(buffers);
    unsafe { (device.next.v1_0.destroy_buffer)(handle, buffer, allocator) };
}

unsafe extern "system" fn bind_buffer_memory(
    handle: vk::Device,
    buffer: vk::Buffer,
    memory: vk::DeviceMemory,
    offset: vk::DeviceSize,
) -> vk::Result {
    let device = unsafe { Device::of(handle) };
    let result = unsafe { (device.next.v1_0.bind_buffer_memory)(handle, buffer, memory, offset) };
    if result == vk::Result::SUCCESS {
        device.buffers.lock().bind(&device, buffer, memory, offset);
    }
    result
}

unsafe extern "system" fn bind_buffer_memory2(
    handle: vk::Device,
    count: u32,
    infos: *const vk::BindBufferMemoryInfo,
) -> vk::Result {
    let device = unsafe { Device::of(handle) };
    let result = unsafe { (device.next.v1_1.bind_buffer_memory2)(handle, count, infos) };
    if result == vk::Result::SUCCESS {
        for info in unsafe { raw::slice(infos, count) } {
            device.buffers.lock().bind(&device, info.buffer, info.memory, info.memory_offset);
        }
    }
    result
}

unsafe extern "system" fn get_buffer_device_address(
    handle: vk::Device,
    info: *const vk::BufferDeviceAddressInfo,
) -> vk::DeviceAddress {
    unsafe {
        let device = Device::of(handle);
        let address = (device.next.v1_2.get_buffer_device_address)(handle, info);
        let mut buffers = device.buffers.lock();
        if let Some(buffer) = buffers.by_handle.get_mut(&(*info).buffer) {
            buffer.address = Some(address);
            buffers.by_address.insert(address, (*info).buffer);
        }
        address
    }
}

unsafe extern "system" fn create_buffer_view(
    handle: vk::Device,
    info: *const vk::BufferViewCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    created: *mut vk::BufferView,
) -> vk::Result {
    unsafe {
        let device = Device::of(handle);
        let result = (device.next.v1_0.create_buffer_view)(handle, info, allocator, created);
        if result == vk::Result::SUCCESS {
            let vk::BufferViewCreateInfo { buffer, offset, range, format, .. } = *info;
            let view = TexelView { range: vk::DescriptorBufferInfo { buffer, offset, range }, format };
            device.buffers.lock().views.insert(*created, view);
        }
        result
    }
}

unsafe extern "system" fn destroy_buffer_view(
    handle: vk::Device,
    view: vk::BufferView,
    allocator: *const vk::AllocationCallbacks,
) {
    let device = unsafe { Device::of(handle) };
    device.buffers.lock().views.remove(&view);
    unsafe { (device.next.v1_0.destroy_buffer_view)(handle, view, allocator) };
}
