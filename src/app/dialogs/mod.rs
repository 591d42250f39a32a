//! The dialogs that open over the window. Like the panels, they read the app and queue actions.

mod command_line;
mod export;
mod gallery;
mod palette;
mod question;
mod record;
mod shortcuts;
mod solution;
mod welcome;

use egui::{Frame, Id, Modal, Ui, Vec2, vec2};

use self::export::ExportDialog;
use self::gallery::Gallery;
use self::palette::Palette;
use self::record::RecordDialog;
use self::solution::SolutionDialog;
use super::action::{Dialog, Show};
use super::panels::{Panels, align_right};

/// How much of the window a dialog leaves free. The height includes the dialog's own title.
const WINDOW_MARGIN: Vec2 = vec2(70.0, 110.0);
const MAX_SIZE: Vec2 = vec2(1160.0, 760.0);

/// What the dialogs keep from frame to frame.
#[derive(Default)]
pub struct Dialogs {
    export: ExportDialog,
    gallery: Gallery,
    palette: Option<Palette>,
    record: RecordDialog,
    solution: SolutionDialog,
}

impl Dialogs {
    /// Draws the dialog that is open, if any, and over it the question that waits for an answer, if any.
    pub fn show(&mut self, panels: &mut Panels, ui: &Ui) {
        let app = panels.app;
        match &app.dialog {
            Some(dialog) => self.dialog(panels, ui, dialog),
            None => {
                self.export = ExportDialog::default();
                self.palette = None;
                self.record = RecordDialog::default();
            }
        }
        if let Some(question) = &app.question
            && modal(ui, "question", |ui| question::show(panels, ui, question)).should_close()
        {
            panels.queue(Show::CloseQuestion);
        }
    }

    fn dialog(&mut self, panels: &mut Panels, ui: &Ui, dialog: &Dialog) {
        let size = (ui.ctx().content_rect().size() - WINDOW_MARGIN).min(MAX_SIZE);
        match dialog {
            Dialog::Welcome => {
                titled(panels, ui, "Welcome to Lanescope", size.x.min(welcome::MAX_WIDTH), welcome::show)
            }
            Dialog::Solution(text) => {
                let width = size.x.min(solution::MAX_WIDTH);
                titled(panels, ui, "A solution", width, |panels, ui| self.solution.show(panels, ui, text, size.y));
            }
            Dialog::Gallery => {
                titled(panels, ui, "The course", size.x, |panels, ui| self.gallery.show(panels, ui, size.y));
            }
            Dialog::Export(picture) => {
                titled(panels, ui, "Export a picture", size.x, |panels, ui| {
                    self.export.show(panels, ui, picture, size.y)
                });
            }
            Dialog::Record => {
                let size = size.min(record::MAX_SIZE);
                titled(panels, ui, "Record a program", size.x, |panels, ui| self.record.show(panels, ui, size.y));
            }
            Dialog::Shortcuts => {
                let width = size.x.min(shortcuts::MAX_WIDTH);
                titled(panels, ui, "Shortcuts", width, |panels, ui| shortcuts::show(panels, ui, size.y));
            }
            Dialog::Palette => {
                self.palette.get_or_insert_with(|| Palette::new(panels.app, String::new())).show(panels, ui)
            }
        }
    }
}

fn modal(ui: &Ui, id: &str, contents: impl FnOnce(&mut Ui)) -> egui::ModalResponse<()> {
    let frame = Frame::window(ui.style()).inner_margin(16);
    Modal::new(Id::unique(id)).frame(frame).show(ui.ctx(), contents)
}

/// Draws a dialog that has a title and a Close button.
fn titled(panels: &mut Panels, ui: &Ui, title: &str, width: f32, contents: impl FnOnce(&mut Panels, &mut Ui)) {
    let response = modal(ui, "dialog", |ui| {
        ui.set_width(width);
        ui.horizontal(|ui| {
            ui.heading(title);
            align_right(ui, |ui| panels.button(ui, "Close", Show::Dialog(None)));
        });
        contents(panels, ui);
    });
    if response.should_close() {
        panels.queue(Show::Dialog(None));
    }
}
