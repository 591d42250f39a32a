//! Fits the made-up inputs of a bare shader to its kernel, by trying them on the simulator.
//!
//! A `trial` runs a guess for a short while, and lengthens each buffer as far as the kernel reaches. If the kernel then
//! does not end, writes nothing, or still goes out of bounds, the `changes` to the inputs that this rests on are tried
//! one by one, and each that helps is kept.
//!
//! Every limit here counts work and not time, so a shader gets the same inputs on every machine and on both engines.

mod changes;
mod trial;

use self::trial::{Bench, Trial};
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::files::FilePath;
use crate::scenario::Scenario;
use crate::scenario::guess::Guess;
use crate::shader::Context;
use crate::sim::Programs;

/// A kernel that loops without end on made-up inputs is stopped after about this many steps, which take a few seconds.
const MAX_ENDLESS_STEPS: u32 = 5_000_000;

/// Replaces the default inputs of the bare shader in `file`.
pub fn fit_inputs(scenario: &mut Scenario, file: &FilePath, context: &Context) -> Result<()> {
    if scenario.made_up.is_empty() {
        return Ok(());
    }
    context.progress.report(format!("Choosing inputs for {}", file.short_name()));
    let first = Guess::first(scenario);
    let programs = match Programs::new(scenario) {
        Ok(programs) => programs,
        // A GPU may still run the kernel.
        Err(error) => {
            log::debug!("the inputs cannot be tried on the simulator: {}", error.message());
            return first.apply(scenario, file, context.files, context.limits);
        }
    };

    let mut bench = Bench::new(scenario, programs, file, context);
    let mut best = improve(first, &mut bench)?;
    let steps_per_iteration = best.steps_per_iteration;
    // No input shortens the kernel's loops, so the buffers must be long enough for all of them.
    if best.faults.is_long {
        bench.allow_long_loops();
        best = bench.try_guess(best.guess)?;
    }
    best.fitted.apply(scenario, file, context.files, context.limits)?;

    let cap = (MAX_ENDLESS_STEPS / steps_per_iteration).max(best.iterations);
    let limit = context.limits.iterations;
    if best.may_be_endless && limit == Limits::default().iterations && cap < limit {
        scenario.iteration_cap = Some(cap);
        let remark = format!("no made-up inputs ended the kernel soon, so each thread gets only {cap} loop iterations");
        scenario.about.remarks.push(remark);
    }
    Ok(())
}

fn improve(first: Guess, bench: &mut Bench) -> Result<Trial> {
    let mut best = bench.try_guess(first)?;
    'search: while bench.has_work_left() {
        for change in changes::worth_trying(&best, bench.scenario()) {
            if !bench.has_work_left() {
                break 'search;
            }
            let trial = bench.try_guess(change.guess)?;
            if trial.faults.is_better_than(best.faults, change.only_of_strides) {
                log::debug!("other inputs turn {:?} into {:?}", best.faults, trial.faults);
                best = trial;
                continue 'search;
            }
        }
        break;
    }
    Ok(best)
}
