//! Draws the table of variables. It shows bare numbers where they fit, so that it is quieter than the view above it.

use std::ops::Range;

use super::content::{Content, Label, LineReader, ReadLine};
use super::lines::{ENTRIES_LEFT, ENTRY_GAP, EntryLine, Line, TEXT_SIZE, entry_space, entry_width, lines};
use super::part::Part;
use crate::figure::backdrop;
use crate::figure::cells::{Cell, Fit, Row, State, draw_cell_text};
use crate::figure::drawing::{Figure, MARGIN, Stroke};
use crate::figure::geometry::Rect;
use crate::figure::hit::Hit;
use crate::figure::scene::Scene;
use crate::figure::text::{Align, TextStyle, shorten_to_width, text_width};
use crate::figure::theme::Color;
use crate::values::lanes::Lane;

const TOP_PADDING: f32 = 2.0;
const BOTTOM_PADDING: f32 = 4.0;
const ROW_HEIGHT: f32 = 20.0;

/// Between columns this far apart, numbers that do not fit are staggered: every other one lies lower, so that each has
/// twice the width. All rows are then taller.
const STAGGERED_PITCHES: Range<f32> = 6.0..24.0;
const STAGGERED_ROW_HEIGHT: f32 = 25.0;
/// How far a staggered number lies above or below the middle of its row.
const TIER_OFFSET: f32 = 5.0;
/// Bare numbers have no boxes to keep them apart, so they need this much more space between them.
const STAGGERED_GAP: f32 = 2.5;
const MAX_STAGGERED_SIZE: f32 = 10.0;
/// The space between two rows of coloured cells.
const CELL_ROW_GAP: f32 = 3.0;

/// The space between a label and the first column.
const GAP_AFTER_LABEL: f32 = 6.0;
const MESSAGE_INDENT: f32 = 4.0;

// The tint behind a variable that the current step set.
const FRESH_RADIUS: f32 = 4.0;
const FRESH_OPACITY: f32 = 0.7;

/// The diameter of the dot in a lane that has no value.
const DOT_SIZE: f32 = 2.0;

/// Draws the watches and the variables of the current wave, in the columns of the scene's grid.
pub fn variables(scene: &Scene) -> Figure {
    variables_between(scene, 0.0..f32::INFINITY)
}

/// A figure of the size of the whole table, in which only the lines within a range of y are read and drawn.
pub fn variables_between(scene: &Scene, visible: Range<f32>) -> Figure {
    let lines = lines(scene);
    let height = row_height(scene);
    let top_of = |index: usize| TOP_PADDING + index as f32 * height;
    let mut table = backdrop::plain(scene, top_of(lines.len()) + BOTTOM_PADDING);

    let mut reader = LineReader::new(scene);
    for (index, line) in lines.iter().enumerate() {
        let y = top_of(index);
        if y + height < visible.start || y > visible.end {
            continue;
        }
        let ReadLine { label, content } = reader.read(line);
        draw_label(&mut table, scene, label, y, matches!(line, Line::Local { is_fresh: true, .. }));
        match content {
            Content::Cells(cells) => draw_values(&mut table, scene, Row::new(cells, &scene.grid, height), y),
            Content::Entries(entries) => draw_entries(&mut table, scene, entries, y),
            Content::Message(message) => {
                let anchor = [scene.grid.left + MESSAGE_INDENT, y + height / 2.0];
                let style = TextStyle::sans(TEXT_SIZE, scene.theme.text_dim);
                table.text(anchor, Align::Start, message.replace('`', "'"), style);
            }
            Content::Nothing => {}
        }
    }
    table
}

/// Draws a line's label, and tints the whole line if the current step set its variable.
fn draw_label(table: &mut Figure, scene: &Scene, label: Label, y: f32, is_fresh: bool) {
    let Scene { grid, theme, .. } = scene;
    let height = row_height(scene);
    if height == STAGGERED_ROW_HEIGHT {
        table.line([[MARGIN, y + height], [grid.width() - MARGIN, y + height]], Stroke::hairline(theme.border));
    }
    if is_fresh {
        table.fill(backdrop::row_highlight(grid, y, height), FRESH_RADIUS, theme.current_line.faded(FRESH_OPACITY));
    }

    let space = grid.left - MARGIN - GAP_AFTER_LABEL;
    let mut text = format!("{}{}", label.prefix, label.name);
    if text_width(&text, TEXT_SIZE) + text_width(&label.suffix, TEXT_SIZE) <= space {
        text += &label.suffix;
    }
    let style = TextStyle::mono(TEXT_SIZE, if is_fresh { theme.text } else { theme.text_dim });
    table.text([MARGIN, y + height / 2.0], Align::Start, shorten_to_width(&text, TEXT_SIZE, space), style);

    if let Some(hit) = label.hit {
        table.add_target(Rect::new(0.0, y, grid.left, height), hit);
    }
}

