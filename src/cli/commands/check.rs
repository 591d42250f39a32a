//! `lanescope check` simulates files at every wave size under several schedules, and prints which runs fail.

use std::path::{Path, PathBuf};

use lanescope_core::base::error::{Result, bail};
use lanescope_core::report;
use lanescope_core::run::{self, CheckResults, Coverage, EngineChoice, Options};

use crate::cli::context::CommandContext;
use crate::cli::flags::{ReportFlags, RunFlags};
use crate::cli::spinner::with_spinner;
use crate::cli::status::Status;

#[derive(clap::Args)]
pub struct Arguments {
    /// Scenarios, shaders or lessons
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also try short waves and interleaved lanes
    #[arg(long)]
    strict: bool,
    /// Fail if the output depends on the wave size or the schedule
    #[arg(long)]
    same_output: bool,
    #[command(flatten)]
    reporting: ReportFlags,
    #[command(flatten)]
    running: RunFlags,
}

pub fn check(context: &mut CommandContext, arguments: Arguments) -> Result<Status> {
    let Arguments { files, strict, same_output, reporting, running } = arguments;
    let options = Options::from(running);
    let coverage = if strict { Coverage::Strict } else { Coverage::Standard };
    if options.engine == EngineChoice::Gpu {
        bail!("`check` tries every wave size, which only the simulator has; leave out --engine gpu");
    }

    context.for_each_file(&files, &reporting, |context, file| {
        let results = check_file(context, file, &options, coverage)?;
        let passed = results.passed() && !(same_output && results.outputs_differ());
        if reporting.json {
            writeln!(context.out, "{}", report::json::check(&results, passed))?;
        } else {
            write!(context.out, "{}", report::check::describe(&results, passed, reporting.text_options()))?;
        }
        Ok(Status::passed_if(passed))
    })
}

fn check_file(
    context: &mut CommandContext,
    file: &Path,
    options: &Options,
    coverage: Coverage,
) -> Result<CheckResults> {
    let (path, files) = context.locate(file, options)?;
    let results = with_spinner(|progress| {
        let scenario = context.runner.load(&path, &files, options, progress)?;
        run::check_scenario(&scenario, options, coverage, progress)
    })?;
    if results.claimed_runs().next().is_none() {
        bail!("the options leave none of the wave sizes that {} is written for", file.display());
    }
    Ok(results)
}
