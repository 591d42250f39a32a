//! What a line costs, in the margin at its right.
//!
//! Usually that is a bar for its active lanes, and a tag if it has a wasteful access. While the Cost tab is in front, the
//! margin is wider, and has a column for each count.

use egui::accesskit::Role;
use egui::{Align2, CursorIcon, Rect, Sense, Ui, pos2, vec2};
use lanescope_core::analysis::cost::{Costs, LineCost, Traffic, Unit};
use lanescope_core::figure::{Color, Font, text_width};
use lanescope_core::report::cost::{basis, counts_of, place_of_access};
use lanescope_core::trace::SourceLine;

use super::rows::Rows;
use crate::app::action::Inspect;
use crate::app::panels::Panels;
use crate::app::panels::widgets::describe_widget;
use crate::app::shown::Shown;
use crate::app::style::{color, font};

/// The text leaves this much free at the right. It has the bars, and then the scroll bar.
pub const NARROW_MARGIN: f32 = 36.0;
const WIDE_MARGIN: f32 = 126.0;
/// A narrower panel keeps the narrow margin.
const MIN_WIDTH_FOR_COLUMNS: f32 = 270.0;
/// The distance from the right edge of the panel to that of each column.
pub const BAR_INSET: f32 = 11.0;
const LINES_INSET: f32 = 40.0;
const WAYS_INSET: f32 = 67.0;
const STEPS_INSET: f32 = 96.0;
const TITLES_HEIGHT: f32 = 15.0;
const TITLE_SIZE: f32 = 10.0;

const BAR_WIDTH: f32 = 20.0;
const BAR_HEIGHT: f32 = 5.0;
const COUNT_SIZE: f32 = 10.5;
const TAG_HEIGHT: f32 = 14.0;
const TAG_PADDING: f32 = 4.0;
/// The space around a tag, and before a bar.
const GAP: f32 = 4.0;

/// A line of the panel, and what it cost.
pub struct CostedLine<'c> {
    pub costs: &'c Costs,
    pub cost: &'c LineCost,
    /// Its number in the panel.
    pub line: u32,
}

/// The room that the tags of a line take.
#[derive(Default)]
pub struct Taken {
    /// The x from which they fill the line's last row.
    pub from: Option<f32>,
    pub hides_bar: bool,
}

