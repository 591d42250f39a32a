//! The lens, which magnifies the cells around the pointer where they are too narrow for their numbers.
//!
//! ```text
//!      ┌─────────────────────────────┐
//!      │  40    41    42    43    44 │     their indices
//!      │ [812] [ 97] [455] [  3] [60]│
//!      └─────────────────────────────┘
//!   ▯▯▯▯▯▯▯▯▯▯▯▯▯▯▯▯▮▮▮▮▮▯▯▯▯▯▯▯▯▯▯▯▯▯▯    the row under the pointer
//! ```

use super::cells::{LINE_HEIGHT, MAX_CELL_RADIUS};
use super::drawing::{Figure, Stroke};
use super::geometry::{Point, Rect};
use super::text::{Align, NORMAL_SIZE, SMALL_SIZE, TextStyle, text_width};
use super::theme::{Color, Theme};

/// The lens shows up to this many cells, and fewer if together they would be wider than the limit.
const MAX_CELLS: usize = 9;
const MAX_WIDTH: f32 = 560.0;
/// The pointer may be this far beside a cell, so that the lens does not flicker over the gaps.
const REACH: f32 = 4.0;

const PADDING: f32 = 8.0;
const RADIUS: f32 = 8.0;
const INDEX_HEIGHT: f32 = 16.0;
const MIN_CELL_WIDTH: f32 = 34.0;
/// The space around a cell's text, on two opposite sides together.
const TEXT_PADDING: f32 = 12.0;
const CELL_GAP: f32 = 4.0;

/// A cell whose text only the lens shows.
#[derive(Clone, Debug, PartialEq)]
pub struct LensCell {
    /// Where it is in its figure. The cells of a row have the same `y`.
    pub area: Rect,
    /// The number over it, such as its lane or its index in an array.
    pub index: Option<u32>,
    /// One line, or several.
    pub text: String,
    pub fill: Color,
    pub text_color: Color,
    pub outline: Option<Stroke>,
}

/// A magnified part of a row.
pub struct Lens {
    pub figure: Figure,
    /// The part of the other figure that it shows.
    pub source: Rect,
}

impl Lens {
    /// The lens for a point of a figure, unless no cell without its text is there.
    pub fn at(figure: &Figure, [x, y]: Point, theme: &Theme) -> Option<Self> {
        let cells = &figure.notes.lens_cells;
        let distance = |cell: &LensCell| (cell.area.center()[0] - x).abs();
        let is_level = |cell: &&LensCell| cell.area.y <= y && y <= cell.area.y + cell.area.height;
        let pointed = cells.iter().filter(is_level).min_by(|left, right| distance(left).total_cmp(&distance(right)))?;
        if distance(pointed) > pointed.area.width / 2.0 + REACH {
            return None;
        }

        let mut row: Vec<&LensCell> = cells.iter().filter(|cell| cell.area.y == pointed.area.y).collect();
        row.sort_by(|left, right| left.area.x.total_cmp(&right.area.x));
        // The whole row sets the size, so that the lens keeps it as the pointer moves along.
        let [cell_width, cell_height] = cell_size(&row);
        let count = ((MAX_WIDTH / (cell_width + CELL_GAP)) as usize).clamp(1, MAX_CELLS).min(row.len());
        let position = row.partition_point(|cell| cell.area.x < pointed.area.x);
        let first = position.saturating_sub(count / 2).min(row.len() - count);
        let shown = &row[first..first + count];

        let width = count as f32 * (cell_width + CELL_GAP) - CELL_GAP + 2.0 * PADDING;
        let mut lens = Figure::new(width, INDEX_HEIGHT + cell_height + 2.0 * PADDING);
        let whole = Rect::new(0.0, 0.0, lens.width, lens.height);
        lens.fill(whole, RADIUS, theme.panel);
        lens.outline(whole, RADIUS, Stroke::hairline(theme.arrow));
        for (nth, cell) in shown.iter().enumerate() {
            let left = PADDING + nth as f32 * (cell_width + CELL_GAP);
            let rect = Rect::new(left, PADDING + INDEX_HEIGHT, cell_width, cell_height);
            draw_magnified(&mut lens, cell, rect, first + nth == position, theme);
        }

        let source = Rect { width: shown[count - 1].area.right() - shown[0].area.x, ..shown[0].area };
        Some(Self { figure: lens, source })
    }
}

