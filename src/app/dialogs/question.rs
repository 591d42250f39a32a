//! A question that has to be answered before something is overwritten or dropped.

use egui::Ui;

use crate::app::action::Show;
use crate::app::panels::Panels;

const WIDTH: f32 = 420.0;

impl Panels<'_> {
    pub(in crate::app) fn question(&mut self, ui: &mut Ui) {
        let Some(question) = &self.app.question else { return };
        let frame = egui::Frame::window(ui.style()).inner_margin(16);
        let modal = egui::Modal::new(egui::Id::unique("question")).frame(frame).show(ui.ctx(), |ui| {
            ui.set_width(WIDTH);
            ui.heading(&question.title);
            ui.label(&question.text);
            ui.add_space(8.0);
            ui.horizontal(|ui| {
                for answer in &question.answers {
                    if self.button(ui, answer.label, Show::CloseQuestion).clicked() {
                        self.queue(answer.action.clone());
                    }
                }
                ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                    self.button(ui, "Cancel", Show::CloseQuestion);
                });
            });
        });
        if modal.should_close() {
            self.queue(Show::CloseQuestion);
        }
    }
}