impl Panels<'_> {
    /// Decides, for this frame, whether the margin has columns.
    pub(super) fn choose_margin(&mut self, panel_width: f32) {
        self.state.source.has_cost_columns =
            self.state.dock.shows_cost && !self.app.editing && panel_width >= MIN_WIDTH_FOR_COLUMNS;
    }

    pub(super) fn margin_width(&self) -> f32 {
        if self.state.source.has_cost_columns { WIDE_MARGIN } else { NARROW_MARGIN }
    }

    /// The caption of the bars, unless they have a column with a title.
    pub(super) fn bars_caption(&self) -> Option<&'static str> {
        if self.state.source.has_cost_columns {
            return None;
        }
        let shown = self.app.shown.as_ref()?;
        let is_simulated = shown.cost.costs().is_some_and(|costs| costs.machine.engine != shown.trace.machine.engine);
        Some(if is_simulated { "busy lanes, simulated" } else { "busy lanes" })
    }

    /// The row over the text that names the columns, if there are any.
    pub(super) fn cost_titles(&self, ui: &mut Ui) {
        if !self.state.source.has_cost_columns {
            return;
        }
        let (_, row) = ui.allocate_space(vec2(ui.available_width(), TITLES_HEIGHT));
        for (title, inset) in
            [("steps", STEPS_INSET), ("ways", WAYS_INSET), ("lines", LINES_INSET), ("busy", BAR_INSET)]
        {
            let right = row.right_center() - vec2(inset, 0.0);
            ui.painter().text(
                right,
                Align2::RIGHT_CENTER,
                title,
                font(Font::Sans, TITLE_SIZE),
                color(self.theme.text_faint),
            );
        }
    }

    /// Draws the counts or the tags of a line.
    pub(super) fn line_counts(&mut self, ui: &Ui, rows: &Rows, costed: &CostedLine) -> Taken {
        if self.state.source.has_cost_columns {
            self.columns(ui, rows.first_row(costed.line), costed);
            return Taken::default();
        }
        self.tags(ui, rows, costed)
    }

    fn columns(&mut self, ui: &Ui, row: Rect, costed: &CostedLine) {
        let CostedLine { costs, cost, line } = *costed;
        let steps = self.count(ui, row, STEPS_INSET, compact(cost.steps), self.theme.text_dim);
        let response = ui.interact(steps, ui.scope_id().with(("steps", line)), Sense::hover());
        describe_widget(&response, Role::Label, format_args!("Cost of line {line}: {}", counts_of(cost)));
        response.on_hover_ui(|ui| self.explain_costs(ui, costs, cost));

        for (unit, inset) in [(Unit::BankWays, WAYS_INSET), (Unit::CacheLines, LINES_INSET)] {
            let Some(traffic) = cost.traffic(unit) else { continue };
            let text = compact(traffic.most.into());
            let area = if traffic.is_wasteful() {
                self.tag(ui, row, row.right() - inset + TAG_PADDING, text)
            } else {
                self.count(ui, row, inset, text, self.theme.text_faint).expand2(vec2(TAG_PADDING, 0.0))
            };
            self.access_button(ui, area, costed, traffic);
        }
    }

    /// The tags stand after the text. If there is no room for them, a short one for the worst takes the bar's place.
    fn tags(&mut self, ui: &Ui, rows: &Rows, costed: &CostedLine) -> Taken {
        let all = Unit::ALL.into_iter().filter_map(|unit| costed.cost.traffic(unit));
        let wasteful: Vec<&Traffic> = all.filter(|traffic| traffic.is_wasteful()).collect();
        let Some(worst) = wasteful.iter().max_by_key(|traffic| traffic.extra()) else { return Taken::default() };

        let space = rows.space_after(costed.line);
        let width: f32 = wasteful.iter().map(|traffic| tag_width(&tag_text(traffic)) + GAP).sum();
        let mut right = space.right() - NARROW_MARGIN;
        if right - width < space.left() {
            let row = rows.first_row(costed.line);
            let area = self.tag(ui, row, row.right() - BAR_INSET, compact(worst.worst.cost.count.into()));
            self.access_button(ui, area, costed, worst);
            return Taken { from: Some(area.left()), hides_bar: true };
        }
        for traffic in wasteful.into_iter().rev() {
            let area = self.tag(ui, space, right, tag_text(traffic));
            self.access_button(ui, area, costed, traffic);
            right = area.left() - GAP;
        }
        Taken { from: Some(right), hides_bar: false }
    }

    fn count(&self, ui: &Ui, row: Rect, inset: f32, text: String, ink: Color) -> Rect {
        let right = row.right_center() - vec2(inset, 0.0);
        ui.painter().text(right, Align2::RIGHT_CENTER, text, font(Font::Mono, COUNT_SIZE), color(ink))
    }

    fn tag(&self, ui: &Ui, row: Rect, right: f32, text: String) -> Rect {
        let width = tag_width(&text);
        let area = Rect::from_center_size(pos2(right - width / 2.0, row.center().y), vec2(width, TAG_HEIGHT));
        let ink = self.theme.warning;
        ui.painter().rect_filled(area, TAG_PADDING, self.tinted_fill(ink));
        ui.painter().text(area.center(), Align2::CENTER_CENTER, text, font(Font::Mono, COUNT_SIZE), color(ink));
        area
    }

    /// Makes a click on an area draw the worst access of some traffic.
    fn access_button(&mut self, ui: &Ui, area: Rect, costed: &CostedLine, traffic: &Traffic) {
        let CostedLine { costs, cost, line } = *costed;
        let worst = traffic.worst;
        let response = ui.interact(area, ui.scope_id().with(("access", line, worst.cost.unit)), Sense::CLICK);
        describe_widget(&response, Role::Button, format_args!("Worst access of line {line}: {}", worst.cost));
        let response = response.on_hover_cursor(CursorIcon::PointingHand).on_hover_ui(|ui| {
            self.explain_costs(ui, costs, cost);
            ui.label(format!(
                "Click to draw the worst: {}, in {}",
                costs.name_access(&worst),
                place_of_access(costs, &worst)
            ));
        });
        if response.clicked() {
            self.queue(Inspect::Access(worst));
        }
    }

    /// The contents of a tooltip.
    pub(in crate::app::panels) fn explain_costs(&self, ui: &mut Ui, costs: &Costs, cost: &LineCost) {
        ui.label(format!("Line {}: {}", cost.line, counts_of(cost)));
        ui.label(self.caption(basis(costs)));
    }

    /// Until all workgroups are counted, the bar goes by the recorded steps. `text_end` is where the text of its row ends.
    pub(super) fn busy_bar(&self, ui: &Ui, shown: &Shown, place: &SourceLine, row: Rect, text_end: f32) {
        let costs = shown.cost.costs();
        let cost = costs.and_then(|costs| costs.line(&place.file, place.line)).filter(|cost| cost.does_work);
        let Some(activity) = cost.map(|cost| cost.activity).or(shown.profile.line(&place.file, place.line)) else {
            return;
        };
        let corner = pos2(row.right() - BAR_INSET - BAR_WIDTH, row.center().y - BAR_HEIGHT / 2.0);
        if text_end + GAP > corner.x {
            return;
        }

        let rect = Rect::from_min_size(corner, vec2(BAR_WIDTH, BAR_HEIGHT));
        let radius = BAR_HEIGHT / 2.0;
        let busy = rect.with_max_x(rect.left() + (rect.width() * activity.busy_fraction()).max(radius));
        ui.painter().rect_filled(rect, radius, color(self.theme.control));
        ui.painter().rect_filled(busy, radius, color(self.theme.arrow));

        let line = self.state.source.numbering.in_panel(place.line);
        let percent = activity.busy_fraction() * 100.0;
        let response = ui.interact(rect.expand(BAR_HEIGHT), ui.scope_id().with(("busy", line)), Sense::hover());
        describe_widget(&response, Role::Label, format_args!("Busy lanes of line {line}: {percent:.0}%"));
        response.on_hover_ui(|ui| match costs.zip(cost) {
            Some((costs, cost)) => self.explain_costs(ui, costs, cost),
            None => _ = ui.label(format!("{percent:.0}% of the lanes were active in the recorded steps of this line")),
        });
    }
}

fn tag_text(traffic: &Traffic) -> String {
    let cost = traffic.worst.cost;
    match cost.unit {
        Unit::BankWays => format!("{}-way", cost.count),
        Unit::CacheLines => format!("{} lines", cost.count),
    }
}

fn tag_width(text: &str) -> f32 {
    (text_width(text, COUNT_SIZE) + 2.0 * TAG_PADDING).round()
}

/// A count in at most four characters: `9999`, `12k`, `1.2M`.
fn compact(count: u64) -> String {
    if count < 10_000 {
        return count.to_string();
    }
    let thousands = count.ilog10() / 3;
    let prefix = ["k", "M", "G", "T", "P", "E"][thousands as usize - 1];
    let tenths = count / (1000u64.pow(thousands) / 10);
    if tenths < 100 { format!("{}.{}{prefix}", tenths / 10, tenths % 10) } else { format!("{}{prefix}", tenths / 10) }
}
