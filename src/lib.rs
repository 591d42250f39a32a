//! Lanescope shows what every lane of a GPU wave did, for any compute kernel.
//!
#![doc = include_str!("../docs/library.md")]
#![deny(missing_docs)]
#![cfg_attr(not(feature = "gui"), allow(dead_code, unused_imports, reason = "only the window uses some parts"))]

mod analysis;
#[cfg(feature = "gui")]
mod app;
mod cli;
mod compile;
mod engine;
mod error;
mod export;
mod figure;
#[cfg(test)]
mod fuzz;
mod gpu;
mod index;
mod kernel;
mod lanes;
mod lessons;
mod library;
mod limits;
mod progress;
mod random;
mod report;
mod rounding;
mod run;
mod saving;
mod scalar;
mod scenario;
mod shape;
mod sim;
mod source;
mod syntax;
mod trace;

pub use self::error::Error;
pub use self::library::{Check, Finding, Scenario, Step, Trace, Value};

/// Runs the `lanescope` command with the arguments of this process.
pub fn main() -> std::process::ExitCode {
    cli::main()
}
