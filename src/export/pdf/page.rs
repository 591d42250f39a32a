//! Turns the items of a figure into the operators of a PDF page.

use std::collections::{BTreeMap, BTreeSet};

use lanescope_core::figure::{Color, DASH_GAP, DASH_LENGTH, Figure, Item, Point, Rect, Stroke, Text};
use pdf_writer::{Content, Name, Str};

use crate::export::glyphs::{self, FACES, Glyph, GlyphLine, UNITS_PER_EM};

/// A Bézier curve is close to a quarter circle if its control points lie this far from the corner, in radii.
const CORNER_CONTROL: f32 = 0.4477;

pub struct Page {
    pub content: Content,
    /// The glyphs that it uses, each with its character.
    pub glyphs: BTreeMap<Glyph, char>,
    /// The alphas of its colours. Each needs a graphics state among the page's resources.
    pub opacities: BTreeSet<u8>,
}

pub fn opacity_name(alpha: u8) -> String {
    format!("A{alpha}")
}

impl Page {
    pub fn draw(figure: &Figure, scale: f32) -> Self {
        let mut page = Self { content: Content::new(), glyphs: BTreeMap::new(), opacities: BTreeSet::new() };
        // In a PDF, y runs up.
        page.content.transform([scale, 0.0, 0.0, -scale, 0.0, figure.height.ceil() * scale]);
        page.content.save_state();
        for item in &figure.items {
            page.draw_item(item);
        }
        page.content.restore_state();
        page
    }

    fn draw_item(&mut self, item: &Item) {
        match item {
            Item::Rect { rect, radius, fill, stroke } => {
                self.fill(*fill, |content| rounded_rect(content, *rect, *radius));
                if let Some(stroke) = stroke {
                    self.stroke(*stroke, |content| rounded_rect(content, *rect, *radius));
                }
            }
            Item::Blocks(blocks) => {
                for block in blocks {
                    self.fill(block.fill, |content| rounded_rect(content, block.rect, 0.0));
                }
            }
            Item::Line { points, stroke } => self.stroke(*stroke, |content| polyline(content, points)),
            Item::DashedLine { points, stroke } => {
                self.content.set_dash_pattern([DASH_LENGTH, DASH_GAP], 0.0);
                self.stroke(*stroke, |content| polyline(content, points));
                self.content.set_dash_pattern([], 0.0);
            }
            Item::Curve { points: [start, first, second, end], stroke } => self.stroke(*stroke, |content| {
                content.move_to(start[0], start[1]).cubic_to(first[0], first[1], second[0], second[1], end[0], end[1]);
            }),
            Item::Polygon { points, fill } => self.fill(*fill, |content| polyline(content, points)),
            Item::Text(text) => self.draw_text(text),
            // A clip can only be undone together with the rest of the state.
            Item::Clip(rect) => {
                self.content.restore_state().save_state();
                self.content.rect(rect.x, rect.y, rect.width, rect.height).clip_nonzero().end_path();
            }
        }
    }

    /// Sets the opacity of a colour, and returns its red, green and blue.
    fn prepare(&mut self, color: Color) -> [f32; 3] {
        self.opacities.insert(color.alpha);
        self.content.set_parameters(Name(opacity_name(color.alpha).as_bytes()));
        [color.red, color.green, color.blue].map(|channel| f32::from(channel) / f32::from(u8::MAX))
    }

    fn set_fill(&mut self, color: Color) {
        let [red, green, blue] = self.prepare(color);
        self.content.set_fill_rgb(red, green, blue);
    }

    fn fill(&mut self, color: Color, path: impl FnOnce(&mut Content)) {
        if color.alpha > 0 {
            self.set_fill(color);
            path(&mut self.content);
            self.content.fill_nonzero();
        }
    }

    fn stroke(&mut self, stroke: Stroke, path: impl FnOnce(&mut Content)) {
        let [red, green, blue] = self.prepare(stroke.color);
        self.content.set_stroke_rgb(red, green, blue).set_line_width(stroke.width);
        path(&mut self.content);
        self.content.stroke();
    }

    fn draw_text(&mut self, text: &Text) {
        let GlyphLine { x, baseline, glyphs } = glyphs::set(text);
        self.set_fill(text.color);
        self.content.begin_text();
        for run in glyphs.chunk_by(|left, right| left.glyph.face == right.glyph.face) {
            let mut ids = Vec::new();
            for placed in run {
                self.glyphs.insert(placed.glyph, placed.character);
                ids.extend(placed.glyph.id.to_be_bytes());
            }
            let start = x + run[0].offset / UNITS_PER_EM * text.size;
            self.content.set_font(Name(FACES[run[0].glyph.face].name.as_bytes()), text.size);
            self.content.set_text_matrix([1.0, 0.0, 0.0, -1.0, start, baseline]).show(Str(&ids));
        }
        self.content.end_text();
    }
}

fn polyline(content: &mut Content, points: &[Point]) {
    for (index, &[x, y]) in points.iter().enumerate() {
        if index == 0 {
            content.move_to(x, y);
        } else {
            content.line_to(x, y);
        }
    }
}

fn rounded_rect(content: &mut Content, rect: Rect, radius: f32) {
    let Rect { x: left, y: top, .. } = rect;
    let width = rect.width.max(0.0);
    let height = rect.height.max(0.0);
    let radius = radius.min(width / 2.0).min(height / 2.0);
    if radius <= 0.0 {
        content.rect(left, top, width, height);
        return;
    }
    let right = left + width;
    let bottom = top + height;
    let control = radius * CORNER_CONTROL;
    content.move_to(left + radius, top).line_to(right - radius, top);
    content.cubic_to(right - control, top, right, top + control, right, top + radius).line_to(right, bottom - radius);
    content.cubic_to(right, bottom - control, right - control, bottom, right - radius, bottom);
    content.line_to(left + radius, bottom);
    content.cubic_to(left + control, bottom, left, bottom - control, left, bottom - radius).line_to(left, top + radius);
    content.cubic_to(left, top + control, left + control, top, left + radius, top).close_path();
}
