//! Draws a trace as an SVG, a PNG or a GIF. It needs no display and no GPU, and knows nothing of egui or the engines.
//!
//! A [`Picture`] holds the options. `steps` chooses the steps that it covers, `frames` draws a figure for each frame,
//! and `svg` and `raster` encode those.

#[cfg(feature = "gui")]
mod arguments;
mod coloring;
mod columns;
pub mod fonts;
mod format;
mod frames;
mod picture;
mod raster;
mod row_width;
mod span;
mod steps;
mod subject;
mod svg;
mod window_size;

use std::path::Path;

use lanescope_core::base::error::Result;
use lanescope_core::base::progress::Progress;
use lanescope_core::figure::Figure;
use lanescope_core::files::write_whole;
use lanescope_core::trace::Trace;

pub use self::format::Format;
pub use self::frames::DrawWindow;
pub use self::picture::Picture;
pub use self::subject::Subject;
#[cfg(feature = "gui")]
pub use self::{
    coloring::ColorChoice, picture::ThemeChoice, raster::pixels, row_width::RowWidth, span::Span, steps::opening_step,
};

impl Picture {
    /// Draws the picture as one figure. Without `window`, a picture of the whole window is refused.
    pub fn still(&self, trace: &Trace, window: Option<&mut DrawWindow>) -> Result<Figure> {
        frames::still(self, trace, window)
    }

    /// Draws the picture, and writes it in the format that the extension of `path` names.
    pub fn save(&self, trace: &Trace, window: Option<&mut DrawWindow>, path: &Path, progress: &Progress) -> Result<()> {
        let bytes = match Format::of(path)? {
            Format::Svg => svg::document(&self.still(trace, window)?, self.scale, svg::Viewer::Any).into_bytes(),
            Format::Png => raster::png(&self.still(trace, window)?, self.scale)?,
            Format::Gif => raster::gif(&frames::animation(self, trace, window)?, self.scale, progress)?,
        };
        progress.check()?;
        write_whole(path, |out| out.write_all(&bytes))
    }
}
