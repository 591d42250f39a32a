//! The Radix view: one round of a radix sort in four stages, and all rounds under it.
//!
//! The scenario's `radix` entry says where the keys and the counts are. `sort` reads the rest from the trace and judges
//! it against a stable sort, `current` picks the key to follow, and `draw` makes the figure.

mod current;
mod draw;
mod options;
mod part;
mod proposal;
mod sort;

pub use self::draw::{Bar, Chart, Drawn};
pub use self::options::{Options, Pick};
pub use self::part::Part;
pub use self::proposal::Proposal;
pub use self::sort::Cache;
use super::drawing::Figure;
use super::pane_size::PaneSize;
use super::scene::Scene;

/// A picture has this size, whatever the number of lanes.
const PICTURE_SIZE: PaneSize = PaneSize { width: 1200.0, height: 800.0 };

/// Draws the view for the window, which plots the bars of the histogram itself. `hovered` is the key under the pointer.
///
/// Returns `None` if the scenario does not say where the keys are. `cache` must only ever be used with one trace.
pub fn draw(scene: &Scene, cache: &mut Cache, available: PaneSize, hovered: Option<Pick>) -> Option<Drawn> {
    let sort = cache.sort_at(scene.trace, &scene.step)?;
    Some(draw::view(scene, &sort, available, hovered))
}

/// Draws the view as one figure, as pictures show it.
pub fn radix_with_histogram(scene: &Scene) -> Figure {
    let Some(drawn) = draw(scene, &mut Cache::default(), PICTURE_SIZE, None) else { return Figure::default() };
    let mut figure = drawn.chart.figure();
    figure.overlay(drawn.figure);
    figure
}
