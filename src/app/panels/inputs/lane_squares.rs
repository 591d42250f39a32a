//! Where the squares of a strip of lanes lie, and which of them the pointer crosses.

use egui::{Pos2, Rect, Vec2, vec2};
use lanescope_core::values::lanes::Lane;

const MAX_COLUMNS: u32 = 16;
const MAX_SQUARE_SIZE: Vec2 = vec2(26.0, 22.0);

/// The squares fill rows from the top left.
#[derive(Clone, Copy)]
pub struct Squares {
    pub corner: Pos2,
    size: Vec2,
    pub columns: u32,
    pub count: u32,
}

impl Squares {
    /// Fits `count` squares into a width.
    pub fn new(corner: Pos2, width: f32, count: u32) -> Self {
        let columns = count.min(MAX_COLUMNS);
        let side = (width / columns as f32).floor().max(1.0);
        Self { corner, size: Vec2::splat(side).min(MAX_SQUARE_SIZE), columns, count }
    }

    pub fn bounds(&self) -> Rect {
        Rect::from_min_size(
            self.corner,
            self.size * vec2(self.columns as f32, self.count.div_ceil(self.columns) as f32),
        )
    }

    pub fn rect(&self, Lane(lane): Lane) -> Rect {
        let column_and_row = vec2((lane % self.columns) as f32, (lane / self.columns) as f32);
        Rect::from_min_size(self.corner + column_and_row * self.size, self.size)
    }

    /// The lane under a point. Outside the strip it is the nearest one, so a drag may stray or overshoot.
    pub fn lane_near(&self, point: Pos2) -> Lane {
        let place = (point - self.corner) / self.size;
        let column = (place.x as u32).min(self.columns - 1);
        let row = (place.y as u32).min((self.count - 1) / self.columns);
        Lane((row * self.columns + column).min(self.count - 1))
    }

    /// The lanes along a straight move of the pointer, in order. The system reports a fast move as one long jump.
    pub fn lanes_between(&self, from: Pos2, to: Pos2) -> Vec<Lane> {
        let points = from.distance(to).ceil().max(1.0) as u32;
        let along = (0..=points).map(|point| from.lerp(to, point as f32 / points as f32));
        let mut lanes: Vec<Lane> = along.map(|point| self.lane_near(point)).collect();
        lanes.dedup();
        lanes
    }
}
