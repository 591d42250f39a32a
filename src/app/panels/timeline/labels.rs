//! The names over the timeline's bars: those of the phases, and over them those of the passes.
//!
//! Each name stays within its own stretch of the track, so no two overlap. A click on one goes to its first step.

use std::ops::Range;

use egui::accesskit::Role;
use egui::text::{LayoutJob, TextWrapping};
use egui::{Color32, CursorIcon, Rangef, Rect, Sense, Stroke, Ui};
use lanescope_core::analysis::{Iteration, Span};
use lanescope_core::debugger::Follow;
use lanescope_core::figure::Font;
use lanescope_core::trace::{Step, StepIndex};

use super::axis::Axis;
use super::position_of;
use crate::app::action::Move;
use crate::app::panels::Panels;
use crate::app::panels::pass_name;
use crate::app::panels::widgets::describe_widget;
use crate::app::shown::Shown;
use crate::app::style::{color, font};

const TEXT_SIZE: f32 = 11.0;
/// The space that a name leaves before the next.
const NAME_GAP: f32 = 5.0;
/// A stretch that is narrower than this gets no name and no divider.
const MIN_WIDTH: f32 = 10.0;
/// A name is cut short only in a stretch that is at least this wide.
const MIN_ELIDED_WIDTH: f32 = 64.0;
const DIVIDER_WIDTH: f32 = 3.0;
const ITERATION_DIVIDER_WIDTH: f32 = 1.0;

/// A named part of the track.
struct NamedStretch {
    /// Its positions in the track.
    positions: Range<usize>,
    /// The name, and what stands for it where that has no room.
    name: String,
    short_name: Option<String>,
    /// What screen readers and the tooltip say.
    description: String,
}

/// One row of names.
pub(super) struct LabelRow<'a> {
    pub axis: &'a Axis,
    pub shown: &'a Shown,
    pub y_range: Rangef,
}

impl LabelRow<'_> {
    fn positions(&self, steps: &Range<StepIndex>) -> Range<usize> {
        let track = self.shown.session.track();
        position_of(track, steps.start.index())..position_of(track, steps.end.index())
    }

    /// The visible part of the row that lies over some positions.
    fn rect(&self, positions: &Range<usize>) -> Rect {
        let x = |position| self.axis.rect.x_range().clamp(self.axis.x(position));
        Rect::from_x_y_ranges(x(positions.start)..=x(positions.end), self.y_range)
    }

    /// The mean width of a span's iterations. The last value of a counter only ends the loop, so it does not count.
    fn iteration_width(&self, span: &Span) -> f32 {
        let positions = self.positions(&span.steps);
        (self.axis.x(positions.end) - self.axis.x(positions.start)) / (span.iterations.len().max(2) - 1) as f32
    }

    /// Calls `visit` with a step of each visible stretch that may be wide enough to name. It returns the stretch's end.
    ///
    /// The work therefore depends on the width of the timeline, and not on the length of the track.
    fn walk(&self, mut visit: impl FnMut(&Step) -> usize) {
        let stride = self.axis.steps_to_cover(MIN_WIDTH);
        let mut position = self.axis.first_visible();
        while position <= self.axis.last_visible() {
            let end = visit(&self.shown.trace.step(self.shown.session.track()[position]));
            position = if end - position < stride / 2 { position + stride / 2 } else { end.max(position + 1) };
        }
    }
}

