//! Dashed lines and outlines.

use std::f32::consts::FRAC_PI_2;

use super::drawing::Stroke;
use super::geometry::{Point, Rect};
use super::theme::Color;

pub const DASH_LENGTH: f32 = 4.0;
pub const DASH_GAP: f32 = 3.0;

/// A rounded corner of a dashed outline is made of this many straight lines.
const CORNER_SEGMENTS: u8 = 3;

/// A stroke that is either solid or dashed. A plain [`Stroke`] converts to a solid pen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pen {
    pub stroke: Stroke,
    pub is_dashed: bool,
}

impl From<Stroke> for Pen {
    fn from(stroke: Stroke) -> Self {
        Self { stroke, is_dashed: false }
    }
}

impl Stroke {
    /// A dashed hairline, for a line or an outline.
    pub fn dashed(color: Color) -> Pen {
        Pen { stroke: Self::hairline(color), is_dashed: true }
    }
}

/// The way round a rectangle with rounded corners, clockwise and back to its start.
pub(super) fn way_round(rect: Rect, radius: f32) -> Vec<Point> {
    let radius = radius.min(rect.width / 2.0).min(rect.height / 2.0);
    let Rect { x, y, width, height } = rect.grown(-radius);
    let corner_centers = [[x + width, y + height], [x, y + height], [x, y], [x + width, y]];

    let mut points = Vec::new();
    for (corner, [center_x, center_y]) in corner_centers.into_iter().enumerate() {
        for segment in 0..=CORNER_SEGMENTS {
            let angle = (corner as f32 + f32::from(segment) / f32::from(CORNER_SEGMENTS)) * FRAC_PI_2;
            points.push([center_x + radius * angle.cos(), center_y + radius * angle.sin()]);
        }
    }
    points.push(points[0]);
    points.dedup();
    points
}
