//! The list of findings, cause first. What follows from a finding is folded under it, and the chosen one has links to
//! its steps and advice on how to fix it.

use std::collections::BTreeSet;

use egui::accesskit::Role;
use egui::text::{LayoutJob, TextFormat};
use egui::{CollapsingHeader, CursorIcon, Frame, Label, Margin, Sense, Stroke, Ui, UiBuilder};
use lanescope_core::analysis::{CauseGroup, WrongOutput};
use lanescope_core::base::error::counted;
use lanescope_core::figure::{Color, Font};
use lanescope_core::report;
use lanescope_core::scenario::Outcome;
use lanescope_core::trace::{Finding, Severity, StepLane, Trace};

use super::Panels;
use super::allowances::allowed_findings;
use super::widgets::{DETAIL_TEXT, SMALL_TEXT, bold, describe_widget};
use crate::app::action::Inspect;
use crate::app::pass_marks::sign;
use crate::app::shown::Shown;
use crate::app::style::{color, font};

const CARD_MARGIN: Margin = Margin::symmetric(9, 7);
const CARD_RADIUS: u8 = 6;
/// How far the background of a card goes from that of the panel to that of a button.
const CARD_STRENGTH: f32 = 0.5;
const LINE_GAP: f32 = 4.0;
const GROUP_GAP: f32 = 8.0;
const CONSEQUENCE_INDENT: f32 = 14.0;
/// Code in a sentence is set this much smaller, so that it looks the same size.
const CODE_SHRINK: f32 = 1.0;
const MAX_LISTED_OUTPUTS: usize = 3;
const MAX_LISTED_PASSES: usize = 6;

