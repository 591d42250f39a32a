//! Judges an exercise as `lanescope check` does: at every wave size that it claims, on all its inputs.

use lanescope_core::base::error::Result;
use lanescope_core::base::progress::Progress;
use lanescope_core::report;
use lanescope_core::run::{CheckResults, CheckedRun, Coverage, EngineChoice, Options, check_cases, check_scenario};
use lanescope_core::scenario::Scenario;

use crate::app::course::{Attempt, Failure};

/// Of the window's `options`, only the limits count.
pub fn judge(
    load: &mut dyn FnMut(&Options) -> Result<Scenario>,
    options: &Options,
    progress: &Progress,
) -> Result<Attempt> {
    let options = Options { engine: EngineChoice::Sim, limits: options.limits, ..Options::default() };
    let scenario = load(&options)?;
    let mut results = check_scenario(&scenario, &options, Coverage::Standard, progress)?;
    if results.passed() {
        check_cases(&scenario, &mut results, &options, Coverage::Standard, load, progress)?;
    }

    let Some(first) = results.first_failure() else {
        let runs = results.with_cases().flat_map(CheckResults::claimed_runs).count();
        return Ok(Attempt::Solved { runs, inputs: results.cases.len() + 1 });
    };
    // If the run that the exercise opens with fails too, the learner need not leave it.
    let is_usual = |run: &&CheckedRun| run.options.wave_size == scenario.about.guide.wave_size && !run.trace.passed();
    let run = results.claimed_runs().find(is_usual).unwrap_or(first);
    let summary = format!("{}: {}.", setting(&scenario, run), fault(run));
    Ok(Attempt::Failed(Box::new(Failure { options: run.options.clone(), summary })))
}

fn setting(scenario: &Scenario, run: &CheckedRun) -> String {
    let mut text = format!("At wave size {}", run.trace.machine.wave_size);
    if let Some(schedule) = run.trace.machine.unusual_schedule() {
        text += &format!(", with the waves in {schedule} order");
    }
    if let Some(number) = run.options.overrides.case {
        text += &format!(", on {}", case_name(scenario, number));
    }
    text
}

/// For example, "case 2 (all negative)".
pub fn case_name(scenario: &Scenario, number: u32) -> String {
    match scenario.cases.get((number as usize).wrapping_sub(1)) {
        Some(title) if !title.is_empty() => format!("case {number} ({title})"),
        _ => format!("case {number}"),
    }
}

fn fault(run: &CheckedRun) -> String {
    let trace = &run.trace;
    match (trace.errors().next(), trace.verdict.mismatches.first()) {
        (Some(error), _) => error.headline.clone(),
        (None, Some(wrong)) => report::text::mismatch(trace, wrong),
        (None, None) => report::text::summary(trace),
    }
}
