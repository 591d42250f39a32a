//! `lanescope diff` runs or reads two files, and finds the first step at which their traces differ.

mod json;
mod text;

use std::path::{Path, PathBuf};

use lanescope_core::analysis::compare;
use lanescope_core::base::error::{Result, bail};
use lanescope_core::run::{EngineChoice, Options};
use lanescope_core::trace::Trace;

use crate::cli::context::{CommandContext, is_saved_trace};
use crate::cli::flags::RunFlags;
use crate::cli::spinner::with_spinner;
use crate::cli::status::Status;
use crate::run::read_trace;

#[derive(clap::Args)]
pub struct Arguments {
    /// A scenario, shader, trace or lesson
    a: PathBuf,
    /// Without it, A's capture is compared with its simulation. Against a saved trace, a file is run as that one was
    b: Option<PathBuf>,
    /// How far floats may differ, as a share of the larger where that is above 1
    #[arg(long, default_value_t = 1e-4)]
    tolerance: f64,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    running: RunFlags,
}

pub fn diff(context: &mut CommandContext, arguments: Arguments) -> Result<Status> {
    let options = Options::from(arguments.running);
    let [a, b] = match &arguments.b {
        Some(b) => open_both(context, &arguments.a, b, options)?,
        None => capture_and_simulate(context, &arguments.a, options)?,
    };
    let comparison = with_spinner(|progress| {
        progress.report("Comparing".into());
        compare(&a, &b, arguments.tolerance)
    });

    if arguments.json {
        writeln!(context.out, "{}", json::report(&comparison, &a, &b))?;
    } else {
        let second_file = arguments.b.as_ref().unwrap_or(&arguments.a);
        text::print_report(context.out, &comparison, [&a, &b], [&arguments.a, second_file])?;
    }
    Ok(Status::passed_if(comparison.first.is_none()))
}

/// Runs one file on the GPU, and then on the simulator at the GPU's wave size.
fn capture_and_simulate(context: &mut CommandContext, file: &Path, mut options: Options) -> Result<[Trace; 2]> {
    if is_saved_trace(file)? {
        bail!("a saved trace needs a second file to be compared with");
    }
    options.engine = EngineChoice::Gpu;
    let captured = context.open(file, &options)?;

    options.engine = EngineChoice::Sim;
    options.wave_size = Some(captured.machine.wave_size);
    let simulated = context.open(file, &options)?;
    Ok([captured, simulated])
}

/// Opens two files, running the second as the first was run. A saved trace cannot adapt, so it is opened first.
fn open_both(context: &mut CommandContext, a: &Path, b: &Path, options: Options) -> Result<[Trace; 2]> {
    if is_saved_trace(a)? && is_saved_trace(b)? {
        let (trace_a, trace_b) = with_spinner(|progress| {
            progress.report("Reading the traces".into());
            rayon::join(|| read_trace(a, &options), || read_trace(b, &options))
        });
        Ok([trace_a?, trace_b?])
    } else if is_saved_trace(b)? {
        let trace_b = context.open_without_note(b, &options)?;
        let trace_a = context.open_without_note(a, &options.matching(&trace_b))?;
        Ok([trace_a, trace_b])
    } else {
        let trace_a = context.open_without_note(a, &options)?;
        let trace_b = context.open_without_note(b, &options.matching(&trace_a))?;
        Ok([trace_a, trace_b])
    }
}
