//! Draws the histogram as bars, for exported pictures. The window draws the same numbers with `egui_plot`.

use super::histogram::Histogram;
use super::sort::COLUMNS_LEFT;
use crate::figure::drawing::{Figure, MARGIN, Stroke};
use crate::figure::geometry::Rect;
use crate::figure::grid::Grid;
use crate::figure::hit::Hit;
use crate::figure::scene::Scene;
use crate::figure::text::{Align, SMALL_SIZE, TextStyle, text_width};

const MAX_BAR_HEIGHT: f32 = 120.0;
/// The space above the tallest bar, in which its count stands.
const HEADROOM: f32 = 14.0;
const BAR_WIDTH_PER_PITCH: f32 = 0.72;
const BAR_OPACITY: f32 = 0.8;
/// The opacity of the other bars, when the reader has picked a digit.
const FAINT_BAR_OPACITY: f32 = 0.25;
/// The width of the outline around the part of a bar that the step added.
const ADDED_OUTLINE_WIDTH: f32 = 1.6;
/// How far a count is above its bar.
const COUNT_RISE: f32 = 8.0;

// Distances below the axis.
const DIGIT_Y: f32 = 11.0;
const OFFSET_Y: f32 = 27.0;
/// A click on the digit counts as one on its bar.
const TARGET_BOTTOM: f32 = 20.0;
const FIGURE_BOTTOM: f32 = 38.0;

const LABEL_RIGHT: f32 = COLUMNS_LEFT - 4.0;

pub fn draw(scene: &Scene, histogram: &Histogram) -> Figure {
    let mut figure = Figure::default();
    figure.heading(&histogram.name, "counts by digit", scene.theme);

    let grid = Grid::filling(COLUMNS_LEFT, scene.grid.width(), 0..histogram.counts.len() as u32);
    let chart = Chart { scene, histogram, grid, axis_y: figure.height + HEADROOM + MAX_BAR_HEIGHT };
    for digit in grid.columns() {
        chart.draw_bar(&mut figure, digit);
    }
    chart.draw_axis(&mut figure);

    figure.width = grid.width();
    figure.height = chart.axis_y + FIGURE_BOTTOM;
    figure
}

/// A histogram, laid out with a column for each digit.
struct Chart<'s> {
    scene: &'s Scene<'s>,
    histogram: &'s Histogram,
    grid: Grid,
    /// The y of the line that the bars stand on.
    axis_y: f32,
}

impl Chart<'_> {
    fn height_of(&self, count: f64) -> f32 {
        (count / self.histogram.max_count).max(0.0) as f32 * MAX_BAR_HEIGHT
    }

    /// Draws a digit's bar, with its count above it, and the digit and its bucket's offset below it.
    fn draw_bar(&self, figure: &mut Figure, digit: u32) {
        let theme = self.scene.theme;
        let index = digit as usize;
        let count = self.histogram.counts[index];

        let width = self.grid.pitch * BAR_WIDTH_PER_PITCH;
        let height = self.height_of(count);
        let bar = Rect::new(self.grid.column_x(digit) - width / 2.0, self.axis_y - height, width, height);
        let is_faint = self.scene.options.radix.bucket.is_some_and(|picked| picked != digit);
        figure.fill(bar, 0.0, theme.group(index).faded(if is_faint { FAINT_BAR_OPACITY } else { BAR_OPACITY }));

        let added_height = self.height_of(self.histogram.added[index]);
        if added_height > 0.0 {
            let stroke = Stroke { width: ADDED_OUTLINE_WIDTH, color: theme.text };
            figure.outline(Rect { height: added_height, ..bar }, 0.0, stroke);
        }

        self.draw_number(figure, digit, bar.y - COUNT_RISE, &count.to_string());
        self.draw_number(figure, digit, self.axis_y + DIGIT_Y, &format!("{digit:X}"));
        if let Some(offset) = self.histogram.offsets.get(index) {
            self.draw_number(figure, digit, self.axis_y + OFFSET_Y, offset);
        }

        let area = Rect { y: self.axis_y - MAX_BAR_HEIGHT, height: MAX_BAR_HEIGHT + TARGET_BOTTOM, ..bar };
        figure.add_target(area, Hit::RadixPart(super::Part::Bucket(digit)));
    }

    /// Writes a number in a digit's column, if it fits.
    fn draw_number(&self, figure: &mut Figure, digit: u32, y: f32, text: &str) {
        if text_width(text, SMALL_SIZE) < self.grid.pitch {
            let style = TextStyle::mono(SMALL_SIZE, self.scene.theme.text);
            figure.text([self.grid.column_x(digit), y], Align::Middle, text, style);
        }
    }

    fn draw_axis(&self, figure: &mut Figure) {
        let theme = self.scene.theme;
        let y = self.axis_y;
        figure.line([[COLUMNS_LEFT, y], [self.grid.width() - MARGIN, y]], Stroke::hairline(theme.arrow));

        let style = TextStyle::sans(SMALL_SIZE, theme.text_dim);
        figure.text([LABEL_RIGHT, y + DIGIT_Y], Align::End, "digit", style);
        if !self.histogram.offsets.is_empty() {
            figure.text([LABEL_RIGHT, y + OFFSET_Y], Align::End, "starts at", style);
        }
    }
}
