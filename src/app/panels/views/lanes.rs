//! The pane of the Lanes view, and its options.

use egui::Ui;
use lanescope_core::figure::{self, Scene, ViewOptions};
use lanescope_core::trace::Step;

use crate::app::panels::Panels;
use crate::app::panels::canvas::{Pane, figure_scroll_area};

const STEP_VALUE: &str = "This step's value";

impl Panels<'_> {
    pub(super) fn lanes_view(&mut self, ui: &mut Ui, scene: &Scene, pane: Pane) {
        let area = figure_scroll_area(&self.pane_name(pane));
        area.show(ui, |ui| self.figure(ui, pane, scene, &figure::lanes(scene)));
    }

    pub(super) fn lanes_options(&mut self, ui: &mut Ui, scene: &Scene, options: &mut ViewOptions) {
        variable_menu(ui, &scene.step, &mut options.variables);
    }
}

/// Chooses what the Lanes view shows: one variable, or with none the value of the current step.
fn variable_menu(ui: &mut Ui, step: &Step, chosen: &mut Vec<String>) {
    let label = format!("{} ▾", chosen.first().map_or(STEP_VALUE, String::as_str));
    ui.menu_button(label, |ui| {
        ui.selectable_value(chosen, Vec::new(), STEP_VALUE);
        for variable in step.debug_info.locals(step.site.frame) {
            let name = &step.debug_info.variables[variable].name;
            ui.selectable_value(chosen, vec![name.clone()], name);
        }
    });
}
