//! Keeps the commands that push descriptors. Their arguments take more to copy than a row of the table can say.

use std::ffi::c_void;

use ash::vk;

use super::buffers::with_command_buffer;
use super::effect::Effect;
use super::log::Log;
use crate::vulkan::descriptors::Write;
use crate::vulkan::device::Device;
use crate::vulkan::hooks::{Hook, hooks};
use crate::vulkan::next::Next;
use crate::vulkan::raw;

pub fn hooks() -> Vec<Hook> {
    hooks![
        cmd_push_descriptor_set,
        cmd_push_descriptor_set2,
        cmd_push_descriptor_set_with_template,
        cmd_push_descriptor_set_with_template2,
    ]
}

/// `writes` are in the arena already.
unsafe fn effect_of(log: &Log, layout: vk::PipelineLayout, set: u32, writes: &[vk::WriteDescriptorSet]) -> Effect {
    let writes = unsafe { log.arena.hold_all(writes.iter().map(|write| Write::new(write))) };
    Effect::PushDescriptors { layout, set, writes }
}

unsafe extern "system" fn cmd_push_descriptor_set(
    handle: vk::CommandBuffer,
    point: vk::PipelineBindPoint,
    layout: vk::PipelineLayout,
    set: u32,
    count: u32,
    writes: *const vk::WriteDescriptorSet<'static>,
) {
    unsafe {
        with_command_buffer(handle, |device, log| {
            (device.next.push_descriptor.cmd_push_descriptor_set_khr)(handle, point, layout, set, count, writes);
            let writes = log.arena.keep(writes, count);
            let effect = effect_of(log, layout, set, raw::slice(writes, count));
            log.push(effect.at(point), move |next: &Next, target| {
                (next.push_descriptor.cmd_push_descriptor_set_khr)(target, point, layout, set, count, writes);
            });
        });
    }
}

unsafe extern "system" fn cmd_push_descriptor_set2(
    handle: vk::CommandBuffer,
    info: *const vk::PushDescriptorSetInfoKHR<'static>,
) {
    unsafe {
        with_command_buffer(handle, |device, log| {
            (device.next.maintenance6.cmd_push_descriptor_set2_khr)(handle, info);
            let info = &*log.arena.keep(info, 1);
            let writes = raw::slice(info.p_descriptor_writes, info.descriptor_write_count);
            let effect = effect_of(log, info.layout, info.set, writes);
            log.push(effect.in_stages(info.stage_flags), move |next: &Next, target| {
                (next.maintenance6.cmd_push_descriptor_set2_khr)(target, info);
            });
        });
    }
}

/// Keeps a push with a template. `record` is given the arguments with a copy of the data.
unsafe fn keep_with_template(
    device: &Device,
    log: &mut Log,
    mut info: vk::PushDescriptorSetWithTemplateInfoKHR<'static>,
    record: impl Fn(&Next, vk::CommandBuffer, &vk::PushDescriptorSetWithTemplateInfoKHR) + Copy + 'static,
) {
    let descriptors = device.descriptors.lock();
    if !info.p_next.is_null() {
        log.arena.obstacle.get_or_init(|| "a push of descriptors with no pipeline layout".into());
    }
    let Some(template) = descriptors.templates.get(&info.descriptor_update_template) else {
        log.arena.obstacle.get_or_init(|| "a push of descriptors with an unknown template".into());
        return;
    };
    unsafe {
        info.p_data = log.arena.keep(info.p_data, template.data_bytes());
        let writes = log.arena.hold_all(template.writes(info.p_data));
        let effect = Effect::PushDescriptors { layout: info.layout, set: info.set, writes };
        let effect = effect.at(template.pushed_to.unwrap_or_default());
        log.push(effect, move |next: &Next, target| record(next, target, &info));
    }
}

unsafe extern "system" fn cmd_push_descriptor_set_with_template(
    handle: vk::CommandBuffer,
    template: vk::DescriptorUpdateTemplate,
    layout: vk::PipelineLayout,
    set: u32,
    data: *const c_void,
) {
    let record = |next: &Next, target, info: &vk::PushDescriptorSetWithTemplateInfoKHR| unsafe {
        let push = next.push_descriptor.cmd_push_descriptor_set_with_template_khr;
        push(target, info.descriptor_update_template, info.layout, info.set, info.p_data);
    };
    let info = vk::PushDescriptorSetWithTemplateInfoKHR {
        descriptor_update_template: template,
        layout,
        set,
        p_data: data,
        ..Default::default()
    };
    unsafe {
        with_command_buffer(handle, |device, log| {
            record(&device.next, handle, &info);
            keep_with_template(device, log, info, record);
        });
    }
}

unsafe extern "system" fn cmd_push_descriptor_set_with_template2(
    handle: vk::CommandBuffer,
    info: *const vk::PushDescriptorSetWithTemplateInfoKHR<'static>,
) {
    let record = |next: &Next, target, info: &vk::PushDescriptorSetWithTemplateInfoKHR| unsafe {
        // The validation layer replaces the handles in the structure that it is given, so it gets a copy.
        let mut copy = *info;
        (next.maintenance6.cmd_push_descriptor_set_with_template2_khr)(target, &raw mut copy);
    };
    unsafe {
        with_command_buffer(handle, |device, log| {
            record(&device.next, handle, &*info);
            keep_with_template(device, log, *info, record);
        });
    }
}
