//! Two runs lined up thread by thread, for when their waves hold different threads.
//!
//! ```text
//!                  thread   0   1   2   3   4   5   6   7
//!       in the other run   └── wave 0 ───┘ └── wave 1 ───┘
//!  9  sum            here  [1] [3] [5] [7] [9] [11][13][15]     this run, at wave 8
//!                   other  [1] [3] [5] [7] [5] [11][13][15]     the same threads, at wave 4
//! ```
//!
//! The columns are the lanes of the current wave, as in Flow. Each step has a second row, with the value that the thread
//! of each column has at the corresponding step of the other run.

mod pairs;

pub use self::pairs::OtherRun;
use super::backdrop;
use super::drawing::{Figure, Stroke};
use super::flow::Strip;
use super::scene::Scene;
use super::text::{Align, SMALL_SIZE, TextStyle, text_width};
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

/// The space above the two rows of a step.
const PAIR_GAP: f32 = 9.0;
const FRAME_PADDING: f32 = 3.0;
const FRAME_RADIUS: f32 = 6.0;

/// The rule of a wave stops this short of the edges of its columns, so that two rules do not merge.
const RULE_INSET: f32 = 1.5;
/// The search for the steps to show goes back this far.
const MAX_SEARCHED_STEPS: usize = 200;

/// Draws the current step of the scene's wave in both runs, under as many earlier steps as fit in `height`.
///
/// The cells of the other run can be pointed at, and their hits are steps of that run.
pub fn by_thread(scene: &Scene, other: &OtherRun, height: f32) -> Figure {
    let mut latest_first = Vec::new();
    let mut bottom = HEADER_HEIGHT;
    for step in shown_steps(scene, other) {
        let strip = other.strip(scene, &step);
        if bottom + PAIR_GAP + strip.height() + PAIR_GAP > height && !latest_first.is_empty() {
            break;
        }
        bottom += PAIR_GAP + strip.height();
        latest_first.push(Pair { step, strip });
    }

    let mut figure = backdrop::plain(scene, bottom + PAIR_GAP);
    draw_threads(&mut figure, scene);
    draw_waves(&mut figure, scene, &other.wave_numbers(scene));
    for pair in &latest_first {
        draw_pair(&mut figure, scene, pair, bottom - pair.strip.height());
        bottom -= PAIR_GAP + pair.strip.height();
    }
    figure
}

/// A step, with its row from each run.
struct Pair<'t> {
    step: Step<'t>,
    strip: Strip,
}

/// The current step, and then the latest of those before it that differ, or that have a value and are no branch.
fn shown_steps<'t>(scene: &Scene<'t>, other: &OtherRun) -> impl Iterator<Item = Step<'t>> {
    let Scene { trace, step: current, .. } = *scene;
    let done = &trace.wave_steps(current.wave_id)[..trace.count_steps_until(current.wave_id, current.index)];
    let latest_first = done.iter().rev().take(MAX_SEARCHED_STEPS).map(move |&index| trace.step(index));
    let is_shown = move |step: &Step| {
        let has_data = step.site.column(Role::Value).is_some() && !matches!(step.site.kind, SiteKind::Branch);
        has_data || step.index == current.index || !other.differing_lanes(step).is_empty()
    };
    latest_first.filter(is_shown)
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
        let inset = RULE_INSET.min((right - left) / 4.0);
        figure.line([[left + inset, WAVE_RULE_Y], [right - inset, WAVE_RULE_Y]], Stroke::hairline(theme.text_faint));
        let mut titles = [format!("wave {number}"), number.to_string()].into_iter();
        if let Some(title) = titles.find(|title| text_width(title, SMALL_SIZE) <= right - left) {
            figure.text([f32::midpoint(left, right), WAVES_Y], Align::Middle, title, style);
        }
    }
}

fn draw_pair(figure: &mut Figure, scene: &Scene, Pair { step, strip }: &Pair, top: f32) {
    let Scene { grid, theme, .. } = scene;
    let is_current = step.index == scene.step.index;
    strip.draw(figure, grid, top, if is_current { theme.text } else { theme.text_dim }, theme);
    strip.draw_line_number(figure, top, step.site.at.line, theme);
    if is_current {
        let frame = backdrop::row_highlight(grid, top, strip.height()).grown(FRAME_PADDING);
        figure.outline(frame, FRAME_RADIUS, Stroke::current_row(theme));
    }
}
