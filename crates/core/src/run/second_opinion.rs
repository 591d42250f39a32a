//! Asks the simulator about what a capture shows but cannot judge.
//!
//! A capture has the values, but not what becomes of them. It cannot tell whether a racing load is thrown away, nor where
//! a NaN in the output arose. A capture that shows neither costs no simulation.

use super::execute::Execution;
use super::options::Options;
use super::recorded::Recorded;
use super::simulate::simulate_and_follow_leads;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::scenario::{Outcome, Pass, Scenario};
use crate::sim::Programs;
use crate::trace::{FindingKind, Trace};
use crate::values::layout::PlacedScalar;
use crate::values::scalar::ScalarKind;

/// A GPU runs more threads than this in no time, but a simulation of them would keep the user waiting.
const MAX_THREADS: u64 = 1 << 22;

pub(super) fn consult_simulator(
    captured: &mut Execution,
    scenario: &Scenario,
    options: &Options,
    progress: &Progress,
) -> Result<()> {
    let is_wrong = captured.trace.verdict.outcome == Outcome::Fail;
    let has_non_finite = has_made_non_finite(scenario, &captured.contents);
    if !(is_wrong || has_non_finite || captured.findings.has_doubtful_error())
        || captured.findings.has(FindingKind::StepLimit)
    {
        return Ok(());
    }

    let trace = &mut captured.trace;
    if is_too_large_to_simulate(trace) {
        trace.about.remarks.push("--engine sim can tell more about these faults, but takes longer".into());
        return Ok(());
    }
    let wave_size = trace.machine.wave_size;
    let (Ok(programs), Ok(())) = (Programs::new(scenario), scenario.check_wave_size(wave_size)) else {
        log::debug!("the simulator cannot run what was captured, so it has no opinion");
        return Ok(());
    };

    let options = Options {
        wave_size: Some(wave_size),
        live_lanes: trace.machine.unusual_live_lanes(),
        recorded: Recorded::NONE,
        ..options.clone()
    };
    let simulated = simulate_and_follow_leads(scenario, &programs, &options, progress)?;
    captured.findings.consult(simulated.findings, |kind| match kind {
        FindingKind::NonFinite => is_wrong || has_non_finite,
        FindingKind::UndefinedArithmetic | FindingKind::IntegerOverflow => is_wrong,
        _ => false,
    });
    Ok(())
}

pub(super) fn is_too_large_to_simulate(captured: &Trace) -> bool {
    let threads_of =
        |pass: &Pass| u64::from(pass.workgroup_count()) * u64::from(captured.kernels[pass.kernel].threads());
    captured.passes.iter().map(threads_of).sum::<u64>() > MAX_THREADS
}

/// Whether a buffer or a texture has a NaN or an infinity that it did not start with.
fn has_made_non_finite(scenario: &Scenario, contents: &[Vec<u8>]) -> bool {
    let mut is_found = false;
    for ((resource, before), after) in scenario.resources.iter().zip(&scenario.contents).zip(contents) {
        let layout = &resource.layout;
        if before == after || !layout.any_scalar(&|scalar| scalar.kind == ScalarKind::Float) {
            continue;
        }
        layout.for_each_scalar(layout.runtime_array_len(after.len()), &mut |PlacedScalar { offset, scalar }| {
            let value = scalar.read(after, offset as usize);
            is_found |= !value.to_f64().is_finite() && value != scalar.read(before, offset as usize);
        });
    }
    is_found
}
