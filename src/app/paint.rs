//! Paints a figure with egui.

use egui::epaint::{CubicBezierShape, RectShape, TextShape};
use egui::{Align2, Color32, Mesh, Painter, Pos2, Shape, StrokeKind, vec2};
use lanescope_core::figure::{Align, DASH_GAP, DASH_LENGTH, Figure, Font, Item, Point, Rect, Stroke, Text};

use super::numerals::Numerals;
use super::style::{color, font};

/// Text that would be smaller than this is left out, as in a thumbnail.
const MIN_FONT_SIZE: f32 = 3.0;
/// How far a text can reach above or below its anchor, in font sizes.
const MAX_VERTICAL_REACH: f32 = 1.0;

/// Where a figure lies on the screen.
#[derive(Clone, Copy)]
pub struct Placement {
    /// The position of the figure's top left corner.
    pub origin: Pos2,
    pub scale: f32,
}

impl Placement {
    fn point(self, [x, y]: Point) -> Pos2 {
        self.origin + vec2(x, y) * self.scale
    }

    fn points(self, points: &[Point]) -> Vec<Pos2> {
        points.iter().map(|&point| self.point(point)).collect()
    }

    pub fn rect(self, rect: Rect) -> egui::Rect {
        egui::Rect::from_min_size(self.point([rect.x, rect.y]), vec2(rect.width, rect.height) * self.scale)
    }

    fn stroke(self, stroke: Stroke) -> egui::Stroke {
        egui::Stroke::new(stroke.width * self.scale, color(stroke.color))
    }
}

pub fn paint(outer: &Painter, figure: &Figure, place: Placement) {
    let mut painter = outer.clone();
    let mut numerals = Numerals::new(outer);
    // Each call of the painter takes egui's lock, so shapes are handed over in batches.
    let mut shapes: Vec<Shape> = Vec::with_capacity(figure.items.len());
    for item in &figure.items {
        match item {
            Item::Clip(rect) => {
                painter.extend(shapes.drain(..));
                painter = outer.with_clip_rect(place.rect(*rect));
            }
            Item::Rect { rect, radius, fill, stroke } => {
                let stroke = stroke.map_or(egui::Stroke::NONE, |stroke| place.stroke(stroke));
                let radius = radius * place.scale;
                shapes.push(RectShape::new(place.rect(*rect), radius, color(*fill), stroke, StrokeKind::Middle).into());
            }
            Item::Blocks(blocks) => {
                let mut mesh = Mesh::default();
                for block in blocks {
                    mesh.add_colored_rect(place.rect(block.rect), color(block.fill));
                }
                shapes.push(mesh.into());
            }
            Item::Line { points, stroke } if points.len() == 2 => {
                shapes
                    .push(Shape::line_segment([place.point(points[0]), place.point(points[1])], place.stroke(*stroke)));
            }
            Item::Line { points, stroke } => {
                shapes.push(Shape::line(place.points(points), place.stroke(*stroke)));
            }
            Item::DashedLine { points, stroke } => {
                // The dashes keep their size in a scaled figure, so a thumbnail does not get countless tiny ones.
                shapes.extend(Shape::dashed_line(&place.points(points), place.stroke(*stroke), DASH_LENGTH, DASH_GAP));
            }
            Item::Polygon { points, fill } => {
                shapes.push(Shape::convex_polygon(place.points(points), color(*fill), egui::Stroke::NONE));
            }
            Item::Curve { points, stroke } => {
                let points = points.map(|point| place.point(point));
                let stroke = place.stroke(*stroke);
                shapes.push(CubicBezierShape::from_points_stroke(points, false, Color32::TRANSPARENT, stroke).into());
            }
            Item::Text(text) => shapes.extend(text_shape(&painter, &mut numerals, text, place)),
        }
    }
    painter.extend(shapes);
}

fn text_shape(painter: &Painter, numerals: &mut Numerals, text: &Text, place: Placement) -> Option<Shape> {
    let anchor = place.point(text.anchor);
    let size = text.size * place.scale;

    // Laying text out is the slow part of painting, so text that cannot be seen is skipped first.
    let reach = vec2(text.content.len() as f32, MAX_VERTICAL_REACH) * size;
    if size < MIN_FONT_SIZE || !painter.clip_rect().expand2(reach).contains(anchor) {
        return None;
    }

    // Sizes are rounded to halves, so that scaled figures do not fill the font atlas with ever new sizes.
    let size = (size * 2.0).round() / 2.0;
    let color = color(text.color);
    let galley = if text.font == Font::Mono
        && let Some(number) = numerals.galley(&text.content, size)
    {
        number
    } else {
        painter.layout_no_wrap(text.content.clone(), font(text.font, size), color)
    };

    let extent = galley.size();
    let top_left = match text.align {
        Align::Start => Align2::LEFT_CENTER.anchor_size(anchor, extent).min,
        Align::Middle => Align2::CENTER_CENTER.anchor_size(anchor, extent).min,
        Align::End => Align2::RIGHT_CENTER.anchor_size(anchor, extent).min,
    };
    Some(TextShape::new(top_left, galley, color).into())
}
