//! The Radix view: the keys of a sort coloured by digit, where the step moves them, and the histogram of the digits.
//!
//! The scenario's `radix` entry says where the keys and the counts are. Everything else is read from the trace.
//! `keys` and `histogram` choose what to show, and `key_figure` and `bars` draw it.

mod bars;
mod histogram;
mod key_figure;
mod keys;
mod options;
mod part;
mod sort;

pub use self::histogram::Histogram;
use self::keys::Keys;
pub use self::options::Options;
pub use self::part::Part;
use self::sort::Sort;
use super::drawing::Figure;
use super::scene::Scene;

/// Draws every buffer of keys, or returns `None` if the scenario does not say where they are.
///
/// The histogram is not part of it, since the window draws that as a plot.
pub fn radix(scene: &Scene) -> Option<Figure> {
    let sort = Sort::new(scene)?;
    let mut figure = Figure::new(scene.grid.width(), 0.0);
    for buffer in sort.key_buffers() {
        if let Some(keys) = Keys::new(&sort, buffer) {
            figure.stack(key_figure::draw(&keys));
        }
    }
    Some(figure)
}

/// Draws the keys with the histogram under them, as pictures show the view.
pub fn radix_with_histogram(scene: &Scene) -> Figure {
    let mut figure = radix(scene).unwrap_or_default();
    if let Some(histogram) = Histogram::of(scene) {
        figure.stack(bars::draw(scene, &histogram));
    }
    figure
}
