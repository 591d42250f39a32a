//! The list of passes, each with its kernel, its size, its steps, its findings and the constants that set it apart.

use egui::accesskit::Role;
use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, FontId, Pos2, Rect, Sense, Ui, WidgetInfo, pos2, vec2};
use lanescope_core::figure::{Color, Font, text_width};
use lanescope_core::kernel::DebugInfo;
use lanescope_core::scenario::PassId;
use lanescope_core::trace::{Finding, Trace};

use super::Panels;
use crate::app::action::Move;
use crate::app::shown::Shown;
use crate::app::style::{color, font};

/// The height of a line of text in a row, and the space around a row's lines.
const LINE_HEIGHT: f32 = 17.0;
const PADDING: f32 = 6.0;
const TITLE_SIZE: f32 = 13.0;
const DETAIL_SIZE: f32 = 11.5;

/// What the list remembers from frame to frame.
#[derive(Default)]
pub struct PassesState {
    /// The list scrolls only when the current pass changes, so that the user can scroll away from it.
    scrolled_to: PassId,
}

/// The texts of one row.
struct PassRow {
    pass: PassId,
    details: String,
    constants: String,
    findings: String,
    findings_color: Color,
}

impl Panels<'_> {
    /// The list goes in a scroll area. Only the rows that are in sight are drawn.
    pub(super) fn passes(&mut self, ui: &mut Ui, shown: &Shown) {
        let count = shown.trace.passes.len();
        let has_constants = shown.pass_constants.iter().any(|constants| !constants.is_empty());
        let row_height = 2.0 * PADDING + LINE_HEIGHT * if has_constants { 3.0 } else { 2.0 };
        let (_, list) = ui.allocate_space(vec2(ui.available_width(), row_height * count as f32));
        let rect_of = |index: usize| {
            Rect::from_min_size(list.min + vec2(0.0, index as f32 * row_height), vec2(list.width(), row_height))
        };

        let current = shown.step().map(|step| step.wave.pass);
        if let Some(pass) = current
            && std::mem::replace(&mut self.state.passes.scrolled_to, pass) != pass
        {
            ui.scroll_to_rect(rect_of(pass.index()), None);
        }
        let index_at = |y: f32| ((y - list.top()) / row_height) as usize;
        for index in index_at(ui.clip_rect().top())..count.min(index_at(ui.clip_rect().bottom()) + 1) {
            let row = self.pass_row(shown, PassId::new(index));
            self.pass_button(ui, rect_of(index), shown, &row, current == Some(row.pass));
        }
    }

    fn pass_row(&self, shown: &Shown, pass: PassId) -> PassRow {
        let is_in_pass = |finding: &&Finding| {
            finding.witnesses.iter().any(|witness| witness.moment.is_some_and(|moment| moment.pass == pass))
        };
        let severities: Vec<_> = shown.findings.iter().filter(is_in_pass).map(|finding| finding.severity).collect();
        PassRow {
            pass,
            details: format!("{} · {}", dispatch_size(&shown.trace, pass), recorded_steps(&shown.trace, pass)),
            constants: shown.pass_constants[pass.index()].join(", "),
            findings: match severities.len() {
                0 => String::new(),
                1 => "1 finding".into(),
                count => format!("{count} findings"),
            },
            findings_color: severities.iter().min().map_or(self.theme.text, |&worst| self.severity_color(worst)),
        }
    }

    fn pass_button(&mut self, ui: &Ui, rect: Rect, shown: &Shown, row: &PassRow, is_current: bool) {
        let theme = self.theme;
        let debug_info = shown.trace.debug_info(row.pass);
        let title = format!("Pass {}: {}", row.pass, kernel_name(debug_info));
        let mut parts = vec![title.as_str(), &row.details, &row.constants, &row.findings];
        parts.retain(|part| !part.is_empty());

        let first_step = shown.first_step_of(row.pass);
        let response = ui.interact(rect, ui.scope_id().with(("pass", row.pass)), Sense::click());
        response
            .widget_info(|| WidgetInfo::selected(Role::Button, first_step.is_some(), is_current, parts.join(" · ")));
        if let Some(step) = first_step {
            if response.clicked() {
                self.queue(Move::To(step));
            }
            if is_current || response.hovered() || response.has_focus() {
                ui.painter().rect_filled(rect, 5.0, color(if is_current { theme.current_line } else { theme.control }));
            }
        }
        let size = product(debug_info.workgroup_size);
        response.on_hover_text(format!("{}\nA workgroup has {size} threads", parts.join("\n")));

        let inner = rect.shrink(PADDING);
        let left = inner.left() + text_width(&shown.trace.passes.len().to_string(), TITLE_SIZE) + 2.0 * PADDING;
        let line = |nth: f32| pos2(left, inner.top() + (nth + 0.5) * LINE_HEIGHT);
        let detail_font = font(Font::Sans, DETAIL_SIZE);
        let painter = ui.painter();
        let number_ink = color(if is_current { theme.accent } else { theme.text_dim });
        let number_at = line(0.0) - vec2(1.5 * PADDING, 0.0);
        painter.text(number_at, Align2::RIGHT_CENTER, row.pass, font(Font::Mono, TITLE_SIZE), number_ink);
        let findings_at = pos2(inner.right(), number_at.y);
        let findings_ink = color(row.findings_color);
        let findings =
            painter.text(findings_at, Align2::RIGHT_CENTER, &row.findings, detail_font.clone(), findings_ink);

        let write = |text: &str, at: Pos2, right: f32, font: FontId, ink: Color| {
            let mut job = LayoutJob::simple_singleline(text.into(), font, color(ink));
            job.wrap = TextWrapping::truncate_at_width(right - at.x);
            let galley = painter.layout_job(job);
            painter.galley(at - vec2(0.0, galley.size().y / 2.0), galley, color(ink));
        };
        write(kernel_name(debug_info), line(0.0), findings.left() - PADDING, font(Font::Sans, TITLE_SIZE), theme.text);
        write(&row.details, line(1.0), inner.right(), detail_font, theme.text_dim);
        write(&row.constants, line(2.0), inner.right(), font(Font::Mono, DETAIL_SIZE), theme.number);
    }
}

/// The name of a kernel's entry point, or that of its file if the entry point is only `main`.
pub(super) fn kernel_name(kernel: &DebugInfo) -> &str {
    match kernel.sites.iter().find(|site| site.frame.index() == 0) {
        Some(site) if kernel.entry == "main" => kernel.files[site.at.file].short_name(),
        _ => &kernel.entry,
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
fn product(size: [u32; 3]) -> String {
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
