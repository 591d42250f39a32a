//! The Lanes view: one value across a whole workgroup, with a row for each wave and a column for each lane.

mod options;

pub use self::options::Options;
use super::backdrop::{self, HEADER_HEIGHT};
use super::cells::{Cell, Fit, Scale, draw_cell, local_cells, step_cells};
use super::drawing::{Figure, MARGIN, Stroke};
use super::geometry::Rect;
use super::hit::Hit;
use super::scene::Scene;
use super::text::{Align, TextStyle};
use crate::kernel::{Role, Space};
use crate::report;
use crate::trace::{Local, StepIndex, WaveId};

/// Where the columns start. "wave 12" stands before them.
const COLUMNS_LEFT: f32 = MARGIN + 56.0;
const LABEL_SIZE: f32 = 11.0;

/// With more waves than this, rows are lower, and stand in several tables side by side if those fit.
const MAX_WAVES_IN_ONE_TABLE: usize = 16;
const MAX_TABLES: usize = 8;
/// Tables stand side by side only if each lane keeps this much width.
const MIN_PITCH_SIDE_BY_SIDE: f32 = 34.0;

const ROW_HEIGHT: f32 = 28.0;
const LOW_ROW_HEIGHT: f32 = 19.0;
const ROW_GAP: f32 = 4.0;
const FRAME_RADIUS: f32 = 5.0;
/// The opacity of the veil over a wave that has yet to run the current site.
const FUTURE_VEIL: f32 = 0.45;

/// Draws the value of the current step, or the first chosen variable, in every wave of the current workgroup.
pub fn lanes(scene: &Scene) -> Figure {
    let waves: Vec<WaveId> = scene.trace.workgroup_waves(scene.step.wave_id).collect();
    let tables = table_count(scene, waves.len());
    let scene = &scene.with_grid(scene.grid.refit(COLUMNS_LEFT, scene.grid.width() / tables as f32));

    let rows: Vec<WaveRow> = waves.iter().map(|&wave| WaveRow::of(scene, wave)).collect();
    let style = RowStyle::of(scene, &rows);

    let mut figure = heading(scene);
    let top = figure.height;
    for (index, rows) in rows.chunks(rows.len().div_ceil(tables)).enumerate() {
        figure.place(table(scene, rows, &style), [index as f32 * scene.grid.width(), top]);
    }
    figure
}

/// What one wave shows.
struct WaveRow {
    wave: WaveId,
    cells: Vec<Cell>,
    /// The step that the values come from, if the wave has one.
    step: Option<StepIndex>,
}

impl WaveRow {
    fn of(scene: &Scene, wave: WaveId) -> Self {
        let Scene { trace, step, .. } = scene;
        if let Some(local) = chosen_local(scene, wave) {
            let cells = local_cells(scene, &trace.steps.waves[wave], &local, 0..local.scalars.len());
            return Self { wave, cells, step: local.last_set() };
        }

        // If the current wave runs its site for the third time, show the third run of that site in this wave too.
        let nth_run = trace.runs(step.wave_id, step.site_id).partition_point(|&run| run < step.index);
        let run = trace.runs(wave, step.site_id).get(nth_run).copied();
        let cells = match run {
            Some(run) => step_cells(scene, &trace.step(run), Role::Value),
            None => scene.grid.lanes().map(|lane| Cell::off(&trace.steps.waves[wave], lane)).collect(),
        };
        Self { wave, cells, step: run }
    }
}

/// The first chosen variable, as a wave holds it now. Of several locals with its name, it is the one that was set last.
fn chosen_local(scene: &Scene, wave: WaveId) -> Option<Local> {
    let name = scene.options.variables.first()?;
    let variables = scene.step.debug_info.variables();
    let candidates = variables.filter(|(_, variable)| variable.name == *name && variable.space == Space::Local);
    candidates.map(|(id, _)| scene.trace.local(wave, id, scene.step.index)).max_by_key(Local::last_set)
}

/// What all rows have in common, so that the waves can be compared.
struct RowStyle {
    fit: Fit,
    scale: Scale,
    height: f32,
}

impl RowStyle {
    fn of(scene: &Scene, rows: &[WaveRow]) -> Self {
        let cells = rows.iter().flat_map(|row| &row.cells);
        let fit = Fit::of(cells.clone(), scene.grid.cell_width());
        let min_height = if rows.len() > MAX_WAVES_IN_ONE_TABLE { LOW_ROW_HEIGHT } else { ROW_HEIGHT };
        Self { fit, scale: Scale::of(cells.clone()), height: fit.row_height(cells, min_height) }
    }
}

/// How many tables stand side by side.
fn table_count(scene: &Scene, waves: usize) -> usize {
    if waves <= MAX_WAVES_IN_ONE_TABLE {
        return 1;
    }
    let min_table_width = COLUMNS_LEFT + MIN_PITCH_SIDE_BY_SIDE * scene.grid.count as f32 + MARGIN;
    ((scene.grid.width() / min_table_width) as usize).clamp(1, MAX_TABLES)
}

fn heading(scene: &Scene) -> Figure {
    let mut figure = Figure::default();
    if let Some(name) = scene.options.variables.first() {
        figure.heading(name, "in every wave, as of this step", scene.theme);
    } else {
        let remark = format!("line {} · later waves are faint until their turn", scene.step.site.at.line);
        figure.heading(&report::label(&scene.step), &remark, scene.theme);
    }
    figure
}

/// Some waves under one line of lane numbers.
fn table(scene: &Scene, rows: &[WaveRow], style: &RowStyle) -> Figure {
    let row_pitch = style.height + ROW_GAP;
    let mut figure = backdrop::numbered(scene, HEADER_HEIGHT + rows.len() as f32 * row_pitch + ROW_GAP);
    for (index, row) in rows.iter().enumerate() {
        let y = HEADER_HEIGHT + ROW_GAP / 2.0 + index as f32 * row_pitch;
        draw_row(&mut figure, scene, row, y, style);
    }
    figure
}

fn draw_row(figure: &mut Figure, scene: &Scene, row: &WaveRow, y: f32, style: &RowStyle) {
    let Scene { grid, theme, .. } = scene;
    let is_current = row.wave == scene.step.wave_id;
    let highlight = backdrop::row_highlight(grid, y - ROW_GAP / 2.0, style.height + ROW_GAP);

    for (cell, lane) in row.cells.iter().zip(grid.lanes()) {
        draw_cell(figure, cell, grid.cell(lane, y, style.height), style.scale.shade(cell), style.fit, theme);
    }
    if row.step.is_some_and(|step| step > scene.step.index) {
        figure.fill(highlight, 0.0, theme.canvas.faded(FUTURE_VEIL));
    }

    let label = format!("wave {}", scene.trace.steps.waves[row.wave].number);
    let color = if is_current { theme.text } else { theme.text_dim };
    figure.text([MARGIN, y + style.height / 2.0], Align::Start, label, TextStyle::sans(LABEL_SIZE, color));
    if let Some(step) = row.step {
        figure.add_target(Rect::new(0.0, y, COLUMNS_LEFT, style.height), Hit::Step(step));
    }

    if is_current {
        figure.outline(highlight, FRAME_RADIUS, Stroke::current_row(theme));
    }
}
