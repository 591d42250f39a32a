//! One row of the list of passes: its name, its size, its steps, the constants that set it apart, and its findings.

use egui::accesskit::Role;
use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, CursorIcon, FontId, Pos2, Rect, Sense, Ui, WidgetInfo, pos2, vec2};
use lanescope_core::figure::{Color, Font, text_width};
use lanescope_core::scenario::PassId;
use lanescope_core::trace::{Severity, Trace};

use super::pass_name;
use crate::app::action::Inspect;
use crate::app::panels::{Panels, describe_widget};
use crate::app::pass_marks::{PassMark, SeenIn, sign};
use crate::app::shown::Shown;
use crate::app::style::{color, font};

/// The height of a line of text in a row, and the space around a row's lines.
const LINE_HEIGHT: f32 = 17.0;
const PADDING: f32 = 6.0;
const TITLE_SIZE: f32 = 13.0;
const DETAIL_SIZE: f32 = 11.5;
const RADIUS: f32 = 5.0;
/// How much of the colour of errors the background of a pass that has one gets.
const ERROR_TINT_STRENGTH: f32 = 0.12;
/// A mark that would take more than this share of the row is only a sign and a number.
const MAX_MARK_SHARE: f32 = 0.5;

pub fn height(shown: &Shown) -> f32 {
    let has_constants = shown.pass_constants.iter().any(|constants| !constants.is_empty());
    2.0 * PADDING + LINE_HEIGHT * if has_constants { 3.0 } else { 2.0 }
}

