//! The solution of an exercise, to read or to put in place of the learner's text.

use egui::{Label, ScrollArea, Ui};
use lanescope_core::files::syntax::Dialect;

use crate::app::action::Learn;
use crate::app::panels::{DETAIL_TEXT, ListingCache, Panels};

pub const MAX_WIDTH: f32 = 720.0;
/// The height that the text leaves for the button under it.
const BUTTON_HEIGHT: f32 = 40.0;

#[derive(Default)]
pub struct SolutionDialog {
    listing: ListingCache,
}

impl SolutionDialog {
    pub fn show(&mut self, panels: &mut Panels, ui: &mut Ui, text: &str, height: f32) {
        let Some(open) = &panels.app.exercise else { return };
        let listing = self.listing.listing(text, Dialect::of_file(&open.exercise.shader.name()), panels.theme);
        let height = height - BUTTON_HEIGHT;
        let width = ui.available_width();
        ScrollArea::both().max_height(height).min_scrolled_height(height).auto_shrink([false, true]).show(ui, |ui| {
            // Taken together, the hints say how it works.
            ui.set_max_width(width);
            for hint in &open.exercise.hints {
                ui.label(panels.prose(hint, DETAIL_TEXT, panels.theme.text_dim));
            }
            ui.add(Label::new(listing.job(0..text.trim_end().len())).extend().selectable(true));
        });
        panels.button(ui, "Use it in place of my text", Learn::UseSolution(text.into()));
    }
}
