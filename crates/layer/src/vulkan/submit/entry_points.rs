//! The hooks for queues, and for the semaphores and fences that their submissions use.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk;

use super::backlog::Queues;
use super::choose;
use super::queue::Queue;
use super::submission::Submission;
use crate::session::SESSION;
use crate::vulkan::device::Device;
use crate::vulkan::hooks::{Hook, hooks};
use crate::vulkan::raw;

/// How often the fences that the driver has are looked at, while the program also waits for one that it has not.
const FENCE_POLL: Duration = Duration::from_millis(1);

pub fn hooks() -> Vec<Hook> {
    hooks![
        get_device_queue,
        get_device_queue2,
        queue_submit,
        queue_submit2,
        queue_bind_sparse,
        queue_present,
        queue_wait_idle,
        device_wait_idle,
        queue_begin_debug_utils_label,
        queue_end_debug_utils_label,
        queue_insert_debug_utils_label,
        create_semaphore,
        wait_for_fences,
        get_fence_status,
    ]
}

fn add_queue(device: &Device, handle: vk::Queue, family: u32) {
    device.queues.by_handle.write().entry(handle).or_insert_with(|| Arc::new(Queue::new(handle, family)));
}

fn find_queue(device: &Device, handle: vk::Queue) -> Arc<Queue> {
    device.queues.by_handle.read().get(&handle).cloned().expect("every queue is got through the layer")
}

unsafe extern "system" fn get_device_queue(handle: vk::Device, family: u32, index: u32, queue: *mut vk::Queue) {
    unsafe {
        let device = Device::of(handle);
        (device.next.v1_0.get_device_queue)(handle, family, index, queue);
        add_queue(&device, *queue, family);
    }
}

unsafe extern "system" fn get_device_queue2(
    handle: vk::Device,
    info: *const vk::DeviceQueueInfo2,
    queue: *mut vk::Queue,
) {
    unsafe {
        let device = Device::of(handle);
        (device.next.v1_1.get_device_queue2)(handle, info, queue);
        add_queue(&device, *queue, (*info).queue_family_index);
    }
}

/// `pass_on` gives the driver the call as the program made it.
unsafe fn submit(handle: vk::Queue, submission: Submission, pass_on: impl FnOnce(&Device) -> vk::Result) -> vk::Result {
    let device = unsafe { Device::of(handle) };
    let queue = find_queue(&device, handle);
    if let Some(failure) = device.queues.failure() {
        return failure;
    }
    if let Some(session) = &*SESSION {
        let plans = unsafe { choose::plan(session, &device, &queue, &submission) };
        if submission.obstacle.is_some() {
            device.queues.catch_up(handle, &submission.semaphores().collect::<Vec<_>>());
        } else if !plans.is_empty() || device.queues.has_backlog() {
            return Queues::run(session, &device, &queue, submission, plans);
        }
    }
    let _access = queue.access.lock();
    pass_on(&device)
}

unsafe extern "system" fn queue_submit(
    handle: vk::Queue,
    count: u32,
    infos: *const vk::SubmitInfo,
    fence: vk::Fence,
) -> vk::Result {
    unsafe {
        let submission = Submission::of_version_1(raw::slice(infos, count), fence);
        submit(handle, submission, |device| (device.next.v1_0.queue_submit)(handle, count, infos, fence))
    }
}

unsafe extern "system" fn queue_submit2(
    handle: vk::Queue,
    count: u32,
    infos: *const vk::SubmitInfo2,
    fence: vk::Fence,
) -> vk::Result {
    unsafe {
        let submission = Submission::of_version_2(raw::slice(infos, count), fence);
        submit(handle, submission, |device| (device.next.v1_3.queue_submit2)(handle, count, infos, fence))
    }
}

unsafe extern "system" fn queue_bind_sparse(
    handle: vk::Queue,
    count: u32,
    infos: *const vk::BindSparseInfo,
    fence: vk::Fence,
) -> vk::Result {
    unsafe {
        let device = Device::of(handle);
        for info in raw::slice(infos, count) {
            device.queues.catch_up(handle, raw::slice(info.p_wait_semaphores, info.wait_semaphore_count));
        }
        (device.next.v1_0.queue_bind_sparse)(handle, count, infos, fence)
    }
}

unsafe extern "system" fn queue_present(handle: vk::Queue, info: *const vk::PresentInfoKHR) -> vk::Result {
    unsafe {
        let device = Device::of(handle);
        device.queues.catch_up(handle, raw::slice((*info).p_wait_semaphores, (*info).wait_semaphore_count));
        (device.next.swapchain.queue_present_khr)(handle, info)
    }
}

