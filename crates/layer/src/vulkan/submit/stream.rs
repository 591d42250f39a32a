//! Sends work to a queue: the program's own command buffers, and one of the layer's among them.

use ash::prelude::VkResult;
use ash::vk;

use super::queue::Queue;
use super::submission::{Batch, SemaphoreUse};
use crate::vulkan::device::Device;
use crate::vulkan::raw;

/// What the layer creates for a queue. Its one command buffer is recorded again only when the device is done with it.
#[derive(Clone, Copy)]
pub struct OwnObjects {
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    fence: vk::Fence,
}

impl OwnObjects {
    unsafe fn create(device: &Device, family: u32) -> VkResult<Self> {
        let next = &device.next.device;
        unsafe {
            let pool =
                next.create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(family), None)?;
            let request = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = next.allocate_command_buffers(&request)?[0];
            raw::set_dispatch_key(commands, device.key);
            Ok(Self { pool, commands, fence: next.create_fence(&vk::FenceCreateInfo::default(), None)? })
        }
    }

    pub unsafe fn destroy(self, device: &Device) {
        unsafe {
            device.next.device.destroy_command_pool(self.pool, None);
            device.next.device.destroy_fence(self.fence, None);
        }
    }
}

pub struct Stream<'a> {
    pub device: &'a Device,
    pub queue: &'a Queue,
    own: OwnObjects,
    /// What the next submission will hold.
    pub pending: Batch,
    /// The layer's command buffer has been begun, and is in `pending`.
    is_recording: bool,
}

impl<'a> Stream<'a> {
    pub unsafe fn new(device: &'a Device, queue: &'a Queue) -> VkResult<Self> {
        let mut own_objects = queue.own_objects.lock();
        let own = match *own_objects {
            Some(own) => own,
            None => *own_objects.insert(unsafe { OwnObjects::create(device, queue.family) }?),
        };
        Ok(Self { device, queue, own, pending: Batch::default(), is_recording: false })
    }

    pub fn is_recording(&self) -> bool {
        self.is_recording
    }

    /// The layer's command buffer, which takes its place after those that are pending when it is first asked for.
    pub unsafe fn commands(&mut self) -> VkResult<vk::CommandBuffer> {
        if !self.is_recording {
            let next = &self.device.next.device;
            let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
            unsafe {
                next.reset_command_pool(self.own.pool, vk::CommandPoolResetFlags::empty())?;
                next.begin_command_buffer(self.own.commands, &info)?;
            }
            self.pending.command_buffers.push(self.own.commands);
            self.is_recording = true;
        }
        Ok(self.own.commands)
    }

    /// Submits what is pending, and waits until the queue has done all its work.
    pub unsafe fn finish(&mut self) -> VkResult<()> {
        let next = &self.device.next.device;
        unsafe {
            if std::mem::take(&mut self.is_recording) {
                next.end_command_buffer(self.own.commands)?;
            }
            submit(self.device, self.queue, &std::mem::take(&mut self.pending), self.own.fence)?;
            let wait = || next.wait_for_fences(&[self.own.fence], true, u64::MAX);
            self.device.queues.while_waiting_for_device(self.queue, wait)?;
            next.reset_fences(&[self.own.fence])
        }
    }
}

pub unsafe fn submit(device: &Device, queue: &Queue, batch: &Batch, fence: vk::Fence) -> VkResult<()> {
    let handles = |uses: &[SemaphoreUse]| uses.iter().map(|used| used.semaphore).collect::<Vec<_>>();
    let values = |uses: &[SemaphoreUse]| uses.iter().map(|used| used.value.unwrap_or(0)).collect::<Vec<_>>();
    let waits = handles(&batch.waits);
    let signals = handles(&batch.signals);
    let stages = vec![vk::PipelineStageFlags::ALL_COMMANDS; waits.len()];
    let wait_values = values(&batch.waits);
    let signal_values = values(&batch.signals);

    let mut timelines = vk::TimelineSemaphoreSubmitInfo::default()
        .wait_semaphore_values(&wait_values)
        .signal_semaphore_values(&signal_values);
    let mut info = vk::SubmitInfo::default()
        .wait_semaphores(&waits)
        .wait_dst_stage_mask(&stages)
        .command_buffers(&batch.command_buffers)
        .signal_semaphores(&signals);
    if waits.iter().chain(&signals).any(|&semaphore| device.queues.is_timeline(semaphore)) {
        info = info.push_next(&mut timelines);
    }
    let _access = queue.access.lock();
    unsafe { device.next.device.queue_submit(queue.handle, &[info], fence) }
}
