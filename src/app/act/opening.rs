//! Opening a file, with its unsaved edits and the options that hold for it.

use std::path::PathBuf;
use std::time::Duration;

use super::Goal;
use crate::app::App;
use crate::app::action::{File, Topic};
use crate::app::document::Document;
use crate::app::drafts::Drafts;
use crate::run::{Options, Recorded};
use lanescope_core::figure::ViewOptions;
use lanescope_core::files::FilePath;
use lanescope_core::scenario::Overrides;

/// What the program was started with.
#[derive(Default)]
pub struct CommandLine {
    file: Option<FilePath>,
    options: Options,
}

impl CommandLine {
    /// An entry point, defines and a workgroup make sense only for the file that was named with them.
    fn options_for(&self, file: &FilePath) -> Options {
        if self.file.as_ref() == Some(file) {
            return self.options.clone();
        }
        let overrides = Overrides { includes: self.options.overrides.includes.clone(), ..Overrides::default() };
        Options { overrides, recorded: Recorded::default(), ..self.options.clone() }
    }
}

impl App {
    /// Drafts go by a file's path, so a recent file keeps the path that it had, however it is reached now.
    fn usual_name(&self, origin: FilePath) -> FilePath {
        let FilePath::Disk(path) = origin else { return origin };
        let path = std::path::absolute(&path).unwrap_or(path);
        if self.settings.recent.contains(&path) {
            return FilePath::Disk(path);
        }
        let folder_of = |file: &PathBuf| file.parent()?.canonicalize().ok();
        let is_same = |known: &&PathBuf| {
            known.is_absolute()
                && known.file_name() == path.file_name()
                && folder_of(known) == folder_of(&path)
                && folder_of(known).is_some()
        };
        FilePath::Disk(self.settings.recent.iter().find(is_same).unwrap_or(&path).clone())
    }

    /// Opens the file of the command line, whose options the app has.
    pub(in crate::app) fn open_first(&mut self, origin: FilePath) {
        self.command_line = CommandLine { file: Some(self.usual_name(origin.clone())), options: self.options.clone() };
        self.open(origin);
    }

    pub(super) fn open_unless_edits_are_lost(&mut self, origin: FilePath) {
        if self.usual_name(origin.clone()) == self.document.opened {
            self.dialog = None;
            self.start(Goal::Opening, Duration::ZERO);
        } else if self.may_leave(File::OpenAnyway(origin.clone())) {
            let kept = self.document.has_edits().then(|| self.document.opened.short_name());
            self.open(origin);
            if let Some(name) = kept {
                self.add_to_notice(&format!("Your unsaved edits of {name} are kept for when you open it again."));
            }
        }
    }

    pub(super) fn open(&mut self, origin: FilePath) {
        let origin = self.usual_name(origin);
        self.options = self.command_line.options_for(&origin);
        self.shown = None;
        self.error = None;
        self.notice = None;
        self.comparison = None;
        self.playing = None;
        self.source = None;
        self.dialog = None;
        self.question = None;
        self.dismissed_stand_in = None;
        self.editing = false;
        self.look = ViewOptions { base: self.look.base, ..ViewOptions::default() };
        self.zoom = 1.0;
        self.breakpoints.clear();
        self.watched.clear();
        self.fields.typed.clear();
        self.alerts.remove(&Topic::Keeping);

        self.drafts = Drafts::of(&origin, &self.store);
        self.document = Document::new(origin, None);
        self.restore_draft();
        if self.options != self.command_line.options {
            self.add_to_notice("--entry, -D and --workgroup hold only for the file that the command line named.");
        }
        self.announce_file();
        self.start(Goal::Opening, Duration::ZERO);
    }

    /// Puts the open file in the window's title, and among the recent ones.
    pub(super) fn announce_file(&mut self) {
        let opened = self.document.opened.clone();
        self.ctx.send_viewport_cmd(egui::ViewportCommand::Title(format!("{} - Lanescope", opened.short_name())));
        if let FilePath::Disk(path) = opened {
            self.change_settings(|settings| settings.note_opened(path.clone()));
        }
    }

    /// Leaves this window's edits in the store, and takes those of another window that has closed.
    pub(super) fn switch_draft(&mut self) {
        if self.keep_draft() {
            self.notice = None;
            if !self.restore_draft() {
                self.add_to_notice("The other edits are no longer there to take.");
            }
            self.start(Goal::SamePlace, Duration::ZERO);
        }
    }

    /// Gives whether there was a draft to restore.
    fn restore_draft(&mut self) -> bool {
        let found = self.drafts.restore();
        let name = self.document.opened.short_name();
        self.more_drafts = found.more;
        if !found.unreadable.is_empty() {
            let causes: Vec<&str> = found.unreadable.iter().map(|error| error.message()).collect();
            let alert = format!("Unsaved edits of {name} cannot be read: {}.", causes.join("; "));
            self.alerts.insert(Topic::Restoring, alert);
        }
        if found.in_use {
            self.add_to_notice(&format!("Another window has unsaved edits of {name}."));
        }
        let Some(draft) = found.restored else { return false };
        self.document = Document::new(self.document.opened.clone(), Some(draft));
        if self.document.has_edits() {
            self.add_to_notice("Your unsaved edits are back.");
        } else {
            // The files have come to hold the same text.
            self.keep_draft();
        }
        true
    }
}
