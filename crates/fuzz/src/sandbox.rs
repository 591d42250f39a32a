//! A temporary folder in which scenarios are loaded and simulated, with small limits so that every case is quick.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use fastrand::Rng;
use lanescope_compile::Compiler;
use lanescope_core::base::error::Result;
use lanescope_core::base::limits::{Limits, MIB};
use lanescope_core::base::progress::Progress;
use lanescope_core::files::{FilePath, Files};
use lanescope_core::report;
use lanescope_core::report::text::ReportOptions;
use lanescope_core::run::{self, Options};
use lanescope_core::scenario::Scenario;
use lanescope_core::shader::Compile;
use lanescope_core::sim::Programs;
use lanescope_core::trace::Trace;

pub const WAVE_SIZE: u32 = 8;

/// A scenario with a larger pass is loaded but not run. Asking for much work is not a fault.
const MAX_WORKGROUPS: u32 = 100;

/// A compiler keeps every kernel that it made, so it is replaced after this many scenarios.
const LOADS_PER_COMPILER: u32 = 1000;

pub struct Sandbox {
    folder: tempfile::TempDir,
    compiler: Compiler,
    loads: u32,
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("lanescope-fuzz-").tempdir().expect("a temporary folder");
        Self { folder, compiler: Compiler::new(None), loads: 0 }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).expect("the temporary folder can be written");
    }

    /// Loads a file of the folder.
    pub fn load(&mut self, name: &str) -> Result<Scenario> {
        self.loads += 1;
        if self.loads.is_multiple_of(LOADS_PER_COMPILER) {
            self.compiler = Compiler::new(None);
        }
        load(&self.path(name), &mut self.compiler)
    }
}

pub fn options() -> Options {
    let limits = Limits { iterations: 40, trace_bytes: MIB, buffer_bytes: MIB, passes: 50, ..Limits::default() };
    Options { wave_size: Some(WAVE_SIZE), limits, ..Options::default() }
}

pub fn load(path: &Path, compiler: &mut dyn Compile) -> Result<Scenario> {
    run::load(&FilePath::Disk(path.into()), &Files::default(), &options(), compiler, &Progress::default())
}

pub fn simulate(scenario: &Scenario) -> Result<Trace> {
    run::simulate(scenario, &Programs::new(scenario)?, &options(), &Progress::default())
}

/// Does what `lanescope run` does with a scenario.
pub fn simulate_and_report(scenario: &Scenario) -> Result<()> {
    if scenario.passes.iter().all(|pass| pass.workgroup_count() < MAX_WORKGROUPS) {
        write_reports(&simulate(scenario)?);
    }
    Ok(())
}

pub fn write_reports(trace: &Trace) {
    report::text::run(trace, ReportOptions { full_findings: usize::MAX, ..ReportOptions::default() });
    report::json::write_run(&mut std::io::sink(), trace, None).expect("a sink takes everything");
}

/// A path in the repository.
pub fn project_path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(relative)
}

/// Random numbers that depend only on the input, so that a failure can be repeated from the input alone.
pub fn random_from(input: &[u8]) -> Rng {
    let mut hasher = DefaultHasher::new();
    input.hash(&mut hasher);
    Rng::with_seed(hasher.finish())
}
