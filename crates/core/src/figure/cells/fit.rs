//! Chooses how the text of cells is set. As cells get narrower, it shrinks, and at last is left out.

use super::cell::Cell;
use crate::figure::text::NORMAL_SIZE;

/// The distance between the lines of a cell with several scalars.
pub const LINE_HEIGHT: f32 = 13.5;

/// The smallest font size of horizontal text.
pub(super) const MIN_SIZE: f32 = 8.5;
/// Stands in for the width of the text, at font size 1, where no cell has any.
const MIN_UNIT_WIDTH: f32 = 0.1;

/// A cell that is wider than this can afford the larger padding.
const NARROW_CELL_WIDTH: f32 = 24.0;
/// The padding of horizontal text, on both sides together.
pub(super) const SIDE_PADDING: f32 = 5.0;
const NARROW_SIDE_PADDING: f32 = 1.0;
/// The padding above and below horizontal text, together.
const LINE_PADDING: f32 = 6.0;

/// How the text of a row's cells is set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fit {
    /// Each scalar has a line of its own, at this font size.
    Horizontal { size: f32 },
    /// Every lane has the same value, which is written once across the row.
    Once,
    /// There is no space for text, so only the colours show the values.
    NoText,
}

impl Fit {
    /// The most readable way in which the text of all these cells fits. It is never [`Fit::Once`], which only a row can
    /// choose.
    pub fn of<'c>(cells: impl Iterator<Item = &'c Cell>, cell_width: f32) -> Self {
        let unit_width = cells.map(|cell| cell.text_width(1.0)).fold(MIN_UNIT_WIDTH, f32::max);
        let padding = if cell_width > NARROW_CELL_WIDTH { SIDE_PADDING } else { NARROW_SIDE_PADDING };
        let size = ((cell_width - padding) / unit_width).min(NORMAL_SIZE);
        // Text that is about to be left out first gives up its padding.
        if (cell_width - NARROW_SIDE_PADDING) / unit_width >= MIN_SIZE {
            return Self::Horizontal { size: floor_to_half(size.max(MIN_SIZE)) };
        }
        Self::NoText
    }

    /// The height, in whole points, of a row that holds the text of all these cells.
    pub fn row_height<'c>(self, cells: impl Iterator<Item = &'c Cell>, min_height: f32) -> f32 {
        cells.map(|cell| self.cell_height(cell)).fold(min_height, f32::max).round()
    }

    fn cell_height(self, cell: &Cell) -> f32 {
        match self {
            Self::Horizontal { .. } => cell.lines.len() as f32 * LINE_HEIGHT + LINE_PADDING,
            Self::Once | Self::NoText => 0.0,
        }
    }
}

fn floor_to_half(size: f32) -> f32 {
    (size * 2.0).floor() / 2.0
}
