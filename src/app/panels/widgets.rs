//! The texts, buttons and fields that panels and dialogs are made of.

use std::fmt::Display;

use egui::accesskit::Role;
use egui::{Align, Button, Layout, Margin, Response, RichText, TextEdit, TextStyle, Ui, WidgetInfo, WidgetText};
use lanescope_core::figure::{Color, Font};
use lanescope_core::trace::Severity;

use super::Panels;
use crate::app::action::Action;
use crate::app::keys::{Command, shortcut_text};
use crate::app::style::{color, font};

/// The sizes of ordinary text, of explanations and links, and of captions.
pub const BODY_TEXT: f32 = 13.0;
pub const DETAIL_TEXT: f32 = 12.5;
pub const SMALL_TEXT: f32 = 12.0;
const OVERLINE_TEXT: f32 = 10.5;

/// How much of its tint the background of a tinted button has. The rest is the panel's colour.
const BUTTON_TINT_STRENGTH: f32 = 0.17;
const DEFAULT_FIELD_WIDTH: f32 = 170.0;

pub fn tinted(text: impl Into<String>, tint: Color) -> RichText {
    RichText::new(text).color(color(tint))
}

pub fn bold(text: impl Into<String>) -> RichText {
    RichText::new(text).font(font(Font::Bold, BODY_TEXT))
}

/// A small heading in capitals.
pub fn overline(text: &str, tint: Color) -> RichText {
    tinted(text.to_uppercase(), tint).font(font(Font::Bold, OVERLINE_TEXT))
}

/// Writes numbers with a space between each two.
pub fn spaced(numbers: &[impl ToString]) -> String {
    let texts: Vec<String> = numbers.iter().map(ToString::to_string).collect();
    texts.join(" ")
}

/// The last part of a path, with either kind of separator: a trace may come from another system.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Fills a row from its right end, so that the widget which is added first is the rightmost.
pub fn align_right<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(Layout::right_to_left(Align::Center), contents).inner
}

/// Fills what [`align_right`] has left of a row, from its left end.
pub fn align_left<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(Layout::left_to_right(Align::Center), contents).inner
}

/// Makes the buttons that follow transparent until they are hovered.
pub fn use_flat_buttons(ui: &mut Ui) {
    ui.visuals_mut().widgets.inactive.weak_bg_fill = egui::Color32::TRANSPARENT;
}

/// Tells screen readers, and so the tests, what a widget is that we paint ourselves.
pub fn describe_widget(response: &Response, role: Role, name: impl Display) {
    response.widget_info(|| WidgetInfo::labeled(role, true, &name));
}

/// Gives screen readers a name for one of egui's own widgets.
pub fn name_widget(response: &Response, name: impl Display) {
    response.ctx.accesskit_node_builder(response.id, |node| node.set_label(name.to_string()));
}

/// A field for one line of text, which [`Panels::text_field`] draws.
pub struct TextField<'a> {
    /// Screen readers say this. No two fields may have the same name.
    name: &'a str,
    /// What the field shows until it is typed in.
    value: &'a str,
    hint: &'a str,
    width: f32,
}

impl<'a> TextField<'a> {
    pub fn new(name: &'a str, value: &'a str) -> Self {
        Self { name, value, hint: "", width: DEFAULT_FIELD_WIDTH }
    }

    /// Sets the faint text that the field shows while it is empty.
    pub fn hint(self, hint: &'a str) -> Self {
        Self { hint, ..self }
    }

    pub fn width(self, width: f32) -> Self {
        Self { width, ..self }
    }
}

impl Panels<'_> {
    pub fn dim(&self, text: impl Into<String>) -> RichText {
        tinted(text, self.theme.text_dim)
    }

    /// A small, dim text.
    pub(super) fn caption(&self, text: impl Into<String>) -> RichText {
        self.dim(text).size(SMALL_TEXT)
    }

    /// The heading of a part of an inspector's tab.
    pub(super) fn section_title(&self, ui: &mut Ui, title: &str) -> Response {
        ui.label(overline(title, self.theme.text_dim))
    }

    /// The background of a button whose text has this colour.
    pub(super) fn tinted_fill(&self, tint: Color) -> egui::Color32 {
        color(self.theme.panel.towards(tint, BUTTON_TINT_STRENGTH))
    }

    pub(super) fn tinted_button(&self, text: impl Into<String>, tint: Color) -> Button<'static> {
        Button::new(tinted(text, tint)).fill(self.tinted_fill(tint))
    }

    pub(super) fn severity_color(&self, severity: Severity) -> Color {
        match severity {
            Severity::Error => self.theme.bad,
            Severity::Warning => self.theme.warning,
        }
    }

    /// A button that queues an action.
    pub fn button(&mut self, ui: &mut Ui, label: impl Into<WidgetText>, action: impl Into<Action>) -> Response {
        let response = ui.button(label.into());
        if response.clicked() {
            self.queue(action);
        }
        response
    }

    /// A button that does what a key does. Its tooltip names the keys.
    pub(super) fn command_button(&mut self, ui: &mut Ui, command: Command) {
        let binding = self.app.binding(command);
        self.button(ui, binding.name, binding.action.clone()).on_hover_text(binding.keys_text(ui.ctx()));
    }

    /// An item of a menu that does a command, and has its key beside it.
    pub(super) fn command_item(&mut self, ui: &mut Ui, command: Command) {
        let binding = self.app.binding(command);
        let shortcut = binding.keys.first().map(|key| shortcut_text(ui.ctx(), key)).unwrap_or_default();
        if ui.add(Button::new(binding.name).shortcut_text(shortcut)).clicked() {
            self.queue(binding.action.clone());
        }
    }

    /// Draws a field. It returns the typed text when the user presses Enter or leaves the field, if the text differs
    /// from the field's value. Esc drops the text.
    pub fn text_field(&mut self, ui: &mut Ui, field: TextField) -> Option<String> {
        let mut text = self.state.typed.get(field.name).map_or(field.value, String::as_str).to_owned();
        let edit = TextEdit::singleline(&mut text)
            .id_salt(field.name)
            .font(TextStyle::Monospace)
            .hint_text(field.hint)
            .desired_width(field.width)
            .margin(Margin::symmetric(6, 4));
        let response = ui.add(edit);
        name_widget(&response, field.name);

        if response.changed() {
            self.state.typed.insert(field.name.into(), text);
        }
        if !response.lost_focus() {
            return None;
        }
        let typed = self.state.typed.remove(field.name)?;
        let is_cancelled = ui.input(|input| input.key_pressed(egui::Key::Escape));
        (typed != field.value && !is_cancelled).then_some(typed)
    }
}
