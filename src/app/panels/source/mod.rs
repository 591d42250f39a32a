//! The source panel: the text of one file, with the current expression marked. The text can be edited in place.

mod costs;
mod find;
mod gutter;
mod header;
mod line_numbering;
mod margin;
mod rows;
mod text;
mod values;
mod wrap;

use std::ops::Range;

use egui::accesskit::Role;
use egui::style::ScrollAnimation;
use egui::{Color32, Rect, ScrollArea, Sense, Shape, Ui, Vec2, vec2};
use lanescope_core::analysis::step_span;
use lanescope_core::files::FilePath;
use lanescope_core::files::syntax::Dialect;
use lanescope_core::trace::{SourceLine, StepIndex};

use self::find::FindState;
use self::line_numbering::LineNumbering;
use self::rows::Rows;
use super::widgets::describe_widget;
use super::{Panels, highlight};
use crate::app::App;
use crate::app::action::Show;
use crate::app::style::color;

/// How much of the error colour the band behind a faulty line has.
const ERROR_BAND_STRENGTH: f32 = 0.28;
/// How much of the accent colour the mark behind the current expression has.
const EXPRESSION_OPACITY: f32 = 0.26;
/// The panel scrolls if the current line is nearer than this to its top or bottom.
const SCROLL_TRIGGER: f32 = 30.0;
/// It then scrolls on by this fraction of its height, so that the next few steps need no scrolling.
const SCROLL_AHEAD: f32 = 0.25;
/// The text can be clicked up to this far from the edges, where the scroll bars and the panel's handles are.
const CLICK_INSET: f32 = 8.0;

/// What the source panel remembers from frame to frame.
#[derive(Default)]
pub struct SourceState {
    pub wants_focus: bool,
    pub has_focus: bool,
    /// The cursor is to go to the hole of an exercise.
    pub wants_todo: bool,
    /// The margin has a column for each count.
    has_cost_columns: bool,
    highlighted: highlight::Cache,
    wrapped: wrap::Cache,
    numbering: LineNumbering,
    find: FindState,
    /// The panel scrolls only when this changes, so that the user can scroll away from the current line.
    scrolled_to: Option<ScrollTarget>,
    /// The line that was pressed last, which the context menu is for.
    pressed_line: u32,
}

#[derive(PartialEq)]
struct ScrollTarget {
    line: SourceLine,
    step: Option<StepIndex>,
    panel_size: Vec2,
    is_editing: bool,
}

/// The file in the panel.
struct OpenFile<'a> {
    name: &'a str,
    text: &'a str,
    /// Where edits go. It is `None` unless the user is editing.
    edited_path: Option<&'a FilePath>,
    /// It includes the find bar, so that opening and closing that scrolls nothing.
    panel_size: Vec2,
}

impl SourceState {
    pub fn open_find_bar(&mut self) {
        self.find.open();
    }
}

