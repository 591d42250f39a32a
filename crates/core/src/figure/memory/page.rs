//! A page of a buffer or a shared array: a few rows of its scalars, under a heading with buttons that turn the page.

use std::collections::BTreeSet;
use std::ops::Range;

use super::scalars::Scalars;
use crate::analysis::BufferOffset;
use crate::figure::arrays::outer_index;
use crate::figure::cells::{Cell, Fit, MAX_CELL_RADIUS, Scale, draw_cell};
use crate::figure::drawing::{Figure, HEADING_TEXT_Y, MARGIN, Stroke};
use crate::figure::geometry::Rect;
use crate::figure::grid::Grid;
use crate::figure::hit::Hit;
use crate::figure::scene::Scene;
use crate::figure::text::{Align, INDEX_SIZE, NORMAL_SIZE, SMALL_SIZE, TextStyle, shorten, shorten_to_width};
use crate::trace::{Memory, Region};
use crate::values::layout::PlacedScalar;

/// Where the columns of the Memory view start, and where the labels before them end.
pub const COLUMNS_LEFT: f32 = MARGIN + 52.0;
pub const LABEL_RIGHT: f32 = COLUMNS_LEFT - 8.0;
const MAX_LABEL_WIDTH: f32 = COLUMNS_LEFT - 10.0;

const ROWS_PER_PAGE: usize = 4;
const ROW_HEIGHT: f32 = 22.0;
const ROW_GAP: f32 = 4.0;

/// A row has a power of two of columns, from the minimum to the maximum.
const MIN_COLUMNS: usize = 4;
const MAX_COLUMNS: usize = 32;
/// Even a short region gets this many columns if they fit, so that its few cells are not stretched.
const SHORT_REGION_COLUMNS: usize = 8;
const MIN_TEXT_WIDTH: f32 = 16.0;
/// What a column needs beyond the width of its text.
const COLUMN_PADDING: f32 = 9.0;
/// Columns are no wider than this, unless their text needs it.
const MAX_PITCH: f32 = 64.0;

const MAX_EXPECTED_CHARACTERS: usize = 20;
const ACCESSED_OUTLINE_WIDTH: f32 = 1.5;

// The buttons that turn the page, and the text before them. Each x is a distance from the right margin.
const BUTTON_SIZE: f32 = 22.0;
const PREVIOUS_BUTTON_X: f32 = 48.0;
const NEXT_BUTTON_X: f32 = BUTTON_SIZE;
const RANGE_TEXT_X: f32 = 56.0;

/// A region's contents, from which the cell of any scalar can be read.
struct Contents<'s> {
    scene: &'s Scene<'s>,
    region: Region,
    memory: Memory<'s>,
    scalars: Scalars<'s>,
}

impl Contents<'_> {
    fn cell(&self, index: usize) -> Cell {
        let PlacedScalar { offset, scalar } = self.scalars.get(index);
        let mut cell = match self.memory.read(offset, scalar) {
            Some(reading) => Cell::of(&[reading], self.scene.options.base),
            None => Cell::undefined(),
        };
        cell.lit = self.is_lit(offset);
        cell.hit = Some(Hit::Memory(self.region, offset));
        if let Some(expected) = self.scene.expected_instead(self.region, offset) {
            cell.lines.push(format!("≠{}", shorten(expected, MAX_EXPECTED_CHARACTERS)));
            cell.marked = true;
        }
        cell
    }

    /// Whether the selected value was computed from the scalar at a byte offset, be that a write or an input.
    fn is_lit(&self, offset: u32) -> bool {
        let Some(origins) = self.scene.origins else { return false };
        match (self.memory.last_write(offset), self.region) {
            (Some(write), _) => self.scene.is_lit(write.step, write.lane),
            (None, Region::Buffer(buffer)) => origins.given.contains(&BufferOffset { buffer, offset }),
            (None, Region::Shared(_)) => false,
        }
    }

    /// The columns for the page that holds a scalar: as many as fit the numbers around it.
    fn grid_around(&self, index: usize) -> Grid {
        let sample = (index - index % MAX_COLUMNS..self.scalars.len()).take(MAX_COLUMNS * ROWS_PER_PAGE);
        let text_widths = sample.map(|index| self.cell(index).text_width(SMALL_SIZE));
        let needed_pitch = text_widths.fold(MIN_TEXT_WIDTH, f32::max) + COLUMN_PADDING;

        let width = self.scene.grid.width();
        let space = Grid::space_for_columns(COLUMNS_LEFT, width);
        let mut columns = self.scalars.len().next_power_of_two().clamp(SHORT_REGION_COLUMNS, MAX_COLUMNS);
        while columns > MIN_COLUMNS && columns as f32 * needed_pitch > space {
            columns /= 2;
        }
        Grid::filling(COLUMNS_LEFT, width, 0..columns as u32).with_max_pitch(needed_pitch.max(MAX_PITCH))
    }
}

/// One page of a region, laid out.
pub struct Page<'s> {
    contents: Contents<'s>,
    grid: Grid,
    /// How many scalars a full page holds.
    capacity: usize,
    /// The indices of the scalars on this page.
    range: Range<usize>,
}

