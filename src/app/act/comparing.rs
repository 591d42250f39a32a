//! Compares the trace on show with a second one, the baseline.

use std::sync::Arc;

use lanescope_core::base::progress::Progress;
use lanescope_core::run::{EngineChoice, Options};
use lanescope_core::trace::Trace;

use crate::app::action::Baseline;
use crate::app::drafts::Draft;
use crate::app::jobs::CostJob;
use crate::app::{App, Comparison};

impl App {
    pub(super) fn start_comparison(&mut self, baseline: Baseline) {
        let Some(trace) = self.require_trace() else { return };
        match baseline {
            Baseline::Pinned => {
                let cost = self.shown.as_ref().map(|shown| shown.cost.clone());
                self.compare_with(trace, cost.unwrap_or_default());
            }
            Baseline::Simulation => {
                let options = Options { engine: EngineChoice::Sim, ..self.options.clone() };
                self.jobs.start_baseline(self.document.draft.clone(), options.matching(&trace));
            }
            Baseline::File(file) => {
                self.jobs.start_baseline(Draft::unedited(file), self.options.clone().matching(&trace))
            }
        }
    }

    /// Shows `baseline` beside the trace, and starts to match their steps, and their lines' costs.
    pub(super) fn compare_with(&mut self, baseline: Arc<Trace>, cost: Arc<CostJob>) {
        self.end_comparison();
        let mut aligning = Progress::default();
        if let Some(shown) = &self.shown {
            aligning = self.jobs.start_alignment(shown.trace.clone(), baseline.clone());
            self.jobs.start_pairing(&aligning, [&cost, &shown.cost]);
        }
        self.comparison = Some(Comparison { trace: baseline, alignment: None, cost, differing_lines: None, aligning });
    }

    pub(super) fn end_comparison(&mut self) {
        if let Some(comparison) = self.comparison.take() {
            comparison.aligning.cancel();
        }
    }
}
