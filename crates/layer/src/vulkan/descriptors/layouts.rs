//! Follows the layouts of sets and pipelines, and update templates.

use std::sync::Arc;

use ash::vk;

use super::Descriptors;
use super::writes::Template;
use crate::vulkan::device::Device;
use crate::vulkan::hooks::{Hook, hooks};
use crate::vulkan::raw;

/// The descriptors of a set are kept in one list, in order of binding. A write that is too long for its binding then runs
/// on into the next, as Vulkan says it does. Each byte of an inline uniform block counts as a descriptor.
#[derive(PartialEq)]
pub struct SetLayout {
    /// They are in order of number.
    bindings: Vec<BindingLayout>,
    pub dynamic_offset_count: usize,
}

#[derive(PartialEq)]
pub struct BindingLayout {
    number: u32,
    pub count: usize,
    /// The place of its first descriptor in the set's list.
    pub start: usize,
    /// The place of its first dynamic offset among the set's, if it has any.
    pub first_dynamic_offset: Option<usize>,
    pub immutable_samplers: Vec<vk::Sampler>,
}

impl SetLayout {
    unsafe fn new(info: &vk::DescriptorSetLayoutCreateInfo) -> Self {
        let mut given = unsafe { raw::slice(info.p_bindings, info.binding_count) }.to_vec();
        given.sort_by_key(|binding| binding.binding);

        let mut layout = Self { bindings: Vec::new(), dynamic_offset_count: 0 };
        let mut start = 0;
        for binding in given {
            let count = binding.descriptor_count as usize;
            let mut first_dynamic_offset = None;
            let mut immutable_samplers = Vec::new();
            match binding.descriptor_type {
                vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC | vk::DescriptorType::STORAGE_BUFFER_DYNAMIC => {
                    first_dynamic_offset = Some(layout.dynamic_offset_count);
                    layout.dynamic_offset_count += count;
                }
                vk::DescriptorType::SAMPLER | vk::DescriptorType::COMBINED_IMAGE_SAMPLER => {
                    immutable_samplers = unsafe { raw::slice(binding.p_immutable_samplers, count) }.to_vec();
                }
                _ => {}
            }
            let number = binding.binding;
            layout.bindings.push(BindingLayout { number, count, start, first_dynamic_offset, immutable_samplers });
            start += count;
        }
        layout
    }

    pub fn binding(&self, number: u32) -> Option<&BindingLayout> {
        let index = self.bindings.binary_search_by_key(&number, |binding| binding.number).ok()?;
        Some(&self.bindings[index])
    }
}

/// An object that the program has destroyed, and that the layer keeps until the device goes.
///
/// A command buffer stays valid when a pipeline layout or a template that it was recorded with is destroyed. But the layer
/// needs them to record the same commands again.
pub struct Retired {
    object: RetiredObject,
    allocator: Option<vk::AllocationCallbacks<'static>>,
}

enum RetiredObject {
    PipelineLayout(vk::PipelineLayout),
    Template(vk::DescriptorUpdateTemplate),
}

impl Descriptors {
    pub unsafe fn destroy_retired(&mut self, device: &Device) {
        let next = &device.next.device;
        for Retired { object, allocator } in self.retired.drain(..) {
            let allocator = allocator.as_ref();
            match object {
                RetiredObject::PipelineLayout(layout) => unsafe { next.destroy_pipeline_layout(layout, allocator) },
                RetiredObject::Template(template) => unsafe {
                    next.destroy_descriptor_update_template(template, allocator)
                },
            }
        }
    }
}

pub fn hooks() -> Vec<Hook> {
    hooks![
        create_descriptor_set_layout,
        destroy_descriptor_set_layout,
        create_pipeline_layout,
        destroy_pipeline_layout,
        create_descriptor_update_template,
        destroy_descriptor_update_template,
    ]
}

unsafe extern "system" fn create_descriptor_set_layout(
    handle: vk::Device,
    info: *const vk::DescriptorSetLayoutCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    created: *mut vk::DescriptorSetLayout,
) -> vk::Result {
    unsafe {
        let device = Device::of(handle);
        let result = (device.next.v1_0.create_descriptor_set_layout)(handle, info, allocator, created);
        if result == vk::Result::SUCCESS {
            device.descriptors.lock().set_layouts.insert(*created, Arc::new(SetLayout::new(&*info)));
        }
        result
    }
}

unsafe extern "system" fn destroy_descriptor_set_layout(
    handle: vk::Device,
    layout: vk::DescriptorSetLayout,
    allocator: *const vk::AllocationCallbacks,
) {
    let device = unsafe { Device::of(handle) };
    device.descriptors.lock().set_layouts.remove(&layout);
    unsafe { (device.next.v1_0.destroy_descriptor_set_layout)(handle, layout, allocator) };
}

unsafe extern "system" fn create_pipeline_layout(
    handle: vk::Device,
    info: *const vk::PipelineLayoutCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    created: *mut vk::PipelineLayout,
) -> vk::Result {
    unsafe {
        let device = Device::of(handle);
        let result = (device.next.v1_0.create_pipeline_layout)(handle, info, allocator, created);
        if result == vk::Result::SUCCESS {
            let mut descriptors = device.descriptors.lock();
            let sets = raw::slice((*info).p_set_layouts, (*info).set_layout_count);
            let sets = sets.iter().map(|layout| descriptors.set_layouts.get(layout).cloned()).collect();
            descriptors.pipeline_layouts.insert(*created, sets);
        }
        result
    }
}

unsafe extern "system" fn destroy_pipeline_layout(
    handle: vk::Device,
    layout: vk::PipelineLayout,
    allocator: *const vk::AllocationCallbacks<'static>,
) {
    unsafe {
        let retired = Retired { object: RetiredObject::PipelineLayout(layout), allocator: allocator.as_ref().copied() };
        Device::of(handle).descriptors.lock().retired.push(retired);
    }
}

unsafe extern "system" fn create_descriptor_update_template(
    handle: vk::Device,
    info: *const vk::DescriptorUpdateTemplateCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    created: *mut vk::DescriptorUpdateTemplate,
) -> vk::Result {
    unsafe {
        let device = Device::of(handle);
        let result = (device.next.v1_1.create_descriptor_update_template)(handle, info, allocator, created);
        if result == vk::Result::SUCCESS {
            device.descriptors.lock().templates.insert(*created, Template::new(&*info));
        }
        result
    }
}

unsafe extern "system" fn destroy_descriptor_update_template(
    handle: vk::Device,
    template: vk::DescriptorUpdateTemplate,
    allocator: *const vk::AllocationCallbacks<'static>,
) {
    let device = unsafe { Device::of(handle) };
    let mut descriptors = device.descriptors.lock();
    if descriptors.templates.get(&template).is_some_and(|template| template.pushed_to.is_some()) {
        let allocator = unsafe { allocator.as_ref() }.copied();
        descriptors.retired.push(Retired { object: RetiredObject::Template(template), allocator });
    } else {
        descriptors.templates.remove(&template);
        unsafe { (device.next.v1_1.destroy_descriptor_update_template)(handle, template, allocator) };
    }
}
