//! A small button, or chip, for each wave size. It shows how the kernel did in the simulator at that size.

use egui::{Atom, Button, Stroke, Ui, vec2};
use lanescope_core::base::error::Error;
use lanescope_core::figure::{Color, Theme};
use lanescope_core::report;
use lanescope_core::scenario::Outcome;
use lanescope_core::trace::Trace;
use lanescope_core::values::lanes::WAVE_SIZES;

use super::Panels;
use super::widgets::{SMALL_TEXT, tinted};
use crate::app::action::Inspect;
use crate::app::shown::Shown;
use crate::app::style::color;

const HEIGHT: f32 = 26.0;
const GAP: f32 = 3.0;
/// The width of the widest label. If the chips would be narrower than this, they go in two rows.
const MIN_WIDTH: f32 = 39.0;
const LABEL_TEXT: f32 = 11.5;
const NOTHING_EXPECTED_SIGN: &str = "•";

/// What is known of the run at one wave size.
enum Status<'s> {
    Running,
    /// The check was stopped before it got to this size.
    Abandoned,
    CouldNotRun(&'s Error),
    Failed(&'s Trace),
    /// There was no error, and the output was as expected.
    Passed,
    /// There was no error, but the scenario does not say what the output should be.
    NothingExpected,
}

impl Status<'_> {
    fn sign(&self) -> &'static str {
        match self {
            Self::Running => "…",
            Self::Abandoned => "?",
            Self::CouldNotRun(_) => "⚠",
            Self::Failed(_) => "✗",
            Self::Passed => "✓",
            Self::NothingExpected => NOTHING_EXPECTED_SIGN,
        }
    }

    fn tint(&self, theme: &Theme) -> Color {
        match self {
            Self::Running | Self::Abandoned => theme.text_faint,
            Self::CouldNotRun(_) => theme.warning,
            Self::Failed(_) => theme.bad,
            Self::Passed => theme.good,
            Self::NothingExpected => theme.text_dim,
        }
    }

    fn explanation(&self) -> String {
        match self {
            Self::Running => "being simulated".into(),
            Self::Abandoned => "not checked, since a later run was cancelled or failed".into(),
            Self::CouldNotRun(error) => format!("not checked, since {}", error.message()),
            Self::Failed(trace) => report::text::summary(trace),
            Self::Passed => "the output is as expected, with no error, under every schedule tried".into(),
            Self::NothingExpected => "no error was found, but nothing is expected of the output".into(),
        }
    }
}

impl Panels<'_> {
    pub(super) fn wave_size_chips(&mut self, ui: &mut Ui, shown: &Shown) {
        ui.spacing_mut().interact_size.y = HEIGHT;
        let row_width = ui.available_width() + GAP;
        let fit_in_one_row = row_width / WAVE_SIZES.len() as f32 >= MIN_WIDTH + GAP;
        let columns = if fit_in_one_row { WAVE_SIZES.len() } else { WAVE_SIZES.len() / 2 };
        let width = (row_width / columns as f32 - GAP).floor();
        for row in WAVE_SIZES.chunks(columns) {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = GAP;
                ui.spacing_mut().button_padding.x = 1.0;
                for &size in row {
                    self.chip(ui, shown, size, width);
                }
            });
        }
        self.explain_chips(ui, shown);
    }

    fn status_at<'s>(&self, shown: &'s Shown, size: u32) -> Status<'s> {
        match shown.sizes.get(&size) {
            None if shown.checking || self.app.jobs.running => Status::Running,
            None => Status::Abandoned,
            Some(Err(error)) => Status::CouldNotRun(error),
            Some(Ok(run)) if !run.trace.passed() => Status::Failed(&run.trace),
            Some(Ok(run)) if run.trace.verdict.outcome == Outcome::Pass => Status::Passed,
            Some(Ok(_)) => Status::NothingExpected,
        }
    }

    fn chip(&mut self, ui: &mut Ui, shown: &Shown, size: u32, width: f32) {
        let status = self.status_at(shown, size);
        let mut label = format!("{} {size}", status.sign());
        let mut tint = status.tint(self.theme);
        let mut explanation = status.explanation();
        if !shown.trace.about.is_written_for(size) {
            // A failure at such a size is no fault of the kernel's, so the chip gets no sign.
            label = format!("({size})");
            tint = self.theme.text_faint;
            explanation = format!("the file is not written for it; {explanation}");
        }

        let outline = if size == shown.trace.machine.wave_size { tint } else { Color::CLEAR };
        let button = Button::new((Atom::grow(), tinted(label, tint).size(LABEL_TEXT), Atom::grow()))
            .gap(0.0)
            .fill(self.tinted_fill(tint))
            .stroke(Stroke::new(1.0, color(outline)))
            .min_size(vec2(width, HEIGHT));
        if let Err(error) = shown.check_wave_size(size) {
            ui.add_enabled(false, button).on_disabled_hover_text(format!("{}.", error.message()));
        } else if ui.add(button).on_hover_text(format!("Wave {size}: {explanation}. Click to see that run.")).clicked()
        {
            self.queue(Inspect::Size(size));
        }
    }

    /// Explains under the chips the two signs that could be taken for a pass, so that nobody needs their tooltips.
    fn explain_chips(&self, ui: &mut Ui, shown: &Shown) {
        let mut causes = Vec::new();
        let mut nothing_expected = false;
        for size in WAVE_SIZES.into_iter().filter(|&size| shown.trace.about.is_written_for(size)) {
            match self.status_at(shown, size) {
                Status::CouldNotRun(error) if !causes.contains(&error.message()) => causes.push(error.message()),
                Status::NothingExpected => nothing_expected = true,
                _ => {}
            }
        }
        for cause in causes {
            ui.label(tinted(format!("⚠ Not checked: {cause}."), self.theme.warning).size(SMALL_TEXT));
        }
        if nothing_expected {
            ui.label(self.caption(format!("{NOTHING_EXPECTED_SIGN} No error, but nothing is expected of the output.")));
        }
    }
}
