//! The form that the Radix view shows until the scenario says where the keys are. It starts with a guess.

use egui::{Frame, Grid, ScrollArea, TextEdit, TextStyle, Ui, Vec2, vec2};
use lanescope_core::figure::radix::Proposal;
use lanescope_core::scenario::edit::Change;
use lanescope_core::trace::Trace;
use serde_json::{Map, Value};

use crate::app::action::Edit;
use crate::app::panels::Panels;
use crate::app::panels::widgets::bold;
use crate::app::style::color;

const INTRODUCTION: &str = "This view follows each key through its digit, the histogram and the offsets to its place, \
    and marks what differs from a stable sort.";
const FIELD_SIZE: Vec2 = vec2(190.0, 22.0);

/// A property of the scenario's `radix` object.
struct Property {
    key: &'static str,
    proposed: String,
    help: &'static str,
}

fn properties(proposal: &Proposal) -> [Property; 7] {
    let Proposal { keys, field, bits, shift, counts, offsets } = proposal.clone();
    [
        Property { key: "keys", proposed: keys.join(", "), help: "The buffers that the keys move between" },
        Property { key: "field", proposed: field, help: "The key's field, if in a struct" },
        Property { key: "length", proposed: String::new(), help: "How many keys, if not the whole buffer" },
        Property { key: "bits", proposed: bits, help: "The bits in a digit, 1 to 8" },
        Property { key: "shift", proposed: shift, help: "Its lowest bit: a number, or Buffer.field" },
        Property { key: "counts", proposed: counts, help: "The array with the histogram, if any" },
        Property { key: "offsets", proposed: offsets, help: "The array with each digit's start, if any" },
    ]
}

impl Panels<'_> {
    pub(super) fn radix_form(&mut self, ui: &mut Ui, trace: &Trace, proposal: &Proposal) {
        let buffers: Vec<&str> = trace.resources.iter().map(|buffer| buffer.name.as_str()).collect();
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            Frame::new().inner_margin(16).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 6.0;
                ui.label(bold("Is this a radix sort?"));
                ui.label(INTRODUCTION);
                ui.weak(if proposal.keys.is_empty() {
                    "No buffer of this run holds integers that could be keys.".into()
                } else {
                    format!("The values below are a guess from this run. Its buffers: {}.", buffers.join(", "))
                });

                let mut radix = Map::new();
                Grid::new("radix").show(ui, |ui| {
                    for property in properties(proposal) {
                        if let Some(value) = parse(&self.radix_property(ui, &property)) {
                            radix.insert(property.key.into(), value);
                        }
                    }
                });
                let edit = Edit::Scenario(vec![Change::Set(vec!["radix".into()], radix.into())]);
                self.button(ui, "Set up the view", edit);
            });
        });
    }

    /// Draws a row of the form, and returns the text of its field.
    fn radix_property(&mut self, ui: &mut Ui, property: &Property) -> String {
        let label = ui.label(property.key);
        let name = format!("radix {}", property.key);
        let mut text = self.state.typed.get(&name).unwrap_or(&property.proposed).clone();
        let field =
            TextEdit::singleline(&mut text).font(TextStyle::Monospace).background_color(color(self.theme.panel));
        if ui.add_sized(FIELD_SIZE, field).labelled_by(label.id).changed() {
            self.state.typed.insert(name, text.clone());
        }
        ui.label(self.caption(property.help));
        ui.end_row();
        text
    }
}

/// A number, a name, or a list of names with commas between them. An empty field has no value.
fn parse(text: &str) -> Option<Value> {
    let names: Vec<&str> = text.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
    match names[..] {
        [] => None,
        [only] => Some(only.parse::<u32>().map_or_else(|_| only.into(), Value::from)),
        _ => Some(names.into()),
    }
}
