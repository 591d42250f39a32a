//! The numbers of a table, in its own rows and columns. Only those in sight are read and drawn.

use super::contents::Contents;
use super::remarks::{footnotes, heading};
use super::sight::{BAR_SPACE, Sight, Stretch};
use super::table::{Slot, subscripts};
use super::{ACCESSED_MEANING, WRONG_MEANING, reword};
use crate::figure::cells::{Cell, Fit, MAX_CELL_RADIUS, Scale, draw_cell};
use crate::figure::drawing::{Figure, MARGIN, Stroke};
use crate::figure::geometry::Rect;
use crate::figure::legend::Swatch;
use crate::figure::pane_size::PaneSize;
use crate::figure::text::{Align, INDEX_SIZE, SMALL_SIZE, TextStyle, shorten_to_width, text_width};

/// Where the columns of the Memory view start unless their labels need more, and the space after those labels.
pub const COLUMNS_LEFT: f32 = MARGIN + 46.0;
pub const LABEL_GAP: f32 = 8.0;
const MAX_COLUMNS_LEFT: f32 = 170.0;

/// The height of the line of column numbers.
const HEADER_HEIGHT: f32 = 13.0;
/// The height of the heading, the column numbers, a scroll bar and a footnote, which is all but the lines.
const SURROUND_HEIGHT: f32 = 76.0;
const LINE_PITCH: f32 = 23.0;
/// The pitch of lines that have expected values under wrong ones.
const TALL_LINE_PITCH: f32 = 36.0;
const CELL_GAP: f32 = 3.0;
const MIN_LINES: usize = 3;
/// No more cells than this are in sight, so that a frame takes little time on any screen.
const MAX_CELLS: usize = 512;

/// An array without rows is wrapped to a power of two of columns, from the minimum to the maximum.
const MIN_COLUMNS: usize = 4;
const MAX_COLUMNS: usize = 32;
const MIN_TEXT_WIDTH: f32 = 12.0;
/// What a column needs beyond the width of its text.
const COLUMN_PADDING: f32 = 9.0;
/// Numbers shrink to this size if that brings a whole row into sight.
const SQUEEZED_SIZE: f32 = 9.0;
/// Columns are no wider than this, unless their text needs it.
const MAX_PITCH: f32 = 64.0;
/// The columns are first made wide enough for this many scalars from all over the table, so that they rarely change.
const MEASURED_SCALARS: usize = 16;

const ACCESSED_OUTLINE_WIDTH: f32 = 1.5;
const FOCUS_OUTLINE_WIDTH: f32 = 1.5;

/// The scalar that a sheet shows unless the reader has scrolled it.
#[derive(Clone, Copy)]
pub enum Anchor {
    /// One that the reader has gone to. It is framed, in the middle.
    Focus(Slot),
    /// One that a step accesses, or that is wrong. The sheet turns by whole pages, so it stands still while it can.
    Followed(Slot),
}

impl Anchor {
    /// The first of `count` columns or lines, if the anchor is in the one at `position`.
    fn first(self, position: usize, count: usize) -> usize {
        match self {
            Self::Focus(_) => position.saturating_sub((count - 1) / 2),
            Self::Followed(_) => position - position % count,
        }
    }

    fn focus(self) -> Option<Slot> {
        if let Self::Focus(slot) = self { Some(slot) } else { None }
    }
}

/// A table's numbers, and the part of it that they are.
pub struct Sheet {
    pub figure: Figure,
    pub sight: Sight,
}

impl Sheet {
    /// Draws as much of a table as fits in a pane.
    pub fn new(contents: &Contents, anchor: Anchor, available: PaneSize) -> Self {
        let mut figure = heading(contents, available);
        let text_width = sampled_text_width(contents);
        let mut sight = lay_out(contents, anchor, available, text_width);
        let mut cells = cells_in(contents, &sight);
        let widest = cells.iter().map(|cell| cell.text_width(SMALL_SIZE)).fold(0.0, f32::max);
        if widest > text_width {
            sight = lay_out(contents, anchor, available, widest);
            cells = cells_in(contents, &sight);
        }
        sight.origin[1] = figure.height + HEADER_HEIGHT;

        draw_labels(&mut figure, contents, &sight, anchor.focus());
        draw_cells(&mut figure, contents, &sight, &cells, anchor.focus());
        sight.draw_bars(&mut figure, contents.scene.theme);
        let area = sight.area();
        figure.height = area.y + area.height + if sight.across.scrolls() { BAR_SPACE } else { 0.0 };
        figure.width = figure.width.max(area.right() + BAR_SPACE);
        figure.stack(footnotes(contents, Some(&sight), anchor.focus(), available));
        Self { figure, sight }
    }
}

