//! The list of breakpoints, with their conditions.

use egui::{DragValue, Label, Ui};
use lanescope_core::debugger::{Breakpoint, LaneRule, Trigger};
use lanescope_core::trace::Trace;

use super::Panels;
use super::watches::remove_button;
use super::widgets::{SMALL_TEXT, TextField, align_left, align_right, file_name, name_widget, tinted};
use crate::app::action::Inspect;
use crate::app::shown::Shown;

const ENTRY_GAP: f32 = 4.0;

impl Panels<'_> {
    /// The controls edit a copy of the list, which is queued if it ends up different.
    pub(super) fn breakpoints(&mut self, ui: &mut Ui, shown: &Shown) {
        let mut edited = Vec::new();
        for mut breakpoint in shown.session.breakpoints.iter().cloned() {
            let name = match &breakpoint.trigger {
                Trigger::Line(place) if place.file != shown.trace.main_file().name => {
                    format!("line {} of {}", place.line, file_name(&place.file))
                }
                Trigger::Line(place) => format!("line {}", place.line),
                Trigger::Write(address) => format!("write to {}", address.label),
                Trigger::Nan => {
                    edited.push(breakpoint);
                    continue;
                }
            };
            let is_removed = ui.horizontal(|ui| self.breakpoint_title(ui, &name)).inner;
            self.condition_controls(ui, &name, &mut breakpoint);
            self.breakpoint_warnings(ui, &shown.trace, &breakpoint);
            ui.add_space(ENTRY_GAP);
            if !is_removed {
                edited.push(breakpoint);
            }
        }

        let mut stops_on_nan = shown.session.has_breakpoint(&Trigger::Nan);
        if ui.checkbox(&mut stops_on_nan, "Stop on NaN").changed() {
            self.queue(Inspect::ToggleBreakpoint(Trigger::Nan));
        }
        if edited.is_empty() {
            ui.label(self.caption("Click beside a line to add one, or right-click a cell of memory."));
        }
        if edited != shown.session.breakpoints {
            // The click that ends an edit may toggle a breakpoint. If this list came second, it would undo that.
            self.queue_first(Inspect::Breakpoints(edited));
        }
    }

    /// Returns whether the user removes the breakpoint.
    fn breakpoint_title(&self, ui: &mut Ui, name: &str) -> bool {
        align_right(ui, |ui| {
            let remove = remove_button(ui, &format!("Remove the breakpoint: {name}"));
            align_left(ui, |ui| {
                ui.label(tinted("●", self.theme.bad));
                ui.add(Label::new(name).truncate());
            });
            remove.clicked()
        })
    }

    fn condition_controls(&mut self, ui: &mut Ui, name: &str, breakpoint: &mut Breakpoint) {
        let field_name = format!("Condition for {name}");
        let field = TextField::new(&field_name, &breakpoint.condition)
            .hint("condition, such as lane == 5")
            .width(f32::INFINITY);
        if let Some(typed) = self.text_field(ui, field) {
            breakpoint.condition = typed.trim().into();
        }
        ui.horizontal(|ui| self.hit_controls(ui, name, breakpoint));
    }

    fn hit_controls(&self, ui: &mut Ui, name: &str, breakpoint: &mut Breakpoint) {
        ui.label(self.caption("in"));
        let (label, other_rule) = match breakpoint.lanes {
            LaneRule::Any => ("any lane", LaneRule::All),
            LaneRule::All => ("all lanes", LaneRule::Any),
        };
        if ui.button(label).clicked() {
            breakpoint.lanes = other_rule;
        }

        ui.label(self.caption("from"));
        let first_hit = DragValue::new(&mut breakpoint.from_hit).speed(1).range(1..=u32::MAX).prefix("hit ");
        let response = ui.add(first_hit).on_hover_text("Stop from this hit on");
        name_widget(&response, format_args!("First hit for {name}"));
    }

    fn breakpoint_warnings(&self, ui: &mut Ui, trace: &Trace, breakpoint: &Breakpoint) {
        if matches!(breakpoint.trigger, Trigger::Line(_)) && !breakpoint.trigger.has_site_in(trace) {
            ui.label(self.prose("No step is on this line, so it never stops.", SMALL_TEXT, self.theme.warning));
        }
        if let Err(cause) = breakpoint.checked_condition(trace) {
            ui.label(self.prose(&format!("The condition is ignored: {cause}"), SMALL_TEXT, self.theme.warning));
        }
    }
}
