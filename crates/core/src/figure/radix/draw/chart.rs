//! The bars of the histogram as data. The window plots them with `egui_plot`, and a picture draws them as boxes.

use crate::figure::drawing::Figure;
use crate::figure::geometry::Rect;
use crate::figure::theme::Color;

const BAR_RADIUS: f32 = 2.0;

pub struct Chart {
    /// Where the chart is in the view's figure. Digit `d` has the part of it from `d - 0.5` to `d + 0.5`.
    pub area: Rect,
    /// The number of keys at the top of the area.
    pub max: f64,
    /// The width of a bar, as a fraction of the distance between bars.
    pub bar_width: f64,
    /// The count that is shown for each digit.
    pub counts: Vec<u64>,
    pub bars: Vec<Bar>,
}

/// A bar, or a piece of one. It is measured in keys.
pub struct Bar {
    pub digit: usize,
    pub base: f64,
    pub height: f64,
    pub fill: Color,
}

impl Chart {
    pub(super) fn pitch(&self) -> f32 {
        self.area.width / self.counts.len() as f32
    }

    pub(super) fn key_height(&self) -> f32 {
        self.area.height / self.max as f32
    }

    /// The part of a digit's bar between two counts, cut off at the top of the chart.
    pub(super) fn rect(&self, digit: usize, low: f64, high: f64) -> Rect {
        let y = |count: f64| self.area.bottom() - count.min(self.max) as f32 * self.key_height();
        let width = self.pitch() * self.bar_width as f32;
        let x = self.area.x + self.pitch() * (digit as f32 + 0.5) - width / 2.0;
        Rect::new(x, y(high), width, y(low) - y(high))
    }

    pub(in crate::figure) fn figure(&self) -> Figure {
        let mut figure = Figure::default();
        for bar in &self.bars {
            let rect = self.rect(bar.digit, bar.base, bar.base + bar.height);
            figure.fill(rect, BAR_RADIUS.min(rect.width / 4.0), bar.fill);
        }
        figure
    }
}
