//! The sizes of pictures for slides and for print.

use clap::ValueEnum;
use lanescope_core::figure::Figure;

use super::format::Format;
use super::style::Style;

/// SVG and PDF take a pixel to be this part of an inch, as CSS does.
const PIXELS_PER_INCH: f32 = 96.0;
const MILLIMETRES_PER_INCH: f32 = 25.4;
pub const PDF_POINTS_PER_PIXEL: f32 = 0.75;
/// A PNG for print has this many pixels to the inch.
const PRINT_RESOLUTION: f32 = 300.0;

const SLIDE_PIXELS: [f32; 2] = [1920.0, 1080.0];
/// The part of a slide's width or height that its picture fills.
const SLIDE_FILL: f32 = 0.94;
const PAGE_MILLIMETRES: f32 = 170.0;
const COLUMN_MILLIMETRES: f32 = 84.0;

/// The size of a figure's numbers, in its own points.
const NUMBER_SIZE: f32 = 12.0;
/// Printed numbers that have fewer typographic points than this are hard to read.
const MIN_PRINTED_SIZE: f32 = 5.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Fit {
    /// 1920 by 1080 pixels
    Slide,
    /// 170 mm wide, the text of a page
    Page,
    /// 84 mm wide, one of a page's two columns
    Column,
}

impl Fit {
    fn width_in_pixels(self) -> f32 {
        match self {
            Self::Slide => SLIDE_PIXELS[0],
            Self::Page => (PAGE_MILLIMETRES / MILLIMETRES_PER_INCH * PIXELS_PER_INCH).floor(),
            Self::Column => (COLUMN_MILLIMETRES / MILLIMETRES_PER_INCH * PIXELS_PER_INCH).floor(),
        }
    }

    /// Centres a figure on a sheet of the right shape. For print, a small figure gets margins and is not enlarged.
    pub(super) fn center(self, figure: Figure) -> Figure {
        let mut sheet = Figure::new(figure.width.max(self.width_in_pixels()).ceil(), figure.height);
        if self == Self::Slide {
            // Both sides are multiples of 16:9 in whole points, so the pixels come out exact.
            let unit = ((figure.width / 16.0).max(figure.height / 9.0) / SLIDE_FILL).ceil();
            sheet = Figure::new(unit * 16.0, unit * 9.0);
        }
        let corner = [((sheet.width - figure.width) / 2.0).floor(), ((sheet.height - figure.height) / 2.0).floor()];
        sheet.place(figure, corner);
        sheet
    }

    /// A warning, if a figure has to shrink too far.
    pub(super) fn warning(self, figure: &Figure) -> Option<String> {
        let size = NUMBER_SIZE * self.width_in_pixels() / figure.width * PDF_POINTS_PER_PIXEL;
        (self != Self::Slide && size < MIN_PRINTED_SIZE).then(|| {
            format!("At this width the numbers are only {size:.1} pt high. Fewer lanes or no labels make them larger.")
        })
    }
}

impl Style {
    /// The pixels for each point of a finished figure.
    pub fn pixel_scale(&self, figure: &Figure, format: Format) -> f32 {
        let scale = self.scale.unwrap_or(1.0);
        let Some(fit) = self.fit else { return scale };
        let is_printed_raster = fit != Fit::Slide && format == Format::Png;
        let density = if is_printed_raster { PRINT_RESOLUTION / PIXELS_PER_INCH } else { 1.0 };
        scale * density * fit.width_in_pixels() / figure.width.ceil()
    }
}
