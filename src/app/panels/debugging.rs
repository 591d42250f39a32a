//! The origins of the selected value, and the breakpoints.

use egui::{RichText, Ui};

use super::{Panels, bold, tinted};
use crate::app::action::Inspect;
use crate::app::shown::{Selection, Shown};
use crate::app::tooltip;
use lanescope_core::analysis::Input;
use lanescope_core::debugger::{LaneRule, Trigger};

const LISTED_INPUTS: usize = 6;

impl Panels<'_> {
    pub(super) fn origins(&mut self, ui: &mut Ui, shown: &Shown) {
        let (trace, Some(Selection { spot, origins })) = (&shown.trace, &shown.selection) else { return };
        ui.horizontal(|ui| {
            ui.label(bold("Origins"));
            self.bound(ui, "Walk to origin", false);
            self.button(ui, "Clear", Inspect::Clear);
        });
        ui.label(tinted(tooltip::scalar(trace, *spot, origins.scalar), self.theme.origin).monospace());
        for &(finding, spot) in origins.suspects.iter().take(3) {
            let text = format!(
                "It depends on the {} on line {}",
                trace.findings[finding].kind,
                trace.step(spot.0).site.at.line
            );
            if ui.link(tinted(text, self.severity(trace.findings[finding].severity))).clicked() {
                self.queue(Inspect::Visit(spot));
            }
        }
        let place = |buffer: lanescope_core::scenario::ResourceId, offset| {
            trace.buffers[buffer].layout.spell(&trace.buffers[buffer].name, offset)
        };
        for &input in origins.direct.iter().take(LISTED_INPUTS) {
            let text = match input {
                Input::Value { spot, scalar, steers } => {
                    format!("{} {}", if steers { "steered by" } else { "from" }, tooltip::scalar(trace, spot, scalar))
                }
                Input::Given(buffer, offset) => format!("from the input {}", place(buffer, offset)),
                Input::Unrecorded(buffer, offset, _) => {
                    format!("from {}, written by another workgroup", place(buffer, offset))
                }
                Input::Unwritten => "from shared memory that no step wrote".into(),
            };
            if ui.link(RichText::new(text).size(12.5)).clicked() {
                self.queue(Inspect::Follow(input));
            }
        }
        if origins.direct.len() > LISTED_INPUTS {
            ui.weak(format!("and {} more", origins.direct.len() - LISTED_INPUTS));
        }
        if origins.approximate {
            ui.weak("The trace does not tell which of several values it came from, so all of them are lit.");
        }
        if origins.partial {
            ui.weak("It has more origins than are lit.");
        }
    }

    pub(super) fn breakpoints(&mut self, ui: &mut Ui, shown: &Shown) {
        let (mut all, mut removed) = (self.app.breakpoints().to_vec(), None);
        for (index, breakpoint) in
            all.iter_mut().enumerate().filter(|(_, breakpoint)| breakpoint.trigger != Trigger::Nan)
        {
            let name = match &breakpoint.trigger {
                Trigger::Line(place) => format!("line {}", place.line),
                Trigger::Write(address) => format!("write to {}", address.label),
                Trigger::Nan => continue,
            };
            ui.horizontal(|ui| {
                ui.label(tinted(format!("● {name}"), self.theme.bad));
                if ui.small_button("Remove").clicked() {
                    removed = Some(index);
                }
            });
            ui.horizontal(|ui| {
                let width = (ui.available_width() - 190.0).max(60.0);
                if let Some(typed) = self.field(
                    ui,
                    &format!("Condition for {name}"),
                    &breakpoint.condition,
                    "lane == 5 && sum < 0",
                    width,
                ) {
                    breakpoint.condition = typed.trim().into();
                }
                let (label, other_rule) = match breakpoint.lanes {
                    LaneRule::All => ("all lanes", LaneRule::Any),
                    LaneRule::Any => ("any lane", LaneRule::All),
                };
                if ui.button(label).clicked() {
                    breakpoint.lanes = other_rule;
                }
                let hits =
                    ui.add(egui::DragValue::new(&mut breakpoint.from_hit).speed(1).range(1..=u32::MAX).prefix("hit "));
                ui.ctx().accesskit_node_builder(hits.on_hover_text("Stop from this hit on").id, |node| {
                    node.set_label(format!("First hit for {name}"))
                });
            });
            if matches!(breakpoint.trigger, Trigger::Line(..)) && !breakpoint.trigger.has_site_in(&shown.trace) {
                ui.label(tinted("No step is on this line, so it never stops.", self.theme.warning));
            }
            if let Err(cause) = breakpoint.checked_condition(&shown.trace) {
                ui.label(tinted(format!("The condition is ignored: {cause}"), self.theme.warning));
            }
        }
        removed.into_iter().for_each(|index| _ = all.remove(index));
        let mut on_nan = all.iter().any(|breakpoint| breakpoint.trigger == Trigger::Nan);
        if ui.checkbox(&mut on_nan, "Stop on NaN").changed() {
            all.retain(|breakpoint| breakpoint.trigger != Trigger::Nan);
            all.extend(on_nan.then(|| Trigger::Nan.into()));
        }
        if all.is_empty() {
            ui.weak("Click beside a line to add one, or right-click a cell of memory.");
        }
        if all != self.app.breakpoints() {
            self.queue(Inspect::Breakpoints(all));
        }
    }
}
