//! Draws one heat map, with its name over it and a caption under it, and finds the scalar at a point of it.

use std::sync::Arc;

use super::caption::Caption;
use super::contents::Contents;
use super::heat::{Heat, MapSize, Mark, TOP_SHADE, Tone, marks};
use super::part::Part;
use super::sight::Sight;
use super::table::{Slot, Table};
use super::{ACCESSED_MEANING, WRONG_MEANING};
use crate::figure::cells::State;
use crate::figure::drawing::{Block, Figure, Item, Stroke};
use crate::figure::geometry::{Point, Rect};
use crate::figure::hit::Hit;
use crate::figure::legend::Swatch;
use crate::figure::text::{Align, INDEX_SIZE, NORMAL_SIZE, SMALL_SIZE, TextStyle, shorten_to_width, text_width};
use crate::figure::theme::{Color, Theme};

/// The heights of the lines over and under a map.
pub const TITLE_HEIGHT: f32 = 24.0;
pub const CAPTION_HEIGHT: f32 = 20.0;
/// The space between a map's name and its shape.
const TITLE_GAP: f32 = 6.0;

/// How far the lowest and the highest shade go from the background to the accent colour.
const LOW_STRENGTH: f32 = 0.16;
const HIGH_STRENGTH: f32 = 0.62;
/// The highest shade is weaker while something is marked, so that the marks stand out.
const HIGH_STRENGTH_UNDER_MARKS: f32 = 0.45;
/// Blocks that are at least this large have a gap between them.
const MIN_SPACED_BLOCK: f32 = 5.0;

/// The least width and height of a mark. A fault may be a single element, so its mark is larger.
const MIN_MARK_SIZE: f32 = 2.0;
const MIN_FAULT_SIZE: f32 = 4.0;
/// On a picture, the rim around a mark, and the part of a texel's height that a mark leaves free on each side.
const MARK_RIM: f32 = 1.0;
const PICTURE_MARK_INSET: f32 = 0.34;
/// The least size of the frame around the elements whose numbers are shown.
const MIN_FRAME_SIZE: f32 = 9.0;
const FRAME_RADIUS: f32 = 2.0;
/// The pointer is taken to mean a fault if it is this near to the middle of its mark.
const SNAP_DISTANCE: f32 = 4.0;

/// A heat map at its place in the figure.
pub struct Map {
    /// The blocks, without the title and the caption.
    pub area: Rect,
    pub table: Arc<Table>,
    pub shape: MapSize,
    /// The field that gives the blocks their tones.
    pub field: usize,
    pub heat: Arc<Heat>,
}

/// The width that the title of a table's map needs.
pub fn title_width(contents: &Contents, field: usize) -> f32 {
    text_width(&name(contents, field), NORMAL_SIZE) + TITLE_GAP + text_width(&shape_text(contents), INDEX_SIZE)
}

/// A picture shows all its channels.
fn name(contents: &Contents, field: usize) -> String {
    let table = &contents.table;
    if contents.texture().is_some() {
        table.name.clone()
    } else {
        format!("{}{}", table.name, table.fields[field].name)
    }
}

/// A texture's width comes first, and a table's number of rows.
pub fn shape_text(contents: &Contents) -> String {
    if contents.texture().is_some() {
        let extents: Vec<String> = contents.table.axes.iter().rev().map(|axis| axis.len.to_string()).collect();
        return extents.join("×");
    }
    match contents.row_width {
        Some(width) => format!("{}×{width}", contents.table.len.div_ceil(width)),
        None => contents.table.len.to_string(),
    }
}

