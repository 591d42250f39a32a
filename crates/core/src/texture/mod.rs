//! Textures and samplers: their shapes, their formats, and how their texels are kept.
//!
//! Lanescope keeps a texture as a shader sees it, with a whole `f32`, `u32` or `i32` for each channel. So a texture has
//! a [`Layout`] like any buffer, and traces, checks and views need not tell the two apart. Each channel holds only
//! values that the format can represent. The *packed* form is that of a device or a raw file.
//!
//! ```text
//! a 3×2 texture of rg8unorm     array<array<vec2<f32>, 3>, 2>        picture[y][x].x
//! the same with two levels      struct { mip0: …, mip1: … }          picture.mip1[0][0].x
//! ```

mod format;
mod packed;
pub mod picture;
mod sampler;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use self::format::{ALPHA, Channels, Encoding, Format, to_srgb};
pub use self::sampler::{AddressMode, Border, Comparison, Filter, Sampler};
use crate::base::named::Named;
use crate::values::layout::{Field, Layout, List, ListKind};
use crate::values::scalar::Scalar;

/// The most texels along one axis.
pub const MAX_EXTENT: u32 = 1 << 16;
/// What the name of a mip level starts with. Its number follows.
const LEVEL_PREFIX: &str = "mip";

/// The number in the name of a mip level, such as `mip2`.
pub fn level_number(name: &str) -> Option<u32> {
    name.strip_prefix(LEVEL_PREFIX)?.parse().ok()
}

/// The axes that a texture has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Dimension {
    D1,
    D1Array,
    D2,
    D2Array,
    D3,
}

impl Named for Dimension {
    const NAMES: &[(Self, &str)] = &[
        (Self::D1, "1d"),
        (Self::D1Array, "1d-array"),
        (Self::D2, "2d"),
        (Self::D2Array, "2d-array"),
        (Self::D3, "3d"),
    ];
}

impl Dimension {
    /// The number of axes along which texels are filtered, and mip levels shrink.
    pub fn spatial_axes(self) -> usize {
        match self {
            Self::D1 | Self::D1Array => 1,
            Self::D2 | Self::D2Array => 2,
            Self::D3 => 3,
        }
    }

    pub fn has_layers(self) -> bool {
        matches!(self, Self::D1Array | Self::D2Array)
    }

    /// The number of coordinates of a texel. The layer comes last.
    pub fn axes(self) -> usize {
        self.spatial_axes() + usize::from(self.has_layers())
    }
}

/// The shape and the format of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Texture {
    pub dimension: Dimension,
    /// The texels of level 0 along each axis. An axis that the dimension lacks has 1.
    pub size: [u32; 3],
    pub levels: u32,
    pub format: Format,
}

impl Texture {
    /// The length of a mip chain that ends in a single texel.
    pub fn max_levels(&self) -> u32 {
        let longest = self.size[..self.dimension.spatial_axes()].iter().max();
        longest.map_or(0, |extent| u32::BITS - extent.leading_zeros())
    }

    pub fn has_valid_size(&self) -> bool {
        let (used, unused) = self.size.split_at(self.dimension.axes());
        used.iter().all(|extent| (1..=MAX_EXTENT).contains(extent))
            && unused.iter().all(|&extent| extent == 1)
            && (1..=self.max_levels()).contains(&self.levels)
    }

    pub fn level_size(&self, level: u32) -> [u32; 3] {
        let mut size = self.size;
        for extent in &mut size[..self.dimension.spatial_axes()] {
            *extent = (*extent >> level).max(1);
        }
        size
    }

    /// The number of texels in the levels before this one.
    pub fn texels_before(&self, level: u32) -> u64 {
        (0..level).map(|earlier| self.level_size(earlier).map(u64::from).iter().product::<u64>()).sum()
    }

    /// The bytes from one texel to the next. Three channels take the space of four.
    pub fn texel_stride(&self) -> u32 {
        self.format.channel_count().next_power_of_two() * self.format.scalar().bytes()
    }

    /// The size of the contents.
    pub fn bytes(&self) -> u64 {
        self.texels_before(self.levels) * u64::from(self.texel_stride())
    }

    /// The type of the contents. Their size must be below 2 GiB.
    pub fn layout(&self) -> Layout {
        self.layout_in(self.format.scalar())
    }

    /// The type that the contents would have with another scalar for each channel.
    pub fn layout_in(&self, scalar: Scalar) -> Layout {
        let channels = self.format.channel_count();
        let texel_stride = channels.next_power_of_two() * scalar.bytes();
        let mut fields = Vec::new();
        for level in 0..self.levels {
            let mut layout = Layout::packed_vector(scalar, channels);
            let mut stride = texel_stride;
            for &extent in &self.level_size(level)[..self.dimension.axes()] {
                layout =
                    Layout::List(List { kind: ListKind::Array, element: layout.into(), len: Some(extent), stride });
                stride *= extent;
            }
            let name = if self.levels == 1 { String::new() } else { format!("{LEVEL_PREFIX}{level}") };
            fields.push(Field { name, offset: self.texels_before(level) as u32 * texel_stride, layout: layout.into() });
        }
        Layout::Struct { name: String::new(), fields }
    }

    /// The channel that a byte offset of the contents is in.
    pub fn channel_at(&self, offset: u32) -> usize {
        (offset % self.texel_stride() / self.format.scalar().bytes()) as usize
    }
}

/// A texture prints as `64×32 rgba8unorm`.
impl fmt::Display for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let extents: Vec<String> = self.size[..self.dimension.axes()].iter().map(u32::to_string).collect();
        write!(f, "{} {}", extents.join("×"), self.format)
    }
}

/// The part of a texture that a variable is bound to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TextureView {
    pub texture: Texture,
    /// The only mip level that the variable sees. Without one, it sees them all.
    pub level: Option<u32>,
}

impl TextureView {
    /// The level of the texture that is level 0 to the shader.
    pub fn base_level(&self) -> u32 {
        self.level.unwrap_or(0)
    }

    pub fn level_count(&self) -> u32 {
        if self.level.is_some() { 1 } else { self.texture.levels }
    }
}
