//! Lanescope shows what every lane of a GPU wave did, for any compute kernel.

mod analysis;
mod cli;
mod compile;
mod engine;
mod error;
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
mod app {
    pub fn run(_: Option<crate::source::Origin>, _: crate::run::Options) -> crate::error::Result<()> {
        Ok(())
    }
}

/// Runs the `lanescope` command with the arguments of this process.
pub fn main() -> std::process::ExitCode {
    cli::main()
}
