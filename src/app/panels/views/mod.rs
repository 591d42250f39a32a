//! The middle of the window: the tabs, the chosen view of the current step, and the variables that go with it.

mod dataflow;
mod flow;
mod lanes;
mod memory;
mod memory_options;
mod second_view;
mod tabs;

use egui::Ui;
use lanescope_core::figure::{Grid, LEGEND_LINE_HEIGHT, PaneSize, Scene, View};
use lanescope_core::trace::{Step, StepIndex};
use lanescope_core::values::lanes::{Lane, LaneMask};

pub use self::dataflow::DataflowState;
pub use self::flow::FlowState;
pub use self::memory::MemoryState;
use self::second_view::SecondView;
pub use self::tabs::OptionsRow;
use super::canvas::Pane;
use super::{Panels, SCROLL_BAR_WIDTH};
use crate::app::shown::Shown;

const MIN_COLUMNS: u32 = 4;
/// In a narrower pane, a view leaves two lines for its legend.
const MIN_ONE_LINE_LEGEND_WIDTH: f32 = 520.0;
const LEGEND_GAP: f32 = 8.0;
/// A view is laid out for at least this width and height, and scrolls in a pane that has less.
const MIN_PANE_SIZE: f32 = 200.0;

impl Panels<'_> {
    pub(super) fn views(&mut self, ui: &mut Ui) {
        let app = self.app;
        self.banners(ui);
        let Some(shown) = &app.shown else {
            if app.jobs.running {
                placeholder(ui, &format!("{}…", app.jobs.run_progress.activity()));
            } else if app.error.is_some() {
                placeholder(ui, "The steps appear here once the kernel runs.");
            } else {
                placeholder(ui, "Open or drop a shader, a scenario or a trace, or pick a lesson.");
            }
            return;
        };
        if shown.step().is_none() {
            placeholder(ui, "The kernel made no steps in the recorded workgroups.");
        }
        self.with_scene(ui, shown, |panels, ui, scene| {
            panels.tabs(ui, scene);
            match SecondView::of(app, shown, &scene.step) {
                Some(second) => panels.two_views(ui, shown, scene, &second),
                None => panels.view(ui, scene, Pane::Main),
            }
        });
    }

    /// Their columns are those of Flow as long as the two panes have the same width.
    pub(super) fn variables_tab(&mut self, ui: &mut Ui) {
        let Some(shown) = &self.app.shown else { return };
        self.with_scene(ui, shown, |panels, ui, scene| panels.variables(ui, shown, scene));
    }

    /// Calls `draw` with the scene of the current step, if there is one, fitted to the width of the pane.
    fn with_scene(&mut self, ui: &mut Ui, shown: &Shown, draw: impl FnOnce(&mut Self, &mut Ui, &Scene)) {
        let app = self.app;
        let Some(step) = shown.step() else { return };
        ui.spacing_mut().item_spacing.y = 1.0;
        let alignment = app.comparison.as_ref().and_then(|comparison| comparison.alignment.as_ref());
        let differences = alignment.map_or(&[][..], |alignment| &alignment.differences[0]);
        let marked = |step| shown.marked(step) | lanes_at(differences, step);
        let scene = Scene {
            trace: &shown.trace,
            step,
            theme: self.theme,
            options: &app.view_options,
            grid: self.fit_grid(ui.available_width(), &step),
            origins: shown.selection.as_ref().map(|selection| &selection.origins),
            marked: &marked,
            hovered: self.state.hovered_lane,
            travel: app.playing,
        };
        draw(self, ui, &scene);
    }

    /// The columns of a step's lanes, in a pane of this width.
    fn fit_grid(&self, pane_width: f32, step: &Step) -> Grid {
        Grid::fit(pane_width - SCROLL_BAR_WIDTH, column_count(step), self.app.zoom)
    }

    /// The space that a view can fill in what is left of its pane, over its legend. Zooming enlarges it.
    fn pane_size(&self, ui: &Ui) -> PaneSize {
        let width = ui.available_width() - SCROLL_BAR_WIDTH;
        let legend_lines = if width < MIN_ONE_LINE_LEGEND_WIDTH { 2.0 } else { 1.0 };
        let height = ui.available_height() - legend_lines * LEGEND_LINE_HEIGHT - LEGEND_GAP;
        PaneSize {
            width: (width * self.app.zoom).max(MIN_PANE_SIZE),
            height: (height * self.app.zoom).max(MIN_PANE_SIZE),
        }
    }

    fn view(&mut self, ui: &mut Ui, scene: &Scene, pane: Pane) {
        match self.app.view {
            View::Flow => self.flow_view(ui, scene, pane),
            View::Dataflow => self.dataflow_view(ui, scene, pane),
            View::Lanes => self.lanes_view(ui, scene, pane),
            View::Memory => self.memory_view(ui, scene, pane),
            View::Radix => self.radix_view(ui, scene, pane),
        }
    }
}

pub(super) fn placeholder(ui: &mut Ui, text: &str) {
    ui.centered_and_justified(|ui| ui.weak(text));
}

/// How many lanes get a column. A workgroup that is smaller than a wave needs only the lanes that hold its threads.
fn column_count(step: &Step) -> u32 {
    let for_workgroup = step.debug_info.threads().next_power_of_two().max(MIN_COLUMNS);
    let for_live_lanes = step.wave.lanes.highest().map_or(0, |Lane(last)| last + 1);
    for_workgroup.min(step.wave_size).max(for_live_lanes)
}

/// Looks up a step in a list that has a mask for each step. The list is empty until the traces have been aligned.
fn lanes_at(masks: &[LaneMask], step: StepIndex) -> LaneMask {
    masks.get(step.index()).copied().unwrap_or(LaneMask::NONE)
}