unsafe extern "system" fn queue_wait_idle(handle: vk::Queue) -> vk::Result {
    let device = unsafe { Device::of(handle) };
    device.queues.catch_up(handle, &[]);
    device.queues.failure().unwrap_or_else(|| unsafe { (device.next.v1_0.queue_wait_idle)(handle) })
}

unsafe extern "system" fn device_wait_idle(handle: vk::Device) -> vk::Result {
    let device = unsafe { Device::of(handle) };
    device.queues.catch_up_with_all();
    device.queues.failure().unwrap_or_else(|| unsafe { (device.next.v1_0.device_wait_idle)(handle) })
}

unsafe extern "system" fn queue_begin_debug_utils_label(handle: vk::Queue, label: *const vk::DebugUtilsLabelEXT) {
    let device = unsafe { Device::of(handle) };
    let queue = find_queue(&device, handle);
    queue.own_labels.lock().push(unsafe { raw::text((*label).p_label_name) });
    let _access = queue.access.lock();
    unsafe { (device.next.debug_utils.queue_begin_debug_utils_label_ext)(handle, label) };
}

unsafe extern "system" fn queue_end_debug_utils_label(handle: vk::Queue) {
    let device = unsafe { Device::of(handle) };
    let queue = find_queue(&device, handle);
    queue.own_labels.lock().pop();
    let _access = queue.access.lock();
    unsafe { (device.next.debug_utils.queue_end_debug_utils_label_ext)(handle) };
}

unsafe extern "system" fn queue_insert_debug_utils_label(handle: vk::Queue, label: *const vk::DebugUtilsLabelEXT) {
    let device = unsafe { Device::of(handle) };
    let queue = find_queue(&device, handle);
    let _access = queue.access.lock();
    unsafe { (device.next.debug_utils.queue_insert_debug_utils_label_ext)(handle, label) };
}

unsafe extern "system" fn create_semaphore(
    handle: vk::Device,
    info: *const vk::SemaphoreCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    created: *mut vk::Semaphore,
) -> vk::Result {
    unsafe {
        let device = Device::of(handle);
        let result = (device.next.v1_0.create_semaphore)(handle, info, allocator, created);
        if result != vk::Result::SUCCESS {
            return result;
        }
        let kind = raw::find::<vk::SemaphoreTypeCreateInfo>((*info).p_next).map(|info| info.semaphore_type);
        // The handle may have been another semaphore's.
        if kind == Some(vk::SemaphoreType::TIMELINE) {
            device.queues.timelines.write().insert(*created);
        } else {
            device.queues.timelines.write().remove(&*created);
        }
        result
    }
}

/// The driver may not be asked about a fence while the layer's thread could be submitting it.
unsafe extern "system" fn wait_for_fences(
    handle: vk::Device,
    count: u32,
    fences: *const vk::Fence,
    waits_for_all: vk::Bool32,
    nanoseconds: u64,
) -> vk::Result {
    let device = unsafe { Device::of(handle) };
    let all = unsafe { raw::slice(fences, count) };
    let timeout = Duration::from_nanos(nanoseconds);
    let start = Instant::now();
    loop {
        let withheld = device.queues.withheld_fences(all, FENCE_POLL.min(timeout));
        if let Some(failure) = device.queues.failure() {
            return failure;
        }
        if withheld.is_empty() {
            return unsafe { (device.next.v1_0.wait_for_fences)(handle, count, fences, waits_for_all, nanoseconds) };
        }
        let mut others = all.iter().filter(|fence| !withheld.contains(fence));
        if waits_for_all == vk::FALSE
            && others.any(|&fence| unsafe { device.next.device.get_fence_status(fence) } == Ok(true))
        {
            return vk::Result::SUCCESS;
        }
        if start.elapsed() >= timeout {
            return vk::Result::TIMEOUT;
        }
    }
}

unsafe extern "system" fn get_fence_status(handle: vk::Device, fence: vk::Fence) -> vk::Result {
    let device = unsafe { Device::of(handle) };
    if !device.queues.withheld_fences(&[fence], Duration::ZERO).is_empty() {
        return vk::Result::NOT_READY;
    }
    device.queues.failure().unwrap_or_else(|| unsafe { (device.next.v1_0.get_fence_status)(handle, fence) })
}