impl Map {
    /// Draws the map, with texts of up to `text_space` in width. `sight` is the part of it whose numbers are shown.
    pub fn draw(&self, figure: &mut Figure, contents: &Contents, sight: Option<&Sight>, text_space: f32) {
        let theme = contents.scene.theme;
        let has_marks = contents.scene.origins.is_some() || !self.heat.wrong.is_empty();
        let mut blocks = self.blocks(theme, if has_marks { HIGH_STRENGTH_UNDER_MARKS } else { HIGH_STRENGTH });
        let is_picture = self.heat.is_picture;
        figure.explain(
            Swatch::Shades,
            if self.is_sampled() && !is_picture { "low to high, sampled" } else { "low to high" },
        );
        if self.heat.has_undefined {
            figure.explain(Swatch::State(State::Undefined), "undefined");
        }

        let accessed = marks(self.shape, contents.slots_at(&contents.accessed));
        let lit = marks(self.shape, contents.slots_at(&contents.lit));
        for (marks, color, size, swatch, meaning) in [
            (&accessed, theme.accent, MIN_MARK_SIZE, Swatch::Fill(theme.accent), ACCESSED_MEANING),
            (&lit, theme.origin, MIN_MARK_SIZE, Swatch::Lit, "feeds the selected value"),
            (&self.heat.not_finite, theme.not_finite, MIN_FAULT_SIZE, Swatch::NotFinite, "NaN or infinity"),
            (&self.heat.wrong, theme.bad, MIN_FAULT_SIZE, Swatch::Marked, WRONG_MEANING),
        ] {
            if !marks.is_empty() {
                figure.explain(swatch, meaning);
            }
            // A lone mark is hard to find, whatever it means.
            let size = if marks.len() == 1 { MIN_FAULT_SIZE } else { size };
            let mut on_top = Vec::new();
            for run in marks.chunk_by(|left, right| left.row == right.row && left.column + 1 == right.column) {
                let rect = at_least(self.mark_area(run[0], run.len()), size);
                if is_picture {
                    // Any colour can be a texel's, so a mark has a rim, and leaves a large texel in sight.
                    let inset = (rect.height * PICTURE_MARK_INSET).floor();
                    blocks.push(Block { rect: rect.grown(MARK_RIM - inset), fill: theme.canvas });
                    on_top.push(Block { rect: rect.grown(-inset), fill: color });
                } else {
                    blocks.push(Block { rect, fill: color });
                }
            }
            blocks.append(&mut on_top);
        }
        figure.items.push(Item::Blocks(blocks));

        if let Some(sight) = sight {
            self.draw_frame(figure, sight, theme);
        }
        self.draw_title(figure, contents, sight.is_some(), text_space);
        let anchor = [self.area.x, self.area.y + self.area.height + CAPTION_HEIGHT / 2.0 + 1.0];
        let Caption { text, color } = Caption::of(contents, &self.heat, self.is_sampled(), text_space);
        figure.text(anchor, Align::Start, text, TextStyle::mono(SMALL_SIZE, color));
    }

    /// Whether a block stands for several elements.
    fn is_sampled(&self) -> bool {
        self.heat.tones.len() < self.table.len
    }

    /// The gap between blocks. Only blocks that are single elements have one, if they are large enough.
    fn gap(&self) -> f32 {
        let size = (self.area.width / self.shape.columns as f32).min(self.area.height / self.shape.rows as f32);
        if size >= MIN_SPACED_BLOCK && !self.is_sampled() && !self.heat.is_picture { 1.0 } else { 0.0 }
    }

    fn blocks(&self, theme: &Theme, high_strength: f32) -> Vec<Block> {
        let grid = self.heat.blocks;
        let width = self.area.width / grid.columns as f32;
        let height = self.area.height / grid.rows as f32;
        let gap = self.gap();
        let shade = |shade: u8| LOW_STRENGTH + (high_strength - LOW_STRENGTH) * f32::from(shade) / f32::from(TOP_SHADE);
        let palette: Vec<Color> =
            (0..=TOP_SHADE).map(|level| theme.canvas.towards(theme.accent, shade(level))).collect();

        let mut blocks = Vec::new();
        for (row, tones) in self.heat.tones.chunks(grid.columns).enumerate() {
            let y = self.area.y + row as f32 * height;
            let mut column = 0;
            for run in tones.chunk_by(|left, right| left == right && gap == 0.0) {
                let fill = match run[0] {
                    Tone::Absent => break,
                    Tone::Blank => theme.lane_unchanged,
                    Tone::Color(color) => color,
                    Tone::Shade(level) => palette[usize::from(level)],
                };
                let x = self.area.x + column as f32 * width;
                blocks.push(Block { rect: Rect::new(x, y, run.len() as f32 * width - gap, height - gap), fill });
                column += run.len();
            }
        }
        blocks
    }

