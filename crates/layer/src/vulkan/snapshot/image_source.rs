//! Works out how to read the part of an image that a view shows.

use ash::vk;

use super::sources::{Location, Source};
use crate::journal::{self, View};
use crate::vulkan::device::Device;
use crate::vulkan::formats;
use crate::vulkan::images::{Image, ImageView};

const PLANES: vk::ImageAspectFlags = vk::ImageAspectFlags::from_raw(
    vk::ImageAspectFlags::PLANE_0.as_raw()
        | vk::ImageAspectFlags::PLANE_1.as_raw()
        | vk::ImageAspectFlags::PLANE_2.as_raw(),
);

#[derive(Clone)]
pub struct ImageRegions {
    pub image: vk::Image,
    /// The layout that the image is in when the dispatch runs.
    pub layout: vk::ImageLayout,
    /// What a change of layout must cover.
    pub range: vk::ImageSubresourceRange,
    /// One for each mip level. The offsets count from the start of the source's data.
    pub regions: Vec<vk::BufferImageCopy>,
}

/// Returns `None` if the view has been destroyed. An error says what kind of image it is.
pub fn describe(device: &Device, queue_family: u32, info: vk::DescriptorImageInfo) -> Result<Option<Source>, String> {
    let images = device.images.lock();
    let Some(view) = images.views.get(&info.image_view) else { return Ok(None) };
    let Some(image) = images.by_handle.get(&view.image) else { return Err("an image of a swapchain".into()) };
    check_support(device, queue_family, view, image)?;
    // A view may have another format than its image. Its texels have the same size unless the image is compressed.
    let is_plane = view.range.aspect_mask.intersects(PLANES);
    let unsupported_format = || format!("an image of the format {:?}", image.format);
    if !is_plane && formats::describe(image.format).is_none() {
        return Err(unsupported_format());
    }
    let format = formats::describe(view.format).ok_or_else(unsupported_format)?;

    let mut range = view.range;
    range.level_count = range.level_count.min(image.levels - range.base_mip_level);
    range.layer_count = range.layer_count.min(image.layers - range.base_array_layer);
    let mut regions = Vec::new();
    let mut bytes = 0;
    for level in range.base_mip_level..range.base_mip_level + range.level_count {
        let vk::Extent3D { width, height, depth } =
            formats::plane_extent(image.format, range.aspect_mask, image.extent);
        let [width, height, depth] = [width, height, depth].map(|extent| (extent >> level).max(1));
        let layers = vk::ImageSubresourceLayers {
            aspect_mask: range.aspect_mask,
            mip_level: level,
            base_array_layer: range.base_array_layer,
            layer_count: range.layer_count,
        };
        let region = vk::BufferImageCopy::default().buffer_offset(bytes).image_subresource(layers);
        regions.push(region.image_extent(vk::Extent3D { width, height, depth }));
        bytes += [width, height, depth, range.layer_count].map(u64::from).iter().product::<u64>() * format.texel_bytes;
    }
    if image.format == vk::Format::D32_SFLOAT_S8_UINT || image.format == vk::Format::D16_UNORM_S8_UINT {
        range.aspect_mask |= vk::ImageAspectFlags::STENCIL;
    }
    if is_plane && !image.is_disjoint {
        range.aspect_mask = vk::ImageAspectFlags::COLOR;
    }

    let described = journal::ImageView {
        image: image.id,
        aspect: view.range.aspect_mask.as_raw(),
        format: format.name,
        size: size_along_axes(view.kind, &regions[0]),
        first_level: range.base_mip_level,
        levels: range.level_count,
        first_layer: range.base_array_layer,
    };
    let location = Location::Image(ImageRegions { image: view.image, layout: info.image_layout, range, regions });
    let name = image.name.clone();
    Ok(Some(Source { view: View::Image(described), name, address: None, bytes, is_writable: false, location }))
}

fn size_along_axes(kind: vk::ImageViewType, first_level: &vk::BufferImageCopy) -> Vec<u32> {
    let vk::Extent3D { width, height, depth } = first_level.image_extent;
    let layers = first_level.image_subresource.layer_count;
    match kind {
        vk::ImageViewType::TYPE_1D => vec![width],
        vk::ImageViewType::TYPE_1D_ARRAY => vec![width, layers],
        vk::ImageViewType::TYPE_2D => vec![width, height],
        vk::ImageViewType::TYPE_3D => vec![width, height, depth],
        _ => vec![width, height, layers],
    }
}

fn check_support(device: &Device, queue_family: u32, view: &ImageView, image: &Image) -> Result<(), String> {
    let can_draw = || {
        let families = unsafe { device.instance.next.get_physical_device_queue_family_properties(device.physical) };
        families[queue_family as usize].queue_flags.contains(vk::QueueFlags::GRAPHICS)
    };
    let aspect = view.range.aspect_mask;
    let what = if matches!(view.kind, vk::ImageViewType::CUBE | vk::ImageViewType::CUBE_ARRAY) {
        "a cube map"
    } else if image.is_multisampled {
        "a multisampled image"
    } else if view.is_swizzled {
        "a view that swizzles its channels"
    } else if image.kind == vk::ImageType::TYPE_3D && view.kind != vk::ImageViewType::TYPE_3D {
        "a view of slices of a 3D image"
    } else if aspect.contains(vk::ImageAspectFlags::STENCIL) {
        "a view of stencil values"
    } else if aspect == vk::ImageAspectFlags::DEPTH && !can_draw() {
        "a depth image on a queue without graphics"
    } else if !image.can_be_copied {
        "an image that cannot be copied from"
    } else {
        return Ok(());
    };
    Err(what.into())
}
