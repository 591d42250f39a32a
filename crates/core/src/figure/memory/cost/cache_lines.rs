//! An access over the cache lines that it touches. Each line is a box, in which the bytes that are used are filled.

use std::collections::BTreeSet;

use super::{CELL_RADIUS, Diagram, LABEL_WIDTH, MEMORY_TOP, cell_fill};
use crate::analysis::cost::CACHE_LINE_BYTES;
use crate::figure::drawing::{Block, Figure, Item};
use crate::figure::geometry::Rect;
use crate::figure::grid::Grid;
use crate::figure::hit::Hit;
use crate::figure::legend::{Swatch, remark};
use crate::figure::text::{Align, INDEX_SIZE, TextStyle, text_width};
use crate::values::lanes::LaneMask;

/// Only large structs touch more lines than this. The rest are left out.
const MAX_LINES: usize = 256;
const LINE_HEIGHT: f32 = 26.0;
/// Bytes are drawn at least this wide, so that they can be seen.
const MIN_BYTES_WIDTH: f32 = 1.5;
/// The height under the lines, in which their numbers stand.
const NUMBERS_HEIGHT: f32 = 20.0;
/// The least space between two numbers.
const NUMBER_GAP: f32 = 6.0;

/// The lines that are drawn, side by side.
struct Lines {
    /// Their numbers in the buffer, in ascending order.
    numbers: Vec<u32>,
    grid: Grid,
}

impl Lines {
    fn cell(&self, position: usize) -> Rect {
        self.grid.column_cell(position as u32, MEMORY_TOP, LINE_HEIGHT)
    }

    /// The area of the bytes from `start` to `end`, or to the end of that line. It is `None` if the line is left out.
    fn bytes(&self, start: u32, end: u32) -> Option<Rect> {
        let cell = self.cell(self.numbers.binary_search(&(start / CACHE_LINE_BYTES)).ok()?);
        let first = start % CACHE_LINE_BYTES;
        let count = (end - start).min(CACHE_LINE_BYTES - first);
        let byte_width = cell.width / CACHE_LINE_BYTES as f32;
        let width = (count as f32 * byte_width).max(MIN_BYTES_WIDTH);
        Some(Rect { x: (cell.x + first as f32 * byte_width).min(cell.right() - width), width, ..cell })
    }
}

impl Diagram<'_> {
    pub(super) fn over_cache_lines(&self) -> Figure {
        let theme = self.scene.theme;
        let is_wasteful = self.access.cost.is_wasteful();
        let mut figure = self.lanes(self.access.lanes, if is_wasteful { self.access.lanes } else { LaneMask::NONE });

        let ranges = self.access.byte_ranges();
        let touched: BTreeSet<u32> = ranges
            .iter()
            .flat_map(|range| range.start / CACHE_LINE_BYTES..range.end.div_ceil(CACHE_LINE_BYTES))
            .collect();
        let numbers: Vec<u32> = touched.into_iter().take(MAX_LINES).collect();
        let grid = Grid::filling(LABEL_WIDTH, self.available.width, 0..numbers.len() as u32);
        let lines = Lines { numbers, grid };
        self.draw_lines(&mut figure, &lines);

        let fill = if is_wasteful { theme.warning } else { cell_fill(theme, false) };
        let mut blocks = Vec::new();
        for range in ranges {
            let mut start = range.start;
            while start < range.end {
                blocks.extend(lines.bytes(start, range.end).map(|rect| Block { rect, fill }));
                start = (start + 1).next_multiple_of(CACHE_LINE_BYTES);
            }
        }
        figure.items.push(Item::Blocks(blocks));
        figure.explain(Swatch::Fill(fill), "bytes used");

        let value_bytes = self.scene.step.site.kind.access().map_or(1, |access| access.layout.size() as u32);
        for lane in self.access.lanes.lanes() {
            let offset = self.access.offset(lane);
            if let Some(area) = lines.bytes(offset, offset + value_bytes) {
                let [x, _] = area.center();
                self.arrow(&mut figure, lane, x, is_wasteful);
                figure.add_target(area.grown(1.0), Hit::Memory(self.region, offset));
            }
        }

        figure.height = MEMORY_TOP + LINE_HEIGHT + NUMBERS_HEIGHT;
        let mut text = format!("Each box is a line of {CACHE_LINE_BYTES} bytes, which is moved whole.");
        if self.access.cost.count as usize > MAX_LINES {
            text += &format!(" These are the first {MAX_LINES}.");
        }
        figure.stack(remark(&text, self.available.width, theme));
        figure
    }

    /// Every line has its number under it, or every few lines if the numbers are wider than they are.
    fn draw_lines(&self, figure: &mut Figure, lines: &Lines) {
        let theme = self.scene.theme;
        let widest = lines.numbers.last().map_or(0.0, |last| text_width(&last.to_string(), INDEX_SIZE));
        let interval = ((widest + NUMBER_GAP) / lines.grid.pitch).ceil().max(1.0) as usize;
        for (position, number) in lines.numbers.iter().enumerate() {
            let cell = lines.cell(position);
            figure.fill(cell, CELL_RADIUS, theme.control);
            if position.is_multiple_of(interval) {
                let [x, _] = cell.center();
                let style = TextStyle::mono(INDEX_SIZE, theme.text_dim);
                figure.text([x, cell.bottom() + NUMBERS_HEIGHT / 2.0], Align::Middle, number.to_string(), style);
            }
        }
        self.label(figure, lines.cell(0), "lines");
    }
}
