//! Gives Vulkan's formats the names that WebGPU and scenarios have for them.

use ash::vk;

#[derive(Debug, PartialEq)]
pub struct Format {
    pub name: String,
    pub texel_bytes: u64,
}

/// The channels as Vulkan spells them, as WebGPU does, and the bytes that they take.
const CHANNELS: [(&str, &str, u64); 14] = [
    ("R8", "r8", 1),
    ("R8G8", "rg8", 2),
    ("R8G8B8A8", "rgba8", 4),
    ("A8B8G8R8", "rgba8", 4),
    ("B8G8R8A8", "bgra8", 4),
    ("R16", "r16", 2),
    ("R16G16", "rg16", 4),
    ("R16G16B16A16", "rgba16", 8),
    ("R32", "r32", 4),
    ("R32G32", "rg32", 8),
    ("R32G32B32A32", "rgba32", 16),
    ("R64", "r64", 8),
    ("A2B10G10R10", "rgb10a2", 4),
    ("B10G11R11", "rg11b10", 4),
];

/// Of a format with depth and stencil, this describes the depth.
pub fn describe(format: vk::Format) -> Option<Format> {
    let spelling = format!("{format:?}");
    let mut parts = spelling.split('_');
    let (name, texel_bytes) = match (parts.next()?, parts.next()?) {
        ("D16", "UNORM") => ("depth16unorm".into(), 2),
        ("D32", "SFLOAT") => ("depth32float".into(), 4),
        (channels, encoding) => {
            let &(_, channels, texel_bytes) = CHANNELS.iter().find(|(known, ..)| *known == channels)?;
            let encoding = match encoding {
                "UNORM" | "SNORM" | "UINT" | "SINT" | "UFLOAT" => encoding.to_ascii_lowercase(),
                "SFLOAT" => "float".into(),
                "SRGB" => "unorm-srgb".into(),
                _ => return None,
            };
            (format!("{channels}{encoding}"), texel_bytes)
        }
    };
    Some(Format { name, texel_bytes })
}

/// The size of one aspect of an image. The colour planes of a video frame may be half as wide or high as the frame.
pub fn plane_extent(format: vk::Format, aspect: vk::ImageAspectFlags, mut extent: vk::Extent3D) -> vk::Extent3D {
    if aspect == vk::ImageAspectFlags::PLANE_1 || aspect == vk::ImageAspectFlags::PLANE_2 {
        let spelling = format!("{format:?}");
        if spelling.contains("_420_") {
            extent.height /= 2;
        }
        if spelling.contains("_420_") || spelling.contains("_422_") {
            extent.width /= 2;
        }
    }
    extent
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colour_planes_are_subsampled() {
        let frame = vk::Extent3D { width: 64, height: 48, depth: 1 };
        let size = |format, aspect| {
            let plane = plane_extent(format, aspect, frame);
            [plane.width, plane.height]
        };
        assert_eq!(size(vk::Format::G8_B8R8_2PLANE_420_UNORM, vk::ImageAspectFlags::PLANE_0), [64, 48]);
        assert_eq!(size(vk::Format::G8_B8R8_2PLANE_420_UNORM, vk::ImageAspectFlags::PLANE_1), [32, 24]);
        assert_eq!(size(vk::Format::G8_B8_R8_3PLANE_422_UNORM, vk::ImageAspectFlags::PLANE_2), [32, 48]);
        assert_eq!(size(vk::Format::G8_B8_R8_3PLANE_444_UNORM, vk::ImageAspectFlags::PLANE_2), [64, 48]);
    }

    #[test]
    fn formats_have_webgpus_names() {
        let cases = [
            (vk::Format::R8G8B8A8_SRGB, "rgba8unorm-srgb", 4),
            (vk::Format::R16G16_SFLOAT, "rg16float", 4),
            (vk::Format::R32G32B32A32_SINT, "rgba32sint", 16),
            (vk::Format::A2B10G10R10_UNORM_PACK32, "rgb10a2unorm", 4),
            (vk::Format::B10G11R11_UFLOAT_PACK32, "rg11b10ufloat", 4),
            (vk::Format::D32_SFLOAT_S8_UINT, "depth32float", 4),
        ];
        for (format, name, texel_bytes) in cases {
            assert_eq!(describe(format), Some(Format { name: name.into(), texel_bytes }));
        }
        for format in [vk::Format::BC7_UNORM_BLOCK, vk::Format::R8G8B8_UNORM, vk::Format::from_raw(-7)] {
            assert_eq!(describe(format), None);
        }
    }
}
