//! Draws one cell. Every state and mark has a shape of its own as well as a colour, so a picture also reads in grey.

use super::cell::{Cell, State};
use super::fit::{Fit, LINE_HEIGHT};
use crate::figure::drawing::{Figure, Item, Stroke};
use crate::figure::geometry::Rect;
use crate::figure::hit::Hit;
use crate::figure::legend::Swatch;
use crate::figure::lens::LensCell;
use crate::figure::text::{Align, TextStyle};
use crate::figure::theme::{Color, Theme};

/// A cell's corners are rounded by an eighth of its width, up to this radius.
pub const MAX_CELL_RADIUS: f32 = 5.0;
const MIN_RADIUS: f32 = 2.0;
/// Narrower cells have square corners, which look the same and take a third of the triangles.
const MIN_ROUNDED_WIDTH: f32 = 10.0;
/// Half of a hairline. An outline that is moved in by this stays inside its cell.
const HALF_HAIRLINE: f32 = 0.5;

/// An inactive lane is an empty outline, or a dash if its cell is narrower than this.
const MIN_OUTLINE_WIDTH: f32 = 9.0;
const INACTIVE_OPACITY: f32 = 0.7;
/// How much an unchanged cell gives up at its top, and again at its bottom.
const UNCHANGED_INSET: f32 = 3.0;

/// How far the fill of a cell that stands out goes from the background to the colour of its mark.
const TINT: f32 = 0.2;
const HATCH_OPACITY: f32 = 0.45;
const HATCH_SPACING: f32 = 6.0;
const HATCH_INSET: f32 = 1.0;
/// The narrowest cell with a question mark, where there is no space for numbers.
const MIN_QUESTION_MARK_WIDTH: f32 = 8.0;
const QUESTION_MARK_SIZE: f32 = 9.5;

/// An outline is at most this fraction of its cell's width, so that the fill of a narrow cell still shows.
const MAX_OUTLINE_FRACTION: f32 = 0.25;
const DIAMOND_RADIUS: f32 = 4.0;
const LIT_OUTLINE_WIDTH: f32 = 1.4;
/// The next cell would cover the outline of a narrower one, so that is filled instead.
const MIN_LIT_OUTLINE_WIDTH: f32 = 5.0;
/// Where the sides of an outline would touch the text, a cell has a bar at its top and its bottom instead.
const BAR_HEIGHT: f32 = 2.5;
const MARKED_OUTLINE_WIDTH: f32 = 2.0;
/// The filled corner of a marked cell takes a third of its width, up to this length.
const MAX_CORNER_LENGTH: f32 = 8.0;
/// A marked cell that is too narrow for an outline has a cap of this part of its height. A run of caps makes one bar.
const CAP_FRACTION: f32 = 0.3;

/// The colours of a cell.
struct CellColors {
    fill: Color,
    text: Color,
    outline: Option<Stroke>,
}

impl CellColors {
    fn of(cell: &Cell, shade: f32, theme: &Theme) -> Self {
        let own_fill = cell.fill.or(cell.group.map(|group| theme.group_fill(group)));
        let tinted = |color| theme.canvas.towards(color, TINT);
        let (fill, text) = match cell.state {
            State::Absent | State::Inactive => (Color::CLEAR, theme.text_faint),
            State::Unchanged => (theme.lane_unchanged, theme.text_faint),
            State::Undefined if is_emphasized(cell) => (tinted(theme.undefined), theme.undefined),
            State::Undefined => (theme.lane_unchanged, theme.text_faint),
            State::Set if cell.not_finite => (tinted(theme.not_finite), theme.not_finite),
            State::Set if cell.lit => (own_fill.unwrap_or(tinted(theme.origin)), theme.text),
            State::Set => (own_fill.unwrap_or(theme.shade(shade)), theme.text),
        };
        let outline = if cell.state == State::Inactive {
            Some(Stroke::hairline(theme.lane_inactive.faded(INACTIVE_OPACITY)))
        } else if cell.marked {
            Some(Stroke { width: MARKED_OUTLINE_WIDTH, color: theme.bad })
        } else if cell.lit {
            Some(Stroke { width: LIT_OUTLINE_WIDTH, color: theme.origin })
        } else {
            cell.not_finite.then_some(Stroke::hairline(theme.not_finite))
        };
        Self { fill, text, outline }
    }
}

/// Whether an undefined cell is worth the reader's attention. Most are never used, as at the start of a scan.
fn is_emphasized(cell: &Cell) -> bool {
    cell.marked || cell.harmful
}

