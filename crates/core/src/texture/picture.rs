//! Reads and writes textures as PNG and EXR pictures. Layers and slices stand one under another.
//!
//! A PNG holds a texture's codes: a PNG value of 128 is 128/255 in `rgba8unorm`, 128 in `rgba8uint`, and the linear
//! value of that sRGB code in `rgba8unorm-srgb`. An EXR holds the values themselves.

use std::io::Cursor;

use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader, Rgba32FImage};

use super::format::{ALPHA, from_srgb, to_srgb};
use super::{Channels, Encoding, Format, Texture};
use crate::base::error::{Error, Result, bail};
use crate::values::scalar::{Number, ScalarKind};

/// Whether a file with this extension is a picture. Fails for a kind that cannot be read.
pub fn is_picture(extension: &str) -> Result<bool> {
    match ImageFormat::from_extension(extension) {
        None => Ok(false),
        Some(ImageFormat::Png | ImageFormat::OpenExr) => Ok(true),
        Some(_) => bail!(Unsupported, "a .{extension} picture cannot be read; save it as PNG or EXR"),
    }
}

/// A decoded picture.
pub struct Picture {
    pixels: Rgba32FImage,
    color: ColorType,
}

impl Picture {
    /// Fails if the pixels would take more than `max_bytes`.
    pub fn decode(bytes: &[u8], max_bytes: u64) -> Result<Self> {
        let unreadable = |cause: &dyn std::fmt::Display| Error::new(format!("the picture cannot be read: {cause}"));
        let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|cause| unreadable(&cause))?;
        let decoder = reader.into_decoder().map_err(|cause| unreadable(&cause))?;
        let (width, height) = decoder.dimensions();
        if u64::from(width) * u64::from(height) > max_bytes / size_of::<[f32; 4]>() as u64 {
            bail!(
                Limit,
                "a picture of {width}×{height} is past the limit for all buffers, which --max-buffer-mib raises"
            );
        }
        let image = DynamicImage::from_decoder(decoder).map_err(|cause| unreadable(&cause))?;
        Ok(Self { color: image.color(), pixels: image.into_rgba32f() })
    }

    pub fn size(&self) -> [u32; 2] {
        self.pixels.dimensions().into()
    }

    fn channel_bits(&self) -> u16 {
        self.color.bits_per_pixel() / u16::from(self.color.channel_count())
    }

    /// The format that holds the picture without loss, for a shader that reads this many numbers of this kind.
    pub fn natural_format(&self, kind: ScalarKind, components: u32) -> Format {
        let is_grey = self.color.channel_count() == 1 && components == 1;
        let channels = match self.channel_bits() {
            8 if is_grey => Channels::R8,
            8 => Channels::Rgba8,
            16 if is_grey => Channels::R16,
            16 => Channels::Rgba16,
            _ => Channels::Rgba32,
        };
        let encoding = match kind {
            ScalarKind::Float if channels == Channels::Rgba32 => Encoding::Float,
            ScalarKind::Float => Encoding::Unorm,
            ScalarKind::Int => Encoding::Sint,
            ScalarKind::Uint | ScalarKind::Bool => Encoding::Uint,
        };
        Format { channels, encoding }
    }

    /// Writes the pixels to the first texels of a texture's contents. Channels that its format lacks are dropped.
    pub fn write_to(&self, texture: &Texture, contents: &mut [u8]) {
        let format = texture.format;
        let texels = contents.chunks_exact_mut(texture.texel_stride() as usize);
        for (texel, pixel) in texels.zip(self.pixels.pixels()) {
            for channel in 0..format.channel_count() as usize {
                let number = self.texel_value(format, channel, pixel[channel].into());
                number.write(texel, channel * number.scalar.bytes() as usize);
            }
        }
    }

    /// `value` is that of an EXR, or the code of a PNG scaled to the range from 0 to 1.
    fn texel_value(&self, format: Format, channel: usize, value: f64) -> Number {
        let scalar = format.scalar();
        let has_codes = self.channel_bits() < 32;
        if scalar.kind != ScalarKind::Float {
            let max_code = if has_codes { f64::from((1 << self.channel_bits()) - 1) } else { 1.0 };
            let [lowest, highest] = format.range(channel);
            return scalar.with_bits((value * max_code).round().clamp(lowest, highest) as i128 as u64);
        }
        let is_on_curve = has_codes && format.encoding == Encoding::Srgb && channel != ALPHA;
        scalar.with_bits(scalar.encode_float(if is_on_curve { from_srgb(value) } else { value }))
    }
}

/// A picture file of one mip level.
pub struct PictureFile {
    pub extension: &'static str,
    pub bytes: Vec<u8>,
}

/// Writes a level as a PNG if that can hold its format, and else as an EXR.
pub fn encode(texture: &Texture, level: u32, contents: &[u8]) -> Result<PictureFile> {
    let format = texture.format;
    let is_png = matches!(format.encoding, Encoding::Unorm | Encoding::Srgb | Encoding::Uint) && format.width(0) <= 16;
    let has_bytes = format.width(0) == u8::BITS;
    let max_code = if has_bytes { u8::MAX.into() } else { f64::from(u16::MAX) };

    let [width, height, depth] = texture.level_size(level);
    let mut pixels = Rgba32FImage::from_pixel(width, height * depth, [0.0, 0.0, 0.0, 1.0].into());
    let texels = contents.chunks_exact(texture.texel_stride() as usize).skip(texture.texels_before(level) as usize);
    let scalar = format.scalar();
    for (pixel, texel) in pixels.pixels_mut().zip(texels) {
        for channel in 0..format.channel_count() as usize {
            let value = scalar.read(texel, channel * scalar.bytes() as usize).to_f64();
            pixel[channel] = match format.encoding {
                Encoding::Srgb if channel != ALPHA => to_srgb(value),
                Encoding::Uint if is_png => value / max_code,
                _ => value,
            } as f32;
        }
        if format.channel_count() == 1 {
            let grey = pixel[0];
            pixel.0[..ALPHA].fill(grey);
        }
    }

    let floats = DynamicImage::from(pixels);
    let (image, file_format) = match (is_png, has_bytes) {
        (true, true) => (floats.into_rgba8().into(), ImageFormat::Png),
        (true, false) => (floats.into_rgba16().into(), ImageFormat::Png),
        (false, _) => (floats, ImageFormat::OpenExr),
    };
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, file_format).map_err(|cause| Error::new(format!("cannot make a picture: {cause}")))?;
    Ok(PictureFile { extension: file_format.extensions_str()[0], bytes: bytes.into_inner() })
}
