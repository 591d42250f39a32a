//! Turns figures into a PNG or a GIF. resvg draws their SVG on the CPU, with the built-in fonts and no others.

use std::fmt::Display;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use lanescope_core::base::error::{Error, Result, bail};
use lanescope_core::base::progress::Progress;
use lanescope_core::figure::Figure;
use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg;

use super::frames::Frame;
use super::{fonts, svg};

const MAX_PIXELS: f32 = 200e6;
/// How hastily a GIF's palette is chosen, from 1 for the best colours to 30 for the least time.
const QUANTIZER_SPEED: i32 = 15;

static FONTS: LazyLock<Arc<usvg::fontdb::Database>> = LazyLock::new(|| {
    let mut database = usvg::fontdb::Database::new();
    for font in [fonts::SANS, fonts::BOLD, fonts::MONO] {
        database.load_font_data(font.into());
    }
    Arc::new(database)
});

/// Draws a figure with `scale` pixels for each point.
pub fn pixels(figure: &Figure, scale: f32) -> Result<Pixmap> {
    let mut pixmap = blank_pixmap(svg::pixel_length(figure.width, scale), svg::pixel_length(figure.height, scale))?;
    let options = usvg::Options { fontdb: FONTS.clone(), ..Default::default() };
    let tree = usvg::Tree::from_str(&svg::document(figure, scale, svg::Viewer::Resvg), &options)
        .map_err(|cause| Error::new(format!("cannot draw the picture: {cause}")))?;
    resvg::render(&tree, Transform::identity(), &mut pixmap.as_mut());
    Ok(pixmap)
}

fn blank_pixmap(width: f32, height: f32) -> Result<Pixmap> {
    if width * height <= MAX_PIXELS
        && let Some(pixmap) = Pixmap::new(width as u32, height as u32)
    {
        return Ok(pixmap);
    }
    let error = Error::new(format!("a picture of {width}×{height} pixels is too large"));
    Err(error.help("choose fewer steps or lanes, or a smaller --scale"))
}

pub fn png(figure: &Figure, scale: f32) -> Result<Vec<u8>> {
    pixels(figure, scale)?.encode_png().map_err(|cause| Error::new(format!("cannot encode the picture: {cause}")))
}

/// Encodes a looping animation. The frames must all have the same size.
pub fn gif(frames: &[Frame], scale: f32, progress: &Progress) -> Result<Vec<u8>> {
    let started = AtomicUsize::new(0);
    let compress = |frame: &Frame| {
        progress.check()?;
        progress.advance(started.fetch_add(1, Ordering::Relaxed), frames.len());
        compressed_frame(frame, scale)
    };
    let compressed: Vec<gif::Frame> = frames.par_iter().map(compress).collect::<Result<_>>()?;
    let Some(first) = compressed.first() else { bail!("there is no step to draw") };

    let mut encoder = gif::Encoder::new(Vec::new(), first.width, first.height, &[]).map_err(gif_error)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(gif_error)?;
    for frame in &compressed {
        encoder.write_lzw_pre_encoded_frame(frame).map_err(gif_error)?;
    }
    encoder.into_inner().map_err(gif_error)
}

/// Does the slow work for one frame, which can run beside that for the others: drawing, the palette and compression.
fn compressed_frame(frame: &Frame, scale: f32) -> Result<gif::Frame<'static>> {
    let pixmap = pixels(&frame.figure, scale)?;
    let too_large = |_| gif_error("a GIF is at most 65,535 pixels wide and high");
    let width = u16::try_from(pixmap.width()).map_err(too_large)?;
    let height = u16::try_from(pixmap.height()).map_err(too_large)?;

    let mut compressed = gif::Frame::from_rgba_speed(width, height, &mut pixmap.take_demultiplied(), QUANTIZER_SPEED);
    compressed.delay = frame.centiseconds;
    // Otherwise earlier frames would show through a transparent background.
    compressed.dispose = gif::DisposalMethod::Background;
    compressed.make_lzw_pre_encoded();
    Ok(compressed)
}

fn gif_error(cause: impl Display) -> Error {
    Error::new(format!("cannot encode the animation: {cause}"))
}
