//! Lanescope shows what every lane of a GPU wave did in a compute kernel.
//!
#![doc = include_str!("../docs/library.md")]
#![deny(missing_docs)]

#[cfg(feature = "gui")]
mod app;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod export;
mod lessons;
mod library;
#[cfg(feature = "cli")]
mod run;

use std::process::ExitCode;

pub use self::library::{Check, Error, Finding, Scenario, Step, Trace, Value};

/// Runs the `lanescope` command with the arguments of this process.
///
/// The commands need the `cli` feature, which is on by default. Without it, this says so and returns status 2.
pub fn main() -> ExitCode {
    #[cfg(feature = "cli")]
    return cli::main();
    #[cfg(not(feature = "cli"))]
    {
        eprintln!("error: this build of Lanescope has no commands; turn on its `cli` feature");
        ExitCode::from(2)
    }
}
