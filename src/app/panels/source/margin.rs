//! What stands at the right of a line: the values that it has just given, and a bar for how busy its lanes were.

use egui::accesskit::Role;
use egui::text::LayoutJob;
use egui::{Rect, Sense, Ui, pos2, vec2};
use lanescope_core::analysis::Activity;
use lanescope_core::report;
use lanescope_core::trace::Step;
use lanescope_core::values::lanes::Lane;

use super::rows::Rows;
use super::{values, wrap};
use crate::app::panels::widgets::describe_widget;
use crate::app::panels::{Panels, highlight};
use crate::app::shown::Shown;
use crate::app::style::color;

/// The text leaves this much free at the right. It has the bars, and then the scroll bar.
pub const MARGIN_WIDTH: f32 = 36.0;
const BAR_WIDTH: f32 = 20.0;
const BAR_HEIGHT: f32 = 5.0;
/// The distance from a bar to the right edge of the panel.
const BAR_INSET: f32 = 11.0;
/// A bar is left out if values come closer to it than this.
const BAR_GAP: f32 = 4.0;

const VALUE_TEXT_SIZE: f32 = 11.0;
/// The space between a line and its values.
const VALUE_GAP: f32 = 12.0;
/// A tooltip lists values up to this many characters.
const TOOLTIP_COLUMNS: usize = 800;

impl Panels<'_> {
    pub(super) fn margin(&self, ui: &Ui, rows: &Rows, shown: &Shown, file: &str) {
        let Some(current) = shown.step() else { return };
        let recent = values::recent_steps(&shown.trace, &current, file);
        let lane = self.state.hovered_lane.or_else(|| selected_lane(shown, &current));
        let numbering = &self.state.source.numbering;
        for line in rows.visible_lines() {
            // A line that has been typed since the last run has neither.
            let traced_line = numbering.in_trace(line);
            if numbering.in_panel(traced_line) != line {
                continue;
            }
            let mut space = rows.space_after(line);
            let mut text_end = space.left();
            if let Some(step) = recent.get(&traced_line) {
                space.min.x += VALUE_GAP;
                text_end = self.line_values(ui, rows, space, step, lane).unwrap_or(text_end);
            }
            if let Some(activity) = shown.profile.line(file, traced_line) {
                let row = rows.first_row(line);
                let corner = pos2(row.right() - BAR_INSET - BAR_WIDTH, row.center().y - BAR_HEIGHT / 2.0);
                let is_wrapped = row.bottom() < space.center().y;
                if is_wrapped || text_end + BAR_GAP <= corner.x {
                    self.busy_bar(ui, Rect::from_min_size(corner, vec2(BAR_WIDTH, BAR_HEIGHT)), line, activity);
                }
            }
        }
    }

    /// Writes as many of a step's values as fit in `space`, and returns where they end.
    ///
    /// They stay clear of the bar, unless that leaves room for none.
    fn line_values(&self, ui: &Ui, rows: &Rows, space: Rect, step: &Step, lane: Option<Lane>) -> Option<f32> {
        let base = self.app.view_options.base;
        let mut format = highlight::text_format(self.theme.text_faint);
        let column_width = rows.column_width * VALUE_TEXT_SIZE / format.font_id.size;
        format.font_id.size = VALUE_TEXT_SIZE;
        if self.app.shown.as_ref()?.step()?.site.at == step.site.at {
            format.color = color(self.theme.accent);
        }

        let fitted = |prefix: &str, inset: f32| {
            let columns = ((space.width() - inset) / column_width) as usize;
            let text = fit(values::pieces(step, lane, base), columns.checked_sub(wrap::width(prefix))?)?;
            Some(format!("{prefix}{text}"))
        };
        let prefix = values::prefix(step, lane);
        let text =
            fitted(&prefix, MARGIN_WIDTH).or_else(|| fitted(&prefix, BAR_INSET)).or_else(|| fitted("", BAR_INSET))?;
        let galley = ui.painter().layout_job(LayoutJob::single_section(text.clone(), format));
        let rect = Rect::from_min_size(space.min, galley.size());
        ui.painter().galley(rect.min, galley, color(self.theme.text_faint));

        let line = step.site.at.line;
        let response = ui.interact(rect, ui.scope_id().with(("values", line)), Sense::hover());
        describe_widget(&response, Role::Label, format_args!("Values of line {line}: {text}"));
        response.on_hover_ui(|ui| {
            ui.label(format!("{}, step {}, {}", report::label(step), step.index, step.active.in_words()));
            ui.monospace(fit(values::pieces(step, None, base), TOOLTIP_COLUMNS).unwrap_or_default());
        });
        Some(rect.right())
    }

    fn busy_bar(&self, ui: &Ui, rect: Rect, line: u32, activity: Activity) {
        let radius = BAR_HEIGHT / 2.0;
        let busy = rect.with_max_x(rect.left() + (rect.width() * activity.busy_fraction()).max(radius));
        ui.painter().rect_filled(rect, radius, color(self.theme.control));
        ui.painter().rect_filled(busy, radius, color(self.theme.arrow));

        let percent = activity.busy_fraction() * 100.0;
        let response = ui.interact(rect.expand(BAR_HEIGHT), ui.scope_id().with(("busy", line)), Sense::hover());
        describe_widget(&response, Role::Label, format_args!("Busy lanes of line {line}: {percent:.0}%"));
        response.on_hover_ui(|ui| {
            ui.label(format!("{percent:.0}% of the lanes were active in the recorded steps of this line"));
        });
    }
}

/// The lane of the selected value, if that is in the current wave.
fn selected_lane(shown: &Shown, current: &Step) -> Option<Lane> {
    let spot = shown.selection.as_ref()?.spot;
    (shown.trace.step(spot.step).wave_id == current.wave_id).then_some(spot.lane)
}

/// Joins the pieces that fit in some columns, with an ellipsis for the rest. It is `None` if none fits.
fn fit(pieces: impl Iterator<Item = String>, columns: usize) -> Option<String> {
    let mut pieces = pieces.peekable();
    let mut text = String::new();
    while let Some(piece) = pieces.next() {
        let longer = if text.is_empty() { piece } else { format!("{text} {piece}") };
        let ellipsis = if pieces.peek().is_some() { 2 } else { 0 };
        if wrap::width(&longer) + ellipsis > columns {
            if !text.is_empty() {
                return Some(text + " …");
            }
            // A vector or a struct may be cut after a member, but a number is never cut.
            let start = &longer[..longer.floor_char_boundary(columns.saturating_sub(1))];
            return start.rfind(", ").map(|comma| format!("{}, …", &start[..comma]));
        }
        text = longer;
    }
    (!text.is_empty()).then_some(text)
}
