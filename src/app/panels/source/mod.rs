//! The source panel: the text of one file, with the current line highlighted. The text can be edited in place.

mod gutter;
mod header;
mod line_numbering;
mod rows;

use egui::style::ScrollAnimation;
use egui::{Frame, Margin, ScrollArea, Shape, TextBuffer, TextEdit, Ui, vec2};
use lanescope_core::files::FilePath;
use lanescope_core::files::syntax::Dialect;
use lanescope_core::kernel::DebugInfo;
use lanescope_core::trace::SourceLine;

use self::gutter::GUTTER_WIDTH;
use self::line_numbering::LineNumbering;
use self::rows::Rows;
use super::widgets::name_widget;
use super::{Panels, highlight};
use crate::app::App;
use crate::app::action::Edit;
use crate::app::style::color;

/// The space at the right of the text and under it.
const TEXT_MARGIN: i8 = 12;
/// How much of the error colour the band behind a faulty line has.
const ERROR_BAND_STRENGTH: f32 = 0.28;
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
    highlighted: highlight::Cache,
    numbering: LineNumbering,
    /// The panel scrolls only when this changes, so that the user can scroll away from the current line.
    scrolled_to: Option<ScrollTarget>,
    /// The line that was pressed last, which the context menu is for.
    pressed_line: u32,
}

#[derive(PartialEq)]
struct ScrollTarget {
    line: SourceLine,
    panel_height: f32,
}

/// The file in the panel.
struct OpenFile<'a> {
    name: &'a str,
    text: &'a str,
    /// Where edits go. It is `None` unless the user is editing.
    edited_path: Option<&'a FilePath>,
}

impl SourceState {
    pub fn open_find_bar(&mut self) {}
}

