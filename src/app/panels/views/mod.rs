//! The middle of the window: the tabs, the chosen view of the current step, and the variables under it.

mod second_view;
mod tabs;

use egui::{Frame, Margin, Panel, Ui};
use lanescope_core::figure::{self, Extent, Grid, Scene, View};
use lanescope_core::trace::{Step, StepIndex};
use lanescope_core::values::lanes::{Lane, LaneMask};

use self::second_view::SecondView;
use super::canvas::{Pane, figure_scroll_area};
use super::{Panels, SCROLL_BAR_WIDTH};
use crate::app::action::Show;
use crate::app::style::color;

/// The part of the height that the variables start with.
const VARIABLES_FRACTION: f32 = 0.23;
const MIN_VARIABLES_HEIGHT: f32 = 34.0;
const MIN_VIEW_HEIGHT: f32 = 250.0;

const MIN_COLUMNS: u32 = 4;

/// The height that Flow leaves free for its horizontal scroll bar.
const FLOW_BOTTOM_MARGIN: f32 = 10.0;
/// How far the wheel turns, in points, to scroll Flow by one row.
const WHEEL_PER_ROW: f32 = 34.0;
/// Flow scrolls at most this many rows away from the current step.
const MAX_SCROLLED_ROWS: i32 = 300;

impl Panels<'_> {
    pub(super) fn views(&mut self, ui: &mut Ui) {
        let app = self.app;
        let Some(shown) = &app.shown else {
            if app.jobs.running {
                placeholder(ui, &format!("{}…", app.jobs.run_progress.activity()));
            } else {
                placeholder(ui, "Open or drop a shader, a scenario or a trace, or pick a lesson.");
            }
            return;
        };
        let Some(step) = shown.step() else {
            placeholder(ui, "The kernel made no steps in the recorded workgroups.");
            return;
        };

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

        Frame::new()
            .inner_margin(Margin { left: 10, right: 14, top: 6, bottom: 2 })
            .show(ui, |ui| ui.horizontal(|ui| self.tabs(ui, &scene)));
        let height = ui.available_height();
        Panel::bottom("variables")
            .resizable(true)
            .default_size((height * VARIABLES_FRACTION).round())
            .size_range(MIN_VARIABLES_HEIGHT..=(height - MIN_VIEW_HEIGHT).max(MIN_VARIABLES_HEIGHT))
            .frame(Frame::new().fill(color(self.theme.panel)))
            .show(ui, |ui| self.variables(ui, shown, &scene));
        match SecondView::of(app, shown, &step) {
            Some(second) => self.two_views(ui, shown, &scene, &second),
            None => self.view(ui, &scene, Pane::Main),
        }
    }

    /// The columns of a step's lanes, in a pane of this width.
    fn fit_grid(&self, pane_width: f32, step: &Step) -> Grid {
        Grid::fit(pane_width - SCROLL_BAR_WIDTH, column_count(step), self.app.zoom)
    }

    fn view(&mut self, ui: &mut Ui, scene: &Scene, pane: Pane) {
        let area = figure_scroll_area(&self.pane_name(pane));
        match self.app.view {
            View::Flow => {
                // A wave can have millions of rows, so Flow draws only those that fit, and the wheel chooses which.
                let height = ui.available_height() - FLOW_BOTTOM_MARGIN;
                let flow = figure::flow(scene, &Extent::Window { height, scroll: self.app.scroll });
                self.scroll_flow(ui, scene);
                self.lane_figure(ui, area.vscroll(false), pane, scene, &flow);
            }
            View::Lanes => {
                area.show(ui, |ui| self.figure(ui, pane, scene, &figure::lanes(scene)));
            }
            View::Memory => {
                area.show(ui, |ui| self.figure(ui, pane, scene, &figure::memory(scene)));
            }
            View::Radix => self.radix_view(ui, scene, pane),
        }
    }

    fn scroll_flow(&mut self, ui: &Ui, scene: &Scene) {
        if !ui.rect_contains_pointer(ui.available_rect_before_wrap()) {
            return;
        }
        let wheel = self.state.unused_wheel - ui.input(|input| input.smooth_scroll_delta.y);
        self.state.unused_wheel = wheel % WHEEL_PER_ROW;
        let rows = (wheel / WHEEL_PER_ROW) as i32;
        if rows == 0 {
            return;
        }

        let steps_done = scene.trace.count_steps_until(scene.step.wave_id, scene.step.index) as i32;
        let steps_left = scene.trace.wave_steps(scene.step.wave_id).len() as i32 - steps_done;
        let furthest_up = -steps_done.min(MAX_SCROLLED_ROWS);
        let furthest_down = steps_left.min(MAX_SCROLLED_ROWS);
        self.queue(Show::Scroll((self.app.scroll + rows).clamp(furthest_up, furthest_down)));
    }
}

fn placeholder(ui: &mut Ui, text: &str) {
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
