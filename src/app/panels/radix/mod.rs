//! The Radix view: one round of a radix sort, or a form that asks where the keys are.

mod form;
mod histogram;

use std::sync::{Arc, Weak};

use egui::{Ui, UiBuilder};
use lanescope_core::figure::radix::{self, Cache, Part, Pick, Proposal, Room};
use lanescope_core::figure::{Hit, LEGEND_LINE_HEIGHT, Scene, ViewOptions};
use lanescope_core::trace::{StepIndex, Trace};

use super::canvas::{Pane, figure_scroll_area};
use super::{Panels, SCROLL_BAR_WIDTH};
use crate::app::paint::Placement;

/// A narrower pane scrolls sideways.
const MIN_WIDTH: f32 = 440.0;
/// The height that the legend takes from the pane.
const LEGEND_HEIGHT: f32 = LEGEND_LINE_HEIGHT + 12.0;

#[derive(Default)]
pub struct RadixState {
    /// An entry for the trace on show, and one for the trace that it is compared with.
    traces: Vec<TraceState>,
    hover: Option<Hover>,
}

/// What has been worked out from one trace.
struct TraceState {
    trace: Weak<Trace>,
    cache: Cache,
    proposal: Option<Proposal>,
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
        let room = Room { width: width.max(MIN_WIDTH), height: ui.available_height() - LEGEND_HEIGHT };
        let hover = self.state.radix.hover;
        let Some(state) = self.radix_state(scene.trace) else { return };
        let Some(drawn) = radix::draw(scene, &mut state.cache, room, hover.map(|hover| hover.pick)) else {
            let proposal = state.proposal.get_or_insert_with(|| Proposal::of(scene.trace).unwrap_or_default()).clone();
            self.radix_form(ui, scene.trace, &proposal);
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

    fn radix_state(&mut self, trace: &Trace) -> Option<&mut TraceState> {
        let shown = self.app.shown.as_ref().map(|shown| &shown.trace);
        let compared = self.app.comparison.as_ref().map(|comparison| &comparison.trace);
        let open = shown.into_iter().chain(compared);

        // A weak pointer keeps its address from being used again, so the address names the trace.
        let states = &mut self.state.radix.traces;
        states.retain(|state| open.clone().any(|open| Arc::as_ptr(open) == state.trace.as_ptr()));
        if !states.iter().any(|state| std::ptr::eq(state.trace.as_ptr(), trace)) {
            let owner = open.clone().find(|open| std::ptr::eq(Arc::as_ptr(open), trace))?;
            states.push(TraceState { trace: Arc::downgrade(owner), cache: Cache::default(), proposal: None });
        }
        states.iter_mut().find(|state| std::ptr::eq(state.trace.as_ptr(), trace))
    }
}
