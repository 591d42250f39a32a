//! The links of a shuffle: an arrow to each lane from the lane that it read.

use super::area::{LinkArea, MIN_HEIGHT};
use crate::figure::cells::brief;
use crate::figure::drawing::{Figure, Stroke};
use crate::figure::geometry::{Curve, Point, Rect, point_on};
use crate::figure::grid::Grid;
use crate::figure::text::{Align, TextStyle, text_width};
use crate::kernel::Role;
use crate::trace::Step;
use crate::values::lanes::Lane;

/// The height grows by this much with the square root of the longest arrow's width, so that arrows do not lie flat.
const HEIGHT_PER_ROOT_WIDTH: f32 = 1.7;
const MAX_HEIGHT: f32 = 96.0;

// The badges that carry values along the arrows in an animation.
const BADGE_TEXT_SIZE: f32 = 10.0;
const BADGE_HEIGHT: f32 = 15.0;
const BADGE_RADIUS: f32 = 5.0;
/// The space around a badge's text, on both sides together.
const BADGE_PADDING: f32 = 8.0;
/// A badge has its number only if a column is this much wider than the number. Otherwise it is a dot.
const MIN_SPARE_WIDTH: f32 = 4.0;
const DOT_SIZE: f32 = 5.0;

/// An arrow that has been drawn.
struct Arrow {
    source: Lane,
    curve: Curve,
}

pub fn height(step: &Step, grid: &Grid) -> f32 {
    let mut longest: f32 = 0.0;
    for lane in step.active.lanes() {
        if let Some(source) = step.source_lane(lane) {
            longest = longest.max((grid.x(source) - grid.x(lane)).abs());
        }
    }
    (MIN_HEIGHT + longest.sqrt() * HEIGHT_PER_ROOT_WIDTH).min(MAX_HEIGHT).round()
}

pub fn draw(figure: &mut Figure, area: &LinkArea) {
    let scene = area.scene;
    let grid = &scene.grid;

    // The arrows that stand out come last, so that they lie on top.
    let mut lanes: Vec<Lane> = area.shown(area.step.active).collect();
    lanes.sort_by_key(|&lane| area.stands_out(lane));

    let mut arrows = Vec::new();
    for lane in lanes {
        // A lane that read an inactive or missing lane gets no arrow.
        let Some(source) = area.step.source_lane(lane) else { continue };
        let stroke = if area.stands_out(lane) { Stroke::lit_arrow(scene.theme) } else { area.stroke_from(source) };
        let curve = figure.arrow([grid.x(source), area.top], [grid.x(lane), area.bottom], grid.pitch, stroke);
        arrows.push(Arrow { source, curve });
    }

    if area.is_current
        && let Some(travel) = scene.travel
    {
        for arrow in arrows {
            draw_badge(figure, area, arrow.source, point_on(arrow.curve, travel));
        }
    }
}

/// Draws the operand of the lane `source` on its way.
fn draw_badge(figure: &mut Figure, area: &LinkArea, source: Lane, center: Point) {
    let theme = area.scene.theme;
    let Some(text) = badge_text(area, source) else {
        figure.fill(Rect::centered_on(center, DOT_SIZE, DOT_SIZE), BADGE_RADIUS, theme.accent);
        return;
    };
    let width = text_width(&text, BADGE_TEXT_SIZE) + BADGE_PADDING;
    figure.fill(Rect::centered_on(center, width, BADGE_HEIGHT), BADGE_RADIUS, theme.accent);
    figure.text(center, Align::Middle, text, TextStyle::mono(BADGE_TEXT_SIZE, theme.canvas));
}

/// The first scalar of a lane's operand, if it fits a badge.
fn badge_text(area: &LinkArea, source: Lane) -> Option<String> {
    let scalar = *area.step.values(Role::Operand, source).first()?;
    let text = brief(scalar, area.scene.options.base);
    let fits = text_width(&text, BADGE_TEXT_SIZE) + MIN_SPARE_WIDTH < area.scene.grid.pitch;
    fits.then_some(text)
}
