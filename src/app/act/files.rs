//! Passes each action of the File menu to its handler, by way of the system's file dialog if it needs a path.

use std::path::{Path, PathBuf};

use lanescope_core::files::FilePath;

use crate::app::App;
use crate::app::action::{Answer, Baseline, Edit, File, Purpose, Question};

impl App {
    pub(super) fn handle_file_action(&mut self, action: File) {
        match action {
            File::Open(file) => self.open_unless_edits_are_lost(file),
            File::OpenAnyway(file) => self.open(file),
            File::Close => {
                self.closing = true;
                self.ctx.send_viewport_cmd(egui::ViewportCommand::Close);
            }
            File::SwitchDraft => self.switch_draft(),
            File::Ask(purpose) => self.ask_for_path(purpose),
            File::Chosen(purpose, path) => self.complete_and_use_path(purpose, path),
            File::Save => self.save(None, Vec::new()),
            File::Overwrite { path, agreed } => self.save(path, agreed),
            File::WriteAgain(file) => self.write_again(&file),
            File::Compare(Some(baseline)) => self.start_comparison(baseline),
            File::Compare(None) => self.end_comparison(),
            File::CopyImage(picture) => self.copy_image(*picture),
            File::CopyTable => self.copy_table(),
        }
    }

    /// The system's dialog runs on a thread of its own, so that the window goes on drawing.
    pub(super) fn ask_for_path(&self, purpose: Purpose) {
        let opened = self.document.opened.clone();
        let file_dialog = self.file_dialog;
        self.jobs.background(move || {
            let path = file_dialog(&purpose, &opened)?;
            Some(File::Chosen(purpose, path).into())
        });
    }

    /// Adds the extension to the name of a file to be written, if the user left it out.
    fn complete_and_use_path(&mut self, purpose: Purpose, path: PathBuf) {
        let Some(extension) = missing_extension(&purpose, &path) else { return self.use_path(purpose, path) };
        let path = path.with_added_extension(extension);
        if !path.exists() {
            return self.use_path(purpose, path);
        }
        // The system's dialog knew the name without its extension, so it did not ask.
        self.question = Some(Question {
            title: format!("{} is there already", FilePath::Disk(path.clone()).short_name()),
            text: format!("Saving replaces {}.", path.display()),
            answers: vec![Answer::new("Overwrite", File::Chosen(purpose, path))],
        });
    }

    fn use_path(&mut self, purpose: Purpose, path: PathBuf) {
        match purpose {
            Purpose::Open => self.open_unless_edits_are_lost(FilePath::Disk(path)),
            Purpose::SaveScenario => self.save(Some(path), Vec::new()),
            Purpose::SaveTrace => self.save_trace(path),
            Purpose::Compare => self.start_comparison(Baseline::File(FilePath::Disk(path))),
            Purpose::DataFile(section, buffer) => self.edit(Edit::DataFile { section, buffer, path }),
            Purpose::Export(picture, _) => self.save_picture(*picture, path),
            Purpose::Record(field) => self.choose_record_path(field, &path),
        }
    }
}

fn missing_extension(purpose: &Purpose, path: &Path) -> Option<&'static str> {
    let wanted = purpose.written_extension()?;
    let has_it = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted));
    if has_it { None } else { Some(wanted) }
}