impl Panels<'_> {
    pub(super) fn pass_row(&mut self, ui: &Ui, rect: Rect, shown: &Shown, pass: PassId) {
        let theme = self.theme;
        let trace = &shown.trace;
        let marks = shown.pass_marks.in_pass(pass);
        let is_current = shown.step().is_some_and(|step| step.wave.pass == pass);
        let details = format!("{} · {}", dispatch_size(trace, pass), recorded_steps(trace, pass));
        let constants = shown.pass_constants[pass.index()].join(", ");
        let mut parts = vec![format!("Pass {pass}: {}", pass_name(trace, pass)), details.clone(), constants.clone()];
        parts.retain(|part| !part.is_empty());
        parts.extend(marks.iter().map(PassMark::to_string));

        let response = ui.interact(rect, ui.scope_id().with(("pass", pass)), Sense::click());
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_current, parts.join(" · ")));
        if response.clicked() {
            self.queue(Inspect::Pass(pass));
        }
        let mut fill = if is_current {
            theme.current_line
        } else if response.hovered() || response.has_focus() {
            theme.control
        } else {
            theme.panel
        };
        if !is_current && marks.iter().any(|mark| mark.severity == Severity::Error) {
            fill = fill.towards(theme.bad, ERROR_TINT_STRENGTH);
        }
        let painter = ui.painter();
        if fill != theme.panel {
            painter.rect_filled(rect.shrink2(vec2(0.0, 1.0)), RADIUS, color(fill));
        }
        let size = product(trace.debug_info(pass).workgroup_size);
        response.on_hover_text(format!("{}\nA workgroup has {size} threads", parts.join("\n")));

        let inner = rect.shrink(PADDING);
        let left = inner.left() + text_width(&trace.passes.len().to_string(), TITLE_SIZE) + 1.5 * PADDING;
        let line = |nth: f32| pos2(left, inner.top() + (nth + 0.5) * LINE_HEIGHT);
        let number_ink = color(if is_current { theme.accent } else { theme.text_dim });
        let number_at = line(0.0) - vec2(1.5 * PADDING, 0.0);
        painter.text(number_at, Align2::RIGHT_CENTER, pass, font(Font::Mono, TITLE_SIZE), number_ink);
        let title_right = self.mark_button(ui, inner.with_max_y(inner.top() + LINE_HEIGHT), marks);

        let write = |text: &str, at: Pos2, right: f32, font: FontId, ink: Color| {
            let mut job = LayoutJob::simple_singleline(text.into(), font, color(ink));
            job.wrap = TextWrapping::truncate_at_width(right - at.x);
            let galley = painter.layout_job(job);
            painter.galley(at - vec2(0.0, galley.size().y / 2.0), galley, color(ink));
        };
        write(pass_name(trace, pass), line(0.0), title_right, font(Font::Sans, TITLE_SIZE), theme.text);
        write(&details, line(1.0), inner.right(), font(Font::Sans, DETAIL_SIZE), theme.text_dim);
        write(&constants, line(2.0), inner.right(), font(Font::Mono, DETAIL_SIZE), theme.number);
    }

    /// Names the worst of a pass's findings at the right end of a line, and returns where the rest of the line ends. An
    /// error is filled with its colour, and a warning is only text.
    fn mark_button(&mut self, ui: &Ui, line: Rect, marks: &[PassMark]) -> f32 {
        let Some(&worst) = marks.first() else { return line.right() };
        let is_error = worst.severity == Severity::Error;
        let tint = self.severity_color(worst.severity);
        let ink = color(if is_error { self.theme.panel } else { tint });
        let face = font(if is_error { Font::Bold } else { Font::Sans }, DETAIL_SIZE);

        let sign = sign(worst.severity);
        let mut text = match worst.seen_in {
            SeenIn::OtherWaveSize(size) => format!("{sign} at wave {size}"),
            SeenIn::ShownRun | SeenIn::Simulation => format!("{sign} {}", worst.kind),
        };
        if marks.len() > 1 {
            text += &format!(" +{}", marks.len() - 1);
        }
        let mut galley = ui.painter().layout_no_wrap(text, face.clone(), ink);
        if galley.size().x > line.width() * MAX_MARK_SHARE {
            galley = ui.painter().layout_no_wrap(format!("{sign} {}", marks.len()), face, ink);
        }

        let rect = line.with_min_x(line.right() - galley.size().x - 2.0 * PADDING);
        if is_error {
            ui.painter().rect_filled(rect, LINE_HEIGHT / 2.0, color(tint));
        }
        ui.painter().galley(rect.center() - galley.size() / 2.0, galley, ink);

        let pass = worst.pass;
        let response = ui.interact(rect, ui.scope_id().with(("mark", pass)), Sense::click());
        describe_widget(&response, Role::Link, format_args!("Go to the {} in pass {pass}", worst.kind));
        let all: Vec<String> = marks.iter().map(PassMark::to_string).collect();
        let tooltip = format!("{}\nClick to go to the {}", all.join("\n"), worst.kind);
        if response.on_hover_cursor(CursorIcon::PointingHand).on_hover_text(tooltip).clicked() {
            self.queue(Inspect::Mark(worst));
        }
        rect.left() - PADDING
    }
}

fn dispatch_size(trace: &Trace, pass: PassId) -> String {
    let pass = &trace.passes[pass];
    let noun = if pass.workgroup_count() == 1 { "workgroup" } else { "workgroups" };
    let size = format!("{} {noun}", product(pass.workgroups));
    match pass.indirect {
        Some(indirect) => format!("{size}, from {}", trace.resources[indirect.resource].name),
        None => size,
    }
}

/// A size without the ones at its end: `4`, or `4×2`.
pub fn product(size: [u32; 3]) -> String {
    let dimensions = size.iter().rposition(|&extent| extent != 1).unwrap_or(0) + 1;
    let extents: Vec<String> = size[..dimensions].iter().map(u32::to_string).collect();
    extents.join("×")
}

fn recorded_steps(trace: &Trace, pass: PassId) -> String {
    let steps = trace.pass_steps(pass);
    match steps.len() {
        0 => "no steps recorded".into(),
        1 => format!("step {}", steps.start),
        _ => format!("steps {}–{}", steps.start, steps.end - 1),
    }
}
