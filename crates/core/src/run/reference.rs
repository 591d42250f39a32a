//! Runs a scenario's `reference`, and makes its output the expectation.

use super::options::Options;
use super::recorded::Recorded;
use super::simulate::simulate;
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::progress::Progress;
use crate::scenario::Scenario;
use crate::sim::Programs;
use crate::trace::{Finding, FindingKind, Trace};

/// The reference is always simulated, with every check on. One that has an error is refused, since it cannot judge.
pub fn compute_expectation(scenario: &mut Scenario, limits: Limits, progress: &Progress) -> Result<()> {
    let Some(reference) = scenario.of_reference() else { return Ok(()) };
    progress.report("Running the reference".into());
    let options = Options { recorded: Recorded::NONE, limits, ..Options::default() };
    let trace = simulate(&reference, &Programs::new(&reference)?, &options, &progress.silenced())?;
    // Past the end of a buffer, that is only a warning. But the zeros that it reads there would be expected.
    let out_of_bounds = trace.findings.iter().find(|finding| finding.kind == FindingKind::OutOfBounds);
    if let Some(fault) = trace.errors().next().or(out_of_bounds) {
        return Err(refusal(&trace, fault));
    }
    scenario.expect_of_reference(|buffer| trace.output(buffer));
    Ok(())
}

fn refusal(trace: &Trace, fault: &Finding) -> Error {
    let message = format!("the reference cannot judge these inputs, since it has an error itself: {}", fault.message);
    let error = Error::new(message).help(fault.fix.clone());
    if let Some(witness) = fault.witnesses.last()
        && let Some(file) = trace.source_file(&witness.file)
    {
        return error.at(file, witness.line, None);
    }
    error
}
