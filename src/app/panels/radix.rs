//! The Radix view's histogram, and the form that sets the view up.

use egui::{Align2, Frame, Margin, Panel, Ui};
use egui_plot::{Bar, BarChart, GridMark, Plot, PlotPoint, Text};
use serde_json::json;

use super::{Panels, tinted};
use crate::app::action::{Edit, Inspect};
use crate::app::style::color;
use lanescope_core::figure::{self, Histogram, Hit, Scene};

/// With more buckets, their numbers would run into each other.
const NUMBERED_BUCKETS: usize = 32;

impl Panels<'_> {
    pub(super) fn radix(&mut self, ui: &mut Ui, scene: &Scene, name: &str, clickable: bool) {
        let Some(keys) = figure::radix(scene) else { return self.radix_form(ui, scene) };
        if let Some(histogram) = Histogram::of(scene) {
            let height =
                (ui.available_height() - keys.height - 8.0).clamp(ui.available_height().min(300.0) * 0.45, 260.0);
            let panel =
                Panel::bottom((name, "histogram")).resizable(false).exact_size(height).show_separator_line(false);
            panel
                .frame(Frame::new().inner_margin(Margin { left: 16, right: 24, top: 2, bottom: 4 }))
                .show(ui, |ui| self.histogram(ui, name, &histogram));
        }
        egui::ScrollArea::both()
            .id_salt(name)
            .auto_shrink(false)
            .min_scrolled_height(0.0)
            .show(ui, |ui| self.figure(ui, name, scene, &keys, clickable));
    }

    fn histogram(&mut self, ui: &mut Ui, name: &str, histogram: &Histogram) {
        let (theme, chosen, buckets) = (self.theme, self.app.look.bucket, histogram.counts.len());
        let total: f64 = histogram.counts.iter().sum();
        let starts = if histogram.offsets.is_empty() { "" } else { "; under each digit, where its bucket starts" };
        ui.horizontal(|ui| {
            ui.monospace(&histogram.name);
            ui.add(egui::Label::new(tinted(format!("{total} counted{starts}"), theme.text_dim).size(12.0)).truncate());
        });
        let bar = |(digit, &count): (usize, &f64)| {
            let fill = theme.group(digit).faded(if chosen.is_none_or(|bucket| bucket as usize == digit) {
                0.85
            } else {
                0.25
            });
            Bar::new(digit as f64, count).width(0.74).fill(color(fill)).stroke(egui::Stroke::NONE)
        };
        let grown = histogram.added.iter().enumerate().filter(|(_, added)| **added > 0.0).map(|(digit, &added)| {
            Bar::new(digit as f64, added)
                .base_offset(histogram.counts[digit] - added)
                .width(0.74)
                .fill(egui::Color32::TRANSPARENT)
                .stroke((1.6, color(theme.text)))
        });
        // The digits stand inside the plot, below zero, where a click on one still picks its bucket.
        let per_point =
            histogram.top / f64::from((ui.available_height() - if starts.is_empty() { 38.0 } else { 53.0 }).max(10.0));
        let plot = Plot::new((name, "plot"))
            .allow_zoom(false)
            .allow_drag(false)
            .allow_scroll(false)
            .allow_boxed_zoom(false)
            .show_x(false)
            .show_y(false)
            .show_crosshair(false);
        let plot = plot
            .show_background(false)
            .show_axes(false)
            .show_grid([false, true])
            .y_grid_spacer(|_| vec![GridMark { value: 0.0, step_size: 1e9 }])
            .grid_color(color(theme.arrow));
        let response = plot.show(ui, |plot| {
            plot.set_plot_bounds_x(-0.6..=buckets as f64 - 0.4);
            plot.set_plot_bounds_y(
                -per_point * if starts.is_empty() { 20.0 } else { 35.0 }..=histogram.top + per_point * 18.0,
            );
            plot.bar_chart(
                BarChart::new("counts", histogram.counts.iter().enumerate().map(bar).collect()).allow_hover(false),
            );
            plot.bar_chart(BarChart::new("added", grown.collect()).allow_hover(false));
            for (digit, count) in histogram.counts.iter().enumerate().step_by(buckets.div_ceil(NUMBERED_BUCKETS)) {
                let start = histogram.offsets.get(digit).map(|start| format!("@{start}")).unwrap_or_default();
                for (y, text, tint) in [
                    (count + 8.0 * per_point, count.to_string(), theme.text),
                    (-10.0 * per_point, format!("{digit:X}"), theme.text),
                    (-25.0 * per_point, start, theme.text_dim),
                ] {
                    plot.text(
                        Text::new("", PlotPoint::new(digit as f64, y), tinted(text, tint).monospace().size(10.5))
                            .anchor(Align2::CENTER_CENTER)
                            .allow_hover(false),
                    );
                }
            }
            plot.pointer_coordinate().map(|point| point.x.round())
        });
        let spoken = histogram.counts.iter().map(f64::to_string).collect::<Vec<_>>().join(" ");
        response.response.widget_info(|| {
            egui::WidgetInfo::labeled(egui::accesskit::Role::Figure, true, format!("Histogram: {spoken}"))
        });
        if let Some(bucket) =
            response.inner.filter(|bucket| response.response.clicked() && (0.0..buckets as f64).contains(bucket))
        {
            self.queue(Inspect::Click(Hit::Bucket(bucket as u32)));
        }
    }

    fn radix_form(&mut self, ui: &mut Ui, scene: &Scene) {
        let buffers = scene.trace.buffers.iter().map(|buffer| buffer.name.as_str()).collect::<Vec<_>>().join(", ");
        let entries = [
            ("keys", "the buffer of keys"),
            ("field", "the key's field, if in a struct"),
            ("bits", "bits in a digit; 4"),
            ("shift", "a number, or Buffer.field; 0"),
            ("counts", "the histogram's buffer or shared array"),
        ];
        Frame::new().inner_margin(16).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 6.0;
            ui.label("For a radix sort, this view colours keys by digit and shows the histogram filling. Say where they are:");
            ui.weak(format!("The buffers are {buffers}."));
            let mut radix = json!({});
            egui::Grid::new("radix").show(ui, |ui| {
                for (key, hint) in entries {
                    let (label, text) = (ui.label(key), self.fields.typed.entry(format!("radix {key}")).or_default());
                    ui.add_sized([300.0, 22.0], egui::TextEdit::singleline(text).hint_text(hint).background_color(color(self.theme.panel))).labelled_by(label.id);
                    ui.end_row();
                    if !text.trim().is_empty() {
                        radix[key] = text.trim().parse::<u32>().map_or(json!(text.trim()), Into::into);
                    }
                }
            });
            self.button(ui, "Set up the view", Edit::Set { path: vec!["radix".into()], value: radix, input: false });
        });
    }
}
