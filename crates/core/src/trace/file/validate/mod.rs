//! Checks every index and size in a trace that was read from a file, so that all other code can trust them.
//!
//! The checksum catches a damaged file, but not one that was edited or written by a faulty program. The order of the
//! checks matters: each may index with the numbers that earlier ones have accepted.

mod kernel;
mod rule;
mod scenario;
mod steps;
#[cfg(test)]
mod tests;
mod types;

use self::rule::BrokenRule;
use crate::trace::Trace;

/// Validates a trace, and fills in where each step's words start, which the file does not store.
pub(super) fn validate(trace: &mut Trace) -> Result<(), BrokenRule> {
    for debug_info in &trace.kernels {
        kernel::validate_kernel(debug_info)?;
    }
    scenario::validate_scenario(trace)?;
    steps::validate_waves(trace)?;
    trace.steps.start = steps::validate_steps(trace)?;
    Ok(())
}
