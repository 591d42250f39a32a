//! The fixed columns of the lanes, which Flow and the variables share.

use super::{Align, Figure, Font, Hit, Rect, SMALL, Scene};
use crate::values::lanes::Lane;

pub const MARGIN: f32 = 16.0;
pub const HEADER: f32 = 26.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// Where the first column starts. Labels stand before it.
    pub left: f32,
    pub pitch: f32,
    pub first: u32,
    pub count: u32,
}

impl Grid {
    /// The columns fill `width`, and are then widened by `zoom`.
    pub fn fit(width: f32, count: u32, zoom: f32) -> Self {
        let least = if count > 8 { 130.0 } else { 180.0 };
        let left = (width * if count > 16 { 0.215 } else { 0.24 }).clamp(least, 250.0).round();
        Self {
            left,
            pitch: (((width - left - MARGIN) / count as f32).min(96.0) * zoom).clamp(2.0, 200.0),
            first: 0,
            count,
        }
    }

    pub fn lanes(&self) -> impl Iterator<Item = Lane> + Clone + use<> {
        (self.first..self.first + self.count).map(Lane)
    }

    pub fn shows(&self, lane: Lane) -> bool {
        (self.first..self.first + self.count).contains(&lane.0)
    }

    pub fn width(&self) -> f32 {
        self.left + self.pitch * self.count as f32 + MARGIN
    }

    /// The middle of a lane's column. Lanes that are not shown lie just outside.
    pub fn x(&self, lane: Lane) -> f32 {
        self.left + self.pitch * (lane.0 as f32 - self.first as f32 + 0.5).clamp(0.0, self.count as f32)
    }

    pub fn cell_width(&self) -> f32 {
        // Gaps of less than a pixel would come and go, and look like groups.
        self.pitch - if self.pitch < 5.0 { 0.0 } else { (self.pitch * 0.1).clamp(1.0, 6.0) }
    }

    pub fn cell(&self, lane: Lane, y: f32, height: f32) -> Rect {
        Rect::new(self.x(lane) - self.cell_width() / 2.0, y, self.cell_width(), height)
    }

    /// Lane numbers over faint bands that run down `height`.
    pub(super) fn backdrop(&self, scene: &Scene, height: f32, numbered: bool) -> Figure {
        let (theme, mut figure) = (scene.theme, Figure { width: self.width(), height, ..Figure::default() });
        let every = [1, 2, 4, 8, 16, 32]
            .into_iter()
            .find(|every| *every as f32 * self.pitch >= if self.count > 100 { 25.0 } else { 17.0 })
            .unwrap_or(64);
        let band = every.max(4);
        for lane in self.lanes() {
            let (column, hovered) =
                (Rect::new(self.x(lane) - self.pitch / 2.0, 0.0, self.pitch, height), scene.hovered == Some(lane));
            if numbered && lane.0 % (2 * band) == band {
                figure.fill(
                    Rect { width: self.pitch * band.min(self.first + self.count - lane.0) as f32, ..column },
                    0.0,
                    theme.band,
                );
            }
            if hovered {
                figure.fill(column, 0.0, theme.accent.faded(0.12));
            }
            if numbered && lane.0 % every == 0 {
                figure.text(
                    [self.x(lane), HEADER / 2.0],
                    Align::Middle,
                    lane.to_string(),
                    (Font::Mono, SMALL),
                    if hovered { theme.text } else { theme.text_dim },
                );
            }
            figure.targets.push((column, Hit::Lane(lane)));
        }
        if numbered {
            figure.text([self.left - 12.0, HEADER / 2.0], Align::End, "lane", (Font::Sans, SMALL), theme.text_dim);
        }
        figure
    }
}
