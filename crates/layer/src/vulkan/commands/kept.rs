//! The table of the commands that the layer can record again.

use std::ffi::c_void;

use ash::vk::{self, Bool32, Buffer, DeviceSize, Image, ImageLayout};

use super::buffers::with_command_buffer;
use super::effect::{Effect, Size};
use crate::vulkan::hooks::{Hook, hooks};
use crate::vulkan::kernels::KernelHandle;
use crate::vulkan::next::Next;
use crate::vulkan::raw::slice;

/// Makes a hook of each row, which passes the command on and keeps it.
///
/// A row names the command's table in [`Next`], and gives its parameters after the command buffer. A pointer has the
/// number of its elements in brackets. The [`Effect`] after the arrow sees the copies of the arguments.
macro_rules! commands {
    ($($table:ident.$name:ident($($argument:ident: $type:ty $([$len:expr])?),*) => $effect:expr;)*) => {
        pub fn hooks() -> Vec<Hook> {
            hooks![$($name),*]
        }

        $(unsafe extern "system" fn $name(handle: vk::CommandBuffer, $($argument: $type),*) {
            unsafe {
                with_command_buffer(handle, |device, log| {
                    (device.next.$table.$name)(handle, $($argument),*);
                    $($(let $argument = log.arena.keep($argument, $len);)?)*
                    log.push($effect, move |next: &Next, target| (next.$table.$name)(target, $($argument),*));
                });
            }
        })*
    };
}

