//! The card over the source, with what the scenario tells the reader: an overview, notes on lines, and an exercise.
//! Remarks on the run follow them.

mod pages;

use egui::{Button, Frame, Label, Margin, RichText, ScrollArea, Stroke, Ui};
use lanescope_core::base::error::counted;
use lanescope_core::figure::Font;
use lanescope_core::trace::{StepIndex, Trace};

use self::pages::{EXERCISE_TITLE, Page, PageKind, latest_note, pages, step_of_note};
use super::Panels;
use super::widgets::{DETAIL_TEXT, SMALL_TEXT, align_left, align_right, name_widget, overline, tinted};
use crate::app::action::Move;
use crate::app::shown::Shown;
use crate::app::style::{color, font};

const TITLE_TEXT: f32 = 14.5;
const LINE_HEIGHT: f32 = 17.0;
const HEADER_HEIGHT: f32 = 16.0;
const GAP: f32 = 4.0;
/// How much of the accent colour the card's background and its outline have.
const FILL_STRENGTH: f32 = 0.07;
const OUTLINE_STRENGTH: f32 = 0.22;
/// A longer text scrolls, so that most of the pane is left to the source.
const MAX_TEXT_SHARE: f32 = 0.2;
/// In a lower pane, the card is folded until the user unfolds it. So is a card that has only remarks.
const MIN_PANE_HEIGHT: f32 = 400.0;

#[derive(Default)]
pub struct GuideState {
    /// Whether the user has folded the card to one line, or unfolded it.
    is_folded: Option<bool>,
    turned_to: Option<TurnedPage>,
}

/// A page that the reader has asked for. It stays as long as its step is the current one.
struct TurnedPage {
    kind: PageKind,
    step: Option<StepIndex>,
}

impl GuideState {
    pub fn forget_page(&mut self) {
        self.turned_to = None;
    }
}

