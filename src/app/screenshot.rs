//! Draws the whole window as a figure. egui lays the window out with no display, and its shapes become the figure's items.

use std::sync::Arc;

use egui::epaint::text::{Glyph, PlacedRow};
use egui::epaint::{ClippedShape, ColorMode, PathStroke, TextShape, Vertex};
use egui::text::LayoutJob;
use egui::{Color32, FontFamily, Mesh, Pos2, Shape, vec2};
use lanescope_core::base::error::Result;
use lanescope_core::figure::{Align, Block, Color, Figure, Font, Item, Point, Rect, Stroke, Text};
use lanescope_core::trace::{StepIndex, Trace};
use lanescope_core::values::lanes::Lane;

use super::pose::PosedWindow;
use crate::export::Picture;

const DEFAULT_SIZE: egui::Vec2 = vec2(1400.0, 840.0);
/// egui learns the sizes of some things from the pass before, so the layout takes a few passes to settle.
const LAYOUT_PASSES: usize = 4;
/// The last clip rectangle is this many windows high, which leaves space for a legend and a caption under the window.
const FINAL_CLIP_HEIGHT: f32 = 4.0;

/// Returns a [`DrawWindow`](crate::export::DrawWindow) for a trace. The window is only set up when it is first drawn.
pub fn screenshot(trace: Arc<Trace>, picture: &Picture) -> impl FnMut(StepIndex, Option<f32>) -> Result<Figure> {
    let size = picture.style.size.map_or(DEFAULT_SIZE, |size| vec2(size.width.into(), size.height.into()));
    let mut window = None;
    move |step, travel| {
        let window = window.get_or_insert_with(|| PosedWindow::new(trace.clone(), picture));
        window.pose(step, picture.origins.map(Lane), travel);
        for _ in 1..LAYOUT_PASSES {
            window.draw(size);
        }
        Ok(to_figure(&window.draw(size), size, window.theme().canvas))
    }
}

fn to_figure(shapes: &[ClippedShape], size: egui::Vec2, background: Color) -> Figure {
    let screen = egui::Rect::from_min_size(Pos2::ZERO, size);
    let mut figure = Figure::new(size.x, size.y);
    figure.fill(to_rect(screen), 0.0, background);

    for group in shapes.chunk_by(|left, right| left.clip_rect == right.clip_rect) {
        let clip = group[0].clip_rect;
        let visible = clip.intersect(screen);
        if visible.is_positive() {
            figure.items.push(Item::Clip(to_rect(visible)));
            for clipped in group {
                push_shape(&mut figure.items, &clipped.shape, clip);
            }
        }
    }
    figure.items.push(Item::Clip(Rect::new(0.0, 0.0, size.x, FINAL_CLIP_HEIGHT * size.y)));
    figure
}

/// Adds the items of a shape. Those that a figure has no item for, such as gradients, are left out.
fn push_shape(items: &mut Vec<Item>, shape: &Shape, clip: egui::Rect) {
    match shape {
        Shape::Vec(shapes) => {
            for shape in shapes {
                push_shape(items, shape, clip);
            }
        }
        Shape::Rect(rect) => items.push(rect_item(rect.rect, rect.corner_radius.average(), rect.fill, rect.stroke)),
        Shape::Mesh(mesh) => items.extend(to_blocks(mesh).map(Item::Blocks)),
        Shape::Circle(circle) => {
            let bounds = egui::Rect::from_pos(circle.center).expand(circle.radius);
            items.push(rect_item(bounds, circle.radius, circle.fill, circle.stroke));
        }
        Shape::LineSegment { points, stroke } => {
            items.push(Item::Line { points: to_points(points), stroke: to_stroke(*stroke) });
        }
        Shape::Path(path) if path.closed => {
            items.push(Item::Polygon { points: to_points(&path.points), fill: to_color(path.fill) });
            if !path.stroke.is_empty() {
                let mut outline = to_points(&path.points);
                outline.extend(outline.first().copied());
                items.push(Item::Line { points: outline, stroke: to_solid_stroke(&path.stroke) });
            }
        }
        Shape::Path(path) => {
            items.push(Item::Line { points: to_points(&path.points), stroke: to_solid_stroke(&path.stroke) });
        }
        Shape::CubicBezier(curve) => {
            items.push(Item::Curve { points: curve.points.map(Into::into), stroke: to_solid_stroke(&curve.stroke) });
        }
        Shape::Text(text) if !text.galley.job.sections.is_empty() => push_text(items, text, clip),
        _ => {}
    }
}

