//! `lanescope record` runs a program under the Vulkan layer, and writes its dispatches as a scenario.

mod list;
mod signals;
mod sources;

use std::ffi::OsString;
use std::io::{BufRead, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::base::limits::MIB;
use lanescope_core::base::printable::printable;
use lanescope_record::{
    DEFAULT_MAX_BYTES, Earlier, Recorder, Remote, Request, Selection, Summary, finish_interrupted, parse_numbers,
};

use self::signals::Signals;
use self::sources::{SourceFlags, Sources};
use crate::cli::context::CommandContext;
use crate::cli::output;
use crate::cli::status::Status;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder for scenario.json, and for its modules and data
    #[arg(short, long, value_name = "DIR", required_unless_present = "list")]
    output: Option<PathBuf>,
    /// Only list the dispatches, with their numbers, kernels and labels
    #[arg(long)]
    list: bool,
    /// Print the list as JSON, with one object to a line
    #[arg(long, requires = "list")]
    json: bool,
    /// The most data to record
    #[arg(long, value_name = "MIB", default_value_t = (DEFAULT_MAX_BYTES / MIB) as u32)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    max_recording_mib: u32,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", trailing_var_arg = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    choosing: ChoiceFlags,
    #[command(flatten)]
    sources: SourceFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Choosing dispatches")]
struct ChoiceFlags {
    /// Numbers from 0, and ranges that exclude their end, such as 3,5..8
    #[arg(long, value_name = "NUMBERS")]
    dispatch: Vec<String>,
    /// Those whose entry point, debug name, source file or module id contains this text
    #[arg(long, value_name = "TEXT")]
    kernel: Vec<String>,
    /// Those inside a debug label that contains this text
    #[arg(long, value_name = "TEXT")]
    label: Vec<String>,
    /// Start paused; Enter starts and pauses recording
    #[arg(long)]
    on_key: bool,
    /// Start paused; SIGUSR1 to this process starts and pauses recording
    #[arg(long)]
    on_signal: bool,
    /// Pause after this many dispatches
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    count: Option<u64>,
}

impl ChoiceFlags {
    fn selection(&self) -> Result<Selection> {
        if self.on_signal && !cfg!(unix) {
            return Err(Error::of_kind(ErrorKind::Unsupported, "this system has no SIGUSR1").help("use --on-key"));
        }
        Ok(Selection {
            numbers: parse_numbers(&self.dispatch.join(","))?,
            kernels: self.kernel.clone(),
            labels: self.label.clone(),
            count: self.count,
            starts_paused: self.on_key || self.on_signal,
        })
    }
}

pub fn record(context: &mut CommandContext, arguments: Arguments) -> Result<Status> {
    let folder = if arguments.list { None } else { arguments.output };
    let sources = arguments.sources.check()?;
    let Some((program, program_arguments)) = arguments.command.split_first() else {
        return without_program(context, folder.as_deref(), &sources);
    };
    let request = Request {
        program: program.clone(),
        arguments: program_arguments.to_vec(),
        working_folder: None,
        folder: folder.clone(),
        selection: arguments.choosing.selection()?,
        max_bytes: u64::from(arguments.max_recording_mib) * MIB,
        output_file: None,
    };

    let mut recorder = Recorder::start(request)?;
    // This comes second, so that the program still ignores the signals that this process was started to ignore.
    let mut signals = Signals::catch(arguments.choosing.on_signal)?;
    let exit = wait_for_program(&mut recorder, &mut signals, &arguments.choosing)?;
    let summary = recorder.finish()?;
    if !exit.success() {
        say(&format!("the program ended with {exit}"))?;
    }
    if arguments.list {
        list::print(context.out, &summary.dispatches, arguments.json)?;
    }
    report(&summary)?;
    if let Some(folder) = &folder
        && !summary.scenarios.is_empty()
        && let Err(error) = sources.apply(context, folder, Earlier::Dropped)
    {
        say(&format!(
            "the recording keeps its modules; `lanescope record -o {} --source FILE` tries again",
            folder.display()
        ))?;
        let status = Status::of_result(Err(error));
        if exit.success() {
            return Ok(status);
        }
    }
    context.out.flush()?;
    signals::exit_as(exit)
}

/// With no program to run, there may still be a recording to finish, or to give sources to.
fn without_program(context: &mut CommandContext, folder: Option<&Path>, sources: &Sources) -> Result<Status> {
    if let Some(folder) = folder {
        let finished = finish_interrupted(folder)?;
        if let Some(summary) = &finished {
            report(summary)?;
        }
        if finished.is_some() || !sources.is_empty() {
            sources.apply(context, folder, Earlier::Kept)?;
            return Ok(Status::Passed);
        }
    }
    Err(Error::new("no program is named")
        .help("put it last, as in `lanescope record -o bug -- ./my_app --its-options`"))
}

fn wait_for_program(recorder: &mut Recorder, signals: &mut Signals, flags: &ChoiceFlags) -> Result<ExitStatus> {
    let remote = recorder.remote();
    if flags.on_signal {
        say(&format!("recording is paused; `kill -USR1 {}` starts and pauses it", std::process::id()))?;
    }
    if flags.on_key {
        say("recording is paused; press Enter to start and pause it")?;
        let remote = remote.clone();
        std::thread::spawn(move || toggle_on_enter(&remote));
    }
    loop {
        if let Some(exit) = recorder.poll()? {
            return Ok(exit);
        }
        for _ in 0..signals.pass_on(recorder.process_id()) {
            toggle(&remote);
        }
    }
}

/// The key is read from the terminal, so that a file or a pipe on standard input stays the program's.
fn toggle_on_enter(remote: &Remote) {
    let terminal = if cfg!(windows) { "CONIN$" } else { "/dev/tty" };
    let input: Box<dyn BufRead> = match std::fs::File::open(terminal) {
        Ok(terminal) if !std::io::stdin().is_terminal() => Box::new(std::io::BufReader::new(terminal)),
        _ => Box::new(std::io::stdin().lock()),
    };
    for _ in input.split(b'\n').map_while(Result::ok) {
        toggle(remote);
    }
}

fn toggle(remote: &Remote) {
    let state = if remote.is_paused() { "on" } else { "paused" };
    remote.toggle();
    if let Err(cause) = say(&format!("recording is {state}")) {
        log::warn!("{}", cause.message());
    }
}

/// Standard output is the program's, so all that Lanescope says goes to standard error.
fn say(message: &str) -> Result<()> {
    Ok(output::stderr().write_all(format!("lanescope: {}\n", printable(message)).as_bytes())?)
}

fn report(summary: &Summary) -> Result<()> {
    for remark in summary.remarks.iter().chain(&summary.tip) {
        say(remark)?;
    }
    if let Some(first) = summary.scenarios.first() {
        say(&format!("recorded {} of {} dispatches in {}", summary.written, summary.seen, first.display()))?;
    } else if summary.dispatches.is_empty() {
        say("nothing was recorded")?;
    }
    Ok(())
}
