//! The scalars of a region that are in no array, such as uniforms: a cell for each, with its name before it.

use super::contents::Contents;
use super::remarks::{footnotes, heading};
use super::sheet::{LABEL_GAP, draw_outline};
use super::table::Slot;
use super::{WRONG_MEANING, reword};
use crate::figure::cells::{Cell, Fit, NEUTRAL_SHADE, draw_cell};
use crate::figure::drawing::Figure;
use crate::figure::geometry::Rect;
use crate::figure::legend::Swatch;
use crate::figure::pane_size::PaneSize;
use crate::figure::text::{Align, NORMAL_SIZE, SMALL_SIZE, TextStyle, text_width};

const CELL_HEIGHT: f32 = 20.0;
const MIN_CELL_WIDTH: f32 = 40.0;
/// The space around a cell's text, on both sides together.
const CELL_PADDING: f32 = 12.0;
const FIELD_GAP: f32 = 16.0;
const LINE_GAP: f32 = 4.0;

pub fn draw(contents: &Contents, focus: Option<Slot>, available: PaneSize) -> Figure {
    let theme = contents.scene.theme;
    let fields = &contents.table.fields;
    let cells: Vec<Cell> = (0..fields.len()).map(|field| contents.cell(Slot { element: 0, field })).collect();
    let fit = Fit::Horizontal { size: NORMAL_SIZE };
    let height = fit.row_height(cells.iter(), CELL_HEIGHT);

    let name_width = |field: usize| match fields[field].name.as_str() {
        "" => 0.0,
        name => text_width(name, SMALL_SIZE) + LABEL_GAP,
    };
    let cell_width = |field: usize| (cells[field].text_width(NORMAL_SIZE) + CELL_PADDING).max(MIN_CELL_WIDTH);
    let sizes = (0..fields.len()).map(|field| [name_width(field) + cell_width(field), height + LINE_GAP]);
    let shelves = available.shelve(sizes, FIELD_GAP);

    let mut body = Figure::new(available.width, shelves.height);
    for (field, [x, y]) in shelves.corners.into_iter().enumerate() {
        let style = TextStyle::mono(SMALL_SIZE, theme.text_dim);
        body.text([x, y + height / 2.0], Align::Start, &fields[field].name, style);
        let rect = Rect::new(x + name_width(field), y, cell_width(field), height);
        draw_cell(&mut body, &cells[field], rect, NEUTRAL_SHADE, fit, theme);
        draw_outline(&mut body, contents, Slot { element: 0, field }, rect, focus);
    }
    reword(&mut body, Swatch::Marked, WRONG_MEANING);

    let mut figure = heading(contents, available);
    figure.stack(body);
    figure.stack(footnotes(contents, None, None, available));
    figure
}
