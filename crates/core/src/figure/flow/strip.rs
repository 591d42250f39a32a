//! A strip shows one value of a step in all lanes. It has a row of cells for each scalar of the value.
//!
//! ```text
//!                       .x  [1] [5] [9] [2]
//!  12  pair = swap(a)   .y  [4] [4] [0] [7]
//! ```
//!
//! A label that would be cramped beside the cells stands over them, where it has the whole width.

use std::ops::Range;

use super::label::{LABEL_X, Label};
use super::masks::BitColumns;
use crate::figure::cells::{Cell, Fit, Row};
use crate::figure::drawing::{Figure, MARGIN, Stroke};
use crate::figure::geometry::Rect;
use crate::figure::grid::Grid;
use crate::figure::legend::Swatch;
use crate::figure::text::{Align, INDEX_SIZE, SMALL_SIZE, TextStyle, shorten, text_width};
use crate::figure::theme::{Color, Theme};
use crate::values::lanes::Lane;
use crate::values::layout::Tile;

pub const ROW_HEIGHT: f32 = 26.0;
/// The height of a branch's row, and of a step that has no value.
pub const THIN_ROW_HEIGHT: f32 = 18.0;
const COMPONENT_HEIGHT: f32 = 19.0;
const TILE_ROW_HEIGHT: f32 = 13.0;
const TILE_FRAME_RADIUS: f32 = 4.0;
const COMPONENT_GAP: f32 = 2.0;

const LINE_NUMBER_RIGHT: f32 = LABEL_X - 8.0;
/// The space between a label and the first column.
const LABEL_GAP: f32 = 6.0;
const MAX_LABEL_LINES: usize = 3;
/// A label that cannot stand over its cells gets more lines beside them.
const MAX_LINKED_LABEL_LINES: usize = 5;
const MAX_HEADING_LINES: usize = 2;
/// The space between a label and the cells under it.
const HEADING_GAP: f32 = 4.0;
/// How far a label may reach above and below its strip, together.
const LABEL_OVERHANG: f32 = 2.0;
const MAX_TAG_CHARACTERS: usize = 9;
const TAG_GAP: f32 = 5.0;

/// The height of a cell that shows all bits of a mask is this much for each, within limits.
const BIT_HEIGHT: f32 = 4.0;
const MAX_BIT_COLUMN_HEIGHT: f32 = 64.0;
/// The space around the bits, inside their cell.
const BIT_INSET: f32 = 2.0;
const BIT_INSET_PER_WIDTH: f32 = 0.15;

/// Wider cells are not staggered, since the first would reach into the labels.
const MAX_STAGGERED_PITCH: f32 = 24.0;
const TIER_HEIGHT: f32 = 14.0;
/// The gap after a staggered row of a vector. It is wider than that between the row's own two tiers.
const STAGGERED_GAP: f32 = 6.0;
/// A staggered cell is low, so its text is at most this large.
const MAX_STAGGERED_SIZE: f32 = 10.0;

/// The row of one scalar.
pub struct Component {
    /// What selects the scalar, such as `.x`. It is empty if the value has only one.
    pub tag: String,
    pub row: Row,
    /// The bits of each cell's value, if that is an integer. It is empty for a mask.
    pub integers: Vec<Option<u64>>,
    /// Whether the cells are twice as wide, and every other one lies lower, so that their numbers fit.
    pub is_staggered: bool,
}

impl Component {
    pub fn new(tag: &str, cells: Vec<Cell>, integers: Vec<Option<u64>>, grid: &Grid) -> Self {
        let tag = shorten(tag, MAX_TAG_CHARACTERS);
        Self { tag, row: Row::new(cells, grid, COMPONENT_HEIGHT), integers, is_staggered: false }
    }

    fn stagger(&mut self, grid: &Grid) {
        let fit = Fit::of(self.row.cells.iter(), grid.pitch + grid.cell_width());
        if let Fit::Horizontal { size } = fit
            && self.row.fit == Fit::NoText
            && grid.pitch <= MAX_STAGGERED_PITCH
        {
            self.is_staggered = true;
            self.row.fit = Fit::Horizontal { size: size.min(MAX_STAGGERED_SIZE) };
            self.row.height = 2.0 * TIER_HEIGHT + COMPONENT_GAP;
        }
    }

    fn gap_after(&self) -> f32 {
        if self.is_staggered { STAGGERED_GAP } else { COMPONENT_GAP }
    }

