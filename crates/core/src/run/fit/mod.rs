//! Fits the made-up inputs of a bare shader to its kernel, by trying them on the simulator.
//!
//! A `trial` runs a guess for a short while, and lengthens each buffer as far as the kernel reaches. If the kernel then
//! does not end, writes nothing, or still goes out of bounds, the `changes` to the inputs that this rests on are tried
//! one by one, and each that helps is kept.
//!
//! Every limit here counts work and not time, so a shader gets the same inputs on every machine and on both engines.

mod changes;
mod trial;

use self::trial::Bench;
use crate::base::error::Result;
use crate::files::FilePath;
use crate::scenario::Scenario;
use crate::scenario::guess::Guess;
use crate::shader::Context;
use crate::sim::Programs;

/// Replaces the default inputs of the bare shader in `file`.
pub fn fit_inputs(scenario: &mut Scenario, file: &FilePath, context: &Context) -> Result<()> {
    if scenario.made_up.is_empty() {
        return Ok(());
    }
    context.progress.report(format!("Choosing inputs for {}", file.short_name()));
    let mut guess = Guess::first(scenario);
    match Programs::new(scenario) {
        Ok(programs) => guess = improve(guess, Bench::new(scenario, programs, file, context))?,
        // A GPU may still run the kernel.
        Err(error) => log::debug!("the inputs cannot be tried on the simulator: {}", error.message()),
    }
    guess.apply(scenario, file, context.files, context.limits)
}

fn improve(first: Guess, mut bench: Bench) -> Result<Guess> {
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

    // No input shortens the kernel's loops, so the buffers must be long enough for all of them.
    if best.faults.is_long {
        bench.allow_long_loops();
        best = bench.try_guess(best.guess)?;
    }
    Ok(best.fitted)
}
