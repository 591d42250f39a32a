//! The card over the source. It has the scenario's tour or its exercise, and the remarks on the run.

mod exercise;
mod tour;

use egui::{Button, Frame, Label, Margin, RichText, Stroke, Ui};
use lanescope_core::base::error::counted;
use lanescope_core::figure::Font;
use lanescope_core::trace::Trace;

use super::Panels;
use super::widgets::{DETAIL_TEXT, SMALL_TEXT, align_left, align_right, overline, tinted};
use crate::app::action::Learn;
use crate::app::course::Page;
use crate::app::style::{color, font};
use crate::lessons;

const TITLE_TEXT: f32 = 14.5;
const HEADER_HEIGHT: f32 = 16.0;
const GAP: f32 = 4.0;
/// How much of the accent colour the card's background and its outline have.
const FILL_STRENGTH: f32 = 0.07;
const OUTLINE_STRENGTH: f32 = 0.22;
/// A longer text scrolls, so that the source keeps much of the pane.
const MAX_TEXT_SHARE: f32 = 0.33;
/// In a lower pane, a card that is not the course's is folded until the user unfolds it. So is one with only remarks.
const MIN_PANE_HEIGHT: f32 = 400.0;

#[derive(Default)]
pub struct GuideState {
    /// Whether the user has folded the card to one line, or unfolded it.
    is_folded: Option<bool>,
    /// How many hints the last frame had. A new one is scrolled into sight.
    hints_seen: usize,
}

impl Panels<'_> {
    pub(super) fn guide(&mut self, ui: &mut Ui) {
        let app = self.app;
        let trace = app.shown.as_ref().map(|shown| &*shown.trace);
        let remarks = trace.map(remarks).unwrap_or_default();
        let page = app.current_page();
        let has_text = page.is_some() || app.exercise.is_some();
        if !has_text && remarks.is_empty() {
            return;
        }
        let max_text_height = ui.available_height() * MAX_TEXT_SHARE;
        let is_cramped = ui.available_height() < MIN_PANE_HEIGHT && lessons::name_of(&app.document.opened).is_none();
        let is_folded = self.state.guide.is_folded.unwrap_or(!has_text || is_cramped);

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
            if let Some(open) = &app.exercise {
                self.card_header(ui, "Exercise", &open.exercise.title, is_folded);
                if !is_folded {
                    self.exercise(ui, open, &remarks, max_text_height);
                }
            } else if let (Some(trace), Some(page)) = (trace, page) {
                self.card_header(ui, &heading(trace, page), tour::title(trace, page), is_folded);
                if !is_folded {
                    self.tour(ui, trace, page, &remarks, max_text_height);
                }
            } else {
                self.card_header(ui, &format!("{} on this run", counted(remarks.len(), "note")), "", is_folded);
                if !is_folded {
                    text_area(ui, "remarks", max_text_height, |ui| self.run_remarks(ui, &remarks));
                }
            }
        });
    }

    /// The title stands in the header of a folded card, and under that of an open one.
    fn card_header(&mut self, ui: &mut Ui, heading: &str, title: &str, is_folded: bool) {
        ui.scope(|ui| {
            ui.spacing_mut().interact_size.y = HEADER_HEIGHT;
            ui.horizontal(|ui| {
                ui.label(overline(heading, self.theme.accent));
                align_right(ui, |ui| {
                    if ui.link(self.caption(if is_folded { "Show" } else { "Hide" })).clicked() {
                        self.state.guide.is_folded = Some(!is_folded);
                    }
                    if is_folded {
                        align_left(ui, |ui| ui.add(Label::new(RichText::new(title).size(SMALL_TEXT)).truncate()));
                    }
                });
            });
        });
        if !is_folded && !title.is_empty() {
            ui.add(Label::new(RichText::new(title).font(font(Font::Bold, TITLE_TEXT))).truncate());
        }
    }

    fn run_remarks(&self, ui: &mut Ui, remarks: &[&String]) {
        for remark in remarks {
            ui.label(self.prose(&format!("Note: {remark}."), SMALL_TEXT, self.theme.text_dim));
        }
    }

    /// The button that the reader is most likely to want.
    pub fn main_button(&self, label: &str) -> Button<'static> {
        Button::new(tinted(label, self.theme.canvas).font(font(Font::Bold, DETAIL_TEXT))).fill(color(self.theme.accent))
    }

    fn side_button(&self, label: &str) -> Button<'static> {
        Button::new(label.to_owned()).fill(color(self.theme.control_hovered))
    }

    /// The button that leads on in the course, if the open file is part of it.
    fn onward_button(&mut self, ui: &mut Ui) {
        let Some(name) = lessons::name_of(&self.app.document.opened) else { return };
        let next = lessons::after(name);
        let label = match next {
            Some(next) if lessons::is_exercise(next) => "Next exercise",
            Some(_) => "Next lesson",
            None => "Back to the course",
        };
        let mut response = ui.add(self.main_button(label));
        if let Some(next) = next {
            response = response.on_hover_ui(|ui| _ = ui.label(lessons::title(next)));
        }
        if response.clicked() {
            self.queue(Learn::Next);
        }
    }
}

fn heading(trace: &Trace, page: Page) -> String {
    match page {
        Page::Overview => "Overview".into(),
        Page::Note(index) => format!("Note {} of {}", index + 1, trace.about.guide.notes.len()),
        Page::Suggestion => "Your turn".into(),
    }
}

/// Text that scrolls if it is higher than `max_height`. Its bar is then always in sight, so that the rest is not missed.
fn text_area(ui: &mut Ui, id: &str, max_height: f32, contents: impl FnOnce(&mut Ui)) {
    ui.scope(|ui| {
        ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
        let area = egui::ScrollArea::vertical().id_salt(("guide", id)).max_height(max_height).min_scrolled_height(0.0);
        area.auto_shrink([false, true]).show(ui, contents);
    });
}

/// The remarks on a run, except the first reason for a rewritten kernel, which has a banner of its own.
fn remarks(trace: &Trace) -> Vec<&String> {
    let in_banner = trace.fallback_reasons().first();
    trace.about.remarks.iter().filter(|&remark| Some(remark) != in_banner).collect()
}
