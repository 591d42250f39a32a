//! The checks, one to a file, and the entry point through which the engines report to them.
//!
//! `set.rs` lists the checks. The race check is among them, but is large enough to have a folder of its own.

mod bounds;
mod divergent_barrier;
mod partition;
mod reporting;
mod set;
mod step_limit;
mod undefined_value;

pub use reporting::{Checks, WorkgroupChecks};
pub use step_limit::{BudgetSource, StepLimit};
