//! The palette: one field that finds commands, lines of source, variables, passes and lessons.

mod entries;
mod fuzzy;

use std::sync::Arc;

use egui::accesskit::Role;
use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Frame, Id, Key, Margin, Modal, Modifiers, ScrollArea, Sense, TextEdit, Ui, WidgetInfo, vec2};
use lanescope_core::figure::{Font, Theme};
use lanescope_core::trace::Trace;

use self::entries::{Entry, Kind, entries, search};
use crate::app::App;
use crate::app::action::Show;
use crate::app::panels::{Panels, name_widget};
use crate::app::style::{color, font};

const WIDTH: f32 = 600.0;
/// The distance from the top of the window.
const TOP: f32 = 56.0;
const ROW_HEIGHT: f32 = 28.0;
const VISIBLE_ROWS: usize = 11;
const ROW_PADDING: f32 = 10.0;
/// The width of the column that says what kind of thing an entry is.
const KIND_WIDTH: f32 = 72.0;
const QUERY_TEXT: f32 = 15.0;
const NAME_TEXT: f32 = 13.0;
const DETAIL_TEXT: f32 = 11.5;

const HINT: &str = "Search commands, lines, variables, passes and lessons";
const KEYS: &str = "↑ ↓ choose     Enter go     Esc close     :21 goes to line 21";

/// The palette while it is open.
pub struct Palette {
    /// The trace that the entries refer to.
    trace: Option<Arc<Trace>>,
    entries: Vec<Entry>,
    query: String,
    /// Indices into `entries`.
    matches: Vec<usize>,
    /// An index into `matches`.
    chosen: usize,
    /// How far the list is scrolled.
    scroll: f32,
}

impl Palette {
    pub fn new(app: &App, query: String) -> Self {
        let trace = app.shown.as_ref().map(|shown| shown.trace.clone());
        let entries = entries(app);
        Self { trace, matches: search(&entries, &query), entries, query, chosen: 0, scroll: 0.0 }
    }

    pub fn show(&mut self, panels: &mut Panels, ui: &Ui) {
        // A run may end while the palette is open.
        if self.trace.as_ref().map(Arc::as_ptr) != panels.app.shown.as_ref().map(|shown| Arc::as_ptr(&shown.trace)) {
            *self = Self::new(panels.app, std::mem::take(&mut self.query));
        }

        let id = Id::unique("palette");
        let area = Modal::default_area(id).anchor(Align2::CENTER_TOP, vec2(0.0, TOP));
        let frame = Frame::window(ui.style()).inner_margin(8).corner_radius(10);
        let response = Modal::new(id).area(area).frame(frame).show(ui.ctx(), |ui| {
            ui.set_width(WIDTH);
            self.contents(panels, ui)
        });

        if response.inner.is_some() || response.should_close() {
            panels.queue(Show::Dialog(None));
        }
        if let Some(index) = response.inner {
            panels.queue(self.entries[index].action.clone());
        }
    }

    /// Returns the index of the entry that the user picks.
    fn contents(&mut self, panels: &Panels, ui: &mut Ui) -> Option<usize> {
        // The keys are taken before the field sees them.
        let presses = |key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
        let down = presses(Key::ArrowDown);
        let up = presses(Key::ArrowUp);
        let is_entered = presses(Key::Enter) > 0;

        self.query_field(ui);
        if down != up && !self.matches.is_empty() {
            self.move_choice(down as isize - up as isize);
        }
        ui.separator();
        let clicked = self.list(ui, panels.theme);
        ui.separator();
        Frame::new().inner_margin(Margin::symmetric(ROW_PADDING as i8, 0)).show(ui, |ui| {
            ui.label(panels.dim(KEYS).size(DETAIL_TEXT));
        });
        if is_entered { self.matches.get(self.chosen).copied() } else { clicked }
    }

    fn query_field(&mut self, ui: &mut Ui) {
        let id = Id::unique("palette query");
        ui.memory_mut(|memory| memory.request_focus(id));
        let field = TextEdit::singleline(&mut self.query)
            .id(id)
            .font(font(Font::Sans, QUERY_TEXT))
            .hint_text(HINT)
            .frame(Frame::new().inner_margin(Margin::symmetric(ROW_PADDING as i8, 4)))
            .desired_width(f32::INFINITY);
        let response = ui.add(field);
        name_widget(&response, "Search for");
        if response.changed() {
            self.matches = search(&self.entries, &self.query);
            self.chosen = 0;
            self.scroll = 0.0;
            // The field has drawn its hint already, if it was empty.
            ui.ctx().request_repaint();
        }
    }

    /// The first match follows the last. The list scrolls just enough to show the chosen one.
    fn move_choice(&mut self, rows: isize) {
        self.chosen = (self.chosen as isize + rows).rem_euclid(self.matches.len() as isize) as usize;
        let top = self.chosen as f32 * ROW_HEIGHT;
        self.scroll = self.scroll.clamp(top - (VISIBLE_ROWS - 1) as f32 * ROW_HEIGHT, top);
    }

    /// Returns the index of the entry that is clicked.
    fn list(&mut self, ui: &mut Ui, theme: &Theme) -> Option<usize> {
        if self.matches.is_empty() {
            ui.add_sized(vec2(WIDTH, ROW_HEIGHT), egui::Label::new(egui::RichText::new("Nothing matches.").weak()));
            return None;
        }
        let height = self.matches.len().min(VISIBLE_ROWS) as f32 * ROW_HEIGHT;
        let area = ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink(false);
        let mut clicked = None;
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let area = area.vertical_scroll_offset(self.scroll);
            let output = area.show_rows(ui, ROW_HEIGHT, self.matches.len(), |ui, rows| {
                for row in rows {
                    let index = self.matches[row];
                    if entry_row(ui, &self.entries[index], row == self.chosen, theme) {
                        clicked = Some(index);
                    }
                }
            });
            self.scroll = output.state.clamped_offset().y;
        });
        clicked
    }
}

/// Returns whether the row is clicked.
fn entry_row(ui: &mut Ui, entry: &Entry, is_chosen: bool, theme: &Theme) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::CLICK);
    let kind = entry.kind.title();
    let label = || format!("{kind}: {} {}", entry.name, entry.detail);
    response.widget_info(|| WidgetInfo::selected(Role::ListBoxOption, true, is_chosen, label().trim_end()));

    let painter = ui.painter();
    if is_chosen || response.hovered() {
        painter.rect_filled(rect, 5.0, color(if is_chosen { theme.current_line } else { theme.control }));
    }
    let inner = rect.shrink2(vec2(ROW_PADDING, 0.0));
    let small = font(Font::Sans, DETAIL_TEXT);
    painter.text(inner.left_center(), Align2::LEFT_CENTER, kind, small.clone(), color(theme.text_faint));
    let detail = painter.text(inner.right_center(), Align2::RIGHT_CENTER, &entry.detail, small, color(theme.text_dim));

    let is_code = matches!(entry.kind, Kind::Variable | Kind::Line(_));
    let name_font = font(if is_code { Font::Mono } else { Font::Sans }, NAME_TEXT);
    let mut job = LayoutJob::simple_singleline(entry.name.clone(), name_font, color(theme.text));
    job.wrap = TextWrapping::truncate_at_width(detail.left() - ROW_PADDING - inner.left() - KIND_WIDTH);
    let name = painter.layout_job(job);
    painter.galley(inner.left_center() + vec2(KIND_WIDTH, -name.size().y / 2.0), name, color(theme.text));
    response.clicked()
}