commands! {
    // Compute.
    v1_0.cmd_dispatch(x: u32, y: u32, z: u32) => Effect::dispatch([x, y, z], [0; 3]);
    v1_1.cmd_dispatch_base(base_x: u32, base_y: u32, base_z: u32, x: u32, y: u32, z: u32)
        => Effect::dispatch([x, y, z], [base_x, base_y, base_z]);
    v1_0.cmd_dispatch_indirect(buffer: Buffer, offset: DeviceSize) => Effect::Dispatch(Size::Indirect { buffer, offset });
    v1_0.cmd_execute_commands(count: u32, secondaries: *const vk::CommandBuffer [count])
        => Effect::Execute(slice(secondaries, count));

    // Binding.
    v1_0.cmd_bind_pipeline(point: vk::PipelineBindPoint, pipeline: vk::Pipeline)
        => Effect::BindKernel(KernelHandle::Pipeline(pipeline)).at(point);
    shader_object.cmd_bind_shaders_ext(
        count: u32, stages: *const vk::ShaderStageFlags [count], shaders: *const vk::ShaderEXT [count]
    ) => Effect::bind_shaders(slice(stages, count), slice(shaders, count));
    v1_0.cmd_bind_descriptor_sets(
        point: vk::PipelineBindPoint, layout: vk::PipelineLayout, first: u32,
        count: u32, sets: *const vk::DescriptorSet [count], offset_count: u32, offsets: *const u32 [offset_count]
    ) => Effect::BindSets { first, sets: slice(sets, count), dynamic_offsets: slice(offsets, offset_count) }.at(point);
    maintenance6.cmd_bind_descriptor_sets2_khr(info: *const vk::BindDescriptorSetsInfoKHR<'static> [1])
        => Effect::bind_sets2(&*info);
    v1_0.cmd_push_constants(
        layout: vk::PipelineLayout, stages: vk::ShaderStageFlags, offset: u32, size: u32, values: *const c_void [size]
    ) => Effect::push_constants(stages, offset, size, values);
    maintenance6.cmd_push_constants2_khr(info: *const vk::PushConstantsInfoKHR<'static> [1])
        => Effect::push_constants((*info).stage_flags, (*info).offset, (*info).size, (*info).p_values);
    descriptor_buffer.cmd_bind_descriptor_buffers_ext(
        count: u32, infos: *const vk::DescriptorBufferBindingInfoEXT<'static> [count]
    ) => Effect::OtherState;
    descriptor_buffer.cmd_set_descriptor_buffer_offsets_ext(
        point: vk::PipelineBindPoint, layout: vk::PipelineLayout, first: u32,
        count: u32, indices: *const u32 [count], offsets: *const DeviceSize [count]
    ) => Effect::OtherState;
    descriptor_buffer.cmd_bind_descriptor_buffer_embedded_samplers_ext(
        point: vk::PipelineBindPoint, layout: vk::PipelineLayout, set: u32
    ) => Effect::OtherState;

    // Transfers.
    v1_0.cmd_copy_buffer(from: Buffer, to: Buffer, count: u32, regions: *const vk::BufferCopy [count])
        => Effect::Copy { from, to, regions: slice(regions, count) };
    v1_3.cmd_copy_buffer2(info: *const vk::CopyBufferInfo2<'static> [1]) => Effect::Copy2(&*info);
    v1_0.cmd_fill_buffer(buffer: Buffer, offset: DeviceSize, range: DeviceSize, word: u32)
        => Effect::Overwrite(vk::DescriptorBufferInfo { buffer, offset, range });
    v1_0.cmd_update_buffer(buffer: Buffer, offset: DeviceSize, range: DeviceSize, data: *const c_void [range])
        => Effect::Overwrite(vk::DescriptorBufferInfo { buffer, offset, range });
    v1_0.cmd_copy_image(
        from: Image, from_layout: ImageLayout, to: Image, to_layout: ImageLayout,
        count: u32, regions: *const vk::ImageCopy [count]
    ) => Effect::None;
    v1_0.cmd_blit_image(
        from: Image, from_layout: ImageLayout, to: Image, to_layout: ImageLayout,
        count: u32, regions: *const vk::ImageBlit [count], filter: vk::Filter
    ) => Effect::None;
    v1_0.cmd_resolve_image(
        from: Image, from_layout: ImageLayout, to: Image, to_layout: ImageLayout,
        count: u32, regions: *const vk::ImageResolve [count]
    ) => Effect::None;
    v1_0.cmd_copy_buffer_to_image(
        from: Buffer, to: Image, layout: ImageLayout, count: u32, regions: *const vk::BufferImageCopy [count]
    ) => Effect::None;
    v1_0.cmd_copy_image_to_buffer(
        from: Image, layout: ImageLayout, to: Buffer, count: u32, regions: *const vk::BufferImageCopy [count]
    ) => Effect::None;
    v1_0.cmd_clear_color_image(
        image: Image, layout: ImageLayout, color: *const vk::ClearColorValue [1],
        count: u32, ranges: *const vk::ImageSubresourceRange [count]
    ) => Effect::None;
    v1_0.cmd_clear_depth_stencil_image(
        image: Image, layout: ImageLayout, value: *const vk::ClearDepthStencilValue [1],
        count: u32, ranges: *const vk::ImageSubresourceRange [count]
    ) => Effect::None;
    v1_3.cmd_copy_image2(info: *const vk::CopyImageInfo2<'static> [1]) => Effect::None;
    v1_3.cmd_blit_image2(info: *const vk::BlitImageInfo2<'static> [1]) => Effect::None;
    v1_3.cmd_resolve_image2(info: *const vk::ResolveImageInfo2<'static> [1]) => Effect::None;
    v1_3.cmd_copy_buffer_to_image2(info: *const vk::CopyBufferToImageInfo2<'static> [1]) => Effect::None;
    v1_3.cmd_copy_image_to_buffer2(info: *const vk::CopyImageToBufferInfo2<'static> [1]) => Effect::None;

    // Synchronization.
    v1_0.cmd_pipeline_barrier(
        before: vk::PipelineStageFlags, after: vk::PipelineStageFlags, flags: vk::DependencyFlags,
        memory_count: u32, memory: *const vk::MemoryBarrier<'static> [memory_count],
        buffer_count: u32, buffers: *const vk::BufferMemoryBarrier<'static> [buffer_count],
        image_count: u32, images: *const vk::ImageMemoryBarrier<'static> [image_count]
    ) => Effect::None;
    v1_0.cmd_wait_events(
        count: u32, events: *const vk::Event [count], before: vk::PipelineStageFlags, after: vk::PipelineStageFlags,
        memory_count: u32, memory: *const vk::MemoryBarrier<'static> [memory_count],
        buffer_count: u32, buffers: *const vk::BufferMemoryBarrier<'static> [buffer_count],
        image_count: u32, images: *const vk::ImageMemoryBarrier<'static> [image_count]
    ) => Effect::None;
    v1_0.cmd_set_event(event: vk::Event, stages: vk::PipelineStageFlags) => Effect::None;
    v1_0.cmd_reset_event(event: vk::Event, stages: vk::PipelineStageFlags) => Effect::None;
    v1_3.cmd_pipeline_barrier2(info: *const vk::DependencyInfo<'static> [1]) => Effect::None;
    v1_3.cmd_wait_events2(count: u32, events: *const vk::Event [count], infos: *const vk::DependencyInfo<'static> [count])
        => Effect::None;
    v1_3.cmd_set_event2(event: vk::Event, info: *const vk::DependencyInfo<'static> [1]) => Effect::None;
    v1_3.cmd_reset_event2(event: vk::Event, stages: vk::PipelineStageFlags2) => Effect::None;
    v1_1.cmd_set_device_mask(mask: u32) => Effect::OtherState;

    // Queries, conditions and labels.
    v1_0.cmd_begin_query(pool: vk::QueryPool, query: u32, flags: vk::QueryControlFlags) => Effect::BeginScope;
    v1_0.cmd_end_query(pool: vk::QueryPool, query: u32) => Effect::EndScope;
    v1_0.cmd_reset_query_pool(pool: vk::QueryPool, first: u32, count: u32) => Effect::None;
    v1_0.cmd_write_timestamp(stage: vk::PipelineStageFlags, pool: vk::QueryPool, query: u32) => Effect::None;
    v1_3.cmd_write_timestamp2(stage: vk::PipelineStageFlags2, pool: vk::QueryPool, query: u32) => Effect::None;
    v1_0.cmd_copy_query_pool_results(
        pool: vk::QueryPool, first: u32, count: u32,
        to: Buffer, offset: DeviceSize, stride: DeviceSize, flags: vk::QueryResultFlags
    ) => Effect::None;
    conditional_rendering.cmd_begin_conditional_rendering_ext(
        info: *const vk::ConditionalRenderingBeginInfoEXT<'static> [1]
    ) => Effect::BeginScope;
    conditional_rendering.cmd_end_conditional_rendering_ext() => Effect::EndScope;
    debug_utils.cmd_begin_debug_utils_label_ext(label: *const vk::DebugUtilsLabelEXT<'static> [1])
        => Effect::BeginLabel((*label).p_label_name);
    debug_utils.cmd_end_debug_utils_label_ext() => Effect::EndLabel;
    debug_utils.cmd_insert_debug_utils_label_ext(label: *const vk::DebugUtilsLabelEXT<'static> [1]) => Effect::None;
    debug_marker.cmd_debug_marker_begin_ext(marker: *const vk::DebugMarkerMarkerInfoEXT<'static> [1])
        => Effect::BeginLabel((*marker).p_marker_name);
    debug_marker.cmd_debug_marker_end_ext() => Effect::EndLabel;
    debug_marker.cmd_debug_marker_insert_ext(marker: *const vk::DebugMarkerMarkerInfoEXT<'static> [1]) => Effect::None;

    // Render passes and draws.
    v1_0.cmd_begin_render_pass(info: *const vk::RenderPassBeginInfo<'static> [1], contents: vk::SubpassContents)
        => Effect::None;
    v1_0.cmd_next_subpass(contents: vk::SubpassContents) => Effect::None;
    v1_0.cmd_end_render_pass() => Effect::None;
    v1_2.cmd_begin_render_pass2(
        info: *const vk::RenderPassBeginInfo<'static> [1], subpass: *const vk::SubpassBeginInfo<'static> [1]
    ) => Effect::None;
    v1_2.cmd_next_subpass2(begin: *const vk::SubpassBeginInfo<'static> [1], end: *const vk::SubpassEndInfo<'static> [1])
        => Effect::None;
    v1_2.cmd_end_render_pass2(end: *const vk::SubpassEndInfo<'static> [1]) => Effect::None;
    v1_3.cmd_begin_rendering(info: *const vk::RenderingInfo<'static> [1]) => Effect::None;
    v1_3.cmd_end_rendering() => Effect::None;
    v1_0.cmd_clear_attachments(
        count: u32, attachments: *const vk::ClearAttachment [count], rect_count: u32, rects: *const vk::ClearRect [rect_count]
    ) => Effect::None;
    v1_0.cmd_draw(vertices: u32, instances: u32, first: u32, first_instance: u32) => Effect::None;
    v1_0.cmd_draw_indexed(indices: u32, instances: u32, first: u32, offset: i32, first_instance: u32) => Effect::None;
    v1_0.cmd_draw_indirect(buffer: Buffer, offset: DeviceSize, count: u32, stride: u32) => Effect::None;
    v1_0.cmd_draw_indexed_indirect(buffer: Buffer, offset: DeviceSize, count: u32, stride: u32) => Effect::None;
    v1_2.cmd_draw_indirect_count(
        buffer: Buffer, offset: DeviceSize, counts: Buffer, count_offset: DeviceSize, max_count: u32, stride: u32
    ) => Effect::None;
    v1_2.cmd_draw_indexed_indirect_count(
        buffer: Buffer, offset: DeviceSize, counts: Buffer, count_offset: DeviceSize, max_count: u32, stride: u32
    ) => Effect::None;
    mesh_shader.cmd_draw_mesh_tasks_ext(x: u32, y: u32, z: u32) => Effect::None;
    mesh_shader.cmd_draw_mesh_tasks_indirect_ext(buffer: Buffer, offset: DeviceSize, count: u32, stride: u32)
        => Effect::None;
    mesh_shader.cmd_draw_mesh_tasks_indirect_count_ext(
        buffer: Buffer, offset: DeviceSize, counts: Buffer, count_offset: DeviceSize, max_count: u32, stride: u32
    ) => Effect::None;

    // The state of draws.
    v1_0.cmd_bind_index_buffer(buffer: Buffer, offset: DeviceSize, kind: vk::IndexType) => Effect::OtherState;
    maintenance5.cmd_bind_index_buffer2_khr(buffer: Buffer, offset: DeviceSize, size: DeviceSize, kind: vk::IndexType)
        => Effect::OtherState;
    v1_0.cmd_bind_vertex_buffers(first: u32, count: u32, buffers: *const Buffer [count], offsets: *const DeviceSize [count])
        => Effect::OtherState;
    v1_3.cmd_bind_vertex_buffers2(
        first: u32, count: u32, buffers: *const Buffer [count],
        offsets: *const DeviceSize [count], sizes: *const DeviceSize [count], strides: *const DeviceSize [count]
    ) => Effect::OtherState;
    shader_object.cmd_set_vertex_input_ext(
        binding_count: u32, bindings: *const vk::VertexInputBindingDescription2EXT<'static> [binding_count],
        attribute_count: u32, attributes: *const vk::VertexInputAttributeDescription2EXT<'static> [attribute_count]
    ) => Effect::OtherState;
    v1_0.cmd_set_viewport(first: u32, count: u32, viewports: *const vk::Viewport [count]) => Effect::OtherState;
    v1_0.cmd_set_scissor(first: u32, count: u32, scissors: *const vk::Rect2D [count]) => Effect::OtherState;
    v1_0.cmd_set_line_width(width: f32) => Effect::OtherState;
    v1_0.cmd_set_depth_bias(constant: f32, clamp: f32, slope: f32) => Effect::OtherState;
    v1_0.cmd_set_blend_constants(constants: *const [f32; 4] [1]) => Effect::OtherState;
    v1_0.cmd_set_depth_bounds(min: f32, max: f32) => Effect::OtherState;
    v1_0.cmd_set_stencil_compare_mask(faces: vk::StencilFaceFlags, mask: u32) => Effect::OtherState;
    v1_0.cmd_set_stencil_write_mask(faces: vk::StencilFaceFlags, mask: u32) => Effect::OtherState;
    v1_0.cmd_set_stencil_reference(faces: vk::StencilFaceFlags, reference: u32) => Effect::OtherState;
    v1_3.cmd_set_viewport_with_count(count: u32, viewports: *const vk::Viewport [count]) => Effect::OtherState;
    v1_3.cmd_set_scissor_with_count(count: u32, scissors: *const vk::Rect2D [count]) => Effect::OtherState;
    v1_3.cmd_set_cull_mode(mode: vk::CullModeFlags) => Effect::OtherState;
    v1_3.cmd_set_front_face(face: vk::FrontFace) => Effect::OtherState;
    v1_3.cmd_set_primitive_topology(topology: vk::PrimitiveTopology) => Effect::OtherState;
    v1_3.cmd_set_primitive_restart_enable(enable: Bool32) => Effect::OtherState;
    v1_3.cmd_set_rasterizer_discard_enable(enable: Bool32) => Effect::OtherState;
    v1_3.cmd_set_depth_bias_enable(enable: Bool32) => Effect::OtherState;
    v1_3.cmd_set_depth_test_enable(enable: Bool32) => Effect::OtherState;
    v1_3.cmd_set_depth_write_enable(enable: Bool32) => Effect::OtherState;
    v1_3.cmd_set_depth_compare_op(comparison: vk::CompareOp) => Effect::OtherState;
    v1_3.cmd_set_depth_bounds_test_enable(enable: Bool32) => Effect::OtherState;
    v1_3.cmd_set_stencil_test_enable(enable: Bool32) => Effect::OtherState;
    v1_3.cmd_set_stencil_op(
        faces: vk::StencilFaceFlags,
        fail: vk::StencilOp, pass: vk::StencilOp, depth_fail: vk::StencilOp, comparison: vk::CompareOp
    ) => Effect::OtherState;
    shader_object.cmd_set_polygon_mode_ext(mode: vk::PolygonMode) => Effect::OtherState;
    shader_object.cmd_set_depth_clamp_enable_ext(enable: Bool32) => Effect::OtherState;
    shader_object.cmd_set_alpha_to_coverage_enable_ext(enable: Bool32) => Effect::OtherState;
    shader_object.cmd_set_rasterization_samples_ext(samples: vk::SampleCountFlags) => Effect::OtherState;
    shader_object.cmd_set_sample_mask_ext(
        samples: vk::SampleCountFlags, mask: *const u32 [samples.as_raw().div_ceil(u32::BITS)]
    ) => Effect::OtherState;
    shader_object.cmd_set_color_blend_enable_ext(first: u32, count: u32, enables: *const Bool32 [count])
        => Effect::OtherState;
    shader_object.cmd_set_color_blend_equation_ext(
        first: u32, count: u32, equations: *const vk::ColorBlendEquationEXT [count]
    ) => Effect::OtherState;
    shader_object.cmd_set_color_write_mask_ext(first: u32, count: u32, masks: *const vk::ColorComponentFlags [count])
        => Effect::OtherState;
    // This one is here for its float, which the hook of an unknown command could not pass on.
    shader_object.cmd_set_extra_primitive_overestimation_size_ext(size: f32) => Effect::OtherState;
}
