//! A page of a tour: its text, the term that it brings in, and the buttons that turn it.

use egui::text::LayoutJob;
use egui::{RichText, TextFormat, Ui};
use lanescope_core::figure::{Color, Font};
use lanescope_core::scenario::Term;
use lanescope_core::trace::Trace;

use super::{GAP, text_area};
use crate::app::action::Learn;
use crate::app::course::Page;
use crate::app::panels::Panels;
use crate::app::panels::widgets::{DETAIL_TEXT, SMALL_TEXT, align_left, align_right, name_widget};
use crate::app::style::{color, font};

const SUGGESTION_TITLE: &str = "Something to try";
const LINE_HEIGHT: f32 = 17.0;
/// The names that languages have for a term.
const SPELLING_TEXT: f32 = 11.0;
const SPELLING_LINE_HEIGHT: f32 = 15.0;
const PARAGRAPH_GAP: f32 = 6.0;

/// A note without a title has the scenario's, so that the card keeps its height.
pub fn title(trace: &Trace, page: Page) -> &str {
    let notes = &trace.about.guide.notes;
    match page {
        Page::Note(index) if !notes[index].title.is_empty() => &notes[index].title,
        Page::Overview | Page::Note(_) => &trace.about.title,
        Page::Suggestion => SUGGESTION_TITLE,
    }
}

impl Panels<'_> {
    /// The text has the height of the longest page, so that the source and the buttons stay where they are.
    pub(super) fn tour(&mut self, ui: &mut Ui, trace: &Trace, page: Page, remarks: &[&String], max_height: f32) {
        let pages = Page::all(&trace.about.guide);
        let mut tallest = 0.0_f32;
        for &other in &pages {
            let mut job = self.page_text(trace, other);
            job.wrap.max_width = ui.available_width();
            tallest = tallest.max(ui.painter().layout_job(job).size().y);
        }
        text_area(ui, &format!("{page:?}"), max_height, |ui| {
            ui.scope(|ui| {
                ui.set_min_height(tallest.min(max_height).floor());
                ui.label(self.page_text(trace, page));
            });
            self.run_remarks(ui, remarks);
        });

        if pages.len() > 1 {
            ui.add_space(GAP / 2.0);
            ui.horizontal(|ui| self.page_buttons(ui, &pages, page));
        }
    }

    fn page_text(&self, trace: &Trace, page: Page) -> LayoutJob {
        let guide = &trace.about.guide;
        let (text, term) = match page {
            Page::Overview => (&guide.summary, None),
            Page::Note(index) => (&guide.notes[index].text, guide.notes[index].term.as_ref()),
            Page::Suggestion => (&guide.suggestion, None),
        };
        let mut job = self.paragraph(text, self.theme.text);
        if let Some(term) = term {
            self.append_term(&mut job, term);
        }
        job
    }

    /// Prose with the line height of the card.
    pub(super) fn paragraph(&self, text: &str, tint: Color) -> LayoutJob {
        let mut job = self.prose(text, DETAIL_TEXT, tint);
        for section in &mut job.sections {
            section.format.line_height = Some(LINE_HEIGHT);
        }
        job
    }

    fn append_term(&self, job: &mut LayoutJob, term: &Term) {
        let theme = self.theme;
        let format = |face, size, tint, line_height| TextFormat {
            line_height: Some(line_height),
            valign: egui::Align::Center,
            ..TextFormat::simple(font(face, size), color(tint))
        };
        job.append("\n\n", 0.0, format(Font::Sans, SMALL_TEXT, theme.text, PARAGRAPH_GAP));
        job.append(&format!("{}: ", term.name), 0.0, format(Font::Bold, DETAIL_TEXT, theme.accent, LINE_HEIGHT));
        let meaning = self.paragraph(&term.meaning, theme.text);
        for section in meaning.sections {
            let bytes = usize::from(section.byte_range.start)..usize::from(section.byte_range.end);
            job.append(&meaning.text[bytes], 0.0, section.format);
        }
        for (index, spelling) in term.spellings.iter().enumerate() {
            // A language stays on one line with its name for the term.
            let label = format!("{}{}\u{a0}", if index == 0 { "\n" } else { "   " }, spelling.language);
            job.append(&label, 0.0, format(Font::Sans, SPELLING_TEXT, theme.text_faint, SPELLING_LINE_HEIGHT));
            let name = spelling.name.replace(' ', "\u{a0}");
            job.append(&name, 0.0, format(Font::Mono, SPELLING_TEXT, theme.text, SPELLING_LINE_HEIGHT));
        }
    }

    fn page_buttons(&mut self, ui: &mut Ui, pages: &[Page], page: Page) {
        let index = pages.iter().position(|&other| other == page).unwrap_or(0);
        align_right(ui, |ui| {
            if pages.iter().skip(index + 2).any(|&later| later == Page::Suggestion)
                && ui.link(RichText::new(SUGGESTION_TITLE).size(DETAIL_TEXT)).clicked()
            {
                self.queue(Learn::Turn(Page::Suggestion));
            }
            align_left(ui, |ui| {
                let back = ui.add_enabled(index > 0, self.side_button("Back"));
                name_widget(&back, "Previous page");
                if back.clicked() {
                    self.queue(Learn::Back);
                }
                if index + 1 == pages.len() {
                    return self.onward_button(ui);
                }
                let next = ui.add(self.main_button("Next")).on_hover_text("N");
                name_widget(&next, "Next page");
                if next.clicked() {
                    self.queue(Learn::Next);
                }
            });
        });
    }
}
