//! What each wave of the current workgroup shows in the Lanes view.

use crate::figure::cells::{Cell, Fit, LINE_HEIGHT, NEUTRAL_SHADE, Scale, draw_cell, local_cells, step_cells};
use crate::figure::drawing::Figure;
use crate::figure::flow::MaskColumn;
use crate::figure::geometry::Rect;
use crate::figure::legend::Swatch;
use crate::figure::scene::Scene;
use crate::figure::variables::MaskRow;
use crate::kernel::{Role, Space};
use crate::trace::{Local, Step, StepIndex, WaveId};

/// The opacity of the veil over a wave that has yet to run the current site.
const FUTURE_VEIL: f32 = 0.33;
/// The smallest numbers that an arrangement plans for, and what a column needs beyond their width.
const PLANNED_TEXT_SIZE: f32 = 9.0;
const COLUMN_PADDING: f32 = 8.0;
/// The smallest numbers of all, and their padding.
const TIGHT_SIZE: f32 = 8.5;
const TIGHT_PADDING: f32 = 2.0;
/// Stands in for the width of the text where no cell has any.
const MIN_TEXT_WIDTH: f32 = 5.0;
/// What a row needs beyond the height of its text.
const ROW_PADDING: f32 = 3.0;

/// What one wave shows.
pub struct WaveValues {
    pub wave: WaveId,
    /// A cell for each lane of the scene's grid.
    pub cells: Vec<Cell>,
    /// The step that the values come from, if the wave has one.
    pub step: Option<StepIndex>,
}

impl WaveValues {
    fn of(scene: &Scene, wave: WaveId) -> Self {
        let Scene { trace, step, .. } = scene;
        if let Some(local) = chosen_local(scene, wave) {
            let recorded = &trace.steps.waves[wave];
            let cells = match MaskRow::of(scene, recorded, &local) {
                Some(masks) => masks.cells,
                None => local_cells(scene, recorded, &local, 0..local.scalars.len()),
            };
            return Self { wave, cells, step: local.last_set() };
        }

        // If the current wave runs its site for the third time, show the third run of that site in this wave too.
        let nth_run = trace.runs(step.wave_id, step.site_id).partition_point(|&run| run < step.index);
        let run = trace.runs(wave, step.site_id).get(nth_run).copied();
        let cells = match run {
            Some(run) => value_cells(scene, &trace.step(run)),
            None => scene.grid.lanes().map(|lane| Cell::off(&trace.steps.waves[wave], lane)).collect(),
        };
        Self { wave, cells, step: run }
    }

    /// Makes an area of the wave's cells faint, if the wave has yet to run the step that they come from.
    pub fn veil_if_later(&self, figure: &mut Figure, scene: &Scene, area: Rect) {
        if self.step.is_some_and(|step| step > scene.step.index) {
            let theme = scene.theme;
            figure.fill(area, 0.0, theme.canvas.faded(FUTURE_VEIL));
            figure.explain(Swatch::Fill(theme.shade(NEUTRAL_SHADE).towards(theme.canvas, FUTURE_VEIL)), "runs later");
        }
    }
}

/// The value of a step in each lane. Masks are bits, parts or hexadecimal.
fn value_cells(scene: &Scene, step: &Step) -> Vec<Cell> {
    let mut cells = step_cells(scene, step, Role::Value);
    if let Some(masks) = MaskColumn::of(step, Role::Value) {
        masks.rewrite(&mut cells, &scene.grid);
    }
    cells
}

/// The first chosen variable, as a wave holds it now. Of several locals with its name, it is the one that was set last.
fn chosen_local(scene: &Scene, wave: WaveId) -> Option<Local> {
    let name = scene.options.variables.first()?;
    let variables = scene.step.debug_info.variables();
    let candidates = variables.filter(|(_, variable)| variable.name == *name && variable.space == Space::Local);
    candidates.map(|(id, _)| scene.trace.local(wave, id, scene.step.index)).max_by_key(Local::last_set)
}

/// What all waves show. They share one scale, so that they can be compared.
pub struct Values {
    pub waves: Vec<WaveValues>,
    scale: Scale,
    /// The distances between columns and between rows at which every number can be read.
    pub column_pitch: f32,
    pub row_pitch: f32,
}

impl Values {
    pub fn of(scene: &Scene) -> Self {
        let waves: Vec<WaveValues> =
            scene.trace.workgroup_waves(scene.step.wave_id).map(|wave| WaveValues::of(scene, wave)).collect();
        let cells = waves.iter().flat_map(|wave| &wave.cells);
        let text_width = cells.clone().map(|cell| cell.text_width(PLANNED_TEXT_SIZE)).fold(MIN_TEXT_WIDTH, f32::max);
        let lines = cells.clone().map(|cell| cell.lines.len()).fold(1, usize::max);
        let scale = Scale::of(cells);
        let row_pitch = (lines as f32 * LINE_HEIGHT + ROW_PADDING).floor();
        Self { waves, scale, column_pitch: text_width + COLUMN_PADDING, row_pitch }
    }

    /// The text of the cells, if all that have one have the same.
    pub fn common_text(&self) -> Option<String> {
        let mut with_text = self.waves.iter().flat_map(|wave| &wave.cells).filter(|cell| cell.has_text());
        let first = with_text.next()?;
        with_text.all(|cell| cell.lines == first.lines).then(|| first.lines.join(", "))
    }

    /// How the text is set in cells of a width.
    pub fn fit(&self, cell_width: f32) -> Fit {
        let cells = self.waves.iter().flat_map(|wave| &wave.cells);
        let fit = Fit::of(cells.clone(), cell_width);
        // A grid cannot be wrapped, so its numbers give up their padding before they are left out.
        if fit == Fit::NoText && cells.clone().all(|cell| cell.text_width(TIGHT_SIZE) + TIGHT_PADDING <= cell_width) {
            return Fit::Horizontal { size: TIGHT_SIZE };
        }
        fit
    }

    pub fn draw_cell(&self, figure: &mut Figure, scene: &Scene, cell: &Cell, rect: Rect, fit: Fit) {
        draw_cell(figure, cell, rect, self.scale.shade(cell), fit, scene.theme);
    }
}
