//! Draws a workgroup of two or three dimensions in its own shape: x runs across, y runs down, and each z is a *slice*.
//!
//! Which threads make up a wave is read from the trace, so the borders are right however a device deals threads out.

use super::values::{Values, WaveValues};
use crate::figure::cells::{Cell, Fit};
use crate::figure::drawing::{Block, Figure, Item, MARGIN, Stroke};
use crate::figure::geometry::Rect;
use crate::figure::hit::Hit;
use crate::figure::legend::Swatch;
use crate::figure::pane_size::PaneSize;
use crate::figure::scene::Scene;
use crate::figure::text::{Align, INDEX_SIZE, SMALL_SIZE, TextStyle, text_width};
use crate::values::lanes::Lane;

/// The space for the numbers of y before a slice, and for those of x over it.
const Y_AXIS_WIDTH: f32 = 26.0;
const X_AXIS_HEIGHT: f32 = 18.0;
const AXIS_GAP: f32 = 6.0;
/// The least distance between two numbers or labels that stand one above the other.
const LABEL_PITCH: f32 = 12.0;
/// The space for the names of the waves after a single slice. Several slices have a title over each instead.
const WAVE_LABEL_WIDTH: f32 = 36.0;
/// The same, where waves are so narrow that one label names several.
const WAVES_LABEL_WIDTH: f32 = 66.0;
const TITLE_HEIGHT: f32 = 18.0;
const SLICE_GAP: f32 = 8.0;

const MIN_PITCH: f32 = 4.0;
const MAX_COLUMN_PITCH: f32 = 72.0;
const MAX_ROW_PITCH: f32 = 44.0;
/// The gap between cells is this part of the smaller pitch, within limits. The borders of waves run through it.
const GAP_FRACTION: f32 = 0.12;
const MIN_GAP: f32 = 1.0;
const MAX_GAP: f32 = 4.0;
const BORDER_WIDTH: f32 = 1.0;
const CURRENT_BORDER_WIDTH: f32 = 2.0;

/// Where a thread runs, and what it shows.
#[derive(Clone, Copy)]
struct Thread<'v> {
    wave: &'v WaveValues,
    lane: Lane,
}

/// The threads of one z, row by row. A thread is `None` if the trace has no wave with it.
type Slice<'v> = [Option<Thread<'v>>];

/// How each slice is drawn.
struct Painter<'p> {
    scene: &'p Scene<'p>,
    values: &'p Values,
    columns: usize,
    /// The area of the cell at x = 0 and y = 0, with its share of the gaps.
    first_cell: Rect,
    gap: f32,
    fit: Fit,
}

pub fn draw(scene: &Scene, values: &Values, available: PaneSize) -> Figure {
    let [columns, rows, depth] = scene.step.debug_info.workgroup_size.map(|size| size as usize);
    let mut threads = vec![None; columns * rows * depth];
    for wave in &values.waves {
        let recorded = &scene.trace.steps.waves[wave.wave];
        for (lane, &thread) in recorded.lanes.lanes().zip(&recorded.threads) {
            threads[usize::from(thread)] = Some(Thread { wave, lane });
        }
    }

    let top = X_AXIS_HEIGHT + if depth > 1 { TITLE_HEIGHT } else { 0.0 };
    let has_few_waves = values.waves.len() <= rows.min((available.height / (2.0 * LABEL_PITCH)) as usize);
    let label_width = if has_few_waves { WAVE_LABEL_WIDTH } else { WAVES_LABEL_WIDTH };
    let sides = Y_AXIS_WIDTH + if depth > 1 { SLICE_GAP } else { label_width };
    let pitches = |across: usize| {
        let width = (available.width - 2.0 * MARGIN) / across as f32 - sides;
        let height = available.height / depth.div_ceil(across) as f32 - top - SLICE_GAP;
        [width / columns as f32, height / rows as f32]
    };
    // As many slices stand side by side as leaves the most space for numbers.
    let ease = |across: &usize| {
        let [width, height] = pitches(*across);
        (width / values.column_pitch).min(height / values.row_pitch)
    };
    let across = (1..=depth).max_by(|left, right| ease(left).total_cmp(&ease(right))).unwrap_or(1);
    let painter = Painter::new(scene, values, top, pitches(across));

    let slice_width = sides + columns as f32 * painter.first_cell.width;
    let slice_height = top + rows as f32 * painter.first_cell.height + SLICE_GAP;
    let mut figure = Figure::new(available.width, 0.0);
    for (z, slice) in threads.chunks(columns * rows).enumerate() {
        let mut drawn = Figure::new(slice_width, slice_height);
        painter.draw_cells(&mut drawn, slice);
        painter.draw_borders(&mut drawn, slice);
        painter.draw_axes(&mut drawn, rows);
        if depth > 1 {
            painter.draw_title(&mut drawn, slice, z);
        } else {
            painter.draw_wave_labels(&mut drawn, slice);
        }
        figure.place(drawn, [MARGIN + (z % across) as f32 * slice_width, (z / across) as f32 * slice_height]);
    }
    figure
}

