//! Two runs lined up thread by thread, for when their waves hold different threads.
//!
//! ```text
//!                  thread   0   1   2   3   4   5   6   7
//!       in the other run   └── wave 0 ───┘ └── wave 1 ───┘
//!  9  sum                  [1] [3] [5] [7] [9] [11][13][15]     this run, at wave 8
//!               other run  [1] [3] [5] [7] [5] [11][13][15]     the same threads, at wave 4
//! ```
//!
//! The columns are the lanes of the current wave, as in Flow. Each step has a second row, with the value that the thread
//! of each column has at the corresponding step of the other run.

mod pairs;

pub use self::pairs::OtherRun;
use self::pairs::Pair;
use super::backdrop;
use super::cells::{Cell, Fit, Scale, draw_cell};
use super::drawing::{Figure, MARGIN, Stroke};
use super::scene::Scene;
use super::text::{Align, SMALL_SIZE, TextStyle, shorten_to_width, text_width};
use crate::kernel::{Role, SiteKind};
use crate::trace::Step;
use crate::values::lanes::Lane;

// The header: a line of thread numbers, and under it the waves of the other run.
const THREADS_Y: f32 = 9.0;
const WAVES_Y: f32 = 23.0;
const WAVE_RULE_Y: f32 = 31.0;
const HEADER_HEIGHT: f32 = 32.0;
/// The space between two numbers of threads, and that between a title and the first column.
const NUMBER_GAP: f32 = 6.0;
const TITLE_GAP: f32 = 12.0;

const ROW_HEIGHT: f32 = 17.0;
/// The space between the two rows of a step, and that above them.
const ROW_GAP: f32 = 2.0;
const PAIR_GAP: f32 = 9.0;
const PAIR_HEIGHT: f32 = PAIR_GAP + 2.0 * ROW_HEIGHT + ROW_GAP;
const FRAME_PADDING: f32 = 3.0;
const FRAME_RADIUS: f32 = 6.0;

const LABEL_SIZE: f32 = 11.5;
const LINE_NUMBER_RIGHT: f32 = MARGIN + 20.0;
const LABEL_X: f32 = LINE_NUMBER_RIGHT + 8.0;
/// The search for the steps to show goes back this far.
const MAX_SEARCHED_STEPS: usize = 200;

/// Draws the current step of the scene's wave in both runs, under as many earlier steps as fit in `height`.
///
/// The cells of the other run can be pointed at, and their hits are steps of that run.
pub fn by_thread(scene: &Scene, other: &OtherRun, height: f32) -> Figure {
    let count = (((height - HEADER_HEIGHT - FRAME_PADDING) / PAIR_HEIGHT) as usize).max(1);
    let steps = shown_steps(scene, other, count);
    let mut figure = backdrop::plain(scene, HEADER_HEIGHT + steps.len() as f32 * PAIR_HEIGHT + FRAME_PADDING + 1.0);
    draw_threads(&mut figure, scene);
    draw_waves(&mut figure, scene, &other.wave_numbers(scene));
    for (index, step) in steps.iter().rev().enumerate() {
        let top = HEADER_HEIGHT + index as f32 * PAIR_HEIGHT + PAIR_GAP;
        draw_pair(&mut figure, scene, step, &other.pair(scene, step), top);
    }
    figure
}

/// The current step, and then the latest of those before it that differ, or that have a value and are no branch.
fn shown_steps<'t>(scene: &Scene<'t>, other: &OtherRun, count: usize) -> Vec<Step<'t>> {
    let Scene { trace, step: current, .. } = *scene;
    let done = &trace.wave_steps(current.wave_id)[..trace.count_steps_until(current.wave_id, current.index)];
    let latest_first = done.iter().rev().take(MAX_SEARCHED_STEPS).map(|&index| trace.step(index));
    let is_shown = |step: &Step| {
        let has_data = step.site.column(Role::Value).is_some() && !matches!(step.site.kind, SiteKind::Branch);
        has_data || step.index == current.index || !other.differing_lanes(step).is_empty()
    };
    latest_first.filter(is_shown).take(count).collect()
}