/// Draws uniforms or constants side by side, across the columns of the lanes.
fn draw_entries(table: &mut Figure, scene: &Scene, line: &EntryLine, y: f32) {
    let theme = scene.theme;
    let height = row_height(scene);
    let says_more = line.following > 0 && !line.is_unfolded;
    let middle = y + height / 2.0;
    let mut x = ENTRIES_LEFT;
    for (index, entry) in (line.first..).zip(&line.entries) {
        // Only an entry that is alone on its line can be too wide for it.
        let width = entry_width(entry).min(entry_space(scene, says_more));
        let name = format!("{} =", entry.name);
        let name_width = text_width(&name, TEXT_SIZE) + text_width(" ", TEXT_SIZE);
        let value = shorten_to_width(&entry.value, TEXT_SIZE, width - name_width - ENTRY_GAP / 2.0);
        table.text([x, middle], Align::Start, name, TextStyle::mono(TEXT_SIZE, theme.text_dim));
        table.text([x + name_width, middle], Align::Start, value, TextStyle::mono(TEXT_SIZE, theme.text));
        table.add_target(Rect::new(x, y, width, height), Hit::VariablesPart(Part::Entry(line.group, index)));
        x += width;
    }
    if says_more {
        let text = format!("{} more", line.following);
        let area = Rect::new(x, y, text_width(&text, TEXT_SIZE), height);
        table.text([x, middle], Align::Start, text, TextStyle::sans(TEXT_SIZE, theme.accent));
        table.add_target(area, Hit::VariablesPart(Part::Group(line.group)));
    }
}

/// Draws bare numbers, or coloured cells if the numbers do not fit.
fn draw_values(table: &mut Figure, scene: &Scene, mut row: Row, y: f32) {
    let Scene { grid, theme, .. } = scene;
    let staggered = staggered_fit(scene, &row);
    if row.fit == Fit::NoText && staggered.is_none() {
        row.height -= CELL_ROW_GAP;
        row.draw(table, grid, y + CELL_ROW_GAP / 2.0, theme);
        return;
    }

    for (cell, lane) in row.cells.iter().zip(grid.lanes()) {
        let rect = grid.cell(lane, y, row.height);
        if cell.state == State::Inactive {
            table.fill(Rect::centered_on(rect.center(), DOT_SIZE, DOT_SIZE), DOT_SIZE / 2.0, theme.text_faint);
        }
        let color = number_color(scene, cell, lane);
        match staggered {
            Some(fit) => {
                let drop = if lane.0.is_multiple_of(2) { -TIER_OFFSET } else { TIER_OFFSET };
                draw_cell_text(table, cell, rect.moved([0.0, drop]), fit, color);
            }
            None => draw_cell_text(table, cell, rect, row.fit, color),
        }
        if let Some(hit) = cell.hit {
            table.add_target(rect, hit);
        }
    }
    row.draw_plate(table, grid, y, theme, theme.control);
}

/// How the numbers of a row are set if they fit only when staggered.
fn staggered_fit(scene: &Scene, row: &Row) -> Option<Fit> {
    let grid = &scene.grid;
    if row.fit != Fit::NoText || !STAGGERED_PITCHES.contains(&grid.pitch) {
        return None;
    }
    let Fit::Horizontal { size } = Fit::of(row.cells.iter(), grid.pitch + grid.cell_width() - STAGGERED_GAP) else {
        return None;
    };
    Some(Fit::Horizontal { size: size.min(MAX_STAGGERED_SIZE) })
}

/// A bare number has no box to carry its state, so its colour does.
fn number_color(scene: &Scene, cell: &Cell, lane: Lane) -> Color {
    let theme = scene.theme;
    if cell.marked {
        theme.bad
    } else if cell.state == State::Undefined {
        theme.text_faint
    } else if cell.not_finite {
        theme.not_finite
    } else if cell.lit {
        theme.origin
    } else if scene.step.active.has(lane) {
        theme.text
    } else {
        theme.text_faint
    }
}

fn row_height(scene: &Scene) -> f32 {
    if STAGGERED_PITCHES.contains(&scene.grid.pitch) { STAGGERED_ROW_HEIGHT } else { ROW_HEIGHT }
}
