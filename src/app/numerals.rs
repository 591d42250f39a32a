//! Lays numbers out without text shaping, which takes a third of a frame when all numbers on the screen are new.
//!
//! In the code font, a character looks the same in a given column whatever stands beside it. So each glyph can be copied
//! from a row of that one character, which egui has laid out before and keeps. For `42`, take the layout of `00`, and
//! replace its first glyph by the first of `444…` and its second by the second of `222…`.

use std::collections::HashMap;
use std::sync::Arc;

use egui::{Color32, Galley, Painter};
use lanescope_core::figure::Font;

use super::style::font;

/// The length of the longest 64-bit number in decimal.
const MAX_LENGTH: usize = 20;
const VERTICES_PER_GLYPH: usize = 4;

/// One character, repeated.
#[derive(PartialEq, Eq, Hash)]
struct Repetition {
    character: u8,
    count: usize,
    /// The bits of the font size, since a float cannot be hashed.
    size_bits: u32,
}

/// Lays out numbers for one frame. It must not be kept longer, since egui may then move the glyphs in its atlas.
pub struct Numerals<'p> {
    painter: &'p Painter,
    repetitions: HashMap<Repetition, Arc<Galley>>,
}

impl<'p> Numerals<'p> {
    pub fn new(painter: &'p Painter) -> Self {
        Self { painter, repetitions: HashMap::new() }
    }

    /// Lays out a number in the code font, and leaves its colour to the painter. Returns `None` for any other text.
    pub fn galley(&mut self, text: &str, size: f32) -> Option<Arc<Galley>> {
        let is_numeric = |character: u8| character.is_ascii_hexdigit() || b"-.x".contains(&character);
        if text.is_empty() || text.len() > MAX_LENGTH || !text.bytes().all(is_numeric) {
            return None;
        }

        let mut galley = self.repeated(b'0', text.len(), size).clone();
        let row = Arc::make_mut(&mut galley.rows.first_mut()?.row);
        for (column, character) in text.bytes().enumerate() {
            let source = self.repeated(character, MAX_LENGTH, size).rows.first()?;
            *row.glyphs.get_mut(column)? = *source.glyphs.get(column)?;

            let vertices = column * VERTICES_PER_GLYPH..(column + 1) * VERTICES_PER_GLYPH;
            let source_vertices = source.visuals.mesh.vertices.get(vertices.clone())?;
            row.visuals.mesh.vertices.get_mut(vertices)?.copy_from_slice(source_vertices);
        }
        Some(galley.into())
    }

    fn repeated(&mut self, character: u8, count: usize, size: f32) -> &Galley {
        self.repetitions.entry(Repetition { character, count, size_bits: size.to_bits() }).or_insert_with(|| {
            let text = char::from(character).to_string().repeat(count);
            self.painter.layout_no_wrap(text, font(Font::Mono, size), Color32::PLACEHOLDER)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::style;

    fn with_painter(pixels_per_point: f32, test: impl Fn(&Painter)) {
        let ctx = egui::Context::default();
        style::install(&ctx);
        ctx.set_pixels_per_point(pixels_per_point);
        let mut output = ctx.run_ui(Default::default(), |ui| test(ui.painter()));
        output.textures_delta.clear();
    }

    #[test]
    fn numbers_look_as_egui_would_lay_them_out() {
        let samples = [("7", 12.0), ("-1234567890.5e-3", 10.5), ("0xFFabcdef", 8.0), ("18446744073709551615", 13.0)];
        for pixels_per_point in [1.0, 1.25, 2.0] {
            with_painter(pixels_per_point, |painter| {
                let mut numerals = Numerals::new(painter);
                for (text, size) in samples {
                    let shaped = painter.layout_no_wrap(text.into(), font(Font::Mono, size), Color32::PLACEHOLDER);
                    let copied = numerals.galley(text, size).unwrap();
                    assert_eq!(copied.rect, shaped.rect, "{text}");
                    assert_eq!(copied.rows[0].visuals.mesh, shaped.rows[0].visuals.mesh, "{text}");
                }
            });
        }
    }

    #[test]
    fn other_text_is_left_to_egui() {
        with_painter(1.0, |painter| {
            for text in ["", "sum", "1 2"] {
                assert!(Numerals::new(painter).galley(text, 12.0).is_none(), "{text}");
            }
        });
    }
}
