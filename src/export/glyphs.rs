//! Sets a text in the built-in fonts, for the formats that cannot leave that to their viewer.

use std::sync::LazyLock;

use lanescope_core::figure::{Align, Font, Text};
use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, GlyphId, MetadataProvider};

use super::fonts;

/// Glyphs are measured at this size, as PDF measures them.
pub const UNITS_PER_EM: f32 = 1000.0;
/// How far the baseline is below the middle of a line, as a fraction of the font size.
pub const BASELINE_DROP: f32 = 0.36;

pub struct Face {
    /// Its PostScript name.
    pub name: &'static str,
    pub bytes: &'static [u8],
    pub font: FontRef<'static>,
}

pub static FACES: LazyLock<[Face; 3]> = LazyLock::new(|| {
    let face = |name, bytes| Face { name, bytes, font: FontRef::new(bytes).expect("a built-in font is valid") };
    [
        face("JetBrainsMono-Regular", fonts::MONO),
        face("Inter-Regular", fonts::SANS),
        face("Inter-SemiBold", fonts::BOLD),
    ]
});

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Glyph {
    /// An index into [`FACES`].
    pub face: usize,
    pub id: u16,
}

pub struct PlacedGlyph {
    pub glyph: Glyph,
    pub character: char,
    /// Its distance from the start of the text, in [`UNITS_PER_EM`].
    pub offset: f32,
}

/// A text whose glyphs are chosen. It starts at `x`, on the `baseline`.
pub struct GlyphLine {
    pub x: f32,
    pub baseline: f32,
    pub glyphs: Vec<PlacedGlyph>,
}

impl Glyph {
    /// A character that the font lacks is taken from another. If none has it, it is the font's box.
    fn of(character: char, font: Font) -> Self {
        let preferred = match font {
            Font::Mono => 0,
            Font::Sans => 1,
            Font::Bold => 2,
        };
        for face in std::iter::once(preferred).chain(0..FACES.len()) {
            if let Some(id) = FACES[face].font.charmap().map(character) {
                return Self { face, id: id.to_u32() as u16 };
            }
        }
        Self { face: preferred, id: 0 }
    }

    pub fn advance(self) -> f32 {
        let metrics = FACES[self.face].font.glyph_metrics(Size::new(UNITS_PER_EM), LocationRef::default());
        metrics.advance_width(GlyphId::from(self.id)).unwrap_or(0.0)
    }
}

pub fn set(text: &Text) -> GlyphLine {
    let mut glyphs = Vec::new();
    let mut offset = 0.0;
    for character in text.content.chars() {
        let character = if character.is_control() { ' ' } else { character };
        let glyph = Glyph::of(character, text.font);
        glyphs.push(PlacedGlyph { glyph, character, offset });
        offset += glyph.advance();
    }

    let [x, y] = text.anchor;
    let width = offset / UNITS_PER_EM * text.size;
    let x = match text.align {
        Align::Start => x,
        Align::Middle => x - width / 2.0,
        Align::End => x - width,
    };
    GlyphLine { x, baseline: y + text.size * BASELINE_DROP, glyphs }
}
