//! Where each line of the source lies on the screen.

use std::ops::RangeInclusive;
use std::sync::Arc;

use egui::{Galley, Pos2, Rect};

/// A text that has been laid out. It is never wrapped, so line 1 is row 0, and so on.
pub struct Rows {
    pub galley: Arc<Galley>,
    /// The top left corner of the text, which may be scrolled out of sight.
    pub corner: Pos2,
    /// The part of the screen that the panel shows the text in.
    pub visible: Rect,
}

impl Rows {
    /// The rectangle of a line, across the whole panel. A line that the text lacks gets that of the nearest.
    pub fn rect(&self, line: u32) -> Rect {
        let index = (line as usize).saturating_sub(1).min(self.last_index());
        let row = self.galley.rows[index].rect().translate(self.corner.to_vec2());
        Rect::from_x_y_ranges(self.visible.x_range(), row.y_range())
    }

    /// The line that is nearest to a height on the screen.
    pub fn line_at(&self, y: f32) -> u32 {
        let rows_above = self.galley.rows.partition_point(|row| self.corner.y + row.rect().bottom() < y);
        rows_above.min(self.last_index()) as u32 + 1
    }

    pub fn visible_lines(&self) -> RangeInclusive<u32> {
        self.line_at(self.visible.top())..=self.line_at(self.visible.bottom())
    }

    fn last_index(&self) -> usize {
        self.galley.rows.len().saturating_sub(1)
    }
}
