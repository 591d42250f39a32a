//! The origins of the selected value: what it was computed from, as links that lead there.

use egui::Ui;
use lanescope_core::analysis::{Blame, BufferOffset, Input};
use lanescope_core::trace::Trace;

use super::Panels;
use super::widgets::{bold, link, tinted};
use crate::app::action::Inspect;
use crate::app::keys::Command;
use crate::app::shown::{Selection, Shown};
use crate::app::tooltip;

const MAX_LISTED_SUSPECTS: usize = 3;
const MAX_LISTED_INPUTS: usize = 6;

impl Panels<'_> {
    pub(super) fn origins(&mut self, ui: &mut Ui, shown: &Shown) {
        let Some(Selection { spot, origins }) = &shown.selection else { return };
        let trace = &shown.trace;
        ui.horizontal(|ui| {
            ui.label(bold("Origins"));
            self.command_button(ui, Command::WalkToOrigin);
            self.button(ui, "Clear", Inspect::Clear);
        });
        ui.label(tinted(tooltip::scalar_summary(trace, *spot, origins.scalar), self.theme.origin).monospace());

        for &Blame { finding, spot } in origins.suspects.iter().take(MAX_LISTED_SUSPECTS) {
            let finding = &trace.findings[finding];
            let text = format!("It depends on the {} on line {}", finding.kind, trace.step(spot.step).site.at.line);
            if ui.link(tinted(text, self.severity_color(finding.severity))).clicked() {
                self.queue(Inspect::Visit(spot));
            }
        }
        for &input in origins.direct.iter().take(MAX_LISTED_INPUTS) {
            if link(ui, describe_input(trace, input)).clicked() {
                self.queue(Inspect::Follow(input));
            }
        }

        if origins.direct.len() > MAX_LISTED_INPUTS {
            ui.weak(format!("and {} more", origins.direct.len() - MAX_LISTED_INPUTS));
        }
        if origins.approximate {
            ui.weak("The trace does not tell which of several values it came from, so all of them are lit.");
        }
        if origins.partial {
            ui.weak("It has more origins than are lit.");
        }
        ui.separator();
    }
}

fn describe_input(trace: &Trace, input: Input) -> String {
    match input {
        Input::Value { spot, scalar, steers } => {
            let relation = if steers { "steered by" } else { "from" };
            format!("{relation} {}", tooltip::scalar_summary(trace, spot, scalar))
        }
        Input::Given(at) => format!("from the input {}", scalar_name(trace, at)),
        Input::Unrecorded { at, .. } => {
            format!("from {}, written by another workgroup", scalar_name(trace, at))
        }
        Input::Unwritten => "from shared memory that no step wrote".into(),
    }
}

/// The scalar at a byte offset of a buffer as source code, such as `pairs[3].key`.
fn scalar_name(trace: &Trace, at: BufferOffset) -> String {
    let buffer = &trace.resources[at.buffer];
    buffer.layout.scalar_name(&buffer.name, at.offset)
}