impl<'p> Painter<'p> {
    /// `top` is the y of the first row. The last argument has the pitches at which the cells would fill the pane.
    fn new(scene: &'p Scene<'p>, values: &'p Values, top: f32, [width, height]: [f32; 2]) -> Self {
        let width = width.min(MAX_COLUMN_PITCH.max(values.column_pitch)).max(MIN_PITCH).floor();
        let gap = (width.min(height) * GAP_FRACTION).clamp(MIN_GAP, MAX_GAP).round();
        let fit = values.fit(width - gap);
        let min_height = if fit == Fit::NoText { MIN_PITCH } else { values.row_pitch };
        let height = height.min(MAX_ROW_PITCH).min(width).max(min_height).floor();
        let columns = scene.step.debug_info.workgroup_size[0] as usize;
        Self { scene, values, columns, first_cell: Rect::new(Y_AXIS_WIDTH, top, width, height), gap, fit }
    }

    /// The area of the thread at an index of its slice, with its share of the gaps.
    fn area(&self, index: usize) -> Rect {
        let Rect { width, height, .. } = self.first_cell;
        self.first_cell.moved([(index % self.columns) as f32 * width, (index / self.columns) as f32 * height])
    }

    fn is_current(&self, thread: Option<Thread>) -> bool {
        thread.is_some_and(|thread| thread.wave.wave == self.scene.step.wave_id)
    }

    fn draw_cells(&self, figure: &mut Figure, slice: &Slice) {
        let mut index = 0;
        for run in slice.chunks(self.columns).flat_map(|row| row.chunk_by(|left, right| share_wave(*left, *right))) {
            let start = self.area(index);
            for thread in run {
                if let Some(Thread { wave, lane }) = *thread
                    && let Some(cell) = wave.cells.get(lane.index())
                {
                    let cell = Cell { index: Some((index % self.columns) as u32), ..cell.clone() };
                    self.values.draw_cell(figure, self.scene, &cell, self.area(index).grown(-self.gap / 2.0), self.fit);
                    if self.is_current(*thread) {
                        figure.add_target(self.area(index), Hit::Lane(lane));
                    }
                }
                index += 1;
            }
            if let Some(thread) = run[0] {
                thread.wave.veil_if_later(figure, self.scene, Rect { width: start.width * run.len() as f32, ..start });
            }
        }
    }

    /// Draws a line along each side of a cell that has another wave beyond it, or the edge of the slice.
    fn draw_borders(&self, figure: &mut Figure, slice: &Slice) {
        let theme = self.scene.theme;
        let mut borders = Vec::new();
        let mut current_borders = Vec::new();
        for (index, &thread) in slice.iter().enumerate() {
            let area = self.area(index);
            let column = index % self.columns;
            let sides = [
                (index.checked_sub(1).filter(|_| column > 0), Rect { width: 0.0, ..area }),
                (index.checked_sub(self.columns), Rect { height: 0.0, ..area }),
                ((column + 1 < self.columns).then_some(index + 1), Rect { x: area.right(), width: 0.0, ..area }),
                (Some(index + self.columns), Rect { y: area.y + area.height, height: 0.0, ..area }),
            ];
            for (beyond, side) in sides {
                if share_wave(thread, beyond.and_then(|beyond| *slice.get(beyond)?)) {
                    continue;
                }
                if self.is_current(thread) {
                    current_borders.push(Block { rect: side.grown(CURRENT_BORDER_WIDTH / 2.0), fill: theme.accent });
                } else {
                    borders.push(Block { rect: side.grown(BORDER_WIDTH / 2.0), fill: theme.text_faint });
                }
            }
        }
        figure.explain(Swatch::Line(Stroke { width: CURRENT_BORDER_WIDTH, color: theme.accent }), "current wave");
        if !borders.is_empty() {
            figure.explain(Swatch::Line(Stroke { width: BORDER_WIDTH, color: theme.text_faint }), "other waves");
        }
        figure.items.extend([Item::Blocks(borders), Item::Blocks(current_borders)]);
    }

