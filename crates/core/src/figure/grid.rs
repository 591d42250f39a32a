//! Equally spaced columns. Flow and the table of variables share one grid, so that a lane keeps its place in both.

use std::ops::Range;

use super::drawing::MARGIN;
use super::geometry::Rect;
use crate::values::lanes::Lane;

/// A few columns do not spread farther apart than this to fill a width.
const MAX_FITTED_PITCH: f32 = 96.0;
const MIN_ZOOMED_PITCH: f32 = 2.0;
const MAX_ZOOMED_PITCH: f32 = 200.0;

/// Below this pitch, cells touch. Gaps of less than a pixel would come and go, and look like groups.
const MIN_PITCH_WITH_GAP: f32 = 5.0;
const GAP_PER_PITCH: f32 = 0.1;
const MIN_GAP: f32 = 1.0;
const MAX_GAP: f32 = 6.0;

/// The columns numbered `first..first + count`. They usually stand for lanes, and sometimes for the elements of an array.
///
/// ```text
/// |<--- left --->|<- pitch ->|<- pitch ->|<- MARGIN ->|
///   label          [ first ]   [first+1]
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// The x at which the first column starts. The labels of rows stand before it.
    pub left: f32,
    /// The distance from one column to the next.
    pub pitch: f32,
    pub first: u32,
    pub count: u32,
}

impl Grid {
    /// The most space that the labels of rows get at the cost of the columns.
    pub const MAX_LABEL_WIDTH: f32 = 250.0;

    /// Columns for the lanes `0..count`, which fill `width` together with their labels, and are then widened by `zoom`.
    pub fn fit(width: f32, count: u32, zoom: f32) -> Self {
        let left = label_width(width, count);
        let fitted = Self::filling(left, width, 0..count).with_max_pitch(MAX_FITTED_PITCH);
        Self { pitch: (fitted.pitch * zoom).clamp(MIN_ZOOMED_PITCH, MAX_ZOOMED_PITCH), ..fitted }
    }

    /// Columns that reach from `left` to the right margin of a figure that is `width` wide.
    pub(super) fn filling(left: f32, width: f32, columns: Range<u32>) -> Self {
        let count = columns.len() as u32;
        let pitch = Self::space_for_columns(left, width) / count.max(1) as f32;
        Self { left, pitch, first: columns.start, count }
    }

    /// The distance from `left` to the right margin of a figure that is `width` wide.
    pub(super) fn space_for_columns(left: f32, width: f32) -> f32 {
        width - left - MARGIN
    }

    /// The same lanes, for a figure with another width or with labels of another width.
    pub(super) fn refit(&self, left: f32, width: f32) -> Self {
        Self::filling(left, width, self.columns()).with_max_pitch(MAX_FITTED_PITCH)
    }

    pub(super) fn with_max_pitch(self, max_pitch: f32) -> Self {
        Self { pitch: self.pitch.min(max_pitch), ..self }
    }

    /// The width of a figure with these columns, from its left edge to its right edge.
    pub fn width(&self) -> f32 {
        self.left + self.pitch * self.count as f32 + MARGIN
    }

    pub(super) fn columns(&self) -> Range<u32> {
        self.first..self.first + self.count
    }

    pub(super) fn lanes(&self) -> impl Iterator<Item = Lane> + Clone + use<> {
        self.columns().map(Lane)
    }

    pub(super) fn shows(&self, lane: Lane) -> bool {
        self.columns().contains(&lane.0)
    }

    /// How many of the shown lanes come before this one, which must be shown too.
    pub(super) fn position(&self, lane: Lane) -> usize {
        lane.index() - self.first as usize
    }

    /// The middle of a column. For one that is not shown it is the grid's nearer edge, so that arrows can point there.
    pub(super) fn column_x(&self, column: u32) -> f32 {
        let pitches = column as f32 - self.first as f32 + 0.5;
        self.left + self.pitch * pitches.clamp(0.0, self.count as f32)
    }

    /// The middle of a lane's column.
    pub(super) fn x(&self, lane: Lane) -> f32 {
        self.column_x(lane.0)
    }

    /// The pitch, less the gap between two cells.
    pub(super) fn cell_width(&self) -> f32 {
        if self.pitch < MIN_PITCH_WITH_GAP {
            return self.pitch;
        }
        self.pitch - (self.pitch * GAP_PER_PITCH).clamp(MIN_GAP, MAX_GAP)
    }

    /// The cell of a column, in a row whose top is at `y`.
    pub(super) fn column_cell(&self, column: u32, y: f32, height: f32) -> Rect {
        let width = self.cell_width();
        Rect::new(self.column_x(column) - width / 2.0, y, width, height)
    }

    /// The cell of a lane, in a row whose top is at `y`.
    pub(super) fn cell(&self, lane: Lane, y: f32, height: f32) -> Rect {
        self.column_cell(lane.0, y, height)
    }
}

/// How much of `width` goes to the labels of rows.
///
/// They get what the lanes leave at a comfortable pitch. If that is too little, they get their minimum, and whatever
/// the columns can spare without holding a digit less.
fn label_width(width: f32, lanes: u32) -> f32 {
    const COMFORTABLE_PITCH: f32 = 46.0;
    /// The pitch that each digit takes in the smallest font, and what a column needs besides: at least, and to be clear.
    const DIGIT_PITCH: f32 = 5.7;
    const MIN_PADDING: f32 = 1.15;
    const CLEAR_PADDING: f32 = 3.0;
    const MIN_WIDTH: f32 = 164.0;
    const MAX_WIDTH: f32 = 330.0;

    let left_by = |pitch: f32| width - MARGIN - lanes as f32 * pitch;
    let widest_pitch = Grid::space_for_columns(MIN_WIDTH, width) / lanes.max(1) as f32;
    let digits = ((widest_pitch - MIN_PADDING) / DIGIT_PITCH).floor();
    let needed_pitch = if digits >= 1.0 { digits * DIGIT_PITCH + CLEAR_PADDING } else { MIN_PITCH_WITH_GAP };
    let spared = left_by(needed_pitch).min(Grid::MAX_LABEL_WIDTH);
    left_by(COMFORTABLE_PITCH).max(spared).clamp(MIN_WIDTH, MAX_WIDTH).floor()
}
