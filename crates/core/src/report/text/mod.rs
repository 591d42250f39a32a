//! Reports for people: what `lanescope run` prints, and the parts of it that other commands and the window reuse.
//!
//! Titles, names and notes come from users' files, so they pass through [`printable`](crate::base::printable).

mod allowances;
mod explanation;
mod findings;
mod outputs;
mod run;
mod verdict;
mod wrap;

pub use self::allowances::{allowed_finding, allowed_findings, unused_allowance, unused_allowances};
pub use self::explanation::{SIMULATED_EXPLANATION, explanation, parting_headline};
pub(super) use self::findings::findings;
pub use self::findings::{ReportOptions, finding, made_up_inputs, repeats};
pub use self::run::{heading, notes, run};
pub(super) use self::verdict::verdict;
pub use self::verdict::{mismatch, summary};
