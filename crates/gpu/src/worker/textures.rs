//! Creates textures and samplers, and copies each texture from and to the buffer that carries its texels.

use lanescope_core::kernel::{TextureAccess, TextureBinding};
use lanescope_core::texture::{AddressMode, Border, Channels, Dimension, Encoding, Filter, Format, Sampler, Texture};
use lanescope_core::values::scalar::ScalarKind;
use wgpu::{TextureFormat, TextureUsages};

use super::device::Device;
use crate::texture_rows;

/// Which way texels are copied.
#[derive(Clone, Copy)]
pub enum Transfer {
    ToTexture,
    ToBuffer,
}

pub fn wgpu_format(format: Format) -> TextureFormat {
    use TextureFormat::*;
    let by_encoding = |unorm, snorm, uint, sint, float| match format.encoding {
        Encoding::Unorm => unorm,
        Encoding::Snorm => snorm,
        Encoding::Uint => uint,
        Encoding::Sint => sint,
        Encoding::Srgb | Encoding::Float | Encoding::Ufloat => float,
    };
    // Where a row has no format of some encoding, a neighbour stands in its place.
    match format.channels {
        Channels::R8 => by_encoding(R8Unorm, R8Snorm, R8Uint, R8Sint, R8Unorm),
        Channels::Rg8 => by_encoding(Rg8Unorm, Rg8Snorm, Rg8Uint, Rg8Sint, Rg8Unorm),
        Channels::Rgba8 => by_encoding(Rgba8Unorm, Rgba8Snorm, Rgba8Uint, Rgba8Sint, Rgba8UnormSrgb),
        Channels::R16 => by_encoding(R16Unorm, R16Snorm, R16Uint, R16Sint, R16Float),
        Channels::Rg16 => by_encoding(Rg16Unorm, Rg16Snorm, Rg16Uint, Rg16Sint, Rg16Float),
        Channels::Rgba16 => by_encoding(Rgba16Unorm, Rgba16Snorm, Rgba16Uint, Rgba16Sint, Rgba16Float),
        Channels::R32 => by_encoding(R32Float, R32Float, R32Uint, R32Sint, R32Float),
        Channels::Rg32 => by_encoding(Rg32Float, Rg32Float, Rg32Uint, Rg32Sint, Rg32Float),
        Channels::Rgba32 => by_encoding(Rgba32Float, Rgba32Float, Rgba32Uint, Rgba32Sint, Rgba32Float),
        Channels::Bgra8 if format.encoding == Encoding::Srgb => Bgra8UnormSrgb,
        Channels::Bgra8 => Bgra8Unorm,
        Channels::Rgb10a2 if format.encoding == Encoding::Uint => Rgb10a2Uint,
        Channels::Rgb10a2 => Rgb10a2Unorm,
        Channels::R64 => R64Uint,
        Channels::Rg11b10 => Rg11b10Ufloat,
    }
}

/// The formats of floats that an adapter can sample with a linear filter.
pub fn filtered_formats(adapter: &wgpu::Adapter) -> Vec<Format> {
    let is_filtered = |format: &Format| {
        let format = wgpu_format(*format);
        let features = adapter.get_texture_format_features(format);
        adapter.features().contains(format.required_features())
            && features.flags.contains(wgpu::TextureFormatFeatureFlags::FILTERABLE)
    };
    Format::all().filter(|format| format.scalar().kind == ScalarKind::Float).filter(is_filtered).collect()
}

/// wgpu has no arrays of 1D textures, and no job asks for one.
fn view_dimension(dimension: Dimension) -> wgpu::TextureViewDimension {
    match dimension {
        Dimension::D1 | Dimension::D1Array => wgpu::TextureViewDimension::D1,
        Dimension::D2 => wgpu::TextureViewDimension::D2,
        Dimension::D2Array => wgpu::TextureViewDimension::D2Array,
        Dimension::D3 => wgpu::TextureViewDimension::D3,
    }
}

fn extent([width, height, depth_or_array_layers]: [u32; 3]) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers }
}

