//! The banners over the view: errors, conflicts, alerts and notices.

use egui::{Align, Frame, Layout, Margin, RichText, Ui};

use super::Panels;
use super::reference::stand_in_reason;
use crate::app::action::{Answer, Edit, File, Show};
use crate::app::document::{Conflict, ConflictKind};
use crate::app::style::color;
use lanescope_core::figure::Color;

impl Panels<'_> {
    fn banner(&mut self, ui: &mut Ui, tint: Color, body: impl FnOnce(&mut Self, &mut Ui)) {
        Frame::new().fill(color(self.theme.canvas.towards(tint, 0.14))).inner_margin(Margin::symmetric(16, 5)).show(
            ui,
            |ui| {
                ui.set_width(ui.available_width());
                body(self, ui);
            },
        );
    }

    /// A text that wraps, with its buttons at the right.
    fn message(&mut self, ui: &mut Ui, tint: Color, text: &str, buttons: Vec<Answer>) {
        self.banner(ui, tint, |panels, ui| {
            ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
                for button in buttons.into_iter().rev() {
                    panels.button(ui, button.label, button.action);
                }
                Frame::new().inner_margin(Margin::symmetric(0, 4)).show(ui, |ui| {
                    ui.vertical(|ui| ui.add(egui::Label::new(text).wrap().selectable(true)));
                });
            });
        });
    }

    fn conflict(&mut self, ui: &mut Ui, conflict: &Conflict) {
        let file = conflict.file.clone();
        let edited = self.app.document.draft.edits.contains_key(&file);
        let text = format!("{conflict}.{}", if edited { " Your unsaved edits are kept." } else { "" });
        let button = match conflict.kind {
            ConflictKind::Gone => Answer::new("Write it again", File::WriteAgain(file)),
            _ => Answer::new("Take the one on disk", Edit::Discard(Some(file))),
        };
        self.message(ui, self.theme.warning, &text, vec![button]);
    }

    pub(super) fn banners(&mut self, ui: &mut Ui) {
        let app = self.app;
        let theme = self.theme;
        ui.spacing_mut().item_spacing.y = 1.0;
        if let Some(error) = &app.error {
            self.banner(ui, theme.bad, |panels, ui| {
                egui::ScrollArea::vertical().id_salt("error").max_height(170.0).show(ui, |ui| {
                    ui.add(egui::Label::new(RichText::new(error.to_string()).monospace()).selectable(true))
                });
                ui.horizontal_wrapped(|ui| {
                    panels.entry_buttons(ui);
                    app.shown.iter().for_each(|_| _ = ui.weak("The last good trace is still shown."));
                });
            });
        }
        for (&topic, alert) in &app.alerts {
            self.message(ui, theme.bad, alert, vec![Answer::new("Dismiss", Show::DismissAlert(topic))]);
        }
        for conflict in app.document.conflicts() {
            self.conflict(ui, &conflict);
        }
        if app.more_drafts {
            let buttons =
                vec![Answer::new("Switch to those", File::SwitchDraft), Answer::new("Later", Show::HideMoreDrafts)];
            self.message(ui, theme.warning, "A window that has closed left other unsaved edits.", buttons);
        }
        if let Some(reason) = app.shown.as_ref().and_then(|shown| stand_in_reason(&shown.trace))
            && app.dismissed_stand_in.as_ref() != Some(&reason)
        {
            let dismiss = Answer::new("Dismiss", Show::DismissStandIn(reason.clone()));
            self.message(ui, theme.warning, &reason, vec![dismiss]);
        }
        if let Some(cut) = app.shown.as_ref().and_then(|shown| shown.trace.cut.as_ref()) {
            self.message(ui, theme.warning, &format!("Steps are missing: {cut}."), Vec::new());
        }
        if let Some(notice) = &app.notice {
            self.message(ui, theme.accent, notice, vec![Answer::new("Dismiss", Show::Notice(None))]);
        }
    }
}
