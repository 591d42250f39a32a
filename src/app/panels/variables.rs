//! The panel under the view: the call stack, a field for a new watch, and the table of watches and variables.

use egui::scroll_area::ScrollBarVisibility;
use egui::{Frame, Margin, ScrollArea, Ui, vec2};
use lanescope_core::figure::variables::variables_between;
use lanescope_core::figure::{Scene, ViewOptions};
use lanescope_core::trace::Step;

use super::Panels;
use super::canvas::{Pane, figure_scroll_area};
use super::watches::WATCH_HINT;
use super::widgets::{TextField, align_left, align_right, bold};
use crate::app::shown::Shown;

const WATCH_FIELD_WIDTH: f32 = 200.0;

impl Panels<'_> {
    pub(super) fn variables(&mut self, ui: &mut Ui, shown: &Shown, scene: &Scene) {
        Frame::new().inner_margin(Margin { left: 16, right: 14, top: 5, bottom: 1 }).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.label(bold("Variables"));
                align_right(ui, |ui| {
                    let width = WATCH_FIELD_WIDTH.min(ui.available_width() / 2.0);
                    self.new_watch_field(ui, TextField::new("New watch", "").hint(WATCH_HINT).width(width));
                    align_left(ui, |ui| self.call_stack(ui, &scene.step));
                });
            });
        });

        // The table has every variable, even if the Lanes view has picked one.
        let options = ViewOptions { variables: Vec::new(), ..shown.with_watches(scene.options) };
        let scene = Scene { options: &options, ..*scene };
        figure_scroll_area("lines of variables").hscroll(false).show_viewport(ui, |ui, visible| {
            let table = variables_between(&scene, visible.top()..visible.bottom());
            // The view above has the bar that scrolls both sideways.
            let sideways = ScrollArea::horizontal().scroll_bar_visibility(ScrollBarVisibility::AlwaysHidden);
            self.lane_figure(ui, sideways, Pane::Variables, &scene, &table);
        });
    }

    /// The calls from the entry point inwards, as in "main › scan". A click on one shows its variables.
    fn call_stack(&mut self, ui: &mut Ui, step: &Step) {
        ui.spacing_mut().item_spacing.x = 1.0;
        ui.spacing_mut().button_padding = vec2(5.0, 2.0);
        ui.set_clip_rect(ui.max_rect().intersect(ui.clip_rect()));

        let innermost_first: Vec<_> = step.debug_info.stack(step.site.frame).collect();
        let chosen = self.app.view_options.frame.unwrap_or(step.site.frame);
        for (depth, &id) in innermost_first.iter().rev().enumerate() {
            ui.weak(if depth == 0 { " " } else { "›" });
            let frame = &step.debug_info.frames[id];
            let tooltip = match frame.caller {
                Some(call) => format!("Called on line {}", call.at.line),
                None => "The entry point".into(),
            };
            let is_selected = innermost_first.len() > 1 && id == chosen;
            if ui.selectable_label(is_selected, self.dim(&frame.function)).on_hover_text(tooltip).clicked() {
                self.queue(ViewOptions { frame: Some(id), ..self.app.view_options.clone() });
            }
        }
    }
}