    /// The area of a mark, together with those that follow it in its row.
    fn mark_area(&self, first: Mark, count: usize) -> Rect {
        self.area_in(self.shape.mark_grid(), [first.column, first.row], [count, 1])
    }

    /// The area of some cells of a grid that covers the map.
    fn area_in(&self, grid: MapSize, [column, row]: [usize; 2], [columns, rows]: [usize; 2]) -> Rect {
        let width = self.area.width / grid.columns as f32;
        let height = self.area.height / grid.rows as f32;
        let gap = self.gap();
        let x = self.area.x + column as f32 * width;
        let y = self.area.y + row as f32 * height;
        Rect::new(x, y, columns as f32 * width - gap, rows as f32 * height - gap)
    }

    /// Frames the elements whose numbers are shown, unless that is all of them.
    fn draw_frame(&self, figure: &mut Figure, sight: &Sight, theme: &Theme) {
        if !sight.scrolls() {
            return;
        }
        let [first, last] = sight.corner_elements().map(|element| element.min(self.table.len - 1));
        let columns = self.shape.columns;
        let rows = last / columns - first / columns + 1;
        // Numbers that are wrapped to another width than the map's are a stretch of whole rows in it.
        let shown = if sight.across.total == columns { sight.across.shown.clone() } else { 0..columns };
        let frame = self.area_in(self.shape, [shown.start, first / columns], [shown.len(), rows]);
        figure.outline(at_least(frame.grown(1.0), MIN_FRAME_SIZE), FRAME_RADIUS, Stroke::current_row(theme));
    }

    fn draw_title(&self, figure: &mut Figure, contents: &Contents, is_open: bool, text_space: f32) {
        let theme = contents.scene.theme;
        let title = Rect::new(self.area.x, self.area.y - TITLE_HEIGHT, text_space, TITLE_HEIGHT);
        let [_, y] = title.center();
        let shape = shape_text(contents);
        let name_space = text_space - TITLE_GAP - text_width(&shape, INDEX_SIZE) + 1.0;
        let name = shorten_to_width(&name(contents, self.field), NORMAL_SIZE, name_space);
        let shape_x = title.x + text_width(&name, NORMAL_SIZE) + TITLE_GAP;

        let name_color = if is_open { theme.accent } else { theme.text };
        figure.text([title.x, y], Align::Start, name, TextStyle::mono(NORMAL_SIZE, name_color));
        figure.text([shape_x, y + 1.0], Align::Start, shape, TextStyle::mono(INDEX_SIZE, theme.text_faint));
        let first = self.table.placed(Slot { element: 0, field: self.field });
        figure.add_target(title, Hit::MemoryPart(Part::Name(self.table.region, first.offset)));
    }

    /// The scalar at a point of the figure. Near a fault, it is the one at fault, which may be too small to point at.
    pub fn slot_at(&self, [x, y]: Point) -> Option<Slot> {
        let across = (x - self.area.x) / self.area.width;
        let down = (y - self.area.y) / self.area.height;
        if !(0.0..1.0).contains(&across) || !(0.0..1.0).contains(&down) {
            return None;
        }

        let distance = |mark: &Mark| {
            let [mark_x, mark_y] = self.mark_area(*mark, 1).center();
            (mark_x - x).abs().max((mark_y - y).abs())
        };
        let faults = self.heat.wrong.iter().chain(&self.heat.not_finite);
        let nearest = faults.min_by(|left, right| distance(left).total_cmp(&distance(right)));
        if let Some(fault) = nearest.filter(|fault| distance(fault) <= SNAP_DISTANCE) {
            return Some(fault.slot);
        }

        let column = (f64::from(across) * self.shape.columns as f64) as usize;
        let row = (f64::from(down) * self.shape.rows as f64) as usize;
        let element = row * self.shape.columns + column;
        (element < self.table.len).then_some(Slot { element, field: self.field })
    }
}

/// Grows a rectangle about its middle until neither side is below `size`.
fn at_least(rect: Rect, size: f32) -> Rect {
    Rect::centered_on(rect.center(), rect.width.max(size), rect.height.max(size))
}
