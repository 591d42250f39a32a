//! The timeline has a bar for each step of the track. The more lanes are active, the taller the bar is.
//!
//! Wave operations are tinted, a barrier has a line, and passes and findings are marked above the bars.

mod axis;

use egui::{Align2, Painter, Rect, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2};
use lanescope_core::figure::Font;
use lanescope_core::report;
use lanescope_core::scenario::PassId;
use lanescope_core::trace::{StepIndex, Trace};

use self::axis::Axis;
pub use self::axis::VisibleRange;
use super::Panels;
use crate::app::action::Move;
use crate::app::shown::Shown;
use crate::app::style::{color, font};

const HEIGHT: f32 = 42.0;
/// The space above the bars, for the marks of passes and findings.
const HEADER_HEIGHT: f32 = 13.0;

/// Where steps are narrower than this, one bar stands for several.
const MIN_BAR_WIDTH: f32 = 3.0;
/// The heights of a bar with no active lanes and with all.
const MIN_BAR_HEIGHT: f32 = 3.0;
const MAX_BAR_HEIGHT: f32 = 28.0;
/// The height of a barrier's line where bars stand for several steps. Full lines would hide such narrow bars.
const SHORT_BARRIER_HEIGHT: f32 = 6.0;

/// If more passes than this are visible, only some of them are marked.
const MAX_MARKED_PASSES: usize = 200;
const PASS_TEXT_SIZE: f32 = 10.0;
/// An estimate of the width of a character in the label of a pass, and the space around the label.
const PASS_CHARACTER_WIDTH: f32 = 6.2;
const PASS_LABEL_PADDING: f32 = 6.0;
/// How far the marks of findings move down to keep clear of the labels of passes.
const PASS_LABEL_CLEARANCE: f32 = 8.0;

