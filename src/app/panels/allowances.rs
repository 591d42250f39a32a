//! The end of the list of findings: those that are allowed, and the allowances that have no effect.

use egui::{CollapsingHeader, Ui};
use lanescope_core::base::error::counted;
use lanescope_core::base::source_file::without_folders;
use lanescope_core::report;
use lanescope_core::trace::{EngineKind, Finding, Trace, unused_allowances};
use lanescope_core::values::lanes::WAVE_SIZES;

use super::Panels;
use super::widgets::{DETAIL_TEXT, SMALL_TEXT};
use crate::app::shown::{Shown, is_same_finding};

const GAP: f32 = 8.0;

impl Panels<'_> {
    pub(super) fn allowances(&mut self, ui: &mut Ui, shown: &Shown) {
        let allowed = allowed_findings(shown);
        if !allowed.is_empty() {
            let header = CollapsingHeader::new(self.caption(counted(allowed.len(), "allowed finding")));
            header.id_salt("allowed findings").show(ui, |ui| {
                for (finding, remark) in allowed {
                    ui.label(self.prose(&format!("{}{remark}", finding.headline), DETAIL_TEXT, self.theme.text));
                    ui.label(self.prose(&report::text::allowed_finding(finding), SMALL_TEXT, self.theme.text_dim));
                    ui.add_space(GAP / 2.0);
                }
            });
            ui.add_space(GAP);
        }

        // An allowance may be needed only at another wave size, so nothing is said until the check has tried them all.
        let is_pending = |size: &u32| shown.check_wave_size(*size).is_ok() && !shown.sizes.contains_key(size);
        if shown.scenario.is_some() && WAVE_SIZES.iter().any(is_pending) {
            return;
        }
        let mut runs: Vec<&Trace> = vec![&shown.trace];
        runs.extend(shown.sizes.values().flatten().map(|run| &run.trace));
        for unused in unused_allowances(&runs) {
            let text = match unused.source.place() {
                Some((file, line)) => format!("{}:{line}: {}", without_folders(file), unused.message),
                None => unused.message,
            };
            let is_mistake = unused.kind.is_none();
            ui.label(self.prose(&text, SMALL_TEXT, if is_mistake { self.theme.warning } else { self.theme.text_dim }));
            ui.add_space(GAP);
        }
    }
}

/// The allowed findings of the trace. Those that only a simulation could make of a capture follow, with a remark.
pub(super) fn allowed_findings(shown: &Shown) -> Vec<(&Finding, &'static str)> {
    let trace = &shown.trace;
    let mut allowed: Vec<(&Finding, &str)> = trace.allowed.iter().map(|finding| (finding, "")).collect();
    if trace.machine.engine == EngineKind::Gpu
        && let Some(run) = shown.checked(trace.machine.wave_size)
    {
        for finding in &run.trace.allowed {
            if !trace.allowed.iter().any(|known| is_same_finding(known, finding)) {
                allowed.push((finding, " (simulated)"));
            }
        }
    }
    allowed
}
