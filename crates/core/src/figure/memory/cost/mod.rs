//! The current access as the cost model sees it: a row of lanes, over the banks or the cache lines that they use.

mod banks;
mod cache_lines;

use crate::analysis::cost::{StepAccess, Unit};
use crate::figure::backdrop::{self, HEADER_HEIGHT};
use crate::figure::drawing::{Figure, Stroke};
use crate::figure::geometry::Rect;
use crate::figure::hit::Hit;
use crate::figure::pane_size::PaneSize;
use crate::figure::scene::Scene;
use crate::figure::text::{Align, SMALL_SIZE, TextStyle};
use crate::figure::theme::{Color, Theme};
use crate::report;
use crate::trace::{Region, StepLane};
use crate::values::lanes::{Lane, LaneMask};

/// The space for the names of the rows, and that between a name and its row.
const LABEL_WIDTH: f32 = 62.0;
const LABEL_GAP: f32 = 12.0;
const LANE_HEIGHT: f32 = 12.0;
const ARROWS_HEIGHT: f32 = 56.0;
/// The y at which the arrows end, and the memory starts.
const MEMORY_TOP: f32 = HEADER_HEIGHT + LANE_HEIGHT + ARROWS_HEIGHT;
/// The space between the ends of an arrow and what it joins.
const ARROW_CLEARANCE: f32 = 1.0;
const BOTTOM_GAP: f32 = 8.0;
const CELL_RADIUS: f32 = 2.0;
/// How much of the warning colour a cell has that wastes transactions.
const WASTE_STRENGTH: f32 = 0.5;

/// Draws the current step's access. There is no figure unless a lane touches shared memory or a buffer.
pub fn draw(scene: &Scene, available: PaneSize) -> Option<Figure> {
    let access = StepAccess::of(scene.trace, &scene.step)?;
    let region = scene.trace.accessed_region(&scene.step)?;
    let scene = &scene.with_grid(scene.grid.refit(LABEL_WIDTH, available.width));

    let mut figure = Figure::default();
    let remark = format!("line {} · {}", scene.step.site.at.line, access.cost);
    figure.heading(&report::label(&scene.step), &remark, scene.theme);
    let diagram = Diagram { scene, access: &access, region, available };
    figure.stack(match access.cost.unit {
        Unit::BankWays => diagram.over_banks()?,
        Unit::CacheLines => diagram.over_cache_lines(),
    });
    figure.height += BOTTOM_GAP;
    Some(figure)
}

struct Diagram<'a> {
    scene: &'a Scene<'a>,
    access: &'a StepAccess,
    region: Region,
    available: PaneSize,
}

impl Diagram<'_> {
    /// The row of lanes. Those that are `shown` are filled, and those that are `wasteful` stand out.
    fn lanes(&self, shown: LaneMask, wasteful: LaneMask) -> Figure {
        let Scene { grid, theme, step, .. } = self.scene;
        let mut figure = backdrop::numbered(self.scene, HEADER_HEIGHT + LANE_HEIGHT);
        for lane in grid.lanes() {
            let cell = grid.cell(lane, HEADER_HEIGHT, LANE_HEIGHT);
            if !self.access.lanes.has(lane) {
                figure.outline(cell.grown(-0.5), CELL_RADIUS, Stroke::hairline(theme.lane_inactive));
                continue;
            }
            let fill = if shown.has(lane) { cell_fill(theme, wasteful.has(lane)) } else { theme.cell_low };
            figure.fill(cell, CELL_RADIUS, fill);
            figure.add_target(cell, Hit::Value(StepLane { step: step.index, lane }));
        }
        figure
    }

    /// Joins a lane to a point at the top of the memory, in the direction in which the data moves.
    fn arrow(&self, figure: &mut Figure, lane: Lane, x: f32, is_wasteful: bool) {
        let Scene { grid, theme, hovered, step, .. } = self.scene;
        if !grid.shows(lane) {
            return;
        }
        let color = if is_wasteful { theme.warning } else { theme.accent };
        let stroke = if *hovered == Some(lane) { Stroke::lit_arrow(theme) } else { Stroke::arrow(grid.pitch, color) };
        let at_lane = [grid.x(lane), HEADER_HEIGHT + LANE_HEIGHT + ARROW_CLEARANCE];
        let at_memory = [x, MEMORY_TOP - ARROW_CLEARANCE];
        if step.site.kind.writes().is_some() {
            figure.arrow(at_lane, at_memory, grid.pitch, stroke);
        } else {
            figure.arrow(at_memory, at_lane, grid.pitch, stroke);
        }
    }

    /// Names the row that an area is in.
    fn label(&self, figure: &mut Figure, row: Rect, name: &str) {
        let [_, y] = row.center();
        figure.text(
            [LABEL_WIDTH - LABEL_GAP, y],
            Align::End,
            name,
            TextStyle::sans(SMALL_SIZE, self.scene.theme.text_dim),
        );
    }
}

fn cell_fill(theme: &Theme, is_wasteful: bool) -> Color {
    if is_wasteful { theme.canvas.towards(theme.warning, WASTE_STRENGTH) } else { theme.cell_high }
}
