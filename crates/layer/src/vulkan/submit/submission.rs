//! A call of `vkQueueSubmit` or `vkQueueSubmit2`, in a form that outlasts the call.

use std::ffi::c_void;

use ash::vk;

use crate::vulkan::raw;

/// The structures that a submission can do without. Those of timeline semaphores are read.
const HARMLESS: [vk::StructureType; 3] = [
    vk::StructureType::TIMELINE_SEMAPHORE_SUBMIT_INFO,
    vk::StructureType::FRAME_BOUNDARY_EXT,
    vk::StructureType::LATENCY_SUBMISSION_PRESENT_ID_NV,
];

pub struct Submission {
    pub batches: Vec<Batch>,
    pub fence: vk::Fence,
    /// A structure in it that the layer cannot submit again, in words.
    pub obstacle: Option<String>,
}

/// Stages are not kept. The layer waits and signals in all of them, which is never wrong.
#[derive(Default)]
pub struct Batch {
    pub waits: Vec<SemaphoreUse>,
    pub command_buffers: Vec<vk::CommandBuffer>,
    pub signals: Vec<SemaphoreUse>,
}

#[derive(Clone, Copy)]
pub struct SemaphoreUse {
    pub semaphore: vk::Semaphore,
    /// It means nothing for a binary semaphore.
    pub value: Option<u64>,
}

impl Submission {
    pub unsafe fn of_version_1(infos: &[vk::SubmitInfo], fence: vk::Fence) -> Self {
        let with_values = |semaphores: &[vk::Semaphore], values: &[u64]| {
            let with_value =
                |(index, &semaphore)| SemaphoreUse { semaphore, value: values.get::<usize>(index).copied() };
            semaphores.iter().enumerate().map(with_value).collect()
        };
        let mut submission = Self { batches: Vec::new(), fence, obstacle: None };
        for info in infos {
            unsafe {
                let values = raw::find::<vk::TimelineSemaphoreSubmitInfo>(info.p_next).copied().unwrap_or_default();
                let waits = with_values(
                    raw::slice(info.p_wait_semaphores, info.wait_semaphore_count),
                    raw::slice(values.p_wait_semaphore_values, values.wait_semaphore_value_count),
                );
                let signals = with_values(
                    raw::slice(info.p_signal_semaphores, info.signal_semaphore_count),
                    raw::slice(values.p_signal_semaphore_values, values.signal_semaphore_value_count),
                );
                let command_buffers = raw::slice(info.p_command_buffers, info.command_buffer_count).to_vec();
                submission.batches.push(Batch { waits, command_buffers, signals });
                submission.note_obstacle(info.p_next);
            }
        }
        submission
    }

    pub unsafe fn of_version_2(infos: &[vk::SubmitInfo2], fence: vk::Fence) -> Self {
        let uses = |infos: &[vk::SemaphoreSubmitInfo]| {
            infos.iter().map(|info| SemaphoreUse { semaphore: info.semaphore, value: Some(info.value) }).collect()
        };
        let mut submission = Self { batches: Vec::new(), fence, obstacle: None };
        for info in infos {
            unsafe {
                let buffers = raw::slice(info.p_command_buffer_infos, info.command_buffer_info_count);
                submission.batches.push(Batch {
                    waits: uses(raw::slice(info.p_wait_semaphore_infos, info.wait_semaphore_info_count)),
                    command_buffers: buffers.iter().map(|buffer| buffer.command_buffer).collect(),
                    signals: uses(raw::slice(info.p_signal_semaphore_infos, info.signal_semaphore_info_count)),
                });
                submission.note_obstacle(info.p_next);
                if info.flags.contains(vk::SubmitFlags::PROTECTED) || buffers.iter().any(|info| info.device_mask > 1) {
                    submission.obstacle = Some("protected memory or a group of devices".into());
                }
            }
        }
        submission
    }

    unsafe fn note_obstacle(&mut self, next: *const c_void) {
        if let Some(other) = unsafe { raw::chain(next) }.find(|structure| !HARMLESS.contains(&structure.s_type)) {
            self.obstacle = Some(format!("the structure VK_STRUCTURE_TYPE_{:?}", other.s_type));
        }
    }

    pub fn command_buffers(&self) -> impl Iterator<Item = vk::CommandBuffer> {
        self.batches.iter().flat_map(|batch| &batch.command_buffers).copied()
    }

    pub fn semaphores(&self) -> impl Iterator<Item = vk::Semaphore> {
        self.batches.iter().flat_map(|batch| batch.waits.iter().chain(&batch.signals)).map(|used| used.semaphore)
    }
}