impl Panels<'_> {
    pub(super) fn timeline(&mut self, ui: &mut Ui) {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::click_and_drag());
        let Some(shown) = &self.app.shown else { return };
        let track = shown.session.track();
        if track.is_empty() {
            return;
        }
        let position = shown.session.position();
        response.widget_info(|| WidgetInfo::slider(true, position as f64, "Timeline"));

        let mut axis = Axis { rect, steps: track.len(), visible: self.state.timeline };
        match response.hover_pos() {
            Some(pointer) => ui.input(|input| axis.zoom_and_pan(pointer.x, input)),
            None => axis.reveal(position),
        }
        self.state.timeline = axis.visible;

        let painter = ui.painter_at(rect);
        self.paint_bars(&painter, &axis, shown);
        if shown.trace.passes.len() > 1 {
            self.mark_passes(&painter, &axis, shown);
        }
        self.mark_findings(&painter, &axis, shown);

        if let Some(pointer) = response.interact_pointer_pos()
            && axis.position_at(pointer.x) != position
        {
            self.queue(Move::To(track[axis.position_at(pointer.x)]));
        }
        if let Some(pointer) = response.hover_pos() {
            let step = shown.trace.step(track[axis.position_at(pointer.x)]);
            response.on_hover_text_at_pointer(format!("{}, line {}", report::label(&step), step.site.at.line));
        }
    }

    fn paint_bars(&self, painter: &Painter, axis: &Axis, shown: &Shown) {
        let theme = self.theme;
        let track = shown.session.track();
        let bottom = axis.rect.bottom();
        let steps_per_bar = axis.steps_to_cover(MIN_BAR_WIDTH);
        let corner_radius = if steps_per_bar == 1 { 1.5 } else { 0.0 };
        let barrier_height = if steps_per_bar == 1 { HEIGHT - HEADER_HEIGHT } else { SHORT_BARRIER_HEIGHT };

        // Bars start at multiples of their size, so that each keeps its steps when the timeline pans.
        let first_bar = axis.first_visible() / steps_per_bar * steps_per_bar;
        let mut bars = shown.bars.borrow_mut();
        for start in (first_bar..=axis.last_visible()).step_by(steps_per_bar) {
            let end = track.len().min(start + steps_per_bar);
            let bar = bars.bar(&shown.trace, &track[start..end]);
            let gap = ((axis.x(end) - axis.x(start)) * 0.15).clamp(0.5, 2.0);
            let top = bottom - MIN_BAR_HEIGHT - bar.active_fraction * (MAX_BAR_HEIGHT - MIN_BAR_HEIGHT);
            let rect = Rect::from_min_max(pos2(axis.x(start), top), pos2(axis.x(end) - gap, bottom));

            let fill = if (start..end).contains(&shown.session.position()) {
                theme.accent
            } else if bar.has_wave_op {
                theme.accent.towards(theme.panel, 0.55)
            } else {
                theme.control_hovered
            };
            painter.rect_filled(rect, corner_radius, color(fill));
            if bar.has_barrier {
                let stroke = Stroke::new(1.0, color(theme.text_dim));
                painter.vline(rect.center().x, bottom - barrier_height..=bottom, stroke);
            }
        }
    }

    /// Draws a line at the start of each visible pass, and labels it.
    fn mark_passes(&self, painter: &Painter, axis: &Axis, shown: &Shown) {
        let trace = &shown.trace;
        let track = shown.session.track();
        let pass_at = |position: usize| trace.step(track[position]).wave.pass.0;
        let x_of = |step: usize| axis.rect.x_range().clamp(axis.x(position_of(track, step)));

        let passes = pass_at(axis.first_visible())..=pass_at(axis.last_visible());
        let stride = passes.clone().count().div_ceil(MAX_MARKED_PASSES).max(1);
        for pass in passes.step_by(stride).map(PassId) {
            let steps = trace.pass_steps(pass);
            let left = x_of(steps.start);
            painter.vline(left, axis.rect.y_range(), Stroke::new(1.0, color(self.theme.text_faint)));

            let label = pass_label(trace, pass, x_of(steps.end) - left);
            let at = pos2(left + 4.0, axis.rect.top() + 5.0);
            painter.text(at, Align2::LEFT_CENTER, label, font(Font::Sans, PASS_TEXT_SIZE), color(self.theme.text_dim));
        }
    }

    /// Draws a triangle over each step that a finding names. It is hollow if the step is in a wave that is not followed.
    fn mark_findings(&self, painter: &Painter, axis: &Axis, shown: &Shown) {
        let track = shown.session.track();
        let clearance = if shown.trace.passes.len() > 1 { PASS_LABEL_CLEARANCE } else { 0.0 };
        for moment in &shown.moments {
            let position = position_of(track, moment.step.index()).min(track.len() - 1);
            let tint = self.severity_color(shown.findings[moment.finding].severity);
            let fill = if track[position] == moment.step { tint } else { self.theme.panel };

            let middle = (axis.x(position) + axis.x(position + 1)) / 2.0;
            let tip = pos2(middle, axis.rect.top() + HEADER_HEIGHT + clearance);
            let corners = vec![tip, tip + vec2(-4.0, -7.5), tip + vec2(4.0, -7.5)];
            painter.add(Shape::convex_polygon(corners, color(fill), Stroke::new(1.0, color(tint))));
        }
    }
}

/// The position in the track of the step with this index, or else of the next step that the track has.
fn position_of(track: &[StepIndex], step: usize) -> usize {
    track.partition_point(|other| other.index() < step)
}

/// As much as fits in `width`: the number of the pass and its entry point, the number alone, or nothing.
fn pass_label(trace: &Trace, pass: PassId, width: f32) -> String {
    let number = pass.following().to_string();
    let full = format!("{number} {}", trace.debug_info(pass).entry);
    let fits = |label: &String| label.len() as f32 * PASS_CHARACTER_WIDTH + PASS_LABEL_PADDING < width;
    [full, number].into_iter().find(fits).unwrap_or_default()
}
