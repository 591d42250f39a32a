//! The bar at the bottom: the buttons that step and play, and the line that says where the current step is.

use egui::{Label, Ui};
use lanescope_core::debugger::{Follow, Session};

use super::Panels;
use super::widgets::{align_left, align_right};
use crate::app::action::{Move, Show};
use crate::app::keys::Command;

/// The speeds of playing, in steps a second.
const SPEEDS: [f32; 5] = [1.0, 2.0, 5.0, 20.0, 100.0];

/// These commands have buttons in a bar that is wider than `NARROW_WIDTH`. Otherwise they head the More menu.
const OPTIONAL_BUTTONS: [Command; 2] = [Command::Out, Command::NextWaveOp];
const NARROW_WIDTH: f32 = 1150.0;

const MORE_MENU: [Command; 13] = [
    Command::NextBarrier,
    Command::NextFinding,
    Command::NextPass,
    Command::NextWave,
    Command::PreviousWaveOp,
    Command::PreviousBarrier,
    Command::PreviousFinding,
    Command::PreviousPass,
    Command::PreviousWave,
    Command::BackOver,
    Command::BackOut,
    Command::ContinueBack,
    Command::End,
];

impl Panels<'_> {
    pub(super) fn transport(&mut self, ui: &mut Ui) {
        let status = self.app.shown.as_ref().and_then(|shown| status_line(&shown.session));
        ui.add_enabled_ui(status.is_some(), |ui| {
            ui.horizontal(|ui| {
                self.stepping_buttons(ui);
                align_right(ui, |ui| {
                    self.speed_menu(ui);
                    self.follow_menu(ui);
                    if let Some(status) = status {
                        align_left(ui, |ui| {
                            ui.add_space(8.0);
                            ui.add(Label::new(self.dim(status)).truncate());
                        });
                    }
                });
            });
        });
        self.timeline(ui);
    }

    fn stepping_buttons(&mut self, ui: &mut Ui) {
        let is_wide = ui.available_width() > NARROW_WIDTH;
        self.command_button(ui, Command::Start);
        self.command_button(ui, Command::Back);
        let play_label = if self.app.playing.is_some() { "Pause" } else { "Play" };
        self.button(ui, play_label, Move::TogglePlay).on_hover_text("Space");
        self.command_button(ui, Command::Step);
        self.command_button(ui, Command::Over);
        self.command_button(ui, Command::Continue);
        if is_wide {
            for command in OPTIONAL_BUTTONS {
                self.command_button(ui, command);
            }
        }
        ui.menu_button("More ▾", |ui| {
            let left_out: &[Command] = if is_wide { &[] } else { &OPTIONAL_BUTTONS };
            for &command in left_out.iter().chain(&MORE_MENU) {
                self.command_item(ui, command);
            }
        });
    }

    fn speed_menu(&mut self, ui: &mut Ui) {
        ui.menu_button(format!("{} a second ▾", self.app.settings.speed), |ui| {
            for speed in SPEEDS {
                self.button(ui, format!("Play {speed} a second"), Show::Speed(speed));
            }
        });
    }

    fn follow_menu(&mut self, ui: &mut Ui) {
        let label = match self.app.follow {
            Follow::Wave => "One wave ▾",
            Follow::Workgroup => "All waves ▾",
        };
        ui.menu_button(label, |ui| {
            self.button(ui, "Follow one wave", Move::Follow(Follow::Wave));
            self.button(ui, "Follow the whole workgroup", Move::Follow(Follow::Workgroup));
        });
    }
}

/// For example, "Step 12 of 80 · pass 1 of 2 · wave 0 · 7 of 8 lanes active". An empty trace has none.
fn status_line(session: &Session) -> Option<String> {
    let step = session.step()?;
    let mut parts = vec![format!("Step {} of {}", session.position() + 1, session.track().len())];
    let passes = session.trace().passes.len();
    if passes > 1 {
        parts.push(format!("pass {} of {passes}", step.wave.pass.following()));
    }
    parts.push(format!("wave {}", step.wave.number));
    parts.push(format!("{} of {} lanes active", step.active.count(), step.wave_size));
    Some(parts.join(" · "))
}
