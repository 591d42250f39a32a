//! Shades cells by their values, so that a row shows its pattern even where its numbers do not fit.

use super::cell::Cell;

/// The shade of cells that have no other values to be compared with.
pub const NEUTRAL_SHADE: f32 = 0.3;

/// The range of some cells' values. It always includes zero, and is never empty.
#[derive(Clone, Copy)]
pub struct Scale {
    min: f64,
    max: f64,
}

impl Scale {
    pub fn of<'c>(cells: impl Iterator<Item = &'c Cell>) -> Self {
        let mut scale = Self { min: 0.0, max: f64::MIN_POSITIVE };
        for value in cells.filter_map(|cell| cell.value) {
            scale.min = scale.min.min(value);
            scale.max = scale.max.max(value);
        }
        scale
    }

    /// Where a cell's value lies in the range, from 0 to 1.
    pub fn shade(self, cell: &Cell) -> f32 {
        let Some(value) = cell.value else { return 0.0 };
        // Everything is halved first, since the difference of two finite floats can overflow.
        ((value / 2.0 - self.min / 2.0) / (self.max / 2.0 - self.min / 2.0)) as f32
    }
}
