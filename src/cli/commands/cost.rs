//! `lanescope cost` counts what each line of a kernel costs, or compares the counts of two runs.

use std::path::{Path, PathBuf};

use lanescope_core::analysis::cost::{Costs, pair_lines};
use lanescope_core::base::error::{Result, bail};
use lanescope_core::report;
use lanescope_core::run::{EngineChoice, Options, Recorded};

use crate::cli::context::{CommandContext, is_saved_trace};
use crate::cli::flags::{RunFlags, parse_wave_size};
use crate::cli::output::stdout_colour;
use crate::cli::spinner::with_spinner;
use crate::run::simulate_costs;

#[derive(clap::Args)]
pub struct Arguments {
    /// A scenario, shader, trace or lesson
    #[arg(value_name = "FILE")]
    a: PathBuf,
    /// Another, to compare with. It runs at the first one's wave size, if it can
    #[arg(value_name = "OTHER")]
    b: Option<PathBuf>,
    /// Compare with a run at this wave size: of OTHER, or else of FILE again
    #[arg(long, value_name = "N", value_parser = parse_wave_size)]
    versus_wave_size: Option<u32>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    running: RunFlags,
}

/// How to make one run.
#[derive(Clone)]
struct Request {
    options: Options,
    /// The user has not chosen which workgroups to count.
    counts_all: bool,
    /// The wave size to take if the options have none, and the kernel allows it.
    preferred_wave_size: Option<u32>,
}

pub fn cost(context: &mut CommandContext, arguments: Arguments) -> Result<()> {
    let Arguments { a, b, versus_wave_size, json, running } = arguments;
    let mut request =
        Request { counts_all: running.workgroup.is_none(), options: running.into(), preferred_wave_size: None };
    if versus_wave_size.is_some() && is_saved_trace(b.as_ref().unwrap_or(&a))? {
        bail!("a saved trace cannot be run again at another wave size; name its scenario or shader");
    }
    let first = count(context, &a, request.clone())?;

    if b.is_none() && versus_wave_size.is_none() {
        if json {
            writeln!(context.out, "{}", report::cost::json::run(&first))?;
        } else {
            write!(context.out, "{}", report::cost::describe(&first, stdout_colour()))?;
        }
        return Ok(());
    }

    request.preferred_wave_size = Some(first.machine.wave_size);
    request.options.wave_size = versus_wave_size.or(request.options.wave_size);
    let second = count(context, b.as_ref().unwrap_or(&a), request)?;
    let files = pair_lines(&first, &second);
    if json {
        writeln!(context.out, "{}", report::cost::json::comparison([&first, &second], &files))?;
    } else {
        write!(context.out, "{}", report::cost::compare([&first, &second], &files, stdout_colour()))?;
    }
    Ok(())
}

fn count(context: &mut CommandContext, file: &Path, request: Request) -> Result<Costs> {
    let Request { mut options, counts_all, preferred_wave_size } = request;
    if is_saved_trace(file)? {
        let trace = context.open(file, &options)?;
        return with_spinner(|progress| Costs::of_trace(&trace, progress));
    }

    // The same command must give the same counts on every machine, so the GPU is used only on request.
    options.default_to_simulator();
    let (path, files) = context.locate(file, &options)?;
    with_spinner(|progress| {
        let scenario = context.runner.load(&path, &files, &options, progress)?;
        if options.engine == EngineChoice::Sim {
            let allowed = preferred_wave_size.filter(|&size| scenario.check_wave_size(size).is_ok());
            options.wave_size = options.wave_size.or(allowed);
            if counts_all {
                return simulate_costs(&scenario, &options, progress);
            }
        }
        if counts_all {
            options.recorded = Recorded::ALL;
        }
        Costs::of_trace(&context.runner.run(&scenario, &options, progress)?, progress)
    })
}
