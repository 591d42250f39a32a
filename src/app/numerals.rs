//! Lays numbers out without shaping them, which takes a third of a frame when all of them are new.
//!
//! In the code font a character looks the same in a column whatever stands beside it. So each glyph is taken from a row
//! of that one character, which egui has laid out and keeps.

use std::collections::HashMap;
use std::sync::Arc;

use egui::{Color32, Galley, Painter};

use super::style::font;
use lanescope_core::figure::Font;

/// As long as any 64-bit number in decimal.
const LONGEST: usize = 20;

/// Lasts for no more than a frame, since egui may then move its glyphs.
pub struct Numerals<'p> {
    painter: &'p Painter,
    /// By character, count, and the bits of the size.
    rows: HashMap<(u8, usize, u32), Arc<Galley>>,
}

impl<'p> Numerals<'p> {
    pub fn new(painter: &'p Painter) -> Self {
        Self { painter, rows: HashMap::new() }
    }

    fn repeated(&mut self, character: u8, count: usize, size: f32) -> &Galley {
        self.rows.entry((character, count, size.to_bits())).or_insert_with(|| {
            let text = char::from(character).to_string().repeat(count);
            self.painter.layout_no_wrap(text, font(Font::Mono, size), Color32::PLACEHOLDER)
        })
    }

    /// In the code font, with its colour left open. `None` if the text is no number.
    pub fn galley(&mut self, text: &str, size: f32) -> Option<Arc<Galley>> {
        let numeric = |character: u8| character.is_ascii_hexdigit() || b"-.x".contains(&character);
        if !(1..=LONGEST).contains(&text.len()) || !text.bytes().all(numeric) {
            return None;
        }
        let mut galley = self.repeated(b'0', text.len(), size).clone();
        let row = Arc::make_mut(&mut galley.rows.first_mut()?.row);
        for (column, character) in text.bytes().enumerate() {
            let (source, corners) = (self.repeated(character, LONGEST, size).rows.first()?, column * 4..column * 4 + 4);
            *row.glyphs.get_mut(column)? = *source.glyphs.get(column)?;
            row.visuals
                .mesh
                .vertices
                .get_mut(corners.clone())?
                .copy_from_slice(source.visuals.mesh.vertices.get(corners)?);
        }
        Some(galley.into())
    }
}

#[cfg(test)]
#[test]
fn numbers_look_as_egui_would_lay_them_out() {
    for pixels_per_point in [1.0, 1.25, 2.0] {
        let ctx = egui::Context::default();
        super::style::install(&ctx);
        ctx.set_pixels_per_point(pixels_per_point);
        let mut output = ctx.run_ui(Default::default(), |ui| {
            let mut numerals = Numerals::new(ui.painter());
            for (text, size) in
                [("7", 12.0), ("-1234567890.5e-3", 10.5), ("0xFFabcdef", 8.0), ("18446744073709551615", 13.0)]
            {
                let shaped = ui.painter().layout_no_wrap(text.into(), font(Font::Mono, size), Color32::PLACEHOLDER);
                let ours = numerals.galley(text, size).unwrap();
                assert_eq!(
                    (ours.rect, &ours.rows[0].visuals.mesh),
                    (shaped.rect, &shaped.rows[0].visuals.mesh),
                    "{text}"
                );
            }
            assert!(["", "sum", "1 2"].iter().all(|text| numerals.galley(text, 12.0).is_none()));
        });
        output.textures_delta.clear();
    }
}
