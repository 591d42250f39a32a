//! A chip for each wave size, with what the simulator made of the kernel at that size.

use egui::{Ui, vec2};

use super::{Panels, tinted};
use crate::app::action::Inspect;
use crate::app::shown::Shown;
use crate::app::style::color;
use lanescope_core::figure::Color;
use lanescope_core::report;
use lanescope_core::scenario::Outcome;
use lanescope_core::values::lanes::WAVE_SIZES;

const HEIGHT: f32 = 26.0;
const GAP: f32 = 4.0;
/// The width of the widest label. Where a chip would be narrower, they go in two rows.
const MIN_WIDTH: f32 = 44.0;
/// The sign of a run that has no error, and no expectation to meet.
const UNJUDGED: &str = "•";

struct Chip {
    label: String,
    tint: Color,
    about: String,
}

impl Panels<'_> {
    /// Only an expectation that held earns a tick, and only a size that the file claims can earn a cross.
    fn chip(&self, shown: &Shown, size: u32) -> Chip {
        let theme = self.theme;
        let chip = |sign: &str, tint, about: &str| Chip { label: format!("{sign} {size}"), tint, about: about.into() };
        let chip = match shown.sizes.get(&size) {
            None if shown.checking || self.app.jobs.running => chip("…", theme.text_faint, "being simulated"),
            None => chip("?", theme.text_faint, "not checked, since a later run was cancelled or failed"),
            Some(Err(error)) => chip("⚠", theme.warning, &format!("not checked, since {}", error.message())),
            Some(Ok(run)) if !run.trace.is_sound() => chip("✗", theme.bad, &report::text::summary(&run.trace)),
            Some(Ok(run)) if run.trace.verdict.outcome == Outcome::Pass => {
                chip("✓", theme.good, "the output is as expected, with no error, under every schedule tried")
            }
            Some(Ok(_)) => chip(UNJUDGED, theme.text_dim, "no error was found, but nothing is expected of the output"),
        };
        if shown.trace.about.claims(size) {
            return chip;
        }
        let about = format!("the file is not written for it; {}", chip.about);
        Chip { label: format!("({size})"), tint: theme.text_faint, about }
    }

    pub(super) fn size_chips(&mut self, ui: &mut Ui, shown: &Shown) {
        ui.spacing_mut().interact_size.y = HEIGHT;
        let room = ui.available_width() + GAP;
        let fit_one_row = room / WAVE_SIZES.len() as f32 >= MIN_WIDTH + GAP;
        let columns = if fit_one_row { WAVE_SIZES.len() } else { WAVE_SIZES.len() / 2 };
        let width = (room / columns as f32 - GAP).floor();
        for row in WAVE_SIZES.chunks(columns) {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = GAP;
                ui.spacing_mut().button_padding.x = 2.0;
                for &size in row {
                    self.size_chip(ui, shown, size, width);
                }
            });
        }
        self.explain_chips(ui, shown);
    }

    fn size_chip(&mut self, ui: &mut Ui, shown: &Shown, size: u32, width: f32) {
        let Chip { label, tint, about } = self.chip(shown, size);
        let outline = if size == shown.trace.machine.wave_size { self.theme.text_faint } else { Color::CLEAR };
        let label = (egui::Atom::grow(), tinted(label, tint), egui::Atom::grow());
        let button = egui::Button::new(label)
            .gap(0.0)
            .stroke(egui::Stroke::new(1.0, color(outline)))
            .min_size(vec2(width, HEIGHT));
        if let Err(refusal) = shown.check_wave_size(size) {
            ui.add_enabled(false, button).on_disabled_hover_text(format!("{}.", refusal.message()));
        } else if ui.add(button).on_hover_text(format!("Wave {size}: {about}. Click to see that run.")).clicked() {
            self.queue(Inspect::Size(size));
        }
    }

    /// Says under the chips what should not take a tooltip to learn.
    fn explain_chips(&self, ui: &mut Ui, shown: &Shown) {
        let mut causes = Vec::new();
        for (&size, checked) in &shown.sizes {
            if let Err(error) = checked
                && shown.trace.about.claims(size)
                && !causes.contains(&error.message())
            {
                causes.push(error.message());
            }
        }
        for cause in causes {
            ui.label(tinted(format!("⚠ Not checked: {cause}."), self.theme.warning).size(12.0));
        }
        if WAVE_SIZES.iter().any(|&size| self.chip(shown, size).label.starts_with(UNJUDGED)) {
            let legend = format!("{UNJUDGED} No error, but nothing is expected of the output.");
            ui.label(tinted(legend, self.theme.text_dim).size(12.0));
        }
    }
}
