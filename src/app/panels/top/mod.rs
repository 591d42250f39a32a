//! The bar at the top: the file, what ran it, and the verdict on its output.

mod engine_menu;
mod file_menu;
mod workgroup_menu;

use egui::{Label, RichText, Ui};
use lanescope_core::scenario::Outcome;
use lanescope_core::trace::Trace;

use super::Panels;
use super::widgets::{align_left, align_right, file_name, tinted};
use crate::app::action::{Action, Inspect};
use crate::app::keys::Command;

/// A bar of this width or less is [`Width::Narrow`].
const NARROW_WIDTH: f32 = 1000.0;
/// A part of the title is left out if it would get no more than this.
const MIN_TITLE_WIDTH: f32 = 40.0;

/// A narrow bar has shorter labels, and leaves Export to the File menu.
#[derive(Clone, Copy, PartialEq)]
enum Width {
    Narrow,
    Wide,
}

impl Panels<'_> {
    pub(super) fn top_bar(&mut self, ui: &mut Ui) {
        let width = if ui.available_width() > NARROW_WIDTH { Width::Wide } else { Width::Narrow };
        ui.horizontal(|ui| {
            ui.menu_button("File", |ui| self.file_menu(ui));
            self.command_button(ui, Command::Lessons);
            // The title comes last, since it takes whatever width the buttons leave.
            align_right(ui, |ui| {
                self.run_controls(ui, width);
                align_left(ui, |ui| self.title(ui));
            });
        });
    }

    fn run_controls(&mut self, ui: &mut Ui, width: Width) {
        if let Some(shown) = &self.app.shown {
            if width == Width::Wide {
                self.command_button(ui, Command::Export);
            }
            self.verdict_button(ui, &shown.trace, width);
            self.workgroup_button(ui, shown);
        }
        self.engine_button(ui, width);
        if let Some(activity) = self.app.jobs.activity() {
            self.button(ui, "Cancel", Action::Cancel);
            ui.spinner();
            ui.add(Label::new(self.dim(activity)).truncate());
        }
    }

    fn verdict_button(&mut self, ui: &mut Ui, trace: &Trace, width: Width) {
        let wrong = trace.verdict.wrong;
        let text = match (trace.verdict.outcome, width) {
            (Outcome::Pass, Width::Wide) => tinted("✓ Output as expected", self.theme.good),
            (Outcome::Pass, Width::Narrow) => tinted("✓ Output", self.theme.good),
            (Outcome::Fail, Width::Wide) => tinted(format!("✗ {wrong} wrong in the output"), self.theme.bad),
            (Outcome::Fail, Width::Narrow) => tinted(format!("✗ {wrong} wrong"), self.theme.bad),
            (Outcome::None, _) => "Output".into(),
        };
        self.button(ui, text, Inspect::Output).on_hover_text("Show the buffers at the end");
    }

    /// The scenario's title, followed by its file name and whether it has been edited.
    fn title(&self, ui: &mut Ui) {
        let app = self.app;
        let about = app.shown.as_ref().map(|shown| &shown.trace.about);
        let path = about.map_or_else(|| app.document.opened.name(), |about| about.file.clone());
        let file = file_name(&path);
        let title = about.map_or(file, |about| &about.title);

        let mut details = Vec::new();
        if file != title {
            details.push(file);
        }
        if app.document.has_edits() {
            details.push("unsaved edits");
        }

        ui.add_space(8.0);
        for text in [RichText::new(title).heading(), self.dim(details.join(" · "))] {
            if ui.available_width() > MIN_TITLE_WIDTH {
                ui.add(Label::new(text).truncate());
            }
        }
    }
}
