//! The pane of the Lanes view, and its options.

use egui::Ui;
use lanescope_core::figure::{Figure, Hit, Scene, Target, ViewOptions, lanes};
use lanescope_core::trace::WaveId;

use crate::app::paint::Placement;
use crate::app::panels::Panels;
use crate::app::panels::canvas::{Pane, figure_scroll_area};

const STEP_VALUE: &str = "This step's value";

impl Panels<'_> {
    pub(super) fn lanes_view(&mut self, ui: &mut Ui, scene: &Scene, pane: Pane) {
        let figure = lanes::draw(scene, self.pane_size(ui));
        self.pinned_legend(ui, pane, &figure.notes.legend);
        figure_scroll_area(&self.pane_name(pane)).show(ui, |ui| {
            let painted = self.figure(ui, pane, scene, &figure);
            scroll_to_new_wave(ui, scene, &figure, painted.placement);
        });
    }

    pub(super) fn lanes_options(&mut self, ui: &mut Ui, scene: &Scene, options: &mut ViewOptions) {
        variable_menu(ui, scene, &mut options.variables);
        if lanes::has_shape(scene.step.debug_info) {
            let toggle = ui.toggle_value(&mut options.lanes.by_wave, "By wave");
            toggle.on_hover_text("A row for each wave, rather than the workgroup's own shape");
        }
    }
}

/// Brings the current wave into sight whenever it becomes another.
fn scroll_to_new_wave(ui: &Ui, scene: &Scene, figure: &Figure, placement: Placement) {
    let wave = scene.step.wave_id;
    let id = ui.make_persistent_id("current wave");
    if ui.data_mut(|data| data.get_temp_mut_or_default::<Option<WaveId>>(id).replace(wave)) == Some(wave) {
        return;
    }
    let is_of_wave =
        |target: &Target| matches!(target.hit, Hit::Value(spot) if scene.trace.step(spot.step).wave_id == wave);
    if let Some(target) = figure.targets().find(is_of_wave) {
        ui.scroll_to_rect(placement.rect(target.area), None);
    }
}

/// Chooses what the Lanes view shows: one variable that is in scope, or with none the value of the current step.
fn variable_menu(ui: &mut Ui, scene: &Scene, chosen: &mut Vec<String>) {
    let Scene { trace, step, .. } = scene;
    let label = format!("{} ▾", chosen.first().map_or(STEP_VALUE, String::as_str));
    ui.menu_button(label, |ui| {
        ui.selectable_value(chosen, Vec::new(), STEP_VALUE);
        for local in trace.locals_in_scope(step, step.site.frame).iter().filter(|local| local.last_set.is_some()) {
            let name = &step.debug_info.variables[local.variable].name;
            ui.selectable_value(chosen, vec![name.clone()], name);
        }
    });
}
