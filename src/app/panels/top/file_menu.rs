//! The File menu.

use egui::Ui;
use lanescope_core::files::FilePath;

use crate::app::action::{Baseline, Edit, File, Purpose};
use crate::app::keys::Command;
use crate::app::panels::Panels;

impl Panels<'_> {
    pub(super) fn file_menu(&mut self, ui: &mut Ui) {
        self.command_item(ui, Command::Open);
        ui.menu_button("Recent", |ui| self.recent_files(ui));

        ui.separator();
        self.command_item(ui, Command::Save);
        self.command_item(ui, Command::SaveAsScenario);
        self.button(ui, "Save trace…", File::Ask(Purpose::SaveTrace));
        self.command_item(ui, Command::Export);
        self.button(ui, "Copy variables as Markdown", File::CopyTable);

        ui.separator();
        self.command_item(ui, Command::Undo);
        self.command_item(ui, Command::Redo);
        self.button(ui, "Discard edits", Edit::Discard(None));

        ui.separator();
        self.button(ui, "Compare later runs with this one", File::Compare(Some(Baseline::Pinned)));
        self.button(ui, "Compare with the simulator", File::Compare(Some(Baseline::Simulation)));
        self.button(ui, "Compare with a file…", File::Ask(Purpose::Compare));

        ui.separator();
        self.command_item(ui, Command::SwitchTheme);
        self.command_item(ui, Command::Shortcuts);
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
