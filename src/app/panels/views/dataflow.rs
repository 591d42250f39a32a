//! The pane of the Dataflow view, and its options.

use std::sync::Arc;

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Frame, Margin, Panel, PopupCloseBehavior, Ui, Vec2, vec2};
use lanescope_core::analysis::stores::Across;
use lanescope_core::base::named::Named;
use lanescope_core::figure::dataflow::{self, Chart, Coloring, Layout, Viewport};
use lanescope_core::figure::{LegendEntry, Rect, Scene, ViewOptions};
use lanescope_core::run::{Options, Recorded};
use lanescope_core::trace::StepIndex;

use super::placeholder;
use crate::app::act::MAX_ZOOM;
use crate::app::action::Show;
use crate::app::panels::canvas::{Pane, figure_scroll_area};
use crate::app::panels::{Panels, SCROLL_BAR_WIDTH};

/// The current line is scrolled to if it is nearer than this to the top or the bottom of the pane.
const SCROLL_MARGIN: f32 = 24.0;

#[derive(Default)]
pub struct DataflowState {
    main: PaneState,
    other: PaneState,
}

/// What a pane drew in the last frame.
#[derive(Default)]
struct PaneState {
    chart: Option<Arc<Chart>>,
    /// The chart has only just appeared, so the height of the pane may not have settled.
    is_new: bool,
    height: f32,
    step: Option<StepIndex>,
    /// The width of the columns, and how far they were scrolled.
    span: f32,
    offset: Vec2,
    /// The legend and the remarks are laid out before the figure that they are about, so they are a frame behind.
    legend: Vec<LegendEntry>,
    remarks: Vec<String>,
    coloring: Option<Coloring>,
}

