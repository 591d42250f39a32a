//! The Radix view: the keys of a radix sort, and under them its histogram.

mod form;
mod histogram;

use egui::{Frame, Margin, Panel, Ui};
use lanescope_core::figure::{self, Histogram, Scene, ViewOptions};

use super::Panels;
use super::canvas::{Pane, figure_scroll_area};

const MAX_HISTOGRAM_HEIGHT: f32 = 260.0;
/// However tall the keys are, the histogram gets this fraction of the view, or of `SHORT_VIEW_HEIGHT` if that is less.
const MIN_HISTOGRAM_FRACTION: f32 = 0.45;
const SHORT_VIEW_HEIGHT: f32 = 300.0;
const GAP_UNDER_KEYS: f32 = 8.0;

#[derive(Default)]
pub struct RadixState {}

impl Panels<'_> {
    pub(super) fn radix_options(&mut self, _ui: &mut Ui, _scene: &Scene, _options: &mut ViewOptions) {}

    pub(super) fn radix_view(&mut self, ui: &mut Ui, scene: &Scene, pane: Pane) {
        let Some(keys) = figure::radix(scene) else {
            self.radix_form(ui, scene.trace);
            return;
        };
        let name = self.pane_name(pane);
        if let Some(histogram) = Histogram::of(scene) {
            let available = ui.available_height();
            let min_height = available.min(SHORT_VIEW_HEIGHT) * MIN_HISTOGRAM_FRACTION;
            Panel::bottom((name.as_str(), "histogram"))
                .resizable(false)
                .exact_size((available - keys.height - GAP_UNDER_KEYS).clamp(min_height, MAX_HISTOGRAM_HEIGHT))
                .show_separator_line(false)
                .frame(Frame::new().inner_margin(Margin { left: 16, right: 24, top: 2, bottom: 4 }))
                .show(ui, |ui| self.histogram(ui, &name, &histogram));
        }
        figure_scroll_area(&name).show(ui, |ui| self.figure(ui, pane, scene, &keys));
    }
}
