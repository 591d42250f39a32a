//! Runs a scenario on the simulator.

use super::execute::execute;
use super::options::Options;
use super::recorded::Recorded;
use crate::analysis::Watcher;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::scenario::Scenario;
use crate::sim::{Programs, Simulator};
use crate::trace::Trace;

/// Runs a scenario on the simulator. `programs` are the scenario's decoded kernels.
pub fn simulate(scenario: &Scenario, programs: &Programs, options: &Options, progress: &Progress) -> Result<Trace> {
    execute(&mut simulator(scenario, programs, options)?, scenario, options, progress)
}

/// Runs a scenario on the simulator for a watcher to see. The trace that it returns has no steps.
pub fn watch(
    scenario: &Scenario,
    programs: &Programs,
    options: &Options,
    progress: &Progress,
    watcher: &mut (dyn Watcher + 'static),
) -> Result<Trace> {
    let options = Options { recorded: Recorded::NONE, ..options.clone() };
    execute(&mut simulator(scenario, programs, &options)?.watched_by(watcher), scenario, &options, progress)
}

fn simulator<'a>(scenario: &Scenario, programs: &'a Programs, options: &Options) -> Result<Simulator<'a>> {
    let settings = options.simulator_settings(&scenario.about)?;
    scenario.check_wave_size(settings.wave_size)?;
    Ok(Simulator::new(programs, settings))
}
