//! Where each line of the source, and each part of a line, lies on the screen.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use egui::epaint::text;
use egui::text::CharIndex;
use egui::{Pos2, Rect};

use super::wrap::{self, Wrapped};

/// A text in rows of one height, of which only those in sight need to be laid out.
pub struct Rows {
    pub wrapped: Arc<Wrapped>,
    /// The top left corner of the text, which may be scrolled out of sight.
    pub corner: Pos2,
    pub row_height: f32,
    pub column_width: f32,
    /// The part of the screen that the panel shows the text in.
    pub visible: Rect,
    /// The glyphs of each of the [`visible_rows`](Self::visible_rows).
    pub glyphs: Vec<Arc<text::Row>>,
}

impl Rows {
    /// The rectangle of a line, across the whole panel. A line that the text lacks gets that of the nearest.
    pub fn rect(&self, line: u32) -> Rect {
        let rows = self.wrapped.rows_of(line);
        self.row_rect(rows.start).union(self.row_rect(rows.end - 1))
    }

    /// The rectangle of a line's first row, which has its number.
    pub fn first_row(&self, line: u32) -> Rect {
        self.row_rect(self.wrapped.rows_of(line).start)
    }

    /// What a line leaves empty of its last row.
    pub fn space_after(&self, line: u32) -> Rect {
        let index = self.wrapped.rows_of(line).end - 1;
        let bytes = &self.wrapped.rows[index].bytes;
        let end = bytes.start + self.wrapped.listing.text[bytes.clone()].trim_end().len();
        self.row_rect(index).with_min_x(self.x(index, end))
    }

    pub fn row_rect(&self, index: usize) -> Rect {
        let top = self.corner.y + index as f32 * self.row_height;
        Rect::from_x_y_ranges(self.visible.x_range(), top..=top + self.row_height)
    }

    /// The rectangles that some bytes of the text cover, one for each of their rows.
    pub fn rects_of(&self, bytes: &Range<usize>) -> Vec<Rect> {
        let mut rects = Vec::new();
        for index in self.wrapped.row_at(bytes.start)..=self.wrapped.row_at(bytes.end.saturating_sub(1)) {
            let row = &self.wrapped.rows[index].bytes;
            let left = self.x(index, bytes.start.max(row.start));
            // The spaces at which a line is wrapped may reach into the margin.
            let text_end = row.start + self.wrapped.listing.text[row.clone()].trim_end().len();
            let right = self.x(index, if bytes.end > row.end { text_end } else { bytes.end }).max(left);
            rects.push(self.row_rect(index).with_min_x(left).with_max_x(right));
        }
        rects
    }

    /// The left edge of a byte of a row. In a row that is out of sight, it is estimated from the columns.
    pub fn x(&self, index: usize, byte: usize) -> f32 {
        let row = &self.wrapped.rows[index];
        let before = &self.wrapped.listing.text[row.bytes.start..byte];
        let glyphs = index.checked_sub(*self.visible_rows().start()).and_then(|nth| self.glyphs.get(nth));
        let offset = match glyphs {
            Some(glyphs) => glyphs.x_offset(CharIndex(before.chars().count())),
            None => wrap::width(before) as f32 * self.column_width,
        };
        self.corner.x + row.indent as f32 * self.column_width + offset
    }

    /// The line that is nearest to a height on the screen.
    pub fn line_at(&self, y: f32) -> u32 {
        self.wrapped.rows[self.row_at(y)].line
    }

    pub fn visible_rows(&self) -> RangeInclusive<usize> {
        self.row_at(self.visible.top())..=self.row_at(self.visible.bottom())
    }

    pub fn visible_lines(&self) -> RangeInclusive<u32> {
        self.line_at(self.visible.top())..=self.line_at(self.visible.bottom())
    }

    pub fn visible_bytes(&self) -> Range<usize> {
        let rows = self.visible_rows();
        self.wrapped.rows[*rows.start()].bytes.start..self.wrapped.rows[*rows.end()].bytes.end
    }

    fn row_at(&self, y: f32) -> usize {
        (((y - self.corner.y) / self.row_height) as usize).min(self.wrapped.rows.len() - 1)
    }
}
