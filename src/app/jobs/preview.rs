//! Simulates a scenario while it is being captured, so that the window need not wait for the driver's compiler.

use std::sync::Arc;

use lanescope_core::base::error::Result;
use lanescope_core::base::progress::Progress;
use lanescope_core::run::{EngineChoice, Options, simulate};
use lanescope_core::scenario::Scenario;
use lanescope_core::sim::Programs;
use lanescope_core::trace::Trace;

use super::threads::catch_panic;

/// The capture that the window has shown last.
#[derive(Clone)]
pub struct LastCapture {
    pub scenario: Arc<Scenario>,
    pub wave_size: u32,
}

/// The options of the simulation that stands in for a run. There is none if that run has no compiler to wait for.
pub fn options_for(scenario: &Scenario, options: &Options, last: Option<&LastCapture>) -> Option<Options> {
    let is_compiled =
        |kernel| last.is_some_and(|last| last.scenario.kernels.iter().any(|old| Arc::ptr_eq(old, kernel)));
    if options.engine == EngineChoice::Sim
        || options.simulator_only().is_some()
        || scenario.kernels.iter().all(is_compiled)
    {
        return None;
    }
    let on_device = last.map(|last| last.wave_size).filter(|&size| scenario.check_wave_size(size).is_ok());
    Some(Options { engine: EngineChoice::Sim, wave_size: options.wave_size.or(on_device), ..options.clone() })
}

/// Calls `capture`, and meanwhile simulates. The simulation goes to `offer` if it ends first, and is dropped if not.
pub fn beside(
    scenario: &Scenario,
    options: &Options,
    offer: impl FnOnce(Trace) + Send,
    capture: impl FnOnce() -> Result<Trace>,
) -> Result<Trace> {
    let progress = &Progress::default();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let simulated = catch_panic(|| simulate(scenario, &Programs::new(scenario)?, options, progress));
            match simulated.and_then(|trace| progress.check().map(|()| trace)) {
                Ok(trace) => offer(trace),
                Err(error) => log::debug!("the capture has no preview: {}", error.message()),
            }
        });
        let captured = catch_panic(capture);
        progress.cancel();
        captured
    })
}
