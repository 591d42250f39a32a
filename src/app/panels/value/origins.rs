//! The origins of the selected value: links to what it was computed from, and the inputs that reach it.

use egui::{RichText, Ui};
use lanescope_core::analysis::{Blame, BufferOffset, Input};
use lanescope_core::base::error::counted;
use lanescope_core::figure::flow::statement_label;
use lanescope_core::figure::tooltip;
use lanescope_core::kernel::{Role, SiteKind};
use lanescope_core::trace::{Base, StepLane, Trace};

use super::{SECTION_GAP, ValueLink};
use crate::app::action::Inspect;
use crate::app::keys::Command;
use crate::app::panels::Panels;
use crate::app::panels::widgets::tinted;
use crate::app::shown::Selection;

const MAX_LISTED_SUSPECTS: usize = 3;
const MAX_LISTED_INPUTS: usize = 6;
const MAX_LISTED_RANGES: usize = 8;
const NO_SOURCE_LANE: &str = "A lane that is inactive or does not exist, so the value is undefined.";

impl Panels<'_> {
    pub(super) fn origins(&mut self, ui: &mut Ui, trace: &Trace, selection: &Selection) {
        let origins = &selection.origins;
        for &Blame { finding, spot } in origins.suspects.iter().take(MAX_LISTED_SUSPECTS) {
            let finding = &trace.findings[finding];
            let text = format!("It depends on the {} on line {}", finding.kind, trace.step(spot.step).site.at.line);
            if ui.link(tinted(text, self.severity_color(finding.severity))).clicked() {
                self.queue(Inspect::Visit(spot));
            }
        }

        let (steering, data): (Vec<Input>, Vec<Input>) = origins.direct.iter().partition(|input| input.steers());
        ui.add_space(SECTION_GAP);
        self.section_title(ui, "Comes from");
        self.input_links(ui, trace, selection.spot, &data);
        if data.is_empty() {
            let step = trace.step(selection.spot.step);
            let has_no_source = step.shuffle().is_some() && step.source_lane(selection.spot.lane).is_none();
            let text = if has_no_source { NO_SOURCE_LANE } else { "Constants and built-ins alone." };
            ui.label(self.caption(text));
        }
        if !steering.is_empty() {
            ui.add_space(SECTION_GAP);
            self.section_title(ui, "Steered by").on_hover_text("The indices and branches that chose the data");
            self.input_links(ui, trace, selection.spot, &steering);
        }
        self.reaching_inputs(ui, selection);

        if origins.approximate {
            ui.label(self.caption("The trace does not tell which of several values it came from, so all are lit."));
        }
        if origins.partial {
            ui.label(self.caption("It has more origins than are lit and listed."));
        }
        ui.add_space(SECTION_GAP / 2.0);
        ui.horizontal(|ui| {
            self.command_button(ui, Command::WalkToOrigin);
            self.button(ui, "Clear", Inspect::Clear);
        });
    }

    fn input_links(&mut self, ui: &mut Ui, trace: &Trace, selected: StepLane, inputs: &[Input]) {
        for &input in inputs.iter().take(MAX_LISTED_INPUTS) {
            self.value_link(ui, ValueLink::to_input(trace, selected, input), Inspect::Follow(input));
        }
        self.count_the_rest(ui, inputs.len(), MAX_LISTED_INPUTS);
    }

    fn reaching_inputs(&self, ui: &mut Ui, selection: &Selection) {
        if selection.inputs.is_empty() {
            return;
        }
        ui.add_space(SECTION_GAP);
        self.section_title(ui, "Inputs that reach it");
        for range in selection.inputs.iter().take(MAX_LISTED_RANGES) {
            let response = ui.label(RichText::new(format!("{} {}", range.name, range.indices)).monospace());
            if range.count > 0 {
                response.on_hover_text(counted(range.count, "element"));
            }
        }
        self.count_the_rest(ui, selection.inputs.len(), MAX_LISTED_RANGES);
    }
}

impl ValueLink {
    fn to_input(trace: &Trace, selected: StepLane, input: Input) -> Self {
        match input {
            Input::Value { spot, scalar, steers } => {
                let value = test_text(trace, spot).unwrap_or_else(|| tooltip::scalar_text(trace, spot, scalar));
                let relation = if steers { "steered by" } else { "from" };
                let line = trace.step(spot.step).site.at.line;
                let description = format!("{relation} {value} in lane {}, line {line}", spot.lane);
                Self { value, place: relative_place(trace, spot, selected), description }
            }
            Input::Given(at) | Input::Set { at, .. } => {
                let value = buffer_value(trace, at, input);
                Self { description: format!("from the input {value}"), value, place: "input".into() }
            }
            Input::Unrecorded { at, .. } => {
                let value = buffer_value(trace, at, input);
                let description = format!("from {value}, written by another workgroup");
                Self { value, place: "not recorded".into(), description }
            }
            Input::Unwritten => Self {
                value: "shared memory".into(),
                place: "never written".into(),
                description: "from shared memory that no step wrote".into(),
            },
        }
    }
}

/// The result of a branch's test, and then that test, which may be long: `true: if lane >= d`.
fn test_text(trace: &Trace, spot: StepLane) -> Option<String> {
    let step = trace.step(spot.step);
    if !matches!(step.site.kind, SiteKind::Branch) {
        return None;
    }
    let result = step.values(Role::Value, spot.lane).first()?.text(Base::Decimal);
    Some(format!("{result}: {}", statement_label(trace, &step)))
}

/// The line of a value, after the largest thing in which its thread differs from that of the selected value.
fn relative_place(trace: &Trace, spot: StepLane, selected: StepLane) -> String {
    let step = trace.step(spot.step);
    let wave = step.wave;
    let own_wave = trace.step(selected.step).wave;
    let line = step.site.at.line;
    if wave.pass != own_wave.pass {
        format!("pass {}, line {line}", wave.pass.index())
    } else if wave.workgroup != own_wave.workgroup {
        format!("workgroup {}, line {line}", trace.passes[wave.pass].workgroup_name(wave.workgroup))
    } else if wave.number != own_wave.number {
        format!("wave {}, line {line}", wave.number)
    } else if spot.lane != selected.lane {
        format!("lane {}, line {line}", spot.lane)
    } else {
        format!("line {line}")
    }
}

/// An input that is in a buffer, such as `pairs[3].key = 14`.
fn buffer_value(trace: &Trace, at: BufferOffset, input: Input) -> String {
    let buffer = &trace.resources[at.buffer];
    let name = buffer.layout.scalar_name(&buffer.name, at.offset);
    match input.readings(trace).first() {
        Some(reading) => format!("{name} = {}", reading.text(Base::Decimal)),
        None => name,
    }
}
