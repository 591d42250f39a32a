//! The list of findings. The chosen one is unfolded, with links to its steps and advice on how to fix it.

use egui::{Button, RichText, Ui, vec2};
use lanescope_core::report;
use lanescope_core::trace::{Finding, Severity, StepLane};

use super::Panels;
use super::widgets::{DETAIL_TEXT, bold, link, tinted};
use crate::app::action::Inspect;
use crate::app::shown::Shown;

impl Panels<'_> {
    pub(super) fn findings(&mut self, ui: &mut Ui, shown: &Shown) {
        ui.horizontal(|ui| {
            ui.label(bold("Findings"));
            if shown.findings.is_empty() {
                ui.weak("None at this wave size.");
            }
        });
        if shown.scenario.is_some() {
            self.wave_size_chips(ui, shown);
        }
        for (index, finding) in shown.findings.iter().enumerate() {
            let is_chosen = shown.chosen_finding == Some(index);
            let button = Button::new(tinted(title(finding), self.severity_color(finding.severity)))
                .selected(is_chosen)
                .truncate()
                .min_size(vec2(ui.available_width(), 0.0));
            if ui.add(button).on_hover_text(&finding.message).clicked() {
                self.queue(Inspect::Finding(index));
            }
            if is_chosen {
                self.finding_details(ui, shown, index);
            }
        }
    }

    fn finding_details(&mut self, ui: &mut Ui, shown: &Shown, index: usize) {
        let finding = &shown.findings[index];
        ui.label(RichText::new(without_backticks(&finding.message)).size(DETAIL_TEXT));

        // There is a moment for each witness whose step was recorded, in the same order.
        let witnesses = finding.witnesses.iter();
        let recorded =
            witnesses.filter(|witness| witness.moment.is_some_and(|at| shown.trace.find_step(&at).is_some()));
        for (witness, moment) in recorded.zip(shown.moments_of(index)) {
            if link(ui, format!("Line {}: {}", witness.line, without_backticks(&witness.label))).clicked() {
                let lane = moment.lanes.lowest().unwrap_or_default();
                self.queue(Inspect::Visit(StepLane { step: moment.step, lane }));
            }
        }

        let mut advice = format!("{} {}", finding.why, finding.fix);
        if let Some(repeats) = report::text::repeats(finding) {
            advice += &format!(" It was {repeats}.");
        }
        ui.label(self.dim(advice).size(DETAIL_TEXT));
    }
}

/// For example, "✗ data-race, lines 12 and 14 (simulated)".
fn title(finding: &Finding) -> String {
    let sign = match finding.severity {
        Severity::Error => "✗",
        Severity::Warning => "⚠",
    };
    let mut title = format!("{sign} {}", finding.kind);

    let mut lines: Vec<String> = finding.witnesses.iter().map(|witness| witness.line.to_string()).collect();
    lines.dedup();
    match lines.as_slice() {
        [] => {}
        [line] => title += &format!(", line {line}"),
        _ => title += &format!(", lines {}", lines.join(" and ")),
    }
    if finding.simulated {
        title += " (simulated)";
    }
    title
}

/// Messages quote code in backticks, for the terminal.
fn without_backticks(text: &str) -> String {
    text.replace('`', "")
}
