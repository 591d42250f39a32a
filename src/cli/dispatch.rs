//! Runs the command that the command line names.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;

use clap_complete::Shell;
use lanescope_compile::supervisor;
use lanescope_core::base::error::{Error, ErrorKind, Result, bail};
use lanescope_core::run::Options;
use lanescope_core::scenario;

use super::command_line::{Command, CommandLine, without_hidden_commands};
use super::commands::{
    check, cost, course, diff, doctor, exercise, figures, install_desktop, new, record, render, run, steps,
};
use super::context::CommandContext;
use super::status::Status;
use crate::lessons;

/// Without a command, this opens the window.
pub fn dispatch(context: &mut CommandContext, command_line: CommandLine) -> Result<Status> {
    let Some(command) = command_line.command else {
        open_window(command_line.file.as_deref(), command_line.running.into())?;
        return Ok(Status::Passed);
    };

    match command {
        // These commands have a verdict.
        Command::Run(arguments) => return run::run(context, arguments),
        Command::Steps(arguments) => return steps::steps(context, arguments),
        Command::Check(arguments) => return check::check(context, arguments),
        Command::Diff(arguments) => return diff::diff(context, arguments),
        Command::Record(arguments) => return record::record(context, arguments),
        Command::Figures(arguments) => return figures::figures(context, arguments),
        Command::Supervise { folder, program, arguments } => return supervise(&folder, &program, &arguments),

        // These pass unless they cannot run. Even a picture of a faulty kernel counts as success.
        Command::Cost(arguments) => cost::cost(context, arguments)?,
        Command::Render(arguments) => render::render(context, *arguments)?,
        Command::New(arguments) => new::new_scenario(context, arguments)?,
        Command::Lessons => list(context.out, lessons::CHAPTERS.iter().flat_map(|chapter| chapter.lessons))?,
        Command::Exercises => list(context.out, lessons::CHAPTERS.iter().flat_map(|chapter| chapter.exercises))?,
        Command::Exercise(arguments) => exercise::exercise(context, arguments)?,
        Command::Course(arguments) => course::course(context, arguments)?,
        Command::Doctor(arguments) => doctor::doctor(context, &arguments)?,
        Command::Schema => writeln!(context.out, "{:#}", scenario::schema())?,
        Command::Completions { shell } => print_completions(context.out, shell)?,
        Command::InstallDesktop => install_desktop::install_desktop(context.out)?,
        Command::GpuWorker => serve_gpu()?,
        #[cfg(feature = "stopwatch")]
        Command::Stopwatch { file, running } => crate::app::stopwatch(&file, running.into(), context.out)?,
    }
    Ok(Status::Passed)
}

#[cfg(feature = "gui")]
fn open_window(file: Option<&Path>, options: Options) -> Result<()> {
    let file = file.map(lessons::locate).transpose()?;
    crate::app::run(file, options)
}

#[cfg(not(feature = "gui"))]
fn open_window(_: Option<&Path>, _: Options) -> Result<()> {
    let help = "build with the `gui` feature, or see `lanescope --help` for the commands";
    Err(Error::of_kind(ErrorKind::Unsupported, "this build has no window").help(help))
}

/// Prints the name and the title of each of some lessons or exercises.
fn list<'n>(out: &mut dyn Write, names: impl Iterator<Item = &'n &'n str> + Clone) -> io::Result<()> {
    let width = names.clone().map(|name| name.len()).max().unwrap_or(0);
    for name in names {
        writeln!(out, "{name:width$}  {}", lessons::title(name))?;
    }
    Ok(())
}

fn print_completions(out: &mut dyn Write, shell: Shell) -> io::Result<()> {
    // The generator panics if it cannot write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut without_hidden_commands(), "lanescope", &mut script);
    out.write_all(&script)
}

/// Acts as the child process that drives the GPU.
fn serve_gpu() -> Result<()> {
    lanescope_gpu::serve()
        .map_err(|cause| Error::of_kind(ErrorKind::Io, format!("the GPU process cannot send its reply: {cause}")))
}

/// Acts as the child process that runs a compiler.
fn supervise(folder: &Path, program: &OsString, arguments: &[OsString]) -> Result<Status> {
    match supervisor::supervise(folder, program, arguments) {
        Ok(succeeded) => Ok(Status::passed_if(succeeded)),
        Err(cause) => bail!(Tool, "cannot run {}: {cause}", program.display()),
    }
}
