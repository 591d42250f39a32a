//! Opens a file, with its unsaved edits and the options that hold for it.

use std::path::Path;

use lanescope_core::figure::ViewOptions;
use lanescope_core::files::FilePath;
use lanescope_core::run::{Options, Recorded};
use lanescope_core::scenario::Overrides;
use lanescope_core::scenario::edit::Form;

use crate::app::App;
use crate::app::action::{Dialog, File, Topic};
use crate::app::course::{Attempt, OpenExercise};
use crate::app::document::Document;
use crate::app::drafts::DraftFiles;
use crate::app::jobs::Goal;
use crate::lessons;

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
        let Overrides { includes, compiler, policy, .. } = self.options.overrides.clone();
        let overrides = Overrides { includes, compiler, policy, ..Overrides::default() };
        Options { overrides, recorded: Recorded::default(), ..self.options.clone() }
    }
}

impl App {
    pub(in crate::app) fn start(&mut self, file: Option<FilePath>) {
        match file {
            Some(file) => self.open_first(file),
            None => self.open_without_file(),
        }
    }

    /// Opens the file of the command line. The app's options are taken to be the command line's.
    pub(in crate::app) fn open_first(&mut self, file: FilePath) {
        self.command_line = CommandLine { file: Some(self.usual_path(file.clone())), options: self.options.clone() };
        self.remember_place_in_course(&file);
        self.open(file);
    }

    /// Without a file, the course goes on where it was left. If it was never begun, the user is offered the ways to start.
    fn open_without_file(&mut self) {
        let last = self.settings.course.last.as_deref().and_then(lessons::path);
        let is_begun = last.is_some();
        let Some(lesson) = last.or_else(|| lessons::names().find_map(lessons::path)) else { return };
        self.command_line = CommandLine { file: Some(lesson.clone()), options: self.options.clone() };
        self.open(lesson);
        if !is_begun {
            self.dialog = Some(Dialog::Welcome);
        }
    }

    fn remember_place_in_course(&mut self, file: &FilePath) {
        if let Some(name) = lessons::name_of(file) {
            self.change_settings(|settings| settings.course.last = Some(name.into()));
        }
    }

    pub(super) fn open_unless_edits_are_lost(&mut self, file: FilePath) {
        self.remember_place_in_course(&file);
        if self.usual_path(file.clone()) == self.document.opened {
            self.dialog = None;
            return self.start_run(Goal::Opening);
        }
        if !self.may_leave(File::OpenAnyway(file.clone())) {
            return;
        }
        let had_edits = self.document.has_edits();
        let was_solved = matches!(self.exercise, Some(OpenExercise { verdict: Some(Ok(Attempt::Solved { .. })), .. }));
        let name = self.document.opened.short_name();
        self.open(file);
        // A solved exercise is left in the ordinary course of things.
        if had_edits && !was_solved {
            self.add_to_notice(&format!("Your unsaved edits of {name} are kept for when you open it again."));
        }
    }

    pub(super) fn open(&mut self, file: FilePath) {
        let file = self.usual_path(file);
        self.forget_open_file();
        self.options = self.command_line.options_for(&file);
        self.draft_files = DraftFiles::of(&file, &self.store);
        self.document = Document::new(file);
        self.restore_draft();
        if self.options != self.command_line.options {
            self.add_to_notice("--entry, -D and --workgroup hold only for the file that the command line named.");
        }
        // The notes of a lesson speak of one wave size, so the course is simulated unless the user says otherwise.
        if lessons::name_of(&self.document.opened).is_some() {
            self.options.default_to_simulator();
        }
        self.announce_file();
        self.start_run(Goal::Opening);
    }

    fn forget_open_file(&mut self) {
        self.jobs.cancel_query();
        self.end_comparison();
        self.clear_alert(Topic::StoringDraft);
        self.watched.clear();
        self.panel_state.forget_typed_text();
        self.turned_page = None;
        self.exercise = None;
        self.form = Form::default();
        self.shown = None;
        self.error = None;
        self.notice = None;
        self.dismissed_fallback = None;
        self.question = None;
        self.dialog = None;
        self.view_options = ViewOptions { base: self.view_options.base, ..ViewOptions::default() };
        self.zoom = 1.0;
        self.playing = None;
        self.source = None;
        self.editing = false;
    }

    /// Drafts are found by their file's path. So a recent file keeps the path that it had, however it is reached.
    fn usual_path(&self, file: FilePath) -> FilePath {
        let FilePath::Disk(path) = file else { return file };
        let path = std::path::absolute(&path).unwrap_or(path);
        let recent = &self.settings.recent;
        if recent.contains(&path) {
            return FilePath::Disk(path);
        }
        let known = recent.iter().find(|known| known.is_absolute() && is_same_name_and_folder(known, &path));
        FilePath::Disk(known.cloned().unwrap_or(path))
    }

    /// Puts the open file in the window's title, and among the recent files.
    pub(super) fn announce_file(&mut self) {
        let opened = self.document.opened.clone();
        self.ctx.send_viewport_cmd(egui::ViewportCommand::Title(format!("{} - Lanescope", opened.short_name())));
        if let FilePath::Disk(path) = opened {
            self.change_settings(|settings| settings.add_recent(path.clone()));
        }
    }

    /// Leaves this window's edits in the store, and takes those of another window that has closed.
    pub(super) fn switch_draft(&mut self) {
        if !self.store_draft() {
            return;
        }
        self.notice = None;
        if !self.restore_draft() {
            self.add_to_notice("The other edits are no longer there to take.");
        }
        self.start_run(Goal::SamePlace);
    }

    /// Takes over the next draft of the open file from the store, and returns whether there was one.
    fn restore_draft(&mut self) -> bool {
        let found = self.draft_files.restore();
        let name = self.document.opened.short_name();
        self.more_drafts = found.more;
        if !found.errors.is_empty() {
            let causes: Vec<&str> = found.errors.iter().map(|error| error.message()).collect();
            let text = format!("Unsaved edits of {name} cannot be read: {}.", causes.join("; "));
            self.alert(Topic::RestoringDraft, text);
        }
        if found.in_use {
            self.add_to_notice(&format!("Another window has unsaved edits of {name}."));
        }

        let Some(draft) = found.restored else { return false };
        self.document = Document::restored(self.document.opened.clone(), draft);
        if self.document.has_edits() {
            self.add_to_notice("Your unsaved edits are back.");
        } else {
            // The files have come to hold the draft's text, so this removes the draft.
            self.store_draft();
        }
        true
    }
}

/// Whether two paths have the same file name, and folders that exist and are the same once links are followed.
fn is_same_name_and_folder(a: &Path, b: &Path) -> bool {
    let real_folder = |file: &Path| file.parent()?.canonicalize().ok();
    a.file_name() == b.file_name() && real_folder(a).is_some_and(|folder| Some(folder) == real_folder(b))
}