/// The blocks that a mesh was made of. Any other mesh, such as an image or a gradient, gives `None`.
fn to_blocks(mesh: &Mesh) -> Option<Vec<Block>> {
    let (quads, []) = mesh.vertices.as_chunks() else { return None };
    let block = |&[top_left, _, _, bottom_right]: &[Vertex; 4]| {
        let is_plain = top_left.color == bottom_right.color && top_left.uv == bottom_right.uv;
        let rect = to_rect(egui::Rect::from_min_max(top_left.pos, bottom_right.pos));
        is_plain.then_some(Block { rect, fill: to_color(top_left.color) })
    };
    quads.iter().map(block).collect()
}

fn rect_item(rect: egui::Rect, radius: f32, fill: Color32, stroke: egui::Stroke) -> Item {
    let stroke = if stroke.is_empty() { None } else { Some(to_stroke(stroke)) };
    Item::Rect { rect: to_rect(rect), radius, fill: to_color(fill), stroke }
}

/// A glyph, with the index of the section of the layout job that gives it its font and colour.
struct StyledGlyph<'g> {
    glyph: &'g Glyph,
    section: usize,
}

/// Adds a text item for each *run*, which is a stretch of one row that has one font and one colour.
fn push_text(items: &mut Vec<Item>, shape: &TextShape, clip: egui::Rect) {
    let job = &shape.galley.job;
    // A glyph does not tell its place in the text. But each character has one glyph, except a newline, which has none.
    let mut byte_offsets = job.text.char_indices().map(|(offset, _)| offset);

    for row in &shape.galley.rows {
        let mut glyphs = Vec::new();
        for (glyph, offset) in row.glyphs.iter().zip(&mut byte_offsets) {
            glyphs.push(StyledGlyph { glyph, section: section_at(job, offset) });
        }
        if row.ends_with_newline {
            byte_offsets.next();
        }

        // A tab has a width of its own, so a run ends after it.
        for run in glyphs.chunk_by(|left, right| left.section == right.section && left.glyph.chr != '\t') {
            let text = run_text(shape, row, run);
            // Rows that are scrolled out of view would only make the file larger.
            let [_, y] = text.anchor;
            if clip.y_range().expand(row.size.y).contains(y) {
                items.push(Item::Text(text));
            }
        }
    }
}

fn section_at(job: &LayoutJob, byte_offset: usize) -> usize {
    let earlier = job.sections.partition_point(|section| usize::from(section.byte_range.end) <= byte_offset);
    earlier.min(job.sections.len() - 1)
}

fn run_text(shape: &TextShape, row: &PlacedRow, run: &[StyledGlyph]) -> Text {
    let format = &shape.galley.job.sections[run[0].section].format;
    let color = match shape.override_text_color {
        Some(color) => color,
        None if format.color == Color32::PLACEHOLDER => shape.fallback_color,
        None => format.color,
    };

    let row_start = shape.pos + row.pos.to_vec2();
    let to_anchor = vec2(run[0].glyph.pos.x, row.size.y / 2.0);

    Text {
        content: run.iter().map(|styled| styled.glyph.chr).collect(),
        anchor: (row_start + to_anchor).into(),
        align: Align::Start,
        font: to_font(&format.font_id.family),
        size: format.font_id.size,
        color: to_color(color.gamma_multiply(shape.opacity_factor)),
    }
}

fn to_font(family: &FontFamily) -> Font {
    match family {
        FontFamily::Monospace => Font::Mono,
        FontFamily::Proportional => Font::Sans,
        FontFamily::Name(_) => Font::Bold,
    }
}

fn to_color(color: Color32) -> Color {
    let [red, green, blue, alpha] = color.to_srgba_unmultiplied();
    Color { red, green, blue, alpha }
}

fn to_rect(rect: egui::Rect) -> Rect {
    Rect::new(rect.min.x, rect.min.y, rect.width(), rect.height())
}

fn to_points(points: &[Pos2]) -> Vec<Point> {
    points.iter().map(|&point| point.into()).collect()
}

fn to_stroke(stroke: egui::Stroke) -> Stroke {
    Stroke { width: stroke.width, color: to_color(stroke.color) }
}

/// A figure has no gradients, so a stroke whose colour varies becomes invisible.
fn to_solid_stroke(stroke: &PathStroke) -> Stroke {
    let color = if let ColorMode::Solid(color) = stroke.color { to_color(color) } else { Color::CLEAR };
    Stroke { width: stroke.width, color }
}
