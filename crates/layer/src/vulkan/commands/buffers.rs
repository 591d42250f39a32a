//! Follows command buffers from their allocation until they are freed.

use std::cell::{RefCell, UnsafeCell};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use ash::vk;
use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use super::log::Log;
use crate::vulkan::device::Device;
use crate::vulkan::hooks::{Hook, hooks};
use crate::vulkan::raw;

pub struct CommandBuffer {
    handle: vk::CommandBuffer,
    pool: vk::CommandPool,
    is_secondary: bool,
    /// Its handle may then belong to another.
    is_freed: AtomicBool,
    device: Arc<Device>,
    /// It has no lock. Taking one makes the processor wait for the driver's writes to the device's memory, which was
    /// measured to cost several times as much as keeping the command.
    log: UnsafeCell<Log>,
}

// SAFETY: Vulkan lets one thread at a time record or free a command buffer, and none while it is being submitted or
// executed by another. The log is changed only in the former, and read by several threads only in the latter.
unsafe impl Sync for CommandBuffer {}

static COMMAND_BUFFERS: LazyLock<RwLock<FxHashMap<vk::CommandBuffer, Arc<CommandBuffer>>>> =
    LazyLock::new(RwLock::default);

thread_local! {
    /// A thread records many commands in a row into one command buffer. This spares them a lock that all threads share.
    static LAST_USED: RefCell<Option<Arc<CommandBuffer>>> = const { RefCell::new(None) };
}

pub fn find_command_buffer(handle: vk::CommandBuffer) -> Option<Arc<CommandBuffer>> {
    COMMAND_BUFFERS.read().get(&handle).cloned()
}

/// Calls `action` for the command buffer that the program is recording into.
#[inline]
pub unsafe fn with_command_buffer<R>(handle: vk::CommandBuffer, action: impl FnOnce(&Device, &mut Log) -> R) -> R {
    let find = || find_command_buffer(handle).expect("every command buffer is allocated through the layer");
    let cached = LAST_USED.try_with(|last| match &mut *last.borrow_mut() {
        Some(buffer) if buffer.handle == handle && !buffer.is_freed.load(Ordering::Relaxed) => Arc::as_ptr(buffer),
        last => Arc::as_ptr(last.insert(find())),
    });
    // A thread that is exiting has no cache any more. Either way, the table keeps the command buffer alive.
    let buffer = unsafe { &*cached.unwrap_or_else(|_| Arc::as_ptr(&find())) };
    action(&buffer.device, unsafe { &mut *buffer.log.get() })
}

impl CommandBuffer {
    /// The program must have finished recording it.
    pub unsafe fn log(&self) -> &Log {
        unsafe { &*self.log.get() }
    }

    unsafe fn mark_as_freed(&self) {
        self.is_freed.store(true, Ordering::Relaxed);
        unsafe { *self.log.get() = Log::default() };
    }
}

/// Forgets the command buffers of one pool, or of the whole device.
pub unsafe fn forget_command_buffers(device: &Device, pool: Option<vk::CommandPool>) {
    let is_meant =
        |buffer: &CommandBuffer| buffer.device.key == device.key && pool.is_none_or(|pool| pool == buffer.pool);
    let forgotten: Vec<_> = COMMAND_BUFFERS.write().extract_if(|_, buffer| is_meant(buffer)).collect();
    for (_, buffer) in forgotten {
        unsafe { buffer.mark_as_freed() };
    }
}

pub fn hooks() -> Vec<Hook> {
    hooks![allocate_command_buffers, free_command_buffers, destroy_command_pool, begin_command_buffer]
}

unsafe extern "system" fn allocate_command_buffers(
    handle: vk::Device,
    info: *const vk::CommandBufferAllocateInfo,
    created: *mut vk::CommandBuffer,
) -> vk::Result {
    unsafe {
        let device = Device::of(handle);
        let result = (device.next.v1_0.allocate_command_buffers)(handle, info, created);
        if result != vk::Result::SUCCESS {
            return result;
        }
        for &handle in raw::slice(created, (*info).command_buffer_count) {
            let buffer = CommandBuffer {
                handle,
                pool: (*info).command_pool,
                is_secondary: (*info).level == vk::CommandBufferLevel::SECONDARY,
                is_freed: AtomicBool::new(false),
                device: device.clone(),
                log: UnsafeCell::default(),
            };
            COMMAND_BUFFERS.write().insert(handle, Arc::new(buffer));
        }
        result
    }
}

unsafe extern "system" fn free_command_buffers(
    handle: vk::Device,
    pool: vk::CommandPool,
    count: u32,
    buffers: *const vk::CommandBuffer,
) {
    for freed in unsafe { raw::slice(buffers, count) } {
        let removed = COMMAND_BUFFERS.write().remove(freed);
        if let Some(buffer) = removed {
            unsafe { buffer.mark_as_freed() };
        }
    }
    unsafe { (Device::of(handle).next.v1_0.free_command_buffers)(handle, pool, count, buffers) };
}

unsafe extern "system" fn destroy_command_pool(
    handle: vk::Device,
    pool: vk::CommandPool,
    allocator: *const vk::AllocationCallbacks,
) {
    let device = unsafe { Device::of(handle) };
    unsafe { forget_command_buffers(&device, Some(pool)) };
    unsafe { (device.next.v1_0.destroy_command_pool)(handle, pool, allocator) };
}

unsafe extern "system" fn begin_command_buffer(
    handle: vk::CommandBuffer,
    info: *const vk::CommandBufferBeginInfo,
) -> vk::Result {
    let mut info = unsafe { *info };
    // Executing it from one of the layer's command buffers would otherwise make the program's own invalid.
    if find_command_buffer(handle).is_some_and(|buffer| buffer.is_secondary) {
        info.flags |= vk::CommandBufferUsageFlags::SIMULTANEOUS_USE;
    }
    unsafe {
        with_command_buffer(handle, |device, log| {
            log.reset();
            (device.next.v1_0.begin_command_buffer)(handle, &info)
        })
    }
}
