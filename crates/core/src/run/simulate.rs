//! Runs a scenario on the simulator, and again for each lead that the run gives.

use super::execute::Execution;
use super::options::Options;
use super::recorded::Recorded;
use crate::analysis::{Tracker, Watcher, follow_leads};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::scenario::Scenario;
use crate::sim::{Programs, Settings, Simulator};
use crate::trace::Trace;

/// Runs a scenario on the simulator. `programs` are the scenario's decoded kernels.
pub fn simulate(scenario: &Scenario, programs: &Programs, options: &Options, progress: &Progress) -> Result<Trace> {
    Ok(simulate_and_follow_leads(scenario, programs, options, progress)?.finish())
}

/// The same with just one run. It misses what only a tracker finds, and reports every racing load as an error.
pub fn simulate_once(
    scenario: &Scenario,
    programs: &Programs,
    options: &Options,
    progress: &Progress,
) -> Result<Trace> {
    let mut simulator = Simulator::new(programs, settings(scenario, options)?);
    Ok(Execution::run(&mut simulator, scenario, options, progress)?.finish())
}

/// Runs a scenario once for a watcher to see. The trace that it returns has no steps.
pub fn watch(
    scenario: &Scenario,
    programs: &Programs,
    options: &Options,
    progress: &Progress,
    watcher: &mut (dyn Watcher + 'static),
) -> Result<Trace> {
    let mut simulator = Simulator::new(programs, settings(scenario, options)?).watched_by(watcher);
    Ok(Execution::run(&mut simulator, scenario, &unrecorded(options), progress)?.finish())
}

pub(super) fn simulate_and_follow_leads<'a>(
    scenario: &'a Scenario,
    programs: &Programs,
    options: &'a Options,
    progress: &'a Progress,
) -> Result<Execution<'a>> {
    run_and_follow_leads(Simulator::new(programs, settings(scenario, options)?), scenario, options, progress)
}

pub(super) fn run_and_follow_leads<'a>(
    mut simulator: Simulator,
    scenario: &'a Scenario,
    options: &'a Options,
    progress: &'a Progress,
) -> Result<Execution<'a>> {
    let settings = settings(scenario, options)?;
    let mut execution = Execution::run(&mut simulator, scenario, options, progress)?;

    let options = unrecorded(options);
    let rerun = |tracker: &mut (dyn Tracker + 'static)| {
        log::debug!("running again, to track {:?} values", tracker.tracking());
        let programs = Programs::tracking(scenario, tracker.tracking())?;
        let mut simulator = Simulator::new(&programs, settings).tracked_by(tracker);
        Ok(Execution::run(&mut simulator, scenario, &options, progress)?.findings)
    };
    follow_leads(&mut execution.findings, scenario, &execution.trace.verdict, rerun)?;
    Ok(execution)
}

fn unrecorded(options: &Options) -> Options {
    Options { recorded: Recorded::NONE, ..options.clone() }
}

pub(super) fn settings(scenario: &Scenario, options: &Options) -> Result<Settings> {
    let settings = options.simulator_settings(&scenario.about)?;
    scenario.check_wave_size(settings.wave_size)?;
    Ok(settings)
}