impl Panels<'_> {
    pub(super) fn source(&mut self, ui: &mut Ui) {
        let app = self.app;
        let names = file_names(app);
        let chosen = app.source.as_ref().filter(|name| names.contains(name));
        let current = app.shown.as_ref().and_then(|shown| shown.step()).map(|step| &step.file().name);
        let Some(name) = chosen.or(current).or(names.first()) else { return };
        if app.editing && chosen.is_none() {
            // The editor keeps its file, wherever the next run ends up.
            self.queue(Show::Source(name.clone()));
        }

        let path = app.document.named(name);
        self.choose_margin(ui.available_width());
        self.source_header(ui, name, &names, path);

        let document_text = path.and_then(|path| app.document.text(path));
        let traced_text =
            app.shown.as_ref().and_then(|shown| shown.trace.source_file(name)).map(|file| file.text.as_str());
        let Some(text) = document_text.or(traced_text) else { return };
        self.state.source.numbering.update(traced_text.unwrap_or(text), text);

        let edited_path = if app.editing { path } else { None };
        let file = OpenFile { name, text, edited_path, panel_size: ui.available_size().round() };
        let listing = self.state.source.highlighted.listing(text, file.dialect(), self.theme);
        self.find_bar(ui, &listing);
        self.cost_titles(ui);
        let scroll_area = ScrollArea::new([file.edited_path.is_some(), true]);
        scroll_area.id_salt(name).animated(false).auto_shrink(false).show(ui, |ui| self.source_text(ui, &file));
    }

    fn source_text(&mut self, ui: &mut Ui, file: &OpenFile) {
        // The bands and marks lie behind the text, but their place is known only once the text is laid out.
        let background_index = ui.painter().add(Shape::Noop);
        let rows = match file.edited_path {
            Some(path) => self.editor(ui, file, path),
            None => self.read_only_text(ui, file),
        };

        let current_line = self.current_line(file.name);
        let error_line = self.error_line(file.name);
        let band = |line, fill| Shape::rect_filled(rows.rect(line), 0.0, color(fill));
        let mut background = Vec::new();
        if let Some(line) = current_line {
            background.push(band(line, self.theme.current_line));
        }
        if let Some(line) = error_line {
            background.push(band(line, self.theme.panel.towards(self.theme.bad, ERROR_BAND_STRENGTH)));
        }
        let expression = current_line.and_then(|line| self.mark_expression(ui, &rows, line, &mut background));
        background.extend(self.match_marks(&rows));
        ui.painter().set(background_index, Shape::Vec(background));

        match error_line {
            Some(line) => self.keep_in_view(ui, &rows, file, Some(line), None),
            None => self.keep_in_view(ui, &rows, file, current_line, expression),
        }
        if let Some(found) = self.state.source.find.take_reveal(&rows) {
            reveal(ui, &rows, found);
        }

        // While the text is edited, clicks on it belong to the editor.
        let clickable = if file.edited_path.is_some() {
            gutter::area(&rows, rows.visible)
        } else {
            rows.visible.shrink(CLICK_INSET).with_min_x(rows.visible.left())
        };
        self.handle_line_clicks(ui, &rows, file.name, clickable);
        if let Some(shown) = &self.app.shown
            && file.edited_path.is_none()
        {
            self.margin(ui, &rows, shown, file.name);
        }
        self.gutter(ui.painter(), &rows, file.name, current_line);
    }

    /// The line of the current step, if that is in the file of this name.
    fn current_line(&self, name: &str) -> Option<u32> {
        let step = self.app.shown.as_ref()?.step()?;
        if step.file().name != name {
            return None;
        }
        Some(self.state.source.numbering.in_panel(step.site.at.line))
    }

    /// The bytes of the current step's expression, if it can be found in `line` and that has not been edited since.
    fn current_expression(&self, rows: &Rows, line: u32) -> Option<Range<usize>> {
        let shown = self.app.shown.as_ref()?;
        let step = shown.step()?;
        let listing = &rows.wrapped.listing;
        let bytes = listing.line(line)?;
        if listing.text[bytes.clone()] != *step.file().line(step.site.at.line) {
            return None;
        }
        let span = step_span(&shown.trace, &step)?;
        Some(bytes.start + span.start..bytes.start + span.end)
    }

    /// Adds the mark of the current expression, and returns where that starts.
    fn mark_expression(&self, ui: &Ui, rows: &Rows, line: u32, marks: &mut Vec<Shape>) -> Option<Rect> {
        let bytes = self.current_expression(rows, line)?;
        let rects = rows.rects_of(&bytes);
        marks.extend(rects.iter().map(|&rect| mark(rect, color(self.theme.accent.faded(EXPRESSION_OPACITY)))));

        let first = *rects.first()?;
        let response = ui.interact(first, ui.scope_id().with("expression"), Sense::hover());
        let text = &rows.wrapped.listing.text[bytes];
        describe_widget(&response, Role::Label, format_args!("Current expression: {text}"));
        Some(first)
    }

    /// The line that the latest run failed on, if that is in the file of this name.
    fn error_line(&self, name: &str) -> Option<u32> {
        let (file, line) = self.app.error.as_ref()?.place()?;
        (file == name).then_some(line)
    }

    /// Scrolls to a line, or to an expression in it, after a step or a change of size, unless the user is typing.
    fn keep_in_view(&mut self, ui: &Ui, rows: &Rows, file: &OpenFile, line: Option<u32>, expression: Option<Rect>) {
        let state = &mut self.state.source;
        let target = line.map(|line| ScrollTarget {
            line: SourceLine { file: file.name.into(), line },
            step: self.app.current_step_index(),
            panel_size: file.panel_size,
            is_editing: file.edited_path.is_some(),
        });
        if target == state.scrolled_to {
            return;
        }
        state.scrolled_to = target;

        if let Some(line) = line
            && !state.has_focus
        {
            let start_of_line = rows.first_row(line).with_min_x(rows.corner.x).with_max_x(rows.corner.x);
            reveal(ui, rows, expression.unwrap_or(start_of_line));
        }
    }
}

impl OpenFile<'_> {
    fn dialect(&self) -> Dialect {
        Dialect::of_file(self.name)
    }
}

/// A mark behind a part of a row.
fn mark(rect: Rect, fill: Color32) -> Shape {
    Shape::rect_filled(rect.expand2(vec2(1.5, -1.0)), 3.0, fill)
}

/// Scrolls a part of the text into sight, clear of the gutter, unless it is in sight already.
fn reveal(ui: &Ui, rows: &Rows, part: Rect) {
    let mut wanted = part.expand2(vec2(0.0, SCROLL_TRIGGER));
    if !rows.visible.y_range().contains(wanted.top()) || !rows.visible.y_range().contains(wanted.bottom()) {
        wanted = wanted.expand2(vec2(0.0, rows.visible.height() * SCROLL_AHEAD));
    }
    wanted.min.x -= gutter::width(&rows.wrapped.listing);
    wanted.max.x = wanted.max.x.min(wanted.min.x + rows.visible.width());
    if !rows.visible.contains_rect(wanted) {
        ui.scroll_to_rect_animation(wanted, None, ScrollAnimation::none());
        ui.ctx().request_repaint();
    }
}

/// The names of the trace's source files, and then of the document's other files.
fn file_names(app: &App) -> Vec<String> {
    let kernels = app.shown.iter().flat_map(|shown| &shown.trace.kernels);
    let traced = kernels.flat_map(|kernel| &kernel.files).map(|file| file.name.clone());
    let mut names = Vec::new();
    for name in traced.chain(app.document.files().map(FilePath::name)) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}