impl Panels<'_> {
    pub(super) fn guide(&mut self, ui: &mut Ui) {
        let Some(shown) = &self.app.shown else { return };
        let pages = pages(&shown.trace);
        let remarks = remarks(&shown.trace);
        if pages.is_empty() && remarks.is_empty() {
            return;
        }
        let wanted = self.wanted_page(shown);
        let index = pages.iter().position(|page| Some(page.kind) == wanted).unwrap_or(0);
        let max_text_height = ui.available_height() * MAX_TEXT_SHARE;
        let is_folded =
            self.state.guide.is_folded.unwrap_or(pages.is_empty() || ui.available_height() < MIN_PANE_HEIGHT);

        let tint = |strength| color(self.theme.panel.towards(self.theme.accent, strength));
        let card = Frame::new()
            .fill(tint(FILL_STRENGTH))
            .stroke(Stroke::new(1.0, tint(OUTLINE_STRENGTH)))
            .corner_radius(8)
            .outer_margin(Margin { left: 10, right: 10, top: 10, bottom: 0 })
            .inner_margin(Margin::symmetric(12, 9));
        card.show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.spacing_mut().item_spacing.y = GAP;
            self.card_header(ui, &shown.trace, pages.get(index), is_folded);
            if is_folded {
                return;
            }
            if let Some(page) = pages.get(index) {
                ui.add(Label::new(RichText::new(page.title).font(font(Font::Bold, TITLE_TEXT))).truncate());
            }
            self.card_text(ui, &pages, index, &remarks, max_text_height);
            if pages.len() > 1 {
                ui.add_space(GAP / 2.0);
                ui.horizontal(|ui| self.page_buttons(ui, shown, &pages, index));
            }
        });
    }

    fn wanted_page(&mut self, shown: &Shown) -> Option<PageKind> {
        let current = shown.step().map(|step| step.index);
        let turned_to = &mut self.state.guide.turned_to;
        turned_to.take_if(|page| page.step != current);
        turned_to.as_ref().map(|page| page.kind).or_else(|| latest_note(shown))
    }

    fn card_header(&mut self, ui: &mut Ui, trace: &Trace, page: Option<&Page>, is_folded: bool) {
        let heading = match page.map(|page| page.kind) {
            Some(PageKind::Overview) => "Overview".into(),
            Some(PageKind::Note(index)) => format!("Note {} of {}", index + 1, trace.about.guide.notes.len()),
            Some(PageKind::Exercise) => "Your turn".into(),
            None => format!("{} on this run", counted(remarks(trace).len(), "note")),
        };
        ui.scope(|ui| {
            ui.spacing_mut().interact_size.y = HEADER_HEIGHT;
            ui.horizontal(|ui| {
                ui.label(overline(&heading, self.theme.accent));
                align_right(ui, |ui| {
                    if ui.link(self.caption(if is_folded { "Show" } else { "Hide" })).clicked() {
                        self.state.guide.is_folded = Some(!is_folded);
                    }
                    if is_folded && let Some(page) = page {
                        align_left(ui, |ui| ui.add(Label::new(RichText::new(page.title).size(SMALL_TEXT)).truncate()));
                    }
                });
            });
        });
    }

    /// The text has the height of the longest page, so that the source and the buttons stay where they are.
    fn card_text(&self, ui: &mut Ui, pages: &[Page], index: usize, remarks: &[&String], max_height: f32) {
        let body = |page: &Page| RichText::new(page.text).size(DETAIL_TEXT).line_height(Some(LINE_HEIGHT));
        let mut tallest = 0.0_f32;
        for page in pages {
            let text = egui::WidgetText::from(body(page));
            tallest = tallest.max(text.into_galley(ui, None, ui.available_width(), egui::TextStyle::Body).size().y);
        }

        let area = ScrollArea::vertical().id_salt(("guide", index)).max_height(max_height).min_scrolled_height(0.0);
        area.auto_shrink([false, true]).show(ui, |ui| {
            if let Some(page) = pages.get(index) {
                ui.scope(|ui| {
                    ui.set_min_height(tallest);
                    ui.label(body(page));
                });
            }
            for remark in remarks {
                ui.label(self.prose(&format!("Note: {remark}."), SMALL_TEXT, self.theme.text_dim));
            }
        });
    }

    fn page_buttons(&mut self, ui: &mut Ui, shown: &Shown, pages: &[Page], index: usize) {
        let previous = index.checked_sub(1).map(|index| pages[index].kind);
        let next = pages.get(index + 1).map(|page| page.kind);
        let is_note = |kind: PageKind| matches!(kind, PageKind::Note(_));

        align_right(ui, |ui| {
            let has_exercise = pages[index + 1..].iter().any(|page| page.kind == PageKind::Exercise);
            if has_exercise
                && next.is_some_and(is_note)
                && ui.link(RichText::new(EXERCISE_TITLE).size(DETAIL_TEXT)).clicked()
            {
                self.turn_to(shown, PageKind::Exercise);
            }
            align_left(ui, |ui| {
                let back =
                    ui.add_enabled(previous.is_some(), Button::new("Back").fill(color(self.theme.control_hovered)));
                name_widget(&back, "Previous note");
                if back.clicked()
                    && let Some(previous) = previous
                {
                    self.turn_to(shown, previous);
                }
                let Some(next) = next else { return };
                let label = if is_note(next) { "Next note" } else { EXERCISE_TITLE };
                let text = tinted(label, self.theme.canvas).font(font(Font::Bold, DETAIL_TEXT));
                if ui.add(Button::new(text).fill(color(self.theme.accent))).clicked() {
                    self.turn_to(shown, next);
                }
            });
        });
    }

    /// Shows a page. If it is a note on a line that has run, this also goes there.
    fn turn_to(&mut self, shown: &Shown, kind: PageKind) {
        let current = shown.step();
        let mut step = current.map(|step| step.index);
        if let PageKind::Note(index) = kind
            && let Some(current) = current
            && let Some(target) = step_of_note(&shown.trace, &shown.trace.about.guide.notes[index], &current)
        {
            self.queue(Move::To(target));
            step = Some(target);
        }
        self.state.guide.turned_to = Some(TurnedPage { kind, step });
    }
}

/// The remarks on a run, except the first reason for a rewritten kernel, which has a banner of its own.
fn remarks(trace: &Trace) -> Vec<&String> {
    let in_banner = trace.fallback_reasons().first();
    trace.about.remarks.iter().filter(|&remark| Some(remark) != in_banner).collect()
}