    fn cell_area(&self, grid: &Grid, lane: Lane, y: f32) -> Rect {
        let rect = grid.cell(lane, y, self.row.height);
        if !self.is_staggered {
            return rect;
        }
        let drop = (lane.0 % 2) as f32 * (TIER_HEIGHT + COMPONENT_GAP);
        Rect::new(rect.x - grid.pitch / 2.0, y + drop, rect.width + grid.pitch, TIER_HEIGHT)
    }
}

/// The rows of a value, before they have a label.
#[derive(Default)]
pub struct Contents {
    pub rows: Vec<Component>,
    /// The number of scalars that have no row.
    pub left_out: usize,
    pub is_mask: bool,
    pub bit_columns: Option<BitColumns>,
    /// Whether links lead into the cells from above.
    pub is_linked: bool,
    /// The cooperative matrix that the rows make up.
    pub tile: Option<Tile>,
}

pub struct Strip {
    pub rows: Vec<Component>,
    label: Label,
    /// The height that the label takes over the cells. It is 0 if the label stands beside them.
    heading_height: f32,
    pub is_mask: bool,
    left_out: usize,
    bit_columns: Option<BitColumns>,
    /// The space that the tags take from the label.
    tag_width: f32,
    tile: Option<Tile>,
}

impl Strip {
    /// A single row is at least `min_height` tall. Rows are staggered if that lets their text fit.
    pub fn new(contents: Contents, label: &str, grid: &Grid, min_height: f32) -> Self {
        let Contents { mut rows, left_out, is_mask, bit_columns, is_linked, tile } = contents;
        if tile.is_some() {
            for component in &mut rows {
                component.row.height = TILE_ROW_HEIGHT;
            }
        }
        let widest_tag = rows.iter().map(|component| text_width(&component.tag, INDEX_SIZE)).fold(0.0, f32::max);
        let mut tag_width = if widest_tag > 0.0 { widest_tag + TAG_GAP } else { 0.0 };
        if bit_columns.is_none() && tile.is_none() {
            for component in &mut rows {
                component.stagger(grid);
            }
        }
        if rows.iter().any(|component| component.is_staggered) {
            tag_width += grid.pitch / 2.0 - LABEL_GAP / 2.0;
        }

        let max_lines = (rows.len() + 1).max(if is_linked { MAX_LINKED_LABEL_LINES } else { MAX_LABEL_LINES });
        let mut fitted = Label::fit(label, label_space(grid) - tag_width, max_lines);
        let mut heading_height = 0.0;
        if fitted.is_cramped && !is_linked {
            fitted = Label::fit(label, grid.width() - LABEL_X - MARGIN, MAX_HEADING_LINES);
            heading_height = fitted.height() + HEADING_GAP;
        }
        if let [only] = &mut rows[..] {
            let row = &mut only.row;
            row.height = row.height.max(min_height).max(fitted.height() - heading_height - LABEL_OVERHANG);
            if let Some(BitColumns { covered, .. }) = &bit_columns {
                row.fit = Fit::NoText;
                let bits_height = (covered.count() as f32 * BIT_HEIGHT).min(MAX_BIT_COLUMN_HEIGHT);
                row.height = row.height.max(bits_height + 2.0 * BIT_INSET);
            }
        }
        Self { rows, label: fitted, heading_height, is_mask, left_out, bit_columns, tag_width, tile }
    }

    pub fn height(&self) -> f32 {
        let rows: f32 = self.rows.iter().map(|component| component.row.height + component.gap_after()).sum();
        let last_gap = self.rows.last().map_or(0.0, Component::gap_after);
        let note = if self.left_out > 0 { THIN_ROW_HEIGHT } else { 0.0 };
        (self.heading_height + (rows - last_gap + note).max(THIN_ROW_HEIGHT)).max(self.label.height() - LABEL_OVERHANG)
    }

    /// The y of the middle of the cells, if the strip starts at `top`.
    pub fn middle(&self, top: f32) -> f32 {
        top + f32::midpoint(self.heading_height, self.height())
    }

    fn label_middle(&self, top: f32) -> f32 {
        if self.heading_height > 0.0 { top + (self.heading_height - LABEL_OVERHANG) / 2.0 } else { self.middle(top) }
    }

    /// Writes the number of a source line before the first line of the label.
    pub fn draw_line_number(&self, figure: &mut Figure, top: f32, line: u32, theme: &Theme) {
        let anchor = [LINE_NUMBER_RIGHT, self.label.first_line_y(self.label_middle(top))];
        figure.text(anchor, Align::End, line.to_string(), TextStyle::mono(SMALL_SIZE, theme.text_faint));
    }

