//! The Export dialog: a form, a preview, and the command that makes the same picture.

mod command;
mod dragging;
mod form;
mod preview;

use egui::style::ScrollStyle;
use egui::{Align, Layout, ScrollArea, Ui, vec2};

use self::dragging::Dragging;
use self::form::{Form, export_buttons};
use self::preview::Preview;
use super::command_line;
use crate::app::action::{Dialog, Show};
use crate::app::panels::{Panels, tinted};
use crate::export::Picture;

const FORM_WIDTH: f32 = 356.0;
/// The height that the form and the preview leave for the buttons and the command under them.
const FOOTER_HEIGHT: f32 = 100.0;

#[derive(Default)]
pub struct ExportDialog {
    form: Form,
    preview: Preview,
    dragging: Dragging,
}

impl ExportDialog {
    pub fn show(&mut self, panels: &mut Panels, ui: &mut Ui, picture: &Picture, height: f32) {
        let app = panels.app;
        let Some(shown) = &app.shown else { return };
        let height = height - FOOTER_HEIGHT;
        let mut edited = picture.clone();

        ui.horizontal_top(|ui| {
            ui.allocate_ui_with_layout(vec2(FORM_WIDTH, height), Layout::top_down(Align::Min), |ui| {
                // The bar stays in sight, so that the lower controls are not missed.
                ui.spacing_mut().scroll = ScrollStyle::solid();
                ScrollArea::vertical().max_height(height).show(ui, |ui| self.form.show(panels, ui, &mut edited));
            });
            self.preview.update(app, &shown.trace, picture);
            ui.vertical(|ui| {
                let tools = ui.horizontal(|ui| self.dragging.tools(ui, &mut edited)).response.rect;
                let height = height - tools.height() - ui.spacing().item_spacing.y;
                if let Some(previewed) = self.preview.show(ui, height, panels.theme) {
                    self.dragging.follow(ui, &previewed, panels.theme, &shown.trace, &mut edited);
                }
            });
        });

        ui.horizontal_wrapped(|ui| export_buttons(panels, ui, &edited));
        let command = command::render_command(&app.document.draft.main_file, &app.options, &shown.trace, &edited);
        command_line::show(panels, ui, command);
        if app.document.has_edits() {
            ui.label(tinted("The command reads the saved files, so save your edits first.", panels.theme.warning));
        }

        if edited != *picture {
            // The click that ends an edit may be on Close. If the edit came second, it would open the dialog again.
            panels.queue_first(Show::Dialog(Some(Dialog::Export(edited.into()))));
        }
    }
}
