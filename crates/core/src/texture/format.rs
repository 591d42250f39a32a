//! Texel formats, under WebGPU's names, and the conversion of one channel between its bits and its value.

use std::fmt;

use half::f16;
use serde::{Deserialize, Serialize};

use crate::base::named::Named;
use crate::values::rounding::nearest_f16;
use crate::values::scalar::{Number, Scalar, ScalarKind};

/// Floats of 10, 11 and 16 bits all have an exponent of this width.
const SMALL_EXPONENT_BITS: u32 = 5;
const F16_MANTISSA_BITS: u32 = 10;
/// The last channel. sRGB formats keep it linear. In a format that lacks it, it reads as 1, and the others as 0.
pub const ALPHA: usize = 3;

/// The channels of a texel, and their widths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Channels {
    R8,
    Rg8,
    Rgba8,
    Bgra8,
    R16,
    Rg16,
    Rgba16,
    R32,
    Rg32,
    Rgba32,
    R64,
    Rgb10a2,
    Rg11b10,
}

impl Named for Channels {
    const NAMES: &[(Self, &str)] = &[
        (Self::R8, "r8"),
        (Self::Rg8, "rg8"),
        (Self::Rgba8, "rgba8"),
        (Self::Bgra8, "bgra8"),
        (Self::R16, "r16"),
        (Self::Rg16, "rg16"),
        (Self::Rgba16, "rgba16"),
        (Self::R32, "r32"),
        (Self::Rg32, "rg32"),
        (Self::Rgba32, "rgba32"),
        (Self::R64, "r64"),
        (Self::Rgb10a2, "rgb10a2"),
        (Self::Rg11b10, "rg11b10"),
    ];
}

impl Channels {
    /// The bits of red, green, blue and alpha, as far as the texel has them.
    pub fn widths(self) -> &'static [u32] {
        match self {
            Self::R8 => &[8],
            Self::Rg8 => &[8; 2],
            Self::Rgba8 | Self::Bgra8 => &[8; 4],
            Self::R16 => &[16],
            Self::Rg16 => &[16; 2],
            Self::Rgba16 => &[16; 4],
            Self::R32 => &[32],
            Self::Rg32 => &[32; 2],
            Self::Rgba32 => &[32; 4],
            Self::R64 => &[64],
            Self::Rgb10a2 => &[10, 10, 10, 2],
            Self::Rg11b10 => &[11, 11, 10],
        }
    }

    /// The encodings with which these channels make a format.
    fn encodings(self) -> &'static [Encoding] {
        use Encoding::*;
        match self {
            Self::R8 | Self::Rg8 => &[Unorm, Snorm, Uint, Sint],
            Self::Rgba8 => &[Unorm, Srgb, Snorm, Uint, Sint],
            Self::Bgra8 => &[Unorm, Srgb],
            Self::R16 | Self::Rg16 | Self::Rgba16 => &[Unorm, Snorm, Uint, Sint, Float],
            Self::R32 | Self::Rg32 | Self::Rgba32 => &[Uint, Sint, Float],
            Self::R64 => &[Uint],
            Self::Rgb10a2 => &[Unorm, Uint],
            Self::Rg11b10 => &[Ufloat],
        }
    }
}

/// What the bits of a channel mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Encoding {
    /// Even steps from 0 to 1.
    Unorm,
    /// Steps from 0 to 1 that are even on the sRGB curve.
    Srgb,
    /// Even steps from -1 to 1.
    Snorm,
    Uint,
    Sint,
    Float,
    /// A float without a sign.
    Ufloat,
}

impl Named for Encoding {
    const NAMES: &[(Self, &str)] = &[
        (Self::Unorm, "unorm"),
        (Self::Srgb, "unorm-srgb"),
        (Self::Snorm, "snorm"),
        (Self::Uint, "uint"),
        (Self::Sint, "sint"),
        (Self::Float, "float"),
        (Self::Ufloat, "ufloat"),
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Format {
    pub channels: Channels,
    pub encoding: Encoding,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.channels.name(), self.encoding.name())
    }
}

impl Format {
    pub fn all() -> impl Iterator<Item = Self> {
        let with_each_encoding = |&(channels, _): &(Channels, &str)| {
            channels.encodings().iter().map(move |&encoding| Self { channels, encoding })
        };
        Channels::NAMES.iter().flat_map(with_each_encoding)
    }

    /// A depth format is read like the colour format with the same bits.
    pub fn from_name(name: &str) -> Option<Self> {
        let name = match name {
            "depth32float" => "r32float",
            "depth16unorm" => "r16unorm",
            name => name,
        };
        Self::all().find(|format| format.to_string() == name)
    }

    /// The smallest format that holds a vector of this type without loss.
    pub fn holding(scalar: Scalar, components: u32) -> Self {
        let channels = match components {
            _ if scalar.bits == 64 => Channels::R64,
            1 => Channels::R32,
            2 => Channels::Rg32,
            _ => Channels::Rgba32,
        };
        let encoding = match scalar.kind {
            ScalarKind::Float => Encoding::Float,
            ScalarKind::Int => Encoding::Sint,
            ScalarKind::Uint | ScalarKind::Bool => Encoding::Uint,
        };
        Self { channels, encoding }
    }

    pub fn channel_count(self) -> u32 {
        self.channels.widths().len() as u32
    }

    pub fn width(self, channel: usize) -> u32 {
        self.channels.widths()[channel]
    }

