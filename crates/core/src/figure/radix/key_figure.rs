//! Draws one buffer of keys. From top to bottom, it has:
//!
//! - a heading;
//! - the step's lanes with an arrow each, if the step accesses this buffer;
//! - all shown keys in one *strip*, which the arrows reach without crossing anything;
//! - a table of the keys, if the strip has no space for their numbers and they are few.

use super::keys::{KeyAccess, Keys};
use super::sort::COLUMNS_LEFT;
use crate::figure::backdrop::{self, HEADER_HEIGHT};
use crate::figure::cells::{Cell, Fit, Row, State, draw_cell, step_cells};
use crate::figure::drawing::{Figure, Stroke};
use crate::figure::grid::Grid;
use crate::figure::scene::Scene;
use crate::figure::text::{Align, INDEX_SIZE, TextStyle};
use crate::figure::theme::Theme;
use crate::kernel::Role;

/// Keys have the colours of their digits, so the shade of their cells is not used.
const NO_SHADE: f32 = 0.0;

const LANE_ROW_HEIGHT: f32 = 22.0;
/// The height between the lanes and the strip.
const ARROWS_HEIGHT: f32 = 60.0;
/// The space between the ends of an arrow and the cells that it joins.
const ARROW_CLEARANCE: f32 = 1.0;
const ARROW_WIDTH: f32 = 1.3;
/// The strip is crowded, so arrowheads are no larger than those between columns with this pitch.
const MAX_ARROW_PITCH: f32 = 12.0;

const STRIP_HEIGHT: f32 = 20.0;
const GAP_BELOW_STRIP: f32 = 6.0;

const MAX_TABLE_ROWS: usize = 4;
/// The table has a power of two of columns, from the minimum to the maximum.
const MIN_TABLE_COLUMNS: usize = 4;
const MAX_TABLE_COLUMNS: usize = 32;
const TABLE_TEXT_SIZE: f32 = 9.5;
const MIN_TABLE_TEXT_WIDTH: f32 = 12.0;
/// What a column of the table needs beyond the width of its text.
const TABLE_PADDING: f32 = 6.0;
const TABLE_ROW_HEIGHT: f32 = 18.0;
const TABLE_ROW_GAP: f32 = 2.0;
const TABLE_LABEL_RIGHT: f32 = COLUMNS_LEFT - 6.0;

pub fn draw(keys: &Keys) -> Figure {
    let scene = keys.sort.scene;
    let cells: Vec<Cell> = keys.shown.clone().map(|index| keys.cell(index)).collect();
    let strip = Grid::filling(COLUMNS_LEFT, scene.grid.width(), keys.shown.clone());
    let fit = Fit::of(cells.iter(), strip.cell_width());

    let mut figure = Figure::default();
    figure.heading(keys.name, &remark(keys), scene.theme);
    if !keys.accesses.is_empty() {
        figure.stack(lanes_and_arrows(keys, &strip));
    }
    add_strip(&mut figure, &cells, &strip, fit, scene.theme);
    if fit == Fit::NoText {
        add_table(&mut figure, scene, &cells, keys.shown.start);
    }
    figure
}

/// Such as "256 keys, coloured by bits 4 to 7".
fn remark(keys: &Keys) -> String {
    let len = keys.array.len;
    let which = if keys.shown.len() < len as usize {
        format!("keys {} to {} of {len}", keys.shown.start, keys.shown.end - 1)
    } else {
        format!("{len} keys")
    };
    let bits = keys.sort.digit_bits();
    format!("{which}, coloured by bits {} to {}", bits.start(), bits.end())
}

