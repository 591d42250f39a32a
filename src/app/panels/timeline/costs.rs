//! Costs on the timeline: a mark for each line that has a wasteful access, and the counts of the step under the pointer.

use std::collections::BTreeMap;

use egui::accesskit::Role;
use egui::{CursorIcon, Rect, Sense, Shape, Stroke, Ui, Vec2, pos2, vec2};
use lanescope_core::analysis::cost::StepAccess;
use lanescope_core::report;
use lanescope_core::trace::Step;

use super::axis::Axis;
use crate::app::action::Inspect;
use crate::app::bars::Bar;
use crate::app::panels::{Panels, describe_widget};
use crate::app::shown::Shown;
use crate::app::style::color;

/// The distance from the middle of a mark to its corners.
const MARK_RADIUS: f32 = 4.5;
/// Only the worst lines have marks.
const MAX_MARKS: usize = 12;

/// The bar that each wasteful line is marked at, by the line's position in the list of those.
#[derive(Default)]
pub struct WasteMarks(BTreeMap<usize, Mark>);

#[derive(Clone, Copy)]
struct Mark {
    x: f32,
    /// The bar's own access is wasteful. Otherwise only those of other waves or workgroups are.
    is_solid: bool,
}

impl WasteMarks {
    /// A line is marked at its first bar that is wasteful, or else at its first.
    pub fn add(&mut self, bar: &Bar, x: f32) {
        let Some(waste) = bar.waste else { return };
        let mark = Mark { x, is_solid: bar.is_wasteful };
        let known = self.0.entry(waste).or_insert(mark);
        if mark.is_solid && !known.is_solid {
            *known = mark;
        }
    }
}

impl Panels<'_> {
    /// Draws a diamond under each marked bar. A click on it draws the line's worst access.
    pub(super) fn mark_wastes(&mut self, ui: &Ui, axis: &Axis, shown: &Shown, marks: &WasteMarks) {
        let Some(costs) = shown.cost.costs() else { return };
        let mut taken: Vec<f32> = Vec::new();
        for (&index, mark) in marks.0.iter().take(MAX_MARKS) {
            // A mark gives way to that of a worse line.
            if taken.iter().any(|x| (x - mark.x).abs() < 2.0 * MARK_RADIUS) {
                continue;
            }
            taken.push(mark.x);
            let center = pos2(axis.rect.x_range().clamp(mark.x), axis.rect.bottom());
            let corners = [vec2(0.0, -1.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(-1.0, 0.0)];
            let corners = corners.map(|corner| center + corner * MARK_RADIUS).to_vec();
            let fill = if mark.is_solid { self.theme.warning } else { self.theme.panel };
            ui.painter().add(Shape::convex_polygon(corners, color(fill), Stroke::new(1.0, color(self.theme.warning))));

            let waste = &costs.wastes[index];
            let line = &costs.lines[waste.line];
            let worst = waste.traffic.worst;
            let area = Rect::from_center_size(center, Vec2::splat(2.0 * MARK_RADIUS + 2.0));
            let response = ui.interact(area, ui.scope_id().with(("waste", index)), Sense::CLICK);
            describe_widget(&response, Role::Button, format_args!("Timeline mark: {}, line {}", worst.cost, line.line));
            let response = response.on_hover_cursor(CursorIcon::PointingHand).on_hover_ui(|ui| {
                self.explain_costs(ui, costs, line);
                ui.label("Click to draw the worst access");
            });
            if response.clicked() {
                self.queue(Inspect::Access(worst));
            }
        }
    }

    /// The contents of a step's tooltip.
    pub(super) fn explain_step(&self, ui: &mut Ui, shown: &Shown, step: &Step) {
        let line = step.site.at.line;
        let mut text = format!("Step {}: {}, line {line}", step.index, report::label(step));
        if let Some(access) = StepAccess::of(&shown.trace, step) {
            text += &format!(", {}", access.cost);
        }
        ui.label(text);
        if let Some(costs) = shown.cost.costs()
            && let Some(cost) = costs.line(&step.file().name, line)
        {
            self.explain_costs(ui, costs, cost);
        }
    }
}