    /// Numbers the columns and the rows, or every few of them where they are crowded. The first number names its axis.
    fn draw_axes(&self, figure: &mut Figure, rows: usize) {
        let style = TextStyle::mono(INDEX_SIZE, self.scene.theme.text_dim);
        let label = |axis: &str, index: usize| if index == 0 { format!("{axis}=0") } else { index.to_string() };
        let interval = |needed: f32, pitch: f32| ((needed / pitch).ceil() as usize).next_power_of_two();
        for x in (0..self.columns).step_by(interval(text_width("x=0", INDEX_SIZE), self.first_cell.width)) {
            let [middle, _] = self.area(x).center();
            figure.text([middle, self.first_cell.y - X_AXIS_HEIGHT / 2.0], Align::Middle, label("x", x), style);
        }
        for y in (0..rows).step_by(interval(LABEL_PITCH, self.first_cell.height)) {
            let [_, middle] = self.area(y * self.columns).center();
            figure.text([Y_AXIS_WIDTH - AXIS_GAP, middle], Align::End, label("y", y), style);
        }
    }

    fn draw_title(&self, figure: &mut Figure, slice: &Slice, z: usize) {
        let theme = self.scene.theme;
        let has_current = slice.iter().any(|&thread| self.is_current(thread));
        let style = TextStyle::sans(SMALL_SIZE, if has_current { theme.text } else { theme.text_dim });
        let mut title = format!("z={z}");
        let available = figure.width - Y_AXIS_WIDTH;
        if let Some(waves) = self.wave_names(slice.iter().flatten().copied())
            && text_width(&format!("{title} {waves}"), SMALL_SIZE) <= available
        {
            title = format!("{title} · {waves}");
        }
        figure.text([Y_AXIS_WIDTH, TITLE_HEIGHT / 2.0], Align::Start, title, style);
    }

    /// Names each wave beside the row of its first thread. Where rows are too low for that, a label covers several.
    fn draw_wave_labels(&self, figure: &mut Figure, slice: &Slice) {
        let theme = self.scene.theme;
        let rows_per_label = (LABEL_PITCH / self.first_cell.height).ceil() as usize;
        for (nth, rows) in slice.chunks(rows_per_label * self.columns).enumerate() {
            let is_first =
                |thread: &Thread| self.scene.trace.steps.waves[thread.wave.wave].lanes.lowest() == Some(thread.lane);
            let firsts: Vec<Thread> = rows.iter().flatten().copied().filter(is_first).collect();
            let Some(names) = self.wave_names(firsts.iter().copied()) else { continue };

            let last_cell = self.area((nth * rows_per_label + 1) * self.columns - 1);
            let area = Rect { x: last_cell.right() + AXIS_GAP, width: WAVE_LABEL_WIDTH, ..last_cell };
            let has_current = firsts.iter().any(|&thread| self.is_current(Some(thread)));
            let style = TextStyle::sans(SMALL_SIZE, if has_current { theme.accent } else { theme.text_dim });
            figure.text([area.x, area.center()[1]], Align::Start, names, style);
            if let Some(step) = firsts[0].wave.step {
                figure.add_target(area, Hit::Step(step));
            }
        }
    }

    /// `wave 3` or `waves 4–7`, for the waves of some threads.
    fn wave_names<'v>(&self, threads: impl Iterator<Item = Thread<'v>> + Clone) -> Option<String> {
        let numbers = threads.map(|thread| self.scene.trace.steps.waves[thread.wave.wave].number);
        let first = numbers.clone().min()?;
        let last = numbers.max()?;
        Some(if first == last { format!("wave {first}") } else { format!("waves {first}–{last}") })
    }
}

fn share_wave(left: Option<Thread>, right: Option<Thread>) -> bool {
    left.map(|thread| thread.wave.wave) == right.map(|thread| thread.wave.wave)
}