fn sampled_text_width(contents: &Contents) -> f32 {
    let table = &contents.table;
    let fields = table.fields.len();
    let scalars = (0..table.scalar_count()).step_by((table.scalar_count() / MEASURED_SCALARS) | 1);
    let cells = scalars.map(|index| contents.cell(Slot { element: index / fields, field: index % fields }));
    cells.map(|cell| cell.text_width(SMALL_SIZE)).fold(MIN_TEXT_WIDTH, f32::max)
}

/// Chooses the columns and lines in sight, for numbers that are up to `text_width` wide.
fn lay_out(contents: &Contents, anchor: Anchor, available: PaneSize, text_width: f32) -> Sight {
    let table = &contents.table;
    let fields = table.fields.len();
    let left = columns_left(contents);
    let space = available.width - left - MARGIN;
    let needed = text_width + COLUMN_PADDING;

    let width = contents.row_width.unwrap_or_else(|| {
        let fitting = ((space / needed) as usize).clamp(MIN_COLUMNS, MAX_COLUMNS);
        table.len.min(1 << fitting.ilog2())
    });
    let squeezed = text_width * SQUEEZED_SIZE / SMALL_SIZE + COLUMN_PADDING;
    let columns = if width as f32 * squeezed <= space { width } else { ((space / needed) as usize).clamp(1, width) };
    let columns = columns.min(MAX_CELLS / MIN_LINES);
    let pitch = (space / columns as f32).min(needed.max(MAX_PITCH)).max(squeezed);

    let line_pitch = if contents.own_wrong().is_empty() { LINE_PITCH } else { TALL_LINE_PITCH };
    let mut lines =
        (((available.height - SURROUND_HEIGHT) / line_pitch) as usize).clamp(MIN_LINES, MAX_CELLS / columns);
    if lines > fields {
        lines -= lines % fields;
    }

    let position = |slot: Slot| [slot.element % width, slot.element / width * fields + slot.field];
    let options = &contents.scene.options.memory;
    let [first_column, first_line] = match options.corners.get(&table.name) {
        Some(&corner) => {
            let [mut column, mut line] = position(corner);
            if options.keeps_focus_in_sight
                && let Some(focus) = anchor.focus()
            {
                let [focus_column, focus_line] = position(focus);
                column = column.max(focus_column.saturating_sub(columns - 1));
                line = line.max(focus_line.saturating_sub(lines - 1));
            }
            [column, line]
        }
        None => {
            let (Anchor::Focus(slot) | Anchor::Followed(slot)) = anchor;
            let [column, line] = position(slot);
            [anchor.first(column, columns), anchor.first(line, lines)]
        }
    };
    Sight {
        table: table.name.clone(),
        origin: [left, 0.0],
        across: Stretch::new(first_column, columns, width, pitch),
        down: Stretch::new(first_line, lines, table.len.div_ceil(width) * fields, line_pitch),
        fields,
    }
}

/// Where the columns start, so that the longest label fits before them.
fn columns_left(contents: &Contents) -> f32 {
    let table = &contents.table;
    let longest_field = table.fields.iter().map(|field| text_width(&field.name, INDEX_SIZE)).fold(0.0, f32::max);
    let last_row = text_width(&row_label(contents, table.len - 1), INDEX_SIZE);
    (MARGIN + last_row + longest_field + LABEL_GAP).clamp(COLUMNS_LEFT, MAX_COLUMNS_LEFT)
}

/// The name of the row that starts with an element: `[3]` in a nested array, `row 3` in a flat one that has rows, and
/// otherwise the element's own index.
fn row_label(contents: &Contents, element: usize) -> String {
    let table = &contents.table;
    match contents.row_width {
        None => subscripts(&[element]),
        Some(width) if table.is_flat() => format!("row {}", element / width),
        Some(_) => subscripts(&table.indices(element)[..table.axes.len() - 1]),
    }
}

/// The cells in sight, line by line.
fn cells_in(contents: &Contents, sight: &Sight) -> Vec<Cell> {
    let cell = |slot: Slot| if slot.element < contents.table.len { contents.cell(slot) } else { Cell::default() };
    let line = |line| sight.across.shown.clone().map(move |column| sight.slot(column, line));
    sight.down.shown.clone().flat_map(line).map(cell).collect()
}

