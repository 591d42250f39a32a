//! The form's text fields. What is typed is checked when the field is left, and stays there if it is refused.
//!
//! The fields of one row are checked together. So a `min` that was refused for being above `max` is taken once `max`
//! has been raised.

use std::collections::HashMap;

use egui::text::CCursorRange;
use egui::{
    Align2, Id, Key, KeyboardShortcut, Margin, Modifiers, Response, RichText, ScrollArea, Stroke, StrokeKind, TextEdit,
    TextStyle, TextWrapMode, Ui, WidgetText,
};
use lanescope_core::base::error::Result;

use crate::app::action::Edit;
use crate::app::panels::Panels;
use crate::app::panels::widgets::name_widget;
use crate::app::style::color;

const MARGIN: Margin = Margin::symmetric(6, 4);
/// A list of values that is taller than this scrolls.
const MAX_LIST_HEIGHT: f32 = 140.0;

/// The texts that have been typed but not taken, by the names of their fields.
pub(super) type TypedTexts = HashMap<String, Typed>;

pub(super) struct Typed {
    text: String,
    /// Why the text was refused. It is `None` while the text has yet to be checked.
    refusal: Option<Refusal>,
}

struct Refusal {
    message: String,
    /// The field's value at the time. When that changes, as by an undo, the refused text is dropped.
    value: String,
}

pub(super) struct Field<'a> {
    /// Screen readers say this. No two fields may have the same name.
    name: String,
    value: &'a str,
    /// The dim text before the value.
    label: &'a str,
    /// The faint text that the field shows while it is empty.
    hint: &'a str,
    is_list: bool,
}

impl<'a> Field<'a> {
    pub fn new(name: String, value: &'a str) -> Self {
        Self { name, value, label: "", hint: "", is_list: false }
    }

    pub fn label(self, label: &'a str) -> Self {
        Self { label, ..self }
    }

    pub fn hint(self, hint: &'a str) -> Self {
        Self { hint, ..self }
    }

    /// Lets the text take several lines. Enter still ends the typing, and Shift+Enter starts a line.
    pub fn list(self) -> Self {
        Self { is_list: true, ..self }
    }
}

