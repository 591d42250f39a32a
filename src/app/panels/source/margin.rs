//! What stands at the right of a line: the values that it has just given, and what it costs.

use egui::accesskit::Role;
use egui::text::LayoutJob;
use egui::{Rect, Sense, Ui};
use lanescope_core::report;
use lanescope_core::trace::{SourceLine, Step};
use lanescope_core::values::lanes::Lane;

use super::costs::{BAR_INSET, CostedLine, NARROW_MARGIN, Taken};
use super::rows::Rows;
use super::{values, wrap};
use crate::app::panels::widgets::describe_widget;
use crate::app::panels::{Panels, highlight};
use crate::app::shown::Shown;
use crate::app::style::color;

const VALUE_TEXT_SIZE: f32 = 11.0;
/// The space between a line and its values.
const VALUE_GAP: f32 = 12.0;
/// A tooltip lists values up to this many characters.
const TOOLTIP_COLUMNS: usize = 800;

impl Panels<'_> {
    pub(super) fn margin(&mut self, ui: &Ui, rows: &Rows, shown: &Shown, file: &str) {
        let Some(current) = shown.step() else { return };
        let recent = values::recent_steps(&shown.trace, &current, file);
        let lane = self.state.hovered_lane.or_else(|| selected_lane(shown, &current));
        for line in rows.visible_lines() {
            let numbering = &self.state.source.numbering;
            // A line that has been typed since the last run has neither.
            let traced_line = numbering.in_trace(line);
            if numbering.in_panel(traced_line) != line {
                continue;
            }
            let mut taken = Taken::default();
            if let Some(costs) = shown.cost.costs()
                && let Some(cost) = costs.line(file, traced_line)
            {
                taken = self.line_counts(ui, rows, &CostedLine { costs, cost, line });
            }
            let mut space = rows.space_after(line);
            let mut text_end = space.left();
            // Beside the columns, values would be taken for counts.
            if let Some(step) = recent.get(&traced_line)
                && !self.state.source.has_cost_columns
            {
                space.min.x += VALUE_GAP;
                if let Some(from) = taken.from {
                    space.max.x = from + BAR_INSET;
                }
                text_end = self.line_values(ui, rows, space, step, lane).unwrap_or(text_end);
            }
            if !taken.hides_bar {
                let row = rows.first_row(line);
                let is_wrapped = row.bottom() < space.center().y;
                let place = SourceLine { file: file.into(), line: traced_line };
                self.busy_bar(ui, shown, &place, row, if is_wrapped { row.left() } else { text_end });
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
            fitted(&prefix, NARROW_MARGIN).or_else(|| fitted(&prefix, BAR_INSET)).or_else(|| fitted("", BAR_INSET))?;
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
