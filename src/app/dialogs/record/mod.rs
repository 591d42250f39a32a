//! The Record dialog: a form, what became of the program, and the command that does the same.

mod form;
mod listing;
mod status;

use egui::{Align, Button, Layout, ScrollArea, Ui, Vec2, vec2};
use lanescope_core::base::error::Result;
use lanescope_record::Request;

use self::listing::Listing;
use super::command_line;
use crate::app::action::Record;
use crate::app::panels::{Panels, tinted};
use crate::app::recording::command_words;
use crate::app::style::color;

pub const MAX_SIZE: Vec2 = vec2(1020.0, 470.0);
/// The form's share of the width.
const FORM_SHARE: f32 = 0.54;
const COLUMN_GAP: f32 = 10.0;
/// The height of the row of buttons under the form, and of the command under that.
const BUTTONS_HEIGHT: f32 = 36.0;
const COMMAND_HEIGHT: f32 = 52.0;

#[derive(Default)]
pub struct RecordDialog {
    /// The dialog has been drawn since it was opened.
    was_shown: bool,
    listing: Listing,
}

impl RecordDialog {
    pub fn show(&mut self, panels: &mut Panels, ui: &mut Ui, height: f32) {
        let app = panels.app;
        let is_running = app.running_program().is_some();
        let is_new = !std::mem::replace(&mut self.was_shown, true);
        let mut edited = app.settings.record.clone();
        let request = edited.recording_request(&app.default_record_folder);
        let height = height - COMMAND_HEIGHT;
        if is_running {
            self.listing = Listing::default();
        }

        let form_width = (ui.available_width() * FORM_SHARE).round();
        ui.horizontal_top(|ui| {
            column(ui, vec2(form_width, height), |ui| {
                ScrollArea::vertical().id_salt("form").auto_shrink(false).max_height(height - BUTTONS_HEIGHT).show(
                    ui,
                    |ui| {
                        ui.add_enabled_ui(!is_running, |ui| form::show(panels, ui, &mut edited, is_new));
                    },
                );
                ui.add_enabled_ui(!is_running, |ui| start_buttons(panels, ui, request.is_ok()));
            });
            ui.add_space(COLUMN_GAP);
            column(ui, vec2(ui.available_width(), height), |ui| {
                status::show(panels, ui, &mut self.listing, &mut edited)
            });
        });
        ui.separator();
        let area = ScrollArea::vertical().id_salt("command").auto_shrink(false);
        area.max_height(COMMAND_HEIGHT).min_scrolled_height(COMMAND_HEIGHT).show(ui, |ui| command(panels, ui, request));

        if edited != app.settings.record {
            // The same frame may start the program, or close the dialog.
            panels.queue_first(Record::Form(Box::new(edited)));
        }
    }
}

fn column(ui: &mut Ui, size: Vec2, contents: impl FnOnce(&mut Ui)) {
    ui.allocate_ui_with_layout(size, Layout::top_down(Align::Min), |ui| {
        ui.set_min_size(size);
        contents(ui);
    });
}

fn start_buttons(panels: &mut Panels, ui: &mut Ui, can_record: bool) {
    let form = &panels.app.settings.record;
    let theme = panels.theme;
    ui.horizontal(|ui| {
        let label = if form.starts_paused { "Run paused" } else { "Run and record" };
        if ui.add_enabled(can_record, Button::new(tinted(label, theme.panel)).fill(color(theme.accent))).clicked() {
            panels.queue(Record::Start);
        }
        let list = ui.add_enabled(form.listing_request().is_ok(), Button::new("List dispatches"));
        if list.on_hover_text("Run the program without recording, and then pick from its dispatches").clicked() {
            panels.queue(Record::List);
        }
    });
}

/// The command, or else why the form does not make one.
fn command(panels: &Panels, ui: &mut Ui, request: Result<Request>) {
    match request {
        Ok(request) => {
            let mut command = command_line::join(&command_words(&request));
            if let Some(folder) = &request.working_folder {
                let change_folder = command_line::join(&["cd".into(), folder.display().to_string()]);
                command = format!("{change_folder} && {command}");
            }
            command_line::show(panels, ui, command);
        }
        Err(error) => {
            let is_blank = panels.app.settings.record.program.is_empty();
            ui.label(tinted(error.message(), if is_blank { panels.theme.text_dim } else { panels.theme.warning }));
        }
    }
}
