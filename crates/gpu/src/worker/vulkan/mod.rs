//! Opens a Vulkan device with every shader feature that it has, since a user's module may need any of them.
//!
//! wgpu leaves off what WGSL cannot use, and has no way to add a feature to a structure that it fills in itself. So
//! the device is created here, and then handed to wgpu.
#![expect(unsafe_code, reason = "wgpu reaches these features only through wgpu-hal, whose calls are unsafe")]

mod addresses;
mod extensions;
mod features;
mod matrices;

use std::error::Error;
use std::ffi::c_char;

use ash::vk;
use wgpu::hal::api::Vulkan;

pub use self::addresses::create_addressed_buffer;
use self::extensions::has_version;
use self::features::DeviceFeatures;
use crate::capabilities::{Capabilities, Feature, SpirVSupport, WaveSizeRange};

/// wgpu uses the first queue of the first family.
const QUEUE_FAMILY: u32 = 0;
const QUEUE_INDEX: u32 = 0;

/// Adds what Vulkan tells about an adapter and wgpu does not. It adds nothing unless the adapter has Vulkan 1.2.
pub fn add_capabilities(adapter: &wgpu::Adapter, capabilities: &mut Capabilities) {
    // SAFETY: the adapter is only queried, and not destroyed.
    let Some(hal) = (unsafe { adapter.as_hal::<Vulkan>() }) else { return };
    if !has_version(&hal, vk::API_VERSION_1_2) {
        log::debug!("{} does not have Vulkan 1.2, so it runs only WGSL", capabilities.name);
        return;
    }

    let mut waves = vk::PhysicalDeviceSubgroupProperties::default();
    let mut floats = vk::PhysicalDeviceFloatControlsProperties::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut waves).push_next(&mut floats);
    let instance = hal.shared_instance().raw_instance();
    // SAFETY: the handles are alive, and both structures are part of Vulkan 1.2.
    unsafe { instance.get_physical_device_properties2(hal.raw_physical_device(), &mut properties) };
    let mut device_features = DeviceFeatures::default();
    let _chain = device_features.query(&hal);

    let float_modes = features::float_modes(&floats);
    let mut allowed = device_features.capabilities();
    allowed.extend(features::wave_capabilities(waves.supported_operations));
    allowed.extend(float_modes.iter().map(|mode| mode.rule.capability()));
    capabilities.spirv = SpirVSupport {
        // Vulkan 1.2 takes SPIR-V 1.5, and Vulkan 1.3 takes SPIR-V 1.6.
        minor_version: if has_version(&hal, vk::API_VERSION_1_3) { 6 } else { 5 },
        capabilities: allowed.into_iter().map(|capability| capability as u32).collect(),
        extensions: extensions::spirv_extensions(&hal),
        float_modes,
        matrix_products: matrices::products(&hal),
    };

    capabilities.features.push(Feature::Passthrough);
    capabilities.features.extend(device_features.features(waves.supported_operations));

    // For a device with one wave size, Vulkan's own figure takes the place of wgpu's.
    if capabilities.wave_size_range.is_some_and(|sizes| sizes.min == sizes.max) {
        capabilities.wave_size_range = Some(WaveSizeRange { min: waves.subgroup_size, max: waves.subgroup_size });
    }
}

/// Does the job of [`wgpu::Adapter::request_device`], but enables more than `descriptor` asks for.
pub fn open(
    adapter: &wgpu::Adapter,
    descriptor: &wgpu::DeviceDescriptor,
) -> Result<(wgpu::Device, wgpu::Queue), Box<dyn Error>> {
    // SAFETY: the adapter is not destroyed.
    let hal = unsafe { adapter.as_hal::<Vulkan>() }.ok_or("it is not a Vulkan device")?;
    let mut enabled_extensions = hal.required_device_extensions(descriptor.required_features);
    for name in extensions::to_enable(&hal) {
        if !enabled_extensions.contains(&name) {
            enabled_extensions.push(name);
        }
    }

    let names: Vec<*const c_char> = enabled_extensions.iter().map(|name| name.as_ptr()).collect();
    let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(QUEUE_FAMILY).queue_priorities(&[1.0])];
    let mut device_features = DeviceFeatures::default();
    let mut chain = device_features.query(&hal);
    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&names)
        .push_next(&mut chain);

    // SAFETY: the device is made from this very adapter, with the extensions that wgpu asks for, and with every
    // feature that the adapter offers in the structures which wgpu would fill in for `descriptor`.
    unsafe {
        let raw = hal.shared_instance().raw_instance().create_device(hal.raw_physical_device(), &info, None)?;
        let opened = hal.device_from_raw(
            raw,
            None,
            &enabled_extensions,
            descriptor.required_features,
            &descriptor.required_limits,
            &descriptor.memory_hints,
            QUEUE_FAMILY,
            QUEUE_INDEX,
        )?;
        Ok(adapter.create_device_from_hal(opened, descriptor)?)
    }
}
