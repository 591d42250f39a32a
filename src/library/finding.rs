//! The public type for a finding.

use std::fmt;

use lanescope_core::base::diagnostic::Colour;
use lanescope_core::report;
use lanescope_core::trace::{self, Severity};

/// A fault in a kernel. It prints like a compiler's error.
#[derive(Clone, Copy)]
pub struct Finding<'t> {
    /// The trace has the source lines that the finding prints.
    pub(super) trace: &'t trace::Trace,
    pub(super) inner: &'t trace::Finding,
}

impl<'t> Finding<'t> {
    /// The kind, as in the JSON reports, such as `data-race`. Later versions may add kinds.
    #[must_use]
    pub fn kind(&self) -> String {
        self.inner.kind.to_string()
    }

    /// Whether it is an error, and not a warning.
    #[must_use]
    pub fn is_error(&self) -> bool {
        self.inner.severity == Severity::Error
    }

    /// Each file and line that is involved. Lines count from 1.
    pub fn lines(&self) -> impl Iterator<Item = (&'t str, u32)> + use<'t> {
        self.inner.lines.iter().map(|place| (place.file.as_str(), place.line))
    }
}

impl fmt::Display for Finding<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&report::text::finding(self.trace, self.inner, Colour::Off))
    }
}

impl fmt::Debug for Finding<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.lines().collect();
        f.debug_tuple("Finding").field(&self.kind()).field(&lines).finish()
    }
}
