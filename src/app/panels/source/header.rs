//! The row over the source: a menu of files, and the buttons that find, edit and save.

use egui::{Button, Frame, Label, Margin, TextWrapMode, Ui};
use lanescope_core::files::FilePath;

use crate::app::action::Show;
use crate::app::keys::Command;
use crate::app::panels::Panels;
use crate::app::panels::icons::Icon;
use crate::app::panels::widgets::{align_left, align_right, bold, file_name, tinted, use_flat_buttons};

const NOT_EDITABLE: &str = "This text is from the trace, and has no file to edit";
/// The caption of the bars is left out of a header with less room than this, which the file's name needs.
const CAPTION_SPACE: f32 = 300.0;

impl Panels<'_> {
    /// `name` is the file on show, and is one of `names`. It has a `path` if it can be edited.
    pub(super) fn source_header(&mut self, ui: &mut Ui, name: &str, names: &[String], path: Option<&FilePath>) {
        let caption = self.bars_caption();
        Frame::new().inner_margin(Margin { left: 6, right: 12, top: 6, bottom: 0 }).show(ui, |ui| {
            ui.horizontal(|ui| {
                use_flat_buttons(ui);
                ui.spacing_mut().item_spacing.x = 2.0;
                align_right(ui, |ui| {
                    if let Some(caption) = caption
                        && !self.app.editing
                        && ui.available_width() > CAPTION_SPACE
                    {
                        ui.label(tinted(caption, self.theme.text_faint).small());
                        ui.add_space(6.0);
                    }
                    self.edit_buttons(ui, path);
                    self.command_icon(ui, Icon::Find, Command::Find);
                    align_left(ui, |ui| self.file_chooser(ui, name, names));
                });
            });
        });
    }

    fn file_chooser(&mut self, ui: &mut Ui, name: &str, names: &[String]) {
        if names.len() == 1 {
            ui.add_space(ui.spacing().button_padding.x);
            ui.add(Label::new(bold(file_name(name))).truncate());
            return;
        }
        ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
        let menu = ui.menu_button(bold(format!("{} ▾", file_name(name))), |ui| {
            ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
            for other in names {
                let has_namesake = names.iter().any(|third| third != other && file_name(third) == file_name(other));
                let label = if has_namesake { other } else { file_name(other) };
                let is_edited = self.app.document.draft.edits.keys().any(|path| path.name() == *other);
                let mut button = Button::new(label).selected(other == name);
                if is_edited {
                    button = button.shortcut_text("edited");
                }
                if ui.add(button).clicked() {
                    self.queue(Show::Source(other.clone()));
                }
            }
        });
        menu.response.on_hover_text(name);
    }

    fn edit_buttons(&mut self, ui: &mut Ui, path: Option<&FilePath>) {
        let editing = self.app.editing;
        let toggle = Button::new(if editing { "Done" } else { "Edit" }).selected(editing);
        if ui.add_enabled(editing || path.is_some(), toggle).on_disabled_hover_text(NOT_EDITABLE).clicked() {
            self.queue(Show::Editing(!editing));
        }
        if self.app.document.has_edits() {
            self.command_button(ui, Command::Save);
        }
    }
}
