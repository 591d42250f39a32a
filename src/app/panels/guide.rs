//! What the scenario tells the reader: its note on the current line, its exercise, and remarks on the run.

use egui::{CollapsingHeader, Ui};
use lanescope_core::scenario::Note;

use super::Panels;
use super::widgets::bold;
use crate::app::shown::Shown;

/// A note stays for this many steps after its lines, unless another takes its place.
const NOTE_LIFETIME: usize = 40;

impl Panels<'_> {
    pub(super) fn guide(&self, ui: &mut Ui, shown: &Shown) {
        let about = &shown.trace.about;
        let note = latest_note(shown);
        let title = note.map_or(&about.title, |note| &note.title);
        let text = note.map_or(&about.guide.summary, |note| &note.text);
        if !text.is_empty() {
            ui.label(bold(title));
            ui.label(self.dim(text));
        }

        let exercise = &about.guide.exercise;
        if !exercise.is_empty() {
            CollapsingHeader::new("Something to try").show_unindented(ui, |ui| ui.label(self.dim(exercise)));
        }

        // The first reason for a rewritten kernel has a banner of its own.
        let in_banner = shown.trace.fallback_reasons().first();
        let remarks: Vec<&String> = about.remarks.iter().filter(|&remark| Some(remark) != in_banner).collect();
        for remark in &remarks {
            ui.label(self.caption(format!("Note: {remark}.")));
        }
        if !text.is_empty() || !remarks.is_empty() {
            ui.separator();
        }
    }
}

fn latest_note(shown: &Shown) -> Option<&Note> {
    let notes = &shown.trace.about.guide.notes;
    shown.session.history().take(NOTE_LIFETIME).find_map(|index| {
        let step = shown.trace.step(index);
        notes.iter().find(|note| note.file == step.file().name && note.lines.contains(&step.site.at.line))
    })
}
