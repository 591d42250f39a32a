//! The interface between the Vulkan loader and a layer, through which instances and devices are created.

use std::ffi::{CStr, c_char, c_void};
use std::sync::{Arc, Once};

use ash::vk;
use parking_lot::RwLock;

use super::device::Device;
use super::hooks::{self, erase};
use super::{commands, raw};
use crate::session::SESSION;

/// The version of the loader's interface that the layer speaks.
const INTERFACE_VERSION: u32 = 2;
/// `VK_LAYER_LINK_INFO`.
const LINK_INFO: u32 = 0;

/// `VkNegotiateLayerInterface`.
#[repr(C)]
struct Negotiation {
    s_type: u32,
    p_next: *const c_void,
    version: u32,
    get_instance_proc_addr: Option<vk::PFN_vkGetInstanceProcAddr>,
    get_device_proc_addr: Option<vk::PFN_vkGetDeviceProcAddr>,
    get_physical_device_proc_addr: *const c_void,
}

/// The start of `VkLayerInstanceCreateInfo` and of `VkLayerDeviceCreateInfo`.
#[repr(C)]
struct LayerCreateInfo {
    s_type: vk::StructureType,
    p_next: *const c_void,
    function: u32,
    link: *const Link,
}

/// `VkLayerDeviceLink`. `VkLayerInstanceLink` differs only in its last field.
#[derive(Clone, Copy)]
#[repr(C)]
struct Link {
    next: *const Link,
    get_instance_proc_addr: vk::PFN_vkGetInstanceProcAddr,
    get_device_proc_addr: Option<vk::PFN_vkGetDeviceProcAddr>,
}

pub struct Instance {
    key: usize,
    pub next: ash::Instance,
    pub next_proc_addr: vk::PFN_vkGetInstanceProcAddr,
    /// The version of Vulkan that the program has asked for.
    pub version: u32,
}

static INSTANCES: RwLock<Vec<Arc<Instance>>> = RwLock::new(Vec::new());

unsafe fn instance_of(object: impl vk::Handle) -> Option<Arc<Instance>> {
    let key = unsafe { raw::dispatch_key(object) };
    INSTANCES.read().iter().find(|instance| instance.key == key).cloned()
}

#[unsafe(export_name = "vkNegotiateLoaderLayerInterfaceVersion")]
unsafe extern "system" fn negotiate(negotiation: *mut Negotiation) -> vk::Result {
    let negotiation = unsafe { &mut *negotiation };
    if negotiation.version < INTERFACE_VERSION {
        return vk::Result::ERROR_INITIALIZATION_FAILED;
    }
    negotiation.version = INTERFACE_VERSION;
    negotiation.get_instance_proc_addr = Some(get_instance_proc_addr);
    negotiation.get_device_proc_addr = Some(get_device_proc_addr);
    negotiation.get_physical_device_proc_addr = std::ptr::null();
    stay_loaded();
    vk::Result::SUCCESS
}

/// The loader closes the library with the last instance, but the session and the layer's threads must outlive that.
fn stay_loaded() {
    static ONCE: Once = Once::new();
    if let Some(session) = &*SESSION {
        // SAFETY: This is the library that is running, so opening it again runs no code.
        ONCE.call_once(|| std::mem::forget(unsafe { libloading::Library::new(&session.settings.library) }));
    }
}

unsafe extern "system" fn get_instance_proc_addr(handle: vk::Instance, name: *const c_char) -> vk::PFN_vkVoidFunction {
    unsafe {
        let text = CStr::from_ptr(name).to_str().ok()?;
        let own = match text {
            "vkGetInstanceProcAddr" => get_instance_proc_addr as *const (),
            "vkGetDeviceProcAddr" => get_device_proc_addr as *const (),
            "vkCreateInstance" => create_instance as *const (),
            "vkDestroyInstance" => destroy_instance as *const (),
            "vkCreateDevice" => create_device as *const (),
            _ if handle == vk::Instance::null() => return None,
            _ => {
                let next = (instance_of(handle)?.next_proc_addr)(handle, name)?;
                return Some(hooks::find(text).unwrap_or(next));
            }
        };
        Some(erase(own))
    }
}

