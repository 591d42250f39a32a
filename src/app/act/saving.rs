//! Saving, and the questions that come before anything is overwritten or dropped.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Goal;
use crate::app::App;
use crate::app::action::{Answer, Edit, File, Purpose, Question, Topic};
use crate::app::breakpoints::Trigger;
use crate::app::document::{Conflict, ConflictKind};
use crate::app::drafts::Drafts;
use crate::app::store::Settings;
use lanescope_core::base::error::Result;
use lanescope_core::files::FilePath;

impl App {
    /// Changes the settings of this window, and the stored ones.
    pub(super) fn change_settings(&mut self, change: impl Fn(&mut Settings)) {
        change(&mut self.settings);
        if let Err(error) = self.store.change_settings(change) {
            self.alerts.insert(Topic::Settings, format!("The settings cannot be kept: {}.", error.message()));
        }
    }

    /// Brings the stored draft up to date, and gives whether the edits would outlast the window.
    pub(super) fn keep_draft(&mut self) -> bool {
        let kept = self.drafts.keep(&self.document.draft);
        let risk = match self.document.has_edits() {
            true => "Your edits will not outlast this window unless you save them",
            false => "Old edits will come back the next time",
        };
        self.alert_on_error(Topic::Keeping, risk, &kept);
        kept.is_ok() || !self.document.has_edits()
    }

    /// Saves in place, or else as the scenario at `path`. It first asks about each conflict that is not `agreed`.
    pub(super) fn save(&mut self, path: Option<PathBuf>, agreed: Vec<Conflict>) {
        self.document.look_at_disk();
        let would_write = |file: &FilePath| match (&path, file) {
            (Some(path), FilePath::Disk(own)) => {
                own.canonicalize().is_ok_and(|own| path.canonicalize().ok() == Some(own))
            }
            _ => self.document.draft.edits.contains_key(file),
        };
        let mut conflicts = self.document.conflicts().into_iter();
        if let Some(conflict) = conflicts.find(|conflict| would_write(&conflict.file) && !agreed.contains(conflict)) {
            self.question = Some(ask_to_overwrite(conflict, path, agreed));
            return;
        }
        self.notice = None;
        let saved = match &path {
            Some(path) => self.save_scenario(path),
            None => self.document.save_in_place(),
        };
        self.after_writing(&saved);
        // What is left belongs to a lesson or to a scenario of our making, and has no file yet.
        if path.is_none() && saved.is_ok() && self.document.has_edits() {
            self.ask(Purpose::SaveScenario);
        }
    }

    pub(super) fn write_again(&mut self, file: &FilePath) {
        let written = self.document.write_again(file);
        self.after_writing(&written);
        self.start(Goal::SamePlace, Duration::ZERO);
    }

    fn after_writing(&mut self, written: &Result<()>) {
        self.alert_on_error(Topic::Saving, "Saving failed", written);
        self.keep_draft();
        // A run that is under way would report the files as they were before.
        if self.jobs.running {
            self.start(self.goal.clone(), Duration::ZERO);
        }
    }

    fn save_scenario(&mut self, path: &Path) -> Result<()> {
        let (origin, text) = self.scenario_text()?;
        let relocation = self.document.save_as(&origin, &text, path)?;
        for breakpoint in &mut self.breakpoints {
            if let Trigger::Line(file, _) = &mut breakpoint.trigger
                && let Some(moved) = relocation.renamed(file)
            {
                *file = moved.name();
            }
        }
        self.source = self.source.as_ref().and_then(|file| relocation.renamed(file)).map(|moved| moved.name());
        let mut notice = format!("Wrote {}.", path.display());
        for (original, copy) in &relocation.copies {
            notice += &format!(" It runs a copy of {}: {}.", original.short_name(), copy.display());
        }
        self.notice = Some(notice);
        self.more_drafts = false;
        self.announce_file();
        self.start(if relocation.copies.is_empty() { Goal::SamePlace } else { Goal::Opening }, Duration::ZERO);
        std::mem::replace(&mut self.drafts, Drafts::of(&self.document.opened, &self.store)).remove()
    }

    /// Gives whether the document can be left with no loss. If not, it asks, and `anyway` is the answer that leaves.
    pub(super) fn may_leave(&mut self, anyway: File) -> bool {
        if self.keep_draft() {
            return true;
        }
        self.question = Some(Question {
            title: format!("{} has unsaved edits", self.document.opened.short_name()),
            text: "They cannot be kept for later, so they are lost unless you save them now.".into(),
            answers: vec![Answer::new("Save", File::Save), Answer::new("Drop the edits", anyway)],
        });
        false
    }

    /// Keeps the window open, and asks, where closing it would lose something.
    pub(in crate::app) fn heed_close_request(&mut self) {
        if self.closing || !self.ctx.input(|input| input.viewport().close_requested()) {
            return;
        }
        if self.may_leave(File::Close) {
            let Some(errand) = self.jobs.current_errand() else { return };
            self.question = Some(Question {
                title: "Work is under way".into(),
                text: format!("Closing the window ends it: {}.", errand.activity()),
                answers: vec![Answer::new("Close anyway", File::Close)],
            });
        }
        self.ctx.send_viewport_cmd(egui::ViewportCommand::CancelClose);
        self.ctx.send_viewport_cmd(egui::ViewportCommand::Minimized(false));
    }
}

fn ask_to_overwrite(conflict: Conflict, path: Option<PathBuf>, mut agreed: Vec<Conflict>) -> Question {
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
