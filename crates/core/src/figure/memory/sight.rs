//! The part of a table whose numbers are in sight, and how it scrolls.
//!
//! A table is drawn as *lines*. Each row of elements has a line for each field. Scrolling goes by whole lines and
//! columns, so it stays exact in a table that is millions of lines long.

use std::ops::Range;

use super::table::Slot;
use crate::figure::drawing::Figure;
use crate::figure::geometry::{Point, Rect};
use crate::figure::theme::Theme;

/// The space that a scroll bar takes beside the cells.
pub const BAR_SPACE: f32 = 12.0;
/// The space between the edges of that and the bar.
const BAR_INSET: f32 = 3.5;
const BAR_RADIUS: f32 = 2.5;
const MIN_THUMB_LENGTH: f32 = 16.0;

/// The columns or the lines that are in sight.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub shown: Range<usize>,
    pub total: usize,
    /// The distance from one to the next.
    pub pitch: f32,
}

impl Stretch {
    /// Up to `count` of them, from `first` or from as near to it as they can all be shown.
    pub(super) fn new(first: usize, count: usize, total: usize, pitch: f32) -> Self {
        let count = count.clamp(1, total);
        let first = first.min(total - count);
        Self { shown: first..first + count, total, pitch }
    }

    pub fn scrolls(&self) -> bool {
        self.shown.len() < self.total
    }

    /// The length of those in sight.
    pub(super) fn length(&self) -> f32 {
        self.shown.len() as f32 * self.pitch
    }

    fn last_start(&self) -> usize {
        self.total - self.shown.len()
    }

    fn moved(&self, distance: isize) -> usize {
        self.shown.start.saturating_add_signed(distance).min(self.last_start())
    }

    /// Where the thumb of the scroll bar starts and ends.
    fn thumb(&self) -> Range<f32> {
        let length = (self.length() * self.shown.len() as f32 / self.total as f32).max(MIN_THUMB_LENGTH);
        let start = (self.length() - length) * self.shown.start as f32 / self.last_start() as f32;
        start..start + length
    }

    /// The first in sight once the middle of the thumb is this far along its bar.
    fn dragged(&self, position: f32) -> usize {
        let thumb = self.thumb();
        let length = thumb.end - thumb.start;
        let fraction = ((position - length / 2.0) / (self.length() - length)).clamp(0.0, 1.0);
        (f64::from(fraction) * self.last_start() as f64).round() as usize
    }
}

#[derive(Clone, Debug)]
pub struct Sight {
    /// The name of the table.
    pub table: String,
    /// The top left corner of the cells in the figure.
    pub(super) origin: Point,
    pub across: Stretch,
    pub down: Stretch,
    /// The number of lines that each row has.
    pub(super) fields: usize,
}

impl Sight {
    pub fn scrolls(&self) -> bool {
        self.across.scrolls() || self.down.scrolls()
    }

    /// The area of the cells in the figure.
    pub fn area(&self) -> Rect {
        let [x, y] = self.origin;
        Rect::new(x, y, self.across.length(), self.down.length())
    }

    /// The scalar in a column and a line. In the last row, it may lie past the end of the table.
    pub(super) fn slot(&self, column: usize, line: usize) -> Slot {
        Slot { element: line / self.fields * self.across.total + column, field: line % self.fields }
    }

    /// The elements at the top left and at the bottom right.
    pub(super) fn corner_elements(&self) -> [usize; 2] {
        [self.corner().element, self.slot(self.across.shown.end - 1, self.down.shown.end - 1).element]
    }

    /// The scalar in the top left corner, as [`Options::corners`](super::Options::corners) keeps it.
    pub fn corner(&self) -> Slot {
        self.scrolled(0, 0)
    }

    /// The corner after scrolling by some columns and lines.
    pub fn scrolled(&self, columns: isize, lines: isize) -> Slot {
        self.slot(self.across.moved(columns), self.down.moved(lines))
    }

    /// The area of the scroll bar under the cells, if there is one.
    pub fn horizontal_bar(&self) -> Option<Rect> {
        let area = self.area();
        self.across.scrolls().then_some(Rect { y: area.y + area.height, height: BAR_SPACE, ..area })
    }

    /// The area of the scroll bar beside the cells, if there is one.
    pub fn vertical_bar(&self) -> Option<Rect> {
        let area = self.area();
        self.down.scrolls().then_some(Rect { x: area.right(), width: BAR_SPACE, ..area })
    }

    /// The corner after the horizontal bar is dragged to an x of the figure.
    pub fn dragged_across(&self, x: f32) -> Slot {
        self.slot(self.across.dragged(x - self.area().x), self.down.shown.start)
    }

    /// The corner after the vertical bar is dragged to a y of the figure.
    pub fn dragged_down(&self, y: f32) -> Slot {
        self.slot(self.across.shown.start, self.down.dragged(y - self.area().y))
    }

    pub(super) fn draw_bars(&self, figure: &mut Figure, theme: &Theme) {
        let mut draw = |bar: Rect, thumb: Rect| {
            figure.fill(bar.grown(-BAR_INSET), BAR_RADIUS, theme.control);
            figure.fill(thumb.grown(-BAR_INSET), BAR_RADIUS, theme.arrow);
        };
        if let Some(bar) = self.horizontal_bar() {
            let thumb = self.across.thumb();
            draw(bar, Rect { x: bar.x + thumb.start, width: thumb.end - thumb.start, ..bar });
        }
        if let Some(bar) = self.vertical_bar() {
            let thumb = self.down.thumb();
            draw(bar, Rect { y: bar.y + thumb.start, height: thumb.end - thumb.start, ..bar });
        }
    }
}
