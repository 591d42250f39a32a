//! A question that has to be answered before something is overwritten or dropped.

use egui::Ui;

use crate::app::action::{Question, Show};
use crate::app::panels::{Panels, align_right};

const WIDTH: f32 = 420.0;

pub fn show(panels: &mut Panels, ui: &mut Ui, question: &Question) {
    ui.set_width(WIDTH);
    ui.heading(&question.title);
    ui.label(&question.text);
    ui.add_space(8.0);
    ui.horizontal(|ui| {
        for answer in &question.answers {
            if ui.button(answer.label).clicked() {
                // The question closes first, since the answer may ask another.
                panels.queue(Show::CloseQuestion);
                panels.queue(answer.action.clone());
            }
        }
        align_right(ui, |ui| panels.button(ui, "Cancel", Show::CloseQuestion));
    });
}