unsafe extern "system" fn get_device_proc_addr(handle: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
    unsafe {
        let text = CStr::from_ptr(name).to_str().ok()?;
        if text == "vkGetDeviceProcAddr" {
            return Some(erase(get_device_proc_addr as *const ()));
        }
        let device = Device::of(handle);
        let next = (device.next_proc_addr)(handle, name)?;
        match hooks::find(text) {
            Some(hook) => Some(hook),
            None if text.starts_with("vkCmd") => Some(commands::hook_for_unknown(&device, text, next)),
            None => Some(next),
        }
    }
}

/// Takes this layer's link out of the loader's list, which leaves the next layer's at its head.
unsafe fn take_link(next: *const c_void, kind: vk::StructureType) -> Option<Link> {
    let mut info = next.cast::<LayerCreateInfo>().cast_mut();
    unsafe {
        while !info.is_null() && ((*info).s_type != kind || (*info).function != LINK_INFO) {
            info = (*info).p_next.cast_mut().cast();
        }
        let link = *info.as_ref()?.link.as_ref()?;
        (*info).link = link.next;
        Some(link)
    }
}

unsafe extern "system" fn create_instance(
    info: *const vk::InstanceCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    created: *mut vk::Instance,
) -> vk::Result {
    unsafe {
        let Some(link) = take_link((*info).p_next, vk::StructureType::LOADER_INSTANCE_CREATE_INFO) else {
            return vk::Result::ERROR_INITIALIZATION_FAILED;
        };
        let Some(create) = (link.get_instance_proc_addr)(vk::Instance::null(), c"vkCreateInstance".as_ptr()) else {
            return vk::Result::ERROR_INITIALIZATION_FAILED;
        };
        let result = std::mem::transmute::<hooks::Function, vk::PFN_vkCreateInstance>(create)(info, allocator, created);
        if result == vk::Result::SUCCESS {
            let entry = ash::StaticFn { get_instance_proc_addr: link.get_instance_proc_addr };
            INSTANCES.write().push(Arc::new(Instance {
                key: raw::dispatch_key(*created),
                next: ash::Instance::load(&entry, *created),
                next_proc_addr: link.get_instance_proc_addr,
                version: (*info).p_application_info.as_ref().map_or(0, |application| application.api_version),
            }));
        }
        result
    }
}

unsafe extern "system" fn destroy_instance(handle: vk::Instance, allocator: *const vk::AllocationCallbacks) {
    if handle != vk::Instance::null()
        && let Some(instance) = unsafe { instance_of(handle) }
    {
        INSTANCES.write().retain(|other| other.key != instance.key);
        unsafe { (instance.next.fp_v1_0().destroy_instance)(handle, allocator) };
    }
}

unsafe extern "system" fn create_device(
    physical: vk::PhysicalDevice,
    info: *const vk::DeviceCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    created: *mut vk::Device,
) -> vk::Result {
    unsafe {
        let link = take_link((*info).p_next, vk::StructureType::LOADER_DEVICE_CREATE_INFO);
        let Some(Link { get_instance_proc_addr, get_device_proc_addr: Some(next_proc_addr), .. }) = link else {
            return vk::Result::ERROR_INITIALIZATION_FAILED;
        };
        let Some(instance) = instance_of(physical) else { return vk::Result::ERROR_INITIALIZATION_FAILED };
        let Some(create) = get_instance_proc_addr(instance.next.handle(), c"vkCreateDevice".as_ptr()) else {
            return vk::Result::ERROR_INITIALIZATION_FAILED;
        };
        let create = std::mem::transmute::<hooks::Function, vk::PFN_vkCreateDevice>(create);
        let result = create(physical, info, allocator, created);
        if result == vk::Result::SUCCESS {
            Device::register(instance, physical, *created, next_proc_addr);
        }
        result
    }
}