impl<'s> Page<'s> {
    /// The page that the reader has turned to, or else the one with the byte offset `focus`, or else the first.
    pub fn new(scene: &'s Scene<'s>, region: Region, focus: Option<u32>) -> Self {
        let info = scene.region_info(region);
        let scalars = Scalars::new(&info);
        let len = scalars.len();
        let wanted = match scene.options.memory.pages.get(info.name) {
            Some(&index) => index,
            None => focus.map_or(0, |offset| scalars.index_near(offset)),
        };
        let wanted = wanted.min(len.saturating_sub(1));

        let contents = Contents { scene, region, memory: scene.shown_memory(region), scalars };
        let grid = contents.grid_around(wanted);
        let capacity = grid.count as usize * ROWS_PER_PAGE;
        let start = wanted - wanted % capacity;
        Self { contents, grid, capacity, range: start..len.min(start + capacity) }
    }

    /// Draws the page, with an outline around the scalars at the byte offsets in `accessed`.
    pub fn draw(&self, accessed: &BTreeSet<u32>) -> Figure {
        let mut figure = Figure::new(self.grid.width(), 0.0);
        self.draw_heading(&mut figure);
        if self.contents.scalars.len() > self.capacity {
            self.draw_pager(&mut figure);
        }
        self.draw_rows(&mut figure, accessed);
        figure
    }

    fn draw_heading(&self, figure: &mut Figure) {
        let Contents { scene, region, .. } = self.contents;
        let info = scene.region_info(region);

        let mut remarks = vec![info.layout.to_string()];
        match region {
            Region::Shared(_) => remarks.push("shared".into()),
            Region::Buffer(buffer) => {
                remarks.push("buffer".into());
                let wrong =
                    scene.trace.verdict.mismatches.iter().filter(|mismatch| mismatch.resource == buffer).count();
                if scene.options.at_end && wrong > 0 {
                    remarks.push(format!("{wrong} wrong"));
                }
            }
        }
        figure.heading(info.name, &remarks.join(" · "), scene.theme);
    }

    /// Draws "values 0 to 63 of 1000" and the two buttons, at the right end of the heading.
    fn draw_pager(&self, figure: &mut Figure) {
        let scene = self.contents.scene;
        let len = self.contents.scalars.len();
        let right = scene.grid.width() - MARGIN;

        let text = format!("values {} to {} of {len}", self.range.start, self.range.end - 1);
        let style = TextStyle::sans(SMALL_SIZE, scene.theme.text_faint);
        figure.text([right - RANGE_TEXT_X, HEADING_TEXT_Y], Align::End, text, style);

        let previous = self.range.start.checked_sub(self.capacity);
        let next = if self.range.end < len { Some(self.range.end) } else { None };
        self.draw_button(figure, right - PREVIOUS_BUTTON_X, "◀", previous);
        self.draw_button(figure, right - NEXT_BUTTON_X, "▶", next);
    }

    /// Draws a button that turns to the page starting with the scalar `destination`. Without one, it is disabled.
    fn draw_button(&self, figure: &mut Figure, x: f32, sign: &str, destination: Option<usize>) {
        let theme = self.contents.scene.theme;
        let area = Rect::new(x, HEADING_TEXT_Y - BUTTON_SIZE / 2.0, BUTTON_SIZE, BUTTON_SIZE);
        let color = if destination.is_some() { theme.text } else { theme.lane_inactive };
        figure.text(area.center(), Align::Middle, sign, TextStyle::mono(NORMAL_SIZE, color));
        if let Some(index) = destination {
            figure.add_target(area, Hit::MemoryPart(super::Part::Page(self.contents.region, index)));
        }
    }

    fn draw_rows(&self, figure: &mut Figure, accessed: &BTreeSet<u32>) {
        let theme = self.contents.scene.theme;
        let cells: Vec<Cell> = self.range.clone().map(|index| self.contents.cell(index)).collect();
        let fit = Fit::of(cells.iter(), self.grid.cell_width());
        let scale = Scale::of(cells.iter());

        let mut index = self.range.start;
        for row in cells.chunks(self.grid.count as usize) {
            let y = figure.height;
            let height = fit.row_height(row.iter(), ROW_HEIGHT);
            self.draw_row_label(figure, index, y + height / 2.0);

            for (cell, column) in row.iter().zip(self.grid.columns()) {
                let rect = self.grid.column_cell(column, y, height);
                draw_cell(figure, cell, rect, scale.shade(cell), fit, theme);
                if accessed.contains(&self.contents.scalars.get(index).offset) && !cell.lit {
                    figure.outline(
                        rect,
                        MAX_CELL_RADIUS,
                        Stroke { width: ACCESSED_OUTLINE_WIDTH, color: theme.accent },
                    );
                }
                index += 1;
            }
            figure.height += height + ROW_GAP;
        }
    }

    /// Writes the array index, such as `[16]`, of the element that holds a row's first scalar.
    fn draw_row_label(&self, figure: &mut Figure, first_scalar: usize, y: f32) {
        let Contents { scene, region, scalars, .. } = &self.contents;
        let layout = scene.region_info(*region).layout;
        let Some(index) = outer_index(layout, scalars.get(first_scalar).offset) else { return };
        let label = shorten_to_width(&format!("[{index}]"), INDEX_SIZE, MAX_LABEL_WIDTH);
        figure.text([LABEL_RIGHT, y], Align::End, label, TextStyle::mono(INDEX_SIZE, scene.theme.text_faint));
    }
}
