//! The whole window as a figure. egui lays it out with no display, and its shapes become our items.

use std::sync::Arc;

use egui::epaint::ColorMode;
use egui::{Color32, FontFamily, Pos2, Shape};

use super::pose::PosedWindow;
use crate::export::Picture;
use lanescope_core::base::error::Result;
use lanescope_core::figure::{Align, Color, Figure, Font, Item, Rect, Stroke};
use lanescope_core::trace::{StepIndex, Trace};
use lanescope_core::values::lanes::Lane;

const SIZE: egui::Vec2 = egui::vec2(1400.0, 840.0);
/// egui learns the sizes of some things from the pass before.
const PASSES: usize = 4;

fn color(color: Color32) -> Color {
    Color(color.to_srgba_unmultiplied())
}

fn rect(rect: egui::Rect) -> Rect {
    Rect::new(rect.min.x, rect.min.y, rect.width(), rect.height())
}

fn path_stroke(stroke: &egui::epaint::PathStroke) -> Stroke {
    Stroke {
        width: stroke.width,
        color: if let ColorMode::Solid(solid) = stroke.color { color(solid) } else { Color::CLEAR },
    }
}

fn text_items(shape: &egui::epaint::TextShape, clip: egui::Rect, items: &mut Vec<Item>) {
    let job = &shape.galley.job;
    let mut characters = job.text.char_indices();
    for row in &shape.galley.rows {
        let section = |offset: usize| {
            job.sections
                .partition_point(|section| usize::from(section.byte_range.end) <= offset)
                .min(job.sections.len() - 1)
        };
        let glyphs: Vec<_> =
            row.glyphs.iter().zip(characters.by_ref()).map(|(glyph, (offset, _))| (glyph, section(offset))).collect();
        characters.by_ref().take(row.ends_with_newline.into()).count();
        // A tab has a width of its own, so a run of text ends there.
        for run in glyphs.chunk_by(|a, b| a.1 == b.1 && a.0.chr != '\t') {
            let format = &job.sections[run[0].1].format;
            let ink = shape.override_text_color.unwrap_or(if format.color == Color32::PLACEHOLDER {
                shape.fallback_color
            } else {
                format.color
            });
            let font = match format.font_id.family {
                FontFamily::Monospace => Font::Mono,
                FontFamily::Proportional => Font::Sans,
                FontFamily::Name(_) => Font::Bold,
            };
            let (start, middle) = (shape.pos + row.pos.to_vec2(), egui::vec2(row.size.y, -row.size.x) / 2.0);
            let (at, align) = if shape.angle == 0.0 {
                (start + egui::vec2(run[0].0.pos.x, row.size.y / 2.0), Align::Start)
            } else {
                (start + middle, Align::Upright)
            };
            let (text, color) =
                (run.iter().map(|(glyph, _)| glyph.chr).collect(), color(ink.gamma_multiply(shape.opacity_factor)));
            items.extend(clip.y_range().expand(row.size.y).contains(at.y).then_some(Item::Text {
                at: at.into(),
                align,
                text,
                font,
                size: format.font_id.size,
                color,
            }));
        }
    }
}

fn add(shape: &Shape, clip: egui::Rect, items: &mut Vec<Item>) {
    let stroke = |stroke: egui::Stroke| Stroke { width: stroke.width, color: color(stroke.color) };
    let points = |points: &[Pos2]| points.iter().map(|&point| point.into()).collect::<Vec<_>>();
    let mut boxed = |bounds, radius, fill, line: egui::Stroke| {
        items.push(Item::Rect {
            rect: rect(bounds),
            radius,
            fill: color(fill),
            stroke: (!line.is_empty()).then(|| stroke(line)),
        })
    };
    match shape {
        Shape::Rect(shape) => boxed(shape.rect, shape.corner_radius.average(), shape.fill, shape.stroke),
        Shape::Circle(circle) => {
            boxed(egui::Rect::from_pos(circle.center).expand(circle.radius), circle.radius, circle.fill, circle.stroke)
        }
        Shape::Vec(shapes) => shapes.iter().for_each(|shape| add(shape, clip, items)),
        Shape::LineSegment { points: ends, stroke: line } => {
            items.push(Item::Line { points: points(ends), stroke: stroke(*line) })
        }
        Shape::Path(path) if path.closed => {
            items.push(Item::Polygon { points: points(&path.points), fill: color(path.fill) })
        }
        Shape::Path(path) => items.push(Item::Line { points: points(&path.points), stroke: path_stroke(&path.stroke) }),
        Shape::CubicBezier(curve) => {
            items.push(Item::Curve { points: curve.points.map(Into::into), stroke: path_stroke(&curve.stroke) })
        }
        Shape::Text(text) if !text.galley.job.sections.is_empty() => text_items(text, clip, items),
        _ => {}
    }
}

/// Gives the window at a step, with its values so far along their arrows.
// RENAME screenshot
pub fn portrait(trace: Arc<Trace>, picture: &Picture) -> impl FnMut(StepIndex, Option<f32>) -> Result<Figure> {
    let mut window = None;
    move |step, travel| {
        let window = window.get_or_insert_with(|| PosedWindow::new(trace.clone(), picture));
        window.pose(step, picture.origins.map(Lane), travel);
        let mut shapes = Vec::new();
        for _ in 0..PASSES {
            shapes = window.draw(SIZE);
        }
        let (mut figure, whole) = (
            Figure { width: SIZE.x, height: SIZE.y, ..Figure::default() },
            egui::Rect::from_min_size(Pos2::ZERO, SIZE),
        );
        figure.fill(rect(whole), 0.0, window.theme().canvas);
        for run in shapes
            .chunk_by(|a, b| a.clip_rect == b.clip_rect)
            .filter(|run| run[0].clip_rect.intersect(whole).is_positive())
        {
            figure.items.push(Item::Clip(rect(run[0].clip_rect.intersect(whole))));
            run.iter().for_each(|clipped| add(&clipped.shape, clipped.clip_rect, &mut figure.items));
        }
        // Whatever is put under the window must not be cut with it.
        figure.items.push(Item::Clip(Rect::new(0.0, 0.0, SIZE.x, 4.0 * SIZE.y)));
        Ok(figure)
    }
}
