//! A figure becomes SVG, PNG or GIF. This module knows nothing of egui or the engines, and needs no display or GPU.

pub mod fonts;
mod picture;
mod raster;
mod svg;

use std::path::Path;

pub use self::picture::{Picture, Subject, ThemeChoice, opening_step};
pub use self::raster::pixels;
use lanescope_core::base::error::{Error, Result};
use lanescope_core::base::progress::Progress;
use lanescope_core::figure::Figure;
use lanescope_core::files::write_whole;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Svg,
    Png,
    Gif,
}

impl Format {
    pub const ALL: [(&str, Self); 3] = [("svg", Self::Svg), ("png", Self::Png), ("gif", Self::Gif)];

    pub fn of(path: &Path) -> Result<Self> {
        let known = Self::ALL
            .iter()
            .find(|(extension, _)| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)));
        known.map(|(_, format)| *format).ok_or_else(|| {
            Error::new(format!("cannot tell what to write to {}", path.display()))
                .help("end its name in .svg, .png or .gif")
        })
    }
}

/// A figure, and for how many hundredths of a second an animation shows it.
pub type Frame = (Figure, u16);

/// A still picture takes the last frame.
pub fn write(frames: &[Frame], scale: f32, path: &Path, progress: &Progress) -> Result<()> {
    let (last, _) = frames.last().ok_or_else(|| Error::new("there is no step to draw"))?;
    let bytes = match Format::of(path)? {
        Format::Svg => svg::document(last, scale, true).into_bytes(),
        Format::Png => pixels(last, scale)?
            .encode_png()
            .map_err(|cause| Error::new(format!("cannot encode the picture: {cause}")))?,
        Format::Gif => raster::animation(frames, scale, progress)?,
    };
    progress.check()?;
    write_whole(path, |out| out.write_all(&bytes))
}
