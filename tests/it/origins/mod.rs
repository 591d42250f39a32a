//! The origins of values. The commands show them only as a picture, so these tests ask the core crate.

mod kernels;
mod random;
mod transfers;

use lanescope_compile::Compiler;
use lanescope_core::base::progress::Progress;
use lanescope_core::files::{FilePath, Files};
use lanescope_core::kernel::SiteKind;
use lanescope_core::run::{self, Options};
use lanescope_core::sim::Programs;
use lanescope_core::trace::{Step, Trace};

use crate::support::Folder;

const WAVE_SIZE: u32 = 4;

/// Simulates a scenario or a shader in this process, so that the trace does not pass through a file.
fn simulate(folder: &Folder, file: &str) -> Trace {
    let path = FilePath::Disk(folder.path(file));
    let options = Options { wave_size: Some(WAVE_SIZE), ..Options::default() };
    let progress = Progress::default();
    let scenario = run::load(&path, &Files::default(), &options, &mut Compiler::new(None), &progress).unwrap();
    run::simulate(&scenario, &Programs::new(&scenario).unwrap(), &options, &progress).unwrap()
}

/// Captures a scenario or a shader on lavapipe.
fn capture(folder: &Folder, file: &str) -> Trace {
    let output = folder.on_lavapipe(WAVE_SIZE, &format!("run {file} --save captured.lanes"));
    assert!(output.status < 2, "{}", output.stderr);
    Trace::open(&folder.path("captured.lanes"), u64::MAX).unwrap()
}

/// The steps that give a value to a variable or to memory.
fn assignments_and_stores(trace: &Trace) -> impl DoubleEndedIterator<Item = Step<'_>> {
    trace.all_steps().filter(|step| matches!(step.site.kind, SiteKind::Assign(_) | SiteKind::Store(_)))
}
