//! The pane of the Memory view, and its scrolling.

use std::sync::{Arc, Weak};

use egui::{Response, Sense, Ui, Vec2};
use lanescope_core::figure::memory::{Cache, Drawn, Options, Part, Sight, Tables, is_result};
use lanescope_core::figure::{Hit, Point, Scene};
use lanescope_core::trace::Trace;

use crate::app::action::{Inspect, Show};
use crate::app::paint::Placement;
use crate::app::panels::Panels;
use crate::app::panels::canvas::{Painted, Pane, figure_scroll_area};

#[derive(Default)]
pub struct MemoryState {
    /// A cache for each trace on show. Holding on to the trace's address keeps another from taking it.
    caches: Vec<(Weak<Trace>, Cache)>,
    /// How far the wheel has turned without yet scrolling by a column or a line.
    unused_wheel: Vec2,
    /// A place that the user has asked for. The pane scrolls to it once it is drawn.
    pub(super) wanted: Option<String>,
}

impl Panels<'_> {
    pub(super) fn memory_view(&mut self, ui: &mut Ui, scene: &Scene, pane: Pane) {
        let available = self.pane_size(ui);
        let mut drawn = self.with_memory_cache(scene, |cache| Tables::new(scene, cache).draw(available, cache));
        self.pinned_legend(ui, pane, &drawn.figure.notes.legend);
        figure_scroll_area(&self.pane_name(pane)).show(ui, |ui| {
            if let Some(pointer) = ui.ctx().pointer_interact_pos() {
                drawn.point_at((pointer - ui.cursor().min).into());
            }
            // A widget that takes drags lets clicks through only to those that are added after it.
            let drag = ui.interact(ui.clip_rect(), ui.make_persistent_id("heat maps"), Sense::drag());
            let painted = self.figure(ui, pane, scene, &drawn.figure);
            let placement = painted.placement;
            if let Some(cell) = drawn.focus
                && pane == Pane::Main
                && self.state.memory.wanted == scene.options.memory.focus
            {
                self.state.memory.wanted = None;
                ui.scroll_to_rect(placement.rect(cell), None);
            }

            let mut options = scene.options.memory.clone();
            if let Some(part) = pointer_in(&drag, placement).and_then(|pointer| drawn.part_at(pointer)) {
                part.click(&scene.step, scene.trace, &mut options);
            }
            for sight in &drawn.sights {
                self.scroll_by_wheel(ui, sight, placement, &mut options);
                scroll_by_bars(ui, sight, placement, &mut options);
            }
            if painted.response.clicked() && pane != Pane::OtherTrace {
                self.click_in_memory(scene, &drawn, &painted, &mut options);
            }
            if options != scene.options.memory {
                self.queue(Show::Memory(Box::new(options)));
            }
        });
    }

    /// Lends the cache that belongs to a scene's trace.
    pub(super) fn with_memory_cache<T>(&mut self, scene: &Scene, work: impl FnOnce(&mut Cache) -> T) -> T {
        let caches = &mut self.state.memory.caches;
        caches.retain(|(trace, _)| trace.strong_count() > 0);
        let shown = self.app.shown.iter().map(|shown| &shown.trace);
        for trace in shown.chain(self.app.comparison.iter().map(|comparison| &comparison.trace)) {
            if caches.iter().all(|(known, _)| known.as_ptr() != Arc::as_ptr(trace)) {
                caches.push((Arc::downgrade(trace), Cache::default()));
            }
        }
        match caches.iter_mut().find(|(trace, _)| std::ptr::eq(trace.as_ptr(), scene.trace)) {
            Some((_, cache)) => work(cache),
            None => work(&mut Cache::default()),
        }
    }

    /// Does what a click does in this view, beyond what it does in any.
    fn click_in_memory(&mut self, scene: &Scene, drawn: &Drawn, painted: &Painted, options: &mut Options) {
        match painted.hit {
            // The click goes to another step. The numbers stay where they are, rather than follow it.
            Some(Hit::Memory(region, offset)) => {
                Part::Point(region, offset).click(&scene.step, scene.trace, options);
                options.corners.extend(drawn.sights.iter().map(|sight| (sight.table.clone(), sight.corner())));
                options.keeps_focus_in_sight = true;
            }
            // In other arrays the user may be looking for the origins of the selected value, which must stay selected.
            Some(Hit::MemoryPart(Part::Point(region, offset))) if is_result(scene.trace, region) => {
                self.queue(Inspect::Click(Hit::Memory(region, offset)));
            }
            _ => {}
        }
    }

    /// The wheel scrolls the numbers under the pointer, and is left to the pane once they are at their end.
    fn scroll_by_wheel(&mut self, ui: &Ui, sight: &Sight, placement: Placement, options: &mut Options) {
        if !ui.rect_contains_pointer(placement.rect(sight.area())) {
            return;
        }
        let mut distances = [0; 2];
        for (axis, stretch) in [&sight.across, &sight.down].into_iter().enumerate() {
            let wheel = -ui.input(|input| input.smooth_scroll_delta[axis]);
            let can_move = if wheel < 0.0 { stretch.shown.start > 0 } else { stretch.shown.end < stretch.total };
            if can_move {
                ui.input_mut(|input| input.smooth_scroll_delta[axis] = 0.0);
                let unused = &mut self.state.memory.unused_wheel[axis];
                distances[axis] = ((*unused + wheel) / stretch.pitch) as isize;
                *unused = (*unused + wheel) % stretch.pitch;
            }
        }
        if distances != [0; 2] {
            let [columns, lines] = distances;
            options.scroll(&sight.table, sight.scrolled(columns, lines));
        }
    }
}

fn scroll_by_bars(ui: &Ui, sight: &Sight, placement: Placement, options: &mut Options) {
    let held_at = |bar, axis: &str| {
        let id = ui.make_persistent_id((&sight.table, axis));
        pointer_in(&ui.interact(placement.rect(bar), id, Sense::drag()), placement)
    };
    if let Some([x, _]) = sight.horizontal_bar().and_then(|bar| held_at(bar, "across")) {
        options.scroll(&sight.table, sight.dragged_across(x));
    }
    if let Some([_, y]) = sight.vertical_bar().and_then(|bar| held_at(bar, "down")) {
        options.scroll(&sight.table, sight.dragged_down(y));
    }
}

/// Where the pointer is in a figure, while it drags a widget.
fn pointer_in(response: &Response, placement: Placement) -> Option<Point> {
    let pointer = response.interact_pointer_pos().filter(|_| response.dragged())?;
    Some((pointer - placement.origin).into())
}
