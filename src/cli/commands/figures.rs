//! `lanescope figures` draws the pictures that scenarios have saved under `figures`.

use std::path::{Path, PathBuf};

use lanescope_core::base::error::{Error, Result};
use lanescope_core::base::limits::Limits;
use lanescope_core::base::printable::printable;
use lanescope_core::files::{FilePath, make_folder};
use lanescope_core::run::Options;
use lanescope_core::scenario::{SavedFigure, read_figures};

use super::render::{PictureRun, draw};
use crate::cli::context::CommandContext;
use crate::cli::flags::{LimitFlags, RunFlags};
use crate::cli::status::Status;
use crate::export::{Picture, parse_options};

#[derive(clap::Args)]
pub struct Arguments {
    /// Scenarios
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The folder for the figures; by default that of each scenario
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    limiting: LimitFlags,
}

/// What one entry of `figures` says.
#[derive(clap::Args)]
struct Entry {
    #[command(flatten)]
    picture: Picture,
    #[command(flatten)]
    running: RunFlags,
}

struct Job<'f> {
    scenario: &'f Path,
    figure: SavedFigure,
    output: PathBuf,
}

/// A figure that cannot be drawn does not stop the others.
pub fn figures(context: &mut CommandContext, arguments: Arguments) -> Result<Status> {
    let limits = Limits::from(arguments.limiting);
    let mut jobs: Vec<Job> = Vec::new();
    for scenario in &arguments.files {
        let (path, files) = context.locate(scenario, &Options { limits, ..Options::default() })?;
        files.set_limits(limits);
        let figures = read_figures(&path, &files)?;
        if figures.is_empty() {
            writeln!(context.out, "note: {} has no `figures`", printable(&path.name()))?;
        }
        let own_folder = if let FilePath::Disk(path) = &path { path.parent() } else { None };
        let folder = arguments.output.as_deref().or(own_folder).unwrap_or(Path::new(""));
        for figure in figures {
            let output = folder.join(&figure.file);
            if let Some(other) = jobs.iter().find(|job| job.output == output) {
                let places = format!("{} and {}", other.figure.options.written_at, figure.options.written_at);
                return Err(Error::new(format!("the figures at {places} would both be {}", output.display())));
            }
            jobs.push(Job { scenario, figure, output });
        }
    }

    let mut worst = Status::Passed;
    for job in &jobs {
        let result = draw_figure(context, job, limits).map_err(|error| error.about(&job.figure.file));
        context.out.flush()?;
        worst = worst.max(Status::of_result(result.map(|()| Status::Passed)));
    }
    Ok(worst)
}

fn draw_figure(context: &mut CommandContext, job: &Job, limits: Limits) -> Result<()> {
    let Entry { picture, running } = parse_options(&job.figure.options)?;
    let mut run = PictureRun::new(job.scenario, running)?;
    run.options.limits = limits;
    if let Some(folder) = job.output.parent() {
        make_folder(folder)?;
    }
    let notes = draw(context, &run, &picture, &job.output)?;
    writeln!(context.out, "{}", printable(&job.output.to_string_lossy()))?;
    for note in notes {
        writeln!(context.out, "  note: {}", printable(&note))?;
    }
    Ok(())
}
