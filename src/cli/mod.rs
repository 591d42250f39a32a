//! The `lanescope` command: reads the command line, runs one of the [`commands`], and gives an exit status.

mod command_line;
mod commands;
mod context;
mod dispatch;
mod flags;
mod output;
mod sarif;
mod spinner;
mod standard_input;
mod status;

use std::io::{BufWriter, Write};
use std::process::ExitCode;

use clap::Parser;
use lanescope_core::base::error::Result;

use self::command_line::{CommandLine, misspelled_command};
use self::context::CommandContext;
use self::status::Status;
use crate::run::Runner;

pub fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("off")).init();

    // Dropping this flushes it, so what a command printed before an error is not lost.
    let mut out = BufWriter::new(output::stdout());
    let result = match CommandLine::try_parse() {
        Ok(command_line) => run(command_line, &mut out),
        Err(answer) => print_parser_answer(&answer),
    };
    Status::of_result(result).into()
}

fn run(command_line: CommandLine, out: &mut (dyn Write + Send)) -> Result<Status> {
    let executable = std::env::current_exe()
        .inspect_err(|cause| log::warn!("there will be no GPU, since this program's path is unknown: {cause}"))
        .ok();
    let mut context = CommandContext { runner: Runner::new(executable), out, piped: None };
    let status = dispatch::dispatch(&mut context, command_line)?;
    context.out.flush()?;
    Ok(status)
}

/// Prints what clap gives in place of a command line: a mistake in it, the help, or the version.
fn print_parser_answer(answer: &clap::Error) -> Result<Status> {
    if let Some(error) = misspelled_command() {
        return Err(error);
    }
    answer.print().map_err(|cause| output::stdout().name_in_error(cause))?;
    Ok(if answer.use_stderr() { Status::CouldNotRun } else { Status::Passed })
}
