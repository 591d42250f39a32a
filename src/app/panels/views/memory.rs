//! The pane of the Memory view, and its options.

use egui::Ui;
use lanescope_core::figure::{self, Scene, ViewOptions};

use crate::app::panels::Panels;
use crate::app::panels::canvas::{Pane, figure_scroll_area};

#[derive(Default)]
pub struct MemoryState {}

impl Panels<'_> {
    pub(super) fn memory_view(&mut self, ui: &mut Ui, scene: &Scene, pane: Pane) {
        let area = figure_scroll_area(&self.pane_name(pane));
        area.show(ui, |ui| self.figure(ui, pane, scene, &figure::memory(scene)));
    }

    pub(super) fn memory_options(&mut self, ui: &mut Ui, _scene: &Scene, options: &mut ViewOptions) {
        ui.toggle_value(&mut options.at_end, "At the end");
    }
}
