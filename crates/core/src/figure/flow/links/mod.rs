//! The links from a wave operation's operand to its result: arrows for shuffles, and brackets for scans and reductions.

mod area;
mod arrows;
mod brackets;

pub use self::area::LinkArea;
use crate::figure::drawing::Figure;
use crate::figure::grid::Grid;
use crate::kernel::WaveOp;
use crate::trace::Step;

/// The gap between the operand and the result of a [`WaveOp::Match`]. No links are drawn in it, since letters in the
/// cells of the result already show which lanes hold the same value.
const MATCH_HEIGHT: f32 = 12.0;

/// The height that the links of a step need. It is `None` if the step is not a wave operation, or is one that the
/// Flow view shows without its operand, such as a ballot.
pub fn height(step: &Step, grid: &Grid) -> Option<f32> {
    match step.wave_op()? {
        WaveOp::Shuffle(_) => Some(arrows::height(step, grid)),
        WaveOp::Match => Some(MATCH_HEIGHT),
        _ => brackets::height(step),
    }
}

/// Draws the links of the area's step. A step that needs none has no brackets, so nothing is drawn for it.
pub fn draw(figure: &mut Figure, area: &LinkArea) {
    if area.step.shuffle().is_some() {
        arrows::draw(figure, area);
    } else {
        brackets::draw(figure, area);
    }
}
