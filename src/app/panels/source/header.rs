//! The row over the source: a menu of files, and the buttons that edit and save.

use egui::{Button, Frame, Margin, Ui};
use lanescope_core::files::FilePath;

use crate::app::action::Show;
use crate::app::keys::Command;
use crate::app::panels::Panels;
use crate::app::panels::widgets::{align_right, file_name, use_flat_buttons};

const NOT_EDITABLE: &str = "Edit this file in your own editor; it is read again when you save";

impl Panels<'_> {
    /// `name` is the file on show, and is one of `names`. It has an `editable_path` if it can be edited here.
    pub(super) fn source_header(
        &mut self,
        ui: &mut Ui,
        name: &str,
        names: &[String],
        editable_path: Option<&FilePath>,
    ) {
        Frame::new().inner_margin(Margin { left: 8, right: 10, top: 6, bottom: 0 }).show(ui, |ui| {
            ui.horizontal(|ui| {
                use_flat_buttons(ui);
                ui.menu_button(self.dim(format!("{} ▾", file_name(name))), |ui| {
                    for name in names {
                        self.button(ui, file_name(name), Show::Source(name.clone()));
                    }
                });
                align_right(ui, |ui| self.edit_buttons(ui, editable_path));
            });
        });
    }

    fn edit_buttons(&mut self, ui: &mut Ui, editable_path: Option<&FilePath>) {
        let editing = self.app.editing;
        let toggle = Button::new(if editing { "Done" } else { "Edit" }).selected(editing);
        if ui.add_enabled(editable_path.is_some(), toggle).on_disabled_hover_text(NOT_EDITABLE).clicked() {
            self.queue(Show::Editing(!editing));
        }
        if self.app.document.has_edits() {
            self.command_button(ui, Command::Save);
        }
    }
}