fn draw_threads(figure: &mut Figure, scene: &Scene) {
    let Scene { grid, theme, step, .. } = scene;
    let style = TextStyle::sans(SMALL_SIZE, theme.text_dim);
    figure.text([grid.left - TITLE_GAP, THREADS_Y], Align::End, "thread", style);

    let largest = step.wave.threads.iter().max().copied().unwrap_or_default();
    let number_width = text_width(&largest.to_string(), SMALL_SIZE) + NUMBER_GAP;
    let interval = ((number_width / grid.pitch).ceil() as usize).next_power_of_two();
    for lane in grid.lanes().step_by(interval) {
        if let Some(thread) = step.wave.thread(lane) {
            let color = if scene.hovered == Some(lane) { theme.text } else { theme.text_dim };
            figure.text(
                [grid.x(lane), THREADS_Y],
                Align::Middle,
                thread.to_string(),
                TextStyle::mono(SMALL_SIZE, color),
            );
        }
    }
}

/// Draws a rule under each run of columns whose threads share a wave in the other run, with its number if that fits.
fn draw_waves(figure: &mut Figure, scene: &Scene, waves: &[Option<u32>]) {
    let Scene { grid, theme, .. } = scene;
    let style = TextStyle::sans(SMALL_SIZE, theme.text_faint);
    figure.text([grid.left - TITLE_GAP, WAVES_Y], Align::End, "in the other run", style);

    let mut first = grid.first;
    for columns in waves.chunk_by(|one, next| one == next) {
        let end = first + columns.len() as u32;
        let left = grid.x(Lane(first)) - grid.cell_width() / 2.0;
        let right = grid.x(Lane(end - 1)) + grid.cell_width() / 2.0;
        first = end;
        let Some(number) = columns[0] else { continue };
        figure.line([[left, WAVE_RULE_Y], [right, WAVE_RULE_Y]], Stroke::hairline(theme.text_faint));
        let mut titles = [format!("wave {number}"), number.to_string()].into_iter();
        if let Some(title) = titles.find(|title| text_width(title, SMALL_SIZE) <= right - left) {
            figure.text([f32::midpoint(left, right), WAVES_Y], Align::Middle, title, style);
        }
    }
}

fn draw_pair(figure: &mut Figure, scene: &Scene, step: &Step, pair: &Pair, top: f32) {
    let Scene { grid, theme, .. } = scene;
    let is_current = step.index == scene.step.index;
    let second_top = top + ROW_HEIGHT + ROW_GAP;

    let middle = top + ROW_HEIGHT / 2.0;
    let line_style = TextStyle::mono(SMALL_SIZE, theme.text_faint);
    figure.text([LINE_NUMBER_RIGHT, middle], Align::End, step.site.at.line.to_string(), line_style);
    let label = shorten_to_width(&pair.label, LABEL_SIZE, grid.left - LABEL_X - NUMBER_GAP);
    let label_color = if is_current { theme.text } else { theme.text_dim };
    figure.text([LABEL_X, middle], Align::Start, label, TextStyle::mono(LABEL_SIZE, label_color));
    let remark = if pair.has_twins { "other run" } else { "not in the other run" };
    let remark_style = TextStyle::sans(SMALL_SIZE, theme.text_faint);
    figure.text([grid.left - TITLE_GAP, second_top + ROW_HEIGHT / 2.0], Align::End, remark, remark_style);

    // The two rows have one scale, so that equal values have equal shades.
    let both = || pair.own.iter().chain(&pair.other);
    let fit = Fit::of(both(), grid.cell_width());
    let scale = Scale::of(both());
    let mut draw_row = |cells: &[Cell], y: f32| {
        for (cell, lane) in cells.iter().zip(grid.lanes()) {
            draw_cell(figure, cell, grid.cell(lane, y, ROW_HEIGHT), scale.shade(cell), fit, theme);
        }
    };
    draw_row(&pair.own, top);
    draw_row(&pair.other, second_top);

    if is_current {
        let frame = backdrop::row_highlight(grid, top - FRAME_PADDING, PAIR_HEIGHT - PAIR_GAP + 2.0 * FRAME_PADDING);
        figure.outline(frame, FRAME_RADIUS, Stroke::current_row(theme));
    }
}
