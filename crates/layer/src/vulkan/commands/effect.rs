//! What a command means to the layer.

use std::ffi::{c_char, c_void};

use ash::vk;

use crate::vulkan::descriptors::Write;
use crate::vulkan::kernels::KernelHandle;
use crate::vulkan::raw;

/// Its slices and pointers lead into the arena of its command buffer. Those that bind or push are for compute only.
#[derive(Clone, Copy)]
pub enum Effect {
    None,
    /// It sets state that later commands may need, but that no dispatch does.
    OtherState,
    BindKernel(KernelHandle),
    BindSets {
        first: u32,
        sets: &'static [vk::DescriptorSet],
        dynamic_offsets: &'static [u32],
    },
    PushConstants {
        stages: vk::ShaderStageFlags,
        offset: u32,
        bytes: &'static [u8],
    },
    PushDescriptors {
        layout: vk::PipelineLayout,
        set: u32,
        writes: &'static [Write],
    },
    Dispatch(Size),
    Copy {
        from: vk::Buffer,
        to: vk::Buffer,
        regions: &'static [vk::BufferCopy],
    },
    Copy2(&'static vk::CopyBufferInfo2<'static>),
    /// A fill or an update.
    Overwrite(vk::DescriptorBufferInfo),
    BeginLabel(*const c_char),
    EndLabel,
    /// It begins a query or conditional rendering, which must end in the same command buffer.
    BeginScope,
    EndScope,
    Execute(&'static [vk::CommandBuffer]),
}

#[derive(Clone, Copy)]
pub enum Size {
    Direct { workgroups: [u32; 3], has_base: bool },
    Indirect { buffer: vk::Buffer, offset: u64 },
}

impl Effect {
    /// The effect, if the command is for compute.
    pub fn at(self, point: vk::PipelineBindPoint) -> Self {
        if point == vk::PipelineBindPoint::COMPUTE { self } else { Self::OtherState }
    }

    /// The effect, if the command is for compute, among other stages.
    pub fn in_stages(self, stages: vk::ShaderStageFlags) -> Self {
        if stages.contains(vk::ShaderStageFlags::COMPUTE) { self } else { Self::OtherState }
    }

    pub fn dispatch(workgroups: [u32; 3], base: [u32; 3]) -> Self {
        Self::Dispatch(Size::Direct { workgroups, has_base: base != [0; 3] })
    }

    pub unsafe fn push_constants(stages: vk::ShaderStageFlags, offset: u32, size: u32, values: *const c_void) -> Self {
        Self::PushConstants { stages, offset, bytes: unsafe { raw::slice(values.cast(), size) } }.in_stages(stages)
    }

    pub unsafe fn bind_sets2(info: &vk::BindDescriptorSetsInfoKHR) -> Self {
        let sets = unsafe { raw::slice(info.p_descriptor_sets, info.descriptor_set_count) };
        let dynamic_offsets = unsafe { raw::slice(info.p_dynamic_offsets, info.dynamic_offset_count) };
        Self::BindSets { first: info.first_set, sets, dynamic_offsets }.in_stages(info.stage_flags)
    }

    /// `shaders` is empty if the command unbinds.
    pub fn bind_shaders(stages: &[vk::ShaderStageFlags], shaders: &[vk::ShaderEXT]) -> Self {
        match stages.iter().zip(shaders).find(|(stage, _)| **stage == vk::ShaderStageFlags::COMPUTE) {
            Some((_, &shader)) => Self::BindKernel(KernelHandle::Shader(shader)),
            None => Self::OtherState,
        }
    }

    /// Whether a new command buffer needs this command again, to go on where another has ended.
    pub fn is_state(&self) -> bool {
        matches!(
            self,
            Self::OtherState
                | Self::BindKernel(_)
                | Self::BindSets { .. }
                | Self::PushConstants { .. }
                | Self::PushDescriptors { .. }
        )
    }

    /// Whether nothing is left of the state that an earlier command has set.
    pub fn replaces(&self, earlier: &Self) -> bool {
        let covers = |start: u32, len: usize, other_start: u32, other_len: usize| {
            start <= other_start && start as usize + len >= other_start as usize + other_len
        };
        match (*self, *earlier) {
            (Self::BindKernel(KernelHandle::Pipeline(_)), Self::BindKernel(KernelHandle::Pipeline(_))) => true,
            (Self::BindSets { first, sets, .. }, Self::BindSets { first: old_first, sets: old_sets, .. }) => {
                covers(first, sets.len(), old_first, old_sets.len())
            }
            (
                Self::PushConstants { stages, offset, bytes },
                Self::PushConstants { stages: old_stages, offset: old_offset, bytes: old_bytes },
            ) => stages.contains(old_stages) && covers(offset, bytes.len(), old_offset, old_bytes.len()),
            (
                Self::PushDescriptors { layout, set, writes },
                Self::PushDescriptors { layout: old_layout, set: old_set, writes: old_writes },
            ) => {
                let is_replaced = |old: &Write| {
                    let mut same_binding = writes.iter().filter(|new| new.binding == old.binding);
                    same_binding.any(|new| covers(new.element, new.count as usize, old.element, old.count as usize))
                };
                layout == old_layout && set == old_set && old_writes.iter().all(is_replaced)
            }
            _ => false,
        }
    }
}
