//! A descriptor set, and how sets come and go with their pools.

use std::sync::Arc;

use ash::vk;

use super::layouts::SetLayout;
use super::writes::{Descriptor, Write};
use crate::vulkan::device::Device;
use crate::vulkan::hooks::{Hook, hooks};
use crate::vulkan::raw;

pub struct DescriptorSet {
    pub layout: Arc<SetLayout>,
    /// The list ends at the last descriptor that has been written, since a bindless set may have room for millions.
    descriptors: Vec<Descriptor>,
}

impl DescriptorSet {
    pub fn new(layout: Arc<SetLayout>) -> Self {
        Self { layout, descriptors: Vec::new() }
    }

    pub unsafe fn write(&mut self, write: Write) {
        for (index, descriptor) in
            self.place_for(write.binding, write.element, write.count as usize).iter_mut().enumerate()
        {
            *descriptor = unsafe { write.descriptor(index) };
        }
    }

    /// A run of descriptors, to write to. It is empty if the layout has no such binding.
    pub fn place_for(&mut self, binding: u32, element: u32, count: usize) -> &mut [Descriptor] {
        let Some(binding) = self.layout.binding(binding) else { return &mut [] };
        let start = binding.start + element as usize;
        if self.descriptors.len() < start + count {
            self.descriptors.resize(start + count, Descriptor::Empty);
        }
        &mut self.descriptors[start..start + count]
    }

    /// The descriptors of a binding as a kernel sees them: with their dynamic offsets and immutable samplers.
    /// Those at the end that were never written are left out.
    pub fn bound(&self, binding: u32, dynamic_offsets: &[u32]) -> Vec<Descriptor> {
        let Some(layout) = self.layout.binding(binding) else { return Vec::new() };
        let mut bound: Vec<Descriptor> =
            self.descriptors.iter().skip(layout.start).take(layout.count).copied().collect();
        bound.resize(bound.len().max(layout.immutable_samplers.len()), Descriptor::Empty);

        for (descriptor, &sampler) in bound.iter_mut().zip(&layout.immutable_samplers) {
            let info = if let Descriptor::Image { info, .. } = *descriptor { info } else { Default::default() };
            *descriptor = Descriptor::Image { info: info.sampler(sampler), is_storage: false };
        }
        if let Some(first) = layout.first_dynamic_offset {
            for (descriptor, &offset) in bound.iter_mut().zip(dynamic_offsets.iter().skip(first)) {
                if let Descriptor::Buffer { range, .. } = descriptor {
                    range.offset += u64::from(offset);
                }
            }
        }
        while let Some(Descriptor::Empty) = bound.last() {
            bound.pop();
        }
        bound
    }
}

pub fn hooks() -> Vec<Hook> {
    hooks![allocate_descriptor_sets, free_descriptor_sets, reset_descriptor_pool, destroy_descriptor_pool]
}

unsafe extern "system" fn allocate_descriptor_sets(
    handle: vk::Device,
    info: *const vk::DescriptorSetAllocateInfo,
    created: *mut vk::DescriptorSet,
) -> vk::Result {
    unsafe {
        let device = Device::of(handle);
        let result = (device.next.v1_0.allocate_descriptor_sets)(handle, info, created);
        if result != vk::Result::SUCCESS {
            return result;
        }
        let count = (*info).descriptor_set_count;
        let mut descriptors = device.descriptors.lock();
        for (&set, layout) in raw::slice(created, count).iter().zip(raw::slice((*info).p_set_layouts, count)) {
            if let Some(layout) = descriptors.set_layouts.get(layout).cloned() {
                descriptors.sets.insert(set, DescriptorSet::new(layout));
                descriptors.pools.entry((*info).descriptor_pool).or_default().insert(set);
            }
        }
        result
    }
}

unsafe extern "system" fn free_descriptor_sets(
    handle: vk::Device,
    pool: vk::DescriptorPool,
    count: u32,
    sets: *const vk::DescriptorSet,
) -> vk::Result {
    let device = unsafe { Device::of(handle) };
    for set in unsafe { raw::slice(sets, count) } {
        let mut descriptors = device.descriptors.lock();
        descriptors.sets.remove(set);
        descriptors.pools.entry(pool).or_default().remove(set);
    }
    unsafe { (device.next.v1_0.free_descriptor_sets)(handle, pool, count, sets) }
}

fn forget_pool(device: &Device, pool: vk::DescriptorPool) {
    let mut descriptors = device.descriptors.lock();
    for set in descriptors.pools.remove(&pool).unwrap_or_default() {
        descriptors.sets.remove(&set);
    }
}

unsafe extern "system" fn reset_descriptor_pool(
    handle: vk::Device,
    pool: vk::DescriptorPool,
    flags: vk::DescriptorPoolResetFlags,
) -> vk::Result {
    let device = unsafe { Device::of(handle) };
    forget_pool(&device, pool);
    unsafe { (device.next.v1_0.reset_descriptor_pool)(handle, pool, flags) }
}

unsafe extern "system" fn destroy_descriptor_pool(
    handle: vk::Device,
    pool: vk::DescriptorPool,
    allocator: *const vk::AllocationCallbacks,
) {
    let device = unsafe { Device::of(handle) };
    forget_pool(&device, pool);
    unsafe { (device.next.v1_0.destroy_descriptor_pool)(handle, pool, allocator) };
}
