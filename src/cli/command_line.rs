//! The list of commands, from which clap makes the parser and the help. Doc comments on variants and fields are help.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand};
use lanescope_core::base::error::Error;

use super::commands::{check, cost, course, diff, doctor, exercise, figures, new, record, render, run, steps};
use super::flags::RunFlags;
use crate::lessons;

const EXAMPLES: &str = "\
Examples:
  lanescope                                 Open the window on the course
  lanescope scan.wgsl                       Capture a kernel and step through it
  lanescope new scan.wgsl > scan.json       Start a scenario with your own inputs
  lanescope run scan.json --wave-size 64    Run it, and print verdict, findings and outputs
  lanescope check scan.json --strict        Try every wave size, as in CI
  lanescope record -o bug -- ./my_app       Record a program's dispatches as bug/scenario.json

FILE is a scenario (.json), a shader (.wgsl, .slang, .hlsl, .comp, .glsl, .spv and others), a saved trace (.lanes),
the name of a lesson or an exercise, or - for standard input.
Exit status: 0 passed; 1 an expectation failed, a finding is an error, or traces differ; 2 it could not run.";

/// Shows what every lane of a GPU wave did, for any compute kernel
#[derive(Parser)]
#[command(name = "lanescope", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
pub struct CommandLine {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// What to open in the window
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub running: RunFlags,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run files, and print verdict, findings and outputs
    #[command(after_help = examples(&["run prefix_sum", "run scan.json --engine gpu --save scan.lanes"]))]
    Run(run::Arguments),

    /// Print the steps as a table of lanes
    #[command(after_help = examples(&[
        "steps masked_scan --engine sim --wave-size 16",
        "steps scan.json --line 5 --json",
    ]))]
    Steps(steps::Arguments),

    /// Simulate every wave size under several schedules
    #[command(after_help = examples(&["check prefix_sum", "check scan.json --strict"]))]
    Check(check::Arguments),

    /// Count what each line costs, in a model of a GPU: steps, active lanes, bank conflicts and cache lines
    #[command(after_help = examples(&[
        "cost blelloch",
        "cost scan.json --versus-wave-size 64",
        "cost scan.wgsl scan.json --json",
    ]))]
    Cost(cost::Arguments),

    /// Find the first step at which two traces differ
    #[command(after_help = examples(&[
        "diff scan.lanes scan.json",
        "diff scan.json    # the GPU against the simulator",
    ]))]
    Diff(diff::Arguments),

    /// Draw a picture, an animation or a web page; it simulates unless --engine gpu is given
    #[command(after_help = examples(&[
        "render masked_scan -o scan.svg --origins 7",
        "render scan.json -o scan.gif --steps 0..3 --theme dark",
    ]))]
    Render(Box<render::Arguments>),

    /// Draw the figures that scenarios have saved
    #[command(after_help = examples(&["figures scan.json -o figures"]))]
    Figures(figures::Arguments),

    /// Run a program that uses Vulkan, and write its dispatches as a scenario
    #[command(after_help = examples(&[
        "record -o bug -- ./my_app",
        "record --list -- ./my_app",
        "record -o bug --kernel blur --count 1 -- ./my_app",
    ]))]
    Record(record::Arguments),

    /// Print a scenario for a shader, ready to edit
    #[command(after_help = examples(&["new scan.wgsl > scan.json", "new scan.wgsl -o small.json"]))]
    New(new::Arguments),

    /// List the built-in lessons
    #[command(after_help = examples(&["lessons"]))]
    Lessons,

    /// List the built-in exercises
    #[command(after_help = examples(&["exercises"]))]
    Exercises,

    /// Print an exercise's task, a hint or its solution, or hand out its files
    #[command(after_help = examples(&["exercise first_ballot --start work", "exercise first_ballot --hint 2"]))]
    Exercise(exercise::Arguments),

    /// Write the whole course as one web page
    #[command(after_help = examples(&["course -o course.html", "course scan.json shuffle -o mine.html"]))]
    Course(course::Arguments),

    /// List the devices and compilers found, and how to get what is missing
    #[command(after_help = examples(&["doctor --json"]))]
    Doctor(doctor::Arguments),

    /// Print the JSON Schema of scenarios, for editors
    #[command(after_help = examples(&["schema > lanescope.schema.json"]))]
    Schema,

    /// Print completions for a shell
    #[command(after_help = examples(&["completions bash > lanescope.bash", "completions zsh > _lanescope"]))]
    Completions {
        /// The shell that is to load them
        shell: clap_complete::Shell,
    },

    /// Add Lanescope to the desktop's menu, and let it open .lanes files
    #[command(after_help = examples(&["install-desktop"]))]
    InstallDesktop,

    /// Drive the GPU for a parent process, which then survives a crash of the driver
    #[command(name = lanescope_gpu::WORKER_COMMAND, hide = true)]
    GpuWorker,

    /// Time the window, for the benchmarks
    #[cfg(feature = "stopwatch")]
    #[command(hide = true)]
    Stopwatch {
        file: PathBuf,
        #[command(flatten)]
        running: RunFlags,
    },

    /// Run a compiler for a parent process, and end it if the parent goes away
    #[command(name = lanescope_compile::supervisor::COMMAND, hide = true)]
    Supervise { folder: PathBuf, program: OsString, arguments: Vec<OsString> },
}

/// The end of a command's help. `scan.wgsl` and `scan.json` stand for the user's own files.
fn examples(commands: &[&str]) -> String {
    let mut text = String::from("Examples:");
    for command in commands {
        text += &format!("\n  lanescope {command}");
    }
    text
}

/// The parser with only the commands that are meant for users. Completions would offer the hidden ones too.
pub fn without_hidden_commands() -> clap::Command {
    let all = CommandLine::command();
    let visible = all.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    clap::Command::new("lanescope").version(env!("CARGO_PKG_VERSION")).args(all.get_arguments()).subcommands(visible)
}

/// The error for a first argument that looks like a misspelled command.
///
/// In `lanescope chek scan.json`, clap takes `chek` for the file to open, and would blame `scan.json`.
pub fn misspelled_command() -> Option<Error> {
    let word = std::env::args_os().nth(1)?.into_string().ok()?;
    let looks_like_command =
        word.starts_with(char::is_alphabetic) && word.chars().all(|c| c.is_alphabetic() || c == '-');
    let is_command = word == "help" || CommandLine::command().find_subcommand(&word).is_some();
    if !looks_like_command || is_command || lessons::locate(word.as_ref()).is_ok() {
        return None;
    }

    let parser = without_hidden_commands();
    let names = parser.get_subcommands().map(clap::Command::get_name);
    Some(Error::new(format!("`{word}` is no command, file or lesson")).suggest(&word, names))
}
