//! Draws a trace as a picture, an animation or a web page. It needs no display and no GPU, and knows nothing of egui or
//! the engines.
//!
//! A [`Picture`] holds the options. `steps` chooses the steps that it covers, `frames` draws a figure for each frame,
//! `sheet` dresses those, and `svg`, `pdf`, `raster` and `html` encode them.

#[cfg(feature = "gui")]
mod arguments;
mod authored;
mod coloring;
mod columns;
mod fit;
pub mod fonts;
mod format;
mod frames;
mod glyphs;
mod html;
mod outlines;
mod pdf;
mod picture;
mod raster;
mod row_width;
mod sheet;
mod steps;
mod style;
mod subject;
mod svg;
mod window_size;

use std::path::Path;

use lanescope_core::base::error::Result;
use lanescope_core::base::progress::Progress;
use lanescope_core::figure::Figure;
use lanescope_core::files::write_whole;
use lanescope_core::trace::Trace;

pub use self::authored::parse_options;
pub use self::format::Format;
pub use self::frames::DrawWindow;
pub use self::html::{Book, Entry};
pub use self::picture::Picture;
pub use self::style::{Style, ThemeChoice};
#[cfg(feature = "gui")]
pub use self::{
    coloring::ColorChoice, fit::Fit, frames::place_between, raster::pixels, row_width::RowWidth, subject::Subject,
};

impl Picture {
    /// Draws the picture as one figure. Without `window`, a picture of the whole window is refused.
    pub fn still(&self, trace: &Trace, window: Option<&mut DrawWindow>) -> Result<Figure> {
        frames::still(self, trace, window)
    }

    /// Draws the picture, and writes it in the format that the extension of `path` names.
    ///
    /// Returns a sentence on each thing that the user should know, and that the picture does not say itself.
    pub fn save(
        &self,
        trace: &Trace,
        window: Option<&mut DrawWindow>,
        path: &Path,
        progress: &Progress,
    ) -> Result<Vec<String>> {
        let format = Format::of(path)?;
        let mut notes = Vec::new();
        let bytes = match format {
            Format::Html => {
                let mut book = Book::new(&trace.about.title, self.style.theme());
                notes = book.add_run(Entry::default(), self, trace, progress)?;
                book.finish().into_bytes()
            }
            Format::Gif => {
                let frames = frames::animation(self, trace, window)?;
                let scale = frames.first().map_or(1.0, |frame| self.style.pixel_scale(&frame.figure, format));
                notes.extend(frames.last().into_iter().flat_map(|frame| frame.figure.notes.omissions.clone()));
                raster::gif(&frames, scale, progress)?
            }
            Format::Svg | Format::Pdf | Format::Png => {
                let figure = self.still(trace, window)?;
                notes.extend_from_slice(&figure.notes.omissions);
                notes.extend(self.style.fit.and_then(|fit| fit.warning(&figure)));
                self.encode_still(&figure, format)?
            }
        };
        progress.check()?;
        write_whole(path, |out| out.write_all(&bytes))?;
        Ok(notes)
    }

    fn encode_still(&self, figure: &Figure, format: Format) -> Result<Vec<u8>> {
        let scale = self.style.pixel_scale(figure, format);
        let viewer = if self.style.outlines { svg::Viewer::WithoutFonts } else { svg::Viewer::Any };
        match format {
            Format::Svg => Ok(svg::document(figure, scale, viewer).into_bytes()),
            Format::Pdf => Ok(pdf::document(figure, scale)),
            _ => raster::png(figure, scale),
        }
    }
}
