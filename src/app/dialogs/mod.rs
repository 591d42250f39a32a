//! The dialogs that open over the window.

mod export;
mod gallery;
mod question;

use egui::Ui;

use super::action::{Dialog, Show};
use super::panels::{Panels, tinted};
use crate::export::Picture;
use lanescope_core::base::error::Result;
use lanescope_core::figure::Figure;

/// What the dialogs keep from frame to frame.
#[derive(Default)]
pub struct Caches {
    preview: Option<(Picture, Result<Figure>)>,
    /// Why the last thing typed in the Export dialog was not taken.
    refusal: Option<String>,
    /// For each theme, light first.
    thumbnails: [Option<gallery::Thumbnails>; 2],
}

impl Panels<'_> {
    pub(super) fn dialog(&mut self, ui: &mut Ui) {
        let Some(dialog) = &self.app.dialog else {
            self.fields.caches.preview = None;
            self.fields.caches.refusal = None;
            return;
        };
        let size = (ui.ctx().content_rect().size() - egui::vec2(70.0, 110.0)).min(egui::vec2(1160.0, 760.0));
        let modal = egui::Modal::new(egui::Id::unique("dialog"))
            .frame(egui::Frame::window(ui.style()).inner_margin(16))
            .show(ui.ctx(), |ui| {
                let (title, width) = match dialog {
                    Dialog::Gallery => ("Lessons", size.x),
                    Dialog::Export(_) => ("Export a picture", size.x),
                    Dialog::Shortcuts => ("Shortcuts", size.x.min(780.0)),
                };
                ui.set_width(width);
                ui.horizontal(|ui| {
                    ui.heading(title);
                    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                        self.button(ui, "Close", Show::Dialog(None))
                    });
                });
                match dialog {
                    Dialog::Gallery => self.gallery(ui, size.y),
                    Dialog::Export(picture) => self.export(ui, picture, size.y),
                    Dialog::Shortcuts => self.shortcuts(ui, size.y),
                }
            });
        if modal.should_close() {
            self.queue(Show::Dialog(None));
        }
    }

    fn shortcuts(&mut self, ui: &mut Ui, height: f32) {
        let mouse = [
            ("Run to a line", "Double-click it"),
            ("Zoom the timeline", "Wheel"),
            ("Zoom the window", "Ctrl+Plus, Ctrl+Minus"),
        ];
        let mut rows: Vec<(&str, String)> =
            self.app.bindings.iter().map(|binding| (binding.name, binding.spelled(ui.ctx()))).collect();
        rows.extend(mouse.map(|(name, how)| (name, how.into())));
        egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
            ui.spacing_mut().interact_size.y = 18.0;
            ui.columns(2, |columns| {
                for (ui, rows) in columns.iter_mut().zip(rows.chunks(rows.len().div_ceil(2))) {
                    egui::Grid::new(rows[0].0).min_col_width(150.0).show(ui, |ui| {
                        for (name, keys) in rows {
                            ui.label(*name);
                            ui.label(tinted(keys, self.theme.text_dim));
                            ui.end_row();
                        }
                    });
                }
            });
        });
    }
}
