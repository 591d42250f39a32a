//! Saving, and the questions that come before anything is overwritten or dropped.
//!
//! This is done on the window's thread. The files are short texts, and what the user may do next, such as closing the
//! window, depends on whether they were written.

use std::path::{Path, PathBuf};

use lanescope_core::base::error::Result;
use lanescope_core::debugger::Trigger;
use lanescope_core::files::FilePath;

use crate::app::App;
use crate::app::action::{Answer, Edit, File, Purpose, Question, Topic};
use crate::app::document::{Conflict, ConflictKind, Relocation};
use crate::app::drafts::DraftFiles;
use crate::app::jobs::Goal;

impl App {
    /// Brings the stored draft up to date, and returns whether the edits would outlast the window.
    pub(super) fn store_draft(&mut self) -> bool {
        let stored = self.draft_files.write(&self.document.draft);
        let risk = if self.document.has_edits() {
            "Your edits will not outlast this window unless you save them"
        } else {
            "Old edits will come back the next time"
        };
        self.update_alert(Topic::StoringDraft, risk, &stored);
        stored.is_ok() || !self.document.has_edits()
    }

    /// Saves in place, or else as the scenario at `path`. It first asks about each conflict that is not `agreed`.
    pub(super) fn save(&mut self, path: Option<PathBuf>, agreed: Vec<Conflict>) {
        self.document.reread_edited_files();
        for conflict in self.document.conflicts() {
            if !agreed.contains(&conflict) && self.would_overwrite(&conflict.file, path.as_deref()) {
                self.question = Some(overwrite_question(conflict, path, agreed));
                return;
            }
        }

        self.notice = None;
        let saved = match &path {
            Some(path) => self.save_scenario(path),
            None => self.document.save_in_place(),
        };
        self.finish_writing(&saved);
        // Any edits that are left belong to a lesson or to a generated scenario, and have no file yet.
        if path.is_none() && saved.is_ok() && self.document.has_edits() {
            self.ask_for_path(Purpose::SaveScenario);
        }
    }

    /// Whether saving in place, or else as the scenario at `save_as`, writes to `file`.
    fn would_overwrite(&self, file: &FilePath, save_as: Option<&Path>) -> bool {
        if let Some(target) = save_as
            && let FilePath::Disk(path) = file
        {
            return path.canonicalize().is_ok_and(|path| target.canonicalize().is_ok_and(|target| target == path));
        }
        self.document.draft.edits.contains_key(file)
    }

    pub(super) fn write_again(&mut self, file: &FilePath) {
        let written = self.document.write_again(file);
        self.finish_writing(&written);
        self.start_run(Goal::SamePlace);
    }

    fn finish_writing(&mut self, written: &Result<()>) {
        self.update_alert(Topic::Saving, "Saving failed", written);
        self.store_draft();
        // A run that is under way would report the files as they were before.
        if self.jobs.running {
            self.start_run(self.goal.clone());
        }
    }

    /// Saves the scenario at `path`, which becomes the open file.
    fn save_scenario(&mut self, path: &Path) -> Result<()> {
        let relocation = self.document.save_as(&self.scenario_text()?, path)?;
        self.follow_relocation(&relocation);

        self.tell(format!("Wrote {}.", path.display()));
        for (original, copy) in &relocation.copies {
            self.add_to_notice(&format!("It runs a copy of {}: {}.", original.short_name(), copy.display()));
        }
        self.more_drafts = false;
        self.announce_file();
        self.start_run(if relocation.copies.is_empty() { Goal::SamePlace } else { Goal::Opening });

        let mut old_drafts =
            std::mem::replace(&mut self.draft_files, DraftFiles::of(&self.document.opened, &self.store));
        old_drafts.remove()
    }

    /// Gives the breakpoints and the source panel the new names of their files.
    fn follow_relocation(&mut self, relocation: &Relocation) {
        if let Some(shown) = &mut self.shown {
            for breakpoint in &mut shown.session.breakpoints {
                if let Trigger::Line(place) = &mut breakpoint.trigger
                    && let Some(name) = relocation.new_name(&place.file)
                {
                    place.file = name;
                }
            }
        }
        self.source = self.source.as_ref().and_then(|name| relocation.new_name(name));
    }

    /// Returns whether the document can be left with no loss. If not, it asks, and `anyway` is the answer that leaves.
    pub(super) fn may_leave(&mut self, anyway: File) -> bool {
        if self.store_draft() {
            return true;
        }
        self.question = Some(Question {
            title: format!("{} has unsaved edits", self.document.opened.short_name()),
            text: "They cannot be kept for later, so they are lost unless you save them now.".into(),
            answers: vec![Answer::new("Save", File::Save), Answer::new("Drop the edits", anyway)],
        });
        false
    }

    /// If closing the window would lose edits, or end a task or a program, this keeps it open and asks.
    pub(in crate::app) fn handle_close_request(&mut self) {
        if self.closing || !self.ctx.input(|input| input.viewport().close_requested()) {
            return;
        }
        self.leave_text_field();
        if self.may_leave(File::Close) {
            let Some(question) = self.question_before_closing() else { return };
            self.question = Some(question);
        }
        self.ctx.send_viewport_cmd(egui::ViewportCommand::CancelClose);
        self.ctx.send_viewport_cmd(egui::ViewportCommand::Minimized(false));
    }

    fn question_before_closing(&self) -> Option<Question> {
        if let Some(run) = self.running_program() {
            let mut text = "Closing the window stops it.".to_owned();
            if let Some(folder) = &run.folder {
                text += &format!(" What has been recorded stays in {}.", folder.display());
            }
            let answers = vec![Answer::new("Stop it and close", File::Close)];
            return Some(Question { title: format!("{} is still running", run.name), text, answers });
        }
        Some(Question {
            title: "Work is under way".into(),
            text: format!("Closing the window ends it: {}.", self.jobs.oldest_task()?.activity()),
            answers: vec![Answer::new("Close anyway", File::Close)],
        })
    }
}

/// Asks about one conflict. Agreeing starts the save again, which then asks about the next.
fn overwrite_question(conflict: Conflict, path: Option<PathBuf>, mut agreed: Vec<Conflict>) -> Question {
    agreed.push(conflict.clone());
    let overwrite = File::Overwrite { path, agreed };
    let text = match conflict.kind {
        ConflictKind::Changed => "It changed after your edits began. Saving replaces that change with your text.",
        ConflictKind::MaybeChanged => {
            "An earlier Lanescope kept your edits without the text that they were made from. \
             Saving replaces whatever the file holds now."
        }
        ConflictKind::Gone => "Saving makes a new file where it was.",
    };
    let answers = if conflict.kind == ConflictKind::Gone {
        vec![Answer::new("Write it again", overwrite)]
    } else {
        let discard = Edit::Discard(Some(conflict.file.clone()));
        vec![Answer::new("Overwrite", overwrite), Answer::new("Take the one on disk", discard)]
    };
    Question { title: conflict.to_string(), text: text.into(), answers }
}
