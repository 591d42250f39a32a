//! Lanescope shows what every lane of a GPU wave did, for any compute kernel.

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
mod limits;
mod progress;
mod random;
mod report;
mod run;
mod scalar;
mod scenario;
mod shape;
mod sim;
mod source;
mod syntax;
mod trace;

/// Runs the `lanescope` command with the arguments of this process.
pub fn main() -> std::process::ExitCode {
    cli::main()
}
