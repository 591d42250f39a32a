//! What lies behind rows of lanes: the lane numbers, faint stripes that guide the eye, and the hovered lane's tint.

use super::drawing::{Figure, MARGIN};
use super::geometry::Rect;
use super::grid::Grid;
use super::hit::Hit;
use super::scene::Scene;
use super::text::{Align, SMALL_SIZE, TextStyle};
use crate::values::lanes::Lane;

/// The height of the line of lane numbers.
pub const HEADER_HEIGHT: f32 = 26.0;
const HEADER_TEXT_Y: f32 = HEADER_HEIGHT / 2.0;
/// The space between the word "lane" and the first column.
const TITLE_GAP: f32 = 12.0;

/// The space that a lane number of two digits needs, and one of three.
const TWO_DIGIT_WIDTH: f32 = 17.0;
const THREE_DIGIT_WIDTH: f32 = 25.0;
const MAX_NUMBER_INTERVAL: u32 = 64;
/// A stripe is at least one quad wide.
const MIN_STRIPE_LANES: u32 = 4;
const HOVER_OPACITY: f32 = 0.12;

/// How far a row's highlight reaches into the left margin, and how much narrower than the row's labels and cells it is.
const HIGHLIGHT_OVERHANG: f32 = 6.0;
const HIGHLIGHT_SHORTFALL: f32 = 4.0;

/// The columns of the scene's lanes, with no numbers or stripes. It is for a figure that stands under a numbered one.
pub fn plain(scene: &Scene, height: f32) -> Figure {
    let mut figure = Figure::new(scene.grid.width(), height);
    for lane in scene.grid.lanes() {
        draw_column(&mut figure, scene, lane);
    }
    figure
}

/// The columns of the scene's lanes, with their numbers at the top and a stripe behind every other few.
pub fn numbered(scene: &Scene, height: f32) -> Figure {
    let Scene { grid, theme, .. } = scene;
    let interval = number_interval(grid);
    let stripe_lanes = interval.max(MIN_STRIPE_LANES);

    let mut figure = Figure::new(grid.width(), height);
    for column in grid.columns() {
        let lane = Lane(column);
        if column % (2 * stripe_lanes) == stripe_lanes {
            let lanes = stripe_lanes.min(grid.columns().end - column);
            let stripe = Rect { width: grid.pitch * lanes as f32, ..column_area(grid, lane, height) };
            figure.fill(stripe, 0.0, theme.stripe);
        }
        draw_column(&mut figure, scene, lane);
        if column % interval == 0 {
            let color = if scene.hovered == Some(lane) { theme.text } else { theme.text_dim };
            let style = TextStyle::mono(SMALL_SIZE, color);
            figure.text([grid.x(lane), HEADER_TEXT_Y], Align::Middle, lane.to_string(), style);
        }
    }

    let style = TextStyle::sans(SMALL_SIZE, theme.text_dim);
    figure.text([grid.left - TITLE_GAP, HEADER_TEXT_Y], Align::End, "lane", style);
    figure
}

/// The area to tint or frame in order to pick out a whole row, with its label.
pub fn row_highlight(grid: &Grid, y: f32, height: f32) -> Rect {
    Rect::new(MARGIN - HIGHLIGHT_OVERHANG, y, grid.width() - MARGIN - HIGHLIGHT_SHORTFALL, height)
}

/// Tints a lane's column if it is hovered, and lets the pointer find it.
fn draw_column(figure: &mut Figure, scene: &Scene, lane: Lane) {
    let area = column_area(&scene.grid, lane, figure.height);
    if scene.hovered == Some(lane) {
        figure.fill(area, 0.0, scene.theme.accent.faded(HOVER_OPACITY));
    }
    figure.add_target(area, Hit::Lane(lane));
}

fn column_area(grid: &Grid, lane: Lane, height: f32) -> Rect {
    Rect::new(grid.x(lane) - grid.pitch / 2.0, 0.0, grid.pitch, height)
}

/// The distance between numbered lanes: the smallest power of two at which the numbers do not run into each other.
fn number_interval(grid: &Grid) -> u32 {
    let number_width = if grid.count > 100 { THREE_DIGIT_WIDTH } else { TWO_DIGIT_WIDTH };
    let mut interval = 1;
    while interval < MAX_NUMBER_INTERVAL && interval as f32 * grid.pitch < number_width {
        interval *= 2;
    }
    interval
}
