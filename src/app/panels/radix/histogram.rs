//! The bars of the Radix view's histogram, as a plot. The view's figure is painted over it, and takes the clicks.

use egui::accesskit::Role;
use egui::{Sense, Stroke, Ui};
use egui_plot::{Bar, BarChart, Plot};
use lanescope_core::figure::radix::Chart;

use crate::app::panels::widgets::{describe_widget, spaced};
use crate::app::style::color;

pub fn plot(ui: &mut Ui, pane_name: &str, chart: &Chart) {
    let mut bars = Vec::new();
    for bar in &chart.bars {
        let placed = Bar::new(bar.digit as f64, bar.height).base_offset(bar.base).width(chart.bar_width);
        bars.push(placed.fill(color(bar.fill)).stroke(Stroke::NONE));
    }

    let plot = Plot::new((pane_name, "plot"))
        .width(chart.area.width)
        .height(chart.area.height)
        .sense(Sense::hover())
        .allow_zoom(false)
        .allow_drag(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .show_x(false)
        .show_y(false)
        .show_crosshair(false)
        .show_background(false)
        .show_axes(false)
        .show_grid(false);
    let output = plot.show(ui, |plot| {
        plot.set_plot_bounds_x(-0.5..=chart.counts.len() as f64 - 0.5);
        plot.set_plot_bounds_y(0.0..=chart.max);
        plot.bar_chart(BarChart::new("counts", bars).allow_hover(false));
    });
    describe_widget(&output.response, Role::Figure, format_args!("Histogram: {}", spaced(&chart.counts)));
}
