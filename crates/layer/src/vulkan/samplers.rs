//! Follows samplers, and describes each in the words of a scenario.

use ash::vk;

use super::device::Device;
use super::hooks::{Hook, hooks};
use super::raw;
use crate::journal::Sampler;

/// No texture has more mip levels than this, so a limit that is as high clamps nothing.
const HIGHEST_LEVEL: f32 = 15.0;

pub fn hooks() -> Vec<Hook> {
    hooks![create_sampler, destroy_sampler]
}

unsafe extern "system" fn create_sampler(
    handle: vk::Device,
    info: *const vk::SamplerCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    created: *mut vk::Sampler,
) -> vk::Result {
    unsafe {
        let device = Device::of(handle);
        let result = (device.next.v1_0.create_sampler)(handle, info, allocator, created);
        if result == vk::Result::SUCCESS {
            device.samplers.lock().insert(*created, describe(&*info));
        }
        result
    }
}

unsafe extern "system" fn destroy_sampler(
    handle: vk::Device,
    sampler: vk::Sampler,
    allocator: *const vk::AllocationCallbacks,
) {
    let device = unsafe { Device::of(handle) };
    device.samplers.lock().remove(&sampler);
    unsafe { (device.next.v1_0.destroy_sampler)(handle, sampler, allocator) };
}

unsafe fn describe(info: &vk::SamplerCreateInfo) -> Sampler {
    let mut unsupported = unsafe { unsupported_mode(info) };
    let mut known_or_noted = |name: Option<&str>, what: String| {
        if name.is_none() {
            unsupported = Some(what);
        }
        name.unwrap_or_default().to_owned()
    };

    let filter = known_or_noted(filter_name(info.mag_filter), format!("the filter {:?}", info.mag_filter));
    let modes = [info.address_mode_u, info.address_mode_v, info.address_mode_w];
    let address = modes.map(|mode| known_or_noted(address_name(mode), format!("the address mode {mode:?}")));
    let mut border = String::from("transparent");
    if modes.contains(&vk::SamplerAddressMode::CLAMP_TO_BORDER) {
        border = known_or_noted(border_name(info.border_color), "a border colour of its own".into());
    }
    let mut compare = None;
    if info.compare_enable == vk::TRUE {
        compare = Some(known_or_noted(compare_name(info.compare_op), format!("the comparison {:?}", info.compare_op)));
    }
    let mip_filter = if info.mipmap_mode == vk::SamplerMipmapMode::LINEAR { "linear" } else { "nearest" };

    let mut unsupported_with_levels = None;
    if info.mip_lod_bias != 0.0 || info.min_lod > 0.0 {
        unsupported_with_levels = Some("a bias or a lower limit on the mip level".into());
    } else if info.min_filter != info.mag_filter {
        unsupported_with_levels = Some("different filters to magnify and to minify".into());
    }
    let highest_level = info.max_lod.min(HIGHEST_LEVEL) as u32;
    let mip_filter = mip_filter.into();
    Sampler { filter, mip_filter, address, border, compare, highest_level, unsupported, unsupported_with_levels }
}

unsafe fn unsupported_mode(info: &vk::SamplerCreateInfo) -> Option<String> {
    if info.unnormalized_coordinates == vk::TRUE {
        return Some("unnormalized coordinates".into());
    }
    if unsafe { raw::find::<vk::SamplerYcbcrConversionInfo>(info.p_next) }.is_some() {
        return Some("a conversion from YCbCr".into());
    }
    match unsafe { raw::find::<vk::SamplerReductionModeCreateInfo>(info.p_next) }?.reduction_mode {
        vk::SamplerReductionMode::WEIGHTED_AVERAGE => None,
        mode => Some(format!("the reduction mode {mode:?}")),
    }
}

fn filter_name(filter: vk::Filter) -> Option<&'static str> {
    match filter {
        vk::Filter::NEAREST => Some("nearest"),
        vk::Filter::LINEAR => Some("linear"),
        _ => None,
    }
}

fn address_name(mode: vk::SamplerAddressMode) -> Option<&'static str> {
    match mode {
        vk::SamplerAddressMode::CLAMP_TO_EDGE => Some("clamp"),
        vk::SamplerAddressMode::REPEAT => Some("repeat"),
        vk::SamplerAddressMode::MIRRORED_REPEAT => Some("mirror"),
        vk::SamplerAddressMode::CLAMP_TO_BORDER => Some("border"),
        _ => None,
    }
}

fn border_name(color: vk::BorderColor) -> Option<&'static str> {
    match color {
        vk::BorderColor::FLOAT_TRANSPARENT_BLACK | vk::BorderColor::INT_TRANSPARENT_BLACK => Some("transparent"),
        vk::BorderColor::FLOAT_OPAQUE_BLACK | vk::BorderColor::INT_OPAQUE_BLACK => Some("black"),
        vk::BorderColor::FLOAT_OPAQUE_WHITE | vk::BorderColor::INT_OPAQUE_WHITE => Some("white"),
        _ => None,
    }
}

fn compare_name(comparison: vk::CompareOp) -> Option<&'static str> {
    match comparison {
        vk::CompareOp::LESS => Some("less"),
        vk::CompareOp::LESS_OR_EQUAL => Some("less-equal"),
        vk::CompareOp::GREATER => Some("greater"),
        vk::CompareOp::GREATER_OR_EQUAL => Some("greater-equal"),
        vk::CompareOp::EQUAL => Some("equal"),
        vk::CompareOp::NOT_EQUAL => Some("not-equal"),
        _ => None,
    }
}
