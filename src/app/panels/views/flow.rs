//! The pane of the Flow view, and its options.

use egui::{DragValue, Ui};
use lanescope_core::base::named::Named;
use lanescope_core::figure::flow::{Coloring, shown_digit};
use lanescope_core::figure::{self, Digit, Extent, Figure, Scene, ViewOptions};

use crate::app::action::Show;
use crate::app::panels::Panels;
use crate::app::panels::canvas::{Pane, figure_scroll_area};
use crate::app::panels::widgets::name_widget;

/// The height that Flow leaves free for its horizontal scroll bar.
const FLOW_BOTTOM_MARGIN: f32 = 10.0;
/// How far the wheel turns, in points, to scroll Flow by one row.
const WHEEL_PER_ROW: f32 = 34.0;
/// Flow scrolls at most this many rows away from the current step.
const MAX_SCROLLED_ROWS: i32 = 300;
/// How much the shift or the width of a digit changes for each point that its field is dragged.
const DIGIT_DRAG_SPEED: f32 = 0.1;

#[derive(Default)]
pub struct FlowState {
    /// How far the wheel has turned without yet scrolling by a row.
    unused_wheel: f32,
    /// The height that the rows leave for the legend, in a pane of the width `pane_width`.
    legend_space: f32,
    pane_width: f32,
}

impl Panels<'_> {
    pub(super) fn flow_view(&mut self, ui: &mut Ui, scene: &Scene, pane: Pane) {
        let area = figure_scroll_area(&self.pane_name(pane));
        // A wave can have millions of rows, so Flow draws only those that fit, and the wheel chooses which.
        let bar_space = if scene.grid.width() > ui.available_width() { FLOW_BOTTOM_MARGIN } else { 0.0 };
        let height = ui.available_height() - bar_space - self.state.flow.legend_space;
        let flow = figure::flow(scene, &Extent::Window { height, scroll: self.app.scroll });
        self.flow_legend(ui, pane, &flow);
        self.scroll_flow(ui, scene);
        self.lane_figure(ui, area.vscroll(false), pane, scene, &flow);
    }

    /// The rows decide what the legend lists, and its height decides how many rows fit. So that the two cannot chase
    /// each other, the space for the legend only grows, until the pane gets another width.
    fn flow_legend(&mut self, ui: &mut Ui, pane: Pane, flow: &Figure) {
        let width = ui.available_width().round();
        let height = self.pinned_legend(ui, pane, &flow.notes.legend);
        let state = &mut self.state.flow;
        let is_resized = pane == Pane::Main && state.pane_width != width;
        if is_resized {
            state.pane_width = width;
        }
        if is_resized || height > state.legend_space {
            state.legend_space = height;
            ui.ctx().request_repaint();
        }
    }

    pub(super) fn flow_options(&mut self, ui: &mut Ui, scene: &Scene, options: &mut ViewOptions) {
        ui.toggle_value(&mut options.every_step, "Every step");
        if options.flow.coloring == Coloring::Digit {
            digit_fields(ui, scene, options);
        }
        let coloring = &mut options.flow.coloring;
        ui.menu_button(format!("colour: {} ▾", coloring.name()), |ui| {
            for &(choice, name) in Coloring::NAMES {
                ui.selectable_value(coloring, choice, name).on_hover_text(explanation(choice));
            }
            if scene.trace.about.radix.is_some()
                && options.flow.digit.is_some()
                && ui.button("the sort's digit").clicked()
            {
                *coloring = Coloring::Digit;
                options.flow.digit = None;
            }
        });
    }

    fn scroll_flow(&mut self, ui: &Ui, scene: &Scene) {
        if !ui.rect_contains_pointer(ui.available_rect_before_wrap()) {
            return;
        }
        let wheel = self.state.flow.unused_wheel - ui.input(|input| input.smooth_scroll_delta.y);
        self.state.flow.unused_wheel = wheel % WHEEL_PER_ROW;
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

fn explanation(coloring: Coloring) -> &'static str {
    match coloring {
        Coloring::Value => "Larger values in a row have a stronger colour",
        Coloring::Origin => "The colours of the first and the last lane that a value came from",
        Coloring::Part => "Each lane's part in the latest match, partitioned or clustered operation, or ballot",
        Coloring::Digit => "A colour for each digit of an integer",
    }
}

/// The digit follows the scenario's sort until the user changes one of these fields.
fn digit_fields(ui: &mut Ui, scene: &Scene, options: &mut ViewOptions) {
    let shown = shown_digit(scene);
    let mut digit = shown;
    let bits = DragValue::new(&mut digit.bits).range(1..=Digit::MAX_BITS).suffix(" bits");
    name_widget(&ui.add(bits.speed(DIGIT_DRAG_SPEED).clamp_existing_to_range(false)), "Bits of the digit");
    let shift = DragValue::new(&mut digit.shift).range(0..=Digit::MAX_SHIFT).prefix(">> ");
    name_widget(&ui.add(shift.speed(DIGIT_DRAG_SPEED).clamp_existing_to_range(false)), "Shift of the digit");
    if digit != shown {
        options.flow.digit =
            Some(Digit { shift: digit.shift.min(Digit::MAX_SHIFT), bits: digit.bits.min(Digit::MAX_BITS) });
    }
}