/// Draws a cell with its text, and lets the pointer find it. `shade` is from 0 for a low value to 1 for a high one.
///
/// It also tells the figure's legend what the cell's marks mean, and gives the lens a text that does not fit.
pub fn draw_cell(figure: &mut Figure, cell: &Cell, rect: Rect, shade: f32, fit: Fit, theme: &Theme) {
    let colors = CellColors::of(cell, shade, theme);
    match cell.state {
        State::Absent => return,
        State::Inactive => draw_inactive(figure, rect, theme),
        State::Unchanged => {
            let lower = Rect { y: rect.y + UNCHANGED_INSET, height: rect.height - 2.0 * UNCHANGED_INSET, ..rect };
            figure.fill(lower, radius(rect), colors.fill);
        }
        State::Undefined | State::Set => figure.fill(rect, radius(rect), colors.fill),
    }
    if !cell.not_finite
        && let Some(fill) = cell.right_fill
    {
        // The second rectangle squares the corners at the middle of the cell.
        let half = Rect { x: rect.center()[0], width: rect.width / 2.0, ..rect };
        figure.fill(half, radius(rect), fill);
        figure.fill(Rect { width: radius(rect), ..half }, 0.0, fill);
    }
    explain(figure, cell);
    if fit == Fit::NoText {
        let CellColors { fill, text: text_color, outline } = colors;
        let text = cell.lines.join("\n");
        figure.magnify(LensCell { area: rect, index: lens_index(cell), text, fill, text_color, outline });
    }
    if cell.state == State::Inactive {
        return;
    }

    if cell.state == State::Undefined && is_emphasized(cell) {
        draw_hatching(figure, rect, theme.undefined.faded(HATCH_OPACITY));
    }
    if let Some(stroke) = colors.outline {
        draw_mark(figure, cell, rect, stroke, fit, theme);
    }
    if cell.not_finite && fit == Fit::NoText {
        draw_diamond(figure, rect, theme);
    }

    draw_cell_text(figure, cell, rect, fit, colors.text);
    if let Some(hit) = cell.hit {
        figure.add_target(rect, hit);
    }
}

/// Outlines a cell that stands out, or marks it in another way if it is too narrow for that.
fn draw_mark(figure: &mut Figure, cell: &Cell, rect: Rect, stroke: Stroke, fit: Fit, theme: &Theme) {
    let would_touch_text = match fit {
        Fit::Horizontal { size } => cell.text_width(size) + 2.0 * stroke.width > rect.width,
        Fit::Once | Fit::NoText => false,
    };
    if would_touch_text {
        for y in [rect.y, rect.bottom() - BAR_HEIGHT] {
            figure.fill(Rect { y, height: BAR_HEIGHT, ..rect }, 0.0, stroke.color);
        }
    } else if cell.marked && rect.width < MIN_OUTLINE_WIDTH {
        figure.fill(Rect { height: (rect.height * CAP_FRACTION).ceil(), ..rect }, 0.0, stroke.color);
    } else if cell.lit && rect.width < MIN_LIT_OUTLINE_WIDTH {
        figure.fill(rect, 0.0, stroke.color);
    } else {
        let width = stroke.width.min(rect.width * MAX_OUTLINE_FRACTION);
        figure.outline(rect, radius(rect), Stroke { width, ..stroke });
        if cell.marked {
            draw_corner(figure, rect, theme);
        }
    }
}

fn explain(figure: &mut Figure, cell: &Cell) {
    match cell.state {
        State::Inactive => return figure.explain(Swatch::State(State::Inactive), "inactive"),
        State::Unchanged => figure.explain(Swatch::State(State::Unchanged), "kept"),
        State::Undefined if is_emphasized(cell) => figure.explain(Swatch::Harmful, "undefined, and used"),
        State::Undefined => figure.explain(Swatch::State(State::Undefined), "undefined"),
        State::Absent | State::Set => {}
    }
    if cell.not_finite {
        figure.explain(Swatch::NotFinite, "NaN or infinity");
    }
    if cell.marked {
        figure.explain(Swatch::Marked, "at fault, or different");
    } else if cell.lit {
        figure.explain(Swatch::Lit, "feeds the selected value");
    }
}

fn lens_index(cell: &Cell) -> Option<u32> {
    match (cell.index, cell.hit) {
        (None, Some(Hit::Value(spot) | Hit::Operand(spot))) => Some(spot.lane.0),
        (index, _) => index,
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
    if rect.width < MIN_ROUNDED_WIDTH { 0.0 } else { (rect.width / 8.0).floor().clamp(MIN_RADIUS, MAX_CELL_RADIUS) }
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

/// Marks a NaN or an infinity whose text does not fit.
fn draw_diamond(figure: &mut Figure, rect: Rect, theme: &Theme) {
    let [x, y] = rect.center();
    let reach = DIAMOND_RADIUS.min(rect.width / 2.0);
    let points = vec![[x, y - DIAMOND_RADIUS], [x + reach, y], [x, y + DIAMOND_RADIUS], [x - reach, y]];
    figure.items.push(Item::Polygon { points, fill: theme.not_finite });
}

/// Draws the filled corner that tells a marked cell from a lit one without colour.
fn draw_corner(figure: &mut Figure, rect: Rect, theme: &Theme) {
    let right = rect.right();
    let length = (rect.width / 3.0).min(MAX_CORNER_LENGTH);
    figure.triangle([[right - length, rect.y], [right, rect.y], [right, rect.y + length]], theme.bad);
}