impl Panels<'_> {
    pub(super) fn name_passes(&mut self, ui: &Ui, row: &LabelRow) {
        row.walk(|step| {
            let pass = step.wave.pass;
            let steps = row.shown.trace.pass_steps(pass);
            let positions = row.positions(&(StepIndex::new(steps.start)..StepIndex::new(steps.end)));
            let name = pass_name(&row.shown.trace, pass);
            let has_label = row.shown.trace.passes[pass].label.is_some();
            let stretch = NamedStretch {
                positions,
                name: if has_label { name.into() } else { format!("{pass} {name}") },
                short_name: Some(pass.to_string()),
                description: format!("Timeline: pass {pass}, {name}"),
            };
            let rect = row.rect(&stretch.positions);
            if rect.width() >= MIN_WIDTH {
                let underline = rect.left()..=rect.right() - DIVIDER_WIDTH;
                let stroke = Stroke::new(1.0, color(self.theme.control_hovered));
                ui.painter().hline(underline, rect.bottom() - 0.5, stroke);
                if rect.left() > row.axis.rect.left() {
                    ui.painter().vline(rect.left() - DIVIDER_WIDTH, rect.y_range(), stroke);
                }
            }
            self.name_stretch(ui, row, &stretch, Font::Bold);
            stretch.positions.end
        });
    }

    pub(super) fn name_phases(&mut self, ui: &Ui, row: &LabelRow) {
        let shown = row.shown;
        row.walk(|step| {
            let span = match self.app.follow {
                Follow::Wave => shown.phases.in_wave(step),
                Follow::Workgroup => shown.phases.in_workgroup(&shown.trace, step),
            };
            if row.iteration_width(span) >= MIN_WIDTH {
                for iteration in span.iterations.iter().skip(1) {
                    self.divider(ui, row, row.rect(&row.positions(&iteration.steps)), ITERATION_DIVIDER_WIDTH);
                }
            }
            for stretch in stretches(ui, row, span) {
                self.name_stretch(ui, row, &stretch, Font::Sans);
            }
            row.positions(&span.steps).end
        });
    }

    /// Leaves a gap in the bars at the left edge of a part of the row.
    fn divider(&self, ui: &Ui, row: &LabelRow, part: Rect, width: f32) {
        if part.left() > row.axis.rect.left() && part.width() > width {
            let stroke = Stroke::new(width, color(self.theme.panel));
            ui.painter().vline(part.left() - width / 2.0, row.axis.rect.y_range(), stroke);
        }
    }

    /// Writes the name of a stretch, and parts its bars from those before.
    fn name_stretch(&mut self, ui: &Ui, row: &LabelRow, stretch: &NamedStretch, face: Font) {
        let rect = row.rect(&stretch.positions);
        if rect.width() < MIN_WIDTH {
            return;
        }
        self.divider(ui, row, rect, DIVIDER_WIDTH);

        let id = ui.scope_id().with((&stretch.description, stretch.positions.start));
        let response = ui.interact(rect, id, Sense::CLICK).on_hover_cursor(CursorIcon::PointingHand);
        describe_widget(&response, Role::Link, &stretch.description);
        if response.clicked() {
            self.queue(Move::To(row.shown.session.track()[stretch.positions.start]));
        }
        let is_lit = response.hovered() || stretch.positions.contains(&row.shown.session.position());
        let ink = color(if is_lit { self.theme.text } else { self.theme.text_faint });
        response.on_hover_text(stretch.description.trim_start_matches("Timeline: "));

        let available = rect.width() - NAME_GAP;
        let mut job = LayoutJob::simple_singleline(stretch.name.clone(), font(face, TEXT_SIZE), ink);
        if rect.width() >= MIN_ELIDED_WIDTH {
            job.wrap = TextWrapping::truncate_at_width(available);
        }
        let mut galley = ui.painter().layout_job(job);
        if let Some(short_name) = &stretch.short_name
            && galley.size().x > available
        {
            galley = ui.painter().layout_no_wrap(short_name.clone(), font(face, TEXT_SIZE), ink);
        }
        if galley.size().x <= available + 1.0 {
            ui.painter().galley(rect.left_top(), galley, ink);
        }
    }
}

/// The iterations of a span if the first has room for its name, and otherwise the span as a whole.
///
/// If the later ones have no room for theirs, they go by their values alone: `t = 0`, `16`, `32`.
fn stretches(ui: &Ui, row: &LabelRow, span: &Span) -> Vec<NamedStretch> {
    let phases = &row.shown.phases;
    let name = phases.name(span);
    let fits = |iteration: &Iteration| {
        let text = phases.iteration_name(span, iteration);
        let galley = ui.painter().layout_no_wrap(text, font(Font::Sans, TEXT_SIZE), Color32::PLACEHOLDER);
        galley.size().x + NAME_GAP <= row.iteration_width(span)
    };
    if !span.iterations.first().is_some_and(fits) {
        let short_name = name.split_once(' ').map(|(first, _)| format!("{first}…"));
        let description = format!("Timeline: {name}");
        return vec![NamedStretch {
            positions: row.positions(&span.steps),
            name: name.into(),
            short_name,
            description,
        }];
    }

    let all_fit = span.iterations.iter().all(fits);
    let mut stretches = Vec::new();
    for (index, iteration) in span.iterations.iter().enumerate() {
        let full_name = phases.iteration_name(span, iteration);
        stretches.push(NamedStretch {
            positions: row.positions(&iteration.steps),
            description: format!("Timeline: {name}, {full_name}"),
            name: if all_fit || index == 0 { full_name } else { iteration.value_text() },
            short_name: Some(iteration.value_text()),
        });
    }
    stretches
}
