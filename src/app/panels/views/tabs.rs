//! The row over the view: a tab for each view, and the options of the one on show.

use egui::{Stroke, Ui};
use lanescope_core::debugger::Direction;
use lanescope_core::figure::{Scene, View, ViewOptions};
use lanescope_core::trace::Base;

use crate::app::action::{Move, Show};
use crate::app::keys::ZOOM_STEP;
use crate::app::panels::Panels;
use crate::app::panels::widgets::{BODY_TEXT, align_right, bold, name_widget, use_flat_buttons};
use crate::app::style::color;

/// With less width than this beside the tabs, the options go into a menu.
const OPTIONS_WIDTH: f32 = 370.0;
/// With less width than this left over, the buttons that change the wave are left out.
const WAVE_BUTTONS_WIDTH: f32 = 150.0;

impl Panels<'_> {
    pub(super) fn tabs(&mut self, ui: &mut Ui, scene: &Scene) {
        use_flat_buttons(ui);
        ui.spacing_mut().item_spacing.x = 2.0;
        for view in View::ALL {
            self.tab(ui, view);
        }

        let mut options = self.app.view_options.clone();
        align_right(ui, |ui| {
            if ui.available_width() > OPTIONS_WIDTH {
                self.view_options(ui, scene, &mut options);
            } else {
                ui.menu_button("Options ▾", |ui| self.view_options(ui, scene, &mut options));
            }
        });
        // The variable that was chosen for the Lanes view would hide all others in the other views.
        if self.app.view != View::Lanes {
            options.variables.clear();
        }
        if options != self.app.view_options {
            self.queue(options);
        }
    }

    fn tab(&mut self, ui: &mut Ui, view: View) {
        let is_chosen = self.app.view == view;
        let label = if is_chosen { bold(view.title()) } else { self.dim(view.title()).size(BODY_TEXT) };
        let rect = self.button(ui, label, Show::View(view)).rect;
        let underline = if is_chosen { self.theme.accent } else { self.theme.canvas };
        ui.painter().hline(rect.x_range().shrink(8.0), rect.bottom(), Stroke::new(2.0, color(underline)));
    }

    /// In the row of tabs, the options are added from right to left.
    fn view_options(&mut self, ui: &mut Ui, scene: &Scene, options: &mut ViewOptions) {
        ui.spacing_mut().button_padding.x = 6.0;
        ui.selectable_value(&mut options.base, Base::Binary, "bin");
        ui.selectable_value(&mut options.base, Base::Hexadecimal, "hex");
        ui.selectable_value(&mut options.base, Base::Decimal, "dec");

        ui.separator();
        self.zoom_button(ui, "+", "Wider lanes", Show::Zoom(Some(ZOOM_STEP)));
        self.zoom_button(ui, "−", "Narrower lanes", Show::Zoom(Some(1.0 / ZOOM_STEP)));
        if self.app.zoom != 1.0 {
            self.zoom_button(ui, "fit", "Fit the lanes", Show::Zoom(None));
        }

        ui.separator();
        match self.app.view {
            View::Flow => self.flow_options(ui, scene, options),
            View::Dataflow => self.dataflow_options(ui, scene, options),
            View::Lanes => self.lanes_options(ui, scene, options),
            View::Memory => self.memory_options(ui, scene, options),
            View::Radix => self.radix_options(ui, scene, options),
        }
        self.wave_buttons(ui, scene);
    }

    fn zoom_button(&mut self, ui: &mut Ui, sign: &str, name: &str, action: Show) {
        let response = self.button(ui, sign, action).on_hover_text(name);
        name_widget(&response, name);
    }

    fn wave_buttons(&mut self, ui: &mut Ui, scene: &Scene) {
        let waves = scene.trace.workgroup_waves(scene.step.wave_id).count();
        if waves > 1 && ui.available_width() > WAVE_BUTTONS_WIDTH {
            ui.separator();
            self.button(ui, "▸", Move::Wave(Direction::Forward)).on_hover_text("Next wave");
            ui.weak(format!("wave {} of 0-{}", scene.step.wave.number, waves - 1));
            self.button(ui, "◂", Move::Wave(Direction::Back)).on_hover_text("Previous wave");
        }
    }
}