impl Panels<'_> {
    pub(super) fn source(&mut self, ui: &mut Ui) {
        let app = self.app;
        let names = file_names(app);
        let chosen = app.source.as_ref().filter(|name| names.contains(name));
        let current = app.shown.as_ref().and_then(|shown| shown.step()).map(|step| &step.file().name);
        let Some(name) = chosen.or(current).or(names.first()) else { return };

        let path = app.document.named(name);
        let editable_path = path.filter(|path| path.is_scenario() || is_main_file(app, name));
        self.source_header(ui, name, &names, editable_path);

        let document_text = path.and_then(|path| app.document.text(path));
        let traced_text =
            app.shown.as_ref().and_then(|shown| shown.trace.source_file(name)).map(|file| file.text.as_str());
        let Some(text) = document_text.or(traced_text) else { return };
        self.state.source.numbering.update(traced_text.unwrap_or(text), text);

        let file = OpenFile { name, text, edited_path: if app.editing { editable_path } else { None } };
        ScrollArea::both().id_salt(name).animated(false).auto_shrink(false).show(ui, |ui| self.source_text(ui, &file));
    }

    fn source_text(&mut self, ui: &mut Ui, file: &OpenFile) {
        // The bands lie behind the text, but their place is known only once the text is laid out.
        let bands_index = ui.painter().add(Shape::Noop);
        let rows = match file.edited_path {
            Some(path) => self.editor(ui, file, path),
            None => self.read_only_text(ui, file),
        };

        let current_line = self.current_line(file.name);
        let error_line = self.error_line(file.name);
        let band = |line, fill| Shape::rect_filled(rows.rect(line), 0.0, color(fill));
        let mut bands = Vec::new();
        if let Some(line) = current_line {
            bands.push(band(line, self.theme.current_line));
        }
        if let Some(line) = error_line {
            bands.push(band(line, self.theme.panel.towards(self.theme.bad, ERROR_BAND_STRENGTH)));
        }
        ui.painter().set(bands_index, Shape::Vec(bands));

        self.keep_in_view(ui, &rows, file.name, error_line.or(current_line));
        self.gutter(ui.painter(), &rows, file.name, current_line);

        // While the text is edited, clicks on it belong to the editor.
        let clickable = if file.edited_path.is_some() {
            gutter::area(rows.visible)
        } else {
            rows.visible.shrink(CLICK_INSET).with_min_x(rows.visible.left())
        };
        self.handle_line_clicks(ui, &rows, file.name, clickable);
    }

    fn editor(&mut self, ui: &mut Ui, file: &OpenFile, path: &FilePath) -> Rows {
        let state = &mut self.state.source;
        let mut text = file.text.to_owned();
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, _wrap_width: f32| {
            state.highlighted.lay_out(ui, text.as_str(), file.dialect(), self.theme)
        };
        let margin = Margin { left: GUTTER_WIDTH as i8, right: TEXT_MARGIN, top: 0, bottom: TEXT_MARGIN };
        let output = TextEdit::multiline(&mut text)
            .id_salt("source")
            .code_editor()
            .frame(Frame::new().inner_margin(margin))
            .desired_width(f32::INFINITY)
            .layouter(&mut layouter)
            .show(ui);
        name_widget(&output.response, "Source");

        if std::mem::take(&mut state.wants_focus) {
            output.response.request_focus();
        }
        state.has_focus = output.response.has_focus();
        if output.response.changed() {
            self.queue(Edit::Text(path.clone(), text));
        }
        Rows { galley: output.galley, corner: output.galley_pos, visible: ui.clip_rect() }
    }

    fn read_only_text(&mut self, ui: &mut Ui, file: &OpenFile) -> Rows {
        self.state.source.has_focus = false;
        let galley = self.state.source.highlighted.lay_out(ui, file.text, file.dialect(), self.theme);
        let margin = f32::from(TEXT_MARGIN);
        let (_, rect) = ui.allocate_space(galley.size() + vec2(GUTTER_WIDTH + margin, margin));
        let corner = rect.min + vec2(GUTTER_WIDTH, 0.0);
        ui.painter().galley(corner, galley.clone(), color(self.theme.text));
        Rows { galley, corner, visible: ui.clip_rect() }
    }

    /// The line of the current step, if that is in the file of this name.
    fn current_line(&self, name: &str) -> Option<u32> {
        let step = self.app.shown.as_ref()?.step()?;
        if step.file().name != name {
            return None;
        }
        Some(self.state.source.numbering.in_panel(step.site.at.line))
    }

    /// The line that the latest run failed on, if that is in the file of this name.
    fn error_line(&self, name: &str) -> Option<u32> {
        let (file, line) = self.app.error.as_ref()?.place()?;
        (file == name).then_some(line)
    }

    /// Scrolls to a line when it is a new one or the panel is resized, unless the user is typing.
    fn keep_in_view(&mut self, ui: &Ui, rows: &Rows, name: &str, line: Option<u32>) {
        let state = &mut self.state.source;
        let height = rows.visible.height();
        let target = line
            .map(|line| ScrollTarget { line: SourceLine { file: name.into(), line }, panel_height: height.round() });
        if target == state.scrolled_to {
            return;
        }
        state.scrolled_to = target;

        let Some(line) = line else { return };
        // A row is as wide as the panel. Made a little narrower, it causes no scrolling sideways.
        let wanted = rows.rect(line).expand2(vec2(-1.0, SCROLL_TRIGGER));
        if !state.has_focus && !rows.visible.contains_rect(wanted) {
            ui.scroll_to_rect_animation(
                wanted.expand2(vec2(0.0, height * SCROLL_AHEAD)),
                None,
                ScrollAnimation::none(),
            );
        }
    }
}

impl OpenFile<'_> {
    fn dialect(&self) -> Dialect {
        if self.name.to_lowercase().ends_with(".wgsl") { Dialect::Wgsl } else { Dialect::C }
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

/// Whether a file is a kernel's own, and not one that it includes. With no trace to tell, every file counts.
///
/// Included files cannot be edited here: the external compilers read them from disk, and would miss an unsaved edit.
fn is_main_file(app: &App, name: &str) -> bool {
    let Some(shown) = &app.shown else { return true };
    shown.trace.kernels.iter().any(|kernel| main_file_name(kernel) == name)
}

fn main_file_name(kernel: &DebugInfo) -> &str {
    let index = kernel.sites.first().map_or(0, |site| site.at.file.index());
    &kernel.files[index].name
}
