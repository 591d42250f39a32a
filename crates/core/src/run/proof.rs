//! Lets one run of a check stand for others that cannot differ from it.

use super::execute::add_remarks;
use super::explain::find_unwritten_outputs;
use super::options::Options;
use super::simulate::{run_and_follow_leads, settings};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::engine::Independence;
use crate::scenario::Scenario;
use crate::sim::{Programs, Settings, Simulator};
use crate::trace::Trace;

/// A run without findings, and what it was proved not to depend on.
pub struct Proof {
    settings: Settings,
    independence: Independence,
    /// It has the run's outputs.
    trace: Trace,
}

impl Proof {
    /// Simulates a scenario. There is no proof if the run has a finding, since that names lanes and waves.
    pub fn attempt(
        scenario: &Scenario,
        programs: &Programs,
        options: &Options,
        progress: &Progress,
    ) -> Result<(Trace, Option<Self>)> {
        let settings = settings(scenario, options)?;
        let execution =
            run_and_follow_leads(Simulator::new(programs, settings).proving(), scenario, options, progress)?;
        let independence = execution.independence;
        let mut trace = execution.finish();
        find_unwritten_outputs(scenario, options, &mut trace, progress)?;

        let is_proved = independence != Independence::Unproved && trace.all_findings().next().is_none();
        let proof = is_proved.then(|| Self {
            settings,
            independence,
            trace: Trace::with_outputs_of(scenario, settings.machine(), &trace),
        });
        Ok((trace, proof))
    }

    /// The trace that a run with these options would give, if that follows from the proof.
    pub fn trace_for(&self, scenario: &Scenario, options: &Options) -> Option<Trace> {
        let wanted = settings(scenario, options).ok()?;
        let has_same_waves = Settings { schedule: self.settings.schedule, ..wanted } == self.settings;
        if !has_same_waves && self.independence != Independence::OfWaves {
            return None;
        }
        let mut trace = Trace::with_outputs_of(scenario, wanted.machine(), &self.trace);
        add_remarks(&mut trace);
        Some(trace)
    }
}