    /// The x at which the columns would start if the label had all the space that it can use.
    pub fn natural_left(&self) -> f32 {
        LABEL_X + self.label.full_width + self.tag_width + LABEL_GAP
    }

    /// The length of the longest text that must be written in its cells. A row that has one value can write it once.
    pub fn longest_text(&self) -> usize {
        let rows = self.rows.iter().filter(|component| self.bit_columns.is_none() && !component.row.is_uniform());
        let texts = rows.flat_map(|component| &component.row.cells).flat_map(|cell| &cell.lines);
        texts.map(|text| text.chars().count()).max().unwrap_or(0)
    }

    /// Draws the strip, with its label.
    pub fn draw(&self, figure: &mut Figure, grid: &Grid, top: f32, label_color: Color, theme: &Theme) {
        self.label.draw(figure, self.label_middle(top), label_color);
        let tag_style = TextStyle::mono(INDEX_SIZE, theme.text_dim);
        let mut y = top + self.heading_height;
        for component in &self.rows {
            let Component { tag, row, .. } = component;
            row.draw_at(figure, theme, grid.lanes().map(|lane| component.cell_area(grid, lane, y)));
            row.draw_plate(figure, grid, y, theme, theme.canvas);
            if !tag.is_empty() {
                let right = component.cell_area(grid, Lane(grid.first), y).x - TAG_GAP;
                figure.text([right, y + row.height / 2.0], Align::End, tag, tag_style);
            }
            y += row.height + component.gap_after();
        }
        if let Some(tile) = self.tile {
            draw_tile_frame(figure, tile, grid, top + self.heading_height..y - COMPONENT_GAP, theme);
        }
        if self.left_out > 0 {
            let note = format!("and {} more, which the tooltips have", self.left_out);
            let style = TextStyle::sans(INDEX_SIZE, theme.text_dim);
            figure.text([grid.left + TAG_GAP, y + THIN_ROW_HEIGHT / 2.0 - COMPONENT_GAP], Align::Start, note, style);
        }
        if let Some(columns) = &self.bit_columns {
            draw_bits(figure, columns, grid, top + self.heading_height, self.height() - self.heading_height, theme);
        }
    }
}

/// The width that a label has if its rows have no tags.
pub fn label_space(grid: &Grid) -> f32 {
    grid.left - LABEL_X - LABEL_GAP
}

/// Frames the columns of a cooperative matrix that are in sight, and says what it is where there is space beside it.
fn draw_tile_frame(figure: &mut Figure, tile: Tile, grid: &Grid, rows: Range<f32>, theme: &Theme) {
    let Some(last) = grid.lanes().take_while(|lane| lane.0 < tile.columns).last() else { return };
    let first = grid.cell(Lane(grid.first), rows.start, rows.end - rows.start);
    let frame = Rect { width: grid.cell(last, rows.start, 0.0).right() - first.x, ..first }.grown(COMPONENT_GAP);
    figure.outline(frame, TILE_FRAME_RADIUS, Stroke::hairline(theme.wave_call));
    figure.explain(Swatch::Fill(theme.wave_call), "a matrix of the whole wave");

    let text = format!("{}×{} {}", tile.rows, tile.columns, tile.scalar);
    let x = frame.right() + 2.0 * TAG_GAP;
    if x + text_width(&text, SMALL_SIZE) < grid.width() - MARGIN {
        figure.text([x, frame.center()[1]], Align::Start, text, TextStyle::mono(SMALL_SIZE, theme.wave_call));
    }
}

/// Draws a bar in each cell for each run of set bits.
fn draw_bits(figure: &mut Figure, columns: &BitColumns, grid: &Grid, y: f32, height: f32, theme: &Theme) {
    let BitColumns { masks, covered } = columns;
    let Some(Lane(first)) = covered.lowest() else { return };
    let bit_height = (height - 2.0 * BIT_INSET) / covered.count() as f32;
    let side_inset = grid.cell_width() * BIT_INSET_PER_WIDTH;
    for (mask, lane) in masks.iter().zip(grid.lanes()) {
        let cell = grid.cell(lane, y, height);
        for run in (*mask & *covered).ranges() {
            let top = y + BIT_INSET + (run.start - first as usize) as f32 * bit_height;
            let bar = Rect::new(cell.x + side_inset, top, cell.width - 2.0 * side_inset, run.len() as f32 * bit_height);
            figure.fill(bar, 0.0, theme.accent);
        }
    }
    figure.explain(Swatch::Fill(theme.accent), "set bits of a lane's mask, lowest at the top");
}
