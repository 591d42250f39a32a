//! Draws a workgroup with a row for each wave and a column for each lane.
//!
//! Many narrow waves stand in several tables side by side. A wave that is too wide for its numbers is wrapped onto
//! several lines, if the pane is high enough for that.

use super::values::{Values, WaveValues};
use crate::figure::backdrop::{self, HEADER_HEIGHT};
use crate::figure::cells::Fit;
use crate::figure::drawing::{Figure, MARGIN, Stroke};
use crate::figure::geometry::Rect;
use crate::figure::grid::Grid;
use crate::figure::hit::Hit;
use crate::figure::legend::Swatch;
use crate::figure::pane_size::PaneSize;
use crate::figure::scene::Scene;
use crate::figure::text::{Align, INDEX_SIZE, TextStyle};

/// Where the columns start. "wave 12" stands before them.
const COLUMNS_LEFT: f32 = MARGIN + 56.0;
const LABEL_SIZE: f32 = 11.0;
/// The space between the label of a wrapped line and its first cell.
const LABEL_GAP: f32 = 8.0;

const MAX_TABLES: u32 = 8;
/// A wave is not wrapped to fewer columns than this.
const MIN_WRAPPED_COLUMNS: u32 = 8;
/// Wrapped waves may be this many times as high as the pane. Beyond that, colours and the lens serve better.
const MAX_WRAPPED_OVERFLOW: f32 = 1.3;

/// Lines are as high as the pane allows, up to this unless their text needs more.
const MAX_LINE_PITCH: f32 = 38.0;
/// The least pitch of lines that have no numbers.
const MIN_LINE_PITCH: f32 = 13.0;
const CELL_GAP: f32 = 2.0;
/// The space between two waves, beyond that between two lines.
const WAVE_GAP: f32 = 3.0;
const FRAME_RADIUS: f32 = 5.0;

struct Arrangement {
    /// The columns of the first line of each wave.
    grid: Grid,
    lines_per_wave: u32,
    waves_per_table: usize,
    line_pitch: f32,
    fit: Fit,
}

pub fn draw(scene: &Scene, values: &Values, available: PaneSize) -> Figure {
    let arrangement = Arrangement::new(scene, values, available);
    let mut figure = Figure::default();
    for (index, waves) in values.waves.chunks(arrangement.waves_per_table).enumerate() {
        figure
            .place(arrangement.table(scene, values, waves), [index as f32 * (arrangement.grid.width() - MARGIN), 0.0]);
    }
    figure
}

impl Arrangement {
    fn new(scene: &Scene, values: &Values, available: PaneSize) -> Self {
        let lanes = scene.grid.count.max(1);
        let waves = values.waves.len();
        let height = available.height - HEADER_HEIGHT - WAVE_GAP;
        let table_width = |columns: u32| COLUMNS_LEFT + columns as f32 * values.column_pitch + MARGIN;
        let wave_height = |columns: u32| lanes.div_ceil(columns) as f32 * values.row_pitch + WAVE_GAP;

        let mut columns = lanes;
        while table_width(columns) > available.width && columns > MIN_WRAPPED_COLUMNS {
            columns = columns.next_power_of_two() / 2;
        }
        if table_width(columns) > available.width || waves as f32 * wave_height(columns) > height * MAX_WRAPPED_OVERFLOW
        {
            columns = lanes;
        }

        let needed_tables = (waves as f32 * wave_height(columns) / height).ceil() as u32;
        // Neighbouring tables share a margin.
        let tables = needed_tables
            .min(((available.width - MARGIN) / (table_width(columns) - MARGIN)) as u32)
            .clamp(1, MAX_TABLES);
        let waves_per_table = waves.div_ceil(tables as usize);
        let grid = Grid { count: columns, ..scene.grid }
            .refit(COLUMNS_LEFT, (available.width - MARGIN) / tables as f32 + MARGIN);

        let fit = values.fit(grid.cell_width());
        let lines_per_wave = lanes.div_ceil(columns);
        let filling_pitch = (height / waves_per_table as f32 - WAVE_GAP) / lines_per_wave as f32;
        let min_pitch = if fit == Fit::NoText { MIN_LINE_PITCH } else { values.row_pitch };
        let line_pitch = filling_pitch.min(MAX_LINE_PITCH).max(min_pitch).floor();
        Self { grid, lines_per_wave, waves_per_table, line_pitch, fit }
    }

    fn wave_pitch(&self) -> f32 {
        self.lines_per_wave as f32 * self.line_pitch + WAVE_GAP
    }

    /// Some waves under one line of lane numbers.
    fn table(&self, scene: &Scene, values: &Values, waves: &[WaveValues]) -> Figure {
        // In a wrapped wave, a column is not one lane, so it is not tinted.
        let hovered = scene.hovered.filter(|_| self.lines_per_wave == 1);
        let height = HEADER_HEIGHT + waves.len() as f32 * self.wave_pitch() + WAVE_GAP;
        let mut figure = backdrop::numbered(&Scene { grid: self.grid, hovered, ..*scene }, height);
        for (index, wave) in waves.iter().enumerate() {
            let top = HEADER_HEIGHT + index as f32 * self.wave_pitch();
            self.draw_cells(&mut figure, scene, values, wave, top + WAVE_GAP / 2.0);
            self.draw_surround(&mut figure, scene, wave, top);
        }
        figure
    }

    fn draw_cells(&self, figure: &mut Figure, scene: &Scene, values: &Values, wave: &WaveValues, top: f32) {
        for (line, cells) in (0..).zip(wave.cells.chunks(self.grid.count as usize)) {
            let grid = Grid { first: self.grid.first + line * self.grid.count, ..self.grid };
            let y = top + line as f32 * self.line_pitch;
            for (cell, lane) in cells.iter().zip(grid.lanes()) {
                let rect = grid.cell(lane, y + CELL_GAP / 2.0, self.line_pitch - CELL_GAP);
                values.draw_cell(figure, scene, cell, rect, self.fit);
                if line > 0 {
                    figure.add_target(rect, Hit::Lane(lane));
                }
            }
            if line > 0 {
                let anchor = [COLUMNS_LEFT - LABEL_GAP, y + self.line_pitch / 2.0];
                let style = TextStyle::mono(INDEX_SIZE, scene.theme.text_faint);
                figure.text(anchor, Align::End, format!("+{}", line * self.grid.count), style);
            }
        }
    }

    /// Draws a wave's label, and its frame or its veil.
    fn draw_surround(&self, figure: &mut Figure, scene: &Scene, wave: &WaveValues, top: f32) {
        let theme = scene.theme;
        let is_current = wave.wave == scene.step.wave_id && !scene.options.is_clean;
        let area = backdrop::row_highlight(&self.grid, top, self.wave_pitch());
        wave.veil_if_later(figure, scene, area);

        let label = format!("wave {}", scene.trace.steps.waves[wave.wave].number);
        let style = TextStyle::sans(LABEL_SIZE, if is_current { theme.text } else { theme.text_dim });
        figure.text([MARGIN, top + (WAVE_GAP + self.line_pitch) / 2.0], Align::Start, label, style);
        if let Some(step) = wave.step {
            figure.add_target(Rect::new(0.0, top, COLUMNS_LEFT, area.height), Hit::Step(step));
        }
        if is_current {
            figure.outline(area, FRAME_RADIUS, Stroke::current_row(theme));
            figure.explain(Swatch::Line(Stroke::current_row(theme)), "current wave");
        }
    }
}
