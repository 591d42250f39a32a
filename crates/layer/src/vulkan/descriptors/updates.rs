//! Follows the writes and copies that change descriptor sets.

use std::ffi::c_void;

use ash::vk;

use super::writes::Write;
use crate::vulkan::device::Device;
use crate::vulkan::hooks::{Hook, hooks};
use crate::vulkan::raw;

pub fn hooks() -> Vec<Hook> {
    hooks![update_descriptor_sets, update_descriptor_set_with_template]
}

unsafe extern "system" fn update_descriptor_sets(
    handle: vk::Device,
    write_count: u32,
    writes: *const vk::WriteDescriptorSet,
    copy_count: u32,
    copies: *const vk::CopyDescriptorSet,
) {
    let device = unsafe { Device::of(handle) };
    unsafe { (device.next.v1_0.update_descriptor_sets)(handle, write_count, writes, copy_count, copies) };

    let sets = &mut device.descriptors.lock().sets;
    for write in unsafe { raw::slice(writes, write_count) } {
        if let Some(set) = sets.get_mut(&write.dst_set) {
            unsafe { set.write(Write::new(write)) };
        }
    }
    for copy in unsafe { raw::slice(copies, copy_count) } {
        let Some(source) = sets.get_mut(&copy.src_set) else { continue };
        let copied =
            source.place_for(copy.src_binding, copy.src_array_element, copy.descriptor_count as usize).to_vec();
        let Some(target) = sets.get_mut(&copy.dst_set) else { continue };
        let place = target.place_for(copy.dst_binding, copy.dst_array_element, copied.len());
        for (descriptor, copied) in place.iter_mut().zip(copied) {
            *descriptor = copied;
        }
    }
}

unsafe extern "system" fn update_descriptor_set_with_template(
    handle: vk::Device,
    set: vk::DescriptorSet,
    template: vk::DescriptorUpdateTemplate,
    data: *const c_void,
) {
    let device = unsafe { Device::of(handle) };
    unsafe { (device.next.v1_1.update_descriptor_set_with_template)(handle, set, template, data) };

    let descriptors = &mut *device.descriptors.lock();
    if let Some(set) = descriptors.sets.get_mut(&set)
        && let Some(template) = descriptors.templates.get(&template)
    {
        for write in template.writes(data) {
            unsafe { set.write(write) };
        }
    }
}
