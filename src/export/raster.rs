//! PNG and GIF, drawn on the CPU with our own fonts and no others.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg;

use super::{Frame, svg};
use crate::export::fonts;
use lanescope_core::base::error::{Error, Result};
use lanescope_core::base::progress::Progress;
use lanescope_core::figure::Figure;

const MAX_PIXELS: f32 = 200e6;

static FONTS: LazyLock<Arc<usvg::fontdb::Database>> = LazyLock::new(|| {
    let mut database = usvg::fontdb::Database::new();
    for font in [fonts::SANS, fonts::BOLD, fonts::MONO] {
        database.load_font_data(font.into());
    }
    Arc::new(database)
});

pub fn pixels(figure: &Figure, scale: f32) -> Result<Pixmap> {
    let [width, height] = [figure.width, figure.height].map(|side| (side.ceil() * scale).ceil());
    let too_large = || {
        Error::new(format!("a picture of {width}×{height} pixels is too large"))
            .help("choose fewer steps or lanes, or a smaller --scale")
    };
    let mut pixmap = (width * height <= MAX_PIXELS)
        .then(|| Pixmap::new(width as u32, height as u32))
        .flatten()
        .ok_or_else(too_large)?;
    let options = usvg::Options { fontdb: FONTS.clone(), ..Default::default() };
    let tree = usvg::Tree::from_str(&svg::document(figure, scale, false), &options)
        .map_err(|cause| Error::new(format!("cannot draw the picture: {cause}")))?;
    resvg::render(&tree, Transform::identity(), &mut pixmap.as_mut());
    Ok(pixmap)
}

/// All frames have the same size.
pub fn animation(frames: &[Frame], scale: f32, progress: &Progress) -> Result<Vec<u8>> {
    const QUANTIZER_SPEED: i32 = 15;
    let failed = |cause: &dyn std::fmt::Display| Error::new(format!("cannot encode the animation: {cause}"));
    let begun = AtomicUsize::new(0);
    let encode = |(figure, delay): &Frame| {
        progress.check()?;
        progress.advance(begun.fetch_add(1, Ordering::Relaxed), frames.len());
        let pixmap = pixels(figure, scale)?;
        let side = |side: u32| u16::try_from(side).map_err(|_| failed(&"a GIF is at most 65,535 pixels wide and high"));
        let mut frame = gif::Frame::from_rgba_speed(
            side(pixmap.width())?,
            side(pixmap.height())?,
            &mut pixmap.take_demultiplied(),
            QUANTIZER_SPEED,
        );
        (frame.delay, frame.dispose) = (*delay, gif::DisposalMethod::Background);
        frame.make_lzw_pre_encoded();
        Ok(frame)
    };
    let frames: Vec<gif::Frame> = frames.par_iter().map(encode).collect::<Result<_>>()?;
    let mut encoder =
        gif::Encoder::new(Vec::new(), frames[0].width, frames[0].height, &[]).map_err(|cause| failed(&cause))?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(|cause| failed(&cause))?;
    frames.iter().try_for_each(|frame| encoder.write_lzw_pre_encoded_frame(frame)).map_err(|cause| failed(&cause))?;
    encoder.into_inner().map_err(|cause| failed(&cause))
}
