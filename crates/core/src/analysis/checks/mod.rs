//! The checks, one to a file, and the entry point through which the engines report to them.
//!
//! `set.rs` lists the checks. The race check is among them, but is large enough to have a folder of its own.

mod bounds;
mod divergent_barrier;
mod domain_advice;
mod partition;
mod reporting;
mod set;
mod step_limit;
mod undefined_value;
mod wave_operands;
mod workgroup_wait;

pub use reporting::{Checks, WorkgroupChecks};
pub use step_limit::{BudgetSource, StepLimit};
pub(super) use undefined_value::{UndefinedValueCheck, sink_witness};
