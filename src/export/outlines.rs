//! Writes the texts of an SVG as shapes. Each glyph is defined once, and used wherever it stands.

use std::collections::BTreeSet;

use lanescope_core::figure::Text;
use skrifa::instance::Size;
use skrifa::outline::OutlinePen;
use skrifa::{GlyphId, MetadataProvider};

use super::glyphs::{self, FACES, Glyph, GlyphLine, UNITS_PER_EM};
use super::svg::{color_attributes, escaped, number};

/// The glyphs that a document has used so far.
#[derive(Default)]
pub struct Outlines(BTreeSet<Glyph>);

impl Outlines {
    /// A group that draws a text. Screen readers still get its words.
    pub fn element(&mut self, text: &Text) -> String {
        let GlyphLine { x, baseline, glyphs } = glyphs::set(text);
        let scale = text.size / UNITS_PER_EM;
        let transform = format!("matrix({scale} 0 0 {} {} {})", -scale, number(x), number(baseline));
        let fill = color_attributes("fill", text.color);
        let mut markup = format!(r#"<g aria-label="{}" transform="{transform}"{fill}>"#, escaped(&text.content));
        for placed in glyphs.iter().filter(|placed| placed.character != ' ') {
            self.0.insert(placed.glyph);
            markup += &format!(r##"<use xlink:href="#{}" x="{:.0}"/>"##, name(placed.glyph), placed.offset);
        }
        markup + "</g>"
    }

    pub fn definitions(&self) -> String {
        let mut markup = String::from("<defs>\n");
        for &glyph in &self.0 {
            let mut path = PathData::default();
            if let Some(outline) = FACES[glyph.face].font.outline_glyphs().get(GlyphId::from(glyph.id)) {
                outline.draw(Size::new(UNITS_PER_EM), &mut path).expect("a built-in font is valid");
            }
            markup += &format!("<path id=\"{}\" d=\"{}\"/>\n", name(glyph), path.0);
        }
        markup + "</defs>\n"
    }
}

fn name(glyph: Glyph) -> String {
    format!("glyph{}-{}", glyph.face, glyph.id)
}

#[derive(Default)]
struct PathData(String);

impl OutlinePen for PathData {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0 += &format!("M{x:.0} {y:.0}");
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0 += &format!("L{x:.0} {y:.0}");
    }

    fn quad_to(&mut self, control_x: f32, control_y: f32, x: f32, y: f32) {
        self.0 += &format!("Q{control_x:.0} {control_y:.0} {x:.0} {y:.0}");
    }

    fn curve_to(&mut self, first_x: f32, first_y: f32, second_x: f32, second_y: f32, x: f32, y: f32) {
        self.0 += &format!("C{first_x:.0} {first_y:.0} {second_x:.0} {second_y:.0} {x:.0} {y:.0}");
    }

    fn close(&mut self) {
        self.0.push('Z');
    }
}
