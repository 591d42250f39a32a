//! The public API. It wraps the crate's own types, so that those can change and this does not.

mod error;
mod trace;

use std::fmt;
use std::ops::Range;
use std::path::Path;

pub use self::error::Error;
use self::error::Result;
pub use self::trace::{Finding, Step, Trace, Value};
use crate::lessons;
use lanescope_compile::Compiler;
use lanescope_core::base::progress::Progress;
use lanescope_core::report::{self, text::FULL_FINDINGS};
use lanescope_core::run::{self, Checked, Options, Recorded};
use lanescope_core::sim::Programs;

/// Compiled kernels, with their inputs and what is expected of them.
pub struct Scenario(lanescope_core::scenario::Scenario);

impl Scenario {
    /// Reads and compiles a scenario, a shader, or a built-in lesson by its name.
    ///
    /// # Errors
    ///
    /// If a file has a mistake or cannot be read, or its compiler is missing.
    pub fn load(file: impl AsRef<Path>) -> Result<Self> {
        let origin = lessons::locate(file.as_ref()).map_err(Error)?;
        run::load(&origin, &lessons::files(), &Options::default(), &mut Compiler::new(None), &Progress::default())
            .map(Self)
            .map_err(Error)
    }

    /// Simulates every wave size under several schedules, as `lanescope check` does.
    ///
    /// # Errors
    ///
    /// If a kernel cannot be simulated. A fault that is found is no error: see [`Check::passes`].
    pub fn check(&self) -> Result<Check> {
        run::check(&self.0, &Options::default(), false, &Progress::default()).map(Check).map_err(Error)
    }

    /// Simulates the whole dispatch at one wave size, and records the steps of `workgroups` in each pass.
    ///
    /// Workgroups are counted along x, then y, then z. `0..1` is the first, and `0..0` records none.
    ///
    /// # Errors
    ///
    /// If `wave_size` is not 4, 8, 16, 32, 64 or 128, no pass has any of the workgroups, or a kernel cannot be simulated.
    pub fn simulate(&self, wave_size: u32, workgroups: Range<u32>) -> Result<Trace> {
        let recorded = if workgroups.is_empty() { Recorded::NONE } else { Recorded::Indices(workgroups) };
        let options = Options { wave_size: Some(wave_size), recorded, ..Options::default() };
        options.check_against(&self.0).map_err(Error)?;
        let programs = Programs::new(&self.0).map_err(Error)?;
        run::simulate(&self.0, &programs, &options, &Progress::default()).map(Trace).map_err(Error)
    }
}

impl fmt::Debug for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Scenario").field(&self.0.about.file).finish()
    }
}

/// What came of [`Scenario::check`]. It prints as `lanescope check` does, with each faulty line.
pub struct Check(Checked);

impl Check {
    /// Whether, at each wave size that the scenario is written for, no expectation failed and no finding is an error.
    #[must_use]
    pub fn passes(&self) -> bool {
        self.0.passes()
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&report::check::describe(&self.0, self.passes(), FULL_FINDINGS)?)
    }
}

impl fmt::Debug for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Check").field("passes", &self.passes()).finish_non_exhaustive()
    }
}
