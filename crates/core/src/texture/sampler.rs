//! The state of a sampler. The names are WebGPU's, shortened where that loses nothing.

use serde::{Deserialize, Serialize};

use crate::base::named::Named;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sampler {
    /// The filter within a mip level, both for magnifying and for minifying.
    pub filter: Filter,
    /// The filter between mip levels.
    pub mip_filter: Filter,
    /// What happens past the edges, along each axis.
    pub address: [AddressMode; 3],
    pub border: Border,
    /// How an instruction that has a reference value compares it with a texel.
    pub compare: Comparison,
}

impl Sampler {
    pub fn has_border(&self) -> bool {
        self.address.contains(&AddressMode::Border)
    }

    /// Whether it ever mixes two texels.
    pub fn interpolates(&self) -> bool {
        self.filter == Filter::Linear || self.mip_filter == Filter::Linear
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Filter {
    Nearest,
    #[default]
    Linear,
}

impl Named for Filter {
    const NAMES: &[(Self, &str)] = &[(Self::Nearest, "nearest"), (Self::Linear, "linear")];
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AddressMode {
    #[default]
    Clamp,
    Repeat,
    Mirror,
    Border,
}

impl Named for AddressMode {
    const NAMES: &[(Self, &str)] = &[
        (Self::Clamp, "clamp"),
        (Self::Repeat, "repeat"),
        (Self::Mirror, "mirror"),
        (Self::Border, "border"),
        (Self::Clamp, "clamp-to-edge"),
        (Self::Mirror, "mirror-repeat"),
    ];
}

/// The colour outside a texture, with [`AddressMode::Border`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Border {
    #[default]
    Transparent,
    Black,
    White,
}

impl Named for Border {
    const NAMES: &[(Self, &str)] =
        &[(Self::Transparent, "transparent"), (Self::Black, "black"), (Self::White, "white")];
}

impl Border {
    /// Its red, green, blue and alpha.
    pub fn color(self) -> [u8; 4] {
        match self {
            Self::Transparent => [0, 0, 0, 0],
            Self::Black => [0, 0, 0, 1],
            Self::White => [1, 1, 1, 1],
        }
    }
}

/// A test of the reference value, on the left, against a texel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Comparison {
    Less,
    #[default]
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
}

impl Named for Comparison {
    const NAMES: &[(Self, &str)] = &[
        (Self::Less, "less"),
        (Self::LessEqual, "less-equal"),
        (Self::Greater, "greater"),
        (Self::GreaterEqual, "greater-equal"),
        (Self::Equal, "equal"),
        (Self::NotEqual, "not-equal"),
    ];
}
