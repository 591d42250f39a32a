//! Flow as a whole: in the window, where it fills a pane, and in a picture, where every number must be readable.

use super::draw::draw_bands;
use super::layout::{Extent, Layout};
use super::strip::Strip;
use crate::figure::drawing::Figure;
use crate::figure::grid::Grid;
use crate::figure::scene::Scene;
use crate::trace::StepIndex;

/// Columns that would be wider than this are wrapped into blocks of lanes, one under another.
const MAX_WIDTH: f32 = 1800.0;
/// Wrapping cuts the links between blocks, so a picture that has links may grow this wide first.
const MAX_LINKED_WIDTH: f32 = 4200.0;

/// Draws the Flow view. It fills the height of an [`Extent::Window`], and otherwise is as tall as its rows need.
pub fn flow(scene: &Scene, extent: &Extent) -> Figure {
    let layout = Layout::new(scene, extent);
    let grid = scene.grid;
    let has_links = layout.bands.iter().any(|band| band.operand.is_some());
    let max_lanes = (if has_links { MAX_LINKED_WIDTH } else { MAX_WIDTH } / grid.pitch) as u32;
    let (Some(first), Some(last)) = (layout.bands.first(), layout.bands.last()) else {
        return draw_bands(scene, layout, extent);
    };
    if grid.count <= max_lanes || matches!(extent, Extent::Window { .. }) {
        return draw_bands(scene, layout, extent);
    }

    let rows = Extent::Steps(first.entry.step.index..StepIndex(last.entry.step.index.0 + 1));
    let block_lanes = 1 << max_lanes.max(1).ilog2();
    let mut figure = Figure::default();
    for first in grid.columns().step_by(block_lanes as usize) {
        let block = scene.with_grid(Grid { first, count: (grid.columns().end - first).min(block_lanes), ..grid });
        let hidden_steps = if block.grid.columns().end == grid.columns().end { layout.hidden_steps } else { 0 };
        figure.stack(draw_bands(&block, Layout { hidden_steps, ..Layout::new(&block, &rows) }, &rows));
    }
    figure
}

/// The space that some rows of Flow need in order to show everything at full size.
pub struct Needs {
    /// The x at which the columns can start without breaking any label.
    pub left: f32,
    /// The number of characters in the longest number that must be written in each lane.
    pub characters: usize,
}

impl Needs {
    pub fn of(scene: &Scene, extent: &Extent) -> Self {
        let layout = Layout::new(scene, extent);
        let strips = layout.bands.iter().flat_map(|band| band.strips());
        Self {
            left: strips.clone().map(Strip::natural_left).fold(0.0, f32::max),
            characters: strips.map(Strip::longest_text).max().unwrap_or(0),
        }
    }
}
