//! `lanescope render` draws a picture or an animation of a run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use lanescope_core::base::error::Result;
use lanescope_core::base::printable::printable;
use lanescope_core::base::progress::Progress;
use lanescope_core::run::{EngineChoice, Options, Recorded};
use lanescope_core::trace::Trace;

use crate::cli::context::{CommandContext, is_saved_trace};
use crate::cli::flags::RunFlags;
use crate::cli::spinner::with_spinner;
use crate::export::{Format, Picture, Subject};

#[derive(clap::Args)]
pub struct Arguments {
    /// A scenario, shader, trace or lesson
    file: PathBuf,
    /// The picture: .svg, .png or .gif
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    picture: Picture,
    #[command(flatten)]
    running: RunFlags,
}

pub fn render(context: &mut CommandContext, arguments: Arguments) -> Result<()> {
    let Arguments { file, output, picture, running } = arguments;
    // This refuses an unknown extension before any time is spent on a run.
    Format::of(&output)?;

    // Recording more workgroups renumbers the steps, so it is not done if the command names one.
    let is_run = !is_saved_trace(&file)?;
    let may_record_more = is_run && running.workgroup.is_none() && picture.step.is_none() && picture.steps.is_none();

    // The same command must give the same picture on every machine, so the GPU is used only on request.
    let mut options = Options::from(running);
    if is_run && options.engine == EngineChoice::Auto && options.gpu.device.is_none() {
        options.engine = EngineChoice::Sim;
    }
    let mut trace = context.open(&file, &options)?;

    if picture.subject(&trace) == Subject::Dataflow
        && may_record_more
        && picture.view_options().dataflow.wants_every_workgroup(&trace)
    {
        trace = context.open(&file, &Options { recorded: Recorded::ALL, ..options })?;
    }
    let trace = Arc::new(trace);

    with_spinner(|progress| {
        progress.report(format!("Drawing {}", output.display()));
        save(&picture, &trace, &output, progress)
    })?;
    if let Some(cut) = &trace.cut {
        writeln!(context.out, "note: {}", printable(cut))?;
    }
    Ok(())
}

/// Saves a picture, which may be a screenshot of the window.
#[cfg(feature = "gui")]
fn save(picture: &Picture, trace: &Arc<Trace>, path: &Path, progress: &Progress) -> Result<()> {
    let mut draw_window = crate::app::screenshot(trace.clone(), picture);
    picture.save(trace, Some(&mut draw_window), path, progress)
}

#[cfg(not(feature = "gui"))]
fn save(picture: &Picture, trace: &Arc<Trace>, path: &Path, progress: &Progress) -> Result<()> {
    picture.save(trace, None, path, progress)
}
