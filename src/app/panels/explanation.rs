//! The card that says which line wrote a wrong output, and where the run parts from one with the right output.

use egui::Ui;
use lanescope_core::report;
use lanescope_core::trace::{Explanation, Witness};

use super::Panels;
use super::widgets::{DETAIL_TEXT, SMALL_TEXT, bold};
use crate::app::action::{ExplainedRun, Inspect};
use crate::app::shown::Shown;
use crate::app::style::color;

const PART_GAP: f32 = 4.0;

impl Panels<'_> {
    pub(super) fn explanation_card(&mut self, ui: &mut Ui, shown: &Shown, explanation: &Explanation) {
        let trace = &shown.trace;
        self.card(None).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.horizontal_wrapped(|ui| {
                ui.label(bold("wrong output").color(color(self.theme.bad)));
                if explanation.simulated {
                    ui.label(self.caption("(steps simulated)"))
                        .on_hover_text(sentence(report::text::SIMULATED_EXPLANATION));
                }
            });
            let wrong = report::text::mismatch(trace, &trace.verdict.mismatches[explanation.mismatch]);
            ui.label(self.prose(&wrong, DETAIL_TEXT, self.theme.text));
            if let Some(writer) = &explanation.writer {
                self.explained_step(ui, shown, "Line", writer, ExplainedRun::Wrong);
            }

            if let Some(machine) = &explanation.right_run {
                ui.add_space(PART_GAP);
                let mut text = format!("It is right in another run: {machine}.");
                if let Some(headline) = report::text::parting_headline(trace, explanation) {
                    text += &format!(" {}", sentence(&headline));
                }
                ui.label(self.prose(&text, SMALL_TEXT, self.theme.text));
            }
            if let Some(parting) = &explanation.parting {
                if let Some(wrong) = &parting.wrong {
                    self.explained_step(ui, shown, "Wrong run, line", wrong, ExplainedRun::Wrong);
                }
                if let Some(right) = &parting.right {
                    self.explained_step(ui, shown, "Right run, line", right, ExplainedRun::Right);
                }
            }
            for note in &explanation.notes {
                ui.label(self.prose(&sentence(note), SMALL_TEXT, self.theme.text_dim));
            }
        });
    }

    /// A link to the step of a witness. A saved trace cannot be run again, so it links only to its own steps.
    fn explained_step(&mut self, ui: &mut Ui, shown: &Shown, start: &str, witness: &Witness, run: ExplainedRun) {
        let text = format!("{start} {}: {}", witness.line, witness.label);
        let can_visit = |moment: &_| shown.scenario.is_some() || shown.explained_step(run, moment).is_some();
        match witness.moment.filter(can_visit) {
            Some(moment) => {
                if ui.link(self.prose(&text, SMALL_TEXT, self.theme.accent)).clicked() {
                    self.queue(Inspect::Explained(run, moment));
                }
            }
            None => {
                ui.label(self.prose(&text, SMALL_TEXT, self.theme.text_dim));
            }
        }
    }
}

/// Gives a note a capital and a full stop.
fn sentence(note: &str) -> String {
    let mut characters = note.chars();
    let first: String = characters.next().into_iter().flat_map(char::to_uppercase).collect();
    format!("{first}{}.", characters.as_str())
}
