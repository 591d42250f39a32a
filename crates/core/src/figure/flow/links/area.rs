//! What arrows and brackets have in common: the space that they span, and their strokes.

use crate::figure::drawing::Stroke;
use crate::figure::flow::band::{Band, Operand};
use crate::figure::scene::Scene;
use crate::figure::theme::Color;
use crate::trace::Step;
use crate::values::lanes::{Lane, LaneMask};

/// The height of the simplest links. Long arrows and stacked brackets need more.
pub const MIN_HEIGHT: f32 = 36.0;
/// The space between the ends of a link and the cells that it joins.
const CLEARANCE: f32 = 1.0;
/// The links of the current row end on its frame.
const FRAME_CLEARANCE: f32 = 4.0;

/// The space between the operand row and the result row of one wave operation.
pub struct LinkArea<'s> {
    pub scene: &'s Scene<'s>,
    pub step: Step<'s>,
    /// The y at which links start.
    pub top: f32,
    /// The y at which links end.
    pub bottom: f32,
    /// Whether the operation is in the current row.
    pub is_current: bool,
    /// The colour of the arrow from each shown lane, if it is not plain.
    pub arrow_colors: &'s [Option<Color>],
}

impl<'s> LinkArea<'s> {
    /// The links of a band's operand, whose cells end at `y`.
    pub fn new(scene: &'s Scene<'s>, band: &Band<'s>, operand: &'s Operand, y: f32) -> Self {
        Self {
            scene,
            step: band.entry.step,
            top: y + CLEARANCE,
            bottom: y + operand.links_height - if band.is_current { FRAME_CLEARANCE } else { CLEARANCE },
            is_current: band.is_current,
            arrow_colors: &operand.arrow_colors,
        }
    }

    /// The stroke of the arrow from a lane, unless it stands out.
    pub fn stroke_from(&self, source: Lane) -> Stroke {
        let grid = &self.scene.grid;
        let own_color = if grid.shows(source) { self.arrow_colors.get(grid.position(source)) } else { None };
        let plain = self.plain_stroke();
        Stroke { color: own_color.copied().flatten().unwrap_or(plain.color), ..plain }
    }

    /// The stroke of links that do not stand out.
    pub fn plain_stroke(&self) -> Stroke {
        let theme = self.scene.theme;
        Stroke::arrow(
            self.scene.grid.pitch,
            if self.is_current && !self.scene.options.is_clean { theme.accent } else { theme.arrow },
        )
    }

    /// Whether the links into a lane's result stand out, because that result is lit or the lane is hovered.
    pub fn stands_out(&self, lane: Lane) -> bool {
        self.scene.is_lit(self.step.index, lane) || (self.is_current && self.scene.hovered == Some(lane))
    }

    /// Those of some lanes that have a column in the figure.
    pub fn shown(&self, lanes: LaneMask) -> impl Iterator<Item = Lane> {
        lanes.lanes().filter(|&lane| self.scene.grid.shows(lane))
    }
}
