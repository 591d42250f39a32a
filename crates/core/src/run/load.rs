//! Reads a file that can be run, and compiles its kernels.

use std::path::Path;

use super::options::Options;
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::files::{FilePath, Files};
use crate::scenario::{self, Scenario};
use crate::shader::{Compile, Context};
use crate::trace;

/// The file, if it is a saved trace.
pub fn saved_trace(origin: &FilePath) -> Option<&Path> {
    if let FilePath::Disk(path) = origin {
        Some(path.as_path()).filter(|_| origin.extension() == trace::EXTENSION)
    } else {
        None
    }
}

/// Reads a scenario, a Slang test or a bare shader. A saved trace is refused.
pub fn load(
    origin: &FilePath,
    files: &Files,
    options: &Options,
    compiler: &mut dyn Compile,
    progress: &Progress,
) -> Result<Scenario> {
    if saved_trace(origin).is_some() {
        return Err(Error::new(format!("{} is a saved trace, which cannot be run again", origin.name()))
            .help("name its scenario or shader"));
    }
    files.keep_to(options.limits);
    let context = Context { files, limits: &options.limits, progress };
    scenario::load(origin, &options.overrides, compiler, &context)
}
