//! Puts a figure in the window, with its tooltips, its clicks and its labels for screen readers.

use egui::{RichText, Sense, Ui, vec2};

use super::{Panels, tinted};
use crate::app::action::{Inspect, Show};
use crate::app::paint::{Placement, paint};
use crate::app::shown::Shown;
use crate::app::{App, tooltip};
use lanescope_core::debugger::{Trigger, WatchedAddress};
use lanescope_core::figure::{Figure, Grid, Hit, Scene};
use lanescope_core::trace::StepIndex;
use lanescope_core::values::lanes::LaneMask;

/// A screen reader gets the current step's cells, and so many cells of memory.
const SPOKEN_CELLS: usize = 64;

impl App {
    pub(in crate::app) fn scene<'s>(
        &'s self,
        shown: &'s Shown,
        grid: Grid,
        marked: &'s dyn Fn(StepIndex) -> LaneMask,
    ) -> Option<Scene<'s>> {
        let origins = shown.selection.as_ref().map(|selection| &selection.origins);
        Some(Scene {
            trace: &shown.trace,
            step: shown.step()?,
            theme: self.theme(),
            look: &self.look,
            grid,
            origins,
            marked,
            hovered: None,
            travel: self.playing,
        })
    }
}

impl Panels<'_> {
    /// A figure of another trace than the one on show takes no clicks.
    pub(super) fn figure(&mut self, ui: &mut Ui, name: &str, scene: &Scene, figure: &Figure, clickable: bool) {
        let (rect, response) = ui.allocate_exact_size(vec2(figure.width, figure.height), Sense::CLICK);
        let place = Placement { origin: rect.min, scale: 1.0 };
        paint(&ui.painter_at(rect), figure, place);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Figure, true, name));
        if ui.ctx().accesskit_node_builder(response.id, |_| ()).is_some() {
            self.speak(ui, name, scene, figure, place);
        }
        let Some(pointer) = response.hover_pos().or(response.interact_pointer_pos()) else { return };
        let under = || {
            figure.targets().rev().filter(|target| place.rect(target.area).contains(pointer)).map(|target| target.hit)
        };
        self.fields.hovered[1] = under().find_map(|hit| if let Hit::Lane(lane) = hit { Some(lane) } else { None });
        if ui.input(|input| input.zoom_delta()) != 1.0 {
            self.queue(Show::Zoom(Some(ui.input(|input| input.zoom_delta()))));
        }
        let Some(hit) = under().find(|hit| !matches!(hit, Hit::Lane(_))) else { return };
        if clickable && response.clicked() {
            self.queue(Inspect::Click(hit));
        }
        if let (Hit::Memory(region, offset), true) = (hit, clickable && response.secondary_clicked()) {
            let (name, layout, _) = scene.trace.describe(scene.step.wave.pass, region);
            let (place, mut all) = (layout.spell(name, offset), self.app.breakpoints().to_vec());
            self.queue(Show::Notice(Some(format!("Continue now stops at each write to {place}."))));
            all.push(Trigger::Write(WatchedAddress { region: name.into(), offset, label: place }).into());
            self.queue(Inspect::Breakpoints(all));
        }
        response.on_hover_cursor(egui::CursorIcon::PointingHand).on_hover_ui_at_pointer(|ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            for (index, line) in tooltip::describe(scene, hit).into_iter().enumerate() {
                let line: String = line.chars().take(120).collect();
                ui.label(if index == 0 {
                    RichText::new(line).monospace()
                } else {
                    tinted(line, self.theme.text_dim).size(12.0)
                });
            }
        });
    }

    fn speak(&self, ui: &Ui, name: &str, scene: &Scene, figure: &Figure, place: Placement) {
        let mut cells = 0..SPOKEN_CELLS;
        let spoken = figure.targets().map(|target| (target.area, target.hit)).filter(|(_, hit)| match hit {
            Hit::Value((step, _)) => scene.step.index.0.abs_diff(step.0) <= 1 || name == "Variables",
            Hit::Memory(..) => cells.next().is_some(),
            Hit::Lane(_) | Hit::Operand(_) => false,
            _ => true,
        });
        for (index, (area, hit)) in
            spoken.enumerate().filter(|(_, (area, _))| ui.clip_rect().intersects(place.rect(*area)))
        {
            let label = if let Hit::Value(spot) = hit {
                Some(tooltip::spot(scene.trace, spot))
            } else {
                tooltip::describe(scene, hit).into_iter().next()
            };
            let response = ui.interact(place.rect(area), ui.scope_id().with((name, index)), Sense::hover());
            response.widget_info(|| {
                egui::WidgetInfo::labeled(
                    egui::accesskit::Role::Cell,
                    true,
                    format!("{name}: {}", label.as_deref().unwrap_or_default()),
                )
            });
        }
    }
}
