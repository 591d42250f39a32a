//! The File menu.

use egui::Ui;
use lanescope_core::files::FilePath;

use crate::app::action::File;
use crate::app::keys::Command;
use crate::app::panels::Panels;

const ITEM_HEIGHT: f32 = 20.0;

/// The items under those that open a file, in groups.
const GROUPS: [&[Command]; 4] = [
    &[Command::Save, Command::SaveAsScenario, Command::SaveTrace, Command::Export, Command::CopyTable],
    &[Command::Undo, Command::Redo, Command::DiscardEdits],
    &[Command::CompareWithLater, Command::CompareWithSimulator, Command::CompareWithFile],
    &[Command::SwitchTheme, Command::ToggleVariables, Command::ResetLayout, Command::Palette, Command::Shortcuts],
];

impl Panels<'_> {
    pub(super) fn file_menu(&mut self, ui: &mut Ui) {
        // The menu must fit in the smallest window.
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.spacing_mut().interact_size.y = ITEM_HEIGHT;
        ui.spacing_mut().button_padding.y = 2.0;
        self.command_item(ui, Command::Open);
        ui.menu_button("Recent", |ui| self.recent_files(ui));
        self.command_item(ui, Command::RecordProgram);
        for group in GROUPS {
            ui.separator();
            for &command in group {
                self.command_item(ui, command);
            }
        }
    }

    fn recent_files(&mut self, ui: &mut Ui) {
        let recent = &self.app.settings.recent;
        for path in recent {
            self.button(ui, path.display().to_string(), File::Open(FilePath::Disk(path.clone())));
        }
        if recent.is_empty() {
            ui.weak("No files yet");
        }
    }
}
