//! The timeline has a bar for each step of the track. The more lanes are active, the taller the bar is.
//!
//! Wave operations and wasteful accesses are tinted, a barrier has a tick under its bar, and findings are marked on top.
//! The phases and the passes are named above.

mod axis;
mod costs;
mod labels;

use egui::{Painter, Rangef, Rect, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2};
use lanescope_core::trace::StepIndex;

use self::axis::Axis;
pub use self::axis::VisibleRange;
use self::costs::WasteMarks;
use self::labels::LabelRow;
use super::Panels;
use crate::app::action::Move;
use crate::app::shown::Shown;
use crate::app::style::color;

/// The height of the strip that has the bars, and of a row of names.
const STRIP_HEIGHT: f32 = 38.0;
const LABEL_HEIGHT: f32 = 17.0;
/// The space above and below the bars, within the strip.
const STRIP_PADDING: f32 = 4.0;

/// Where steps are narrower than this, one bar stands for several.
const MIN_BAR_WIDTH: f32 = 3.0;
/// Bars that are narrower than this touch each other.
const MIN_SPACED_WIDTH: f32 = 4.5;
/// The heights of a bar with no active lanes and with all.
const MIN_BAR_HEIGHT: f32 = 2.0;
const MAX_BAR_HEIGHT: f32 = STRIP_HEIGHT - 2.0 * STRIP_PADDING;
const BARRIER_TICK_HEIGHT: f32 = 2.0;
const KNOB_RADIUS: f32 = 3.5;

impl Panels<'_> {
    pub(super) fn timeline_height(&self) -> f32 {
        let has_passes = self.app.shown.as_ref().is_some_and(|shown| shown.trace.passes.len() > 1);
        STRIP_HEIGHT + if has_passes { 2.0 * LABEL_HEIGHT } else { LABEL_HEIGHT }
    }

    pub(super) fn timeline(&mut self, ui: &mut Ui) {
        let (_, whole) = ui.allocate_space(vec2(ui.available_width(), self.timeline_height()));
        let Some(shown) = &self.app.shown else { return };
        let track = shown.session.track();
        if track.is_empty() || !whole.is_positive() {
            return;
        }
        let rect = whole.with_min_y(whole.bottom() - STRIP_HEIGHT);
        let response = ui.interact(rect, ui.scope_id().with("timeline"), Sense::click_and_drag());
        let position = shown.session.position();
        response.widget_info(|| WidgetInfo::slider(true, f64::from(track[position].0), "Timeline"));

        let mut axis = Axis { rect, steps: track.len(), visible: self.state.timeline };
        match ui.input(|input| input.pointer.hover_pos()) {
            Some(pointer) if ui.rect_contains_pointer(whole) => ui.input(|input| axis.zoom_and_pan(pointer.x, input)),
            _ => axis.reveal(position),
        }
        self.state.timeline = axis.visible;

        let painter = ui.painter_at(rect);
        painter.rect_filled(rect, 4.0, color(self.theme.panel.towards(self.theme.control, 0.6)));
        let waste_marks = self.paint_bars(&painter, &axis, shown);
        let row_at = |top: f32| LabelRow { axis: &axis, shown, y_range: Rangef::new(top, top + LABEL_HEIGHT - 1.0) };
        self.name_phases(ui, &row_at(rect.top() - LABEL_HEIGHT));
        if shown.trace.passes.len() > 1 {
            self.name_passes(ui, &row_at(whole.top() - 1.0));
        }
        self.paint_playhead(ui.painter(), &axis, position);
        self.mark_findings(ui.painter(), &axis, shown);
        self.mark_wastes(ui, &axis, shown, &waste_marks);

        if let Some(pointer) = response.interact_pointer_pos()
            && axis.position_at(pointer.x) != position
        {
            self.queue(Move::To(track[axis.position_at(pointer.x)]));
        }
        if let Some(pointer) = response.hover_pos() {
            let step = shown.trace.step(track[axis.position_at(pointer.x)]);
            response.on_hover_ui_at_pointer(|ui| self.explain_step(ui, shown, &step));
        }
    }

    fn paint_bars(&self, painter: &Painter, axis: &Axis, shown: &Shown) -> WasteMarks {
        let theme = self.theme;
        let track = shown.session.track();
        let bottom = axis.rect.bottom() - STRIP_PADDING;
        let steps_per_bar = axis.steps_to_cover(MIN_BAR_WIDTH);
        let corner_radius = if axis.x(1) - axis.x(0) >= MIN_SPACED_WIDTH { 1.5 } else { 0.0 };

        // Bars start at multiples of their size, so that each keeps its steps when the timeline pans.
        let first_bar = axis.first_visible() / steps_per_bar * steps_per_bar;
        let mut bars = shown.bars.borrow_mut();
        let mut waste_marks = WasteMarks::default();
        for start in (first_bar..=axis.last_visible()).step_by(steps_per_bar) {
            let end = track.len().min(start + steps_per_bar);
            let bar = bars.bar(&shown.trace, shown.cost.costs(), &track[start..end]);
            let width = axis.x(end) - axis.x(start);
            // A gap of less than a pixel would show between some bars and not between others.
            let gap = if width < MIN_SPACED_WIDTH { 0.0 } else { (width * 0.2).clamp(1.0, 3.0) };
            let top = bottom - MIN_BAR_HEIGHT - bar.active_fraction * (MAX_BAR_HEIGHT - MIN_BAR_HEIGHT);
            let rect = Rect::from_min_max(pos2(axis.x(start), top), pos2(axis.x(end) - gap, bottom));

            let quiet_fill = if bar.has_wave_op { theme.accent } else { theme.arrow };
            let fill = if bar.is_wasteful { theme.warning } else { quiet_fill };
            waste_marks.add(&bar, rect.center().x);
            painter.rect_filled(rect, corner_radius, color(fill.towards(theme.panel, 0.45)));
            if bar.has_barrier {
                let tick = rect.with_min_y(axis.rect.bottom() - BARRIER_TICK_HEIGHT).with_max_y(axis.rect.bottom());
                painter.rect_filled(tick, 0.0, color(theme.text_dim));
            }
        }
        waste_marks
    }

    fn paint_playhead(&self, painter: &Painter, axis: &Axis, position: usize) {
        let x = axis.middle(position);
        if axis.rect.x_range().contains(x) {
            let accent = color(self.theme.accent);
            painter.vline(x, axis.rect.top()..=axis.rect.bottom() + 2.0, Stroke::new(2.0, accent));
            painter.circle_filled(pos2(x, axis.rect.top() + 1.0), KNOB_RADIUS, accent);
        }
    }

    /// Draws a triangle on each step that a finding names. It is hollow if the step is in a wave that is not followed.
    fn mark_findings(&self, painter: &Painter, axis: &Axis, shown: &Shown) {
        let track = shown.session.track();
        for moment in &shown.moments {
            let position = position_of(track, moment.step.index()).min(track.len() - 1);
            let tint = self.severity_color(shown.findings[moment.finding].severity);
            let fill = if track[position] == moment.step { tint } else { self.theme.panel };

            let tip = pos2(axis.middle(position), axis.rect.top() + 9.0);
            if !axis.rect.contains(tip) {
                continue;
            }
            let corners = vec![tip, tip + vec2(-4.5, -8.0), tip + vec2(4.5, -8.0)];
            painter.add(Shape::convex_polygon(corners, color(fill), Stroke::new(1.0, color(tint))));
        }
    }
}

/// The position in the track of the step with this index, or else of the next step that the track has.
fn position_of(track: &[StepIndex], step: usize) -> usize {
    track.partition_point(|other| other.index() < step)
}
