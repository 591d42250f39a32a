//! Paints a figure with egui.

use egui::epaint::{CubicBezierShape, TextShape};
use egui::{Align2, Color32, Painter, Pos2, Shape, StrokeKind, vec2};

use super::numerals::Numerals;
use super::style::{color, font};
use lanescope_core::figure::{Align, Figure, Font, Item, Point, Rect, Stroke};

/// Where a figure lies on the screen.
#[derive(Clone, Copy)]
pub struct Placement {
    pub origin: Pos2,
    pub scale: f32,
}

impl Placement {
    fn point(self, [x, y]: Point) -> Pos2 {
        self.origin + vec2(x, y) * self.scale
    }

    pub fn rect(self, rect: Rect) -> egui::Rect {
        egui::Rect::from_min_size(self.point([rect.x, rect.y]), vec2(rect.width, rect.height) * self.scale)
    }

    fn stroke(self, stroke: Stroke) -> egui::Stroke {
        egui::Stroke::new(stroke.width * self.scale, color(stroke.color))
    }
}

pub fn paint(outer: &Painter, figure: &Figure, place: Placement) {
    let (mut painter, mut numerals) = (outer.clone(), Numerals::new(outer));
    let points = |points: &[Point]| points.iter().map(|point| place.point(*point)).collect::<Vec<_>>();
    for item in &figure.items {
        let shape = match item {
            Item::Clip(rect) => {
                painter = outer.with_clip_rect(place.rect(*rect));
                continue;
            }
            Item::Rect { rect, radius, fill, stroke } => {
                let stroke = stroke.map_or(egui::Stroke::NONE, |stroke| place.stroke(stroke));
                egui::epaint::RectShape::new(
                    place.rect(*rect),
                    radius * place.scale,
                    color(*fill),
                    stroke,
                    StrokeKind::Middle,
                )
                .into()
            }
            Item::Line { points: path, stroke } => Shape::line(points(path), place.stroke(*stroke)),
            Item::Polygon { points: corners, fill } => {
                Shape::convex_polygon(points(corners), color(*fill), egui::Stroke::NONE)
            }
            Item::Curve { points, stroke } => CubicBezierShape::from_points_stroke(
                points.map(|point| place.point(point)),
                false,
                Color32::TRANSPARENT,
                place.stroke(*stroke),
            )
            .into(),
            Item::Text { at, align, text, font: family, size, color: ink } => {
                let (at, size) = (place.point(*at), size * place.scale);
                if size < 3.0 || !painter.clip_rect().expand2(vec2(text.len() as f32, 8.0) * size).contains(at) {
                    continue;
                }
                // Sizes go in halves, so that a scaled figure does not fill the atlas with fonts.
                let size = (size * 2.0).round() / 2.0;
                let number = (*family == Font::Mono).then(|| numerals.galley(text, size)).flatten();
                let galley =
                    number.unwrap_or_else(|| painter.layout_no_wrap(text.clone(), font(*family, size), color(*ink)));
                let anchor = [Align2::LEFT_CENTER, Align2::CENTER_CENTER, Align2::RIGHT_CENTER, Align2::CENTER_CENTER]
                    [*align as usize];
                match align {
                    Align::Upright => {
                        TextShape::new(at + vec2(-galley.size().y, galley.size().x) / 2.0, galley, color(*ink))
                            .with_angle(-std::f32::consts::FRAC_PI_2)
                            .into()
                    }
                    _ => Shape::galley(anchor.anchor_size(at, galley.size()).min, galley, color(*ink)),
                }
            }
        };
        painter.add(shape);
    }
}
