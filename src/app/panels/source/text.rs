//! Draws the text itself: wrapped while it is read, and in an editor that scrolls sideways while it is edited.

use egui::text::{CCursor, CCursorRange};
use egui::{Frame, Key, Margin, TextBuffer, TextEdit, Ui, pos2, vec2};
use lanescope_core::figure::Font;
use lanescope_core::files::FilePath;

use super::rows::Rows;
use super::{OpenFile, gutter};
use crate::app::action::Edit;
use crate::app::panels::Panels;
use crate::app::panels::highlight::LINE_HEIGHT;
use crate::app::panels::widgets::name_widget;
use crate::app::style::{CODE_SIZE, color, font};

/// The space under the text, and at its right in the editor.
const TEXT_MARGIN: i8 = 12;
/// However narrow the panel is, a row has this many columns.
const MIN_COLUMNS: usize = 12;

impl Panels<'_> {
    pub(super) fn editor(&mut self, ui: &mut Ui, file: &OpenFile, path: &FilePath) -> Rows {
        let state = &mut self.state.source;
        let mut text = file.text.to_owned();
        let gutter_width = gutter::width(&state.highlighted.listing(&text, file.dialect(), self.theme));
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, _wrap_width: f32| {
            let listing = state.highlighted.listing(text.as_str(), file.dialect(), self.theme);
            ui.painter().layout_job(listing.job(0..listing.text.len()))
        };
        let margin = Margin { left: gutter_width as i8, right: TEXT_MARGIN, top: 0, bottom: TEXT_MARGIN };
        let mut output = TextEdit::multiline(&mut text)
            .id_salt(file.name)
            .code_editor()
            .frame(Frame::new().inner_margin(margin))
            .desired_width(f32::INFINITY)
            .min_size(vec2(0.0, ui.available_height()))
            .layouter(&mut layouter)
            .show(ui);
        name_widget(&output.response, "Source");

        if let Some(bytes) = state.find.take_selection()
            && let Some(before) = text.get(..bytes.start)
            && let Some(through) = text.get(..bytes.end)
        {
            let selection = CCursorRange::two(CCursor::end_of_str(before), CCursor::end_of_str(through));
            output.state.cursor.set_char_range(Some(selection));
            output.state.clone().store(ui.ctx(), output.response.id);
        }
        let typed_enter = output.response.changed() && ui.input(|input| input.key_pressed(Key::Enter));
        let moved_cursor = if typed_enter {
            output.cursor_range.and_then(|range| keep_indent(&mut text, range.primary))
        } else if std::mem::take(&mut state.wants_todo) {
            end_of_todo(&text)
        } else {
            None
        };
        if let Some(cursor) = moved_cursor {
            output.state.cursor.set_char_range(Some(CCursorRange::one(cursor)));
            output.state.clone().store(ui.ctx(), output.response.id);
        }
        if std::mem::take(&mut state.wants_focus) {
            output.response.request_focus();
        }
        state.has_focus = output.response.has_focus();

        let galley = &output.galley;
        let mut rows = Rows {
            wrapped: state.wrapped.wrapped(state.highlighted.listing(&text, file.dialect(), self.theme), usize::MAX),
            corner: output.galley_pos,
            row_height: galley.size().y / galley.rows.len().max(1) as f32,
            column_width: column_width(ui),
            visible: ui.clip_rect(),
            glyphs: Vec::new(),
        };
        rows.glyphs = rows.visible_rows().map_while(|index| Some(galley.rows.get(index)?.row.clone())).collect();
        if output.response.changed() {
            self.queue(Edit::Text(path.clone(), text));
        }
        rows
    }

    /// Lays out only the rows that are in sight.
    pub(super) fn read_only_text(&mut self, ui: &mut Ui, file: &OpenFile) -> Rows {
        let margin_width = self.margin_width();
        let state = &mut self.state.source;
        state.has_focus = false;
        state.find.take_selection();
        let listing = state.highlighted.listing(file.text, file.dialect(), self.theme);
        let gutter_width = gutter::width(&listing);
        let column_width = column_width(ui);
        let columns = ((ui.available_width() - gutter_width - margin_width) / column_width) as usize;
        let wrapped = state.wrapped.wrapped(listing.clone(), columns.max(MIN_COLUMNS));

        let height = wrapped.rows.len() as f32 * LINE_HEIGHT + f32::from(TEXT_MARGIN);
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), height));
        let corner = rect.min + vec2(gutter_width, 0.0);
        let visible = ui.clip_rect();
        let mut rows = Rows { wrapped, corner, row_height: LINE_HEIGHT, column_width, visible, glyphs: Vec::new() };
        for index in rows.visible_rows() {
            let bytes = rows.wrapped.rows[index].bytes.clone();
            let position = pos2(rows.x(index, bytes.start), rows.row_rect(index).top());
            let galley = ui.painter().layout_job(listing.job(bytes));
            rows.glyphs.extend(galley.rows.first().map(|placed| placed.row.clone()));
            ui.painter().galley(position, galley, color(self.theme.text));
        }
        rows
    }
}

/// If the cursor is at the start of a line, indents that like the line before, and returns the cursor's new place.
fn keep_indent(text: &mut String, cursor: CCursor) -> Option<CCursor> {
    let start = usize::from(text.byte_index_from_char_index(cursor.index));
    let previous = text[..start].strip_suffix('\n')?.rsplit('\n').next()?;
    let indent: String = previous.chars().take_while(|&character| character == ' ' || character == '\t').collect();
    text.insert_str(start, &indent);
    Some(CCursor::end_of_str(&text[..start + indent.len()]))
}

/// The end of the first line that has a `TODO`.
fn end_of_todo(text: &str) -> Option<CCursor> {
    let start = text.find("TODO")?;
    let length = text[start..].lines().next()?.len();
    Some(CCursor::end_of_str(&text[..start + length]))
}

fn column_width(ui: &Ui) -> f32 {
    ui.ctx().fonts_mut(|fonts| fonts.glyph_width(&font(Font::Mono, CODE_SIZE), '0'))
}
