//! Follows images and their views.

use ash::vk;
use rustc_hash::FxHashMap;

use super::device::Device;
use super::hooks::{Hook, hooks};
use super::raw;
use crate::session;

#[derive(Default)]
pub struct Images {
    pub by_handle: FxHashMap<vk::Image, Image>,
    pub views: FxHashMap<vk::ImageView, ImageView>,
}

pub struct Image {
    pub id: u64,
    pub kind: vk::ImageType,
    pub format: vk::Format,
    pub extent: vk::Extent3D,
    pub levels: u32,
    pub layers: u32,
    pub is_multisampled: bool,
    /// Each of its planes has memory of its own.
    pub is_disjoint: bool,
    pub can_be_copied: bool,
    pub name: Option<String>,
}

#[derive(Clone, Copy)]
pub struct ImageView {
    pub image: vk::Image,
    pub kind: vk::ImageViewType,
    pub format: vk::Format,
    pub range: vk::ImageSubresourceRange,
    pub is_swizzled: bool,
}

pub fn hooks() -> Vec<Hook> {
    hooks![create_image, get_device_image_memory_requirements, destroy_image, create_image_view, destroy_image_view]
}

/// Adds the usage `TRANSFER_SRC` to an image that a kernel could bind, if the device allows that.
unsafe fn made_copyable<'a>(device: &Device, info: &vk::ImageCreateInfo<'a>) -> vk::ImageCreateInfo<'a> {
    // An image that is shared with another owner must be described exactly as that owner does.
    let shared =
        [vk::StructureType::EXTERNAL_MEMORY_IMAGE_CREATE_INFO, vk::StructureType::IMAGE_SWAPCHAIN_CREATE_INFO_KHR];
    if !info.usage.intersects(vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::STORAGE)
        || info.tiling == vk::ImageTiling::DRM_FORMAT_MODIFIER_EXT
        || unsafe { raw::chain(info.p_next) }.any(|structure| shared.contains(&structure.s_type))
    {
        return *info;
    }
    let usage = info.usage | vk::ImageUsageFlags::TRANSFER_SRC;
    let support = unsafe {
        let instance = &device.instance.next;
        let vk::ImageCreateInfo { format, image_type, tiling, flags, .. } = *info;
        instance.get_physical_device_image_format_properties(device.physical, format, image_type, tiling, usage, flags)
    };
    if support.is_ok() { info.usage(usage) } else { *info }
}

unsafe extern "system" fn create_image(
    handle: vk::Device,
    info: *const vk::ImageCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    created: *mut vk::Image,
) -> vk::Result {
    unsafe {
        let device = Device::of(handle);
        let info = made_copyable(&device, &*info);
        let result = (device.next.v1_0.create_image)(handle, &info, allocator, created);
        if result == vk::Result::SUCCESS {
            let image = Image {
                id: session::new_object_id(),
                kind: info.image_type,
                format: info.format,
                extent: info.extent,
                levels: info.mip_levels,
                layers: info.array_layers,
                is_multisampled: info.samples != vk::SampleCountFlags::TYPE_1,
                is_disjoint: info.flags.contains(vk::ImageCreateFlags::DISJOINT),
                can_be_copied: info.usage.contains(vk::ImageUsageFlags::TRANSFER_SRC),
                name: None,
            };
            device.images.lock().by_handle.insert(*created, image);
        }
        result
    }
}

unsafe extern "system" fn get_device_image_memory_requirements(
    handle: vk::Device,
    query: *const vk::DeviceImageMemoryRequirements,
    requirements: *mut vk::MemoryRequirements2,
) {
    unsafe {
        let device = Device::of(handle);
        let info = made_copyable(&device, &*(*query).p_create_info);
        (device.next.v1_3.get_device_image_memory_requirements)(handle, &(*query).create_info(&info), requirements);
    }
}

unsafe extern "system" fn destroy_image(
    handle: vk::Device,
    image: vk::Image,
    allocator: *const vk::AllocationCallbacks,
) {
    let device = unsafe { Device::of(handle) };
    device.images.lock().by_handle.remove(&image);
    unsafe { (device.next.v1_0.destroy_image)(handle, image, allocator) };
}

fn is_swizzled(vk::ComponentMapping { r, g, b, a }: vk::ComponentMapping) -> bool {
    use vk::ComponentSwizzle as Swizzle;
    let mut pairs = [r, g, b, a].into_iter().zip([Swizzle::R, Swizzle::G, Swizzle::B, Swizzle::A]);
    pairs.any(|(given, own)| given != Swizzle::IDENTITY && given != own)
}

unsafe extern "system" fn create_image_view(
    handle: vk::Device,
    info: *const vk::ImageViewCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    created: *mut vk::ImageView,
) -> vk::Result {
    unsafe {
        let device = Device::of(handle);
        let result = (device.next.v1_0.create_image_view)(handle, info, allocator, created);
        if result == vk::Result::SUCCESS {
            let vk::ImageViewCreateInfo { image, view_type: kind, format, subresource_range: range, .. } = *info;
            let view = ImageView { image, kind, format, range, is_swizzled: is_swizzled((*info).components) };
            device.images.lock().views.insert(*created, view);
        }
        result
    }
}

unsafe extern "system" fn destroy_image_view(
    handle: vk::Device,
    view: vk::ImageView,
    allocator: *const vk::AllocationCallbacks,
) {
    let device = unsafe { Device::of(handle) };
    device.images.lock().views.remove(&view);
    unsafe { (device.next.v1_0.destroy_image_view)(handle, view, allocator) };
}
