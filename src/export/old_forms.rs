//! The forms that `Picture::still`, `Picture::save` and `Format::all` replace.

use std::path::Path;

use lanescope_core::base::error::Result;
use lanescope_core::base::progress::Progress;
use lanescope_core::figure::Figure;
use lanescope_core::files::write_whole;
use lanescope_core::trace::Trace;

use super::frames::{self, DrawWindow, Frame};
use super::{Format, Picture, raster, svg};

impl Format {
    // REMOVE
    pub const ALL: [(&str, Self); 3] = [("svg", Self::Svg), ("png", Self::Png), ("gif", Self::Gif)];
}

impl Picture {
    // REMOVE
    pub fn frames(&self, trace: &Trace, animated: bool, window: &mut DrawWindow) -> Result<Vec<(Figure, u16)>> {
        if !animated {
            return Ok(vec![(self.still(trace, Some(window))?, 0)]);
        }
        let frames = frames::animation(self, trace, Some(window))?;
        Ok(frames.into_iter().map(|frame| (frame.figure, frame.centiseconds)).collect())
    }
}

// REMOVE
pub fn write(frames: &[(Figure, u16)], scale: f32, path: &Path, progress: &Progress) -> Result<()> {
    let frames: Vec<Frame> =
        frames.iter().cloned().map(|(figure, centiseconds)| Frame { figure, centiseconds }).collect();
    let bytes = match Format::of(path)? {
        Format::Svg => svg::document(&frames[0].figure, scale, svg::Viewer::Any).into_bytes(),
        Format::Png => raster::png(&frames[0].figure, scale)?,
        Format::Gif => raster::gif(&frames, scale, progress)?,
    };
    progress.check()?;
    write_whole(path, |out| out.write_all(&bytes))
}
