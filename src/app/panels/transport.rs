//! The buttons that step, and the line that says where we are.

use egui::{Align, Layout, Ui};

use super::{Panels, tinted};
use crate::app::action::{Move, Show};
use lanescope_core::debugger::Follow;

const SPEEDS: [f32; 5] = [1.0, 2.0, 5.0, 20.0, 100.0];

impl Panels<'_> {
    pub(super) fn transport(&mut self, ui: &mut Ui) {
        let (app, wide) = (self.app, ui.available_width() > 1150.0);
        let current = app.shown.as_ref().and_then(|shown| Some((shown, shown.step()?)));
        ui.add_enabled_ui(current.is_some(), |ui| {
            ui.horizontal(|ui| {
                ["Start", "Back"].into_iter().for_each(|name| self.bound(ui, name, false));
                self.button(ui, if app.playing.is_some() { "Pause" } else { "Play" }, Move::TogglePlay)
                    .on_hover_text("Space");
                let names = ["Step", "Over", "Continue", "Out", "Next wave op"];
                let (shown, hidden) = names.split_at(if wide { names.len() } else { 3 });
                shown.iter().for_each(|name| self.bound(ui, name, false));
                ui.menu_button("More ▾", |ui| {
                    let rest = [
                        "Next barrier",
                        "Next finding",
                        "Next pass",
                        "Next wave",
                        "Previous wave op",
                        "Previous barrier",
                        "Previous finding",
                        "Previous pass",
                        "Previous wave",
                        "Back over",
                        "Back out",
                        "Continue back",
                        "End",
                    ];
                    hidden.iter().chain(&rest).for_each(|name| self.bound(ui, name, true));
                });
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    ui.menu_button(format!("{} a second ▾", app.settings.speed), |ui| {
                        SPEEDS.into_iter().for_each(|speed| {
                            _ = self.button(ui, format!("Play {speed} a second"), Show::Speed(speed))
                        });
                    });
                    ui.menu_button(if app.follow == Follow::Wave { "One wave ▾" } else { "All waves ▾" }, |ui| {
                        self.button(ui, "Follow one wave", Move::Follow(Follow::Wave));
                        self.button(ui, "Follow the whole workgroup", Move::Follow(Follow::Workgroup));
                    });
                    let Some((shown, step)) = &current else { return };
                    let (passes, lanes) = (
                        shown.trace.passes.len(),
                        format!("{} of {} lanes active", step.active.count(), step.wave_size),
                    );
                    let pass = if passes > 1 {
                        format!(" · pass {} of {passes}", step.wave.pass.following())
                    } else {
                        String::new()
                    };
                    let status = format!(
                        "Step {} of {}{pass} · wave {} · {lanes}",
                        shown.session.position() + 1,
                        shown.session.track().len(),
                        step.wave.number
                    );
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                        ui.add_space(8.0);
                        ui.add(egui::Label::new(tinted(status, self.theme.text_dim)).truncate());
                    });
                });
            });
        });
        self.timeline(ui);
    }
}