/// Writes the column numbers and the labels of the lines. Those of the focus stand out.
fn draw_labels(figure: &mut Figure, contents: &Contents, sight: &Sight, focus: Option<Slot>) {
    let theme = contents.scene.theme;
    let area = sight.area();
    let width = sight.across.total;
    let style = |has_focus| TextStyle::mono(INDEX_SIZE, if has_focus { theme.text } else { theme.text_faint });

    let interval = (text_width(&format!("{width} "), INDEX_SIZE) / sight.across.pitch).ceil() as usize;
    for (nth, column) in sight.across.shown.clone().enumerate().step_by(interval) {
        let x = area.x + (nth as f32 + 0.5) * sight.across.pitch;
        let has_focus = focus.is_some_and(|focus| focus.element % width == column);
        figure.text([x, area.y - HEADER_HEIGHT / 2.0], Align::Middle, column.to_string(), style(has_focus));
    }

    for (nth, line) in sight.down.shown.clone().enumerate() {
        let Slot { element, field } = sight.slot(0, line);
        let row = if field == 0 || nth == 0 { row_label(contents, element) } else { String::new() };
        let label = format!("{row}{}", contents.table.fields[field].name);
        let label = shorten_to_width(&label, INDEX_SIZE, area.x - LABEL_GAP - MARGIN / 2.0);
        let y = area.y + (nth as f32 + 0.5) * sight.down.pitch;
        let has_focus = focus.is_some_and(|focus| focus.element / width == element / width && focus.field == field);
        figure.text([area.x - LABEL_GAP, y], Align::End, label, style(has_focus));
        if field == 0 && nth > 0 && sight.fields > 1 {
            let y = y - sight.down.pitch / 2.0;
            figure.line([[MARGIN, y], [area.right(), y]], Stroke::hairline(theme.lane_inactive));
        }
    }
}

fn draw_cells(figure: &mut Figure, contents: &Contents, sight: &Sight, cells: &[Cell], focus: Option<Slot>) {
    let Sight { across, down, .. } = sight;
    let area = sight.area();
    let fit = Fit::of(cells.iter(), across.pitch - CELL_GAP);
    let lines: Vec<&[Cell]> = cells.chunks(across.shown.len()).collect();
    // Fields have ranges of their own, so each is shaded by itself.
    let scale_of = |first: usize| Scale::of(lines.iter().skip(first).step_by(sight.fields).copied().flatten());
    let scales: Vec<Scale> = (0..sight.fields.min(lines.len())).map(scale_of).collect();

    for (nth, line) in lines.iter().enumerate() {
        for (position, cell) in line.iter().enumerate().filter(|(_, cell)| cell.hit.is_some()) {
            let x = area.x + position as f32 * across.pitch;
            let y = area.y + nth as f32 * down.pitch;
            let rect = Rect::new(x, y, across.pitch, down.pitch).grown(-CELL_GAP / 2.0);
            let slot = sight.slot(across.shown.start + position, down.shown.start + nth);
            draw_cell(figure, cell, rect, scales[nth % scales.len()].shade(cell), fit, contents.scene.theme);
            draw_outline(figure, contents, slot, rect, focus);
        }
    }
    reword(figure, Swatch::Marked, WRONG_MEANING);
}

/// Frames the cell of a scalar that is the focus, or that the current step accesses.
pub fn draw_outline(figure: &mut Figure, contents: &Contents, slot: Slot, rect: Rect, focus: Option<Slot>) {
    let theme = contents.scene.theme;
    if focus == Some(slot) {
        let stroke = Stroke { width: FOCUS_OUTLINE_WIDTH, color: theme.text };
        figure.outline(rect.grown(FOCUS_OUTLINE_WIDTH), MAX_CELL_RADIUS + FOCUS_OUTLINE_WIDTH, stroke);
    } else if contents.is_accessed(slot) && contents.lit.binary_search(&contents.table.placed(slot).offset).is_err() {
        let stroke = Stroke { width: ACCESSED_OUTLINE_WIDTH, color: theme.accent };
        figure.outline(rect, MAX_CELL_RADIUS, stroke);
        figure.explain(Swatch::Fill(theme.accent), ACCESSED_MEANING);
    }
}
