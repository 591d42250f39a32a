//! The Cost tab: what was counted, the wasteful accesses, and the lines that differ from a compared run.

use egui::accesskit::Role;
use egui::{CursorIcon, Frame, Label, Margin, Response, Sense, Stroke, Ui, UiBuilder};
use lanescope_core::analysis::cost::{Costs, FilePair, LineCost, LinePair, Unit, Waste};
use lanescope_core::report::cost::{DISCLAIMER, basis, change, counts_of, grouped, place_of_access, totals};

use super::Panels;
use super::widgets::{DETAIL_TEXT, SMALL_TEXT, align_right, describe_widget, file_name, tinted};
use crate::app::action::Inspect;
use crate::app::shown::Shown;
use crate::app::style::color;

const CARD_MARGIN: Margin = Margin::symmetric(9, 7);
const CARD_RADIUS: u8 = 6;
/// How far the background of a card goes from that of the panel to that of a button.
const CARD_STRENGTH: f32 = 0.5;
const LINE_GAP: f32 = 4.0;
const SECTION_GAP: f32 = 10.0;
/// A list has at most this many cards.
const MAX_CARDS: usize = 30;

impl Panels<'_> {
    pub(super) fn cost_tab(&mut self, ui: &mut Ui, shown: &Shown) {
        ui.spacing_mut().item_spacing.y = LINE_GAP;
        ui.spacing_mut().interact_size.y = DETAIL_TEXT;
        let costs = match shown.cost.result() {
            Some(Ok(costs)) => costs,
            Some(Err(error)) => {
                ui.label(tinted(format!("Counting failed: {}.", error.message()), self.theme.bad));
                return;
            }
            None => {
                ui.label(self.caption(format!("Counting every workgroup… {}", shown.cost.activity())));
                ui.ctx().request_repaint_after_secs(0.25);
                return;
            }
        };
        ui.label(self.caption(basis(costs)));
        let other = self.app.comparison.as_ref().and_then(|comparison| comparison.cost.costs());
        if let Some(other) = other {
            ui.label(self.caption(format!("Before each →, the other run: {}", basis(other))));
        }
        ui.add_space(LINE_GAP);
        self.totals(ui, costs, other);

        if let Some(comparison) = &self.app.comparison {
            self.cost_section(ui, "Lines that differ");
            match (comparison.cost.result(), &comparison.differing_lines) {
                (Some(Ok(other)), Some(files)) => self.differing_lines(ui, [other, costs], files),
                (Some(Err(error)), _) => _ = ui.label(self.caption(format!("Counting failed: {}.", error.message()))),
                _ => _ = ui.label(self.caption("Counting the other run…")),
            }
        }

        self.cost_section(ui, "Wasteful accesses");
        if costs.wastes.is_empty() {
            ui.label(self.caption("No access has a bank conflict, or is scattered over cache lines."));
        }
        for waste in costs.wastes.iter().take(MAX_CARDS) {
            self.waste_card(ui, shown, costs, waste);
        }
        self.count_unlisted(ui, costs.wastes.len());

        ui.add_space(SECTION_GAP);
        for note in &costs.notes {
            ui.label(self.prose(&format!("Note: {note}."), SMALL_TEXT, self.theme.text_dim));
        }
        ui.label(tinted(DISCLAIMER, self.theme.text_faint).size(SMALL_TEXT));
    }

    fn cost_section(&self, ui: &mut Ui, title: &str) {
        ui.add_space(SECTION_GAP);
        self.section_title(ui, title);
    }

    fn count_unlisted(&self, ui: &mut Ui, count: usize) {
        if count > MAX_CARDS {
            let text = format!("`lanescope cost` has the other {}.", count - MAX_CARDS);
            ui.label(self.prose(&text, SMALL_TEXT, self.theme.text_dim));
        }
    }

    fn totals(&self, ui: &mut Ui, costs: &Costs, other: Option<&Costs>) {
        let others = totals(&other.unwrap_or(costs).totals);
        for (row, before) in totals(&costs.totals).into_iter().zip(others) {
            let response = self.count_row(ui, row.name, &change(&grouped(before.count), &grouped(row.count)));
            if let Some(needed) = row.needed {
                response.on_hover_text(format!("The same accesses would need {} at best", grouped(needed)));
            }
        }
    }

    /// A name at the left, and a count at the right.
    fn count_row(&self, ui: &mut Ui, name: &str, count: &str) -> Response {
        let row = ui.horizontal(|ui| {
            ui.label(self.caption(name));
            align_right(ui, |ui| ui.label(self.prose(&format!("`{count}`"), DETAIL_TEXT, self.theme.text)));
        });
        describe_widget(&row.response, Role::Label, format_args!("{name}: {count}"));
        row.response
    }

    fn waste_card(&mut self, ui: &mut Ui, shown: &Shown, costs: &Costs, waste: &Waste) {
        let worst = waste.traffic.worst;
        let place = place_of_line(costs, &costs.lines[waste.line]);
        let is_current =
            shown.step().is_some_and(|step| step.site_id == worst.site && step.wave.pass == worst.moment.pass);
        let response = self.cost_card(ui, is_current, |ui| {
            ui.label(tinted(worst.cost.to_string(), self.theme.warning).size(DETAIL_TEXT));
            ui.label(self.prose(&format!("`{}`, {place}", costs.name_access(&worst)), DETAIL_TEXT, self.theme.text));
            self.count_row(ui, "Extra transactions", &grouped(waste.traffic.extra()));
        });
        describe_widget(&response, Role::Button, format_args!("{}, {place}", worst.cost));
        let hint = format!("Draw the worst access, in {}", place_of_access(costs, &worst));
        if response.on_hover_cursor(CursorIcon::PointingHand).on_hover_text(hint).clicked() {
            self.queue(Inspect::Access(worst));
        }
    }

    fn differing_lines(&mut self, ui: &mut Ui, runs: [&Costs; 2], files: &[FilePair]) {
        if files.is_empty() {
            ui.label(self.caption("Every line costs the same."));
        }
        let pairs = files.iter().flat_map(|file| &file.lines);
        for &pair in pairs.clone().take(MAX_CARDS) {
            self.difference_card(ui, runs, pair);
        }
        self.count_unlisted(ui, pairs.count());
    }

    fn difference_card(&self, ui: &mut Ui, runs: [&Costs; 2], pair: LinePair) {
        let [other, own] = runs;
        let lines = pair.lines(runs);
        let (line, title) = match lines {
            [Some(_), Some(line)] => (line, place_of_line(own, line)),
            [None, Some(line)] => (line, format!("{}, only in this run", place_of_line(own, line))),
            [Some(line), None] => (line, format!("{}, only in the other run", place_of_line(other, line))),
            [None, None] => return,
        };
        self.cost_card(ui, false, |ui| {
            ui.label(tinted(title, self.theme.text).size(DETAIL_TEXT));
            ui.add(Label::new(self.caption(&line.text).monospace().size(SMALL_TEXT - 1.0)).truncate());
            let [Some(before), Some(after)] = lines else {
                ui.label(self.caption(counts_of(line)));
                return;
            };
            for ((name, before), (_, after)) in named_counts(before).into_iter().zip(named_counts(after)) {
                if before != after {
                    self.count_row(ui, name, &change(&before, &after));
                }
            }
        });
    }

    fn cost_card(&self, ui: &mut Ui, is_current: bool, contents: impl FnOnce(&mut Ui)) -> Response {
        let fill = color(self.theme.panel.towards(self.theme.control, CARD_STRENGTH));
        let outline = Stroke::new(1.0, if is_current { color(self.theme.warning) } else { fill });
        let frame = Frame::new().fill(fill).stroke(outline).corner_radius(CARD_RADIUS).inner_margin(CARD_MARGIN);
        let scope = ui.scope_builder(UiBuilder::new().sense(Sense::click()), |ui| {
            ui.style_mut().interaction.selectable_labels = false;
            frame.show(ui, |ui| {
                ui.set_width(ui.available_width());
                contents(ui);
            });
        });
        scope.response
    }
}

/// "line 7", and the file's name too if there are several.
fn place_of_line(costs: &Costs, line: &LineCost) -> String {
    if costs.has_several_files() {
        format!("line {} of {}", line.line, file_name(&line.file))
    } else {
        format!("line {}", line.line)
    }
}

fn named_counts(line: &LineCost) -> [(&'static str, String); 6] {
    let transactions = |unit| grouped(line.traffic(unit).map_or(0, |traffic| traffic.transactions));
    [
        ("Steps", grouped(line.steps)),
        ("Active lanes", format!("{}%", line.active_percent())),
        ("Bank ways", line.most(Unit::BankWays).to_string()),
        ("Bank transactions", transactions(Unit::BankWays)),
        ("Cache lines of one access", line.most(Unit::CacheLines).to_string()),
        ("Cache lines in all", transactions(Unit::CacheLines)),
    ]
}