pub fn texture_type(device: &Device, binding: &TextureBinding) -> wgpu::BindingType {
    let Texture { format, dimension, .. } = binding.view.texture;
    let view_dimension = view_dimension(dimension);
    let access = match binding.access {
        TextureAccess::Read => wgpu::StorageTextureAccess::ReadOnly,
        TextureAccess::Write => wgpu::StorageTextureAccess::WriteOnly,
        TextureAccess::ReadWrite => wgpu::StorageTextureAccess::ReadWrite,
        TextureAccess::Atomic => wgpu::StorageTextureAccess::Atomic,
        TextureAccess::Sampled => {
            let sample_type = match format.scalar().kind {
                ScalarKind::Float => wgpu::TextureSampleType::Float {
                    filterable: device.capabilities.filtered_formats.contains(&format),
                },
                ScalarKind::Int => wgpu::TextureSampleType::Sint,
                ScalarKind::Uint | ScalarKind::Bool => wgpu::TextureSampleType::Uint,
            };
            return wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false };
        }
    };
    wgpu::BindingType::StorageTexture { access, format: wgpu_format(format), view_dimension }
}

pub fn sampler_type(sampler: &Sampler) -> wgpu::BindingType {
    use wgpu::SamplerBindingType::{Filtering, NonFiltering};
    wgpu::BindingType::Sampler(if sampler.interpolates() { Filtering } else { NonFiltering })
}

pub fn usage(access: TextureAccess) -> TextureUsages {
    match access {
        TextureAccess::Sampled => TextureUsages::TEXTURE_BINDING,
        TextureAccess::Atomic => TextureUsages::STORAGE_BINDING | TextureUsages::STORAGE_ATOMIC,
        TextureAccess::Read | TextureAccess::Write | TextureAccess::ReadWrite => TextureUsages::STORAGE_BINDING,
    }
}

pub fn create_texture(device: &Device, texture: &Texture, usage: TextureUsages) -> wgpu::Texture {
    device.raw.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: extent(texture.size),
        mip_level_count: texture.levels,
        sample_count: 1,
        dimension: view_dimension(texture.dimension).compatible_texture_dimension(),
        format: wgpu_format(texture.format),
        usage: usage | TextureUsages::COPY_SRC | TextureUsages::COPY_DST,
        view_formats: &[],
    })
}

/// A storage image has just one level.
pub fn create_view(texture: &wgpu::Texture, binding: &TextureBinding) -> wgpu::TextureView {
    let levels = if binding.access == TextureAccess::Sampled { binding.view.level_count() } else { 1 };
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(view_dimension(binding.view.texture.dimension)),
        base_mip_level: binding.view.base_level(),
        mip_level_count: Some(levels),
        ..Default::default()
    })
}

pub fn create_sampler(device: &Device, sampler: &Sampler) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v, address_mode_w] = sampler.address.map(|mode| match mode {
        AddressMode::Clamp => wgpu::AddressMode::ClampToEdge,
        AddressMode::Repeat => wgpu::AddressMode::Repeat,
        AddressMode::Mirror => wgpu::AddressMode::MirrorRepeat,
        AddressMode::Border => wgpu::AddressMode::ClampToBorder,
    });
    let filter = match sampler.filter {
        Filter::Nearest => wgpu::FilterMode::Nearest,
        Filter::Linear => wgpu::FilterMode::Linear,
    };
    let mipmap_filter = match sampler.mip_filter {
        Filter::Nearest => wgpu::MipmapFilterMode::Nearest,
        Filter::Linear => wgpu::MipmapFilterMode::Linear,
    };
    let border = match sampler.border {
        Border::Transparent => wgpu::SamplerBorderColor::TransparentBlack,
        Border::Black => wgpu::SamplerBorderColor::OpaqueBlack,
        Border::White => wgpu::SamplerBorderColor::OpaqueWhite,
    };
    device.raw.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        address_mode_w,
        mag_filter: filter,
        min_filter: filter,
        mipmap_filter,
        border_color: sampler.has_border().then_some(border),
        ..Default::default()
    })
}

pub fn copy(
    encoder: &mut wgpu::CommandEncoder,
    way: Transfer,
    shape: &Texture,
    texture: &wgpu::Texture,
    buffer: &wgpu::Buffer,
) {
    for rows in texture_rows::levels(shape) {
        let layout = wgpu::TexelCopyBufferLayout {
            offset: rows.start as u64,
            bytes_per_row: Some(rows.pitch as u32),
            rows_per_image: Some(rows.size[1]),
        };
        let in_buffer = wgpu::TexelCopyBufferInfo { buffer, layout };
        let in_texture = wgpu::TexelCopyTextureInfo { mip_level: rows.level, ..texture.as_image_copy() };
        match way {
            Transfer::ToTexture => encoder.copy_buffer_to_texture(in_buffer, in_texture, extent(rows.size)),
            Transfer::ToBuffer => encoder.copy_texture_to_buffer(in_texture, in_buffer, extent(rows.size)),
        }
    }
}
