//! The note on the current line, the findings, and the chips of the wave sizes.

use egui::{RichText, Ui, vec2};

use super::{Panels, bold, tinted};
use crate::app::action::Inspect;
use crate::app::shown::Shown;
use lanescope_core::figure::Color;
use lanescope_core::report;
use lanescope_core::trace::{Finding, Severity};

impl Panels<'_> {
    pub(super) fn severity(&self, severity: Severity) -> Color {
        if severity == Severity::Error { self.theme.bad } else { self.theme.warning }
    }

    pub(super) fn guide(&mut self, ui: &mut Ui, shown: &Shown) {
        let (about, dim) = (&shown.trace.about, self.theme.text_dim);
        // A note stays until the next one's line is reached.
        let note_at = |&index| {
            let step = shown.trace.step(index);
            about
                .guide
                .notes
                .iter()
                .find(|note| note.lines.contains(&step.site.at.line) && note.file == step.file().name)
        };
        let note = shown
            .session
            .track()
            .get(..=shown.session.position())
            .unwrap_or_default()
            .iter()
            .rev()
            .take(40)
            .find_map(note_at);
        let (title, text) = note.map_or((&about.title, &about.guide.about), |note| (&note.title, &note.text));
        if !text.is_empty() {
            ui.label(bold(title));
            ui.label(tinted(text, dim));
        }
        if !about.guide.exercise.is_empty() {
            egui::CollapsingHeader::new("Something to try")
                .show_unindented(ui, |ui| ui.label(tinted(&about.guide.exercise, dim)));
        }
        // The first reason for a rewritten kernel has a banner.
        let in_banner = shown.trace.stand_in_reasons().first();
        let remarks: Vec<&String> = about.remarks.iter().filter(|remark| Some(*remark) != in_banner).collect();
        for remark in &remarks {
            ui.label(tinted(format!("Note: {remark}."), dim).size(12.0));
        }
        if !text.is_empty() || !remarks.is_empty() {
            ui.separator();
        }
    }

    fn finding(&mut self, ui: &mut Ui, shown: &Shown, index: usize, finding: &Finding) {
        let (chosen, mut lines) = (
            shown.chosen_finding == Some(index),
            finding.witnesses.iter().map(|witness| witness.line.to_string()).collect::<Vec<_>>(),
        );
        lines.dedup();
        let place = if lines.is_empty() {
            String::new()
        } else {
            format!(", {} {}", if lines.len() > 1 { "lines" } else { "line" }, lines.join(" and "))
        };
        let title = format!(
            "{} {}{place}{}",
            if finding.severity == Severity::Error { "✗" } else { "⚠" },
            finding.kind,
            if finding.simulated { " (simulated)" } else { "" }
        );
        let button = egui::Button::new(tinted(title, self.severity(finding.severity)))
            .selected(chosen)
            .truncate()
            .min_size(vec2(ui.available_width(), 0.0));
        if ui.add(button).on_hover_text(&finding.message).clicked() {
            self.queue(Inspect::Finding(index));
        }
        if !chosen {
            return;
        }
        ui.label(RichText::new(finding.message.replace('`', "")).size(12.5));
        for (witness, &crate::app::shown::RecordedMoment { step, lanes, .. }) in finding
            .witnesses
            .iter()
            .filter(|witness| witness.moment.is_some_and(|moment| shown.trace.find(&moment).is_some()))
            .zip(shown.moments_of(index))
        {
            if ui
                .link(RichText::new(format!("Line {}: {}", witness.line, witness.label.replace('`', ""))).size(12.5))
                .clicked()
            {
                self.queue(Inspect::Visit((step, lanes.lowest().unwrap_or_default())));
            }
        }
        let more = [
            Some(finding.why.clone()),
            Some(finding.mend.clone()),
            report::text::repeats(finding).map(|repeats| format!("It was {repeats}.")),
        ];
        ui.label(tinted(more.into_iter().flatten().collect::<Vec<_>>().join(" "), self.theme.text_dim).size(12.5));
    }

    pub(super) fn findings(&mut self, ui: &mut Ui, shown: &Shown) {
        ui.horizontal(|ui| {
            ui.label(bold("Findings"));
            if shown.findings.is_empty() {
                ui.weak("None at this wave size.");
            }
        });
        if shown.scenario.is_some() {
            self.size_chips(ui, shown);
        }
        shown.findings.iter().enumerate().for_each(|(index, finding)| self.finding(ui, shown, index, finding));
    }
}
