//! The form that the Radix view shows until the scenario says where the keys are.

use egui::{Frame, Grid, TextEdit, Ui, Vec2, vec2};
use lanescope_core::trace::Trace;
use serde_json::{Map, Value};

use crate::app::action::Edit;
use crate::app::panels::Panels;
use crate::app::style::color;

const INTRODUCTION: &str =
    "For a radix sort, this view colours keys by digit and shows the histogram filling. Say where they are:";
const FIELD_SIZE: Vec2 = vec2(300.0, 22.0);

/// A property of the scenario's `radix` object.
struct Property {
    key: &'static str,
    hint: &'static str,
}

const PROPERTIES: [Property; 5] = [
    Property { key: "keys", hint: "the buffer of keys" },
    Property { key: "field", hint: "the key's field, if in a struct" },
    Property { key: "bits", hint: "bits in a digit; 4" },
    Property { key: "shift", hint: "a number, or Buffer.field; 0" },
    Property { key: "counts", hint: "the histogram's buffer or shared array" },
];

impl Panels<'_> {
    pub(super) fn radix_form(&mut self, ui: &mut Ui, trace: &Trace) {
        let buffers: Vec<&str> = trace.resources.iter().map(|buffer| buffer.name.as_str()).collect();
        Frame::new().inner_margin(16).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 6.0;
            ui.label(INTRODUCTION);
            ui.weak(format!("The buffers are {}.", buffers.join(", ")));

            let mut radix = Map::new();
            Grid::new("radix").show(ui, |ui| {
                for property in &PROPERTIES {
                    if let Some(value) = self.radix_property(ui, property) {
                        radix.insert(property.key.into(), value);
                    }
                }
            });
            let edit = Edit::Set { path: vec!["radix".into()], value: radix.into(), input: false };
            self.button(ui, "Set up the view", edit);
        });
    }

    /// Draws a row of the form, and returns the number or the name in its field, unless the field is empty.
    fn radix_property(&mut self, ui: &mut Ui, property: &Property) -> Option<Value> {
        let label = ui.label(property.key);
        let text = self.state.typed.entry(format!("radix {}", property.key)).or_default();
        let field = TextEdit::singleline(text).hint_text(property.hint).background_color(color(self.theme.panel));
        ui.add_sized(FIELD_SIZE, field).labelled_by(label.id);
        ui.end_row();

        let text = text.trim();
        if text.is_empty() {
            return None;
        }
        match text.parse::<u32>() {
            Ok(number) => Some(number.into()),
            Err(_) => Some(text.into()),
        }
    }
}
