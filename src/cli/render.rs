//! `lanescope render`

use std::path::PathBuf;
use std::sync::Arc;

use super::arguments::Running;
use super::{Session, Status, with_progress};
use crate::export::{self, Format, Picture};
use crate::run::{EngineChoice, Options};
use lanescope_core::base::error::Result;

#[derive(clap::Args)]
pub struct Render {
    /// A scenario, shader, trace or lesson
    file: PathBuf,
    /// The picture: .svg, .png or .gif
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    picture: Picture,
    #[command(flatten)]
    running: Running,
}

impl Session<'_> {
    /// A picture of a faulty kernel is no failure, so the status tells only whether it was drawn.
    pub(super) fn render(&mut self, Render { file, output, picture, running }: Render) -> Result<Status> {
        let (format, mut options) = (Format::of(&output)?, Options::from(running));
        // The same command must give the same picture on every machine.
        if options.engine == EngineChoice::Auto && options.gpu.device.is_none() {
            options.engine = EngineChoice::Sim;
        }
        let trace = Arc::new(self.open(&file, &options)?);
        with_progress(|progress| {
            progress.report(format!("Drawing {}", output.display()));
            #[cfg(feature = "gui")]
            let mut window = crate::app::portrait(trace.clone(), &picture);
            #[cfg(not(feature = "gui"))]
            let mut window = |_, _| Err(lanescope_core::base::error::Error::new("this build has no window to draw"));
            export::write(
                &picture.frames(&trace, format == Format::Gif, &mut window)?,
                picture.scale,
                &output,
                progress,
            )
        })?;
        trace.cut.iter().try_for_each(|cut| writeln!(self.out, "note: {cut}"))?;
        Ok(Status::Well)
    }
}
