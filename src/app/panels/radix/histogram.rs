//! The Radix view's histogram, as a plot whose bars can be clicked.
//!
//! ```text
//!         5
//!   3    ###          the count
//!  ###   ###    1
//!  ###   ###   ###
//!   0     1     2     the digit
//!  @0    @3    @8     where its bucket starts, if that is known
//! ```
//!
//! The labels under the bars are inside the plot, at negative heights, so that a click on one picks its bucket too.

use egui::accesskit::Role;
use egui::{Align2, Color32, Label, Stroke, Ui};
use egui_plot::{Bar, BarChart, GridMark, Plot, PlotPoint, PlotUi, Text};
use lanescope_core::figure::{Histogram, Hit, Theme};

use crate::app::action::Inspect;
use crate::app::panels::Panels;
use crate::app::panels::widgets::{describe_widget, spaced, tinted};
use crate::app::style::color;

/// With more buckets than this, only some get labels, which would otherwise overlap.
const MAX_LABELLED_BUCKETS: usize = 32;
const LABEL_TEXT_SIZE: f32 = 10.5;

/// These are in the plot's own x, in which buckets are 1 apart.
const BAR_WIDTH: f64 = 0.74;
const SIDE_MARGIN: f64 = 0.6;

/// These are in points. The labels are measured from the top of their bar or from the baseline.
const COUNT_ABOVE_BAR: f64 = 8.0;
const DIGIT_BELOW_BASELINE: f64 = 10.0;
const OFFSET_BELOW_BASELINE: f64 = 25.0;
const TOP_MARGIN: f64 = 18.0;
const LABEL_MARGIN: f64 = 10.0;
const MIN_BAR_AREA_HEIGHT: f64 = 10.0;

/// When a bucket is selected, the other bars fade.
const BAR_OPACITY: f32 = 0.85;
const FADED_BAR_OPACITY: f32 = 0.25;

impl Panels<'_> {
    pub(super) fn histogram(&mut self, ui: &mut Ui, pane_name: &str, histogram: &Histogram) {
        self.histogram_heading(ui, histogram);

        let buckets = histogram.counts.len() as f64;
        let lowest_label = if histogram.offsets.is_empty() { DIGIT_BELOW_BASELINE } else { OFFSET_BELOW_BASELINE };
        let bottom_margin = lowest_label + LABEL_MARGIN;
        let bar_area_height = f64::from(ui.available_height()) - TOP_MARGIN - bottom_margin;
        let count_per_point = histogram.max_count / bar_area_height.max(MIN_BAR_AREA_HEIGHT);

        let output = fixed_plot(pane_name, self.theme).show(ui, |plot| {
            plot.set_plot_bounds_x(-SIDE_MARGIN..=buckets - 1.0 + SIDE_MARGIN);
            plot.set_plot_bounds_y(
                -bottom_margin * count_per_point..=histogram.max_count + TOP_MARGIN * count_per_point,
            );
            plot.bar_chart(count_bars(histogram, self.app.view_options.radix.bucket, self.theme));
            plot.bar_chart(growth_outlines(histogram, self.theme));
            add_labels(plot, histogram, count_per_point, self.theme);
            plot.pointer_coordinate()
        });
        describe_widget(&output.response, Role::Figure, format_args!("Histogram: {}", spaced(&histogram.counts)));

        if output.response.clicked()
            && let Some(pointer) = output.inner
            && (0.0..buckets).contains(&pointer.x.round())
        {
            self.queue(Inspect::Click(Hit::RadixPart(lanescope_core::figure::radix::Part::Bucket(
                pointer.x.round() as u32
            ))));
        }
    }

    fn histogram_heading(&self, ui: &mut Ui, histogram: &Histogram) {
        let total: f64 = histogram.counts.iter().sum();
        let mut caption = format!("{total} counted");
        if !histogram.offsets.is_empty() {
            caption += "; under each digit, where its bucket starts";
        }
        ui.horizontal(|ui| {
            ui.monospace(&histogram.name);
            ui.add(Label::new(self.caption(caption)).truncate());
        });
    }
}

/// A plot that cannot be moved or zoomed, and whose only decoration is the baseline.
fn fixed_plot(pane_name: &str, theme: &Theme) -> Plot<'static> {
    // egui_plot draws a grid line the more strongly, the larger its step is.
    const BASELINE: GridMark = GridMark { value: 0.0, step_size: 1e9 };
    Plot::new((pane_name, "plot"))
        .allow_zoom(false)
        .allow_drag(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .show_x(false)
        .show_y(false)
        .show_crosshair(false)
        .show_background(false)
        .show_axes(false)
        .show_grid([false, true])
        .y_grid_spacer(|_| vec![BASELINE])
        .grid_color(color(theme.arrow))
}

fn count_bars(histogram: &Histogram, selected: Option<u32>, theme: &Theme) -> BarChart {
    let mut bars = Vec::new();
    for (digit, &count) in histogram.counts.iter().enumerate() {
        let is_faded = selected.is_some_and(|selected| selected as usize != digit);
        let fill = theme.group(digit).faded(if is_faded { FADED_BAR_OPACITY } else { BAR_OPACITY });
        bars.push(Bar::new(digit as f64, count).width(BAR_WIDTH).fill(color(fill)).stroke(Stroke::NONE));
    }
    BarChart::new("counts", bars).allow_hover(false)
}

/// Outlines the top of each bar that the current step has added to.
fn growth_outlines(histogram: &Histogram, theme: &Theme) -> BarChart {
    let stroke = Stroke::new(1.6, color(theme.text));
    let mut bars = Vec::new();
    for (digit, &added) in histogram.added.iter().enumerate() {
        if added > 0.0 {
            let bar = Bar::new(digit as f64, added).base_offset(histogram.counts[digit] - added);
            bars.push(bar.width(BAR_WIDTH).fill(Color32::TRANSPARENT).stroke(stroke));
        }
    }
    BarChart::new("added", bars).allow_hover(false)
}

fn add_labels(plot: &mut PlotUi, histogram: &Histogram, count_per_point: f64, theme: &Theme) {
    let stride = histogram.counts.len().div_ceil(MAX_LABELLED_BUCKETS);
    for (digit, count) in histogram.counts.iter().enumerate().step_by(stride) {
        let mut add_label = |y: f64, text: String, tint| {
            let text = tinted(text, tint).monospace().size(LABEL_TEXT_SIZE);
            let position = PlotPoint::new(digit as f64, y);
            plot.text(Text::new("", position, text).anchor(Align2::CENTER_CENTER).allow_hover(false));
        };
        add_label(count + COUNT_ABOVE_BAR * count_per_point, count.to_string(), theme.text);
        add_label(-DIGIT_BELOW_BASELINE * count_per_point, format!("{digit:X}"), theme.text);
        if let Some(offset) = histogram.offsets.get(digit) {
            add_label(-OFFSET_BELOW_BASELINE * count_per_point, format!("@{offset}"), theme.text_dim);
        }
    }
}
