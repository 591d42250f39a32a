//! Copies the arguments of a command, with all that they point to.

use std::alloc::Layout;
use std::cell::OnceCell;
use std::ffi::{CStr, c_char, c_void};

use ash::vk::{self, TaggedStructure};
use bumpalo::Bump;

use crate::vulkan::descriptors::Source;

/// The memory of one command buffer's copies. They are called `'static`, but last only until the command buffer is
/// recorded again or freed. Neither may happen while it is submitted, and the copies are used only then.
#[derive(Default)]
pub struct Arena {
    bump: Bump,
    /// The first thing in the command buffer that could not be copied, in words.
    pub obstacle: OnceCell<String>,
}

impl Arena {
    pub fn reset(&mut self) {
        self.bump.reset();
        self.obstacle.take();
    }

    /// Moves a value into the arena. It is never dropped.
    pub unsafe fn hold<T: Copy>(&self, value: T) -> &'static T {
        unsafe { &*std::ptr::from_ref(self.bump.alloc(value)) }
    }

    pub unsafe fn hold_all<T: Copy>(&self, values: impl ExactSizeIterator<Item = T>) -> &'static [T] {
        unsafe { &*std::ptr::from_ref(self.bump.alloc_slice_fill_iter(values)) }
    }

    /// Copies an array. A null pointer stays null.
    pub unsafe fn keep<T: Keep>(&self, start: *const T, len: impl TryInto<usize>) -> *const T {
        let len = len.try_into().unwrap_or(0);
        if start.is_null() || len == 0 {
            return std::ptr::null();
        }
        // Untyped data may hold handles, so it is aligned for them.
        let layout = Layout::array::<T>(len).and_then(|layout| layout.align_to(align_of::<u64>()));
        let Ok(layout) = layout else { return std::ptr::null() };
        let copy = self.bump.alloc_layout(layout).cast::<T>().as_ptr();
        unsafe {
            copy.copy_from_nonoverlapping(start, len);
            for index in 0..len {
                T::keep_pointees(copy.add(index), self);
            }
        }
        copy
    }

    unsafe fn keep_text(&self, text: *const c_char) -> *const c_char {
        if text.is_null() {
            return text;
        }
        unsafe { self.keep(text.cast::<c_void>(), CStr::from_ptr(text).count_bytes() + 1).cast() }
    }
}

/// A type that a command can point to.
pub trait Keep {
    /// Replaces each pointer in a copy by a pointer to a further copy.
    unsafe fn keep_pointees(_copy: *mut Self, _arena: &Arena) {}
}

macro_rules! without_pointers {
    ($($type:ty),* $(,)?) => {
        $(impl Keep for $type {})*
    };
}

without_pointers![
    c_void,
    u32,
    u64,
    [f32; 4],
    vk::Buffer,
    vk::BufferCopy,
    vk::BufferImageCopy,
    vk::BufferView,
    vk::ClearAttachment,
    vk::ClearColorValue,
    vk::ClearDepthStencilValue,
    vk::ClearRect,
    vk::ClearValue,
    vk::ColorBlendEquationEXT,
    vk::ColorComponentFlags,
    vk::CommandBuffer,
    vk::DescriptorBufferInfo,
    vk::DescriptorImageInfo,
    vk::DescriptorSet,
    vk::Event,
    vk::ImageBlit,
    vk::ImageCopy,
    vk::ImageResolve,
    vk::ImageSubresourceRange,
    vk::ImageView,
    vk::Rect2D,
    vk::ShaderEXT,
    vk::ShaderStageFlags,
    vk::Viewport,
    vk::AccelerationStructureKHR,
];

/// Each structure is listed with its pointers besides `p_next`. An array has the field with its length in brackets.
macro_rules! structures {
    ($($type:ident { $($pointer:ident $([$len:ident])?),* })*) => {
        $(impl Keep for vk::$type<'_> {
            unsafe fn keep_pointees(copy: *mut Self, arena: &Arena) {
                unsafe {
                    (*copy).p_next = keep_chain((*copy).p_next, arena) as _;
                    $((*copy).$pointer = arena.keep((*copy).$pointer, 1 $(* (*copy).$len)?);)*
                }
            }
        })*

        unsafe fn keep_chain(next: *const c_void, arena: &Arena) -> *const c_void {
            let Some(head) = (unsafe { next.cast::<vk::BaseInStructure>().as_ref() }) else { return next };
            match head.s_type {
                $(vk::$type::STRUCTURE_TYPE => unsafe { arena.keep(next.cast::<vk::$type>(), 1).cast() },)*
                unknown => {
                    arena.obstacle.get_or_init(|| format!("the structure VK_STRUCTURE_TYPE_{unknown:?}"));
                    std::ptr::null()
                }
            }
        }
    };
}

