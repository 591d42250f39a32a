//! Simulates a scenario in order to count what its lines cost.

use lanescope_core::analysis::cost::{Costs, Counter};
use lanescope_core::base::error::Result;
use lanescope_core::base::progress::Progress;
use lanescope_core::run::{Options, watch};
use lanescope_core::scenario::Scenario;
use lanescope_core::sim::Programs;

/// Counts every workgroup of every pass, whichever of them the options record.
pub fn simulate_costs(scenario: &Scenario, options: &Options, progress: &Progress) -> Result<Costs> {
    let mut counter = Counter::for_scenario(scenario);
    let trace = watch(scenario, &Programs::new(scenario)?, options, progress, &mut counter)?;
    Ok(counter.finish_watching(&trace))
}
