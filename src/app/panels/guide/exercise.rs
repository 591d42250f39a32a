//! The card of an exercise: its task, the hints so far, and how the learner's kernel does.

use egui::Ui;
use lanescope_core::base::error::counted;

use super::text_area;
use crate::app::action::{Learn, Show};
use crate::app::course::{Attempt, OpenExercise};
use crate::app::panels::Panels;
use crate::lessons;

/// The verdict keeps the height of two lines, so that the source does not move while it is typed in.
const VERDICT_HEIGHT: f32 = 34.0;

impl Panels<'_> {
    pub(super) fn exercise(&mut self, ui: &mut Ui, open: &OpenExercise, remarks: &[&String], max_height: f32) {
        let exercise = &open.exercise;
        text_area(ui, "exercise", max_height, |ui| {
            ui.label(self.paragraph(&exercise.task, self.theme.text));
            for (index, hint) in exercise.hints.iter().take(open.hints_shown).enumerate() {
                let label = ui.label(self.paragraph(&format!("Hint {}: {hint}", index + 1), self.theme.warning));
                if index + 1 == open.hints_shown && self.state.guide.hints_seen != open.hints_shown {
                    label.scroll_to_me(None);
                }
            }
            self.state.guide.hints_seen = open.hints_shown;
            self.run_remarks(ui, remarks);
        });
        ui.scope(|ui| {
            ui.set_min_height(VERDICT_HEIGHT);
            self.exercise_verdict(ui, open);
        });
        ui.horizontal_wrapped(|ui| self.exercise_buttons(ui, open));
    }

    fn exercise_verdict(&self, ui: &mut Ui, open: &OpenExercise) {
        let theme = self.theme;
        let (text, tint) = match &open.verdict {
            _ if self.app.error.is_some() => {
                ("✗ It does not run. The message over the view says why.".into(), theme.bad)
            }
            None => ("Checking…".into(), theme.text_dim),
            Some(Ok(Attempt::Solved { runs, inputs })) => {
                (format!("✓ Solved. All {runs} runs pass, on {}.", counted(*inputs, "input")), theme.good)
            }
            Some(Ok(Attempt::Failed(failure))) => (format!("✗ Not yet. {}", failure.summary), theme.bad),
            Some(Err(error)) => (format!("⚠ Not checked: {}.", error.message()), theme.warning),
        };
        ui.label(self.paragraph(&text, tint));
    }

    fn exercise_buttons(&mut self, ui: &mut Ui, open: &OpenExercise) {
        let is_solved = matches!(open.verdict, Some(Ok(Attempt::Solved { .. })));
        if is_solved {
            self.onward_button(ui);
        } else {
            if !self.app.editing && ui.add(self.main_button("Edit the kernel")).clicked() {
                self.queue(Show::Source(open.exercise.shader.name()));
                self.queue(Show::Editing(true));
                self.state.source.wants_todo = true;
            }
            let has_failure = matches!(open.verdict, Some(Ok(Attempt::Failed(_))));
            let show = ui.add_enabled(has_failure, self.side_button("First wrong lane"));
            if show.on_hover_text("Repeat the run that failed, and go to where it went wrong").clicked() {
                self.queue(Learn::ShowFailure);
            }
            let left = open.exercise.hints.len().saturating_sub(open.hints_shown);
            if left > 0 && ui.add(self.side_button("Hint")).on_hover_text(format!("{left} left")).clicked() {
                self.queue(Learn::Hint);
            }
        }
        if open.exercise.solution.is_some() && ui.add(self.side_button("Solution…")).clicked() {
            self.queue(Learn::ShowSolution);
        }
        if !is_solved
            && lessons::name_of(&self.app.document.opened).is_some()
            && ui.link(self.caption("Skip")).clicked()
        {
            self.queue(Learn::Next);
        }
    }
}