impl Panels<'_> {
    pub(super) fn findings(&mut self, ui: &mut Ui, shown: &Shown) {
        ui.spacing_mut().item_spacing.y = LINE_GAP;
        ui.spacing_mut().interact_size.y = DETAIL_TEXT;
        ui.spacing_mut().indent = CONSEQUENCE_INDENT;
        if shown.findings.is_empty() {
            let nothing = if allowed_findings(shown).is_empty() { "nothing" } else { "only what is allowed" };
            ui.label(self.caption(format!("The checks found {nothing} at wave {}.", shown.trace.machine.wave_size)));
            ui.add_space(GROUP_GAP);
        }
        for group in &shown.causes {
            self.finding_card(ui, shown, group.cause, None);
            self.consequences(ui, shown, group);
            ui.add_space(GROUP_GAP);
        }

        if let Some(explanation) = shown.explanation.as_ref().filter(|explanation| !explanation.is_empty()) {
            self.explanation_card(ui, shown, explanation);
            ui.add_space(GROUP_GAP);
        }
        let verdict = &shown.trace.verdict;
        if verdict.outcome == Outcome::Fail && shown.causes.iter().all(|group| group.wrong_outputs.is_empty()) {
            let has_errors = shown.findings.iter().any(|finding| finding.severity == Severity::Error);
            let remark = if has_errors { ", which no recorded step ties to a finding" } else { "" };
            let text = format!("The output has {}{remark}.", counted(verdict.wrong, "wrong value"));
            if ui.link(self.prose(&text, SMALL_TEXT, self.theme.accent)).clicked() {
                self.queue(Inspect::Output);
            }
            ui.add_space(GROUP_GAP);
        }
        self.allowances(ui, shown);
        if shown.scenario.is_some() {
            self.section_title(ui, "On other GPUs");
            self.wave_size_chips(ui, shown);
        }
    }

    /// The consequences open by themselves while one of them is the chosen finding.
    fn consequences(&mut self, ui: &mut Ui, shown: &Shown, group: &CauseGroup) {
        let mut parts = Vec::new();
        if !group.consequences.is_empty() {
            parts.push(counted(group.consequences.len(), "finding"));
        }
        if !group.wrong_outputs.is_empty() {
            parts.push("wrong output".into());
        }
        if parts.is_empty() {
            return;
        }
        let has_chosen = group.consequences.iter().any(|consequence| Some(consequence.finding) == shown.chosen_finding);
        let header = CollapsingHeader::new(self.caption(format!("Leads to {}", parts.join(" and "))));
        header.id_salt(group.cause).open(has_chosen.then_some(true)).show(ui, |ui| {
            for consequence in &group.consequences {
                let through = Some(consequence.cause).filter(|&cause| cause != group.cause);
                self.finding_card(ui, shown, consequence.finding, through);
            }
            self.wrong_outputs(ui, &shown.trace, &group.wrong_outputs);
        });
    }

    pub(super) fn card(&self, outline: Option<Color>) -> Frame {
        let fill = color(self.theme.panel.towards(self.theme.control, CARD_STRENGTH));
        let outline = Stroke::new(1.0, outline.map_or(fill, color));
        Frame::new().fill(fill).stroke(outline).corner_radius(CARD_RADIUS).inner_margin(CARD_MARGIN)
    }

    /// `through` is the consequence that this one follows from in turn.
    fn finding_card(&mut self, ui: &mut Ui, shown: &Shown, index: usize, through: Option<usize>) {
        let finding = &shown.findings[index];
        let is_chosen = shown.chosen_finding == Some(index);
        let tint = self.severity_color(finding.severity);

        self.card(is_chosen.then_some(tint)).show(ui, |ui| {
            let heading = ui.scope_builder(UiBuilder::new().sense(Sense::click()), |ui| {
                ui.set_width(ui.available_width());
                ui.style_mut().interaction.selectable_labels = false;
                ui.horizontal_wrapped(|ui| {
                    ui.label(bold(finding.kind.to_string()).color(color(tint)));
                    ui.add(Label::new(self.caption(place(finding))).extend());
                });
                ui.label(self.prose(&finding.headline, DETAIL_TEXT, self.theme.text));
                if let Some(inputs) = report::text::made_up_inputs(finding) {
                    let text = format!("It rests on made-up inputs: {inputs}.");
                    ui.label(self.prose(&text, SMALL_TEXT, self.theme.text_dim));
                }
                if let Some(rule) = finding.denied_by() {
                    let text = format!("It is a warning, which {rule} makes an error.");
                    ui.label(self.prose(&text, SMALL_TEXT, self.theme.text_dim));
                }
                if let Some(cause) = through.map(|cause| &shown.findings[cause]) {
                    ui.label(self.caption(format!("It follows from the {}, {}.", cause.kind, place(cause))));
                }
            });
            describe_widget(&heading.response, Role::Button, title(finding));
            if heading.response.on_hover_cursor(CursorIcon::PointingHand).clicked() {
                self.queue(Inspect::Finding(index));
            }
            if is_chosen {
                self.finding_details(ui, shown, index);
            }
        });
    }

    fn finding_details(&mut self, ui: &mut Ui, shown: &Shown, index: usize) {
        let finding = &shown.findings[index];
        for witness in &finding.witnesses {
            let text = format!("Line {}: {}", witness.line, witness.label);
            // The moments of a simulated finding are those of another run.
            if let Some(moment) = witness.moment.filter(|_| !finding.simulated)
                && let Some(step) = shown.trace.find_step(&moment)
            {
                if ui.link(self.prose(&text, SMALL_TEXT, self.theme.accent)).clicked() {
                    self.queue(Inspect::Visit(StepLane { step, lane: moment.lanes.lowest().unwrap_or_default() }));
                }
            } else {
                ui.label(self.prose(&text, SMALL_TEXT, self.theme.text_dim));
            }
        }
        if let Some(repeats) = report::text::repeats(finding) {
            ui.label(self.caption(format!("It was {repeats}.")));
        }
        if let Some(passes) = list_of_passes(finding) {
            ui.label(self.caption(format!("It happened in {passes}. This describes the first time.")));
        }
        for (heading, text) in [("Why it matters", &finding.why), ("Fix", &finding.fix)] {
            ui.add_space(LINE_GAP);
            self.section_title(ui, heading);
            ui.label(self.prose(text, SMALL_TEXT, self.theme.text));
        }
    }

    /// Links to the stores of the first wrong values that were traced back to a finding.
    fn wrong_outputs(&mut self, ui: &mut Ui, trace: &Trace, outputs: &[WrongOutput]) {
        for output in outputs.iter().take(MAX_LISTED_OUTPUTS) {
            let wrong = &trace.verdict.mismatches[output.mismatch];
            let buffer = &trace.resources[wrong.resource];
            let name = buffer.layout.scalar_name(&buffer.name, wrong.offset);
            let text = format!("`{name}` is {}, not {}", wrong.actual, wrong.expected);
            if ui.link(self.prose(&text, SMALL_TEXT, self.theme.accent)).clicked() {
                self.queue(Inspect::Follow(output.writer));
            }
        }
        if !outputs.is_empty() && trace.verdict.wrong > outputs.len().min(MAX_LISTED_OUTPUTS) {
            let wrong = trace.verdict.wrong;
            let share =
                if outputs.len() == wrong { "all".into() } else { format!("at least {} of the", outputs.len()) };
            let text = format!("It reaches {share} {wrong} wrong values.");
            ui.label(self.caption(text));
        }
    }

    /// A sentence in which what is quoted in backticks, as messages do it for the terminal, is set as code.
    pub fn prose(&self, text: &str, size: f32, tint: Color) -> LayoutJob {
        let mut job = LayoutJob::default();
        for (index, part) in text.split('`').enumerate() {
            let font_id = if index % 2 == 1 { font(Font::Mono, size - CODE_SHRINK) } else { font(Font::Sans, size) };
            job.append(
                part,
                0.0,
                TextFormat { valign: egui::Align::Center, ..TextFormat::simple(font_id, color(tint)) },
            );
        }
        job
    }
}

/// What a screen reader calls a finding, such as "✗ data-race, lines 12 and 14 (simulated)".
fn title(finding: &Finding) -> String {
    format!("{} {}, {}", sign(finding.severity), finding.kind, place(finding))
}

/// For example, "passes 2, 5 and 9". A finding that happened in only one pass has no such list.
fn list_of_passes(finding: &Finding) -> Option<String> {
    if finding.passes.len() < 2 {
        return None;
    }
    let mut passes: Vec<String> = finding.passes.keys().take(MAX_LISTED_PASSES).map(ToString::to_string).collect();
    let last = match finding.passes.len() - passes.len() {
        0 => passes.pop()?,
        more => format!("{more} more"),
    };
    Some(format!("passes {} and {last}", passes.join(", ")))
}

/// For example, "lines 12 and 14 (simulated)".
fn place(finding: &Finding) -> String {
    let lines: BTreeSet<u32> = finding.witnesses.iter().map(|witness| witness.line).collect();
    let lines: Vec<String> = lines.iter().map(u32::to_string).collect();
    let place = match lines.as_slice() {
        [] => "in the whole run".into(),
        [line] => format!("line {line}"),
        _ => format!("lines {}", lines.join(" and ")),
    };
    if finding.simulated { format!("{place} (simulated)") } else { place }
}