/// The width and height of a cell that can hold any text of a row.
fn cell_size(row: &[&LensCell]) -> [f32; 2] {
    let mut width = MIN_CELL_WIDTH;
    let mut lines = 1;
    for cell in row {
        lines = lines.max(cell.text.lines().count());
        for line in cell.text.lines() {
            width = width.max(text_width(line, NORMAL_SIZE) + TEXT_PADDING);
        }
        let digits = cell.index.and_then(u32::checked_ilog10).unwrap_or(0) + 1;
        width = width.max(digits as f32 * text_width("0", SMALL_SIZE));
    }
    [width.ceil(), (lines as f32 * LINE_HEIGHT + TEXT_PADDING).ceil()]
}

fn draw_magnified(lens: &mut Figure, cell: &LensCell, rect: Rect, is_pointed_at: bool, theme: &Theme) {
    let [x, y] = rect.center();
    lens.fill(rect, MAX_CELL_RADIUS, cell.fill);
    if let Some(stroke) = cell.outline {
        lens.outline(rect, MAX_CELL_RADIUS, stroke);
    }
    if is_pointed_at {
        lens.outline(rect.grown(CELL_GAP / 2.0), MAX_CELL_RADIUS + 1.0, Stroke::current_row(theme));
    }

    if let Some(index) = cell.index {
        let style = TextStyle::mono(SMALL_SIZE, if is_pointed_at { theme.text } else { theme.text_dim });
        lens.text([x, rect.y - CELL_GAP / 2.0 - INDEX_HEIGHT / 2.0], Align::Middle, index.to_string(), style);
    }
    let middle_line = (cell.text.lines().count() as f32 - 1.0) / 2.0;
    for (nth, line) in cell.text.lines().enumerate() {
        let line_y = y + (nth as f32 - middle_line) * LINE_HEIGHT;
        lens.text([x, line_y], Align::Middle, line, TextStyle::mono(NORMAL_SIZE, cell.text_color));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::figure::cells::{Cell, Fit, draw_cell};
    use crate::figure::drawing::Item;

    /// A row of 100 cells that are 5 points wide, each with the square of its index, placed at (20, 10).
    fn squares() -> Figure {
        let mut row = Figure::default();
        for index in 0..100 {
            let cell = Cell { index: Some(index), ..Cell::with_text((index * index).to_string()) };
            draw_cell(&mut row, &cell, Rect::new(index as f32 * 5.0, 0.0, 5.0, 20.0), 0.0, Fit::NoText, &Theme::DARK);
        }
        let mut figure = Figure::default();
        figure.place(row, [20.0, 10.0]);
        figure
    }

    fn texts_at(pointer: Point) -> Option<String> {
        let items = Lens::at(&squares(), pointer, &Theme::DARK)?.figure.items;
        let texts = items.into_iter().filter_map(|item| if let Item::Text(text) = item { Some(text) } else { None });
        Some(texts.map(|text| text.content).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn the_lens_shows_the_neighbours_of_the_pointed_cell_with_their_indices() {
        assert_eq!(texts_at([72.0, 15.0]).unwrap(), "6 36 7 49 8 64 9 81 10 100 11 121 12 144 13 169 14 196");
        assert_eq!(texts_at([21.0, 15.0]).unwrap(), "0 0 1 1 2 4 3 9 4 16 5 25 6 36 7 49 8 64");
    }

    #[test]
    fn there_is_no_lens_away_from_the_row() {
        assert_eq!(texts_at([72.0, 35.0]), None);
        assert_eq!(texts_at([5.0, 15.0]), None);
    }
}
