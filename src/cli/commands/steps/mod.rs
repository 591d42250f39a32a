//! `lanescope steps` prints what each lane did at each step, as tables or as JSON.

mod table;

use std::io::Write;
use std::path::PathBuf;

use clap::builder::TypedValueParser;
use lanescope_core::base::error::Result;
use lanescope_core::report;
use lanescope_core::scenario::PassId;
use lanescope_core::trace::{Base, Step};

use self::table::print_tables;
use crate::cli::context::CommandContext;
use crate::cli::flags::RunFlags;
use crate::cli::output;
use crate::cli::status::Status;
use crate::run::choices::one_of;

#[derive(clap::Args)]
pub struct Arguments {
    /// A scenario, shader, trace or lesson
    file: PathBuf,
    #[command(flatten)]
    filter: StepFilter,
    /// How to write numbers
    #[arg(long, value_parser = one_of::<Base>(&[]), default_value = "dec")]
    base: Base,
    /// Print one JSON object a step
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    running: RunFlags,
}

/// Which steps are printed. Each flag may be given several times, and one that is not given allows every step.
#[derive(clap::Args)]
struct StepFilter {
    /// Only the steps on this line
    #[arg(long, value_name = "N")]
    line: Vec<u32>,
    /// Only the steps of this wave
    #[arg(long, value_name = "N")]
    wave: Vec<u32>,
    /// Only the steps of this pass, counted from 0
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).map(PassId))]
    pass: Vec<PassId>,
}

impl StepFilter {
    fn matches(&self, step: &Step) -> bool {
        allows(&self.line, step.site.at.line)
            && allows(&self.wave, step.wave.number)
            && allows(&self.pass, step.wave.pass)
    }
}

fn allows<T: PartialEq>(given: &[T], value: T) -> bool {
    given.is_empty() || given.contains(&value)
}

pub fn steps(context: &mut CommandContext, arguments: Arguments) -> Result<Status> {
    let Arguments { file, filter, base, json, running } = arguments;
    let trace = context.open(&file, &running.into())?;
    let mut steps = trace.all_steps().filter(|step| filter.matches(step)).peekable();

    let mut notes = report::text::notes(trace.about.remarks.iter().chain(&trace.cut));
    if steps.peek().is_none() {
        notes += &format!("note: none of the {} steps matches\n", trace.len());
    }

    if json {
        for step in steps {
            writeln!(context.out, "{}", report::json::step(&trace, &step))?;
        }
        // Every line of stdout must be JSON.
        write!(output::stderr(), "{notes}")?;
    } else {
        writeln!(context.out, "{}", report::text::heading(&trace))?;
        print_tables(context.out, &trace, steps, base)?;
        write!(context.out, "{notes}")?;
    }

    if !trace.passed() {
        writeln!(output::stderr(), "note: {}; `lanescope run` tells more", report::text::summary(&trace))?;
    }
    Ok(Status::passed_if(trace.passed()))
}
