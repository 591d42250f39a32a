//! Draws one cell. Every state and mark has a shape of its own as well as a colour, so a picture also reads in grey.

use super::cell::{Cell, State};
use super::fit::{Fit, LINE_HEIGHT};
use crate::figure::drawing::{Figure, Stroke};
use crate::figure::geometry::Rect;
use crate::figure::text::{Align, TextStyle};
use crate::figure::theme::{Color, Theme};

/// A cell's corners are rounded by a sixth of its width, up to this radius.
pub const MAX_CELL_RADIUS: f32 = 4.0;
/// Half of a hairline. An outline that is moved in by this stays inside its cell.
const HALF_HAIRLINE: f32 = 0.5;

/// An inactive lane is an empty outline, or a dash if its cell is narrower than this.
const MIN_OUTLINE_WIDTH: f32 = 9.0;
const INACTIVE_OPACITY: f32 = 0.7;
/// How much an unchanged cell gives up at its top, and again at its bottom.
const UNCHANGED_INSET: f32 = 3.0;

const UNDEFINED_TINT: f32 = 0.1;
const HATCH_OPACITY: f32 = 0.45;
const HATCH_SPACING: f32 = 6.0;
const HATCH_INSET: f32 = 1.0;
/// The narrowest cell with a question mark, where there is no space for numbers.
const MIN_QUESTION_MARK_WIDTH: f32 = 8.0;
const QUESTION_MARK_SIZE: f32 = 9.5;

const LIT_OUTLINE_WIDTH: f32 = 1.6;
const MARKED_OUTLINE_WIDTH: f32 = 2.0;
/// The filled corner of a marked cell takes a third of its width, up to this length.
const MAX_CORNER_LENGTH: f32 = 8.0;

/// Draws a cell with its text, and lets the pointer find it. `shade` is from 0 for a low value to 1 for a high one.
pub fn draw_cell(figure: &mut Figure, cell: &Cell, rect: Rect, shade: f32, fit: Fit, theme: &Theme) {
    let text_color = match cell.state {
        State::Absent => return,
        State::Inactive => return draw_inactive(figure, rect, theme),
        State::Unchanged => {
            let lower = Rect { y: rect.y + UNCHANGED_INSET, height: rect.height - 2.0 * UNCHANGED_INSET, ..rect };
            figure.fill(lower, radius(rect), theme.lane_unchanged);
            theme.text_faint
        }
        State::Undefined => {
            figure.fill(rect, radius(rect), theme.canvas.towards(theme.undefined, UNDEFINED_TINT));
            draw_hatching(figure, rect, theme.undefined.faded(HATCH_OPACITY));
            theme.undefined
        }
        State::Set => {
            let fill = match cell.group {
                Some(group) => theme.group_fill(group),
                None => theme.cell_low.towards(theme.cell_high, shade),
            };
            figure.fill(rect, radius(rect), fill);
            theme.text
        }
    };

    if cell.marked {
        draw_mark(figure, rect, theme);
    } else if cell.lit {
        figure.outline(rect, radius(rect), Stroke { width: LIT_OUTLINE_WIDTH, color: theme.origin });
    }

    draw_cell_text(figure, cell, rect, fit, text_color);
    if let Some(hit) = cell.hit {
        figure.add_target(rect, hit);
    }
}

/// Draws only the text of a cell.
pub fn draw_cell_text(figure: &mut Figure, cell: &Cell, rect: Rect, fit: Fit, color: Color) {
    let [x, y] = rect.center();
    match fit {
        Fit::Horizontal { size } => {
            let middle_line = (cell.lines.len() as f32 - 1.0) / 2.0;
            for (index, line) in cell.lines.iter().enumerate() {
                let line_y = y + (index as f32 - middle_line) * LINE_HEIGHT;
                figure.text([x, line_y], Align::Middle, line, TextStyle::mono(size, color));
            }
        }
        _ if cell.state == State::Undefined => {
            if rect.width >= MIN_QUESTION_MARK_WIDTH {
                figure.text([x, y], Align::Middle, "?", TextStyle::mono(QUESTION_MARK_SIZE, color));
            }
        }
        Fit::Once | Fit::NoText => {}
    }
}

fn radius(rect: Rect) -> f32 {
    (rect.width / 6.0).min(MAX_CELL_RADIUS)
}

fn draw_inactive(figure: &mut Figure, rect: Rect, theme: &Theme) {
    if rect.width < MIN_OUTLINE_WIDTH {
        let [_, y] = rect.center();
        figure.fill(Rect { y: y - HALF_HAIRLINE, height: 1.0, ..rect }, 0.0, theme.lane_inactive);
    } else {
        let stroke = Stroke::hairline(theme.lane_inactive.faded(INACTIVE_OPACITY));
        figure.outline(rect.grown(-HALF_HAIRLINE), radius(rect), stroke);
    }
}

/// Draws diagonal lines across a cell, and an outline around them.
fn draw_hatching(figure: &mut Figure, rect: Rect, color: Color) {
    let stroke = Stroke::hairline(color);
    let inner = rect.grown(-HATCH_INSET);

    // Both ends of a line are `distance` along the edge from the top left corner. One end goes down and then right, and
    // the other goes right and then down.
    let mut distance = HATCH_SPACING;
    while distance < inner.width + inner.height {
        let down = distance.min(inner.height);
        let right = distance.min(inner.width);
        let lower_end = [inner.x + distance - down, inner.y + down];
        let upper_end = [inner.x + right, inner.y + distance - right];
        figure.line([lower_end, upper_end], stroke);
        distance += HATCH_SPACING;
    }

    figure.outline(rect.grown(-HALF_HAIRLINE), radius(rect), stroke);
}

/// Draws a heavy outline and a filled corner. The corner tells a marked cell from a lit one without colour.
fn draw_mark(figure: &mut Figure, rect: Rect, theme: &Theme) {
    let stroke = Stroke { width: MARKED_OUTLINE_WIDTH, color: theme.bad };
    figure.outline(rect.grown(HALF_HAIRLINE), radius(rect), stroke);

    let right = rect.right();
    let length = (rect.width / 3.0).min(MAX_CORNER_LENGTH);
    figure.triangle([[right - length, rect.y], [right, rect.y], [right, rect.y + length]], theme.bad);
}
