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
use lanescope_core::trace::{StepIndex, Trace};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Svg,
    Png,
    Gif,
}

impl Format {
    pub const ALL: [(&str, Self); 3] = [("svg", Self::Svg), ("png", Self::Png), ("gif", Self::Gif)];

    pub fn all() -> [Self; 3] {
        [Self::Svg, Self::Png, Self::Gif]
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Gif => "gif",
        }
    }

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

/// Draws the whole window at a step, with the values of a shuffle so far along their arrows.
pub type DrawWindow<'w> = dyn FnMut(StepIndex, Option<f32>) -> Result<Figure> + 'w;

impl Picture {
    /// Draws the picture as one figure. Without `window`, a picture of the whole window is refused.
    pub fn still(&self, trace: &Trace, window: Option<&mut DrawWindow>) -> Result<Figure> {
        let mut refuse = |_, _| Err(Error::new("this build has no window to draw"));
        let mut frames = match window {
            Some(window) => self.frames(trace, false, window)?,
            None => self.frames(trace, false, &mut refuse)?,
        };
        Ok(frames.pop().map(|(figure, _)| figure).unwrap_or_default())
    }

    /// Draws the picture and writes it in the format that the extension of `path` names.
    pub fn save(&self, trace: &Trace, window: Option<&mut DrawWindow>, path: &Path, progress: &Progress) -> Result<()> {
        let animated = Format::of(path)? == Format::Gif;
        let mut refuse = |_, _| Err(Error::new("this build has no window to draw"));
        let frames = match window {
            Some(window) => self.frames(trace, animated, window)?,
            None => self.frames(trace, animated, &mut refuse)?,
        };
        write(&frames, self.scale, path, progress)
    }
}
