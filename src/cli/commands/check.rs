//! `lanescope check` simulates files at every wave size under several schedules, and prints which runs fail.

use std::io::Write;
use std::path::{Path, PathBuf};

use lanescope_core::base::error::{Result, bail};
use lanescope_core::base::printable::printable;
use lanescope_core::report;
use lanescope_core::report::check::Table;
use lanescope_core::run::{CheckPlan, CheckResults, Coverage, EngineChoice, Options, check_cases, explain_check};

use crate::cli::context::CommandContext;
use crate::cli::flags::{Format, ReportFlags, RunFlags};
use crate::cli::spinner::{beside_spinner, with_spinner};
use crate::cli::status::Status;

#[derive(clap::Args)]
pub struct Arguments {
    /// Scenarios, shaders, lessons or exercises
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
    let mut options = Options::from(running);
    options.limits = options.limits.for_simulator();
    let coverage = if strict { Coverage::Strict } else { Coverage::Standard };
    if options.engine == EngineChoice::Gpu {
        bail!("`check` tries every wave size, which only the simulator has; leave out --engine gpu");
    }

    context.for_each_file(&files, &reporting, |context, file, sarif| {
        let (path, files) = context.locate(file, &options)?;
        let scenario = with_spinner(|progress| context.runner.load(&path, &files, &options, progress))?;
        let plan = CheckPlan::new(&scenario, &options, coverage);
        if !plan.has_claimed_run() {
            bail!("the options leave none of the wave sizes that {} is written for", file.display());
        }

        let mut results = match reporting.format() {
            Format::Text => run_and_print_table(&plan, context.out)?,
            Format::Json | Format::Sarif => with_spinner(|progress| plan.run(progress, &mut |_| Ok(())))?,
        };
        with_spinner(|progress| explain_check(&scenario, &mut results, progress))?;
        with_spinner(|progress| {
            let load = &mut |options: &Options| context.runner.load(&path, &files, options, progress);
            check_cases(&scenario, &mut results, &options, coverage, load, progress)
        })?;
        let passed = results.passed() && !(same_output && results.outputs_differ());
        if let Some(log) = sarif {
            log.add_check(&results, passed);
        }
        match reporting.format() {
            Format::Text => {
                write!(context.out, "{}", report::check::details(&results, passed, reporting.text_options()))?;
                if scenario.is_exercise {
                    writeln!(context.out, "{}", exercise_line(file, passed, &options))?;
                }
            }
            Format::Json => writeln!(context.out, "{}", report::json::check(&results, passed))?,
            Format::Sarif => {}
        }
        Ok(Status::passed_if(passed))
    })
}

/// An exercise is solved only by a check that no option has narrowed.
fn exercise_line(file: &Path, passed: bool, options: &Options) -> String {
    let is_whole = *options == Options { engine: options.engine, limits: options.limits, ..Options::default() };
    if !passed {
        format!("Not solved yet. For a hint: lanescope exercise {} --hint 1", printable(&file.to_string_lossy()))
    } else if is_whole {
        "Solved.".into()
    } else {
        "Check it without these options to see whether it is solved.".into()
    }
}

/// Prints the title at once, and then each wave size's row as soon as it is known.
fn run_and_print_table(plan: &CheckPlan, out: &mut (dyn Write + Send)) -> Result<CheckResults> {
    let mut print = |text: &str| {
        out.write_all(text.as_bytes())?;
        out.flush()
    };
    print(&report::check::title(&plan.scenario.about))?;

    let mut table = Table::of_plan(plan);
    beside_spinner(|spinner| {
        plan.run(&spinner.progress, &mut |runs| Ok(spinner.hidden_during(|| print(&table.row(runs)))?))
    })
}