/// A row with each lane's key, and arrows to or from the keys' places in the strip, which goes directly below.
fn lanes_and_arrows(keys: &Keys, strip: &Grid) -> Figure {
    let outer = keys.sort.scene;
    let scene = &outer.with_grid(Grid::filling(COLUMNS_LEFT, outer.grid.width(), outer.grid.columns()));
    let Scene { grid, theme, step, .. } = scene;

    // A lane shows just the key, even if it moves a whole struct. A click still selects the lane's value.
    let mut cells = step_cells(scene, step, Role::Value);
    for access in &keys.accesses {
        let cell = &mut cells[grid.position(access.lane)];
        *cell = Cell { hit: cell.hit, ..keys.cell(access.index) };
    }
    let row = Row::new(cells, grid, LANE_ROW_HEIGHT);
    let row_bottom = HEADER_HEIGHT + row.height;

    let mut figure = backdrop::numbered(scene, row_bottom);
    row.draw(&mut figure, grid, HEADER_HEIGHT, theme);
    figure.height += ARROWS_HEIGHT;

    let pitch = grid.pitch.min(MAX_ARROW_PITCH);
    for access in keys.accesses.iter().filter(|access| keys.shown.contains(&access.index)) {
        let at_lane = [grid.x(access.lane), row_bottom + ARROW_CLEARANCE];
        let at_key = [strip.column_x(access.index), figure.height - ARROW_CLEARANCE];
        if step.site.kind.writes().is_some() {
            figure.arrow(at_lane, at_key, pitch, arrow_stroke(keys, access));
        } else {
            figure.arrow(at_key, at_lane, pitch, arrow_stroke(keys, access));
        }
    }
    figure
}

/// An arrow has the colour of its key's digit, unless its lane is hovered.
fn arrow_stroke(keys: &Keys, access: &KeyAccess) -> Stroke {
    let Scene { theme, hovered, .. } = keys.sort.scene;
    let color = match keys.cell(access.index).group {
        _ if *hovered == Some(access.lane) => theme.origin,
        Some(digit) => theme.group(digit),
        None => theme.arrow,
    };
    Stroke { width: ARROW_WIDTH, color }
}

/// Adds the strip at the bottom. Keys that are too narrow for text are plain bars, in their digit's full colour.
fn add_strip(figure: &mut Figure, cells: &[Cell], strip: &Grid, fit: Fit, theme: &Theme) {
    let y = figure.height;
    let height = fit.row_height(cells.iter(), STRIP_HEIGHT);
    for (cell, index) in cells.iter().zip(strip.columns()) {
        let rect = strip.column_cell(index, y, height);
        match cell.group {
            Some(digit) if fit == Fit::NoText => {
                let color = if cell.state == State::Unchanged { theme.lane_unchanged } else { theme.group(digit) };
                figure.fill(rect, 0.0, color);
                if let Some(hit) = cell.hit {
                    figure.add_target(rect, hit);
                }
            }
            _ => draw_cell(figure, cell, rect, NO_SHADE, fit, theme),
        }
    }
    figure.height += height + GAP_BELOW_STRIP;
}

/// Adds the table at the bottom, unless it would have too many rows. `first_index` is the index of the first cell's key.
fn add_table(figure: &mut Figure, scene: &Scene, cells: &[Cell], first_index: u32) {
    let width = scene.grid.width();
    let columns = table_columns(cells, Grid::space_for_columns(COLUMNS_LEFT, width));
    if cells.len() > MAX_TABLE_ROWS * columns {
        return;
    }

    let grid = Grid::filling(COLUMNS_LEFT, width, 0..columns as u32);
    let fit = Fit::Horizontal { size: TABLE_TEXT_SIZE };
    let label_style = TextStyle::mono(INDEX_SIZE, scene.theme.text_faint);
    for (row_number, row) in cells.chunks(columns).enumerate() {
        let y = figure.height;
        let label = format!("[{}]", first_index as usize + row_number * columns);
        figure.text([TABLE_LABEL_RIGHT, y + TABLE_ROW_HEIGHT / 2.0], Align::End, label, label_style);
        for (cell, column) in row.iter().zip(grid.columns()) {
            draw_cell(figure, cell, grid.column_cell(column, y, TABLE_ROW_HEIGHT), NO_SHADE, fit, scene.theme);
        }
        figure.height += TABLE_ROW_HEIGHT + TABLE_ROW_GAP;
    }
}

/// As many columns as fit into `space` with the longest key.
fn table_columns(cells: &[Cell], space: f32) -> usize {
    let text_widths = cells.iter().map(|cell| cell.text_width(TABLE_TEXT_SIZE));
    let needed_pitch = text_widths.fold(MIN_TABLE_TEXT_WIDTH, f32::max) + TABLE_PADDING;

    let mut columns = MAX_TABLE_COLUMNS;
    while columns > MIN_TABLE_COLUMNS && columns as f32 * needed_pitch > space {
        columns /= 2;
    }
    columns
}