impl Panels<'_> {
    pub(super) fn dataflow_view(&mut self, ui: &mut Ui, scene: &Scene, pane: Pane) {
        let Some(chart) = self.chart(scene) else {
            return placeholder(ui, "Following the stores back to their loads…");
        };
        let mut state = std::mem::take(self.pane_state(pane));
        self.pinned_legend(ui, pane, &state.legend);
        self.remarks(ui, scene, pane, &chart, &state.remarks);
        if chart.is_empty() {
            placeholder(ui, "Nothing is stored in this part of the run.");
        } else {
            self.scrolled_chart(ui, scene, pane, &chart, &mut state);
        }
        *self.pane_state(pane) = state;
    }

    fn pane_state(&mut self, pane: Pane) -> &mut PaneState {
        if pane == Pane::Main { &mut self.state.dataflow.main } else { &mut self.state.dataflow.other }
    }

    /// The chart of a scene. If there is none yet, this asks for it.
    fn chart(&mut self, scene: &Scene) -> Option<Arc<Chart>> {
        let found = self.app.charts.find(scene.trace, &scene.step, scene.options);
        if found.is_none() && !self.app.charts.is_busy() {
            let is_baseline = !self.app.shown.as_ref().is_some_and(|shown| std::ptr::eq(&*shown.trace, scene.trace));
            self.queue(Show::MakeChart { is_baseline, step: scene.step.index });
        }
        found
    }

    fn scrolled_chart(&mut self, ui: &mut Ui, scene: &Scene, pane: Pane, chart: &Arc<Chart>, state: &mut PaneState) {
        let size = ui.available_size() - Vec2::splat(SCROLL_BAR_WIDTH);
        let viewport = Viewport { width: size.x, height: size.y, zoom: self.app.zoom, max_zoom: MAX_ZOOM };
        let layout = Layout::fitting(chart, &viewport);
        let area = ui.available_rect_before_wrap();
        let pointer = ui.input(|input| input.pointer.hover_pos()).filter(|_| ui.rect_contains_pointer(area));

        let mut offset = state.offset;
        if state.span > 0.0 && state.span != layout.span {
            // The column under the pointer, or else that in the middle, stays where it is.
            let anchor =
                pointer.map_or(f32::midpoint(layout.left, size.x), |pointer| pointer.x - area.left()) - layout.left;
            offset.x = (offset.x + anchor) * layout.span / state.span - anchor;
        }
        let is_same_chart = state.chart.as_ref().is_some_and(|last| Arc::ptr_eq(last, chart));
        // The legend and the remarks take their space a frame after the chart has appeared.
        let is_first_legend = state.is_new && state.height != size.y;
        if (!is_same_chart || state.step != Some(scene.step.index) || is_first_legend)
            && let Some(y) = line_to_reveal(chart, scene).map(|line| layout.line_y(line))
            && !(offset.y + SCROLL_MARGIN..offset.y + size.y - SCROLL_MARGIN).contains(&y)
        {
            offset.y = y - size.y / 2.0;
        }
        let offset = offset.min(vec2(layout.width(), layout.height) - size).max(Vec2::ZERO);

        let scroll_area = figure_scroll_area(&self.pane_name(pane)).scroll_offset(offset);
        let output = scroll_area.show_viewport(ui, |ui, visible| {
            let sight = Rect::new(visible.left(), visible.top(), visible.width(), visible.height());
            let pointer = pointer.map(|pointer| (pointer - ui.max_rect().min).into());
            let drawn = dataflow::draw(scene, chart, &layout, sight, pointer);
            self.figure(ui, pane, scene, &drawn.figure);
            drawn
        });

        let drawn = output.inner;
        if drawn.figure.notes.legend != state.legend || drawn.remarks != state.remarks {
            ui.ctx().request_repaint();
        }
        *state = PaneState {
            chart: Some(chart.clone()),
            is_new: !is_same_chart || is_first_legend,
            height: size.y,
            step: Some(scene.step.index),
            span: layout.span,
            offset: output.state.clamped_offset(),
            legend: drawn.figure.notes.legend,
            remarks: drawn.remarks,
            coloring: Some(drawn.coloring),
        };
    }

    /// Says what the chart leaves out, and offers to record the workgroups that it lacks.
    fn remarks(&mut self, ui: &mut Ui, scene: &Scene, pane: Pane, chart: &Chart, remarks: &[String]) {
        let lacks_workgroups = chart.across() != Across::Waves && self.app.can_record_more(scene.trace);
        if remarks.is_empty() && !lacks_workgroups {
            return;
        }
        let panel = Panel::bottom(ui.scope_id().with((self.pane_name(pane), "remarks")));
        let frame = Frame::new().inner_margin(Margin { left: 16, right: 16, top: 3, bottom: 0 });
        panel.resizable(false).show_separator_line(false).frame(frame).show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                ui.label(self.caption(remarks.join(" ")));
                if lacks_workgroups {
                    let options = Options { recorded: Recorded::ALL, ..self.app.options.clone() };
                    self.button(ui, "Record all workgroups", options);
                }
            });
        });
    }

    pub(super) fn dataflow_options(&mut self, ui: &mut Ui, scene: &Scene, options: &mut ViewOptions) {
        let chosen = &mut options.dataflow;
        if let Some(current) = chosen.coloring.or(self.state.dataflow.main.coloring)
            && let Some(coloring) = choice(ui, "colour:", current)
        {
            chosen.coloring = Some(coloring);
        }
        if let Some(chart) =
            self.app.charts.find(scene.trace, &scene.step, scene.options).or(self.state.dataflow.main.chart.clone())
        {
            arrays_menu(ui, &chart, &mut chosen.arrays);
        }
        if let Some(across) = choice(ui, "across", chosen.across(scene.trace)) {
            chosen.across = Some(across);
            chosen.arrays.clear();
        }
    }
}

/// Before a wave's first store there is no current line, and the chart is shown from its top.
fn line_to_reveal(chart: &Chart, scene: &Scene) -> Option<usize> {
    let top = (chart.across() != Across::Passes).then_some(0);
    chart.current_line(scene.trace, &scene.step).or(top)
}

/// A menu of all values of an option. It returns the one that the user clicks.
fn choice<T: Named>(ui: &mut Ui, prefix: &str, current: T) -> Option<T> {
    let mut clicked = None;
    ui.menu_button(format!("{prefix} {} ▾", current.name()), |ui| {
        for &(value, name) in T::NAMES {
            if ui.selectable_label(value == current, name).clicked() {
                clicked = Some(value);
            }
        }
    });
    clicked
}

fn arrays_menu(ui: &mut Ui, chart: &Chart, chosen: &mut Vec<String>) {
    let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    MenuButton::new("arrays ▾").config(config).ui(ui, |ui| {
        let shown = chart.shown_names();
        for name in chart.array_names() {
            let mut is_shown = shown.iter().any(|other| other == name);
            if ui.checkbox(&mut is_shown, name).changed() {
                *chosen = shown.iter().filter(|other| *other != name).cloned().collect();
                chosen.extend(is_shown.then(|| name.to_string()));
            }
        }
    });
}
