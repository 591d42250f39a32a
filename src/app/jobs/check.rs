//! The check that follows each run: it simulates the file at every wave size, under several schedules.

use lanescope_core::base::error::Result;
use lanescope_core::base::progress::Progress;
use lanescope_core::run::{CheckedRun, Coverage, EngineChoice, Options, check_scenario};
use lanescope_core::scenario::Scenario;
use lanescope_core::values::lanes::WAVE_SIZES;

/// The wave sizes at which a scenario can run, starting with `first`.
pub fn wave_sizes(scenario: &Scenario, first: u32) -> Vec<u32> {
    let mut sizes = WAVE_SIZES.to_vec();
    sizes.retain(|&size| scenario.check_wave_size(size).is_ok());
    sizes.sort_by_key(|&size| size != first);
    sizes
}

/// Returns the first run at a wave size that fails, or the very first if all pass. Of the window's `options`, only the
/// overrides and the limits count.
pub fn at_wave_size(scenario: &Scenario, options: &Options, wave_size: u32, progress: &Progress) -> Result<CheckedRun> {
    let options = Options {
        overrides: options.overrides.clone(),
        limits: options.limits,
        engine: EngineChoice::Sim,
        wave_size: Some(wave_size),
        ..Options::default()
    };
    let mut runs = check_scenario(scenario, &options, Coverage::Standard, progress)?.runs;
    let first_failed = runs.iter().position(|run| !run.trace.passed());
    Ok(runs.swap_remove(first_failed.unwrap_or(0)))
}
