//! The public type that loads a scenario and runs it on the simulator.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use lanescope_compile::Compiler;
use lanescope_core::base::error;
use lanescope_core::base::progress::Progress;
use lanescope_core::files::FilePath;
use lanescope_core::run::{self, Coverage, Options, Recorded};
use lanescope_core::scenario;
use lanescope_core::sim::Programs;

use super::check::Check;
use super::error::{Error, Result};
use super::trace::Trace;
use crate::lessons;

/// Compiled kernels, with their inputs and what is expected of them.
pub struct Scenario {
    inner: scenario::Scenario,
    /// The file, which is read again for each of its cases.
    path: FilePath,
}

impl Scenario {
    /// Reads and compiles a scenario, a shader, or a built-in lesson by its name.
    ///
    /// # Errors
    ///
    /// If a file has a mistake or cannot be read, or its compiler is missing.
    pub fn load(file: impl AsRef<Path>) -> Result<Self> {
        let path = lessons::locate(file.as_ref()).map_err(Error::wrap)?;
        let inner = load(&path, &Options::default(), &mut Compiler::new(None)).map_err(Error::wrap)?;
        Ok(Self { inner, path })
    }

    /// Simulates every wave size under several schedules, on its own inputs and each of its `cases`, as
    /// `lanescope check` does.
    ///
    /// # Errors
    ///
    /// If a kernel cannot be simulated, or a case cannot be loaded. A fault in a kernel is not an error: see [`Check::passes`].
    pub fn check(&self) -> Result<Check> {
        let options = Options::default();
        let progress = Progress::default();
        let mut results =
            run::check_scenario(&self.inner, &options, Coverage::Standard, &progress).map_err(Error::wrap)?;
        run::explain_check(&self.inner, &mut results, &progress).map_err(Error::wrap)?;
        let mut compiler = Compiler::new(None);
        let load_case = &mut |options: &Options| load(&self.path, options, &mut compiler);
        run::check_cases(&self.inner, &mut results, &options, Coverage::Standard, load_case, &progress)
            .map_err(Error::wrap)?;
        Ok(Check { results })
    }

    /// Simulates the whole dispatch at one wave size, and records the steps of `workgroups` in each pass.
    ///
    /// Workgroups are counted along x, then y, then z. `0..1` is the first, and `0..0` records none.
    ///
    /// # Errors
    ///
    /// If `wave_size` is not 4, 8, 16, 32, 64 or 128, no pass has any of the workgroups, or a kernel cannot be
    /// simulated.
    pub fn simulate(&self, wave_size: u32, workgroups: Range<u32>) -> Result<Trace> {
        let recorded = if workgroups.is_empty() { Recorded::NONE } else { Recorded::Indices(workgroups) };
        let options = Options { wave_size: Some(wave_size), recorded, ..Options::default() };
        options.check_against(&self.inner).map_err(Error::wrap)?;

        let programs = Programs::new(&self.inner).map_err(Error::wrap)?;
        let mut inner = run::simulate(&self.inner, &programs, &options, &Progress::default()).map_err(Error::wrap)?;
        run::explain_outputs(&self.inner, &options, &mut inner, &Progress::default()).map_err(Error::wrap)?;
        Ok(Trace { inner })
    }
}

fn load(path: &FilePath, options: &Options, compiler: &mut Compiler) -> error::Result<scenario::Scenario> {
    let options = Options { limits: options.limits.for_simulator(), ..options.clone() };
    run::load(path, &lessons::files(), &options, compiler, &Progress::default())
}

impl fmt::Debug for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Scenario").field(&self.inner.about.file).finish()
    }
}
