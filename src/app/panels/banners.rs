//! The banners over the view: errors, conflicts, alerts, notices, and the program that is being recorded.

use egui::{Align, Frame, Label, Layout, Margin, RichText, ScrollArea, Ui};
use lanescope_core::base::error::Error;
use lanescope_core::figure::Color;
use lanescope_core::trace::Trace;

use super::Panels;
use super::reference::fallback_reason;
use crate::app::action::{Answer, Edit, File, Record, Show};
use crate::app::course::Page;
use crate::app::document::{Conflict, ConflictKind};
use crate::app::jobs::case_name;
use crate::app::shown::Shown;
use crate::app::style::color;
use crate::lessons;

/// How much of its tint a banner's background has. The rest is the canvas colour.
const TINT_STRENGTH: f32 = 0.14;
/// A longer error scrolls.
const MAX_ERROR_HEIGHT: f32 = 170.0;
/// The space between an error and the buttons under it.
const BUTTON_GAP: f32 = 6.0;

impl Panels<'_> {
    pub(super) fn banners(&mut self, ui: &mut Ui) {
        let app = self.app;
        ui.spacing_mut().item_spacing.y = 1.0;
        if let Some(error) = &app.error {
            self.error_banner(ui, error);
        }
        for (&topic, alert) in &app.alerts {
            self.text_banner(ui, self.theme.bad, alert, [Answer::new("Dismiss", Show::DismissAlert(topic))]);
        }
        if let Some(run) = app.running_program() {
            let buttons = [Answer::new("Show", Record::OpenDialog), Answer::new("Stop the program", Record::Stop)];
            self.text_banner(ui, self.theme.accent, &format!("{}: {}.", run.activity(), run.counts()), buttons);
        }
        for conflict in app.document.conflicts() {
            self.conflict_banner(ui, &conflict);
        }
        if app.more_drafts {
            let buttons =
                [Answer::new("Switch to those", File::SwitchDraft), Answer::new("Later", Show::HideMoreDrafts)];
            self.text_banner(ui, self.theme.warning, "A window that has closed left other unsaved edits.", buttons);
        }
        if let Some(shown) = &app.shown {
            self.trace_banners(ui, &shown.trace);
            self.case_banner(ui, shown);
        }
        self.changed_lesson_banner(ui);
        if let Some(notice) = &app.notice {
            self.text_banner(ui, self.theme.accent, notice, [Answer::new("Dismiss", Show::Notice(None))]);
        }
    }

    fn error_banner(&mut self, ui: &mut Ui, error: &Error) {
        self.banner_frame(self.theme.bad).show(ui, |ui| {
            ui.set_width(ui.available_width());
            let text = Label::new(RichText::new(error.to_string()).monospace()).selectable(true);
            ScrollArea::vertical().id_salt("error").max_height(MAX_ERROR_HEIGHT).show(ui, |ui| ui.add(text));
            if self.app.entries.is_empty() && self.app.shown.is_none() {
                return;
            }
            ui.add_space(BUTTON_GAP);
            ui.horizontal_wrapped(|ui| {
                self.entry_point_buttons(ui);
                if self.app.shown.is_some() {
                    ui.weak("The last good trace is still shown.");
                }
            });
        });
    }

    fn conflict_banner(&mut self, ui: &mut Ui, conflict: &Conflict) {
        let file = conflict.file.clone();
        let mut text = format!("{conflict}.");
        if self.app.document.draft.edits.contains_key(&file) {
            text += " Your unsaved edits are kept.";
        }
        let button = match conflict.kind {
            ConflictKind::Gone => Answer::new("Write it again", File::WriteAgain(file)),
            _ => Answer::new("Take the one on disk", Edit::Discard(Some(file))),
        };
        self.text_banner(ui, self.theme.warning, &text, [button]);
    }

    /// Warns if the trace is of a rewritten kernel, or lacks steps.
    fn trace_banners(&mut self, ui: &mut Ui, trace: &Trace) {
        if let Some(reason) = fallback_reason(trace)
            && self.app.dismissed_fallback.as_ref() != Some(&reason)
        {
            let dismiss = Answer::new("Dismiss", Show::DismissFallback(reason.clone()));
            self.text_banner(ui, self.theme.warning, &reason, [dismiss]);
        }
        if let Some(cut) = &trace.cut {
            self.text_banner(ui, self.theme.warning, &format!("Steps are missing: {cut}."), []);
        }
    }

    fn case_banner(&mut self, ui: &mut Ui, shown: &Shown) {
        let mut options = self.app.options.clone();
        if let Some(number) = options.overrides.case.take()
            && let Some(scenario) = &shown.scenario
        {
            let text = format!("This run has the inputs of {}.", case_name(scenario, number));
            self.text_banner(ui, self.theme.accent, &text, [Answer::new("Back to the first inputs", options)]);
        }
    }

    /// The notes of a lesson speak of its own numbers and lines, which trying things out changes.
    fn changed_lesson_banner(&mut self, ui: &mut Ui) {
        let app = self.app;
        let is_lesson = lessons::name_of(&app.document.opened).is_some_and(|name| !lessons::is_exercise(name));
        let is_reading = !app.editing && app.turned_page.is_some_and(|turned| turned.page != Page::Suggestion);
        if is_lesson && is_reading && app.document.has_edits() {
            let text = "You have changed this lesson, so its notes may not fit.";
            self.text_banner(ui, self.theme.accent, text, [Answer::new("Restore the lesson", Edit::Discard(None))]);
        }
    }

    /// A text that wraps, with buttons at its right.
    fn text_banner<const N: usize>(&mut self, ui: &mut Ui, tint: Color, text: &str, buttons: [Answer; N]) {
        self.banner_frame(tint).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
                for button in buttons.into_iter().rev() {
                    self.button(ui, button.label, button.action);
                }
                Frame::new().inner_margin(Margin::symmetric(0, 4)).show(ui, |ui| {
                    ui.vertical(|ui| ui.add(Label::new(text).wrap().selectable(true)));
                });
            });
        });
    }

    fn banner_frame(&self, tint: Color) -> Frame {
        let fill = self.theme.canvas.towards(tint, TINT_STRENGTH);
        Frame::new().fill(color(fill)).inner_margin(Margin::symmetric(16, 5))
    }
}
