//! The find bar over the source, and the marks of its matches. The case of ASCII letters does not count.

use std::ops::Range;
use std::sync::Arc;

use egui::text::CCursorRange;
use egui::{EventFilter, Frame, Key, Label, Margin, Rect, Shape, TextEdit, TextStyle, Ui};

use super::rows::Rows;
use crate::app::panels::Panels;
use crate::app::panels::highlight::Listing;
use crate::app::panels::icons::Icon;
use crate::app::panels::widgets::{align_right, name_widget, tinted};
use crate::app::style::color;

/// The space for the count, which is fixed so that the field keeps its size.
const COUNT_WIDTH: f32 = 76.0;
/// How much of the colour the mark of a match has, and that of the current match.
const MATCH_OPACITY: f32 = 0.2;
const CURRENT_MATCH_OPACITY: f32 = 0.5;

#[derive(Default)]
pub struct FindState {
    is_open: bool,
    wants_focus: bool,
    query: String,
    search: Option<Search>,
    /// The current match is the first that starts at this byte or later, or else the first of all.
    anchor: usize,
    /// The current match is to be scrolled into sight.
    wants_reveal: bool,
    /// The match that was current when the bar closed, which the editor is to select.
    selection: Option<Range<usize>>,
}

/// The matches of a query in a text, in order.
struct Search {
    listing: Arc<Listing>,
    query: String,
    matches: Vec<Range<usize>>,
}

impl FindState {
    pub fn open(&mut self) {
        self.is_open = true;
        self.wants_focus = true;
    }

    pub fn take_selection(&mut self) -> Option<Range<usize>> {
        self.selection.take()
    }

    /// Where the current match is, if the panel is now to scroll there.
    pub fn take_reveal(&mut self, rows: &Rows) -> Option<Rect> {
        if !self.is_open {
            // A search starts from what is in sight.
            self.anchor = rows.visible_bytes().start;
        }
        if !std::mem::take(&mut self.wants_reveal) {
            return None;
        }
        rows.rects_of(&self.matches()[self.current()?]).first().copied()
    }

    /// Searches again if the text or the query has changed.
    fn update(&mut self, listing: &Arc<Listing>) {
        self.search.take_if(|search| search.query != self.query || !Arc::ptr_eq(&search.listing, listing));
        if self.search.is_none() && !self.query.is_empty() {
            let text = listing.text.to_ascii_lowercase();
            let wanted = self.query.to_ascii_lowercase();
            let matches = text.match_indices(&wanted).map(|(start, _)| start..start + wanted.len()).collect();
            self.search = Some(Search { listing: listing.clone(), query: self.query.clone(), matches });
        }
    }

    fn matches(&self) -> &[Range<usize>] {
        self.search.as_ref().map_or(&[], |search| &search.matches)
    }

    /// The index of the current match.
    fn current(&self) -> Option<usize> {
        self.matches().partition_point(|found| found.start < self.anchor).checked_rem(self.matches().len())
    }

    /// Goes to the next match or the previous one. The first follows the last.
    fn advance(&mut self, forward: bool) {
        let Some(current) = self.current() else { return };
        let count = self.matches().len();
        let next = if forward { current + 1 } else { current + count - 1 };
        self.anchor = self.matches()[next % count].start;
        self.wants_reveal = true;
    }

    fn close(&mut self) {
        self.selection = self.current().map(|index| self.matches()[index].clone());
        self.is_open = false;
        self.wants_reveal = false;
        self.search = None;
    }
}

impl Panels<'_> {
    pub(super) fn find_bar(&mut self, ui: &mut Ui, listing: &Arc<Listing>) {
        if !self.state.source.find.is_open {
            return;
        }
        self.state.source.find.update(listing);
        let mut closes = ui.input(|input| input.key_pressed(Key::Escape));
        Frame::new().inner_margin(Margin { left: 14, right: 8, top: 0, bottom: 0 }).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                align_right(ui, |ui| {
                    closes |= self.icon_button(ui, Icon::Close, "Close the find bar", "Esc").clicked();
                    if self.icon_button(ui, Icon::Down, "Next match", "Enter").clicked() {
                        self.state.source.find.advance(true);
                    }
                    if self.icon_button(ui, Icon::Up, "Previous match", "Shift+Enter").clicked() {
                        self.state.source.find.advance(false);
                    }
                    self.match_count(ui);
                    self.find_field(ui);
                });
            });
        });
        if closes {
            self.state.source.find.close();
            self.state.source.wants_focus = self.app.editing;
        }
    }

    fn match_count(&self, ui: &mut Ui) {
        let find = &self.state.source.find;
        let text = match find.current() {
            Some(current) => self.caption(format!("{} of {}", current + 1, find.matches().len())),
            None if find.query.is_empty() => self.caption(""),
            None => tinted("No match", self.theme.warning).small(),
        };
        ui.add_sized([COUNT_WIDTH, ui.spacing().interact_size.y], Label::new(text).truncate());
    }

    fn find_field(&mut self, ui: &mut Ui) {
        let find = &mut self.state.source.find;
        // The field keeps Enter and Escape to itself, so that neither also acts on the rest of the window.
        let filter = EventFilter { horizontal_arrows: true, vertical_arrows: true, escape: true, tab: false };
        let mut output = TextEdit::singleline(&mut find.query)
            .id_salt("find")
            .font(TextStyle::Monospace)
            .hint_text("Find")
            .return_key(None)
            .event_filter(filter)
            .desired_width(ui.available_width())
            .margin(Margin::symmetric(6, 4))
            .show(ui);
        name_widget(&output.response, "Text to find");

        if std::mem::take(&mut find.wants_focus) {
            output.response.request_focus();
            output.state.cursor.set_char_range(Some(CCursorRange::select_all_str(&find.query)));
            output.state.store(ui.ctx(), output.response.id);
            find.wants_reveal = true;
        }
        if output.response.changed() {
            find.wants_reveal = true;
            ui.ctx().request_repaint();
        }
        if output.response.has_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            find.advance(!ui.input(|input| input.modifiers.shift));
            ui.ctx().request_repaint();
        }
    }

    /// The marks behind the matches that are in sight.
    pub(super) fn match_marks(&mut self, rows: &Rows) -> Vec<Shape> {
        let find = &mut self.state.source.find;
        if !find.is_open {
            return Vec::new();
        }
        // The text may have been edited since the bar was drawn.
        find.update(&rows.wrapped.listing);
        let visible = rows.visible_bytes();
        let first = find.matches().partition_point(|found| found.end <= visible.start);
        let end = find.matches().partition_point(|found| found.start < visible.end);

        let current = find.current();
        let mut marks = Vec::new();
        for index in first..end {
            let opacity = if Some(index) == current { CURRENT_MATCH_OPACITY } else { MATCH_OPACITY };
            for rect in rows.rects_of(&find.matches()[index]) {
                marks.push(super::mark(rect, color(self.theme.origin.faded(opacity))));
            }
        }
        marks
    }
}
