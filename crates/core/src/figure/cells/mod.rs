//! Cells, the boxes in which every view shows values.
//!
//! A [`Cell`] says what to show, and has no position. [`Fit`] and [`Scale`] look at a set of cells, and choose how
//! their text is set and how they are shaded. [`draw_cell`] draws one, and a [`Row`] does all this for a cell per lane.

mod abridge;
mod cell;
mod draw;
mod fit;
mod from_trace;
mod numbers;
mod row;
mod scale;

pub use self::cell::{Cell, MAX_LINES, State};
pub use self::draw::{MAX_CELL_RADIUS, draw_cell, draw_cell_text};
pub use self::fit::{Fit, LINE_HEIGHT};
pub use self::from_trace::{local_cells, step_cells};
pub use self::numbers::{brief, longest_number, part_letter, truth_letter};
pub use self::row::Row;
pub use self::scale::{NEUTRAL_SHADE, Scale};
