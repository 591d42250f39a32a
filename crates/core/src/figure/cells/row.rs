//! A row with a cell for each lane, laid out and ready to draw.

use super::abridge::{abridged, length_to_abridge_at};
use super::cell::{Cell, State};
use super::draw::draw_cell;
use super::fit::Fit;
use super::scale::{NEUTRAL_SHADE, Scale};
use crate::figure::drawing::{Figure, MARGIN};
use crate::figure::geometry::Rect;
use crate::figure::grid::Grid;
use crate::figure::text::{Align, NORMAL_SIZE, TextStyle, shorten_to_width, text_width};
use crate::figure::theme::{Color, Theme};

/// A value is written once only if at least this many lanes share it.
const MIN_UNIFORM_LANES: usize = 4;
/// A uniform number that is longer than this is written once rather than in a smaller font.
const MAX_REPEATED_LENGTH: usize = 4;

// The plate that says "all 7" across a uniform row.
const PLATE_TEXT_SIZE: f32 = 11.0;
const PLATE_HEIGHT: f32 = 16.0;
const PLATE_RADIUS: f32 = 4.0;
const PLATE_OPACITY: f32 = 0.85;
/// The space around its text, on both sides together.
const PLATE_PADDING: f32 = 12.0;
/// The distance from the left edge of the first cell that has a value.
const PLATE_INDENT: f32 = 4.0;
/// The part of the width after the labels that its text may not take.
const PLATE_RESERVE: f32 = 40.0;

/// A cell for each lane of a grid.
#[derive(Clone, Debug)]
pub struct Row {
    pub cells: Vec<Cell>,
    pub fit: Fit,
    pub height: f32,
    /// A number with more characters than this is drawn with just its first digit.
    max_length: Option<usize>,
}

impl Row {
    /// Chooses how the text is set, and makes the row tall enough for it.
    pub fn new(cells: Vec<Cell>, grid: &Grid, min_height: f32) -> Self {
        let mut fit = Fit::of(cells.iter(), grid.cell_width());
        if is_cramped(&cells, fit) && is_uniform(&cells) {
            fit = Fit::Once;
        }
        let mut max_length = None;
        if fit == Fit::NoText
            && let Some(length) = length_to_abridge_at(&cells, grid.cell_width())
        {
            let drawn: Vec<Cell> = cells.iter().map(|cell| abridged(cell, length)).collect();
            fit = Fit::of(drawn.iter(), grid.cell_width());
            max_length = (fit != Fit::NoText).then_some(length);
        }
        let height = fit.row_height(cells.iter(), min_height);
        Self { cells, fit, height, max_length }
    }

    /// Draws the row with its top at `y`.
    pub fn draw(&self, figure: &mut Figure, grid: &Grid, y: f32, theme: &Theme) {
        self.draw_at(figure, theme, grid.lanes().map(|lane| grid.cell(lane, y, self.height)));
        self.draw_plate(figure, grid, y, theme, theme.canvas);
    }

    /// Draws each cell into an area of its own.
    pub fn draw_at(&self, figure: &mut Figure, theme: &Theme, areas: impl Iterator<Item = Rect>) {
        let scale = Scale::of(self.cells.iter());
        // On their own scale, equal values would all be the maximum, and stand out for no reason.
        let is_level = self.has_one_value();
        for (cell, area) in self.cells.iter().zip(areas) {
            let shade = if is_level && cell.value != Some(0.0) { NEUTRAL_SHADE } else { scale.shade(cell) };
            match self.max_length {
                Some(length) => draw_cell(figure, &abridged(cell, length), area, shade, self.fit, theme),
                None => draw_cell(figure, cell, area, shade, self.fit, theme),
            }
        }
    }

    /// Whether the row can have its value written once, where it does not fit the cells.
    pub fn is_uniform(&self) -> bool {
        is_uniform(&self.cells)
    }

    /// If the row's value is written once, draws it on a plate of the colour `background`.
    pub fn draw_plate(&self, figure: &mut Figure, grid: &Grid, y: f32, theme: &Theme, background: Color) {
        if self.fit != Fit::Once {
            return;
        }
        let Some((cell, lane)) = self.cells.iter().zip(grid.lanes()).find(|(cell, _)| cell.has_text()) else { return };

        let text = format!("all {}", cell.lines.join(", "));
        let text = shorten_to_width(&text, PLATE_TEXT_SIZE, grid.width() - grid.left - PLATE_RESERVE);
        let width = text_width(&text, PLATE_TEXT_SIZE) + PLATE_PADDING;
        let x = (grid.cell(lane, y, self.height).x + PLATE_INDENT).min(grid.width() - MARGIN - width);
        let plate = Rect::new(x, y + self.height / 2.0 - PLATE_HEIGHT / 2.0, width, PLATE_HEIGHT);

        figure.fill(plate, PLATE_RADIUS, background.faded(PLATE_OPACITY));
        figure.text(plate.center(), Align::Middle, text, TextStyle::mono(PLATE_TEXT_SIZE, theme.text));
    }

    /// Whether some cell has a value to be shaded by, and all such values are equal.
    fn has_one_value(&self) -> bool {
        let mut values = self.cells.iter().filter_map(|cell| cell.value);
        let Some(first) = values.next() else { return false };
        values.all(|value| value == first)
    }
}

/// Whether the cells' text would be hard to read, or missing, with this fit.
fn is_cramped(cells: &[Cell], fit: Fit) -> bool {
    let Fit::Horizontal { size } = fit else { return true };
    size < NORMAL_SIZE && cells.iter().flat_map(|cell| &cell.lines).any(|line| line.len() > MAX_REPEATED_LENGTH)
}

/// Whether enough cells have text, and all repeat that of the first.
fn is_uniform(cells: &[Cell]) -> bool {
    let mut with_text = cells.iter().filter(|cell| cell.has_text());
    if with_text.clone().count() < MIN_UNIFORM_LANES {
        return false;
    }
    let Some(first) = with_text.next() else { return false };
    with_text.all(|cell| cell.lines == first.lines && cell.state == State::Set)
}
