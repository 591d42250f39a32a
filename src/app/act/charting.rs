//! Makes the charts of the Dataflow view, and records the workgroups that they need.

use lanescope_core::run::{Options, Recorded};
use lanescope_core::trace::{StepIndex, Trace};

use crate::app::App;
use crate::app::jobs::Goal;
use crate::app::shown::Shown;

impl App {
    /// Starts to make the chart of a step, in the trace on show or in the one that it is compared with.
    pub(super) fn make_chart(&mut self, is_baseline: bool, step: StepIndex) {
        let trace = if is_baseline {
            self.comparison.as_ref().map(|comparison| comparison.trace.clone())
        } else {
            self.shown.as_ref().map(|shown| shown.trace.clone())
        };
        // An earlier action of the same frame may have replaced the trace, or asked for a chart.
        let Some(trace) = trace.filter(|trace| step.index() < trace.len() && !self.charts.is_busy()) else { return };

        let is_as_opened = self.options.recorded == Recorded::default() && !self.jobs.running && self.error.is_none();
        if is_as_opened && self.can_record_more(&trace) && self.view_options.dataflow.wants_every_workgroup(&trace) {
            self.rerun_with(Options { recorded: Recorded::ALL, ..self.options.clone() }, Goal::SamePlace);
            self.records_all_unasked = true;
        }
        let replaced = self.charts.expect_one();
        self.jobs.start_chart(trace, step, self.view_options.clone(), replaced);
    }

    /// Those of the chosen arrays that the chart on show has.
    pub(super) fn dataflow_arrays(&self, shown: &Shown) -> Vec<String> {
        let chart = shown.step().and_then(|step| self.charts.find(&shown.trace, &step, &self.view_options));
        let mut arrays = self.view_options.dataflow.arrays.clone();
        arrays.retain(|name| chart.as_ref().is_some_and(|chart| chart.has_array(name)));
        arrays
    }

    /// Whether another run could record workgroups that a trace lacks.
    pub(in crate::app) fn can_record_more(&self, trace: &Trace) -> bool {
        let has_scenario = self.shown.as_ref().is_some_and(|shown| shown.scenario.is_some());
        has_scenario && self.options.recorded != Recorded::ALL && !trace.records_every_workgroup()
    }
}
