//! `lanescope render` draws a picture, an animation or a web page of a run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use lanescope_core::base::error::Result;
use lanescope_core::base::printable::printable;
use lanescope_core::base::progress::Progress;
use lanescope_core::run::{Options, Recorded};
use lanescope_core::scenario::Overrides;
use lanescope_core::trace::Trace;

use crate::cli::context::{CommandContext, is_saved_trace};
use crate::cli::flags::RunFlags;
use crate::cli::spinner::with_spinner;
use crate::export::{Format, Picture};

#[derive(clap::Args)]
pub struct Arguments {
    /// A scenario, shader, trace or lesson
    file: PathBuf,
    /// The picture: .svg, .pdf, .png, .gif or .html
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    picture: Picture,
    #[command(flatten)]
    running: RunFlags,
}

pub fn render(context: &mut CommandContext, arguments: Arguments) -> Result<()> {
    let Arguments { file, output, picture, running } = arguments;
    let run = PictureRun::new(&file, running)?;
    for note in draw(context, &run, &picture, &output)? {
        writeln!(context.out, "note: {}", printable(&note))?;
    }
    Ok(())
}

/// The run that a picture is drawn from.
pub struct PictureRun<'f> {
    file: &'f Path,
    pub options: Options,
    /// The file can be run again, and the user has not chosen its workgroups.
    may_record_more: bool,
}

impl<'f> PictureRun<'f> {
    pub fn new(file: &'f Path, flags: RunFlags) -> Result<Self> {
        let is_run = !is_saved_trace(file)?;
        let may_record_more = is_run && flags.workgroup.is_none();
        // The same command must give the same picture on every machine, so the GPU is used only on request.
        let mut options = Options::from(flags);
        if is_run {
            options.default_to_simulator();
        }
        Ok(Self { file, options, may_record_more })
    }

    fn changes_inputs(&self) -> bool {
        let Overrides { entry, constants, defines, case, .. } = &self.options.overrides;
        entry.is_some() || case.is_some() || !constants.is_empty() || !defines.is_empty()
    }

    /// Makes the trace, and completes the picture from what its scenario asks for.
    pub fn prepare(&self, context: &mut CommandContext, asked: &Picture, format: Format) -> Result<(Trace, Picture)> {
        let mut trace = context.open(self.file, &self.options)?;
        let mut picture = asked.or_scenario_picture(&trace)?;
        // The author's labels may be false of other inputs, or need workgroups that this run cannot record.
        if self.changes_inputs() || !self.may_record_more && picture.wants_every_workgroup(&trace) {
            picture = asked.clone();
        }
        if format.has_steps() && picture != *asked {
            picture = Picture { style: asked.style.clone(), ..picture.for_stepping() };
        }

        let mut wants_more = picture.wants_every_workgroup(&trace);
        if format == Format::Html {
            for note in &trace.about.guide.notes {
                wants_more |= Picture::of_note(note)?.wants_every_workgroup(&trace);
            }
        }
        // Recording more workgroups renumbers the steps, so it is not done if the picture names one.
        if wants_more && self.may_record_more && picture.step.is_none() && picture.steps.is_none() {
            trace = context.open(self.file, &Options { recorded: Recorded::ALL, ..self.options.clone() })?;
        }
        Ok((trace, picture))
    }
}

/// Writes a picture, and returns what the user should know about it.
pub fn draw(context: &mut CommandContext, run: &PictureRun, picture: &Picture, output: &Path) -> Result<Vec<String>> {
    // This refuses an unknown extension before any time is spent on a run.
    let format = Format::of(output)?;
    let (trace, picture) = run.prepare(context, picture, format)?;
    let trace = Arc::new(trace);
    let mut notes = with_spinner(|progress| {
        progress.report(format!("Drawing {}", output.display()));
        save(&picture, &trace, output, progress)
    })?;
    notes.extend(trace.cut.clone());
    Ok(notes)
}

/// Saves a picture, which may be a screenshot of the window.
#[cfg(feature = "gui")]
fn save(picture: &Picture, trace: &Arc<Trace>, path: &Path, progress: &Progress) -> Result<Vec<String>> {
    let mut draw_window = crate::app::screenshot(trace.clone(), picture);
    picture.save(trace, Some(&mut draw_window), path, progress)
}

#[cfg(not(feature = "gui"))]
fn save(picture: &Picture, trace: &Arc<Trace>, path: &Path, progress: &Progress) -> Result<Vec<String>> {
    picture.save(trace, None, path, progress)
}
