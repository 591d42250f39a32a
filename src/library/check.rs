//! The public type for the results of a check.

use std::fmt;

use lanescope_core::report;
use lanescope_core::report::text::ReportOptions;
use lanescope_core::run::CheckResults;

/// The results of [`Scenario::check`](crate::Scenario::check). It prints as `lanescope check` does.
pub struct Check {
    pub(super) results: CheckResults,
}

impl Check {
    /// Whether, at each wave size that the scenario is written for, no expectation failed and no finding is an error.
    #[must_use]
    pub fn passes(&self) -> bool {
        self.results.passed()
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&report::check::describe(&self.results, self.passes(), ReportOptions::default()))
    }
}

impl fmt::Debug for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Check").field("passes", &self.passes()).finish_non_exhaustive()
    }
}