impl Panels<'_> {
    /// A row of equally wide fields. When one is left with new text, `check` makes an edit of the texts of all.
    pub(super) fn fields(&mut self, ui: &mut Ui, fields: &[Field], check: impl FnOnce(&[String]) -> Result<Edit>) {
        self.fields_after(ui, |_, _| {}, fields, check);
    }

    /// The same, in what `lead` leaves of the row. Fields whose values have no room there go on the lines below.
    pub(super) fn fields_after(
        &mut self,
        ui: &mut Ui,
        lead: impl FnOnce(&mut Self, &mut Ui),
        fields: &[Field],
        check: impl FnOnce(&[String]) -> Result<Edit>,
    ) {
        let mut is_entered = false;
        if let [field] = fields
            && field.is_list
        {
            let area = ScrollArea::vertical().id_salt(&field.name).max_height(MAX_LIST_HEIGHT);
            let area = area.min_scrolled_height(MAX_LIST_HEIGHT);
            is_entered = area.show(ui, |ui| self.form_field(ui, field, ui.available_width())).inner;
        } else {
            let widest = fields.iter().map(|field| self.needed_width(ui, field)).fold(0.0, f32::max);
            let mut rest = fields;
            let full_width = ui.available_width();
            ui.horizontal(|ui| {
                lead(self, ui);
                let is_blank = ui.available_width() >= full_width;
                if is_blank || column_count(ui, widest, fields.len()) > 0 {
                    let row = rest.split_off(..column_count(ui, widest, fields.len()).max(1)).unwrap_or_default();
                    is_entered |= self.field_row(ui, row);
                }
            });
            for row in rest.chunks(column_count(ui, widest, fields.len()).max(1)) {
                is_entered |= ui.horizontal(|ui| self.field_row(ui, row)).inner;
            }
        }
        if is_entered {
            self.enter_fields(fields, check);
        }

        let typed = &self.state.inputs.typed;
        if let Some(refusal) = fields.iter().find_map(|field| typed.get(&field.name)?.refusal.as_ref()) {
            self.fault_message(ui, &refusal.message);
        }
    }

    /// Fills the rest of a line with fields, and returns whether the user has finished typing in any.
    fn field_row(&mut self, ui: &mut Ui, fields: &[Field]) -> bool {
        let gap = ui.spacing().item_spacing.x;
        let mut is_entered = false;
        for (index, field) in fields.iter().enumerate() {
            let width = ((ui.available_width() + gap) / (fields.len() - index) as f32 - gap).floor();
            is_entered |= self.form_field(ui, field, width);
        }
        is_entered
    }

    /// The width that shows all of a field's value. What is being typed does not count, so the field keeps its place.
    fn needed_width(&self, ui: &Ui, field: &Field) -> f32 {
        let width = |text: RichText| {
            let text = WidgetText::from(text);
            text.into_galley(ui, Some(TextWrapMode::Extend), f32::INFINITY, TextStyle::Body).size().x
        };
        width(self.field_label(field)) + width(RichText::new(field.value).monospace()) + MARGIN.sum().x
    }

    fn field_label(&self, field: &Field) -> RichText {
        self.caption(if field.label.is_empty() { String::new() } else { format!("{} ", field.label) })
    }

    fn enter_fields(&mut self, fields: &[Field], check: impl FnOnce(&[String]) -> Result<Edit>) {
        let typed = &mut self.state.inputs.typed;
        let mut texts = Vec::new();
        for field in fields {
            texts.push(typed.remove(&field.name).map_or_else(|| field.value.to_owned(), |typed| typed.text));
        }
        if fields.iter().zip(&texts).all(|(field, text)| field.value == text) {
            return;
        }
        match check(&texts) {
            // The click that ended the typing may be on a button, whose action must see the new value.
            Ok(edit) => self.queue_first(edit),
            Err(error) => {
                for (field, text) in fields.iter().zip(texts).filter(|(field, text)| field.value != text) {
                    let refusal = Refusal { message: error.message().into(), value: field.value.into() };
                    typed.insert(field.name.clone(), Typed { text, refusal: Some(refusal) });
                }
            }
        }
    }

    /// Draws one field, and returns whether the user has finished typing in it.
    fn form_field(&mut self, ui: &mut Ui, field: &Field, width: f32) -> bool {
        let id = Id::unique(("input", &field.name));
        let typed = self.state.inputs.typed.get(&field.name);
        let mut text = typed.map_or(field.value, |typed| &typed.text).to_owned();
        let response = ui.add(self.text_edit(field, &mut text).id(id).desired_width(width));
        name_widget(&response, &field.name);
        handle_focus(ui, &response, field, &text);

        let has_focus = ui.memory(|memory| memory.has_focus(id));
        let typed = &mut self.state.inputs.typed;
        if response.changed() {
            typed.insert(field.name.clone(), Typed { text, refusal: None });
        }
        if response.lost_focus() && ui.input(|input| input.key_pressed(Key::Escape)) {
            typed.remove(&field.name);
        }
        let Some(Typed { refusal, .. }) = typed.get(&field.name) else { return false };
        let Some(refusal) = refusal else { return !has_focus };
        if refusal.value != field.value {
            typed.remove(&field.name);
            return false;
        }
        let radius = ui.visuals().widgets.inactive.corner_radius;
        ui.painter().rect_stroke(response.rect, radius, Stroke::new(1.0, color(self.theme.bad)), StrokeKind::Inside);
        // The cause may have been elsewhere, so Enter tries the same text again.
        response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
    }

    fn text_edit<'t>(&self, field: &Field, text: &'t mut String) -> TextEdit<'t> {
        let mut edit = if field.is_list {
            TextEdit::multiline(text).desired_rows(1).return_key(KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter))
        } else {
            TextEdit::singleline(text).align(Align2::LEFT_CENTER)
        };
        if !field.label.is_empty() {
            edit = edit.prefix(self.field_label(field));
        }
        edit.font(TextStyle::Monospace).hint_text(RichText::new(field.hint).monospace()).margin(MARGIN)
    }
}

/// How many of `count` fields share a line, if each needs `width`. That divides `count`, unless none fits.
fn column_count(ui: &Ui, width: f32, count: usize) -> usize {
    let gap = ui.spacing().item_spacing.x;
    let fitting = ((ui.available_width() + gap) / (width + gap)) as usize;
    (1..=fitting.min(count)).rfind(|&columns| count.is_multiple_of(columns)).unwrap_or(0)
}

/// A field that takes the focus is scrolled to, and its text is selected so that typing replaces it. A click in a list
/// only places the cursor.
fn handle_focus(ui: &Ui, response: &Response, field: &Field, text: &str) {
    if response.gained_focus() {
        let is_clicked =
            response.contains_pointer() && ui.input(|input| input.pointer.any_down() || input.pointer.any_released());
        if !is_clicked {
            response.scroll_to_me(None);
        }
        if !(field.is_list && is_clicked)
            && let Some(mut state) = TextEdit::load_state(ui.ctx(), response.id)
        {
            state.cursor.set_char_range(Some(CCursorRange::select_all_str(text)));
            state.store(ui.ctx(), response.id);
        }
    }
    if field.is_list
        && response.has_focus()
        && ui.input(|input| input.key_pressed(Key::Enter) && !input.modifiers.shift)
    {
        response.surrender_focus();
    }
}
