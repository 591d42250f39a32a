//! Follows the debug names that a program gives its buffers, images and kernels.

use ash::vk::{self, Handle};

use super::device::Device;
use super::hooks::{Hook, hooks};
use super::kernels::KernelHandle;
use super::raw;

pub fn hooks() -> Vec<Hook> {
    hooks![set_debug_utils_object_name, debug_marker_set_object_name]
}

fn set_name(device: &Device, kind: vk::ObjectType, handle: u64, name: String) {
    let name = if name.is_empty() { None } else { Some(name) };
    let kernel = match kind {
        vk::ObjectType::BUFFER => {
            if let Some(buffer) = device.buffers.lock().by_handle.get_mut(&Handle::from_raw(handle)) {
                buffer.name = name;
            }
            return;
        }
        vk::ObjectType::IMAGE => {
            if let Some(image) = device.images.lock().by_handle.get_mut(&Handle::from_raw(handle)) {
                image.name = name;
            }
            return;
        }
        vk::ObjectType::SHADER_MODULE => {
            if let Some(module) = device.kernels.read().modules.get(&Handle::from_raw(handle)) {
                *module.name.lock() = name;
            }
            return;
        }
        vk::ObjectType::PIPELINE => KernelHandle::Pipeline(Handle::from_raw(handle)),
        vk::ObjectType::SHADER_EXT => KernelHandle::Shader(Handle::from_raw(handle)),
        _ => return,
    };
    if let Some(kernel) = device.kernels.read().by_handle.get(&kernel) {
        *kernel.name.lock() = name;
        *kernel.is_selected.lock() = None;
    }
}

unsafe extern "system" fn set_debug_utils_object_name(
    handle: vk::Device,
    info: *const vk::DebugUtilsObjectNameInfoEXT,
) -> vk::Result {
    unsafe {
        let device = Device::of(handle);
        set_name(&device, (*info).object_type, (*info).object_handle, raw::text((*info).p_object_name));
        (device.next.debug_utils.set_debug_utils_object_name_ext)(handle, info)
    }
}

unsafe extern "system" fn debug_marker_set_object_name(
    handle: vk::Device,
    info: *const vk::DebugMarkerObjectNameInfoEXT,
) -> vk::Result {
    unsafe {
        let device = Device::of(handle);
        // The two extensions give the same numbers to the objects of Vulkan 1.0.
        let kind = vk::ObjectType::from_raw((*info).object_type.as_raw());
        set_name(&device, kind, (*info).object, raw::text((*info).p_object_name));
        (device.next.debug_marker.debug_marker_set_object_name_ext)(handle, info)
    }
}
