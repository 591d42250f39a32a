//! A bar for each step, as tall as its share of active lanes. The wheel zooms.

use egui::{Align2, Rect, Sense, Stroke, Ui, pos2, vec2};
use lanescope_core::scenario::PassId;

use super::Panels;
use crate::app::action::Move;
use crate::app::bars::Bar;
use crate::app::style::{color, font};
use lanescope_core::figure::Font;
use lanescope_core::report;

const HEIGHT: f32 = 42.0;
/// Above the bars, for passes and findings.
const HEAD: f32 = 13.0;
const NARROWEST_BAR: f32 = 3.0;

impl Panels<'_> {
    pub(super) fn timeline(&mut self, ui: &mut Ui) {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::click_and_drag());
        let Some(shown) = self.app.shown.as_ref().filter(|shown| !shown.session.track().is_empty()) else { return };
        let (theme, trace, len, painter) =
            (self.theme, &shown.trace, shown.session.track().len() as f64, ui.painter_at(rect));
        response.widget_info(|| egui::WidgetInfo::slider(true, shown.session.position() as f64, "Timeline"));

        let (mut start, mut span) = self.fields.timeline.unwrap_or((0.0, 1.0));
        if let Some(pointer) = response.hover_pos() {
            let (wheel, pinch) = ui.input(|input| (input.smooth_scroll_delta, input.zoom_delta()));
            let (share, narrowed) = (
                f64::from((pointer.x - rect.left()) / rect.width()),
                (span / f64::from(pinch * (wheel.y / 150.0).exp())).clamp((12.0 / len).min(1.0), 1.0),
            );
            (start, span) = (start + (span - narrowed) * share - f64::from(wheel.x / rect.width()) * span, narrowed);
        } else if !(start..start + span).contains(&((shown.session.position() as f64 + 0.5) / len)) {
            start = shown.session.position() as f64 / len - span / 2.0;
        }
        start = start.clamp(0.0, 1.0 - span);
        self.fields.timeline = Some((start, span));
        let x = |position: usize| rect.left() + ((position as f64 / len - start) / span) as f32 * rect.width();
        let position_at = |x: f32| {
            (((start + f64::from((x - rect.left()) / rect.width()) * span) * len).max(0.0) as usize)
                .min(shown.session.track().len() - 1)
        };

        let each = ((span * len) as f32 * NARROWEST_BAR / rect.width()).ceil().max(1.0) as usize;
        let mut bars = shown.bars.borrow_mut();
        for first in (position_at(rect.left()) / each * each..=position_at(rect.right())).step_by(each) {
            let range = first..shown.session.track().len().min(first + each);
            let Bar { active, wave_op, barrier } = bars.of(trace, &shown.session.track()[range.clone()]);
            let gap = ((x(range.end) - x(first)) * 0.15).clamp(0.5, 2.0);
            let bar = Rect::from_min_max(
                pos2(x(first), rect.bottom() - 3.0 - active * (HEIGHT - HEAD - 4.0)),
                pos2(x(range.end) - gap, rect.bottom()),
            );
            let fill = match wave_op {
                _ if range.contains(&shown.session.position()) => theme.accent,
                true => theme.accent.towards(theme.panel, 0.55),
                false => theme.control_hovered,
            };
            painter.rect_filled(bar, if each == 1 { 1.5 } else { 0.0 }, color(fill));
            if barrier {
                // Where bars stand for many steps, full lines would hide them.
                let top = if each == 1 { rect.top() + HEAD } else { rect.bottom() - 6.0 };
                painter.vline(bar.center().x, top..=rect.bottom(), Stroke::new(1.0, color(theme.text_dim)));
            }
        }
        let position_of = |step: usize| shown.session.track().partition_point(|own| own.index() < step);
        let passes = trace.step(shown.session.track()[position_at(rect.left())]).wave.pass.0
            ..=trace.step(shown.session.track()[position_at(rect.right())]).wave.pass.0;
        for pass in
            passes.clone().step_by(passes.count().div_ceil(200).max(1)).map(PassId).filter(|_| trace.passes.len() > 1)
        {
            let [left, right] = [trace.pass_steps(pass).start, trace.pass_steps(pass).end]
                .map(|step| x(position_of(step)).clamp(rect.left(), rect.right()));
            painter.vline(left, rect.y_range(), Stroke::new(1.0, color(theme.text_faint)));
            let label =
                [format!("{} {}", pass.following(), trace.debug_info(pass).entry), pass.following().to_string()]
                    .into_iter()
                    .find(|label| label.len() as f32 * 6.2 + 6.0 < right - left);
            painter.text(
                pos2(left + 4.0, rect.top() + 5.0),
                Align2::LEFT_CENTER,
                label.unwrap_or_default(),
                font(Font::Sans, 10.0),
                color(theme.text_dim),
            );
        }
        for &crate::app::shown::RecordedMoment { finding, step, .. } in &shown.moments {
            let (position, tint) = (
                position_of(step.index()).min(shown.session.track().len() - 1),
                self.severity(shown.findings[finding].severity),
            );
            let tip = pos2(
                (x(position) + x(position + 1)) / 2.0,
                rect.top() + HEAD + if trace.passes.len() > 1 { 8.0 } else { 0.0 },
            );
            // The mark of another wave's step is hollow.
            let fill = if shown.session.track()[position] == step { tint } else { theme.panel };
            let corners = vec![tip, tip + vec2(-4.0, -7.5), tip + vec2(4.0, -7.5)];
            painter.add(egui::Shape::convex_polygon(corners, color(fill), Stroke::new(1.0, color(tint))));
        }

        if let Some(pointer) =
            response.interact_pointer_pos().filter(|pointer| position_at(pointer.x) != shown.session.position())
        {
            self.queue(Move::To(shown.session.track()[position_at(pointer.x)]));
        }
        if let Some(step) =
            response.hover_pos().map(|pointer| trace.step(shown.session.track()[position_at(pointer.x)]))
        {
            response.on_hover_text_at_pointer(format!("{}, line {}", report::label(&step), step.site.at.line));
        }
    }
}