    /// The type in which a shader sees a channel.
    pub fn scalar(self) -> Scalar {
        let kind = match self.encoding {
            Encoding::Uint => ScalarKind::Uint,
            Encoding::Sint => ScalarKind::Int,
            _ => ScalarKind::Float,
        };
        Scalar { kind, bits: self.width(0).max(u32::BITS) as u8 }
    }

    /// The highest code of a channel of integers, or of even steps.
    pub fn max_code(self, channel: usize) -> u64 {
        let sign_bits = u32::from(matches!(self.encoding, Encoding::Snorm | Encoding::Sint));
        u64::MAX >> (u64::BITS - self.width(channel) + sign_bits)
    }

    /// The bits after the point in a channel that is a float of 16 bits or fewer.
    pub fn mantissa_bits(self, channel: usize) -> u32 {
        (self.width(channel) - SMALL_EXPONENT_BITS).min(F16_MANTISSA_BITS)
    }

    /// The lowest and the highest finite value of a channel.
    pub fn range(self, channel: usize) -> [f64; 2] {
        let max_code = self.max_code(channel) as f64;
        match self.encoding {
            Encoding::Unorm | Encoding::Srgb => [0.0, 1.0],
            Encoding::Snorm => [-1.0, 1.0],
            Encoding::Uint => [0.0, max_code],
            Encoding::Sint => [-max_code - 1.0, max_code],
            Encoding::Float if self.width(channel) == 16 => [f16::MIN.into(), f16::MAX.into()],
            Encoding::Float => [f32::MIN.into(), f32::MAX.into()],
            Encoding::Ufloat => [0.0, 65536.0 - 32768.0 / f64::from(1 << self.mantissa_bits(channel))],
        }
    }

    /// The distance from a value of a channel to the next one away from zero. It is zero where no store rounds.
    pub fn spacing(self, channel: usize, value: f64) -> f64 {
        match self.encoding {
            Encoding::Unorm | Encoding::Snorm => 1.0 / self.max_code(channel) as f64,
            Encoding::Float | Encoding::Ufloat if self.width(channel) <= 16 && value.is_finite() => {
                let power_of_two = value.abs().max(f16::MIN_POSITIVE.into()).log2().floor().exp2();
                power_of_two / f64::from(1 << self.mantissa_bits(channel))
            }
            _ => 0.0,
        }
    }

    /// The bits of the channel's value that is nearest to a number. One outside its range is clamped.
    pub fn encode(self, channel: usize, number: Number) -> u64 {
        let [lowest, highest] = self.range(channel);
        let value = number.to_f64();
        let max_code = self.max_code(channel) as f64;
        // A cast makes a NaN zero, as a device does in a format that has no NaN.
        let bits = match self.encoding {
            _ if self.width(channel) >= u32::BITS => number.bits,
            Encoding::Srgb if channel != ALPHA => (to_srgb(value.clamp(0.0, 1.0)) * max_code).round_ties_even() as u64,
            Encoding::Unorm | Encoding::Srgb | Encoding::Snorm => {
                (value.clamp(lowest, highest) * max_code).round_ties_even() as i64 as u64
            }
            Encoding::Uint | Encoding::Sint => value.clamp(lowest, highest) as i64 as u64,
            Encoding::Float => nearest_f16(value).to_bits().into(),
            Encoding::Ufloat => self.encode_unsigned_float(channel, value),
        };
        bits & (u64::MAX >> (u64::BITS - self.width(channel)))
    }

    /// An unsigned float is an f16 without its sign and its last bits.
    fn encode_unsigned_float(self, channel: usize, value: f64) -> u64 {
        let mut rounded = value;
        if value != f64::INFINITY {
            let [lowest, highest] = self.range(channel);
            let clamped = value.clamp(lowest, highest).abs();
            let spacing = self.spacing(channel, clamped);
            rounded = (clamped / spacing).round_ties_even() * spacing;
        }
        u64::from(nearest_f16(rounded).to_bits() >> (F16_MANTISSA_BITS - self.mantissa_bits(channel)))
    }

    /// The value that a shader reads from the bits of a channel.
    pub fn decode(self, channel: usize, bits: u64) -> Number {
        let scalar = self.scalar();
        let width = self.width(channel);
        let signed = Scalar { kind: ScalarKind::Int, bits: width as u8 }.sign_extend(bits);
        let max_code = self.max_code(channel) as f64;
        let value = match self.encoding {
            Encoding::Sint => return scalar.with_bits(signed as u64),
            Encoding::Uint => return scalar.with_bits(bits),
            Encoding::Float if width == u32::BITS => return scalar.with_bits(bits),
            Encoding::Srgb if channel != ALPHA => from_srgb(bits as f64 / max_code),
            Encoding::Unorm | Encoding::Srgb => bits as f64 / max_code,
            Encoding::Snorm => (signed as f64 / max_code).max(-1.0),
            Encoding::Float | Encoding::Ufloat => {
                f16::from_bits((bits << (F16_MANTISSA_BITS - self.mantissa_bits(channel))) as u16).into()
            }
        };
        scalar.with_bits(scalar.encode_float(value))
    }

    /// The value that a channel holds once a number has been stored to it.
    pub fn quantize(self, channel: usize, number: Number) -> Number {
        self.decode(channel, self.encode(channel, number))
    }
}

/// The sRGB curve, from linear light to what is stored.
pub fn to_srgb(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

pub fn from_srgb(stored: f64) -> f64 {
    if stored <= 0.040_45 { stored / 12.92 } else { ((stored + 0.055) / 1.055).powf(2.4) }
}