structures! {
    BindDescriptorSetsInfoKHR { p_descriptor_sets[descriptor_set_count], p_dynamic_offsets[dynamic_offset_count] }
    BlitImageInfo2 { p_regions[region_count] }
    BufferCopy2 {}
    BufferImageCopy2 {}
    BufferMemoryBarrier {}
    BufferMemoryBarrier2 {}
    BufferUsageFlags2CreateInfoKHR {}
    ConditionalRenderingBeginInfoEXT {}
    CopyBufferInfo2 { p_regions[region_count] }
    CopyBufferToImageInfo2 { p_regions[region_count] }
    CopyImageInfo2 { p_regions[region_count] }
    CopyImageToBufferInfo2 { p_regions[region_count] }
    DependencyInfo {
        p_memory_barriers[memory_barrier_count],
        p_buffer_memory_barriers[buffer_memory_barrier_count],
        p_image_memory_barriers[image_memory_barrier_count]
    }
    DescriptorBufferBindingInfoEXT {}
    DescriptorBufferBindingPushDescriptorBufferHandleEXT {}
    DeviceGroupRenderPassBeginInfo { p_device_render_areas[device_render_area_count] }
    ImageBlit2 {}
    ImageCopy2 {}
    ImageMemoryBarrier {}
    ImageMemoryBarrier2 {}
    ImageResolve2 {}
    MemoryBarrier {}
    MemoryBarrier2 {}
    PushConstantsInfoKHR { p_values[size] }
    PushDescriptorSetInfoKHR { p_descriptor_writes[descriptor_write_count] }
    RenderPassAttachmentBeginInfo { p_attachments[attachment_count] }
    RenderPassBeginInfo { p_clear_values[clear_value_count] }
    RenderingAttachmentInfo {}
    RenderingFragmentShadingRateAttachmentInfoKHR {}
    RenderingInfo { p_color_attachments[color_attachment_count], p_depth_attachment, p_stencil_attachment }
    ResolveImageInfo2 { p_regions[region_count] }
    SubpassBeginInfo {}
    SubpassEndInfo {}
    VertexInputAttributeDescription2EXT {}
    VertexInputBindingDescription2EXT {}
    WriteDescriptorSetAccelerationStructureKHR { p_acceleration_structures[acceleration_structure_count] }
    WriteDescriptorSetInlineUniformBlock { p_data[data_size] }
}

/// The arrays that its type of descriptor does not use may point anywhere.
impl Keep for vk::WriteDescriptorSet<'_> {
    unsafe fn keep_pointees(copy: *mut Self, arena: &Arena) {
        unsafe {
            let write = &mut *copy;
            let count = |source| if Source::of(write.descriptor_type) == source { write.descriptor_count } else { 0 };
            write.p_next = keep_chain(write.p_next, arena);
            write.p_buffer_info = arena.keep(write.p_buffer_info, count(Source::BufferInfo));
            write.p_image_info = arena.keep(write.p_image_info, count(Source::ImageInfo));
            write.p_texel_buffer_view = arena.keep(write.p_texel_buffer_view, count(Source::BufferView));
        }
    }
}

impl Keep for vk::DebugUtilsLabelEXT<'_> {
    unsafe fn keep_pointees(copy: *mut Self, arena: &Arena) {
        unsafe { (*copy).p_label_name = arena.keep_text((*copy).p_label_name) };
    }
}

impl Keep for vk::DebugMarkerMarkerInfoEXT<'_> {
    unsafe fn keep_pointees(copy: *mut Self, arena: &Arena) {
        unsafe { (*copy).p_marker_name = arena.keep_text((*copy).p_marker_name) };
    }
}
