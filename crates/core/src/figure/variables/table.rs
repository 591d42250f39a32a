//! Draws the table of variables. It shows bare numbers where they fit, so that it is quieter than the view above it.

use super::lines::{Content, Line, lines};
use crate::figure::backdrop;
use crate::figure::cells::{Cell, Fit, Row, State, draw_cell_text};
use crate::figure::drawing::{Figure, MARGIN};
use crate::figure::geometry::Rect;
use crate::figure::scene::Scene;
use crate::figure::text::{Align, TextStyle, shorten_to_width};
use crate::figure::theme::Color;
use crate::values::lanes::Lane;

const TOP_PADDING: f32 = 2.0;
const BOTTOM_PADDING: f32 = 4.0;
const ROW_HEIGHT: f32 = 20.0;
/// The space between two rows of coloured cells.
const CELL_ROW_GAP: f32 = 3.0;

/// The font size of labels and messages.
const TEXT_SIZE: f32 = 11.5;
/// The space between a label and the first column.
const GAP_AFTER_LABEL: f32 = 6.0;
const MESSAGE_INDENT: f32 = 4.0;

// The tint behind a variable that the current step set.
const FRESH_RADIUS: f32 = 4.0;
const FRESH_OPACITY: f32 = 0.7;

/// The diameter of the dot in a lane that has no value.
const DOT_SIZE: f32 = 2.0;

/// Draws the watches and the local variables of the current wave, in the columns of the scene's grid.
pub fn variables(scene: &Scene) -> Figure {
    let mut table = Figure::new(0.0, TOP_PADDING);
    for line in lines(scene) {
        add_line(&mut table, scene, line);
    }

    let mut figure = backdrop::plain(scene, table.height + BOTTOM_PADDING);
    figure.overlay(table);
    figure
}

/// Adds a line at the bottom of the table.
fn add_line(table: &mut Figure, scene: &Scene, mut line: Line) {
    let y = table.height;
    let row = match &mut line.content {
        Content::Cells(cells) => Some(Row::new(std::mem::take(cells), &scene.grid, ROW_HEIGHT)),
        Content::Message(_) | Content::Nothing => None,
    };
    let height = row.as_ref().map_or(ROW_HEIGHT, |row| row.height);

    draw_label(table, scene, &line, y, height);
    if let Some(row) = row {
        draw_values(table, scene, row, y);
    }
    if let Content::Message(message) = line.content {
        let anchor = [scene.grid.left + MESSAGE_INDENT, y + height / 2.0];
        table.text(anchor, Align::Start, message, TextStyle::sans(TEXT_SIZE, scene.theme.warning));
    }
    table.height += height;
}

/// Draws a line's label, and tints the whole line if it is fresh.
fn draw_label(table: &mut Figure, scene: &Scene, line: &Line, y: f32, height: f32) {
    let Scene { grid, theme, .. } = scene;
    if line.is_fresh {
        table.fill(backdrop::row_highlight(grid, y, height), FRESH_RADIUS, theme.current_line.faded(FRESH_OPACITY));
    }

    let label = format!("{}{}", line.kind.prefix(), line.label);
    let label = shorten_to_width(&label, TEXT_SIZE, grid.left - MARGIN - GAP_AFTER_LABEL);
    let color = if line.is_fresh { theme.text } else { theme.text_dim };
    table.text([MARGIN, y + height / 2.0], Align::Start, label, TextStyle::mono(TEXT_SIZE, color));

    if let Some(hit) = line.kind.hit() {
        table.add_target(Rect::new(0.0, y, grid.left, height), hit);
    }
}

/// Draws bare numbers, or coloured cells if the numbers do not fit.
fn draw_values(table: &mut Figure, scene: &Scene, mut row: Row, y: f32) {
    let Scene { grid, theme, .. } = scene;
    if row.fit == Fit::NoText {
        row.height -= CELL_ROW_GAP;
        row.draw(table, grid, y + CELL_ROW_GAP / 2.0, theme);
        return;
    }

    for (cell, lane) in row.cells.iter().zip(grid.lanes()) {
        let rect = grid.cell(lane, y, row.height);
        if cell.state == State::Inactive {
            table.fill(Rect::centered_on(rect.center(), DOT_SIZE, DOT_SIZE), DOT_SIZE / 2.0, theme.text_faint);
        }
        draw_cell_text(table, cell, rect, row.fit, number_color(scene, cell, lane));
        if let Some(hit) = cell.hit {
            table.add_target(rect, hit);
        }
    }
    row.draw_plate(table, grid, y, theme, theme.control);
}

/// A bare number has no box to carry its state, so its colour does.
fn number_color(scene: &Scene, cell: &Cell, lane: Lane) -> Color {
    let theme = scene.theme;
    if cell.state == State::Undefined {
        theme.undefined
    } else if cell.marked {
        theme.bad
    } else if cell.lit {
        theme.origin
    } else if scene.step.active.has(lane) {
        theme.text
    } else {
        theme.text_faint
    }
}
