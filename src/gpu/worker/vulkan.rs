//! The Vulkan features that wgpu does not offer.
#![allow(unsafe_code, reason = "wgpu reaches these only through wgpu-hal, whose calls are unsafe")]

#[cfg(target_vendor = "apple")]
pub use absent::{extras, open};
#[cfg(not(target_vendor = "apple"))]
pub use present::{extras, open};

use crate::gpu::{Abilities, Feature};

pub struct Extras {
    pub features: Vec<Feature>,
    pub wave_size: u32,
}

type Opened = Result<(wgpu::Device, wgpu::Queue), String>;

#[cfg(target_vendor = "apple")]
mod absent {
    use super::*;

    pub fn extras(_: &wgpu::Adapter) -> Option<Extras> {
        None
    }

    pub fn open(_: &wgpu::Adapter, _: &wgpu::DeviceDescriptor, _: &Abilities) -> Opened {
        Err("wgpu has no Vulkan on this system".into())
    }
}

#[cfg(not(target_vendor = "apple"))]
mod present {
    use ash::{khr, nv, vk};
    use wgpu::hal::api::Vulkan;

    use super::*;

    /// `None` unless the adapter has Vulkan 1.2.
    pub fn extras(adapter: &wgpu::Adapter) -> Option<Extras> {
        // SAFETY: the adapter is only queried, and not destroyed.
        let hal = unsafe { adapter.as_hal::<Vulkan>() }?;
        let (instance, capabilities) = (hal.shared_instance().raw_instance(), hal.physical_device_capabilities());
        if capabilities.properties().api_version < vk::API_VERSION_1_2 {
            return None;
        }
        let mut waves = vk::PhysicalDeviceSubgroupProperties::default();
        let mut core = vk::PhysicalDeviceVulkan12Features::default();
        // SAFETY: the handles are alive, and both structures are part of Vulkan 1.2.
        unsafe {
            instance.get_physical_device_properties2(
                hal.raw_physical_device(),
                &mut vk::PhysicalDeviceProperties2::default().push_next(&mut waves),
            );
            instance.get_physical_device_features2(
                hal.raw_physical_device(),
                &mut vk::PhysicalDeviceFeatures2::default().push_next(&mut core),
            );
        }
        let rotates = vk::SubgroupFeatureFlags::ROTATE_KHR | vk::SubgroupFeatureFlags::ROTATE_CLUSTERED_KHR;
        let offered = [
            (Feature::Int8, core.shader_int8 != 0),
            (Feature::Storage8, core.storage_buffer8_bit_access != 0),
            (Feature::DotProduct, capabilities.properties().api_version >= vk::API_VERSION_1_3),
            (Feature::Clustered, waves.supported_operations.contains(vk::SubgroupFeatureFlags::CLUSTERED)),
            (Feature::Partitioned, capabilities.supports_extension(nv::shader_subgroup_partitioned::NAME)),
            (
                Feature::Rotate,
                capabilities.supports_extension(khr::shader_subgroup_rotate::NAME)
                    && waves.supported_operations.contains(rotates),
            ),
            (Feature::MaximalReconvergence, capabilities.supports_extension(khr::shader_maximal_reconvergence::NAME)),
        ];
        Some(Extras {
            features: offered.into_iter().filter(|(_, has)| *has).map(|(feature, _)| feature).collect(),
            wave_size: waves.subgroup_size,
        })
    }

    pub fn open(adapter: &wgpu::Adapter, descriptor: &wgpu::DeviceDescriptor, abilities: &Abilities) -> Opened {
        let mut wave_types =
            vk::PhysicalDeviceShaderSubgroupExtendedTypesFeatures::default().shader_subgroup_extended_types(true);
        let mut storage = vk::PhysicalDevice8BitStorageFeatures::default()
            .storage_buffer8_bit_access(abilities.has(Feature::Storage8));
        let mut rotate = vk::PhysicalDeviceShaderSubgroupRotateFeaturesKHR::default()
            .shader_subgroup_rotate(true)
            .shader_subgroup_rotate_clustered(true);
        let mut reconvergence =
            vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR::default().shader_maximal_reconvergence(true);
        let (wave_types, storage, rotate, reconvergence) =
            (&mut wave_types, &mut storage, &mut rotate, &mut reconvergence);
        let extend: Box<wgpu::hal::vulkan::CreateDeviceCallback> = Box::new(move |device| {
            let mut info = std::mem::take(device.create_info).push_next(wave_types).push_next(storage);
            device
                .extensions
                .extend(abilities.has(Feature::Partitioned).then_some(nv::shader_subgroup_partitioned::NAME));
            if abilities.has(Feature::Rotate) {
                device.extensions.push(khr::shader_subgroup_rotate::NAME);
                info = info.push_next(rotate);
            }
            if abilities.has(Feature::MaximalReconvergence) {
                device.extensions.push(khr::shader_maximal_reconvergence::NAME);
                info = info.push_next(reconvergence);
            }
            *device.create_info = info;
        });
        // SAFETY: the callback only adds what `extras` found, and the device is made from this very adapter with the
        // features and limits of `descriptor`.
        unsafe {
            let hal = adapter.as_hal::<Vulkan>().ok_or("it is not a Vulkan device")?;
            let opened = hal.open_with_callback(
                descriptor.required_features,
                &descriptor.required_limits,
                &descriptor.memory_hints,
                Some(extend),
            );
            adapter
                .create_device_from_hal(opened.map_err(|cause| cause.to_string())?, descriptor)
                .map_err(|cause| cause.to_string())
        }
    }
}
