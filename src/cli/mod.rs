//! The commands. They know nothing of SPIR-V.

mod arguments;
mod check;
mod desktop;
mod diff;
mod doctor;
mod new;
mod output;
mod render;
mod run;
mod steps;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use clap::{CommandFactory, Parser};

use self::arguments::{Arguments, Command};
use crate::lessons;
use crate::run::{Options, Runner, locate, saved_trace};
use lanescope_core::base::diagnostic::Colour;
use lanescope_core::base::error::{Error, Result};
use lanescope_core::base::progress::Progress;
use lanescope_core::scenario;
use lanescope_core::trace::Trace;

/// The exit status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Well = 0,
    Faulty = 1,
    CouldNotRun = 2,
}

impl Status {
    fn of(sound: bool) -> Self {
        if sound { Self::Well } else { Self::Faulty }
    }
}

/// What every command works with.
struct Session<'o> {
    runner: Runner,
    out: &'o mut dyn Write,
}

fn complain(error: &Error) -> Status {
    // The stream drops the colours where there is no terminal. If it cannot be written, there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{}", error.render(Colour::On));
    Status::CouldNotRun
}

pub fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("off")).init();
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(_) if let Some(error) = misspelled_command() => return ExitCode::from(complain(&error) as u8),
        // Also the help and the version, whose output may fail like any other.
        Err(answer) => {
            let status = if answer.use_stderr() { Status::CouldNotRun } else { Status::Well };
            let printed = answer.print().map_err(|cause| Error::from(output::stdout().failed(cause)));
            return ExitCode::from(printed.map_or_else(|error| complain(&error), |()| status) as u8);
        }
    };
    let mut out = BufWriter::new(output::stdout());
    let mut session = Session { runner: Runner::new(std::env::current_exe().ok()), out: &mut out };
    let status = session.command(arguments).and_then(|status| Ok(session.out.flush().map(|()| status)?));
    ExitCode::from(status.unwrap_or_else(|error| complain(&error)) as u8)
}

/// A first word that is no command is taken for a file, and clap would then complain of the next.
fn misspelled_command() -> Option<Error> {
    let word = std::env::args_os().nth(1)?.into_string().ok()?;
    let plain = word.starts_with(char::is_alphabetic) && word.chars().all(|c| c.is_alphabetic() || c == '-');
    let known =
        word == "help" || Arguments::command().find_subcommand(&word).is_some() || locate(word.as_ref()).is_ok();
    let commands = for_users();
    (plain && !known).then(|| {
        Error::new(format!("`{word}` is no command, file or lesson"))
            .suggest(&word, commands.get_subcommands().map(clap::Command::get_name))
    })
}

/// The command line without its hidden commands, which completions would offer.
fn for_users() -> clap::Command {
    let all = Arguments::command();
    let commands = all.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    clap::Command::new("lanescope").version(env!("CARGO_PKG_VERSION")).args(all.get_arguments()).subcommands(commands)
}

/// Does `work`. On a terminal, what takes longer than a moment shows its progress; Ctrl-C ends it.
fn with_progress<T>(work: impl FnOnce(&Progress) -> T) -> T {
    const MOMENT: Duration = Duration::from_millis(150);
    let progress = &Progress::default();
    if !io::stderr().is_terminal() {
        return work(progress);
    }
    std::thread::scope(|scope| {
        let (_working, done) = mpsc::channel::<()>();
        scope.spawn(move || {
            let spinner = indicatif::ProgressBar::new_spinner();
            while done.recv_timeout(MOMENT) == Err(RecvTimeoutError::Timeout) {
                spinner.set_message(progress.activity());
                spinner.tick();
            }
            spinner.finish_and_clear();
        });
        work(progress)
    })
}

impl Session<'_> {
    fn command(&mut self, arguments: Arguments) -> Result<Status> {
        let Some(command) = arguments.command else {
            return window(arguments.file.as_deref(), arguments.running.into());
        };
        match command {
            Command::Run(arguments) => return self.run(arguments),
            Command::Steps(arguments) => return self.steps(arguments),
            Command::Check(arguments) => return self.check(arguments),
            Command::Diff(arguments) => return self.diff(arguments),
            Command::Render(arguments) => return self.render(arguments),
            Command::New(arguments) => self.new_scenario(arguments)?,
            Command::Lessons => {
                let width = lessons::names().map(str::len).max().unwrap_or(0);
                lessons::names()
                    .try_for_each(|name| writeln!(self.out, "{name:width$}  {}", lessons::describe(name).0))?;
            }
            Command::Doctor { json } => self.doctor(json)?,
            Command::Schema => writeln!(self.out, "{:#}", scenario::schema())?,
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut for_users(), "lanescope", &mut script);
                self.out.write_all(&script)?;
            }
            Command::InstallDesktop => self.install_desktop()?,
            Command::GpuWorker => lanescope_gpu::serve()
                .map_err(|cause| Error::new(format!("the GPU process cannot send its reply: {cause}")))?,
            #[cfg(feature = "stopwatch")]
            Command::Stopwatch { file, running } => crate::app::stopwatch(&file, running.into(), self.out)?,
            Command::Keep { folder, program, arguments } => {
                let kept = lanescope_compile::supervisor::keep(&folder, &program, &arguments);
                return kept
                    .map(Status::of)
                    .map_err(|cause| Error::new(format!("cannot run {}: {cause}", program.display())));
            }
        }
        Ok(Status::Well)
    }

    /// Tells if the file is a saved trace, on which the options are lost.
    fn open(&mut self, file: &Path, options: &Options) -> Result<Trace> {
        let trace = self.read_or_run(file, options)?;
        if saved_trace(&locate(file)?).is_some()
            && *options != (Options { limits: options.limits, ..Options::default() })
        {
            writeln!(
                output::stderr(),
                "note: {} was run already, so the options on how to run it have no effect",
                file.display()
            )?;
        }
        Ok(trace)
    }

    fn read_or_run(&mut self, file: &Path, options: &Options) -> Result<Trace> {
        with_progress(|progress| self.runner.open(&locate(file)?, &lessons::files(), options, progress))
    }

    /// A file that cannot run does not stop the others.
    fn each_file(
        &mut self,
        files: &[std::path::PathBuf],
        json: bool,
        mut work: impl FnMut(&mut Self, &Path) -> Result<Status>,
    ) -> Result<Status> {
        let mut worst = Status::Well;
        for (index, file) in files.iter().enumerate() {
            if index > 0 && !json {
                writeln!(self.out)?;
            }
            let status = work(self, file);
            self.out.flush()?;
            worst = worst.max(status.unwrap_or_else(|error| complain(&error)));
        }
        Ok(worst)
    }
}

#[cfg(feature = "gui")]
fn window(file: Option<&Path>, options: Options) -> Result<Status> {
    crate::app::run(file.map(locate).transpose()?, options).map(|()| Status::Well)
}

#[cfg(not(feature = "gui"))]
fn window(_: Option<&Path>, _: Options) -> Result<Status> {
    Err(Error::new("this build has no window")
        .help("build with the `gui` feature, or see `lanescope --help` for the commands"))
}
