//! A list of rows of one height in a scroll area. Only those in sight are drawn, so there can be any number.

use std::ops::Range;

use egui::{Rect, Ui, vec2};

pub struct RowList {
    area: Rect,
    count: usize,
    row_height: f32,
}

impl RowList {
    pub fn allocate(ui: &mut Ui, count: usize, row_height: f32) -> Self {
        let (_, area) = ui.allocate_space(vec2(ui.available_width(), row_height * count as f32));
        Self { area, count, row_height }
    }

    pub fn rect(&self, index: usize) -> Rect {
        let top_left = self.area.min + vec2(0.0, index as f32 * self.row_height);
        Rect::from_min_size(top_left, vec2(self.area.width(), self.row_height))
    }

    pub fn in_sight(&self, ui: &Ui) -> Range<usize> {
        let index_at = |y: f32| ((y - self.area.top()) / self.row_height) as usize;
        index_at(ui.clip_rect().top())..self.count.min(index_at(ui.clip_rect().bottom()) + 1)
    }
}
