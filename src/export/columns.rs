//! Chooses the columns of a picture. In the window they fill a given width, but a picture is as wide as its numbers need.

use std::ops::RangeInclusive;

use lanescope_core::base::span::Span;
use lanescope_core::figure::flow::Needs;
use lanescope_core::figure::{Extent, Grid, Scene, longest_number};
use lanescope_core::trace::{Step, Trace};

use super::picture::Picture;
use super::subject::Subject;

/// The columns make space for the numbers of this many steps, up to the one that is shown.
const MEASURED_STEPS: usize = 60;
const CHARACTER_WIDTH: f32 = 7.0;
/// What a column needs beyond the width of its number.
const COLUMN_PADDING: f32 = 10.0;
/// Empty lanes at the end of a wave are left out, but only in whole quads.
const QUAD_LANES: u32 = 4;

/// A width for all columns together, which gives way if each column would be too narrow or too wide.
struct TotalWidth {
    total: f32,
    min_pitch: f32,
    max_pitch: f32,
}

impl TotalWidth {
    fn pitch(&self, columns: u32) -> f32 {
        (self.total / columns as f32).clamp(self.min_pitch, self.max_pitch)
    }
}

/// The width of columns that hold short numbers.
const NARROWEST: TotalWidth = TotalWidth { total: 700.0, min_pitch: 22.0, max_pitch: 74.0 };
const NARROWEST_FLOW: TotalWidth = TotalWidth { total: 520.0, min_pitch: 14.0, ..NARROWEST };
/// Outside Flow, a number that needs more than this does not widen the columns.
const WIDEST: TotalWidth = TotalWidth { total: 1300.0, min_pitch: 24.0, max_pitch: 90.0 };

/// With more lanes than this, Flow makes space only for the numbers in a small font.
const MAX_SPACIOUS_LANES: u32 = 32;
const SMALL_CHARACTER_WIDTH: f32 = 6.5;
const SMALL_COLUMN_PADDING: f32 = 7.0;
/// The space before Flow's columns. A label that needs more is broken into lines.
const FLOW_LEFT: RangeInclusive<f32> = 170.0..=380.0;
/// The most of that space in a picture that must be narrow.
const NARROW_LEFT: f32 = 200.0;

/// The grid for a picture that ends with the step `last`. In Flow, it has the rows of `rows`.
pub fn grid(picture: &Picture, trace: &Trace, last: &Step, rows: &Extent) -> Grid {
    let lanes = picture.lanes.unwrap_or_else(|| occupied_lanes(last));
    let count = lanes.end.min(last.wave_size) - lanes.start;
    let options = picture.view_options();
    let mut grid = Grid { left: Grid::MAX_LABEL_WIDTH, pitch: NARROWEST.pitch(count), first: lanes.start, count };
    if options.is_narrow {
        grid.left = NARROW_LEFT;
        grid.pitch = NARROWEST.min_pitch;
    }
    if picture.subject(trace) == Subject::Flow {
        return flow_grid(&Scene::new(trace, last.index, &options, grid), rows);
    }

    let mut pitch = grid.pitch;
    let steps_so_far = &trace.wave_steps(last.wave_id)[..trace.count_steps_until(last.wave_id, last.index)];
    for &step in steps_so_far.iter().rev().take(MEASURED_STEPS) {
        let needed = longest_number(&trace.step(step), picture.base) as f32 * CHARACTER_WIDTH + COLUMN_PADDING;
        if needed <= WIDEST.pitch(count) {
            pitch = pitch.max(needed);
        }
    }
    Grid { pitch: pitch.round(), ..grid }
}

/// A picture has no lens, so every number must fit. Flow wraps the lanes if that makes them too wide.
fn flow_grid(scene: &Scene, rows: &Extent) -> Grid {
    // Wide labels and narrow columns make the shortest rows, so every row that the picture will have is measured.
    let probe = Grid { left: *FLOW_LEFT.end(), pitch: 1.0, ..scene.grid };
    let Needs { left, characters } = Needs::of(&Scene { grid: probe, ..*scene }, rows);
    let count = scene.grid.count;
    let needed = if count > MAX_SPACIOUS_LANES {
        characters as f32 * SMALL_CHARACTER_WIDTH + SMALL_COLUMN_PADDING
    } else {
        characters as f32 * CHARACTER_WIDTH + COLUMN_PADDING
    };
    if scene.options.is_narrow {
        return Grid {
            left: left.ceil().min(NARROW_LEFT),
            pitch: needed.max(NARROWEST.min_pitch).round(),
            ..scene.grid
        };
    }
    let left = left.ceil().clamp(*FLOW_LEFT.start(), *FLOW_LEFT.end());
    Grid { left, pitch: needed.max(NARROWEST_FLOW.pitch(count)).round(), ..scene.grid }
}

/// The lanes of a step's wave, up to the last quad that holds a thread.
fn occupied_lanes(step: &Step) -> Span {
    let end = step.wave.lanes.highest().map_or(step.wave_size, |last| last.0 + 1);
    Span { start: 0, end: end.next_multiple_of(QUAD_LANES) }
}
