//! The list of breakpoints, with their conditions.

use egui::{DragValue, Ui};
use lanescope_core::debugger::{Breakpoint, LaneRule, Trigger};
use lanescope_core::trace::Trace;

use super::Panels;
use super::widgets::{TextField, name_widget, tinted};
use crate::app::action::Inspect;
use crate::app::shown::Shown;

/// The width that the field of a condition leaves for the two controls at its right.
const CONTROLS_WIDTH: f32 = 190.0;
const MIN_CONDITION_WIDTH: f32 = 60.0;

impl Panels<'_> {
    pub(super) fn watch_tab(&mut self, ui: &mut Ui, shown: &Shown) {
        self.breakpoints(ui, shown);
    }

    /// The controls edit a copy of the list, which is queued if it ends up different.
    pub(super) fn breakpoints(&mut self, ui: &mut Ui, shown: &Shown) {
        let mut edited = Vec::new();
        for mut breakpoint in shown.session.breakpoints.iter().cloned() {
            let name = match &breakpoint.trigger {
                Trigger::Line(place) => format!("line {}", place.line),
                Trigger::Write(address) => format!("write to {}", address.label),
                Trigger::Nan => {
                    edited.push(breakpoint);
                    continue;
                }
            };
            let remove_button = ui.horizontal(|ui| {
                ui.label(tinted(format!("● {name}"), self.theme.bad));
                ui.small_button("Remove")
            });
            ui.horizontal(|ui| self.condition_controls(ui, &name, &mut breakpoint));
            self.breakpoint_warnings(ui, &shown.trace, &breakpoint);
            if !remove_button.inner.clicked() {
                edited.push(breakpoint);
            }
        }

        let mut stops_on_nan = shown.session.has_breakpoint(&Trigger::Nan);
        if ui.checkbox(&mut stops_on_nan, "Stop on NaN").changed() {
            self.queue(Inspect::ToggleBreakpoint(Trigger::Nan));
        }
        if edited.is_empty() {
            ui.weak("Click beside a line to add one, or right-click a cell of memory.");
        }
        if edited != shown.session.breakpoints {
            // The click that ends an edit may toggle a breakpoint. If this list came second, it would undo that.
            self.queue_first(Inspect::Breakpoints(edited));
        }
    }

    fn condition_controls(&mut self, ui: &mut Ui, name: &str, breakpoint: &mut Breakpoint) {
        let field_name = format!("Condition for {name}");
        let width = (ui.available_width() - CONTROLS_WIDTH).max(MIN_CONDITION_WIDTH);
        let field = TextField::new(&field_name, &breakpoint.condition).hint("lane == 5 && sum < 0").width(width);
        if let Some(typed) = self.text_field(ui, field) {
            breakpoint.condition = typed.trim().into();
        }

        let (label, other_rule) = match breakpoint.lanes {
            LaneRule::Any => ("any lane", LaneRule::All),
            LaneRule::All => ("all lanes", LaneRule::Any),
        };
        if ui.button(label).clicked() {
            breakpoint.lanes = other_rule;
        }

        let first_hit = DragValue::new(&mut breakpoint.from_hit).speed(1).range(1..=u32::MAX).prefix("hit ");
        let response = ui.add(first_hit).on_hover_text("Stop from this hit on");
        name_widget(&response, format_args!("First hit for {name}"));
    }

    fn breakpoint_warnings(&self, ui: &mut Ui, trace: &Trace, breakpoint: &Breakpoint) {
        if matches!(breakpoint.trigger, Trigger::Line(_)) && !breakpoint.trigger.has_site_in(trace) {
            ui.label(tinted("No step is on this line, so it never stops.", self.theme.warning));
        }
        if let Err(cause) = breakpoint.checked_condition(trace) {
            ui.label(tinted(format!("The condition is ignored: {cause}"), self.theme.warning));
        }
    }
}
