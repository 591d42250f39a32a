//! The Radix view: one round of a radix sort, or a form that asks where the keys are.

mod form;
mod histogram;
mod reading;

use std::sync::Arc;

use egui::{Ui, UiBuilder};
use lanescope_core::figure::radix::{self, Part, Pick};
use lanescope_core::figure::{Hit, LEGEND_LINE_HEIGHT, PaneSize, Scene, ViewOptions};
use lanescope_core::trace::{StepIndex, Trace};

use self::reading::Reader;
use super::canvas::{Pane, figure_scroll_area};
use super::views::placeholder;
use super::{Panels, SCROLL_BAR_WIDTH};
use crate::app::App;
use crate::app::paint::Placement;

/// A narrower pane scrolls sideways.
const MIN_WIDTH: f32 = 440.0;
/// The height that the legend takes from the pane.
const LEGEND_HEIGHT: f32 = LEGEND_LINE_HEIGHT + 12.0;

#[derive(Default)]
pub struct RadixState {
    /// One for the trace on show, and one for the trace that it is compared with.
    readers: Vec<Reader>,
    /// Whether each frame must show its round however long that takes, as a picture of the window must.
    pub must_wait: bool,
    hover: Option<Hover>,
}

/// The last key that the pointer was over. It stays current until the pointer leaves the view or the step changes, so
/// that the pointer can travel to the cards that magnify it.
#[derive(Clone, Copy, PartialEq)]
struct Hover {
    pick: Pick,
    pane: Pane,
    step: StepIndex,
}

impl Panels<'_> {
    pub(super) fn radix_options(&mut self, ui: &mut Ui, _scene: &Scene, options: &mut ViewOptions) {
        let is_picking = options.radix != radix::Options::default();
        if is_picking && ui.button("Follow the step").on_hover_text("Let go of the picked key and digit").clicked() {
            options.radix = radix::Options::default();
        }
    }

    pub(super) fn radix_view(&mut self, ui: &mut Ui, scene: &Scene, pane: Pane) {
        let width = (ui.available_width() - SCROLL_BAR_WIDTH) * self.app.zoom.max(1.0);
        let available = PaneSize { width: width.max(MIN_WIDTH), height: ui.available_height() - LEGEND_HEIGHT };
        let RadixState { hover, must_wait, .. } = self.state.radix;
        let Some(reader) = self.state.radix.reader(self.app, scene.trace) else { return };
        let Some(analysis) = reader.at(self.app, &scene.step, must_wait) else {
            return placeholder(ui, "Reading the keys…");
        };
        if let Some(proposal) = analysis.proposal.clone() {
            return self.radix_form(ui, scene.trace, &proposal);
        }
        let Some(drawn) = radix::draw(scene, &mut analysis.cache, available, hover.map(|hover| hover.pick)) else {
            return;
        };

        self.pinned_legend(ui, pane, &drawn.figure.notes.legend);
        let name = self.pane_name(pane);
        let output = figure_scroll_area(&name).show(ui, |ui| {
            let area = Placement { origin: ui.cursor().min, scale: 1.0 }.rect(drawn.chart.area);
            histogram::plot(&mut ui.new_child(UiBuilder::new().max_rect(area)), &name, &drawn.chart);
            self.figure(ui, pane, scene, &drawn.figure)
        });

        let step = scene.step.index;
        let is_inside = output.inner.response.contains_pointer();
        let next = match output.inner.hit {
            Some(Hit::RadixPart(Part::Key { pick, .. })) => Some(Hover { pick, pane, step }),
            _ => hover.filter(|hover| hover.pane != pane || (is_inside && hover.step == step)),
        };
        if next != hover {
            self.state.radix.hover = next;
            ui.ctx().request_repaint();
        }
    }
}

impl RadixState {
    /// The reader of the trace on show, or of the one that it is compared with. Those of closed traces are dropped.
    fn reader(&mut self, app: &App, trace: &Trace) -> Option<&mut Reader> {
        let shown = app.shown.as_ref().map(|shown| &shown.trace);
        let compared = app.comparison.as_ref().map(|comparison| &comparison.trace);
        let mut open = shown.into_iter().chain(compared);

        let readers = &mut self.readers;
        readers.retain(|reader| open.clone().any(|open| Arc::as_ptr(open) == reader.trace.as_ptr()));
        if !readers.iter().any(|reader| std::ptr::eq(reader.trace.as_ptr(), trace)) {
            readers.push(Reader::new(open.find(|open| std::ptr::eq(Arc::as_ptr(open), trace))?));
        }
        readers.iter_mut().find(|reader| std::ptr::eq(reader.trace.as_ptr(), trace))
    }
}
