//! A device, with all that the layer knows of its objects.

use std::ffi::CStr;
use std::sync::Arc;

use ash::vk;
use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;

use super::commands::{self, UnknownCommands};
use super::descriptors::Descriptors;
use super::hooks::{Hook, hooks};
use super::images::Images;
use super::kernels::Kernels;
use super::loader::Instance;
use super::memory::Buffers;
use super::next::Next;
use super::raw;
use super::snapshot::Staging;
use super::submit::Queues;
use crate::journal::{Entry, Sampler};
use crate::session::{self, SESSION};

pub struct Device {
    pub key: usize,
    pub id: u64,
    pub next: Next,
    pub next_proc_addr: vk::PFN_vkGetDeviceProcAddr,
    pub instance: Arc<Instance>,
    pub physical: vk::PhysicalDevice,
    /// A program for Vulkan 1.0 has no waves.
    pub wave_size: Option<u32>,
    pub buffers: Mutex<Buffers>,
    pub images: Mutex<Images>,
    pub samplers: Mutex<FxHashMap<vk::Sampler, Sampler>>,
    pub kernels: RwLock<Kernels>,
    pub descriptors: Mutex<Descriptors>,
    pub unknown_commands: UnknownCommands,
    pub queues: Queues,
    pub staging: Mutex<Option<Staging>>,
}

static DEVICES: RwLock<Vec<Arc<Device>>> = RwLock::new(Vec::new());

impl Device {
    /// The device that a device, a queue or a command buffer belongs to.
    pub unsafe fn of(object: impl vk::Handle) -> Arc<Self> {
        let key = unsafe { raw::dispatch_key(object) };
        let found = DEVICES.read().iter().find(|device| device.key == key).cloned();
        found.expect("the loader calls a layer only with devices that were created through it")
    }

    pub unsafe fn register(
        instance: Arc<Instance>,
        physical: vk::PhysicalDevice,
        handle: vk::Device,
        next_proc_addr: vk::PFN_vkGetDeviceProcAddr,
    ) {
        let find = |name: &CStr| unsafe {
            // The debug utilities are an extension of the instance, and some drivers give them only for that.
            match next_proc_addr(handle, name.as_ptr()) {
                None if name.to_string_lossy().contains("DebugUtils") => {
                    (instance.next_proc_addr)(instance.next.handle(), name.as_ptr())
                }
                found => found,
            }
        };
        let properties = unsafe { instance.next.get_physical_device_properties(physical) };
        let mut wave_size = None;
        if instance.version.min(properties.api_version) >= vk::API_VERSION_1_1 {
            let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
            let mut more = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
            unsafe { instance.next.get_physical_device_properties2(physical, &mut more) };
            wave_size = Some(subgroups.subgroup_size);
        }
        if let Some(session) = &*SESSION {
            session.write(&Entry::Device { name: unsafe { raw::text(properties.device_name.as_ptr()) } });
        }

        let device = Self {
            key: unsafe { raw::dispatch_key(handle) },
            id: session::new_object_id(),
            next: unsafe { Next::load(handle, find) },
            next_proc_addr,
            instance,
            physical,
            wave_size,
            buffers: Mutex::default(),
            images: Mutex::default(),
            samplers: Mutex::default(),
            kernels: RwLock::default(),
            descriptors: Mutex::default(),
            unknown_commands: UnknownCommands::default(),
            queues: Queues::default(),
            staging: Mutex::default(),
        };
        DEVICES.write().push(Arc::new(device));
    }
}

pub fn hooks() -> Vec<Hook> {
    hooks![destroy_device]
}

unsafe extern "system" fn destroy_device(handle: vk::Device, allocator: *const vk::AllocationCallbacks) {
    if handle == vk::Device::null() {
        return;
    }
    unsafe {
        let device = Device::of(handle);
        device.queues.destroy_own_objects(&device);
        device.descriptors.lock().destroy_retired(&device);
        if let Some(staging) = device.staging.lock().take() {
            staging.destroy(&device);
        }
        commands::forget_command_buffers(&device, None);
        DEVICES.write().retain(|other| other.key != device.key);
        (device.next.v1_0.destroy_device)(handle, allocator);
    }
}
