//! Reads a file that can be run, and compiles its kernels.

use std::path::Path;

use super::fit::fit_inputs;
use super::options::Options;
use super::reference::compute_expectation;
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::files::{FilePath, Files};
use crate::scenario::{self, Loaded, Scenario};
use crate::shader::{Compile, Context};
use crate::trace;

/// The path on disk of a file whose extension says that it is a saved trace.
pub fn saved_trace(file: &FilePath) -> Option<&Path> {
    match file {
        FilePath::Disk(path) if file.extension() == trace::EXTENSION => Some(path),
        _ => None,
    }
}

/// Reads a scenario, a Slang test or a bare shader, and runs its reference if it has one. A saved trace is refused.
pub fn load(
    file: &FilePath,
    files: &Files,
    options: &Options,
    compiler: &mut dyn Compile,
    progress: &Progress,
) -> Result<Scenario> {
    if saved_trace(file).is_some() {
        let message = format!("{} is a saved trace, which cannot be run again", file.name());
        return Err(Error::new(message).help("name its scenario or shader"));
    }

    log::debug!("loading {}", file.name());
    files.set_limits(options.limits);
    let context = Context { files, limits: &options.limits, progress };
    let mut scenario = scenario::load(file, &options.overrides, compiler, &context)?;
    if scenario.is_bare_shader() {
        // The trials must see every finding, or allowing one would change the inputs that are made up.
        let policy = std::mem::take(&mut scenario.about.policy);
        fit_inputs(&mut scenario, file, &context)?;
        scenario.about.policy = policy;
    }
    compute_expectation(&mut scenario, options.limits, progress)?;
    Ok(scenario)
}

/// Reads as much of a file that [`load`] has refused as it takes to edit its inputs.
pub fn load_leniently(
    file: &FilePath,
    files: &Files,
    options: &Options,
    compiler: &mut dyn Compile,
    progress: &Progress,
) -> Result<Loaded> {
    let context = Context { files, limits: &options.limits, progress };
    scenario::load_leniently(file, &options.overrides, compiler, &context)
}
