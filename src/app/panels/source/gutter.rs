//! The gutter at the left of the source, with line numbers, breakpoints and findings, and what a click on a line does.

use egui::accesskit::Role;
use egui::{Align2, Painter, Pos2, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};
use lanescope_core::debugger::{Direction, Stop, Trigger};
use lanescope_core::figure::{Font, text_width};
use lanescope_core::trace::SourceLine;

use super::rows::Rows;
use crate::app::action::{Inspect, Move};
use crate::app::panels::Panels;
use crate::app::panels::highlight::Listing;
use crate::app::panels::widgets::{describe_widget, file_name};
use crate::app::style::{color, font};

/// The distance from the left edge of the panel to the middle of a breakpoint, and to the numbers.
const BREAKPOINT_CENTER: f32 = 9.0;
const NUMBER_LEFT: f32 = 16.0;
/// The space between the numbers and the text, which has the marks of findings.
const NUMBER_GAP: f32 = 13.0;
/// The space between the gutter and the text.
const TEXT_GAP: f32 = 3.0;
const MIN_DIGITS: u32 = 2;

const NUMBER_TEXT_SIZE: f32 = 11.0;
const BREAKPOINT_RADIUS: f32 = 4.0;

/// The distance from the left edge of the panel to the text.
pub fn width(listing: &Listing) -> f32 {
    let digits = (listing.lines.len().ilog10() + 1).max(MIN_DIGITS);
    (NUMBER_LEFT + digits as f32 * text_width("0", NUMBER_TEXT_SIZE) + NUMBER_GAP).round()
}

/// The gutter's part of a rectangle that starts at the left edge of the panel.
pub fn area(rows: &Rows, rect: Rect) -> Rect {
    rect.with_max_x(rect.left() + width(&rows.wrapped.listing) - TEXT_GAP)
}

impl Panels<'_> {
    /// The gutter is painted over the text, so that it stays in place when the text scrolls sideways.
    pub(super) fn gutter(&self, painter: &Painter, rows: &Rows, file: &str, current_line: Option<u32>) {
        self.line_numbers(painter, rows, current_line);
        self.breakpoint_marks(painter, rows, file);
        self.finding_marks(painter, rows, file);
    }

    fn line_numbers(&self, painter: &Painter, rows: &Rows, current_line: Option<u32>) {
        let theme = self.theme;
        for line in rows.visible_lines() {
            let is_current = current_line == Some(line);
            let fill = if is_current { theme.current_line } else { theme.panel };
            let ink = if is_current { theme.text } else { theme.text_faint };
            painter.rect_filled(area(rows, rows.rect(line)), 0.0, color(fill));
            let right = rows.first_row(line).left_center() + vec2(width(&rows.wrapped.listing) - NUMBER_GAP, 0.0);
            painter.text(right, Align2::RIGHT_CENTER, line, font(Font::Mono, NUMBER_TEXT_SIZE), color(ink));
        }
    }

    /// A breakpoint that does not always stop is hollow.
    fn breakpoint_marks(&self, painter: &Painter, rows: &Rows, file: &str) {
        for breakpoint in self.app.breakpoints() {
            if let Trigger::Line(place) = &breakpoint.trigger
                && place.file == file
            {
                let center = self.mark_position(rows, place.line, BREAKPOINT_CENTER);
                let fill = if breakpoint.is_unconditional() { self.theme.bad } else { self.theme.panel };
                painter.circle(center, BREAKPOINT_RADIUS, color(fill), Stroke::new(1.5, color(self.theme.bad)));
            }
        }
    }

    fn finding_marks(&self, painter: &Painter, rows: &Rows, file: &str) {
        let Some(shown) = &self.app.shown else { return };
        // Where findings share a line, the first is painted last and so lies on top.
        for finding in shown.findings.iter().rev() {
            let fill = color(self.severity_color(finding.severity));
            for line in finding.lines_in(file) {
                let tip = self.mark_position(rows, line, width(&rows.wrapped.listing) - TEXT_GAP);
                let corners = vec![tip, tip + vec2(-7.0, 5.0), tip + vec2(-7.0, -5.0)];
                painter.add(Shape::convex_polygon(corners, fill, Stroke::NONE));
            }
        }
    }

    fn mark_position(&self, rows: &Rows, traced_line: u32, from_left: f32) -> Pos2 {
        let row = rows.first_row(self.state.source.numbering.in_panel(traced_line));
        pos2(row.left() + from_left, row.center().y)
    }

    /// A click in the gutter toggles a breakpoint, a double click on the text runs to its line, and the context menu
    /// offers both.
    pub(super) fn handle_line_clicks(&mut self, ui: &Ui, rows: &Rows, file: &str, clickable: Rect) {
        let response = ui.interact(clickable, ui.scope_id().with("lines"), Sense::CLICK);
        describe_widget(&response, Role::Code, format_args!("Source of {}", file_name(file)));
        let run_to = |line| Move::Next(Direction::Forward, Stop::Line(SourceLine { file: file.into(), line }));
        let toggle_breakpoint = |line| Inspect::ToggleBreakpoint(Trigger::Line(SourceLine { file: file.into(), line }));

        if let Some(pointer) = response.interact_pointer_pos() {
            let line = self.state.source.numbering.in_trace(rows.line_at(pointer.y));
            self.state.source.pressed_line = line;
            let in_gutter = pointer.x < area(rows, clickable).right();
            if in_gutter && response.clicked() {
                self.queue(toggle_breakpoint(line));
            } else if !in_gutter && response.double_clicked() {
                self.queue(run_to(line));
            }
        }
        response.context_menu(|ui| {
            let line = self.state.source.pressed_line;
            self.button(ui, format!("Run to line {line}"), run_to(line));
            self.button(ui, format!("Toggle the breakpoint on line {line}"), toggle_breakpoint(line));
        });
    }
}
