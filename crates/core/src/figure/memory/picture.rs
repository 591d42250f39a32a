//! The colours of a texture's map, which shows it as a picture.
//!
//! Values from 0 to 1 are shown as they are, as they would be in a PNG. A texture with values outside that range, or
//! with integers, is stretched to fit, and its caption gives the range. One channel is grey, and alpha is left out.

use super::contents::Contents;
use super::heat::{Tone, finite_range, value};
use super::table::Slot;
use crate::figure::theme::Color;
use crate::texture::{Encoding, Texture, to_srgb};
use crate::trace::Reading;
use crate::values::scalar::ScalarKind;

const COLOR_CHANNELS: usize = 3;

/// The colours of some texels, and the lowest and highest of their values.
pub struct Pixels {
    pub tones: Vec<Tone>,
    pub range: Option<[Reading; 2]>,
}

impl Pixels {
    pub fn of(contents: &Contents, texture: Texture, texels: &[Slot]) -> Self {
        let channels = contents.table.fields.len().min(COLOR_CHANNELS);
        let mut readings = Vec::with_capacity(texels.len() * channels);
        for texel in texels {
            let read = |field| {
                contents.read(Slot { field, ..*texel }).filter(|reading| reading.defined && value(reading).is_finite())
            };
            readings.extend((0..channels).map(read));
        }
        let range = finite_range(&readings);

        let [lowest, highest] = range.map_or([0.0; 2], |range| range.each_ref().map(value));
        let is_float = texture.format.scalar().kind == ScalarKind::Float;
        let black = lowest.min(0.0);
        let white = if is_float || highest == 0.0 { highest.max(1.0) } else { highest };
        let level = |reading: &Reading| {
            let fraction = (value(reading) - black) / (white - black);
            let shown = if texture.format.encoding == Encoding::Srgb { to_srgb(fraction) } else { fraction };
            (shown * f64::from(u8::MAX)).round() as u8
        };

        let tone = |texel: &[Option<Reading>]| {
            let (red, green, blue) = match texel {
                [Some(grey)] => (level(grey), level(grey), level(grey)),
                [Some(red), Some(green)] => (level(red), level(green), 0),
                [Some(red), Some(green), Some(blue)] => (level(red), level(green), level(blue)),
                _ => return Tone::Blank,
            };
            Tone::Color(Color { red, green, blue, alpha: u8::MAX })
        };
        Self { tones: readings.chunks(channels).map(tone).collect(), range }
    }
}
